/* small_table.c: AVX-512 permutes two registers by an index, and the index's next bits choose among the pairs. */
#include "vector/small_table.h"

#include "base/os/simd.h"

static size_t look_up_none(UNUSED void *out, UNUSED const Vector *table, UNUSED const uint32_t *slots,
                           UNUSED size_t count) {
    return 0;
}

#if SIMD_X86
#include <immintrin.h>

enum { REGISTER_SIZE = 64, MOST_PAIRS = 4, FEWEST_ROWS = 64 };

/* A value of 16 bytes is looked up as its two halves. */
static TARGET_AVX512 ALWAYS_INLINE __m512i load_slots(const uint32_t *slots, size_t width) {
    if (width == 16) {
        __m512i four = _mm512_castsi128_si512(_mm_loadu_si128((const __m128i *)slots));
        __m512i twice = _mm512_maskz_permutexvar_epi32(0x5555, _mm512_setr_epi64(0, 0, 1, 1, 2, 2, 3, 3), four);
        return _mm512_add_epi64(_mm512_add_epi64(twice, twice), _mm512_setr_epi64(0, 1, 0, 1, 0, 1, 0, 1));
    }
    if (width == 8) {
        return _mm512_cvtepu32_epi64(_mm256_loadu_si256((const __m256i *)slots));
    }
    __m512i sixteen = _mm512_loadu_si512(slots);
    return width == 4 ? sixteen : _mm512_castsi128_si512(_mm512_cvtepi32_epi8(sixteen));
}

static TARGET_AVX512 ALWAYS_INLINE __m512i from_pair(const __m512i *pair, __m512i slots, size_t width) {
    switch (width) {
    case 1: return _mm512_permutex2var_epi8(pair[0], slots, pair[1]);
    case 4: return _mm512_permutex2var_epi32(pair[0], slots, pair[1]);
    default: return _mm512_permutex2var_epi64(pair[0], slots, pair[1]);
    }
}

/* `high` where the slot has the bit, and `low` elsewhere. */
static TARGET_AVX512 ALWAYS_INLINE __m512i choose(__m512i slots, size_t bit, __m512i low, __m512i high, size_t width) {
    switch (width) {
    case 1: return _mm512_mask_blend_epi8(_mm512_test_epi8_mask(slots, _mm512_set1_epi8((char)bit)), low, high);
    case 4: return _mm512_mask_blend_epi32(_mm512_test_epi32_mask(slots, _mm512_set1_epi32((int)bit)), low, high);
    default: return _mm512_mask_blend_epi64(_mm512_test_epi64_mask(slots, _mm512_set1_epi64((int64_t)bit)), low, high);
    }
}

/* `width` and `pairs` are constants at every call, so the table stays in registers. */
static TARGET_AVX512 ALWAYS_INLINE size_t look_up_in_pairs(char *out, const Vector *table, const uint32_t *slots,
                                                           size_t count, size_t width, size_t pairs) {
    __m512i parts[2 * MOST_PAIRS];
    size_t size = table->count * width, in_pair = 2 * (size_t)REGISTER_SIZE / MIN(width, 8),
           step = REGISTER_SIZE / MAX(width, 4);
#pragma GCC unroll 8
    for (size_t part = 0; part < 2 * pairs; part++) {
        size_t first = MIN(part * REGISTER_SIZE, size);
        __mmask64 wanted = _bzhi_u64(UINT64_MAX, (unsigned)MIN(size - first, REGISTER_SIZE));
        parts[part] = _mm512_maskz_loadu_epi8(wanted, (const char *)table->values + first);
    }
    size_t done = 0;
    for (; done + step <= count; done += step) {
        __m512i chosen = load_slots(slots + done, width), values = from_pair(parts, chosen, width);
        if (pairs > 1) {
            values = choose(chosen, in_pair, values, from_pair(parts + 2, chosen, width), width);
        }
        if (pairs > 2) {
            __m512i upper = choose(chosen, in_pair, from_pair(parts + 4, chosen, width),
                                   from_pair(parts + 6, chosen, width), width);
            values = choose(chosen, 2 * in_pair, values, upper, width);
        }
        if (width == 1) {
            _mm_storeu_si128((__m128i *)(out + done), _mm512_castsi512_si128(values));
        } else {
            _mm512_storeu_si512(out + done * width, values);
        }
    }
    return done;
}

static TARGET_AVX512 ALWAYS_INLINE size_t look_up_width(char *out, const Vector *table, const uint32_t *slots,
                                                        size_t count, size_t width) {
    size_t pairs = round_up(table->count * width, 2 * (size_t)REGISTER_SIZE) / (2 * (size_t)REGISTER_SIZE);
    if (pairs <= 2) {
        return pairs == 2 ? look_up_in_pairs(out, table, slots, count, width, 2)
                          : look_up_in_pairs(out, table, slots, count, width, 1);
    }
    /* A byte can number only two pairs. */
    return pairs <= MOST_PAIRS && width > 1 ? look_up_in_pairs(out, table, slots, count, width, MOST_PAIRS) : 0;
}

static TARGET_AVX512 size_t look_up_avx512(void *out, const Vector *table, const uint32_t *slots, size_t count) {
    switch (count >= FEWEST_ROWS ? table->type->width : 0) {
    case 1: return look_up_width(out, table, slots, count, 1);
    case 4: return look_up_width(out, table, slots, count, 4);
    case 8: return look_up_width(out, table, slots, count, 8);
    case 16: return look_up_width(out, table, slots, count, 16);
    default: return 0;
    }
}
#endif

SIMD_KERNELS(look_up_kernels, look_up_none, look_up_none, look_up_none, look_up_avx512);

size_t small_table_look_up(void *out, const Vector *table, const uint32_t *slots, size_t count) {
    return look_up_kernels[simd_level](out, table, slots, count);
}
