/* lanes.h: arithmetic that the compiler can vectorise for any SIMD level, for loops that compute a row in each lane.
 *
 * Nothing here branches, traps or overflows for any argument. Below AVX-512, lanes can neither divide integers nor
 * convert those of 64 bits. So *small* integers, below 2^50 in size, go through doubles, where that is exact. */
#pragma once

#include "base/common.h"

#include <math.h>

/* What a loop stores for a row that it leaves to the general code: only the top bit is set. */
#define DEFERRED_32 INT32_MIN
#define DEFERRED_64 INT64_MIN
#define DEFERRED_128 ((Int128)((UInt128)1 << 127))
#define DEFERRED_DOUBLE (-0.0)

enum { LANE_SMALL_BITS = 50 };
#define LANE_SMALL_LIMIT 0x1p50

/* Within 2^51 of this number, the low bits of a double are a whole number. */
#define LANE_WHOLE 0x1.8p52

static ALWAYS_INLINE uint64_t lane_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof(bits));
    return bits;
}

static ALWAYS_INLINE double lane_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

/* As `?:`, but by masks. Of several `?:` in a row the compiler makes branches that it cannot vectorise. */
static ALWAYS_INLINE double lane_choose(bool condition, double chosen, double otherwise) {
    uint64_t mask = -(uint64_t)condition;
    return lane_from_bits((lane_bits(chosen) & mask) | (lane_bits(otherwise) & ~mask));
}

/* Whether -2^`bits` <= `value` < 2^`bits`. */
static ALWAYS_INLINE bool lane_is_within(int64_t value, int bits) {
    return ((uint64_t)value + ((uint64_t)1 << bits)) >> (bits + 1) == 0;
}
static ALWAYS_INLINE bool lane_is_small(int64_t value) { return lane_is_within(value, LANE_SMALL_BITS); }

/* The bits that differ from the sign. For the OR of these over many numbers, lane_bit_length gives the least `bits`
 * that all are within. */
static ALWAYS_INLINE uint64_t lane_significant(int64_t value) { return (uint64_t)(value ^ value >> 63); }
static ALWAYS_INLINE int lane_bit_length(uint64_t bits) { return bits ? 64 - __builtin_clzll(bits) : 0; }

/* These two are exact for whole numbers below 2^51 in size. The second rounds a fraction half to even. */
static ALWAYS_INLINE double lane_to_double(int64_t whole) {
    return lane_from_bits(lane_bits(LANE_WHOLE) + (uint64_t)whole) - LANE_WHOLE;
}
static ALWAYS_INLINE int64_t lane_to_integer(double whole) {
    return (int64_t)(lane_bits(whole + LANE_WHOLE) - lane_bits(LANE_WHOLE));
}

static ALWAYS_INLINE int64_t lane_to_integer_if_small(double whole) {
    return fabs(whole) < 2 * LANE_SMALL_LIMIT ? lane_to_integer(whole) : DEFERRED_64;
}

/* The nearest whole number, half to even and never -0.0, for a number below 2^51 in size. */
static ALWAYS_INLINE double lane_nearest(double value) { return (value + LANE_WHOLE) - LANE_WHOLE; }

/* Spark rounds the digits that it would print for a double. Away from a tie, those and the double round the same way.
 * `scaled` is the double times the power of ten that makes the last digit kept a unit. */
static ALWAYS_INLINE bool lane_rounds_as_printed(double scaled) {
    return (fabs(scaled) < 1e15) & (fabs(scaled - lane_nearest(scaled)) < 0.5 - fabs(scaled) * 0x1p-51);
}

/* The nearest float to a number whose nearest double is `value`. It is deferred if that double lies halfway between two
 * floats, or among the subnormal ones. */
static ALWAYS_INLINE float lane_to_float(double value) {
    bool is_doubtful = ((lane_bits(value) & 0x1fffffff) == 0x10000000) | ((fabs(value) < 0x1p-126) & (value != 0));
    return (float)lane_choose(is_doubtful, DEFERRED_DOUBLE, value);
}

/* A number with more precision than one double has. */
typedef struct SplitDouble {
    double head;
    double tail;
} SplitDouble;

/* The exact sum, where `large` is zero or has at least the exponent of `small`. */
static ALWAYS_INLINE SplitDouble lane_ordered_sum(double large, double small) {
    double head = large + small;
    return (SplitDouble){.head = head, .tail = small - (head - large)};
}

static ALWAYS_INLINE SplitDouble lane_exact_product(double a, double b) {
    double head = a * b;
    return (SplitDouble){.head = head, .tail = fma(a, b, -head)};
}
