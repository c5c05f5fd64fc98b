/* sums.c: sum and avg, which share their states.
 *
 * Integers, decimals and intervals are added exactly in 128 bits, and only the total is tested against the result's
 * type. So whether a sum overflows does not depend on how the rows were split among tasks. */
#include "function/aggregate/aggregate.h"

#include "base/os/simd.h"
#include "function/registry.h"
#include "value/number/decimal.h"

#include <math.h>

enum { AVERAGE = 1 << 0, TRY = 1 << 1, OF_SECOND = 1 << 2 };
enum { SUM_EXTRA_DIGITS = 10, AVERAGE_EXTRA_DIGITS = 4, DOUBLE_DIGITS = 15 };

typedef Int128 LooseInt128 __attribute__((aligned(8)));

typedef struct ExactSum {
    LooseInt128 sum;
    uint64_t count;
} ExactSum;

/* Values of 128 bits can take a sum out of that range, and back. */
typedef struct WideSum {
    ExactSum wrapped;
    int64_t wraps; /* upwards, less those downwards */
} WideSum;

typedef struct RealSum {
    double sum;
    uint64_t count;
} RealSum;

/* The argument that is added up. */
static size_t summed(const Function *function) { return (function->variant & OF_SECOND) != 0; }
static const Type *summed_type(const Call *call) { return call->types[summed(call->function)]; }

/* ---- Exact sums ---- */

static ALWAYS_INLINE int64_t load_narrow(const void *values, size_t row, size_t width) {
    switch (width) {
    case 1: return ((const int8_t *)values)[row];
    case 2: return ((const int16_t *)values)[row];
    case 4: return ((const int32_t *)values)[row];
    default: return ((const int64_t *)values)[row];
    }
}

static ALWAYS_INLINE void add_wrapping(WideSum *state, Int128 value, uint64_t count) {
    Int128 sum;
    if (UNLIKELY(__builtin_add_overflow(state->wrapped.sum, value, &sum))) {
        state->wraps += value < 0 ? -1 : 1;
    }
    state->wrapped.sum = sum;
    state->wrapped.count += count;
}

/* Adds the halves of each value apart, which no batch can overflow and the compiler can vectorise. */
static ALWAYS_INLINE Int128 total_narrow(const void *values, size_t rows, size_t width) {
    int64_t low = 0;
    int64_t high = 0;
    for (size_t row = 0; row < rows; row++) {
        int64_t value = load_narrow(values, row, width);
        low += width < sizeof(value) ? value : (int64_t)(uint32_t)value;
        high += width < sizeof(value) ? 0 : value >> 32;
    }
    return (Int128)high * ((int64_t)1 << 32) + low;
}

static ALWAYS_INLINE void add_narrow(ExactSum *states, const void *values, Groups groups, size_t width) {
    if (groups.count == 1) {
        states->sum += total_narrow(values, groups.rows, width);
        states->count += groups.rows;
        return;
    }
    for (size_t row = 0; row < groups.rows; row++) {
        ExactSum *state = &states[groups.ids[row]];
        state->sum += load_narrow(values, row, width);
        state->count++;
    }
}

/* As total_narrow, in quarters. The sum of the highest ones has the wraps in its own high half. */
static ALWAYS_INLINE void add_wide_total(WideSum *state, const Int128 *values, size_t rows) {
    typedef uint64_t Words __attribute__((vector_size(32)));
    const uint64_t sign = (uint64_t)1 << 63;
    const Words signs = {0, sign, 0, sign}; /* flipping one adds 2^127, so that no value is negative */
    Words low = {0}, high = {0};
    size_t paired = rows - rows % 2;
    for (size_t row = 0; row < paired; row += 2) {
        Words words;
        memcpy(&words, values + row, sizeof(words));
        low += words & UINT32_MAX;
        high += (words ^ signs) >> 32;
    }
    int64_t top = (int64_t)(high[1] + high[3]) - (int64_t)(paired << 31);
    state->wraps += (top - (int32_t)top) >> 32;
    add_wrapping(state, (Int128)((UInt128)top << 96), paired);
    add_wrapping(state, ((Int128)(low[1] + low[3]) << 64) + ((Int128)(high[0] + high[2]) << 32) + low[0] + low[2], 0);
    if (paired < rows) {
        add_wrapping(state, values[paired], 1);
    }
}

static ALWAYS_INLINE void add_wide(WideSum *states, const Int128 *values, Groups groups) {
    if (groups.count == 1) {
        add_wide_total(states, values, groups.rows);
        return;
    }
    for (size_t row = 0; row < groups.rows; row++) {
        add_wrapping(&states[groups.ids[row]], values[row], 1);
    }
}

static ALWAYS_INLINE void add_exact_body(void *states, const Vector *vector, Groups groups) {
    switch (vector->type->width) {
    case 1: add_narrow(states, vector->values, groups, 1); break;
    case 2: add_narrow(states, vector->values, groups, 2); break;
    case 4: add_narrow(states, vector->values, groups, 4); break;
    case 8: add_narrow(states, vector->values, groups, 8); break;
    default: add_wide(states, vector->values, groups); break;
    }
}
SIMD_PROCEDURE(add_exact, (void *states, const Vector *vector, Groups groups), (states, vector, groups))

static bool exact_update(Call *call, void *states, const Vector *const *args, Groups groups, UNUSED Error *err) {
    add_exact(states, args[summed(call->function)], groups);
    return true;
}

static void exact_combine(UNUSED const Call *call, void *states, const void *later, Groups groups) {
    for (size_t row = 0; row < groups.rows; row++) {
        ExactSum *state = (ExactSum *)states + groups.ids[row];
        const ExactSum *other = (const ExactSum *)later + row;
        state->sum += other->sum;
        state->count += other->count;
    }
}

static void wide_combine(UNUSED const Call *call, void *states, const void *later, Groups groups) {
    for (size_t row = 0; row < groups.rows; row++) {
        WideSum *state = (WideSum *)states + groups.ids[row];
        WideSum other = ((const WideSum *)later)[row];
        add_wrapping(state, other.wrapped.sum, other.wrapped.count);
        state->wraps += other.wraps;
    }
}

/* ---- Their results ---- */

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
    static const Aggregate narrow[] = {EXACT(ExactSum, exact_combine), EXACT(ExactSum, exact_combine)};
    static const Aggregate wide[] = {EXACT(WideSum, wide_combine), EXACT(WideSum, wide_combine)};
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
