/* boundaries.c: comparing each row's keys with those of the row before. */
#include "exec/window/boundaries.h"

#include "exec/sort/row_order.h"
#include "function/aggregate/window.h"
#include "vector/compare.h"
#include "vector/mask.h"
#include "vector/weight.h"

static bool call_needs_peers(const Expr *expr) {
    const WindowFunction *function = expr_function(expr)->window;
    if (function && function->kind != WINDOW_NTH_VALUE) {
        return function->kind >= WINDOW_RANK && function->kind <= WINDOW_CUME_DIST;
    }
    return expr->call.frame.by_range &&
           (expr->call.frame.start != BOUND_UNBOUNDED || expr->call.frame.end != BOUND_UNBOUNDED);
}

bool window_needs_peers(const Plan *window) {
    bool needs = false;
    for (size_t at = 0; at < window->window.calls.count; at++) {
        needs |= call_needs_peers(expr_unaliased(window->window.calls.items[at]));
    }
    return needs;
}

Boundaries *boundaries_new(Arena *arena, const Plan *window) {
    Boundaries *boundaries = ARENA_NEW(arena, Boundaries);
    bool with_peers = window_needs_peers(window);
    size_t key_count = with_peers ? window->window.keys.count : plan_partition_key_count(window);
    *boundaries = (Boundaries){.window = window,
                               .key_count = key_count,
                               .with_peers = with_peers,
                               .first_keys = ARENA_ARRAY(arena, const Vector *, key_count),
                               .last_keys = ARENA_ARRAY(arena, const Vector *, key_count),
                               .arena = arena,
                               .last_arena = arena_child(arena)};
    growable_init(&boundaries->partition_starts, arena);
    growable_init(&boundaries->peer_starts, arena);
    return boundaries;
}

/* Marks the positions at which a row is not the `same` as the one before. */
static bool mark_changes(Growable *marks, uint32_t first, uint32_t count, const uint8_t *same, Error *err) {
    if (!growable_zero_to(marks, bitmap_words((size_t)first + count + 1) * sizeof(uint64_t), err)) {
        return false;
    }
    uint64_t words[BATCH_ROWS / 64];
    mask_from_bytes(words, same, count);
    for (size_t word = 0; word < bitmap_words(count); word++) {
        bitmap_add_word(marks->data, first + word * 64, ~words[word] & UINT64_MAX >> (64 - MIN(count - word * 64, 64)));
    }
    return true;
}

static void compare_key(Boundaries *boundaries, size_t key, const Vector *values, Arena *next_arena, uint8_t *same) {
    Arena *scratch = boundaries->last_arena;
    uint32_t last = values->count - 1;
    values = vector_flatten(scratch, values);
    if (boundaries->count == 0) {
        boundaries->first_keys[key] = vector_copy(boundaries->arena, vector_slice(scratch, values, 0, 1));
    }
    same[0] = same[0] && vector_rows_equal(values, 0, boundaries->last_keys[key], 0);
    vector_match(values, NULL, vector_slice(scratch, values, 1, last), NULL, last, same + 1);
    boundaries->last_keys[key] = vector_copy(next_arena, vector_slice(scratch, values, last, 1));
}

/* A few calls do not count, so that they have whole batches under any budget. */
static size_t calls_weight(const Plan *window) {
    enum { FEW_CALLS = 8, CALL_BYTES_FOR_A_ROW = 128 };
    return (MAX(window->window.calls.count, FEW_CALLS) - FEW_CALLS) * CALL_BYTES_FOR_A_ROW;
}

bool boundaries_add(Boundaries *boundaries, const Batch *batch, Error *err) {
    const Plan *window = boundaries->window;
    if (batch->rows > INT32_MAX - boundaries->count) {
        return error_limit(err, "The number of rows in a window's partition", INT32_MAX);
    }
    const OrderKey *keys =
        order_keys(boundaries->last_arena, window->window.keys, plan_child(window, 0)->output, batch);
    Arena *next_arena = arena_child(boundaries->arena);
    uint8_t same[BATCH_ROWS];
    memset(same, 1, batch->rows);
    same[0] = boundaries->count > 0;
    size_t key = 0;
    for (; key < plan_partition_key_count(window); key++) {
        compare_key(boundaries, key, keys[key].values, next_arena, same);
    }
    bool ok = mark_changes(&boundaries->partition_starts, boundaries->count, batch->rows, same, err);
    for (; key < boundaries->key_count; key++) {
        compare_key(boundaries, key, keys[key].values, next_arena, same);
    }
    ok = ok &&
         (!boundaries->with_peers || mark_changes(&boundaries->peer_starts, boundaries->count, batch->rows, same, err));
    arena_free(boundaries->last_arena);
    boundaries->last_arena = next_arena;
    boundaries->count += batch->rows;
    boundaries->heaviest_row = MAX(boundaries->heaviest_row, batch_weight(batch) / batch->rows + calls_weight(window));
    return ok;
}
