/* under_projections.h: seeing an operator's expressions in terms of the join that lies under its input's projections.
 */
#pragma once

#include "optimize/rewrites.h"

/* The inner or outer join under `plan`'s projections, with `expressions` rewritten to read its
 * output. NULL if there is none, it ranks or aggregates already, or anything on the way is not deterministic. */
const Plan *join_under_projections(Optimizer *optimizer, const Plan *plan, ExprList *expressions);

/* `plan`, which leads to a join through nodes of one child, with a plan of the same output in that join's place. */
const Plan *join_replace(Arena *arena, const Plan *plan, const Plan *replacement);

/* Whether they read no column of the join's other side. */
bool join_side_gives_all(Arena *arena, const Plan *join, size_t side, ExprList expressions);

/* Whether it can pair a row with many, by something other than equal keys. */
bool join_is_product_or_range(Arena *arena, const Plan *join);
