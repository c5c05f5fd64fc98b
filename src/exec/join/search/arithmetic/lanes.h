/* lanes.h: doubles side by side, in the compiler's vector types. */
#pragma once

#include "base/memory/arena.h"

/* A leaf of the tree has LEAF_ROWS rows, and any other node NODE_BOXES children. */
enum { LANES = 4, LEAF_ROWS = 32, NODE_BOXES = 16, CACHE_LINE_BYTES = 64 };

typedef double Lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(sizeof(double))));
typedef int64_t LaneMask __attribute__((vector_size(LANES * sizeof(double)), aligned(sizeof(double))));

/* The first cache line in `room`, which must be a line longer than is needed. */
static inline double *lanes_align(void *room) { return (double *)((char *)room + -(uintptr_t)room % CACHE_LINE_BYTES); }

static inline double *lanes_allocate(Arena *arena, size_t count) {
    return lanes_align(arena_allocate(arena, count * sizeof(double) + CACHE_LINE_BYTES));
}

static ALWAYS_INLINE void lanes_fill(double *values, size_t count, double value) {
    for (size_t at = 0; at < count; at++) {
        values[at] = value;
    }
}

/* A bit for each of at most 32 positions, set where a < b, or a <= b. */
static ALWAYS_INLINE uint32_t lanes_compare(const double *a, const double *b, size_t count, bool is_strict) {
    LaneMask bits = {0};
#pragma GCC unroll 8
    for (size_t at = 0; at < count; at += LANES) {
        Lanes x = *(const Lanes *)(a + at), y = *(const Lanes *)(b + at);
        int64_t bit = (int64_t)1 << at;
        bits |= (is_strict ? x < y : x <= y) & (LaneMask){bit, bit << 1, bit << 2, bit << 3};
    }
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}

/* The lowest `count` bits, of at most 32. */
static inline uint32_t lanes_first(size_t count) { return (uint32_t)(((uint64_t)1 << count) - 1); }
