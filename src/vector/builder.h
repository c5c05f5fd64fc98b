/* builder.h: one FLAT vector that grows by appending rows of other vectors.
 *
 * Rows are copied in depth, so the result borrows nothing but its type. The builder lives in `arena`; its growing
 * arrays are charged to the budget and released with the arena. It holds fewer than 2^32 rows. After a failed append
 * the builder can only be cleared or dropped. */
#pragma once

#include "vector/vector.h"

typedef struct VectorBuilder VectorBuilder;

VectorBuilder *builder_new(Arena *arena, const Type *type);

/* Makes room for `count` more rows at once, where that number is known. */
MUST_USE bool builder_reserve(VectorBuilder *builder, uint32_t count, Error *err);

/* `source` may have any form. */
MUST_USE bool builder_append(VectorBuilder *builder, const Vector *source, Selection selection, Error *err);
MUST_USE bool builder_append_range(VectorBuilder *builder, const Vector *source, uint32_t first, uint32_t count,
                                   Error *err);
MUST_USE bool builder_append_nulls(VectorBuilder *builder, uint32_t count, Error *err);

uint32_t builder_count(const VectorBuilder *builder);
/* The bytes that its rows take. */
size_t builder_size(const VectorBuilder *builder);

/* The rows so far. Valid until the builder is next changed. */
const Vector *builder_vector(VectorBuilder *builder);

/* Forgets the rows and keeps the room. */
void builder_clear(VectorBuilder *builder);
