/* row_lists.h: two things that a searcher does to lists of right rows. */
#pragma once

#include "exec/join/index.h"

/* Start with the first two fields set. */
typedef struct RowSorter {
    Arena *arena;
    uint32_t row_count;
    uint64_t *bits; /* one for each row; all clear between calls */
} RowSorter;

/* Sorts different rows, in place. */
void row_sorter_sort(RowSorter *sorter, uint32_t *rows, uint32_t count);

/* The positions of an order that no stretch has covered yet. Start with all zeroes. */
typedef struct UnseenPositions {
    uint32_t *skips; /* how far it is from each position to a later one that may be unseen; 0 if it is unseen itself */
} UnseenPositions;

/* Makes room for `count` positions, all unseen, unless it has done so. */
MUST_USE bool unseen_positions_reserve(UnseenPositions *unseen, Arena *arena, uint32_t count, Error *err);

/* The first one from `position` on. It halves the path as it goes. */
static inline uint32_t unseen_positions_next(UnseenPositions *unseen, uint32_t position) {
    uint32_t *skips = unseen->skips;
    while (skips[position]) {
        skips[position] += skips[position + skips[position]];
        position += skips[position];
    }
    return position;
}

/* Writes into `list` the rows at the unseen positions of each stretch, and makes the stretches those of `list`. All
 * calls together take time in proportion to the order and the stretches, however these overlap. */
MUST_USE bool unseen_positions_take(UnseenPositions *unseen, Arena *arena, Selection order, Candidates *found,
                                    uint32_t *list, Error *err);
