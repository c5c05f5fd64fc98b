/* key_filter.c: testing rows against a bitmap or a Bloom filter. */
#include "exec/join/key_filter.h"

#include "base/hash.h"
#include "base/os/simd.h"
#include "vector/compare.h"
#include "vector/gather.h"
#include "vector/mask.h"

enum { BATCH_WORDS = BATCH_ROWS / 64 };

/* The offset of the spare bit, which is clear, and stands for every value outside the range. */
static uint32_t outside_of(const KeyFilter *filter) {
    return (uint32_t)((uint64_t)filter->maximum - (uint64_t)filter->minimum + 1);
}

static ALWAYS_INLINE void narrow_offsets_body(const int32_t *restrict values, size_t count, uint32_t minimum,
                                              uint32_t outside, uint32_t *restrict offsets) {
    for (size_t row = 0; row < count; row++) {
        offsets[row] = MIN((uint32_t)values[row] - minimum, outside);
    }
}
SIMD_WIDE_PROCEDURE(narrow_offsets,
                    (const int32_t *values, size_t count, uint32_t minimum, uint32_t outside, uint32_t *offsets),
                    (values, count, minimum, outside, offsets))

static ALWAYS_INLINE void wide_offsets_body(const int64_t *restrict values, size_t count, uint64_t minimum,
                                            uint64_t outside, uint32_t *restrict offsets) {
    for (size_t row = 0; row < count; row++) {
        offsets[row] = (uint32_t)MIN((uint64_t)values[row] - minimum, outside);
    }
}
SIMD_WIDE_PROCEDURE(wide_offsets,
                    (const int64_t *values, size_t count, uint64_t minimum, uint64_t outside, uint32_t *offsets),
                    (values, count, minimum, outside, offsets))

/* Each value's place in the bitmap. The offsets are padded to a multiple of 64. */
static void find_offsets(const KeyFilter *filter, const Vector *values, uint32_t *offsets) {
    uint32_t outside = outside_of(filter);
    if (values->type->storage == STORAGE_INT32 && filter->minimum >= INT32_MIN && filter->maximum <= INT32_MAX) {
        int32_t room[BATCH_ROWS];
        if (values->form != VECTOR_FLAT) {
            gather_values(room, values, (RowSet){.count = values->count});
        }
        narrow_offsets(values->form == VECTOR_FLAT ? values->values : room, values->count, (uint32_t)filter->minimum,
                       outside, offsets);
    } else {
        int64_t room[BATCH_ROWS];
        wide_offsets(key_integers(values, room), values->count, (uint64_t)filter->minimum, outside, offsets);
    }
    for (size_t row = values->count; row % 64; row++) {
        offsets[row] = outside;
    }
}

static ALWAYS_INLINE void test_offsets_plainly(const KeyFilter *filter, const uint32_t *restrict offsets, size_t words,
                                               uint64_t *mask) {
    uint8_t passed[BATCH_ROWS];
    const uint64_t *bits = filter->bits;
    uint32_t outside = outside_of(filter);
    if (filter->is_full) {
        for (size_t row = 0; row < words * 64; row++) {
            passed[row] = offsets[row] != outside;
        }
    } else {
#pragma GCC unroll 4
        for (size_t row = 0; row < words * 64; row++) {
            passed[row] = bitmap_get(bits, offsets[row]);
        }
    }
    mask_from_bytes(mask, passed, words * 64);
}

static void test_offsets_portable(const KeyFilter *filter, const uint32_t *offsets, size_t words, uint64_t *mask) {
    test_offsets_plainly(filter, offsets, words, mask);
}

#if SIMD_X86
#include <immintrin.h>

static TARGET_AVX2 void test_offsets_avx2(const KeyFilter *filter, const uint32_t *offsets, size_t words,
                                          uint64_t *mask) {
    test_offsets_plainly(filter, offsets, words, mask);
}

/* Sixteen neighbouring rows often lie within 1,024 bits of the bitmap, as sorted keys and dates do. Those bits fit in
 * two registers, which are far quicker to index than memory. */
static TARGET_AVX512 void test_offsets_avx512(const KeyFilter *filter, const uint32_t *offsets, size_t words,
                                              uint64_t *mask) {
    enum { WINDOW_INTS = 2 * KEY_WINDOW_WORDS };
    const int *bits = (const int *)filter->bits;
    const __m512i outside = _mm512_set1_epi32((int)outside_of(filter)), one = _mm512_set1_epi32(1);
    const int last_window = (int)filter->word_count * 2 - WINDOW_INTS;
    const bool is_full = filter->is_full;
    for (size_t group = 0; group < words * 4; group++, offsets += 16) {
        __m512i own = _mm512_loadu_si512(offsets), places = _mm512_srli_epi32(own, 5), found;
        __mmask16 passed = _mm512_cmpneq_epi32_mask(own, outside);
        if (!is_full) {
            int window = MIN(MAX((int)(offsets[0] / 32) - WINDOW_INTS / 4, 0), last_window);
            __m512i within = _mm512_sub_epi32(places, _mm512_set1_epi32(window));
            if (_mm512_mask_cmpge_epu32_mask(passed, within, _mm512_set1_epi32(WINDOW_INTS))) {
                found = _mm512_i32gather_epi32(places, bits, 4);
            } else {
                found = _mm512_permutex2var_epi32(_mm512_loadu_si512(bits + window), within,
                                                  _mm512_loadu_si512(bits + window + 16));
            }
            passed = _mm512_mask_test_epi32_mask(passed, found, _mm512_rolv_epi32(one, own));
        }
        memcpy((char *)mask + group * sizeof(passed), &passed, sizeof(passed));
    }
}
#endif

SIMD_KERNELS(test_offsets, test_offsets_portable, test_offsets_portable, test_offsets_avx2, test_offsets_avx512);

/* Those of the mask's rows that are not NULL. */
static uint32_t valid_rows(uint64_t *mask, const Vector *values, uint32_t *rows) {
    gather_nulls(mask, 0, values, (RowSet){.count = values->count});
    return mask_to_rows(mask, bitmap_words(values->count), 0, rows);
}

static uint32_t select_by_bitmap(const KeyFilter *filter, const Vector *values, uint32_t *offsets, uint32_t *rows) {
    uint64_t mask[BATCH_WORDS];
    find_offsets(filter, values, offsets);
    test_offsets[simd_level](filter, offsets, bitmap_words(values->count), mask);
    return valid_rows(mask, values, rows);
}

static ALWAYS_INLINE void rank_offsets_body(const KeyFilter *filter, uint32_t *restrict offsets, size_t count) {
    const uint64_t *bits = filter->bits;
    const uint32_t *ranks = filter->ranks;
    for (size_t at = 0; at < count; at++) {
        uint64_t lower_bits = bits[offsets[at] / 64] & (((uint64_t)1 << offsets[at] % 64) - 1);
        offsets[at] = ranks[offsets[at] / 64] + (uint32_t)__builtin_popcountll(lower_bits);
    }
}
SIMD_PROCEDURE(rank_offsets, (const KeyFilter *filter, uint32_t *offsets, size_t count), (filter, offsets, count))

uint32_t key_filter_rank(const KeyFilter *filter, const Vector *values, uint32_t *rows, uint32_t *ranks) {
    ASSERT(filter->exact && values->count <= BATCH_ROWS);
    uint32_t count = select_by_bitmap(filter, values, ranks, rows);
    for (size_t at = 0; count < values->count && at < count; at++) {
        ranks[at] = ranks[rows[at]];
    }
    if (!filter->is_full) {
        rank_offsets(filter, ranks, count);
    }
    return count;
}

void key_bloom_hashes(const Vector *values, uint64_t *hashes) {
    if (!key_is_integer(values->type)) {
        vectors_hash(&values, 1, values->count, hashes);
        return;
    }
    const int64_t *integers = key_integers(values, (int64_t *)hashes);
    for (size_t row = 0; row < values->count; row++) {
        hashes[row] = hash_integer((uint64_t)integers[row]);
    }
}

static ALWAYS_INLINE void test_hashes_body(const KeyFilter *filter, const uint64_t *restrict hashes, size_t count,
                                           uint8_t *restrict passed) {
    const KeyFilter own = *filter;
    for (size_t row = 0; row < count; row++) {
        uint64_t pattern = key_bloom_pattern(hashes[row]);
        passed[row] = (own.bits[key_bloom_word(&own, hashes[row])] & pattern) == pattern;
    }
}
SIMD_PROCEDURE(test_hashes, (const KeyFilter *filter, const uint64_t *hashes, size_t count, uint8_t *passed),
               (filter, hashes, count, passed))

static uint32_t select_by_bloom(const KeyFilter *filter, const Vector *values, uint32_t *rows) {
    uint64_t hashes[BATCH_ROWS], mask[BATCH_WORDS];
    uint8_t passed[BATCH_ROWS];
    key_bloom_hashes(values, hashes);
    test_hashes(filter, hashes, values->count, passed);
    mask_from_bytes(mask, passed, values->count);
    uint32_t count = valid_rows(mask, values, rows), kept = 0;
    if (!filter->integers || count == 0) {
        return count;
    }
    /* What statistics would have ruled out must not slip through here. */
    const int64_t *integers = key_integers(values, (int64_t *)hashes);
    for (uint32_t at = 0; at < count; at++) {
        int64_t value = integers[rows[at]];
        rows[kept] = rows[at];
        kept += value >= filter->minimum && value <= filter->maximum;
    }
    return kept;
}

uint32_t key_filter_select(const KeyFilter *filter, const Vector *values, UNUSED Arena *scratch, uint32_t *rows) {
    ASSERT(values->count <= BATCH_ROWS);
    if (filter->empty) {
        return 0;
    }
    uint32_t offsets[BATCH_ROWS];
    return filter->exact ? select_by_bitmap(filter, values, offsets, rows) : select_by_bloom(filter, values, rows);
}

bool key_filter_excludes(const KeyFilter *filter, const ColumnStatistics *statistics) {
    if (filter->empty || !filter->integers || !statistics->minimum || !statistics->maximum) {
        return filter->empty;
    }
    int64_t low = (int64_t)MAX(vector_integer_at(statistics->minimum, 0), filter->minimum);
    int64_t high = (int64_t)MIN(vector_integer_at(statistics->maximum, 0), filter->maximum);
    if (low > high || !filter->exact) {
        return low > high;
    }
    uint64_t last = ((uint64_t)high - (uint64_t)filter->minimum) / 64;
    for (uint64_t word = ((uint64_t)low - (uint64_t)filter->minimum) / 64; word <= last; word++) {
        if (filter->bits[word]) {
            return false;
        }
    }
    return true;
}
