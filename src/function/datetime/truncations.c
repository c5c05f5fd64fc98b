/* truncations.c: the start of the calendar unit that a date or a timestamp lies in. */
#include "function/datetime/steps.h"

static const Keyword truncation_names[] = {
    STEP_NAMES,
    {.name = "MM", .meaning = MONTH},
    {.name = "MON", .meaning = MONTH},
    {.name = "YY", .meaning = YEAR},
    {.name = "YYYY", .meaning = YEAR},
    {.name = "DD", .meaning = DAY},
    {.name = NULL},
};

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

static ALWAYS_INLINE int32_t truncate_date_lane(int32_t days, DateStep step) {
    CivilDate date = calendar_date_near(days);
    int32_t months = (int32_t)step_sizes[step];
    CivilDate first = {.year = date.year, .month = step < MONTH ? 1 : (date.month - 1) / months * months + 1, .day = 1};
    uint32_t passed = (uint32_t)(step == WEEK ? calendar_weekday_near(days) : date.day - 1);
    int32_t start = step <= MONTH ? (int32_t)((uint32_t)days - passed) : calendar_days_near(first);
    return calendar_is_near(days) ? start : DEFERRED_32;
}

/* For a step of a week or more. */
static ALWAYS_INLINE void truncate_dates(const int32_t *days, int step, Vector *out) {
    switch (step) {
    case WEEK: EACH_LANE(int32_t, out, truncate_date_lane(days[at], WEEK)); break;
    case MONTH: EACH_LANE(int32_t, out, truncate_date_lane(days[at], MONTH)); break;
    case QUARTER: EACH_LANE(int32_t, out, truncate_date_lane(days[at], QUARTER)); break;
    default: EACH_LANE(int32_t, out, truncate_date_lane(days[at], YEAR));
    }
}

static ALWAYS_INLINE bool truncate_date_lanes(Call *call, const Vector *const *args, Vector *out) {
    int step = step_literal(call, 1, truncation_names);
    if (step >= WEEK) {
        truncate_dates(args[0]->values, step, out);
    }
    return step >= WEEK;
}
LANE_KERNEL(truncate_date)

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

static ALWAYS_INLINE int64_t truncate_clock_lane(int64_t local, double unit) {
    LaneTime time = calendar_split(local);
    return temporal_join_lane(time.days, calendar_whole_units(time.time_of_day, unit) * unit);
}

static ALWAYS_INLINE bool truncate_timestamp_lanes(Call *call, const Vector *const *args, Vector *out) {
    int step = step_literal(call, 0, truncation_names);
    if (step < 0) {
        return false;
    }
    const Zone *zone = call->semantics.zone;
    const int64_t *locals = temporal_locals(call, zone, args[1]);
    if (step <= DAY) {
        double unit = (double)step_sizes[step];
        EACH_LANE(int64_t, out, truncate_clock_lane(locals[at], unit));
        return temporal_to_instants(zone, out);
    }
    int32_t *room = lanes_room(call, out);
    Vector days = {.count = out->count, .values = room}, starts = {.count = out->count, .values = room + out->count};
    temporal_days_of_locals(locals, &days);
    truncate_dates(days.values, step, &starts);
    temporal_starts_of_days(zone, starts.values, out);
    return true;
}
LANE_KERNEL(truncate_timestamp)

static const Function functions[] = {
    {.name = "trunc",
     .signature = "date, string -> date",
     .summary = "The first day of a date's week, month, quarter or year.",
     .flags = FUNCTION_MAY_BE_NULL,
     .prepare = step_prepare,
     .kernel = truncate_date},
    {.name = "date_trunc",
     .signature = "string, timestamp -> timestamp",
     .summary = "The start of the named unit that a timestamp lies in.",
     .flags = FUNCTION_MAY_BE_NULL,
     .prepare = step_prepare,
     .kernel = truncate_timestamp},
};
FUNCTION_FAMILY(date_truncations, functions);
