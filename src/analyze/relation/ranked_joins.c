/* ranked_joins.c: the rankings of ASOF JOIN and NEAREST BY. */
#include "analyze/naming/messages.h"
#include "analyze/relations.h"
#include "plan/column_map.h"

static bool is_orderable(const Type *type) {
    return !type_contains(type, TYPE_MAP) && !type_contains(type, TYPE_CALENDAR);
}

static const Expr *resolve_match_operand(const Scope *scope, const Expr *written) {
    Error *err = scope->analyzer->err;
    const Expr *operand = resolve_expression(scope, written);
    bool is_invalid =
        operand ? !expr_is_deterministic(operand) || expr_contains_kind(operand, EXPR_SUBQUERY)
                : err->condition == ERR_UNSUPPORTED_EXPR_FOR_OPERATOR || err->condition == ERR_GENERATOR_OUTSIDE_SELECT;
    if (is_invalid) {
        error_set(err, ERR_AS_OF_INVALID_EXPRESSION, param_expr(scope->analyzer, "expr", written));
        error_at(err, written->origin);
        return NULL;
    }
    return operand;
}

/* Which of the two operands is the right side's, or SIZE_MAX. A constant belongs to the side on which it is written. */
static size_t find_right_operand(Arena *arena, const Plan *join, ExprList operands) {
    ColumnMap left = column_map_of(arena, plan_child(join, 0)->output);
    ColumnMap right = column_map_of(arena, plan_child(join, 1)->output);
    if (!expr_reads_any(operands.items[0], &right) && !expr_reads_any(operands.items[1], &left)) {
        return 1;
    }
    bool is_reversed = expr_reads_any(operands.items[0], &right) && !expr_reads_any(operands.items[0], &left) &&
                       expr_reads_any(operands.items[1], &left) && !expr_reads_any(operands.items[1], &right);
    return is_reversed ? 0 : SIZE_MAX;
}

/* The comparison joins the condition, and its right side's operand, with any cast, is the ranking. */
static const Plan *resolve_as_of(const Scope *scope, const Expr *written, Plan join) {
    const Analyzer *analyzer = scope->analyzer;
    Arena *arena = analyzer->arena;
    const Expr *first = resolve_match_operand(scope, expr_child(written, 0));
    const Expr *second = first ? resolve_match_operand(scope, expr_child(written, 1)) : NULL;
    if (!second) {
        return NULL;
    }
    size_t right = find_right_operand(arena, &join, EXPR_LIST(arena, first, second));
    if (right == SIZE_MAX) {
        error_set(analyzer->err, ERR_AS_OF_TABLE_REFERENCE, param_expr(analyzer, "refs1", first),
                  param_expr(analyzer, "refs2", second));
        return NULL;
    }
    Expr comparison = *written;
    comparison.children = EXPR_LIST(arena, first, second);
    const Expr *match = resolve_expression(scope, expr_make(arena, comparison));
    if (!match) {
        error_set(analyzer->err, ERR_AS_OF_INVALID_TYPE, param_type("type1", first->type),
                  param_type("type2", second->type));
        return NULL;
    }
    size_t lesser = expr_calls(match, ">") || expr_calls(match, ">=");
    Expr direction = {.kind = EXPR_SORT_KEY, .sort_key.descending = right == lesser};
    ExprList conditions = expr_conjuncts(arena, join.join.condition);
    list_push(arena, &conditions, match);
    join.join.condition = expr_and(arena, conditions);
    return plan_ranked_join(arena, &join, make_sort_key(arena, &direction, expr_child(match, right)), 1);
}

/* Spark runs it as a product, and declares all of its columns nullable. */
static const Plan *resolve_nearest_by(const Scope *scope, const Plan *written, Plan join) {
    const Analyzer *analyzer = scope->analyzer;
    Arena *arena = analyzer->arena;
    const Expr *ranking = resolve_expression(scope, written->join.ranking);
    if (!ranking) {
        return NULL;
    }
    if (!is_orderable(ranking->type)) {
        error_set(analyzer->err, ERR_NEAREST_NOT_ORDERABLE, param_expr(analyzer, "expression", expr_child(ranking, 0)),
                  param_type("type", ranking->type));
        error_at(analyzer->err, ranking->origin);
        return NULL;
    }
    if (semantics_has(analyzer->semantics, WITH_NO_IMPLICIT_PRODUCTS)) {
        error_set(analyzer->err, ERR_NEAREST_NEEDS_CROSS_JOIN);
        return NULL;
    }
    ExprList output = {0};
    for (size_t at = 0; at < join.output.count; at++) {
        Expr column = *join.output.items[at];
        column.nullable = true;
        list_push(arena, &output, expr_make(arena, column));
    }
    join.output = output;
    return plan_ranked_join(arena, &join, ranking, written->join.rank_limit);
}

const Plan *resolve_ranked_join(const Scope *scope, const Plan *written, Plan join) {
    return written->join.ranking ? resolve_nearest_by(scope, written, join)
                                 : resolve_as_of(scope, written->join.match_condition, join);
}
