/* names.h: finding the column, field or variable that a name or a star stands for. */
#pragma once

#include "analyze/analyzer.h"

ExprRule resolve_name, resolve_extract;

/* Whether the qualifier of `symbol` ends in the first `count` of `parts`. */
bool symbol_is_qualified(Semantics semantics, const Symbol *symbol, StrList parts, size_t count);
/* Whether the first parts of `name` are one of the symbols. */
bool symbols_match(const Analyzer *analyzer, SymbolList symbols, StrList name);
/* The symbols that the first `parts` parts of a name can mean. */
typedef struct Matches {
    SymbolList symbols;
    size_t parts;
} Matches;

Matches symbols_find(const Analyzer *analyzer, SymbolList symbols, StrList name);
/* The same among the session's variables. */
Matches symbols_find_variable(const Analyzer *analyzer, StrList name);
/* NULL if no enclosing lambda has one of that name. */
Symbol *scope_find_lambda_variable(const Scope *scope, Str name);
/* Turns a column into the same column as a subquery sees it. */
ExprRewrite expr_as_outer;
const Expr *make_get_field(Arena *arena, const Expr *base, size_t ordinal);

/* ---- stars.c ---- */

SymbolList star_struct_fields(Arena *arena, const Expr *value);
/* Adds a symbol for each column or field that the star stands for. */
MUST_USE bool star_expand(const Scope *scope, const Expr *star, SymbolList *symbols);
