/* column_names.h: the names of columns that have no alias. They come from the expression as it was written. */
#pragma once

#include "analyze/analyzer.h"

/* The name that an unresolved expression brings along, as an alias or a column does; else absent. */
Str column_name_given(const Expr *expr);
/* What Spark calls the column of an expression, which has resolved in `scope`. */
Str column_name(const Scope *scope, const Expr *expr);
/* An expression whose text is that name, where `expr` is part of a larger one. */
const Expr *column_name_display(const Scope *scope, const Expr *expr);
