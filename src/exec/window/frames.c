/* Where each row's frame begins and ends. */
#include "exec/window/call.h"

/* Walks the sort key to find one bound of a RANGE frame. */
typedef struct KeyCursor {
    uint32_t at;
    uint32_t first;     /* the position of keys[0] */
    const Vector *keys; /* FLAT, or NULL before the first are loaded */
    Arena *arena;
} KeyCursor;

struct FrameCursors {
    KeyCursor sides[2];
};

static bool load_keys(WindowCall *call, KeyCursor *cursor, const Expr *key, uint32_t first, Error *err) {
    arena_reset(cursor->arena);
    RowSet piece = window_rows_from(call->rows, first);
    const Vector *keys = window_take(call, cursor->arena, window_input(call, key->children.items[0]), piece, err);
    cursor->first = first;
    cursor->keys = keys ? vector_flatten(cursor->arena, keys) : NULL;
    return keys;
}

static KeyCursor *key_cursor(WindowCall *call, bool is_end) {
    if (!call->cursors) {
        call->cursors = ARENA_NEW(call->arena, FrameCursors);
        call->cursors->sides[0].arena = arena_child(call->arena);
        call->cursors->sides[1].arena = arena_child(call->arena);
    }
    return &call->cursors->sides[is_end];
}

/* A frame starts at the first key that does not sort before its bound, and ends at the first that sorts after it. */
static bool seek_by_range(WindowCall *call, const WindowSpan *span, const Expr *offset, bool is_end, uint32_t *found,
                          Error *err) {
    const Expr *key = call->window->window.keys.items[call->window->window.keys.count - 1];
    KeyCursor *cursor = key_cursor(call, is_end);
    const Vector *bounds = window_take(call, call->scratch, window_input(call, offset),
                                       (RowSet){.rows = NULL, .first = span->first, .count = span->count}, err);
    if (!bounds) {
        return false;
    }
    bounds = vector_flatten(call->scratch, bounds);
    int direction = key->sort_key.descending ? -1 : 1, null_order = key->sort_key.nulls_first ? -1 : 1;
    uint32_t at = cursor->at;
    for (uint32_t row = 0; row < span->count; row++) {
        if (!vector_is_valid(bounds, row)) {
            found[row] = at = MAX(at, is_end ? span->peers.ends[row] : span->peers.starts[row]);
            continue;
        }
        for (at = MAX(at, span->partitions.starts[row]); at < span->partitions.ends[row]; at++) {
            if ((!cursor->keys || at - cursor->first >= cursor->keys->count) &&
                !load_keys(call, cursor, key, at, err)) {
                return false;
            }
            size_t slot = at - cursor->first;
            int order = vector_is_valid(cursor->keys, slot)
                            ? direction * window_compare(cursor->keys, slot, bounds, row)
                            : null_order;
            if (order >= is_end) {
                break;
            }
        }
        found[row] = at;
    }
    cursor->at = at;
    return true;
}

static void step_by_rows(const WindowSpan *span, int64_t offset, uint32_t *found) {
    for (uint32_t row = 0; row < span->count; row++) {
        int64_t at = (int64_t)span->first + row + offset;
        found[row] = (uint32_t)MIN(MAX(at, (int64_t)span->partitions.starts[row]), (int64_t)span->partitions.ends[row]);
    }
}

static bool find_side(WindowCall *call, const WindowSpan *span, bool is_end, uint32_t *found, Error *err) {
    WindowFrame frame = call->expr->call.frame;
    FrameBound bound = is_end ? frame.end : frame.start;
    const Expr *offset = is_end ? expr_frame_end(call->expr) : expr_frame_start(call->expr);
    if (bound == BOUND_UNBOUNDED || (bound == BOUND_CURRENT_ROW && frame.by_range)) {
        const Stretches *source = bound == BOUND_UNBOUNDED ? &span->partitions : &span->peers;
        memcpy(found, is_end ? source->ends : source->starts, span->count * sizeof(*found));
        return true;
    }
    if (frame.by_range) {
        return seek_by_range(call, span, offset, is_end, found, err);
    }
    Int128 rows = bound == BOUND_OFFSET ? vector_integer_at(expr_value(offset), 0) : 0;
    step_by_rows(span, (int64_t)MIN(MAX(rows, -(Int128)UINT32_MAX), UINT32_MAX) + is_end, found);
    return true;
}

Stretches *window_frames(WindowCall *call, const WindowSpan *span, Error *err) {
    Stretches *frames = arena_allocate(call->scratch, sizeof(*frames));
    if (!find_side(call, span, false, frames->starts, err) || !find_side(call, span, true, frames->ends, err)) {
        return NULL;
    }
    for (uint32_t row = 0; row < span->count; row++) {
        frames->ends[row] = MAX(frames->ends[row], frames->starts[row]);
        ASSERT(frames->starts[row] >= span->partitions.starts[row] && frames->ends[row] <= span->partitions.ends[row]);
    }
    return frames;
}
