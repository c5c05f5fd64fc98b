#include "exec/join/search/index.h"

const IndexKind set_index = {0};
