/* logarithms.h: logarithms and the inverse hyperbolic functions, for any argument. See parts.h. */
#pragma once

#include "function/math/elementary/parts.h"

/* `result` if `x` is positive and finite, else the logarithm of `x` to any base. */
static ALWAYS_INLINE double log_unless_special(double x, double result) {
    double special = lane_choose(x < 0, NAN, lane_choose(x == 0, -INFINITY, x));
    return lane_choose((x > 0) & (x < INFINITY), result, special);
}

/* The coefficients of s^2, s^4 and so on in (ln((1 + s) / (1 - s)) - 2 s) / s. */
#define LOG_1 6.666666666666735130e-01
#define LOG_2 3.999999999940941908e-01
#define LOG_3 2.857142874366239149e-01
#define LOG_4 2.222219843214978396e-01
#define LOG_5 1.818357216161805012e-01
#define LOG_6 1.531383769920937332e-01
#define LOG_7 1.479819860511658591e-01

static ALWAYS_INLINE double log_of_parts(BinaryParts x) {
    double leading = upper_half(x.mantissa);
    bool halved = leading >= 0x1.6a09cp0;
    double f = x.mantissa * lane_choose(halved, 0.5, 1) - 1;
    double twos = x.twos + lane_choose(halved, 1, 0);
    SplitDouble whole = {.head = twos * LN2_HEAD, .tail = twos * LN2_TAIL};
    double s = f / (2 + f), z = s * s, half_square = 0.5 * f * f;
    double series = z * POLYNOMIAL(z * z, LOG_1, LOG_3, LOG_5, LOG_7) + z * z * POLYNOMIAL(z * z, LOG_2, LOG_4, LOG_6);

    /* What f has more than the logarithm, by a formula for each distance of the mantissa from 1. */
    double excess = s * (f - series) - whole.tail;
    excess = lane_choose((leading >= 0x1.6147ap0) & (leading <= 0x1.6b851p0),
                         half_square - (s * (half_square + series) + whole.tail), excess);
    excess = lane_choose((leading == 1) | (leading >= 0x1.ffffep0),
                         f * f * (0.5 - 0.33333333333333333 * f) - whole.tail, excess);
    return whole.head - (excess - f);
}

static ALWAYS_INLINE double strict_log(double x) { return log_unless_special(x, log_of_parts(take_apart(x))); }

static ALWAYS_INLINE double strict_log10(double x) {
    BinaryParts parts = take_apart(x);
    double moved = lane_choose(x < 1, 1, 0), twos = parts.twos + moved;
    double rest = log_of_parts((BinaryParts){.mantissa = parts.mantissa, .twos = 0 - moved});
    return log_unless_special(x, twos * 3.69423907715893078616e-13 + 4.34294481903251816668e-01 * rest +
                                     twos * 3.01029995663611771306e-01);
}

static ALWAYS_INLINE double strict_log1p(double x) {
    double sum = lane_choose(x < 0x1p53, 1 + x, x);
    BinaryParts parts = take_apart(sum);
    double lost = lane_choose(parts.twos > 0, 1 - (sum - x), x - (sum - 1)) / sum;
    double leading = upper_half(parts.mantissa);
    bool halved = leading >= 0x1.6a09ep0;

    /* An argument near zero is taken as it is, with no sum. */
    bool is_direct = (x < 0x1.a827ap-2) & (x > -0x1.2bec4p-2);
    double twos = lane_choose(is_direct, 0, parts.twos + lane_choose(halved, 1, 0));
    double f = lane_choose(is_direct, x, parts.mantissa * lane_choose(halved, 0.5, 1) - 1);
    double tail = twos * LN2_TAIL + lane_choose((twos == 0) | (x >= 0x1p53), 0, lost);

    double s = f / (2 + f), z = s * s, half_square = 0.5 * f * f;
    double series = z * POLYNOMIAL(z, LOG_1, LOG_2, LOG_3, LOG_4, LOG_5, LOG_6, LOG_7);
    double excess = half_square - (s * (half_square + series) + tail);
    excess = lane_choose((twos != 0) & ((leading == 1) | (leading >= 0x1.ffffdp0)),
                         half_square * (1 - 0.66666666666666666 * f) - tail, excess);
    double result = lane_choose(fabs(x) < 0x1p-29, x - x * x * 0.5, twos * LN2_HEAD - (excess - f));
    return log_unless_special(sum, result);
}

/* From here on the square of a number overflows, and adding 1 to it changed nothing long before. */
static ALWAYS_INLINE bool is_huge(double x) { return fabs(x) >= 0x1.fffffffffffffp511; }

/* Java has none of these three. The formulas are Spark's. */
static ALWAYS_INLINE double spark_asinh(double x) {
    double logarithm = strict_log(lane_choose(is_huge(x), fabs(x), x + sqrt(x * x + 1)));
    return lane_choose(is_huge(x), copysign(logarithm + M_LN2, x), logarithm);
}

static ALWAYS_INLINE double spark_acosh(double x) {
    double logarithm = strict_log(lane_choose(is_huge(x), x, x + sqrt(x * x - 1)));
    return lane_choose(x < 1, NAN, logarithm + lane_choose(is_huge(x), M_LN2, 0));
}

static ALWAYS_INLINE double spark_atanh(double x) { return 0.5 * (strict_log1p(x) - strict_log1p(-x)); }
