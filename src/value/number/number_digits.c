/* number_digits.c: the decimal digits that Java 17 prints for a floating-point number.
 *
 * They are usually the shortest that read back as the same number, but not always: 2e23 is 1.9999999999999998E23.
 * Spark's casts to STRING and DECIMAL, and its round(), all show those digits, so a modern shortest-digits method
 * would give other answers. This is Steele and White's method, with Java's choices: the number is `rest` / `unit`,
 * and digits are taken off it until what is left lies within `margin`, half the gap between neighbouring numbers.
 * Where none of Java's peculiarities can arise, one product finds the same digits at once. */
#include "value/number/decimal.h"
#include "value/number/lanes.h"
#include "value/number/number_text.h"
#include "value/number/ten_powers.h"

#include <math.h>

/* `mantissa` * 2^`exponent`, where the mantissa has `precision` bits, the first of them set. */
typedef struct Binary {
    uint64_t mantissa;
    int exponent;
    int precision;
} Binary;

/* A number as `factor` * 5^`fives` * 2^`twos`. */
typedef struct Factors {
    uint64_t factor;
    int fives;
    int twos;
} Factors;

enum { BIG_LIMBS = 20 };

/* A natural number. All those of one conversion use the same count of limbs. */
typedef struct Big {
    uint64_t limbs[BIG_LIMBS];
} Big;

typedef struct DigitGenerator {
    int bits; /* 32, 64 or 128 for the small form, else 0 */
    Int128 rest, unit, margin;
    size_t limb_count;
    Big big_rest, big_unit, big_margin;
    /* After a digit: whether stopping here, and whether rounding up here, reads back as the number. */
    bool can_stop;
    bool can_round_up;
} DigitGenerator;

static void big_multiply(Big *big, size_t count, uint64_t factor) {
    UInt128 carry = 0;
    for (size_t at = 0; at < count; at++) {
        carry += (UInt128)big->limbs[at] * factor;
        big->limbs[at] = (uint64_t)carry;
        carry >>= 64;
    }
}

static Big big_from(Factors number, size_t count) {
    Big big = {.limbs = {0}};
    big.limbs[number.twos / 64] = number.factor;
    big_multiply(&big, count, (uint64_t)1 << (number.twos % 64));
    for (int left = number.fives; left > 0; left -= DECIMAL_MAX_PRECISION_64) {
        int step = MIN(left, DECIMAL_MAX_PRECISION_64);
        big_multiply(&big, count, (uint64_t)decimal_powers_64[step] >> step);
    }
    return big;
}

static int big_compare(const Big *a, const Big *b, size_t count) {
    while (count--) {
        if (a->limbs[count] != b->limbs[count]) {
            return a->limbs[count] < b->limbs[count] ? -1 : 1;
        }
    }
    return 0;
}

static void big_subtract(Big *a, const Big *b, size_t count) {
    Int128 borrow = 0;
    for (size_t at = 0; at < count; at++) {
        borrow += (Int128)a->limbs[at] - b->limbs[at];
        a->limbs[at] = (uint64_t)borrow;
        borrow >>= 64;
    }
}

/* How far the rest is from the next higher digit. */
static Big big_shortfall(const DigitGenerator *generator) {
    Big shortfall = generator->big_unit;
    big_multiply(&shortfall, generator->limb_count, 10);
    big_subtract(&shortfall, &generator->big_rest, generator->limb_count);
    return shortfall;
}

static unsigned next_big_digit(DigitGenerator *generator) {
    size_t count = generator->limb_count;
    unsigned digit = 0;
    for (; big_compare(&generator->big_rest, &generator->big_unit, count) >= 0; digit++) {
        big_subtract(&generator->big_rest, &generator->big_unit, count);
    }
    big_multiply(&generator->big_rest, count, 10);
    big_multiply(&generator->big_margin, count, 10);
    Big shortfall = big_shortfall(generator);
    generator->can_stop = big_compare(&generator->big_rest, &generator->big_margin, count) < 0;
    generator->can_round_up = big_compare(&shortfall, &generator->big_margin, count) <= 0;
    return digit;
}

/* Java uses an int or a long where the numbers start that small, and its overflows there decide some last digits. */
static Int128 wrap(Int128 value, int bits) {
    if (bits == 32) {
        return (int32_t)value;
    }
    return bits == 64 ? (int64_t)value : value;
}

static unsigned next_digit(DigitGenerator *generator) {
    int bits = generator->bits;
    if (!bits) {
        return next_big_digit(generator);
    }
    unsigned digit = (unsigned)(bits <= 64 ? (uint64_t)generator->rest / (uint64_t)generator->unit
                                           : (UInt128)generator->rest / (UInt128)generator->unit);
    generator->rest = 10 * (generator->rest - digit * generator->unit);
    generator->margin = wrap(10 * generator->margin, bits);
    Int128 reach = wrap(generator->rest + generator->margin, bits) + (bits == 128);
    generator->can_stop = generator->margin <= 0 || generator->rest < generator->margin;
    generator->can_round_up = generator->margin <= 0 || reach > 10 * generator->unit;
    return digit;
}

/* Whether the rest is below (-1), at (0) or above (1) half a digit. */
static int compare_to_half(const DigitGenerator *generator) {
    if (generator->bits) {
        return (generator->rest > 5 * generator->unit) - (generator->rest < 5 * generator->unit);
    }
    Big shortfall = big_shortfall(generator);
    return big_compare(&generator->big_rest, &shortfall, generator->limb_count);
}

static int bits_of_five_to_the(int exponent) { return exponent > 26 ? 3 * exponent : (exponent * 2378 + 1023) >> 10; }

static Int128 small_from(Factors number) {
    return (decimal_powers[number.fives] >> number.fives) * number.factor << number.twos;
}

/* Of the integers in which numbers of `bits` are worked on, or 0 where they need big ones. */
static int width_for(int bits) {
    if (bits < 32) {
        return 32;
    }
    if (bits < 64) {
        return 64;
    }
    return bits < 116 ? 128 : 0;
}

typedef struct Fraction {
    Factors rest, unit, margin;
    int bits; /* what Java reckons that the first two need */
} Fraction;

/* Scales `number` by 10^-`place`, so that its first digit is next. */
static ALWAYS_INLINE Fraction fraction_at(Binary number, int place) {
    int zeroes = __builtin_ctzll(number.mantissa);
    /* Below a power of two the gap is half as wide. Java takes that narrower margin on both sides. */
    int margin_exponent = number.exponent - 1 - (zeroes == number.precision - 1);
    int lowest = MIN(margin_exponent, place);
    Factors rest = {
        .factor = number.mantissa >> zeroes, .fives = MAX(-place, 0), .twos = number.exponent + zeroes - lowest};
    Factors unit = {.factor = 1, .fives = MAX(place, 0), .twos = place - lowest};
    Factors margin = {.factor = 1, .fives = rest.fives, .twos = margin_exponent - lowest};
    int rest_bits = number.precision - zeroes + rest.twos + bits_of_five_to_the(rest.fives);
    int unit_bits = unit.twos + 1 + bits_of_five_to_the(unit.fives + 1);
    return (Fraction){.rest = rest, .unit = unit, .margin = margin, .bits = MAX(rest_bits, unit_bits)};
}

static void generator_start(DigitGenerator *generator, Binary number, int place) {
    Fraction fraction = fraction_at(number, place);
    Factors rest = fraction.rest, unit = fraction.unit, margin = fraction.margin;
    int bits = fraction.bits;
    generator->bits = width_for(bits);
    if (generator->bits) {
        generator->rest = small_from(rest);
        generator->unit = small_from(unit);
        generator->margin = small_from(margin);
        return;
    }
    generator->limb_count = (size_t)MIN(bits / 64 + 2, BIG_LIMBS);
    generator->big_rest = big_from(rest, generator->limb_count);
    generator->big_unit = big_from(unit, generator->limb_count);
    generator->big_margin = big_from(margin, generator->limb_count);
}

/* The place of the first digit, or one more, from the tangent to the logarithm at 1.5. */
static int estimate_place(Binary number) {
    double fraction = (double)number.mantissa / (double)((uint64_t)1 << (number.precision - 1));
    int exponent = number.exponent + number.precision - 1;
    return (int)floor((fraction - 1.5) * 0.289529654 + 0.176091259 + exponent * 0.301029995663981);
}

/* Takes four digits at a time for as long as the margin is too narrow for any of them to be the last. */
static void skip_ahead(DigitGenerator *generator, NumberDigits *result) {
    enum { STRIDE = 4, FACTOR = 10000 };
    if (generator->bits != 64) {
        return;
    }
    uint64_t unit = (uint64_t)generator->unit;
    while (generator->margin > 0 && generator->margin * FACTOR < generator->unit &&
           !(generator->can_stop || generator->can_round_up)) {
        UInt128 scaled = (UInt128)generator->rest * (FACTOR / 10);
        uint64_t digits = (uint64_t)(scaled / unit), rest = 10 * ((uint64_t)scaled - digits * unit);
        uint64_t margin = (uint64_t)generator->margin * FACTOR;
        if (rest < margin || rest + margin > 10 * unit) {
            return;
        }
        generator->rest = rest;
        generator->margin = margin;
        *result = (NumberDigits){.digits = result->digits * FACTOR + digits, .exponent = result->exponent - STRIDE};
    }
}

static NEVER_INLINE NumberDigits generate(Binary number) {
    DigitGenerator generator;
    int place = estimate_place(number);
    generator_start(&generator, number, place);
    NumberDigits result = {.digits = next_digit(&generator), .exponent = place};
    int leading_place = place - (!result.digits && !generator.can_round_up);
    /* A number that will be printed with an exponent takes a second step in any case. */
    bool must_go_on = leading_place < -3 || leading_place >= 8;
    if (!must_go_on) {
        skip_ahead(&generator, &result);
    }
    for (; must_go_on || !(generator.can_stop || generator.can_round_up); must_go_on = false) {
        result = (NumberDigits){.digits = result.digits * 10 + next_digit(&generator), .exponent = result.exponent - 1};
    }
    if (generator.can_round_up) {
        result.digits += !generator.can_stop || compare_to_half(&generator) + (int)(result.digits & 1) > 0;
    }
    return result;
}

/* A whole number below 2^63 is printed in full, less the digits that are well under its precision. */
static NumberDigits round_whole(uint64_t whole, Binary number) {
    int dropped = number.exponent > 2 ? decimal_digits((Int128)1 << (number.exponent - 2)) - 1 : 0;
    uint64_t unit = (uint64_t)decimal_powers_64[dropped];
    return (NumberDigits){.digits = (whole + unit / 2) / unit, .exponent = dropped};
}

static NumberDigits without_zeroes(NumberDigits number) {
    while (number.digits % 10000 == 0) {
        number = (NumberDigits){.digits = number.digits / 10000, .exponent = number.exponent + 4};
    }
    bool has_two = number.digits % 100 == 0;
    number = (NumberDigits){.digits = has_two ? number.digits / 100 : number.digits,
                            .exponent = number.exponent + 2 * has_two};
    bool has_one = number.digits % 10 == 0;
    return (NumberDigits){.digits = has_one ? number.digits / 10 : number.digits,
                          .exponent = number.exponent + has_one};
}

/* Its margin can outgrow an int or a long that the unit nearly fills. A double from 1 to 2^53 needs 54 to 59 bits. */
static ALWAYS_INLINE bool java_may_overflow(Binary number) {
    if (number.precision == 53 && number.exponent >= -52 && number.exponent <= 0) {
        return false;
    }
    int bits = fraction_at(number, estimate_place(number)).bits;
    return bits < 64 && bits % 32 > 28;
}

static bool is_close(uint64_t a, uint64_t b) { return a - b + 4 <= 8; }

/* The number is scaled so that the gap to its neighbours is from 10 to 100. At most one multiple of 100 is then within
 * the margin, and if none is, the nearest multiple of 10 is. Gives no digits where a comparison is too close to decide,
 * and where Java would differ: at a power of two, with a single digit, and where its integers may overflow. */
static ALWAYS_INLINE NumberDigits digits_by_product(Binary number) {
    enum { POINT = 56 }; /* of the fixed-point numbers */
    const NumberDigits undecided = {.digits = 0};
    if (!(number.mantissa & (number.mantissa - 1)) || java_may_overflow(number)) {
        return undecided;
    }
    int exponent = 1 - (number.exponent * 315653 >> 20); /* that is times log10(2), rounded down */
    BinaryPower power = ten_power_in_binary(exponent);
    int shift = -(power.twos + number.exponent + POINT); /* from 65 to 68 */
    UInt128 scaled = ten_power_times(power.mantissa, number.mantissa << 8) >> (shift - POINT);
    uint64_t margin = (uint64_t)(power.mantissa >> (shift + 1)), whole = (uint64_t)(scaled >> POINT);

    uint64_t hundreds = whole / 100, below = (uint64_t)scaled - (hundreds * 100 << POINT);
    uint64_t above = ((uint64_t)100 << POINT) - below;
    uint64_t tens = whole / 10, past_ten = (uint64_t)scaled - (tens * 10 << POINT), five = (uint64_t)5 << POINT;
    if (is_close(below, margin) || is_close(above, margin)) {
        return undecided;
    }
    if (MIN(below, above) >= margin) {
        NumberDigits nearest = {.digits = tens + (past_ten > five), .exponent = 1 - exponent};
        return is_close(past_ten, five) || tens < 10 ? undecided : nearest;
    }
    NumberDigits rounder =
        without_zeroes((NumberDigits){.digits = hundreds + (above < margin), .exponent = 2 - exponent});
    return rounder.digits < 10 ? undecided : rounder;
}

static ALWAYS_INLINE NumberDigits digits_of(double size, int full_precision, int lowest_exponent) {
    if (size == 0) {
        return (NumberDigits){.digits = 0, .exponent = 0};
    }
    /* As frexp, with no call for a normal number. */
    int top = (int)(lane_bits(size) >> 52) - 1022;
    double fraction =
        isnormal(size) ? lane_from_bits((lane_bits(size) << 12 >> 12) | lane_bits(0.5)) : frexp(size, &top);
    int precision = MIN(full_precision, top - lowest_exponent);
    Binary number = {.mantissa = (uint64_t)(fraction * (double)((uint64_t)1 << precision)),
                     .exponent = top - precision,
                     .precision = precision};
    if (size < 0x1p63 && size == (double)(int64_t)size) {
        return without_zeroes(round_whole((uint64_t)size, number));
    }
    NumberDigits found = precision == full_precision ? digits_by_product(number) : (NumberDigits){.digits = 0};
    return found.digits ? found : without_zeroes(generate(number));
}

NumberDigits number_double_digits(double value) {
    double size = fabs(value);
    if (size >= 1e-3 && size < 1e9) {
        /* Prices and measurements: 15 digits or fewer that read back are the only such digits. */
        int64_t millionths = (int64_t)(size * 1e6 + 0.5);
        if ((double)millionths / 1e6 == size) {
            return without_zeroes((NumberDigits){.digits = (uint64_t)millionths, .exponent = -6});
        }
    }
    return digits_of(size, 53, -1074);
}

NumberDigits number_float_digits(float value) { return digits_of(fabsf(value), 24, -149); }
