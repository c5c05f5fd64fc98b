/* conditions.h: a join's condition in the form that matchers look at. Private to src/plan/search. */
#pragma once

#include "plan/search/matcher.h"

/* The same condition, where in the parts that read both sides each NOT has moved inside any AND, OR or inequality, a
 * short IN is an OR of equalities, and a test of whether an equality is NULL is an OR of such tests. */
const Expr *condition_normalize(Arena *arena, const ColumnMap sides[2], const Expr *condition);

/* Whether it can raise an error though all of its parts that read just one side do not. */
bool condition_may_fail_for_a_pair(const ColumnMap sides[2], const Expr *condition);
