/* The window operator: its calls, computed for one span of the sorted rows after another. */
#include "function/aggregate/window.h"
#include "base/os/simd.h"
#include "exec/lower.h"
#include "exec/window/call.h"
#include "function/aggregate/picks.h"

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

/* What one task computes over one WindowRows. */
typedef struct Windowing {
    const Plan *plan;
    Task *task;
    WindowRows *rows;
    WindowCall *calls;
    Arena *scratch;
    WindowSpan span; /* the last */
} Windowing;

static Windowing *windowing_new(Operator *self, Arena *arena, WindowRows *rows) {
    const Plan *plan = self->rdd->parameters;
    Windowing *windowing = ARENA_NEW(arena, Windowing);
    windowing->plan = plan;
    windowing->task = self->task;
    windowing->rows = rows;
    windowing->calls = ARENA_ARRAY(arena, WindowCall, plan->window.calls.count);
    windowing->scratch = arena_child(arena);
    for (size_t at = 0; at < plan->window.calls.count; at++) {
        const Expr *expr = expr_unaliased(plan->window.calls.items[at]);
        windowing->calls[at] = (WindowCall){.expr = expr,
                                            .window = plan,
                                            .rows = rows,
                                            .cancel = self->task->cancel,
                                            .arena = arena,
                                            .scratch = windowing->scratch,
                                            .method = choose_method(arena, expr)};
    }
    return windowing;
}

/* Up to 64 rows, whose marks are the low bits of `marks`. `start` and `end` are those of the runs at either side. */
static ALWAYS_INLINE void fill_runs(uint64_t marks, uint32_t first, uint32_t count, uint32_t start, uint32_t end,
                                    uint32_t *restrict starts, uint32_t *restrict ends) {
    if (!marks) {
        for (uint32_t row = 0; row < count; row++) {
            starts[row] = start;
            ends[row] = end;
        }
        return;
    }
    for (uint32_t row = 0; row < count; row++) {
        uint64_t up_to = marks << (63 - row), after = marks >> row >> 1;
        uint32_t has_start = -(uint32_t)(up_to != 0), has_end = -(uint32_t)(after != 0);
        uint32_t own_start = first + row - (uint32_t)__builtin_clzll(up_to | 1);
        uint32_t own_end = first + row + 64 - (uint32_t)__builtin_clzll((after & -after) | 1);
        starts[row] = (own_start & has_start) | (start & ~has_start);
        ends[row] = (own_end & has_end) | (end & ~has_end);
    }
}

/* The run of each row of the span. `runs` still has those of the `last_count` rows of the span before, which saves
 * searching a long run again. */
static ALWAYS_INLINE void find_runs_body(const uint64_t *marks, const WindowSpan *span, uint32_t last_count,
                                         Stretches *runs) {
    uint32_t start = last_count ? runs->starts[last_count - 1] : 0, end = last_count ? runs->ends[last_count - 1] : 0;
    start = end > span->first ? start : bitmap_previous(marks, span->first);
    for (uint32_t done = 0, count; done < span->count; done += count) {
        uint32_t first = span->first + done;
        count = MIN(span->count - done, 64 - first % 64);
        end = end >= first + count ? end : bitmap_next(marks, first + count);
        uint64_t word = marks[first / 64] >> first % 64 & UINT64_MAX >> (64 - count);
        fill_runs(word, first, count, start, end, runs->starts + done, runs->ends + done);
        start = runs->starts[done + count - 1];
    }
}
SIMD_WIDE_PROCEDURE(find_runs, (const uint64_t *marks, const WindowSpan *span, uint32_t last_count, Stretches *runs),
                    (marks, span, last_count, runs))

/* Has each call compute more where it has nothing left, and lowers `*count` to the rows that all have results for. */
static bool compute_calls(Windowing *windowing, uint32_t given, uint32_t *count, Error *err) {
    for (size_t at = 0; at < windowing->plan->window.calls.count; at++) {
        WindowCall *call = &windowing->calls[at];
        if (given == 0 || given == call->given + call->results->count) {
            call->given = given;
            call->results = call->method(call, &windowing->span, err);
            if (!call->results) {
                return error_at(err, call->expr->origin);
            }
        }
        *count = MIN(*count, call->given + call->results->count - given);
    }
    return true;
}

static bool push_span(Windowing *windowing, Consumer *out, Error *err) {
    const Plan *plan = windowing->plan;
    const WindowSpan *span = &windowing->span;
    Arena *scratch = windowing->scratch;
    size_t kept = plan->output.count - plan->window.calls.count;
    for (uint32_t given = 0, count; given < span->count && !windowing->task->partition_satisfied; given += count) {
        count = span->count - given;
        if (!compute_calls(windowing, given, &count, err)) {
            return false;
        }
        Batch batch = batch_new(scratch, plan->output.count, count);
        for (size_t at = 0; at < kept; at++) {
            RowSet positions = {.first = span->first + given, .count = count};
            batch.columns[at] = window_rows_take(windowing->rows, scratch, at, positions, err);
            if (!batch.columns[at]) {
                return false;
            }
        }
        for (size_t at = kept; at < batch.column_count; at++) {
            const WindowCall *call = &windowing->calls[at - kept];
            batch.columns[at] = vector_slice(scratch, call->results, given - call->given, count);
        }
        if (!task_push(windowing->task, scratch, &batch, out, err)) {
            return false;
        }
    }
    return true;
}

/* The positions from `first` up to `end`, which lie past all that have been computed. */
static bool push_spans(Windowing *windowing, uint32_t first, uint32_t end, Consumer *out, Error *err) {
    const WindowOutline *outline = &windowing->rows->outline;
    WindowSpan *span = &windowing->span;
    for (; first < end && !windowing->task->partition_satisfied; first += span->count) {
        arena_reset(windowing->scratch);
        uint32_t last_count = span->count;
        span->first = first;
        span->count = MIN(end - first, window_rows_step(windowing->rows));
        find_runs(outline->partition_starts, span, last_count, &span->partitions);
        if (outline->peer_starts) {
            find_runs(outline->peer_starts, span, last_count, &span->peers);
        }
        if (!push_span(windowing, out, err)) {
            return false;
        }
    }
    return true;
}

static bool window_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Arena *arena = arena_child(self->arena);
    WindowRows *rows = window_rows_read(self, partition, self->rdd->parameters, arena, err);
    bool ok = rows && push_spans(windowing_new(self, arena, rows), 0, rows->outline.count, out, err);
    arena_free(arena);
    return ok;
}

const RddKind window_rdd = {.name = "window", .codec = &plan_parameters, .compute = window_compute};

/* ---- A part of the rows that all tasks share. See shared_order.c. ---- */

typedef struct SharedWindowing {
    Arena *arena;
    Windowing *windowing; /* goes on from one partition to the next, so a task catches up with each row only once */
} SharedWindowing;

static void begin_anew(Operator *self, SharedWindowing *shared) {
    arena_reset(shared->arena);
    BlockList blocks = {0};
    for (uint32_t bucket = 0; bucket < self->rdd->dependencies.items[0].parent->partition_count; bucket++) {
        list_append(shared->arena, &blocks, operator_bucket(self, 0, bucket));
    }
    WindowRows *rows = window_rows_of_blocks(shared->arena, operator_broadcast(self, 1), blocks);
    shared->windowing = windowing_new(self, shared->arena, rows);
}

/* Parts begin at multiples of BATCH_ROWS, where the spans of one undivided window would. */
static uint32_t part_start(const Operator *self, uint32_t partition) {
    uint64_t count = ((const WindowOutline *)operator_broadcast(self, 1))->count;
    return (uint32_t)MIN(round_up(count * partition / self->rdd->partition_count, BATCH_ROWS), count);
}

static bool part_open(Operator *self, UNUSED Error *err) {
    SharedWindowing *shared = self->state = ARENA_NEW(self->arena, SharedWindowing);
    shared->arena = arena_child(self->arena);
    return true;
}

static bool part_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    SharedWindowing *shared = self->state;
    uint32_t first = part_start(self, partition);
    if (!shared->windowing || first < shared->windowing->span.first + shared->windowing->span.count) {
        begin_anew(self, shared);
    }
    return push_spans(shared->windowing, first, part_start(self, partition + 1), out, err);
}

const RddKind window_part_rdd = {
    .name = "part of a window", .codec = &plan_parameters, .open = part_open, .compute = part_compute};
