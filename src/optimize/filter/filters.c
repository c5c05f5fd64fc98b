/* filters.c: moves each condition as near to the leaves as it can go.
 *
 * Conditions keep their order, with those of lower filters first, because an earlier one may guard a later one from
 * failing. Nothing passes a node that is not deterministic.
 *
 * Spark adds IS NOT NULL for the columns that a condition needs. That seldom pays here, so it is done only where it
 * keeps rows from an expression that may fail. */
#include "optimize/filter/inference.h"
#include "optimize/join/sides.h"

static const Plan *push(Optimizer *optimizer, const Plan *plan, ExprList conditions);

/* Removes from `conditions`, and returns, those that read only `columns`. */
static ExprList take_within(Arena *arena, ExprList *conditions, const ColumnMap *columns) {
    ExprList taken = {0}, left = {0};
    for (size_t at = 0; at < conditions->count; at++) {
        ExprList *list = expr_reads_only(conditions->items[at], columns) ? &taken : &left;
        list_push(arena, list, conditions->items[at]);
    }
    *conditions = left;
    return taken;
}

/* For conditions that go no further. One that may fail need not see a row with a NULL in another of their columns. An
 * inferred IS NOT NULL is dropped where a condition that cannot fail says as much. */
static ExprList with_null_guards(Optimizer *optimizer, ExprList conditions) {
    Arena *arena = optimizer->arena;
    ExprList failing = {0}, safe = {0}, columns = {0}, kept = {0};
    for (size_t at = 0; at < conditions.count; at++) {
        const Expr *condition = conditions.items[at];
        if (expr_may_fail(condition)) {
            list_push(arena, &failing, condition);
            expr_collect_columns(arena, condition, &columns);
        } else if (!infer_is_added_not_null(condition)) {
            list_push(arena, &safe, condition);
        }
    }
    ColumnMap read = column_map_of(arena, columns);
    ExprList all = columns.count > 1 ? infer_not_null(optimizer, failing, &read) : (ExprList){0};
    list_append(arena, &all, conditions);
    for (size_t at = 0; at < all.count; at++) {
        const Expr *condition = all.items[at];
        bool is_implied = false;
        if (infer_is_added_not_null(condition) && expr_child(condition, 0)->kind == EXPR_COLUMN) {
            ColumnMap tested = column_map_of(arena, condition->children);
            is_implied = infer_rejects_nulls(safe, &tested) || expr_list_contains(kept, condition);
        }
        if (!is_implied) {
            list_push(arena, &kept, condition);
        }
    }
    return kept;
}

static const Plan *with_guarded_conditions(Optimizer *optimizer, const Plan *plan, ExprList conditions) {
    return build_with_conditions(optimizer, plan, with_null_guards(optimizer, conditions));
}

static bool computing_may_fail(Arena *arena, const Plan *input, const Expr *value) {
    ExprList read = {0};
    expr_collect_columns(arena, value, &read);
    return expr_may_fail(value) || plan_columns_may_fail(arena, input, read);
}

/* Past a node that computes `named` from its input, and leaves the rows otherwise as they are. */
static const Plan *push_past(Optimizer *optimizer, const Plan *plan, ExprList named, ExprList conditions) {
    Arena *arena = optimizer->arena;
    ColumnMap defined = column_map_of(arena, conditions.count ? named : (ExprList){0});
    ExprList candidates = take_within(arena, &conditions, &defined), passed = {0}, stayed = {0};
    /* The conditions that stay may guard one that may fail, unless that one must guard what is computed below. */
    bool keeps_guards = conditions.count && candidates.count && !plan_may_fail(plan);
    uint32_t grown_nodes = 0; /* of all the conditions, which a chain of filters and projections would pile up */
    for (size_t at = 0; at < candidates.count; at++) {
        const Expr *below = expr_substitute(optimizer, candidates.items[at], &defined);
        if (is_inferred(candidates.items[at]) && computing_may_fail(arena, plan_child(plan, 0), below)) {
            /* It would compute a column for rows that are dropped before the query needs that column. */
            ColumnMap input = column_map_of(arena, plan_child(plan, 0)->output);
            list_append(arena, &passed, infer_not_null(optimizer, (ExprList){.items = &below, .count = 1}, &input));
            list_push(arena, &conditions, candidates.items[at]);
            continue;
        }
        bool is_higher = below->height > candidates.items[at]->height;
        grown_nodes = tree_size_add(grown_nodes, is_higher ? below->tree_size : 0);
        bool grew = is_higher && grown_nodes > MAX_CONDITION_NODES;
        bool stays = grew || stayed.count || (keeps_guards && expr_may_fail(below));
        ExprList *list = stays ? &stayed : &passed;
        list_push(arena, list, stays ? candidates.items[at] : below);
    }
    list_append(arena, &conditions, stayed);
    if (plan->kind != PLAN_PROJECT && conditions.count && plan_may_fail(plan)) {
        ExprList needed = infer_not_null(optimizer, conditions, &defined);
        for (size_t at = 0; at < needed.count; at++) {
            list_push(arena, &passed, expr_substitute(optimizer, needed.items[at], &defined));
        }
    }
    const Plan *child = push(optimizer, plan_child(plan, 0), simplify_conditions(optimizer, passed));
    return with_guarded_conditions(optimizer, build_with_child(optimizer, plan, child), conditions);
}

static const Plan *push_into_union(Optimizer *optimizer, const Plan *plan, ExprList conditions) {
    Arena *arena = optimizer->arena;
    PlanList branches = {0};
    for (size_t branch = 0; branch < plan->children.count; branch++) {
        ColumnMap renamed = column_map_between(arena, plan->output, plan_child(plan, branch)->output);
        ExprList own = {0};
        for (size_t at = 0; at < conditions.count; at++) {
            list_push(arena, &own, expr_substitute(optimizer, conditions.items[at], &renamed));
        }
        list_push(arena, &branches, push(optimizer, plan_child(plan, branch), own));
    }
    return build_with_children(optimizer, plan, branches);
}

static JoinType join_type_padding(bool left, bool right) {
    if (left) {
        return right ? JOIN_FULL_OUTER : JOIN_RIGHT_OUTER;
    }
    return right ? JOIN_LEFT_OUTER : JOIN_INNER;
}

/* An outer join need not pad a side whose NULLs the conditions would then drop. */
static const Plan *without_padding(Optimizer *optimizer, const Plan *plan, ExprList conditions) {
    if (!plan_is_any_join(plan) || !conditions.count || !join_gives_right(plan->join.type)) {
        return plan;
    }
    Plan node = *plan;
    if (plan->join.type != JOIN_INNER) {
        ColumnMap left = column_map_of(optimizer->arena, plan_child(plan, 0)->output);
        ColumnMap right = column_map_of(optimizer->arena, plan_child(plan, 1)->output);
        bool pads_left = join_pads_left(plan->join.type) && !infer_rejects_nulls(conditions, &left);
        bool pads_right = join_pads_right(plan->join.type) && !infer_rejects_nulls(conditions, &right);
        node.join.type = join_type_padding(pads_left, pads_right);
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
    JoinType type = join->join.type;
    const Plan *child = plan_child(join, index);
    bool preserved =
        index ? join_pads_left(type) : join_pads_right(type) || type == JOIN_LEFT_ANTI || type == JOIN_MARK;
    return (JoinSide){.plan = child,
                      .columns = column_map_of(arena, child->output),
                      .preserved = preserved,
                      .padded = index ? join_pads_right(type) : join_pads_left(type)};
}

/* The conditions that Spark adds to a side, where they keep rows from something that may fail. A key is computed for
 * all of the side's rows, and the rest of the join's conditions only for those that match. */
static ExprList guards_for(Optimizer *optimizer, const JoinSide *side, const Plan *other, ExprList conditions,
                           ExprList facts) {
    Arena *arena = optimizer->arena;
    ColumnMap read = {.arena = arena};
    bool may_fail_before = plan_may_fail(side->plan);
    for (size_t at = 0; at < conditions.count; at++) {
        const Expr *condition = conditions.items[at];
        if (expr_may_fail(condition)) {
            column_map_add_read(&read, condition);
            may_fail_before |= expr_reads_any(condition, &side->columns) &&
                               (join_is_hashable_equality(condition) || expr_reads_only(condition, &side->columns));
        }
    }
    if (!may_fail_before) {
        ColumnMap own = column_map_of(arena, expr_list_among(arena, side->plan->output, &read));
        return own.count ? infer_not_null(optimizer, conditions, &own) : (ExprList){0};
    }
    ExprList guards = infer_not_null(optimizer, conditions, &side->columns);
    list_append(arena, &guards, infer_guards(optimizer, facts, &side->columns, other));
    return guards;
}

/* A ranked join's own conditions choose the pairs to rank. Those from above follow the ranking, so they can pass only
 * to its left side. */
static const Plan *push_into_join(Optimizer *optimizer, const Plan *join, ExprList above) {
    Arena *arena = optimizer->arena;
    join = without_padding(optimizer, join, above);
    ExprList own = simplify_conditions(optimizer, expr_conjuncts(arena, join->join.condition));
    bool is_ranked = join->kind == PLAN_RANKED_JOIN;
    if (join->join.type == JOIN_INNER && !is_ranked) {
        list_append(arena, &own, above);
        above = (ExprList){0};
    }
    JoinSide sides[] = {side_of(arena, join, 0), side_of(arena, join, 1)};
    ExprList matching = own, facts = own;
    for (JoinSide *side = sides; side < sides + 2; side++) {
        if (!side->padded && (side == sides || (join_gives_right(join->join.type) && !is_ranked))) {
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
            list_append(arena, &taken, guards_for(optimizer, side, sides[side == sides].plan, matching, facts));
            side->conditions = taken;
            side->plan = without_padding(optimizer, side->plan, own);
        }
        list_push(arena, &node.children, push(optimizer, side->plan, side->conditions));
    }
    node.join.condition = expr_and(arena, own);
    return with_guarded_conditions(optimizer, plan_make(arena, node), above);
}

/* As in Spark, a row with nothing to explode is dropped as early as it can be. */
static ExprList with_collection_guard(Optimizer *optimizer, const Plan *generate, ExprList conditions) {
    const Expr *collection = generate->generate.collection;
    if (!generate->generate.is_outer && collection->kind == EXPR_COLUMN && plan_may_fail(plan_child(generate, 0))) {
        list_push(optimizer->arena, &conditions,
                  CALL(optimizer, ">", CALL(optimizer, "size", collection), build_integer(optimizer, TYPE_INT, 0)));
    }
    return conditions;
}

static const Plan *push_into_leaf(Optimizer *optimizer, const Plan *leaf, ExprList conditions) {
    Plan node = *rewrite_children(optimizer, leaf, rewrite_push_filters);
    list_append(optimizer->arena, &node.leaf.filters, conditions);
    node.leaf.filters = simplify_conditions(optimizer, with_null_guards(optimizer, node.leaf.filters));
    return plan_make(optimizer->arena, node);
}

static const Plan *push_into_filter(Optimizer *optimizer, const Plan *filter, ExprList above) {
    ExprList conditions = expr_conjuncts(optimizer->arena, filter->filter.condition);
    list_append(optimizer->arena, &conditions, above);
    return push(optimizer, plan_child(filter, 0), simplify_conditions(optimizer, conditions));
}

static const Plan *stop_at(Optimizer *optimizer, const Plan *plan, ExprList conditions) {
    return with_guarded_conditions(optimizer, rewrite_children(optimizer, plan, rewrite_push_filters), conditions);
}

/* Those before the first that is not deterministic may still move. Each of the others is a filter of its own, since
 * only a deterministic one can find the rows that come before a bad value. */
static const Plan *split_random_filter(Optimizer *optimizer, const Plan *filter) {
    ExprList conditions = expr_conjuncts(optimizer->arena, filter->filter.condition);
    size_t movable = 0;
    while (expr_is_deterministic(conditions.items[movable])) {
        movable++;
    }
    const Plan *plan = push(optimizer, plan_child(filter, 0), (ExprList){.items = conditions.items, .count = movable});
    for (size_t at = movable; at < conditions.count; at++) {
        plan = plan_filter(optimizer->arena, plan, conditions.items[at]);
    }
    return plan;
}

static const Plan *push(Optimizer *optimizer, const Plan *plan, ExprList conditions) {
    if (conditions.count == 1 && expr_is_boolean(conditions.items[0], false)) {
        return plan_empty(optimizer->arena, plan->output);
    }
    if (!plan_node_is_deterministic(plan)) {
        return plan->kind == PLAN_FILTER
                   ? build_with_conditions(optimizer, split_random_filter(optimizer, plan), conditions)
                   : stop_at(optimizer, plan, conditions);
    }
    switch (plan->kind) {
    case PLAN_FILTER: return push_into_filter(optimizer, plan, conditions);
    case PLAN_RANKED_JOIN:
    case PLAN_JOIN: return push_into_join(optimizer, plan, conditions);
    case PLAN_UNION: return push_into_union(optimizer, plan, conditions);
    case PLAN_PROJECT: return push_past(optimizer, plan, plan->project.items, conditions);
    case PLAN_WINDOW: return push_past(optimizer, plan, plan_partition_columns(optimizer->arena, plan), conditions);
    case PLAN_AGGREGATE:
        return plan->aggregate.keys.count ? push_past(optimizer, plan, plan->aggregate.keys, conditions)
                                          : stop_at(optimizer, plan, conditions);
    case PLAN_SORT:
    case PLAN_REPARTITION:
    case PLAN_PYTHON:
    case PLAN_EXPAND: return push_past(optimizer, plan, plan_child(plan, 0)->output, conditions);
    case PLAN_GENERATE:
        return push_past(optimizer, plan, plan_child(plan, 0)->output,
                         with_collection_guard(optimizer, plan, conditions));
    default: return (plan_is_leaf_with_filters(plan) ? push_into_leaf : stop_at)(optimizer, plan, conditions);
    }
}

const Plan *rewrite_push_filters(Optimizer *optimizer, const Plan *plan) {
    return push(optimizer, plan, (ExprList){0});
}
