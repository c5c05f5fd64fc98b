/* conditions.h: a join's condition in the form that matchers look at. Private to src/plan/search. */
#pragma once

#include "plan/search/matcher.h"

/* A condition that is true for the same pairs. In the parts that read both sides, each NOT has moved inside any AND, OR
 * or inequality. A short IN or CASE, and a test of whether an equality is NULL, have become an OR. */
const Expr *condition_normalize(Arena *arena, const ColumnMap sides[2], const Expr *condition);

/* Whether it can raise an error though all of its parts that read just one side do not. */
bool condition_may_fail_for_a_pair(const ColumnMap sides[2], const Expr *condition);
