/* filters.c: moves each condition as near to the leaves as it can go.
 *
 * Conditions keep their order, with those of lower filters first, because an earlier one may guard a later one from
 * failing. Nothing passes a node that is not deterministic. */
#include "optimize/inference.h"

/* A condition does not pass a projection that would make it larger than this, as a chain of them can double it. */
enum { MAX_CONDITION_NODES = 2000 };

static const Plan *push(Optimizer *optimizer, const Plan *plan, ExprList conditions);

/* Removes from `conditions`, and returns, those that read only `columns`. */
static ExprList take_within(Arena *arena, ExprList *conditions, const ColumnMap *columns) {
    ExprList taken = {0}, left = {0};
    for (size_t at = 0; at < conditions->count; at++) {
        ExprList *list = reads_only(conditions->items[at], columns) ? &taken : &left;
        list_push(arena, list, conditions->items[at]);
    }
    *conditions = left;
    return taken;
}

static bool spends_budget(UNUSED const Expr *expr, void *budget) { return --*(int *)budget < 0; }

/* Past a node that computes `named` from its input, and leaves the rows otherwise as they are. */
static const Plan *push_past(Optimizer *optimizer, const Plan *plan, ExprList named, ExprList conditions) {
    Arena *arena = optimizer->arena;
    ColumnMap defined = column_map_of(arena, conditions.count ? named : (ExprList){0});
    ExprList candidates = take_within(arena, &conditions, &defined), passed = {0}, stayed = {0};
    for (size_t at = 0; at < candidates.count; at++) {
        const Expr *below = substitute(optimizer, candidates.items[at], &defined);
        int budget = MAX_CONDITION_NODES;
        bool grew = below->height > candidates.items[at]->height && expr_any(below, spends_budget, &budget);
        bool stays = grew || stayed.count || (conditions.count && expr_may_fail(below));
        ExprList *list = stays ? &stayed : &passed;
        list_push(arena, list, stays ? candidates.items[at] : below);
    }
    list_append(arena, &conditions, stayed);
    const Plan *child = push(optimizer, plan_child(plan, 0), simplify_conditions(optimizer, passed));
    return with_conditions(optimizer, with_child(optimizer, plan, child), conditions);
}

static ExprList partition_columns(Arena *arena, const Plan *window) {
    ExprList columns = {0};
    for (size_t at = 0; at < plan_partition_key_count(window); at++) {
        if (window->keys.items[at]->kind == EXPR_COLUMN) {
            list_push(arena, &columns, window->keys.items[at]);
        }
    }
    return columns;
}

static const Plan *push_into_union(Optimizer *optimizer, const Plan *plan, ExprList conditions) {
    Arena *arena = optimizer->arena;
    PlanList branches = {0};
    for (size_t branch = 0; branch < plan->children.count; branch++) {
        ColumnMap renamed = column_map_between(arena, plan->output, plan_child(plan, branch)->output);
        ExprList own = {0};
        for (size_t at = 0; at < conditions.count; at++) {
            list_push(arena, &own, substitute(optimizer, conditions.items[at], &renamed));
        }
        list_push(arena, &branches, push(optimizer, plan_child(plan, branch), own));
    }
    return with_children(optimizer, plan, branches);
}

/* An outer join need not pad a side whose NULLs the conditions would then drop. */
static const Plan *without_padding(Optimizer *optimizer, const Plan *plan, ExprList conditions) {
    if (plan->kind != PLAN_JOIN || !conditions.count || !join_gives_right(plan->join_type)) {
        return plan;
    }
    Plan node = *plan;
    if (plan->join_type != JOIN_INNER) {
        ColumnMap left = column_map_of(optimizer->arena, plan_child(plan, 0)->output);
        ColumnMap right = column_map_of(optimizer->arena, plan_child(plan, 1)->output);
        bool pads_left = join_pads_left(plan->join_type) && !conditions_reject_nulls(conditions, &left);
        bool pads_right = join_pads_right(plan->join_type) && !conditions_reject_nulls(conditions, &right);
        node.join_type =
            pads_left ? (pads_right ? JOIN_FULL_OUTER : JOIN_RIGHT_OUTER) : (pads_right ? JOIN_LEFT_OUTER : JOIN_INNER);
    }
    return plan_make(optimizer->arena, node);
}

typedef struct JoinSide {
    const Plan *plan;
    ColumnMap columns;
    bool preserved; /* its rows come out whether or not they match */
    bool padded;
    ExprList conditions;
} JoinSide;

static JoinSide side_of(Arena *arena, const Plan *join, size_t index) {
    JoinType type = join->join_type;
    const Plan *child = plan_child(join, index);
    bool preserved =
        index ? join_pads_left(type) : join_pads_right(type) || type == JOIN_LEFT_ANTI || type == JOIN_MARK;
    return (JoinSide){child, column_map_of(arena, child->output), preserved,
                      index ? join_pads_right(type) : join_pads_left(type)};
}

static const Plan *push_into_join(Optimizer *optimizer, const Plan *join, ExprList above) {
    Arena *arena = optimizer->arena;
    join = without_padding(optimizer, join, above);
    ExprList own = simplify_conditions(optimizer, expr_conjuncts(arena, join->condition));
    if (join->join_type == JOIN_INNER) {
        list_append(arena, &own, above);
        above = (ExprList){0};
    }
    JoinSide sides[] = {side_of(arena, join, 0), side_of(arena, join, 1)};
    ExprList facts = own;
    for (JoinSide *side = sides; side < sides + 2; side++) {
        if (!side->padded && (side == sides || join_gives_right(join->join_type))) {
            side->conditions = take_within(arena, &above, &side->columns);
        }
        list_append(arena, &facts, side->conditions);
        infer_facts(optimizer, side->plan, &facts);
    }
    Plan node = *join;
    node.children = (PlanList){0};
    for (JoinSide *side = sides; side < sides + 2; side++) {
        if (!side->preserved) {
            ExprList taken = take_within(arena, &own, &side->columns);
            list_append(arena, &taken, side->conditions);
            list_append(arena, &taken, infer_for_side(optimizer, facts, &side->columns));
            side->conditions = taken;
            side->plan = without_padding(optimizer, side->plan, own);
        }
        list_push(arena, &node.children, push(optimizer, side->plan, side->conditions));
    }
    node.condition = expr_and(arena, own);
    return with_conditions(optimizer, plan_make(arena, node), above);
}

static const Plan *push_into_leaf(Optimizer *optimizer, const Plan *leaf, ExprList conditions) {
    Plan node = *map_children(optimizer, leaf, push_filters);
    list_append(optimizer->arena, &node.filters, conditions);
    node.filters = simplify_conditions(optimizer, node.filters);
    return plan_make(optimizer->arena, node);
}

static const Plan *push_into_filter(Optimizer *optimizer, const Plan *filter, ExprList above) {
    ExprList conditions = expr_conjuncts(optimizer->arena, filter->condition);
    list_append(optimizer->arena, &conditions, above);
    return push(optimizer, plan_child(filter, 0), simplify_conditions(optimizer, conditions));
}

static const Plan *stop_at(Optimizer *optimizer, const Plan *plan, ExprList conditions) {
    return with_conditions(optimizer, map_children(optimizer, plan, push_filters), conditions);
}

/* Those before the first that is not deterministic may still move. */
static const Plan *split_random_filter(Optimizer *optimizer, const Plan *filter) {
    ExprList conditions = expr_conjuncts(optimizer->arena, filter->condition);
    size_t movable = 0;
    while (expr_is_deterministic(conditions.items[movable])) {
        movable++;
    }
    return with_conditions(optimizer, push(optimizer, plan_child(filter, 0), (ExprList){conditions.items, movable}),
                           (ExprList){conditions.items + movable, conditions.count - movable});
}

static const Plan *push(Optimizer *optimizer, const Plan *plan, ExprList conditions) {
    if (conditions.count == 1 && is_boolean_literal(conditions.items[0], false)) {
        return plan_empty(optimizer->arena, plan->output);
    }
    if (!node_is_deterministic(plan)) {
        return plan->kind == PLAN_FILTER ? with_conditions(optimizer, split_random_filter(optimizer, plan), conditions)
                                         : stop_at(optimizer, plan, conditions);
    }
    switch (plan->kind) {
    case PLAN_FILTER: return push_into_filter(optimizer, plan, conditions);
    case PLAN_JOIN: return push_into_join(optimizer, plan, conditions);
    case PLAN_UNION: return push_into_union(optimizer, plan, conditions);
    case PLAN_PROJECT: return push_past(optimizer, plan, plan->expressions, conditions);
    case PLAN_WINDOW: return push_past(optimizer, plan, partition_columns(optimizer->arena, plan), conditions);
    case PLAN_AGGREGATE:
        return plan->keys.count ? push_past(optimizer, plan, plan->keys, conditions)
                                : stop_at(optimizer, plan, conditions);
    case PLAN_SORT:
    case PLAN_REPARTITION:
    case PLAN_PYTHON:
    case PLAN_GENERATE:
    case PLAN_EXPAND: return push_past(optimizer, plan, plan_child(plan, 0)->output, conditions);
    default: return (is_leaf_with_filters(plan) ? push_into_leaf : stop_at)(optimizer, plan, conditions);
    }
}

const Plan *push_filters(Optimizer *optimizer, const Plan *plan) { return push(optimizer, plan, (ExprList){0}); }
