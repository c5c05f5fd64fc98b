/* parts.h: what the elementary functions of this folder are built from.
 *
 * Those named strict_ give the results of Java's StrictMath, bit for bit. Java defines them by fdlibm's methods and
 * coefficients, whose last digit often differs from the C library's: exp(1) is 2.7182818284590455. Spark prints that
 * digit, and jobs compare and group by it. So the order of every operation is part of the definition.
 *
 * They have no branches, so that a loop over one is vectorised: each computes all its cases, and chooses among them. */
#pragma once

#include "value/number/lanes.h"

#include <float.h>

/* ln 2 in two parts. The first times any exponent is exact. */
#define LN2_HEAD 0x1.62e42feep-1
#define LN2_TAIL 0x1.a39ef35793c76p-33

/* What M_PI_2 lacks of half of pi. */
#define HALF_PI_TAIL 0x1.1a62633145c07p-54

/* `x` with only the upper 32 bits kept, so that products of two such are exact. */
static ALWAYS_INLINE double upper_half(double x) { return lane_from_bits(lane_bits(x) & ~(uint64_t)UINT32_MAX); }

/* For a whole number from -1022 to 1023. */
static ALWAYS_INLINE double power_of_two(double twos) {
    return lane_from_bits(lane_bits(twos + (LANE_WHOLE + 1023)) << 52);
}

/* As ldexp, for an `x` near 1 and `twos` within 2,000 of zero. The first product is exact, so there is one rounding. */
static ALWAYS_INLINE double times_power_of_two(double x, double twos) {
    double half = lane_nearest(0.5 * twos);
    return x * power_of_two(half) * power_of_two(twos - half);
}

/* A positive number as `mantissa` * 2^`twos`, with a mantissa from 1 to 2. */
typedef struct BinaryParts {
    double mantissa;
    double twos;
} BinaryParts;

static ALWAYS_INLINE BinaryParts take_apart(double x) {
    bool is_subnormal = x < DBL_MIN;
    uint64_t bits = lane_bits(x * lane_choose(is_subnormal, 0x1p54, 1));
    return (BinaryParts){.mantissa = lane_from_bits((bits & (((uint64_t)1 << 52) - 1)) | lane_bits(1)),
                         .twos = lane_to_double((int64_t)(bits >> 52)) - lane_choose(is_subnormal, 1023 + 54, 1023)};
}

/* `x`, or the nearer of `-limit` and `limit` if it is beyond them. NaN stays. */
static ALWAYS_INLINE double limited(double x, double limit) {
    return lane_choose(fabs(x) > limit, copysign(limit, x), x);
}

/* The coefficients start with the constant term. */
static ALWAYS_INLINE double polynomial(double x, const double *coefficients, size_t count) {
    double sum = coefficients[count - 1];
#pragma GCC unroll 8
    for (size_t at = count - 1; at > 0; at--) {
        sum = coefficients[at - 1] + x * sum;
    }
    return sum;
}
#define POLYNOMIAL(x, ...) polynomial(x, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))
