/* steps.c: moving a date or a timestamp by calendar units, truncating to them, and counting them. */
#include "function/datetime/temporal.h"
#include "function/registry.h"
#include "value/number/number_text.h"

#include <math.h>

typedef enum DateStep { MICROSECOND, MILLISECOND, SECOND, MINUTE, HOUR, DAY, WEEK, MONTH, QUARTER, YEAR } DateStep;

/* In microseconds up to a week, and then in months. */
static const int64_t step_sizes[] = {
    1,
    MICROS_PER_MILLI,
    MICROS_PER_SECOND,
    MICROS_PER_MINUTE,
    MICROS_PER_HOUR,
    MICROS_PER_DAY,
    7 * MICROS_PER_DAY,
    1,
    3,
    12,
};

#define STEP(unit)                                                                                                     \
    { .name = #unit, .meaning = (unit) }
#define STEP_NAMES                                                                                                     \
    STEP(DAY), STEP(MONTH), STEP(YEAR), STEP(HOUR), STEP(WEEK), STEP(QUARTER), STEP(MINUTE), STEP(SECOND),             \
        STEP(MILLISECOND), STEP(MICROSECOND)

static const Keyword truncation_names[] = {
    STEP_NAMES,
    {.name = "MM", .meaning = MONTH},
    {.name = "MON", .meaning = MONTH},
    {.name = "YY", .meaning = YEAR},
    {.name = "YYYY", .meaning = YEAR},
    {.name = "DD", .meaning = DAY},
    {.name = NULL},
};
static const Keyword added_names[] = {STEP_NAMES, {.name = "DAYOFYEAR", .meaning = DAY}, {.name = NULL}};
static const Keyword counted_names[] = {STEP_NAMES, {.name = NULL}};

/* The last word that a call site looked up. Names are short, so the view holds it whole. */
typedef struct LastStep {
    StringView name;
    int step;
} LastStep;

static bool prepare_step(Call *call, UNUSED Error *err) {
    call->state = arena_copy(call->arena, &(LastStep){.step = -1}, sizeof(LastStep));
    return true;
}

static ALWAYS_INLINE int step_argument(const Row *row, size_t index, const Keyword *names) {
    LastStep *last = row->call->state;
    const StringView *name = &ROW_ARGUMENT(StringView, row, index);
    if (!view_is_inline(name)) {
        return -1;
    }
    if (!view_equal(name, &last->name)) {
        *last = (LastStep){.name = *name, .step = temporal_find_keyword(names, view_str(name))};
    }
    return last->step;
}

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
ROW_KERNEL(add_months)

static int32_t days_to_month_end(CivilDate date) { return calendar_month_length(date.year, date.month) - date.day; }

static inline bool last_day_row(Row *row) {
    int64_t days = ROW_ARGUMENT(int32_t, row, 0);
    return temporal_return_date(row, days + days_to_month_end(calendar_date(days)));
}
ROW_KERNEL(last_day)

static inline bool next_day_row(Row *row) {
    Str name = row_str(row, 1);
    int64_t days = ROW_ARGUMENT(int32_t, row, 0);
    for (int32_t weekday = 0; weekday < 7; weekday++) {
        Str full = str_from(calendar_weekday_name(weekday));
        if (str_equal_fold(name, name.size == 2 || name.size == 3 ? str_slice(full, 0, name.size) : full)) {
            return temporal_return_date(row, days + 1 + floor_modulo(weekday - calendar_weekday(days + 1), 7));
        }
    }
    return row->call->semantics.ansi ? error_set(row->err, ERR_ILLEGAL_DAY_OF_WEEK, param_str("string", name))
                                     : row_return_null(row);
}
ROW_KERNEL(next_day)

/* For a step of a day or more. */
static ALWAYS_INLINE int64_t truncate_days(int64_t days, DateStep step) {
    if (step <= WEEK) {
        return step == WEEK ? days - calendar_weekday(days) : days;
    }
    CivilDate date = calendar_date(days);
    int32_t month = date.month;
    if (step == YEAR) {
        month = 1;
    } else if (step == QUARTER) {
        month = (month - 1) / 3 * 3 + 1;
    }
    return calendar_days((CivilDate){.year = date.year, .month = month, .day = 1});
}

static inline bool truncate_date_row(Row *row) {
    int step = step_argument(row, 1, truncation_names);
    return step < WEEK ? row_return_null(row)
                       : temporal_return_date(row, truncate_days(ROW_ARGUMENT(int32_t, row, 0), step));
}
ROW_KERNEL(truncate_date)

static inline bool truncate_timestamp_row(Row *row) {
    int step = step_argument(row, 0, truncation_names);
    if (step < 0) {
        return row_return_null(row);
    }
    const Zone *zone = row->call->semantics.zone;
    int64_t instant = ROW_ARGUMENT(int64_t, row, 1);
    WallTime wall = temporal_wall_time(zone, instant);
    wall = step < DAY
               ? (WallTime){.days = wall.days, .time_of_day = wall.time_of_day - wall.time_of_day % step_sizes[step]}
               : (WallTime){.days = truncate_days(wall.days, step), .time_of_day = 0};
    int64_t result;
    bool in_range =
        step <= DAY ? temporal_move(zone, instant, wall, &result) : zone_instant_of(zone, wall.days, 0, &result);
    return in_range ? ROW_RETURN(int64_t, row, result) : temporal_overflowed(row);
}
ROW_KERNEL(truncate_timestamp)

static int64_t month_number(CivilDate date) { return (int64_t)date.year * 12 + date.month; }

/* Seconds since the day began, which on the day of a clock change is not what the clock shows. */
static int64_t seconds_into_day(const Zone *zone, int64_t instant, WallTime wall) {
    int64_t start;
    return (zone_instant_of(zone, wall.days, 0, &start) ? instant - start : wall.time_of_day) / MICROS_PER_SECOND;
}

static inline bool months_between_row(Row *row) {
    const Zone *zone = row->call->semantics.zone;
    CivilDate dates[2];
    int64_t seconds[2];
    for (size_t side = 0; side < 2; side++) {
        int64_t instant = ROW_ARGUMENT(int64_t, row, side);
        WallTime wall = temporal_wall_time(zone, instant);
        dates[side] = calendar_date(wall.days);
        seconds[side] = dates[side].day * SECONDS_PER_DAY + seconds_into_day(zone, instant, wall);
    }
    double months = (double)(month_number(dates[0]) - month_number(dates[1]));
    if (dates[0].day == dates[1].day || (!days_to_month_end(dates[0]) && !days_to_month_end(dates[1]))) {
        return ROW_RETURN(double, row, months);
    }
    months += (double)(seconds[0] - seconds[1]) / (31 * SECONDS_PER_DAY);
    bool rounds = row->call->count < 3 || ROW_ARGUMENT(bool, row, 2);
    return ROW_RETURN(double, row, rounds ? floor(months * 1e8 + 0.5) / 1e8 : months);
}
ROW_KERNEL(months_between)

static bool unknown_unit(const Row *row) {
    return error_set(row->err, ERR_INVALID_DATETIME_UNIT, param_id("parameter", STR("unit")),
                     param_function(row->call->function), row_param(row, "invalidValue", 0));
}

static inline bool timestamp_add_row(Row *row) {
    int step = step_argument(row, 0, added_names);
    if (step < 0) {
        return unknown_unit(row);
    }
    int64_t result;
    bool in_range = (step < MONTH ? temporal_add_micros : temporal_add_months)(
        step < DAY ? zone_utc() : temporal_zone(row->call, row->out->type), ROW_ARGUMENT(int64_t, row, 2),
        (Int128)ROW_ARGUMENT(int64_t, row, 1) * step_sizes[step], &result);
    return in_range ? ROW_RETURN(int64_t, row, result) : temporal_overflowed(row);
}
ROW_KERNEL(timestamp_add)

static bool bind_timestamp_add(Binding *binding, Error *err) {
    if (!temporal_want_timestamp(binding, 2, err)) {
        return false;
    }
    binding->result = binding->types[2];
    return true;
}

/* A month is whole once the day and the time of day have come round again. */
static int64_t whole_months(WallTime start, WallTime end) {
    end.days += (end.days < start.days && end.time_of_day > start.time_of_day) -
                (end.days > start.days && end.time_of_day < start.time_of_day);
    CivilDate from = calendar_date(start.days);
    CivilDate to = calendar_date(end.days);
    return ((month_number(to) - month_number(from)) * 32 + to.day - from.day) / 32;
}

static inline bool timestamp_difference_row(Row *row) {
    int step = step_argument(row, 0, counted_names);
    if (step < 0) {
        return unknown_unit(row);
    }
    const Zone *zone = row->call->semantics.zone;
    WallTime start = temporal_wall_time(zone, ROW_ARGUMENT(int64_t, row, 1));
    WallTime end = temporal_wall_time(zone, ROW_ARGUMENT(int64_t, row, 2));
    Int128 count = (step < MONTH ? temporal_micros_between(start, end) : whole_months(start, end)) / step_sizes[step];
    return count == (int64_t)count ? ROW_RETURN(int64_t, row, count) : temporal_overflowed(row);
}

/* Returns false if some difference needs more than 64 bits. */
static bool count_elapsed_steps(const Vector *starts, const Vector *ends, int64_t step_size, Vector *out) {
    const int64_t *first = starts->values, *last = ends->values;
    int64_t *counts = out->values;
    bool overflowed = false;
    for (size_t at = 0, count = out->count; at < count; at++) {
        int64_t elapsed;
        overflowed |= __builtin_sub_overflow(last[at], first[at], &elapsed);
        counts[at] = elapsed / step_size;
    }
    return !overflowed;
}

/* In a zone whose offset never changes, the time on the clock is the time elapsed. */
static bool timestamp_difference(Call *call, const Vector *const *args, Vector *out, Error *err) {
    Row row = {.call = call, .args = args, .out = out, .err = err};
    bool has_one_unit = call->constants[0] && vector_is_valid(args[0], 0);
    int step = has_one_unit && zone_is_fixed(call->semantics.zone) ? step_argument(&row, 0, counted_names) : -1;
    return (step >= 0 && step < MONTH && count_elapsed_steps(args[1], args[2], step_sizes[step], out)) ||
           row_for_each(row, timestamp_difference_row);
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
    {.name = "trunc",
     .signature = "date, string -> date",
     .summary = "The first day of a date's week, month, quarter or year.",
     .flags = FUNCTION_MAY_BE_NULL,
     .prepare = prepare_step,
     .kernel = truncate_date},
    {.name = "date_trunc",
     .signature = "string, timestamp -> timestamp",
     .summary = "The start of the named unit that a timestamp lies in.",
     .flags = FUNCTION_MAY_BE_NULL,
     .prepare = prepare_step,
     .kernel = truncate_timestamp},
    {.name = "months_between",
     .signature = "timestamp, timestamp, [boolean] -> double",
     .summary = "The months from the second timestamp to the first, with 31 days to a month's fraction.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = months_between,
     .defaults = WORDS("true")},
    {.name = "timestampadd",
     .signature = "string, bigint, any -> ?",
     .summary = "A timestamp moved by a number of units.",
     .bind = bind_timestamp_add,
     .prepare = prepare_step,
     .kernel = timestamp_add},
    {.name = "timestampdiff",
     .signature = "string, timestamp, timestamp -> bigint",
     .summary = "The whole units from the first timestamp to the second.",
     .prepare = prepare_step,
     .kernel = timestamp_difference},
};
FUNCTION_FAMILY(date_steps, functions);
