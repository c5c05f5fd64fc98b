/* halves.h: integers of 128 bits as two words, in which form their arithmetic vectorises. It wraps. */
#pragma once

#include "value/number/lanes.h"

typedef struct Halves {
    uint64_t low;
    uint64_t high;
} Halves;

static ALWAYS_INLINE Halves halves_of(Int128 value) { return (Halves){.low = (uint64_t)value, .high = (uint64_t)(value >> 64)}; }

/* `width` is that of the stored numbers, 8 or 16. */
static ALWAYS_INLINE Halves halves_load(const void *values, size_t row, size_t width) {
    const int64_t *words = values;
    int64_t low = words[width == sizeof(Int128) ? 2 * row : row];
    return (Halves){.low = (uint64_t)low, .high = (uint64_t)(width == sizeof(Int128) ? words[2 * row + 1] : low >> 63)};
}

static ALWAYS_INLINE void halves_store(void *values, size_t row, Halves value) {
    ((uint64_t *)values)[2 * row] = value.low;
    ((uint64_t *)values)[2 * row + 1] = value.high;
}

static ALWAYS_INLINE Halves halves_add(Halves a, Halves b) {
    uint64_t low = a.low + b.low;
    return (Halves){.low = low, .high = a.high + b.high + (low < a.low)};
}

static ALWAYS_INLINE Halves halves_multiply(Halves a, Halves b) {
    uint64_t a0 = a.low & UINT32_MAX, a1 = a.low >> 32, b0 = b.low & UINT32_MAX, b1 = b.low >> 32;
    uint64_t middle = a1 * b0 + (a0 * b0 >> 32), other = a0 * b1 + (middle & UINT32_MAX);
    return (Halves){.low = a.low * b.low, .high = a1 * b1 + (middle >> 32) + (other >> 32) + a.low * b.high + a.high * b.low};
}

/* As lane_significant, added to `bits`, and lane_bit_length. */
static ALWAYS_INLINE Halves halves_gather_significant(Halves bits, Halves value) {
    uint64_t sign = (uint64_t)((int64_t)value.high >> 63);
    return (Halves){.low = bits.low | (value.low ^ sign), .high = bits.high | (value.high ^ sign)};
}
static ALWAYS_INLINE int halves_bit_length(Halves bits) {
    return bits.high ? 64 + lane_bit_length(bits.high) : lane_bit_length(bits.low);
}
/* The same for one number. */
static ALWAYS_INLINE int halves_length_of(Halves value) { return halves_bit_length(halves_gather_significant((Halves){0}, value)); }
