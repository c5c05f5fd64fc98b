/* ten_powers.c: every 27th power from a table, times one whose fives fit 64 bits. */
#include "value/number/ten_powers.h"

#include "value/number/wide_integer.h"

enum { STRIDE = 27, FIRST_EXPONENT = -351 };

#define POWER(high, low, exponent)                                                                                     \
    { .mantissa = (UInt128)UINT64_C(high) << 64 | UINT64_C(low), .twos = (exponent) }

/* Rounded down. */
static const BinaryPower coarse_powers[] = {
    POWER(0x8049a4ac0c5811ae, 0x205b896d777d6278, -1293), /* 1e-351 */
    POWER(0xcf42894a5dce35ea, 0x52064cac828675b9, -1204), /* 1e-324 */
    POWER(0xa76c582338ed2621, 0xaf2af2b80af6f24e, -1114), /* 1e-297 */
    POWER(0x873e4f75e2224e68, 0x5a7744a6e804a291, -1024), /* 1e-270 */
    POWER(0xda7f5bf590966848, 0xaf39a475506a899e, -935),  /* 1e-243 */
    POWER(0xb080392cc4349dec, 0xbd8d794d96aacfb3, -845),  /* 1e-216 */
    POWER(0x8e938662882af53e, 0x547eb47b7282ee9c, -755),  /* 1e-189 */
    POWER(0xe65829b3046b0afa, 0x0cb4a5a3112a5112, -666),  /* 1e-162 */
    POWER(0xba121a4650e4ddeb, 0x92f34d62616ce413, -576),  /* 1e-135 */
    POWER(0x964e858c91ba2655, 0x3a6a07f8d510f86f, -486),  /* 1e-108 */
    POWER(0xf2d56790ab41c2a2, 0xfae27299423fb9c3, -397),  /* 1e-81 */
    POWER(0xc428d05aa4751e4c, 0xaa97e14c3c26b886, -307),  /* 1e-54 */
    POWER(0x9e74d1b791e07e48, 0x775ea264cf55347d, -217),  /* 1e-27 */
    POWER(0x8000000000000000, 0x0000000000000000, -127),  /* 1e0 */
    POWER(0xcecb8f27f4200f3a, 0x0000000000000000, -38),   /* 1e27 */
    POWER(0xa70c3c40a64e6c51, 0x999090b65f67d924, 52),    /* 1e54 */
    POWER(0x86f0ac99b4e8dafd, 0x69a028bb3ded71a3, 142),   /* 1e81 */
    POWER(0xda01ee641a708de9, 0xe80e6f4820cc9495, 231),   /* 1e108 */
    POWER(0xb01ae745b101e9e4, 0x5ec05dcff72e7f8f, 321),   /* 1e135 */
    POWER(0x8e41ade9fbebc27d, 0x14588f13be847307, 411),   /* 1e162 */
    POWER(0xe5d3ef282a242e81, 0x8f1668c8a86da5fa, 500),   /* 1e189 */
    POWER(0xb9a74a0637ce2ee1, 0x6d953e2bd7173692, 590),   /* 1e216 */
    POWER(0x95f83d0a1fb69cd9, 0x4abdaf101564f98e, 680),   /* 1e243 */
    POWER(0xf24a01a73cf2dccf, 0xbc633b39673c8cec, 769),   /* 1e270 */
    POWER(0xc3b8358109e84f07, 0x0a862f80ec4700c8, 859),   /* 1e297 */
    POWER(0x9e19db92b4e31ba9, 0x6c07a2c26a8346d1, 949),   /* 1e324 */
};

BinaryPower ten_power_in_binary(int exponent) {
    ASSERT(exponent >= -TEN_POWER_LIMIT && exponent <= TEN_POWER_LIMIT);
    if (exponent >= 0 && exponent <= DECIMAL_MAX_PRECISION) {
        int shift = wide_leading_zeroes((UInt128)decimal_powers[exponent]);
        return (BinaryPower){.mantissa = (UInt128)decimal_powers[exponent] << shift, .twos = -shift};
    }
    unsigned from_first = (unsigned)(exponent - FIRST_EXPONENT);
    BinaryPower coarse = coarse_powers[from_first / STRIDE];
    int rest = (int)(from_first % STRIDE);
    uint64_t fives = (uint64_t)(decimal_powers[rest] >> rest);
    int zeroes = __builtin_clzll(fives);
    UInt128 product = ten_power_times(coarse.mantissa, fives << zeroes);
    int lacking = !(product >> 127);
    return (BinaryPower){.mantissa = product << lacking, .twos = coarse.twos + rest + 64 - zeroes - lacking};
}
