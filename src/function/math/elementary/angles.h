/* angles.h: the inverse trigonometric functions, for any argument. See parts.h. */
#pragma once

#include "function/math/elementary/parts.h"

/* What asin and acos share. They take an argument from 1/2 on through the sine of half its angle from a right one. */
typedef struct ArcParts {
    double excess;    /* asin(s) / s - 1, where s is the argument or that sine */
    double root;      /* that sine */
    SplitDouble fine; /* the same with more precision */
} ArcParts;

static ALWAYS_INLINE ArcParts arc_parts(double x) {
    double square = lane_choose(fabs(x) < 0.5, x * x, (1 - fabs(x)) * 0.5);
    double top =
        square * POLYNOMIAL(square, 1.66666666666666657415e-01, -3.25565818622400915405e-01, 2.01212532134862925881e-01,
                            -4.00555345006794114027e-02, 7.91534994289814532176e-04, 3.47933107596021167570e-05);
    double bottom = POLYNOMIAL(square, 1, -2.40339491173441421878e+00, 2.02094576023350569471e+00,
                               -6.88283971605453293030e-01, 7.70381505559019352791e-02);
    double root = sqrt(square), head = upper_half(root);
    return (ArcParts){
        .excess = top / bottom, .root = root, .fine = {.head = head, .tail = (square - head * head) / (root + head)}};
}

static ALWAYS_INLINE double strict_asin(double x) {
    ArcParts arc = arc_parts(x);
    double steep = M_PI_2 - (2 * (arc.root + arc.root * arc.excess) - HALF_PI_TAIL);
    double rest = 2 * arc.root * arc.excess - (HALF_PI_TAIL - 2 * arc.fine.tail);
    double middle = M_PI_4 - (rest - (M_PI_4 - 2 * arc.fine.head));
    double large = copysign(lane_choose(fabs(x) >= 0x1.f3333p-1, steep, middle), x);
    return lane_choose(fabs(x) < 0.5, x + x * arc.excess, large);
}

static ALWAYS_INLINE double strict_acos(double x) {
    ArcParts arc = arc_parts(x);
    double obtuse = M_PI - 2 * (arc.root + (arc.excess * arc.root - HALF_PI_TAIL));
    double acute = lane_choose(x == 1, 0, 2 * (arc.fine.head + (arc.excess * arc.root + arc.fine.tail)));
    return lane_choose(fabs(x) < 0.5, M_PI_2 - (x - (HALF_PI_TAIL - x * arc.excess)),
                       lane_choose(x < 0, obtuse, acute));
}

/* One of five values, by which of the tangents 0, 1/2, 1, 3/2 and infinity `size` is near. */
static ALWAYS_INLINE double by_nearest_tangent(double size, double half, double one, double three_halves,
                                               double steep) {
    double value = lane_choose(size < 0.4375, 0, half);
    value = lane_choose(size < 0.6875, value, one);
    value = lane_choose(size < 1.1875, value, three_halves);
    return lane_choose(size < 2.4375, value, steep);
}

static ALWAYS_INLINE double strict_atan(double x) {
    double size = fabs(x), centre = by_nearest_tangent(size, 0.5, 1, 1.5, 0);
    SplitDouble angle = {
        .head = by_nearest_tangent(size, 4.63647609000806093515e-01, M_PI_4, 9.82793723247329054082e-01, M_PI_2),
        .tail = by_nearest_tangent(size, 2.26987774529616870924e-17, HALF_PI_TAIL / 2, 1.39033110312309984516e-17,
                                   HALF_PI_TAIL)};
    double t = lane_choose(size < 2.4375, size - centre, -1) / lane_choose(size < 2.4375, 1 + centre * size, size);
    double z = t * t, w = z * z;
    double series =
        z * POLYNOMIAL(w, 3.33333333333329318027e-01, 1.42857142725034663711e-01, 9.09088713343650656196e-02,
                       6.66107313738753120669e-02, 4.97687799461593236017e-02, 1.62858201153657823623e-02) +
        w * POLYNOMIAL(w, -1.99999999998764832476e-01, -1.11111104054623557880e-01, -7.69187620504482999495e-02,
                       -5.83357013379057348645e-02, -3.65315727442169155270e-02);
    return copysign(angle.head - ((t * series - angle.tail) - t), x);
}

/* For arguments that are not -0.0. */
static ALWAYS_INLINE double strict_atan2(double y, double x) {
    /* Two zeroes or two infinities have no quotient. */
    double slope = lane_choose(fabs(y) == fabs(x), lane_choose(y == 0, 0, 1), fabs(y / x));
    double angle = strict_atan(slope);
    bool is_upright = (fabs(y) == INFINITY) & (fabs(x) < INFINITY);
    double turned = lane_choose(is_upright, angle, M_PI - (angle - 2 * HALF_PI_TAIL));
    return copysign(lane_choose(x < 0, turned, angle), y);
}
