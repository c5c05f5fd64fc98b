/* lambdas.c: functions that apply a lambda to the items of arrays and maps. A lambda runs once for all of a batch. */
#include "function/cast/cast.h"
#include "function/coerce.h"
#include "function/collection/lists.h"
#include "function/registry.h"

/* For each item of the compact `lists`, its row, and its position in its list. */
typedef struct Spread {
    Selection rows;
    const Vector *positions;
} Spread;

static Spread spread(const Call *call, const Vector *lists) {
    const ListEntry *entries = lists->values;
    uint32_t total = entries[lists->count - 1].offset + entries[lists->count - 1].size;
    uint32_t *rows = arena_allocate(call->scratch, total * sizeof(uint32_t));
    Vector *positions = vector_new(call->scratch, type_of(TYPE_INT), total);
    for (uint32_t row = 0; row < lists->count; row++) {
        for (uint32_t at = 0; at < entries[row].size; at++) {
            rows[entries[row].offset + at] = row;
            ((uint32_t *)positions->values)[entries[row].offset + at] = at;
        }
    }
    return (Spread){.rows = {.rows = rows, .count = total}, .positions = positions};
}

static const Vector *apply(Call *call, size_t index, const Vector *const *variables, Selection rows, Error *err) {
    return rows.count ? call->apply(call, index, variables, rows, err)
                      : vector_new_nulls(call->scratch, call->types[index], 0);
}

/* The lambda of each item and its position, or of each key and its value. */
static const Vector *apply_to_items(Call *call, const Vector *lists, Error *err) {
    Spread items = spread(call, lists);
    const Vector *variables[] = {lists->children[0],
                                 lists->type->id == TYPE_MAP ? lists->children[1] : items.positions};
    return apply(call, 1, variables, items.rows, err);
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
    const Vector *lists = lists_compact(call->scratch, args[0], NULL);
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

static bool keep_true(Row *row, Picker *picker) {
    ListEntry list = row_list(row, 0);
    for (uint32_t at = list.offset; at < list.offset + list.size; at++) {
        if (is_true(row->args[1], at)) {
            picker_add(picker, 0, at);
        }
    }
    return true;
}

static bool filter(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *lists = lists_compact(call->scratch, args[0], NULL);
    const Vector *inputs[] = {lists, apply_to_items(call, lists, err)};
    bool is_map = out->type->id == TYPE_MAP;
    Picker items = picker_of_items(call, inputs, 1, 0), values = picker_of_items(call, inputs, 1, is_map);
    return inputs[1] && lists_fill((Row){.call = call, .args = inputs, .out = out, .at = 0, .err = err}, &items,
                                   is_map ? &values : NULL, keep_true);
}

/* The row's variant is the result of the lambda that decides. */
static inline bool quantify_row(Row *row) {
    ListEntry list = row_list(row, 0);
    bool decisive = row->call->function->variant, saw_null = false;
    for (uint32_t at = list.offset; at < list.offset + list.size; at++) {
        if (!vector_is_valid(row->args[1], at)) {
            saw_null = true;
        } else if (is_true(row->args[1], at) == decisive) {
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
    for (uint32_t round = 0; count > 0; round++) {
        uint32_t *items = arena_allocate(scratch, count * sizeof(uint32_t));
        for (uint32_t at = 0; at < count; at++) {
            items[at] = entries[rows[at]].offset + round;
        }
        const Vector *variable = vector_select(scratch, lists->children[0], (Selection){.rows = items, .count = count});
        const Vector *tests = apply(call, 1, &variable, (Selection){.rows = rows, .count = count}, err);
        if (!tests || !arena_check(scratch, err)) {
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

/* All items are tested at once until that fails, since the item that failed may lie after one that decides. */
static bool quantify(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *lists = lists_compact(call->scratch, args[0], NULL);
    bool has_failed = call->state;
    const Vector *results = has_failed ? NULL : apply_to_items(call, lists, err);
    if (!results) {
        call->state = call;
        results = apply_until_decided(call, lists, err);
    }
    const Vector *inputs[] = {lists, results};
    return inputs[1] &&
           row_for_each((Row){.call = call, .args = inputs, .out = out, .at = 0, .err = err}, quantify_row);
}

/* ---- aggregate. Round n takes the n-th item of every array that has one. ---- */

typedef struct LambdaFold {
    LIST_OF(const Vector *) rounds; /* the start, and each round's results */
    Pick *states;                   /* where each row's latest is */
    uint32_t *rows;                 /* those that take part in the round */
    uint32_t count;
} LambdaFold;

static const Vector *current_states(const Call *call, const LambdaFold *fold, Error *err) {
    Picker picker = picker_start(call, fold->rounds.items, fold->rounds.count);
    picker.picks = arena_allocate(call->scratch, fold->count * sizeof(Pick));
    for (; picker.count < fold->count; picker.count++) {
        picker.picks[picker.count] = fold->states[fold->rows[picker.count]];
    }
    return picker_finish(&picker, call->types[1], err);
}

static bool fold_round(Call *call, LambdaFold *fold, const Vector *lists, uint32_t round, Error *err) {
    uint32_t *items = arena_allocate(call->scratch, fold->count * sizeof(uint32_t));
    uint32_t count = 0;
    for (uint32_t at = 0; at < fold->count; at++) {
        ListEntry list = VECTOR_AT(ListEntry, lists, fold->rows[at]);
        items[count] = list.offset + round;
        fold->rows[count] = fold->rows[at];
        count += round < list.size;
    }
    fold->count = count;
    const Vector *variables[] = {
        current_states(call, fold, err),
        vector_select(call->scratch, lists->children[0], (Selection){.rows = items, .count = count})};
    Selection rows = {.rows = arena_copy(call->scratch, fold->rows, count * sizeof(uint32_t)), .count = count};
    const Vector *results = variables[0] ? apply(call, 2, variables, rows, err) : NULL;
    for (uint32_t at = 0; at < count; at++) {
        fold->states[fold->rows[at]] = (Pick){.source = (uint32_t)fold->rounds.count, .row = at};
    }
    list_push(call->scratch, &fold->rounds, results);
    return results && arena_check(call->scratch, err);
}

static void take_valid_rows(LambdaFold *fold, const Vector *lists) {
    fold->count = 0;
    for (uint32_t row = 0; row < lists->count; row++) {
        fold->rows[fold->count] = row;
        fold->count += vector_is_valid(lists, row);
    }
}

static bool reduce(Call *call, const Vector *const *args, Vector *out, Error *err) {
    LambdaFold fold = {.states = ARENA_ARRAY(call->scratch, Pick, out->count),
                       .rows = ARENA_ARRAY(call->scratch, uint32_t, out->count)};
    list_push(call->scratch, &fold.rounds, args[1]);
    for (uint32_t row = 0; row < out->count; row++) {
        fold.states[row].row = row;
    }
    take_valid_rows(&fold, args[0]);
    for (uint32_t round = 0; fold.count > 0; round++) {
        if (!fold_round(call, &fold, args[0], round, err)) {
            return false;
        }
    }
    take_valid_rows(&fold, args[0]);
    const Vector *results = current_states(call, &fold, err);
    if (results && call->count > 3) {
        results = apply(call, 3, &results, (Selection){.rows = fold.rows, .count = fold.count}, err);
    }
    Picker picker = picker_start(call, &results, 1);
    for (uint32_t row = 0, next = 0; row < out->count; row++) {
        picker_add(&picker, vector_is_valid(args[0], row) ? 0 : PICK_NULL, next);
        next += vector_is_valid(args[0], row);
    }
    return results && picker_finish_into(&picker, out, err);
}

static bool reduce_variables(Binding *binding, size_t index, FieldList *variables, size_t *least, UNUSED Error *err) {
    list_push(binding->arena, variables,
              (Field){.type = type_as_nullable(binding->arena, binding->types[1]), .nullable = true});
    if (index == 2) {
        list_push(binding->arena, variables, variable_of(binding->types[0], 0, false));
    }
    *least = variables->count;
    return true;
}

static bool bind_reduce(Binding *binding, Error *err) {
    const Type **types = binding->types;
    if (!type_same_shape(types[1], types[2]) && types[2]->id != TYPE_NULL) {
        return binding_wrong_type(binding, 2, param_type("", types[1]).value, err);
    }
    types[2] = types[1] = type_as_nullable(binding->arena, types[1]);
    binding->result = types[binding->count - 1];
    binding->nullable = true;
    return true;
}

/* ---- zip_with and map_zip_with. ---- */

static bool zip_arrays(Call *call, const Vector *const *args, Vector *out, Error *err) {
    lists_align(out, args, 2);
    const Vector *variables[] = {lists_pad(call, args[0], out, err), lists_pad(call, args[1], out, err)};
    out->children[0] = variables[0] && variables[1] ? apply(call, 2, variables, spread(call, out).rows, err) : NULL;
    return out->children[0];
}

typedef struct MapZip {
    ItemSet *keys[2];
    Picker values[2];
} MapZip;

static bool zip_keys(Row *row, Picker *picker) {
    MapZip *zip = row->call->state;
    for (uint32_t side = 0; side < 2; side++) {
        ListEntry list = row_list(row, side);
        item_set_clear(zip->keys[side], list.size);
        for (uint32_t at = list.offset; at < list.offset + list.size; at++) {
            item_set_add(zip->keys[side], (Pick){.source = side, .row = at});
        }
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
    args = lists_compact_arguments(call, args, out);
    Picker keys = picker_of_items(call, args, 2, 0);
    MapZip *zip = call->state = ARENA_NEW(call->scratch, MapZip);
    *zip = (MapZip){.keys = {item_set_new(&keys), item_set_new(&keys)},
                    .values = {picker_of_items(call, args, 1, 1), picker_of_items(call, args + 1, 1, 1)}};
    if (!lists_fill((Row){.call = call, .args = args, .out = out, .at = 0, .err = err}, &keys, NULL, zip_keys)) {
        return false;
    }
    const Vector *variables[] = {out->children[0], picker_finish(&zip->values[0], type_child(call->types[0], 1), err),
                                 picker_finish(&zip->values[1], type_child(call->types[1], 1), err)};
    out->children[1] = variables[1] && variables[2] ? apply(call, 2, variables, spread(call, out).rows, err) : NULL;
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

/* ---- array_sort: a merge sort of all arrays at once. Each item of a run finds its place in the next by a binary
 * search, and one step of every search is one call of the lambda. ---- */

typedef struct MapMerge {
    Spread items;
    const ListEntry *lists;
    uint32_t *order;
    uint32_t width; /* of the sorted runs */
    uint32_t *low, *high;
} MapMerge;

static bool is_in_later_run(const MapMerge *merge, uint32_t slot) {
    return VECTOR_AT(uint32_t, merge->items.positions, slot) / merge->width % 2;
}

/* The slots of the run that the run of `slot` merges with. */
static ListEntry other_run(const MapMerge *merge, uint32_t slot) {
    ListEntry list = merge->lists[merge->items.rows.rows[slot]];
    uint64_t first = MIN((uint64_t)((slot - list.offset) / merge->width ^ 1) * merge->width, list.size);
    return (ListEntry){.offset = list.offset + (uint32_t)first, .size = (uint32_t)MIN(merge->width, list.size - first)};
}

static bool search_step(Call *call, const MapMerge *merge, const Vector *items, uint32_t *searching, Error *err) {
    uint32_t total = merge->items.rows.count, count = 0;
    uint32_t *slots = arena_allocate(call->scratch, 4 * (size_t)total * sizeof(uint32_t));
    uint32_t *later = slots + total, *earlier = later + total, *rows = earlier + total;
    for (uint32_t slot = 0; slot < total; slot++) {
        if (merge->low[slot] < merge->high[slot]) {
            uint32_t middle = (merge->low[slot] + merge->high[slot]) / 2;
            later[count] = merge->order[middle];
            earlier[count] = merge->order[slot];
            rows[count] = merge->items.rows.rows[slot];
            slots[count++] = slot;
        }
    }
    const Vector *variables[] = {vector_select(call->scratch, items, (Selection){.rows = later, .count = count}),
                                 vector_select(call->scratch, items, (Selection){.rows = earlier, .count = count})};
    const Vector *orders = apply(call, 1, variables, (Selection){.rows = rows, .count = count}, err);
    for (uint32_t at = 0; orders && at < count; at++) {
        uint32_t slot = slots[at], middle = (merge->low[slot] + merge->high[slot]) / 2;
        if (!vector_is_valid(orders, at)) {
            return error_set(err, ERR_COMPARATOR_RETURNS_NULL);
        }
        bool goes_before = VECTOR_AT(int32_t, orders, at) >= 0;
        *(goes_before ? &merge->high[slot] : &merge->low[slot]) = middle + !goes_before;
    }
    *searching = count;
    return orders && arena_check(call->scratch, err);
}

/* The later run fills the gaps that the earlier one leaves, so even a lambda that is no order loses no item. */
static void place_items(MapMerge *merge, uint32_t *merged) {
    for (uint32_t slot = 0, total = merge->items.rows.count; slot < total;) {
        ListEntry other = other_run(merge, slot);
        uint32_t to = slot, next = other.offset, end = other.offset + other.size;
        for (; slot < other.offset; slot++) {
            while (next < merge->low[slot]) {
                merged[to++] = merge->order[next++];
            }
            merged[to++] = merge->order[slot];
        }
        while (next < end) {
            merged[to++] = merge->order[next++];
        }
        slot = end;
    }
    merge->order = merged;
}

static bool sort(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *lists = lists_compact(call->scratch, args[0], NULL);
    MapMerge merge = {.items = spread(call, lists), .lists = lists->values};
    uint32_t total = merge.items.rows.count, longest = 0;
    merge.order = arena_allocate(call->scratch, 3 * (size_t)total * sizeof(uint32_t));
    merge.low = merge.order + total;
    merge.high = merge.low + total;
    for (uint32_t slot = 0; slot < total; slot++) {
        merge.order[slot] = slot;
        longest = MAX(longest, merge.lists[merge.items.rows.rows[slot]].size);
    }
    for (merge.width = 1; merge.width < longest; merge.width *= 2) {
        for (uint32_t slot = 0; slot < total; slot++) {
            ListEntry other = other_run(&merge, slot);
            merge.low[slot] = other.offset;
            merge.high[slot] = other.offset + (is_in_later_run(&merge, slot) ? 0 : other.size);
        }
        for (uint32_t searching = 1; searching > 0;) {
            if (!search_step(call, &merge, lists->children[0], &searching, err)) {
                return false;
            }
        }
        place_items(&merge, arena_allocate(call->scratch, total * sizeof(uint32_t)));
    }
    out->values = lists->values;
    out->children[0] =
        vector_gather(call->scratch, lists->children[0], (Selection){.rows = merge.order, .count = total});
    return true;
}

static bool sort_variables(Binding *binding, UNUSED size_t index, FieldList *variables, size_t *least,
                           UNUSED Error *err) {
    for (*least = 0; *least < 2; ++*least) {
        list_push(binding->arena, variables, variable_of(binding->types[0], 0, false));
    }
    return true;
}

static bool bind_sort(Binding *binding, Error *err) {
    return binding->types[1]->id == TYPE_INT ||
           error_set(err, ERR_UNEXPECTED_RETURN_TYPE, param_call(binding), param_type("actualType", binding->types[1]));
}

/* ---- For rewrites: with_value computes once what is read twice, and possibly tests a condition ahead of its turn.
 * ---- */

/* A batch in which the condition fails is kept whole. The test in its proper place will settle it. */
static bool test_early(Call *call, UNUSED const Vector *const *args, Vector *out, UNUSED Error *err) {
    Error ignored;
    const Vector *result = apply(call, 0, NULL, (Selection){.count = out->count}, &ignored);
    for (size_t row = 0; row < out->count; row++) {
        ((uint8_t *)out->values)[row] = !result || is_true(result, row);
    }
    return true;
}

static bool apply_to_value(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *result = apply(call, 1, args, (Selection){.count = out->count}, err);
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
    {.name = "aggregate",
     .aliases = WORDS("reduce"),
     .signature = "array, any, lambda, [lambda] -> ?",
     .summary = "Folds the items into a state, from a start, and finishes it.",
     .flags = FUNCTION_SEES_NULLS | FUNCTION_NEVER_FAILS,
     .bind = bind_reduce,
     .kernel = reduce,
     .variables = reduce_variables,
     .evaluation = EVALUATE_FIRST_DECIDES,
     .column.lambda_variables = {2, 1}},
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
    {.name = "array_sort",
     .signature = "array, lambda -> $1",
     .summary = "The items in the order of a lambda that compares two.",
     .bind = bind_sort,
     .kernel = sort,
     .variables = sort_variables,
     .column.lambda_variables = {2}},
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
