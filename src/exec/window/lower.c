/* lower.c: how a window's rows reach its tasks. Where it has many partitions, rows are shuffled into buckets by the
 * hash of their partition keys, and each bucket is sorted:
 *
 *     input -narrow- keys and arguments -narrow- bucket number => [shuffle] -wide- window
 *
 * A window over the output of another, whose partition keys are among its own, needs no shuffle. Where the partitions
 * are few and large, all tasks sort together, and then each computes a stretch of the positions:
 *
 *     input -narrow- keys and arguments ... sort => [hold in order] -narrow (all), broadcast- part of a window */
#include "exec/lower.h"

#include "eval/eval.h"
#include "exec/sort/sort.h"
#include "function/aggregate/aggregate.h"
#include "rdd/materialize.h"

enum { ROWS_PER_BUCKET = 1 << 17, MIN_ROWS_TO_PARTITION = 1 << 13, MAX_BUCKETS = 256, BUCKETS_PER_TASK = 4 };

/* The keys and arguments that are computed before the shuffle, and the column of each once that is known. */
typedef struct Inputs {
    Arena *arena;
    ExprList values;
    ExprList columns;
} Inputs;

static bool is_column(const Expr *expr, UNUSED void *context) { return expr->kind == EXPR_COLUMN; }

static const Expr *as_column(Inputs *inputs, const Expr *expr) {
    size_t at = 0;
    while (at < inputs->values.count && inputs->values.items[at] != expr &&
           !(expr_equal(inputs->values.items[at], expr) && expr_is_deterministic(expr))) {
        at++;
    }
    if (at == inputs->values.count) {
        list_push(inputs->arena, &inputs->values, expr);
    }
    return at < inputs->columns.count ? inputs->columns.items[at] : expr;
}

static const Expr *as_argument(const Expr *expr, void *context, Error *err) {
    Inputs *inputs = context;
    if (expr_any(expr, is_column, NULL) || !expr_is_deterministic(expr)) {
        return as_column(inputs, expr);
    }
    const Vector *value = eval_constant(inputs->arena, expr, err);
    return value ? expr_literal(inputs->arena, value) : NULL;
}

static const Expr *with_arguments(const Expr *call, void *context, Error *err) {
    return expr_map_children(((Inputs *)context)->arena, call, call->kind == EXPR_ALIAS ? with_arguments : as_argument,
                             context, err);
}

static const Expr *as_key(const Expr *key, void *context, Error *err) {
    return key->kind == EXPR_SORT_KEY ? expr_map_children(((Inputs *)context)->arena, key, as_key, context, err)
                                      : as_column(context, key);
}

static bool map_inputs(Plan *window, Inputs *inputs, Error *err) {
    return expr_map_list(inputs->arena, &window->window.keys, as_key, inputs, err) &&
           expr_map_list(inputs->arena, &window->window.calls, with_arguments, inputs, err);
}

/* Whether the rows that agree in `keys` already lie in one partition of the plan's output. */
static bool is_partitioned_by(const Plan *plan, ExprList keys) {
    while (plan->kind == PLAN_PROJECT || plan->kind == PLAN_FILTER) {
        plan = plan_child(plan, 0);
    }
    size_t count = plan->kind == PLAN_WINDOW ? plan_partition_key_count(plan) : 0, matched = 0;
    for (size_t own = 0; own < count; own++) {
        size_t at = 0;
        while (at < keys.count && !expr_equal(keys.items[at], plan->window.keys.items[own])) {
            at++;
        }
        matched += at < keys.count && expr_is_deterministic(keys.items[at]);
    }
    /* The window below may itself have kept a partitioning by fewer keys, which serves as well. */
    return count > 0 && matched == count;
}

static uint32_t choose_bucket_count(const Lowering *lowering, double rows, size_t partition_keys) {
    if (partition_keys == 0 || rows < MIN_ROWS_TO_PARTITION) {
        return 1;
    }
    return (uint32_t)MIN(rows / ROWS_PER_BUCKET + BUCKETS_PER_TASK * (double)lowering->parallelism, MAX_BUCKETS);
}

/* Whether a task can begin anywhere, give the same values, and hold nothing in proportion to all the rows. */
static bool can_begin_anywhere(Arena *arena, const Expr *call) {
    if (expr_function(call)->window) {
        return true;
    }
    TypeList types = {0};
    for (size_t at = 0; at < call->children.count; at++) {
        list_push(arena, &types, call->children.items[at]->type);
    }
    const Aggregate *aggregate = aggregate_of(expr_function(call), types.items);
    bool rounds = aggregate->order == ORDER_ROUNDS && call->call.frame.start == BOUND_UNBOUNDED;
    return !call->call.is_distinct && !aggregate->takes_distinct && !rounds &&
           (aggregate->combine || (aggregate->save && !expr_filter(call)));
}

static bool can_be_divided(const Lowering *lowering, const Plan *window) {
    bool can = lowering->shows_only_order;
    for (size_t at = 0; can && at < window->window.calls.count; at++) {
        can = can_begin_anywhere(lowering->arena, expr_unaliased(window->window.calls.items[at]));
    }
    return can;
}

/* A rank limit may leave far fewer rows than the estimate. */
static bool is_better_sorted_together(const Lowering *lowering, const Plan *window) {
    if (lowering->parallelism < 2 || window->window.rank_limit ||
        sort_range_count(lowering, plan_child(window, 0)) < 2) {
        return false;
    }
    if (plan_partition_key_count(window) == 0) {
        return window->window.keys.count > 0 || can_be_divided(lowering, window);
    }
    double partitions = window->window.estimated_partitions;
    return partitions > 0 && partitions < BUCKETS_PER_TASK * (double)lowering->parallelism &&
           plan_child(window, 0)->estimated_rows < INT32_MAX / 4 && can_be_divided(lowering, window);
}

static const Rdd *lower_sorted_together(const Lowering *lowering, const Plan *window, const Rdd *input) {
    Arena *arena = lowering->arena;
    const Plan *source = plan_child(window, 0);
    uint32_t count = sort_range_count(lowering, source);
    if (window->window.keys.count > 0) {
        Lowering below = *lowering;
        below.shows_only_order = true;
        Plan sort = *plan_sort(arena, source, window->window.keys, false);
        sort.estimated_rows = source->estimated_rows;
        input = sort_in_ranges(&below, &sort, input, count);
    }
    Dependency held = {.kind = DEPENDENCY_NARROW, .parent = input, .rule = NARROW_ALL};
    held.stage =
        stage_new(arena, input, &window_order_sink, lower_parameters(lowering, window), input->partition_count + 1);
    DependencyList dependencies = dependency_list(arena, held);
    list_push(arena, &dependencies, dependency_broadcast(held.stage));
    return lower_rdd(lowering, &window_part_rdd, window, can_be_divided(lowering, window) ? count : 1, dependencies);
}

const Rdd *lower_window(const Lowering *lowering, const Plan *plan, const Rdd *input, Error *err) {
    Arena *arena = lowering->arena;
    const Plan *source = plan_child(plan, 0);
    size_t partition_keys = plan_partition_key_count(plan);
    bool is_partitioned =
        is_partitioned_by(source, (ExprList){.items = plan->window.keys.items, .count = partition_keys});
    uint32_t buckets = choose_bucket_count(lowering, source->estimated_rows, partition_keys);
    /* The first pass gathers the expressions to compute, and the second puts their columns in their place. */
    Plan window = *plan;
    Inputs inputs = {.arena = arena};
    if (!map_inputs(&window, &inputs, err)) {
        return NULL;
    }
    input = lower_with_columns(lowering, &source, input, inputs.values, &inputs.columns);
    window.children = PLAN_LIST(arena, source);
    if (!map_inputs(&window, &inputs, err)) {
        return NULL;
    }
    input = lower_window_limit(lowering, &window, input);
    if (!is_partitioned && input->partition_count > 0 && is_better_sorted_together(lowering, &window)) {
        return lower_sorted_together(lowering, &window, input);
    }
    if (is_partitioned || (buckets == 1 && input->partition_count == 1)) {
        return lower_map(lowering, &window_rdd, &window, input);
    }
    Stage *stage =
        buckets == 1
            ? stage_new(arena, input, &materialize_sink, NULL, 1)
            : lower_hash_partition(lowering, source, input,
                                   (ExprList){.items = window.window.keys.items, .count = partition_keys}, buckets);
    return lower_rdd(lowering, &window_rdd, &window, buckets, dependency_list(arena, dependency_wide(stage)));
}
