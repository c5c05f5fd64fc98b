/* restating.c: putting a column's definition in its place. */
#include "incremental/plan/restating.h"

#include "plan/external/python_function.h"

enum { MAX_RESTATED_SIZE = 200 };

static bool cannot_move(const Expr *expr, UNUSED void *context) {
    return !expr_node_is_deterministic(expr) || expr_is_python_call(expr) || expr->kind == EXPR_SUBQUERY ||
           expr->kind == EXPR_OUTER_COLUMN;
}

bool restate_is_possible(const Expr *expr) {
    return expr->tree_size <= MAX_RESTATED_SIZE && !expr_any(expr, cannot_move, NULL);
}

static bool is_outside(const Expr *expr, void *columns) {
    return expr->kind == EXPR_COLUMN && expr_find_column(*(const ExprList *)columns, expr->id) == SIZE_MAX;
}

bool exprs_read_only(ExprList expressions, ExprList columns) {
    for (size_t at = 0; at < expressions.count; at++) {
        if (expr_any(expressions.items[at], is_outside, &columns)) {
            return false;
        }
    }
    return true;
}

typedef struct Definitions {
    ExprList columns;
    ExprList values; /* by position */
} Definitions;

static const Expr *define_column(const Expr *expr, void *context, UNUSED Error *err) {
    const Definitions *definitions = context;
    if (expr->kind != EXPR_COLUMN) {
        return expr;
    }
    size_t position = expr_find_column(definitions->columns, expr->id);
    return position == SIZE_MAX ? NULL : expr_unaliased(definitions->values.items[position]);
}

const ExprList *restate_by_position(Arena *arena, ExprList columns, ExprList values, ExprList expressions) {
    Definitions definitions = {.columns = columns, .values = values};
    ExprList *restated = ARENA_NEW(arena, ExprList);
    for (size_t at = 0; at < expressions.count; at++) {
        Error undefined;
        const Expr *expr = expr_rewrite_up(arena, expressions.items[at], define_column, &definitions, &undefined);
        if (!expr || !restate_is_possible(expr)) {
            return NULL;
        }
        list_push(arena, restated, expr);
    }
    return restated;
}

const ExprList *restate_below(Arena *arena, const Plan *plan, size_t child, ExprList expressions) {
    switch (plan->kind) {
    case PLAN_PROJECT: return restate_by_position(arena, plan->project.items, plan->project.items, expressions);
    case PLAN_AGGREGATE: return restate_by_position(arena, plan->aggregate.keys, plan->aggregate.keys, expressions);
    default: return restate_by_position(arena, plan->output, plan_child(plan, child)->output, expressions);
    }
}

static bool is_inexact_column(const Expr *expr, UNUSED void *context) {
    return expr->kind == EXPR_COLUMN && !type_has_exact_equality(expr->type);
}

bool exprs_have_exact_columns(ExprList expressions) {
    for (size_t at = 0; at < expressions.count; at++) {
        if (expr_any(expressions.items[at], is_inexact_column, NULL)) {
            return false;
        }
    }
    return true;
}

const Expr *restate_as_column(Arena *arena, const Expr *value, const Expr *column) {
    if (value->id == column->id) {
        return value;
    }
    Expr alias = *expr_alias(arena, value, column->name);
    alias.id = column->id;
    return expr_make(arena, alias);
}
