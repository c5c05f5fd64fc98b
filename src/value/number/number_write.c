/* number_write.c: integers and floating-point numbers as text. */
#include "value/number/decimal.h"
#include "value/number/number_text.h"

#include <math.h>

static size_t count_digits(uint64_t value) {
    /* 1233 / 4096 is just above log10(2). */
    size_t guess = (size_t)(64 - __builtin_clzll(value | 1)) * 1233 >> 12;
    return guess + ((value | 1) >= (UInt128)decimal_powers[guess]);
}

/* Writes the last `count` digits of `value`. */
static void write_digits(char *out, uint64_t value, size_t count) {
    for (; count >= 2; count -= 2, value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        out[count - 2] = (char)('0' + pair / 10);
        out[count - 1] = (char)('0' + pair % 10);
    }
    if (count) {
        out[0] = (char)('0' + value % 10);
    }
}

static size_t write_unsigned(char *out, uint64_t value) {
    size_t count = count_digits(value);
    write_digits(out, value, count);
    return count;
}

size_t number_write_integer(char *out, int64_t value) {
    size_t sign = value < 0;
    out[0] = '-';
    return sign + write_unsigned(out + sign, sign ? -(uint64_t)value : (uint64_t)value);
}

size_t number_write_wide(char *out, UInt128 value) {
    if (!(value >> 64)) {
        return write_unsigned(out, (uint64_t)value);
    }
    uint64_t group = (uint64_t)decimal_powers_64[DECIMAL_MAX_PRECISION_64];
    size_t size = number_write_wide(out, value / group);
    write_digits(out + size, (uint64_t)(value % group), DECIMAL_MAX_PRECISION_64);
    return size + DECIMAL_MAX_PRECISION_64;
}

void number_append_padded(Buffer *out, uint64_t value, size_t width) {
    size_t count = count_digits(value);
    count = MAX(count, width);
    write_digits(buffer_extend(out, count), value, count);
}

/* Writes `digits` / 10^`places` with at least one digit on each side of the point. */
static size_t write_fixed(char *out, uint64_t digits, int places) {
    if (places <= 0) {
        digits *= (uint64_t)decimal_powers[1 - places];
        places = 1;
    }
    bool all_fraction = places > DECIMAL_MAX_PRECISION_64;
    size_t size = write_unsigned(out, all_fraction ? 0 : digits / (uint64_t)decimal_powers_64[places]);
    out[size++] = '.';
    write_digits(out + size, digits, (size_t)places);
    return size + (size_t)places;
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
