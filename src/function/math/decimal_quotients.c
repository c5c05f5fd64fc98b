/* decimal_quotients.c: quotients and remainders of vectors of decimals. */
#include "function/math/decimal_operators.h"

enum { STRETCH_ROWS = 256, STEP_DIGITS = 15 }; /* 10^15 is small */

/* Quotients in three pieces, each with the quotient's sign: the whole part, and two runs of digits after it. */
typedef struct QuotientPieces {
    int64_t whole[STRETCH_ROWS]; /* or DEFERRED_64 */
    int64_t first[STRETCH_ROWS];
    int64_t second[STRETCH_ROWS];
} QuotientPieces;

typedef struct LongDivision {
    int64_t factors[2]; /* ten to the number of digits in each run */
    double whole_bound; /* what the whole part stays below if the result surely fits */
} LongDivision;

/* Returns `*rest` * `factor` / `divisor`, rounded down, and leaves the remainder. The estimate is off by at most one,
 * and its remainder is exact. */
static ALWAYS_INLINE double division_step(double *rest, double factor, double divisor, double inverse) {
    SplitDouble dividend = lane_exact_product(*rest, factor);
    double estimate = lane_nearest(dividend.head * inverse);
    double remainder = fma(-estimate, divisor, dividend.head) + dividend.tail;
    *rest = remainder + lane_choose(remainder < 0, divisor, 0);
    return estimate - lane_choose(remainder < 0, 1, 0);
}

static ALWAYS_INLINE void divide_small_body(const int64_t *as, const int64_t *bs, size_t count, LongDivision job,
                                            QuotientPieces *restrict pieces) {
    double first_factor = (double)job.factors[0], second_factor = (double)job.factors[1];
    for (size_t row = 0; row < count; row++) {
        double a = lane_to_double(as[row]), b = lane_to_double(bs[row]);
        double rest = fabs(a), divisor = fabs(b), inverse = 1 / divisor, sign = copysign(1, a * b);
        double whole = division_step(&rest, 1, divisor, inverse);
        double first = division_step(&rest, first_factor, divisor, inverse);
        double second = division_step(&rest, second_factor, divisor, inverse);
        bool is_right = lane_is_small(as[row]) & lane_is_small(bs[row]) & (b != 0) & (whole < job.whole_bound);
        pieces->whole[row] = is_right ? lane_to_integer(sign * whole) : DEFERRED_64;
        pieces->first[row] = lane_to_integer(sign * first);
        pieces->second[row] = lane_to_integer(sign * (second + lane_choose(2 * rest >= divisor, 1, 0)));
    }
}
SIMD_WIDE_PROCEDURE(divide_small,
                    (const int64_t *as, const int64_t *bs, size_t count, LongDivision job, QuotientPieces *pieces),
                    (as, bs, count, job, pieces))

/* A division of 128 bits, or the row is deferred. */
typedef struct WideDivision {
    const Vector *const *args;
    UInt128 factor;
    UInt128 largest_dividend;
    UInt128 bound;
} WideDivision;

static ALWAYS_INLINE void divide_wide(const WideDivision *job, size_t row, void *results, size_t width) {
    Int128 a = decimal_load(job->args[0]->values, row, job->args[0]->type->width);
    Int128 b = decimal_load(job->args[1]->values, row, job->args[1]->type->width);
    UInt128 dividend = wide_magnitude(a), divisor = wide_magnitude(b);
    bool fits = b && dividend <= job->largest_dividend;
    UInt128 size = fits ? (dividend * job->factor + divisor / 2) / divisor : job->bound;
    decimal_store_if(results, row, width, wide_with_sign(size, wide_sign(a ^ b)), size < job->bound);
}

DecimalOutcome decimals_divide(const Call *call, const Vector *const *args, Vector *out) {
    const Type *type = out->type;
    int shift = type->scale - args[0]->type->scale + args[1]->type->scale;
    if (shift < 0 || shift > DECIMAL_MAX_PRECISION) {
        return DECIMALS_ALL_DEFERRED;
    }
    WideDivision wide = {.args = args,
                         .factor = (UInt128)decimal_powers[shift],
                         .largest_dividend = ((UInt128)1 << 127) / (UInt128)decimal_powers[shift],
                         .bound = (UInt128)decimal_powers[type->precision]};
    void *results = out->values;
    size_t width = type->width, count = out->count;
    /* The portable level has no instruction for fma. */
    if (shift > 2 * STEP_DIGITS || simd_level == SIMD_PORTABLE || !lanes_start_narrow(args[0]) ||
        !lanes_start_narrow(args[1])) {
        for (size_t row = 0; row < count; row++) {
            divide_wide(&wide, row, results, width);
        }
        return DECIMALS_SOME_DEFERRED;
    }

    LongDivision job = {.factors = {decimal_powers_64[shift / 2], decimal_powers_64[shift - shift / 2]},
                        .whole_bound = (double)decimal_powers[MAX(type->precision - shift, 0)] - 1};
    const int64_t *as = lanes_integers(call, args[0]), *bs = lanes_integers(call, args[1]);
    for (size_t first = 0; first < count; first += STRETCH_ROWS) {
        QuotientPieces pieces;
        size_t rows = MIN(STRETCH_ROWS, count - first);
        divide_small(as + first, bs + first, rows, job, &pieces);
        for (size_t at = 0; at < rows; at++) {
            if (UNLIKELY(pieces.whole[at] == DEFERRED_64)) {
                divide_wide(&wide, first + at, results, width);
                continue;
            }
            Int128 fraction = (Int128)pieces.first[at] * job.factors[1] + pieces.second[at];
            decimal_store(results, first + at, width, pieces.whole[at] * (Int128)wide.factor + fraction);
        }
    }
    return DECIMALS_SOME_DEFERRED;
}

static ALWAYS_INLINE void divide_whole_small_body(const int64_t *const *values, const double *factors,
                                                  Operation operation, Vector *out) {
    const int64_t *as = values[0], *bs = values[1];
    double a_factor = factors[0], b_factor = factors[1];
    EACH_LANE(int64_t, out,
              arithmetic_divide_lane(lane_to_double(as[at]) * a_factor, lane_to_double(bs[at]) * b_factor, operation));
}
SIMD_WIDE_PROCEDURE(divide_whole_small,
                    (const int64_t *const *values, const double *factors, Operation operation, Vector *out),
                    (values, factors, operation, out))

/* False if the numbers at their common scale are too large for lanes. */
static bool divide_whole_in_lanes(const Call *call, Operation operation, const Vector *const *args, const int *shifts,
                                  Vector *out) {
    const int64_t *values[2];
    double factors[2];
    for (size_t side = 0; side < 2; side++) {
        if (shifts[side] > STEP_DIGITS || !lanes_start_narrow(args[side])) {
            return false;
        }
        int64_t factor = decimal_powers_64[shifts[side]];
        values[side] = lanes_integers(call, args[side]);
        factors[side] = (double)factor;
        if (lanes_bit_length(values[side], out->count) + lane_bit_length((uint64_t)factor - 1) > LANE_SMALL_BITS) {
            return false;
        }
    }
    Vector results = lanes_integer_results(call, out);
    divide_whole_small(values, factors, operation, &results);
    lanes_store_integers(&results, out);
    return true;
}

DecimalOutcome decimals_divide_whole(const Call *call, Operation operation, const Vector *const *args, Vector *out) {
    int scale = MAX(args[0]->type->scale, args[1]->type->scale);
    int shifts[] = {scale - args[0]->type->scale, scale - args[1]->type->scale};
    if (operation != QUOTIENT && scale != out->type->scale) {
        return DECIMALS_ALL_DEFERRED;
    }
    /* A remainder is smaller than both operands, and so fits its type. Made positive it may not. */
    bool surely_fits = operation != POSITIVE_REMAINDER || args[1]->type->precision + shifts[1] <= out->type->precision;
    if (surely_fits && divide_whole_in_lanes(call, operation, args, shifts, out)) {
        return DECIMALS_SOME_DEFERRED;
    }

    UInt128 factors[] = {(UInt128)decimal_powers[shifts[0]], (UInt128)decimal_powers[shifts[1]]};
    UInt128 largest[] = {~(UInt128)0 / factors[0], ~(UInt128)0 / factors[1]};
    UInt128 largest_result = (UInt128)lanes_largest(out->type);
    for (size_t row = 0; row < out->count; row++) {
        Int128 a = decimal_load(args[0]->values, row, args[0]->type->width);
        Int128 b = decimal_load(args[1]->values, row, args[1]->type->width);
        bool fits = b && wide_magnitude(a) <= largest[0] && wide_magnitude(b) <= largest[1];
        UInt128 dividend = wide_magnitude(a) * factors[0], divisor = fits ? wide_magnitude(b) * factors[1] : 1;
        UInt128 size = operation == QUOTIENT ? dividend / divisor : dividend % divisor;
        int64_t sign = wide_sign(operation == QUOTIENT ? a ^ b : a);
        if (operation == POSITIVE_REMAINDER && sign && size && b > 0) {
            size = divisor - size;
            sign = 0;
        }
        decimal_store_if(out->values, row, out->type->width, wide_with_sign(size, sign),
                         fits && size <= largest_result);
    }
    return DECIMALS_SOME_DEFERRED;
}
