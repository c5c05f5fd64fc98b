/* partition_bound.h: the part of a query's filters that a store can apply to a table's partitions. */
#pragma once

#include "base/options.h"

/* A partition column compared with a constant. With several constants, the comparison holds for one of them. */
typedef struct PartitionBound {
    size_t column;
    const char *comparison; /* "=", "<", "<=", ">" or ">=" */
    StrList constants;      /* of the column's type, cast to text */
} PartitionBound;

typedef LIST_OF(PartitionBound) PartitionBounds;
