/* exponentials.h: exp, expm1 and the hyperbolic functions, for any argument. See parts.h. */
#pragma once

#include "function/math/elementary/parts.h"

/* The power of two that leaves at most ln(2) / 2 of the exponent `x`. */
static ALWAYS_INLINE double exp_twos(double x) {
    return lane_choose(fabs(x) < 0x1.62e43p-2, 0, trunc(1.44269504088896338700 * x + copysign(0.5, x)));
}

/* The c for which exp(r) = 1 + r + r c / (2 - c), where |r| <= ln(2) / 2. */
static ALWAYS_INLINE double exp_correction(double r) {
    return r - r * r *
                   POLYNOMIAL(r * r, 1.66666666666666019037e-01, -2.77777777770155933842e-03,
                              6.61375632143793436117e-05, -1.65339022054652515390e-06, 4.13813679705723846039e-08);
}

static ALWAYS_INLINE double strict_exp(double any) {
    double x = limited(any, 750), twos = exp_twos(x);
    SplitDouble rest = {.head = x - twos * LN2_HEAD, .tail = twos * LN2_TAIL};
    double r = rest.head - rest.tail;
    double c = exp_correction(r);
    double result = times_power_of_two(1 - ((rest.tail - r * c / (2 - c)) - rest.head), twos);
    return lane_choose(fabs(x) < 0x1p-28, 1 + x, result);
}

/* 2^`twos` * (1 + r - shortfall) - 1, summed in the order that loses least for that power. */
static ALWAYS_INLINE double expm1_scaled(double r, double shortfall, double twos) {
    double unit = power_of_two(-limited(twos, 60));
    bool is_far = (twos <= -2) | (twos > 56);
    double sum = lane_choose(is_far, 1, 1 - unit) - (shortfall - r);
    sum = lane_choose((twos >= 20) & (twos <= 56), (r - (shortfall + unit)) + 1, sum);
    double result = times_power_of_two(sum, twos) - lane_choose(is_far, 1, 0);
    double doubled = lane_choose(r < -0.25, -2 * (shortfall - (r + 0.5)), 1 + 2 * (r - shortfall));
    result = lane_choose(twos == 1, doubled, result);
    return lane_choose(twos == -1, 0.5 * (r - shortfall) - 0.5, result);
}

/* The e for which expm1(r) = r + r^2 / 2 - r e, where |r| <= ln(2) / 2. */
static ALWAYS_INLINE double expm1_error(double r) {
    double half = 0.5 * r, half_square = r * half;
    double series = POLYNOMIAL(half_square, 1, -3.33333333333331316428e-02, 1.58730158725481460165e-03,
                               -7.93650757867487942473e-05, 4.00821782732936239552e-06, -2.01099218183624371326e-07);
    double t = 3 - series * half;
    return half_square * ((series - t) / (6 - r * t));
}

static ALWAYS_INLINE double expm1_near_zero(double r) { return r - (r * expm1_error(r) - r * (0.5 * r)); }

static ALWAYS_INLINE double strict_expm1(double any) {
    double x = limited(any, 750), twos = exp_twos(x);
    SplitDouble rest = {.head = x - twos * LN2_HEAD, .tail = twos * LN2_TAIL};
    double r = rest.head - rest.tail;
    double lost = (rest.head - r) - rest.tail;
    double half_square = r * (0.5 * r), error = expm1_error(r);
    double scaled = expm1_scaled(r, (r * (error - lost) - lost) - half_square, twos);
    double result = lane_choose(twos == 0, expm1_near_zero(r), scaled);
    return lane_choose(fabs(x) < 0x1p-54, x, result);
}

/* From here on, all that counts of cosh and sinh is half of e to the power of the argument. */
#define HYPERBOLIC_LIMIT 22

/* From here on the whole of that may overflow, and it is computed from its root. */
#define HYPERBOLIC_OVERFLOW 0x1.62e42p9

/* e to the power of `size`, or its root. */
static ALWAYS_INLINE double hyperbolic_power(double size) {
    return strict_exp(size * lane_choose(size < HYPERBOLIC_OVERFLOW, 1, 0.5));
}

static ALWAYS_INLINE double half_exponential(double size, double power) {
    return 0.5 * power * lane_choose(size < HYPERBOLIC_OVERFLOW, 1, power);
}

static ALWAYS_INLINE double strict_sinh(double x) {
    double size = fabs(x), t = strict_expm1(size);
    double quotient = lane_choose(size < 1, t * t, t) / (t + 1);
    double near = 0.5 * lane_choose(size < 1, 2 * t - quotient, t + quotient);
    double result = lane_choose(size < HYPERBOLIC_LIMIT, near, half_exponential(size, hyperbolic_power(size)));
    return lane_choose(size < 0x1p-28, x, copysign(result, x));
}

static ALWAYS_INLINE double strict_cosh(double x) {
    double size = fabs(x), power = hyperbolic_power(size), less_one = expm1_near_zero(size);
    bool is_small = size < 0x1.62e43p-2;
    double quotient =
        lane_choose(is_small, less_one * less_one, 0.5) / lane_choose(is_small, 2 * (1 + less_one), power);
    return lane_choose(is_small, 1, half_exponential(size, power)) + lane_choose(size < HYPERBOLIC_LIMIT, quotient, 0);
}

static ALWAYS_INLINE double strict_tanh(double x) {
    double size = fabs(x), t = strict_expm1(lane_choose(size >= 1, 2, -2) * size);
    double quotient = lane_choose(size >= 1, 2, -t) / (t + 2);
    double result = copysign(lane_choose(size >= 1, 1 - quotient, quotient), x);
    return lane_choose(size < 0x1p-55, x, result);
}
