/* correlation.c: finding outer columns, and pulling up the conditions that read them. */
#include "optimize/subquery/correlation.h"

static bool is_outer_column(const Expr *expr, void *outer) {
    return expr->kind == EXPR_OUTER_COLUMN && (!outer || column_map_get(outer, expr->id));
}

static bool node_is_correlated(const Plan *plan, const ColumnMap *outer) {
    return plan_any_expression(plan, is_outer_column, (void *)outer);
}

static bool reads_outer_column(const Plan *plan, void *outer) { return node_is_correlated(plan, outer); }

bool expr_is_correlated(const Expr *expr, const ColumnMap *outer) {
    return expr_any(expr, is_outer_column, (void *)outer);
}

bool plan_is_correlated(const Plan *plan, const ColumnMap *outer) {
    return plan_any(plan, reads_outer_column, (void *)outer);
}

static const Expr *bind_node(const Expr *expr, void *values, UNUSED Error *err) {
    return is_outer_column(expr, values) ? column_map_get(values, expr->id) : expr;
}

const Expr *correlation_bind_outer_columns(Optimizer *optimizer, const Expr *expr, const ColumnMap *values) {
    return expr_rewrite_up(optimizer->arena, expr, bind_node, (void *)values, NULL);
}

const Expr *correlation_pad_aggregate(Optimizer *optimizer, const Expr *column) {
    if (column->nullable) {
        return column;
    }
    const Type *type = column->type;
    return type_is_integral(type) ? build_coalesce(optimizer, column, build_integer(optimizer, type->id, 0)) : NULL;
}

typedef struct Puller {
    Optimizer *optimizer;
    const ColumnMap *outer;
} Puller;

static bool pull(const Puller *puller, const Plan *plan, Decorrelated *result);

/* Adds the correlated conjuncts to `pulled`, and gives the others. */
static ExprList take_correlated(const Puller *puller, const Expr *condition, ExprList *pulled) {
    Arena *arena = puller->optimizer->arena;
    ExprList conjuncts = expr_conjuncts(arena, condition), others = {0};
    for (size_t at = 0; at < conjuncts.count; at++) {
        ExprList *list = expr_is_correlated(conjuncts.items[at], puller->outer) ? pulled : &others;
        list_push(arena, list, conjuncts.items[at]);
    }
    return others;
}

static bool pull_through_join(const Puller *puller, const Plan *join, Decorrelated *result) {
    Arena *arena = puller->optimizer->arena;
    JoinType type = join->join.type;
    Decorrelated left, right;
    if (!pull(puller, plan_child(join, 0), &left) || !pull(puller, plan_child(join, 1), &right)) {
        return false;
    }
    result->conditions = left.conditions;
    list_append(arena, &result->conditions, right.conditions);
    Plan node = *join;
    node.children = PLAN_LIST(arena, left.plan, right.plan);
    node.join.condition = expr_and(arena, take_correlated(puller, join->join.condition, &result->conditions));
    node.output = plan_join_output(arena, &node);
    result->plan = plan_make(arena, node);
    bool only_left = result->conditions.count == left.conditions.count;
    return type == JOIN_INNER || (only_left && join_gives_left(type) && !join_pads_left(type));
}

static void pull_through_project(Optimizer *optimizer, const Plan *project, Decorrelated *result) {
    ExprList expressions = project->project.items;
    for (size_t at = 0; at < result->conditions.count; at++) {
        expr_collect_columns(optimizer->arena, result->conditions.items[at], &expressions);
    }
    result->plan = plan_project(optimizer->arena, result->plan, expressions);
}

/* Where each condition equates an inner value with an outer one, the inner values become keys. */
static bool pull_through_aggregate(const Puller *puller, const Plan *aggregate, Decorrelated *result) {
    Arena *arena = puller->optimizer->arena;
    ExprList keys = aggregate->aggregate.keys, conditions = {0};
    for (size_t at = 0; at < result->conditions.count; at++) {
        Expr condition = *result->conditions.items[at];
        if (expr_contains_kind(&condition, EXPR_COLUMN)) {
            if (!expr_calls(&condition, "=") && !expr_calls(&condition, "<=>")) {
                return false;
            }
            size_t inner = expr_contains_kind(expr_child(&condition, 1), EXPR_COLUMN);
            if (expr_contains_kind(expr_child(&condition, !inner), EXPR_COLUMN) ||
                expr_is_correlated(expr_child(&condition, inner), NULL)) {
                return false;
            }
            const Expr *key = expr_alias(arena, expr_child(&condition, inner), STR("key"));
            list_push(arena, &keys, key);
            condition.children = EXPR_LIST(arena, expr_child(&condition, !inner), expr_column_of(arena, key));
        }
        list_push(arena, &conditions, expr_make(arena, condition));
    }
    *result = (Decorrelated){.plan = plan_aggregate(arena, result->plan, keys, aggregate->aggregate.calls),
                             .conditions = conditions};
    return true;
}

static bool pull_through_node(const Puller *puller, const Plan *plan, Decorrelated *result) {
    Optimizer *optimizer = puller->optimizer;
    if (!plan_node_is_deterministic(plan) || plan->children.count == 0) {
        return false;
    }
    if (plan->kind == PLAN_JOIN) {
        return pull_through_join(puller, plan, result);
    }
    if ((plan->kind != PLAN_FILTER && node_is_correlated(plan, puller->outer)) ||
        !pull(puller, plan_child(plan, 0), result)) {
        return false;
    }
    switch (plan->kind) {
    case PLAN_FILTER:
        result->plan = build_with_conditions(optimizer, result->plan,
                                             take_correlated(puller, plan->filter.condition, &result->conditions));
        return true;
    case PLAN_PROJECT: pull_through_project(optimizer, plan, result); return true;
    case PLAN_AGGREGATE: return pull_through_aggregate(puller, plan, result);
    case PLAN_SORT:
    case PLAN_REPARTITION: return true;
    default: return false;
    }
}

static bool pull(const Puller *puller, const Plan *plan, Decorrelated *result) {
    *result = (Decorrelated){.plan = plan};
    return !plan_is_correlated(plan, puller->outer) ||
           (!plan_is_global_aggregate(plan) && pull_through_node(puller, plan, result));
}

bool correlation_pull_up(Optimizer *optimizer, const Plan *plan, const ColumnMap *outer, Decorrelated *result) {
    Decorrelated pulled = {.plan = plan};
    if (plan_is_correlated(plan, outer) &&
        !pull_through_node(&(Puller){.optimizer = optimizer, .outer = outer}, plan, &pulled)) {
        return false;
    }
    *result = (Decorrelated){.plan = pulled.plan};
    for (size_t at = 0; at < pulled.conditions.count; at++) {
        list_push(optimizer->arena, &result->conditions,
                  correlation_bind_outer_columns(optimizer, pulled.conditions.items[at], outer));
    }
    return true;
}
