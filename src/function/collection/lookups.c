/* lookups.c: the size of an array or a map, and finding an item in it. */
#include "function/coerce.h"
#include "function/collection/item_search.h"
#include "function/collection/lists.h"
#include "function/registry.h"
#include "function/vector/items.h"

enum { FROM_ONE = 1 << 0, TOLERANT = 1 << 1 };

static bool size(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    const ListEntry *lists = args[0]->values;
    int32_t *sizes = out->values;
    for (size_t row = 0, count = out->count; row < count; row++) {
        sizes[row] = (int32_t)lists[row].size;
    }
    if (call->semantics.ansi || semantics_has(call->semantics, WITH_SIZE_OF_NULL_IS_NULL) || call->function->variant) {
        out->validity = args[0]->validity;
        return true;
    }
    for (size_t row = 0; args[0]->validity && row < out->count; row++) {
        sizes[row] = vector_is_valid(args[0], row) ? sizes[row] : -1;
    }
    return true;
}

/* Makes `out` the items, or a map's values, at `positions`, which count from 1 in each list, with 0 for NULL. */
static bool take_positions(Call *call, const Vector *lists, const uint32_t *positions, Vector *out, Error *err) {
    const Vector *items = lists->children[lists->type->id == TYPE_MAP];
    const ListEntry *entries = lists->values;
    uint32_t count = out->count, missing = 0;
    uint32_t *rows = arena_allocate(call->scratch, count * sizeof(uint32_t));
    for (size_t row = 0; row < count; row++) {
        rows[row] = (entries[row].offset + positions[row] - 1) & -(uint32_t)(positions[row] != 0);
        missing += !positions[row];
    }
    if (missing == count) {
        *out = *vector_new_nulls(call->scratch, out->type, count);
        return true;
    }
    Vector *result = items_gather(call->scratch, items, (Selection){.rows = rows, .count = count}, err);
    if (!result) {
        return false;
    }
    if (missing && !result->validity) {
        result->validity = bitmap_new_full(call->scratch, count);
    }
    for (size_t first = 0; missing && first < count; first += 64) {
        uint64_t present = 0;
        for (size_t row = MIN(first + 64, count); row-- > first;) {
            present = present << 1 | (positions[row] != 0);
        }
        result->validity[first / 64] &= present;
    }
    result->type = out->type;
    *out = *result;
    return true;
}

static const int32_t *indexes_of(Arena *scratch, const Vector *integers) {
    if (integers->type->storage == STORAGE_INT32) {
        return integers->values;
    }
    int32_t *indexes = arena_allocate(scratch, integers->count * sizeof(int32_t));
    for (size_t row = 0; row < integers->count; row++) {
        indexes[row] = (int32_t)vector_integer_at(integers, row);
    }
    return indexes;
}

/* The positions that the indexes name, and 0 for those outside their arrays. NULL if one of those is an error. */
static const uint32_t *positions_of(const Call *call, const Vector *const *args, const Vector *out, Error *err) {
    int variant = call->function->variant;
    bool from_one = variant & FROM_ONE, is_tolerant = (variant & TOLERANT) || !call->semantics.ansi;
    const ListEntry *lists = args[0]->values;
    const int32_t *indexes = indexes_of(call->scratch, args[1]);
    uint32_t *positions = arena_allocate(call->scratch, out->count * sizeof(uint32_t));
    uint32_t from_end = -(uint32_t)from_one, doubts = 0;
    for (size_t row = 0, count = out->count; row < count; row++) {
        /* One before the start wraps round, and is past the end. */
        uint32_t size = lists[row].size, index = (uint32_t)indexes[row];
        uint32_t at = index - from_one + ((size + 1) & from_end & (uint32_t)(indexes[row] >> 31));
        positions[row] = (at + 1) & -(uint32_t)(at < size);
        doubts |= ((at >= size) & !is_tolerant) | (from_one & !index);
    }
    for (size_t row = 0; (doubts || out->validity) && row < out->count; row++) {
        if (!vector_is_valid(out, row)) {
            positions[row] = 0;
        } else if (from_one && !indexes[row]) {
            error_set(err, ERR_INVALID_INDEX_OF_ZERO);
            return NULL;
        } else if (!is_tolerant && !positions[row]) {
            error_set(err, from_one ? ERR_INVALID_ELEMENT_INDEX : ERR_INVALID_ARRAY_INDEX,
                      param_int("indexValue", indexes[row]), param_int("arraySize", lists[row].size));
            return NULL;
        }
    }
    return positions;
}

static bool item(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const uint32_t *positions = args[0]->type->id == TYPE_MAP
                                    ? item_search_find(call, args[0], args[1], out->validity, err)
                                    : positions_of(call, args, out, err);
    return positions && take_positions(call, args[0], positions, out, err);
}

static bool differing_types(const Binding *binding, ErrorCondition condition, Error *err) {
    return error_set(err, condition, param_call(binding), param_type("leftType", binding->given[0]),
                     param_type("rightType", binding->given[1]));
}

/* Brings the items or keys and the value that is looked for to `common`, which may be NULL. */
static bool bind_search_as(Binding *binding, const Type *common, Error *err) {
    if (!common || !list_bind_item(binding, common)) {
        bool is_map = binding->types[0]->id == TYPE_MAP;
        return differing_types(binding, is_map ? ERR_MAP_FUNCTION_DIFF_TYPES : ERR_ARRAY_FUNCTION_DIFF_TYPES, err);
    }
    return binding_require_order(binding, common, err);
}

static bool refuse_untyped_null(const Binding *binding, Error *err) {
    return error_set(err, ERR_NULL_TYPE, param_call(binding), param_function(binding->function));
}

static bool bind_search(Binding *binding, Error *err) {
    const Type *pair[] = {type_child(binding->types[0], 0), binding->types[1]};
    if (binding->given[0]->id == TYPE_NULL || (pair[0]->id == TYPE_NULL && pair[1]->id == TYPE_NULL)) {
        return refuse_untyped_null(binding, err);
    }
    if (binding->result->id != TYPE_BOOLEAN) {
        return bind_search_as(binding, list_tightest_item(binding, pair[0], pair[1]), err);
    }
    return bind_search_as(binding, coerce_common_without_strings(binding->arena, pair, 2, false), err);
}

static bool bind_item(Binding *binding, Error *err) {
    const Type **types = binding->types;
    bool is_map = types[0]->id == TYPE_MAP;
    binding->result = type_child(types[0], is_map);
    if (is_map) {
        return bind_search_as(binding, list_tightest_item(binding, type_child(types[0], 0), types[1]), err);
    }
    bool needs_int = binding->function->variant & FROM_ONE;
    bool is_int = types[1]->id != TYPE_BIGINT && binding->given[1]->id != TYPE_NULL;
    return !needs_int || is_int || binding_wrong_type(binding, 1, "\"INT\"", err);
}

/* `map[key]` casts the key to the map's own type. */
static bool bind_subscript(Binding *binding, Error *err) {
    const Type *key = type_child(binding->types[0], 0);
    if (key->id == TYPE_NULL && binding->types[1]->id == TYPE_STRING) {
        return error_set(err, ERR_CAST_WITHOUT_SUGGESTION, param_call(binding),
                         param_type("srcType", binding->types[1]), param_type("targetType", key));
    }
    /* In legacy mode too, a string is taken for any plain key but a year-month interval. */
    bool ansi = binding->semantics.ansi || (binding->types[1]->id == TYPE_STRING && key->id != TYPE_YEAR_MONTH);
    if (!coerce_is_implicit(binding->types[1], key, ansi)) {
        return binding_wrong_type(binding, 1, param_type("", key).value, err);
    }
    binding->types[1] = key;
    return bind_item(binding, err);
}

static bool contains(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const uint32_t *positions = item_search_find(call, args[0], args[1], out->validity, err);
    if (!positions) {
        return false;
    }
    uint8_t *found = out->values;
    for (size_t row = 0, count = out->count; row < count; row++) {
        found[row] = positions[row] != 0;
    }
    const Vector *items = args[0]->children[0];
    for (size_t row = 0; items->validity && row < out->count; row++) {
        if (!found[row] && items_have_null(items, ((const ListEntry *)args[0]->values)[row])) {
            vector_set_null(call->scratch, out, row);
        }
    }
    return true;
}

static bool bind_contains(Binding *binding, Error *err) {
    if (binding->types[1]->id == TYPE_NULL) {
        return refuse_untyped_null(binding, err);
    }
    binding->nullable |= binding->types[0]->fields.items[0].nullable;
    return bind_search(binding, err);
}

static bool bind_contains_key(Binding *binding, Error *err) {
    if (binding->types[0]->id == TYPE_MAP) {
        return bind_contains(binding, err);
    }
    return binding->types[1]->id == TYPE_NULL ? refuse_untyped_null(binding, err)
                                              : differing_types(binding, ERR_MAP_FUNCTION_DIFF_TYPES, err);
}

static bool position(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const uint32_t *positions = item_search_find(call, args[0], args[1], out->validity, err);
    for (size_t row = 0; positions && row < out->count; row++) {
        ((int64_t *)out->values)[row] = positions[row];
    }
    return positions;
}

/* The row's variant is the sign of the comparison that wins. */
static bool extreme(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const uint32_t *positions = item_search_extreme(call, args[0], call->function->variant, err);
    return positions && take_positions(call, args[0], positions, out, err);
}

static bool bind_extreme(Binding *binding, Error *err) {
    binding->result = type_child(binding->types[0], 0);
    return binding_require_order(binding, binding->result, err);
}

static bool array_field(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *const *trimmed = lists_trim_arguments(call, args, out, err);
    if (!trimmed) {
        return false;
    }
    const Vector *lists = trimmed[0], *structs = lists->children[0];
    const Vector *field = structs->children[(size_t)vector_integer_at(args[1], 0)];
    out->values = lists->values;
    out->children[0] = field;
    if (!structs->validity) {
        return true;
    }
    Vector *items = vector_gather(call->scratch, field, (Selection){.count = structs->count});
    for (size_t at = 0; at < structs->count; at++) {
        if (!vector_is_valid(structs, at)) {
            vector_set_null(call->scratch, items, at);
        }
    }
    out->children[0] = items;
    return true;
}

static bool bind_array_field(Binding *binding, Error *err) {
    const Type *structs = type_child(binding->types[0], 0);
    const Vector *position = binding_constant(binding, 1, "position", err);
    if (!position) {
        return false;
    }
    if ((size_t)vector_integer_at(position, 0) >= structs->fields.count || structs->id != TYPE_STRUCT) {
        return binding_wrong_type(binding, 0, "an array of structs with that field", err);
    }
    Field field = structs->fields.items[(size_t)vector_integer_at(position, 0)];
    binding->result = type_array(binding->arena, field.type, field.nullable || list_holds_nulls(binding->types[0]));
    return true;
}

#define SAFE FUNCTION_NEVER_FAILS
#define LITTLE FUNCTION_READS_LITTLE
#define SIZE(sql_name, list, which)                                                                                    \
    .name = sql_name, .signature = list " -> int", .summary = "How many items it has.",                                \
    .flags = SAFE | LITTLE | FUNCTION_SEES_NULLS, .variant = which, .kernel = size
#define ITEM(sql_name, types, traits, which, sentence)                                                                 \
    .name = sql_name, .signature = types " -> ?", .summary = sentence,                                                 \
    .flags = FUNCTION_MAY_BE_NULL | FUNCTION_NEEDS_TYPED_LIST | (traits), .variant = which, .bind = bind_item,         \
    .kernel = item

static const Function functions[] = {
    {SIZE("size", "array", false), .aliases = WORDS("cardinality")},
    {SIZE("size", "map", false), .aliases = WORDS("cardinality")},
    {SIZE("array_size", "array", true)},
    {ITEM("array_item", "array, integral", LITTLE | FUNCTION_FAILS_ONLY_IN_ANSI | FUNCTION_INTERNAL, 0,
          "array[position].")},
    {ITEM("get", "array, int", SAFE | LITTLE, TOLERANT, "The item at a position from 0, or NULL.")},
    {ITEM("element_at", "array, integral", LITTLE, FROM_ONE, "The item at a position from 1, or from -1 at the end.")},
    {ITEM("element_at", "map, any", SAFE, 0, "The value of a key, or NULL.")},
    {ITEM("try_element_at", "array, integral", LITTLE, FROM_ONE | TOLERANT,
          "As element_at, but NULL past either end.")},
    {ITEM("try_element_at", "map, any", SAFE, 0, "The value of a key, or NULL.")},
    {.name = "map_item",
     .signature = "map, any -> ?",
     .summary = "map[key].",
     .flags = SAFE | FUNCTION_MAY_BE_NULL | FUNCTION_INTERNAL,
     .bind = bind_subscript,
     .kernel = item},
    {.name = "array_field",
     .signature = "array, int -> ?",
     .summary = "array.field.",
     .flags = SAFE | FUNCTION_INTERNAL,
     .bind = bind_array_field,
     .kernel = array_field},
    {.name = "array_contains",
     .signature = "array, any -> boolean",
     .summary = "Whether an array holds a value.",
     .flags = SAFE,
     .bind = bind_contains,
     .kernel = contains},
    {.name = "map_contains_key",
     .signature = "any, any -> boolean",
     .summary = "Whether a map has a key.",
     .flags = SAFE,
     .bind = bind_contains_key,
     .kernel = contains},
    {.name = "array_position",
     .signature = "array, any -> bigint",
     .summary = "The position from 1 at which a value first stands, or 0.",
     .flags = SAFE,
     .bind = bind_search,
     .kernel = position},
    {.name = "array_max",
     .signature = "array -> ?",
     .summary = "The greatest item that is not NULL.",
     .flags = SAFE | FUNCTION_MAY_BE_NULL,
     .variant = 1,
     .bind = bind_extreme,
     .kernel = extreme},
    {.name = "array_min",
     .signature = "array -> ?",
     .summary = "The least item that is not NULL.",
     .flags = SAFE | FUNCTION_MAY_BE_NULL,
     .variant = -1,
     .bind = bind_extreme,
     .kernel = extreme},
};
FUNCTION_FAMILY(list_lookups, functions);
