/* Decodes repeated and bit-packed runs. */
#include "format/parquet/read/pages/hybrid_decoder.h"

#include "base/os/simd.h"
#include "format/parquet/thrift_reader.h"

#if SIMD_X86
#include <immintrin.h>
#endif

enum {
    GROUP = 8,              /* values are packed in groups of this many */
    MAX_SHUFFLE_WIDTH = 25, /* a wider value can straddle five bytes */
    MAX_LOAD_BITS = 56,     /* what one unaligned load gives at any bit offset */
    BYTE_STRETCH = 512,
    WIDE_GROUP = 16,
    LONGEST_PAIR = 12,    /* the bytes that read_pairs looks at */
    SHORT_RUN_ROOM = 128, /* more than the bytes of a run that is taken whole without looking for the end */
};

typedef void Unpack(const char *packed, size_t bit, uint32_t width, uint32_t *out, size_t count);

static ALWAYS_INLINE uint64_t load_bits(const char *packed, size_t bit, uint32_t width) {
    uint64_t word;
    memcpy(&word, packed + bit / 8, sizeof(word));
    return word >> bit % 8 & (((uint64_t)1 << width) - 1);
}

static inline void unpack_portable(const char *packed, size_t bit, uint32_t width, uint32_t *out, size_t count) {
    for (size_t at = 0; at < count; at++) {
        out[at] = (uint32_t)load_bits(packed, bit + at * width, width);
    }
}

#if SIMD_X86
/* Eight values take exactly `width` bytes, so one shuffle and one set of shifts serve every group. Each half of the
 * register is loaded from the byte in which its first value starts. */
static inline TARGET_AVX2 void unpack_avx2(const char *packed, size_t bit, uint32_t width, uint32_t *out,
                                           size_t count) {
    if (width > MAX_SHUFFLE_WIDTH) {
        unpack_portable(packed, bit, width, out, count);
        return;
    }
    const char *group = packed + bit / 8;
    uint32_t high_bit = bit % 8 + 4 * width;
    __m256i starts = _mm256_set_m128i(_mm_set1_epi32((int)(high_bit % 8)), _mm_set1_epi32((int)(bit % 8)));
    __m256i steps = _mm256_mullo_epi16(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3), _mm256_set1_epi32((int)width));
    __m256i bits = _mm256_add_epi32(starts, steps);
    __m256i first_bytes = _mm256_mullo_epi32(_mm256_srli_epi32(bits, 3), _mm256_set1_epi32(0x01010101));
    __m256i shuffle = _mm256_add_epi32(first_bytes, _mm256_set1_epi32(0x03020100));
    __m256i shifts = _mm256_and_si256(bits, _mm256_set1_epi32(7));
    __m256i mask = _mm256_set1_epi32((int)((1U << width) - 1));
    for (size_t at = 0; at < count; at += GROUP, group += width) {
        __m256i bytes = _mm256_loadu2_m128i((const __m128i_u *)(group + high_bit / 8), (const __m128i_u *)group);
        __m256i values = _mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, shuffle), shifts);
        _mm256_storeu_si256((__m256i_u *)(out + at), _mm256_and_si256(values, mask));
    }
}

/* How to bring sixteen values from their bytes into lanes. */
typedef struct WideLayout {
    __m512i shuffle, shifts, mask;
} WideLayout;

static ALWAYS_INLINE TARGET_AVX512 WideLayout wide_layout(size_t bit, uint32_t width) {
    __m512i lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m512i bits =
        _mm512_add_epi32(_mm512_mullo_epi16(lanes, _mm512_set1_epi32((int)width)), _mm512_set1_epi32((int)(bit % 8)));
    __m512i first_bytes = _mm512_mullo_epi32(_mm512_srli_epi32(bits, 3), _mm512_set1_epi32(0x01010101));
    return (WideLayout){.shuffle = _mm512_add_epi32(first_bytes, _mm512_set1_epi32(0x03020100)),
                        .shifts = _mm512_and_si512(bits, _mm512_set1_epi32(7)),
                        .mask = _mm512_set1_epi32((int)((1U << width) - 1))};
}

static ALWAYS_INLINE TARGET_AVX512 void unpack_wide_group(const char *group, WideLayout layout, uint32_t *out) {
    __m512i words = _mm512_permutexvar_epi8(layout.shuffle, _mm512_loadu_si512(group));
    _mm512_storeu_si512(out, _mm512_and_si512(_mm512_srlv_epi32(words, layout.shifts), layout.mask));
}

static inline TARGET_AVX512 void unpack_avx512(const char *packed, size_t bit, uint32_t width, uint32_t *out,
                                               size_t count) {
    if (width > MAX_SHUFFLE_WIDTH) {
        unpack_portable(packed, bit, width, out, count);
        return;
    }
    WideLayout layout = wide_layout(bit, width);
    const char *group = packed + bit / 8;
    for (size_t at = 0; at < count; at += WIDE_GROUP, group += 2 * (size_t)width) {
        unpack_wide_group(group, layout, out + at);
    }
}
#endif

SIMD_KERNELS(unpack_kernels, unpack_portable, unpack_portable, unpack_avx2, unpack_avx512);

void hybrid_unpack_bits(const char *packed, uint32_t width, uint32_t *out, size_t count) {
    unpack_kernels[simd_level](packed, 0, width, out, count);
}

static ALWAYS_INLINE bool start_run(HybridDecoder *decoder) {
    ByteReader *in = &decoder->in;
    uint64_t header = varint_read(in);
    size_t available = (size_t)(in->end - in->next);
    size_t count = (uint32_t)(header >> 1);
    size_t size;
    if (header & 1) {
        size = count * decoder->width;
        decoder->packed = in->next;
        decoder->bit = 0;
        /* Some writers leave out the padding of the last group. */
        decoder->left = size <= available ? count * GROUP : available * 8 / decoder->width;
    } else {
        size = (decoder->width + 7) / 8;
        decoder->packed = NULL;
        decoder->repeated = (uint32_t)load_bits(in->next, 0, decoder->width);
        decoder->left = size <= available ? count : 0;
    }
    in->next += MIN(size, available);
    return !in->failed;
}

/* How many of the `wanted` values the current run has, after moving to a run that has any. 0 at the end. */
static ALWAYS_INLINE size_t run_offers(HybridDecoder *decoder, size_t wanted) {
    while (decoder->left == 0) {
        if (!start_run(decoder)) {
            return 0;
        }
    }
    return MIN(wanted, decoder->left);
}

static ALWAYS_INLINE void consume(HybridDecoder *decoder, size_t count) {
    decoder->left -= count;
    decoder->bit += count * decoder->width;
}

static ALWAYS_INLINE void fill(uint32_t *out, uint32_t value, size_t count) {
    typedef uint32_t Group __attribute__((vector_size(GROUP * sizeof(uint32_t))));
    Group group = (Group){0} + value;
    for (size_t at = 0; at < count; at += GROUP) {
        memcpy(out + at, &group, sizeof(group));
    }
}

/* Takes whole runs, if it can do so quickly, from between two. Returns how many values they had. */
typedef size_t ReadShortRuns(HybridDecoder *decoder, uint32_t *out, size_t count);

/* Works on a copy of the decoder, which can then stay in registers across the stores. */
static ALWAYS_INLINE size_t read_runs(HybridDecoder *shared, uint32_t *out, size_t count, Unpack *unpack,
                                      ReadShortRuns *read_short_runs) {
    HybridDecoder decoder = *shared;
    size_t done = 0;
    for (size_t step; done < count && (step = run_offers(&decoder, count - done)) > 0;) {
        if (decoder.packed) {
            unpack(decoder.packed, decoder.bit, decoder.width, out + done, step);
        } else {
            fill(out + done, decoder.repeated, step);
        }
        consume(&decoder, step);
        done += step;
        if (read_short_runs && done < count) {
            done += read_short_runs(&decoder, out + done, count - done);
        }
    }
    *shared = decoder;
    return done;
}

static size_t read_runs_portable(HybridDecoder *decoder, uint32_t *out, size_t count) {
    return read_runs(decoder, out, count, unpack_portable, NULL);
}

#if SIMD_X86
static TARGET_AVX2 size_t read_runs_avx2(HybridDecoder *decoder, uint32_t *out, size_t count) {
    return read_runs(decoder, out, count, unpack_avx2, NULL);
}

/* Where values repeat about ten times, the two kinds of run take turns at random. So no branch tells them apart: a
 * repeated run is unpacked as if each value lay at its start. */
static inline TARGET_AVX512 size_t read_short_runs_avx512(HybridDecoder *decoder, uint32_t *out, size_t count) {
    size_t width = decoder->width, value_size = (width + 7) / 8, done = 0;
    if (width > MAX_SHUFFLE_WIDTH) {
        return 0;
    }
    WideLayout packed = wide_layout(0, decoder->width);
    const char *next = decoder->in.next;
    while (decoder->in.end - next > SHORT_RUN_ROOM) {
        size_t header = (uint8_t)*next, if_packed = -(header & 1);
        size_t length = header >> 1 << (3 & if_packed);
        if (length > MIN(count - done, UNPACK_SLACK)) {
            break;
        }
        WideLayout layout = {
            .shuffle = _mm512_mask_mov_epi32(_mm512_set1_epi32(0x03020100), (__mmask16)if_packed, packed.shuffle),
            .shifts = _mm512_maskz_mov_epi32((__mmask16)if_packed, packed.shifts),
            .mask = packed.mask};
        unpack_wide_group(next + 1, layout, out + done);
        unpack_wide_group(next + 1 + (2 * width & if_packed), layout, out + done + WIDE_GROUP);
        done += length;
        next += (header >> 1) * (width & if_packed) + (1 + (value_size & ~if_packed));
    }
    decoder->in.next = next;
    return done;
}

static TARGET_AVX512 size_t read_runs_avx512(HybridDecoder *decoder, uint32_t *out, size_t count) {
    return read_runs(decoder, out, count, unpack_avx512, read_short_runs_avx512);
}
#endif

SIMD_KERNELS(read_runs_kernels, read_runs_portable, read_runs_portable, read_runs_avx2, read_runs_avx512);

static size_t read_some(HybridDecoder *decoder, uint32_t *out, size_t count) {
    return read_runs_kernels[simd_level](decoder, out, count);
}

bool hybrid_read(HybridDecoder *decoder, uint32_t *out, size_t count) {
    return read_some(decoder, out, count) == count;
}

size_t hybrid_read_bytes(HybridDecoder *decoder, uint8_t *out, size_t count) {
    uint32_t values[BYTE_STRETCH + UNPACK_SLACK];
    size_t done = 0;
    for (size_t step; (step = read_some(decoder, values, MIN(count - done, BYTE_STRETCH))) > 0; done += step) {
        for (size_t at = 0; at < step; at++) {
            out[done + at] = (uint8_t)values[at];
        }
    }
    return done;
}

static ALWAYS_INLINE bool pick_runs_body(HybridDecoder *shared, uint32_t span, Selection picks, uint32_t *out) {
    HybridDecoder decoder = *shared;
    size_t done = 0;
    size_t at = 0;
    for (size_t step; done < span && (step = run_offers(&decoder, span - done)) > 0; done += step) {
        if (decoder.packed) {
            for (; at < picks.count && picks.rows[at] < done + step; at++) {
                size_t bit = decoder.bit + (picks.rows[at] - done) * decoder.width;
                out[at] = (uint32_t)load_bits(decoder.packed, bit, decoder.width);
            }
        } else {
            for (; at < picks.count && picks.rows[at] < done + step; at++) {
                out[at] = decoder.repeated;
            }
        }
        consume(&decoder, step);
    }
    *shared = decoder;
    return done == span;
}
SIMD_FUNCTION(bool, pick_runs, (HybridDecoder * decoder, uint32_t span, Selection picks, uint32_t *out),
              (decoder, span, picks, out))

bool hybrid_pick(HybridDecoder *decoder, uint32_t span, Selection picks, uint32_t *out) {
    return picks.rows ? pick_runs(decoder, span, picks, out) : hybrid_read(decoder, out, span);
}

bool hybrid_skip(HybridDecoder *decoder, size_t count) {
    for (size_t step; count > 0 && (step = run_offers(decoder, count)) > 0; count -= step) {
        consume(decoder, step);
    }
    return count == 0;
}

bool hybrid_skip_if_all(HybridDecoder *decoder, size_t count, uint32_t value) {
    if (run_offers(decoder, count) < count || decoder->packed || decoder->repeated != value) {
        return false;
    }
    consume(decoder, count);
    return true;
}

/* Writes the clear bits of a bitmap that starts out full. */
typedef struct GapWriter {
    char *bytes;
    size_t done;
    uint64_t gaps; /* those of the byte in which `done` lies */
} GapWriter;

/* Only the first MAX_LOAD_BITS of the `count` bits can be gaps. */
static ALWAYS_INLINE void put_gaps(GapWriter *writer, uint64_t gaps, size_t count) {
    uint64_t joined = writer->gaps | gaps << writer->done % 8;
    memcpy(writer->bytes + writer->done / 8, &(uint64_t){~joined}, sizeof(joined));
    size_t passed = (writer->done % 8 + count) / 8 * 8;
    writer->gaps = passed < 64 ? joined >> passed : 0;
    writer->done += count;
}

/* With scattered NULLs, a short packed run and a run of ones take turns. This takes such pairs whole. */
static ALWAYS_INLINE void read_pairs(ByteReader *in, GapWriter *writer, size_t count) {
    const char *next = in->next, *end = in->end - MIN(in->end - next, LONGEST_PAIR);
    size_t done = writer->done;
    uint64_t gaps = writer->gaps;
    /* While there is a packed run of under eight bytes. */
    for (; next < end && (*next & 0xf1) == 1; gaps = 0) {
        uint64_t first;
        memcpy(&first, next, sizeof(first));
        size_t bytes = (uint8_t)first / 2, ones, size;
        uint32_t second;
        memcpy(&second, next + 1 + bytes, sizeof(second));
        /* An even header of one byte or of two, and then the value 1. */
        if (LIKELY((second & 0xff81) == 0x0100)) {
            ones = (uint8_t)second / 2;
            size = 3;
        } else {
            ones = (second & 0xff8081) == 0x010080 ? ((second & 0x7f) | (second >> 1 & 0x3f80)) / 2 : 0;
            size = 4;
        }
        /* Eight ones leave no gap in the byte where the next pair begins. */
        if (UNLIKELY(ones < 8 || done + 8 * bytes + ones > count)) {
            break;
        }
        gaps |= (~first >> 8 & ~(UINT64_MAX << 8 * bytes)) << done % 8;
        memcpy(writer->bytes + done / 8, &(uint64_t){~gaps}, sizeof(gaps));
        done += 8 * bytes + ones;
        next += size + bytes;
    }
    in->next = next;
    writer->done = done;
    writer->gaps = gaps;
}

static ALWAYS_INLINE bool read_bitmap_body(HybridDecoder *shared, uint64_t *bits, size_t count) {
    HybridDecoder decoder = *shared;
    GapWriter writer = {.bytes = memset(bits, 0xff, (count / 64 + 1) * sizeof(*bits))};
    for (size_t step; writer.done < count && (step = run_offers(&decoder, count - writer.done)) > 0;) {
        uint64_t gaps = 0;
        if (decoder.packed || !decoder.repeated) {
            step = MIN(step, MAX_LOAD_BITS);
            gaps = ((uint64_t)1 << step) - 1 -
                   (decoder.packed ? load_bits(decoder.packed, decoder.bit, (uint32_t)step) : 0);
        }
        put_gaps(&writer, gaps, step);
        consume(&decoder, step);
        if (decoder.left == 0) {
            read_pairs(&decoder.in, &writer, count);
        }
    }
    bits[count / 64] &= ((uint64_t)1 << count % 64) - 1;
    *shared = decoder;
    return writer.done == count;
}
SIMD_FUNCTION(bool, read_bitmap, (HybridDecoder * decoder, uint64_t *bits, size_t count), (decoder, bits, count))

bool hybrid_read_bitmap(HybridDecoder *decoder, uint64_t *bits, size_t count) {
    return read_bitmap(decoder, bits, count);
}
