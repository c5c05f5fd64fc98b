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
