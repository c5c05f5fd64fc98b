/* python_calls.h: calls of Python functions, whether a DataFrame brings them along or a session has their names. */
#pragma once

#include "analyze/analyzer.h"

/* The value of the Python function that an unresolved expression calls, or NULL. */
const Vector *python_function_find(const Analyzer *analyzer, const Expr *call);
/* `over` is the EXPR_OVER that holds the call, or NULL. */
MUST_USE const Expr *resolve_python_call(const Scope *scope, const Expr *call, const Expr *over);
/* The plan, with `inline` of the call where it names a Python table function. */
const Plan *python_rewrite_generators(const Analyzer *analyzer, const Plan *plan);

/* Takes the names off the arguments, and notes them in `function`. */
MUST_USE bool python_split_keywords(const Analyzer *analyzer, const Expr *call, PythonFunction *function,
                                    ExprList *values);
