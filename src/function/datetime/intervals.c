/* intervals.c: making intervals, and scaling them by numbers. */
#include "function/datetime/temporal.h"
#include "function/lanes/lane_kernel.h"
#include "function/registry.h"
#include "value/datetime/interval_text.h"
#include "value/number/decimal.h"

#include <math.h>

enum { MULTIPLY, DIVIDE, SECONDS_ARGUMENT = 3 };

static bool return_interval(const Row *row, Int128 value) {
    if (row_result_holds(row, value)) {
        return row_return_integer(row, value);
    }
    return temporal_is_try(row->call) ? row_return_null(row) : error_set(row->err, ERR_INTERVAL_OVERFLOW);
}

static inline bool make_interval_row(Row *row) {
    Int128 total = 0;
    for (size_t index = 0; index < row->call->count; index++) {
        IntervalUnit unit = row->out->type->first_unit + index;
        total += row_integer(row, index) * (unit == UNIT_SECOND ? 1 : interval_unit_size(unit));
    }
    return return_interval(row, total);
}

/* Four parts of 60 bits have a sum that cannot overflow. */
static ALWAYS_INLINE bool make_interval_lanes(Call *call, const Vector *const *args, Vector *out) {
    Vector results = lanes_integer_results(call, out);
    int64_t *totals = memset(results.values, 0, out->count * sizeof(int64_t));
    for (size_t index = 0; index < call->count; index++) {
        IntervalUnit unit = out->type->first_unit + index;
        uint64_t size = unit == UNIT_SECOND ? 1 : (uint64_t)interval_unit_size(unit);
        const int64_t *parts = lanes_integers(call, args[index]);
        if (lanes_bit_length(parts, out->count) + lane_bit_length(size) > 60) {
            return false;
        }
        for (size_t row = 0, count = out->count; row < count; row++) {
            totals[row] += (int64_t)((uint64_t)parts[row] * size);
        }
    }
    lanes_store_integers(&results, out);
    return true;
}
LANE_KERNEL(make_interval)

static bool bind_make_day_time(Binding *binding, Error *err) {
    binding->result = type_of(TYPE_DAY_TIME);
    return temporal_want_seconds(binding, SECONDS_ARGUMENT, DECIMAL_MAX_PRECISION_64, err);
}

static bool bind_make_year_month(Binding *binding, UNUSED Error *err) {
    binding->result = type_of(TYPE_YEAR_MONTH);
    return true;
}

static bool divided_by_zero(const Row *row) {
    return temporal_is_try(row->call) ? row_return_null(row) : error_set(row->err, ERR_INTERVAL_DIVIDED_BY_ZERO);
}

/* Results round half away from zero, to a month or a microsecond. */
static inline bool scale_row(Row *row) {
    const Int128 too_large = (Int128)1 << 64;
    const Type *type = row->args[1]->type;
    Decimal interval = {.unscaled = row_integer(row, 0), .scale = 0};
    bool divides = temporal_variant(row->call->function) == DIVIDE;
    if (type_is_floating(type)) {
        double number = row_floating(row, 1);
        if (divides && number == 0) {
            return divided_by_zero(row);
        }
        double result = round(divides ? (double)interval.unscaled / number : (double)interval.unscaled * number);
        return return_interval(row, fabs(result) <= 0x1p63 ? (Int128)result : too_large);
    }
    Decimal number = {.unscaled = row_integer(row, 1), .scale = type->id == TYPE_DECIMAL ? type->scale : 0};
    if (divides && !number.unscaled) {
        return divided_by_zero(row);
    }
    if (divides && type_is_integral(type) && number.unscaled == -1 && !row_result_holds(row, -interval.unscaled) &&
        !temporal_is_try(row->call)) {
        /* Spark has one condition as it folds constants, and another in its generated code. */
        return row->call->constants[0] && row->call->constants[1]
                   ? error_set(row->err, ERR_INTERVAL_OVERFLOW_WITH_SUGGESTION,
                               param_id("functionName", STR("try_divide")))
                   : error_set(row->err, ERR_RESULT_OVERFLOW, param_text("message", "/"));
    }
    Int128 result;
    bool fits = (divides ? decimal_divide : decimal_multiply)(interval, number, type_decimal(DECIMAL_MAX_PRECISION, 0),
                                                              &result);
    return return_interval(row, fits ? result : too_large);
}

static ALWAYS_INLINE int64_t rounded_lane(double value) {
    double whole = trunc(value);
    return lane_to_integer_if_small(whole + lane_choose(fabs(value - whole) >= 0.5, copysign(1, value), 0));
}

static ALWAYS_INLINE int64_t whole_product(int64_t interval, int64_t number) {
    int64_t product;
    return __builtin_mul_overflow(interval, number, &product) ? DEFERRED_64 : product;
}

/* The quotient of small numbers is a half only if it is exactly that. */
static ALWAYS_INLINE int64_t quotient_lane(int64_t interval, int64_t number) {
    int64_t quotient = rounded_lane(lane_to_double(interval) / lane_to_double(number));
    return lane_is_small(interval) & lane_is_small(number) ? quotient : DEFERRED_64;
}

static ALWAYS_INLINE bool scale_lanes(Call *call, const Vector *const *args, Vector *out) {
    const Type *type = args[1]->type;
    if (type->id == TYPE_DECIMAL) {
        return false;
    }
    bool divides = temporal_variant(call->function) == DIVIDE;
    const int64_t *intervals = lanes_integers(call, args[0]);
    Vector results = lanes_integer_results(call, out);
    if (type_is_floating(type)) {
        const double *numbers = lanes_doubles(call, args[1]);
        EACH_LANE(int64_t, &results,
                  rounded_lane(
                      lane_choose(divides, (double)intervals[at] / numbers[at], (double)intervals[at] * numbers[at])));
    } else if (divides) {
        const int64_t *numbers = lanes_integers(call, args[1]);
        EACH_LANE(int64_t, &results, quotient_lane(intervals[at], numbers[at]));
    } else {
        const int64_t *numbers = lanes_integers(call, args[1]);
        EACH_LANE(int64_t, &results, whole_product(intervals[at], numbers[at]));
    }
    lanes_store_integers(&results, out);
    return true;
}
LANE_KERNEL(scale)

static bool starts_with_interval(const Binding *binding) { return type_is_interval(binding->types[0]); }

static bool bind_scale(Binding *binding, Error *err) {
    const Type **number = &binding->types[1];
    if ((*number)->id == TYPE_STRING || (*number)->id == TYPE_NULL) {
        *number = type_of(TYPE_DOUBLE);
    }
    binding->result = type_of(binding->types[0]->id);
    return type_is_numeric(*number) || binding_wrong_type(binding, 1, "\"NUMERIC\"", err);
}

#define SCALE(sql_name, interval, which, sentence)                                                                     \
    .name = sql_name, .signature = interval ", any -> ?", .summary = sentence, .variant = which,                       \
    .claims = starts_with_interval, .bind = bind_scale, .kernel = scale
#define TRIED                                                                                                          \
    .flags = FUNCTION_MAY_BE_NULL | FUNCTION_NEVER_FAILS | FUNCTION_TRY_OPERATOR, .evaluation = EVALUATE_CATCHING

static const Function functions[] = {
    {SCALE("*", "year_month", MULTIPLY, "An interval times a number, in either order."), .rule = RULE_MULTIPLY},
    {SCALE("*", "day_time", MULTIPLY, "An interval times a number, in either order."), .rule = RULE_MULTIPLY},
    {SCALE("/", "year_month", DIVIDE, "An interval divided by a number."), .rule = RULE_DIVIDE},
    {SCALE("/", "day_time", DIVIDE, "An interval divided by a number."), .rule = RULE_DIVIDE},
    {SCALE("try_multiply", "year_month", MULTIPLY | TEMPORAL_TRY, "As *, but NULL on overflow."), .rule = RULE_MULTIPLY,
     TRIED},
    {SCALE("try_multiply", "day_time", MULTIPLY | TEMPORAL_TRY, "As *, but NULL on overflow."), .rule = RULE_MULTIPLY,
     TRIED},
    {SCALE("try_divide", "year_month", DIVIDE | TEMPORAL_TRY, "As /, but NULL where that fails."), .rule = RULE_DIVIDE,
     TRIED},
    {SCALE("try_divide", "day_time", DIVIDE | TEMPORAL_TRY, "As /, but NULL where that fails."), .rule = RULE_DIVIDE,
     TRIED},
    {.name = "make_ym_interval",
     .signature = "[int], [int] -> ?",
     .summary = "The interval of some years and months.",
     .bind = bind_make_year_month,
     .kernel = make_interval,
     .defaults = WORDS("0", "0")},
    {.name = "make_dt_interval",
     .signature = "[int], [int], [int], [any] -> ?",
     .summary = "The interval of some days, hours, minutes and seconds.",
     .bind = bind_make_day_time,
     .kernel = make_interval,
     .defaults = WORDS("0", "0", "0", "0.000000")},
};
FUNCTION_FAMILY(intervals, functions);
