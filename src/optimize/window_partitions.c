/* window_partitions.c: spares a window with large partitions from shuffling and sorting all of its rows.
 *
 *     sum(x) OVER (PARTITION BY k)                  the rows, joined to an aggregate of them by k
 *     row_number() OVER (... ORDER BY t) = 1        the window sees only the rows that have their partition's least t
 *
 * Every other window is told how many partitions to expect. */
#include "function/aggregate/aggregate.h"
#include "optimize/join/sides.h"

enum { MANY_ROWS = 100000, ROWS_FOR_A_PARTITION = 8, WIDE_ROW = 48, GUESSED_STRING_SIZE = 32 };

static bool is_cheap_to_repeat(const Plan *plan) {
    while (plan->kind == PLAN_PROJECT) {
        for (size_t at = 0; at < plan->project.items.count; at++) {
            const Expr *item = expr_unaliased(plan->project.items.items[at]);
            if (item->kind != EXPR_COLUMN && (item->kind != EXPR_CAST || expr_child(item, 0)->kind != EXPR_COLUMN)) {
                return false;
            }
        }
        plan = plan_child(plan, 0);
    }
    return plan->kind == PLAN_RANGE || plan_is_leaf_with_filters(plan);
}

static const Plan *by_partition(Optimizer *optimizer, const Plan *window, const Plan *input, ExprList calls) {
    ExprList keys = {0};
    for (size_t at = 0; at < plan_partition_key_count(window); at++) {
        list_push(optimizer->arena, &keys, expr_alias(optimizer->arena, window->window.keys.items[at], STR("key")));
    }
    return estimate_node(optimizer, plan_aggregate(optimizer->arena, input, keys, calls));
}

static ExprList same_partition(Optimizer *optimizer, const Plan *window, const Plan *groups) {
    ExprList same = {0};
    for (size_t at = 0; at < plan_partition_key_count(window); at++) {
        list_push(optimizer->arena, &same,
                  CALL(optimizer, "<=>", window->window.keys.items[at], groups->output.items[at]));
    }
    return same;
}

/* ---- Aggregates of whole partitions ---- */

/* An aggregate that the order of its rows could change, if only in how it rounds, stays in the window. */
static bool is_plain_aggregate(Arena *arena, const Expr *call) {
    WindowFrame frame = call->call.frame;
    if (!expr_function(call)->aggregate || frame.start != BOUND_UNBOUNDED || frame.end != BOUND_UNBOUNDED ||
        call->call.is_distinct || call->call.ignore_nulls) {
        return false;
    }
    ExprList arguments = expr_window_arguments(call);
    const Type **types = ARENA_ARRAY(arena, const Type *, arguments.count);
    for (size_t at = 0; at < arguments.count; at++) {
        types[at] = arguments.items[at]->type;
    }
    const Aggregate *aggregate = aggregate_of(expr_function(call), types);
    return aggregate->order == ORDER_IGNORED && (aggregate->combine || aggregate->save);
}

/* Spark computes a window's arguments for every row, and an aggregate's only where its filter holds. */
static bool has_only_plain_aggregates(Arena *arena, const Plan *window) {
    bool is_plain = plan_partition_key_count(window) == window->window.keys.count;
    for (size_t at = 0; is_plain && at < window->window.calls.count; at++) {
        const Expr *call = expr_unaliased(window->window.calls.items[at]);
        is_plain = is_plain_aggregate(arena, call) && !expr_filter(call);
    }
    return is_plain;
}

static const Plan *join_to_aggregates(Optimizer *optimizer, const Plan *window) {
    Arena *arena = optimizer->arena;
    ExprList calls = {0};
    for (size_t at = 0; at < window->window.calls.count; at++) {
        Expr call = *expr_unaliased(window->window.calls.items[at]);
        call.children = expr_window_arguments(&call);
        call.kind = EXPR_AGGREGATE;
        call.call.frame = (WindowFrame){0};
        list_push(arena, &calls, expr_alias_as(arena, expr_make(arena, call), window->window.calls.items[at]));
    }
    const Plan *input = plan_child(window, 0);
    input = is_cheap_to_repeat(input) ? input : build_shared(arena, input);
    const Plan *groups = by_partition(optimizer, window, input, calls);
    ExprList same = same_partition(optimizer, window, groups);
    const Plan *join = plan_join(arena, JOIN_INNER, input, groups, same.count ? expr_and(arena, same) : NULL);
    return estimate_node(optimizer,
                         plan_project(arena, join_finish(optimizer, join, input->estimated_rows), window->output));
}

/* ---- The first rows of each partition ---- */

static bool has_wide_rows(const Plan *plan) {
    size_t size = 0;
    for (size_t at = 0; at < plan->output.count; at++) {
        const Type *type = plan->output.items[at]->type;
        size += type->storage >= STORAGE_STRING ? GUESSED_STRING_SIZE : type->width;
    }
    return size >= WIDE_ROW;
}

static bool has_plain_order(const Type *type) { return !type_is_nested(type) && type->id != TYPE_CALENDAR; }

static bool wants_only_first_rows(const Plan *window) {
    size_t first_order = plan_partition_key_count(window);
    return window->window.rank_limit == 1 && first_order > 0 && first_order < window->window.keys.count &&
           has_plain_order(expr_child(window->window.keys.items[first_order], 0)->type) &&
           is_cheap_to_repeat(plan_child(window, 0)) && has_wide_rows(plan_child(window, 0));
}

static const Plan *keep_first_rows(Optimizer *optimizer, const Plan *window, double partitions) {
    Arena *arena = optimizer->arena;
    const Plan *input = plan_child(window, 0);
    const Expr *key = window->window.keys.items[plan_partition_key_count(window)], *value = expr_child(key, 0);
    const Expr *best = expr_alias(arena, CALL(optimizer, key->sort_key.descending ? "max" : "min", value), STR("best"));
    const Plan *groups = by_partition(optimizer, window, input, EXPR_LIST(arena, best));
    const Expr *is_first = CALL(optimizer, "<=>", value, expr_column_of(arena, best));
    if (key->sort_key.nulls_first) {
        is_first = expr_or(arena, EXPR_LIST(arena, is_first, CALL(optimizer, "isnull", value)));
    }
    ExprList conditions = same_partition(optimizer, window, groups);
    list_push(arena, &conditions, is_first);
    const Plan *join = plan_join(arena, JOIN_LEFT_SEMI, input, groups, expr_and(arena, conditions));
    return build_with_child(optimizer, window, join_finish(optimizer, join, partitions));
}

/* ---- The rewrite ---- */

/* The window below may have shuffled the rows as this one needs them. */
static bool follows_a_window(const Plan *plan) {
    while (plan->kind == PLAN_PROJECT || plan->kind == PLAN_FILTER) {
        plan = plan_child(plan, 0);
    }
    return plan->kind == PLAN_WINDOW;
}

static bool has_hashable_keys(const Plan *window) {
    bool has = true;
    for (size_t at = 0; has && at < plan_partition_key_count(window); at++) {
        has = !type_is_nested(window->window.keys.items[at]->type);
    }
    return has;
}

/* A window with no keys has one partition, which its reader may be able to see. */
static const Plan *rewrite_window(Optimizer *optimizer, const Plan *plan, bool partitions_are_hidden) {
    const Plan *input = plan_child(plan, 0);
    double partitions = by_partition(optimizer, plan, input, (ExprList){0})->estimated_rows;
    if (partitions * ROWS_FOR_A_PARTITION <= input->estimated_rows && has_hashable_keys(plan) &&
        (partitions_are_hidden || plan->window.keys.count > 0) && !follows_a_window(input) && !plan_is_random(plan)) {
        if (has_only_plain_aggregates(optimizer->arena, plan)) {
            return join_to_aggregates(optimizer, plan);
        }
        if (wants_only_first_rows(plan)) {
            return keep_first_rows(optimizer, plan, partitions);
        }
    }
    Plan window = *plan;
    window.window.estimated_partitions = partitions;
    return plan_make(optimizer->arena, window);
}

static const Plan *rewrite_where_hidden(Optimizer *optimizer, const Plan *plan);

static const Plan *rewrite_node(Optimizer *optimizer, const Plan *plan, bool partitions_are_hidden) {
    bool gathers_rows = plan->kind == PLAN_LIMIT || (plan->kind == PLAN_SORT && !plan->sort.within_partitions) ||
                        (plan->kind == PLAN_AGGREGATE && !plan->aggregate.within_partitions);
    bool passes_rows_on = plan->kind == PLAN_PROJECT || plan->kind == PLAN_FILTER;
    bool hides = (gathers_rows || (passes_rows_on && partitions_are_hidden)) && plan_node_is_deterministic(plan);
    plan = rewrite_children(optimizer, plan, hides ? rewrite_where_hidden : rewrite_window_partitions);
    bool is_large_window = plan->kind == PLAN_WINDOW && plan_child(plan, 0)->estimated_rows >= MANY_ROWS;
    return is_large_window ? rewrite_window(optimizer, plan, partitions_are_hidden) : plan;
}

static const Plan *rewrite_where_hidden(Optimizer *optimizer, const Plan *plan) {
    return rewrite_node(optimizer, plan, true);
}

const Plan *rewrite_window_partitions(Optimizer *optimizer, const Plan *plan) {
    return rewrite_node(optimizer, plan, false);
}
