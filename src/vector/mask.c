/* Bit masks of rows, for each instruction set. */
#include "vector/mask.h"

#include "base/os/simd.h"

static ALWAYS_INLINE uint64_t word_from_bytes(const uint8_t *bytes, size_t count) {
    uint64_t word = 0;
    size_t at = 0;
    for (; at + 8 <= count; at += 8) {
        uint64_t eight;
        memcpy(&eight, bytes + at, sizeof(eight));
        word |= (eight * 0x0102040810204080U >> 56) << at; /* the product collects each byte's low bit at its top */
    }
    for (; at < count; at++) {
        word |= (uint64_t)bytes[at] << at;
    }
    return word;
}

static ALWAYS_INLINE uint32_t *word_to_rows(uint64_t word, uint32_t first, uint32_t *next) {
    for (; word; word &= word - 1) {
        *next++ = first + (uint32_t)__builtin_ctzll(word);
    }
    return next;
}

static void whole_words_portable(uint64_t *mask, const uint8_t *bytes, size_t words) {
    for (size_t word = 0; word < words; word++) {
        mask[word] = word_from_bytes(bytes + word * 64, 64);
    }
}

static uint32_t mask_to_rows_portable(const uint64_t *mask, size_t words, uint32_t first, uint32_t *rows) {
    uint32_t *next = rows;
    for (size_t at = 0; at < words; at++) {
        next = word_to_rows(mask[at], first + (uint32_t)at * 64, next);
    }
    return (uint32_t)(next - rows);
}

static void look_up_portable(uint64_t *mask, const uint64_t *table, UNUSED size_t table_words, const uint32_t *indexes,
                             size_t count) {
    for (size_t first = 0; first < count; first += 64) {
        uint64_t word = 0;
        for (size_t at = MIN(first + 64, count); at-- > first;) {
            word = 2 * word + (table[indexes[at] / 64] >> indexes[at] % 64 & 1);
        }
        mask[first / 64] = word;
    }
}

#if SIMD_ARM
#include <arm_neon.h>

static void whole_words_neon(uint64_t *mask, const uint8_t *bytes, size_t words) {
    const int8x16_t places = {0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7};
    for (size_t word = 0; word < words; word++, bytes += 64) {
        uint8x16_t low = vpaddq_u8(vshlq_u8(vld1q_u8(bytes), places), vshlq_u8(vld1q_u8(bytes + 16), places));
        uint8x16_t high = vpaddq_u8(vshlq_u8(vld1q_u8(bytes + 32), places), vshlq_u8(vld1q_u8(bytes + 48), places));
        uint8x16_t sums = vpaddq_u8(low, high);
        mask[word] = vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
    }
}
#endif

#if SIMD_X86
#include <immintrin.h>

/* For each byte, the positions of its set bits, one to a byte. */
#define PLACE(byte, bit) ((uint64_t)((byte) >> (bit)&1) * (bit) << 8 * __builtin_popcount((byte) % (1 << (bit))))
#define PLACES(byte)                                                                                                   \
    (PLACE(byte, 1) | PLACE(byte, 2) | PLACE(byte, 3) | PLACE(byte, 4) | PLACE(byte, 5) | PLACE(byte, 6) |             \
     PLACE(byte, 7))
#define PLACES_4(byte) PLACES(byte), PLACES(byte + 1), PLACES(byte + 2), PLACES(byte + 3)
#define PLACES_16(byte) PLACES_4(byte), PLACES_4(byte + 4), PLACES_4(byte + 8), PLACES_4(byte + 12)
#define PLACES_64(byte) PLACES_16(byte), PLACES_16(byte + 16), PLACES_16(byte + 32), PLACES_16(byte + 48)
static const uint64_t bit_places[256] = {PLACES_64(0), PLACES_64(64), PLACES_64(128), PLACES_64(192)};

static TARGET_AVX2 void whole_words_avx2(uint64_t *mask, const uint8_t *bytes, size_t words) {
    for (size_t word = 0; word < words; word++) {
        const __m256i *halves = (const __m256i *)(bytes + word * 64);
        uint32_t low = (uint32_t)_mm256_movemask_epi8(_mm256_slli_epi16(_mm256_loadu_si256(halves), 7));
        uint32_t high = (uint32_t)_mm256_movemask_epi8(_mm256_slli_epi16(_mm256_loadu_si256(halves + 1), 7));
        mask[word] = low | (uint64_t)high << 32;
    }
}

static TARGET_AVX2 uint32_t mask_to_rows_avx2(const uint64_t *mask, size_t words, uint32_t first, uint32_t *rows) {
    uint32_t *next = rows;
    for (size_t at = 0; at < words; at++, first += 64) {
        uint64_t word = mask[at];
        if (__builtin_popcountll(word) <= 2) {
            next = word_to_rows(word, first, next);
            continue;
        }
        __m256i base = _mm256_set1_epi32((int)first);
        /* Only the last word may lack room for all eight bytes; a fixed count elsewhere is never mispredicted. */
        int bytes = at + 1 < words ? 8 : 8 - __builtin_clzll(word) / 8;
        for (int byte = 0; byte < bytes; byte++, word >>= 8) {
            __m256i places = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)bit_places[word & 0xff]));
            _mm256_storeu_si256((__m256i *)next, _mm256_add_epi32(base, places));
            next += __builtin_popcountll(word & 0xff);
            base = _mm256_add_epi32(base, _mm256_set1_epi32(8));
        }
    }
    return (uint32_t)(next - rows);
}

static TARGET_AVX512 void whole_words_avx512(uint64_t *mask, const uint8_t *bytes, size_t words) {
    for (size_t word = 0; word < words; word++) {
        mask[word] = _mm512_test_epi8_mask(_mm512_loadu_si512(bytes + word * 64), _mm512_set1_epi8(1));
    }
}

/* The positions 0 to 63 are compressed as bytes, and then widened sixteen at a time. */
static TARGET_AVX512 uint32_t mask_to_rows_avx512(const uint64_t *mask, size_t words, uint32_t first, uint32_t *rows) {
    const uint64_t eight = 0x0808080808080808;
    const __m512i positions =
        _mm512_add_epi8(_mm512_set1_epi64(0x0706050403020100),
                        _mm512_setr_epi64(0, eight, 2 * eight, 3 * eight, 4 * eight, 5 * eight, 6 * eight, 7 * eight));
    uint32_t *next = rows;
    for (size_t at = 0; at < words; at++, first += 64) {
        __m512i chosen = _mm512_maskz_compress_epi8(mask[at], positions);
        uint32_t count = (uint32_t)__builtin_popcountll(mask[at]);
        uint32_t done = 0;
        do {
            __m512i widened = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(chosen));
            __mmask16 wanted = (__mmask16)_bzhi_u32(0xffff, count - done);
            _mm512_mask_storeu_epi32(next + done, wanted, _mm512_add_epi32(widened, _mm512_set1_epi32((int)first)));
            chosen = _mm512_alignr_epi32(chosen, chosen, 4);
            done += 16;
        } while (done < count);
        next += count;
    }
    return (uint32_t)(next - rows);
}

/* The table's words of 32 bits at `places`. One that fills `pairs` pairs of registers is not read from memory. */
static ALWAYS_INLINE TARGET_AVX512 __m512i fetch_words(const uint64_t *table, const __m512i *held, size_t pairs,
                                                       __m512i places) {
    if (pairs == 0) {
        return _mm512_i32gather_epi32(places, table, sizeof(uint32_t));
    }
    __m512i words = _mm512_permutex2var_epi32(held[0], places, held[1]);
#pragma GCC unroll 4
    for (size_t pair = 1; pair < pairs; pair++) {
        __mmask16 is_beyond = _mm512_cmpge_epu32_mask(places, _mm512_set1_epi32((int)pair * 32));
        words = _mm512_mask_mov_epi32(words, is_beyond,
                                      _mm512_permutex2var_epi32(held[2 * pair], places, held[2 * pair + 1]));
    }
    return words;
}

static ALWAYS_INLINE TARGET_AVX512 void look_up_wide(uint64_t *mask, const uint64_t *table, size_t table_words,
                                                     size_t pairs, const uint32_t *indexes, size_t count) {
    __m512i held[8];
#pragma GCC unroll 8
    for (size_t at = 0; at < 2 * pairs; at++) {
        held[at] = _mm512_loadu_si512(table + MIN(at * 8, table_words));
    }
    mask[(count - 1) / 64] = 0;
    for (size_t at = 0; at < count; at += 16) {
        __mmask16 used = (__mmask16)_bzhi_u32(0xffff, (unsigned)MIN(count - at, 16));
        __m512i index = _mm512_maskz_loadu_epi32(used, indexes + at);
        __m512i words = fetch_words(table, held, pairs, _mm512_srli_epi32(index, 5));
        ((uint16_t *)mask)[at / 16] =
            _mm512_mask_test_epi32_mask(used, _mm512_rorv_epi32(words, index), _mm512_set1_epi32(1));
    }
}

static TARGET_AVX512 void look_up_avx512(uint64_t *mask, const uint64_t *table, size_t table_words,
                                         const uint32_t *indexes, size_t count) {
    switch ((table_words + 15) / 16) {
    case 1: look_up_wide(mask, table, table_words, 1, indexes, count); break;
    case 2: look_up_wide(mask, table, table_words, 2, indexes, count); break;
    case 3: look_up_wide(mask, table, table_words, 3, indexes, count); break;
    case 4: look_up_wide(mask, table, table_words, 4, indexes, count); break;
    default: look_up_wide(mask, table, table_words, 0, indexes, count);
    }
}
#endif

SIMD_KERNELS(look_up_kernels, look_up_portable, look_up_portable, look_up_portable, look_up_avx512);
SIMD_KERNELS(whole_words_kernels, whole_words_portable, whole_words_neon, whole_words_avx2, whole_words_avx512);
SIMD_KERNELS(mask_to_rows_kernels, mask_to_rows_portable, mask_to_rows_portable, mask_to_rows_avx2,
             mask_to_rows_avx512);

void mask_from_bytes(uint64_t *mask, const uint8_t *bytes, size_t count) {
    size_t words = count / 64;
    whole_words_kernels[simd_level](mask, bytes, words);
    if (count % 64) {
        mask[words] = word_from_bytes(bytes + words * 64, count % 64);
    }
}

uint32_t mask_to_rows(const uint64_t *mask, size_t words, uint32_t first, uint32_t *rows) {
    while (words && !mask[words - 1]) {
        words--;
    }
    return mask_to_rows_kernels[simd_level](mask, words, first, rows);
}

Selection vector_valid_rows(Arena *arena, const Vector *vector) {
    if (!vector->validity || vector->form == VECTOR_CONSTANT) {
        return (Selection){.count = vector_is_valid(vector, 0) ? vector->count : 0};
    }
    size_t words = vector->count / 64;
    uint32_t *rows = arena_allocate(arena, (words + 1) * 64 * sizeof(uint32_t));
    uint32_t count = mask_to_rows(vector->validity, words, 0, rows);
    for (uint32_t row = (uint32_t)words * 64; row < vector->count; row++) {
        rows[count] = row;
        count += bitmap_get(vector->validity, row);
    }
    return (Selection){.rows = rows, .count = count};
}

void mask_look_up(uint64_t *mask, const uint64_t *table, size_t table_words, const uint32_t *indexes, size_t count) {
    if (count > 0) {
        look_up_kernels[simd_level](mask, table, table_words, indexes, count);
    }
}
