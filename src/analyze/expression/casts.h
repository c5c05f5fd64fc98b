/* casts.h: implicit and explicit casts, and the types in which values meet. */
#pragma once

#include "analyze/analyzer.h"

ExprRule resolve_cast;

/* An implicit cast, which must be allowed. */
const Expr *coerce_to(const Analyzer *analyzer, const Expr *expr, const Type *type);
/* A cast that the query spells out. */
MUST_USE const Expr *make_cast(const Analyzer *analyzer, const Expr *value, const Type *type, bool is_try);
/* The type in which values are compared, where the fields of structs pair up by position. NULL if there is none. */
const Type *coerce_comparison_type(const Analyzer *analyzer, TypeList types);
TypeList expr_list_types(Arena *arena, ExprList expressions);

/* The literal that a constant such as 'today' or 'epoch' becomes as `type`. NULL for any other value or type. */
const Expr *make_special_datetime(const Analyzer *analyzer, const Expr *value, const Type *type);
