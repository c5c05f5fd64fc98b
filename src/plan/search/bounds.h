/* bounds.h: the inequalities between a left value and a right value that follow from a condition. Private to
 * src/plan/search.
 *
 *     a.t < b.t                                        itself
 *     abs(a.t - b.t) <= 5                              a.t - 5 <= b.t, b.t <= a.t + 5
 *     datediff(a.d, b.d) = 1                           a.d - 1 <= b.d, b.d <= a.d - 1
 *     greatest(a.s, b.s) < least(a.e, b.e)             a.s < b.e, b.s < a.e */
#pragma once

#include "plan/search/ranges.h"

typedef struct Bound {
    const Expr *condition;   /* that it follows from */
    const Expr *operands[2]; /* the left row's limit and the right row's value, of one type */
    bool is_lower;           /* the value is at least the limit */
    bool is_strict;
    bool is_exact; /* the condition is true wherever all of its bounds are. They agree in this */
    BoundCaveat caveat;
    const Expr *guard_terms[2]; /* of each side; NULL if the condition cannot overflow */
    int64_t guard;
} Bound;

typedef LIST_OF(Bound) BoundList;

BoundList bounds_of_conditions(const SearchRequest *request);

/* The microseconds of `a - b` or `abs(a - b)`, for dates, timestamps or intervals, as arithmetic on BIGINTs. Else NULL.
 */
const Expr *bounds_interval_as_number(Arena *arena, const Expr *interval);
