/* ranked.c: turning a ranked join into operators that can run. */
#include "optimize/join/ranked.h"

#include "optimize/join/sides.h"
#include "optimize/shared_parts.h"

#include <math.h>

const Plan *ranked_join_finish(Optimizer *optimizer, const Plan *ranked) {
    Plan join = *ranked;
    join.kind = PLAN_JOIN;
    double left_rows = plan_child(ranked, 0)->estimated_rows;
    double rows = fmin(join_estimate(optimizer, &join, left_rows), left_rows * ranked->join.rank_limit);
    return join_finish(optimizer, &join, fmax(rows, 1));
}

/* The best pairs of each row of `numbered`, which has the left side's columns under `renamed` ids, and then a number.
 */
static const Plan *best_pairs(Optimizer *optimizer, const Plan *ranked, const Plan *numbered,
                              const ColumnMap *renamed) {
    Arena *arena = optimizer->arena;
    const Plan *pairs = plan_join(arena, JOIN_INNER, numbered, plan_child(ranked, 1), NULL);
    if (ranked->join.condition) {
        pairs = plan_filter(arena, pairs, expr_substitute(optimizer, ranked->join.condition, renamed));
    }
    Expr key = *expr_substitute(optimizer, ranked->join.ranking, renamed);
    const Expr *score = expr_alias(arena, expr_child(&key, 0), STR("score"));
    pairs = build_with_more_columns(optimizer, pairs, EXPR_LIST(arena, score));
    key.children = EXPR_LIST(arena, expr_column_of(arena, score));
    pairs = plan_filter(arena, pairs, build_call(optimizer, "isnotnull", key.children));
    const Expr *number = numbered->output.items[numbered->output.count - 1];
    return build_limit_of_each_group(optimizer, pairs, EXPR_LIST(arena, number, expr_make(arena, key)), 0,
                                     ranked->join.rank_limit);
}

const Plan *ranked_join_as_window(Optimizer *optimizer, const Plan *ranked) {
    Arena *arena = optimizer->arena;
    const Expr *number =
        expr_alias(arena, build_call(optimizer, "monotonically_increasing_id", (ExprList){0}), STR("row"));
    const Plan *left = shared_parts_share(
        optimizer, build_with_more_columns(optimizer, plan_child(ranked, 0), EXPR_LIST(arena, number)));
    const Plan *copy = plan_duplicate(arena, left);
    ColumnMap renamed = column_map_between(arena, left->output, copy->output);
    const Expr *same_row = CALL(optimizer, "=", expr_column_of(arena, number), column_map_get(&renamed, number->id));
    return plan_join(arena, ranked->join.type, left, best_pairs(optimizer, ranked, copy, &renamed), same_row);
}
