/* narrowing.h: integers, decimals, dates and times in as few bytes as their values need. So too the fields of a struct
 * of only those, as the saved states of an aggregate are. */
#pragma once

#include "vector/vector.h"

/* Whether it has numbers to narrow. */
bool type_can_narrow(const Type *type);
/* Of two types that hold the same numbers. */
bool type_same_widths(const Type *a, const Type *b);

/* The narrowest type that holds every stored number of `vector`, and is at least as wide as `least`, which may be NULL.
 * The vector's own type if that is no wider. The vector must be FLAT, or CONSTANT if it is no struct. */
const Type *type_narrowest(Arena *arena, const Vector *vector, const Type *least);

/* The same stored numbers under `type`, which holds them all. A vector of those widths is returned as it is, and any
 * other must be as type_narrowest takes it. */
const Vector *vector_with_width(Arena *arena, const Vector *vector, const Type *type);
