/* unmatched_rows.c: an outer join that is filtered for its padded rows becomes an anti join, which makes no pairs.
 *
 *     a LEFT JOIN b ON b.t > a.t WHERE b.t IS NULL       a ANTI JOIN b ON b.t > a.t
 *     a LEFT JOIN b ON b.t > a.t WHERE b.id IS NULL      the same, and the pairs with those rows of b that have no id
 */
#include "optimize/filter/inference.h"
#include "optimize/join/sides.h"
#include "optimize/join/under_projections.h"

/* The rows of the outer join that have NULLs for the side `padded`. */
static const Plan *padded_rows(Optimizer *optimizer, const Plan *join, size_t padded) {
    Arena *arena = optimizer->arena;
    Plan anti = *join;
    anti.join.type = padded ? JOIN_LEFT_ANTI : JOIN_RIGHT_ANTI;
    anti.output = plan_join_output(arena, &anti);
    anti.estimated_rows = plan_child(join, !padded)->estimated_rows;
    ExprList items = {0};
    for (size_t at = 0; at < join->output.count; at++) {
        const Expr *column = join->output.items[at];
        bool is_kept = expr_find_column(anti.output, column->id) != SIZE_MAX;
        list_push(arena, &items, is_kept ? column : expr_alias_as(arena, expr_null(arena, column->type), column));
    }
    return plan_project(arena, plan_make(arena, anti), items);
}

/* Those, and the pairs whose row of the side `padded` passes `is_null` by itself. */
static const Plan *padded_rows_and_null_pairs(Optimizer *optimizer, const Plan *outer, size_t padded,
                                              const Expr *is_null) {
    Arena *arena = optimizer->arena;
    Plan join = *outer;
    join.children =
        PLAN_LIST(arena, build_shared(arena, plan_child(outer, 0)), build_shared(arena, plan_child(outer, 1)));
    const Plan *unmatched = plan_duplicate(arena, padded_rows(optimizer, &join, padded));
    join.join.type = JOIN_INNER;
    join.estimated_rows = 1;
    join.children = plan_list(arena, join.children.items, 2);
    join.children.items[padded] = plan_filter(arena, plan_child(&join, padded), is_null);
    if (padded == 0) {
        join = join_mirrored(arena, &join);
    }
    Plan both = *plan_union(arena, PLAN_LIST(arena, unmatched, plan_duplicate(arena, plan_make(arena, join))));
    both.output = outer->output;
    both.estimated_rows = unmatched->estimated_rows;
    return plan_make(arena, both);
}

const Plan *rewrite_unmatched_rows(Optimizer *optimizer, const Plan *plan) {
    Arena *arena = optimizer->arena;
    plan = rewrite_children(optimizer, plan, rewrite_unmatched_rows);
    if (plan->kind != PLAN_FILTER) {
        return plan;
    }
    ExprList tests = expr_conjuncts(arena, plan->filter.condition);
    const Plan *join = join_under_projections(optimizer, plan_child(plan, 0), &tests);
    if (!join || join_pads_left(join->join.type) == join_pads_right(join->join.type)) {
        return plan;
    }
    size_t padded = join->join.type == JOIN_LEFT_OUTER;
    ExprList matches = join->join.keys;
    list_append(arena, &matches, expr_conjuncts(arena, join->join.condition));
    const Expr *is_null = NULL;
    for (size_t at = 0; at < tests.count; at++) {
        const Expr *column = expr_calls(tests.items[at], "isnull") ? expr_child(tests.items[at], 0) : NULL;
        if (!column || column->kind != EXPR_COLUMN ||
            expr_find_column(plan_child(join, padded)->output, column->id) == SIZE_MAX) {
            continue;
        }
        ColumnMap tested = column_map_of(arena, EXPR_LIST(arena, column));
        if (infer_rejects_nulls(matches, &tested)) {
            return join_replace(arena, plan, padded_rows(optimizer, join, padded));
        }
        is_null = tests.items[at];
    }
    bool pays = join_gives_many_pairs(join) || join->join.index_use == INDEX_ALWAYS;
    if (!is_null || !pays || !join_is_product_or_range(arena, join)) {
        return plan;
    }
    return join_replace(arena, plan, padded_rows_and_null_pairs(optimizer, join, padded, is_null));
}
