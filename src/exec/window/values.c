/* lead, lag, nth_value, first and last. Each counts a number of rows on from an anchor, and reads the row that it comes
 * to if that is within bounds. With IGNORE NULLS it counts only the rows that have a value. */
#include "exec/window/call.h"
#include "function/aggregate/picks.h"
#include "function/aggregate/window.h"
#include "vector/builder.h"

/* Two cursors over the positions that have a value. */
typedef struct Present {
    uint64_t *marks;
    uint32_t total;
    uint32_t anchor;
    uint32_t before_anchor; /* how many lie before it */
    uint32_t target;
    uint32_t before_target;
} Present;

static Present *find_present(WindowCall *call, const Expr *value, Error *err) {
    WindowRows *rows = call->rows;
    Present *present = ARENA_NEW(call->arena, Present);
    present->marks = window_rows_new_marks(call->arena, rows->outline.count, err);
    Arena *scratch = arena_child(call->scratch);
    for (uint32_t first = 0; present->marks && first < rows->outline.count; first += window_rows_step(rows)) {
        RowSet piece = window_rows_from(rows, first);
        const Vector *values = window_take(call, scratch, window_input(call, value), piece, err);
        if (!values) {
            return NULL;
        }
        for (uint32_t row = 0; row < piece.count; row++) {
            uint64_t has_value = vector_is_valid(values, row);
            present->marks[(first + row) / 64] |= has_value << ((first + row) % 64);
            present->total += (uint32_t)has_value;
        }
        arena_reset(scratch);
    }
    if (!present->marks) {
        return NULL;
    }
    present->target = bitmap_next(present->marks, 0);
    return present;
}

/* Neither the anchor nor the answer ever moves back. A negative answer is none. */
static int64_t count_present(Present *present, uint32_t anchor, int64_t steps) {
    for (; present->anchor < anchor; present->anchor++) {
        present->before_anchor += bitmap_get(present->marks, present->anchor);
    }
    int64_t wanted = present->before_anchor + steps;
    if (wanted < 0 || wanted >= present->total) {
        return -1;
    }
    for (; present->before_target < wanted; present->before_target++) {
        present->target = bitmap_next(present->marks, present->target + 1);
    }
    return present->target;
}

typedef struct ValueWalk {
    const uint32_t *anchors;
    int64_t steps;
    const Stretches *bounds;
    bool skips_nulls;
} ValueWalk;

static int64_t integer_argument(ExprList arguments, size_t index, int64_t absent) {
    return index < arguments.count ? (int64_t)vector_integer_at(expr_value(arguments.items[index]), 0) : absent;
}

static ValueWalk offset_walk(WindowCall *call, const WindowSpan *span) {
    int64_t offset = integer_argument(expr_window_arguments(call->expr), 1, 1);
    offset = expr_function(call->expr)->window->kind == WINDOW_LAG ? -offset : offset;
    uint32_t *anchors = arena_allocate(call->scratch, span->count * sizeof(*anchors));
    for (uint32_t row = 0; row < span->count; row++) {
        anchors[row] = span->first + row + (offset > 0);
    }
    return (ValueWalk){.anchors = anchors,
                       .steps = offset - (offset > 0),
                       .bounds = &span->partitions,
                       .skips_nulls = call->expr->call.ignore_nulls && offset != 0};
}

static ValueWalk frame_walk(const Expr *expr, const Stretches *frames) {
    int64_t second = integer_argument(expr_window_arguments(expr), 1, 0);
    if (expr_function(expr)->window) {
        return (ValueWalk){
            .anchors = frames->starts, .steps = second - 1, .bounds = frames, .skips_nulls = expr->call.ignore_nulls};
    }
    bool is_last = expr_function(expr)->variant == PICK_LAST;
    return (ValueWalk){.anchors = is_last ? frames->ends : frames->starts,
                       .steps = -is_last,
                       .bounds = frames,
                       .skips_nulls = second || expr->call.ignore_nulls};
}

static const Vector *take_or_default(WindowCall *call, const WindowSpan *span, uint32_t *positions, Error *err) {
    ExprList arguments = expr_window_arguments(call->expr);
    uint32_t *choices = arena_allocate(call->scratch, span->count * sizeof(*choices));
    uint32_t *missing = arena_allocate(call->scratch, span->count * sizeof(*missing)), missing_count = 0;
    for (uint32_t row = 0; row < span->count; row++) {
        missing[missing_count] = span->first + row;
        choices[row] = positions[row] == NO_POSITION ? span->count + missing_count++ : row;
    }
    const Vector *values = window_take_some(call, arguments.items[0], positions, span->count, err);
    if (!values || missing_count == 0) {
        return values;
    }
    const Vector *defaults = window_take(call, call->scratch, window_input(call, arguments.items[2]),
                                         (RowSet){.rows = missing, .first = 0, .count = missing_count}, err);
    VectorBuilder *both = builder_new(call->scratch, call->expr->type);
    if (!defaults || !builder_append_range(both, values, 0, span->count, err) ||
        !builder_append_range(both, defaults, 0, missing_count, err)) {
        return NULL;
    }
    return vector_select(call->scratch, builder_vector(both), (Selection){.rows = choices, .count = span->count});
}

const Vector *window_value(WindowCall *call, const WindowSpan *span, Error *err) {
    const WindowFunction *function = expr_function(call->expr)->window;
    ExprList arguments = expr_window_arguments(call->expr);
    bool has_frame = !function || function->kind == WINDOW_NTH_VALUE;
    const Stretches *frames = has_frame ? window_frames(call, span, err) : NULL;
    if (has_frame && !frames) {
        return NULL;
    }
    ValueWalk walk = has_frame ? frame_walk(call->expr, frames) : offset_walk(call, span);
    if (walk.skips_nulls && !call->state && !(call->state = find_present(call, arguments.items[0], err))) {
        return NULL;
    }
    uint32_t *positions = arena_allocate(call->scratch, span->count * sizeof(*positions));
    for (uint32_t row = 0; row < span->count; row++) {
        int64_t at = walk.skips_nulls ? count_present(call->state, walk.anchors[row], walk.steps)
                                      : walk.anchors[row] + walk.steps;
        positions[row] = at >= walk.bounds->starts[row] && at < walk.bounds->ends[row] ? (uint32_t)at : NO_POSITION;
    }
    return arguments.count == 3 ? take_or_default(call, span, positions, err)
                                : window_take_some(call, arguments.items[0], positions, span->count, err);
}
