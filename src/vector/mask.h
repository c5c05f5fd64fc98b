/* mask.h: from a byte for each row, to a bit for each row, to a list of rows. */
#pragma once

#include "vector/vector.h"

/* Sets bit i of `mask` where `bytes[i]`, which is 0 or 1, is 1. The last word's spare bits are cleared. */
void mask_from_bytes(uint64_t *mask, const uint8_t *bytes, size_t count);

/* Writes `first` + i for each set bit i of `words` words, and returns how many there are. `rows` has room up to the
 * next multiple of 8 past the highest set bit. */
uint32_t mask_to_rows(const uint64_t *mask, size_t words, uint32_t first, uint32_t *rows);

/* The rows that are not NULL. */
Selection vector_valid_rows(Arena *arena, const Vector *vector);

/* Sets bit i of `mask` to bit `indexes[i]` of `table`, which has `table_words` words and is followed by ARENA_PADDING
 * readable bytes. The last word's spare bits are cleared. */
void mask_look_up(uint64_t *mask, const uint64_t *table, size_t table_words, const uint32_t *indexes, size_t count);
