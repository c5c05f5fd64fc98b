/* date_words.h: "yyyy-MM-dd" and "HH:mm:ss" read and written as words of eight bytes, with no loop. */
#pragma once

#include "base/text/str.h"
#include "value/datetime/calendar_lanes.h"
#include "value/number/digit_words.h"

enum { DATE_TEXT_SIZE = 10, TIMESTAMP_TEXT_SIZE = 19, TIMESTAMP_TEXT_ROOM = 32 };

/* Whether the year is from 1 to 9999. */
static ALWAYS_INLINE bool date_has_four_digits(int64_t days) { return (days >= -719162) & (days <= 2932896); }

/* The text is `head`, and then as much as is left of `tail`. */
typedef struct DateWords {
    uint64_t head;
    uint64_t tail;
} DateWords;

/* For a date that date_has_four_digits. */
static ALWAYS_INLINE DateWords date_words_of(int32_t days) {
    CivilDate date = calendar_date_near(days);
    uint32_t century = (uint32_t)date.year / 100, year = (uint32_t)date.year % 100;
    uint64_t digits = digits_of_pairs((century | year << 16) | (uint64_t)(uint32_t)(date.month | date.day << 16) << 32);
    return (DateWords){.head = (digits & UINT32_MAX) | (digits >> 32 & UINT16_MAX) << 40 | digits_load("0000-00-"),
                       .tail = digits >> 48 | (DIGIT_ZEROES & UINT16_MAX)};
}

static ALWAYS_INLINE uint64_t clock_word_of(uint32_t seconds) {
    uint64_t digits = digits_of_pairs((seconds / 3600 | seconds / 60 % 60 << 16) | (uint64_t)(seconds % 60) << 32);
    return (digits & UINT16_MAX) | (digits >> 16 & UINT16_MAX) << 24 | digits >> 32 << 48 | digits_load("00:00:00");
}

typedef struct TimestampWords {
    uint64_t words[TIMESTAMP_TEXT_ROOM / 8];
    uint64_t size;
} TimestampWords;

/* With as much of a fraction as it needs. */
static ALWAYS_INLINE TimestampWords timestamp_words_of(LaneTime time) {
    DateWords date = date_words_of(time.days);
    double seconds = calendar_whole_units(time.time_of_day, MICROS_PER_SECOND);
    uint64_t clock = clock_word_of((uint32_t)(int32_t)seconds);
    uint64_t fraction = digits_of_number((uint32_t)(int32_t)(time.time_of_day - seconds * MICROS_PER_SECOND)) >> 8;
    uint64_t tail = fraction | digits_load(".0000000");

    /* A double's exponent is the place of a number's highest bit. */
    uint64_t top_bit = (lane_bits(lane_to_double((int64_t)(fraction >> 8))) >> 52) - 1023;
    return (TimestampWords){
        .words = {date.head, date.tail | ' ' << 16 | clock << 24, clock >> 40 | tail << 24, tail >> 40},
        .size = TIMESTAMP_TEXT_SIZE + (fraction ? top_bit / 8 + 2 : 0)};
}

/* The pairs of digits (digits_paired) of eight bytes that are digits where `form` has zeroes, and else equal to it. If
 * they are not, it sets bits in `misfits`. */
static ALWAYS_INLINE uint64_t date_words_match(uint64_t text, const char *form, uint64_t *misfits) {
    uint64_t digits = text ^ digits_load(form);
    uint64_t marks = digits_misfits(digits_load(form) ^ DIGIT_ZEROES) >> 7;
    *misfits |= digits_misfits(digits) | (digits & marks * 0xff);
    return digits_paired(digits);
}

/* From the first and the last eight of DATE_TEXT_SIZE bytes. DEFERRED_32 unless they are a real date. */
static ALWAYS_INLINE int32_t date_words_parse(uint64_t first, uint64_t last) {
    uint64_t misfits = 0;
    uint64_t head = date_words_match(first, "0000-00-", &misfits), tail = date_words_match(last, "00-00-00", &misfits);
    CivilDate date = {.year = (int32_t)(head & 0xff) * 100 + (int32_t)(tail & 0xff),
                      .month = (int32_t)(tail >> 24 & 0xff),
                      .day = (int32_t)(tail >> 48 & 0xff)};
    int32_t days = calendar_days_near(date);
    return (misfits == 0) & calendar_is_valid_near(date) ? days : DEFERRED_32;
}

static ALWAYS_INLINE int32_t date_words_read(const char *text) {
    return date_words_parse(digits_load(text), digits_load(text + 2));
}

/* The seconds since midnight, or a negative number unless it is a real time. */
static ALWAYS_INLINE int64_t clock_word_parse(uint64_t text) {
    uint64_t misfits = 0, clock = date_words_match(text, "00:00:00", &misfits);
    uint64_t hour = clock & 0xff, minute = clock >> 24 & 0xff, second = clock >> 48 & 0xff;
    misfits |= (hour > 23) | (minute > 59) | (second > 59);
    return (int64_t)((hour * 60 + minute) * 60 + second) | -(int64_t)(misfits != 0);
}

/* Reads a date, and perhaps "( |T)HH:mm:ss[.fraction]" after it, as a time on the clock. Returns how many bytes that
 * was, or 0 if the text starts in any other way. */
static ALWAYS_INLINE size_t timestamp_words_read(Str text, int64_t *local) {
    int32_t days = text.size >= DATE_TEXT_SIZE ? date_words_read(text.data) : DEFERRED_32;
    if (days == DEFERRED_32 || (text.size > DATE_TEXT_SIZE && text.size < TIMESTAMP_TEXT_SIZE)) {
        return 0;
    }
    *local = days * MICROS_PER_DAY;
    if (text.size == DATE_TEXT_SIZE) {
        return DATE_TEXT_SIZE;
    }
    int64_t seconds = clock_word_parse(digits_load(text.data + DATE_TEXT_SIZE + 1));
    if (seconds < 0 || (text.data[DATE_TEXT_SIZE] != ' ' && text.data[DATE_TEXT_SIZE] != 'T')) {
        return 0;
    }
    *local += seconds * MICROS_PER_SECOND;
    if (text.size <= TIMESTAMP_TEXT_SIZE + 1 || text.data[TIMESTAMP_TEXT_SIZE] != '.') {
        return TIMESTAMP_TEXT_SIZE;
    }

    /* Up to eight bytes after the point are taken, by a load that ends where they do. */
    size_t available = MIN(text.size - TIMESTAMP_TEXT_SIZE - 1, 8);
    uint64_t digits =
        digits_load(text.data + TIMESTAMP_TEXT_SIZE + 1 + available - 8) >> 8 * (8 - available) ^ DIGIT_ZEROES;
    int places = __builtin_ctzll(digits_misfits(digits) | (uint64_t)1 << 55) / 8;
    *local += (int64_t)digits_to_number((digits & (((uint64_t)1 << 8 * places) - 1)) << 16);
    return TIMESTAMP_TEXT_SIZE + 1 + (size_t)places;
}
