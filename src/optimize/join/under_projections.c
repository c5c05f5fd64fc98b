/* under_projections.c: inlining projections on the way down. */
#include "optimize/join/under_projections.h"

#include "plan/search/ranges.h"

const Plan *join_under_projections(Optimizer *optimizer, const Plan *plan, ExprList *expressions) {
    Arena *arena = optimizer->arena;
    const Plan *join = plan;
    while (join->kind == PLAN_PROJECT && plan_node_is_deterministic(join)) {
        join = plan_child(join, 0);
    }
    if (join->kind != PLAN_JOIN || join->join.type > JOIN_FULL_OUTER || join->join.index_use == INDEX_NEVER ||
        join->join.ranking || join->join.calls.count || !plan_node_is_deterministic(join) ||
        !expr_list_is_deterministic(*expressions)) {
        return NULL;
    }
    *expressions = expr_list(arena, expressions->items, expressions->count);
    for (; plan != join; plan = plan_child(plan, 0)) {
        ColumnMap defined = column_map_of(arena, plan->project.items);
        for (size_t at = 0; at < expressions->count; at++) {
            expressions->items[at] = expr_substitute(optimizer, expressions->items[at], &defined);
            if (expr_is_larger_than(expressions->items[at], MAX_CONDITION_NODES)) {
                return NULL;
            }
        }
    }
    return join;
}

const Plan *join_replace(Arena *arena, const Plan *plan, const Plan *replacement) {
    if (plan->kind == PLAN_JOIN) {
        return replacement;
    }
    Plan node = *plan;
    node.children = PLAN_LIST(arena, join_replace(arena, plan_child(plan, 0), replacement));
    return plan_make(arena, node);
}

bool join_side_gives_all(Arena *arena, const Plan *join, size_t side, ExprList expressions) {
    ColumnMap other = column_map_of(arena, plan_child(join, !side)->output);
    for (size_t at = 0; at < expressions.count; at++) {
        if (expr_reads_any(expressions.items[at], &other)) {
            return false;
        }
    }
    return true;
}

bool join_is_product_or_range(Arena *arena, const Plan *join) {
    const Search *range = join->join.keys.count ? join_searches(arena, join).range : NULL;
    return !join->join.keys.count || (range && ((const RangeSearch *)range->details)->value_count > 0);
}
