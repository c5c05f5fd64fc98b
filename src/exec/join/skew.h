/* skew.h: shrinks a partition of a join that is too large because one key has many rows.
 *
 * The left side is read once for each part of the right that fits in memory, so rows that cannot change the result are
 * worth a pass to drop: those with a NULL key, and repeated keys where a join asks only whether a key is there. */
#pragma once

#include "exec/join/join.h"

/* Replaces either side by new blocks, which `arena` owns. The keys of both are columns. Right rows that the join gives
 * for lacking a match may go to `out` instead. */
MUST_USE bool join_shrink_sides(Task *task, Arena *arena, const Plan *join, BlockList *left, BlockList *right,
                                Consumer *out, Error *err);
