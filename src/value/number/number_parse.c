/* number_parse.c: text to integers, floating-point numbers and booleans. */
#include "value/number/decimal.h"
#include "value/number/digit_words.h"
#include "value/number/lanes.h"
#include "value/number/number_text.h"
#include "value/number/ten_powers.h"
#include "value/scanner.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EXACT_DIGITS = 19,      /* fit a uint64_t */
    DECISIVE_DIGITS = 770,  /* further ones only say whether a double's rounding is a tie */
    EXPONENT_LIMIT = 100000 /* far outside the range of a double */
};

static ALWAYS_INLINE bool parse_integer(Str text, bool allow_fraction, int64_t *value) {
    Scanner in = scanner_over(number_trim(text));
    bool negative = scanner_take_sign(&in);
    if (scanner_done(&in)) {
        return false;
    }
    uint64_t size = 0;
    for (int words = 0; words < 2 && in.end - in.next >= 8 && !digits_misfits(digits_load(in.next) ^ DIGIT_ZEROES);
         words++) {
        size = size * DIGIT_WORD_BOUND + digits_to_number(digits_load(in.next) ^ DIGIT_ZEROES);
        in.next += 8;
    }
    for (; !scanner_done(&in) && ascii_is_digit(*in.next); in.next++) {
        if (size > INT64_MAX / 10) {
            return false;
        }
        size = size * 10 + (uint64_t)(*in.next - '0');
    }
    if (allow_fraction && scanner_take(&in, '.')) {
        scanner_take_digits(&in);
    }
    if (!scanner_done(&in) || size > (uint64_t)INT64_MAX + negative) {
        return false;
    }
    *value = (int64_t)(negative ? -size : size);
    return true;
}

bool number_parse_integer(Str text, int64_t *value) { return parse_integer(text, false, value); }
bool number_parse_truncated(Str text, int64_t *value) { return parse_integer(text, true, value); }

static bool is_one_of(Str text, const char *const *words) {
    for (; *words; words++) {
        Scanner in = scanner_over(text);
        if (scanner_take_word(&in, *words) && scanner_done(&in)) {
            return true;
        }
    }
    return false;
}

bool number_parse_boolean(Str text, bool *value) {
    static const char *const truths[] = {"true", "t", "1", "yes", "y", NULL};
    static const char *const falsehoods[] = {"false", "f", "0", "no", "n", NULL};
    text = number_trim(text);
    bool is_true = is_one_of(text, truths);
    if (!is_true && !is_one_of(text, falsehoods)) {
        return false;
    }
    *value = is_true;
    return true;
}

static ALWAYS_INLINE Str take_run(Scanner *in, uint64_t *wrapped) {
    const char *first = in->next;
    const char *at = first;
    uint64_t number = *wrapped;
    for (; in->end - at >= 8 && !digits_misfits(digits_load(at) ^ DIGIT_ZEROES); at += 8) {
        number = number * DIGIT_WORD_BOUND + digits_to_number(digits_load(at) ^ DIGIT_ZEROES);
    }
    for (; at != in->end && ascii_is_digit(*at); at++) {
        number = number * 10 + (uint64_t)(*at - '0');
    }
    in->next = at;
    *wrapped = number;
    return (Str){.data = first, .size = (size_t)(at - first)};
}

static bool take_exponent(Scanner *in, int64_t *exponent) {
    bool negative = scanner_take_sign(in);
    Str digits = scanner_take_digits(in);
    int64_t size = 0;
    for (size_t at = 0; at < digits.size; at++) {
        size = MIN(size * 10 + (digits.data[at] - '0'), INT64_C(1) << 40);
    }
    *exponent = negative ? -size : size;
    return digits.size > 0;
}

bool number_split(Str text, NumberParts *parts) {
    bool padded = text.size && ((unsigned char)text.data[0] <= ' ' || (unsigned char)text.data[text.size - 1] <= ' ');
    Scanner in = scanner_over(padded ? str_trim(text) : text);
    *parts = (NumberParts){.negative = scanner_take_sign(&in)};
    parts->whole = take_run(&in, &parts->wrapped_digits);
    if (scanner_take(&in, '.')) {
        parts->fraction = take_run(&in, &parts->wrapped_digits);
    }
    if ((scanner_take(&in, 'e') || scanner_take(&in, 'E')) && !take_exponent(&in, &parts->exponent)) {
        return false;
    }
    parts->suffix = scanner_rest(&in);
    return parts->whole.size || parts->fraction.size;
}

int number_digit_at(const NumberParts *parts, int64_t at) {
    if (at < 0 || (size_t)at >= parts->whole.size + parts->fraction.size) {
        return 0;
    }
    size_t place = (size_t)at;
    return (place < parts->whole.size ? parts->whole.data[place] : parts->fraction.data[place - parts->whole.size]) -
           '0';
}

/* The C library rounds correctly. The text has no point, so the locale does not matter. */
static double round_by_library(char *text, size_t size, int64_t exponent, bool single) {
    snprintf(text + size, NUMBER_TEXT_SIZE, "e%d", (int)MAX(MIN(exponent, EXPONENT_LIMIT), -EXPONENT_LIMIT));
    return single ? strtof(text, NULL) : strtod(text, NULL);
}

/* By a product with the power of ten, for digits other than zero. False if that is too near a tie to decide, or the
 * result is not a normal number. */
static bool nearest_by_product(uint64_t digits, int exponent, bool single, double *value) {
    BinaryPower power = ten_power_in_binary(exponent);
    int zeroes = __builtin_clzll(digits);
    UInt128 product = ten_power_times(power.mantissa, digits << zeroes);
    int lacking = !(product >> 127);
    product <<= lacking;
    int top = power.twos + 64 - zeroes - lacking + 127, precision = single ? 24 : 53;

    /* The first 64 bits that are dropped. */
    uint64_t dropped = (uint64_t)(product >> (64 - precision)), half = (uint64_t)1 << 63;
    if (dropped - (half - 2) <= 2 || abs(top) > (single ? 125 : 900)) {
        return false;
    }
    int64_t kept = (int64_t)(product >> (128 - precision)) + (dropped > half);
    *value = (double)kept * lane_from_bits((uint64_t)(top + 1 - precision + 1023) << 52);
    return true;
}

/* With `single` the result is rounded to a float. */
static ALWAYS_INLINE double nearest(UInt128 digits, int64_t exponent, bool single) {
    static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                          1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (!(digits >> (single ? 24 : 53)) && llabs(exponent) <= (single ? 10 : 22)) {
        /* Both operands are exact, so there is one rounding. */
        double size = (double)(int64_t)digits;
        size = exponent < 0 ? size / exact_powers[-exponent] : size * exact_powers[exponent];
        return single ? (float)size : size;
    }
    double value;
    if (digits && !(digits >> 64) && llabs(exponent) <= TEN_POWER_LIMIT &&
        nearest_by_product((uint64_t)digits, (int)exponent, single, &value)) {
        return value;
    }
    if (digits && exponent <= 0 && exponent >= -21) {
        /* The quotient has at least 57 bits, and its last says whether anything was left over. */
        int shift = digits >> 64 ? __builtin_clzll((uint64_t)(digits >> 64)) : 64 + __builtin_clzll((uint64_t)digits);
        UInt128 divisor = decimal_powers[-exponent];
        UInt128 quotient = (digits << shift) / divisor;
        quotient |= quotient * divisor != digits << shift;
        quotient = quotient >> 1 | (quotient & 1); /* or rounding up could pass the largest float */
        return ldexp(single ? (float)quotient : (double)quotient, 1 - shift);
    }
    char text[2 * NUMBER_TEXT_SIZE];
    return round_by_library(text, number_write_wide(text, digits), exponent, single);
}

double number_nearest_double(UInt128 digits, int exponent) { return nearest(digits, exponent, false); }
float number_nearest_float(UInt128 digits, int exponent) { return (float)nearest(digits, exponent, true); }

static double nearest_to_many_digits(const NumberParts *parts, bool single) {
    char text[DECISIVE_DIGITS + 2 + NUMBER_TEXT_SIZE] = "0";
    size_t size = 1;
    int64_t exponent = parts->exponent - (int64_t)parts->fraction.size - 1;
    bool more = false;
    for (size_t at = 0; at < parts->whole.size + parts->fraction.size; at++) {
        int digit = number_digit_at(parts, (int64_t)at);
        if (size > DECISIVE_DIGITS) {
            more |= digit != 0;
            exponent++;
        } else if (digit || size > 1) {
            text[size++] = (char)('0' + digit);
        }
    }
    text[size++] = more ? '1' : '0';
    return round_by_library(text, size, exponent, single);
}

/* Java lets a floating-point literal end in a letter for its type. */
static bool is_type_suffix(Str suffix) {
    return !suffix.size ||
           (suffix.size == 1 && (ascii_lower(suffix.data[0]) == 'd' || ascii_lower(suffix.data[0]) == 'f'));
}

/* What follows the "0x" of "0x1.8p3". */
static bool parse_hexadecimal(Scanner in, bool single, double *value) {
    UInt128 digits = 0;
    int64_t exponent = 0;
    bool any = false;
    for (bool in_fraction = false; !scanner_done(&in); in.next++) {
        char character = ascii_lower(*in.next);
        if (character == '.' && !in_fraction) {
            in_fraction = true;
            continue;
        }
        if (!ascii_is_digit(character) && (character < 'a' || character > 'f')) {
            break;
        }
        unsigned digit = (unsigned)(ascii_is_digit(character) ? character - '0' : character - 'a' + 10);
        bool full = digits >> 64;
        digits = full ? digits | (digit != 0) : digits << 4 | digit;
        exponent += 4 * (full - in_fraction);
        any = true;
    }
    int64_t power;
    if (!any || !scanner_take_word(&in, "p") || !take_exponent(&in, &power) || !is_type_suffix(scanner_rest(&in))) {
        return false;
    }
    power = MAX(MIN(power + exponent, EXPONENT_LIMIT), -EXPONENT_LIMIT);
    *value = ldexp(single ? (float)digits : (double)digits, (int)power);
    return true;
}

static NEVER_INLINE bool parse_unusual(Str text, bool single, double *value) {
    static const char *const infinities[] = {"inf", "infinity", NULL};
    static const char *const not_numbers[] = {"nan", NULL};
    text = str_trim(text);
    Scanner in = scanner_over(text);
    bool negative = scanner_take_sign(&in);
    double size = INFINITY;
    if (is_one_of(text, not_numbers) || str_is(scanner_rest(&in), "NaN")) {
        *value = NAN;
        return true;
    }
    if (!is_one_of(scanner_rest(&in), infinities) &&
        !(scanner_take_word(&in, "0x") && parse_hexadecimal(in, single, &size))) {
        return false;
    }
    *value = negative ? -size : size;
    return true;
}

/* At least as many as the digits that are left without the zeroes at their start. */
static ALWAYS_INLINE size_t significant_digits(const NumberParts *parts) {
    size_t count = parts->whole.size + parts->fraction.size;
    for (int64_t first = 0; count > EXACT_DIGITS && !number_digit_at(parts, first); first++) {
        count--;
    }
    return count;
}

static ALWAYS_INLINE bool parse_floating(Str text, bool single, double *value) {
    NumberParts parts;
    if (!number_split(text, &parts) || !is_type_suffix(parts.suffix)) {
        return parse_unusual(text, single, value);
    }
    double size = significant_digits(&parts) <= EXACT_DIGITS
                      ? nearest(parts.wrapped_digits, parts.exponent - (int64_t)parts.fraction.size, single)
                      : nearest_to_many_digits(&parts, single);
    *value = parts.negative ? -size : size;
    return true;
}

bool number_parse_double(Str text, double *value) { return parse_floating(text, false, value); }

bool number_parse_float(Str text, float *value) {
    double rounded;
    if (!parse_floating(text, true, &rounded)) {
        return false;
    }
    *value = (float)rounded;
    return true;
}
