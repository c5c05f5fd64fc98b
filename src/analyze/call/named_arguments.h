/* named_arguments.h: arguments that are given as `name => value`. */
#pragma once

#include "analyze/analyzer.h"

typedef struct Parameter {
    Str name;
    const Expr *default_value; /* NULL if it must be given */
} Parameter;

typedef LIST_OF(Parameter) ParameterList;

/* An argument for each parameter, from those that the call gives by position or by name. */
MUST_USE bool named_arguments_match(const Analyzer *analyzer, const Expr *call, ParameterList parameters,
                                    ExprList *arguments);
/* The call of a built-in function with every argument given by position. */
MUST_USE const Expr *named_arguments_place(const Analyzer *analyzer, const Expr *call);
