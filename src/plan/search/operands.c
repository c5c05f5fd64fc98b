/* operands.c: collecting them, each once. */
#include "plan/search/operands.h"

Operands operands_new(Arena *arena, const Plan *join) {
    ExprList left = plan_child(join, 0)->output, right = plan_child(join, 1)->output;
    return (Operands){
        .arena = arena, .inputs = {left, right}, .sides = {column_map_of(arena, left), column_map_of(arena, right)}};
}

uint32_t operands_add(Operands *operands, size_t side, const Expr *expr) {
    if (expr->kind == EXPR_COLUMN) {
        return (uint32_t)expr_find_column(operands->inputs[side], expr->id);
    }
    ExprList *computed = &operands->computed[side];
    size_t at = 0;
    while (at < computed->count && !expr_equal(expr_unaliased(computed->items[at]), expr)) {
        at++;
    }
    if (at == computed->count) {
        list_push(operands->arena, computed, expr_alias(operands->arena, expr, STR("operand")));
    }
    return (uint32_t)(operands->inputs[side].count + at);
}

static const Expr *hoist(const Expr *expr, void *context, Error *err) {
    Operands *operands = context;
    bool reads_left = expr_reads_any(expr, &operands->sides[0]),
         reads_right = expr_reads_any(expr, &operands->sides[1]);
    if (expr->kind == EXPR_COLUMN || expr->kind == EXPR_LAMBDA || (!reads_left && !reads_right)) {
        return expr;
    }
    if ((reads_left && reads_right) || expr->kind == EXPR_ALIAS || expr->kind == EXPR_AGGREGATE ||
        operands->leaves_side[reads_right] || (operands->leaves_failures && expr_may_fail(expr))) {
        return expr_map_children(operands->arena, expr, hoist, context, err);
    }
    size_t position = operands_add(operands, reads_right, expr) - operands->inputs[reads_right].count;
    return expr_column_of(operands->arena, operands->computed[reads_right].items[position]);
}

const Expr *operands_hoist(Operands *operands, const Expr *expr) { return expr ? hoist(expr, operands, NULL) : NULL; }

const Plan *operands_join(const Operands *operands) {
    Arena *arena = operands->arena;
    const Plan *leaves[2];
    for (size_t side = 0; side < 2; side++) {
        ExprList columns = operands->inputs[side];
        for (size_t at = 0; at < operands->computed[side].count; at++) {
            list_push(arena, &columns, expr_column_of(arena, operands->computed[side].items[at]));
        }
        leaves[side] = plan_empty(arena, columns);
    }
    return plan_join(arena, JOIN_INNER, leaves[0], leaves[1], NULL);
}
