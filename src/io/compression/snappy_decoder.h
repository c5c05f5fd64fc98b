/* snappy_decoder.h: what the loops that decode a Snappy block share. Private to them. */
#pragma once

#include "base/os/simd.h"
#include "io/compression/snappy_elements.h"

/* More than a literal and a copy touch. */
enum { MARGIN = 2 * (LONGEST_COPY + STRIDE) };

/* `in` is at the start of an element. */
typedef struct SnappyDecoder {
    const uint8_t *in;
    const uint8_t *in_end;
    uint8_t *start;
    uint8_t *out;
    uint8_t *out_end;
    ptrdiff_t trial_size; /* see snappy.c */
} SnappyDecoder;

/* For up to LONGEST_COPY bytes that do not overlap. */
static ALWAYS_INLINE void move_strides(uint8_t *to, const uint8_t *from, size_t size) {
    move_stride(to, from);
    if (UNLIKELY(size > STRIDE)) {
        move_stride(to + STRIDE, from + STRIDE);
        for (size_t done = 2 * (size_t)STRIDE; done < MIN(size, LONGEST_COPY); done += STRIDE) {
            move_stride(to + done, from + done);
        }
    }
}

/* A copy that overlaps itself. What has been copied doubles until it fills a stride. */
static ALWAYS_INLINE void repeat_pattern(uint8_t *out, size_t offset, size_t size) {
    const uint8_t *from = out - offset, *end = out + size;
    for (; out - from < STRIDE && out < end; out += out - from) {
        move_stride(out, from);
    }
    for (; out < end; out += STRIDE, from += STRIDE) {
        move_stride(out, from);
    }
}

#if SIMD_X86
/* Stops some way before the end of either side, before an element that is rare or corrupt, and where many copies are
 * long or very near, which it is no faster for. */
void snappy_decode_avx512(SnappyDecoder *decoder);
#endif
