/* percentiles.c: percentiles, the median and the mode.
 *
 * percentile_approx gives the value of exactly the rank that it is asked for, which meets every accuracy. */
#include "function/aggregate/gather.h"

#include "base/hash.h"
#include "base/os/system.h"
#include "function/cast/cast.h"
#include "function/coerce.h"
#include "function/registry.h"
#include "vector/compare.h"
#include "vector/value_text.h"

#include <math.h>
#include <stdlib.h>

/* The third argument is a frequency, an accuracy, or for the last two whether the order is descending. */
typedef enum Method { INTERPOLATED, NEAREST_RANK, CONTINUOUS, DISCRETE } Method;
enum { VALUE, PERCENTAGE, THIRD, DEFAULT_ACCURACY = 10000 };

typedef struct Item {
    double key; /* orders the values; those that it cannot tell apart are compared in full */
    uint32_t row;
    int64_t weight;
} Item;

/* The values of one group. */
typedef struct Sample {
    const Vector *values;
    Item *items;
    size_t count;
    int64_t total; /* of the weights */
    bool descending;
} Sample;

static ALWAYS_INLINE int item_compare(const Sample *sample, const Item *a, const Item *b) {
    if (a->key < b->key) {
        return -1;
    }
    if (a->key > b->key) {
        return 1;
    }
    /* Spark's percentiles put -0.0 before 0.0. */
    if (a->key == 0 && !signbit(a->key) != !signbit(b->key)) {
        return signbit(a->key) ? -1 : 1;
    }
    return vector_compare_rows(sample->values, a->row, sample->values, b->row);
}

static ALWAYS_INLINE void item_swap(Item *a, Item *b) {
    Item first = *a;
    *a = *b;
    *b = first;
}

/* Quickselect by weight: the item that would cover `rank`, counted from 0, if they were sorted. */
static Item select_rank(const Sample *sample, int64_t rank) {
    Item *items = sample->items;
    size_t low = 0;
    size_t high = sample->count;
    rank = sample->descending ? sample->total - 1 - rank : rank;
    for (;;) {
        Item pivot = items[low + hash_combine(low, high) % (high - low)];
        size_t below = low;
        size_t above = high;
        int64_t below_weight = 0;
        int64_t equal_weight = 0;
        for (size_t at = low; at < above;) {
            int order = item_compare(sample, &items[at], &pivot);
            if (order < 0) {
                below_weight += items[at].weight;
                item_swap(&items[below++], &items[at++]);
            } else if (order > 0) {
                item_swap(&items[at], &items[--above]);
            } else {
                equal_weight += items[at++].weight;
            }
        }
        if (rank < below_weight) {
            high = below;
        } else if (rank < below_weight + equal_weight) {
            return pivot;
        } else {
            rank -= below_weight + equal_weight;
            low = above;
        }
    }
}

static bool frequency_at(const Call *call, const GatheredRows *gathered, uint32_t row, int64_t *weight, Error *err) {
    const Vector *frequencies = gathered_constant(call, gathered, THIRD);
    row = call->constants[THIRD] ? 0 : row;
    *weight = VECTOR_AT(int64_t, frequencies, row);
    return *weight >= 0 || error_set(err, ERR_NEGATIVE_FREQUENCY, param_text("frequencyExpression", "frequency"),
                                     param_value("negativeValue", frequencies, row, call->semantics.zone));
}

/* `sample->items` has room for the group's rows. */
static bool sample_fill(const Call *call, const GatheredRows *gathered, size_t group, Sample *sample, Error *err) {
    bool is_weighted = call->function->variant == INTERPOLATED && call->count > THIRD;
    bool is_real = type_is_floating(sample->values->type);
    sample->count = 0;
    sample->total = 0;
    for (uint32_t at = gathered->starts[group]; at < gathered->starts[group + 1]; at++) {
        uint32_t row = gathered->rows[at];
        Item item = {.key = is_real ? vector_double_at(sample->values, row)
                                    : (double)vector_integer_at(sample->values, row),
                     .row = row,
                     .weight = 1};
        if (is_weighted && !frequency_at(call, gathered, row, &item.weight, err)) {
            return false;
        }
        if (__builtin_add_overflow(sample->total, item.weight, &sample->total)) {
            return error_limit(err, "The sum of a percentile's frequencies", INT64_MAX);
        }
        sample->items[sample->count++] = item;
    }
    return true;
}

/* A rank from 0 that rounding cannot have taken out of the sample. */
static int64_t rank_within(const Sample *sample, double rank) {
    if (rank >= (double)(sample->total - 1)) {
        return sample->total - 1;
    }
    return rank > 0 ? (int64_t)rank : 0;
}

static void store_interpolated(const Sample *sample, double percentage, Vector *results, size_t at) {
    double position = (double)(sample->total - 1) * percentage;
    double lower = floor(position);
    double higher = ceil(position);
    double low = select_rank(sample, rank_within(sample, lower)).key;
    double high = higher == lower ? low : select_rank(sample, rank_within(sample, higher)).key;
    double value = low == high ? low : (higher - position) * low + (position - lower) * high;
    if (results->type->id == TYPE_DOUBLE) {
        ((double *)results->values)[at] = value;
    } else {
        vector_set_integer(results, at, MIN((Int128)value, INT64_MAX));
    }
}

static void store_nearest(const Sample *sample, double percentage, double error, Vector *results, size_t at) {
    if (percentage <= error) {
        percentage = 0;
    } else if (percentage >= 1 - error) {
        percentage = 1;
    }
    Item item = select_rank(sample, rank_within(sample, ceil(percentage * (double)sample->total) - 1));
    size_t width = results->type->width;
    memcpy((char *)results->values + at * width, (const char *)sample->values->values + item.row * width, width);
}

typedef struct PercentileRequest {
    const double *percentages;
    uint32_t count;
    double error;
} PercentileRequest;

static PercentileRequest request_of(const Call *call, const GatheredRows *gathered) {
    static const double half = 0.5;
    PercentileRequest request = {.percentages = &half, .count = 1, .error = 1.0 / DEFAULT_ACCURACY};
    if (call->count == 1 || gathered->args[VALUE]->count == 0) {
        return request;
    }
    const Vector *given = gathered_constant(call, gathered, PERCENTAGE);
    if (given->type->id == TYPE_ARRAY) {
        ListEntry list = VECTOR_AT(ListEntry, given, 0);
        request.percentages = list.size ? (const double *)given->children[0]->values + list.offset : NULL;
        request.count = list.size;
    } else {
        request.percentages = given->values;
    }
    if (call->function->variant == NEAREST_RANK && call->count > THIRD) {
        request.error = 1 / (double)VECTOR_AT(int64_t, gathered_constant(call, gathered, THIRD), 0);
    }
    return request;
}

/* The vector that takes `each` results for every group: `out`, or the elements of its arrays. */
static Vector *make_results(Arena *scratch, Vector *out, uint32_t each) {
    Vector *results = out;
    if (out->type->id == TYPE_ARRAY) {
        out->children[0] = results = vector_new(scratch, type_child(out->type, 0), out->count * each);
        for (uint32_t group = 0; group < out->count; group++) {
            ((ListEntry *)out->values)[group] = (ListEntry){.offset = group * each, .size = each};
        }
    }
    memset(results->values, 0, (size_t)results->count * results->type->width);
    return results;
}

static bool percentile_finish(Call *call, UNUSED const void *states, uint32_t first, Vector *out, Error *err) {
    GatheredRows gathered;
    if (!gather_rows(call, first, out->count, &gathered, err)) {
        return false;
    }
    PercentileRequest request = request_of(call, &gathered);
    Vector *results = make_results(call->scratch, out, request.count);
    Sample sample = {.values = gathered.args[VALUE],
                     .items = arena_try(call->scratch, gathered.starts[out->count], sizeof(Item), err)};
    sample.descending = call->function->variant >= CONTINUOUS && sample.values->count &&
                        VECTOR_AT(uint8_t, gathered_constant(call, &gathered, THIRD), 0);
    for (size_t group = 0; group < out->count; group++) {
        if (!sample.items || !sample_fill(call, &gathered, group, &sample, err)) {
            return false;
        }
        if (sample.total == 0 || request.count == 0) {
            vector_set_null(call->scratch, out, group);
        }
        for (size_t at = 0; at < request.count && sample.total; at++) {
            if (call->function->variant == INTERPOLATED || call->function->variant == CONTINUOUS) {
                store_interpolated(&sample, request.percentages[at], results, group * request.count + at);
            } else {
                store_nearest(&sample, request.percentages[at], call->function->variant == DISCRETE ? 0 : request.error,
                              results, group * request.count + at);
            }
        }
    }
    return true;
}

static const Aggregate percentile = {.update = gather_update, .finish = percentile_finish};

/* ---- Binding percentiles ---- */

static bool out_of_range(const Binding *binding, const char *name, const char *range, const Vector *value, size_t row,
                         Error *err) {
    return error_set(err, ERR_ARGUMENT_OUT_OF_RANGE, param_call(binding), param_text("exprName", name),
                     param_text("valueRange", range), param_value("currentValue", value, row, binding->semantics.zone));
}

/* The constant argument `index` as `type`, which it is then cast to. */
static const Vector *bind_constant(Binding *binding, const char *name, size_t index, const Type *type, Error *err) {
    binding->types[index] = type;
    if (!aggregate_require_constant(binding, name, index, err)) {
        return NULL;
    }
    CastMode mode = cast_session_mode(binding->semantics);
    const Vector *value = cast_vector(binding->arena, binding->constants[index], type, mode, binding->semantics, err);
    if (value && !vector_is_valid(value, 0)) {
        error_set(err, ERR_ARGUMENT_IS_NULL, param_call(binding), param_text("exprName", name));
        return NULL;
    }
    return value;
}

static bool bind_percentages(Binding *binding, Error *err) {
    bool is_array = binding->types[PERCENTAGE]->id == TYPE_ARRAY;
    const Type *type = is_array ? type_array(binding->arena, type_of(TYPE_DOUBLE), true) : type_of(TYPE_DOUBLE);
    if (!coerce_is_implicit(binding->types[PERCENTAGE], type, binding->semantics.ansi)) {
        return binding_wrong_type(binding, PERCENTAGE, is_array ? "\"ARRAY<DOUBLE>\"" : "\"DOUBLE\"", err);
    }
    const Vector *given = bind_constant(binding, "percentage", PERCENTAGE, type, err);
    if (!given) {
        return false;
    }
    ListEntry list = is_array ? VECTOR_AT(ListEntry, given, 0) : (ListEntry){.offset = 0, .size = 1};
    const Vector *values = is_array ? given->children[0] : given;
    for (size_t at = list.offset; at < list.offset + list.size; at++) {
        double value = VECTOR_AT(double, values, at);
        if (!vector_is_valid(values, at) || !(value >= 0 && value <= 1)) {
            return out_of_range(binding, "percentage", "[0.0, 1.0]", values, at, err);
        }
    }
    binding->result = is_array ? type_array(binding->arena, binding->result, false) : binding->result;
    return true;
}

static bool bind_third(Binding *binding, Error *err) {
    if (binding->function->variant == INTERPOLATED) {
        binding->types[THIRD] = type_of(TYPE_BIGINT);
        return true;
    }
    const Vector *accuracy = bind_constant(binding, "accuracy", THIRD, type_of(TYPE_BIGINT), err);
    int64_t value = accuracy ? VECTOR_AT(int64_t, accuracy, 0) : 0;
    return accuracy && ((value > 0 && value <= INT32_MAX) ||
                        out_of_range(binding, "accuracy", "(0, 2147483647]", accuracy, 0, err));
}

static bool percentile_bind(Binding *binding, Error *err) {
    const Type *type = binding->types[VALUE];
    bool keeps_type = binding->function->variant == NEAREST_RANK;
    if (type_is_interval(type) || (keeps_type && (type_is_numeric(type) || type_is_datetime(type)))) {
        binding->result = keeps_type ? type : type_of(type->id);
    } else if (type_is_numeric(type) || type->id == TYPE_STRING || type->id == TYPE_NULL) {
        binding->result = binding->types[VALUE] = type_of(TYPE_DOUBLE);
    } else {
        return binding_wrong_type(binding, VALUE,
                                  "(\"NUMERIC\" or \"INTERVAL DAY TO SECOND\" or \"INTERVAL YEAR TO MONTH\")", err);
    }
    return (binding->count <= PERCENTAGE || bind_percentages(binding, err)) &&
           (binding->count <= THIRD || binding->function->variant >= CONTINUOUS || bind_third(binding, err));
}

/* ---- The mode ---- */

static int compare_rows(const void *a, const void *b, void *values) {
    return vector_compare_rows(values, *(const uint32_t *)a, values, *(const uint32_t *)b);
}

/* The least or the greatest of the most frequent values. */
static uint32_t most_frequent(const Vector *values, uint32_t *rows, size_t count, bool greatest) {
    os_sort(rows, count, sizeof(*rows), compare_rows, (void *)values);
    size_t best = 0;
    size_t best_length = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && vector_rows_equal(values, rows[start], values, rows[end])) {
            end++;
        }
        if (end - start + greatest > best_length) {
            best = start;
            best_length = end - start;
        }
    }
    return rows[best];
}

static bool mode_finish(Call *call, UNUSED const void *states, uint32_t first, Vector *out, Error *err) {
    GatheredRows gathered;
    if (!gather_rows(call, first, out->count, &gathered, err)) {
        return false;
    }
    const Vector *values = gathered.args[VALUE];
    bool greatest =
        call->function->variant && values->count && VECTOR_AT(uint8_t, gathered_constant(call, &gathered, 1), 0);
    uint32_t *modes = ARENA_ARRAY(call->scratch, uint32_t, out->count);
    for (size_t group = 0; group < out->count; group++) {
        size_t count = gathered_count(&gathered, group);
        modes[group] = count ? most_frequent(values, gathered.rows + gathered.starts[group], count, greatest) + 1 : 0;
    }
    *out = *aggregate_take_rows(call->scratch, values, modes, out->count);
    return true;
}

static const Aggregate mode = {.update = gather_update, .finish = mode_finish};

static bool mode_bind(Binding *binding, Error *err) {

    return binding->count == 1 || bind_constant(binding, "deterministic", 1, type_of(TYPE_BOOLEAN), err);
}

#define PERCENTILE(sql_name, types, traits, method, sentence)                                                          \
    .name = sql_name, .signature = types, .summary = sentence, .flags = FUNCTION_MAY_BE_NULL | (traits),               \
    .variant = method, .bind = percentile_bind, .aggregate = &percentile

static const Function functions[] = {
    {PERCENTILE("median", "any -> ?", FUNCTION_NEEDS_WHOLE_PARTITION, INTERPOLATED,
                "The middle value, or the mean of the two middle values.")},
    {PERCENTILE("percentile", "any, any, [integral] -> ?", 0, INTERPOLATED,
                "The interpolated value at a fraction, or at each of several, with optional frequencies."),
     .defaults = WORDS("1")},
    {PERCENTILE("percentile_approx", "any, any, [integral] -> ?", 0, NEAREST_RANK,
                "The least value that reaches a fraction, or each of several."),
     .aliases = WORDS("approx_percentile"), .defaults = WORDS("10000")},
    {PERCENTILE("percentile_cont", "any, any, boolean -> ?", FUNCTION_NEEDS_WHOLE_PARTITION, CONTINUOUS,
                "The interpolated value at a fraction of the order that WITHIN GROUP gives."),
     .rule = RULE_ORDERED_PERCENTILE},
    {PERCENTILE("percentile_disc", "any, any, boolean -> ?", FUNCTION_NEEDS_WHOLE_PARTITION, DISCRETE,
                "The first value that reaches a fraction of the order that WITHIN GROUP gives."),
     .rule = RULE_ORDERED_PERCENTILE},
    {.name = "ordered_mode",
     .signature = "any, boolean -> $1",
     .summary = "mode() WITHIN GROUP.",
     .flags = FUNCTION_MAY_BE_NULL | FUNCTION_INTERNAL,
     .variant = true,
     .bind = mode_bind,
     .aggregate = &mode},
    {.name = "mode",
     .signature = "any, [boolean] -> $1",
     .summary = "The most frequent value; the least, if several are.",
     .flags = FUNCTION_MAY_BE_NULL,
     .bind = mode_bind,
     .aggregate = &mode,
     .rule = RULE_MODE,
     .column.hides_last_argument = true},
};
FUNCTION_FAMILY(aggregate_ranks, functions);
