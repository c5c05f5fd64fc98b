/* columns.h: some columns of an RDD's rows, copied from batch after batch. */
#pragma once

#include "vector/builder.h"

typedef struct Columns {
    VectorBuilder **builders;
    size_t count;
} Columns;

Columns columns_new(Arena *arena, const Field *fields, size_t count);
MUST_USE bool columns_append(Columns columns, const Vector *const *vectors, uint32_t first, uint32_t count, Error *err);
MUST_USE bool columns_append_chosen(Columns columns, const Vector *const *vectors, Selection rows, Error *err);
/* Valid until the columns are next changed. */
Batch columns_batch(Arena *arena, Columns columns);
Batch columns_copy(Arena *arena, Columns columns, Selection rows);
size_t columns_size(Columns columns);
void columns_clear(Columns columns);

/* For each row of `keys`, whether it equals the row before it. The first does not. */
const uint8_t *columns_find_repeats(Arena *arena, const Batch *keys);
