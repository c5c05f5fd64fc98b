/* decimal_lanes.c: rescaling in 64 bits where a batch's numbers are small, and in halves where they are not. */
#include "function/lanes/decimal_lanes.h"
#include "value/number/halves.h"

enum { STEP_DIGITS = 15 }; /* 10^15 is small */

/* What is added to a number so that rounding down then rounds it as asked. A tie is made even afterwards. */
static Int128 bias_for(Rescaling rescaling, bool negative) {
    Int128 divisor = decimal_powers[rescaling.dropped];
    switch (rescaling.rounding) {
    case ROUND_HALF_UP: return (divisor - negative) / 2;
    case ROUND_HALF_EVEN: return divisor / 2;
    case ROUND_FLOOR: return 0;
    case ROUND_CEILING: return divisor - 1;
    default: return negative ? divisor - 1 : 0;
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

static ALWAYS_INLINE int64_t checked_lane(int64_t value, SmallRescaling job) {
    return (value <= job.largest) & (value >= -job.largest) ? value : DEFERRED_64;
}

static ALWAYS_INLINE int64_t divide_lane(int64_t small, SmallRescaling job) {
    double value = lane_to_double(small);
    double biased = value + lane_choose(value < 0, job.negative_bias, job.positive_bias);
    double quotient = floor(biased / job.divisor);
    uint64_t tie = quotient * job.divisor == biased ? job.tie_mask : 0;
    return (int64_t)((uint64_t)lane_to_integer(quotient) & ~tie);
}

static ALWAYS_INLINE void rescale_small_body(const int64_t *values, SmallRescaling job, Vector *out) {
    if (job.divisor == 1) {
        EACH_LANE(int64_t, out, raise_lane(values[at], job));
    } else {
        EACH_LANE(int64_t, out, checked_lane(divide_lane(values[at], job), job));
    }
}
SIMD_WIDE_PROCEDURE(rescale_small, (const int64_t *values, SmallRescaling job, Vector *out), (values, job, out))

static void rescale_narrow(const int64_t *values, Rescaling rescaling, const Type *type, Vector *results) {
    int64_t factor = decimal_powers_64[rescaling.added];
    SmallRescaling job = {.divisor = (double)decimal_powers_64[rescaling.dropped],
                          .positive_bias = (double)(int64_t)bias_for(rescaling, false),
                          .negative_bias = (double)(int64_t)bias_for(rescaling, true),
                          .tie_mask = rescaling.rounding == ROUND_HALF_EVEN,
                          .factor = factor,
                          .largest = (int64_t)MIN(lanes_largest(type), INT64_MAX) / factor};
    rescale_small(values, job, results);
}

typedef struct WideRescaling {
    const void *in;
    size_t in_width;
    size_t width;
    double divisors[2]; /* whose product is the power of ten */
    Halves positive_bias, negative_bias;
    uint64_t tie_mask;
    Halves factor;
    Halves largest;
} WideRescaling;

/* `divisions` is how many of the divisors are more than 1. With none, there is a factor, and otherwise
 * there is none. */
static ALWAYS_INLINE void rescale_loop(WideRescaling job, size_t in_width, size_t width, int divisions, Vector *out) {
    uint64_t *restrict results = out->values;
    double inverses[] = {1 / job.divisors[0], 1 / job.divisors[1]};
    for (size_t row = 0, count = out->count; row < count; row++) {
        Halves value = halves_load(job.in, row, in_width);
        if (divisions) {
            uint64_t sign = (uint64_t)((int64_t)value.high >> 63);
            Halves bias = {.low = (job.negative_bias.low & sign) | (job.positive_bias.low & ~sign),
                           .high = (job.negative_bias.high & sign) | (job.positive_bias.high & ~sign)};
            Thirds pieces = halves_to_thirds(halves_add(value, bias));
            double left = thirds_divide(&pieces, job.divisors[0], inverses[0]);
            left += divisions > 1 ? thirds_divide(&pieces, job.divisors[1], inverses[1]) : 0;
            value = halves_of_thirds(pieces);
            value.low &= ~(job.tie_mask & -(uint64_t)(left == 0));
        }
        uint64_t fits = -(uint64_t)halves_are_within(value, job.largest), mark = (uint64_t)DEFERRED_64 & ~fits;
        value = divisions ? value : halves_multiply(value, job.factor);
        if (width == sizeof(int64_t)) {
            results[row] = (value.low & fits) | mark;
        } else {
            halves_store(results, row, (Halves){.low = value.low, .high = (value.high & fits) | mark});
        }
    }
}

static ALWAYS_INLINE void rescale_by_width(const WideRescaling *job, int divisions, Vector *out) {
    enum { NARROW = sizeof(int64_t), WIDE = sizeof(Int128) };
    if (job->in_width == NARROW) {
        job->width == NARROW ? rescale_loop(*job, NARROW, NARROW, divisions, out)
                             : rescale_loop(*job, NARROW, WIDE, divisions, out);
    } else {
        job->width == NARROW ? rescale_loop(*job, WIDE, NARROW, divisions, out)
                             : rescale_loop(*job, WIDE, WIDE, divisions, out);
    }
}

static ALWAYS_INLINE void rescale_halves_body(const WideRescaling *job, Vector *out) {
    if (job->divisors[1] > 1) {
        rescale_by_width(job, 2, out);
    } else if (job->divisors[0] > 1) {
        rescale_by_width(job, 1, out);
    } else {
        rescale_by_width(job, 0, out);
    }
}
SIMD_WIDE_PROCEDURE(rescale_halves, (const WideRescaling *job, Vector *out), (job, out))

/* `rescaling` either drops digits or adds them. */
static void rescale_wide(const void *in, size_t in_width, Rescaling rescaling, const Type *type, Vector *results) {
    int first_digits = MIN(rescaling.dropped, STEP_DIGITS);
    WideRescaling job = {.in = in,
                         .in_width = in_width,
                         .width = MAX(type->width, sizeof(int64_t)),
                         .divisors = {(double)decimal_powers_64[first_digits],
                                      (double)decimal_powers_64[rescaling.dropped - first_digits]},
                         .positive_bias = halves_of(bias_for(rescaling, false)),
                         .negative_bias = halves_of(bias_for(rescaling, true)),
                         .tie_mask = rescaling.rounding == ROUND_HALF_EVEN,
                         .factor = halves_of(decimal_powers[rescaling.added]),
                         .largest = halves_of(lanes_largest(type) / decimal_powers[rescaling.added])};
    rescale_halves(&job, results);
}

static void rescale_one_way(const Call *call, const Vector *in, Rescaling rescaling, Vector *out) {
    bool is_wide = in->type->storage == STORAGE_INT128, gives_wide = out->type->storage == STORAGE_INT128;
    const void *values = is_wide ? in->values : lanes_integers(call, in);
    Vector results = gives_wide ? *out : lanes_integer_results(call, out);
    bool is_small = !is_wide && !gives_wide && rescaling.dropped <= STEP_DIGITS &&
                    rescaling.added <= DECIMAL_MAX_PRECISION_64 &&
                    (!rescaling.dropped || lanes_bit_length(values, in->count) <= LANE_SMALL_BITS);
    if (is_small) {
        rescale_narrow(values, rescaling, out->type, &results);
    } else {
        rescale_wide(values, is_wide ? sizeof(Int128) : sizeof(int64_t), rescaling, out->type, &results);
    }
    if (!gives_wide) {
        lanes_store_integers(&results, out);
    }
}

bool lanes_rescale(const Call *call, const Vector *in, Rescaling rescaling, Vector *out) {
    if (rescaling.dropped > 2 * STEP_DIGITS) {
        return false;
    }
    if (!rescaling.dropped || !rescaling.added) {
        rescale_one_way(call, in, rescaling, out);
        return true;
    }
    /* No number grows by dropping digits, so its own type holds it in between. */
    Vector *between = vector_new_uninitialised(call->scratch, in->type, in->count);
    rescale_one_way(call, in, (Rescaling){.dropped = rescaling.dropped, .rounding = rescaling.rounding}, between);
    rescale_one_way(call, between, (Rescaling){.added = rescaling.added}, out);
    return true;
}

/* A number of 128 bits times `unit`. The product has about 100 bits right, which decides its rounding unless it is very
 * near a tie. */
static ALWAYS_INLINE double scaled_lane(Halves value, SplitDouble unit) {
    Thirds pieces = halves_to_thirds(value);
    SplitDouble upper = lane_ordered_sum(pieces.top * 0x1p86, pieces.middle * 0x1p43);
    SplitDouble whole = lane_ordered_sum(upper.head, pieces.bottom);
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
        EACH_LANE(double, out, scaled_lane(halves_load(words, at, sizeof(Int128)), unit));
    } else {
        EACH_LANE(double, out, scaled_lane(halves_load(words, at, sizeof(int64_t)), unit));
    }
}
SIMD_WIDE_PROCEDURE(to_doubles, (const Vector *in, Vector *out), (in, out))

void lanes_decimals_to_doubles(const Vector *in, Vector *out) { to_doubles(in, out); }
