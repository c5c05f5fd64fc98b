/* digit_words.h: eight decimal digits at a time, as the bytes of one word. The first digit is the lowest byte. */
#pragma once

#include "base/common.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define DIGIT_ZEROES EACH_BYTE('0')
#define DIGIT_WORD_BOUND UINT64_C(100000000)

static ALWAYS_INLINE uint64_t digits_load(const char *text) {
    uint64_t word;
    memcpy(&word, text, sizeof(word));
    return word;
}
static ALWAYS_INLINE void digits_store(char *text, uint64_t word) { memcpy(text, &word, sizeof(word)); }

/* Splits each 16 bits of `pairs`, which hold a number below 100, into its two digits. Add DIGIT_ZEROES
 * for their text. */
static ALWAYS_INLINE uint64_t digits_of_pairs(uint64_t pairs) {
    uint64_t tens = (pairs * 103) >> 10 & 0x000f000f000f000f;
    return tens | (pairs - 10 * tens) << 8;
}

/* The same for a number below DIGIT_WORD_BOUND, with zeroes before it. */
static ALWAYS_INLINE uint64_t digits_of_number(uint32_t number) {
    uint64_t upper = (uint64_t)number * 109951163 >> 40; /* divided by 10,000 */
    uint64_t fours = upper | (number - upper * 10000) << 32;
    uint64_t hundreds = (fours * 10486) >> 20 & 0x0000007f0000007f;
    return digits_of_pairs(hundreds | (fours - 100 * hundreds) << 16);
}

/* For text less DIGIT_ZEROES, by XOR: the top bit of each byte that was not a digit. */
static ALWAYS_INLINE uint64_t digits_misfits(uint64_t digits) {
    return (((digits & EACH_BYTE(0x7f)) + EACH_BYTE(0x76)) | digits) & EACH_BYTE(0x80);
}

/* Each byte becomes the number that it and the next spell. */
static ALWAYS_INLINE uint64_t digits_paired(uint64_t digits) { return digits * 10 + (digits >> 8); }

/* The inverse of digits_of_number. */
static ALWAYS_INLINE uint64_t digits_to_number(uint64_t digits) {
    uint64_t pairs = digits_paired(digits) & 0x00ff00ff00ff00ff;
    uint64_t fours = (pairs * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
    return (fours * (UINT64_C(10000) << 32 | 1)) >> 32;
}
