/* decimal_lanes.h: whole vectors of decimals and integers at another scale, or as doubles. Each function fills every
 * slot of `out` for a LANE_KERNEL, and defers the rows whose result does not fit its type. */
#pragma once

#include "function/lanes/lane_kernel.h"
#include "value/number/wide_integer.h"

/* The largest number that a decimal or an integer type stores. */
static inline Int128 lanes_largest(const Type *type) {
    return type->id == TYPE_DECIMAL ? decimal_powers[type->precision] - 1 : ((Int128)1 << (type->width * 8 - 1)) - 1;
}

/* Stores `value` in a vector of the given width, 8 or 16, or defers the row. */
static ALWAYS_INLINE void decimal_store_if(void *values, size_t row, size_t width, Int128 value, bool is_right) {
    decimal_store(values, row, width, value);
    if (UNLIKELY(!is_right)) {
        decimal_store(values, row, width, width == sizeof(Int128) ? DEFERRED_128 : DEFERRED_64);
    }
}

/* A stored number is divided by 10^`dropped`, rounded, and multiplied by 10^`added`. Both are from 0 to 38. */
typedef struct Rescaling {
    int dropped;
    Rounding rounding;
    int added;
} Rescaling;

/* Both vectors have any integer storage. False, with nothing stored, if over 30 digits are dropped. */
MUST_USE bool lanes_rescale(const Call *call, const Vector *in, Rescaling rescaling, Vector *out);

/* The nearest doubles. */
void lanes_decimals_to_doubles(const Vector *in, Vector *out);
