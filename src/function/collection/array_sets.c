/* array_sets.c: arrays as sets, and sorting them. */
#include "base/os/system.h"
#include "function/coerce.h"
#include "function/collection/lists.h"
#include "function/registry.h"
#include "vector/compare.h"

#include <stdlib.h>

enum { UNION, INTERSECT, EXCEPT };

typedef struct Sets {
    ItemSet *given;
    ItemSet *others; /* the second array's */
} Sets;

static void load_others(const Row *row, ItemSet *others) {
    ListEntry list = row_list(row, 1);
    item_set_clear(others, list.size);
    for (uint32_t at = list.offset; at < list.offset + list.size; at++) {
        item_set_add(others, (Pick){.source = 1, .row = at});
    }
}

static bool combine_items(Row *row, Picker *picker) {
    const Sets *sets = row->call->state;
    int operation = row->call->function->variant;
    size_t sides = operation == UNION ? row->call->count : 1;
    item_set_clear(sets->given, row_list(row, 0).size + (sides > 1 ? row_list(row, 1).size : 0));
    if (operation != UNION) {
        load_others(row, sets->others);
    }
    for (uint32_t side = 0; side < sides; side++) {
        ListEntry list = row_list(row, side);
        for (Pick item = {.source = side, .row = list.offset}; item.row < list.offset + list.size; item.row++) {
            bool wanted = operation == UNION || !item_set_find(sets->others, item) == (operation == EXCEPT);
            if (wanted && item_set_add(sets->given, item)) {
                picker_add(picker, side, item.row);
            }
        }
    }
    return true;
}

static bool combine(Call *call, const Vector *const *args, Vector *out, Error *err) {
    args = lists_compact_arguments(call, args, out);
    Picker picker = picker_of_items(call, args, call->count, 0);
    Sets *sets = call->state = ARENA_NEW(call->scratch, Sets);
    *sets = (Sets){.given = item_set_new(&picker),
                   .others = call->function->variant == UNION ? NULL : item_set_new(&picker)};
    return lists_fill((Row){.call = call, .args = args, .out = out, .at = 0, .err = err}, &picker, NULL, combine_items);
}

static inline bool overlap_row(Row *row) {
    ListEntry lists[] = {row_list(row, 0), row_list(row, 1)};
    bool saw_null = false;
    load_others(row, row->call->state);
    for (uint32_t side = 0; side < 2; side++) {
        for (uint32_t at = lists[side].offset; at < lists[side].offset + lists[side].size; at++) {
            if (!vector_is_valid(row_items(row, side), at)) {
                saw_null = true;
            } else if (side == 0 && item_set_find(row->call->state, (Pick){.source = 0, .row = at})) {
                return ROW_RETURN(uint8_t, row, true);
            }
        }
    }
    return saw_null && lists[0].size && lists[1].size ? row_return_null(row) : ROW_RETURN(uint8_t, row, false);
}

static bool overlap(Call *call, const Vector *const *args, Vector *out, Error *err) {
    args = lists_compact_arguments(call, args, out);
    Picker picker = picker_of_items(call, args, 2, 0);
    call->state = item_set_new(&picker);
    return row_for_each((Row){.call = call, .args = args, .out = out, .at = 0, .err = err}, overlap_row);
}

static bool bind_ordered(Binding *binding, Error *err) {
    return binding_require_order(binding, binding->types[0], err);
}

static bool bind_pair(Binding *binding, Error *err) {
    const Type **types = binding->types;
    const Type *item = NULL;
    if (types[0]->id == TYPE_ARRAY && types[1]->id == TYPE_ARRAY) {
        item = list_tightest_item(binding, type_child(types[0], 0), type_child(types[1], 0));
    }
    for (size_t side = 0; item && side < 2; side++) {
        const Type *wanted = list_type_with(binding->arena, types[side], item);
        item = coerce_is_implicit(types[side], wanted, binding->semantics.ansi) ? item : NULL;
    }
    if (!item) {
        return error_set(err, ERR_BINARY_ARRAY_DIFF_TYPES, param_call(binding), param_type("leftType", types[0]),
                         param_type("rightType", types[1]));
    }
    const Type *common = type_array(binding->arena, item, list_holds_nulls(types[0]) || list_holds_nulls(types[1]));
    types[0] = types[1] = common;
    binding->nullable |= binding->result && list_holds_nulls(common);
    binding->result = binding->result ? binding->result : common;
    return bind_ordered(binding, err);
}

typedef struct ItemOrder {
    const Vector *items;
    int direction;
    int null_direction;
} ItemOrder;

static int compare_picks(const void *a_pick, const void *b_pick, void *context) {
    const ItemOrder *order = context;
    uint32_t a = ((const Pick *)a_pick)->row, b = ((const Pick *)b_pick)->row;
    bool has_null = !vector_is_valid(order->items, a) || !vector_is_valid(order->items, b);
    int result = vector_compare_rows(order->items, a, order->items, b);
    int direction = has_null ? order->null_direction : order->direction;
    return result ? result * direction : (a > b) - (a < b);
}

/* The row's variant says that NULLs go last when ascending. */
static bool sort_items(Row *row, Picker *picker) {
    ListEntry list = row_list(row, 0);
    int direction = row->call->count == 1 || ROW_ARGUMENT(uint8_t, row, 1) ? 1 : -1;
    ItemOrder order = {.items = row_items(row, 0),
                       .direction = direction,
                       .null_direction = row->call->function->variant ? -1 : direction};
    picker_add_range(picker, 0, list);
    if (list.size > 1) {
        os_sort(picker->picks + picker->count - list.size, list.size, sizeof(Pick), compare_picks, &order);
    }
    return true;
}

static bool sort(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Picker picker = picker_of_items(call, args, 1, 0);
    return lists_fill((Row){.call = call, .args = args, .out = out, .at = 0, .err = err}, &picker, NULL, sort_items);
}

#define SAFE FUNCTION_NEVER_FAILS
#define COMBINATION(sql_name, which, sentence)                                                                         \
    .name = sql_name, .signature = "any, any -> ?", .summary = sentence, .flags = SAFE, .variant = which,              \
    .bind = bind_pair, .kernel = combine

/* Spark names the column of array_sort after the comparator that it supplies. */
#define VARIABLE "namedlambdavariable()"
#define IS_NULL "(" VARIABLE " IS NULL)"
#define NATURAL_ORDER                                                                                                  \
    "(IF((" IS_NULL " AND " IS_NULL "), 0, (IF(" IS_NULL ", 1, (IF(" IS_NULL ", -1, (IF((" VARIABLE " < " VARIABLE     \
    "), -1, (IF((" VARIABLE " > " VARIABLE "), 1, 0))))))))))"

static const Function functions[] = {
    {.name = "array_distinct",
     .signature = "array -> $1",
     .summary = "The first of each different item.",
     .flags = SAFE,
     .variant = UNION,
     .bind = bind_ordered,
     .kernel = combine},
    {COMBINATION("array_union", UNION, "The different items of either array.")},
    {COMBINATION("array_intersect", INTERSECT, "The different items of the first array that the second has.")},
    {COMBINATION("array_except", EXCEPT, "The different items of the first array that the second lacks.")},
    {.name = "arrays_overlap",
     .signature = "any, any -> boolean",
     .summary = "Whether two arrays share an item.",
     .flags = SAFE,
     .bind = bind_pair,
     .kernel = overlap},
    {.name = "sort_array",
     .signature = "array, [boolean] -> $1",
     .summary = "The items in ascending order with NULLs first, or in the opposite order.",
     .flags = SAFE | FUNCTION_CASTS_NOTHING,
     .bind = bind_ordered,
     .kernel = sort,
     .defaults = WORDS("true")},
    {.name = "array_sort",
     .signature = "array -> $1",
     .summary = "The items in ascending order, with NULLs last.",
     .flags = SAFE | FUNCTION_NEEDS_TYPED_LIST,
     .variant = true,
     .bind = bind_ordered,
     .kernel = sort,
     .column.patterns =
         BY_COUNT([1] = "array_sort($1, lambdafunction(" NATURAL_ORDER ", " VARIABLE ", " VARIABLE "))")},
};
FUNCTION_FAMILY(array_sets, functions);
