/* Decodes Snappy with AVX-512. A plain decoder waits for each element's first byte to learn where the next begins. This
 * one takes about 2 KB of input at a time through three loops, none of which has that chain:
 *
 *   1. find_sequences finds the sequences that start in 64 bytes at once. A sequence is a literal and the copy after
 *      it, either of which may be missing.
 *   2. plan_moves works out where the bytes of 32 sequences come from and go.
 *   3. run_moves writes each sequence as two words, with no branch.
 *
 * A column of 8-byte numbers has one sequence for each number, and mostly copies from those just before it. Each word
 * is stored whole, so the processor can forward it to such a copy; it could not if the literal were stored apart. */
#include "io/compression/snappy_decoder.h"

#if SIMD_X86
#include <immintrin.h>

enum {
    BLOCK = 64,
    LANES = 32, /* of 16 bits; also the most sequences that start in a block */
    MOST_BLOCKS = 32,
    ROOM = (MOST_BLOCKS + 2) * LANES,
    LOOKAHEAD = 3 * BLOCK, /* more than is read from the start of a block on */
    WORD = 8,
    UNROLLED = 4,
    /* More than is written past a round's output, by the moves that run on. */
    OVERRUN = (UNROLLED + 1) * MARGIN,
    MOST_OUTPUT = UINT16_MAX - OVERRUN,
};

typedef struct __attribute__((aligned(64))) Round {
    /* From find_sequences. */
    uint16_t places[ROOM];  /* of the first byte, in the input */
    uint16_t tags[ROOM];    /* the copy's first byte, and above that its distance from the sequence's */
    uint16_t offsets[ROOM]; /* the two bytes after the copy's first; plan_moves makes it the offset, or 0 */
    /* From plan_moves. */
    uint16_t sizes[ROOM];
    uint16_t literal_bits[ROOM];
    uint16_t targets[ROOM];           /* its place in this round's output */
    int32_t sources[ROOM];            /* that less the copy's offset; if it is irregular, a place that does no harm */
    uint32_t irregular[ROOM / LANES]; /* a bit for each sequence that is no move of whole words */
    size_t count;                     /* each array also has harmless entries for a few more */
    bool has_chains;                  /* its first sequences have: see shorten_chains */
} Round;

#define BYTES(value) _mm512_set1_epi8((char)(value))
#define SHORTS(value) _mm512_set1_epi16((short)(value))
#define LOOK_UP(table, indexes) _mm512_permutexvar_epi8(indexes, table)

static ALWAYS_INLINE TARGET_AVX512 __m512i byte_numbers(void) {
    return _mm512_setr_epi64(0x0706050403020100, 0x0f0e0d0c0b0a0908, 0x1716151413121110, 0x1f1e1d1c1b1a1918,
                             0x2726252423222120, 0x2f2e2d2c2b2a2928, 0x3736353433323130, 0x3f3e3d3c3b3a3938);
}

static ALWAYS_INLINE TARGET_AVX512 __m512i lane_numbers(void) {
    return _mm512_cvtepu8_epi16(_mm512_castsi512_si256(byte_numbers()));
}

/* For each byte of a block, what would hold if a sequence began there. Places count from the block's start. */
typedef struct Guesses {
    __m512i copy_place;
    __m512i copy_tag;
    __m512i next_place; /* its own place, if it begins with a long literal or a COPY_32 */
} Guesses;

static ALWAYS_INLINE TARGET_AVX512 Guesses guess_sequences(__m512i low, __m512i high) {
    __m512i places = byte_numbers();
    __m512i copy_sizes = _mm512_set1_epi32(2 << 8 * COPY_11 | 3 << 8 * COPY_16);
    __mmask64 is_literal = _mm512_testn_epi8_mask(low, BYTES(3));
    __mmask64 is_short = _mm512_mask_cmplt_epu8_mask(is_literal, low, BYTES(4 * SHORT_LITERAL));
    __m512i upper_bits = _mm512_and_si512(_mm512_srli_epi16(low, 2), BYTES(63));
    Guesses guesses = {.copy_place =
                           _mm512_mask_add_epi8(places, is_short, upper_bits, _mm512_add_epi8(places, BYTES(2)))};
    guesses.copy_tag = _mm512_permutex2var_epi8(low, guesses.copy_place, high);
    guesses.next_place = _mm512_add_epi8(guesses.copy_place, LOOK_UP(copy_sizes, guesses.copy_tag));
    return guesses;
}

/* Returns the size of the input that they take. The true sequences of a block are those that the guesses lead to from
 * its entry. Lane i takes i such steps, by way of tables for 1, 2, 4, 8 and 16 steps that stop at the block's last. */
static NEVER_INLINE TARGET_AVX512 size_t find_sequences(const uint8_t *in, size_t blocks, Round *round) {
    static const __mmask64 takes_step[] = {0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00,
                                           0xffff0000ffff0000, 0xffffffff00000000};
    __m512i starts[MOST_BLOCKS], copy_places[MOST_BLOCKS], copy_tags[MOST_BLOCKS];
    __m512i entry = _mm512_setzero_si512();
    /* Nothing here leaves the vector registers but for memory, since waiting for that would stall the loop. */
    __mmask32 before_last[MOST_BLOCKS];
    int32_t entries[MOST_BLOCKS];
    for (size_t found = 0; found < blocks; found++) {
        const uint8_t *block = in + found * BLOCK;
        Guesses guesses = guess_sequences(_mm512_loadu_si512(block), _mm512_loadu_si512(block + BLOCK));
        __m512i steps = _mm512_mask_mov_epi8(guesses.next_place,
                                             _mm512_test_epi8_mask(guesses.next_place, BYTES(BLOCK)), byte_numbers());
        __m512i start = entry;
#pragma GCC unroll 5
        for (size_t bit = 0; bit < COUNT_OF(takes_step); bit++) {
            start = _mm512_mask_permutexvar_epi8(start, takes_step[bit], start, steps);
            steps = LOOK_UP(steps, steps);
        }
        __m512i last = LOOK_UP(steps, entry);
        entry = LOOK_UP(_mm512_sub_epi8(guesses.next_place, BYTES(BLOCK)), last);
        entries[found] = _mm512_cvtsi512_si32(entry);
        starts[found] = start;
        copy_places[found] = guesses.copy_place;
        copy_tags[found] = guesses.copy_tag;
        before_last[found] = _mm512_cmpneq_epi16_mask(start, last);
    }
    size_t count = 0, at = 0;
    ptrdiff_t overhang = 0; /* negative where a sequence has led to itself */
    __m512i base = _mm512_setzero_si512();
    for (; at < blocks && overhang >= 0; at++, base = _mm512_add_epi16(base, SHORTS(BLOCK))) {
        __m512i start = starts[at], copy_place = LOOK_UP(copy_places[at], start);
        _mm512_storeu_si512(round->places + count, _mm512_add_epi16(_mm512_srli_epi16(start, 8), base));
        _mm512_storeu_si512(
            round->tags + count,
            _mm512_mask_permutexvar_epi8(_mm512_sub_epi8(copy_place, start), 0x5555555555555555, start, copy_tags[at]));
        _mm512_storeu_si512(round->offsets + count,
                            _mm512_permutex2var_epi8(_mm512_loadu_si512(in + at * BLOCK),
                                                     _mm512_add_epi8(copy_place, SHORTS(0x0201)),
                                                     _mm512_loadu_si512(in + (at + 1) * BLOCK)));
        count += (size_t)__builtin_popcount(before_last[at]) + 1;
        overhang = entries[at] >> 24;
    }
    round->count = count - (overhang < 0);
    for (size_t spare = round->count; spare < round->count + 2 * (size_t)LANES; spare += LANES) {
        _mm512_storeu_si512(round->places + spare, _mm512_setzero_si512());
        _mm512_storeu_si512(round->tags + spare, _mm512_setzero_si512());
        _mm512_storeu_si512(round->offsets + spare, _mm512_setzero_si512());
    }
    return (size_t)((ptrdiff_t)(at * BLOCK) + overhang);
}

static ALWAYS_INLINE TARGET_AVX512 __m512i running_sums(__m512i sizes) {
    __m512i sums = _mm512_mullo_epi64(sizes, _mm512_set1_epi64(0x0001000100010001));
    __m512i zero = _mm512_setzero_si512();
    __m512i quarters = _mm512_shuffle_epi8(
        sums, _mm512_set4_epi64(0x0f0e0f0e0f0e0f0e, 0x0706070607060706, 0x0f0e0f0e0f0e0f0e, 0x0706070607060706));
    __m512i before = _mm512_add_epi16(quarters, _mm512_alignr_epi64(quarters, zero, 7));
    before = _mm512_add_epi16(before, _mm512_alignr_epi64(before, zero, 6));
    before = _mm512_add_epi16(before, _mm512_alignr_epi64(before, zero, 4));
    return _mm512_add_epi16(_mm512_sub_epi16(sums, quarters), before);
}

/* In rising numbers each word copies from the one before, and would wait for it. Where a word's literal covers that of
 * the one before, it can copy from where that one did. `chained` has the lanes that are such words. */
static ALWAYS_INLINE TARGET_AVX512 __m512i shorten_chains(__m512i offsets, __mmask32 chained, __m512i literal_sizes) {
    __m512i lanes = lane_numbers(), previous = _mm512_subs_epu16(lanes, SHORTS(1));
    __mmask32 follows = _mm512_mask_cmpge_epu16_mask(chained & chained << 1, literal_sizes,
                                                     _mm512_permutexvar_epi16(previous, literal_sizes));
    __m512i leaders = _mm512_mask_mov_epi16(lanes, follows, previous);
#pragma GCC unroll 4
    for (size_t step = 0; step < 4; step++) {
        leaders = _mm512_permutexvar_epi16(leaders, leaders);
    }
    return _mm512_add_epi16(offsets, _mm512_slli_epi16(_mm512_sub_epi16(lanes, leaders), 3));
}

static ALWAYS_INLINE TARGET_AVX512 void store_differences(int32_t *out, __m256i a, __m256i b) {
    _mm512_storeu_si512(out, _mm512_sub_epi32(_mm512_cvtepu16_epi32(a), _mm512_cvtepu16_epi32(b)));
}

/* Plans the sequences from `first`, which follow `*done` bytes of this round, and `behind` of earlier ones. Both are in
 * every lane, and stop at the largest number. Returns the lanes that copy the word before their own. */
static ALWAYS_INLINE TARGET_AVX512 __mmask32 plan_lanes(Round *round, size_t first, __m512i *done, __m512i behind) {
    __m512i tags = _mm512_loadu_si512(round->tags + first), trailers = _mm512_loadu_si512(round->offsets + first);
    __mmask32 is_wide = _mm512_test_epi16_mask(tags, SHORTS(COPY_16));
    __mmask32 is_copy = _mm512_test_epi16_mask(_mm512_add_epi16(tags, SHORTS(1)), SHORTS(2));
    __m512i literal_sizes = _mm512_subs_epu16(_mm512_srli_epi16(tags, 8), SHORTS(1));
    __m512i upper_bits = _mm512_and_si512(_mm512_srli_epi16(tags, 2), SHORTS(63));
    __m512i copy_sizes = _mm512_add_epi16(_mm512_and_si512(upper_bits, SHORTS(7)), SHORTS(SHORTEST_COPY));
    copy_sizes = _mm512_mask_add_epi16(copy_sizes, is_wide, upper_bits, SHORTS(1));
    __m512i sizes = _mm512_mask_add_epi16(literal_sizes, is_copy, literal_sizes, copy_sizes);
    __m512i offsets =
        _mm512_mask_mov_epi8(_mm512_slli_epi16(_mm512_srli_epi16(upper_bits, 3), 8), 0x5555555555555555, trailers);
    offsets = _mm512_maskz_mov_epi16(is_copy, _mm512_mask_mov_epi16(offsets, is_wide, trailers));
    _mm512_storeu_si512(round->offsets + first, offsets);
    _mm512_storeu_si512(round->sizes + first, sizes);

    __m512i ends = running_sums(sizes);
    __m512i targets = _mm512_adds_epu16(_mm512_sub_epi16(ends, sizes), *done);
    *done = _mm512_adds_epu16(*done, _mm512_permutexvar_epi16(SHORTS(LANES - 1), ends));
    __mmask32 is_regular = _mm512_cmpge_epu16_mask(offsets, SHORTS(WORD));
    is_regular = _mm512_mask_cmple_epu16_mask(is_regular, sizes, SHORTS(2 * WORD));
    is_regular = _mm512_mask_cmple_epu16_mask(is_regular, literal_sizes, SHORTS(WORD));
    is_regular = _mm512_mask_cmple_epu16_mask(is_regular, offsets, _mm512_adds_epu16(targets, behind));
    round->irregular[first / LANES] = ~is_regular;

    offsets = _mm512_maskz_mov_epi16(is_regular, offsets);
    __mmask32 chained =
        _mm512_mask_cmpeq_epi16_mask(_mm512_cmpeq_epi16_mask(sizes, SHORTS(WORD)), offsets, SHORTS(WORD));
    if (round->has_chains) {
        offsets = shorten_chains(offsets, chained, literal_sizes);
    }
    _mm512_storeu_si512(round->literal_bits + first, _mm512_slli_epi16(literal_sizes, 3));
    _mm512_storeu_si512(round->targets + first, targets);
    store_differences(round->sources + first, _mm512_castsi512_si256(targets), _mm512_castsi512_si256(offsets));
    store_differences(round->sources + first + LANES / 2, _mm512_extracti64x4_epi64(targets, 1),
                      _mm512_extracti64x4_epi64(offsets, 1));
    return chained;
}

/* Drops the sequences for which the output has no room. */
static NEVER_INLINE TARGET_AVX512 void plan_moves(Round *round, const SnappyDecoder *decoder) {
    __m512i behind = SHORTS(MIN(decoder->out - decoder->start, UINT16_MAX)), done = _mm512_setzero_si512();
    __mmask32 chained = plan_lanes(round, 0, &done, behind);
    round->has_chains = __builtin_popcount(chained) > LANES * 3 / 4;
    for (size_t first = LANES; first < round->count + UNROLLED; first += LANES) {
        plan_lanes(round, first, &done, behind);
    }
    size_t room = MIN((size_t)(decoder->out_end - decoder->out) - OVERRUN, MOST_OUTPUT);
    while (round->targets[round->count] > room) {
        round->count--;
    }
}

static ALWAYS_INLINE TARGET_AVX512 void run_move(const Round *round, size_t at, const uint8_t *literals, uint8_t *out) {
    size_t target = round->targets[at];
    ptrdiff_t source = round->sources[at];
    uint64_t word = load_64(out + source);
    word ^= _bzhi_u64(word ^ load_64(literals + round->places[at]), round->literal_bits[at]);
    memcpy(out + target, &word, WORD);
    word = load_64(out + source + WORD);
    memcpy(out + target + WORD, &word, WORD);
}

/* False if its copy is corrupt. */
static ALWAYS_INLINE bool run_irregular(const Round *round, size_t at, const SnappyDecoder *decoder) {
    size_t literal_size = round->literal_bits[at] / 8;
    size_t offset = round->offsets[at], copy_size = round->sizes[at] - literal_size;
    uint8_t *to = decoder->out + round->targets[at];
    move_strides(to, decoder->in + round->places[at] + 1, literal_size);
    to += literal_size;
    if (copy_size > 0 && (offset == 0 || offset > (size_t)(to - decoder->start))) {
        return false;
    }
    if (offset >= copy_size) {
        move_strides(to, to - offset, copy_size);
    } else {
        repeat_pattern(to, offset, copy_size);
    }
    return true;
}

/* Returns how many sequences it has written, and counts the irregular ones. Moves may run on past one of those, and
 * then run again. */
static NEVER_INLINE TARGET_AVX512 size_t run_moves(Round *round, SnappyDecoder decoder, size_t *irregular_count) {
    round->irregular[round->count / LANES] |= 1U << round->count % LANES;
    for (size_t next = 0, group = 0;; group++) {
        for (uint32_t irregular = round->irregular[group]; irregular; irregular &= irregular - 1) {
            size_t stop = group * LANES + (size_t)__builtin_ctz(irregular);
            for (; next < stop; next += UNROLLED) {
#pragma GCC unroll 4
                for (size_t at = 0; at < UNROLLED; at++) {
                    run_move(round, next + at, decoder.in + 1, decoder.out);
                }
            }
            if (stop == round->count || !run_irregular(round, stop, &decoder)) {
                return stop;
            }
            next = stop + 1;
            ++*irregular_count;
        }
    }
}

TARGET_AVX512 void snappy_decode_avx512(SnappyDecoder *decoder) {
    Round round;
    round.has_chains = false;
    bool goes_on = true;
    while (goes_on && decoder->in_end - decoder->in >= LOOKAHEAD + BLOCK && decoder->out_end - decoder->out > OVERRUN) {
        size_t blocks = MIN((size_t)(decoder->in_end - decoder->in - LOOKAHEAD) / BLOCK, MOST_BLOCKS);
        size_t input_size = find_sequences(decoder->in, blocks, &round);
        size_t found = round.count, irregular_count = 0;
        plan_moves(&round, decoder);
        size_t written = run_moves(&round, *decoder, &irregular_count);
        goes_on = written == found && input_size >= blocks * BLOCK && irregular_count <= found / 8;
        decoder->in += written < found ? round.places[written] : input_size;
        decoder->out += round.targets[written];
    }
}
#endif
