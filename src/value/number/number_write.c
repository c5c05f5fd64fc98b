/* number_write.c: integers and floating-point numbers as text. */
#include "value/number/digit_words.h"
#include "value/number/number_text.h"
#include "value/number/wide_integer.h"

#include <math.h>

static size_t count_digits(uint64_t value) {
    /* 1233 / 4096 is just above log10(2). */
    size_t guess = (size_t)(64 - __builtin_clzll(value | 1)) * 1233 >> 12;
    return guess + ((value | 1) >= (uint64_t)decimal_powers[guess]);
}

/* Writes a number of at most `count` digits, from 1 to 24, with zeroes before it. It may write over the
 * next 7 bytes. */
static ALWAYS_INLINE void write_digits(char *out, uint64_t value, size_t count) {
    uint64_t first = value, upper = value / DIGIT_WORD_BOUND;
    if (count > 8) {
        first = count > 16 ? upper / DIGIT_WORD_BOUND : upper;
    }
    digits_store(out, (digits_of_number((uint32_t)first) | DIGIT_ZEROES) >> (-8 * count & 63));
    if (count > 16) {
        digits_store(out + count - 16, digits_of_number((uint32_t)(upper % DIGIT_WORD_BOUND)) | DIGIT_ZEROES);
    }
    if (count > 8) {
        digits_store(out + count - 8, digits_of_number((uint32_t)(value % DIGIT_WORD_BOUND)) | DIGIT_ZEROES);
    }
}

static ALWAYS_INLINE size_t write_unsigned(char *out, uint64_t value) {
    size_t count = count_digits(value);
    write_digits(out, value, count);
    return count;
}

size_t number_write_integer(char *out, int64_t value) {
    size_t sign = value < 0;
    out[0] = '-';
    return sign + write_unsigned(out + sign, ((uint64_t)value ^ -sign) + sign);
}

size_t number_write_wide(char *out, UInt128 value) {
    if (!(value >> 64)) {
        return write_unsigned(out, (uint64_t)value);
    }
    uint64_t group = (uint64_t)decimal_powers_64[DECIMAL_MAX_PRECISION_64];
    UInt128 upper = value / group;
    size_t size = number_write_wide(out, upper);
    write_digits(out + size, (uint64_t)(value - upper * group), DECIMAL_MAX_PRECISION_64);
    return size + DECIMAL_MAX_PRECISION_64;
}

void number_append_padded(Buffer *out, uint64_t value, size_t width) {
    char digits[NUMBER_TEXT_SIZE];
    size_t count = write_unsigned(digits, value);
    for (; width > count; width--) {
        buffer_append_char(out, '0');
    }
    buffer_append_bytes(out, digits, count);
}

/* Writes `digits` / 10^`places`, for 1 to 24 places. */
static ALWAYS_INLINE size_t write_with_point(char *out, uint64_t digits, int places) {
    bool all_fraction = places > DECIMAL_MAX_PRECISION_64 + 1;
    uint64_t unit = (uint64_t)decimal_powers[places], whole = all_fraction ? 0 : digits / unit;
    size_t size = write_unsigned(out, whole);
    out[size++] = '.';
    write_digits(out + size, digits - whole * unit, (size_t)places);
    return size + (size_t)places;
}

static size_t write_wide_with_point(char *out, UInt128 digits, int places) {
    UInt128 unit = (UInt128)decimal_powers[places], whole = digits / unit, fraction = digits - whole * unit;
    size_t size = number_write_wide(out, whole);
    out[size++] = '.';
    int last = MIN(places, DECIMAL_MAX_PRECISION_64 + 1);
    if (places > last) {
        uint64_t first = (uint64_t)(fraction / (uint64_t)decimal_powers[last]);
        write_digits(out + size, first, (size_t)(places - last));
        fraction -= (UInt128)first * (uint64_t)decimal_powers[last];
    }
    write_digits(out + size + (places - last), (uint64_t)fraction, (size_t)last);
    return size + (size_t)places;
}

size_t number_write_decimal(char *out, Int128 unscaled, int scale) {
    size_t sign = unscaled < 0;
    UInt128 digits = wide_magnitude(unscaled);
    out[0] = '-';
    if (!scale) {
        return sign + number_write_wide(out + sign, digits);
    }
    return sign + (digits >> 64 || scale > DECIMAL_MAX_PRECISION_64
                       ? write_wide_with_point(out + sign, digits, scale)
                       : write_with_point(out + sign, (uint64_t)digits, scale));
}

/* Writes `digits` / 10^`places` with at least one digit on each side of the point. */
static size_t write_fixed(char *out, uint64_t digits, int places) {
    if (places <= 0) {
        digits *= (uint64_t)decimal_powers[1 - places];
        places = 1;
    }
    return write_with_point(out, digits, places);
}

/* Java gives an exponent to what is below 0.001, or 10,000,000 and above. */
static size_t write_finite(char *out, bool negative, NumberDigits number) {
    size_t size = negative;
    out[0] = '-';
    int leading_place = (int)count_digits(number.digits) - 1;
    int exponent = number.exponent + leading_place;
    if (exponent >= -3 && exponent < 7) {
        return size + write_fixed(out + size, number.digits, -number.exponent);
    }
    size += write_fixed(out + size, number.digits, leading_place);
    out[size++] = 'E';
    return size + number_write_integer(out + size, exponent);
}

static size_t write_special(char *out, double value) {
    Str infinity = value < 0 ? STR("-Infinity") : STR("Infinity");
    Str text = isnan(value) ? STR("NaN") : infinity;
    memcpy(out, text.data, text.size);
    return text.size;
}

size_t number_write_double(char *out, double value) {
    return isfinite(value) ? write_finite(out, signbit(value), number_double_digits(value)) : write_special(out, value);
}

size_t number_write_float(char *out, float value) {
    return isfinite(value) ? write_finite(out, signbit(value), number_float_digits(value)) : write_special(out, value);
}
