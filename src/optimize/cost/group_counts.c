/* group_counts.c: how many different values some expressions have together.
 *
 * They are traced to the inputs that define their columns. Columns of one input may depend on each other, so they have
 * no more values than it has rows, after its filters. Those of different inputs are taken to be independent. */
#include "optimize/cost/estimates.h"

#include <math.h>

/* How many values a condition leaves to the column, or INFINITY. */
static double values_allowed(const Expr *condition, const Expr *column) {
    if ((condition->kind != EXPR_IN && !expr_calls(condition, "=")) || expr_child(condition, 0)->kind != EXPR_COLUMN ||
        expr_child(condition, 0)->id != column->id || expr_child(condition, 1)->kind != EXPR_LITERAL) {
        return INFINITY;
    }
    return (double)condition->children.count - 1;
}

typedef struct GroupCount {
    Optimizer *optimizer;
    double uncounted_share; /* of the values that a column could have, where nothing says how many it does have */
} GroupCount;

static double values_of(const GroupCount *count, const Plan *plan, const Expr *value) {
    ColumnEstimate estimate = estimate_of(count->optimizer, value, plan->estimated_rows);
    double values = estimate.counted ? estimate.distinct : fmax(estimate.distinct * count->uncounted_share, 1);
    for (size_t at = 0; plan_is_leaf_with_filters(plan) && at < plan->leaf.filters.count; at++) {
        values = fmin(values, values_allowed(plan->leaf.filters.items[at], value));
    }
    return values;
}

static double count_groups(const GroupCount *count, const Plan *plan, ExprList keys);

static double count_in_join(const GroupCount *count, const Plan *join, ExprList keys) {
    Arena *arena = count->optimizer->arena;
    ColumnMap read = {.arena = arena};
    for (size_t at = 0; at < keys.count; at++) {
        column_map_add_read(&read, keys.items[at]);
    }
    double groups = 1, one_by_one = 1;
    for (size_t side = 0; side < 2; side++) {
        const Plan *child = plan_child(join, side);
        groups *= count_groups(count, child, expr_list_among(arena, child->output, &read));
    }
    for (size_t at = 0; at < keys.count; at++) {
        one_by_one = fmin(one_by_one * values_of(count, join, keys.items[at]), join->estimated_rows);
    }
    return fmin(groups, one_by_one);
}

static double count_groups(const GroupCount *count, const Plan *plan, ExprList keys) {
    Arena *arena = count->optimizer->arena;
    if (!keys.count) {
        return 1;
    }
    if (plan->kind == PLAN_JOIN) {
        return count_in_join(count, plan, keys);
    }
    double groups = 1;
    for (size_t at = 0; at < keys.count; at++) {
        groups = fmin(groups * values_of(count, plan, keys.items[at]), plan->estimated_rows);
    }
    if (plan->kind == PLAN_FILTER) {
        return fmin(groups, count_groups(count, plan_child(plan, 0), keys));
    }
    if (plan->kind != PLAN_PROJECT || !plan_node_is_deterministic(plan)) {
        return groups;
    }
    ColumnMap wanted = {.arena = arena}, read = {.arena = arena};
    for (size_t at = 0; at < keys.count; at++) {
        column_map_add_read(&wanted, keys.items[at]);
    }
    ExprList items = expr_list_among(arena, plan->project.items, &wanted);
    for (size_t at = 0; at < items.count; at++) {
        column_map_add_read(&read, items.items[at]);
    }
    const Plan *child = plan_child(plan, 0);
    return fmin(groups, count_groups(count, child, expr_list_among(arena, child->output, &read)));
}

double estimate_groups(Optimizer *optimizer, const Plan *plan, ExprList keys) {
    return fmax(count_groups(&(GroupCount){.optimizer = optimizer, .uncounted_share = 0.25}, plan, keys), 1);
}

double estimate_most_groups(Optimizer *optimizer, const Plan *plan, ExprList keys) {
    return fmax(count_groups(&(GroupCount){.optimizer = optimizer, .uncounted_share = 1}, plan, keys), 1);
}
