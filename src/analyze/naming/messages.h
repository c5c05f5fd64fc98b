/* messages.h: the parameters of the analyzer's errors, and the errors that several rules raise. */
#pragma once

#include "analyze/analyzer.h"

/* An expression in double quotes. */
ErrorParam param_expr(const Analyzer *analyzer, const char *name, const Expr *expr);
/* `a`.`b` */
Str names_quoted(Arena *arena, StrList parts);
Str symbol_full_name(Arena *arena, const Symbol *symbol);
ErrorParam param_names(const Analyzer *analyzer, const char *name, FieldList fields);
ErrorParam param_columns(const Analyzer *analyzer, const char *name, ExprList columns);
ErrorParam param_types(const Analyzer *analyzer, const char *name, TypeList types);

/* UNRESOLVED_COLUMN, with the nearest of `candidates`. Returns false. */
bool analyzer_fail_unresolved_column(const Analyzer *analyzer, StrList name, SymbolList candidates);
/* `expected` is such as "2" or "[1, 2]". Returns false. */
bool analyzer_fail_argument_count(const Analyzer *analyzer, Str function, const char *expected, size_t count);
