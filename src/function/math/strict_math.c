/* strict_math.c: exponentials, logarithms and powers. The order of every operation is part of the definition. */
#include "function/math/strict_math.h"

#include "base/common.h"

#include <math.h>

/* ln 2 in two parts. The first times any exponent is exact. */
static const double ln2_head = 0x1.62e42feep-1;
static const double ln2_tail = 0x1.a39ef35793c76p-33;

/* A number with more precision than one double has. */
typedef struct SplitDouble {
    double head;
    double tail;
} SplitDouble;

/* `x` with only the upper 32 bits kept, so that products of two such are exact. */
static double upper_half(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof(bits));
    bits &= ~(uint64_t)UINT32_MAX;
    memcpy(&x, &bits, sizeof(x));
    return x;
}

/* ldexp, with no call where the power of two is itself a normal number. Both round the exact product once. */
static double times_power_of_two(double x, int twos) {
    if (twos < -1022 || twos > 1023) {
        return ldexp(x, twos);
    }
    uint64_t bits = (uint64_t)(twos + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof(power));
    return x * power;
}

/* The coefficients start with the constant term. */
static ALWAYS_INLINE double polynomial(double x, const double *coefficients, size_t count) {
    double sum = coefficients[count - 1];
    for (size_t at = count - 1; at > 0; at--) {
        sum = coefficients[at - 1] + x * sum;
    }
    return sum;
}
#define POLYNOMIAL(x, ...) polynomial(x, (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})))

/* The c for which exp(r) = 1 + r + r c / (2 - c), where |r| <= ln(2) / 2. */
static double exp_correction(double r) {
    return r - r * r *
                   POLYNOMIAL(r * r, 1.66666666666666019037e-01, -2.77777777770155933842e-03,
                              6.61375632143793436117e-05, -1.65339022054652515390e-06, 4.13813679705723846039e-08);
}

double strict_exp(double x) {
    double size = upper_half(fabs(x));
    if (!(size < 750) || size < 0x1p-28) {
        return size < 1 ? 1 + x : exp(x);
    }
    int twos = size <= 0x1.62e42p-2 ? 0 : (int)(1.44269504088896338700 * x + copysign(0.5, x));
    SplitDouble rest = {.head = x - twos * ln2_head, .tail = twos * ln2_tail};
    double r = rest.head - rest.tail;
    double c = exp_correction(r);
    return times_power_of_two(1 - ((rest.tail - r * c / (2 - c)) - rest.head), twos);
}

/* `x` as a mantissa from 1 to 2, and a power of two. */
static double take_apart(double x, int *twos) {
    double mantissa = 2 * frexp(x, twos);
    --*twos;
    return mantissa;
}

double strict_log(double x) {
    if (!(x > 0) || isinf(x)) {
        return log(x);
    }
    int twos;
    double mantissa = take_apart(x, &twos);
    double leading = upper_half(mantissa);
    bool halved = leading >= 0x1.6a09cp0;
    double f = (halved ? mantissa / 2 : mantissa) - 1;
    SplitDouble whole = {.head = (twos + halved) * ln2_head, .tail = (twos + halved) * ln2_tail};
    if (leading == 1 || leading >= 0x1.ffffep0) {
        return whole.head - ((f * f * (0.5 - 0.33333333333333333 * f) - whole.tail) - f);
    }
    double s = f / (2 + f);
    double z = s * s;
    double series =
        z * POLYNOMIAL(z * z, 6.666666666666735130e-01, 2.857142874366239149e-01, 1.818357216161805012e-01,
                       1.479819860511658591e-01) +
        z * z * POLYNOMIAL(z * z, 3.999999999940941908e-01, 2.222219843214978396e-01, 1.531383769920937332e-01);
    if (leading < 0x1.6147ap0 || leading > 0x1.6b851p0) {
        return whole.head - ((s * (f - series) - whole.tail) - f);
    }
    double half_square = 0.5 * f * f;
    return whole.head - ((half_square - (s * (half_square + series) + whole.tail)) - f);
}

double strict_log10(double x) {
    if (!(x > 0) || isinf(x)) {
        return log10(x);
    }
    int twos = ilogb(x) + (x < 1);
    return twos * 3.69423907715893078616e-13 + 4.34294481903251816668e-01 * strict_log(ldexp(x, -twos)) +
           twos * 3.01029995663611771306e-01;
}

/* (x - centre) / (x + centre). `rounded` is the plain quotient. */
static SplitDouble log_argument(double x, double centre, double *rounded) {
    double reciprocal = 1 / (x + centre);
    *rounded = (x - centre) * reciprocal;
    double head = upper_half(*rounded);
    double sum_head = upper_half(upper_half(x) + centre);
    double sum_tail = x - (sum_head - centre);
    return (SplitDouble){.head = head, .tail = reciprocal * ((x - centre - head * sum_head) - head * sum_tail)};
}

static SplitDouble precise_log2(double x) {
    int twos;
    double mantissa = take_apart(x, &twos);
    if (upper_half(mantissa) >= 0x1.bb67ap0) {
        mantissa /= 2;
        twos++;
    }
    bool upper = upper_half(mantissa) > 0x1.3988ep0;
    SplitDouble centre_log = upper
                                 ? (SplitDouble){.head = 5.84962487220764160156e-01, .tail = 1.35003920212974897128e-08}
                                 : (SplitDouble){.head = 0, .tail = 0};
    double s;
    SplitDouble ratio = log_argument(mantissa, upper ? 1.5 : 1, &s);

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

static double precise_exp2(SplitDouble x) {
    double leading = upper_half(x.head + x.tail);
    if (fabs(leading) > 1100) {
        return leading > 0 ? INFINITY : 0;
    }
    double twos = fabs(leading) > 0.5 ? round(leading) : 0;
    x.head -= twos;
    double head = upper_half(x.head + x.tail);
    SplitDouble natural = {.head = head * 6.93147182464599609375e-01,
                           .tail = (x.tail - (head - x.head)) * 6.93147180559945286227e-01 +
                                   head * -1.90465429995776804525e-09};
    double r = natural.head + natural.tail;
    double lost = natural.tail - (r - natural.head);
    double c = exp_correction(r);
    return times_power_of_two(1 - ((r * c / (c - 2) - (lost + r * lost)) - r), (int)twos);
}

double strict_pow(double base, double exponent) {
    if (!isfinite(exponent) && (isnan(exponent) || fabs(base) == 1)) {
        return NAN;
    }
    if (exponent == 2) {
        return base * base;
    }
    if (fabs(exponent) == 1) {
        return exponent == 1 ? base : 1 / base;
    }
    if (exponent == 0.5 && base > 0) {
        return sqrt(base);
    }
    if (!isfinite(base) || base == 0 || fabs(exponent) > 0x1p31 || (base < 0 && exponent != trunc(exponent))) {
        return pow(base, exponent);
    }
    SplitDouble logarithm = precise_log2(fabs(base));
    double head = upper_half(exponent);
    double size = precise_exp2((SplitDouble){.head = head * logarithm.head,
                                             .tail = (exponent - head) * logarithm.head + exponent * logarithm.tail});
    return base < 0 && (int64_t)exponent % 2 ? -size : size;
}

/* A guess from the exponent, a rational step to 23 bits, and one step of Newton's method. */
double strict_cbrt(double x) {
    double size = fabs(x);
    if (!isfinite(x) || x == 0) {
        return x;
    }
    /* A subnormal number is first scaled by 2^54, and its estimate back by the root of that. */
    union {
        double value;
        uint64_t bits;
    } root = {.value = isnormal(x) ? size : size * 0x1p54};
    root.bits = ((root.bits >> 32) / 3 + 715094163 - (isnormal(x) ? 0 : 18 << 20)) << 32;
    double ratio = 19.0 / 35 + root.value * root.value / size * root.value;
    root.value *= 5.0 / 14 + 45.0 / 28 / (ratio + 99.0 / 70 - 864.0 / 1225 / ratio);
    root.bits = ((root.bits >> 32) + 1) << 32;
    double guess = root.value, quotient = size / (guess * guess);
    return copysign(guess + guess * ((quotient - guess) / (guess + guess + quotient)), x);
}
