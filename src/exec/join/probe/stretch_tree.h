/* stretch_tree.h: a segment tree of aggregate states over the positions of an index, so that a group join takes a
 * stretch of any length in logarithmic time. It belongs to one thread.
 *
 * A leaf stands for LEAF_POSITIONS positions, node i has the children 2i and 2i + 1, and any run of leaves is the
 * leaves of a few nodes. The tree is used in one of two ways:
 *
 *     grouped by the left    a node has the states of its right rows, and a left row adds up its stretch's nodes
 *     grouped by the right   a left row is added to its stretch's nodes, and in the end each right row adds up the
 *                            nodes above it */
#pragma once

#include "exec/join/probe/pair_finder.h"
#include "exec/join/probe/pair_states.h"

enum { LEAF_POSITIONS = 16 };

typedef struct StretchTree StretchTree;

/* Over the order of the finder's round. The groups of `states` are the rows of the grouped side. Sets `*tree` to NULL
 * if some right row makes a call's argument fail, which is an error only if the row turns out to have a pair. */
MUST_USE bool stretch_tree_new(Arena *arena, const PairFinder *finder, const PairStates *states, size_t grouped_side,
                               StretchTree **tree, Error *err);

/* Takes stretches that begin and end at multiples of LEAF_POSITIONS. `pair_counts` has an entry for each group. */
MUST_USE bool stretch_tree_take(StretchTree *tree, const Candidates *stretches, uint64_t *pair_counts, Error *err);

/* Where the right side is grouped: adds what the nodes hold to the groups, and empties them. */
MUST_USE bool stretch_tree_finish(StretchTree *tree, uint64_t *pair_counts, Error *err);
