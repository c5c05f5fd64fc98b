/* Substitutes columns by position. */
#include "exec/scan/through_projections.h"

/* A chain of projections can double an expression at each step. */
enum { MOST_NODES = 200 };

typedef struct Substitution {
    ExprList columns;
    ExprList values;
} Substitution;

static const Expr *substitute(const Expr *expr, void *context, UNUSED Error *err) {
    const Substitution *substitution = context;
    if (expr->kind != EXPR_COLUMN) {
        return expr;
    }
    size_t position = expr_find_column(substitution->columns, expr->id);
    const Expr *value = position < substitution->values.count ? substitution->values.items[position] : NULL;
    /* A lambda's variables are numbered on from those of the lambdas around it. */
    return value && !expr_contains_kind(value, EXPR_LAMBDA) ? expr_unaliased(value) : NULL;
}

const Expr *expr_in_terms_of(Arena *arena, const Expr *expr, ExprList columns, ExprList values) {
    Error none;
    expr = expr_rewrite_up(arena, expr, substitute, &(Substitution){.columns = columns, .values = values}, &none);
    return expr && expr->tree_size <= MOST_NODES ? expr : NULL;
}
