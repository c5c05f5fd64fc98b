#include "exec/join/search/index.h"

const IndexKind arithmetic_index = {0};
