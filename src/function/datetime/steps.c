/* steps.c: moving a date or a timestamp by calendar units. */
#include "function/datetime/steps.h"
#include "value/number/number_text.h"

static const Keyword added_names[] = {STEP_NAMES, {.name = "DAYOFYEAR", .meaning = DAY}, {.name = NULL}};

/* Spark lets these wrap, even in ANSI mode. */
static bool add_days(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    const uint32_t *dates = args[0]->values;
    const uint32_t *days = args[1]->values;
    uint32_t *restrict results = out->values;
    uint32_t sign = (uint32_t)call->function->variant;
    for (size_t row = 0, count = out->count; row < count; row++) {
        results[row] = dates[row] + sign * days[row];
    }
    return true;
}

static bool bind_days(Binding *binding, Error *err) {
    const Type *days = binding->types[1];
    const Vector *constant = binding->constants[1];
    bool is_text = days->id == TYPE_STRING && (binding->semantics.ansi || constant);
    if (days->id != TYPE_NULL && !is_text && (!type_is_integral(days) || days->id == TYPE_BIGINT)) {
        return binding_wrong_type(binding, 1, "(\"INT\" or \"SMALLINT\" or \"TINYINT\")", err);
    }
    int64_t number;
    if (is_text && !binding->semantics.ansi && vector_is_valid(constant, 0) &&
        !number_parse_integer(vector_str_at(constant, 0), &number)) {
        return error_set(err, ERR_DAYS_NOT_INTEGER, param_text("functionName", binding->function->name));
    }
    binding->types[1] = type_of(TYPE_INT);
    return true;
}

static inline bool add_months_row(Row *row) {
    return temporal_return_date(row, calendar_add_months(ROW_ARGUMENT(int32_t, row, 0), ROW_ARGUMENT(int32_t, row, 1)));
}

static ALWAYS_INLINE bool add_months_lanes(UNUSED Call *call, const Vector *const *args, Vector *out) {
    const int32_t *days = args[0]->values, *months = args[1]->values;
    EACH_LANE(int32_t, out, calendar_add_months_near(days[at], months[at]));
    return true;
}
LANE_KERNEL(add_months)

static inline bool last_day_row(Row *row) {
    int64_t days = ROW_ARGUMENT(int32_t, row, 0);
    return temporal_return_date(row, days + step_days_to_month_end(calendar_date(days)));
}

static ALWAYS_INLINE int32_t last_day_lane(int32_t days) {
    CivilDate date = calendar_date_near(days);
    uint32_t last = (uint32_t)days + (uint32_t)(calendar_month_length_near(date.year, date.month) - date.day);
    return calendar_is_near(days) ? (int32_t)last : DEFERRED_32;
}

static ALWAYS_INLINE bool last_day_lanes(UNUSED Call *call, const Vector *const *args, Vector *out) {
    const int32_t *days = args[0]->values;
    EACH_LANE(int32_t, out, last_day_lane(days[at]));
    return true;
}
LANE_KERNEL(last_day)

/* -1 if it names none. */
static int32_t weekday_named(Str name) {
    for (int32_t weekday = 0; weekday < 7; weekday++) {
        Str full = str_from(calendar_weekday_name(weekday));
        if (str_equal_fold(name, name.size == 2 || name.size == 3 ? str_slice(full, 0, name.size) : full)) {
            return weekday;
        }
    }
    return -1;
}

static inline bool next_day_row(Row *row) {
    Str name = row_str(row, 1);
    int64_t days = ROW_ARGUMENT(int32_t, row, 0);
    int32_t weekday = weekday_named(name);
    if (weekday >= 0) {
        return temporal_return_date(row, days + 1 + floor_modulo(weekday - calendar_weekday(days + 1), 7));
    }
    return row->call->semantics.ansi ? error_set(row->err, ERR_ILLEGAL_DAY_OF_WEEK, param_str("string", name))
                                     : row_return_null(row);
}

static ALWAYS_INLINE int32_t next_day_lane(int32_t days, int32_t weekday) {
    int32_t ahead = weekday - calendar_weekday_near(days);
    uint32_t next = (uint32_t)days + (uint32_t)(ahead > 0 ? ahead : ahead + 7);
    return calendar_is_near(days) ? (int32_t)next : DEFERRED_32;
}

static ALWAYS_INLINE bool next_day_lanes(Call *call, const Vector *const *args, Vector *out) {
    int32_t weekday = lanes_have_literal(call, 1) ? weekday_named(vector_str_at(args[1], 0)) : -1;
    if (weekday < 0) {
        return false;
    }
    const int32_t *days = args[0]->values;
    EACH_LANE(int32_t, out, next_day_lane(days[at], weekday));
    return true;
}
LANE_KERNEL(next_day)

static inline bool timestamp_add_row(Row *row) {
    int step = step_argument(row, 0, added_names);
    if (step < 0) {
        return step_unknown(row);
    }
    int64_t result;
    bool in_range = (step < MONTH ? temporal_add_micros : temporal_add_months)(
        step < DAY ? zone_utc() : temporal_zone(row->call, row->out->type), ROW_ARGUMENT(int64_t, row, 2),
        (Int128)ROW_ARGUMENT(int64_t, row, 1) * step_sizes[step], &result);
    return in_range ? ROW_RETURN(int64_t, row, result) : temporal_overflowed(row);
}

static bool add_steps(Call *call, const Vector *const *args, Vector *out) {
    int step = step_literal(call, 0, added_names);
    if (step >= 0) {
        (step < MONTH ? temporal_add_micros_in_lanes
                      : temporal_add_months_in_lanes)(call, step < DAY ? zone_utc() : temporal_zone(call, out->type),
                                                      args[2], args[1]->values, step_sizes[step], out);
    }
    return step >= 0;
}
LANE_KERNEL_OVER(timestamp_add, add_steps)

static bool bind_timestamp_add(Binding *binding, Error *err) {
    if (!temporal_want_timestamp(binding, 2, err)) {
        return false;
    }
    binding->result = binding->types[2];
    return true;
}

#define ADD_DAYS(sql_name, sign, sentence)                                                                             \
    .name = sql_name, .signature = "date, any -> date", .summary = sentence, .flags = FUNCTION_NEVER_FAILS,            \
    .variant = sign, .bind = bind_days, .kernel = add_days

static const Function functions[] = {
    {ADD_DAYS("date_add", 1, "The date a number of days later."), .aliases = WORDS("dateadd"),
     .column.name = "date_add"},
    {ADD_DAYS("date_sub", -1, "The date a number of days earlier.")},
    {.name = "datediff",
     .aliases = WORDS("date_diff"),
     .signature = "date, date -> int",
     .summary = "The days from the second date to the first.",
     .flags = FUNCTION_NEVER_FAILS,
     .variant = -1,
     .kernel = add_days},
    {.name = "add_months",
     .signature = "date, int -> date",
     .summary = "The same day a number of months later, or that month's last day.",
     .kernel = add_months},
    {.name = "last_day", .signature = "date -> date", .summary = "The last day of a date's month.", .kernel = last_day},
    {.name = "next_day",
     .signature = "date, string -> date",
     .summary = "The first later date that is on a named day of the week.",
     .flags = FUNCTION_MAY_BE_NULL,
     .kernel = next_day},
    {.name = "timestampadd",
     .signature = "string, bigint, any -> ?",
     .summary = "A timestamp moved by a number of units.",
     .bind = bind_timestamp_add,
     .prepare = step_prepare,
     .kernel = timestamp_add},
};
FUNCTION_FAMILY(date_steps, functions);
