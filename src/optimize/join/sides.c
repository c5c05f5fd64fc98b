/* sides.c: finds a join's keys, and turns it so that the side to index, mostly the smaller, is on the right. */
#include "optimize/join/sides.h"

#include <math.h>

/* An anti join is taken to keep at least this share of its rows. */
#define LEAST_UNMATCHED_SHARE 0.2
/* An index that leaves this many times fewer pairs is built whichever side is the smaller. */
#define DECISIVE_GAIN 4.0
#define MANY_PAIRS 8

static const JoinType mirrored[] = {
    [JOIN_INNER] = JOIN_INNER,           [JOIN_LEFT_OUTER] = JOIN_RIGHT_OUTER, [JOIN_RIGHT_OUTER] = JOIN_LEFT_OUTER,
    [JOIN_FULL_OUTER] = JOIN_FULL_OUTER, [JOIN_LEFT_SEMI] = JOIN_RIGHT_SEMI,   [JOIN_LEFT_ANTI] = JOIN_RIGHT_ANTI,
};

bool join_is_hashable_equality(const Expr *condition) {
    return (expr_calls(condition, "=") || expr_calls(condition, "<=>")) && expr_is_deterministic(condition) &&
           type_equal(expr_child(condition, 0)->type, expr_child(condition, 1)->type);
}

static const Expr *swapped(Arena *arena, const Expr *equality) {
    Expr node = *equality;
    node.children = EXPR_LIST(arena, expr_child(equality, 1), expr_child(equality, 0));
    return expr_make(arena, node);
}

/* The equality with its left side's value first, or NULL if it is no key. */
static const Expr *as_key(Arena *arena, const Expr *condition, const ColumnMap sides[2]) {
    for (size_t first = 0; join_is_hashable_equality(condition) && first < 2; first++) {
        const Expr *left = expr_child(condition, first), *right = expr_child(condition, !first);
        if (expr_reads_any(left, &sides[0]) && expr_reads_only(left, &sides[0]) && expr_reads_any(right, &sides[1]) &&
            expr_reads_only(right, &sides[1])) {
            return first ? swapped(arena, condition) : condition;
        }
    }
    return NULL;
}

/* Whether it is NOT IN's `a = b OR isnull(a = b)`. */
static bool matches_unknowns(const Expr *condition) {
    return condition->kind == EXPR_OR && condition->children.count == 2 && expr_calls(expr_child(condition, 0), "=") &&
           expr_calls(expr_child(condition, 1), "isnull") &&
           expr_equal(expr_child(condition, 0), expr_child(expr_child(condition, 1), 0));
}

static Plan with_keys(Arena *arena, const Plan *join) {
    ColumnMap sides[] = {column_map_of(arena, plan_child(join, 0)->output),
                         column_map_of(arena, plan_child(join, 1)->output)};
    ExprList conditions = expr_conjuncts(arena, join->join.condition), others = {0};
    Plan node = *join;
    bool null_aware = (join->join.type == JOIN_LEFT_ANTI || join->join.type == JOIN_MARK) && conditions.count == 1 &&
                      matches_unknowns(conditions.items[0]);
    for (size_t at = 0; at < conditions.count; at++) {
        const Expr *key = as_key(arena, null_aware ? expr_child(conditions.items[0], 0) : conditions.items[at], sides);
        ExprList *list = key ? &node.join.keys : &others;
        list_push(arena, list, key ? key : conditions.items[at]);
    }
    node.join.is_null_aware = null_aware && node.join.keys.count;
    node.join.condition = expr_and(arena, others);
    return node;
}

static double rows_with_keys(Optimizer *optimizer, const Plan *join, double left) {
    double right = plan_child(join, 1)->estimated_rows;
    double domain = 1, largest = 1, smaller_table = INFINITY, right_keys = 1;
    for (size_t at = 0; at < join->join.keys.count; at++) {
        ColumnEstimate a = estimate_of(optimizer, expr_child(join->join.keys.items[at], 0), left);
        ColumnEstimate b = estimate_of(optimizer, expr_child(join->join.keys.items[at], 1), right);
        double own = estimate_join_domain(a, left, b, right);
        domain *= own;
        right_keys *= b.distinct;
        largest = fmax(largest, own);
        smaller_table = fmin(smaller_table, fmin(a.table_rows, b.table_rows));
    }
    domain = fmin(domain, fmax(largest, smaller_table));
    double share = estimate_selectivity(optimizer, expr_conjuncts(optimizer->arena, join->join.condition), left);
    share = fmin(share, estimate_lookup_share(optimizer, join, left, domain));
    double pairs = left * right / domain * share;
    double matched = fmin(fmin(left, pairs), left * fmin(right_keys, right) / domain);
    switch (join->join.type) {
    case JOIN_INNER: return pairs;
    case JOIN_LEFT_OUTER: return fmax(pairs, left);
    case JOIN_RIGHT_OUTER: return fmax(pairs, right);
    case JOIN_FULL_OUTER: return fmax(pairs, left + right);
    case JOIN_LEFT_SEMI: return matched;
    case JOIN_LEFT_ANTI: return fmax(left - matched, left * LEAST_UNMATCHED_SHARE);
    default: return left;
    }
}

double join_estimate(Optimizer *optimizer, const Plan *join, double left_rows) {
    Plan keyed = with_keys(optimizer->arena, join);
    return rows_with_keys(optimizer, &keyed, left_rows);
}

/* Spark's nested loop tests no pair after a row's first match. Turned round, the join would test them all. */
static bool must_stop_at_first_match(const Plan *join) {
    return !join_gives_right(join->join.type) && !join->join.keys.count && join->join.condition &&
           expr_may_fail(join->join.condition) && plan_child(join, 1)->estimated_rows <= MAX_BROADCAST_ROWS;
}

Plan join_mirrored(Arena *arena, const Plan *join) {
    Plan node = *join;
    node.join.type = mirrored[join->join.type];
    node.children = PLAN_LIST(arena, plan_child(join, 1), plan_child(join, 0));
    node.join.keys = (ExprList){0};
    for (size_t at = 0; at < join->join.keys.count; at++) {
        list_push(arena, &node.join.keys, swapped(arena, join->join.keys.items[at]));
    }
    return node;
}

bool join_gives_many_pairs(const Plan *join) {
    return !join_is_small(join) && join->estimated_rows >= MANY_PAIRS * fmax(plan_child(join, 0)->estimated_rows,
                                                                             plan_child(join, 1)->estimated_rows);
}

static double searched_share(Arena *arena, const Plan *join) {
    JoinSearches searches = join_searches(arena, join);
    return join_searches_share(&searches);
}

/* A product with no condition or few rows keeps its sides, because users can see the order of its partitions. Some
 * methods can index only one of the sides, such as the one with the patterns. */
static bool is_better_mirrored(Arena *arena, const Plan *join) {
    bool is_product = join->join.type == JOIN_INNER && !join->join.keys.count;
    if (join->join.ranking || join->join.is_null_aware || join->join.type == JOIN_MARK ||
        must_stop_at_first_match(join) || (is_product && !join->join.condition)) {
        return false;
    }
    bool is_small = join_is_small(join) && join->join.index_use != INDEX_ALWAYS;
    if (!join->join.keys.count && !is_small) {
        Plan turned = join_mirrored(arena, join);
        double gain = searched_share(arena, join) / searched_share(arena, &turned);
        if (gain > DECISIVE_GAIN || gain < 1 / DECISIVE_GAIN) {
            return gain > 1;
        }
        /* A join that keeps its build side's unmatched rows stores its pairs until it knows which those are. */
        if (join_pads_left(join->join.type) != join_pads_right(join->join.type) && join_gives_many_pairs(join)) {
            return join_pads_left(join->join.type);
        }
    }
    return !(is_product && is_small) && plan_child(join, 0)->estimated_rows < plan_child(join, 1)->estimated_rows;
}

/* The operator marks an unknown match with NULL, and the condition that it replaces counted one as a match. */
static const Plan *with_unknown_as_match(Optimizer *optimizer, Plan join) {
    Arena *arena = optimizer->arena;
    const Expr *mark = join.columns.items[0];
    ExprList output = join.output;
    join.columns = EXPR_LIST(arena, expr_new_column(arena, mark->name, mark->type, true));
    join.output = plan_join_output(arena, &join);
    const Expr *known = build_coalesce(optimizer, join.columns.items[0], expr_boolean(arena, true));
    return build_with_output(
        optimizer,
        build_with_more_columns(optimizer, plan_make(arena, join), EXPR_LIST(arena, expr_alias_as(arena, known, mark))),
        output);
}

const Plan *join_finish(Optimizer *optimizer, const Plan *join, double rows) {
    Arena *arena = optimizer->arena;
    Plan node = with_keys(arena, join);
    node.estimated_rows =
        fmax(rows > 0 ? rows : rows_with_keys(optimizer, &node, plan_child(join, 0)->estimated_rows), 1);
    node.join.index_use = optimizer->request->only_required ? INDEX_NEVER : optimizer->request->join_index;
    if (is_better_mirrored(arena, &node)) {
        node = join_mirrored(arena, &node);
    }
    return node.join.is_null_aware && node.join.type == JOIN_MARK ? with_unknown_as_match(optimizer, node)
                                                                  : plan_make(arena, node);
}
