/* lists.c: aggregates that put a group's values into one array or string. */
#include "base/memory/growable.h"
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

/* The rows of one group are its array as they are. */
static bool large_list_finish(Call *call, UNUSED const void *states, UNUSED uint32_t first, Vector *out,
                              UNUSED Error *err) {
    out->children[0] = gather_as_given(call);
    *(ListEntry *)out->values = (ListEntry){.offset = 0, .size = out->children[0]->count};
    return true;
}

#define GATHERS .order = ORDER_MATTERS, .update = gather_update, .held_size = gather_size

static const Aggregate large_list = {GATHERS, .finish = large_list_finish};
static const Aggregate list = {GATHERS, .finish = list_finish, .for_large_group = &large_list};
static const Aggregate set = {GATHERS, .takes_distinct = true, .finish = list_finish, .for_large_group = &large_list};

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

/* A struct of sort keys, and their directions. */
typedef struct JoinOrder {
    const Vector *keys;
    int64_t directions;
} JoinOrder;

static int compare_by_keys(const void *left, const void *right, void *context) {
    const JoinOrder *order = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    for (size_t at = 0; at < order->keys->type->fields.count; at++) {
        const Vector *key = order->keys->children[at];
        int nulls = vector_is_valid(key, a) - vector_is_valid(key, b);
        if (nulls) {
            return directions_put_nulls_first(order->directions, at) ? nulls : -nulls;
        }
        int values = vector_is_valid(key, a) ? vector_compare_rows(key, a, key, b) : 0;
        if (values) {
            return directions_descend(order->directions, at) ? -values : values;
        }
    }
    return (a > b) - (a < b);
}

static Str delimiter_in(const Vector *given) {
    return given && vector_is_valid(given, 0) ? vector_str_at(given, 0) : STR("");
}

/* The values of some rows that are not NULL, each after a delimiter. Skipping the first delimiter joins them. */
typedef struct Pieces {
    const Vector *values;
    Selection rows;
    Str delimiter;
} Pieces;

static size_t pieces_size(Pieces pieces, bool *any) {
    size_t size = 0;
    for (size_t at = 0; at < pieces.rows.count; at++) {
        uint32_t row = selection_at(pieces.rows, at);
        if (vector_is_valid(pieces.values, row)) {
            size += pieces.delimiter.size + vector_str_at(pieces.values, row).size;
            *any = true;
        }
    }
    return size;
}

static void pieces_write(Pieces pieces, char *out) {
    for (size_t at = 0; at < pieces.rows.count; at++) {
        uint32_t row = selection_at(pieces.rows, at);
        if (vector_is_valid(pieces.values, row)) {
            Str value = vector_str_at(pieces.values, row);
            memcpy(out, pieces.delimiter.data, pieces.delimiter.size);
            memcpy(out + pieces.delimiter.size, value.data, value.size);
            out += pieces.delimiter.size + value.size;
        }
    }
}

static bool store_joined(Str pieces, size_t delimiter_size, Vector *out, size_t group, Error *err) {
    Str text = {.data = pieces.data + delimiter_size, .size = pieces.size - delimiter_size};
    if (text.size > VIEW_MAX_SIZE) {
        return error_limit(err, "The size of a string", VIEW_MAX_SIZE);
    }
    ((StringView *)out->values)[group] = view_make(text);
    return true;
}

static bool join_group(Call *call, const GatheredRows *gathered, size_t group, Vector *out, Error *err) {
    uint32_t *rows = gathered->rows + gathered->starts[group];
    if (call->count > 2 && gathered->args[2]) {
        JoinOrder order = {.keys = gathered->args[2],
                           .directions = VECTOR_AT(int64_t, gathered_constant(call, gathered, 3), 0)};
        os_sort(rows, gathered_count(gathered, group), sizeof(uint32_t), compare_by_keys, &order);
    }
    Pieces pieces = {.values = gathered->args[0],
                     .rows = {.rows = rows, .count = gathered_count(gathered, group)},
                     .delimiter = delimiter_in(call->count > 1 ? gathered_constant(call, gathered, 1) : NULL)};
    bool any = false;
    size_t size = pieces_size(pieces, &any);
    if (!any) {
        vector_set_null(call->scratch, out, group);
        return true;
    }
    char *text = arena_try(call->scratch, size, 1, err);
    if (!text) {
        return false;
    }
    pieces_write(pieces, text);
    return store_joined((Str){.data = text, .size = size}, pieces.delimiter.size, out, group, err);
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

static size_t join_size(const Call *call) {
    size_t delimiter = delimiter_in(call->count > 1 ? call->constants[1] : NULL).size;
    return gather_size(call) + delimiter * gather_as_given((Call *)call)->count;
}

/* A large group keeps only its text. */
typedef struct LargeText {
    Growable pieces;
    size_t delimiter_size;
    bool any;
} LargeText;

static bool large_join_update(Call *call, UNUSED void *states, const Vector *const *args, Groups groups, Error *err) {
    if (!call->state) {
        LargeText *text = call->state = ARENA_NEW(call->arena, LargeText);
        growable_init(&text->pieces, call->arena);
    }
    LargeText *text = call->state;
    Pieces pieces = {.values = args[0],
                     .rows = {.rows = NULL, .count = groups.rows},
                     .delimiter = delimiter_in(call->count > 1 ? args[1] : NULL)};
    size_t size = pieces_size(pieces, &text->any);
    char *room = growable_reserve(&text->pieces, size, err);
    if (!room) {
        return false;
    }
    pieces_write(pieces, room);
    text->pieces.size += size;
    text->delimiter_size = pieces.delimiter.size;
    return true;
}

static bool large_join_finish(Call *call, UNUSED const void *states, UNUSED uint32_t first, Vector *out, Error *err) {
    const LargeText *text = call->state;
    if (!text || !text->any) {
        vector_set_null(call->scratch, out, 0);
        return true;
    }
    return store_joined(growable_str(&text->pieces), text->delimiter_size, out, 0, err);
}

#define JOINS .order = ORDER_MATTERS, .update = gather_update, .finish = join_finish, .held_size = join_size

static const Aggregate large_join = {.update = large_join_update, .finish = large_join_finish};
static const Aggregate large_ordered_join = {
    .update = large_join_update, .finish = large_join_finish, .takes_sorted_rows = true};
static const Aggregate join = {JOINS, .for_large_group = &large_join};
static const Aggregate ordered_join = {JOINS, .for_large_group = &large_ordered_join};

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
     .aggregate = &ordered_join},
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
