/* pivots.c: where many calls differ only in filters on a few columns, groups by those columns first.
 *
 *     sum(x) FILTER (WHERE c = 1), sum(x) FILTER (WHERE c = 2), ... GROUP BY k
 *         =>  the same over the states of (sum(x) GROUP BY k, c)
 *
 * Each filter is then tested for each group and not for each row. */
#include "optimize/aggregate/rewrites.h"

#include "optimize/aggregate/states.h"
#include "optimize/cost/estimates.h"
#include "plan/expr_index.h"

enum {
    FEWEST_ROWS = 1 << 16,
    FEWEST_SAVED_CALLS = 4,
    ROWS_PER_GROUP = 8,
    /* So many filters for each row cost more than the step does, even if it reduces nothing. */
    MANY_SAVED_CALLS = 40,
};

typedef struct PivotSteps {
    ExprList unfiltered; /* the different calls, without their filters */
    ExprIndex index;
    LIST_OF(SplitCall) splits; /* of each of those */
    ExprList first, second;
    ColumnMap filtered; /* the columns that the filters read */
} PivotSteps;

/* An argument is now computed for the rows that its filter drops too. */
static bool can_lose_filter(Arena *arena, const Expr *call) {
    return call->call.phase == PHASE_WHOLE && !(expr_filter(call) && states_row_may_fail(arena, call));
}

static bool add_call(Arena *arena, PivotSteps *steps, const Expr *alias) {
    const Expr *call = expr_unaliased(alias);
    if (!can_lose_filter(arena, call)) {
        return false;
    }
    Expr node = *call;
    node.call.filter = NULL;
    const Expr *unfiltered = expr_make(arena, node);
    size_t known = expr_index_find(&steps->index, steps->unfiltered, unfiltered);
    if (known == SIZE_MAX) {
        SplitCall split;
        if (!states_split_call(arena, expr_alias(arena, unfiltered, alias->name), &split)) {
            return false;
        }
        known = steps->unfiltered.count;
        list_push(arena, &steps->unfiltered, unfiltered);
        list_push(arena, &steps->splits, split);
        list_push(arena, &steps->first, split.to_states);
    }
    node = *expr_unaliased(steps->splits.items[known].from_states);
    node.call.filter = expr_filter(call);
    list_push(arena, &steps->second, expr_alias_as(arena, expr_make(arena, node), alias));
    column_map_add_read(&steps->filtered, expr_filter(call));
    return true;
}

static size_t count_filters(ExprList calls) {
    size_t count = 0;
    for (size_t at = 0; at < calls.count; at++) {
        count += expr_filter(expr_unaliased(calls.items[at])) != NULL;
    }
    return count;
}

/* Grouping would hide from a filter which of two zeroes a row has. */
static bool can_be_keys(ExprList columns) {
    for (size_t at = 0; at < columns.count; at++) {
        if (type_is_nested(columns.items[at]->type) || type_is_floating(columns.items[at]->type)) {
            return false;
        }
    }
    return columns.count > 0;
}

static const Plan *in_two_steps(Optimizer *optimizer, const Plan *plan, const PivotSteps *steps, ExprList columns) {
    Arena *arena = optimizer->arena;
    const Plan *input = plan_child(plan, 0);
    ExprList values = {0}, keys = {0};
    for (size_t at = 0; at < plan->aggregate.keys.count; at++) {
        list_push(arena, &values, expr_unaliased(plan->aggregate.keys.items[at]));
    }
    list_append(arena, &values, columns);
    double groups = estimate_groups(optimizer, input, values);
    if (groups * ROWS_PER_GROUP > input->estimated_rows &&
        steps->second.count - steps->first.count < MANY_SAVED_CALLS) {
        return plan;
    }
    for (size_t at = 0; at < values.count; at++) {
        list_push(arena, &keys, expr_alias(arena, values.items[at], STR("key")));
    }
    Plan first = *estimate_node(optimizer, plan_aggregate(arena, input, keys, steps->first));
    first.estimated_rows = groups;
    size_t key_count = plan->aggregate.keys.count;
    ColumnMap grouped =
        column_map_between(arena, columns, (ExprList){.items = first.output.items + key_count, .count = columns.count});
    Plan second = *plan;
    second.children = PLAN_LIST(arena, plan_make(arena, first));
    second.aggregate.keys = second.aggregate.calls = (ExprList){0};
    for (size_t at = 0; at < key_count; at++) {
        list_push(arena, &second.aggregate.keys,
                  expr_alias_as(arena, first.output.items[at], plan->aggregate.keys.items[at]));
    }
    for (size_t at = 0; at < steps->second.count; at++) {
        list_push(arena, &second.aggregate.calls, expr_substitute(optimizer, steps->second.items[at], &grouped));
    }
    return plan_make(arena, second);
}

const Plan *rewrite_group_by_filtered_columns(Optimizer *optimizer, const Plan *plan) {
    Arena *arena = optimizer->arena;
    plan = rewrite_children(optimizer, plan, rewrite_group_by_filtered_columns);
    if (plan->kind != PLAN_AGGREGATE || plan_child(plan, 0)->estimated_rows < FEWEST_ROWS ||
        count_filters(plan->aggregate.calls) <= FEWEST_SAVED_CALLS || !plan_node_is_deterministic(plan)) {
        return plan;
    }
    PivotSteps steps = {.index = {.arena = arena}, .filtered = {.arena = arena}};
    for (size_t at = 0; at < plan->aggregate.calls.count; at++) {
        if (!add_call(arena, &steps, plan->aggregate.calls.items[at])) {
            return plan;
        }
    }
    ExprList columns = expr_list_among(arena, plan_child(plan, 0)->output, &steps.filtered);
    if (steps.second.count - steps.first.count < FEWEST_SAVED_CALLS || !can_be_keys(columns)) {
        return plan;
    }
    return in_two_steps(optimizer, plan, &steps, columns);
}
