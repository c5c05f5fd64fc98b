/* map_order.c: maps with their entries in the order of their keys, so that equal maps look the same to GROUP BY. */
#include "function/collection/item_order.h"
#include "function/collection/lists.h"

static const Vector *with_sorted_maps(const Call *call, const Vector *values, Error *err) {
    if (!type_contains(values->type, TYPE_MAP)) {
        return values;
    }
    bool is_map = values->type->id == TYPE_MAP;
    const Vector *source = is_map ? lists_compact(call->scratch, values, NULL, err) : values;
    if (!source) {
        return NULL;
    }
    Vector *sorted = arena_copy(call->scratch, source, sizeof(Vector));
    sorted->children = ARENA_ARRAY(call->scratch, const Vector *, values->type->fields.count);
    for (size_t at = 0; at < values->type->fields.count; at++) {
        sorted->children[at] = with_sorted_maps(call, source->children[at], err);
        if (!sorted->children[at]) {
            return NULL;
        }
    }
    return !is_map || item_order_sort(call, sorted, (ItemOrder){0}, sorted, err) ? sorted : NULL;
}

static bool sort_maps(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *sorted = with_sorted_maps(call, args[0], err);
    if (sorted) {
        *out = *sorted;
    }
    return sorted;
}

static const Function functions[] = {
    {.name = "sort_maps",
     .signature = "any -> $1",
     .summary = "The value with the entries of every map in it sorted.",
     .flags = FUNCTION_NEVER_FAILS | FUNCTION_INTERNAL,
     .kernel = sort_maps},
};
FUNCTION_FAMILY(map_order, functions);
