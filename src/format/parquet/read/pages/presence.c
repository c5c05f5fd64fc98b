/* Ranks in a bitmap of rows. */
#include "format/parquet/read/pages/presence.h"

#include "base/os/simd.h"

#if SIMD_X86
#include <immintrin.h>
#endif

enum { LANES = 16 };

static ALWAYS_INLINE void count_present_body(Presence *presence) {
    uint32_t count = 0;
    for (size_t word = 0; word < bitmap_words(presence->rows); word++) {
        presence->before[word] = count;
        count += (uint32_t)__builtin_popcountll(presence->bits[word]);
    }
    presence->count = count;
}
SIMD_PROCEDURE(count_present, (Presence * presence), (presence))

void presence_count(Presence *presence, uint32_t rows) {
    presence->rows = rows;
    count_present(presence);
}

static ALWAYS_INLINE void position_all_body(const Presence *presence, uint32_t *positions) {
    uint32_t last = MAX(presence->count, 1) - 1;
    uint32_t before = 0;
    for (size_t byte = 0, rows = presence->rows; byte * 8 < rows; byte++) {
        /* Spreads eight bits over eight bytes, which one multiplication turns into their running sums. */
        uint64_t copies = ((const uint8_t *)presence->bits)[byte] * 0x0101010101010101U & 0x8040201008040201U;
        uint64_t sums = ((copies + 0x7f7f7f7f7f7f7f7fU) >> 7 & 0x0101010101010101U) * 0x0101010101010101U;
        typedef uint8_t Bytes __attribute__((vector_size(8)));
        typedef uint32_t Positions __attribute__((vector_size(8 * sizeof(uint32_t))));
        Positions eight = __builtin_convertvector((Bytes)(sums << 8), Positions) + before;
        eight += (Positions)(eight > last); /* a comparison gives -1, and none is over by more */
        memcpy(positions + byte * 8, &eight, sizeof(eight));
        before += (uint32_t)(sums >> 56);
    }
}
SIMD_PROCEDURE(position_all, (const Presence *presence, uint32_t *positions), (presence, positions))

static ALWAYS_INLINE void position_chosen_portable(const Presence *presence, Selection rows, uint32_t *positions,
                                                   uint64_t *valid) {
    uint32_t last = MAX(presence->count, 1) - 1;
    for (size_t first = 0; first < rows.count; first += 64) {
        uint64_t found = 0;
        for (size_t at = first; at < MIN(first + 64, rows.count); at++) {
            uint32_t row = rows.rows[at];
            uint64_t word = presence->bits[row / 64];
            uint32_t position =
                presence->before[row / 64] + (uint32_t)__builtin_popcountll(word & ~(UINT64_MAX << row % 64));
            positions[at] = MIN(position, last);
            found |= (word >> row % 64 & 1) << at % 64;
        }
        valid[first / 64] = found;
    }
}

#if SIMD_X86
static TARGET_AVX2 void position_chosen_avx2(const Presence *presence, Selection rows, uint32_t *positions,
                                             uint64_t *valid) {
    position_chosen_portable(presence, rows, positions, valid);
}

/* Entries of a table of 64, by the low six bits of each index. */
static ALWAYS_INLINE TARGET_AVX512 __m512i look_up_64(const uint32_t *table, __m512i indexes) {
    __m512i low = _mm512_permutex2var_epi32(_mm512_loadu_si512(table), indexes, _mm512_loadu_si512(table + 16));
    __m512i high = _mm512_permutex2var_epi32(_mm512_loadu_si512(table + 32), indexes, _mm512_loadu_si512(table + 48));
    return _mm512_mask_mov_epi32(low, _mm512_test_epi32_mask(indexes, _mm512_set1_epi32(32)), high);
}

static TARGET_AVX512 void position_chosen_avx512(const Presence *presence, Selection rows, uint32_t *positions,
                                                 uint64_t *valid) {
    const uint32_t *halves = (const uint32_t *)presence->bits;
    __m512i last = _mm512_set1_epi32((int)(MAX(presence->count, 1) - 1)), one = _mm512_set1_epi32(1);
    valid[(rows.count - 1) / 64] = 0;
    for (size_t at = 0; at < rows.count; at += LANES) {
        __mmask16 used = (__mmask16)_bzhi_u32(UINT16_MAX, (unsigned)MIN(rows.count - at, LANES));
        __m512i row = _mm512_maskz_loadu_epi32(used, rows.rows + at), half = _mm512_srli_epi32(row, 5);
        __m512i own = look_up_64(halves, half), bit = _mm512_rolv_epi32(one, row);
        __m512i position = _mm512_permutex2var_epi32(_mm512_loadu_si512(presence->before), _mm512_srli_epi32(row, 6),
                                                     _mm512_loadu_si512(presence->before + LANES));
        position = _mm512_mask_add_epi32(position, _mm512_test_epi32_mask(half, one), position,
                                         _mm512_popcnt_epi32(look_up_64(halves, _mm512_xor_si512(half, one))));
        position = _mm512_add_epi32(position, _mm512_popcnt_epi32(_mm512_and_si512(own, _mm512_sub_epi32(bit, one))));
        _mm512_storeu_si512(positions + at, _mm512_min_epu32(position, last));
        ((uint16_t *)valid)[at / LANES] = _mm512_test_epi32_mask(own, bit);
    }
}

/* Both go backwards, so that no index is overwritten before it has moved. */
static TARGET_AVX512 void spread_avx512(const Presence *presence, uint32_t *indexes) {
    size_t before = presence->count;
    for (size_t group = (presence->rows + LANES - 1) / LANES; group-- > 0;) {
        __mmask16 present = ((const uint16_t *)presence->bits)[group];
        before -= (size_t)__builtin_popcount(present);
        _mm512_storeu_si512(indexes + group * LANES,
                            _mm512_maskz_expand_epi32(present, _mm512_loadu_si512(indexes + before)));
    }
}
#endif

static void spread_portable(const Presence *presence, uint32_t *indexes) {
    size_t before = presence->count;
    for (size_t row = presence->rows; row-- > 0;) {
        uint32_t is_present = bitmap_get(presence->bits, row);
        before -= is_present;
        indexes[row] = indexes[before] & -is_present;
    }
}

SIMD_KERNELS(position_chosen, position_chosen_portable, position_chosen_portable, position_chosen_avx2,
             position_chosen_avx512);
SIMD_KERNELS(spread, spread_portable, spread_portable, spread_portable, spread_avx512);

void presence_find_positions(const Presence *presence, Selection rows, uint32_t *positions, uint64_t *valid) {
    if (rows.rows) {
        position_chosen[simd_level](presence, rows, positions, valid);
        return;
    }
    position_all(presence, positions);
    memcpy(valid, presence->bits, bitmap_words(rows.count) * sizeof(uint64_t));
}

void presence_spread(const Presence *presence, uint32_t *indexes) { spread[simd_level](presence, indexes); }
