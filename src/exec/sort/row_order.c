/* Sorts row numbers word by word. */
#include "exec/sort/row_order.h"

#include "base/os/simd.h"
#include "vector/compare.h"

#include <math.h>

enum {
    STRING_WORD_BYTES = 7, /* the eighth byte says how many are left, so that a prefix sorts first */
    MAX_STRING_WORDS = 16, /* past this, ties are compared */
    SMALL_RUN = 24,
    RADIX_BITS = 8,
    RADIX = 1 << RADIX_BITS,
};

#define SIGN_BIT ((uint64_t)1 << 63)

OrderKey *order_keys(Arena *arena, ExprList sort_keys, ExprList columns, const Batch *batch) {
    OrderKey *keys = ARENA_ARRAY(arena, OrderKey, sort_keys.count);
    for (size_t at = 0; at < sort_keys.count; at++) {
        const Expr *key = sort_keys.items[at];
        bool is_bare = key->kind == EXPR_COLUMN;
        const Vector *values = batch->columns[expr_find_column(columns, (is_bare ? key : key->children.items[0])->id)];
        keys[at] = (OrderKey){.values = values,
                              .descending = !is_bare && key->sort_key.descending,
                              .nulls_first = is_bare || key->sort_key.nulls_first};
    }
    return keys;
}

static ALWAYS_INLINE uint64_t double_word(double value) {
    uint64_t bits;
    value += 0.0; /* -0.0 becomes 0.0 */
    memcpy(&bits, &value, sizeof(bits));
    /* A negative number's bits rise with its magnitude, so they are inverted. NaN is the greatest. */
    uint64_t word = bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
    return isnan(value) ? UINT64_MAX : word;
}

static ALWAYS_INLINE uint64_t string_word(const StringView *view, size_t depth) {
    Str text = view_str(view);
    size_t from = depth * STRING_WORD_BYTES, left = text.size - MIN(from, text.size);
    uint64_t word = 0;
    if (left > STRING_WORD_BYTES || (depth == 0 && view_is_inline(view))) {
        memcpy(&word, text.data + from, sizeof(word));
    } else if (left > 0) {
        memcpy(&word, text.data + from, left);
    }
    return (__builtin_bswap64(word) & ~(uint64_t)0xff) | MIN(left, STRING_WORD_BYTES + 1);
}

/* Most wide decimals fit in 64 bits, so the first word is the value clamped, and the next two are its halves. */
static ALWAYS_INLINE uint64_t wide_word(Int128 value, size_t depth) {
    if (depth == 0) {
        return (uint64_t)(int64_t)MAX(MIN(value, INT64_MAX), INT64_MIN) ^ SIGN_BIT;
    }
    return depth == 1 ? (uint64_t)(value >> 64) ^ SIGN_BIT : (uint64_t)value;
}

static ALWAYS_INLINE uint64_t word_at(const void *values, size_t slot, size_t depth, Storage storage) {
    switch (storage) {
    case STORAGE_INT8: return (uint64_t)(int64_t)((const int8_t *)values)[slot] ^ SIGN_BIT;
    case STORAGE_INT16: return (uint64_t)(int64_t)((const int16_t *)values)[slot] ^ SIGN_BIT;
    case STORAGE_INT32: return (uint64_t)(int64_t)((const int32_t *)values)[slot] ^ SIGN_BIT;
    case STORAGE_INT64: return ((const uint64_t *)values)[slot] ^ SIGN_BIT;
    case STORAGE_INT128: return wide_word(((const Int128 *)values)[slot], depth);
    case STORAGE_FLOAT: return double_word(((const float *)values)[slot]);
    case STORAGE_DOUBLE: return double_word(((const double *)values)[slot]);
    case STORAGE_STRING: return string_word(&((const StringView *)values)[slot], depth);
    default: return SIGN_BIT;
    }
}

static ALWAYS_INLINE void words_loop(const OrderKey *key, Selection rows, size_t depth, uint64_t *words,
                                     Storage storage) {
    const Vector vector = *key->values;
    const void *values = vector_base(&vector)->values;
    uint64_t flip = key->descending ? UINT64_MAX : 0;
    for (size_t at = 0; at < rows.count; at++) {
        words[at] = word_at(values, vector_slot(&vector, selection_at(rows, at)), depth, storage) ^ flip;
    }
}

static ALWAYS_INLINE void flat_words_loop(const OrderKey *key, uint32_t count, uint64_t *restrict words,
                                          Storage storage) {
    const void *values = key->values->values;
    uint64_t flip = key->descending ? UINT64_MAX : 0;
    for (size_t row = 0; row < count; row++) {
        words[row] = word_at(values, row, 0, storage) ^ flip;
    }
}

static ALWAYS_INLINE void load_words_as(const OrderKey *key, Selection rows, size_t depth, uint64_t *words,
                                        Storage storage) {
    if (key->values->form == VECTOR_FLAT && !rows.rows && depth == 0) {
        flat_words_loop(key, rows.count, words, storage);
    } else {
        words_loop(key, rows, depth, words, storage);
    }
}

static ALWAYS_INLINE void load_words_body(const OrderKey *key, Selection rows, size_t depth, uint64_t *words) {
    switch (key->values->type->storage) {
    case STORAGE_INT32: load_words_as(key, rows, depth, words, STORAGE_INT32); break;
    case STORAGE_INT64: load_words_as(key, rows, depth, words, STORAGE_INT64); break;
    case STORAGE_INT128: load_words_as(key, rows, depth, words, STORAGE_INT128); break;
    case STORAGE_DOUBLE: load_words_as(key, rows, depth, words, STORAGE_DOUBLE); break;
    case STORAGE_STRING: words_loop(key, rows, depth, words, STORAGE_STRING); break;
    default: words_loop(key, rows, depth, words, key->values->type->storage);
    }
}
SIMD_PROCEDURE(load_words, (const OrderKey *key, Selection rows, size_t depth, uint64_t *words),
               (key, rows, depth, words))

void row_order_ranks(const OrderKey *key, Selection selection, uint64_t *ranks) {
    load_words(key, selection, 0, ranks);
    for (size_t at = 0; key->values->validity && at < selection.count; at++) {
        if (!vector_is_valid(key->values, selection_at(selection, at))) {
            ranks[at] = key->nulls_first ? 0 : UINT64_MAX;
        }
    }
}

double row_order_number_of_rank(const Type *type, bool descending, uint64_t rank) {
    uint64_t word = descending ? ~rank : rank;
    if (!type_is_floating(type)) {
        return (double)(int64_t)(word ^ SIGN_BIT);
    }
    uint64_t bits = word & SIGN_BIT ? word ^ SIGN_BIT : ~word;
    double value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

/* The arrays are parallel, and a run is the same stretch of each. */
typedef struct Sorter {
    const OrderKey *keys;
    size_t key_count;
    uint32_t *rows, *spare_rows;
    uint64_t *words, *spare_words;
    const Cancel *cancel;
} Sorter;

static void insertion_sort(uint64_t *words, uint32_t *rows, size_t count) {
    for (size_t next = 1; next < count; next++) {
        uint64_t word = words[next];
        uint32_t row = rows[next];
        size_t at = next;
        for (; at > 0 && words[at - 1] > word; at--) {
            words[at] = words[at - 1];
            rows[at] = rows[at - 1];
        }
        words[at] = word;
        rows[at] = row;
    }
}

/* Splits on the highest bits of the words' spread. Each level takes RADIX_BITS of 64, which bounds the recursion. */
static void radix_sort(const Sorter *sorter, size_t first, size_t count) {
    uint64_t *words = sorter->words + first, *spare_words = sorter->spare_words + first;
    uint32_t *rows = sorter->rows + first, *spare_rows = sorter->spare_rows + first;
    if (count <= SMALL_RUN) {
        insertion_sort(words, rows, count);
        return;
    }
    uint64_t low = words[0], high = words[0];
    bool sorted = true;
    for (size_t at = 1; at < count; at++) {
        sorted &= words[at - 1] <= words[at];
        low = MIN(low, words[at]);
        high = MAX(high, words[at]);
    }
    if (sorted) {
        return;
    }
    int shift = MAX(64 - __builtin_clzll(high - low) - RADIX_BITS, 0);
    uint32_t ends[RADIX + 1] = {0};
    for (size_t at = 0; at < count; at++) {
        ends[((words[at] - low) >> shift) + 1]++;
    }
    for (size_t digit = 0; digit < RADIX; digit++) {
        ends[digit + 1] += ends[digit];
    }
    for (size_t at = 0; at < count; at++) {
        uint32_t to = ends[(words[at] - low) >> shift]++;
        spare_words[to] = words[at];
        spare_rows[to] = rows[at];
    }
    memcpy(words, spare_words, count * sizeof(*words));
    memcpy(rows, spare_rows, count * sizeof(*rows));
    for (uint32_t digit = 0, start = 0; shift > 0 && digit < RADIX; start = ends[digit++]) {
        if (ends[digit] - start > 1) {
            radix_sort(sorter, first + start, ends[digit] - start);
        }
    }
}

static int compare_in_key(const OrderKey *key, uint32_t a, uint32_t b) {
    int order = vector_compare_rows(key->values, a, key->values, b);
    return key->descending ? -order : order;
}

static void merge_sort(const OrderKey *key, uint32_t *rows, uint32_t *spare, size_t count) {
    if (count < 2) {
        return;
    }
    size_t half = count / 2, left = 0, right = half, to = 0;
    merge_sort(key, rows, spare, half);
    merge_sort(key, rows + half, spare, count - half);
    memcpy(spare, rows, half * sizeof(*rows));
    while (left < half) {
        rows[to++] = right < count && compare_in_key(key, rows[right], spare[left]) < 0 ? rows[right++] : spare[left++];
    }
}

static void sort_by_key(const Sorter *sorter, size_t key, size_t first, size_t count);

static void sort_by_comparing(const Sorter *sorter, size_t key, size_t first, size_t count) {
    const uint32_t *rows = sorter->rows;
    merge_sort(&sorter->keys[key], sorter->rows + first, sorter->spare_rows + first, count);
    for (size_t start = first, end; key + 1 < sorter->key_count && start < first + count; start = end) {
        for (end = start + 1; end < first + count && !compare_in_key(&sorter->keys[key], rows[start], rows[end]);) {
            end++;
        }
        sort_by_key(sorter, key + 1, start, end - start);
    }
}

/* Whether values that tie in this word can still differ. */
static bool word_is_partial(const OrderKey *key, uint64_t word, size_t depth) {
    word = key->descending ? ~word : word;
    if (key->values->type->storage == STORAGE_STRING) {
        return (word & 0xff) > STRING_WORD_BYTES;
    }
    return key->values->type->storage == STORAGE_INT128 && (depth == 1 || (depth == 0 && word + 1 <= 1));
}

/* No row of the run is NULL in this key. */
static void sort_by_word(const Sorter *sorter, size_t key, size_t depth, size_t first, size_t count) {
    const OrderKey *order = &sorter->keys[key];
    if (type_is_nested(order->values->type) || depth == MAX_STRING_WORDS) {
        sort_by_comparing(sorter, key, first, count);
        return;
    }
    const uint64_t *words = sorter->words;
    load_words(order, (Selection){.rows = sorter->rows + first, .count = (uint32_t)count}, depth,
               sorter->words + first);
    radix_sort(sorter, first, count);
    for (size_t start = first, end; start < first + count; start = end) {
        for (end = start + 1; end < first + count && words[end] == words[start];) {
            end++;
        }
        if (end - start > 1 && word_is_partial(order, words[start], depth)) {
            sort_by_word(sorter, key, depth + 1, start, end - start);
        } else if (end - start > 1) {
            sort_by_key(sorter, key + 1, start, end - start);
        }
    }
}

/* Moves the NULLs to their end of the run, keeping the order of both parts. Returns the size of the first part. */
static size_t split_nulls(const Sorter *sorter, const OrderKey *key, size_t first, size_t count) {
    uint32_t *rows = sorter->rows + first, *later = sorter->spare_rows + first;
    size_t early_count = 0, later_count = 0;
    for (size_t at = 0; at < count; at++) {
        if (vector_is_valid(key->values, rows[at]) == key->nulls_first) {
            later[later_count++] = rows[at];
        } else {
            rows[early_count++] = rows[at];
        }
    }
    memcpy(rows + early_count, later, later_count * sizeof(*rows));
    return early_count;
}

static void sort_by_key(const Sorter *sorter, size_t key, size_t first, size_t count) {
    if (count < 2 || key == sorter->key_count || cancel_is_requested(sorter->cancel)) {
        return;
    }
    const OrderKey *order = &sorter->keys[key];
    if (!order->values->validity) {
        sort_by_word(sorter, key, 0, first, count);
        return;
    }
    size_t early = split_nulls(sorter, order, first, count);
    size_t null_count = order->nulls_first ? early : count - early;
    sort_by_key(sorter, key + 1, order->nulls_first ? first : first + early, null_count);
    sort_by_word(sorter, key, 0, order->nulls_first ? first + early : first, count - null_count);
}

const uint32_t *row_order_sort(Arena *arena, const OrderKey *keys, size_t key_count, uint32_t rows,
                               const Cancel *cancel, Error *err) {
    Arena *scratch = arena_child(arena);
    Sorter sorter = {.keys = keys, .key_count = key_count, .cancel = cancel};
    sorter.rows = arena_try(arena, rows, sizeof(uint32_t), err);
    sorter.spare_rows = sorter.rows ? arena_try(scratch, rows, sizeof(uint32_t), err) : NULL;
    sorter.words = sorter.spare_rows ? arena_try(scratch, rows, 2 * sizeof(uint64_t), err) : NULL;
    if (sorter.words) {
        sorter.spare_words = sorter.words + rows;
        for (uint32_t row = 0; row < rows; row++) {
            sorter.rows[row] = row;
        }
        sort_by_key(&sorter, 0, 0, rows);
    }
    arena_free(scratch);
    return sorter.words && cancel_check(cancel, err) ? sorter.rows : NULL;
}
