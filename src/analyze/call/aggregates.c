/* aggregates.c: calls of aggregate functions. Each becomes a column of the aggregation that it belongs to. */
#include "analyze/call/aggregates.h"
#include "analyze/call/calls.h"
#include "analyze/naming/messages.h"
#include "analyze/naming/names.h"
#include "config/settings.h"

/* count(*) counts rows, and so does the count of a literal that is not NULL. */
static bool counts_rows(const Expr *call) {
    if (call->call.is_distinct || call->children.count != 1) {
        return false;
    }
    const Expr *argument = call->children.items[0];
    return argument->kind == EXPR_STAR ? !argument->star.qualifier.count && !argument->children.count
                                       : argument->kind == EXPR_LITERAL && !argument->nullable;
}

static bool is_on(const Analyzer *analyzer, const char *setting) {
    return settings_is(analyzer->analysis->settings, setting, "true");
}

static const Expr *resolve_aggregate_filter(const Scope *scope, const Expr *condition) {
    const Analyzer *analyzer = scope->analyzer;
    const Expr *filter = resolve_expression(scope, condition);
    ErrorCondition fault = ERR_NONE;
    if (!filter) {
        fault = analyzer->err->condition == ERR_NESTED_AGGREGATE_FUNCTION ? ERR_AGGREGATE_FILTER_CONTAINS_AGGREGATE
                                                                          : ERR_NONE;
    } else if (filter->type->id != TYPE_BOOLEAN) {
        fault = ERR_AGGREGATE_FILTER_NOT_BOOLEAN;
    } else if (!expr_is_deterministic(filter)) {
        fault = ERR_AGGREGATE_FILTER_NON_DETERMINISTIC;
    }
    if (fault != ERR_NONE) {
        error_set(analyzer->err, fault, param_expr(analyzer, "filterExpr", condition));
        return NULL;
    }
    return filter;
}

static bool resolve_count_arguments(const Scope *scope, const Expr *call, ExprList *arguments) {
    const Analyzer *analyzer = scope->analyzer;
    if (!call->children.count) {
        *arguments = EXPR_LIST(analyzer->arena, expr_null(analyzer->arena, type_of(TYPE_NULL)));
        return is_on(analyzer, "spark.sql.legacy.allowParameterlessCount") ||
               error_set(analyzer->err, ERR_COUNT_WITHOUT_ARGUMENTS);
    }
    if (!counts_rows(call) && !resolve_arguments(scope, call->children, arguments)) {
        return false;
    }
    const Expr *only = call->children.count == 1 && !call->call.is_distinct ? call->children.items[0] : NULL;
    if (only && only->kind == EXPR_STAR && only->star.qualifier.count == 1 &&
        !symbols_match(analyzer, scope->input, only->star.qualifier) &&
        !is_on(analyzer, "spark.sql.legacy.allowStarWithSingleTableIdentifierInCount")) {
        return error_set(analyzer->err, ERR_COUNT_OF_TABLE_STAR, param_id("tableName", only->star.qualifier.items[0]));
    }
    return true;
}

static bool resolve_mode_arguments(const Scope *scope, const Expr *call, ExprList *arguments) {
    if (!resolve_arguments(scope, call->children, arguments)) {
        return false;
    }
    if (call->call.is_distinct) {
        return error_set(scope->analyzer->err, ERR_WITHIN_GROUP_DISTINCT, param_id("funcName", call->name));
    }
    if (arguments->count && !within_group_keys(call).count && type_contains(arguments->items[0]->type, TYPE_MAP)) {
        /* Equal maps then have equal entries. */
        arguments->items[0] = MAKE_CALL(scope->analyzer, "sort_maps", arguments->items[0]);
        return arguments->items[0];
    }
    return true;
}

static bool resolve_aggregate_arguments(const Scope *scope, const Expr *call, ExprList *arguments) {
    if (built_in_has_rule(call, RULE_COUNT)) {
        return resolve_count_arguments(scope, call, arguments);
    }
    if (built_in_has_rule(call, RULE_MODE)) {
        return resolve_mode_arguments(scope, call, arguments);
    }
    return resolve_arguments(scope, call->children, arguments);
}

const Expr *resolve_aggregate_call(const Scope *scope, const Expr *call) {
    const Analyzer *analyzer = scope->analyzer;
    bool ordered = within_group_applies(call);
    if (!ordered && within_group_keys(call).count && !resolve_check_plain_call(analyzer, call)) {
        return NULL;
    }
    ExprList arguments = {0};
    if (!resolve_aggregate_arguments(scope, call, &arguments)) {
        return NULL;
    }
    const Expr *bound =
        ordered ? within_group_bind(analyzer, call, arguments) : make_call(analyzer, call->name, arguments);
    if (!bound) {
        return NULL;
    }
    Expr aggregate = *bound;
    aggregate.origin = call->origin;
    aggregate.call.is_distinct = call->call.is_distinct;
    aggregate.call.filter = expr_filter(call) ? resolve_aggregate_filter(scope, expr_filter(call)) : NULL;
    return expr_filter(call) && !aggregate.call.filter ? NULL : expr_make(analyzer->arena, aggregate);
}

static void refuse_aggregate(const Scope *scope, const Expr *call) {
    const Analyzer *analyzer = scope->analyzer;
    if (scope->clause == CLAUSE_WHERE) {
        error_set(analyzer->err, ERR_INVALID_WHERE_CONDITION, param_expr(analyzer, "expressionList", call));
    } else if (scope->clause == CLAUSE_GROUP_BY) {
        error_set(analyzer->err, ERR_GROUP_BY_AGGREGATE, param_expr(analyzer, "sqlExpr", call));
    } else {
        error_set(analyzer->err, ERR_UNSUPPORTED_EXPR_FOR_OPERATOR, param_expr(analyzer, "invalidExprSqls", call));
    }
}

/* The column that holds the aggregate. Equal calls share one. */
static const Expr *collect(const Scope *scope, const Expr *call, const Expr *aggregate) {
    Arena *arena = scope->analyzer->arena;
    if (scope->in_aggregate) {
        error_set(scope->analyzer->err, ERR_NESTED_AGGREGATE_FUNCTION);
        return NULL;
    }
    if (!scope->aggregation) {
        refuse_aggregate(scope, call);
        return NULL;
    }
    ExprList *collected = &scope->aggregation->aggregates;
    scope->aggregation->aggregate_index.arena = arena;
    size_t position = expr_index_find(&scope->aggregation->aggregate_index, *collected, aggregate);
    if (position != SIZE_MAX) {
        return expr_column_of(arena, collected->items[position]);
    }
    const Expr *alias = expr_alias(arena, aggregate, expr_text(arena, aggregate));
    list_push(arena, collected, alias);
    return expr_column_of(arena, alias);
}

static const Expr *as_inner(const Expr *expr, void *arena, UNUSED Error *err) {
    if (expr->kind != EXPR_OUTER_COLUMN) {
        return expr;
    }
    Expr column = *expr;
    column.kind = EXPR_COLUMN;
    return expr_make(arena, column);
}

/* An aggregate of nothing but the enclosing query's columns is computed by that query. */
static const Expr *collect_in_outer_query(const Scope *scope, const Expr *call, const Expr *aggregate) {
    const Analyzer *analyzer = scope->analyzer;
    if (analyzer_contains_kind(aggregate, EXPR_COLUMN)) {
        error_set(analyzer->err, ERR_AGGREGATE_OF_OUTER_AND_LOCAL, param_expr(analyzer, "function", call));
        return NULL;
    }
    if (!analyzer->outer->aggregation || scope->clause == CLAUSE_SELECT) {
        error_set(analyzer->err, ERR_CORRELATED_REFERENCE, param_expr(analyzer, "sqlExprs", call));
        return NULL;
    }
    aggregate = expr_rewrite_up(analyzer->arena, aggregate, as_inner, analyzer->arena, analyzer->err);
    const Expr *column = aggregate ? collect(analyzer->outer, call, aggregate) : NULL;
    if (!column) {
        return NULL;
    }
    Expr outer = *column;
    outer.kind = EXPR_OUTER_COLUMN;
    return expr_make(analyzer->arena, outer);
}

const Expr *resolve_aggregate(const Scope *scope, const Expr *call) {
    Scope inside = *scope;
    inside.in_aggregate = true;
    inside.variables = (SymbolList){0};
    const Expr *aggregate = resolve_aggregate_call(&inside, call);
    if (!aggregate) {
        return NULL;
    }
    if (!expr_is_deterministic(aggregate)) {
        error_set(scope->analyzer->err, ERR_AGGREGATE_OF_NONDETERMINISTIC,
                  param_expr(scope->analyzer, "sqlExpr", call));
        return NULL;
    }
    return analyzer_contains_kind(aggregate, EXPR_OUTER_COLUMN) ? collect_in_outer_query(scope, call, aggregate)
                                                                : collect(scope, call, aggregate);
}
