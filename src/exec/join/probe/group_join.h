/* group_join.h: a join with calls aggregates its pairs for each row of its grouped side, and gives no pair.
 *
 * A call that reads only the grouped side takes its row once, and is multiplied by the row's number of pairs. The
 * others take the pairs as they are found. Where those others read only the other side, a long stretch of an exact
 * index is not expanded into pairs at all: see stretch_tree.h. */
#pragma once

#include "exec/join/probe/pair_finder.h"

typedef struct GroupJoin GroupJoin;

MUST_USE GroupJoin *group_join_new(Arena *arena, const Plan *join, PairFinder *finder, Error *err);

/* Takes the batch that the finder has loaded. If the left side is the grouped one, it gives the batch's rows. */
MUST_USE bool group_join_take_batch(GroupJoin *self, Consumer *out, Error *err);

/* If the right side is the grouped one, gives its rows for the batches taken so far, and starts afresh. */
MUST_USE bool group_join_finish(GroupJoin *self, Consumer *out, Error *err);
