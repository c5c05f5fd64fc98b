/* kernels.h: what the files of the cast share. Each file chooses the kernel for its pairs of types. */
#pragma once

#include "function/cast/cast.h"
#include "function/row_kernel.h"
#include "value/number/decimal.h"

#include <math.h>

typedef struct CastState {
    CastMode mode;
} CastState;

static inline CastMode cast_mode(const Call *call) { return ((const CastState *)call->state)->mode; }
static inline bool cast_mode_raises(CastMode mode) { return mode == CAST_ANSI || mode == CAST_STORE; }

/* Between booleans, integers, decimals and floating-point numbers. */
Kernel *cast_choose_for_numbers(const Type *from, const Type *to);
/* Where either side is a string or binary. */
Kernel *cast_choose_for_text(const Type *from, const Type *to);
/* Where either side is a date, a timestamp or an interval. */
Kernel *cast_choose_for_times(const Type *from, const Type *to);

/* Whether `to` has room for every value of `from`. Both are booleans, integers or decimals. */
bool cast_always_fits(const Type *from, const Type *to);

/* The kernel for a cast that changes no bits. */
Kernel cast_share_values;

/* What a row that cannot be cast becomes: an error if `raises`, else NULL. */
bool cast_overflowed(const Row *row, bool raises);
bool cast_malformed(const Row *row, bool raises);
bool cast_out_of_decimal_range(const Row *row, bool raises);

/* As Java narrows a double: NaN is 0, and what is too large stops at the end of the range. */
static ALWAYS_INLINE int64_t cast_saturate(double value, int64_t largest) {
    if (isnan(value)) {
        return 0;
    }
    if (value >= (double)largest) {
        return largest;
    }
    return value <= -(double)largest - 1 ? -largest - 1 : (int64_t)value;
}
