/* partials.c: hands each step to the aggregate's or the top-N's own, and holds their helpers. */
#include "incremental/plan/partials_steps.h"

#include "plan/column_map.h"

const Plan *partials_input_of(const Plan *top) {
    const Plan *lowest = top->kind == PLAN_AGGREGATE ? top : partials_sort_of(top);
    return lowest ? plan_child(lowest, 0) : NULL;
}

const Partials *partials_split(Arena *arena, const Plan *top, const Plan *input, ExprList keys, Str *obstacle) {
    ASSERT(partials_input_of(top));
    return (top->kind == PLAN_AGGREGATE ? partials_of_aggregate : partials_of_top)(arena, top, input, keys, obstacle);
}

static const PartialSteps *steps_of(const Partials *partials) { return partials->steps; }

const Plan *partials_reduce_partitions(Arena *arena, const Partials *partials, const Plan *optimized, bool is_costly) {
    return steps_of(partials)->reduce_partitions(arena, partials, optimized, !is_costly);
}

const Plan *partials_reduce_by_keys(Arena *arena, const Partials *partials) {
    return steps_of(partials)->reduce_by_keys ? steps_of(partials)->reduce_by_keys(arena, partials) : NULL;
}

const Plan *partials_combine(Arena *arena, const Partials *partials, const StoredRows *sets, size_t count) {
    PlanList partitions = {0};
    for (size_t at = 0; at < count; at++) {
        ASSERT(sets[at].count);
        const Plan *states = plan_stored(arena, STR("kept states"), sets[at], partials->states);
        Plan coalesce = {.kind = PLAN_REPARTITION,
                         .children = PLAN_LIST(arena, states),
                         .output = states->output,
                         .repartition = {.partition_count = 1, .is_coalesce = true}};
        list_push(arena, &partitions, plan_make(arena, coalesce));
    }
    return steps_of(partials)->combine(arena, partials,
                                       count == 1 ? partitions.items[0] : plan_union(arena, partitions));
}

const Plan *partials_finish(Arena *arena, const Partials *partials, const Plan *states) {
    return steps_of(partials)->finish(arena, partials, states);
}

const Expr *partials_project(Arena *arena, ExprList *items, const Expr *value) {
    for (size_t at = 0; at < items->count; at++) {
        if (expr_equal(expr_unaliased(items->items[at]), value) && expr_is_deterministic(value)) {
            return expr_column_of(arena, items->items[at]);
        }
    }
    const Expr *item = value->kind == EXPR_COLUMN ? value : expr_alias(arena, value, STR("value"));
    list_push(arena, items, item);
    return expr_column_of(arena, item);
}

static const Expr *rebind_column(const Expr *expr, void *columns, UNUSED Error *err) {
    const Expr *column = expr->kind == EXPR_COLUMN ? column_map_get(columns, expr->id) : NULL;
    return column ? column : expr;
}

ExprList partials_rebind(Arena *arena, ExprList expressions, ExprList from, ExprList to) {
    ASSERT(from.count == to.count);
    ColumnMap columns = column_map_between(arena, from, to);
    ExprList rebound = {0};
    for (size_t at = 0; at < expressions.count; at++) {
        list_push(arena, &rebound, expr_rewrite_up(arena, expressions.items[at], rebind_column, &columns, NULL));
    }
    return rebound;
}

const Plan *partials_estimated(Arena *arena, const Plan *plan, double rows) {
    Plan node = *plan;
    node.estimated_rows = rows;
    return plan_make(arena, node);
}
