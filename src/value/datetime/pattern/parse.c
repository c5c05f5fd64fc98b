/* parse.c: reads a date or a timestamp by a compiled pattern, as java.time's strict mode does. */
#include "value/datetime/calendar.h"
#include "value/datetime/pattern/parts.h"
#include "value/datetime/zone_table.h"
#include "value/number/lanes.h"

enum { OFFSET_LIMIT = 18 * 3600 };

typedef struct Parsed {
    Scanner in;
    uint32_t present; /* a bit for each field */
    int64_t values[FIELD_COUNT];
    const Zone *zone;
} Parsed;

static ALWAYS_INLINE bool has(const Parsed *parsed, DateField field) { return parsed->present >> field & 1; }

static ALWAYS_INLINE int64_t value_or(const Parsed *parsed, DateField field, int64_t otherwise) {
    return has(parsed, field) ? parsed->values[field] : otherwise;
}

/* False if the field already has another value. */
static ALWAYS_INLINE bool set_field(Parsed *parsed, DateField field, int64_t value) {
    if (value_or(parsed, field, value) != value) {
        return false;
    }
    parsed->present |= 1U << field;
    parsed->values[field] = value;
    return true;
}

static ALWAYS_INLINE bool take_number(Parsed *parsed, const PatternPart *part) {
    Scanner *in = &parsed->in;
    int64_t value;
    if (part->letters == part->most_digits) {
        return scanner_take_number(in, part->letters, part->letters, &value) &&
               set_field(parsed, part->field, part->kind == PART_SHORT_YEAR ? 2000 + value : value);
    }
    /* A year of four or more letters has a '+' exactly when it has more digits than that. */
    bool pads = part->letters >= 4;
    bool plus = pads && scanner_take(in, '+');
    bool minus = !plus && scanner_take(in, '-');
    Scanner ahead = *in;
    size_t available = scanner_take_digits(&ahead).size;
    int count = (int)MIN(available, (size_t)(part->most_digits + part->spare_digits)) - part->spare_digits;
    count = MAX(count, part->letters);
    if (!scanner_take_number(in, count, count, &value) || (minus && !value) ||
        (pads && !minus && plus != (count > part->letters))) {
        return false;
    }
    return set_field(parsed, part->field, minus ? -value : value);
}

static bool take_word(Parsed *parsed, const PatternPart *part) {
    if (part->field == FIELD_MONTH) {
        int32_t month = scanner_rest(&parsed->in).size >= 3 ? date_month_of_name(parsed->in.next) : 0;
        return month && scanner_take_str(&parsed->in, date_pattern_word(part, month)) &&
               set_field(parsed, FIELD_MONTH, month);
    }
    for (int64_t value = 0;; value++) {
        Str word = date_pattern_word(part, value);
        if (!word.data) {
            return false;
        }
        if (scanner_take_str(&parsed->in, word)) {
            return set_field(parsed, part->field, value);
        }
    }
}

static bool take_fraction(Parsed *parsed, const PatternPart *part) {
    const char *first = parsed->in.next;
    int64_t ignored;
    return scanner_take_number(&parsed->in, 1, part->letters, &ignored) &&
           set_field(parsed, FIELD_MICROS,
                     digits_as_micros((Str){.data = first, .size = (size_t)(parsed->in.next - first)}));
}

static bool take_sixtieths(Scanner *in, bool colon, int64_t *value) {
    Scanner ahead = *in;
    int64_t number;
    if ((colon && !scanner_take(&ahead, ':')) || !scanner_take_number(&ahead, 2, 2, &number) || number > 59) {
        return false;
    }
    *in = ahead;
    *value = number;
    return true;
}

/* `letters` chooses the form as it does for X. With one digit allowed for the hours, the minutes may be missing. */
static bool take_offset(Parsed *parsed, int letters, int hour_digits) {
    Scanner *in = &parsed->in;
    bool colon = letters == 3 || letters == 5;
    bool negative = scanner_take(in, '-');
    int64_t hours, minutes = 0, seconds = 0;
    if ((!negative && !scanner_take(in, '+')) || !scanner_take_number(in, hour_digits, 2, &hours)) {
        return false;
    }
    if (take_sixtieths(in, colon, &minutes)) {
        if (letters > 3) {
            take_sixtieths(in, colon, &seconds);
        }
    } else if (letters > 1 && hour_digits == 2) {
        return false;
    }
    int64_t size = (hours * 60 + minutes) * 60 + seconds;
    return size <= OFFSET_LIMIT && set_field(parsed, FIELD_OFFSET, negative ? -size : size);
}

static bool sign_is_next(const Scanner *in) { return scanner_peek(in) == '+' || scanner_peek(in) == '-'; }

static bool take_offset_or_zero(Parsed *parsed, int hour_digits) {
    return sign_is_next(&parsed->in) ? take_offset(parsed, 5, hour_digits) : set_field(parsed, FIELD_OFFSET, 0);
}

static bool take_zone(Parsed *parsed, ZoneWords words) {
    Scanner *in = &parsed->in;
    if (sign_is_next(in)) {
        return take_offset(parsed, 5, 2);
    }
    if (scanner_take_word(in, "GMT0")) {
        return set_field(parsed, FIELD_OFFSET, 0);
    }
    if (scanner_take_word(in, "UTC") || scanner_take_word(in, "GMT") || scanner_take_word(in, "UT")) {
        return take_offset_or_zero(parsed, 2);
    }
    const char *id = zone_table_take(in, words);
    if (id) {
        parsed->zone = zone_lookup(str_from(id));
        return parsed->zone;
    }
    return scanner_take_word(in, "Z") && set_field(parsed, FIELD_OFFSET, 0);
}

static ALWAYS_INLINE bool take_part(Parsed *parsed, const PatternPart *part) {
    switch (part->kind) {
    case PART_LITERAL:
        return (part->text.size == 1 && scanner_take(&parsed->in, part->text.data[0])) ||
               scanner_take_str(&parsed->in, part->text);
    case PART_NUMBER:
    case PART_SHORT_YEAR: return take_number(parsed, part);
    case PART_WORD: return take_word(parsed, part);
    case PART_FRACTION: return take_fraction(parsed, part);
    case PART_OFFSET:
        return part->text.data && scanner_take_str(&parsed->in, part->text) ? set_field(parsed, FIELD_OFFSET, 0)
                                                                            : take_offset(parsed, part->letters, 2);
    case PART_GMT_OFFSET:
        return scanner_take_word(&parsed->in, "GMT") && take_offset_or_zero(parsed, part->letters == 1 ? 1 : 2);
    case PART_ZONE_NAME:
    case PART_GENERIC_ZONE_NAME:
        return take_zone(parsed,
                         part->letters == PATTERN_LONG_WORD ? ZONE_IDS_AND_LONG_NAMES : ZONE_IDS_AND_SHORT_NAMES);
    default: return take_zone(parsed, ZONE_IDS);
    }
}

static bool take_parts(Parsed *parsed, const PatternPart *parts, size_t first, size_t end) {
    for (size_t at = first; at < end; at++) {
        if (parts[at].kind == PART_OPTIONAL) {
            Parsed attempt = *parsed;
            if (take_parts(&attempt, parts, at + 1, parts[at].end)) {
                *parsed = attempt;
            }
            at = parts[at].end - 1;
        } else if (!take_part(parsed, &parts[at])) {
            return false;
        }
    }
    return true;
}

static ALWAYS_INLINE bool is_within(const Parsed *parsed, DateField field, int64_t lowest, int64_t highest) {
    int64_t value = value_or(parsed, field, lowest);
    return value >= lowest && value <= highest;
}

static bool resolve_date(Parsed *parsed, int64_t *days) {
    if (!is_within(parsed, FIELD_YEAR_OF_ERA, 1, 999999999)) {
        return false;
    }
    if (has(parsed, FIELD_YEAR_OF_ERA) && has(parsed, FIELD_ERA)) {
        int64_t year = parsed->values[FIELD_YEAR_OF_ERA];
        set_field(parsed, FIELD_YEAR, parsed->values[FIELD_ERA] ? year : 1 - year);
    }
    if (!is_within(parsed, FIELD_YEAR, -999999999, 999999999) || !is_within(parsed, FIELD_MONTH, 1, 12) ||
        !is_within(parsed, FIELD_DAY, 1, 31)) {
        return false;
    }
    int32_t year = (int32_t)value_or(parsed, FIELD_YEAR, 1970);
    if (!has(parsed, FIELD_DAY_OF_YEAR)) {
        CivilDate date = {.year = year,
                          .month = (int32_t)value_or(parsed, FIELD_MONTH, 1),
                          .day = (int32_t)value_or(parsed, FIELD_DAY, 1)};
        *days = calendar_days(date);
        return calendar_is_valid(date);
    }
    if (!is_within(parsed, FIELD_DAY_OF_YEAR, 1, 365 + calendar_is_leap(year))) {
        return false;
    }
    *days = calendar_days((CivilDate){.year = year, .month = 1, .day = (int32_t)parsed->values[FIELD_DAY_OF_YEAR]});
    CivilDate date = calendar_date(*days);
    return set_field(parsed, FIELD_MONTH, date.month) && set_field(parsed, FIELD_DAY, date.day);
}

/* Carries a clock's hour, which ends at `cycle`, over to the field that starts at 0. */
static ALWAYS_INLINE bool resolve_clock(Parsed *parsed, DateField clock, DateField hour, int64_t cycle) {
    return !has(parsed, clock) ||
           (is_within(parsed, clock, 1, cycle) && set_field(parsed, hour, parsed->values[clock] % cycle));
}

static bool resolve_time(Parsed *parsed, int64_t *time_of_day) {
    if (!resolve_clock(parsed, FIELD_CLOCK_HOUR, FIELD_HOUR, 24) ||
        !resolve_clock(parsed, FIELD_HALF_DAY_CLOCK_HOUR, FIELD_HALF_DAY_HOUR, 12) ||
        !is_within(parsed, FIELD_HOUR, 0, 23) || !is_within(parsed, FIELD_HALF_DAY_HOUR, 0, 11) ||
        !is_within(parsed, FIELD_MINUTE, 0, 59) || !is_within(parsed, FIELD_SECOND, 0, 59)) {
        return false;
    }
    int64_t hour = value_or(parsed, FIELD_HOUR,
                            12 * value_or(parsed, FIELD_HALF_DAY, 0) + value_or(parsed, FIELD_HALF_DAY_HOUR, 0));
    *time_of_day = hour * MICROS_PER_HOUR + value_or(parsed, FIELD_MINUTE, 0) * MICROS_PER_MINUTE +
                   value_or(parsed, FIELD_SECOND, 0) * MICROS_PER_SECOND + value_or(parsed, FIELD_MICROS, 0);
    return set_field(parsed, FIELD_HALF_DAY, hour / 12) && set_field(parsed, FIELD_HALF_DAY_HOUR, hour % 12);
}

bool date_pattern_parse(const DatePattern *pattern, TypeId type, Str text, const Zone *zone, int64_t *value) {
    if (pattern->is_legacy) {
        return legacy_pattern_parse(pattern, type, text, zone, value);
    }
    int64_t local = date_layout_read(&pattern->layout, text);
    if (local != DEFERRED_64) {
        *value = type == TYPE_DATE ? floor_divide(local, MICROS_PER_DAY) : local;
        *value = type == TYPE_TIMESTAMP ? zone_to_instant(zone, local) : *value;
        return true;
    }

    /* Only the values that are present are read. */
    Parsed parsed;
    parsed.in = scanner_over(text);
    parsed.present = 0;
    parsed.zone = NULL;
    int64_t days, time_of_day;
    if (!take_parts(&parsed, pattern->parts.items, 0, pattern->parts.count) || !scanner_done(&parsed.in) ||
        !resolve_date(&parsed, &days) || !resolve_time(&parsed, &time_of_day) || days != (int32_t)days) {
        return false;
    }
    if (type == TYPE_DATE) {
        *value = days;
        return true;
    }
    if (type == TYPE_TIMESTAMP_NTZ) {
        return zone_instant_of(zone_utc(), days, time_of_day, value);
    }
    if (!parsed.zone && has(&parsed, FIELD_OFFSET)) {
        return zone_instant_of(zone_utc(), days, time_of_day - parsed.values[FIELD_OFFSET] * MICROS_PER_SECOND, value);
    }
    return zone_instant_of(parsed.zone ? parsed.zone : zone, days, time_of_day, value);
}
