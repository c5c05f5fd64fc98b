/* lists.h: what the functions of arrays and maps share. All that they make lives in the call's scratch arena.
 *
 * Rows can share one list, so the items of a batch's lists may be far more than those that are in memory. Room for
 * them is therefore counted first, and asked for with a call that can fail. */
#pragma once

#include "function/collection/item_set.h"
#include "function/row_kernel.h"

static inline ListEntry row_list(const Row *row, size_t index) { return ROW_ARGUMENT(ListEntry, row, index); }
static inline const Vector *row_items(const Row *row, size_t index) { return row->args[index]->children[0]; }

/* Spark's error for one array of more than LIST_MAX_SIZE items. */
MUST_USE bool list_check_size(Int128 size, Error *err);

/* The sum of the sizes of the lists that are not NULL, and are not by `validity`, which may be NULL. */
size_t lists_total(const Vector *lists, const uint64_t *validity);

/* Makes the children of `out` the chosen rows of those of `lists`. */
MUST_USE bool lists_gather_children(Arena *scratch, const Vector *lists, Selection items, Vector *out, Error *err);

/* ---- Compact lists: their items lie end to end, and there are no others. ---- */

/* The same lists, compact. Those that are NULL, or are by `validity`, are empty. */
MUST_USE const Vector *lists_compact(Arena *scratch, const Vector *lists, const uint64_t *validity, Error *err);
/* The arguments, where any array or map that uses few of its children's rows is made compact. */
MUST_USE const Vector *const *lists_trim_arguments(Call *call, const Vector *const *args, const Vector *out,
                                                   Error *err);

/* For each item of compact lists, the row of its list, or its position in that list. */
MUST_USE uint32_t *lists_item_rows(Arena *scratch, const Vector *lists, Error *err);
MUST_USE Vector *lists_item_positions(Arena *scratch, const Vector *lists, Error *err);

static inline uint32_t lists_item_count(const Vector *compact) {
    ListEntry last = ((const ListEntry *)compact->values)[compact->count - 1];
    return last.offset + last.size;
}

/* Makes `out` the compact `lists` with only the items whose byte in `keeps` is 1. The other bytes are 0. */
MUST_USE bool lists_keep(Arena *scratch, const Vector *lists, const uint8_t *keeps, Vector *out, Error *err);

/* Makes the lists of `out` compact, each as long as the longest of `lists` in its row. */
MUST_USE bool lists_align(const Call *call, Vector *out, const Vector *const *lists, size_t count, Error *err);
/* The items of `arrays` in that layout, with NULLs where an array is shorter. */
MUST_USE const Vector *lists_pad(const Call *call, const Vector *arrays, const Vector *aligned, Error *err);

/* ---- Lists that are picked row by row. ---- */

typedef bool ListFill(Row *row, Picker *picker);

/* The last step of lists_fill. */
MUST_USE bool lists_finish(const Picker *picker, const Picker *values, Vector *out, Error *err);

/* Calls `fill` for each row that is not NULL, and makes what it picks that row's list: the items of an array, or the
 * keys of a map, whose values are the same picks from the sources of `values`. `fill` may make its row NULL. */
static ALWAYS_INLINE MUST_USE bool lists_fill(Row row, Picker *picker, const Picker *values, ListFill *fill) {
    Vector *out = row.out;
    for (; row.at < out->count; row.at++) {
        size_t first = picker->count;
        if ((vector_is_valid(out, row.at) && !fill(&row, picker)) ||
            ((row.at + 1) % 64 == 0 && !call_check(row.call, row.err))) {
            return false;
        }
        picker->count = vector_is_valid(out, row.at) ? picker->count : first;
        ((ListEntry *)out->values)[row.at] =
            (ListEntry){.offset = (uint32_t)first, .size = (uint32_t)(picker->count - first)};
    }
    return lists_finish(picker, values, out, row.err);
}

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
