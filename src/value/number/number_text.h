/* number_text.h: integers, floating-point numbers and booleans to and from text, as Spark on Java 17 has them.
 * The parsers are those of ANSI casts: they allow blanks around the text, and store nothing when they return false. */
#pragma once

#include "base/text/buffer.h"

/* Room for any number that is written here, with no NUL. */
enum { NUMBER_TEXT_SIZE = 56 };

/* Each writes at `out`, where it may use all of NUMBER_TEXT_SIZE, and returns the size. */
size_t number_write_integer(char *out, int64_t value);
size_t number_write_wide(char *out, UInt128 value);
/* `unscaled` / 10^`scale`, with every digit of the scale and no exponent: "-0.50". */
size_t number_write_decimal(char *out, Int128 unscaled, int scale);
size_t number_write_double(char *out, double value);
size_t number_write_float(char *out, float value);

/* Appends `value` with zeroes before it, up to `width` digits. */
void number_append_padded(Buffer *out, uint64_t value, size_t width);

/* The digits that Java prints for a finite number, without its sign: `digits` * 10^`exponent`. */
typedef struct NumberDigits {
    uint64_t digits;
    int exponent;
} NumberDigits;

NumberDigits number_double_digits(double value);
NumberDigits number_float_digits(float value);

/* The floating-point number that is nearest to `digits` * 10^`exponent`. */
double number_nearest_double(UInt128 digits, int exponent);
float number_nearest_float(UInt128 digits, int exponent);

/* Drops what Spark's casts skip at both ends: bytes up to 0x20, and 0x7f. */
static inline Str number_trim(Str text) {
    while (text.size && ((unsigned char)text.data[0] <= ' ' || text.data[0] == 0x7f)) {
        text = str_slice(text, 1, text.size);
    }
    while (text.size && ((unsigned char)text.data[text.size - 1] <= ' ' || text.data[text.size - 1] == 0x7f)) {
        text.size--;
    }
    return text;
}

/* "[+-]whole[.fraction][e[+-]exponent]suffix", with at least one digit before the exponent. */
typedef struct NumberParts {
    bool negative;
    Str whole;
    Str fraction;
    int64_t exponent; /* clamped to within 2^40 of zero */
    Str suffix;
    uint64_t wrapped_digits; /* the whole and the fraction as one integer, exact for up to 19 digits */
} NumberParts;

MUST_USE bool number_split(Str text, NumberParts *parts);
/* A digit of the whole followed by the fraction, or 0 outside them. */
int number_digit_at(const NumberParts *parts, int64_t at);

MUST_USE bool number_parse_integer(Str text, int64_t *value);
/* As legacy casts read an integer: a fraction may follow, and is dropped. */
MUST_USE bool number_parse_truncated(Str text, int64_t *value);
MUST_USE bool number_parse_double(Str text, double *value);
MUST_USE bool number_parse_float(Str text, float *value);
MUST_USE bool number_parse_boolean(Str text, bool *value);
