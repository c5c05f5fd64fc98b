/* item_search.c: a loop for each common storage, and a hash table for a long literal. */
#include "function/collection/item_search.h"

#include "function/call_check.h"
#include "function/collection/item_set.h"

enum { LONG_LITERAL = 16, ITEMS_BETWEEN_CHECKS = 1 << 16 };

typedef struct ItemSearch {
    const Call *call;
    const Vector *lists, *items;
    const uint64_t *validity;
    const Vector *values; /* what is looked for, or NULL for an extreme */
    int sign;
} ItemSearch;

/* `storage` is a constant. STORAGE_STRUCT stands for any, and is the only one whose items may be NULL. */
static ALWAYS_INLINE bool is_wanted(ItemSearch search, uint32_t item, size_t row, Storage storage) {
    const void *items = search.items->values, *values = search.values->values;
    switch (storage) {
    case STORAGE_INT32: return ((const int32_t *)items)[item] == ((const int32_t *)values)[row];
    case STORAGE_INT64: return ((const int64_t *)items)[item] == ((const int64_t *)values)[row];
    case STORAGE_STRING: return view_equal((const StringView *)items + item, (const StringView *)values + row);
    default: return items_equal(search.items, item, search.values, (uint32_t)row);
    }
}

static ALWAYS_INLINE uint32_t find_in_list(ItemSearch search, ListEntry list, size_t row, Storage storage) {
    uint32_t at = 0;
    /* Integers are compared in whole blocks, which may take in some of the next list. */
    bool is_integer = storage == STORAGE_INT32 || storage == STORAGE_INT64;
    for (; is_integer && at < list.size && search.items->count - list.offset - at >= ITEM_BLOCK; at += ITEM_BLOCK) {
        uint32_t hits = 1U << ITEM_BLOCK;
#pragma GCC unroll 8
        for (uint32_t lane = 0; lane < ITEM_BLOCK; lane++) {
            hits |= (uint32_t)is_wanted(search, list.offset + at + lane, row, storage) << lane;
        }
        if (list.size - at <= ITEM_BLOCK || hits != 1U << ITEM_BLOCK) {
            uint32_t found = at + (uint32_t)__builtin_ctz(hits);
            return (found + 1) & -(uint32_t)(found < list.size);
        }
    }
    for (; at < list.size; at++) {
        if (is_wanted(search, list.offset + at, row, storage)) {
            return at + 1;
        }
    }
    return 0;
}

static ALWAYS_INLINE bool is_below(const Vector *items, uint32_t a, uint32_t b, Storage storage) {
    const void *values = items->values;
    switch (storage) {
    case STORAGE_DOUBLE: return spark_doubles_less(((const double *)values)[a], ((const double *)values)[b]);
    case STORAGE_STRING: return view_compare((const StringView *)values + a, (const StringView *)values + b) < 0;
    default: return vector_compare_rows(items, a, items, b) < 0;
    }
}

/* The best value so far stays in a register, and a negated bit pattern reverses the order. */
static ALWAYS_INLINE uint32_t extreme_integer(ItemSearch search, ListEntry list, Storage storage) {
    const void *values = search.items->values;
    int64_t flip = search.sign < 0 ? -1 : 0, best = INT64_MIN;
    uint32_t position = 0;
    for (uint32_t at = list.size; at > 0; at--) {
        size_t item = (size_t)list.offset + at - 1;
        int64_t value = storage == STORAGE_INT32 ? ((const int32_t *)values)[item] : ((const int64_t *)values)[item];
        value ^= flip;
        position ^= (position ^ at) & -(uint32_t)(value >= best);
        best = MAX(best, value);
    }
    return position;
}

static ALWAYS_INLINE uint32_t extreme_in_list(ItemSearch search, ListEntry list, Storage storage) {
    if (storage == STORAGE_INT32 || storage == STORAGE_INT64) {
        return extreme_integer(search, list, storage);
    }
    uint32_t position = 0;
    for (uint32_t at = 0; at < list.size; at++) {
        uint32_t item = list.offset + at, best = list.offset + position - 1;
        if (storage != STORAGE_STRUCT || vector_is_valid(search.items, item)) {
            bool wins = !position || (search.sign > 0 ? is_below(search.items, best, item, storage)
                                                      : is_below(search.items, item, best, storage));
            position = wins ? at + 1 : position;
        }
    }
    return position;
}

static ALWAYS_INLINE const uint32_t *search_lists(ItemSearch search, Storage storage, Error *err) {
    const ListEntry *lists = search.lists->values;
    uint32_t *positions = ARENA_ARRAY(search.call->scratch, uint32_t, search.lists->count);
    for (size_t row = 0, unchecked = 0; row < search.lists->count; row++) {
        if (search.validity && !bitmap_get(search.validity, row)) {
            continue;
        }
        positions[row] = search.values ? find_in_list(search, lists[row], row, storage)
                                       : extreme_in_list(search, lists[row], storage);
        unchecked += lists[row].size;
        if (UNLIKELY(unchecked > ITEMS_BETWEEN_CHECKS)) {
            unchecked = 0;
            if (!call_check(search.call, err)) {
                return NULL;
            }
        }
    }
    return positions;
}

static const uint32_t *search_by_storage(ItemSearch search, Error *err) {
    switch (search.items->validity ? STORAGE_STRUCT : search.items->type->storage) {
    case STORAGE_INT32: return search_lists(search, STORAGE_INT32, err);
    case STORAGE_INT64: return search_lists(search, STORAGE_INT64, err);
    case STORAGE_DOUBLE: return search_lists(search, STORAGE_DOUBLE, err);
    case STORAGE_STRING: return search_lists(search, STORAGE_STRING, err);
    default: return search_lists(search, STORAGE_STRUCT, err);
    }
}

static const uint32_t *find_in_literal(Call *call, const Vector *values, const uint64_t *validity) {
    const Vector *literal = call->constants[0];
    ListEntry list = VECTOR_AT(ListEntry, literal, 0);
    if (!call->state) {
        call->state = item_set_new(&(Picker){.scratch = call->arena, .sources = literal->children, .source_count = 1});
        item_set_load(call->state, 0, list);
    }
    uint64_t *hashes = arena_allocate(call->scratch, values->count * sizeof(uint64_t));
    uint32_t *positions = ARENA_ARRAY(call->scratch, uint32_t, values->count);
    vectors_hash(&values, 1, values->count, hashes);
    for (uint32_t row = 0; row < values->count; row++) {
        bool is_searched = !validity || bitmap_get(validity, row);
        const Pick *found = is_searched ? item_set_find_value(call->state, values, row, hashes[row]) : NULL;
        positions[row] = found ? found->row - list.offset + 1 : 0;
    }
    return positions;
}

const uint32_t *item_search_find(Call *call, const Vector *lists, const Vector *values, const uint64_t *validity,
                                 Error *err) {
    if (call->constants[0] && VECTOR_AT(ListEntry, call->constants[0], 0).size >= LONG_LITERAL) {
        return find_in_literal(call, values, validity);
    }
    return search_by_storage(
        (ItemSearch){.call = call, .lists = lists, .items = lists->children[0], .validity = validity, .values = values},
        err);
}

const uint32_t *item_search_extreme(const Call *call, const Vector *lists, int sign, Error *err) {
    return search_by_storage(
        (ItemSearch){
            .call = call, .lists = lists, .items = lists->children[0], .validity = lists->validity, .sign = sign},
        err);
}
