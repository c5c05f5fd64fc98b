/* presence.h: which of a stretch of rows are not NULL, and so where each row's value is among those that are stored. */
#pragma once

#include "vector/vector.h"

enum { BATCH_WORDS = BATCH_ROWS / 64 };

typedef struct Presence {
    uint64_t bits[BATCH_WORDS + 1];
    uint32_t before[BATCH_WORDS + 1]; /* the bits that are set in earlier words */
    uint32_t rows;
    uint32_t count; /* of all set bits */
} Presence;

/* Sets the rest from `bits`, which are clear from `rows` to the end of that word. */
void presence_count(Presence *presence, uint32_t rows);

/* For each of the chosen rows, the count of values before it, and a bit in `valid` that says whether it has one. A NULL
 * row thus takes the next value's position, or the last. Both have room for BATCH_ROWS. */
void presence_find_positions(const Presence *presence, Selection rows, uint32_t *positions, uint64_t *valid);

/* Moves the first `count` of `indexes` to their rows, and gives the other rows 0. There is room for 16 more than all.
 */
void presence_spread(const Presence *presence, uint32_t *indexes);
