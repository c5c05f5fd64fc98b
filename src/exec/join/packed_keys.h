/* packed_keys.h: a row's integer keys as one number, which is equal only where all of them are.
 *
 * Each key is a digit: its distance from the least value of the build side. NULL has a digit of its own where it can
 * match. So the numbers are dense, and an index of them never has to compare the keys themselves. */
#pragma once

#include "exec/join/key_slices.h"

typedef struct KeyDigit {
    int64_t minimum;
    uint64_t span; /* from the least value to the greatest. NULL comes after that */
    bool null_safe;
} KeyDigit;

typedef struct KeyPacking {
    const KeyDigit *digits;
    size_t count;
    uint64_t limit; /* every number is below it */
} KeyPacking;

/* NULL if a key is no integer, or the numbers would not stay below `most`. */
const KeyPacking *key_packing_new(Arena *arena, const KeySlices *slices, const bool *null_safe, uint64_t most);

/* Of at most BATCH_ROWS rows. Clears the bits of `matchable` for those with a value that the build side cannot have;
 * their numbers mean nothing. */
void key_packing_apply(const KeyPacking *packing, const Vector *const *keys, uint64_t *numbers, uint64_t *matchable);

/* Turns each number into a hash, one to one. It lies in as many of the highest bits as the limit has. */
void key_packing_hash(const KeyPacking *packing, uint64_t *numbers, size_t count);
