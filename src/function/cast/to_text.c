/* to_text.c: numbers, dates and timestamps written in lanes, views and all. */
#include "function/cast/text_lanes.h"
#include "function/datetime/temporal_lanes.h"
#include "value/datetime/date_words.h"
#include "value/number/decimal.h"
#include "value/number/text_words.h"

/* Sixteen characters hold a sign, and 15 digits or 14 and a point. */
enum { NUMBER_ROOM = 16, MOST_DIGITS = 15, DOUBLE_PLACES = 7, SHORT_BITS = 26 };

/* The top bit of each byte whose digit is not zero. */
static ALWAYS_INLINE uint64_t nonzero_digits(uint64_t digits) { return (digits + EACH_BYTE(0x7f)) & EACH_BYTE(0x80); }

/* How many zeroes end the 7 places of a word of digits, but for the first. A double's exponent is the place of a
 * number's highest bit. */
static ALWAYS_INLINE uint64_t trailing_zeroes(uint64_t digits) {
    uint64_t marks = nonzero_digits(digits);
    return 6 - ((lane_bits(lane_to_double((int64_t)(marks >> 15 | 1))) >> 52) - 1023) / 8;
}

/* How many of 16 digits are zeroes before the first other. */
static ALWAYS_INLINE uint64_t leading_zeroes(uint64_t upper, uint64_t lower) {
    uint64_t word = upper ? upper : lower, marks = nonzero_digits(word);
    return text_words_bits(text_words_before(marks)) / 8 + (upper ? 0 : 8);
}

typedef struct NumberStyle {
    int places;
    bool drops_zeroes; /* at the end of the fraction, but for its first digit */
} NumberStyle;

/* `value` is whole, and counts units of the last place. The text is made at the end of 16 bytes, and then moved to
 * their start. `room` and `views` have two words for each row. */
static ALWAYS_INLINE void write_loop(const double *values, size_t count, NumberStyle style, bool has_point,
                                     uint64_t *restrict room, uint64_t *restrict views) {
    double unit = (double)decimal_powers_64[style.places];
    UInt128 point = has_point ? (UInt128)('0' ^ '.') << 8 * (15 - style.places) : 0;
    uint64_t first_form = DIGIT_ZEROES ^ (uint64_t)point, second_form = DIGIT_ZEROES ^ (uint64_t)(point >> 64);
    uint64_t most_skipped = 15 - (has_point ? (uint64_t)style.places + 1 : 0), drops = -(uint64_t)style.drops_zeroes;
    for (size_t row = 0; row < count; row++) {
        /* A zero is put in the place of the point. */
        double size = fabs(values[row]);
        size += has_point ? floor(size / unit) * 9 * unit : 0;
        bool fits = size < 1e15;
        size = lane_choose(fits, size, 0);
        double hundred_millions = floor((size + 0.5) * 1e-8);
        uint64_t upper = digits_of_number((uint32_t)lane_to_integer(hundred_millions));
        uint64_t lower = digits_of_number((uint32_t)lane_to_integer(size - hundred_millions * 1e8));

        uint64_t negative = lane_bits(values[row]) >> 63, zeroes = leading_zeroes(upper, lower);
        uint64_t skipped = MIN(zeroes, most_skipped) - negative, shift = 8 * skipped & 63;
        uint64_t dropped = has_point ? trailing_zeroes(lower) & drops : 0;
        uint64_t first = upper ^ first_form, second = lower ^ second_form;
        second = second << (8 * dropped & 63) >> (8 * dropped & 63);
        uint64_t is_long = -(uint64_t)(skipped < 8), low = second >> shift;
        uint64_t head = ((first >> shift | second << 1 << (63 - shift)) & is_long) | (low & ~is_long),
                 tail = low & is_long;
        head ^= -negative & ('0' ^ '-');

        uint64_t length = NUMBER_ROOM - skipped - dropped, pointer = (uintptr_t)room + NUMBER_ROOM * row;
        uint64_t rest = length > VIEW_INLINE_SIZE ? pointer : head >> 32 | tail << 32;
        room[2 * row] = head;
        room[2 * row + 1] = tail;
        views[2 * row] = length | head << 32;
        views[2 * row + 1] = fits ? rest : (uint64_t)DEFERRED_64;
    }
}

/* Numbers within SHORT_BITS have one word of digits. */
static ALWAYS_INLINE void write_short_integers(const int64_t *values, size_t count, uint64_t *restrict views) {
    for (size_t row = 0; row < count; row++) {
        uint64_t sign = (uint64_t)(values[row] >> 63);
        uint64_t digits = digits_of_number((uint32_t)(((uint64_t)values[row] ^ sign) - sign));
        uint64_t skipped = text_words_bits(text_words_before(nonzero_digits(digits) | (uint64_t)1 << 63));
        uint64_t text = (digits | DIGIT_ZEROES) >> skipped;
        uint64_t head = text ^ ((text ^ (text << 8 | '-')) & sign), last = text >> 56 & sign;
        views[2 * row] = (8 - skipped / 8 - sign) | head << 32;
        views[2 * row + 1] = head >> 32 | last << 32;
    }
}

/* A price or a measurement: 14 digits or fewer that read back as the double are those that Java prints. */
static ALWAYS_INLINE double short_double_lane(double value) {
    double scaled = copysign(lane_nearest(fabs(value) * 1e7), value);
    bool is_plain = (fabs(value) >= 1e-3) | (value == 0);
    return lane_choose(is_plain & (scaled / 1e7 == value), scaled, NAN);
}

static ALWAYS_INLINE bool write_numbers_body(const Call *call, const Vector *in, Vector *out) {
    Vector scaled = {.count = in->count, .values = lanes_room(call, in)};
    NumberStyle style = {.places = in->type->id == TYPE_DECIMAL ? in->type->scale : 0};
    if (in->type->id == TYPE_DOUBLE) {
        const double *doubles = in->values;
        EACH_LANE(double, &scaled, short_double_lane(doubles[at]));
        style = (NumberStyle){.places = DOUBLE_PLACES, .drops_zeroes = true};
    } else {
        const int64_t *integers = lanes_integers(call, in);
        if (!style.places && lanes_bit_length(integers, in->count) <= SHORT_BITS) {
            write_short_integers(integers, in->count, out->values);
            return true;
        }
        EACH_LANE(double, &scaled, lane_choose(lane_is_small(integers[at]), lane_to_double(integers[at]), NAN));
    }
    const double *values = scaled.values;
    if (style.places + 2 > MOST_DIGITS || (isnan(values[0]) && isnan(values[in->count / 2]))) {
        return false;
    }
    uint64_t *room = arena_allocate(call->scratch, (size_t)in->count * NUMBER_ROOM);
    if (style.places) {
        write_loop(values, in->count, style, true, room, out->values);
    } else {
        write_loop(values, in->count, style, false, room, out->values);
    }
    return true;
}
SIMD_WIDE_FUNCTION(bool, write_numbers, (const Call *call, const Vector *in, Vector *out), (call, in, out))

bool cast_write_numbers(Call *call, const Vector *const *args, Vector *out) {
    return args[0]->type->id != TYPE_FLOAT && write_numbers(call, args[0], out);
}

static ALWAYS_INLINE void write_dates_body(const int32_t *days, size_t count, uint64_t *restrict views) {
    for (size_t row = 0; row < count; row++) {
        DateWords text = date_words_of(days[row]);
        uint64_t rest = text.head >> 32 | text.tail << 32;
        views[2 * row] = DATE_TEXT_SIZE | text.head << 32;
        views[2 * row + 1] = date_has_four_digits(days[row]) ? rest : (uint64_t)DEFERRED_64;
    }
}
SIMD_WIDE_PROCEDURE(write_dates, (const int32_t *days, size_t count, uint64_t *views), (days, count, views))

static ALWAYS_INLINE void write_timestamps_body(const int64_t *locals, size_t count, uint64_t *restrict room,
                                                uint64_t *restrict views) {
    for (size_t row = 0; row < count; row++) {
        LaneTime time = calendar_split(locals[row]);
        TimestampWords text = timestamp_words_of(time);
#pragma GCC unroll 4
        for (size_t at = 0; at < COUNT_OF(text.words); at++) {
            room[row * COUNT_OF(text.words) + at] = text.words[at];
        }
        uint64_t pointer = (uintptr_t)room + row * TIMESTAMP_TEXT_ROOM;
        views[2 * row] = text.size | text.words[0] << 32;
        views[2 * row + 1] = date_has_four_digits(time.days) ? pointer : (uint64_t)DEFERRED_64;
    }
}
SIMD_WIDE_PROCEDURE(write_timestamps, (const int64_t *locals, size_t count, uint64_t *room, uint64_t *views),
                    (locals, count, room, views))

bool cast_write_times(Call *call, const Vector *const *args, Vector *out) {
    if (args[0]->type->id == TYPE_DATE) {
        write_dates(args[0]->values, out->count, out->values);
        return true;
    }
    write_timestamps(temporal_locals(call, temporal_zone(call, args[0]->type), args[0]), out->count,
                     arena_allocate(call->scratch, (size_t)out->count * TIMESTAMP_TEXT_ROOM), out->values);
    return true;
}
