/* scatter.h: sends each row to its bucket among the blocks of a task. The rows of a bucket keep their order.
 *
 * With few buckets, rows go straight to an open block of each. With many, a batch has only a few rows for each, so
 * rows are first collected into a chunk of at most half the working size. Each bucket's part of the chunk then becomes
 * a sealed block of just the size that it needs, and no block is left open. */
#pragma once

#include "rdd/task.h"

typedef struct Scatter Scatter;

/* It lives in the task's arena. `schema` is that of the leading columns of each batch; any others are left out. */
Scatter *scatter_new(Task *task, const Type *schema, uint32_t bucket_count);
/* `buckets` has a number for each row. */
MUST_USE bool scatter_add(Scatter *scatter, const Batch *batch, const uint32_t *buckets, Error *err);
/* Seals all rows so far in blocks. They are tagged with the partition in which the first of them was added. */
MUST_USE bool scatter_flush(Scatter *scatter, Error *err);
