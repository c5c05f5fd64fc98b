/* calendar_lanes.h: the calendar in forms that vectorise (see lanes.h). They are right for *near* values: dates that
 * are calendar_is_near, and microseconds within 70,000 years of 1970. Other values give some result, and no fault. */
#pragma once

#include "value/datetime/calendar.h"
#include "value/number/lanes.h"

static ALWAYS_INLINE bool calendar_micros_are_near(int64_t micros) { return lane_is_within(micros, 61); }
/* Whether the microseconds of a date's start are near. */
static ALWAYS_INLINE bool calendar_day_has_near_micros(int32_t days) { return (uint32_t)days + 26000000U < 52000000U; }

/* A day has 2^13 times this many microseconds, so the rest of the division is of a small number. */
#define CALENDAR_DAY_ODD_FACTOR 10546875.0

typedef struct LaneTime {
    int32_t days;
    double time_of_day; /* a whole number of microseconds */
} LaneTime;

/* For any value. */
static ALWAYS_INLINE LaneTime calendar_split(int64_t micros) {
    /* Half a unit keeps the estimate clear of whole numbers, by more than its error. */
    double upper = lane_to_double(micros >> 13), days = floor((upper + 0.5) * (1 / CALENDAR_DAY_ODD_FACTOR));
    return (LaneTime){.days = (int32_t)days,
                      .time_of_day = (upper - days * CALENDAR_DAY_ODD_FACTOR) * 8192 + lane_to_double(micros & 8191)};
}

static ALWAYS_INLINE int64_t calendar_join(int32_t days, double time_of_day) {
    return (int64_t)(((uint64_t)lane_to_integer(days * CALENDAR_DAY_ODD_FACTOR) << 13) +
                     (uint64_t)lane_to_integer(time_of_day));
}

/* How many whole units have passed in a time of day. */
static ALWAYS_INLINE double calendar_whole_units(double time_of_day, double unit) {
    return floor((time_of_day + 0.5) * (1 / unit));
}

/* As floor_divide by MICROS_PER_SECOND, for any value. */
static ALWAYS_INLINE int64_t calendar_floor_seconds(int64_t micros) {
    LaneTime time = calendar_split(micros);
    return lane_to_integer(time.days * (double)SECONDS_PER_DAY +
                           calendar_whole_units(time.time_of_day, MICROS_PER_SECOND));
}

/* As calendar_days, for years within 1,200,000 of zero. */
static ALWAYS_INLINE int32_t calendar_days_near(CivilDate date) {
    const uint32_t eras = 3000;
    uint32_t early = date.month <= 2;
    uint32_t year = (uint32_t)date.year + 400 * eras - early, month = (uint32_t)date.month + 12 * early;
    return (int32_t)(1461 * year / 4 - year / 100 + year / 400 + (979 * month - 2919) / 32 + (uint32_t)date.day - 1 -
                     (719468 + eras * (uint32_t)CALENDAR_DAYS_PER_ERA));
}

static ALWAYS_INLINE int32_t calendar_month_length_near(int32_t year, int32_t month) {
    uint32_t shifted = (uint32_t)year + 1200000;
    int32_t leap = (shifted & (shifted % 25 ? 3 : 15)) == 0;
    return month == 2 ? 28 + leap : 30 + ((month ^ month >> 3) & 1);
}

/* Whether it is a real date, and near. */
static ALWAYS_INLINE bool calendar_is_valid_near(CivilDate date) {
    return ((uint32_t)date.year + 60000 < 120000) & ((uint32_t)date.month - 1 < 12) &
           ((uint32_t)date.day - 1 < (uint32_t)calendar_month_length_near(date.year, date.month));
}

static ALWAYS_INLINE int32_t calendar_weekday_near(int32_t days) {
    return (int32_t)(((uint32_t)days + 3 + 700000000) % 7);
}

static ALWAYS_INLINE int32_t calendar_day_of_year_near(int32_t days) {
    CivilDate first = {.year = calendar_date_near(days).year, .month = 1, .day = 1};
    return (int32_t)((uint32_t)days - (uint32_t)calendar_days_near(first) + 1);
}

/* DEFERRED_32 unless the date is near, and the months are fewer than a million. */
static ALWAYS_INLINE int32_t calendar_add_months_near(int32_t days, int32_t months) {
    const uint32_t years = 1200000;
    CivilDate date = calendar_date_near(days);
    uint32_t total = ((uint32_t)date.year + years) * 12 + (uint32_t)date.month - 1 + (uint32_t)months;
    date.year = (int32_t)(total / 12 - years);
    date.month = (int32_t)(total % 12) + 1;
    int32_t length = calendar_month_length_near(date.year, date.month);
    date.day = MIN(date.day, length);
    int32_t moved = calendar_days_near(date);
    return calendar_is_near(days) & ((uint32_t)months + 1000000 < 2000000) ? moved : DEFERRED_32;
}
