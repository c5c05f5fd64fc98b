/* conditionals.h: AND, OR, CASE, coalesce and IN. These take resolved operands, and coerce them. `shown` is the
 * whole expression, for errors. */
#pragma once

#include "analyze/analyzer.h"

MUST_USE const Expr *make_junction(const Analyzer *analyzer, const Expr *shown, ExprKind kind, ExprList operands);
MUST_USE const Expr *make_case(const Analyzer *analyzer, const Expr *shown, ExprList parts);
MUST_USE const Expr *make_coalesce(const Analyzer *analyzer, const Expr *shown, ExprList operands);
MUST_USE const Expr *make_in(const Analyzer *analyzer, const Expr *shown, ExprList operands);
