/* row_buffer.h: batches gathered into one, in memory. It is for the few rows that a step needs while it is resolved,
 * and for rows that a client sends. */
#pragma once

#include "vector/builder.h"

typedef struct RowBuffer {
    Arena *arena;
    const Type *schema; /* a struct type */
    VectorBuilder **columns;
    size_t row_count;
} RowBuffer;

/* It borrows `schema`. */
RowBuffer row_buffer_new(Arena *arena, const Type *schema);
/* Copies the rows. It is a ResultCallback whose context is the RowBuffer. */
MUST_USE bool row_buffer_append(void *buffer, const Batch *batch, Error *err);
/* The columns are FLAT, and valid until the next append. */
Batch row_buffer_batch(const RowBuffer *buffer);
