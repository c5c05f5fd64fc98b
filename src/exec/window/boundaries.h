/* boundaries.h: where partitions and runs of peers begin, in rows that are sorted by a window's keys. */
#pragma once

#include "base/memory/growable.h"
#include "plan/plan.h"

typedef struct Boundaries {
    const Plan *window;
    size_t key_count; /* that are looked at: the partition keys, or all if peers are wanted */
    bool with_peers;
    uint32_t count;      /* of the rows so far */
    size_t heaviest_row; /* the greatest mean of any batch, with what many calls take for a row */
    /* Bitmaps, with room for one bit more than there are rows. The first row's bits are set. */
    Growable partition_starts;
    Growable peer_starts;
    const Vector **first_keys; /* single values */
    const Vector **last_keys;
    Arena *arena;
    Arena *last_arena;
} Boundaries;

/* Whether some call of the window depends on the peers of a row. */
bool window_needs_peers(const Plan *window);

/* Every key of `window` is a column of its child, or a sort key over one. */
Boundaries *boundaries_new(Arena *arena, const Plan *window);
/* Takes the next rows, at most BATCH_ROWS. */
MUST_USE bool boundaries_add(Boundaries *boundaries, const Batch *batch, Error *err);

/* The first set bit from `at` on. There must be one. */
static ALWAYS_INLINE uint32_t bitmap_next(const uint64_t *bits, uint32_t at) {
    size_t word = at / 64;
    uint64_t rest = bits[word] & UINT64_MAX << (at % 64);
    while (!rest) {
        rest = bits[++word];
    }
    return (uint32_t)(word * 64 + (size_t)__builtin_ctzll(rest));
}

/* The last set bit up to `at`. There must be one. */
static ALWAYS_INLINE uint32_t bitmap_previous(const uint64_t *bits, uint32_t at) {
    size_t word = at / 64;
    uint64_t rest = bits[word] & UINT64_MAX >> (63 - at % 64);
    while (!rest) {
        rest = bits[--word];
    }
    return (uint32_t)(word * 64 + 63 - (size_t)__builtin_clzll(rest));
}

/* Sets the bits of `word` from bit `at` on. Only the words that get a bit need exist. */
static ALWAYS_INLINE void bitmap_add_word(uint64_t *bits, size_t at, uint64_t word) {
    if (word << at % 64) {
        bits[at / 64] |= word << at % 64;
    }
    if (word >> 1 >> (63 - at % 64)) {
        bits[at / 64 + 1] |= word >> (64 - at % 64);
    }
}
