#include "exec/join/search/index.h"

const IndexKind edit_distance_index = {0};
