/* array_edits.c: arrays that are made by adding, dropping and joining the items of others. */
#include "function/coerce.h"
#include "function/collection/lists.h"
#include "function/registry.h"
#include "function/vector/items.h"

/* It shares the items of its argument. */
static inline bool slice_row(Row *row) {
    ListEntry list = row_list(row, 0), part = {0};
    int64_t start = ROW_ARGUMENT(int32_t, row, 1), length = ROW_ARGUMENT(int32_t, row, 2);
    if (start == 0 || length < 0) {
        return error_set(row->err, start == 0 ? ERR_INVALID_START : ERR_INVALID_LENGTH,
                         param_function(row->call->function), param_int("length", length));
    }
    start = start > 0 ? start - 1 : list.size + start;
    if (start >= 0 && start < list.size) {
        part = (ListEntry){.offset = list.offset + (uint32_t)start, .size = (uint32_t)MIN(length, list.size - start)};
    }
    ((ListEntry *)row->out->values)[row->at] = part;
    return true;
}

static bool slice(Call *call, const Vector *const *args, Vector *out, Error *err) {
    out->children[0] = args[0]->children[0];
    return row_for_each((Row){.call = call, .args = args, .out = out, .err = err}, slice_row);
}

static inline bool reverse_items(Row *row, Picker *picker) {
    ListEntry list = row_list(row, 0);
    picker_add_steps(picker, (Pick){.source = 0, .row = list.offset + list.size - 1}, -1, list.size);
    return true;
}

static bool reverse(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Picker picker = picker_of_items(call, args, 1, 0);
    return picker_reserve(&picker, lists_total(args[0], NULL), err) &&
           lists_fill((Row){.call = call, .args = args, .out = out, .err = err}, &picker, NULL, reverse_items);
}

static bool remove_value(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *lists = lists_compact(call->scratch, args[0], out->validity, err);
    const uint32_t *rows = lists ? lists_item_rows(call->scratch, lists, err) : NULL;
    if (!rows) {
        return false;
    }
    const Vector *items = lists->children[0];
    uint8_t *flags = memset(arena_allocate(call->scratch, items->count), 1, items->count);
    vector_match(items, NULL, args[1], rows, items->count, flags);
    for (size_t at = 0, count = items->count; at < count; at++) {
        flags[at] = !flags[at];
    }
    return lists_keep(call->scratch, lists, flags, out, err);
}

static bool remove_nulls(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *lists = lists_compact(call->scratch, args[0], NULL, err);
    if (!lists) {
        return false;
    }
    const Vector *items = lists->children[0];
    const uint64_t *validity = items->validity;
    uint8_t *keeps = arena_allocate(call->scratch, items->count);
    for (size_t at = 0, count = items->count; at < count; at++) {
        keeps[at] = !validity || bitmap_get(validity, at);
    }
    return lists_keep(call->scratch, lists, keeps, out, err);
}

enum { ITEMS, VALUE }; /* the sources of an insertion */

/* Where no argument gives the position, the row's variant does. */
static inline bool insert_items(Row *row, Picker *picker) {
    bool has_position = row->call->count == 3;
    if (!vector_is_valid(row->args[0], row->at) || (has_position && !vector_is_valid(row->args[1], row->at))) {
        return row_return_null(row);
    }
    ListEntry list = row_list(row, 0);
    int64_t position = has_position ? ROW_ARGUMENT(int32_t, row, 1) : row->call->function->variant;
    if (position == 0) {
        return error_set(row->err, ERR_INVALID_INDEX_OF_ZERO);
    }
    int64_t index = position > 0 ? position - 1
                                 : list.size + position +
                                       !(has_position && semantics_has(row->call->semantics, WITH_INSERT_BEFORE_LAST));
    uint32_t before = (uint32_t)MIN(MAX(index, 0), list.size);
    size_t nulls = (size_t)(index < 0 ? -index : index - before), size = list.size + nulls + 1;
    if (size >= picker->capacity - picker->count &&
        !(list_check_size(size, row->err) && picker_reserve(picker, size, row->err))) {
        return false;
    }
    picker_add_range(picker, ITEMS, (ListEntry){.offset = list.offset, .size = before});
    if (index > list.size) {
        picker_add_nulls(picker, nulls);
    }
    picker_add(picker, VALUE, (uint32_t)row->at);
    if (index < 0) {
        picker_add_nulls(picker, nulls);
    }
    picker_add_range(picker, ITEMS, (ListEntry){.offset = list.offset + before, .size = list.size - before});
    return true;
}

static bool insert(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *sources[] = {[ITEMS] = args[0]->children[0], [VALUE] = args[call->count - 1]};
    Picker picker = picker_start(call, sources, COUNT_OF(sources));
    return picker_reserve(&picker, lists_total(args[0], NULL) + out->count, err) &&
           lists_fill((Row){.call = call, .args = args, .out = out, .err = err}, &picker, NULL, insert_items);
}

static bool bind_with_value(Binding *binding, Error *err) {
    const Type **list = &binding->types[0], **value = &binding->types[binding->count - 1];
    const Type *common = (*list)->id == TYPE_ARRAY ? list_tightest_item(binding, type_child(*list, 0), *value) : NULL;
    if (!common || !list_bind_item(binding, common)) {
        return error_set(err, ERR_ARRAY_FUNCTION_DIFF_TYPES, param_call(binding), param_type("leftType", *list),
                         param_type("rightType", *value));
    }
    binding->result = *list;
    return true;
}

static bool bind_remove(Binding *binding, Error *err) {
    return bind_with_value(binding, err) && binding_require_order(binding, binding->types[1], err);
}

static bool bind_position(Binding *binding, Error *err) {
    const Type *position = binding->types[1];
    binding->types[1] = type_of(TYPE_INT);
    return binding->types[0]->id != TYPE_ARRAY || (type_is_integral(position) && position->id != TYPE_BIGINT) ||
           binding_wrong_type(binding, 1, "\"INT\"", err);
}

static bool bind_insert(Binding *binding, Error *err) {
    if ((binding->count == 3 && !bind_position(binding, err)) || !bind_with_value(binding, err)) {
        return false;
    }
    binding->result = type_array(binding->arena, type_child(binding->result, 0), true);
    binding->nullable = binding->nullables[0] || (binding->count == 3 && binding->nullables[1]);
    return true;
}

static bool bind_compact(Binding *binding, UNUSED Error *err) {
    binding->result = type_array(binding->arena, type_child(binding->types[0], 0), false);
    return true;
}

static inline bool join_items(Row *row, Picker *picker) {
    for (size_t at = 0; at < row->call->count; at++) {
        picker_add_range(picker, at, row_list(row, at));
    }
    return true;
}

/* It joins maps too. */
static bool concatenate(Call *call, const Vector *const *args, Vector *out, Error *err) {
    bool is_map = out->type->id == TYPE_MAP;
    Picker items = picker_of_items(call, args, call->count, 0);
    Picker values = picker_of_items(call, args, call->count, is_map);
    size_t total = 0;
    for (size_t at = 0; at < call->count; at++) {
        total += lists_total(args[at], out->validity);
    }
    return picker_reserve(&items, total, err) &&
           lists_fill((Row){.call = call, .args = args, .out = out, .err = err}, &items, is_map ? &values : NULL,
                      join_items) &&
           (!is_map || maps_check_keys(call, out, err));
}

static bool has_array(const Binding *binding) {
    bool found = false;
    for (size_t at = 0; at < binding->count; at++) {
        found |= binding->types[at]->id == TYPE_ARRAY;
    }
    return found;
}

static bool bind_concatenate(Binding *binding, Error *err) {
    const Type *text = type_of(TYPE_STRING);
    TypeId wanted = binding->function->variant;
    binding->result = binding->count
                          ? coerce_common(binding->arena, binding->types, binding->count, binding->semantics.ansi)
                          : type_map(binding->arena, text, text, true);
    for (size_t at = 0; wanted == TYPE_ARRAY && at < binding->count; at++) {
        const Type *type = binding->types[at];
        if (type->id != TYPE_ARRAY && !coerce_is_implicit(type, text, binding->semantics.ansi)) {
            return binding_wrong_type(binding, at, "(\"STRING\" or \"BINARY\" or \"ARRAY\")", err);
        }
    }
    for (size_t at = 0; at < binding->count; at++) {
        if (binding->types[at]->id != wanted) {
            return wanted == TYPE_MAP ? error_set(err, ERR_MAP_CONCAT_DIFF_TYPES, param_call(binding))
                                      : binding_different_types(binding, err);
        }
    }
    if (!binding->result) {
        return binding_different_types(binding, err);
    }
    for (size_t at = 0; at < binding->count; at++) {
        binding->types[at] = binding->result;
    }
    return true;
}

/* What flattening each row gives, as if its arrays lay end to end. Returns whether they all do. */
static bool join_entries(Arena *scratch, const Vector *lists, Vector *out, size_t *total) {
    const Vector *inner = lists->children[0];
    bool are_adjacent = true;
    for (size_t row = 0; row < out->count; row++) {
        ListEntry list = vector_is_valid(out, row) ? ((const ListEntry *)lists->values)[row] : (ListEntry){0};
        if (inner->validity && items_have_null(inner, list)) {
            vector_set_null(scratch, out, row);
            continue;
        }
        const ListEntry *parts = (const ListEntry *)inner->values + list.offset;
        size_t first = list.size ? parts[0].offset : 0, size = 0;
        for (uint32_t at = 0; at < list.size; at++) {
            are_adjacent &= parts[at].offset == first + size;
            size += parts[at].size;
        }
        ((ListEntry *)out->values)[row] = (ListEntry){.offset = (uint32_t)first, .size = (uint32_t)size};
        *total += size;
    }
    return are_adjacent;
}

static inline bool flatten_items(Row *row, Picker *picker) {
    const ListEntry *parts = row_items(row, 0)->values;
    ListEntry list = row_list(row, 0);
    for (uint32_t at = list.offset; at < list.offset + list.size; at++) {
        picker_add_range(picker, 0, parts[at]);
    }
    return true;
}

static bool flatten(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Picker picker = picker_of_items(call, args[0]->children, 1, 0);
    size_t total = 0;
    if (join_entries(call->scratch, args[0], out, &total)) {
        out->children[0] = picker.sources[0];
        return true;
    }
    return picker_reserve(&picker, total, err) &&
           lists_fill((Row){.call = call, .args = args, .out = out, .err = err}, &picker, NULL, flatten_items);
}

static bool bind_flatten(Binding *binding, Error *err) {
    binding->result = type_child(binding->types[0], 0);
    binding->nullable |= list_holds_nulls(binding->types[0]);
    return binding->result->id == TYPE_ARRAY || binding_wrong_type(binding, 0, "\"ARRAY\" of \"ARRAY\"", err);
}

#define SAFE FUNCTION_NEVER_FAILS

static const Function functions[] = {
    {.name = "slice",
     .signature = "array, int, int -> $1",
     .summary = "Some items from a position, which counts from 1, or from -1 at the end.",
     .flags = FUNCTION_READS_LITTLE,
     .kernel = slice},
    {.name = "reverse",
     .signature = "array -> $1",
     .summary = "The items in the opposite order.",
     .flags = SAFE,
     .claims = has_array,
     .kernel = reverse},
    {.name = "array_remove",
     .signature = "any, any -> ?",
     .summary = "The items of an array that differ from a value.",
     .flags = SAFE,
     .bind = bind_remove,
     .kernel = remove_value},
    {.name = "array_compact",
     .signature = "array -> ?",
     .summary = "The items that are not NULL.",
     .flags = SAFE,
     .bind = bind_compact,
     .kernel = remove_nulls},
    {.name = "array_insert",
     .signature = "any, any, any -> ?",
     .summary = "An array with a value put in at a position, padded with NULLs to reach it.",
     .flags = FUNCTION_SEES_NULLS,
     .bind = bind_insert,
     .kernel = insert,
     .evaluation = EVALUATE_FIRST_TWO_DECIDE},
    {.name = "array_prepend",
     .signature = "array, any -> ?",
     .summary = "An array with a value put first.",
     .flags = SAFE | FUNCTION_SEES_NULLS | FUNCTION_NEEDS_TYPED_LIST,
     .variant = 1,
     .bind = bind_insert,
     .kernel = insert,
     .evaluation = EVALUATE_FIRST_DECIDES},
    {.name = "array_append",
     .signature = "array, any -> ?",
     .summary = "An array with a value put last.",
     .flags = SAFE | FUNCTION_SEES_NULLS | FUNCTION_NEEDS_TYPED_LIST,
     .variant = -1,
     .bind = bind_insert,
     .kernel = insert,
     .evaluation = EVALUATE_FIRST_DECIDES},
    {.name = "concat",
     .signature = "any, any... -> ?",
     .summary = "The items of several arrays, in order.",
     .flags = SAFE,
     .variant = TYPE_ARRAY,
     .claims = has_array,
     .bind = bind_concatenate,
     .kernel = concatenate},
    {.name = "map_concat",
     .signature = "any... -> ?",
     .summary = "The entries of several maps, which must have different keys.",
     .flags = 0,
     .variant = TYPE_MAP,
     .bind = bind_concatenate,
     .kernel = concatenate},
    {.name = "flatten",
     .signature = "array -> ?",
     .summary = "The items of an array's arrays, in order.",
     .flags = SAFE,
     .bind = bind_flatten,
     .kernel = flatten},
};
FUNCTION_FAMILY(array_edits, functions);
