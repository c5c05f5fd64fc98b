/* rewritten_functions.h: functions that stand for other expressions, by the `rewrite` or `rule` of their rows. */
#pragma once

#include "analyze/analyzer.h"

bool rewritten_function_applies(const Function *function);
MUST_USE const Expr *rewritten_function_apply(const Analyzer *analyzer, const Function *function, const Expr *call,
                                              ExprList arguments);
/* A lambda's variable, with no type yet, whose number none of the expressions uses. */
Expr make_unused_variable(ExprList expressions);
/* `body`, in which `variable` is `value`, computed once. NULL if `body` is. */
MUST_USE const Expr *make_with_value(const Analyzer *analyzer, const Expr *value, const Expr *variable,
                                     const Expr *body);
/* For a second use of an expression, whose subqueries need columns of their own. */
MUST_USE const Expr *rewritten_function_repeat(const Analyzer *analyzer, const Expr *expr);

/* The call that a name such as current_date stands for with no brackets, or NULL. */
const Expr *rewritten_function_bare_call(Arena *arena, const Expr *name);
