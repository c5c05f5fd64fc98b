/* date_text.c: dates and timestamps in the forms of casts and literals. */
#include "value/datetime/date_text.h"
#include "value/datetime/date_words.h"

#include "value/datetime/calendar.h"
#include "value/datetime/clock_readings.h"
#include "value/number/number_text.h"
#include "value/scanner.h"

#include <stdatomic.h>
#include <time.h>

enum { DATE_YEAR_DIGITS = 7, TIMESTAMP_YEAR_DIGITS = 6 };

typedef struct TimestampText {
    bool has_date;
    int64_t days;
    int64_t time_of_day;
    const Zone *zone; /* NULL if none is named */
} TimestampText;

/* Takes a date. Only one that goes as far as its day may be followed by anything, and then by ' ' or 'T'. */
static ALWAYS_INLINE bool take_date(Scanner *in, int year_digits, int64_t *days) {
    bool negative = scanner_take_sign(in);
    int64_t year, month = 1, day = 1;
    if (!scanner_take_number(in, 4, year_digits, &year) ||
        (!scanner_done(in) && !(scanner_take(in, '-') && scanner_take_number(in, 1, 2, &month))) ||
        (!scanner_done(in) && !(scanner_take(in, '-') && scanner_take_number(in, 1, 2, &day))) ||
        (!scanner_done(in) && *in->next != ' ' && *in->next != 'T')) {
        return false;
    }
    CivilDate date = {.year = (int32_t)(negative ? -year : year), .month = (int32_t)month, .day = (int32_t)day};
    *days = calendar_days(date);
    return calendar_is_valid(date);
}

bool date_parse(Str text, int32_t *days) {
    int32_t usual = text.size == DATE_TEXT_SIZE ? date_words_read(text.data) : DEFERRED_32;
    if (usual != DEFERRED_32) {
        *days = usual;
        return true;
    }
    Scanner in = scanner_over(number_trim(text));
    int64_t wide;
    if (!take_date(&in, DATE_YEAR_DIGITS, &wide) || wide != (int32_t)wide) {
        return false;
    }
    *days = (int32_t)wide;
    return true;
}

/* Takes the rest of the text: a time, and after its seconds perhaps a zone. */
static bool take_time(Scanner *in, TimestampText *parsed) {
    int64_t hour, minute = 0, second = 0;
    if (!scanner_take_number(in, 1, 2, &hour) ||
        (!scanner_done(in) && !(scanner_take(in, ':') && scanner_take_number(in, 1, 2, &minute))) ||
        (!scanner_done(in) && !(scanner_take(in, ':') && scanner_take_number(in, 1, 2, &second))) || hour > 23 ||
        minute > 59 || second > 59) {
        return false;
    }
    parsed->time_of_day = ((hour * 60 + minute) * 60 + second) * MICROS_PER_SECOND;
    if (scanner_take(in, '.')) {
        parsed->time_of_day += digits_as_micros(scanner_take_digits(in));
    }
    if (scanner_done(in)) {
        return true;
    }
    parsed->zone = zone_lookup(str_trim(scanner_rest(in)));
    return parsed->zone;
}

static bool split_timestamp(Str text, TimestampText *parsed) {
    text = number_trim(text);
    Scanner in = scanner_over(text);
    *parsed = (TimestampText){0};
    if (scanner_take(&in, 'T') || (text.size > 2 && (text.data[1] == ':' || text.data[2] == ':'))) {
        return take_time(&in, parsed);
    }
    parsed->has_date = true;
    if (!take_date(&in, TIMESTAMP_YEAR_DIGITS, &parsed->days)) {
        return false;
    }
    return !(scanner_take(&in, ' ') || scanner_take(&in, 'T')) || take_time(&in, parsed);
}

/* The usual endings of a timestamp: "Z" and "+hh:mm". */
static bool read_usual_offset(Str text, int64_t *micros) {
    if (text.size == 1) {
        *micros = 0;
        return text.data[0] == 'Z';
    }
    Scanner in = scanner_over(text);
    bool negative = scanner_take(&in, '-');
    int64_t hours, minutes;
    if ((!negative && !scanner_take(&in, '+')) || !scanner_take_number(&in, 2, 2, &hours) || !scanner_take(&in, ':') ||
        !scanner_take_number(&in, 2, 2, &minutes)) {
        return false;
    }
    *micros = (negative ? -MICROS_PER_MINUTE : MICROS_PER_MINUTE) * (hours * 60 + minutes);
    return scanner_done(&in) && hours < 18 && minutes < 60;
}

bool timestamp_parse(Str text, const Zone *zone, int64_t *instant) {
    int64_t local = 0, offset;
    size_t size = timestamp_words_read(text, &local);
    if (size && size == text.size) {
        *instant = zone_to_instant(zone, local);
        return true;
    }
    if (size && read_usual_offset(str_slice(text, size, text.size), &offset)) {
        *instant = local - offset;
        return true;
    }

    TimestampText parsed;
    if (!split_timestamp(text, &parsed)) {
        return false;
    }
    zone = parsed.zone ? parsed.zone : zone;
    if (!parsed.has_date) {
        clock_readings_add();
        parsed.days = floor_divide(zone_to_local(zone, time(NULL) * MICROS_PER_SECOND), MICROS_PER_DAY);
    }
    return zone_instant_of(zone, parsed.days, parsed.time_of_day, instant);
}

bool timestamp_parse_local(Str text, int64_t *local) {
    int64_t usual = 0;
    if (text.size && timestamp_words_read(text, &usual) == text.size) {
        *local = usual;
        return true;
    }
    TimestampText parsed;
    return split_timestamp(text, &parsed) && parsed.has_date &&
           zone_instant_of(zone_utc(), parsed.days, parsed.time_of_day, local);
}

bool timestamp_text_has_zone(Str text) {
    TimestampText parsed;
    return split_timestamp(text, &parsed) && parsed.zone;
}

static void write_pair(char *out, char separator, int64_t value) {
    out[0] = separator;
    out[1] = (char)('0' + value / 10);
    out[2] = (char)('0' + value % 10);
}

void date_format(Buffer *out, int32_t days) {
    if (date_has_four_digits(days)) {
        DateWords words = date_words_of(days);
        char *text = buffer_extend(out, DATE_TEXT_SIZE);
        digits_store(text, words.head);
        digits_store(text + 2, words.head >> 16 | words.tail << 48);
        return;
    }
    CivilDate date = calendar_date(days);
    if (date.year < 0 || date.year > 9999) {
        buffer_append_char(out, date.year < 0 ? '-' : '+');
    }
    number_append_padded(out, (uint64_t)(date.year < 0 ? -date.year : date.year), 4);
    char *text = buffer_extend(out, 6);
    write_pair(text, '-', date.month);
    write_pair(text + 3, '-', date.day);
}

void date_format_fraction(Buffer *out, int64_t micros) {
    if (!micros) {
        return;
    }
    size_t width = 6;
    for (; micros % 10 == 0; micros /= 10) {
        width--;
    }
    buffer_append_char(out, '.');
    number_append_padded(out, (uint64_t)micros, width);
}

static void format_wall_time(Buffer *out, WallTime wall) {
    int64_t time_of_day = wall.time_of_day;
    if (date_has_four_digits(wall.days)) {
        TimestampWords words =
            timestamp_words_of((LaneTime){.days = (int32_t)wall.days, .time_of_day = (double)time_of_day});
        memcpy(buffer_extend(out, sizeof(words.words)), words.words, sizeof(words.words));
        out->size -= sizeof(words.words) - words.size;
        return;
    }
    date_format(out, (int32_t)wall.days);
    char *text = buffer_extend(out, 9);
    write_pair(text, ' ', time_of_day / MICROS_PER_HOUR);
    write_pair(text + 3, ':', time_of_day / MICROS_PER_MINUTE % 60);
    write_pair(text + 6, ':', time_of_day / MICROS_PER_SECOND % 60);
    date_format_fraction(out, time_of_day % MICROS_PER_SECOND);
}

void timestamp_format(Buffer *out, int64_t local) { format_wall_time(out, calendar_wall_time(local, 0)); }

void timestamp_format_in(Buffer *out, const Zone *zone, int64_t instant) {
    format_wall_time(out, calendar_wall_time(instant, zone_offset(zone, instant)));
}

Str date_text_special_word(Str text) {
    static const char *const words[] = {"now", "epoch", "today", "yesterday", "tomorrow"};
    for (size_t at = 0; at < COUNT_OF(words); at++) {
        Scanner in = scanner_over(str_trim(text));
        if (scanner_take_word(&in, words[at]) &&
            (scanner_done(&in) || (at && scanner_take_blanks(&in) && zone_lookup(scanner_rest(&in))))) {
            return str_from(words[at]);
        }
    }
    return STR("");
}
