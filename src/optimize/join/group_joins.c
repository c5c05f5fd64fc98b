/* group_joins.c: has a join aggregate its own pairs, for each row of the side that the aggregate above is grouped by.
 *
 *     aggregate(join(a, b))  =>  aggregate of states(group join to states(a, b)) */
#include "optimize/aggregate/states.h"
#include "optimize/join/sides.h"
#include "optimize/join/under_projections.h"

/* With a smaller right side, a row has too few pairs to gain from it. */
#define LEAST_RIGHT_ROWS 8

/* With no keys, a call that reads both sides does as well above the join. */
static bool join_can_compute(Optimizer *optimizer, const Plan *join, size_t side, const Expr *call, bool has_keys) {
    Arena *arena = optimizer->arena;
    ColumnMap other = column_map_of(arena, plan_child(join, !side)->output);
    if (!expr_reads_any(call, &other)) {
        const Aggregate *aggregate = states_aggregate_of(arena, call);
        return aggregate->combine || aggregate->ignores_repeats;
    }
    return has_keys || expr_reads_only(call, &other);
}

/* The right side if it will do, as it has fewer rows; SIZE_MAX if neither will. Grouped by the left, a join would not
 * know which right rows a stretch has matched. */
static size_t side_to_group(Arena *arena, const Plan *join, ExprList keys) {
    if (join_side_gives_all(arena, join, 1, keys)) {
        return 1;
    }
    return !join_pads_left(join->join.type) && join_side_gives_all(arena, join, 0, keys) ? 0 : SIZE_MAX;
}

/* A group join gives few rows, in no order that users can see. So it may have the smaller side on the right where a
 * plain join did not, unless that is for the sake of its index. */
static const Plan *with_smaller_build_side(Arena *arena, const Plan *join, ExprList keys) {
    if (plan_child(join, 1)->estimated_rows <= plan_child(join, 0)->estimated_rows ||
        join_searches(arena, join).other) {
        return join;
    }
    Plan turned = join_mirrored(arena, join);
    return side_to_group(arena, &turned, keys) == SIZE_MAX ? join : plan_make(arena, turned);
}

static bool is_worthwhile(Arena *arena, const Plan *join) {
    bool is_large = !join_is_small(join) && plan_child(join, 1)->estimated_rows >= LEAST_RIGHT_ROWS;
    return (is_large || join->join.index_use == INDEX_ALWAYS) && join_is_product_or_range(arena, join);
}

const Plan *group_in_join(Optimizer *optimizer, const Plan *plan) {
    Arena *arena = optimizer->arena;
    size_t key_count = plan->aggregate.keys.count;
    ExprList inlined = plan->aggregate.calls;
    for (size_t at = 0; at < key_count; at++) {
        list_push(arena, &inlined, expr_unaliased(plan->aggregate.keys.items[at]));
    }
    const Plan *join = join_under_projections(optimizer, plan_child(plan, 0), &inlined);
    ExprList keys = {.items = inlined.items + plan->aggregate.calls.count, .count = key_count};
    join = join ? with_smaller_build_side(arena, join, keys) : NULL;
    size_t side = join && is_worthwhile(arena, join) ? side_to_group(arena, join, keys) : SIZE_MAX;
    if (side == SIZE_MAX) {
        return plan;
    }
    Plan grouped = *join;
    Plan above = *plan;
    above.aggregate.keys = above.aggregate.calls = (ExprList){0};
    grouped.join.grouped_side = (uint8_t)side;
    grouped.output = plan_child(join, side)->output;
    grouped.estimated_rows = plan_child(join, side)->estimated_rows;
    for (size_t at = 0; at < plan->aggregate.calls.count; at++) {
        SplitCall split;
        if (!states_split_call(arena, inlined.items[at], &split) ||
            !join_can_compute(optimizer, join, side, expr_unaliased(inlined.items[at]), key_count > 0)) {
            return plan;
        }
        list_push(arena, &grouped.join.calls, split.to_states);
        list_push(arena, &grouped.output, expr_column_of(arena, split.to_states));
        list_push(arena, &above.aggregate.calls, split.from_states);
    }
    if (!grouped.join.calls.count) {
        /* A DISTINCT wants only the rows that have a pair, but a group join is known by its calls. */
        const Expr *count = expr_alias(arena, CALL(optimizer, "count", expr_boolean(arena, true)), STR("pairs"));
        SplitCall split;
        if (!states_split_call(arena, count, &split)) {
            return plan;
        }
        grouped.join.calls = EXPR_LIST(arena, split.to_states);
    }
    for (size_t at = 0; at < key_count; at++) {
        list_push(arena, &above.aggregate.keys, expr_alias_as(arena, keys.items[at], plan->aggregate.keys.items[at]));
    }
    above.children = PLAN_LIST(arena, plan_make(arena, grouped));
    return plan_make(arena, above);
}

const Plan *rewrite_group_joins(Optimizer *optimizer, const Plan *plan) {
    plan = rewrite_children(optimizer, plan, rewrite_group_joins);
    return plan->kind == PLAN_AGGREGATE ? group_in_join(optimizer, plan) : plan;
}
