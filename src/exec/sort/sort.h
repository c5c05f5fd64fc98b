/* sort.h: what the full sort, the top-N sort and the C library's sort share. */
#pragma once

#include "exec/lower.h"
#include "exec/sort/range_bounds.h"

/* The same sort, with every key a column of its child. `input` becomes the RDD of that child, which may have more
 * columns than the sort outputs. */
Plan sort_over_columns(const Lowering *lowering, const Plan *plan, const Rdd **input);

/* How many ranges a sort of the rows of `source` should have. */
uint32_t sort_range_count(const Lowering *lowering, const Plan *source);
/* Such a sort, in `count` partitions. A key may be a bare column, which ascends. */
const Rdd *sort_in_ranges(const Lowering *lowering, const Plan *sort, const Rdd *input, uint32_t count);

/* The bounds of the `range_count` ranges of such a sort. They borrow `sample`, which is some of its child's rows. */
MUST_USE const RangeBounds *sort_choose_ranges(Arena *arena, const Plan *sort, const Batch *sample, Error *err);
/* Gives the rows of the operator's first parent, each with the number of its range as a last column. */
MUST_USE bool sort_number_ranges(Operator *self, uint32_t partition, const Plan *sort, const RangeBounds *ranges,
                                 Consumer *out, Error *err);
