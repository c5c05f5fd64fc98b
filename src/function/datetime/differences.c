/* differences.c: counting the calendar units between two timestamps. */
#include "function/datetime/steps.h"

static const Keyword counted_names[] = {STEP_NAMES, {.name = NULL}};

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
    if (dates[0].day == dates[1].day || (!step_days_to_month_end(dates[0]) && !step_days_to_month_end(dates[1]))) {
        return ROW_RETURN(double, row, months);
    }
    months += (double)(seconds[0] - seconds[1]) / (31 * SECONDS_PER_DAY);
    bool rounds = row->call->count < 3 || ROW_ARGUMENT(bool, row, 2);
    return ROW_RETURN(double, row, rounds ? floor(months * 1e8 + 0.5) / 1e8 : months);
}

/* One side of months_between, for each row. */
typedef struct MonthPlaces {
    const int64_t *instants;
    const int32_t *days;
    const int64_t *day_starts;
} MonthPlaces;

static MonthPlaces month_places(const Call *call, const Vector *instants) {
    Vector days = {.count = instants->count, .values = lanes_room(call, instants)};
    Vector starts = {.count = instants->count, .values = lanes_room(call, instants)};
    temporal_days_of_locals(temporal_locals(call, call->semantics.zone, instants), &days);
    temporal_starts_of_days(call->semantics.zone, days.values, &starts);
    return (MonthPlaces){.instants = instants->values, .days = days.values, .day_starts = starts.values};
}

static ALWAYS_INLINE double seconds_lane(MonthPlaces side, size_t row) {
    int64_t elapsed = (int64_t)((uint64_t)side.instants[row] - (uint64_t)side.day_starts[row]);
    return lane_choose(side.day_starts[row] == DEFERRED_64, NAN,
                       calendar_whole_units(lane_to_double(elapsed), MICROS_PER_SECOND));
}

static ALWAYS_INLINE double months_lane(MonthPlaces end, MonthPlaces start, size_t row, bool rounds) {
    CivilDate a = calendar_date_near(end.days[row]), b = calendar_date_near(start.days[row]);
    bool are_last =
        (a.day == calendar_month_length_near(a.year, a.month)) & (b.day == calendar_month_length_near(b.year, b.month));
    double days = are_last ? 0 : a.day - b.day, whole = (a.year - b.year) * 12 + a.month - b.month;
    double seconds = days * SECONDS_PER_DAY + seconds_lane(end, row) - seconds_lane(start, row);
    double months = whole + seconds / (31 * SECONDS_PER_DAY);
    months = lane_choose(days == 0, whole, rounds ? floor(months * 1e8 + 0.5) / 1e8 : months);
    return lane_choose(isnan(seconds), DEFERRED_DOUBLE, months);
}

static ALWAYS_INLINE bool months_between_lanes(Call *call, const Vector *const *args, Vector *out) {
    if (call->count > 2 && !lanes_have_literal(call, 2)) {
        return false;
    }
    MonthPlaces end = month_places(call, args[0]), start = month_places(call, args[1]);
    if (call->count < 3 || VECTOR_AT(bool, args[2], 0)) {
        EACH_LANE(double, out, months_lane(end, start, at, true));
    } else {
        EACH_LANE(double, out, months_lane(end, start, at, false));
    }
    return true;
}
LANE_KERNEL(months_between)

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
        return step_unknown(row);
    }
    const Zone *zone = row->call->semantics.zone;
    WallTime start = temporal_wall_time(zone, ROW_ARGUMENT(int64_t, row, 1));
    WallTime end = temporal_wall_time(zone, ROW_ARGUMENT(int64_t, row, 2));
    Int128 count = (step < MONTH ? temporal_micros_between(start, end) : whole_months(start, end)) / step_sizes[step];
    return count == (int64_t)count ? ROW_RETURN(int64_t, row, count) : temporal_overflowed(row);
}

/* For a step from a second to a week. The difference is first counted in whole seconds, of which there are few enough
 * for a double. */
static ALWAYS_INLINE int64_t elapsed_lane(int64_t start, int64_t end, double step_seconds) {
    uint64_t elapsed = (uint64_t)end - (uint64_t)start;
    double seconds = lane_to_double(calendar_floor_seconds((int64_t)(end < start ? -elapsed : elapsed)));
    int64_t steps = lane_to_integer(floor(seconds / step_seconds) * lane_choose(end < start, -1, 1));
    return calendar_micros_are_near(start) & calendar_micros_are_near(end) ? steps : DEFERRED_64;
}

/* As whole_months. */
static ALWAYS_INLINE int64_t whole_months_lane(int64_t start, int64_t end, double step_months) {
    LaneTime from = calendar_split(start), to = calendar_split(end);
    double later = to.days - from.days, by_clock = to.time_of_day - from.time_of_day;
    int32_t last_day = to.days - (int32_t)lane_choose(later * by_clock < 0, copysign(1, later), 0);
    CivilDate first = calendar_date_near(from.days), last = calendar_date_near(last_day);
    int32_t months = (((last.year - first.year) * 12 + last.month - first.month) * 32 + last.day - first.day) / 32;
    int64_t steps = lane_to_integer(trunc(months / step_months));
    return calendar_micros_are_near(start) & calendar_micros_are_near(end) ? steps : DEFERRED_64;
}

static ALWAYS_INLINE int64_t short_steps(int64_t start, int64_t end, int64_t step_size) {
    return calendar_micros_are_near(start) && calendar_micros_are_near(end) ? (end - start) / step_size : DEFERRED_64;
}

static ALWAYS_INLINE bool timestamp_difference_lanes(Call *call, const Vector *const *args, Vector *out) {
    int step = step_literal(call, 0, counted_names);
    if (step < 0) {
        return false;
    }
    const int64_t *starts = temporal_locals(call, call->semantics.zone, args[1]);
    const int64_t *ends = temporal_locals(call, call->semantics.zone, args[2]);
    double size = (double)step_sizes[step];
    if (step >= MONTH) {
        EACH_LANE(int64_t, out, whole_months_lane(starts[at], ends[at], size));
    } else if (step >= SECOND) {
        EACH_LANE(int64_t, out, elapsed_lane(starts[at], ends[at], size / MICROS_PER_SECOND));
    } else if (step == MILLISECOND) {
        EACH_LANE(int64_t, out, short_steps(starts[at], ends[at], MICROS_PER_MILLI));
    } else {
        EACH_LANE(int64_t, out, short_steps(starts[at], ends[at], 1));
    }
    return true;
}
LANE_KERNEL(timestamp_difference)

static const Function functions[] = {
    {.name = "months_between",
     .signature = "timestamp, timestamp, [boolean] -> double",
     .summary = "The months from the second timestamp to the first, with 31 days to a month's fraction.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = months_between,
     .defaults = WORDS("true")},
    {.name = "timestampdiff",
     .signature = "string, timestamp, timestamp -> bigint",
     .summary = "The whole units from the first timestamp to the second.",
     .prepare = step_prepare,
     .kernel = timestamp_difference},
};
FUNCTION_FAMILY(date_differences, functions);
