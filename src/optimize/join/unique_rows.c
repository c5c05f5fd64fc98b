/* unique_rows.c: finds the columns in which a plan's rows all differ, and removes a DISTINCT of such rows, as those of
 * a chain of set operations are. */
#include "optimize/join/unique_rows.h"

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

bool join_gives_left_rows_once(Arena *arena, const Plan *plan) {
    if (plan->kind != PLAN_JOIN || plan->join.type != JOIN_LEFT_OUTER || plan->join.ranking || plan->join.calls.count ||
        !plan_node_is_deterministic(plan)) {
        return false;
    }
    ExprList conditions = expr_conjuncts(arena, plan->join.condition);
    list_append(arena, &conditions, plan->join.keys);
    ColumnMap left = column_map_of(arena, plan_child(plan, 0)->output), fixed = {.arena = arena};
    for (size_t at = 0; at < conditions.count; at++) {
        const Expr *condition = conditions.items[at];
        for (size_t side = 0; side < 2 && expr_calls(condition, "="); side++) {
            const Expr *column = expr_child(condition, side), *other = expr_child(condition, !side);
            if (column->kind == EXPR_COLUMN && expr_reads_only(other, &left) &&
                !expr_contains_kind(other, EXPR_SUBQUERY)) {
                column_map_add_read(&fixed, column);
            }
        }
    }
    return are_unique(arena, plan_child(plan, 1), &fixed);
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
