/* expr_index.h: finding an expression in a list that only grows, such as the distinct aggregates of a query.
 *
 * Start with `ExprIndex index = {.arena = arena};`, and search only that one list with it. */
#pragma once

#include "base/memory/hash_index.h"
#include "plan/expr.h"

typedef HashIndex ExprIndex;

/* The position of the first item that equals `expr`, or SIZE_MAX. An alias in the list stands for its child. */
size_t expr_index_find(ExprIndex *index, ExprList list, const Expr *expr);
