/* format.c: writes a date or a timestamp by a compiled pattern. */
#include "value/datetime/calendar.h"
#include "value/datetime/pattern/parts.h"
#include "value/datetime/zone_table.h"
#include "value/number/decimal.h"
#include "value/number/number_text.h"

#include <stdlib.h>

static void write_number(Buffer *out, const PatternPart *part, int64_t value) {
    /* A year that outgrows four or more letters says so with a sign. */
    if (value < 0 || (part->letters >= 4 && value >= decimal_powers_64[part->letters])) {
        buffer_append_char(out, value < 0 ? '-' : '+');
    }
    number_append_padded(out, (uint64_t)llabs(value), (size_t)part->letters);
}

/* `letters` chooses the form as it does for X: +01[30], +0130, +01:30, +0130[15], +01:30[:15]. */
static void write_offset(Buffer *out, int letters, size_t hour_digits, int64_t offset) {
    uint64_t size = (uint64_t)llabs(offset);
    const char *separator = letters == 3 || letters == 5 ? ":" : "";
    buffer_append_char(out, offset < 0 ? '-' : '+');
    number_append_padded(out, size / 3600, hour_digits);
    if (hour_digits == 1 ? size % 3600 != 0 : letters > 1 || size / 60 % 60) {
        buffer_append_text(out, separator);
        number_append_padded(out, size / 60 % 60, 2);
    }
    if (letters > 3 && size % 60) {
        buffer_append_text(out, separator);
        number_append_padded(out, size % 60, 2);
    }
}

static void write_gmt_offset(Buffer *out, bool full, int64_t offset) {
    buffer_append_text(out, "GMT");
    if (offset) {
        write_offset(out, 5, full ? 2 : 1, offset);
    }
}

static void write_zone_name(Buffer *out, const PatternPart *part, const Zone *zone, int64_t instant) {
    const ZoneNames *names = zone_names(zone);
    if (!names) {
        buffer_append(out, zone_id(zone));
        return;
    }
    ZoneNameKind kind = zone_saves_daylight(zone, instant) ? NAME_DAYLIGHT : NAME_STANDARD;
    kind = part->kind == PART_GENERIC_ZONE_NAME ? NAME_GENERIC : kind;
    buffer_append_text(out, zone_names_text(names, kind, part->letters == PATTERN_LONG_WORD));
}

void date_pattern_write_zone(Buffer *out, const PatternPart *part, const Zone *zone, int64_t instant) {
    int64_t offset = zone_offset(zone, instant);
    switch (part->kind) {
    case PART_OFFSET:
        if (!offset && part->text.data) {
            buffer_append(out, part->text);
        } else {
            write_offset(out, part->letters, 2, offset);
        }
        break;
    case PART_GMT_OFFSET: write_gmt_offset(out, part->letters > 1, offset); break;
    case PART_ZONE_ID: buffer_append(out, zone_id(zone)); break;
    default: write_zone_name(out, part, zone, instant); break;
    }
}

static ALWAYS_INLINE void write_field(Buffer *out, const PatternPart *part, int64_t value) {
    if (part->kind == PART_SHORT_YEAR || (part->letters == 2 && part->most_digits == 2)) {
        unsigned pair = (unsigned)llabs(value) % 100;
        char *digits = buffer_extend(out, 2);
        digits[0] = (char)('0' + pair / 10);
        digits[1] = (char)('0' + pair % 10);
    } else if (part->kind == PART_NUMBER) {
        write_number(out, part, value);
    } else if (part->kind == PART_WORD) {
        buffer_append(out, date_pattern_word(part, value));
    } else {
        number_append_padded(out, (uint64_t)(value * 1000 / decimal_powers_64[9 - part->letters]),
                             (size_t)part->letters);
    }
}

void date_pattern_format(const DatePattern *pattern, TypeId type, int64_t value, const Zone *zone, Buffer *out) {
    zone = type == TYPE_TIMESTAMP ? zone : zone_utc();
    int64_t instant = type == TYPE_DATE ? 0 : value;
    WallTime wall = type == TYPE_DATE ? (WallTime){.days = value} : calendar_wall_time(value, zone_offset(zone, value));
    if (pattern->is_legacy) {
        legacy_pattern_format(pattern, wall.days, wall.time_of_day, zone, instant, out);
        return;
    }
    PatternMoment moment = {.date = calendar_date(wall.days),
                            .weekday = calendar_weekday(wall.days),
                            .seconds = (uint32_t)(wall.time_of_day / MICROS_PER_SECOND),
                            .micros = (int32_t)(wall.time_of_day % MICROS_PER_SECOND)};
    for (size_t at = 0; at < pattern->parts.count; at++) {
        const PatternPart *part = &pattern->parts.items[at];
        if (part->kind == PART_LITERAL && part->text.size == 1) {
            buffer_append_char(out, part->text.data[0]);
        } else if (part->kind == PART_LITERAL) {
            buffer_append(out, part->text);
        } else if (part->field == FIELD_OFFSET) {
            date_pattern_write_zone(out, part, zone, instant);
        } else if (part->kind != PART_OPTIONAL) {
            moment.day_of_year = part->field == FIELD_DAY_OF_YEAR ? calendar_day_of_year(wall.days) : 0;
            write_field(out, part, date_pattern_field(moment, part->field));
        }
    }
}
