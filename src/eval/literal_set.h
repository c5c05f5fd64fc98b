/* literal_set.h: finding values in a fixed list, for IN and for a CASE that compares one value. Private to src/eval. */
#pragma once

#include "vector/vector.h"

typedef struct LiteralSet LiteralSet;

/* `items` is FLAT, not nested, and lasts as long as `arena`. NULL in the rare case that two different items have one
 * hash. */
const LiteralSet *literal_set_new(Arena *arena, const Vector *items);

/* For each row of the FLAT `values`: the position of the first item that equals it, or the number of items. What a NULL
 * row gets means nothing. */
void literal_set_find(const LiteralSet *set, Arena *scratch, const Vector *values, uint32_t *positions);
/* Whether there is such an item, as 0 or 1. */
void literal_set_contains(const LiteralSet *set, Arena *scratch, const Vector *values, uint8_t *found);
