/* through_projections.h: restating an expression over an RDD's rows in terms of the rows below it. */
#pragma once

#include "exec/lower.h"

/* `expr` reads `columns`. The result reads what `values` do, which are columns or aliases and stand for those by
 * position. NULL if `expr` reads a column whose value is NULL or missing there, or if the result would be large. */
const Expr *expr_in_terms_of(Arena *arena, const Expr *expr, ExprList columns, ExprList values);
