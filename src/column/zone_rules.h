/* zone_rules.h: a zone's offsets over time, as a TZif file (RFC 8536) gives them. For zone.c alone.
 * Times are in seconds since the epoch, and offsets in seconds east of Greenwich. */
#pragma once

#include "base/str.h"

enum { ZONE_ABBREVIATION_SIZE = 11 };

typedef struct ZonePeriod {
    int64_t start;
    int32_t offset;
    bool daylight;
    char abbreviation[ZONE_ABBREVIATION_SIZE];
} ZonePeriod;

/* "The `week`th `weekday` of `month`, at `time` by the clock then in force". Week 5 is the last, and weekday 0 is
 * Sunday. With a `month` of 0, `day` counts from 0 on 1 January. */
typedef struct YearlyChange {
    int32_t month, week, weekday;
    int32_t day;
    bool skips_leap_day;
    int32_t time;
} YearlyChange;

typedef struct ZoneRules {
    /* In order. The first starts at INT64_MIN. */
    size_t period_count;
    ZonePeriod *periods;
    /* If set, these two take turns from the start of the last period on. */
    bool recurs;
    ZonePeriod standard, daylight;
    YearlyChange daylight_starts, daylight_ends;
} ZoneRules;

/* False if `file` is not a TZif file of version 2 or later, or memory ran out. `periods` comes from malloc. */
MUST_USE bool zone_rules_read(Str file, ZoneRules *rules);

const ZonePeriod *zone_rules_at(const ZoneRules *rules, int64_t seconds);
