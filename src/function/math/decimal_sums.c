/* decimal_sums.c: sums, differences and products of vectors of decimals. */
#include "function/math/decimal_operators.h"

enum { NARROW = sizeof(int64_t), WIDE = sizeof(Int128) };

typedef struct DecimalOperands {
    const void *values[2];
    size_t widths[2];
    bool multiplies;
    Int128 factors[2]; /* of a sum: what brings each side to the finer scale, with its sign */
    int dropped;       /* the digits that the result's scale lacks */
} DecimalOperands;

/* The low 64 bits of a value. `bits` gathers what shows how many it needs. */
static ALWAYS_INLINE uint64_t load_low(const void *values, size_t row, size_t width, uint64_t *bits) {
    const int64_t *words = values;
    int64_t low = words[width == WIDE ? 2 * row : row];
    *bits |= lane_significant(low);
    if (width == WIDE) {
        *bits |= words[2 * row + 1] == low >> 63 ? 0 : UINT64_MAX;
    }
    return (uint64_t)low;
}

/* Computes in 64 bits, and returns whether that was enough. No type is then too short for the result. */
static ALWAYS_INLINE bool narrow_loop(const DecimalOperands *in, Vector *out, bool multiplies, size_t a_width,
                                      size_t b_width, size_t width) {
    const void *left = in->values[0], *right = in->values[1];
    int64_t a_factor = (int64_t)in->factors[0], b_factor = (int64_t)in->factors[1];
    int64_t *restrict results = out->values;
    uint64_t a_bits = 0, b_bits = 0;
    for (size_t row = 0, count = out->count; row < count; row++) {
        uint64_t a = load_low(left, row, a_width, &a_bits), b = load_low(right, row, b_width, &b_bits);
        int64_t result = (int64_t)(multiplies ? a * b : a * (uint64_t)a_factor + b * (uint64_t)b_factor);
        if (width == NARROW) {
            results[row] = result;
        } else {
            results[2 * row] = result;
            results[2 * row + 1] = result >> 63;
        }
    }
    int a_length = lane_bit_length(a_bits), b_length = lane_bit_length(b_bits);
    int longer_term = MAX(a_length + lane_bit_length(lane_significant(a_factor)),
                          b_length + lane_bit_length(lane_significant(b_factor)));
    return width == NARROW || (multiplies ? a_length + b_length : longer_term + 1) < 63;
}

static ALWAYS_INLINE bool narrow_by_width(const DecimalOperands *in, Vector *out, bool multiplies) {
    if (out->type->width == NARROW) {
        return narrow_loop(in, out, multiplies, NARROW, NARROW, NARROW);
    }
    if (in->widths[0] == NARROW) {
        return narrow_loop(in, out, multiplies, NARROW, NARROW, WIDE);
    }
    return in->widths[1] == NARROW ? narrow_loop(in, out, multiplies, WIDE, NARROW, WIDE)
                                   : narrow_loop(in, out, multiplies, WIDE, WIDE, WIDE);
}

static ALWAYS_INLINE bool combine_narrow_body(const DecimalOperands *in, Vector *out) {
    return in->multiplies ? narrow_by_width(in, out, true) : narrow_by_width(in, out, false);
}
SIMD_WIDE_FUNCTION(bool, combine_narrow, (const DecimalOperands *in, Vector *out), (in, out))

/* From an exact magnitude to the result's type, which is wide. */
typedef struct Finish {
    TenPower power;
    UInt128 half;
    UInt128 bound;
} Finish;

static ALWAYS_INLINE void store_rounded(void *results, size_t row, Wide size, int64_t sign, const Finish *finish) {
    int dropped = finish->power.exponent;
    Wide biased = wide_add(size, (Wide){.low = finish->half});
    UInt128 halved = biased.low >> dropped | (UInt128)((uint64_t)biased.high << (64 - dropped)) << 64;
    UInt128 rounded = wide_divide_by_fives(halved, &finish->power);
    bool is_right = (biased.high < (uint64_t)1 << (dropped - 1)) & (rounded < finish->bound);
    decimal_store_if(results, row, WIDE, wide_with_sign(rounded, sign), is_right);
}

static ALWAYS_INLINE void product_loop(const DecimalOperands *in, Finish finish, Vector *out, size_t b_width,
                                       bool rounds) {
    const void *left = in->values[0], *right = in->values[1];
    size_t a_width = in->widths[0];
    void *results = out->values;
    for (size_t row = 0, count = out->count; row < count; row++) {
        Int128 a = decimal_load(left, row, a_width), b = decimal_load(right, row, b_width);
        UInt128 b_size = wide_magnitude(b);
        Wide size = wide_product(wide_magnitude(a), b_width == NARROW ? (uint64_t)b_size : b_size);
        int64_t sign = wide_sign(a ^ b);
        if (rounds) {
            store_rounded(results, row, size, sign, &finish);
        } else {
            decimal_store_if(results, row, WIDE, wide_with_sign(size.low, sign),
                             !size.high & (size.low < finish.bound));
        }
    }
}

static ALWAYS_INLINE void sum_loop(const DecimalOperands *in, Finish finish, Vector *out, size_t b_width, bool rounds) {
    const void *left = in->values[0], *right = in->values[1];
    size_t a_width = in->widths[0];
    UInt128 a_factor = (UInt128)in->factors[0], b_factor = (UInt128)in->factors[1];
    /* Terms within 2^126 have a sum that does not wrap. */
    const UInt128 most = ((UInt128)1 << 126) - 1;
    UInt128 a_most = most / wide_magnitude(in->factors[0]), b_most = most / wide_magnitude(in->factors[1]);
    void *results = out->values;
    for (size_t row = 0, count = out->count; row < count; row++) {
        UInt128 a = (UInt128)decimal_load(left, row, a_width), b = (UInt128)decimal_load(right, row, b_width);
        Int128 sum = (Int128)(a * a_factor + b * b_factor);
        if (UNLIKELY(a + a_most > 2 * a_most || b + b_most > 2 * b_most)) {
            decimal_store(results, row, WIDE, DEFERRED_128);
        } else if (rounds) {
            store_rounded(results, row, (Wide){.low = wide_magnitude(sum)}, wide_sign(sum), &finish);
        } else {
            decimal_store_if(results, row, WIDE, sum, (UInt128)sum + (finish.bound - 1) < 2 * finish.bound - 1);
        }
    }
}

static ALWAYS_INLINE void wide_loop(const DecimalOperands *in, Finish finish, Vector *out, size_t b_width,
                                    bool rounds) {
    if (in->multiplies) {
        product_loop(in, finish, out, b_width, rounds);
    } else {
        sum_loop(in, finish, out, b_width, rounds);
    }
}

static ALWAYS_INLINE void combine_wide_body(const DecimalOperands *in, Vector *out) {
    Finish finish = {.bound = (UInt128)decimal_powers[out->type->precision]};
    if (in->dropped) {
        finish.power = decimal_ten_power(in->dropped);
        finish.half = (UInt128)decimal_powers[in->dropped] / 2;
        wide_loop(in, finish, out, in->widths[1], true);
    } else if (in->widths[1] == NARROW) {
        wide_loop(in, finish, out, NARROW, false);
    } else {
        wide_loop(in, finish, out, WIDE, false);
    }
}
SIMD_PROCEDURE(combine_wide, (const DecimalOperands *in, Vector *out), (in, out))

bool decimals_combine(Operation operation, const Vector *const *args, Vector *out) {
    int a_scale = args[0]->type->scale, b_scale = args[1]->type->scale;
    int scale = operation == MULTIPLY ? a_scale + b_scale : MAX(a_scale, b_scale);
    DecimalOperands in = {.multiplies = operation == MULTIPLY, .dropped = scale - out->type->scale};
    if (in.dropped < 0 || in.dropped > DECIMAL_MAX_PRECISION) {
        return false;
    }

    /* The wider operand goes first, which halves the number of loops. */
    bool swaps = args[0]->type->width < args[1]->type->width;
    bool may_be_narrow = !in.dropped;
    for (size_t side = 0; side < 2; side++) {
        int shift = in.multiplies ? 0 : scale - args[side]->type->scale;
        in.values[side ^ swaps] = args[side]->values;
        in.widths[side ^ swaps] = args[side]->type->width;
        in.factors[side ^ swaps] = side && operation == SUBTRACT ? -decimal_powers[shift] : decimal_powers[shift];
        may_be_narrow &= shift <= DECIMAL_MAX_PRECISION_64 && lanes_start_narrow(args[side]);
    }
    if (may_be_narrow && combine_narrow(&in, out)) {
        return true;
    }
    ASSERT(out->type->width == WIDE);
    combine_wide(&in, out);
    return true;
}
