/* sides.h: making one join ready to run: its keys, its estimate, and its build side. */
#pragma once

#include "optimize/cost/estimates.h"
#include "plan/search/search.h"

/* `join` has estimated children and no keys yet. A `rows` of 0 is estimated here. */
const Plan *join_finish(Optimizer *optimizer, const Plan *join, double rows);

/* An inner, outer, left semi or left anti join, with its sides exchanged. It gives the same rows. */
Plan join_mirrored(Arena *arena, const Plan *join);

/* Whether it is estimated to give so many rows that it hardly matters which side is the build side. */
bool join_gives_many_pairs(const Plan *join);

/* The rows of such a join, were its left side to have `left_rows`. */
double join_estimate(Optimizer *optimizer, const Plan *join, double left_rows);

/* Whether it is `=` or `<=>` between values that a hash table can match. */
bool join_is_hashable_equality(const Expr *condition);
