/* decimal_text.c: decimals to and from text. */
#include "value/number/decimal.h"
#include "value/number/digit_words.h"
#include "value/number/number_text.h"

void decimal_format(Buffer *out, Decimal value) {
    char text[NUMBER_TEXT_SIZE];
    buffer_append_bytes(out, text, number_write_decimal(text, value.unscaled, value.scale));
}

void decimal_format_scientific(Buffer *out, Decimal value) {
    int leading_place = decimal_digits(value.unscaled) - 1;
    int exponent = leading_place - value.scale;
    if (exponent >= -6) {
        decimal_format(out, value);
        return;
    }
    decimal_format(out, (Decimal){.unscaled = value.unscaled, .scale = leading_place});
    buffer_format(out, "E%d", exponent);
}

static UInt128 append_digits(UInt128 number, Str digits) {
    size_t at = 0;
    for (; at + 8 <= digits.size; at += 8) {
        number = number * DIGIT_WORD_BOUND + digits_to_number(digits_load(digits.data + at) ^ DIGIT_ZEROES);
    }
    uint64_t rest = 0;
    for (; at < digits.size; at++) {
        rest = rest * 10 + (uint64_t)(digits.data[at] - '0');
    }
    return number * (uint64_t)decimal_powers_64[digits.size % 8] + rest;
}

/* The common case, with no exponent and no rounding to do. */
static bool parse_short(const NumberParts *parts, const Type *type, Int128 *unscaled) {
    if (parts->exponent || parts->fraction.size > type->scale ||
        parts->whole.size + type->scale > DECIMAL_MAX_PRECISION) {
        return false;
    }
    UInt128 digits = parts->whole.size + parts->fraction.size <= DECIMAL_MAX_PRECISION_64
                         ? parts->wrapped_digits
                         : append_digits(append_digits(0, parts->whole), parts->fraction);
    *unscaled = (Int128)digits * decimal_powers[type->scale - parts->fraction.size];
    return true;
}

static DecimalParse parse_long(const NumberParts *parts, const Type *type, Int128 *unscaled) {
    int64_t count = (int64_t)(parts->whole.size + parts->fraction.size);
    int64_t first = 0;
    while (first < count && !number_digit_at(parts, first)) {
        first++;
    }
    int64_t point = (int64_t)parts->whole.size + parts->exponent;
    if (point - MIN(first, count - 1) > DECIMAL_MAX_PRECISION) {
        return DECIMAL_TOO_MANY_DIGITS;
    }
    int64_t end = point + type->scale;
    if (first < count && end - first > type->precision) {
        return DECIMAL_OVERFLOW;
    }
    *unscaled = 0;
    for (int64_t at = first; at < end; at++) {
        *unscaled = *unscaled * 10 + number_digit_at(parts, at);
    }
    *unscaled += number_digit_at(parts, end) >= 5;
    return DECIMAL_PARSED;
}

DecimalParse decimal_parse(Str text, const Type *type, Int128 *result) {
    NumberParts parts;
    if (!number_split(text, &parts) || parts.suffix.size) {
        return DECIMAL_MALFORMED;
    }
    Int128 unscaled;
    DecimalParse outcome = parse_short(&parts, type, &unscaled) ? DECIMAL_PARSED : parse_long(&parts, type, &unscaled);
    if (outcome != DECIMAL_PARSED) {
        return outcome;
    }
    if (!decimal_fits(unscaled, type->precision)) {
        return DECIMAL_OVERFLOW;
    }
    *result = parts.negative ? -unscaled : unscaled;
    return DECIMAL_PARSED;
}
