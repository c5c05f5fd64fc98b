/* row_lists.c: a sort through a bitmap, and a union-find over positions. */
#include "exec/join/search/row_lists.h"

enum { FEW_ROWS = 8 };

static void insertion_sort(uint32_t *rows, uint32_t count) {
    for (uint32_t next = 1; next < count; next++) {
        uint32_t row = rows[next], at = next;
        for (; at > 0 && rows[at - 1] > row; at--) {
            rows[at] = rows[at - 1];
        }
        rows[at] = row;
    }
}

void row_sorter_sort(RowSorter *sorter, uint32_t *rows, uint32_t count) {
    if (count <= FEW_ROWS) {
        insertion_sort(rows, count);
        return;
    }
    if (!sorter->bits) {
        sorter->bits = ARENA_ARRAY(sorter->arena, uint64_t, bitmap_words(sorter->row_count));
    }
    uint32_t least = UINT32_MAX;
    for (uint32_t at = 0; at < count; at++) {
        bitmap_set(sorter->bits, rows[at]);
        least = MIN(least, rows[at]);
    }
    for (uint32_t word = least / 64, written = 0; written < count; word++) {
        for (uint64_t bits = sorter->bits[word]; bits; bits &= bits - 1) {
            rows[written++] = word * 64 + (uint32_t)__builtin_ctzll(bits);
        }
        sorter->bits[word] = 0;
    }
}

bool unseen_positions_reserve(UnseenPositions *unseen, Arena *arena, uint32_t count, Error *err) {
    if (unseen->skips) {
        return true;
    }
    unseen->skips = arena_try(arena, (size_t)count + 1, sizeof(uint32_t), err);
    return unseen->skips && memset(unseen->skips, 0, ((size_t)count + 1) * sizeof(uint32_t));
}

bool unseen_positions_take(UnseenPositions *unseen, Arena *arena, Selection order, Candidates *found, uint32_t *list,
                           Error *err) {
    if (!unseen_positions_reserve(unseen, arena, order.count, err)) {
        return false;
    }
    uint32_t stretch_count = found->count, used = 0;
    found->count = 0;
    for (uint32_t at = 0; at < stretch_count; at++) {
        uint32_t first = used, position = found->next[at];
        while ((position = unseen_positions_next(unseen, position)) < found->end[at]) {
            list[used++] = order.rows[position];
            unseen->skips[position] = 1;
        }
        candidates_add(found, found->rows[at], first, used);
    }
    return true;
}
