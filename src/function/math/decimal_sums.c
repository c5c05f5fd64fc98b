/* decimal_sums.c: sums, differences and products of vectors of decimals. */
#include "function/math/decimal_operators.h"
#include "value/number/halves.h"

enum { NARROW = sizeof(int64_t), WIDE = sizeof(Int128) };

typedef struct DecimalOperands {
    const void *values[2];
    size_t widths[2];
    bool multiplies;
    Int128 factors[2]; /* of a sum: what brings each side to the finer scale, with its sign */
    int dropped;       /* the digits that the result's scale lacks */
} DecimalOperands;

/* The most bits that a result may need, where the operands have these. */
static int result_length(const DecimalOperands *in, int a_length, int b_length) {
    if (in->multiplies) {
        return a_length + b_length;
    }
    int a_term = a_length + halves_length_of(halves_of(in->factors[0]));
    int b_term = b_length + halves_length_of(halves_of(in->factors[1]));
    return MAX(a_term, b_term) + 1;
}

/* Computes in 128 bits if `is_long`, and else in 64. Returns the result_length, which tells whether that was enough. */
static ALWAYS_INLINE int exact_loop(const DecimalOperands *in, Vector *out, bool multiplies, bool is_long,
                                    size_t a_width, size_t b_width, size_t width) {
    const void *left = in->values[0], *right = in->values[1];
    Halves a_factor = halves_of(in->factors[0]), b_factor = halves_of(in->factors[1]), a_bits = {0}, b_bits = {0};
    uint64_t *restrict results = out->values;
    for (size_t row = 0, count = out->count; row < count; row++) {
        Halves a = halves_load(left, row, a_width), b = halves_load(right, row, b_width);
        a_bits = halves_gather_significant(a_bits, a);
        b_bits = halves_gather_significant(b_bits, b);
        Halves result =
            multiplies ? halves_multiply(a, b) : halves_add(halves_multiply(a, a_factor), halves_multiply(b, b_factor));
        result.high = is_long ? result.high : (uint64_t)((int64_t)result.low >> 63);
        if (width == NARROW) {
            results[row] = result.low;
        } else {
            halves_store(results, row, result);
        }
    }
    return width == NARROW ? 0 : result_length(in, halves_bit_length(a_bits), halves_bit_length(b_bits));
}

static ALWAYS_INLINE int exact_by_width(const DecimalOperands *in, Vector *out, bool multiplies, bool is_long) {
    if (!is_long && out->type->width == NARROW) {
        return exact_loop(in, out, multiplies, false, NARROW, NARROW, NARROW);
    }
    if (in->widths[0] == NARROW) {
        return exact_loop(in, out, multiplies, is_long, NARROW, NARROW, WIDE);
    }
    return in->widths[1] == NARROW ? exact_loop(in, out, multiplies, is_long, WIDE, NARROW, WIDE)
                                   : exact_loop(in, out, multiplies, is_long, WIDE, WIDE, WIDE);
}

static ALWAYS_INLINE int combine_in_lanes_body(const DecimalOperands *in, bool is_long, Vector *out) {
    if (is_long) {
        return in->multiplies ? exact_by_width(in, out, true, true) : exact_by_width(in, out, false, true);
    }
    return in->multiplies ? exact_by_width(in, out, true, false) : exact_by_width(in, out, false, false);
}
SIMD_WIDE_FUNCTION(int, combine_in_lanes, (const DecimalOperands *in, bool is_long, Vector *out), (in, is_long, out))

/* A type is too short for a result only if it was cut to 38 digits, which hold any number of 126 bits. The first row
 * suggests which loop to try. */
static bool combine_exactly(const DecimalOperands *in, Vector *out) {
    enum { SHORT_LIMIT = 62, LONG_LIMIT = 126, SLACK = 4 };
    int length = result_length(in, halves_length_of(halves_load(in->values[0], 0, in->widths[0])),
                               halves_length_of(halves_load(in->values[1], 0, in->widths[1])));
    if (out->type->width == NARROW || length + SLACK <= SHORT_LIMIT) {
        length = combine_in_lanes(in, false, out);
        if (length <= SHORT_LIMIT) {
            return true;
        }
    }
    return length <= LONG_LIMIT && combine_in_lanes(in, true, out) <= LONG_LIMIT;
}

/* From an exact magnitude to the result's type, which is wide. */
typedef struct Finish {
    TenPower power;
    UInt128 half;
    UInt128 bound;
} Finish;

static ALWAYS_INLINE void store_rounded(void *results, size_t row, Wide size, int64_t sign, const Finish *finish) {
    int dropped = finish->power.exponent;
    Wide biased = wide_add(size, (Wide){.low = finish->half});
    Wide halved = {.high = biased.high >> dropped,
                   .low = biased.low >> dropped | (UInt128)((uint64_t)biased.high << (64 - dropped)) << 64};
    bool is_short = !halved.high && !(halved.low >> 127);
    UInt128 rounded =
        is_short ? wide_divide_by_fives(halved.low, &finish->power) : wide_divide_long_by_fives(halved, &finish->power);
    bool is_right = (halved.high >> (finish->power.shift - 1) == 0) & (rounded < finish->bound);
    decimal_store_if(results, row, WIDE, wide_with_sign(rounded, sign), is_right);
}

static void product_loop(const DecimalOperands *in, Finish finish, Vector *out) {
    const void *left = in->values[0], *right = in->values[1];
    size_t a_width = in->widths[0], b_width = in->widths[1];
    void *results = out->values;
    for (size_t row = 0, count = out->count; row < count; row++) {
        Int128 a = decimal_load(left, row, a_width), b = decimal_load(right, row, b_width);
        Wide size = wide_product(wide_magnitude(a), wide_magnitude(b));
        int64_t sign = wide_sign(a ^ b);
        if (in->dropped) {
            store_rounded(results, row, size, sign, &finish);
        } else {
            decimal_store_if(results, row, WIDE, wide_with_sign(size.low, sign),
                             !size.high & (size.low < finish.bound));
        }
    }
}

/* In 256 bits. */
static void multiply_long(const DecimalOperands *in, Vector *out) {
    ASSERT(out->type->width == WIDE);
    Finish finish = {.bound = (UInt128)decimal_powers[out->type->precision]};
    if (in->dropped) {
        finish.power = decimal_ten_power(in->dropped);
        finish.half = (UInt128)decimal_powers[in->dropped] / 2;
    }
    product_loop(in, finish, out);
}

DecimalOutcome decimals_combine(const Call *call, Operation operation, const Vector *const *args, Vector *out) {
    int a_scale = args[0]->type->scale, b_scale = args[1]->type->scale;
    int scale = operation == MULTIPLY ? a_scale + b_scale : MAX(a_scale, b_scale);
    DecimalOperands in = {.multiplies = operation == MULTIPLY, .dropped = scale - out->type->scale};
    if (in.dropped < 0 || in.dropped > DECIMAL_MAX_PRECISION) {
        return DECIMALS_ALL_DEFERRED;
    }

    /* The wider operand goes first, which halves the number of loops. */
    bool swaps = args[0]->type->width < args[1]->type->width;
    for (size_t side = 0; side < 2; side++) {
        int shift = in.multiplies ? 0 : scale - args[side]->type->scale;
        in.values[side ^ swaps] = args[side]->values;
        in.widths[side ^ swaps] = args[side]->type->width;
        in.factors[side ^ swaps] = side && operation == SUBTRACT ? -decimal_powers[shift] : decimal_powers[shift];
    }
    if (!in.dropped && combine_exactly(&in, out)) {
        return DECIMALS_COMPUTED;
    }
    /* Digits are dropped with fma, for which the portable level has no instruction. */
    if (in.dropped && simd_level != SIMD_PORTABLE) {
        Vector *exact = vector_new_uninitialised(call->scratch, out->type, out->count);
        Rescaling rescaling = {.dropped = in.dropped, .rounding = ROUND_HALF_UP};
        if (combine_exactly(&in, exact) && lanes_rescale(call, exact, rescaling, out)) {
            return DECIMALS_SOME_DEFERRED;
        }
    }
    if (!in.multiplies) {
        return DECIMALS_ALL_DEFERRED;
    }
    multiply_long(&in, out);
    return DECIMALS_SOME_DEFERRED;
}
