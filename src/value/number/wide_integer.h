/* wide_integer.h: magnitudes of 128 and 256 bits, and their division by a power of ten with no division. */
#pragma once

#include "value/number/decimal.h"

/* A magnitude of 256 bits. It holds the product of any two decimals. */
typedef struct Wide {
    UInt128 high;
    UInt128 low;
} Wide;

/* `size` if `sign` is 0, and its opposite if that is -1. Signs are too hard to predict for a branch. */
static ALWAYS_INLINE Int128 wide_with_sign(UInt128 size, int64_t sign) {
    return (Int128)((size ^ (UInt128)(Int128)sign) - (UInt128)(Int128)sign);
}
static ALWAYS_INLINE int64_t wide_sign(Int128 value) { return (int64_t)(value >> 127); }
static ALWAYS_INLINE UInt128 wide_magnitude(Int128 value) {
    return (UInt128)wide_with_sign((UInt128)value, wide_sign(value));
}

/* For a value other than zero. */
static ALWAYS_INLINE int wide_leading_zeroes(UInt128 value) {
    return value >> 64 ? __builtin_clzll((uint64_t)(value >> 64)) : 64 + __builtin_clzll((uint64_t)value);
}

static ALWAYS_INLINE Wide wide_product(UInt128 a, UInt128 b) {
    UInt128 low = (UInt128)(uint64_t)a * (uint64_t)b;
    UInt128 middle = (a >> 64) * (uint64_t)b + (low >> 64);
    UInt128 other = (b >> 64) * (uint64_t)a + (uint64_t)middle;
    return (Wide){.high = (a >> 64) * (b >> 64) + (middle >> 64) + (other >> 64), .low = other << 64 | (uint64_t)low};
}

static ALWAYS_INLINE Wide wide_add(Wide a, Wide b) {
    return (Wide){.high = a.high + b.high + (a.low + b.low < a.low), .low = a.low + b.low};
}

/* 10^`exponent`, as a shift that takes out its twos and a reciprocal of its fives. */
typedef struct TenPower {
    int exponent;
    UInt128 reciprocal; /* 2^(128 + shift) / 5^exponent, rounded up */
    int shift;
} TenPower;

/* For an exponent from 1 to 38. It costs about as much as ten divisions. */
TenPower decimal_ten_power(int exponent);

/* Rounds down. `halved` is the dividend shifted right by the power's exponent, and must be below 2^127. */
static ALWAYS_INLINE UInt128 wide_divide_by_fives(UInt128 halved, const TenPower *power) {
    return wide_product(halved, power->reciprocal).high >> power->shift;
}

/* The same for a `halved` of more bits, but fewer than 127 more than the power's shift. The reciprocal gives nearly the
 * quotient of its leading bits, and the remainder corrects that. */
static ALWAYS_INLINE UInt128 wide_divide_long_by_fives(Wide halved, const TenPower *power) {
    UInt128 fives = (UInt128)decimal_powers[power->exponent] >> power->exponent;
    UInt128 leading = halved.low >> power->shift | halved.high << (128 - power->shift);
    UInt128 quotient = wide_product(leading, power->reciprocal - 1).high;
    UInt128 remainder = halved.low - quotient * fives;
    return quotient + (remainder >= fives) + (remainder >= 2 * fives);
}
