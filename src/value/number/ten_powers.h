/* ten_powers.h: any power of ten that a double needs, to about 125 bits. That decides all conversions between doubles
 * and their digits but those very near a tie. */
#pragma once

#include "base/common.h"

enum { TEN_POWER_LIMIT = 350 };

/* `mantissa` * 2^`twos`. The mantissa's top bit is set, and it is at most 4 too low. */
typedef struct BinaryPower {
    UInt128 mantissa;
    int twos;
} BinaryPower;

/* For an exponent within TEN_POWER_LIMIT of zero. */
BinaryPower ten_power_in_binary(int exponent);

/* The product without its lowest 64 bits. */
static ALWAYS_INLINE UInt128 ten_power_times(UInt128 mantissa, uint64_t factor) {
    return (mantissa >> 64) * factor + ((UInt128)(uint64_t)mantissa * factor >> 64);
}
