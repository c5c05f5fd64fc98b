/* powers.h: pow, cbrt and hypot. See parts.h. */
#pragma once

#include "function/math/elementary/exponentials.h"

/* (x - centre) / (x + centre). `rounded` is the plain quotient. */
static ALWAYS_INLINE SplitDouble log_argument(double x, double centre, double *rounded) {
    double reciprocal = 1 / (x + centre);
    *rounded = (x - centre) * reciprocal;
    double head = upper_half(*rounded);
    double sum_head = upper_half(upper_half(x) + centre);
    double sum_tail = x - (sum_head - centre);
    return (SplitDouble){.head = head, .tail = reciprocal * ((x - centre - head * sum_head) - head * sum_tail)};
}

static ALWAYS_INLINE SplitDouble precise_log2(double x) {
    BinaryParts parts = take_apart(x);
    bool halved = parts.mantissa >= 0x1.bb67ap0;
    double mantissa = parts.mantissa * lane_choose(halved, 0.5, 1), twos = parts.twos + lane_choose(halved, 1, 0);
    bool upper = mantissa >= 0x1.3988fp0;
    SplitDouble centre_log = {.head = lane_choose(upper, 5.84962487220764160156e-01, 0),
                              .tail = lane_choose(upper, 1.35003920212974897128e-08, 0)};
    double s;
    SplitDouble ratio = log_argument(mantissa, lane_choose(upper, 1.5, 1), &s);

    /* The logarithm is (2 / (3 ln 2)) s (3 + s^2 + series). */
    double series =
        s * s * (s * s) *
            POLYNOMIAL(s * s, 5.99999999999994648725e-01, 4.28571428578550184252e-01, 3.33333329818377432918e-01,
                       2.72728123808534006489e-01, 2.30660745775561754067e-01, 2.06975017800338417784e-01) +
        ratio.tail * (ratio.head + s);
    double square = ratio.head * ratio.head;
    double factor_head = upper_half(3 + square + series);
    double factor_tail = series - ((factor_head - 3) - square);
    SplitDouble product = {.head = ratio.head * factor_head, .tail = ratio.tail * factor_head + factor_tail * s};
    double head = upper_half(product.head + product.tail);
    double tail = product.tail - (head - product.head);
    SplitDouble scaled = {.head = 9.61796700954437255859e-01 * head,
                          .tail =
                              -7.02846165095275826516e-09 * head + tail * 9.61796693925975554329e-01 + centre_log.tail};
    double total = upper_half(scaled.head + scaled.tail + centre_log.head + twos);
    return (SplitDouble){.head = total, .tail = scaled.tail - (((total - twos) - centre_log.head) - scaled.head)};
}

static ALWAYS_INLINE double precise_exp2(SplitDouble x) {
    double leading = upper_half(x.head + x.tail);
    double twos = lane_choose(fabs(leading) > 0.5, trunc(leading + copysign(0.5, leading)), 0);
    x.head -= twos;
    double head = upper_half(x.head + x.tail);
    SplitDouble natural = {.head = head * 6.93147182464599609375e-01,
                           .tail = (x.tail - (head - x.head)) * 6.93147180559945286227e-01 +
                                   head * -1.90465429995776804525e-09};
    double r = natural.head + natural.tail;
    double lost = natural.tail - (r - natural.head);
    double c = exp_correction(r);
    double result = times_power_of_two(1 - ((r * c / (c - 2) - (lost + r * lost)) - r), twos);
    return lane_choose(leading > 1100, INFINITY, lane_choose(leading < -1100, 0, result));
}

/* Whether the power is a real number that is not decided by a zero, an infinity or a huge exponent. */
static ALWAYS_INLINE bool pow_is_ordinary(double base, double exponent) {
    return (fabs(base) < INFINITY) & (fabs(exponent) <= 0x1p31) &
           ((base > 0) | ((base < 0) & (exponent == trunc(exponent))));
}

static ALWAYS_INLINE double pow_from_log2(SplitDouble logarithm, double exponent) {
    double head = upper_half(exponent);
    return precise_exp2((SplitDouble){.head = head * logarithm.head,
                                      .tail = (exponent - head) * logarithm.head + exponent * logarithm.tail});
}

/* For arguments that pow_is_ordinary, and an exponent that is not pow_is_simple. `logarithm` is the precise_log2 of the
 * base's size. */
static ALWAYS_INLINE double strict_pow_ordinary(double base, SplitDouble logarithm, double exponent) {
    uint64_t odd = (uint64_t)lane_to_integer(exponent) << 63;
    return lane_from_bits(lane_bits(pow_from_log2(logarithm, exponent)) | (lane_bits(base) & odd));
}

/* The logarithm of 1 + t for a t within 2^-20, the only base that a huge exponent leaves finite and not zero. */
static inline SplitDouble log2_near_one(double t) {
    double rest = t * t * (0.5 - t * (0.3333333333333333333333 - t * 0.25));
    SplitDouble sum = {.head = 1.44269502162933349609 * t, .tail = t * 1.92596299112661746887e-08 - rest * M_LOG2E};
    double head = upper_half(sum.head + sum.tail);
    return (SplitDouble){.head = head, .tail = sum.tail - (head - sum.head)};
}

static ALWAYS_INLINE bool pow_is_simple(double exponent) {
    return (exponent == 2) | (fabs(exponent) == 1) | (exponent == 0.5);
}

/* For a base that pow_is_ordinary. */
static ALWAYS_INLINE double strict_pow_simple(double base, double exponent) {
    double result = lane_choose(exponent == 2, base * base, base);
    return lane_choose(exponent == 0.5, sqrt(base), lane_choose(exponent == -1, 1 / base, result));
}

/* For any arguments, one pair at a time. */
static inline double strict_pow(double base, double exponent) {
    if (pow_is_ordinary(base, exponent)) {
        return pow_is_simple(exponent) ? strict_pow_simple(base, exponent)
                                       : strict_pow_ordinary(base, precise_log2(fabs(base)), exponent);
    }
    if (isnan(exponent) || (isinf(exponent) && fabs(base) == 1)) {
        return NAN;
    }
    double rough = pow(base, exponent);
    return isnormal(rough) && fabs(exponent) > 0x1p31
               ? copysign(pow_from_log2(log2_near_one(fabs(base) - 1), exponent), rough)
               : rough;
}

/* A guess from the exponent, a rational step to 23 bits, and one step of Newton's method. */
static ALWAYS_INLINE double strict_cbrt(double x) {
    /* A subnormal number is first scaled by 2^54, and its estimate back by the root of that. */
    double size = fabs(x);
    uint64_t upper = lane_bits(size * lane_choose(size < DBL_MIN, 0x1p54, 1)) >> 32;
    uint64_t third = upper * 0xaaaaaaab >> 33;
    double root = lane_from_bits((third + 715094163) << 32) * lane_choose(size < DBL_MIN, 0x1p-18, 1);

    double ratio = 19.0 / 35 + root * root / size * root;
    root *= 5.0 / 14 + 45.0 / 28 / (ratio + 99.0 / 70 - 864.0 / 1225 / ratio);
    double guess = lane_from_bits(((lane_bits(root) >> 32) + 1) << 32), quotient = size / (guess * guess);
    double result = copysign(guess + guess * ((quotient - guess) / (guess + guess + quotient)), x);
    return lane_choose((size > 0) & (size < INFINITY), result, x);
}

static ALWAYS_INLINE double strict_hypot(double x, double y) {
    double large = lane_choose(fabs(x) > fabs(y), fabs(x), fabs(y));
    double small = lane_choose(fabs(x) > fabs(y), fabs(y), fabs(x));
    double scale = lane_choose(large > 0x1p500, 0x1p-600, lane_choose(small < 0x1p-500, 0x1p600, 1));
    double unscale = lane_choose(large > 0x1p500, 0x1p600, lane_choose(small < 0x1p-500, 0x1p-600, 1));
    double a = large * scale, b = small * scale, gap = a - b;

    /* The sum of the squares is a^2 + b^2 where they are far apart, and else 2 a b + (a - b)^2. */
    double kept = lane_choose(small < DBL_MIN, 0, 1); /* beside a subnormal number, nothing is split */
    double a_head = kept * upper_half(a), a_tail = a - a_head, b_head = kept * upper_half(b);
    double apart = a_head * a_head + (b * b + a_tail * (a + a_head));
    double close = 2 * a_head * b_head + (gap * gap + (2 * a_head * (b - b_head) + 2 * a_tail * b));
    double result = sqrt(lane_choose(gap > b, apart, close)) * unscale;
    result = lane_choose(large * 0x1p-60 >= small, large, result);
    return lane_choose((fabs(x) == INFINITY) | (fabs(y) == INFINITY), INFINITY, result);
}
