/* trigonometry.h: sin, cos and tan, with no branches.
 *
 * Java does not define their last digit, and its own differs among processors. These carry about 64 bits, so that
 * all but one result in several thousand are the nearest double, as most of Java's are. */
#pragma once

#include "function/math/elementary/parts.h"

/* Whether these functions take `x`. The C library has enough digits of pi for the others. */
static ALWAYS_INLINE bool angle_is_ordinary(double x) { return (fabs(x) < 0x1p42) & (x != 0); }

/* A number of right angles, and a rest of at most about half of one. */
typedef struct ReducedAngle {
    uint64_t right_angles;
    SplitDouble rest;
    SplitDouble square; /* of the rest */
} ReducedAngle;

static ALWAYS_INLINE ReducedAngle angle_reduce(double x) {
    double count = lane_nearest(x * M_2_PI);
    double coarse = fma(-count, M_PI_2, x); /* exact */
    SplitDouble fine = lane_exact_product(-count, HALF_PI_TAIL);
    double head = coarse + fine.head, taken = head - coarse;
    double lost = (coarse - (head - taken)) + (fine.head - taken);
    SplitDouble rest = {.head = head, .tail = fma(count, 0x1.f1976b7ed8fbcp-110, lost + fine.tail)};
    SplitDouble square = lane_exact_product(head, head);
    square.tail = fma(head + head, rest.tail, square.tail);
    return (ReducedAngle){.right_angles = (uint64_t)lane_to_integer(count), .rest = rest, .square = square};
}

/* 1 / `denominator` of the cosine's series, or of the sine's. */
static ALWAYS_INLINE SplitDouble taylor_term(bool of_cosine, double for_cosine, double for_sine) {
    return (SplitDouble){.head = lane_choose(of_cosine, 1 / for_cosine, 1 / for_sine),
                         .tail = lane_choose(of_cosine, fma(-1 / for_cosine, for_cosine, 1) / for_cosine,
                                             fma(-1 / for_sine, for_sine, 1) / for_sine)};
}

/* `term` + `z` * `sum`, where the product is at most half the term. */
static ALWAYS_INLINE SplitDouble horner_step(SplitDouble term, SplitDouble z, SplitDouble sum) {
    double head = fma(z.head, sum.head, term.head);
    double lost = fma(z.head, sum.head, term.head - head);
    return (SplitDouble){.head = head, .tail = fma(z.head, sum.tail, fma(z.tail, sum.head, lost + term.tail))};
}

/* The cosine or the sine of the rest. Only the first three terms of the series need more than a double. */
static ALWAYS_INLINE SplitDouble taylor_series(ReducedAngle angle, bool of_cosine) {
    double z = angle.square.head;
    double late = taylor_term(of_cosine, -6402373705728000, -121645100408832000).head;
    late = fma(late, z, taylor_term(of_cosine, 20922789888000, 355687428096000).head);
    late = fma(late, z, taylor_term(of_cosine, -87178291200, -1307674368000).head);
    late = fma(late, z, taylor_term(of_cosine, 479001600, 6227020800).head);
    late = fma(late, z, taylor_term(of_cosine, -3628800, -39916800).head);
    late = fma(late, z, taylor_term(of_cosine, 40320, 362880).head);
    late = fma(late, z, taylor_term(of_cosine, -720, -5040).head);
    SplitDouble sum = horner_step(taylor_term(of_cosine, 24, 120), angle.square, (SplitDouble){.head = late});
    sum = horner_step(taylor_term(of_cosine, -2, -6), angle.square, sum);
    sum = horner_step((SplitDouble){.head = 1}, angle.square, sum);

    SplitDouble factor = {.head = lane_choose(of_cosine, 1, angle.rest.head),
                          .tail = lane_choose(of_cosine, 0, angle.rest.tail)};
    SplitDouble product = lane_exact_product(factor.head, sum.head);
    product.tail = fma(factor.head, sum.tail, fma(factor.tail, sum.head, product.tail));
    return product;
}

/* The sine of `x` plus a number of right angles. */
static ALWAYS_INLINE double shifted_sine(double x, uint64_t shift) {
    ReducedAngle angle = angle_reduce(x);
    uint64_t quadrant = angle.right_angles + shift;
    SplitDouble result = taylor_series(angle, (int64_t)(quadrant << 63) < 0);
    return lane_from_bits(lane_bits(result.head + result.tail) ^ (quadrant >> 1 << 63));
}

static ALWAYS_INLINE double ordinary_sin(double x) { return shifted_sine(x, 0); }
static ALWAYS_INLINE double ordinary_cos(double x) { return shifted_sine(x, 1); }

static ALWAYS_INLINE double ordinary_tan(double x) {
    ReducedAngle angle = angle_reduce(x);
    SplitDouble sine = taylor_series(angle, false), cosine = taylor_series(angle, true);
    sine = lane_ordered_sum(sine.head, sine.tail);
    bool is_turned = (int64_t)(angle.right_angles << 63) < 0;
    SplitDouble top = {.head = lane_choose(is_turned, -cosine.head, sine.head),
                       .tail = lane_choose(is_turned, -cosine.tail, sine.tail)};
    SplitDouble bottom = {.head = lane_choose(is_turned, sine.head, cosine.head),
                          .tail = lane_choose(is_turned, sine.tail, cosine.tail)};
    double inverse = 1 / bottom.head, quotient = top.head * inverse;
    double remainder = fma(-quotient, bottom.tail, fma(-quotient, bottom.head, top.head) + top.tail);
    return fma(remainder, inverse, quotient);
}
