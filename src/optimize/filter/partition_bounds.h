/* partition_bounds.h: the part of a scan's filters that a catalog can apply to its partitions. */
#pragma once

#include "plan/expr.h"
#include "table/source.h"

/* Of `conditions`, those that compare one of `columns`, the partition columns, with constants. */
PartitionBounds partition_bounds_of(Arena *arena, ExprList columns, ExprList conditions);
