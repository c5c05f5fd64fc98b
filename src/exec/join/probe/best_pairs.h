/* best_pairs.h: in a join with a ranking, finds each left row's best pairs (RankRule in plan/plan.h).
 *
 * Each left row has a bar: the rank of its k-th best pair so far. A pair that is past the bar is dropped at once, and
 * the bar keeps most pairs from being looked at:
 *
 *     by the ranked value's own index    the bar is the limit of a search in each of the table's levels
 *     by a range in the ranking's order  a row's stretch is read from its best end, up to the bar */
#pragma once

#include "exec/join/probe/pair_finder.h"

typedef struct BestPairs BestPairs;

/* False for a join with no ranking, and for one that may give more pairs and has few for each row anyway. */
bool best_pairs_are_worth_finding(const Plan *join, const JoinTable *table);

MUST_USE BestPairs *best_pairs_new(Arena *arena, const Plan *join, PairFinder *finder, Error *err);

/* The longest batch that it takes. */
uint32_t best_pairs_most_rows(const BestPairs *best);

/* For the batch that the finder has loaded. The pairs come by left row, best first, and are valid until the next call.
 * If ties are to be kept and there are too many to hold, it gives no pairs and says so. */
MUST_USE bool best_pairs_find(BestPairs *best, PairList *pairs, bool *has_too_many_ties, Error *err);
