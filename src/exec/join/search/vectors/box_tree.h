/* box_tree.h: for rows of few coordinates, a tree that leaves most panels (screen.h) unread.
 *
 * The right rows are put in k-d order, so that a panel holds neighbours. A node has the bounding boxes of 32 panels or
 * nodes, as one panel of their lowest coordinates and one of their highest. */
#pragma once

#include "base/os/thread.h"
#include "exec/join/search/vectors/screen.h"

typedef struct BoxTree BoxTree;

/* Whether a search of such a tree beats screening every panel. */
bool box_tree_pays(ScreenTerm term, uint32_t size, uint32_t row_count);

/* `panels` hold `row_count` rows, whose numbers are in `rows`. The tree borrows neither. */
MUST_USE const BoxTree *box_tree_build(Arena *arena, ScreenTerm term, const PackedRows *panels, const uint32_t *rows,
                                       uint32_t row_count, const Cancel *cancel, Error *err);

typedef struct BoxSearch {
    const float *left; /* a row of a group, from screen_row */
    uint32_t limit;    /* the search stops when it has found this many */
    uint32_t *found;
    uint32_t found_count;
    uint64_t rejected;
} BoxSearch;

/* Adds the numbers of the rows that pass the screen. */
void box_tree_search(const BoxTree *tree, BoxSearch *search);
