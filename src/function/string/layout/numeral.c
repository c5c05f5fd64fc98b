/* numeral.c: taking a number's digits, rounding them and writing them. */
#include "function/string/layout/numeral.h"

#include <math.h>

static void drop_trailing_zeroes(Numeral *numeral) {
    while (numeral->count && numeral->digits[numeral->count - 1] == '0') {
        numeral->count--;
    }
    numeral->point = numeral->count ? numeral->point : 0;
}

Numeral numeral_of(const Vector *numbers, size_t row) {
    Numeral numeral;
    UInt128 size;
    int exponent;
    if (type_is_floating(numbers->type)) {
        double value = vector_double_at(numbers, row);
        NumberDigits digits = value == 0 ? (NumberDigits){0} : number_double_digits(value);
        size = digits.digits;
        exponent = digits.exponent;
        numeral.negative = signbit(value);
    } else {
        Int128 value = vector_integer_at(numbers, row);
        size = (UInt128)(value < 0 ? -value : value);
        exponent = -numbers->type->scale;
        numeral.negative = value < 0;
    }
    numeral.count = (int)number_write_wide(numeral.digits, size);
    numeral.point = numeral.count + exponent;
    drop_trailing_zeroes(&numeral);
    return numeral;
}

void numeral_round(Numeral *numeral, int64_t kept, bool tie_goes_up) {
    if (kept >= numeral->count) {
        return;
    }
    bool up = numeral_is_tie(numeral, kept) ? tie_goes_up : numeral_digit(numeral, kept) >= '5';
    numeral->count = (int)MAX(kept, 0);
    while (up && numeral->count && numeral->digits[numeral->count - 1] == '9') {
        numeral->count--;
    }
    if (up && numeral->count) {
        numeral->digits[numeral->count - 1]++;
    } else if (up) {
        numeral->digits[numeral->count++] = '1';
        numeral->point++;
    }
    drop_trailing_zeroes(numeral);
}

void numeral_append(Buffer *out, const Numeral *numeral, int64_t first, int64_t end, int group) {
    if (end <= first) {
        return;
    }
    int64_t count = end - first, commas = group ? (count - 1) / group : 0;
    int64_t until_comma = count - commas * group;
    char *next = buffer_extend(out, (size_t)(count + commas));
    for (int64_t place = first; place < end; place++, until_comma--) {
        if (!until_comma) {
            *next++ = ',';
            until_comma = group;
        }
        *next++ = numeral_digit(numeral, place);
    }
}
