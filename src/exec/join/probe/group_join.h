/* group_join.h: a join with calls aggregates its pairs for each row of its grouped side, and gives no pair.
 *
 * A call that reads only the grouped side takes its row once, and is multiplied by the row's number of pairs. The
 * others take the pairs as they are found. Where those others read only the other side, a long stretch of an exact
 * index is not expanded into pairs at all: see stretch_tree.h. */
#pragma once

#include "exec/join/probe/pair_finder.h"

typedef struct GroupJoin GroupJoin;

MUST_USE GroupJoin *group_join_new(Arena *arena, const Plan *join, PairFinder *finder, Error *err);

/* Takes the batch that the finder has loaded, and sets `matched` for each of its rows that has a pair. If the left side
 * is the grouped one, it gives those rows. */
MUST_USE bool group_join_take_batch(GroupJoin *self, uint8_t *matched, Consumer *out, Error *err);

/* If the right side is the grouped one, gives its rows for the batches taken so far, and starts afresh. */
MUST_USE bool group_join_finish(GroupJoin *self, Consumer *out, Error *err);

/* In an outer join: gives the states for up to BATCH_ROWS rows of `side` that have no pair, each padded with NULLs. */
MUST_USE bool group_join_give_unmatched(Task *task, const Plan *join, size_t side, const Batch *batch, Selection rows,
                                        Consumer *out, Error *err);
