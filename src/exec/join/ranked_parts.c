/* ranked_parts.c: the best pairs of a join whose right side is too large to search at once.
 *
 *     Project the join's output
 *       Filter place <= k
 *         Window place = row_number() by the left row's number, in the order of the ranking
 *           Join the best k in each part of the right side
 *             Project the left side, and a number for each row */
#include "exec/join/join.h"
#include "plan/search/matcher.h"

static const Plan *with_estimate(Arena *arena, const Plan *plan, double rows) {
    Plan node = *plan;
    node.estimated_rows = rows;
    return plan_make(arena, node);
}

static const Plan *join_of_numbered_rows(Arena *arena, const Plan *join, const Plan *numbered, const Expr *number) {
    ExprList conditions = expr_conjuncts(arena, join->join.condition);
    list_push(arena, &conditions, SEARCH_CALL(arena, "isnotnull", expr_child(join->join.ranking, 0)));
    Plan node = *join;
    node.children = PLAN_LIST(arena, numbered, plan_child(join, 1));
    node.join.condition = expr_and(arena, conditions);
    node.join.rank_rule = RANK_FIRST;
    expr_collect_columns(arena, join->join.ranking, &node.output);
    list_push(arena, &node.output, number);
    return plan_make(arena, node);
}

const Rdd *lower_large_ranked_join(const Lowering *lowering, const Plan *join, const Rdd *left, const Stage *table,
                                   size_t size, Error *err) {
    Arena *arena = lowering->arena;
    if (join_is_as_of(arena, join)) {
        return lower_as_of_join(lowering, join, left, table, err);
    }
    const Plan *numbered = plan_child(join, 0);
    ExprList numbers;
    left = lower_with_columns(lowering, &numbered, left,
                              EXPR_LIST(arena, search_call(arena, "monotonically_increasing_id", (ExprList){0})),
                              &numbers);
    const Plan *pairs = join_of_numbered_rows(arena, join, numbered, numbers.items[0]);
    const Expr *place = expr_alias(arena, expr_row_number(arena, (Semantics){.zone = zone_utc()}), STR("place"));
    const Plan *window = with_estimate(
        arena,
        plan_window(arena, pairs, EXPR_LIST(arena, numbers.items[0], join->join.ranking), EXPR_LIST(arena, place)),
        join->estimated_rows);
    const Expr *limit = expr_literal(arena, value_integer(arena, type_of(TYPE_INT), join->join.rank_limit));
    const Plan *best = plan_filter(arena, window, SEARCH_CALL(arena, "<=", expr_column_of(arena, place), limit));
    const Rdd *rows = lower_window(lowering, window, lower_large_join(lowering, pairs, left, table, size), err);
    rows = rows ? lower_filter(lowering, best, rows, err) : NULL;
    return rows ? lower_project(lowering, plan_project(arena, best, join->output), rows, err) : NULL;
}
