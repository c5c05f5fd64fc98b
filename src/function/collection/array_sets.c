/* array_sets.c: arrays as sets, and sorting them. */
#include "function/coerce.h"
#include "function/collection/item_order.h"
#include "function/collection/lists.h"
#include "function/registry.h"
#include "function/vector/items.h"

enum { UNION, INTERSECT, EXCEPT };

typedef struct Sets {
    ItemSet *given;
    ItemSet *others;  /* the second array's */
    ListEntry loaded; /* which that is, if it has any items */
} Sets;

/* Rows that share their second array, as they do a literal, share its set too. */
static void load_others(const Row *row, Sets *sets) {
    ListEntry list = row_list(row, 1);
    if (!list.size || list.offset != sets->loaded.offset || list.size != sets->loaded.size) {
        item_set_load(sets->others, 1, list);
        sets->loaded = list;
    }
}

static void start_sets(Call *call, const Picker *picker) {
    Sets *sets = call->state = ARENA_NEW(call->scratch, Sets);
    sets->given = item_set_new(picker);
    sets->others = item_set_like(sets->given);
}

static bool combine_items(Row *row, Picker *picker) {
    Sets *sets = row->call->state;
    int operation = row->call->function->variant;
    size_t sides = operation == UNION ? row->call->count : 1;
    item_set_clear(sets->given, row_list(row, 0).size + (sides > 1 ? row_list(row, 1).size : 0));
    if (operation != UNION) {
        load_others(row, sets);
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
    args = lists_trim_arguments(call, args, out, err);
    if (!args) {
        return false;
    }
    bool takes_both = call->function->variant == UNION && call->count > 1;
    size_t most = lists_total(args[0], out->validity) + (takes_both ? lists_total(args[1], out->validity) : 0);
    Picker picker = picker_of_items(call, args, call->count, 0);
    if (!picker_reserve(&picker, most, err)) {
        return false;
    }
    start_sets(call, &picker);
    return lists_fill((Row){.call = call, .args = args, .out = out, .err = err}, &picker, NULL, combine_items);
}

static inline bool overlap_row(Row *row) {
    Sets *sets = row->call->state;
    ListEntry first = row_list(row, 0), second = row_list(row, 1);
    load_others(row, sets);
    for (uint32_t at = first.offset; at < first.offset + first.size; at++) {
        if (vector_is_valid(row_items(row, 0), at) && item_set_find(sets->others, (Pick){.source = 0, .row = at})) {
            return ROW_RETURN(uint8_t, row, true);
        }
    }
    bool has_null = items_have_null(row_items(row, 0), first) || items_have_null(row_items(row, 1), second);
    return has_null && first.size && second.size ? row_return_null(row) : ROW_RETURN(uint8_t, row, false);
}

static bool overlap(Call *call, const Vector *const *args, Vector *out, Error *err) {
    args = lists_trim_arguments(call, args, out, err);
    if (!args) {
        return false;
    }
    Picker picker = picker_of_items(call, args, 2, 0);
    start_sets(call, &picker);
    return row_for_each((Row){.call = call, .args = args, .out = out, .err = err}, overlap_row);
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

/* The row's variant says that NULLs go last when ascending. */
static bool sort(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *lists = lists_compact(call->scratch, args[0], out->validity, err);
    ItemOrder order = {.ascends = call->count > 1 ? args[1]->values : NULL, .nulls_go_last = call->function->variant};
    return lists && item_order_sort(call, lists, order, out, err);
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
