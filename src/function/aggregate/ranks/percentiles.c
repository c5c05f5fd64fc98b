/* percentiles.c: percentiles and the median.
 *
 * percentile_approx gives the value of exactly the rank that it is asked for, which meets every accuracy. */
#include "function/aggregate/ranks/order_keys.h"
#include "function/aggregate/ranks/samples.h"
#include "function/coerce.h"
#include "function/registry.h"
#include "vector/value_text.h"

#include <math.h>

/* The third argument is a frequency, an accuracy, or for the last two whether the order is descending. */
typedef enum Method { INTERPOLATED, NEAREST_RANK, CONTINUOUS, DISCRETE } Method;
enum { VALUE, PERCENTAGE, THIRD, DEFAULT_ACCURACY = 10000 };

/* What the arguments that are the same in every row ask for. */
typedef struct PercentileRequest {
    const double *percentages;
    uint32_t count;
    double error;
    bool descending;
    bool interpolates; /* between the values of two ranks */
    /* For one group at a time. */
    WantedRank *wanted;
    UInt128 *keys;
} PercentileRequest;

/* It exists once there is a row. */
typedef struct Percentiles {
    PercentileRequest request;
    Samples *samples;
    /* Of a large group, which has no samples. The first pass finds the next three. */
    int64_t total;
    UInt128 least;
    UInt128 greatest;
    RankSearch *search;
} Percentiles;

static size_t rank_count(const PercentileRequest *request) { return (size_t)request->count << request->interpolates; }

static PercentileRequest request_of(const Call *call, const Vector *const *args) {
    static const double half = 0.5;
    Method method = (Method)call->function->variant;
    PercentileRequest request = {.percentages = &half,
                                 .count = 1,
                                 .descending = method >= CONTINUOUS && VECTOR_AT(uint8_t, args[THIRD], 0),
                                 .interpolates = method == INTERPOLATED || method == CONTINUOUS};
    if (call->count > PERCENTAGE) {
        const Vector *given = args[PERCENTAGE];
        bool is_array = given->type->id == TYPE_ARRAY;
        ListEntry list = is_array ? VECTOR_AT(ListEntry, given, 0) : (ListEntry){.offset = 0, .size = 1};
        const double *values = (is_array ? given->children[0] : given)->values;
        request.percentages =
            list.size ? arena_copy(call->arena, values + list.offset, list.size * sizeof(double)) : NULL;
        request.count = list.size;
    }
    if (method == NEAREST_RANK) {
        request.error = 1 / (double)(call->count > THIRD ? VECTOR_AT(int64_t, args[THIRD], 0) : DEFAULT_ACCURACY);
    }
    request.wanted = ARENA_ARRAY(call->arena, WantedRank, rank_count(&request));
    request.keys = ARENA_ARRAY(call->arena, UInt128, rank_count(&request));
    return request;
}

static Percentiles *percentiles_of(Call *call, const Vector *const *args) {
    if (!call->state) {
        Percentiles *self = call->state = ARENA_NEW(call->arena, Percentiles);
        *self = (Percentiles){.request = request_of(call, args), .least = ~(UInt128)0};
    }
    return call->state;
}

/* Leaves NULL in `*weights` if all are 1. */
static bool weigh_rows(const Call *call, const Vector *const *args, Groups groups, const int64_t **weights,
                       Error *err) {
    *weights = groups.times;
    if (call->function->variant != INTERPOLATED || call->count <= THIRD) {
        return true;
    }
    const int64_t *frequencies = args[THIRD]->values;
    int64_t *products = arena_allocate(call->scratch, groups.rows * sizeof(int64_t));
    for (size_t row = 0; row < groups.rows; row++) {
        if (frequencies[row] < 0) {
            return error_set(err, ERR_NEGATIVE_FREQUENCY, param_text("frequencyExpression", "frequency"),
                             param_value("negativeValue", args[THIRD], row, call->semantics.zone));
        }
        if (__builtin_mul_overflow(frequencies[row], groups.times ? groups.times[row] : 1, &products[row])) {
            return error_limit(err, "The sum of a percentile's frequencies", INT64_MAX);
        }
    }
    *weights = products;
    return true;
}

/* ---- From percentages to ranks, and from their keys to results ---- */

static double position_of(const PercentileRequest *request, size_t at, int64_t total) {
    double percentage = request->percentages[at];
    if (request->interpolates) {
        return (double)(total - 1) * percentage;
    }
    if (percentage <= request->error) {
        return 0;
    }
    return ceil((percentage >= 1 - request->error ? 1 : percentage) * (double)total) - 1;
}

/* Rounding may have taken `position` out of the group. */
static void want_rank(const PercentileRequest *request, size_t at, double position, int64_t total) {
    int64_t rank = position >= (double)(total - 1) ? total - 1 : (int64_t)position;
    request->wanted[at] =
        (WantedRank){.rank = request->descending ? total - 1 - rank : rank, .key = &request->keys[at]};
}

static void want_ranks(const PercentileRequest *request, int64_t total) {
    for (size_t at = 0; at < request->count; at++) {
        double position = position_of(request, at, total);
        want_rank(request, at, floor(position), total);
        if (request->interpolates) {
            want_rank(request, request->count + at, ceil(position), total);
        }
    }
}

static void store_number(Vector *results, size_t at, double value) {
    switch (results->type->id) {
    case TYPE_DOUBLE: ((double *)results->values)[at] = value; break;
    case TYPE_FLOAT: ((float *)results->values)[at] = (float)value; break;
    default: vector_set_integer(results, at, MIN((Int128)value, INT64_MAX));
    }
}

static void store_results(const Call *call, const PercentileRequest *request, int64_t total, Vector *results,
                          size_t first) {
    const Type *type = call->types[VALUE];
    for (size_t at = 0; at < request->count; at++) {
        if (request->interpolates) {
            double position = position_of(request, at, total);
            double low = order_key_double(type, request->keys[at]);
            double high = order_key_double(type, request->keys[request->count + at]);
            bool is_exact = low == high || floor(position) == position;
            store_number(results, first + at,
                         is_exact ? low : (ceil(position) - position) * low + (position - floor(position)) * high);
        } else if (type_is_floating(results->type)) {
            store_number(results, first + at, order_key_double(type, request->keys[at]));
        } else {
            vector_set_integer(results, first + at, order_key_integer(type, request->keys[at]));
        }
    }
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
    Percentiles *self = call->state;
    uint32_t each = self ? self->request.count : 0;
    Vector *results = make_results(call->scratch, out, each);
    for (uint32_t group = 0; group < out->count; group++) {
        int64_t total = each ? self->total : 0;
        if (each && self->samples && !samples_weigh(self->samples, first + group, &total, err)) {
            return false;
        }
        if (total == 0) {
            vector_set_null(call->scratch, out, group);
            continue;
        }
        if (self->samples) {
            want_ranks(&self->request, total);
            samples_select(self->samples, first + group, self->request.wanted, rank_count(&self->request));
        }
        store_results(call, &self->request, total, results, (size_t)group * each);
    }
    return true;
}

/* ---- Groups that fit in memory, and one that does not ---- */

static bool keep_rows(Call *call, UNUSED void *states, const Vector *const *args, Groups groups, Error *err) {
    Percentiles *self = percentiles_of(call, args);
    const int64_t *weights;
    self->samples = self->samples ? self->samples : samples_new(call->arena);
    return weigh_rows(call, args, groups, &weights, err) &&
           samples_add(self->samples, args[VALUE], weights, groups, err);
}

static size_t kept_size(const Call *call) { return samples_size(((const Percentiles *)call->state)->samples); }

static size_t results_size(const Call *call) {
    const Vector *given = call->count > PERCENTAGE ? call->constants[PERCENTAGE] : NULL;
    return sizeof(double) * (given && given->type->id == TYPE_ARRAY ? VECTOR_AT(ListEntry, given, 0).size : 1);
}

static bool search_rows(Call *call, UNUSED void *states, const Vector *const *args, Groups groups, Error *err) {
    Percentiles *self = percentiles_of(call, args);
    const int64_t *weights;
    if (!weigh_rows(call, args, groups, &weights, err)) {
        return false;
    }
    WeightedKey *items = arena_allocate(call->scratch, groups.rows * sizeof(WeightedKey));
    samples_make_items(args[VALUE], weights, items);
    if (self->search) {
        rank_search_take(self->search, items, groups.rows);
        return true;
    }
    for (size_t row = 0; row < groups.rows; row++) {
        UInt128 key = weighted_key(items[row]);
        self->least = MIN(self->least, key);
        self->greatest = MAX(self->greatest, key);
    }
    return samples_add_weights(items, groups.rows, &self->total, err);
}

static bool end_search_pass(Call *call, bool *again, Error *err) {
    Percentiles *self = call->state;
    if (!self || self->total == 0 || self->request.count == 0) {
        return true;
    }
    if (self->search) {
        rank_search_end_pass(self->search);
    } else {
        want_ranks(&self->request, self->total);
        self->search = rank_search_new(call->arena, self->least, self->greatest, self->request.wanted,
                                       rank_count(&self->request), err);
    }
    *again = self->search && !rank_search_is_done(self->search);
    return self->search;
}

static const Aggregate percentile_by_search = {
    .takes_counts = true, .update = search_rows, .end_pass = end_search_pass, .finish = percentile_finish};
static const Aggregate percentile = {.takes_counts = true,
                                     .update = keep_rows,
                                     .finish = percentile_finish,
                                     .held_size = kept_size,
                                     .group_size = results_size,
                                     .for_large_group = &percentile_by_search};

/* ---- Binding percentiles ---- */

static bool out_of_range(const Binding *binding, const char *name, const char *range, const Vector *value, size_t row,
                         Error *err) {
    return error_set(err, ERR_ARGUMENT_OUT_OF_RANGE, param_call(binding), param_text("exprName", name),
                     param_text("valueRange", range), param_value("currentValue", value, row, binding->semantics.zone));
}

static bool bind_percentages(Binding *binding, Error *err) {
    bool is_array = binding->types[PERCENTAGE]->id == TYPE_ARRAY;
    const Type *type = is_array ? type_array(binding->arena, type_of(TYPE_DOUBLE), true) : type_of(TYPE_DOUBLE);
    if (!coerce_is_implicit(binding->types[PERCENTAGE], type, binding->semantics.ansi)) {
        return binding_wrong_type(binding, PERCENTAGE, is_array ? "\"ARRAY<DOUBLE>\"" : "\"DOUBLE\"", err);
    }
    const Vector *given = aggregate_bind_constant(binding, "percentage", PERCENTAGE, type, err);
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
    const Vector *accuracy = aggregate_bind_constant(binding, "accuracy", THIRD, type_of(TYPE_BIGINT), err);
    int64_t value = accuracy ? VECTOR_AT(int64_t, accuracy, 0) : 0;
    return accuracy && ((value > 0 && value <= INT32_MAX) ||
                        out_of_range(binding, "accuracy", "(0, 2147483647]", accuracy, 0, err));
}

static bool percentile_bind(Binding *binding, Error *err) {
    const Type *type = binding->types[VALUE];
    bool keeps_type = binding->function->variant == NEAREST_RANK;
    if (type_is_interval(type) || (keeps_type && (type_is_numeric(type) || type_is_datetime(type)))) {
        binding->result = keeps_type ? type : type_of(type->id);
    } else if (type_is_numeric(type) && order_keys_fit_word(type)) {
        binding->result = type_of(TYPE_DOUBLE); /* only the values that are chosen need converting */
    } else if (type_is_numeric(type) || type->id == TYPE_STRING || type->id == TYPE_NULL) {
        binding->result = binding->types[VALUE] = type_of(TYPE_DOUBLE);
    } else {
        return binding_wrong_type(binding, VALUE,
                                  "(\"NUMERIC\" or \"INTERVAL DAY TO SECOND\" or \"INTERVAL YEAR TO MONTH\")", err);
    }
    return (binding->count <= PERCENTAGE || bind_percentages(binding, err)) &&
           (binding->count <= THIRD || binding->function->variant >= CONTINUOUS || bind_third(binding, err));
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
};
FUNCTION_FAMILY(aggregate_ranks, functions);
