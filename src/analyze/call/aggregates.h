/* aggregates.h: calls of aggregate functions, with or without WITHIN GROUP or OVER, and of window functions. */
#pragma once

#include "analyze/analyzer.h"

/* The column that holds the result, in the aggregation that the call belongs to. */
MUST_USE const Expr *resolve_aggregate(const Scope *scope, const Expr *call);
/* The call itself, with its arguments and filter resolved in `scope`. */
MUST_USE const Expr *resolve_aggregate_call(const Scope *scope, const Expr *call);

/* ---- within_group.c ---- */

/* The sort keys of WITHIN GROUP, which are the last children of the call. */
ExprList within_group_keys(const Expr *call);
/* Whether the call is of an aggregate that needs WITHIN GROUP, or has it and may. */
bool within_group_applies(const Expr *call);
/* `resolved` is the call's arguments and sort keys. */
MUST_USE const Expr *within_group_bind(const Analyzer *analyzer, const Expr *call, ExprList resolved);
Str within_group_name(Arena *arena, const Expr *shown);

/* ---- windows.c ---- */

ExprRule resolve_over;
Str window_name(const Scope *scope, const Expr *over);
