/* partials_steps.h: what the partials of an aggregate and of a top-N share. Private to partials*.c. */
#pragma once

#include "incremental/plan/partials.h"

/* The first member of whatever Partials.steps points to. */
typedef struct PartialSteps {
    const Plan *(*reduce_partitions)(Arena *arena, const Partials *partials, const Plan *optimized, bool must_reduce);
    const Plan *(*reduce_by_keys)(Arena *arena, const Partials *partials);              /* optional */
    const Plan *(*combine)(Arena *arena, const Partials *partials, const Plan *states); /* within partitions */
    const Plan *(*finish)(Arena *arena, const Partials *partials, const Plan *states);
} PartialSteps;

/* Each is partials_split for one kind of operator. */
const Partials *partials_of_aggregate(Arena *arena, const Plan *top, const Plan *input, ExprList keys, Str *obstacle);
const Partials *partials_of_top(Arena *arena, const Plan *top, const Plan *input, ExprList keys, Str *obstacle);

/* The sort of a top-N; NULL for any other node. */
const Plan *partials_sort_of(const Plan *top);

/* The column that holds `value` in a projection of `items`, to which it is added if need be. */
const Expr *partials_project(Arena *arena, ExprList *items, const Expr *value);

/* The expressions, reading `to` in place of the columns `from`, by position. */
ExprList partials_rebind(Arena *arena, ExprList expressions, ExprList from, ExprList to);

/* The node, with the estimate that the optimizer would have given it. */
const Plan *partials_estimated(Arena *arena, const Plan *plan, double rows);
