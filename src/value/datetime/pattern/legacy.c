/* legacy.c: the patterns of Spark 2 and Hive, which are those of java.text.SimpleDateFormat in its strict
 * mode. Unlike today's, a number may have any width, and text after the last field is ignored. */
#include "value/datetime/calendar.h"
#include "value/datetime/clock_readings.h"
#include "value/datetime/pattern/parts.h"
#include "value/datetime/zone_table.h"
#include "value/number/number_text.h"

#include <stdlib.h>
#include <time.h>

static bool is_number(const LegacyPart *part) {
    return part->letter && !strchr(part->count < 3 ? "GEazZX" : "GEazZXML", part->letter);
}

static bool compile_parts(Arena *arena, Scanner *in, PatternUse use, DatePattern *pattern) {
    bool quoted = false;
    while (!scanner_done(in)) {
        const char *first = in->next++;
        LegacyPart part = {.text = {.data = first, .size = 1}};
        if (*first == '\'' && !scanner_take(in, '\'')) {
            quoted = !quoted;
            continue;
        }
        if (!quoted && ascii_is_letter(*first)) {
            part = (LegacyPart){.letter = *first, .count = 1};
            while (part.count < INT16_MAX && scanner_take(in, *first)) {
                part.count++;
            }
            const char *known = use == PATTERN_FOR_PARSING ? "GyYMLwDdEuaHkKhmsSzZX" : "GyYMLwWDdFEuaHkKhmsSzZX";
            if (!strchr(known, *first) || (*first == 'X' && part.count > 3)) {
                return false;
            }
        }
        list_push(arena, &pattern->legacy_parts, part);
    }
    return !quoted;
}

const DatePattern *legacy_pattern_compile(Arena *arena, Str source, PatternUse use, Error *err) {
    DatePattern *pattern = ARENA_NEW(arena, DatePattern);
    Scanner in = scanner_over(arena_str(arena, source));
    pattern->is_legacy = true;
    pattern->first_short_year = calendar_date(time(NULL) / SECONDS_PER_DAY).year - 80;
    if (!compile_parts(arena, &in, use, pattern)) {
        error_set(err, ERR_INVALID_DATETIME_PATTERN, param_str("pattern", source));
        return NULL;
    }
    return pattern;
}

/* American weeks start on Sunday, and a year's first is the one that holds 1 January. */
static int64_t week_start(int64_t days) { return days - floor_modulo(days + 4, 7); }
static int64_t first_week_start(int32_t year) {
    return week_start(calendar_days((CivilDate){.year = year, .month = 1, .day = 1}));
}
static int32_t week_year(int64_t days) { return calendar_date(week_start(days) + 6).year; }

static int64_t number_of(char letter, int64_t days, int64_t time) {
    CivilDate date = calendar_date(days);
    int64_t hour = time / MICROS_PER_HOUR;
    switch (letter) {
    case 'G': return date.year > 0;
    case 'y': return date.year > 0 ? date.year : 1 - date.year;
    case 'Y': return week_year(days);
    case 'M':
    case 'L': return date.month;
    case 'w': return (days - first_week_start(week_year(days))) / 7 + 1;
    case 'W': return (days - week_start(days - date.day + 1)) / 7 + 1;
    case 'D': return calendar_day_of_year(days);
    case 'd': return date.day;
    case 'F': return (date.day - 1) / 7 + 1;
    case 'E': return calendar_weekday(calendar_gregorian_to_julian_days((int32_t)days));
    case 'u': return number_of('E', days, time) + 1;
    case 'a': return hour / 12;
    case 'H': return hour;
    case 'k': return hour ? hour : 24;
    case 'K': return hour % 12;
    case 'h': return (hour + 11) % 12 + 1;
    case 'm': return time / MICROS_PER_MINUTE % 60;
    case 's': return time / MICROS_PER_SECOND % 60;
    default: return time / MICROS_PER_MILLI % 1000;
    }
}

static DateField field_of_word(char letter) {
    switch (letter) {
    case 'G': return FIELD_ERA;
    case 'E': return FIELD_WEEKDAY;
    case 'a': return FIELD_HALF_DAY;
    default: return FIELD_MONTH;
    }
}

static Str word_of(char letter, bool full, int64_t value) {
    DateField field = field_of_word(letter);
    return date_pattern_word(&(PatternPart){.field = field, .letters = full ? PATTERN_LONG_WORD : 1}, value);
}

/* java.util.TimeZone knows the offset Z as UTC, and UT as GMT. */
static const ZoneNames *names_of(const Zone *zone) {
    if (str_is(zone_id(zone), "Z")) {
        return zone_names(zone_utc());
    }
    return zone_names(str_is(zone_id(zone), "UT") ? zone_lookup(STR("GMT")) : zone);
}

static void write_zone(Buffer *out, const LegacyPart *part, const Zone *zone, int64_t instant) {
    int32_t offset = zone_legacy_offset(zone, instant), minutes = abs(offset) / 60;
    const ZoneNames *names = part->letter == 'z' ? names_of(zone) : NULL;
    if (names) {
        ZoneNameKind kind = zone_saves_daylight(zone, instant) ? NAME_DAYLIGHT : NAME_STANDARD;
        buffer_append_text(out, zone_names_text(names, kind, part->count >= PATTERN_LONG_WORD));
    } else if (part->letter == 'X' && !offset) {
        buffer_append_char(out, 'Z');
    } else {
        buffer_format(out, "%s%c%02d", part->letter == 'z' ? "GMT" : "", offset < 0 ? '-' : '+', minutes / 60);
        if (part->letter != 'X' || part->count > 1) {
            bool colon = part->letter == 'z' || (part->letter == 'X' && part->count == 3);
            buffer_format(out, "%s%02d", colon ? ":" : "", minutes % 60);
        }
    }
}

void legacy_pattern_format(const DatePattern *pattern, int64_t days, int64_t time, const Zone *zone, int64_t instant,
                           Buffer *out) {
    for (size_t at = 0; at < pattern->legacy_parts.count; at++) {
        const LegacyPart *part = &pattern->legacy_parts.items[at];
        if (!part->letter) {
            buffer_append(out, part->text);
        } else if (strchr("zZX", part->letter)) {
            write_zone(out, part, zone, instant);
        } else if (is_number(part)) {
            bool is_short_year = ascii_lower(part->letter) == 'y' && part->count == 2;
            uint64_t value = (uint64_t)llabs(number_of(part->letter, days, time));
            number_append_padded(out, is_short_year ? value % 100 : value, (size_t)part->count);
        } else {
            bool full = part->count >= PATTERN_LONG_WORD && part->letter != 'G';
            buffer_append(out, word_of(part->letter, full, number_of(part->letter, days, time)));
        }
    }
}

/* ---- Parsing. ---- */

typedef struct LegacyFields {
    Scanner in;
    bool present['z' + 1]; /* by letter; 'Z' is the offset in seconds */
    int64_t values['z' + 1];
    const Zone *zone; /* the session's, until a name gives another */
    /* A name such as EST also says how much daylight is saved, whatever the date. */
    bool has_saving;
    int32_t saving;
} LegacyFields;

static bool set(LegacyFields *fields, char letter, int64_t value) {
    size_t at = letter == 'L' ? 'M' : (size_t)letter;
    fields->present[at] = true;
    fields->values[at] = value;
    return true;
}

static int64_t get(const LegacyFields *fields, size_t letter, int64_t otherwise) {
    return fields->present[letter] ? fields->values[letter] : otherwise;
}

/* A number keeps to its width only where another follows at once. The width counts from `start`, before any blanks. */
static bool take_number(LegacyFields *fields, const DatePattern *pattern, size_t at, const char *start) {
    const LegacyPart *part = &pattern->legacy_parts.items[at];
    Scanner in = fields->in;
    if (at + 1 < pattern->legacy_parts.count && is_number(part + 1)) {
        if (in.end - start < part->count || in.next - start > part->count) {
            return false;
        }
        in.end = start + part->count;
    }
    Str digits = scanner_take_digits(&in);
    int64_t value;
    if (!str_to_int64(digits, &value) || value > INT32_MAX / 8) {
        return false;
    }
    if (ascii_lower(part->letter) == 'y' && part->count <= 2 && digits.size == 2) {
        clock_readings_add();
        value = pattern->first_short_year + floor_modulo(value - pattern->first_short_year, 100);
    }
    fields->in.next = in.next;
    return set(fields, part->letter, value);
}

static bool take_word(LegacyFields *fields, char letter) {
    for (int full = 1; full >= 0; full--) {
        Str word;
        for (int64_t value = letter == 'M' || letter == 'L'; (word = word_of(letter, full, value)).data; value++) {
            if (scanner_take_str(&fields->in, word)) {
                return set(fields, letter, value);
            }
        }
    }
    return false;
}

static bool take_offset(LegacyFields *fields, int least_hour_digits, bool colon, bool has_minutes) {
    Scanner *in = &fields->in;
    bool negative = scanner_take(in, '-');
    int64_t hours, minutes = 0;
    return (negative || scanner_take(in, '+')) && scanner_take_number(in, least_hour_digits, 2, &hours) &&
           (!has_minutes || ((!colon || scanner_take(in, ':')) && scanner_take_number(in, 2, 2, &minutes))) &&
           hours < 24 && minutes < 60 && set(fields, 'Z', (hours * 60 + minutes) * (negative ? -60 : 60));
}

/* The first of these names that the text begins with, even if another is longer. */
static bool take_one_of(LegacyFields *fields, const ZoneNames *names, const Zone *zone) {
    for (ZoneNameKind kind = NAME_STANDARD; names && kind <= NAME_DAYLIGHT; kind++) {
        for (int is_long = 1; is_long >= 0; is_long--) {
            const char *name = zone_names_text(names, kind, is_long);
            if (ascii_lower(name[0]) != ascii_lower(scanner_peek(&fields->in)) ||
                !scanner_take_word(&fields->in, name)) {
                continue;
            }
            fields->zone = zone ? zone : zone_lookup(str_from(names->first_zone));
            fields->saving = fields->zone && kind == NAME_DAYLIGHT ? zone_current_saving(fields->zone) : 0;
            fields->has_saving = kind == NAME_DAYLIGHT
                                     ? fields->saving != 0
                                     : strcmp(name, zone_names_text(names, NAME_DAYLIGHT, is_long)) != 0;
            return true;
        }
    }
    return false;
}

/* A name that several zones have, such as CST or IST, is the session's or the machine's if it can be. */
static bool take_zone_name(LegacyFields *fields) {
    const Zone *machine = zone_system();
    bool found = take_one_of(fields, zone_names(fields->zone), fields->zone) ||
                 take_one_of(fields, zone_names(machine), machine);
    for (size_t at = 0; !found && zone_table_names(at); at++) {
        found = take_one_of(fields, zone_table_names(at), NULL);
    }
    return found && fields->zone;
}

static bool take_zone(LegacyFields *fields, const LegacyPart *part) {
    Scanner *in = &fields->in;
    if (part->letter == 'X') {
        return scanner_take(in, 'Z') ? set(fields, 'Z', 0) : take_offset(fields, 2, part->count == 3, part->count > 1);
    }
    bool is_gmt = scanner_take_word(in, "GMT");
    if (scanner_peek(in) == '+' || scanner_peek(in) == '-') {
        return take_offset(fields, is_gmt ? 1 : 2, is_gmt, true);
    }
    return is_gmt ? set(fields, 'Z', 0) : take_zone_name(fields);
}

static bool take_part(LegacyFields *fields, const DatePattern *pattern, size_t at) {
    const LegacyPart *part = &pattern->legacy_parts.items[at];
    if (!part->letter) {
        return scanner_take(&fields->in, part->text.data[0]);
    }
    const char *start = fields->in.next;
    while (scanner_take(&fields->in, ' ') || scanner_take(&fields->in, '\t')) {
    }
    if (strchr("zZX", part->letter)) {
        return take_zone(fields, part);
    }
    return is_number(part) ? take_number(fields, pattern, at, start) : take_word(fields, part->letter);
}

static int64_t resolve_days(const LegacyFields *fields) {
    int32_t year = (int32_t)get(fields, 'Y', get(fields, 'y', 1970));
    year = get(fields, 'G', 1) ? year : 1 - year;
    if (fields->present['Y'] || (fields->present['w'] && !fields->present['d'])) {
        int64_t from_sunday = get(fields, 'u', get(fields, 'E', 6) + 1) % 7;
        return first_week_start(year) + 7 * (get(fields, 'w', 1) - 1) + from_sunday;
    }
    if (fields->present['D']) {
        return calendar_days((CivilDate){.year = year, .month = 1, .day = (int32_t)fields->values['D']});
    }
    return calendar_days(
        (CivilDate){.year = year, .month = (int32_t)MIN(get(fields, 'M', 1), 12), .day = (int32_t)get(fields, 'd', 1)});
}

bool legacy_pattern_parse(const DatePattern *pattern, TypeId type, Str text, const Zone *zone, int64_t *value) {
    LegacyFields fields = {.in = scanner_over(text), .zone = zone};
    for (size_t at = 0; at < pattern->legacy_parts.count; at++) {
        if (!take_part(&fields, pattern, at)) {
            return false;
        }
    }
    int64_t days = resolve_days(&fields);
    int64_t half_day_hour = get(&fields, 'K', get(&fields, 'h', 0) % 12) + 12 * get(&fields, 'a', 0);
    int64_t hour = get(&fields, 'H', get(&fields, 'k', half_day_hour)) % 24;
    int64_t time = hour * MICROS_PER_HOUR + get(&fields, 'm', 0) * MICROS_PER_MINUTE +
                   get(&fields, 's', 0) * MICROS_PER_SECOND + get(&fields, 'S', 0) * MICROS_PER_MILLI;
    if (days != (int32_t)days) {
        return false;
    }
    /* A field that was out of range has carried over, and now reads differently. A week's year overrides the date. */
    for (const char *letter = fields.present['Y'] ? "HkKhmsSa" : "HkKhmsSayMdDEu"; *letter; letter++) {
        if (fields.present[(size_t)*letter] && fields.values[(size_t)*letter] != number_of(*letter, days, time)) {
            return false;
        }
    }
    if (type == TYPE_DATE) {
        *value = days;
        return true;
    }
    if (type == TYPE_TIMESTAMP_NTZ || fields.present['Z']) {
        int64_t offset = type == TYPE_TIMESTAMP ? fields.values['Z'] : 0;
        return zone_instant_of(zone_utc(), days, time - offset * MICROS_PER_SECOND, value);
    }
    zone = fields.zone;
    int64_t instant;
    if (!zone_instant_of(zone, days, time, &instant)) {
        return false;
    }
    if (fields.has_saving) {
        int64_t offset = zone_standard_offset(zone, instant) + fields.saving;
        return zone_instant_of(zone_utc(), days, time - offset * MICROS_PER_SECOND, value);
    }
    /* A time that the clock skipped is refused. */
    if (floor_modulo(zone_to_local(zone, instant), MICROS_PER_DAY) != time) {
        return false;
    }
    *value = instant;
    return true;
}
