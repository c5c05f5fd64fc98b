/* unique_rows.c: removes a DISTINCT of rows that are all different already, as those of a chain of set operations are.
 */
#include "optimize/rewrites.h"

/* Whether no two rows have the same values in `columns`. */
static bool are_unique(Arena *arena, const Plan *plan, const ColumnMap *columns) {
    switch (plan->kind) {
    case PLAN_AGGREGATE:
        return !plan->aggregate.within_partitions &&
               expr_list_among(arena, plan->aggregate.keys, columns).count == plan->aggregate.keys.count;
    case PLAN_FILTER: return are_unique(arena, plan_child(plan, 0), columns);
    case PLAN_JOIN:
        return join_gives_left(plan->join.type) != join_gives_right(plan->join.type) &&
               are_unique(arena, plan_child(plan, join_gives_right(plan->join.type)), columns);
    case PLAN_PROJECT: {
        ExprList items = expr_list_among(arena, plan->project.items, columns);
        ColumnMap passed = {.arena = arena};
        for (size_t at = 0; at < items.count; at++) {
            const Expr *value = expr_unaliased(items.items[at]);
            column_map_add_read(&passed, value->kind == EXPR_COLUMN ? value : NULL);
        }
        return are_unique(arena, plan_child(plan, 0), &passed);
    }
    default: return false;
    }
}

const Plan *rewrite_remove_needless_distincts(Optimizer *optimizer, const Plan *plan) {
    Arena *arena = optimizer->arena;
    plan = rewrite_children(optimizer, plan, rewrite_remove_needless_distincts);
    if (plan->kind != PLAN_AGGREGATE || plan->aggregate.calls.count || !plan->aggregate.keys.count) {
        return plan;
    }
    ColumnMap keys = {.arena = arena};
    for (size_t at = 0; at < plan->aggregate.keys.count; at++) {
        const Expr *key = expr_unaliased(plan->aggregate.keys.items[at]);
        /* An aggregate also turns a key's negative zeroes into zeroes. */
        if (key->kind != EXPR_COLUMN || type_is_floating(key->type) || type_is_nested(key->type)) {
            return plan;
        }
        column_map_add_read(&keys, key);
    }
    if (!are_unique(arena, plan_child(plan, 0), &keys)) {
        return plan;
    }
    Plan project = *plan_project(arena, plan_child(plan, 0), plan->aggregate.keys);
    project.estimated_rows = plan_child(plan, 0)->estimated_rows;
    return plan_make(arena, project);
}
