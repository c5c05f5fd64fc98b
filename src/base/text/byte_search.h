/* byte_search.h: finding bytes in short stretches of text, where a call to memchr would cost more than the search.
 *
 * A test of a block of 16 bytes gives a bit for each. The functions that take a pointer read whole blocks, so
 * BYTE_SEARCH_PADDING bytes past the text must be readable, as they are in an arena. byte_block_of needs no padding. */
#pragma once

#include "base/os/simd.h"
#include "base/text/str.h"

#if SIMD_X86
#include <emmintrin.h>
#endif

enum { BYTE_SEARCH_PADDING = 64, BYTE_BLOCK_SIZE = 16, BYTE_BLOCK_ALL = 0xffff };

typedef uint8_t ByteBlock __attribute__((vector_size(BYTE_BLOCK_SIZE)));
typedef uint64_t WordBlock __attribute__((vector_size(BYTE_BLOCK_SIZE)));

static ALWAYS_INLINE ByteBlock byte_block_at(const char *at) {
    ByteBlock block;
    memcpy(&block, at, sizeof(block));
    return block;
}

/* The bytes of `text` from `at`, with zeroes for those past its end. */
static ALWAYS_INLINE ByteBlock byte_block_of(Str text, size_t at) {
    const char *data = text.data + at;
    size_t size = text.size - at;
    if (size >= BYTE_BLOCK_SIZE) {
        return byte_block_at(data);
    }
    if (size <= sizeof(uint64_t)) {
        return (ByteBlock)(WordBlock){str_load_short(data, size), 0};
    }
    uint64_t last = str_load_word(data + size - sizeof(uint64_t));
    return (ByteBlock)(WordBlock){str_load_word(data), last >> (BYTE_BLOCK_SIZE - size) * 8};
}

/* The high bit of each byte. */
static ALWAYS_INLINE uint32_t byte_block_bits(ByteBlock block) {
#if SIMD_X86
    return (uint32_t)_mm_movemask_epi8((__m128i)block);
#else
    const uint64_t gather = 0x0002040810204081U; /* moves the 8 high bits of a word into its top byte */
    WordBlock words = (WordBlock)(block & 0x80);
    return (uint32_t)(words[0] * gather >> 56 | words[1] * gather >> 56 << 8);
#endif
}

static ALWAYS_INLINE uint32_t byte_block_is(ByteBlock block, char byte) {
    return byte_block_bits((ByteBlock)(block == (uint8_t)byte));
}

/* 0xff for each byte from `low` to `high`, and 0 for the others. */
static ALWAYS_INLINE ByteBlock byte_block_range(ByteBlock block, uint8_t low, uint8_t high) {
    return (ByteBlock)(block - low <= (uint8_t)(high - low));
}

static ALWAYS_INLINE uint32_t byte_block_within(ByteBlock block, uint8_t low, uint8_t high) {
    return byte_block_bits(byte_block_range(block, low, high));
}

/* Bit i is set where at[i] is `byte`. */
static ALWAYS_INLINE uint32_t byte_block_equal(const char *at, char byte) {
    return byte_block_is(byte_block_at(at), byte);
}

/* The same where a[i] is b[i]. */
static ALWAYS_INLINE uint32_t byte_blocks_equal(const char *a, const char *b) {
    return byte_block_bits((ByteBlock)(byte_block_at(a) == byte_block_at(b)));
}

/* The same where at[i] is below 0x20. */
static ALWAYS_INLINE uint32_t byte_block_controls(const char *at) {
    return byte_block_within(byte_block_at(at), 0, 0x1f);
}

/* The same where at[i] is a decimal digit. */
static ALWAYS_INLINE uint32_t byte_block_digits(const char *at) {
    return byte_block_within(byte_block_at(at), '0', '9');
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
