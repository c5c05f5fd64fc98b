/* whole_partition.h: all of a partition's rows as one batch, for operators that reorder them. */
#pragma once

#include "rdd/task.h"

/* The rows that `partition` reads through dependency 0, a wide one or a one-to-one one, whose columns are `schema`.
 * The batch may be empty or far longer than BATCH_ROWS, and is valid as long as `arena`. */
MUST_USE bool whole_partition_read(Operator *self, uint32_t partition, const Type *schema, Arena *arena, Batch *whole,
                                   Error *err);
