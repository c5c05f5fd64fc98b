/* snappy_elements.h: what the Snappy decoder and encoder share. Private to them. */
#pragma once

#include "base/common.h"

typedef enum SnappyElement { LITERAL, COPY_11, COPY_16, COPY_32 } SnappyElement;

enum {
    SHORT_LITERAL = 60, /* a longer one has its size in the bytes that follow */
    SHORTEST_COPY = 4,
    LONGEST_COPY_11 = 11,
    LONGEST_COPY = 64,
    STRIDE = 16, /* bytes are moved this many at a time, past their end */
};

static ALWAYS_INLINE uint64_t load_64(const uint8_t *at) {
    uint64_t value;
    memcpy(&value, at, sizeof(value));
    return value;
}

static ALWAYS_INLINE void move_stride(uint8_t *to, const uint8_t *from) {
    typedef uint8_t Stride __attribute__((vector_size(STRIDE), aligned(1)));
    *(Stride *)to = *(const Stride *)from;
}
