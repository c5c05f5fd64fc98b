/* calls.h: calls of functions. What is special about a built-in function is stated in its row (function/function.h),
 * and the rules ask that row: they do not test its name. */
#pragma once

#include "analyze/analyzer.h"

ExprRule resolve_function;

/* The row of the built-in function that an unresolved expression calls, or NULL. */
const Function *built_in_function(const Expr *expr);
/* Whether an unresolved expression calls a built-in function with this rule. */
bool built_in_has_rule(const Expr *expr, FunctionRule rule);

/* A call of a function that has a kernel or an aggregate, on resolved arguments. */
MUST_USE const Expr *make_call(const Analyzer *analyzer, Str name, ExprList arguments);
/* The same for a function with FUNCTION_TAKES_SCHEMA, and at least two arguments. */
const Expr *make_call_with_schema(const Analyzer *analyzer, Str name, ExprList arguments);
#define MAKE_CALL(analyzer, name, ...) make_call(analyzer, STR(name), EXPR_LIST((analyzer)->arena, __VA_ARGS__))
/* A struct of the symbols' values under their names. */
MUST_USE const Expr *make_struct(const Analyzer *analyzer, SymbolList fields);
const Expr *make_string(Arena *arena, Str text);
const Expr *make_integer(Arena *arena, TypeId type, int64_t value);
/* Whether the call has none of DISTINCT, FILTER and WITHIN GROUP. */
MUST_USE bool resolve_check_plain_call(const Analyzer *analyzer, const Expr *call);

/* ---- lambdas.c ---- */

ExprRule resolve_misplaced_lambda;
MUST_USE const Expr *resolve_higher_order(const Scope *scope, const Expr *call, size_t first_lambda);
