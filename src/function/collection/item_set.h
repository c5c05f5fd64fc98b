/* item_set.h: a set of picks, for one row at a time. Picks are equal if their values are, and NULL equals NULL. */
#pragma once

#include "function/collection/picker.h"
#include "vector/compare.h"

/* As vector_rows_equal, for FLAT vectors, with no call for the commonest types. */
static ALWAYS_INLINE bool items_equal(const Vector *a, uint32_t a_row, const Vector *b, uint32_t b_row) {
    bool are_valid = vector_is_valid(a, a_row) && vector_is_valid(b, b_row);
    switch (are_valid ? a->type->storage : STORAGE_STRUCT) {
    case STORAGE_INT32: return ((const int32_t *)a->values)[a_row] == ((const int32_t *)b->values)[b_row];
    case STORAGE_INT64: return ((const int64_t *)a->values)[a_row] == ((const int64_t *)b->values)[b_row];
    case STORAGE_STRING:
        return view_equal((const StringView *)a->values + a_row, (const StringView *)b->values + b_row);
    default: return vector_rows_equal(a, a_row, b, b_row);
    }
}

typedef struct ItemSet ItemSet;

/* It hashes every row of the picker's sources, and lives in the picker's arena. */
ItemSet *item_set_new(const Picker *picker);
/* Another set over the same sources. */
ItemSet *item_set_like(const ItemSet *set);
/* Empties the set, which will hold at most `count` items. */
void item_set_clear(ItemSet *set, size_t count);
/* Makes it hold the first of each different item of one list. */
void item_set_load(ItemSet *set, uint32_t source, ListEntry list);
/* The member that equals the item, or NULL. */
const Pick *item_set_find(const ItemSet *set, Pick item);
/* The same for a row of any FLAT vector, whose hash is from vectors_hash. */
const Pick *item_set_find_value(const ItemSet *set, const Vector *values, uint32_t row, uint64_t hash);
/* Whether the item is new. */
bool item_set_add(ItemSet *set, Pick item);
