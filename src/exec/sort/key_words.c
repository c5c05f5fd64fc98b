/* key_words.c: a loop for each storage. */
#include "exec/sort/key_words.h"

#include "base/os/simd.h"
#include "vector/compare.h"

#include <math.h>

/* The eighth byte says how many are left, so that a prefix sorts first. */
enum { STRING_WORD_BYTES = 7 };
/* A dictionary of so few strings has its words made once for each entry. */
enum { FEW_ENTRIES = 4096 };

#define SIGN_BIT ((uint64_t)1 << 63)

static ALWAYS_INLINE uint64_t double_word(double value) {
    uint64_t bits;
    value += 0.0; /* -0.0 becomes 0.0 */
    memcpy(&bits, &value, sizeof(bits));
    /* A negative number's bits rise with its magnitude, so they are inverted. NaN is the greatest. */
    uint64_t word = bits & SIGN_BIT ? ~bits : bits | SIGN_BIT;
    return isnan(value) ? UINT64_MAX : word;
}

/* A long string has at least 8 bytes, so its last word is read backwards from its end. */
static ALWAYS_INLINE uint64_t string_word(const StringView *view, size_t depth) {
    size_t from = depth * STRING_WORD_BYTES, left = view->size - MIN(from, view->size);
    uint64_t word = 0;
    if (view_is_inline(view) && depth == 0) {
        memcpy(&word, view->bytes + sizeof(view->size), sizeof(word));
    } else if (view_is_inline(view)) {
        word = depth == 1 ? view->words[1] >> 24 : 0;
    } else if (left > 0) {
        size_t missing = sizeof(word) - MIN(left, sizeof(word));
        memcpy(&word, view->pointer + from - missing, sizeof(word));
        word >>= 8 * missing;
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
    if (vector.form == VECTOR_FLAT && rows.rows) {
        for (size_t at = 0; at < rows.count; at++) {
            words[at] = word_at(values, rows.rows[at], depth, storage) ^ flip;
        }
        return;
    }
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

void key_words_load(const OrderKey *key, Selection rows, size_t depth, uint64_t *words) {
    const Vector *values = key->values;
    if (values->form != VECTOR_DICTIONARY || values->type->storage != STORAGE_STRING ||
        values->dictionary->count > MIN(rows.count / 2, FEW_ENTRIES)) {
        load_words(key, rows, depth, words);
        return;
    }
    uint64_t entry_words[FEW_ENTRIES];
    OrderKey entries = {.values = values->dictionary, .descending = key->descending};
    load_words(&entries, (Selection){.count = values->dictionary->count}, depth, entry_words);
    const uint32_t *indexes = values->indexes;
    for (size_t at = 0; at < rows.count; at++) {
        words[at] = entry_words[indexes[selection_at(rows, at)]];
    }
}

bool key_words_any_partial(const OrderKey *key, const uint64_t *words, size_t count, size_t depth) {
    Storage storage = key->values->type->storage;
    uint64_t flip = key->descending ? UINT64_MAX : 0, any = 0;
    for (size_t at = 0; storage == STORAGE_STRING && at < count; at++) {
        any |= (words[at] ^ flip) & (STRING_WORD_BYTES + 1);
    }
    for (size_t at = 0; storage == STORAGE_INT128 && depth == 0 && !any && at < count; at++) {
        any = words[at] == 0 || words[at] == UINT64_MAX;
    }
    return any || (storage == STORAGE_INT128 && depth == 1);
}

void key_words_load_nulls(const OrderKey *key, Selection rows, uint64_t *words) {
    const Vector values = *key->values;
    for (size_t at = 0; at < rows.count; at++) {
        words[at] = vector_is_valid(&values, selection_at(rows, at)) == key->nulls_first;
    }
}

void key_words_fill_nulls(const OrderKey *key, Selection rows, uint64_t filler, uint64_t *words) {
    const Vector values = *key->values;
    for (size_t at = 0; values.validity && at < rows.count; at++) {
        uint64_t kept = -(uint64_t)vector_is_valid(&values, selection_at(rows, at));
        words[at] = (words[at] & kept) | (filler & ~kept);
    }
}

int keys_compare(const OrderKey *a, uint32_t a_row, const OrderKey *b, uint32_t b_row, size_t key_count) {
    for (size_t at = 0; at < key_count; at++) {
        int nulls = vector_is_valid(a[at].values, a_row) - vector_is_valid(b[at].values, b_row);
        int order = nulls ? nulls : vector_compare_rows(a[at].values, a_row, b[at].values, b_row);
        if (order) {
            return order_key_direct(&a[at], nulls != 0, order);
        }
    }
    return 0;
}

void row_order_ranks(const OrderKey *key, Selection selection, uint64_t *ranks) {
    key_words_load(key, selection, 0, ranks);
    key_words_fill_nulls(key, selection, key->nulls_first ? 0 : UINT64_MAX, ranks);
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
