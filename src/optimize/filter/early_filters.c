/* early_filters.c: moves the filters that rewrite_push_filters cannot: semi and anti joins, and conditions that hold a
 * subquery or call Python.
 *
 * Spark moves them as it does any other. Here they are costly, so they pass only what may fail for the rows that they
 * drop. */
#include "optimize/shared_parts.h"
#include "optimize/subquery/correlation.h"

/* A join that enters a union builds its table once for each branch. */
enum { MAX_BRANCHES = 8 };

/* The columns and aliases by which a filter could pass the node, into its child `side`. */
static ExprList passable_columns(Arena *arena, const Plan *plan, size_t side) {
    switch (plan->kind) {
    case PLAN_PROJECT: return plan->project.items;
    case PLAN_AGGREGATE: return plan->aggregate.keys;
    case PLAN_WINDOW: return plan_partition_columns(arena, plan);
    case PLAN_FILTER: return expr_contains_python(plan->filter.condition) ? (ExprList){0} : plan->output;
    case PLAN_JOIN: return join_passes_on(plan->join.type, side) ? plan_child(plan, side)->output : (ExprList){0};
    case PLAN_RANKED_JOIN: return side == 0 ? plan_child(plan, 0)->output : (ExprList){0};
    case PLAN_SORT:
    case PLAN_REPARTITION:
    case PLAN_PYTHON:
    case PLAN_GENERATE: return plan_child(plan, 0)->output;
    default: return (ExprList){0};
    }
}

static bool has_correlated_subquery(const Expr *expr, void *outer) {
    return expr_subquery(expr) && plan_is_correlated(expr_subquery(expr), outer);
}

/* A subquery's plan keeps the ids that it reads, so those must be the child's own. */
static bool subqueries_can_pass(Arena *arena, const Expr *condition, const Plan *plan, const ColumnMap *available) {
    ColumnMap lost = {.arena = arena};
    for (size_t at = 0; at < plan->output.count; at++) {
        const Expr *column = plan->output.items[at], *source = column_map_get(available, column->id);
        if (!source || source->kind != EXPR_COLUMN) {
            column_map_put(&lost, column->id, column);
        }
    }
    return !expr_any(condition, has_correlated_subquery, &lost);
}

/* The condition of `filter` in terms of a child of `plan`, or NULL if it cannot go there. */
static const Expr *condition_below(Optimizer *optimizer, const Plan *filter, const Plan *plan, size_t side,
                                   const Expr *condition) {
    Arena *arena = optimizer->arena;
    ExprList passable = passable_columns(arena, plan, side), read = {0};
    ColumnMap available = column_map_of(arena, passable);
    if (filter->kind == PLAN_JOIN) {
        column_map_add(&available, plan_child(filter, 1)->output);
    }
    if (!passable.count || !plan_node_is_deterministic(plan) || !expr_reads_only(condition, &available) ||
        !subqueries_can_pass(arena, condition, plan, &available)) {
        return NULL;
    }
    expr_collect_columns(arena, condition, &read);
    for (size_t at = 0; at < read.count; at++) {
        if (expr_contains_python(column_map_get(&available, read.items[at]->id))) {
            return NULL;
        }
    }
    const Expr *below = expr_substitute(optimizer, condition, &available);
    bool fails_too = !expr_contains_python(below) && expr_may_fail(below);
    return fails_too || expr_is_larger_than(below, MAX_CONDITION_NODES) ? NULL : below;
}

static const Plan *insert(Optimizer *optimizer, const Plan *filter, const Plan *plan, const Expr *condition);

/* Each branch joins a copy of the right side, which is computed once for them all. */
static const Plan *insert_in_branches(Optimizer *optimizer, const Plan *filter, const Plan *plan,
                                      const Expr *condition) {
    Arena *arena = optimizer->arena;
    const Plan *right = NULL;
    if (filter->kind == PLAN_JOIN) {
        ColumnMap read = {.arena = arena};
        column_map_add_read(&read, condition);
        right = plan_child(filter, 1);
        right = shared_parts_share(optimizer,
                                   build_with_output(optimizer, right, expr_list_among(arena, right->output, &read)));
    }
    PlanList branches = {0};
    for (size_t at = 0; at < plan->children.count; at++) {
        const Plan *branch = plan_child(plan, at);
        ExprList from = plan->output, to = branch->output;
        Plan own = *filter;
        if (right) {
            own.children = PLAN_LIST(arena, branch, plan_duplicate(arena, right));
            list_append(arena, &from, right->output);
            list_append(arena, &to, plan_child(&own, 1)->output);
        }
        ColumnMap renamed = column_map_between(arena, from, to);
        const Plan *filtered = insert(optimizer, &own, branch, expr_substitute(optimizer, condition, &renamed));
        list_push(arena, &branches, build_with_output(optimizer, filtered, branch->output));
    }
    return build_with_children(optimizer, plan, branches);
}

/* `plan` with the filter or the join as low in it as it need go. */
static const Plan *insert(Optimizer *optimizer, const Plan *filter, const Plan *plan, const Expr *condition) {
    Arena *arena = optimizer->arena;
    bool may_pass = plan_may_fail(plan);
    if (may_pass && plan->kind == PLAN_UNION && plan->children.count <= MAX_BRANCHES &&
        !expr_contains_kind(condition, EXPR_SUBQUERY)) {
        return insert_in_branches(optimizer, filter, plan, condition);
    }
    for (size_t side = 0; may_pass && side < plan->children.count; side++) {
        const Expr *below = condition_below(optimizer, filter, plan, side, condition);
        bool is_left_to_join_order = !expr_contains_python(condition) && plan->kind == PLAN_JOIN && below &&
                                     !plan_may_fail(plan_child(plan, side));
        if (below && !is_left_to_join_order) {
            PlanList children = plan_list(arena, plan->children.items, plan->children.count);
            children.items[side] = insert(optimizer, filter, children.items[side], below);
            return build_with_children(optimizer, plan, children);
        }
    }
    if (filter->kind == PLAN_FILTER) {
        return plan_filter(arena, plan, condition);
    }
    return plan_join(arena, filter->join.type, plan, plan_child(filter, 1), condition);
}

const Plan *rewrite_push_semi_joins(Optimizer *optimizer, const Plan *plan) {
    plan = rewrite_children(optimizer, plan, rewrite_push_semi_joins);
    bool filters = plan->kind == PLAN_JOIN && (plan->join.type == JOIN_LEFT_SEMI || plan->join.type == JOIN_LEFT_ANTI);
    if (!filters || !plan->join.condition || !plan_node_is_deterministic(plan)) {
        return plan;
    }
    return build_with_output(optimizer, insert(optimizer, plan, plan_child(plan, 0), plan->join.condition),
                             plan->output);
}

static const Plan *insert_conditions(Optimizer *optimizer, const Plan *filter, bool (*moves)(const Expr *condition)) {
    ExprList conditions = expr_conjuncts(optimizer->arena, filter->filter.condition), others = {0};
    const Plan *input = plan_child(filter, 0);
    for (size_t at = 0; at < conditions.count; at++) {
        const Expr *condition = conditions.items[at];
        const Plan *with = moves(condition) ? insert(optimizer, filter, input, condition) : NULL;
        if (with && (with->kind != PLAN_FILTER || with->filter.condition != condition)) {
            input = with;
        } else {
            list_push(optimizer->arena, &others, condition);
        }
    }
    return input == plan_child(filter, 0) ? filter : build_with_conditions(optimizer, input, others);
}

const Plan *rewrite_push_python_filters(Optimizer *optimizer, const Plan *plan) {
    plan = rewrite_children(optimizer, plan, rewrite_push_python_filters);
    bool can_move = plan->kind == PLAN_FILTER && plan_node_is_deterministic(plan);
    return can_move ? insert_conditions(optimizer, plan, expr_contains_python) : plan;
}

/* One that stands alone becomes a semi or anti join, and moves as that. */
static bool needs_outer_or_mark_join(const Expr *condition) {
    const Expr *test = expr_calls(condition, "not") ? expr_child(condition, 0) : condition;
    return !expr_subquery(test) && expr_any(condition, subquery_needs_join, NULL) &&
           !expr_is_correlated(condition, NULL);
}

const Plan *rewrite_push_subquery_filters(Optimizer *optimizer, const Plan *plan) {
    plan = rewrite_children(optimizer, plan, rewrite_push_subquery_filters);
    bool can_move = plan->kind == PLAN_FILTER && plan_node_is_deterministic(plan) &&
                    expr_contains_kind(plan->filter.condition, EXPR_SUBQUERY) &&
                    !plan_is_correlated(plan_child(plan, 0), NULL);
    return can_move ? insert_conditions(optimizer, plan, needs_outer_or_mark_join) : plan;
}
