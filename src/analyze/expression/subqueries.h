/* subqueries.h: scalar, EXISTS and IN subqueries. */
#pragma once

#include "analyze/analyzer.h"

ExprRule resolve_subquery;

/* Each place where a plan reads a column of an enclosing query. */
ExprList subquery_outer_columns(Arena *arena, const Plan *plan);
