/* intervals.h: the least and greatest result of an operation, given those of its arguments.
 *
 * Rounding keeps the order of numbers, so for arithmetic and square roots the bounds are simply the results at the
 * ends. Trigonometric functions are summed as series, which a compiler can vectorise, and then widened by more than the
 * error of both the series and the C library. Nothing here branches. */
#pragma once

#include "plan/search/arithmetic.h"

#include <math.h>

typedef struct Interval {
    double low, high;
} Interval;

static ALWAYS_INLINE double lesser(double a, double b) { return a < b ? a : b; }
static ALWAYS_INLINE double greater(double a, double b) { return a > b ? a : b; }

/* As `?:`, which a compiler would turn into a branch around the arithmetic of one side. */
static ALWAYS_INLINE double choose(bool condition, double a, double b) {
    uint64_t a_bits, b_bits, mask = -(uint64_t)condition;
    memcpy(&a_bits, &a, sizeof(a));
    memcpy(&b_bits, &b, sizeof(b));
    a_bits = (a_bits & mask) | (b_bits & ~mask);
    memcpy(&a, &a_bits, sizeof(a));
    return a;
}

/* ---- Arithmetic ---- */

static ALWAYS_INLINE double interval_magnitude(Interval a) { return greater(-a.low, a.high); }

static ALWAYS_INLINE Interval interval_around(double a, double b, double c, double d) {
    return (Interval){.low = lesser(lesser(a, b), lesser(c, d)), .high = greater(greater(a, b), greater(c, d))};
}

static ALWAYS_INLINE Interval interval_add(Interval a, Interval b) {
    return (Interval){.low = a.low + b.low, .high = a.high + b.high};
}

static ALWAYS_INLINE Interval interval_subtract(Interval a, Interval b) {
    return (Interval){.low = a.low - b.high, .high = a.high - b.low};
}

/* The number, or 0 if it is negative. */
static ALWAYS_INLINE double not_negative(double a) { return choose(a > 0, a, 0); }

static ALWAYS_INLINE Interval interval_absolute(Interval a) {
    return (Interval){.low = not_negative(greater(a.low, -a.high)), .high = interval_magnitude(a)};
}

static ALWAYS_INLINE Interval interval_square(Interval a) {
    Interval size = interval_absolute(a);
    return (Interval){.low = size.low * size.low, .high = size.high * size.high};
}

static ALWAYS_INLINE Interval interval_widen(Interval a, StepError error) {
    return (Interval){.low = a.low - (fabs(a.low) * error.relative + error.below),
                      .high = a.high + (fabs(a.high) * error.relative + error.above)};
}

/* ---- Sines ---- */

/* The signed distance from the nearest whole number, for a magnitude below 2^51. */
static ALWAYS_INLINE double off_whole(double x) { return x - (x + 0x1.8p52 - 0x1.8p52); }

/* Taylor's series, over the quarter turn on either side of 0. The first term left out is below 2^-51. */
static ALWAYS_INLINE double sine_of_turns(double turns) {
    double part = off_whole(turns);
    double x = 2 * M_PI * copysign(lesser(fabs(part), 0.5 - fabs(part)), part);
    double sum = 0, factorial = 121645100408832000.0; /* of 19 */
#pragma GCC unroll 10
    for (int power = 19; power > 0; power -= 2) {
        sum = 1 / factorial - sum * (x * x);
        factorial /= MAX(power * (power - 1), 1);
    }
    return x * sum;
}

/* The sine of the angle plus `phase` turns. */
static ALWAYS_INLINE Interval interval_sine(Interval a, double phase) {
    double first = a.low * (0.5 / M_PI) + phase, last = a.high * (0.5 / M_PI) + phase;
    double middle = (first + last) * 0.5, reach = (last - first) * 0.5;
    double size = interval_magnitude(a), error = (size + 2 * M_PI * phase) * 0x1p-48 + 0x1p-500;
    double at_first = sine_of_turns(first), at_last = sine_of_turns(last);
    double low = lesser(at_first, at_last) - error, high = greater(at_first, at_last) + error;
    bool is_vague = size > 0x1p40;
    bool has_trough = fabs(off_whole(middle + 0.25)) <= reach, has_peak = fabs(off_whole(middle - 0.25)) <= reach;
    return (Interval){.low = choose(is_vague | has_trough | (low < -1), -1, low),
                      .high = choose(is_vague | has_peak | (high > 1), 1, high)};
}

/* ---- Angles ---- */

#define ANGLE_ERROR ((StepError){.relative = 1e-7, .below = 1e-100, .above = 1e-100})

/* atan2(y, x) within ANGLE_ERROR, given the distance from the origin. The angle is halved twice, so that its tangent is
 * at most 0.42, and the first term left out of Gregory's series is below 5e-8 of the sum. */
static ALWAYS_INLINE double angle_of(double y, double x, double distance) {
    double run = distance + fabs(x);
    double tangent = fabs(y) / (run + sqrt(2 * distance * run));
    double sum = 0;
#pragma GCC unroll 8
    for (int power = 15; power > 0; power -= 2) {
        sum = 1.0 / power - sum * (tangent * tangent);
    }
    double acute = 4 * tangent * sum;
    double size = choose(x < 0, M_PI - acute, acute);
    return choose(y < 0, -size, size);
}

/* The other leg of a right triangle whose hypotenuse is 1. */
static ALWAYS_INLINE double other_leg(double leg) { return sqrt(not_negative((1 - leg) * (1 + leg))); }

static ALWAYS_INLINE double within_one(double a) { return choose(fabs(a) > 1, copysign(1, a), a); }

static ALWAYS_INLINE Interval interval_arc_sine(Interval a) {
    double low = within_one(a.low), high = within_one(a.high);
    return interval_widen(
        (Interval){.low = angle_of(low, other_leg(low), 1), .high = angle_of(high, other_leg(high), 1)}, ANGLE_ERROR);
}

static ALWAYS_INLINE Interval interval_arc_cosine(Interval a) {
    double low = within_one(a.low), high = within_one(a.high);
    return interval_widen(
        (Interval){.low = angle_of(other_leg(high), high, 1), .high = angle_of(other_leg(low), low, 1)}, ANGLE_ERROR);
}

/* A box that lies right of the origin, or above it, spans the angles between two of its corners. Any other box, and one
 * with such a corner too near the origin to be squared, is given every angle. */
static ALWAYS_INLINE Interval interval_angle(Interval y, Interval x) {
    double first_y = choose(x.high >= 0, y.low, y.high), first_x = choose(y.low >= 0, x.high, x.low);
    double last_y = choose(x.low >= 0, y.high, y.low), last_x = choose(y.high >= 0, x.low, x.high);
    double first_distance = sqrt(first_x * first_x + first_y * first_y);
    double last_distance = sqrt(last_x * last_x + last_y * last_y);
    bool is_elsewhere = greater(x.low, y.low) < 0;
    bool is_near_origin = lesser(first_distance, last_distance) < 1e-100;
    bool is_vague = is_elsewhere | is_near_origin;
    return interval_widen((Interval){.low = choose(is_vague, -M_PI, angle_of(first_y, first_x, first_distance)),
                                     .high = choose(is_vague, M_PI, angle_of(last_y, last_x, last_distance))},
                          ANGLE_ERROR);
}
