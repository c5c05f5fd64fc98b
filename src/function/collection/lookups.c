/* lookups.c: the size of an array or a map, and finding an item in it. */
#include "function/coerce.h"
#include "function/collection/lists.h"
#include "function/registry.h"
#include "vector/compare.h"

enum { FROM_ONE = 1 << 0, TOLERANT = 1 << 1 };

static inline bool size_row(Row *row) {
    if (vector_is_valid(row->args[0], row->at)) {
        return ROW_RETURN(int32_t, row, row_list(row, 0).size);
    }
    bool gives_null = row->call->semantics.ansi || semantics_has(row->call->semantics, WITH_SIZE_OF_NULL_IS_NULL) ||
                      row->call->function->variant;
    return gives_null ? row_return_null(row) : ROW_RETURN(int32_t, row, -1);
}
ROW_KERNEL(size)

/* Adds one pick for each row: what `choose` adds, or else NULL. */
static bool pick_each(Row row, size_t child, ListFill *choose) {
    Picker picker = picker_of_items(row.call, row.args, 1, child);
    for (; row.at < row.out->count; row.at++) {
        if (vector_is_valid(row.out, row.at) && !choose(&row, &picker)) {
            return false;
        }
        if (picker.count == row.at) {
            picker_add_null(&picker);
        }
    }
    return picker_finish_into(&picker, row.out, row.err);
}

static bool choose_by_position(Row *row, Picker *picker) {
    int variant = row->call->function->variant;
    ListEntry list = row_list(row, 0);
    int64_t index = (int32_t)row_integer(row, 1), position = index;
    if (variant & FROM_ONE) {
        if (index == 0) {
            return error_set(row->err, ERR_INVALID_INDEX_OF_ZERO);
        }
        position = index > 0 ? index - 1 : list.size + index;
    }
    if (position >= 0 && position < list.size) {
        picker_add(picker, 0, list.offset + (uint32_t)position);
        return true;
    }
    return (variant & TOLERANT) || !row->call->semantics.ansi ||
           error_set(row->err, variant & FROM_ONE ? ERR_INVALID_ELEMENT_INDEX : ERR_INVALID_ARRAY_INDEX,
                     param_int("indexValue", index), param_int("arraySize", list.size));
}

/* The position from 1 of the second argument among the first's items or keys, or 0. */
static uint32_t find_item(const Row *row) {
    ListEntry list = row_list(row, 0);
    for (uint32_t at = 0; at < list.size; at++) {
        if (vector_rows_equal(row_items(row, 0), list.offset + at, row->args[1], row->at)) {
            return at + 1;
        }
    }
    return 0;
}

static bool choose_by_key(Row *row, Picker *picker) {
    uint32_t position = find_item(row);
    if (position) {
        picker_add(picker, 0, row_list(row, 0).offset + position - 1);
    }
    return true;
}

static bool item(Call *call, const Vector *const *args, Vector *out, Error *err) {
    bool is_map = args[0]->type->id == TYPE_MAP;
    return pick_each((Row){.call = call, .args = args, .out = out, .at = 0, .err = err}, is_map,
                     is_map ? choose_by_key : choose_by_position);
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

static inline bool contains_row(Row *row) {
    ListEntry list = row_list(row, 0);
    bool found = find_item(row);
    for (uint32_t at = 0; !found && row_items(row, 0)->validity && at < list.size; at++) {
        if (!vector_is_valid(row_items(row, 0), list.offset + at)) {
            return row_return_null(row);
        }
    }
    return ROW_RETURN(uint8_t, row, found);
}
ROW_KERNEL(contains)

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

static inline bool position_row(Row *row) { return ROW_RETURN(int64_t, row, find_item(row)); }
ROW_KERNEL(position)

/* The row's variant is the sign of the comparison that wins. */
static bool choose_extreme(Row *row, Picker *picker) {
    const Vector *items = row_items(row, 0);
    ListEntry list = row_list(row, 0);
    uint32_t best = PICK_NULL;
    for (uint32_t at = list.offset; at < list.offset + list.size; at++) {
        if (vector_is_valid(items, at) &&
            (best == PICK_NULL || vector_compare_rows(items, at, items, best) * row->call->function->variant > 0)) {
            best = at;
        }
    }
    picker_add(picker, best == PICK_NULL ? PICK_NULL : 0, best);
    return true;
}

static bool extreme(Call *call, const Vector *const *args, Vector *out, Error *err) {
    return pick_each((Row){.call = call, .args = args, .out = out, .at = 0, .err = err}, 0, choose_extreme);
}

static bool bind_extreme(Binding *binding, Error *err) {
    binding->result = type_child(binding->types[0], 0);
    return binding_require_order(binding, binding->result, err);
}

static bool array_field(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    const Vector *lists = lists_compact(call->scratch, args[0], NULL), *structs = lists->children[0];
    const Vector *field = structs->children[(size_t)vector_integer_at(args[1], 0)];
    Vector *items = vector_gather(call->scratch, field, (Selection){.count = structs->count});
    for (size_t at = 0; structs->validity && at < structs->count; at++) {
        if (!vector_is_valid(structs, at)) {
            vector_set_null(call->scratch, items, at);
        }
    }
    out->values = lists->values;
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
#define SIZE(sql_name, list, which)                                                                                    \
    .name = sql_name, .signature = list " -> int", .summary = "How many items it has.",                                \
    .flags = SAFE | FUNCTION_SEES_NULLS, .variant = which, .kernel = size
#define ITEM(sql_name, types, traits, which, sentence)                                                                 \
    .name = sql_name, .signature = types " -> ?", .summary = sentence,                                                 \
    .flags = FUNCTION_MAY_BE_NULL | FUNCTION_NEEDS_TYPED_LIST | (traits), .variant = which, .bind = bind_item,         \
    .kernel = item

static const Function functions[] = {
    {SIZE("size", "array", false), .aliases = WORDS("cardinality")},
    {SIZE("size", "map", false), .aliases = WORDS("cardinality")},
    {SIZE("array_size", "array", true)},
    {ITEM("array_item", "array, integral", FUNCTION_FAILS_ONLY_IN_ANSI | FUNCTION_INTERNAL, 0, "array[position].")},
    {ITEM("get", "array, int", SAFE, TOLERANT, "The item at a position from 0, or NULL.")},
    {ITEM("element_at", "array, integral", 0, FROM_ONE, "The item at a position from 1, or from -1 at the end.")},
    {ITEM("element_at", "map, any", SAFE, 0, "The value of a key, or NULL.")},
    {ITEM("try_element_at", "array, integral", 0, FROM_ONE | TOLERANT, "As element_at, but NULL past either end.")},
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
