/* decimal_lanes.c: rescaling in lanes where a batch's numbers are small, and in 128 bits where they are not. */
#include "value/number/halves.h"
#include "function/lanes/decimal_lanes.h"

/* What is added to a magnitude so that rounding down then rounds it as asked. A tie is made even afterwards. */
static UInt128 bias_for(Rescaling rescaling, bool negative) {
    UInt128 divisor = (UInt128)decimal_powers[rescaling.dropped];
    switch (rescaling.rounding) {
    case ROUND_HALF_UP:
    case ROUND_HALF_EVEN: return divisor / 2;
    case ROUND_FLOOR: return negative ? divisor - 1 : 0;
    case ROUND_CEILING: return negative ? 0 : divisor - 1;
    default: return 0;
    }
}

typedef struct SmallRescaling {
    double divisor;
    double positive_bias, negative_bias;
    uint64_t tie_mask; /* 1 where ties go to the even neighbour */
    int64_t factor;
    int64_t largest; /* of the results, before the factor */
} SmallRescaling;

static ALWAYS_INLINE int64_t raise_lane(int64_t value, SmallRescaling job) {
    int64_t raised = (int64_t)((uint64_t)value * (uint64_t)job.factor);
    return (value <= job.largest) & (value >= -job.largest) ? raised : DEFERRED_64;
}

static ALWAYS_INLINE int64_t divide_lane(int64_t small, SmallRescaling job) {
    double value = lane_to_double(small);
    double biased = fabs(value) + lane_choose(value < 0, job.negative_bias, job.positive_bias);
    double quotient = floor(biased / job.divisor);
    uint64_t tie = quotient * job.divisor == biased ? job.tie_mask : 0;
    double size = lane_from_bits(lane_bits(quotient + LANE_WHOLE) & ~tie) - LANE_WHOLE;
    return lane_to_integer(copysign(size, value));
}

static ALWAYS_INLINE void rescale_small_body(const int64_t *values, SmallRescaling job, Vector *out) {
    if (job.divisor == 1) {
        EACH_LANE(int64_t, out, raise_lane(values[at], job));
    } else {
        EACH_LANE(int64_t, out, raise_lane(divide_lane(values[at], job), job));
    }
}
SIMD_WIDE_PROCEDURE(rescale_small, (const int64_t *values, SmallRescaling job, Vector *out), (values, job, out))

/* False if the numbers are too large for lanes. */
static bool rescale_in_lanes(const Call *call, const int64_t *values, Rescaling rescaling, Vector *out) {
    enum { MOST_DROPPED = 15 }; /* 10^15 is small */
    if (rescaling.dropped > MOST_DROPPED || rescaling.added > DECIMAL_MAX_PRECISION_64 || (!rescaling.dropped && out->type->storage == STORAGE_INT128)) {
        return false;
    }
    int64_t factor = decimal_powers_64[rescaling.added];
    if (rescaling.dropped && lanes_bit_length(values, out->count) > LANE_SMALL_BITS) {
        return false;
    }
    SmallRescaling job = {.divisor = (double)decimal_powers_64[rescaling.dropped],
                          .positive_bias = (double)(int64_t)bias_for(rescaling, false),
                          .negative_bias = (double)(int64_t)bias_for(rescaling, true),
                          .tie_mask = rescaling.rounding == ROUND_HALF_EVEN,
                          .factor = factor,
                          .largest = (int64_t)MIN(lanes_largest(out->type), INT64_MAX) / factor};
    Vector results = lanes_integer_results(call, out);
    rescale_small(values, job, &results);
    lanes_store_integers(&results, out);
    return true;
}

/* Multiplies into a wide result, and returns how many bits the longest number had. */
static ALWAYS_INLINE int raise_loop(const void *in, size_t in_width, Halves factor, Vector *out) {
    void *restrict results = out->values;
    Halves bits = {0};
    for (size_t row = 0, count = out->count; row < count; row++) {
        Halves value = halves_load(in, row, in_width);
        bits = halves_gather_significant(bits, value);
        halves_store(results, row, halves_multiply(value, factor));
    }
    return halves_bit_length(bits);
}

static ALWAYS_INLINE int raise_wide_body(const void *in, bool is_wide, Halves factor, Vector *out) {
    return is_wide ? raise_loop(in, sizeof(Int128), factor, out) : raise_loop(in, sizeof(int64_t), factor, out);
}
SIMD_WIDE_FUNCTION(int, raise_wide, (const void *in, bool is_wide, Halves factor, Vector *out), (in, is_wide, factor, out))

/* False if the numbers' bits do not prove that the results fit. */
static bool raise_in_lanes(const void *in, bool is_wide, int added, Vector *out) {
    Int128 largest = decimal_powers[MAX(out->type->precision - added, 0)] - 1;
    return raise_wide(in, is_wide, halves_of(decimal_powers[added]), out) < halves_length_of(halves_of(largest));
}

/* `in` and `out` have the given widths, 8 or 16. */
static ALWAYS_INLINE void rescale_loop(const void *in, size_t in_width, Rescaling rescaling, UInt128 largest,
                                       Vector *out, size_t width) {
    const TenPower power = decimal_ten_power(MAX(rescaling.dropped, 1));
    const UInt128 biases[] = {bias_for(rescaling, false), bias_for(rescaling, true)};
    const UInt128 divisor = (UInt128)decimal_powers[rescaling.dropped],
                  factor = (UInt128)decimal_powers[rescaling.added];
    void *results = out->values;
    for (size_t row = 0, count = out->count; row < count; row++) {
        Int128 value = decimal_load(in, row, in_width), result;
        bool fits;
        if (rescaling.dropped) {
            UInt128 biased = wide_magnitude(value) + biases[value < 0];
            UInt128 size = wide_divide_by_fives(biased >> power.exponent, &power);
            if (rescaling.rounding == ROUND_HALF_EVEN) {
                size -= size & (size * divisor == biased);
            }
            fits = size <= largest;
            result = wide_with_sign(rescaling.added ? size * factor : size, wide_sign(value));
        } else {
            fits = (UInt128)value + largest <= 2 * largest;
            result = (Int128)((UInt128)value * factor);
        }
        decimal_store_if(results, row, width, result, fits);
    }
}

static ALWAYS_INLINE void rescale_from(const void *in, size_t in_width, Rescaling rescaling, const Type *type,
                                       Vector *out) {
    UInt128 largest = (UInt128)(lanes_largest(type) / decimal_powers[rescaling.added]);
    if (type->storage == STORAGE_INT128) {
        rescale_loop(in, in_width, rescaling, largest, out, sizeof(Int128));
    } else {
        rescale_loop(in, in_width, rescaling, largest, out, sizeof(int64_t));
    }
}

static ALWAYS_INLINE void rescale_wide_body(const void *in, bool is_wide, Rescaling rescaling, const Type *type,
                                            Vector *out) {
    if (is_wide) {
        rescale_from(in, sizeof(Int128), rescaling, type, out);
    } else {
        rescale_from(in, sizeof(int64_t), rescaling, type, out);
    }
}
SIMD_PROCEDURE(rescale_wide, (const void *in, bool is_wide, Rescaling rescaling, const Type *type, Vector *out),
               (in, is_wide, rescaling, type, out))

void lanes_rescale(const Call *call, const Vector *in, Rescaling rescaling, Vector *out) {
    bool is_wide = in->type->storage == STORAGE_INT128;
    if (!rescaling.dropped && out->type->storage == STORAGE_INT128 &&
        raise_in_lanes(is_wide ? in->values : lanes_integers(call, in), is_wide, rescaling.added, out)) {
        return;
    }
    const int64_t *narrow = is_wide && !lanes_start_narrow(in) ? NULL : lanes_integers(call, in);
    /* A value that needs more than 64 bits would only be deferred there. */
    bool are_narrow = narrow && (!is_wide || lanes_bit_length(narrow, in->count) < 63);
    if (are_narrow && rescale_in_lanes(call, narrow, rescaling, out)) {
        return;
    }
    const void *values = is_wide ? in->values : narrow;
    if (out->type->storage == STORAGE_INT128) {
        rescale_wide(values, is_wide, rescaling, out->type, out);
        return;
    }
    Vector results = lanes_integer_results(call, out);
    rescale_wide(values, is_wide, rescaling, out->type, &results);
    lanes_store_integers(&results, out);
}

/* A number of 128 bits times `unit`. The product has about 100 bits right, which decides its rounding unless it is very
 * near a tie. */
static ALWAYS_INLINE double scaled_lane(uint64_t low, int64_t high, SplitDouble unit) {
    const uint64_t piece = ((uint64_t)1 << 43) - 1;
    double top = lane_to_double(high >> 22) * 0x1p86;
    double middle = lane_to_double((int64_t)(((uint64_t)high << 21 | low >> 43) & piece)) * 0x1p43;
    SplitDouble upper = lane_ordered_sum(top, middle);
    SplitDouble whole = lane_ordered_sum(upper.head, lane_to_double((int64_t)(low & piece)));
    SplitDouble product = lane_exact_product(whole.head, unit.head);
    double tail = fma(whole.head, unit.tail, fma(whole.tail + upper.tail, unit.head, product.tail));
    double doubt = product.head * 0x1p-90, nearest = product.head + (tail + doubt);
    return lane_choose(nearest == product.head + (tail - doubt), nearest, DEFERRED_DOUBLE);
}

/* Both operands of the division are exact. Returns whether every slot was small enough for that. */
static ALWAYS_INLINE bool divide_small(const int64_t *in, double divisor, double *restrict out, size_t count) {
    uint64_t large = 0;
    for (size_t row = 0; row < count; row++) {
        large |= ((uint64_t)in[row] + ((uint64_t)1 << 51)) >> 52;
        out[row] = lane_to_double(in[row]) / divisor;
    }
    return !large;
}

static ALWAYS_INLINE void to_doubles_body(const Vector *in, Vector *out) {
    const int64_t *words = in->values;
    Int128 power = decimal_powers[in->type->scale];
    double divisor = (double)power;
    bool is_wide = in->type->storage == STORAGE_INT128;
    if (!is_wide && divide_small(words, divisor, out->values, out->count)) {
        return;
    }
    SplitDouble unit = {.head = 1 / divisor};
    unit.tail = (fma(-unit.head, divisor, 1) - unit.head * (double)(power - (Int128)divisor)) / divisor;
    if (is_wide) {
        EACH_LANE(double, out, scaled_lane((uint64_t)words[2 * at], words[2 * at + 1], unit));
    } else {
        EACH_LANE(double, out, scaled_lane((uint64_t)words[at], words[at] >> 63, unit));
    }
}
SIMD_WIDE_PROCEDURE(to_doubles, (const Vector *in, Vector *out), (in, out))

void lanes_decimals_to_doubles(const Vector *in, Vector *out) { to_doubles(in, out); }
