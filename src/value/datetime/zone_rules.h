/* zone_rules.h: a zone's offsets over time, as a TZif file (RFC 8536) gives them.
 * Times are in seconds since the epoch, and offsets in seconds east of Greenwich. */
#pragma once

#include "base/text/str.h"

typedef struct ZonePeriod {
    int64_t start;
    int32_t offset;
    bool daylight; /* as in Java, this is always the later of two clocks, even in Ireland */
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

/* The start of a file, which the caller frees; or absent. */
Str zone_file_read(const char *path);
/* The same for a region in the system's database. */
Str zone_file_of_region(Str region);

enum { ZONE_RELEASE_SIZE = 64 };
/* The line that names the release of that database, such as "# version 2025b". Empty if it has none. */
Str zone_database_release(char room[ZONE_RELEASE_SIZE]);

/* False if `file` is not a TZif file of version 2 or later, or memory ran out. `periods` comes from malloc. */
MUST_USE bool zone_rules_read(Str file, ZoneRules *rules);
/* The United States' rules as System V had them, around a standard offset. False if memory ran out. */
MUST_USE bool zone_rules_of_system_v(int32_t offset, ZoneRules *rules);
/* Reads a POSIX rule that has no daylight saving, such as "CST-8". */
MUST_USE bool zone_rules_read_fixed(Str rule, int32_t *offset);

const ZonePeriod *zone_rules_at(const ZoneRules *rules, int64_t seconds);
/* The next time after `seconds` at which the offset may change, or INT64_MAX. */
int64_t zone_rules_next_change(const ZoneRules *rules, int64_t seconds);
/* The offset at that time, less any daylight saving. */
int32_t zone_rules_standard_at(const ZoneRules *rules, int64_t seconds);
