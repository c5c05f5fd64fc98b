/* calendar_intervals.c: the interval that keeps months, days and microseconds apart. It comes from make_interval, or
 * with spark.sql.legacy.interval.enabled from literals and from the difference of two times. */
#include "function/cast/kernels.h"
#include "function/coerce.h"
#include "function/datetime/temporal.h"
#include "function/lanes/lane_kernel.h"
#include "function/operands.h"
#include "function/registry.h"

enum { ADD, SUBTRACT, MULTIPLY, DIVIDE, SECONDS_ARGUMENT = 6 };

static bool is_calendar(const Type *type) { return type->id == TYPE_CALENDAR; }
static int sign_of(const Call *call) { return temporal_variant(call->function) == SUBTRACT ? -1 : 1; }

/* Where a part is out of range and that raises no error, `wraps` keeps its low bits instead of giving NULL. */
static bool return_parts(const Row *row, Int128 months, Int128 days, Int128 micros, bool wraps) {
    CalendarInterval result = {.micros = (int64_t)micros, .days = (int32_t)days, .months = (int32_t)months};
    CastMode mode = temporal_cast_mode(row->call);
    if ((result.months != months || result.days != days || result.micros != micros) &&
        !(wraps && mode == CAST_LEGACY)) {
        return mode == CAST_ANSI
                   ? error_set(row->err, ERR_RESULT_OVERFLOW, param_text("message", row->call->function->name))
                   : row_return_null(row);
    }
    ((CalendarInterval *)row->out->values)[row->at] = result;
    return true;
}

static inline bool make_row(Row *row) {
    Int128 given[SECONDS_ARGUMENT + 1] = {0};
    for (size_t at = 0; at < row->call->count; at++) {
        given[at] = row_integer(row, at);
    }
    return return_parts(row, given[0] * 12 + given[1], given[2] * 7 + given[3],
                        given[4] * MICROS_PER_HOUR + given[5] * MICROS_PER_MINUTE + given[6], false);
}

/* Adds one argument to the months, the days or the microseconds. Parts of 24 bits, and seconds of 60, have sums that
 * cannot overflow. */
static ALWAYS_INLINE bool add_part(const Call *call, const Vector *part, size_t index, uint64_t *restrict totals) {
    static const int64_t sizes[] = {12, 1, 7, 1, MICROS_PER_HOUR, MICROS_PER_MINUTE, 1};
    const int64_t *amounts = lanes_integers(call, part);
    uint64_t size = (uint64_t)sizes[index];
    for (size_t row = 0, count = part->count; row < count; row++) {
        totals[row] += (uint64_t)amounts[row] * size;
    }
    return lanes_bit_length(amounts, part->count) <= (index == SECONDS_ARGUMENT ? 60 : 24);
}

static ALWAYS_INLINE bool make_lanes(Call *call, const Vector *const *args, Vector *out) {
    size_t count = out->count;
    uint64_t *months = arena_zeroed(call->scratch, 3 * count * sizeof(uint64_t)), *days = months + count,
             *micros = days + count;
    for (size_t index = 0; index < call->count; index++) {
        if (!add_part(call, args[index], index, months + MIN(index / 2, 2) * count)) {
            return false;
        }
    }
    CalendarInterval *results = out->values;
    for (size_t row = 0; row < count; row++) {
        results[row] = (CalendarInterval){
            .micros = (int64_t)micros[row], .days = (int32_t)days[row], .months = (int32_t)months[row]};
    }
    return true;
}
LANE_KERNEL(make)

static bool bind_make(Binding *binding, Error *err) {
    binding->result = type_of(TYPE_CALENDAR);
    return temporal_want_seconds(binding, SECONDS_ARGUMENT, DECIMAL_MAX_PRECISION_64, err);
}

/* With one argument it is the sign. */
static inline bool combine_row(Row *row) {
    size_t last = row->call->count - 1;
    CalendarInterval a = last ? ROW_ARGUMENT(CalendarInterval, row, 0) : (CalendarInterval){0};
    CalendarInterval b = ROW_ARGUMENT(CalendarInterval, row, last);
    Int128 sign = sign_of(row->call);
    return return_parts(row, a.months + sign * b.months, a.days + sign * b.days, a.micros + sign * b.micros, true);
}
ROW_KERNEL(combine)

/* A fraction of a month is dropped, and a fraction of a day becomes microseconds. */
static inline bool scale_row(Row *row) {
    CalendarInterval interval = ROW_ARGUMENT(CalendarInterval, row, 0);
    double number = ROW_ARGUMENT(double, row, 1);
    double parts[] = {interval.months, interval.days, (double)interval.micros};
    bool divides = temporal_variant(row->call->function) == DIVIDE;
    CastMode mode = temporal_cast_mode(row->call);
    if (divides && number == 0) {
        return mode == CAST_ANSI ? error_set(row->err, ERR_INTERVAL_DIVIDED_BY_ZERO) : row_return_null(row);
    }
    for (size_t at = 0; at < COUNT_OF(parts); at++) {
        parts[at] = divides ? parts[at] / number : parts[at] * number;
    }
    int64_t largest = mode == CAST_LEGACY ? INT32_MAX : INT64_MAX, days = cast_saturate(parts[1], largest);
    double micros = floor(parts[2] + (double)MICROS_PER_DAY * (parts[1] - (double)days) + 0.5);
    return return_parts(row, cast_saturate(parts[0], largest), days, cast_saturate(micros, INT64_MAX), false);
}
ROW_KERNEL(scale)

static inline bool move_row(Row *row) {
    CalendarInterval amount = ROW_ARGUMENT(CalendarInterval, row, 1);
    int64_t value = (int64_t)row_integer(row, 0);
    Int128 sign = sign_of(row->call);
    if (row->out->type->id == TYPE_DATE) {
        if (amount.micros && temporal_cast_mode(row->call) != CAST_LEGACY) {
            return temporal_is_try(row->call) ? row_return_null(row) : error_set(row->err, ERR_DATE_MOVED_BY_TIME);
        }
        Int128 days = calendar_add_months(value, (int32_t)(sign * amount.months)) + sign * amount.days +
                      floor_divide((int64_t)(sign * amount.micros), MICROS_PER_DAY);
        return temporal_return_date(row, days);
    }
    const Zone *zone = temporal_zone(row->call, row->out->type);
    bool in_range = temporal_add_months(zone, value, sign * amount.months, &value) &&
                    temporal_add_micros(zone, value, sign * amount.days * MICROS_PER_DAY, &value) &&
                    !__builtin_add_overflow(value, sign * amount.micros, &value);
    return in_range ? ROW_RETURN(int64_t, row, value) : temporal_overflowed(row);
}
ROW_KERNEL(move)

static inline bool difference_row(Row *row) {
    int64_t end = (int64_t)row_integer(row, 0), start = (int64_t)row_integer(row, 1);
    if (row->args[0]->type->id != TYPE_DATE) {
        return return_parts(row, 0, 0, (Int128)end - start, true);
    }
    CivilDate from = calendar_date(start), to = calendar_date(end);
    int32_t months = (to.year - from.year) * 12 + to.month - from.month;
    int64_t days = to.day - from.day;
    if (months > 0 && days < 0) {
        days = end - calendar_add_months(start, --months);
    } else if (months < 0 && days > 0) {
        months++;
        days -= calendar_month_length(to.year, to.month);
    }
    return return_parts(row, months, days, 0, true);
}
ROW_KERNEL(difference)

static bool add_or_subtract(Call *call, const Vector *const *args, Vector *out, Error *err) {
    if (is_calendar(out->type)) {
        return (is_calendar(args[0]->type) ? combine : difference)(call, args, out, err);
    }
    return move(call, args, out, err);
}

static bool has_calendar(const Binding *binding) {
    return is_calendar(binding->types[0]) || is_calendar(binding->types[binding->count - 1]);
}

static bool claims_subtraction(const Binding *binding) {
    return has_calendar(binding) || (semantics_has(binding->semantics, WITH_CALENDAR_INTERVALS) &&
                                     type_is_datetime(binding->types[0]) && type_is_datetime(binding->types[1]));
}

static bool bind_add_or_subtract(Binding *binding, Error *err) {
    const Type **types = binding->types;
    binding->result = type_of(TYPE_CALENDAR);
    if (!has_calendar(binding)) {
        return (types[0]->id == TYPE_DATE && types[1]->id == TYPE_DATE) || temporal_want_timestamps(binding, 0, err);
    }
    if (types[0]->id == types[1]->id || types[0]->id == TYPE_NULL || types[1]->id == TYPE_NULL) {
        types[0] = types[1] = binding->result;
        return true;
    }
    if (!is_calendar(types[1]) && types[1]->id != TYPE_DAY_TIME && !type_is_datetime(types[1])) {
        return operands_mismatch(binding, "", err);
    }
    binding->result = types[0];
    return type_is_datetime(types[0]) || binding_wrong_type(binding, 0, "(\"TIMESTAMP\" or \"TIMESTAMP_NTZ\")", err);
}

/* `+` has no other row for one operand, so this one is chosen for any type. */
static bool bind_sign(Binding *binding, Error *err) {
    binding->result = type_of(TYPE_CALENDAR);
    return has_calendar(binding) || binding_wrong_count(binding, "2", err);
}

static bool bind_scale(Binding *binding, Error *err) {
    if (!is_calendar(binding->types[0]) && !type_is_interval(binding->types[0])) {
        return operands_mismatch(binding, "\"NUMERIC\"", err);
    }
    if (!coerce_is_implicit(binding->types[1], type_of(TYPE_DOUBLE), binding->semantics.ansi)) {
        return binding_wrong_type(binding, 1, "\"DOUBLE\"", err);
    }
    binding->types[1] = type_of(TYPE_DOUBLE);
    binding->nullable = true;
    return bind_sign(binding, err);
}

#define SUMMARY "The same for a calendar interval."
#define OPERATOR(sql_name, which, claimer, binder, body)                                                               \
    .name = sql_name, .signature = "any, any -> ?", .summary = SUMMARY, .variant = which, .claims = claimer,           \
    .bind = binder, .kernel = body
#define TRIED .flags = FUNCTION_MAY_BE_NULL | FUNCTION_TRY_OPERATOR, .evaluation = EVALUATE_CATCHING
#define SIGN(sql_name, which)                                                                                          \
    .name = sql_name, .signature = "any -> ?", .summary = SUMMARY, .flags = 0, .variant = which,                       \
    .claims = has_calendar, .bind = bind_sign, .kernel = combine
#define FIELDS "[int], [int], [int], [int], [int], [int], [any] -> ?"

static const Function functions[] = {
    {.name = "make_interval",
     .signature = FIELDS,
     .summary = "The interval of some years, months, weeks, days, hours, minutes and seconds.",
     .flags = FUNCTION_MAY_BE_NULL,
     .bind = bind_make,
     .kernel = make,
     .defaults = WORDS("0", "0", "0", "0", "0", "0", "0.000000")},
    {.name = "try_make_interval",
     .signature = FIELDS,
     .summary = "As make_interval, but NULL on overflow.",
     .flags = FUNCTION_MAY_BE_NULL,
     .variant = TEMPORAL_TRY,
     .bind = bind_make,
     .kernel = make,
     .defaults = WORDS("0", "0", "0", "0", "0", "0", "0.000000")},
    {OPERATOR("+", ADD, has_calendar, bind_add_or_subtract, add_or_subtract), .rule = RULE_ADD},
    {OPERATOR("try_add", ADD | TEMPORAL_TRY, has_calendar, bind_add_or_subtract, add_or_subtract), .rule = RULE_ADD,
     TRIED},
    {OPERATOR("-", SUBTRACT, claims_subtraction, bind_add_or_subtract, add_or_subtract), .rule = RULE_SUBTRACT},
    {OPERATOR("try_subtract", SUBTRACT | TEMPORAL_TRY, claims_subtraction, bind_add_or_subtract, add_or_subtract),
     .rule = RULE_SUBTRACT, TRIED},
    {OPERATOR("*", MULTIPLY, has_calendar, bind_scale, scale), .rule = RULE_MULTIPLY},
    {OPERATOR("try_multiply", MULTIPLY | TEMPORAL_TRY, has_calendar, bind_scale, scale), .rule = RULE_MULTIPLY, TRIED},
    {OPERATOR("/", DIVIDE, has_calendar, bind_scale, scale), .rule = RULE_DIVIDE},
    {OPERATOR("try_divide", DIVIDE | TEMPORAL_TRY, has_calendar, bind_scale, scale), .rule = RULE_DIVIDE, TRIED},
    {SIGN("+", ADD), .syntax = BY_COUNT([1] = "(+ $1)")},
    {SIGN("positive", ADD), .syntax = BY_COUNT([1] = "(+ $1)")},
    {SIGN("-", SUBTRACT), .syntax = BY_COUNT([1] = "(- $1)")},
    {SIGN("negative", SUBTRACT)},
};
FUNCTION_FAMILY(calendar_intervals, functions);
