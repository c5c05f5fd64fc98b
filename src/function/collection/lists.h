/* lists.h: what the functions of arrays and maps share. A result is described by picking rows of the inputs, and its
 * values are copied once, at the end of the batch. All of it lives in the call's scratch arena. */
#pragma once

#include "function/row_kernel.h"
#include "vector/compare.h"

/* As in Spark. */
enum { LIST_MAX_SIZE = INT32_MAX - 15 };

static inline ListEntry row_list(const Row *row, size_t index) { return ROW_ARGUMENT(ListEntry, row, index); }
static inline const Vector *row_items(const Row *row, size_t index) { return row->args[index]->children[0]; }

/* The same lists with their items end to end and no others. Those that are NULL, or are by `validity`, are empty. */
const Vector *lists_compact(Arena *scratch, const Vector *lists, const uint64_t *validity);
/* The arguments, with every array and map compact where `out` is not NULL. */
const Vector *const *lists_compact_arguments(Call *call, const Vector *const *args, const Vector *out);

/* Lays out the lists of `out` end to end, each as long as the longest of `lists` in its row. Returns their total. */
uint32_t lists_align(Vector *out, const Vector *const *lists, size_t count);
/* The items of `arrays` in that layout, with NULLs where an array is shorter. */
MUST_USE const Vector *lists_pad(const Call *call, const Vector *arrays, const Vector *aligned, Error *err);

/* ---- Picking. ---- */

typedef struct Pick {
    uint32_t source; /* PICK_NULL for a NULL */
    uint32_t row;
} Pick;

#define PICK_NULL UINT32_MAX

typedef struct Picker {
    Arena *scratch;
    const Vector *const *sources; /* FLAT, and of one type */
    size_t source_count;
    Pick *picks;
    size_t count;
    size_t capacity;
} Picker;

Picker picker_start(const Call *call, const Vector *const *sources, size_t count);
/* Of child `child` of the first `count` arguments. */
Picker picker_of_items(const Call *call, const Vector *const *args, size_t count, size_t child);

/* Call it before adding a number of picks that the input chooses. */
MUST_USE bool picker_reserve(Picker *picker, size_t extra, Error *err);
void picker_add(Picker *picker, size_t source, uint32_t row);
void picker_add_range(Picker *picker, size_t source, ListEntry range);
static inline void picker_add_null(Picker *picker) { picker_add(picker, PICK_NULL, 0); }

/* The picked rows as a FLAT vector. */
MUST_USE Vector *picker_finish(const Picker *picker, const Type *type, Error *err);
/* The same as a kernel's result, with one pick for each of its rows. */
MUST_USE bool picker_finish_into(const Picker *picker, Vector *out, Error *err);

/* Calls `fill` for each row that is not NULL, and makes what it picks that row's list: the items of an array, or the
 * keys of a map, whose values are the same picks from the sources of `values`. `fill` may make its row NULL. */
typedef bool ListFill(Row *row, Picker *picker);
MUST_USE bool lists_fill(Row row, Picker *picker, const Picker *values, ListFill *fill);

/* ---- Sets of items, for one row at a time. NULL equals NULL. ---- */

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

ItemSet *item_set_new(const Picker *picker);
/* Empties the set, which will hold at most `count` items. */
void item_set_clear(ItemSet *set, size_t count);
/* The member that equals the item, or NULL. */
const Pick *item_set_find(const ItemSet *set, Pick item);
/* Whether the item is new. */
bool item_set_add(ItemSet *set, Pick item);

/* ---- Maps and types. ---- */

/* Refuses a NULL key in any map of `maps` that is not NULL. A repeated key is refused too, or by mapKeyDedupPolicy
 * keeps its first place and its last value. */
MUST_USE bool maps_check_keys(Call *call, Vector *maps, Error *err);
MUST_USE bool map_check_key_type(const Binding *binding, const Type *key, Error *err);

/* The type in which an item and a value meet for the functions that widen neither decimals nor, in ANSI mode, floats.
 */
const Type *list_tightest_item(const Binding *binding, const Type *item, const Type *value);
/* Asks that the items or keys of the first argument, and the last argument, be cast to `item`. False, changing nothing,
 * where Spark has no implicit cast for that. */
MUST_USE bool list_bind_item(Binding *binding, const Type *item);

/* The same array or map type with another first part. */
const Type *list_type_with(Arena *arena, const Type *list, const Type *first);
static inline bool list_holds_nulls(const Type *list) { return list->fields.items[list->fields.count - 1].nullable; }
