/* halves.h: integers of 128 bits as two words, in which form their arithmetic vectorises. It wraps. */
#pragma once

#include "value/number/lanes.h"

typedef struct Halves {
    uint64_t low;
    uint64_t high;
} Halves;

static ALWAYS_INLINE Halves halves_of(Int128 value) {
    return (Halves){.low = (uint64_t)value, .high = (uint64_t)(value >> 64)};
}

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
    return (Halves){.low = a.low * b.low,
                    .high = a1 * b1 + (middle >> 32) + (other >> 32) + a.low * b.high + a.high * b.low};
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
static ALWAYS_INLINE int halves_length_of(Halves value) {
    return halves_bit_length(halves_gather_significant((Halves){0}, value));
}

/* Whether -`largest` <= `value` <= `largest`. */
static ALWAYS_INLINE bool halves_are_within(Halves value, Halves largest) {
    Halves raised = halves_add(value, largest), span = halves_add(largest, largest);
    return (raised.high < span.high) | ((raised.high == span.high) & (raised.low <= span.low));
}

/* A signed number in three pieces that doubles hold: `top` * 2^86 + `middle` * 2^43 + `bottom`. */
typedef struct Thirds {
    double top;
    double middle;
    double bottom;
} Thirds;

static ALWAYS_INLINE Thirds halves_to_thirds(Halves value) {
    const uint64_t piece = ((uint64_t)1 << 43) - 1;
    return (Thirds){.top = lane_to_double((int64_t)value.high >> 22),
                    .middle = lane_to_double((int64_t)((value.high << 21 | value.low >> 43) & piece)),
                    .bottom = lane_to_double((int64_t)(value.low & piece))};
}

/* The pieces are any small whole numbers. */
static ALWAYS_INLINE Halves halves_of_thirds(Thirds value) {
    int64_t bottom = lane_to_integer(value.bottom), middle = lane_to_integer(value.middle) + (bottom >> 43);
    return (Halves){.low = (uint64_t)middle << 43 | ((uint64_t)bottom << 21 >> 21),
                    .high = ((uint64_t)lane_to_integer(value.top) << 22) + (uint64_t)(middle >> 21)};
}

/* Divides by a small `divisor`, rounding down, and returns the remainder. Each piece of the quotient is only estimated,
 * but what it leaves is exact, and the next makes up for it. */
static ALWAYS_INLINE double thirds_divide(Thirds *value, double divisor, double inverse) {
    double top = lane_nearest(value->top * inverse), rest = fma(-top, divisor, value->top) * 0x1p43;
    double middle = lane_nearest((rest + value->middle) * inverse);
    rest = (fma(-middle, divisor, rest) + value->middle) * 0x1p43;
    double bottom = lane_nearest((rest + value->bottom) * inverse);
    rest = fma(-bottom, divisor, rest) + value->bottom;
    *value = (Thirds){.top = top, .middle = middle, .bottom = bottom - lane_choose(rest < 0, 1, 0)};
    return rest + lane_choose(rest < 0, divisor, 0);
}
