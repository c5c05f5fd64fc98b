/* weight.h: how large rows would be if they were copied.
 *
 * Rows can share one long string or array, so a batch may weigh far more than the memory that it lies in. A weight is
 * estimated from a fixed sample of the rows, in constant time. What many rows share is therefore seen, and what few
 * share costs little to copy. */
#pragma once

#include "vector/vector.h"

/* In bytes. The vector may have any form. */
size_t vector_weight(const Vector *vector);
/* A column may be a NULL pointer. */
size_t batch_weight(const Batch *batch);

/* Whether the rows weigh more than `bytes`. It samples nothing, and takes time in proportion to at most `bytes`. */
bool vector_outweighs(const Vector *vector, size_t bytes);

/* How many of the batch's rows weigh about `bytes`: at least 1, and at most all. */
uint32_t batch_rows_within(const Batch *batch, size_t bytes);
