/* subqueries.c: scalar, EXISTS and IN subqueries. */
#include "analyze/expression/subqueries.h"
#include "analyze/expression/casts.h"
#include "analyze/naming/messages.h"
#include "analyze/relations.h"
#include "plan/column_map.h"

static bool resolve_in_subquery(const Scope *scope, const Expr *expr, Expr *subquery) {
    const Analyzer *analyzer = scope->analyzer;
    Arena *arena = analyzer->arena;
    ExprList values;
    if (!resolve_arguments(scope, expr->children, &values)) {
        return false;
    }
    ExprList columns = expr_subquery(subquery)->output;
    if (values.count != columns.count) {
        return error_set(analyzer->err, ERR_IN_SUBQUERY_LENGTH_MISMATCH, param_expr(analyzer, "sqlExpr", expr),
                         param_int("leftLength", (int64_t)values.count),
                         param_int("rightLength", (int64_t)columns.count));
    }
    TypeList types = {0};
    for (size_t at = 0; at < values.count; at++) {
        const Type *type = coerce_comparison_type(
            analyzer, expr_list_types(arena, EXPR_LIST(arena, values.items[at], columns.items[at])));
        if (!type) {
            return error_set(analyzer->err, ERR_IN_SUBQUERY_DATA_TYPE_MISMATCH, param_expr(analyzer, "sqlExpr", expr),
                             param_types(analyzer, "leftType", expr_list_types(arena, values)),
                             param_types(analyzer, "rightType", expr_list_types(arena, columns)));
        }
        if (type_contains(type, TYPE_MAP)) {
            return error_set(analyzer->err, ERR_INVALID_ORDERING_TYPE, param_expr(analyzer, "sqlExpr", expr),
                             param_id("functionName", STR("insubquery")), param_type("dataType", type));
        }
        list_push(arena, &types, type);
        list_push(arena, &subquery->children, coerce_to(analyzer, values.items[at], type));
    }
    subquery->subquery.plan = coerce_columns(analyzer, expr_subquery(subquery), types);
    for (size_t at = 0; at < values.count; at++) {
        subquery->nullable |=
            subquery->children.items[at]->nullable || expr_subquery(subquery)->output.items[at]->nullable;
    }
    return true;
}

typedef struct OuterSearch {
    Arena *arena;
    ExprList found;
    ColumnMap own; /* what the plan's subqueries read of the plan itself */
} OuterSearch;

static bool note_outer_column(const Expr *expr, void *context) {
    OuterSearch *search = context;
    if (expr->kind == EXPR_OUTER_COLUMN && !column_map_get(&search->own, expr->id)) {

        list_push(search->arena, &search->found, expr);
    }
    return false;
}

static bool note_own_columns(const Plan *plan, void *context) {
    column_map_add(&((OuterSearch *)context)->own, plan->output);
    return false;
}

static bool note_outer_columns(const Plan *plan, void *search) {
    return plan_any_expression(plan, note_outer_column, search);
}

ExprList subquery_outer_columns(Arena *arena, const Plan *plan) {
    OuterSearch search = {.arena = arena, .own = {.arena = arena}};
    plan_any(plan, note_own_columns, &search);
    plan_any(plan, note_outer_columns, &search);
    return search.found;
}

const Expr *resolve_subquery(const Scope *scope, const Expr *expr) {
    if (expr->subquery.kind == SUBQUERY_TABLE) {
        error_unsupported(scope->analyzer->err, "a table as the argument of anything but a Python table function");
        return NULL;
    }
    Analyzer inner = *scope->analyzer;
    inner.outer = scope;
    Expr subquery = {.kind = EXPR_SUBQUERY,
                     .subquery.kind = expr->subquery.kind,
                     .type = type_of(TYPE_BOOLEAN),
                     .subquery.plan = resolve_query(&inner, expr_subquery(expr))};
    if (!subquery.subquery.plan ||
        (expr->subquery.kind == SUBQUERY_IN && !resolve_in_subquery(scope, expr, &subquery))) {
        return NULL;
    }
    if (expr->subquery.kind == SUBQUERY_SCALAR) {
        ExprList columns = subquery.subquery.plan->output;
        if (columns.count != 1) {
            error_set(inner.err, ERR_SCALAR_SUBQUERY_COLUMNS, param_int("number", (int64_t)columns.count));
            return NULL;
        }
        subquery.type = columns.items[0]->type;
        subquery.nullable = true;
    }
    const Expr *resolved = expr_make(inner.arena, subquery);
    if (scope->subqueries) {
        list_append(inner.arena, scope->subqueries, EXPR_LIST(inner.arena, expr, resolved));
    }
    return resolved;
}
