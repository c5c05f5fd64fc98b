/* sums.c: sum and avg, which share their states.
 *
 * Integers, decimals and intervals are added exactly in 128 bits, and only the total is tested against the result's
 * type. So whether a sum overflows does not depend on how the rows were split among tasks. */
#include "function/aggregate/exact_sums.h"

#include "function/registry.h"
#include "value/number/decimal.h"

#include <math.h>

enum { AVERAGE = 1 << 0, TRY = 1 << 1, OF_SECOND = 1 << 2 };
enum { SUM_EXTRA_DIGITS = 10, AVERAGE_EXTRA_DIGITS = 4, DOUBLE_DIGITS = 15 };

typedef struct RealSum {
    double sum;
    uint64_t count;
} RealSum;

/* The argument that is added up. */
static size_t summed(const Function *function) { return (function->variant & OF_SECOND) != 0; }
static const Type *summed_type(const Call *call) { return call->types[summed(call->function)]; }

/* ---- Exact sums ---- */

static bool exact_update(Call *call, void *states, const Vector *const *args, Groups groups, UNUSED Error *err) {
    exact_sums_add(states, args[summed(call->function)], groups);
    return true;
}

static const Type *decimal_bounded(int precision, int scale) {
    return type_decimal(MIN(precision, DECIMAL_MAX_PRECISION), MIN(scale, DECIMAL_MAX_PRECISION));
}

/* The greatest total that Spark's buffer for this call holds. */
static Int128 largest_sum(const Call *call) {
    const Type *type = summed_type(call);
    if (type->id == TYPE_DECIMAL) {
        return decimal_powers[decimal_bounded(type->precision + SUM_EXTRA_DIGITS, 0)->precision] - 1;
    }
    bool wraps = !call->semantics.ansi && !(call->function->variant & TRY);
    if (type_is_integral(type) && (wraps || call->function->variant & AVERAGE)) {
        return (Int128)(~(UInt128)0 >> 1);
    }
    return type->id == TYPE_YEAR_MONTH ? INT32_MAX : INT64_MAX;
}

static bool overflow_gives_null(const Call *call) {
    return call->function->variant & TRY || (!call->semantics.ansi && !type_is_interval(summed_type(call)));
}

static bool sum_overflowed(const Call *call, Error *err) {
    const char *safe = call->function->variant & AVERAGE ? "try_avg" : "try_sum";
    if (type_is_interval(summed_type(call))) {
        return error_set(err, ERR_INTERVAL_OVERFLOW_WITH_SUGGESTION, param_id("functionName", str_from(safe)));
    }
    bool is_decimal = summed_type(call)->id == TYPE_DECIMAL;
    return error_set(err, ERR_ARITHMETIC_OVERFLOW,
                     param_text("message", is_decimal ? "Overflow in sum of decimals" : "long overflow"),
                     param_format("alternative", " Use '%s' to get NULL instead.", safe),
                     param_text("config", "\"spark.sql.ansi.enabled\""));
}

static bool average_overflowed(const Call *call, const ExactSum *state, Error *err) {
    Buffer text = {.arena = call->scratch};
    decimal_format(&text, (Decimal){.unscaled = state->sum / state->count, .scale = summed_type(call)->scale});
    return error_set(err, ERR_CAST_OUT_OF_DECIMAL_RANGE, param_str("value", buffer_str(&text)),
                     param_int("precision", call->result->precision), param_int("scale", call->result->scale),
                     param_text("config", "\"spark.sql.ansi.enabled\""));
}

/* Converting 128 bits takes a call. */
static ALWAYS_INLINE double sum_as_double(const ExactSum *state) {
    return LIKELY(state->sum == (int64_t)state->sum) ? (double)(int64_t)state->sum : (double)state->sum;
}

/* Spark averages short decimals as doubles, which rounds otherwise than the exact quotient only next to a tie. */
static bool rounds_as_double(const Call *call, const ExactSum *state) {
    if (call->result->precision > DOUBLE_DIGITS) {
        return false;
    }
    double digits = fabs(sum_as_double(state) / (double)state->count * (double)decimal_powers[AVERAGE_EXTRA_DIGITS]);
    return fabs(digits - floor(digits) - 0.5) <= digits * 1e-15;
}

static bool decimal_average(const Call *call, const ExactSum *state, Int128 *average) {
    int scale = summed_type(call)->scale;
    if (rounds_as_double(call, state)) {
        double unscaled = (double)state->sum / (double)state->count;
        return decimal_from_double(unscaled / (double)decimal_powers[scale], call->result, average);
    }
    /* An average has no more digits before its point than the values, so these digits always fit. */
    int64_t scaled;
    if (call->result->precision < DECIMAL_MAX_PRECISION && state->sum == (int64_t)state->sum &&
        !__builtin_mul_overflow((int64_t)state->sum, decimal_powers_64[AVERAGE_EXTRA_DIGITS], &scaled)) {
        uint64_t size = scaled < 0 ? -(uint64_t)scaled : (uint64_t)scaled;
        Int128 quotient = (size + state->count / 2) / state->count;
        *average = scaled < 0 ? -quotient : quotient;
        return true;
    }
    return decimal_divide((Decimal){.unscaled = state->sum, .scale = scale},
                          (Decimal){.unscaled = state->count, .scale = 0}, call->result, average);
}

static ALWAYS_INLINE void store_exact(Vector *out, size_t row, Int128 value) {
    if (out->type->width == sizeof(int32_t)) {
        ((int32_t *)out->values)[row] = (int32_t)value;
    } else {
        decimal_store(out->values, row, out->type->width, value);
    }
}

/* False, storing zero, if it does not fit. */
static bool store_average(const Call *call, const ExactSum *state, Vector *out, size_t row) {
    if (out->type->id == TYPE_DOUBLE) {
        ((double *)out->values)[row] = sum_as_double(state) / (double)state->count;
        return true;
    }
    Int128 average = 0;
    bool fits = true;
    if (out->type->id == TYPE_DECIMAL) {
        fits = decimal_average(call, state, &average);
    } else {
        average = decimal_round_quotient(state->sum, state->count, ROUND_HALF_UP);
    }
    store_exact(out, row, average);
    return fits;
}

static bool exact_finish(Call *call, const void *states, uint32_t first, Vector *out, Error *err) {
    Int128 largest = largest_sum(call);
    Int128 smallest = summed_type(call)->id == TYPE_DECIMAL ? -largest : -largest - 1;
    bool is_average = call->function->variant & AVERAGE;
    bool is_wide = summed_type(call)->storage == STORAGE_INT128;
    for (size_t row = 0; row < out->count; row++) {
        const WideSum *wide = is_wide ? (const WideSum *)states + first + row : NULL;
        const ExactSum *state = wide ? &wide->wrapped : (const ExactSum *)states + first + row;
        bool overflowed = (wide && wide->wraps) || state->sum > largest || state->sum < smallest;
        if (UNLIKELY(overflowed || state->count == 0)) {
            if (overflowed && !overflow_gives_null(call)) {
                return sum_overflowed(call, err);
            }
            store_exact(out, row, 0);
            vector_set_null(call->scratch, out, row);
        } else if (!is_average) {
            store_exact(out, row, state->sum);
        } else if (!store_average(call, state, out, row)) {
            if (!overflow_gives_null(call)) {
                return average_overflowed(call, state, err);
            }
            vector_set_null(call->scratch, out, row);
        }
    }
    return true;
}

/* ---- Floating-point sums ---- */

static bool real_update(Call *call, void *states, const Vector *const *args, Groups groups, UNUSED Error *err) {
    RealSum *sums = states;
    const double *values = args[summed(call->function)]->values;
    if (groups.count == 1) {
        double sum = sums->sum;
        for (size_t row = 0; row < groups.rows; row++) {
            sum += values[row];
        }
        *sums = (RealSum){.sum = sum, .count = sums->count + groups.rows};
        return true;
    }
    for (size_t row = 0; row < groups.rows; row++) {
        RealSum *state = &sums[groups.ids[row]];
        state->sum += values[row];
        state->count++;
    }
    return true;
}

static void real_combine(UNUSED const Call *call, void *states, const void *later, Groups groups) {
    for (size_t row = 0; row < groups.rows; row++) {
        RealSum *state = (RealSum *)states + groups.ids[row];
        const RealSum *other = (const RealSum *)later + row;
        state->sum += other->sum;
        state->count += other->count;
    }
}

static bool real_finish(Call *call, const void *states, uint32_t first, Vector *out, UNUSED Error *err) {
    bool is_average = call->function->variant & AVERAGE;
    for (size_t row = 0; row < out->count; row++) {
        const RealSum *state = (const RealSum *)states + first + row;
        ((double *)out->values)[row] = is_average && state->count ? state->sum / (double)state->count : state->sum;
        if (state->count == 0) {
            vector_set_null(call->scratch, out, row);
        }
    }
    return true;
}

/* ---- Types ---- */

#define EXACT(State, combiner)                                                                                         \
    {                                                                                                                  \
        .state_size = sizeof(State), .shares_states = true, .prefers_runs = true, .update = exact_update,              \
        .combine = combiner, .finish = exact_finish                                                                    \
    }
#define REAL                                                                                                           \
    {                                                                                                                  \
        .state_size = sizeof(RealSum), .order = ORDER_ROUNDS, .shares_states = true, .prefers_runs = true,             \
        .update = real_update, .combine = real_combine, .finish = real_finish                                          \
    }

/* Sums of different arguments must not share their states, so each argument has aggregates of its own. */
static const Aggregate *choose_for(const Type *const *types, size_t argument) {
    static const Aggregate narrow[] = {EXACT(ExactSum, exact_sums_combine), EXACT(ExactSum, exact_sums_combine)};
    static const Aggregate wide[] = {EXACT(WideSum, exact_sums_combine_wide), EXACT(WideSum, exact_sums_combine_wide)};
    static const Aggregate real[] = {REAL, REAL};
    switch (types[argument]->storage) {
    case STORAGE_DOUBLE: return &real[argument];
    case STORAGE_INT128: return &wide[argument];
    default: return &narrow[argument];
    }
}

static const Aggregate *choose_for_first(const Type *const *types) { return choose_for(types, 0); }
static const Aggregate *choose_for_second(const Type *const *types) { return choose_for(types, 1); }

static const Aggregate sum = {.choose = choose_for_first};
static const Aggregate sum_of_second = {.choose = choose_for_second};

static bool sum_bind(Binding *binding, Error *err) {
    const Type *type = binding->types[summed(binding->function)];
    bool is_average = binding->function->variant & AVERAGE;
    binding->nullable = true;
    if (type->id == TYPE_DECIMAL) {
        binding->result =
            is_average ? decimal_bounded(type->precision + AVERAGE_EXTRA_DIGITS, type->scale + AVERAGE_EXTRA_DIGITS)
                       : decimal_bounded(type->precision + SUM_EXTRA_DIGITS, type->scale);
    } else if (type_is_interval(type)) {
        binding->result = is_average ? type_of(type->id) : type;
    } else if (type_is_integral(type)) {
        binding->result = type_of(is_average ? TYPE_DOUBLE : TYPE_BIGINT);
    } else if (type_is_floating(type) || type->id == TYPE_STRING || type->id == TYPE_NULL ||
               type->id == TYPE_TIMESTAMP) {
        binding->result = binding->types[summed(binding->function)] = type_of(TYPE_DOUBLE);
    } else {
        return binding_wrong_type(binding, 0, "\"NUMERIC\" or \"ANSI INTERVAL\"", err);
    }
    return true;
}

#define SUM(sql_name, kind, sentence)                                                                                  \
    .name = sql_name, .signature = "any -> ?", .summary = sentence,                                                    \
    .flags = FUNCTION_MAY_BE_NULL | FUNCTION_NULL_WITHOUT_ROWS, .variant = kind, .bind = sum_bind, .aggregate = &sum

static const Function functions[] = {
    {SUM("sum", 0, "Adds up numbers or intervals.")},
    {SUM("try_sum", TRY, "Adds up numbers or intervals, and gives NULL on overflow.")},
    {SUM("avg", AVERAGE, "The mean of numbers or intervals."), .aliases = WORDS("mean")},
    {SUM("try_avg", AVERAGE | TRY, "The mean of numbers or intervals, or NULL on overflow.")},
    {.name = "regr_avgx",
     .signature = "numeric, numeric -> ?",
     .summary = "The mean of x in pairs (y, x).",
     .flags = FUNCTION_MAY_BE_NULL,
     .variant = AVERAGE | OF_SECOND,
     .bind = sum_bind,
     .aggregate = &sum_of_second},
    {.name = "regr_avgy",
     .signature = "numeric, numeric -> ?",
     .summary = "The mean of y in pairs (y, x).",
     .flags = FUNCTION_MAY_BE_NULL,
     .variant = AVERAGE,
     .bind = sum_bind,
     .aggregate = &sum},
};
FUNCTION_FAMILY(aggregate_sums, functions);
