/* lambdas.c: functions that apply a lambda to the items of arrays and maps. A lambda runs once for all of a batch. */
#include "function/collection/lambdas.h"
#include "function/cast/cast.h"
#include "function/coerce.h"
#include "function/registry.h"

/* The lambda at `index` for each item of the compact `lists`. */
static const Vector *apply_along(Call *call, size_t index, const Vector *const *variables, const Vector *lists,
                                 Error *err) {
    Selection rows = {.rows = lists_item_rows(call->scratch, lists, err), .count = lists_item_count(lists)};
    return rows.rows ? lambda_apply(call, index, variables, rows, err) : NULL;
}

/* The lambda of each item and its position, or of each key and its value. */
static const Vector *apply_to_items(Call *call, const Vector *lists, Error *err) {
    bool is_map = lists->type->id == TYPE_MAP;
    const Vector *variables[] = {lists->children[0],
                                 is_map ? lists->children[1] : lists_item_positions(call->scratch, lists, err)};
    return variables[1] ? apply_along(call, 1, variables, lists, err) : NULL;
}

static bool is_true(const Vector *results, size_t at) {
    return vector_is_valid(results, at) && ((const uint8_t *)results->values)[at];
}

static Field variable_of(const Type *list, size_t part, bool padded) {
    Field field = list->fields.items[part];
    field.nullable |= padded;
    return field;
}

static bool item_variables(Binding *binding, UNUSED size_t index, FieldList *variables, size_t *least,
                           UNUSED Error *err) {
    const Type *list = binding->types[0];
    *variables = list->fields;
    *least = variables->count;
    if (list->id == TYPE_ARRAY && !(binding->result && binding->result->id == TYPE_BOOLEAN)) {
        list_push(binding->arena, variables, (Field){.type = type_of(TYPE_INT)});
    }
    return true;
}

static bool bind_predicate(Binding *binding, Error *err) {
    bool is_test = binding->result->id == TYPE_BOOLEAN;
    binding->nullable = binding->nullables[0] || (is_test && binding->nullables[1]);
    binding->types[1] = binding->types[1]->id == TYPE_NULL ? type_of(TYPE_BOOLEAN) : binding->types[1];
    return binding->types[1]->id == TYPE_BOOLEAN || binding_wrong_type(binding, 1, "\"BOOLEAN\"", err);
}

/* ---- transform, filter, exists and forall. The variant of a transform is the part that it replaces. ---- */

static bool transform(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *lists = lists_compact(call->scratch, args[0], NULL, err);
    if (!lists) {
        return false;
    }
    int part = call->function->variant;
    out->values = lists->values;
    memcpy(out->children, lists->children, out->type->fields.count * sizeof(Vector *));
    out->children[part] = apply_to_items(call, lists, err);
    return out->children[part] && (out->type->id == TYPE_ARRAY || part == 1 || maps_check_keys(call, out, err));
}

static bool bind_transform(Binding *binding, Error *err) {
    const Type *list = binding->types[0], *result = binding->types[1];
    binding->nullable = binding->nullables[0];
    if (list->id == TYPE_ARRAY) {
        binding->result = type_array(binding->arena, result, binding->nullables[1]);
        return true;
    }
    bool changes_values = binding->function->variant;
    binding->result = changes_values ? type_map(binding->arena, type_child(list, 0), result, binding->nullables[1])
                                     : list_type_with(binding->arena, list, result);
    return map_check_key_type(binding, type_child(binding->result, 0), err);
}

/* 1 for each result that is true, and 0 for each that is false or NULL. */
static const uint8_t *true_results(Arena *scratch, const Vector *results) {
    if (!results->validity) {
        return results->values;
    }
    uint8_t *flags = arena_copy(scratch, results->values, results->count);
    for (size_t at = 0; at < results->count; at++) {
        flags[at] &= bitmap_get(results->validity, at);
    }
    return flags;
}

static bool filter(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *lists = lists_compact(call->scratch, args[0], NULL, err);
    const Vector *results = lists ? apply_to_items(call, lists, err) : NULL;
    return results && lists_keep(call->scratch, lists, true_results(call->scratch, results), out, err);
}

/* The row's variant is the result of the lambda that decides. */
static inline bool quantify_row(Row *row) {
    ListEntry list = row_list(row, 0);
    const Vector *results = row->args[1];
    bool decisive = row->call->function->variant, saw_null = false;
    if (!results->validity) {
        bool is_decided = memchr((const uint8_t *)results->values + list.offset, decisive, list.size);
        return ROW_RETURN(uint8_t, row, is_decided == decisive);
    }
    for (uint32_t at = list.offset; at < list.offset + list.size; at++) {
        if (!vector_is_valid(results, at)) {
            saw_null = true;
        } else if (is_true(results, at) == decisive) {
            return ROW_RETURN(uint8_t, row, decisive);
        }
    }
    bool ignores_nulls = decisive && semantics_has(row->call->semantics, WITH_TWO_VALUED_EXISTS);
    return saw_null && !ignores_nulls ? row_return_null(row) : ROW_RETURN(uint8_t, row, !decisive);
}

/* Round n tests the n-th item of each array that no earlier item has decided. The other items' results mean nothing. */
static const Vector *apply_until_decided(Call *call, const Vector *lists, Error *err) {
    Arena *scratch = call->scratch;
    const ListEntry *entries = lists->values;
    Vector *results = vector_new(scratch, type_of(TYPE_BOOLEAN), lists->children[0]->count);
    uint32_t *rows = arena_allocate(scratch, lists->count * sizeof(uint32_t));
    uint32_t count = 0;
    for (uint32_t row = 0; row < lists->count; row++) {
        rows[count] = row;
        count += entries[row].size > 0;
    }
    uint32_t *items = arena_allocate(scratch, count * sizeof(uint32_t));
    Arena *of_round = arena_child(scratch);
    for (uint32_t round = 0; count > 0; round++) {
        arena_reset(of_round);
        for (uint32_t at = 0; at < count; at++) {
            items[at] = entries[rows[at]].offset + round;
        }
        const Vector *variable =
            vector_select(of_round, lists->children[0], (Selection){.rows = items, .count = count});
        const Vector *tests =
            lambda_apply_in(of_round, call, 1, &variable, (Selection){.rows = rows, .count = count}, err);
        if (!tests) {
            return NULL;
        }
        uint32_t undecided = 0;
        for (uint32_t at = 0; at < count; at++) {
            bool is_known = vector_is_valid(tests, at), value = is_true(tests, at);
            ((uint8_t *)results->values)[items[at]] = value;
            if (!is_known) {
                vector_set_null(scratch, results, items[at]);
            }
            bool decides = is_known && value == (bool)call->function->variant;
            rows[undecided] = rows[at];
            undecided += !decides && round + 1 < entries[rows[undecided]].size;
        }
        count = undecided;
    }
    return results;
}

static bool is_about_a_value(const Error *err) {
    return err->condition != ERR_OUT_OF_MEMORY && err->condition != ERR_CANCELLED;
}

/* All items are tested at once until that fails, since the item that failed may lie after one that decides. */
static bool quantify(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *lists = lists_compact(call->scratch, args[0], NULL, err);
    if (!lists) {
        return false;
    }
    bool has_failed = call->state;
    const Vector *results = has_failed ? NULL : apply_to_items(call, lists, err);
    if (!results && (has_failed || is_about_a_value(err))) {
        call->state = call;
        results = apply_until_decided(call, lists, err);
    }
    const Vector *inputs[] = {lists, results};
    return inputs[1] &&
           row_for_each((Row){.call = call, .args = inputs, .out = out, .at = 0, .err = err}, quantify_row);
}

/* ---- zip_with and map_zip_with. ---- */

static bool zip_arrays(Call *call, const Vector *const *args, Vector *out, Error *err) {
    if (!lists_align(call, out, args, 2, err)) {
        return false;
    }
    const Vector *variables[] = {lists_pad(call, args[0], out, err), lists_pad(call, args[1], out, err)};
    out->children[0] = variables[0] && variables[1] ? apply_along(call, 2, variables, out, err) : NULL;
    return out->children[0];
}

typedef struct MapZip {
    ItemSet *keys[2];
    Picker values[2];
} MapZip;

static bool zip_keys(Row *row, Picker *picker) {
    MapZip *zip = row->call->state;
    for (uint32_t side = 0; side < 2; side++) {
        item_set_load(zip->keys[side], side, row_list(row, side));
    }
    for (uint32_t side = 0; side < 2; side++) {
        ListEntry list = row_list(row, side);
        for (uint32_t at = list.offset; at < list.offset + list.size; at++) {
            const Pick *other = item_set_find(zip->keys[!side], (Pick){.source = side, .row = at});
            if (side == 0 || !other) {
                picker_add(picker, side, at);
                picker_add(&zip->values[side], 0, at);
                picker_add(&zip->values[!side], other ? 0 : PICK_NULL, other ? other->row : 0);
            }
        }
    }
    return true;
}

static bool zip_maps(Call *call, const Vector *const *args, Vector *out, Error *err) {
    args = lists_trim_arguments(call, args, out, err);
    if (!args) {
        return false;
    }
    Picker keys = picker_of_items(call, args, 2, 0);
    MapZip *zip = call->state = ARENA_NEW(call->scratch, MapZip);
    ItemSet *first_keys = item_set_new(&keys);
    *zip = (MapZip){.keys = {first_keys, item_set_like(first_keys)},
                    .values = {picker_of_items(call, args, 1, 1), picker_of_items(call, args + 1, 1, 1)}};
    size_t most = lists_total(args[0], out->validity) + lists_total(args[1], out->validity);
    if (!picker_reserve(&keys, most, err) || !picker_reserve(&zip->values[0], most, err) ||
        !picker_reserve(&zip->values[1], most, err) ||
        !lists_fill((Row){.call = call, .args = args, .out = out, .err = err}, &keys, NULL, zip_keys)) {
        return false;
    }
    const Vector *variables[] = {out->children[0], picker_finish(&zip->values[0], type_child(call->types[0], 1), err),
                                 picker_finish(&zip->values[1], type_child(call->types[1], 1), err)};
    out->children[1] = variables[1] && variables[2] ? apply_along(call, 2, variables, out, err) : NULL;
    return out->children[1];
}

static bool zip_variables(Binding *binding, UNUSED size_t index, FieldList *variables, size_t *least, Error *err) {
    const Type **types = binding->types;
    bool is_map = types[0]->id == TYPE_MAP;
    if (is_map) {
        const Type *keys[] = {type_child(types[0], 0), type_child(types[1], 0)};
        const Type *key = coerce_common(binding->arena, keys, 2, binding->semantics.ansi);
        if (!key || cast_may_give_null(keys[0], key, CAST_LEGACY) || cast_may_give_null(keys[1], key, CAST_LEGACY)) {
            return error_set(err, ERR_MAP_ZIP_DIFF_TYPES, param_call(binding), param_type("leftType", keys[0]),
                             param_type("rightType", keys[1]));
        }
        if (!binding_require_order(binding, key, err)) {
            return false;
        }
        types[0] = list_type_with(binding->arena, types[0], key);
        types[1] = list_type_with(binding->arena, types[1], key);
        list_push(binding->arena, variables, (Field){.type = key});
    }
    list_push(binding->arena, variables, variable_of(types[0], is_map, true));
    list_push(binding->arena, variables, variable_of(types[1], is_map, true));
    *least = variables->count;
    return true;
}

static bool bind_zip(Binding *binding, Error *err) {
    const Type **types = binding->types;
    if (!zip_variables(binding, 2, &(FieldList){0}, &(size_t){0}, err)) {
        return false;
    }
    binding->nullable = binding->nullables[0] || binding->nullables[1];
    binding->result = types[0]->id == TYPE_MAP
                          ? type_map(binding->arena, type_child(types[0], 0), types[2], binding->nullables[2])
                          : type_array(binding->arena, types[2], binding->nullables[2]);
    return true;
}

/* ---- For rewrites: with_value computes once what is read twice, and possibly tests a condition ahead of its turn.
 * ---- */

/* A batch in which the condition fails is kept whole. The test in its proper place will settle it. */
static bool test_early(Call *call, UNUSED const Vector *const *args, Vector *out, Error *err) {
    Error failure;
    const Vector *result = lambda_apply(call, 0, NULL, (Selection){.count = out->count}, &failure);
    if (!result && !is_about_a_value(&failure)) {
        *err = failure;
        return false;
    }
    for (size_t row = 0; row < out->count; row++) {
        ((uint8_t *)out->values)[row] = !result || is_true(result, row);
    }
    return true;
}

static bool apply_to_value(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *result = lambda_apply(call, 1, args, (Selection){.count = out->count}, err);
    if (result) {
        *out = *result;
    }
    return result;
}

static bool value_variable(Binding *binding, UNUSED size_t index, FieldList *variables, size_t *least,
                           UNUSED Error *err) {
    list_push(binding->arena, variables, (Field){.type = binding->types[0], .nullable = binding->nullables[0]});
    *least = 1;
    return true;
}

static bool bind_with_value(Binding *binding, UNUSED Error *err) {
    binding->result = binding->types[1];
    binding->nullable = binding->nullables[1];
    return true;
}

/* FUNCTION_NEVER_FAILS speaks of the call alone: its lambda may still fail. */
#define OVER_ITEMS(sql_name, types, which, binder, body, sentence)                                                     \
    .name = sql_name, .signature = types, .summary = sentence, .variant = which, .bind = binder, .kernel = body,       \
    .variables = item_variables

static const Function functions[] = {
    {OVER_ITEMS("transform", "array, lambda -> ?", 0, bind_transform, transform, "The lambda of each item."),
     .flags = FUNCTION_NEVER_FAILS, .column.lambda_variables = {1}},
    {OVER_ITEMS("transform_keys", "map, lambda -> ?", 0, bind_transform, transform, "A map with new keys."),
     .column.lambda_variables = {2}},
    {OVER_ITEMS("transform_values", "map, lambda -> ?", 1, bind_transform, transform, "A map with new values."),
     .column.lambda_variables = {2}},
    {OVER_ITEMS("filter", "array, lambda -> $1", 0, bind_predicate, filter, "The items that satisfy a lambda."),
     .column.lambda_variables = {1}},
    {OVER_ITEMS("map_filter", "map, lambda -> $1", 0, bind_predicate, filter, "The entries that satisfy a lambda."),
     .column.lambda_variables = {2}},
    {OVER_ITEMS("exists", "array, lambda -> boolean", true, bind_predicate, quantify,
                "Whether some item satisfies a lambda."),
     .column.lambda_variables = {1}},
    {OVER_ITEMS("forall", "array, lambda -> boolean", false, bind_predicate, quantify,
                "Whether every item satisfies a lambda."),
     .column.lambda_variables = {1}},
    {.name = "zip_with",
     .signature = "array, array, lambda -> ?",
     .summary = "The lambda of the two items at each position.",
     .flags = FUNCTION_NEVER_FAILS,
     .bind = bind_zip,
     .kernel = zip_arrays,
     .variables = zip_variables,
     .column.lambda_variables = {2}},
    {.name = "map_zip_with",
     .signature = "map, map, lambda -> ?",
     .summary = "The lambda of each key and its two values.",
     .bind = bind_zip,
     .kernel = zip_maps,
     .variables = zip_variables,
     .column.lambda_variables = {3}},
    {.name = "possibly",
     .signature = "lambda -> boolean",
     .summary = "False only where a condition is known not to hold.",
     .flags = FUNCTION_INTERNAL | FUNCTION_SEES_NULLS | FUNCTION_NEVER_NULL | FUNCTION_NEVER_FAILS,
     .kernel = test_early},
    {.name = "with_value",
     .signature = "any, lambda -> ?",
     .summary = "The lambda of a value.",
     .flags = FUNCTION_INTERNAL | FUNCTION_SEES_NULLS | FUNCTION_NEVER_FAILS,
     .bind = bind_with_value,
     .kernel = apply_to_value,
     .variables = value_variable},
};
FUNCTION_FAMILY(lambdas, functions);
