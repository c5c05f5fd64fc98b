/* ranges.h: the details of a SEARCH_RANGE: equalities, and inequalities on one or two values of the right row.
 *
 *     left operands:    the keys, then a limit for each bound, then a term for each guard
 *     right operands:   the keys, then the values, then a term for each guard
 *
 * The index puts the rows of each key in the order of value 0. With one value, the bounds then leave one stretch of
 * that order. With two, each is ordered in the direction that makes all bounds of value 0 upper ones, and all of value
 * 1 lower ones, as with an interval's start and end. */
#pragma once

#include "plan/search/matcher.h"

/* Which operands of a bound make their row unsure. */
typedef enum BoundCaveat { CAVEAT_NONE, CAVEAT_NULL, CAVEAT_HUGE_OR_NAN } BoundCaveat;

/* Below this, no difference overflows, even in a FLOAT. */
#define RANGE_LARGEST_DOUBLE 1e37

typedef struct RangeBound {
    size_t value;
    bool is_lower; /* in the value's own ascending order: the value is at least the limit */
    bool is_strict;
    BoundCaveat caveat;
} RangeBound;

typedef struct RangeSearch {
    size_t key_count;
    size_t value_count;
    bool descending[2];
    bool is_in_rank_order; /* its one value is the join's ranking, and the best rows come first */
    ExprList used;         /* the conditions all of whose bounds it has, whether or not it decides them */
    LIST_OF(RangeBound) bounds;
    /* The condition subtracts a guard's two BIGINT terms. It may overflow where they are further apart than this. */
    LIST_OF(int64_t) guards;
} RangeSearch;

/* A search with a key that is the same for every row. */
Search range_search_of_all_pairs(Arena *arena);

/* Orders the index by a join's ranking, if that is the search's only value. */
void range_search_follow_ranking(Arena *arena, Search *search, const Expr *ranking);
