/* map_parts.c: between maps and the arrays of their keys, values and entries, and zipping arrays. */
#include "function/collection/lists.h"
#include "function/registry.h"

enum { KEYS, VALUES, ENTRIES };

static bool take_part(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    int part = call->function->variant;
    out->values = args[0]->values;
    if (part != ENTRIES) {
        out->children[0] = args[0]->children[part];
        return true;
    }
    Vector *entries = vector_new(call->scratch, type_child(out->type, 0), args[0]->children[KEYS]->count);
    entries->children = args[0]->children;
    out->children[0] = entries;
    return true;
}

static bool bind_part(Binding *binding, UNUSED Error *err) {
    int part = binding->function->variant;
    const Type *map = binding->types[0];
    const Type *element = part == ENTRIES ? type_struct(binding->arena, map->fields) : type_child(map, part);
    binding->result = type_array(binding->arena, element, part != ENTRIES);
    return true;
}

static bool from_arrays(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *keys = lists_compact(call->scratch, args[KEYS], out->validity, err);
    const Vector *values = keys ? lists_compact(call->scratch, args[VALUES], out->validity, err) : NULL;
    if (!values) {
        return false;
    }
    if (memcmp(keys->values, values->values, out->count * sizeof(ListEntry)) != 0) {
        return error_set(err, ERR_MAP_SIZES_DIFFER);
    }
    out->values = keys->values;
    out->children[KEYS] = keys->children[0];
    out->children[VALUES] = values->children[0];
    return maps_check_keys(call, out, err);
}

static bool bind_from_arrays(Binding *binding, Error *err) {
    const Type *key = type_child(binding->types[KEYS], 0), *values = binding->types[VALUES];
    binding->result = type_map(binding->arena, key, type_child(values, 0), list_holds_nulls(values));
    return map_check_key_type(binding, key, err);
}

static bool from_entries(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *lists = lists_compact(call->scratch, args[0], NULL, err);
    if (!lists) {
        return false;
    }
    const Vector *entries = lists->children[0];
    for (size_t row = 0; entries->validity && row < out->count; row++) {
        ListEntry list = ((const ListEntry *)lists->values)[row];
        for (uint32_t at = list.offset; at < list.offset + list.size; at++) {
            if (!vector_is_valid(entries, at)) {
                vector_set_null(call->scratch, out, row);
            }
        }
    }
    out->values = lists->values;
    out->children = entries->children;
    return maps_check_keys(call, out, err);
}

static bool bind_from_entries(Binding *binding, Error *err) {
    const Type *entry = type_child(binding->types[0], 0);
    if (entry->id != TYPE_STRUCT || entry->fields.count != 2) {
        return binding_wrong_type(binding, 0, "\"ARRAY\" of pair \"STRUCT\"", err);
    }
    binding->result =
        type_map(binding->arena, type_child(entry, KEYS), type_child(entry, VALUES), list_holds_nulls(entry));
    binding->nullable |= list_holds_nulls(binding->types[0]);
    return map_check_key_type(binding, type_child(entry, KEYS), err);
}

/* The names of the fields come first, as constants that the analyzer adds. */
static bool zip(Call *call, const Vector *const *args, Vector *out, Error *err) {
    size_t count = call->count / 2;
    const Vector **fields = ARENA_ARRAY(call->scratch, const Vector *, count);
    if (!lists_align(call, out, args + count, count, err)) {
        return false;
    }
    for (size_t at = 0; at < count; at++) {
        fields[at] = lists_pad(call, args[count + at], out, err);
        if (!fields[at]) {
            return false;
        }
    }
    Vector *structs = vector_new(call->scratch, type_child(out->type, 0), lists_item_count(out));
    structs->children = fields;
    out->children[0] = structs;
    return true;
}

static bool bind_zip(Binding *binding, Error *err) {
    FieldList fields = {0};
    for (size_t at = 0, count = binding->count / 2; at < count; at++) {
        const Type **list = &binding->types[count + at];
        *list = (*list)->id == TYPE_NULL ? type_array(binding->arena, *list, true) : *list;
        if ((*list)->id != TYPE_ARRAY) {
            return binding_wrong_type(binding, count + at, "\"ARRAY\"", err);
        }
        Str name = arena_str(binding->arena, vector_str_at(binding->constants[at], 0));
        list_push(binding->arena, &fields, (Field){.name = name, .type = type_child(*list, 0), .nullable = true});
    }
    binding->result = type_array(binding->arena, type_struct(binding->arena, fields), false);
    return true;
}

#define PART(sql_name, which, sentence)                                                                                \
    .name = sql_name, .signature = "map -> ?", .summary = sentence,                                                    \
    .flags = FUNCTION_NEVER_FAILS | FUNCTION_READS_LITTLE, .variant = which, .bind = bind_part, .kernel = take_part

static const Function functions[] = {
    {PART("map_keys", KEYS, "The keys of a map.")},
    {PART("map_values", VALUES, "The values of a map.")},
    {PART("map_entries", ENTRIES, "The entries of a map, as structs.")},
    {.name = "map_from_arrays",
     .signature = "array, array -> ?",
     .summary = "The map of some keys and as many values.",
     .bind = bind_from_arrays,
     .kernel = from_arrays},
    {.name = "map_from_entries",
     .signature = "array -> ?",
     .summary = "The map of some structs of a key and a value.",
     .bind = bind_from_entries,
     .kernel = from_entries},
    {.name = "arrays_zip",
     .signature = "any... -> ?",
     .summary = "A struct for each position, with the item that each array has there.",
     .flags = FUNCTION_NEVER_FAILS | FUNCTION_TAKES_NAMES,
     .bind = bind_zip,
     .kernel = zip},
};
FUNCTION_FAMILY(map_parts, functions);
