/* parts.h: the compiled form of a datetime pattern. For this folder alone. */
#pragma once

#include "value/datetime/calendar.h"
#include "value/datetime/date_pattern.h"
#include "value/scanner.h"

/* What a number or a word in the text stands for. */
typedef enum DateField {
    FIELD_ERA, /* 0 is BC */
    FIELD_YEAR,
    FIELD_YEAR_OF_ERA,
    FIELD_QUARTER,
    FIELD_MONTH,
    FIELD_DAY,
    FIELD_DAY_OF_YEAR,
    FIELD_WEEKDAY,
    FIELD_ALIGNED_WEEKDAY, /* 1 on the 1st, 8th, 15th... of a month */
    FIELD_HALF_DAY,        /* 0 is AM */
    FIELD_HOUR,
    FIELD_CLOCK_HOUR, /* 1 to 24 */
    FIELD_HALF_DAY_HOUR,
    FIELD_HALF_DAY_CLOCK_HOUR, /* 1 to 12 */
    FIELD_MINUTE,
    FIELD_SECOND,
    FIELD_MICROS,
    FIELD_OFFSET, /* in seconds */
    FIELD_COUNT
} DateField;

typedef enum PartKind {
    PART_LITERAL,
    PART_NUMBER,
    PART_SHORT_YEAR, /* two digits, read as 2000 to 2099 */
    PART_WORD,
    PART_FRACTION,
    PART_OFFSET,     /* +01, +0130, +01:30 */
    PART_GMT_OFFSET, /* GMT+1, GMT+01:00 */
    PART_ZONE_ID,
    PART_ZONE_NAME,         /* PST, Pacific Standard Time */
    PART_GENERIC_ZONE_NAME, /* PT, Pacific Time */
    PART_OPTIONAL,          /* the parts up to `end` may be missing */
} PartKind;

typedef struct PatternPart {
    PartKind kind;
    DateField field;
    int letters;      /* how often its letter is repeated. For an offset, in terms of X */
    int most_digits;  /* a number has from `letters` to this many digits */
    int spare_digits; /* left for the numbers of fixed width that follow with nothing between */
    Str text;         /* a literal; for an offset, what stands for zero */
    size_t end;
} PatternPart;

/* In a pattern of Spark 2: `letter` some number of times, or where that is NUL, one byte of `text`. */
typedef struct LegacyPart {
    char letter;
    int count;
    Str text;
} LegacyPart;

enum { LAYOUT_SIZE_LIMIT = 40 };

/* The usual text of a pattern whose fields each have a fixed place. */
typedef struct DateLayout {
    size_t size;                  /* 0 if the pattern has no such layout */
    char form[LAYOUT_SIZE_LIMIT]; /* the literals, with '0' for each digit */
    char literal_marks[LAYOUT_SIZE_LIMIT], digit_marks[LAYOUT_SIZE_LIMIT];
    uint8_t places[FIELD_COUNT], sizes[FIELD_COUNT]; /* a field that is missing has no size */
} DateLayout;

struct DatePattern {
    LIST_OF(PatternPart) parts;
    DateLayout layout;
    bool is_legacy; /* it has the following instead */
    LIST_OF(LegacyPart) legacy_parts;
    int32_t first_short_year; /* two digits stand for one of the hundred years from this on */
};

MUST_USE const DatePattern *legacy_pattern_compile(Arena *arena, Str source, PatternUse use, Error *err);
void legacy_pattern_format(const DatePattern *pattern, int64_t days, int64_t time, const Zone *zone, int64_t instant,
                           Buffer *out);
MUST_USE bool legacy_pattern_parse(const DatePattern *pattern, TypeId type, Str text, const Zone *zone, int64_t *value);

enum { PATTERN_LONG_WORD = 4, PATTERN_YEAR_DIGITS = 18 };

/* The word for a value of an era, quarter, month, weekday or half day, or an absent Str past the last value. */
Str date_pattern_word(const PatternPart *part, int64_t value);

/* The month, from 1, whose name starts with these three letters in any case, or 0. */
static ALWAYS_INLINE int32_t date_month_of_name(const char *text) {
    /* The second and third letters add up to another number for each month. */
    static const uint8_t months[32] = {[15] = 1, [7] = 2,  [19] = 3, [2] = 4,   [26] = 5, [3] = 6,
                                       [1] = 7,  [28] = 8, [21] = 9, [23] = 10, [5] = 11, [8] = 12};
    int32_t month = months[(text[1] + text[2]) & 31];
    const char *name = &"   janfebmaraprmayjunjulaugsepoctnovdec"[3 * month];
    return ((text[0] | 0x20) == name[0]) & ((text[1] | 0x20) == name[1]) & ((text[2] | 0x20) == name[2]) ? month : 0;
}

/* Sets the pattern's layout, if its parts have one. */
void date_layout_compile(DatePattern *pattern);
/* The time on the clock, or DEFERRED_64 for text that is left to the general parser. */
int64_t date_layout_read(const DateLayout *layout, Str text);

/* A time on a clock, as a pattern's fields need it. */
typedef struct PatternMoment {
    CivilDate date;
    int32_t weekday;
    int32_t day_of_year;
    uint32_t seconds; /* since midnight */
    int32_t micros;
} PatternMoment;

/* Any field but FIELD_OFFSET. */
static ALWAYS_INLINE int32_t date_pattern_field(PatternMoment moment, DateField field) {
    int32_t hour = (int32_t)(moment.seconds / 3600);
    switch (field) {
    case FIELD_ERA: return moment.date.year > 0;
    case FIELD_YEAR: return moment.date.year;
    case FIELD_YEAR_OF_ERA: return moment.date.year > 0 ? moment.date.year : 1 - moment.date.year;
    case FIELD_QUARTER: return (moment.date.month + 2) / 3;
    case FIELD_MONTH: return moment.date.month;
    case FIELD_DAY: return moment.date.day;
    case FIELD_DAY_OF_YEAR: return moment.day_of_year;
    case FIELD_WEEKDAY: return moment.weekday;
    case FIELD_ALIGNED_WEEKDAY: return (moment.date.day - 1) % 7 + 1;
    case FIELD_HALF_DAY: return hour / 12;
    case FIELD_HOUR: return hour;
    case FIELD_CLOCK_HOUR: return hour ? hour : 24;
    case FIELD_HALF_DAY_HOUR: return hour % 12;
    case FIELD_HALF_DAY_CLOCK_HOUR: return (hour + 11) % 12 + 1;
    case FIELD_MINUTE: return (int32_t)(moment.seconds / 60 % 60);
    case FIELD_SECOND: return (int32_t)(moment.seconds % 60);
    default: return moment.micros;
    }
}

/* Writes a part whose field is FIELD_OFFSET: an offset, or the zone's id or name. */
void date_pattern_write_zone(Buffer *out, const PatternPart *part, const Zone *zone, int64_t instant);
