/* zone_rules.c: reads TZif files and the POSIX rule at their end, and finds the offset at a time. */
#include "value/datetime/zone_rules.h"

#include "base/text/buffer.h"
#include "value/datetime/calendar.h"
#include "value/scanner.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define ZONE_FOLDER "/usr/share/zoneinfo"

enum {
    FILE_SIZE_LIMIT = 1 << 16,
    HEADER_SIZE = 44,
    LEAST_NAME_SIZE = 3,
    TYPE_RECORD_SIZE = 6,
    SECONDS_PER_HOUR = 3600
};

/* The parts of one data block that matter here. */
typedef struct TzifBlock {
    size_t time_count, type_count;
    const uint8_t *times, *type_indexes, *types;
} TzifBlock;

Str zone_file_read(const char *path) {
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return (Str){0};
    }
    char *bytes = malloc(FILE_SIZE_LIMIT);
    size_t size = bytes ? fread(bytes, 1, FILE_SIZE_LIMIT, file) : 0;
    fclose(file);
    return (Str){.data = bytes, .size = size};
}

static void path_in_database(Str name, char path[PATH_MAX]) {
    const char *folder = getenv("TZDIR");
    snprintf(path, PATH_MAX, "%s/%.*s", folder ? folder : ZONE_FOLDER, STR_ARG(name));
}

Str zone_file_of_region(Str region) {
    char path[PATH_MAX];
    path_in_database(region, path);
    return zone_file_read(path);
}

Str zone_database_release(char room[ZONE_RELEASE_SIZE]) {
    char path[PATH_MAX];
    path_in_database(STR("tzdata.zi"), path);
    FILE *file = fopen(path, "re");
    if (!file) {
        return STR("");
    }
    bool has_line = fgets(room, ZONE_RELEASE_SIZE, file);
    fclose(file);
    return has_line ? str_from(room) : STR("");
}

static uint64_t big_endian(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t at = 0; at < size; at++) {
        value = value << 8 | bytes[at];
    }
    return value;
}

static bool read_block(ByteReader *in, size_t time_size, TzifBlock *block) {
    const uint8_t *header = bytes_get_raw(in, HEADER_SIZE);
    if (!header || memcmp(header, "TZif", 4) != 0 || header[4] < '2') {
        return false;
    }
    size_t indicator_count = big_endian(header + 20, 4) + big_endian(header + 24, 4);
    size_t leap_count = big_endian(header + 28, 4);
    block->time_count = big_endian(header + 32, 4);
    block->type_count = big_endian(header + 36, 4);
    block->times = bytes_get_raw(in, block->time_count * time_size);
    block->type_indexes = bytes_get_raw(in, block->time_count);
    block->types = bytes_get_raw(in, block->type_count * TYPE_RECORD_SIZE);
    bytes_get_raw(in, big_endian(header + 40, 4)); /* abbreviations */
    bytes_get_raw(in, indicator_count);
    /* Spark's clock has no leap seconds. */
    return !in->failed && !leap_count;
}

static bool read_period(const TzifBlock *block, size_t index, ZonePeriod *period) {
    size_t type_index = index ? block->type_indexes[index - 1] : 0;
    if (type_index >= block->type_count) {
        return false;
    }
    const uint8_t *type = block->types + type_index * TYPE_RECORD_SIZE;
    period->start = index ? (int64_t)big_endian(block->times + (index - 1) * 8, 8) : INT64_MIN;
    period->offset = (int32_t)big_endian(type, 4);
    period->daylight = type[4];
    return llabs(period->offset) < SECONDS_PER_DAY;
}

/* "[+-]h[:m[:s]]". */
static bool take_clock(Scanner *in, int32_t *seconds) {
    bool negative = scanner_take_sign(in);
    int64_t parts[3] = {0};
    for (size_t at = 0; at < COUNT_OF(parts) && (!at || scanner_take(in, ':')); at++) {
        if (!scanner_take_number(in, 1, 3, &parts[at])) {
            return false;
        }
    }
    *seconds = (int32_t)((parts[0] * 60 + parts[1]) * 60 + parts[2]) * (negative ? -1 : 1);
    return true;
}

/* "PST8" or "<+03>-3". POSIX counts offsets westwards. `period->offset` stays if none is given. */
static bool take_period(Scanner *in, ZonePeriod *period) {
    bool quoted = scanner_take(in, '<');
    const char *name = in->next;
    while (!scanner_done(in) && (quoted ? *in->next != '>' : ascii_is_letter(*in->next))) {
        in->next++;
    }
    if (in->next - name < LEAST_NAME_SIZE) {
        return false;
    }
    scanner_take(in, '>');
    int32_t westwards;
    if (take_clock(in, &westwards)) {
        period->offset = -westwards;
    }
    return true;
}

/* ",M3.2.0[/2]", ",J60" or ",59". */
static bool take_change(Scanner *in, YearlyChange *change) {
    int64_t month = 0, week = 0, weekday = 0, day = 0;
    if (!scanner_take(in, ',')) {
        return false;
    }
    bool julian = scanner_take(in, 'J');
    if (scanner_take(in, 'M')) {
        if (!scanner_take_number(in, 1, 2, &month) || !scanner_take(in, '.') || !scanner_take_number(in, 1, 1, &week) ||
            !scanner_take(in, '.') || !scanner_take_number(in, 1, 1, &weekday) || month < 1 || month > 12) {
            return false;
        }
    } else if (!scanner_take_number(in, 1, 3, &day)) {
        return false;
    }
    *change = (YearlyChange){.month = (int32_t)month,
                             .week = (int32_t)week,
                             .weekday = (int32_t)weekday,
                             .day = (int32_t)day - julian,
                             .skips_leap_day = julian,
                             .time = 2 * SECONDS_PER_HOUR};
    return !scanner_take(in, '/') || take_clock(in, &change->time);
}

static bool read_footer(Scanner in, ZoneRules *rules) {
    rules->standard = rules->periods[rules->period_count - 1];
    if (!scanner_take(&in, '\n') || scanner_take(&in, '\n')) {
        return true;
    }
    if (!take_period(&in, &rules->standard)) {
        return false;
    }
    rules->daylight = (ZonePeriod){.offset = rules->standard.offset + SECONDS_PER_HOUR, .daylight = true};
    rules->recurs = take_period(&in, &rules->daylight);
    rules->standard.daylight = false;
    return !rules->recurs || (take_change(&in, &rules->daylight_starts) && take_change(&in, &rules->daylight_ends));
}

bool zone_rules_read_fixed(Str rule, int32_t *offset) {
    Scanner in = scanner_over(rule);
    ZonePeriod period = {.offset = INT32_MIN};
    bool is_fixed = take_period(&in, &period) && scanner_done(&in) && period.offset != INT32_MIN;
    *offset = period.offset;
    return is_fixed;
}

static bool saves_less(const ZoneRules *rules, size_t at) {
    const ZonePeriod *period = &rules->periods[at];
    if (at + 1 >= rules->period_count || !period->daylight) {
        return false;
    }
    return period[-1].offset == period->offset + SECONDS_PER_HOUR && period[1].offset == period[-1].offset &&
           !period[1].daylight;
}

/* The tz database lets a zone save an hour less each winter, or each Ramadan. Java has it save an hour in between. */
static void remove_negative_saving(ZoneRules *rules) {
    ZonePeriod *periods = rules->periods;
    bool is_in_series = false;
    for (size_t at = 2; at < rules->period_count; at++) {
        if (!saves_less(rules, at)) {
            continue;
        }
        /* The series may begin with a summer time that was made the standard. */
        periods[at - 1].daylight |= periods[at - 2].daylight && periods[at - 2].offset == periods[at - 1].offset;
        is_in_series |= saves_less(rules, at + 2);
        periods[at].daylight = false;
        periods[at + 1].daylight = is_in_series;
    }
    if (is_in_series && !rules->recurs && periods[rules->period_count - 1].daylight) {
        rules->standard.offset -= SECONDS_PER_HOUR;
    }
    if (rules->recurs && rules->daylight.offset < rules->standard.offset) {
        ZoneRules given = *rules;
        rules->standard.offset = given.daylight.offset;
        rules->daylight.offset = given.standard.offset;
        rules->daylight_starts = given.daylight_ends;
        rules->daylight_ends = given.daylight_starts;
    }
}

bool zone_rules_read(Str file, ZoneRules *rules) {
    ByteReader in = bytes_reader(file);
    TzifBlock block;
    /* The first block repeats the second in 32 bits, for older readers. */
    if (!read_block(&in, 4, &block) || !read_block(&in, 8, &block)) {
        return false;
    }
    *rules =
        (ZoneRules){.period_count = block.time_count + 1, .periods = calloc(block.time_count + 1, sizeof(ZonePeriod))};
    bool valid = rules->periods;
    for (size_t index = 0; valid && index < rules->period_count; index++) {
        ZonePeriod *period = &rules->periods[index];
        valid = read_period(&block, index, period) && (!index || period->start >= period[-1].start);
    }
    if (!valid || !read_footer((Scanner){.next = in.next, .end = in.end}, rules)) {
        free(rules->periods);
        return false;
    }
    remove_negative_saving(rules);
    return true;
}

/* On the wall clock, in seconds. */
static int64_t change_time(const YearlyChange *change, int32_t year) {
    int64_t day = calendar_days((CivilDate){.year = year, .month = MAX(change->month, 1), .day = 1});
    if (change->month) {
        int64_t into_month = floor_modulo(change->weekday - 1 - calendar_weekday(day), 7) + 7 * (change->week - 1);
        day += into_month < calendar_month_length(year, change->month) ? into_month : into_month - 7;
    } else {
        day += change->day + (change->skips_leap_day && change->day >= 59 && calendar_is_leap(year));
    }
    return day * SECONDS_PER_DAY + change->time;
}

static YearlyChange on_sunday(int32_t month, int32_t week) {
    return (YearlyChange){.month = month, .week = week, .time = 2 * SECONDS_PER_HOUR};
}

bool zone_rules_of_system_v(int32_t offset, ZoneRules *rules) {
    enum { FIRST_YEAR = 1900, YEARS = 77, LAST_WEEK = 5 };
    *rules = (ZoneRules){.period_count = 1,
                         .periods = calloc(1 + 2 * YEARS, sizeof(ZonePeriod)),
                         .recurs = true,
                         .standard = {.start = INT64_MIN, .offset = offset},
                         .daylight = {.offset = offset + SECONDS_PER_HOUR, .daylight = true},
                         .daylight_starts = on_sunday(4, LAST_WEEK),
                         .daylight_ends = on_sunday(10, LAST_WEEK)};
    if (!rules->periods) {
        return false;
    }
    rules->periods[0] = rules->standard;
    for (int32_t year = FIRST_YEAR; year < FIRST_YEAR + YEARS; year++) {
        YearlyChange starts = rules->daylight_starts, ends = rules->daylight_ends;
        if (year == 1974) {
            starts = on_sunday(1, 1);
            ends = on_sunday(11, LAST_WEEK);
        } else if (year == 1975) {
            starts = on_sunday(2, LAST_WEEK);
        }
        ZonePeriod summer = rules->daylight, winter = rules->standard;
        summer.start = change_time(&starts, year) - winter.offset;
        winter.start = change_time(&ends, year) - summer.offset;
        rules->periods[rules->period_count++] = summer;
        rules->periods[rules->period_count++] = winter;
    }
    return true;
}

static const ZonePeriod *recurring_at(const ZoneRules *rules, int64_t seconds) {
    int32_t year = calendar_date(floor_divide(seconds + rules->standard.offset, SECONDS_PER_DAY)).year;
    int64_t starts = change_time(&rules->daylight_starts, year) - rules->standard.offset;
    int64_t ends = change_time(&rules->daylight_ends, year) - rules->daylight.offset;
    bool daylight = starts < ends ? seconds >= starts && seconds < ends : seconds >= starts || seconds < ends;
    return daylight ? &rules->daylight : &rules->standard;
}

const ZonePeriod *zone_rules_at(const ZoneRules *rules, int64_t seconds) {
    const ZonePeriod *period = &rules->periods[rules->period_count - 1];
    if (seconds >= period->start) {
        return rules->recurs ? recurring_at(rules, seconds) : period;
    }
    period = rules->periods;
    for (size_t count = rules->period_count; count > 1; count -= count / 2) {
        period += period[count / 2].start <= seconds ? count / 2 : 0;
    }
    return period;
}

int64_t zone_rules_next_change(const ZoneRules *rules, int64_t seconds) {
    if (seconds < rules->periods[rules->period_count - 1].start) {
        return zone_rules_at(rules, seconds)[1].start;
    }
    if (!rules->recurs) {
        return INT64_MAX;
    }
    int32_t year = calendar_date(floor_divide(seconds + rules->standard.offset, SECONDS_PER_DAY)).year;
    int64_t next =
        calendar_days((CivilDate){.year = year + 1, .month = 1, .day = 1}) * SECONDS_PER_DAY - rules->standard.offset;
    int64_t changes[] = {change_time(&rules->daylight_starts, year) - rules->standard.offset,
                         change_time(&rules->daylight_ends, year) - rules->daylight.offset};
    for (size_t at = 0; at < COUNT_OF(changes); at++) {
        next = changes[at] > seconds && changes[at] < next ? changes[at] : next;
    }
    return next;
}

int32_t zone_rules_standard_at(const ZoneRules *rules, int64_t seconds) {
    const ZonePeriod *period = zone_rules_at(rules, seconds);
    if (period == &rules->daylight || period == &rules->standard) {
        return rules->standard.offset;
    }
    const ZonePeriod *standard = period;
    while (standard > rules->periods && standard->daylight) {
        standard--;
    }
    /* A zone may move to another standard time during a summer. */
    int32_t saving = period->offset - standard->offset;
    bool has_moved = period->daylight && (saving <= 0 || saving > 2 * SECONDS_PER_HOUR);
    return has_moved ? period->offset - SECONDS_PER_HOUR : standard->offset;
}
