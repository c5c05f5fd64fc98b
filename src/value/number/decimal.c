/* decimal.c: exact decimal arithmetic, with a 256-bit path for what does not fit 128 bits on the way. */
#include "value/number/decimal.h"

#include "value/number/lanes.h"
#include "value/number/number_text.h"
#include "value/number/wide_integer.h"

#define TEN_18 INT64_C(1000000000000000000)
#define POWERS_BELOW_18(one)                                                                                           \
    (one), (one)*10, (one)*100, (one)*1000, (one)*10000, (one)*100000, (one)*1000000, (one)*10000000, (one)*100000000, \
        (one)*1000000000, (one)*10000000000, (one)*100000000000, (one)*1000000000000, (one)*10000000000000,            \
        (one)*100000000000000, (one)*1000000000000000, (one)*10000000000000000, (one)*100000000000000000
#define TEN_36 ((Int128)TEN_18 * TEN_18)

const int64_t decimal_powers_64[] = {POWERS_BELOW_18(INT64_C(1)), TEN_18};
const Int128 decimal_powers[] = {POWERS_BELOW_18((Int128)1), POWERS_BELOW_18((Int128)TEN_18), TEN_36, TEN_36 * 10,
                                 TEN_36 * 100};

static Wide wide_at_scale(Decimal value, int scale) {
    return wide_product(wide_magnitude(value.unscaled), decimal_powers[scale - value.scale]);
}

static bool wide_less(Wide a, Wide b) { return a.high != b.high ? a.high < b.high : a.low < b.low; }
static Wide wide_subtract(Wide a, Wide b) {
    return (Wide){.high = a.high - b.high - (a.low < b.low), .low = a.low - b.low};
}

/* Multiplies by 10^exponent. False if that leaves 256 bits. */
static bool wide_scale_up(Wide *value, int exponent) {
    for (; exponent > 0; exponent -= DECIMAL_MAX_PRECISION) {
        UInt128 factor = decimal_powers[MIN(exponent, DECIMAL_MAX_PRECISION)];
        Wide product = wide_product(value->low, factor);
        UInt128 carried;
        if (__builtin_mul_overflow(value->high, factor, &carried) ||
            __builtin_add_overflow(product.high, carried, &product.high)) {
            return false;
        }
        *value = product;
    }
    return true;
}

/* One step of long division: (`*remainder` * 2^64 + `next`) / `divisor`, whose top bit is set. */
static uint64_t divide_step(UInt128 *remainder, uint64_t next, UInt128 divisor) {
    UInt128 guess = *remainder / (uint64_t)(divisor >> 64);
    uint64_t digit = (uint64_t)MIN(guess, UINT64_MAX);
    Wide dividend = {.high = *remainder >> 64, .low = *remainder << 64 | next};
    Wide product = wide_product(divisor, digit);
    /* The guess is at most two too high. */
    for (; wide_less(dividend, product); digit--) {
        product = wide_subtract(product, (Wide){.high = 0, .low = divisor});
    }
    *remainder = dividend.low - product.low;
    return digit;
}

/* Each step is one division of the processor's. */
static Wide wide_divide_by_word(Wide dividend, uint64_t divisor, UInt128 *remainder) {
    UInt128 high = dividend.high < divisor ? 0 : dividend.high / divisor;
    UInt128 part = (dividend.high - high * divisor) << 64 | dividend.low >> 64;
    uint64_t upper = (uint64_t)(part / divisor);
    part = (UInt128)((uint64_t)part - upper * divisor) << 64 | (uint64_t)dividend.low;
    uint64_t lower = (uint64_t)(part / divisor);
    *remainder = (uint64_t)part - lower * divisor;
    return (Wide){.high = high, .low = (UInt128)upper << 64 | lower};
}

static Wide wide_divide(Wide dividend, UInt128 divisor, UInt128 *remainder) {
    if (!dividend.high) {
        UInt128 quotient = dividend.low / divisor;
        *remainder = dividend.low - quotient * divisor;
        return (Wide){.high = 0, .low = quotient};
    }
    if (!(divisor >> 64)) {
        return wide_divide_by_word(dividend, (uint64_t)divisor, remainder);
    }
    int shift = wide_leading_zeroes(divisor);
    UInt128 rest = (dividend.high % divisor) << shift | dividend.low >> 1 >> (127 - shift);
    UInt128 low = dividend.low << shift;
    UInt128 upper = divide_step(&rest, (uint64_t)(low >> 64), divisor << shift);
    UInt128 lower = divide_step(&rest, (uint64_t)low, divisor << shift);
    *remainder = rest >> shift;
    return (Wide){.high = dividend.high / divisor, .low = upper << 64 | lower};
}

static Wide wide_divide_half_up(Wide dividend, UInt128 divisor) {
    UInt128 remainder;
    Wide quotient = wide_divide(dividend, divisor, &remainder);
    return wide_add(quotient, (Wide){.high = 0, .low = remainder >= divisor - remainder});
}

TenPower decimal_ten_power(int exponent) {
    ASSERT(exponent >= 1 && exponent <= DECIMAL_MAX_PRECISION);
    UInt128 fives = (UInt128)decimal_powers[exponent] >> exponent, ignored;
    int shift = 127 - wide_leading_zeroes(fives);
    Wide quotient = wide_divide((Wide){.high = (UInt128)1 << shift, .low = 0}, fives, &ignored);
    return (TenPower){.exponent = exponent, .reciprocal = quotient.low + 1, .shift = shift};
}

/* Rounds ±`value` / 10^`scale` to `type`. */
static bool wide_to_type(Wide value, bool negative, int scale, const Type *type, Int128 *result) {
    int dropped = scale - type->scale;
    for (; dropped > DECIMAL_MAX_PRECISION; dropped -= DECIMAL_MAX_PRECISION) {
        UInt128 ignored;
        value = wide_divide(value, decimal_powers[DECIMAL_MAX_PRECISION], &ignored);
    }
    if (dropped > 0) {
        value = wide_divide_half_up(value, decimal_powers[dropped]);
    } else if (!wide_scale_up(&value, -dropped)) {
        return false;
    }
    if (value.high || value.low >= (UInt128)decimal_powers[type->precision]) {
        return false;
    }
    *result = negative ? -(Int128)value.low : (Int128)value.low;
    return true;
}

int decimal_digits(Int128 unscaled) {
    int digits = 1;
    while (digits <= DECIMAL_MAX_PRECISION && !decimal_fits(unscaled, digits)) {
        digits++;
    }
    return digits;
}

static bool rounds_away(UInt128 quotient, UInt128 remainder, UInt128 divisor, bool negative, Rounding rounding) {
    switch (rounding) {
    case ROUND_HALF_UP: return remainder >= divisor - remainder;
    case ROUND_HALF_EVEN: return remainder + (quotient & 1) > divisor - remainder;
    case ROUND_FLOOR: return remainder && negative;
    case ROUND_CEILING: return remainder && !negative;
    case ROUND_DOWN: break;
    }
    return false;
}

Int128 decimal_round_quotient(Int128 dividend, Int128 divisor, Rounding rounding) {
    ASSERT(divisor != 0);
    bool negative = (dividend < 0) != (divisor < 0);
    UInt128 top = wide_magnitude(dividend);
    UInt128 bottom = wide_magnitude(divisor);
    UInt128 quotient = (top | bottom) >> 64 ? top / bottom : (uint64_t)top / (uint64_t)bottom;
    quotient += rounds_away(quotient, top - quotient * bottom, bottom, negative, rounding);
    return (Int128)(negative ? -quotient : quotient);
}

int decimal_compare(Decimal a, Decimal b) {
    if ((a.unscaled < 0) != (b.unscaled < 0)) {
        return a.unscaled < 0 ? -1 : 1;
    }
    Wide left = wide_at_scale(a, MAX(a.scale, b.scale));
    Wide right = wide_at_scale(b, MAX(a.scale, b.scale));
    int order = wide_less(right, left) - wide_less(left, right);
    return a.unscaled < 0 ? -order : order;
}

bool decimal_rescale(Decimal value, const Type *type, Int128 *result) {
    Int128 scaled;
    if (type->scale < value.scale) {
        scaled = decimal_round_quotient(value.unscaled, decimal_powers[value.scale - type->scale], ROUND_HALF_UP);
    } else if (__builtin_mul_overflow(value.unscaled, decimal_powers[type->scale - value.scale], &scaled)) {
        return false;
    }
    if (!decimal_fits(scaled, type->precision)) {
        return false;
    }
    *result = scaled;
    return true;
}

bool decimal_add(Decimal a, Decimal b, const Type *type, Int128 *result) {
    int scale = MAX(a.scale, b.scale);
    Wide left = wide_at_scale(a, scale);
    Wide right = wide_at_scale(b, scale);
    if ((a.unscaled < 0) == (b.unscaled < 0)) {
        return wide_to_type(wide_add(left, right), a.unscaled < 0, scale, type, result);
    }
    if (wide_less(left, right)) {
        return wide_to_type(wide_subtract(right, left), b.unscaled < 0, scale, type, result);
    }
    return wide_to_type(wide_subtract(left, right), a.unscaled < 0, scale, type, result);
}

bool decimal_subtract(Decimal a, Decimal b, const Type *type, Int128 *result) {
    return decimal_add(a, (Decimal){.unscaled = -b.unscaled, .scale = b.scale}, type, result);
}

static bool signs_differ(Decimal a, Decimal b) { return (a.unscaled < 0) != (b.unscaled < 0); }

bool decimal_multiply(Decimal a, Decimal b, const Type *type, Int128 *result) {
    Wide product = wide_product(wide_magnitude(a.unscaled), wide_magnitude(b.unscaled));
    return wide_to_type(product, signs_differ(a, b), a.scale + b.scale, type, result);
}

bool decimal_divide(Decimal a, Decimal b, const Type *type, Int128 *result) {
    ASSERT(b.unscaled != 0);
    int exponent = type->scale + b.scale - a.scale;
    Wide dividend = {.high = 0, .low = wide_magnitude(a.unscaled)};
    if (exponent < 0) {
        /* Digits of the quotient will be dropped, and the first of those alone decides the rounding. */
        Wide quotient = {.high = 0, .low = dividend.low / wide_magnitude(b.unscaled)};
        return wide_to_type(quotient, signs_differ(a, b), a.scale - b.scale, type, result);
    }
    /* A dividend past 256 bits has a quotient past 38 digits. */
    return wide_scale_up(&dividend, exponent) && wide_to_type(wide_divide_half_up(dividend, wide_magnitude(b.unscaled)),
                                                              signs_differ(a, b), type->scale, type, result);
}

/* Divides the magnitudes at the larger of their scales, which is also the remainder's. */
static Wide divide_whole(Decimal a, Decimal b, UInt128 *remainder) {
    Wide dividend = wide_at_scale(a, MAX(a.scale, b.scale));
    Wide divisor = wide_at_scale(b, MAX(a.scale, b.scale));
    if (divisor.high) {
        /* Only one side was scaled up, so the dividend is the smaller. */
        *remainder = dividend.low;
        return (Wide){.high = 0, .low = 0};
    }
    return wide_divide(dividend, divisor.low, remainder);
}

bool decimal_remainder(Decimal a, Decimal b, const Type *type, Int128 *result) {
    ASSERT(b.unscaled != 0);
    Wide remainder = {.high = 0, .low = 0};
    divide_whole(a, b, &remainder.low);
    return wide_to_type(remainder, a.unscaled < 0, MAX(a.scale, b.scale), type, result);
}

bool decimal_quotient(Decimal a, Decimal b, Int128 *result) {
    ASSERT(b.unscaled != 0);
    UInt128 remainder;
    Wide quotient = divide_whole(a, b, &remainder);
    return wide_to_type(quotient, signs_differ(a, b), 0, type_decimal(DECIMAL_MAX_PRECISION, 0), result);
}

double decimal_to_double(Decimal value) {
    double size = number_nearest_double(wide_magnitude(value.unscaled), -value.scale);
    return value.unscaled < 0 ? -size : size;
}

float decimal_to_float(Decimal value) {
    float size = number_nearest_float(wide_magnitude(value.unscaled), -value.scale);
    return value.unscaled < 0 ? -size : size;
}

bool decimal_from_double(double value, const Type *type, Int128 *result) {
    if (!__builtin_isfinite(value)) {
        return false;
    }
    if (type->scale <= DECIMAL_MAX_PRECISION_64) {
        double scaled = value * (double)decimal_powers_64[type->scale];
        if (lane_rounds_as_printed(scaled) && decimal_fits(lane_to_integer(scaled), type->precision)) {
            *result = lane_to_integer(scaled);
            return true;
        }
    }
    NumberDigits printed = number_double_digits(value);
    return wide_to_type((Wide){.high = 0, .low = printed.digits}, value < 0, -printed.exponent, type, result);
}
