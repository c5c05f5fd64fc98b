#include "exec/join/search/index.h"

const IndexKind vector_index = {0};
