/* totals.c: the sum and the mean of a group's vectors, position by position. As in Spark, both are kept in floats, and
 * a vector with a NULL item is left out. The row's variant says whether it is the mean. */
#include "function/aggregate/aggregate.h"
#include "function/vector/items.h"

typedef struct VectorTotal {
    float *items; /* in the call's arena */
    int64_t count;
    uint32_t size;
} VectorTotal;

/* Takes `count` more vectors whose sum or mean is `items`. */
typedef void TotalStep(VectorTotal *total, const float *restrict items, int64_t count);

static void add(VectorTotal *total, const float *restrict items, UNUSED int64_t count) {
    for (size_t at = 0; at < total->size; at++) {
        total->items[at] += items[at];
    }
}

static void move_mean(VectorTotal *total, const float *restrict items, int64_t count) {
    float share = 1 / (float)(total->count + count);
    for (size_t at = 0; at < total->size; at++) {
        total->items[at] += (items[at] - total->items[at]) * share;
    }
}

static void weigh_means(VectorTotal *total, const float *restrict items, int64_t count) {
    float all = (float)(total->count + count);
    float own_share = (float)total->count / all, other_share = (float)count / all;
    for (size_t at = 0; at < total->size; at++) {
        total->items[at] = total->items[at] * own_share + items[at] * other_share;
    }
}

/* Each of `arrays` stands for `counts[row]` vectors, or for one if `counts` is NULL. */
static bool take_arrays(Call *call, VectorTotal *totals, const Vector *arrays, const int64_t *counts, Groups groups,
                        Error *err) {
    TotalStep *for_mean = counts ? weigh_means : move_mean;
    TotalStep *step = call->function->variant ? for_mean : add;
    for (size_t row = 0; row < groups.rows; row++) {
        ListEntry list = VECTOR_AT(ListEntry, arrays, row);
        int64_t count = counts ? counts[row] : 1;
        if (count == 0 || items_have_null(arrays->children[0], list)) {
            continue;
        }
        VectorTotal *total = &totals[groups.ids[row]];
        const float *items = (const float *)arrays->children[0]->values + list.offset;
        if (total->count == 0) {
            *total = (VectorTotal){.items = arena_try(call->arena, list.size, sizeof(float), err), .size = list.size};
            if (!total->items) {
                return false;
            }
            for (size_t at = 0; at < list.size; at++) {
                total->items[at] = items[at];
            }
        } else if (total->size == list.size) {
            step(total, items, count);
        } else {
            return items_counts_differ(call, total->size, list.size, err);
        }
        total->count += count;
    }
    return true;
}

static bool update(Call *call, void *states, const Vector *const *args, Groups groups, Error *err) {
    return take_arrays(call, states, args[0], NULL, groups, err);
}

static bool finish(Call *call, const void *states, uint32_t first, Vector *out, Error *err) {
    const VectorTotal *totals = (const VectorTotal *)states + first;
    ListEntry *lists = out->values;
    size_t size = 0;
    for (size_t row = 0; row < out->count; row++) {
        lists[row] = (ListEntry){.offset = (uint32_t)size, .size = totals[row].size};
        size += totals[row].size;
    }
    if (size > UINT32_MAX) {
        return error_limit(err, "The number of items in a batch of arrays", UINT32_MAX);
    }
    Vector *items = vector_new(call->scratch, type_of(TYPE_FLOAT), (uint32_t)size);
    for (size_t row = 0; row < out->count; row++) {
        if (totals[row].count == 0) {
            vector_set_null(call->scratch, out, row);
        } else {
            memcpy((float *)items->values + lists[row].offset, totals[row].items, lists[row].size * sizeof(float));
        }
    }
    out->children[0] = items;
    return true;
}

/* ---- A state travels as its result so far and its count. ---- */

static const Type *packed_type(Arena *arena) {
    FieldList fields = {0};
    list_push(arena, &fields,
              (Field){.name = STR("items"), .type = type_array(arena, type_of(TYPE_FLOAT), false), .nullable = true});
    list_push(arena, &fields, (Field){.name = STR("count"), .type = type_of(TYPE_BIGINT)});
    return type_struct(arena, fields);
}

static const Vector *pack(Call *call, const void *states, uint32_t first, uint32_t count, Error *err) {
    Vector *packed = vector_new(call->scratch, packed_type(call->scratch), count);
    Vector *arrays = vector_new(call->scratch, type_child(packed->type, 0), count);
    Vector *counts = vector_new(call->scratch, type_of(TYPE_BIGINT), count);
    for (size_t row = 0; row < count; row++) {
        ((int64_t *)counts->values)[row] = ((const VectorTotal *)states)[first + row].count;
    }
    packed->children[0] = arrays;
    packed->children[1] = counts;
    return finish(call, states, first, arrays, err) ? packed : NULL;
}

static bool merge(Call *call, void *states, const Vector *packed, Groups groups, Error *err) {
    return take_arrays(call, states, packed->children[0], packed->children[1]->values, groups, err);
}

static const StatePacking packing = {.type = packed_type, .pack = pack, .merge = merge};
static const Aggregate total = {
    .state_size = sizeof(VectorTotal), .order = ORDER_ROUNDS, .update = update, .packing = &packing, .finish = finish};

static bool bind_total(Binding *binding, Error *err) {
    binding->result = type_array(binding->arena, type_of(TYPE_FLOAT), false);
    return items_require_floats(binding, 0, err);
}

#define TOTAL(sql_name, is_mean, sentence)                                                                             \
    .name = sql_name, .signature = "any -> ?", .summary = sentence,                                                    \
    .flags = FUNCTION_MAY_BE_NULL | FUNCTION_NULL_WITHOUT_ROWS, .variant = is_mean, .bind = bind_total,                \
    .aggregate = &total, .column.name = sql_name

static const Function functions[] = {
    {TOTAL("vector_sum", false, "The sum, at each position, of arrays of FLOAT of one length that hold no NULL.")},
    {TOTAL("vector_avg", true, "The mean, at each position, of arrays of FLOAT of one length that hold no NULL.")},
};
FUNCTION_FAMILY(vector_totals, functions);
