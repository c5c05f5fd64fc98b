/* rankings.c: tells a join that only each left row's best pairs are wanted, so that it need not find the others.
 *
 *     row_number() OVER (PARTITION BY a.id ORDER BY distance) <= 3
 *     ORDER BY distance LIMIT 3
 *     min(distance), min_by(b.id, distance) GROUP BY a.id
 *
 * The best pairs of a group of left rows are among the best of each row. The operator above stays, and picks them. */
#include "function/aggregate/window.h"
#include "optimize/join/sides.h"
#include "optimize/join/under_projections.h"

enum { MAX_RANK_LIMIT = 1024 };

/* A join on keys alone must be expected to give this many pairs for each that is wanted. */
#define PAIRS_PER_RANK 8

typedef struct WantedRanks {
    ExprList groups;
    const Expr *key; /* an EXPR_SORT_KEY */
    int64_t limit;
    RankRule rule;
} WantedRanks;

/* Whether the side's rows can be the ones whose pairs are ranked. */
static bool can_rank_for(Arena *arena, const Plan *join, size_t side, ExprList groups, const Expr *key) {
    bool is_padded = side ? join_pads_right(join->join.type) : join_pads_left(join->join.type);
    return !is_padded && join_side_gives_all(arena, join, side, groups) &&
           !join_side_gives_all(arena, join, side, EXPR_LIST(arena, key));
}

static bool is_worthwhile(Arena *arena, const Plan *join, size_t side, int64_t limit) {
    double own_rows = plan_child(join, side)->estimated_rows, other_rows = plan_child(join, !side)->estimated_rows;
    if (join->join.index_use == INDEX_ALWAYS) {
        return true;
    }
    bool enlarges_table = side == 1 && other_rows > own_rows;
    if (join_is_small(join) || (enlarges_table && !join_gives_many_pairs(join))) {
        return false;
    }
    return join_is_product_or_range(arena, join) || join->estimated_rows >= PAIRS_PER_RANK * (double)limit * own_rows;
}

/* `plan` is the operator that ranks. */
static const Plan *with_ranked_join(Optimizer *optimizer, const Plan *plan, WantedRanks wanted) {
    Arena *arena = optimizer->arena;
    ExprList expressions = wanted.groups;
    list_push(arena, &expressions, wanted.key);
    const Plan *join = join_under_projections(optimizer, plan_child(plan, 0), &expressions);
    if (!join || wanted.limit <= 0 || wanted.limit > MAX_RANK_LIMIT) {
        return plan;
    }
    const Expr *key = expressions.items[--expressions.count];
    size_t side = !can_rank_for(arena, join, 0, expressions, key);
    if (!can_rank_for(arena, join, side, expressions, key) || !is_worthwhile(arena, join, side, wanted.limit)) {
        return plan;
    }
    Plan node = side ? join_mirrored(arena, join) : *join;
    node.join.ranking = key;
    node.join.rank_limit = (uint32_t)wanted.limit;
    node.join.rank_rule = wanted.rule;
    node.estimated_rows = MIN(node.estimated_rows, plan_child(&node, 0)->estimated_rows * (double)wanted.limit);
    return join_replace(arena, plan, plan_make(arena, node));
}

static const Plan *under_window(Optimizer *optimizer, const Plan *window) {
    ExprList keys = window->window.keys;
    size_t group_count = plan_partition_key_count(window);
    if (!window->window.rank_limit || group_count == keys.count) {
        return window;
    }
    bool cuts_ties = keys.count == group_count + 1;
    for (size_t at = 0; at < window->window.calls.count; at++) {
        cuts_ties &= expr_function(expr_unaliased(window->window.calls.items[at]))->window->kind == WINDOW_ROW_NUMBER;
    }
    RankRule rule = cuts_ties ? RANK_FIRST : RANK_WITH_TIES;
    return with_ranked_join(optimizer, window,
                            (WantedRanks){.groups = {.items = keys.items, .count = group_count},
                                          .key = keys.items[group_count],
                                          .limit = window->window.rank_limit,
                                          .rule = window->window.is_dense_rank ? RANK_DENSE : rule});
}

const Plan *rank_in_join_under_sort(Optimizer *optimizer, const Plan *sort, int64_t limit) {
    return with_ranked_join(optimizer, sort,
                            (WantedRanks){.key = sort->sort.keys.items[0],
                                          .limit = limit,
                                          .rule = sort->sort.keys.count == 1 ? RANK_FIRST : RANK_WITH_TIES});
}

/* Of `plan`, only the first `limit` rows are wanted. */
static const Plan *under_limit(Optimizer *optimizer, const Plan *plan, int64_t limit) {
    if (plan->kind == PLAN_PROJECT) {
        const Plan *child = under_limit(optimizer, plan_child(plan, 0), limit);
        return child == plan_child(plan, 0) ? plan : build_with_child(optimizer, plan, child);
    }
    if (plan->kind != PLAN_SORT || plan->sort.within_partitions || !plan->sort.keys.count) {
        return plan;
    }
    return rank_in_join_under_sort(optimizer, plan, limit);
}

/* The order in which the row that the call picks comes first, or NULL. The least struct has the least first field. */
static const Expr *order_of_pick(Arena *arena, const Expr *call) {
    bool is_greatest = expr_calls(call, "max") || expr_calls(call, "max_by");
    bool is_by = expr_calls(call, "min_by") || expr_calls(call, "max_by");
    if ((!is_greatest && !is_by && !expr_calls(call, "min")) || expr_filter(call) ||
        call->children.count != 1U + is_by) {
        return NULL;
    }
    const Expr *value = expr_child(call, is_by);
    bool is_struct = expr_calls(value, "named_struct") && value->children.count >= 2;
    value = is_struct ? expr_child(value, 1) : value;
    return expr_make(arena, (Expr){.kind = EXPR_SORT_KEY,
                                   .type = value->type,
                                   .nullable = value->nullable,
                                   .children = EXPR_LIST(arena, value),
                                   .sort_key = {.descending = is_greatest, .nulls_first = is_struct && !is_greatest}});
}

/* The extreme of one side's plain value is left to a group join, which is faster. */
const Plan *rank_in_join_under_aggregate(Optimizer *optimizer, const Plan *aggregate) {
    Arena *arena = optimizer->arena;
    WantedRanks wanted = {.groups = aggregate->aggregate.keys, .limit = 1, .rule = RANK_FIRST};
    for (size_t at = 0; at < aggregate->aggregate.calls.count; at++) {
        const Expr *call = expr_unaliased(aggregate->aggregate.calls.items[at]), *key = order_of_pick(arena, call);
        if (!key || (wanted.key && !expr_equal(key, wanted.key))) {
            return aggregate;
        }
        wanted.key = key;
        wanted.rule = expr_child(key, 0) == expr_child(call, 0) ? wanted.rule : RANK_WITH_TIES;
    }
    ExprList key = wanted.key ? EXPR_LIST(arena, wanted.key) : (ExprList){0};
    const Plan *join = key.count ? join_under_projections(optimizer, plan_child(aggregate, 0), &key) : NULL;
    if (!join || (wanted.rule == RANK_FIRST &&
                  (join_side_gives_all(arena, join, 0, key) || join_side_gives_all(arena, join, 1, key)))) {
        return aggregate;
    }
    return with_ranked_join(optimizer, aggregate, wanted);
}

const Plan *rewrite_rank_in_joins(Optimizer *optimizer, const Plan *plan) {
    plan = rewrite_children(optimizer, plan, rewrite_rank_in_joins);
    if (plan->kind == PLAN_LIMIT && plan->limit.count > 0 && plan->limit.count <= MAX_RANK_LIMIT - plan->limit.offset) {
        const Plan *child = under_limit(optimizer, plan_child(plan, 0), plan->limit.count + plan->limit.offset);
        return child == plan_child(plan, 0) ? plan : build_with_child(optimizer, plan, child);
    }
    if (plan->kind == PLAN_WINDOW) {
        return under_window(optimizer, plan);
    }
    return plan->kind == PLAN_AGGREGATE ? rank_in_join_under_aggregate(optimizer, plan) : plan;
}
