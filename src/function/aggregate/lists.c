/* lists.c: aggregates that put a group's values into one array or string. */
#include "base/os/system.h"
#include "function/aggregate/gather.h"
#include "function/registry.h"
#include "vector/compare.h"

#include <stdlib.h>

static bool list_finish(Call *call, UNUSED const void *states, uint32_t first, Vector *out, Error *err) {
    GatheredRows gathered;
    if (!gather_rows(call, first, out->count, &gathered, err)) {
        return false;
    }
    ListEntry *lists = out->values;
    for (size_t row = 0; row < out->count; row++) {
        lists[row] =
            (ListEntry){.offset = gathered.starts[row], .size = gathered.starts[row + 1] - gathered.starts[row]};
    }
    Selection elements = {.rows = gathered.rows, .count = gathered.starts[out->count]};
    out->children[0] = vector_gather(call->scratch, gathered.args[0], elements);
    return true;
}

static const Aggregate list = {.order = ORDER_MATTERS, .update = gather_update, .finish = list_finish};
static const Aggregate set = {
    .order = ORDER_MATTERS, .takes_distinct = true, .update = gather_update, .finish = list_finish};

static bool list_bind(Binding *binding, UNUSED Error *err) {
    binding->result = type_array(binding->arena, binding->types[0], false);
    binding->nullable = false;
    return true;
}

static bool set_bind(Binding *binding, Error *err) {
    if (type_contains(binding->types[0], TYPE_MAP)) {
        return error_set(err, ERR_CANNOT_COLLECT_TYPE, param_call(binding),
                         param_id("functionName", STR("collect_set")), param_text("dataType", "\"MAP\""));
    }
    return list_bind(binding, err);
}

/* ---- Joined strings ---- */

/* A struct of sort keys, and two bits for each: whether it descends, and whether its NULLs come first. */
typedef struct JoinOrder {
    const Vector *keys;
    int64_t directions;
} JoinOrder;

static int compare_by_keys(const void *left, const void *right, void *context) {
    const JoinOrder *order = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    for (size_t at = 0; at < order->keys->type->fields.count; at++) {
        const Vector *key = order->keys->children[at];
        int64_t direction = order->directions >> (2 * at);
        int nulls = vector_is_valid(key, a) - vector_is_valid(key, b);
        bool descending = direction & 1, nulls_first = direction & 2;
        if (nulls) {
            return nulls_first ? nulls : -nulls;
        }
        int values = vector_is_valid(key, a) ? vector_compare_rows(key, a, key, b) : 0;
        if (values) {
            return descending ? -values : values;
        }
    }
    return (a > b) - (a < b);
}

static bool join_group(Call *call, const GatheredRows *gathered, size_t group, Vector *out, Error *err) {
    if (call->count > 2 && gathered->args[2]) {
        JoinOrder order = {.keys = gathered->args[2],
                           .directions = VECTOR_AT(int64_t, gathered_constant(call, gathered, 3), 0)};
        os_sort(gathered->rows + gathered->starts[group], gathered_count(gathered, group), sizeof(uint32_t),
                compare_by_keys, &order);
    }
    const Vector *constant = call->count > 1 ? gathered_constant(call, gathered, 1) : NULL;
    Str delimiter = constant && vector_is_valid(constant, 0) ? vector_str_at(constant, 0) : STR("");
    const Vector *values = gathered->args[0];
    Buffer text = {.arena = call->scratch};
    bool any = false;
    for (uint32_t at = gathered->starts[group]; at < gathered->starts[group + 1]; at++) {
        if (vector_is_valid(values, gathered->rows[at])) {
            Str value = vector_str_at(values, gathered->rows[at]);
            if (!buffer_reserve(&text, delimiter.size + value.size, err)) {
                return false;
            }
            buffer_append(&text, any ? delimiter : STR(""));
            buffer_append(&text, value);
            any = true;
        }
    }
    if (text.size > VIEW_MAX_SIZE) {
        return error_limit(err, "The size of a string", VIEW_MAX_SIZE);
    }
    if (!any) {
        vector_set_null(call->scratch, out, group);
    }
    ((StringView *)out->values)[group] = view_make((Str){.data = text.data, .size = text.size});
    return true;
}

static bool join_finish(Call *call, UNUSED const void *states, uint32_t first, Vector *out, Error *err) {
    GatheredRows gathered;
    bool ok = gather_rows(call, first, out->count, &gathered, err);
    for (size_t group = 0; ok && group < out->count; group++) {
        if (gathered_count(&gathered, group) == 0) {
            vector_set_null(call->scratch, out, group);
        } else {
            ok = join_group(call, &gathered, group, out, err);
        }
    }
    return ok;
}

static const Aggregate join = {.order = ORDER_MATTERS, .update = gather_update, .finish = join_finish};

static bool join_bind(Binding *binding, Error *err) {
    const Type *const *given = binding->given;
    if (binding->count > 1 && given[1]->id != TYPE_NULL &&
        (given[0]->id == TYPE_BINARY) != (given[1]->id == TYPE_BINARY)) {
        return binding_different_types(binding, err);
    }
    return binding->count == 1 || aggregate_require_constant(binding, "delimiter", 1, err);
}

/* A NULL delimiter is an empty one, so these see NULLs. */
#define LISTAGG(types)                                                                                                 \
    .name = "listagg", .aliases = WORDS("string_agg"), .signature = types,                                             \
    .summary = "Joins the values that are not NULL, with a delimiter.",                                                \
    .flags = FUNCTION_SEES_NULLS | FUNCTION_MAY_BE_NULL, .bind = join_bind, .aggregate = &join, .rule = RULE_LISTAGG,  \
    .defaults = WORDS("NULL")

static const Function functions[] = {
    {LISTAGG("string, [string] -> string")},
    {LISTAGG("binary, [binary] -> binary")},
    {.name = "ordered_listagg",
     .signature = "any, any, struct, bigint -> $1",
     .summary = "listagg WITHIN GROUP.",
     .flags = FUNCTION_SEES_NULLS | FUNCTION_MAY_BE_NULL | FUNCTION_INTERNAL | FUNCTION_NEEDS_WHOLE_PARTITION,
     .bind = join_bind,
     .aggregate = &join},
    {.name = "collect_list",
     .aliases = WORDS("array_agg"),
     .signature = "any -> ?",
     .summary = "An array of the values that are not NULL.",
     .bind = list_bind,
     .aggregate = &list,
     .column.name = "collect_list"},
    {.name = "collect_set",
     .signature = "any -> ?",
     .summary = "An array of the different values that are not NULL.",
     .bind = set_bind,
     .aggregate = &set},
};
FUNCTION_FAMILY(aggregate_lists, functions);
