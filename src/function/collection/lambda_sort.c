/* lambda_sort.c: array_sort by a lambda that compares two items.
 *
 * It is a merge sort of all arrays at once. Each item of a run finds its place in the next run by a binary search, and
 * one step of every search is one call of the lambda. A slot is a place among the items of all arrays. */
#include "function/collection/lambdas.h"
#include "function/registry.h"

typedef struct Search {
    uint32_t slot; /* of the item that looks for its place */
    uint32_t row;
    uint32_t low, high;
} Search;

typedef struct LambdaSort {
    Call *call;
    const Vector *lists;
    Arena *of_step;
    uint32_t *order;  /* the item in each slot */
    uint32_t *merged; /* room for the next order */
    uint32_t *places; /* for a slot of an earlier run: the slot of the later run that its item goes before */
    size_t width;     /* of the sorted runs */
    Search *searches; /* those that have not ended */
    uint32_t search_count;
} LambdaSort;

/* Two runs that are merged: the slots from `first` to `middle`, and from there to `end`. */
typedef struct RunPair {
    uint32_t first, middle, end;
} RunPair;

static RunPair pair_at(const LambdaSort *sort, ListEntry list, size_t position) {
    return (RunPair){.first = list.offset + (uint32_t)position,
                     .middle = list.offset + (uint32_t)MIN(position + sort->width, list.size),
                     .end = list.offset + (uint32_t)MIN(position + 2 * sort->width, list.size)};
}

static void start_searches(LambdaSort *sort) {
    const ListEntry *lists = sort->lists->values;
    uint32_t count = 0;
    for (uint32_t row = 0; row < sort->lists->count; row++) {
        for (size_t position = 0; position + sort->width < lists[row].size; position += 2 * sort->width) {
            RunPair pair = pair_at(sort, lists[row], position);
            for (uint32_t slot = pair.first; slot < pair.middle; slot++) {
                sort->searches[count++] = (Search){.slot = slot, .row = row, .low = pair.middle, .high = pair.end};
            }
        }
    }
    sort->search_count = count;
}

static const Vector *compare_with_middles(const LambdaSort *sort, Error *err) {
    uint32_t count = sort->search_count;
    uint32_t *later = arena_try(sort->of_step, count, 3 * sizeof(uint32_t), err);
    if (!later) {
        return NULL;
    }
    uint32_t *earlier = later + count, *rows = earlier + count;
    for (uint32_t at = 0; at < count; at++) {
        Search search = sort->searches[at];
        later[at] = sort->order[(search.low + search.high) / 2];
        earlier[at] = sort->order[search.slot];
        rows[at] = search.row;
    }
    const Vector *items = sort->lists->children[0];
    const Vector *variables[] = {vector_select(sort->of_step, items, (Selection){.rows = later, .count = count}),
                                 vector_select(sort->of_step, items, (Selection){.rows = earlier, .count = count})};
    return lambda_apply_in(sort->of_step, sort->call, 1, variables, (Selection){.rows = rows, .count = count}, err);
}

static bool step_searches(LambdaSort *sort, Error *err) {
    arena_reset(sort->of_step);
    const Vector *orders = compare_with_middles(sort, err);
    if (!orders) {
        return false;
    }
    uint32_t count = 0;
    for (uint32_t at = 0; at < orders->count; at++) {
        if (!vector_is_valid(orders, at)) {
            return error_set(err, ERR_COMPARATOR_RETURNS_NULL);
        }
        Search search = sort->searches[at];
        uint32_t middle = (search.low + search.high) / 2;
        uint32_t goes_after = -(uint32_t)(((const int32_t *)orders->values)[at] < 0);
        search.low ^= (search.low ^ (middle + 1)) & goes_after;
        search.high ^= (search.high ^ middle) & ~goes_after;
        sort->places[search.slot] = search.low;
        sort->searches[count] = search;
        count += search.low < search.high;
    }
    sort->search_count = count;
    return true;
}

/* The later run fills the gaps that the earlier one leaves, so even a lambda that is no order loses no item. */
static void merge_pair(const LambdaSort *sort, RunPair pair) {
    uint32_t earlier = pair.first, later = pair.middle;
    for (uint32_t to = pair.first; to < pair.end; to++) {
        bool takes_later = (later < pair.end) & ((earlier == pair.middle) | (later < sort->places[earlier]));
        sort->merged[to] = sort->order[takes_later ? later : earlier];
        later += takes_later;
        earlier += !takes_later;
    }
}

static void merge_runs(LambdaSort *sort) {
    const ListEntry *lists = sort->lists->values;
    for (uint32_t row = 0; row < sort->lists->count; row++) {
        for (size_t position = 0; position < lists[row].size; position += 2 * sort->width) {
            merge_pair(sort, pair_at(sort, lists[row], position));
        }
    }
    uint32_t *merged = sort->merged;
    sort->merged = sort->order;
    sort->order = merged;
}

static bool sort_by_lambda(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Vector *lists = lists_compact(call->scratch, args[0], NULL, err);
    uint32_t total = lists ? lists_item_count(lists) : 0;
    Search *searches = lists ? items_room(call->scratch, total, sizeof(Search) + 3 * sizeof(uint32_t), err) : NULL;
    if (!searches) {
        return false;
    }
    LambdaSort sort = {.call = call, .lists = lists, .of_step = arena_child(call->scratch), .searches = searches};
    sort.order = (uint32_t *)(searches + total);
    sort.merged = sort.order + total;
    sort.places = memset(sort.merged + total, 0, ((size_t)total + 1) * sizeof(uint32_t));
    for (uint32_t slot = 0; slot < total; slot++) {
        sort.order[slot] = slot;
    }
    for (sort.width = 1, start_searches(&sort); sort.search_count; sort.width *= 2, start_searches(&sort)) {
        while (sort.search_count) {
            if (!step_searches(&sort, err)) {
                return false;
            }
        }
        merge_runs(&sort);
    }
    out->values = lists->values;
    return lists_gather_children(call->scratch, lists, (Selection){.rows = sort.order, .count = total}, out, err);
}

static bool sort_variables(Binding *binding, UNUSED size_t index, FieldList *variables, size_t *least,
                           UNUSED Error *err) {
    for (*least = 0; *least < 2; ++*least) {
        list_push(binding->arena, variables, binding->types[0]->fields.items[0]);
    }
    return true;
}

static bool bind_sort(Binding *binding, Error *err) {
    return binding->types[1]->id == TYPE_INT ||
           error_set(err, ERR_UNEXPECTED_RETURN_TYPE, param_call(binding), param_type("actualType", binding->types[1]));
}

static const Function functions[] = {
    {.name = "array_sort",
     .signature = "array, lambda -> $1",
     .summary = "The items in the order of a lambda that compares two.",
     .bind = bind_sort,
     .kernel = sort_by_lambda,
     .variables = sort_variables,
     .column.lambda_variables = {2}},
};
FUNCTION_FAMILY(lambda_sort, functions);
