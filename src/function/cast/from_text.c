/* from_text.c: the usual forms of numbers, booleans, dates and timestamps, read in lanes. */
#include "function/cast/text_lanes.h"
#include "function/datetime/temporal_lanes.h"
#include "function/lanes/decimal_lanes.h"
#include "value/datetime/date_words.h"
#include "value/number/text_words.h"

/* Texts of up to 16 characters, "[-]digits[.digits]", with at most 7 places. */
typedef struct ShortNumbers {
    int64_t digits[TEXT_WORDS_ROWS]; /* with the sign and without the point, or DEFERRED_64 for other text */
    uint64_t places[TEXT_WORDS_ROWS];
} ShortNumbers;

static ALWAYS_INLINE uint64_t choose_word(bool condition, uint64_t chosen, uint64_t otherwise) {
    return otherwise ^ ((chosen ^ otherwise) & -(uint64_t)condition);
}

static ALWAYS_INLINE void read_short_numbers_body(const TextWords *texts, bool allows_point,
                                                  ShortNumbers *restrict numbers) {
    uint64_t point_byte = allows_point ? '.' ^ '0' : 0;
    for (size_t row = 0, count = texts->count; row < count; row++) {
        uint64_t size = texts->sizes[row], negative = -(uint64_t)((texts->words[0][row] & 0xff) == '-');
        uint64_t first = texts->words[0][row] ^ DIGIT_ZEROES ^ (negative & ('-' ^ '0'));
        uint64_t second = texts->words[1][row] ^ DIGIT_ZEROES;

        /* The last digit goes to the top of two words, with zeroes before the first and in place of the sign. */
        uint64_t shift = -8 * size & 63;
        uint64_t upper = choose_word(size > 8, first << shift, 0);
        uint64_t lower = choose_word(size > 8, second << shift | first >> 1 >> (63 - shift), first << shift);

        /* What comes before a point moves up into its place. */
        uint64_t marks = digits_misfits(lower), before = text_words_before(marks), after = ~before << 8;
        uint64_t has_point = -(uint64_t)(marks != 0);
        uint64_t misfits = ((lower ^ EACH_BYTE(point_byte)) & ~before & ~after) | digits_misfits(upper);
        lower = choose_word(marks, (lower & after) | (lower & before) << 8 | upper >> 56, lower);
        upper <<= has_point & 8;
        misfits |= digits_misfits(lower) | (size > 16) | (size <= (negative & 1) + (has_point & 1));

        uint64_t digits = digits_to_number(upper) * DIGIT_WORD_BOUND + digits_to_number(lower);
        misfits |= negative & (digits == 0); /* it may be -0.0 */
        numbers->digits[row] = (int64_t)choose_word(misfits, (uint64_t)DEFERRED_64, (digits ^ negative) - negative);
        numbers->places[row] = text_words_bits(after) / 8;
    }
}
SIMD_WIDE_PROCEDURE(read_short_numbers, (const TextWords *texts, bool allows_point, ShortNumbers *numbers),
                    (texts, allows_point, numbers))

/* Reads the next stretch, and returns how many rows that was. */
static size_t next_numbers(const Vector *in, size_t first, bool allows_point, ShortNumbers *numbers) {
    TextWords texts;
    text_words_load(&texts, (const StringView *)in->values + first, in->count - first, 2);
    read_short_numbers(&texts, allows_point, numbers);
    return texts.count;
}

static void read_integers(const Call *call, const Vector *in, Vector *out) {
    Vector results = lanes_integer_results(call, out);
    ShortNumbers numbers;
    for (size_t first = 0; first < in->count; first += TEXT_WORDS_ROWS) {
        size_t count = next_numbers(in, first, false, &numbers);
        memcpy((int64_t *)results.values + first, numbers.digits, count * sizeof(int64_t));
    }
    lanes_store_integers(&results, out);
}

static ALWAYS_INLINE void store_decimals(const ShortNumbers *numbers, size_t count, const Type *type, void *results,
                                         size_t width) {
    int scale = type->scale, whole_digits = type->precision - scale;
    for (size_t row = 0; row < count; row++) {
        int64_t digits = numbers->digits[row];
        int places = (int)numbers->places[row];
        int64_t bound = decimal_powers_64[MIN(whole_digits + places, DECIMAL_MAX_PRECISION_64)];
        UInt128 unscaled = (UInt128)digits * (UInt128)decimal_powers[MAX(scale - places, 0)];
        if (places > scale && digits != DEFERRED_64) {
            int64_t unit = decimal_powers_64[places - scale];
            digits += (unit / 2 ^ digits >> 63) - (digits >> 63);
            unscaled = (UInt128)(digits / unit);
        }
        decimal_store_if(results, row, width, (Int128)unscaled, (digits < bound) & (digits > -bound));
    }
}

static void read_decimals(const Vector *in, Vector *out) {
    ShortNumbers numbers;
    for (size_t first = 0; first < in->count; first += TEXT_WORDS_ROWS) {
        size_t count = next_numbers(in, first, true, &numbers);
        if (out->type->storage == STORAGE_INT64) {
            store_decimals(&numbers, count, out->type, (int64_t *)out->values + first, sizeof(int64_t));
        } else {
            store_decimals(&numbers, count, out->type, (Int128 *)out->values + first, sizeof(Int128));
        }
    }
}

/* Both operands of the division are exact, so there is one rounding. */
static ALWAYS_INLINE double double_lane(int64_t digits, uint64_t places) {
    double unit =
        lane_choose(places & 1, 10, 1) * lane_choose(places >> 1 & 1, 100, 1) * lane_choose(places >> 2, 1e4, 1);
    return lane_choose(lane_is_small(digits), lane_to_double(digits) / unit, DEFERRED_DOUBLE);
}

static ALWAYS_INLINE void store_floating_body(const ShortNumbers *numbers, Vector *out) {
    if (out->type->id == TYPE_FLOAT) {
        EACH_LANE(float, out, lane_to_float(double_lane(numbers->digits[at], numbers->places[at])));
    } else {
        EACH_LANE(double, out, double_lane(numbers->digits[at], numbers->places[at]));
    }
}
SIMD_WIDE_PROCEDURE(store_floating, (const ShortNumbers *numbers, Vector *out), (numbers, out))

static Vector stretch_of(const Vector *out, size_t first, size_t count) {
    return (Vector){
        .type = out->type, .count = (uint32_t)count, .values = (char *)out->values + first * out->type->width};
}

static void read_floating(const Vector *in, Vector *out) {
    ShortNumbers numbers;
    for (size_t first = 0; first < in->count; first += TEXT_WORDS_ROWS) {
        Vector stretch = stretch_of(out, first, next_numbers(in, first, true, &numbers));
        store_floating(&numbers, &stretch);
    }
}

static ALWAYS_INLINE int8_t boolean_lane(const TextWords *texts, size_t row) {
    uint64_t word = texts->words[0][row] | texts->sizes[row] << 40;
    bool is_short = (texts->words[0][row] >> 40 | texts->sizes[row] >> 3) == 0;
    uint64_t truth = choose_word(word == digits_load("false\5\0\0"), false, (uint64_t)INT8_MIN);
    return (int8_t)choose_word(is_short, choose_word(word == digits_load("true\0\4\0\0"), true, truth),
                               (uint64_t)INT8_MIN);
}

/* Anything may follow a blank or a 'T'. */
static ALWAYS_INLINE int32_t date_lane(const TextWords *texts, size_t row) {
    uint64_t head = texts->words[0][row], next = texts->words[1][row], separator = next >> 16 & 0xff;
    int32_t days = date_words_parse(head, head >> 16 | next << 48);
    return (texts->sizes[row] == DATE_TEXT_SIZE) | (separator == ' ') | (separator == 'T') ? days : DEFERRED_32;
}

/* A date, and perhaps a time with up to six places. What the text lacks is taken to be zeroes. */
static ALWAYS_INLINE int64_t local_lane(const TextWords *texts, size_t row) {
    uint64_t size = texts->sizes[row], rest = size - TIMESTAMP_TEXT_SIZE;
    uint64_t clock = texts->words[1][row] >> 24 | texts->words[2][row] << 40;
    uint64_t fraction = (texts->words[2][row] >> 24 | texts->words[3][row] << 40) ^ digits_load(".0000000");
    fraction = choose_word(rest < 8, text_words_lowest(fraction, 8 * rest), 0);
    int32_t days = date_lane(texts, row);
    int64_t seconds = clock_word_parse(choose_word(size == DATE_TEXT_SIZE, digits_load("00:00:00"), clock));
    uint64_t misfits = digits_misfits(fraction) | (fraction & 0xff) | ((size != DATE_TEXT_SIZE) & (rest >= 8)) |
                       (days == DEFERRED_32) | (seconds < 0);
    uint64_t local = (uint64_t)(days * SECONDS_PER_DAY + seconds) * MICROS_PER_SECOND + digits_to_number(fraction << 8);
    return (int64_t)choose_word(misfits, (uint64_t)DEFERRED_64, local);
}

static ALWAYS_INLINE void read_words_body(const TextWords *texts, Vector *out) {
    switch (out->type->id) {
    case TYPE_BOOLEAN: EACH_LANE(int8_t, out, boolean_lane(texts, at)); break;
    case TYPE_DATE: EACH_LANE(int32_t, out, date_lane(texts, at)); break;
    default: EACH_LANE(int64_t, out, local_lane(texts, at));
    }
}
SIMD_WIDE_PROCEDURE(read_words, (const TextWords *texts, Vector *out), (texts, out))

static void read_by_words(const Vector *in, size_t word_count, Vector *out) {
    TextWords texts;
    for (size_t first = 0; first < in->count; first += TEXT_WORDS_ROWS) {
        text_words_load(&texts, (const StringView *)in->values + first, in->count - first, word_count);
        Vector stretch = stretch_of(out, first, texts.count);
        read_words(&texts, &stretch);
    }
}

bool cast_read_texts(Call *call, const Vector *const *args, Vector *out) {
    switch (out->type->id) {
    case TYPE_TINYINT:
    case TYPE_SMALLINT:
    case TYPE_INT:
    case TYPE_BIGINT: read_integers(call, args[0], out); return true;
    case TYPE_DECIMAL: read_decimals(args[0], out); return true;
    case TYPE_FLOAT:
    case TYPE_DOUBLE: read_floating(args[0], out); return true;
    case TYPE_BOOLEAN:
    case TYPE_DATE: read_by_words(args[0], 2, out); return true;
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ:
        read_by_words(args[0], 4, out);
        return temporal_to_instants(temporal_zone(call, out->type), out);
    default: return false;
    }
}
