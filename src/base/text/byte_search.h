/* byte_search.h: finding bytes in short stretches of text, where a call to memchr would cost more than the search.
 * Each reads whole blocks, so BYTE_SEARCH_PADDING bytes past the text must be readable, as they are in an arena. */
#pragma once

#include "base/os/simd.h"

#if SIMD_X86
#include <emmintrin.h>
#elif SIMD_ARM
#include <arm_neon.h>
#endif

enum { BYTE_SEARCH_PADDING = 64, BYTE_BLOCK_SIZE = 16 };

/* Every processor of both architectures has vectors of this size, so nothing is chosen at run time. */
typedef uint8_t ByteBlock __attribute__((vector_size(BYTE_BLOCK_SIZE)));

static ALWAYS_INLINE ByteBlock byte_block_load(const char *at) {
    ByteBlock block;
    memcpy(&block, at, sizeof block);
    return block;
}

/* A bit for each byte of a comparison's result, in which each is 0 or 255. */
static ALWAYS_INLINE uint32_t byte_block_bits(ByteBlock matches) {
#if SIMD_X86
    return (uint32_t)_mm_movemask_epi8((__m128i)matches);
#elif SIMD_ARM
    const ByteBlock places = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    uint8x16_t bits = (uint8x16_t)(matches & places);
    return vaddv_u8(vget_low_u8(bits)) | (uint32_t)vaddv_u8(vget_high_u8(bits)) << 8;
#else
    uint32_t bits = 0;
    for (int index = 0; index < BYTE_BLOCK_SIZE; index++) {
        bits |= (uint32_t)(matches[index] & 1) << index;
    }
    return bits;
#endif
}

/* Bit i is set where at[i] is `byte`, in a block of BYTE_BLOCK_SIZE. */
static ALWAYS_INLINE uint32_t byte_block_equal(const char *at, char byte) {
    return byte_block_bits((ByteBlock)(byte_block_load(at) == (uint8_t)byte));
}

/* The same where a[i] is b[i]. */
static ALWAYS_INLINE uint32_t byte_blocks_equal(const char *a, const char *b) {
    return byte_block_bits((ByteBlock)(byte_block_load(a) == byte_block_load(b)));
}

/* The same where at[i] is below 0x20. */
static ALWAYS_INLINE uint32_t byte_block_controls(const char *at) {
    return byte_block_bits((ByteBlock)(byte_block_load(at) < ' '));
}

/* The same where at[i] is a decimal digit. */
static ALWAYS_INLINE uint32_t byte_block_digits(const char *at) {
    return byte_block_bits((ByteBlock)(byte_block_load(at) - '0' <= 9));
}

/* Bit i is set where at[i] is `byte`, among the next 64 bytes that lie before `end`. */
static ALWAYS_INLINE uint64_t bytes_equal_mask(const char *at, const char *end, char byte) {
    uint64_t bits = byte_block_equal(at, byte) | byte_block_equal(at + 16, byte) << 16 |
                    (uint64_t)byte_block_equal(at + 32, byte) << 32 | (uint64_t)byte_block_equal(at + 48, byte) << 48;
    return end - at < 64 ? bits & (((uint64_t)1 << (end - at)) - 1) : bits;
}

/* The first `a` or `b`, or `end`. */
static ALWAYS_INLINE const char *bytes_find_either(const char *at, const char *end, char a, char b) {
    for (; at < end; at += BYTE_BLOCK_SIZE) {
        uint32_t bits = byte_block_equal(at, a) | byte_block_equal(at, b);
        if (bits) {
            at += __builtin_ctz(bits);
            return MIN(at, end);
        }
    }
    return end;
}
