/* The window operator. Rows are shuffled into buckets by the hash of their partition keys, and each bucket is sorted:
 *
 *     input -narrow- keys and arguments -narrow- bucket number => [shuffle] -wide- window
 *
 * A window over the output of another, whose partition keys are among its own, needs no shuffle. */
#include "function/aggregate/window.h"
#include "eval/eval.h"
#include "exec/lower.h"
#include "exec/window/call.h"
#include "function/aggregate/picks.h"
#include "rdd/materialize.h"

enum { ROWS_PER_BUCKET = 1 << 17, MIN_ROWS_TO_PARTITION = 1 << 13, MAX_BUCKETS = 256 };

WindowInput window_input(const WindowCall *call, const Expr *expr) {
    ASSERT(expr->kind == EXPR_LITERAL || expr->kind == EXPR_COLUMN);
    return expr->kind == EXPR_LITERAL
               ? (WindowInput){.constant = expr_value(expr)}
               : (WindowInput){.column = expr_find_column(plan_child(call->window, 0)->output, expr->id)};
}

const Vector *window_take(WindowCall *call, Arena *scratch, WindowInput input, RowSet positions, Error *err) {
    return input.constant ? vector_repeat(scratch, input.constant, 0, positions.count)
                          : window_rows_take(call->rows, scratch, input.column, positions, err);
}

const Vector *window_take_some(WindowCall *call, const Expr *expr, uint32_t *positions, uint32_t count, Error *err) {
    uint32_t first = 0;
    while (first < count && positions[first] == NO_POSITION) {
        first++;
    }
    if (first == count) {
        return vector_repeat(call->scratch, value_null(call->scratch, expr->type), 0, count);
    }
    uint64_t *found = ARENA_ARRAY(call->scratch, uint64_t, bitmap_words(count));
    bool found_all = true;
    /* A row with no position repeats the one before, so that the positions stay valid, and is made NULL below. */
    for (uint32_t row = 0, last = positions[first]; row < count; row++) {
        bool is_found = positions[row] != NO_POSITION;
        found[row / 64] |= (uint64_t)is_found << (row % 64);
        found_all &= is_found;
        positions[row] = last = is_found ? positions[row] : last;
    }
    const Vector *values = window_take(call, call->scratch, window_input(call, expr),
                                       (RowSet){.rows = positions, .first = 0, .count = count}, err);
    if (!values || found_all) {
        return values;
    }
    Vector *result = vector_gather(call->scratch, values, (Selection){.rows = NULL, .count = count});
    for (size_t word = 0; result->validity && word < bitmap_words(count); word++) {
        found[word] &= result->validity[word];
    }
    result->validity = found;
    return result;
}

static WindowMethod *choose_method(Arena *arena, const Expr *expr) {
    const Function *function = expr_function(expr);
    if (function->window) {
        return window_kind_ranks(function->window->kind) ? window_rank : window_value;
    }
    TypeList types = {0};
    for (size_t at = 0; at < expr->children.count; at++) {
        list_push(arena, &types, expr->children.items[at]->type);
    }
    if (!aggregate_of(function, types.items)->save || expr_filter(expr) || expr->call.is_distinct ||
        function->variant == PICK_ONLY) {
        return window_aggregate;
    }
    return function->variant == PICK_FIRST || function->variant == PICK_LAST ? window_value : window_extreme;
}

static bool needs_peers(const Expr *expr) {
    const WindowFunction *function = expr_function(expr)->window;
    if (function && function->kind != WINDOW_NTH_VALUE) {
        return function->kind >= WINDOW_RANK && function->kind <= WINDOW_CUME_DIST;
    }
    return expr->call.frame.by_range &&
           (expr->call.frame.start != BOUND_UNBOUNDED || expr->call.frame.end != BOUND_UNBOUNDED);
}

/* Moves on to the next span. The last row of the one before says which run is under way. */
static void find_runs(const uint64_t *marks, uint32_t first, uint32_t count, Stretches *runs) {
    uint32_t start = first ? runs->starts[BATCH_ROWS - 1] : 0, end = first ? runs->ends[BATCH_ROWS - 1] : 0;
    for (uint32_t row = 0; row < count; row++) {
        start = bitmap_get(marks, first + row) ? first + row : start;
        runs->starts[row] = start;
    }
    end = end >= first + count ? end : bitmap_next(marks, first + count);
    for (uint32_t row = count; row-- > 0;) {
        runs->ends[row] = end;
        end = bitmap_get(marks, first + row) ? first + row : end;
    }
}

static bool compute_span(const Plan *plan, WindowCall *calls, const WindowSpan *span, Batch *batch, Error *err) {
    Arena *scratch = calls->scratch;
    size_t kept = plan->output.count - plan->window.calls.count;
    *batch = batch_new(scratch, plan->output.count, span->count);
    for (size_t at = 0; at < batch->column_count; at++) {
        WindowCall *call = at < kept ? NULL : &calls[at - kept];
        batch->columns[at] =
            call ? call->method(call, span, err)
                 : window_rows_take(calls->rows, scratch, at,
                                    (RowSet){.rows = NULL, .first = span->first, .count = span->count}, err);
        if (!batch->columns[at]) {
            return call && error_at(err, call->expr->origin);
        }
    }
    return true;
}

static bool compute_bucket(Operator *self, uint32_t partition, Arena *arena, Consumer *out, Error *err) {
    const Plan *plan = self->rdd->parameters;
    bool with_peers = false;
    for (size_t at = 0; at < plan->window.calls.count; at++) {
        with_peers |= needs_peers(expr_unaliased(plan->window.calls.items[at]));
    }
    WindowRows *rows = window_rows_read(self, partition, plan, with_peers, arena, err);
    if (!rows) {
        return false;
    }
    Arena *scratch = arena_child(arena);
    WindowCall *calls = ARENA_ARRAY(arena, WindowCall, plan->window.calls.count);
    for (size_t at = 0; at < plan->window.calls.count; at++) {
        const Expr *expr = expr_unaliased(plan->window.calls.items[at]);
        calls[at] = (WindowCall){.expr = expr,
                                 .window = plan,
                                 .rows = rows,
                                 .cancel = self->task->cancel,
                                 .arena = arena,
                                 .scratch = scratch,
                                 .method = choose_method(arena, expr)};
    }
    WindowSpan *span = arena_allocate(arena, sizeof(*span));
    for (span->first = 0; span->first < rows->count && !self->task->partition_satisfied; span->first += span->count) {
        arena_reset(scratch);
        span->count = MIN(rows->count - span->first, BATCH_ROWS);
        find_runs(rows->partition_starts, span->first, span->count, &span->partitions);
        if (with_peers) {
            find_runs(rows->peer_starts, span->first, span->count, &span->peers);
        }
        Batch batch;
        if (!compute_span(plan, calls, span, &batch, err) || !task_push(self->task, scratch, &batch, out, err)) {
            return false;
        }
    }
    return true;
}

static bool window_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Arena *arena = arena_child(self->arena);
    bool ok = compute_bucket(self, partition, arena, out, err);
    arena_free(arena);
    return ok;
}

const RddKind window_rdd = {.name = "window", .codec = &plan_parameters, .compute = window_compute};

/* ---- Lowering ---- */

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
    return (uint32_t)MIN(rows / ROWS_PER_BUCKET + 4.0 * (double)lowering->parallelism, MAX_BUCKETS);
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
