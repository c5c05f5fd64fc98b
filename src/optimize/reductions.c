/* reductions.c: applies those rewrites to the top node alone. */
#include "optimize/reductions.h"

#include "optimize/cost/estimates.h"

static bool is_too_large(const Expr *expr, UNUSED void *context) {
    return expr_is_larger_than(expr, MAX_CONDITION_NODES);
}

/* The aggregate computes its own operands, as the rewrites expect. */
static const Plan *without_projection(Optimizer *optimizer, const Plan *plan) {
    Arena *arena = optimizer->arena;
    const Plan *project = plan_child(plan, 0);
    if (project->kind != PLAN_PROJECT || !plan_node_is_deterministic(project)) {
        return plan;
    }
    ColumnMap defined = column_map_of(arena, project->project.items);
    Plan node = *plan;
    node.children = project->children;
    node.aggregate.keys = node.aggregate.calls = (ExprList){0};
    for (size_t at = 0; at < plan->aggregate.keys.count; at++) {
        const Expr *key = plan->aggregate.keys.items[at];
        const Expr *value = expr_substitute(optimizer, expr_unaliased(key), &defined);
        list_push(arena, &node.aggregate.keys, expr_alias_as(arena, value, key));
    }
    for (size_t at = 0; at < plan->aggregate.calls.count; at++) {
        const Expr *alias = plan->aggregate.calls.items[at];
        const Expr *call = simplify_aggregate(optimizer, expr_substitute(optimizer, expr_unaliased(alias), &defined));
        list_push(arena, &node.aggregate.calls, expr_alias_as(arena, call, alias));
    }
    return plan_any_expression(&node, is_too_large, NULL) ? plan : plan_make(arena, node);
}

const Plan *reductions_optimize(Arena *arena, const Plan *plan) {
    /* The only call that these rewrites add is a count, which cannot fail and which no setting changes. */
    Optimization request = {.arena = arena, .semantics = {.zone = zone_utc()}};
    Error unused;
    Optimizer optimizer = {.arena = arena, .request = &request, .estimates = estimates_new(arena), .err = &unused};
    if (plan->kind == PLAN_SORT) {
        return rank_in_join_under_sort(&optimizer, plan, plan->sort.top_rows);
    }
    plan = roll_up_grouping_sets(&optimizer, without_projection(&optimizer, plan));
    return group_in_join(&optimizer, rank_in_join_under_aggregate(&optimizer, plan));
}
