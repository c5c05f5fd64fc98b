/* zone_rules.c: reads TZif files and the POSIX rule at their end, and finds the offset at a time. */
#include "column/zone_rules.h"

#include "base/buffer.h"
#include "column/calendar.h"
#include "column/scanner.h"

#include <stdlib.h>

enum { HEADER_SIZE = 44, TYPE_RECORD_SIZE = 6, SECONDS_PER_HOUR = 3600 };

/* The parts of one data block that matter here. */
typedef struct Block {
    size_t time_count, type_count, name_size;
    const uint8_t *times, *type_indexes, *types;
    const char *names;
} Block;

static uint64_t big_endian(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t at = 0; at < size; at++) {
        value = value << 8 | bytes[at];
    }
    return value;
}

static bool read_block(ByteReader *in, size_t time_size, Block *block) {
    const uint8_t *header = bytes_get_raw(in, HEADER_SIZE);
    if (!header || memcmp(header, "TZif", 4) != 0 || header[4] < '2') {
        return false;
    }
    size_t indicator_count = big_endian(header + 20, 4) + big_endian(header + 24, 4);
    size_t leap_count = big_endian(header + 28, 4);
    block->time_count = big_endian(header + 32, 4);
    block->type_count = big_endian(header + 36, 4);
    block->name_size = big_endian(header + 40, 4);
    block->times = bytes_get_raw(in, block->time_count * time_size);
    block->type_indexes = bytes_get_raw(in, block->time_count);
    block->types = bytes_get_raw(in, block->type_count * TYPE_RECORD_SIZE);
    block->names = bytes_get_raw(in, block->name_size);
    bytes_get_raw(in, indicator_count);
    /* Spark's clock has no leap seconds. */
    return !in->failed && !leap_count;
}

static void set_abbreviation(ZonePeriod *period, const char *text, size_t size) {
    size = MIN(size, ZONE_ABBREVIATION_SIZE - 1);
    memcpy(period->abbreviation, text, size);
    period->abbreviation[size] = '\0';
}

static bool read_period(const Block *block, size_t index, ZonePeriod *period) {
    size_t type_index = index ? block->type_indexes[index - 1] : 0;
    if (type_index >= block->type_count) {
        return false;
    }
    const uint8_t *type = block->types + type_index * TYPE_RECORD_SIZE;
    if (type[5] >= block->name_size) {
        return false;
    }
    period->start = index ? (int64_t)big_endian(block->times + (index - 1) * 8, 8) : INT64_MIN;
    period->offset = (int32_t)big_endian(type, 4);
    period->daylight = type[4];
    set_abbreviation(period, block->names + type[5], block->name_size - type[5]);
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
    if (in->next == name) {
        return false;
    }
    set_abbreviation(period, name, (size_t)(in->next - name));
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
    *change = (YearlyChange){(int32_t)month,        (int32_t)week, (int32_t)weekday,
                             (int32_t)day - julian, julian,        2 * SECONDS_PER_HOUR};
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

bool zone_rules_read(Str file, ZoneRules *rules) {
    ByteReader in = bytes_reader(file);
    Block block;
    /* The first block repeats the second in 32 bits, for older readers. */
    if (!read_block(&in, 4, &block) || !read_block(&in, 8, &block)) {
        return false;
    }
    *rules = (ZoneRules){block.time_count + 1, calloc(block.time_count + 1, sizeof(ZonePeriod))};
    bool valid = rules->periods;
    for (size_t index = 0; valid && index < rules->period_count; index++) {
        valid = read_period(&block, index, &rules->periods[index]);
    }
    if (!valid || !read_footer((Scanner){in.next, in.end}, rules)) {
        free(rules->periods);
        return false;
    }
    return true;
}

/* On the wall clock, in seconds. */
static int64_t change_time(const YearlyChange *change, int32_t year) {
    int64_t day = calendar_days((CivilDate){year, MAX(change->month, 1), 1});
    if (change->month) {
        int64_t into_month = floor_modulo(change->weekday - 1 - calendar_weekday(day), 7) + 7 * (change->week - 1);
        day += into_month < calendar_month_length(year, change->month) ? into_month : into_month - 7;
    } else {
        day += change->day + (change->skips_leap_day && change->day >= 59 && calendar_is_leap(year));
    }
    return day * SECONDS_PER_DAY + change->time;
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
