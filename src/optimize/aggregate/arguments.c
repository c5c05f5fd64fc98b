/* arguments.c: keeps an argument that may fail from the rows that its aggregate skips.
 *
 *     max_by(a / b, k)      x.a / x.b, where x is max_by(struct(a, b), k)
 *     corr(y, a / b)        corr(y, CASE WHEN y IS NOT NULL THEN a / b END) */
#include "optimize/aggregate/arguments.h"

#include "optimize/rewrites.h"

static const Expr *unless_null(Arena *arena, const Expr *tested, const Expr *value, Semantics semantics) {
    Error impossible; /* it takes any type */
    const Expr *test = expr_call(arena, STR("isnotnull"), EXPR_LIST(arena, tested), semantics, &impossible);
    ASSERT(test);
    return expr_when(arena, test, value);
}

const Expr *arguments_guard_later(Arena *arena, const Expr *call) {
    if (call->children.count < 2 || (expr_function(call)->flags & FUNCTION_SEES_NULLS)) {
        return call;
    }
    Expr node = *call;
    node.children = expr_list(arena, call->children.items, call->children.count);
    for (size_t at = 1; at < node.children.count; at++) {
        bool may_fail = expr_may_fail(expr_child(call, at));
        for (size_t earlier = at; may_fail && earlier-- > 0;) {
            node.children.items[at] =
                unless_null(arena, expr_child(call, earlier), node.children.items[at], call->call.semantics);
        }
    }
    return expr_make(arena, node);
}

/* Whether the aggregate gives its first argument from one row, and chooses the row without looking at it. */
static bool picks_one_row(const Expr *call) {
    if (expr_calls(call, "first") || expr_calls(call, "first_value") || expr_calls(call, "any_value")) {
        return call->children.count == 1 || expr_is_boolean(expr_child(call, 1), false);
    }
    return expr_calls(call, "max_by") || expr_calls(call, "min_by");
}

static const Expr *field_of(Arena *arena, const Expr *row, size_t position) {
    return expr_make(arena, (Expr){.kind = EXPR_GET_FIELD,
                                   .type = type_child(row->type, position),
                                   .nullable = true,
                                   .field.ordinal = (uint32_t)position,
                                   .children = EXPR_LIST(arena, row)});
}

/* Adds to `calls` one that picks the columns which the argument reads, and gives the argument in terms of it. */
static const Expr *computed_after_picking(Optimizer *optimizer, const Expr *call, ExprList *calls) {
    Arena *arena = optimizer->arena;
    const Expr *name = expr_literal(arena, value_str(arena, type_of(TYPE_STRING), STR("column")));
    ExprList columns = {0}, fields = {0};
    expr_collect_columns(arena, expr_child(call, 0), &columns);
    for (size_t at = 0; at < columns.count; at++) {
        list_push(arena, &fields, name);
        list_push(arena, &fields, columns.items[at]);
    }
    Expr node = *call;
    node.children = expr_list(arena, call->children.items, call->children.count);
    node.children.items[0] = build_call(optimizer, "named_struct", fields);
    node.type = node.children.items[0]->type;
    const Expr *alias = expr_alias(arena, expr_make(arena, node), STR("picked"));
    list_push(arena, calls, alias);

    const Expr *row = expr_column_of(arena, alias);
    ColumnMap picked = {.arena = arena};
    for (size_t at = 0; at < columns.count; at++) {
        column_map_put(&picked, columns.items[at]->id, field_of(arena, row, at));
    }
    return unless_null(arena, row, expr_substitute(optimizer, expr_child(call, 0), &picked), call->call.semantics);
}

static bool has_failing_argument(const Expr *expr, UNUSED void *context) {
    bool may_fail = false;
    for (size_t at = 0; expr->kind == EXPR_AGGREGATE && at < expr->children.count; at++) {
        may_fail |= (at > 0 || picks_one_row(expr)) && expr_may_fail(expr_child(expr, at));
    }
    return may_fail;
}

const Plan *rewrite_aggregate_arguments(Optimizer *optimizer, const Plan *plan) {
    Arena *arena = optimizer->arena;
    plan = rewrite_children(optimizer, plan, rewrite_aggregate_arguments);
    if (plan->kind != PLAN_AGGREGATE || !plan_any_expression(plan, has_failing_argument, NULL) ||
        !plan_node_is_deterministic(plan)) {
        return plan;
    }
    ExprList calls = {0}, results = {.items = plan->output.items, .count = plan->aggregate.keys.count};
    for (size_t at = 0; at < plan->aggregate.calls.count; at++) {
        const Expr *alias = plan->aggregate.calls.items[at], *call = expr_unaliased(alias);
        const Expr *result = expr_column_of(arena, alias);
        if (picks_one_row(call) && !call->call.is_distinct && expr_may_fail(expr_child(call, 0)) &&
            expr_contains_kind(expr_child(call, 0), EXPR_COLUMN)) {
            result = expr_alias_as(arena, computed_after_picking(optimizer, call, &calls), alias);
        } else {
            list_push(arena, &calls, expr_alias_as(arena, arguments_guard_later(arena, call), alias));
        }
        list_push(arena, &results, result);
    }
    return plan_project(arena, plan_aggregate(arena, plan_child(plan, 0), plan->aggregate.keys, calls), results);
}
