/* restating.h: restating expressions over an operator's output in the columns of its input. */
#pragma once

#include "plan/plan.h"

/* The same values, read from the child of that index. `plan` is a projection, a view, a reference, a set operation or
 * an aggregate. NULL if one reads an aggregate's result or would become too large, too costly or random. */
const ExprList *restate_below(Arena *arena, const Plan *plan, size_t child, ExprList expressions);

/* With each of `columns` replaced by the one of `values` at its position. NULL likewise. */
const ExprList *restate_by_position(Arena *arena, ExprList columns, ExprList values, ExprList expressions);

/* Whether it can be computed again, anywhere, at little cost. */
bool restate_is_possible(const Expr *expr);

bool exprs_read_only(ExprList expressions, ExprList columns);

/* Whether equal values of the type are alike in every way, which 0.0 and -0.0 are not. */
static inline bool type_has_exact_equality(const Type *type) {
    return !type_is_floating(type) && !type_is_nested(type);
}
bool exprs_have_exact_columns(ExprList expressions);

/* An item of a projection that gives `value` as that very column. */
const Expr *restate_as_column(Arena *arena, const Expr *value, const Expr *column);
