/* small_map.h: an array of a few small numbers in one word, in which a vectorised loop can look up by shifting. */
#pragma once

#include "base/common.h"

enum { SMALL_MAP_BITS = 4, SMALL_MAP_ENTRIES = 64 / SMALL_MAP_BITS, SMALL_MAP_LARGEST = (1 << SMALL_MAP_BITS) - 1 };

/* False if the numbers are too many or too large. */
static ALWAYS_INLINE bool small_map_make(const uint32_t *numbers, size_t count, uint64_t *map) {
    uint32_t all = count <= SMALL_MAP_ENTRIES ? 0 : UINT32_MAX;
    *map = 0;
    for (size_t at = 0; at < count && all <= SMALL_MAP_LARGEST; at++) {
        all |= numbers[at];
        *map |= (uint64_t)numbers[at] << (at * SMALL_MAP_BITS);
    }
    return all <= SMALL_MAP_LARGEST;
}

static ALWAYS_INLINE uint32_t small_map_at(uint64_t map, uint64_t at) {
    return (uint32_t)(map >> (at * SMALL_MAP_BITS)) & SMALL_MAP_LARGEST;
}
