/* concatenate.h: many batches as a single one, so that any row can be reached by number. */
#pragma once

#include "base/os/thread.h"
#include "vector/vector.h"

/* `schema` is a struct type, and the batches hold fewer than 2^32 rows in all. The result lives in `arena` and borrows
 * the batches' strings. A column is FLAT, or a DICTIONARY with an id where the batches hold few different strings. */
MUST_USE bool batches_concatenate(Arena *arena, const Type *schema, const Batch *batches, size_t batch_count,
                                  Batch *whole, Error *err);
/* The same on the threads of `pool`, which may be NULL. */
MUST_USE bool batches_concatenate_on(ThreadPool *pool, Arena *arena, const Type *schema, const Batch *batches,
                                     size_t batch_count, Batch *whole, Error *err);
