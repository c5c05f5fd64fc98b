/* Sorts a bucket of window partitions, and finds where its keys change. */
#include "exec/window_rows.h"

#include "column/compare.h"
#include "column/mask.h"
#include "exec/row_order.h"
#include "exec/whole_partition.h"

uint64_t *window_rows_new_marks(const WindowRows *rows, Arena *arena, Error *err) {
    size_t words = bitmap_words((size_t)rows->count + 1);
    uint64_t *marks = arena_try(arena, words, sizeof(*marks), err);
    if (marks) {
        memset(marks, 0, words * sizeof(*marks));
        bitmap_set(marks, rows->count);
    }
    return marks;
}

const Vector *window_rows_take(WindowRows *rows, Arena *scratch, size_t column, RowSet positions, UNUSED Error *err) {
    Selection chosen = {rows->order + positions.first, positions.count};
    if (positions.rows) {
        uint32_t *numbers = arena_allocate(scratch, positions.count * sizeof(*numbers));
        for (size_t at = 0; at < positions.count; at++) {
            numbers[at] = rows->order[positions.rows[at]];
        }
        chosen.rows = numbers;
    }
    return vector_select(scratch, rows->whole.columns[column], chosen);
}

/* Marks the positions of a piece at which a row is not the `same` as the one before. */
static void mark_changes(uint64_t *marks, uint32_t first, uint32_t count, const uint8_t *same) {
    uint64_t words[BATCH_ROWS / 64];
    mask_from_bytes(words, same, count);
    for (size_t word = 0; word < bitmap_words(count); word++) {
        size_t bits = MIN(count - word * 64, 64);
        marks[first / 64 + word] |= ~words[word] & UINT64_MAX >> (64 - bits);
    }
}

static void find_boundaries(WindowRows *rows, const OrderKey *keys, size_t key_count, size_t partition_keys) {
    uint8_t same[BATCH_ROWS];
    for (uint32_t first = 0; first < rows->count; first += MIN(rows->count - first, BATCH_ROWS)) {
        uint32_t count = MIN(rows->count - first, BATCH_ROWS), skip = first == 0;
        const uint32_t *order = rows->order + first + skip;
        memset(same, 1, count);
        same[0] = !skip;
        for (size_t key = 0; key <= key_count; key++) {
            if (key == partition_keys) {
                mark_changes(rows->partition_starts, first, count, same);
            }
            if (key < (rows->peer_starts ? key_count : partition_keys)) {
                vector_match(keys[key].values, order, keys[key].values, order - 1, count - skip, same + skip);
            }
        }
        if (rows->peer_starts) {
            mark_changes(rows->peer_starts, first, count, same);
        }
    }
}

WindowRows *window_rows_read(Operator *self, uint32_t partition, const Plan *window, bool with_peers, Arena *arena,
                             Error *err) {
    ExprList columns = plan_child(window, 0)->output;
    WindowRows *rows = ARENA_NEW(arena, WindowRows);
    if (!whole_partition_read(self, partition, expr_schema(arena, columns), arena, &rows->whole, err)) {
        return NULL;
    }
    rows->count = rows->whole.rows;
    if (rows->count == 0) {
        return rows;
    }
    const OrderKey *keys = order_keys(arena, window->keys, columns, &rows->whole);
    rows->order = row_order_sort(arena, keys, window->keys.count, rows->count, self->task->cancel, err);
    rows->partition_starts = rows->order ? window_rows_new_marks(rows, arena, err) : NULL;
    if (!rows->partition_starts || (with_peers && !(rows->peer_starts = window_rows_new_marks(rows, arena, err)))) {
        return NULL;
    }
    find_boundaries(rows, keys, window->keys.count, plan_partition_key_count(window));
    return rows;
}
