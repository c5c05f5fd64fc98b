/* correlation.h: turning a plan that reads an outer row into one that is joined to the outer rows.
 *
 * There are two ways. Where the outer columns appear only in conditions, those are pulled up to become the join's.
 * Otherwise the plan is run once over the domain, the distinct values of the outer columns, and joined on them. */
#pragma once

#include "optimize/rewrites.h"

typedef struct Decorrelated {
    const Plan *plan;    /* it gives the original's columns and more */
    ExprList conditions; /* under which a row of it belongs to an outer row */
} Decorrelated;

/* Whether it reads, as EXPR_OUTER_COLUMNs, any of `outer`; or if that is NULL, any outer column at all. */
bool expr_is_correlated(const Expr *expr, const ColumnMap *outer);
bool plan_is_correlated(const Plan *plan, const ColumnMap *outer);
/* Replaces each outer column that `values` holds. */
const Expr *correlation_bind_outer_columns(Optimizer *optimizer, const Expr *expr, const ColumnMap *values);

/* False if the plan's shape does not allow it. The result of a global aggregate lacks its row where nothing matches,
 * so one is allowed only at the top, and the caller supplies that row. */
bool correlation_pull_up(Optimizer *optimizer, const Plan *plan, const ColumnMap *outer, Decorrelated *result);

/* Always possible. `*outer` may be replaced by a plan with the same output that is safe to read twice. */
Decorrelated correlation_over_domain(Optimizer *optimizer, const Plan *plan, const Plan **outer);
/* The same for a global aggregate, whose row the caller supplies where nothing matches. */
Decorrelated correlation_groups_over_domain(Optimizer *optimizer, const Plan *aggregate, const Plan **outer);
/* The column of an aggregate's result, where the NULL of a padded row becomes what the aggregate gives for no rows.
 * NULL if that is not known. */
const Expr *correlation_pad_aggregate(Optimizer *optimizer, const Expr *column);

/* The inner or left outer join of `input` with `plan`, if that asks for the rows next to a value of the outer row; else
 * NULL. It gives the columns of both. */
const Plan *correlation_as_ranked_join(Optimizer *optimizer, JoinType type, const Plan *input, const Plan *plan);
