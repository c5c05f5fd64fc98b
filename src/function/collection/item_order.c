/* item_order.c: each item gets a key of 64 bits in the same order, and the keys are sorted. Where a key does not hold
 * all of its item, the items whose keys are equal are then compared. */
#include "function/collection/item_order.h"

#include "base/os/simd.h"
#include "base/os/system.h"
#include "function/call_check.h"
#include "function/collection/lists.h"

/* Up to this many items are sorted by counting, for each, those that go before it, which needs no branch. */
enum { RUN_SIZE = 16, STRING_KEY_BYTES = 7 };

/* ---- Keys. ---- */

static int64_t double_key(double value) {
    int64_t bits;
    value = isnan(value) ? NAN : value + 0.0; /* the sum turns -0.0 into 0.0 */
    memcpy(&bits, &value, sizeof(bits));
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

/* The first bytes, and then the size, as far as it tells whether there are more. */
static int64_t string_key(const StringView *view) {
    uint64_t head = __builtin_bswap64(str_load_word(view_str(view).data)) & ~(uint64_t)0xff;
    return (int64_t)((head | MIN(view->size, STRING_KEY_BYTES + 1U)) ^ (uint64_t)1 << 63);
}

static int64_t wide_key(Int128 value) {
    Int128 capped = MIN(value, INT64_MAX);
    return (int64_t)MAX(capped, INT64_MIN);
}

#define KEY_EACH(T, key)                                                                                               \
    for (size_t at = 0; at < count; at++) {                                                                            \
        const T *item = (const T *)values + at;                                                                        \
        keys[at] = key;                                                                                                \
    }                                                                                                                  \
    break

/* Returns whether items with equal keys are equal. */
static bool write_keys(const Vector *items, int64_t *restrict keys) {
    const void *values = items->values;
    size_t count = items->count;
    Storage storage = items->type->id == TYPE_CALENDAR ? STORAGE_STRUCT : items->type->storage;
    switch (storage) {
    case STORAGE_INT8: KEY_EACH(int8_t, (int64_t)*item);
    case STORAGE_INT16: KEY_EACH(int16_t, *item);
    case STORAGE_INT32: KEY_EACH(int32_t, *item);
    case STORAGE_INT64: KEY_EACH(int64_t, *item);
    case STORAGE_INT128: KEY_EACH(Int128, wide_key(*item));
    case STORAGE_FLOAT: KEY_EACH(float, double_key(*item));
    case STORAGE_DOUBLE: KEY_EACH(double, double_key(*item));
    case STORAGE_STRING: KEY_EACH(StringView, string_key(item));
    default: memset(keys, 0, count * sizeof(*keys)); break;
    }
    return storage < STORAGE_STRING && storage != STORAGE_INT128;
}

/* ---- Sorting keys, each with the row of its item. ---- */

typedef struct KeyedRows {
    int64_t *keys;
    uint32_t *rows;
} KeyedRows;

static KeyedRows keyed_rows_from(KeyedRows all, size_t first) {
    return (KeyedRows){.keys = all.keys + first, .rows = all.rows + first};
}

/* It reads `lanes` keys, whatever `count` is. */
static ALWAYS_INLINE void rank_lanes(KeyedRows from, KeyedRows to, int64_t count, int64_t lanes) {
    int64_t ranks[RUN_SIZE] = {0};
    for (int64_t other = 0; other < count; other++) {
        int64_t key = from.keys[other];
        for (int64_t lane = 0; lane < lanes; lane++) {
            ranks[lane] += (key < from.keys[lane]) | ((key == from.keys[lane]) & (other < lane));
        }
    }
    for (int64_t at = 0; at < count; at++) {
        to.keys[ranks[at]] = from.keys[at];
        to.rows[ranks[at]] = from.rows[at];
    }
}

static ALWAYS_INLINE void sort_runs_body(KeyedRows from, KeyedRows to, size_t count) {
    if (count <= RUN_SIZE / 2) {
        rank_lanes(from, to, (int64_t)count, RUN_SIZE / 2);
        return;
    }
    for (size_t first = 0; first < count; first += RUN_SIZE) {
        size_t size = MIN(count - first, (size_t)RUN_SIZE);
        rank_lanes(keyed_rows_from(from, first), keyed_rows_from(to, first), (int64_t)size, RUN_SIZE);
    }
}
SIMD_WIDE_PROCEDURE(sort_runs, (KeyedRows from, KeyedRows to, size_t count), (from, to, count))

static void merge_runs(KeyedRows from, KeyedRows to, size_t middle, size_t end) {
    size_t left = 0, right = middle, next = 0;
    for (; left < middle && right < end; next++) {
        size_t takes_right = from.keys[right] < from.keys[left];
        size_t taken = left + ((right - left) & -takes_right);
        to.keys[next] = from.keys[taken];
        to.rows[next] = from.rows[taken];
        right += takes_right;
        left += !takes_right;
    }
    size_t rest = left < middle ? left : right;
    memcpy(to.keys + next, from.keys + rest, (end - next) * sizeof(*to.keys));
    memcpy(to.rows + next, from.rows + rest, (end - next) * sizeof(*to.rows));
}

/* It overwrites `from`. */
static bool sort_keys(const Call *call, KeyedRows from, KeyedRows to, size_t count, Error *err) {
    sort_runs(from, to, count);
    KeyedRows sorted = to, spare = from;
    for (size_t width = RUN_SIZE; width < count; width *= 2) {
        for (size_t first = 0; first < count; first += 2 * width) {
            merge_runs(keyed_rows_from(sorted, first), keyed_rows_from(spare, first), MIN(width, count - first),
                       MIN(2 * width, count - first));
        }
        KeyedRows merged = spare;
        spare = sorted;
        sorted = merged;
        if (!call_check(call, err)) {
            return false;
        }
    }
    if (sorted.keys != to.keys) {
        memcpy(to.keys, sorted.keys, count * sizeof(*to.keys));
        memcpy(to.rows, sorted.rows, count * sizeof(*to.rows));
    }
    return true;
}

/* ---- Lists. ---- */

typedef struct ListSort {
    const Vector *items;
    KeyedRows given, sorted; /* for all items */
    bool keys_are_whole;
    int direction; /* of the list at hand: 1 or -1 */
} ListSort;

static int compare_items(const void *a_row, const void *b_row, void *context) {
    const ListSort *sort = context;
    uint32_t a = *(const uint32_t *)a_row, b = *(const uint32_t *)b_row;
    int order = vector_compare_rows(sort->items, a, sort->items, b);
    return order ? order * sort->direction : (a > b) - (a < b);
}

static void break_ties(ListSort *sort, KeyedRows sorted, size_t count) {
    bool are_strings = sort->items->type->storage == STORAGE_STRING;
    for (size_t end = 1; end < count; end++) {
        if (LIKELY(sorted.keys[end] != sorted.keys[end - 1])) {
            continue;
        }
        size_t first = end - 1;
        while (end < count && sorted.keys[end] == sorted.keys[first]) {
            end++;
        }
        if (!are_strings || ((const StringView *)sort->items->values)[sorted.rows[first]].size > STRING_KEY_BYTES) {
            os_sort(sorted.rows + first, end - first, sizeof(uint32_t), compare_items, sort);
        }
    }
}

/* Puts the NULLs in their places, and returns those of the other items, which it moves together. */
static ListEntry set_nulls_aside(const ListSort *sort, ListEntry list, bool go_last) {
    uint32_t count = 0, nulls = 0;
    for (uint32_t at = list.offset; at < list.offset + list.size; at++) {
        if (bitmap_get(sort->items->validity, at)) {
            sort->given.keys[list.offset + count] = sort->given.keys[at];
            sort->given.rows[list.offset + count++] = at;
        } else {
            sort->sorted.rows[go_last ? list.offset + list.size - 1 - nulls : list.offset + nulls] = at;
            nulls++;
        }
    }
    return (ListEntry){.offset = list.offset + (go_last ? 0 : nulls), .size = count};
}

static bool sort_list(const Call *call, ListSort *sort, ListEntry list, bool nulls_go_last, Error *err) {
    ListEntry places = sort->items->validity ? set_nulls_aside(sort, list, nulls_go_last) : list;
    KeyedRows given = keyed_rows_from(sort->given, list.offset), sorted = keyed_rows_from(sort->sorted, places.offset);
    for (size_t at = 0; sort->direction < 0 && at < places.size; at++) {
        given.keys[at] = ~given.keys[at];
    }
    if (!sort_keys(call, given, sorted, places.size, err)) {
        return false;
    }
    if (!sort->keys_are_whole) {
        break_ties(sort, sorted, places.size);
    }
    return true;
}

bool item_order_sort(const Call *call, const Vector *lists, ItemOrder order, Vector *out, Error *err) {
    const Vector *items = lists->children[0];
    size_t room = (size_t)items->count + RUN_SIZE;
    int64_t *keys = arena_try(call->scratch, room, 2 * (sizeof(int64_t) + sizeof(uint32_t)), err);
    if (!keys) {
        return false;
    }
    uint32_t *rows = (uint32_t *)(keys + 2 * room);
    ListSort sort = {.items = items,
                     .given = {.keys = keys, .rows = rows},
                     .sorted = {.keys = keys + room, .rows = rows + room},
                     .keys_are_whole = write_keys(items, keys)};
    memset(keys + items->count, 0, RUN_SIZE * sizeof(*keys));
    for (uint32_t at = 0, count = items->count; at < count; at++) {
        rows[at] = at;
    }
    for (size_t row = 0; row < lists->count; row++) {
        sort.direction = !order.ascends || order.ascends[row] ? 1 : -1;
        ListEntry list = ((const ListEntry *)lists->values)[row];
        if (!sort_list(call, &sort, list, order.nulls_go_last || sort.direction < 0, err)) {
            return false;
        }
    }
    out->values = lists->values;
    return lists_gather_children(call->scratch, lists, (Selection){.rows = sort.sorted.rows, .count = items->count},
                                 out, err);
}
