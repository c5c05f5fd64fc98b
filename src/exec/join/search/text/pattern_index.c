#include "exec/join/search/index.h"

const IndexKind pattern_index = {0};
