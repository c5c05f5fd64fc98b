/* approximate_distinct.c: approx_count_distinct, by HyperLogLog with Spark's hash and registers.
 *
 * From 2.5 to 5 times the number of registers, Spark corrects the estimate by a measured table of its bias. Here the
 * bias is computed instead, so in that range the two estimates may differ slightly. */
#include "function/aggregate/gather.h"
#include "function/cast/cast.h"
#include "function/hash/spark_hash.h"
#include "function/registry.h"

#include <math.h>

enum { DEFAULT_BITS = 9, LEAST_BITS = 4, MOST_BITS = 26, REGISTERS = 1 << DEFAULT_BITS };

static ALWAYS_INLINE void observe(uint8_t *registers, int bits, const Vector *values, size_t row) {
    uint64_t hash = spark_hash_row(SPARK_XXHASH64, values, row, SPARK_HASH_SEED);
    uint8_t rank = (uint8_t)(__builtin_clzll(hash << bits | (uint64_t)1 << (bits - 1)) + 1);
    registers[hash >> (64 - bits)] = MAX(registers[hash >> (64 - bits)], rank);
}

/* The values for each register at which 2^-register is expected to be `mean`, by bisection. */
static double load_of(double mean) {
    double low = 0, high = 8;
    for (int step = 0; step < 24; step++) {
        double load = (low + high) / 2, expected = 0;
        for (int rank = 0; rank < 20; rank++) {
            expected += ldexp(exp(-ldexp(load, -rank)), -rank - 1);
        }
        *(expected > mean ? &low : &high) = load;
    }
    return low;
}

/* HyperLogLog's constant alpha, for 2^bits registers. */
static double bias_correction(int bits) {
    switch (bits) {
    case 4: return 0.673;
    case 5: return 0.697;
    case 6: return 0.709;
    default: return 0.7213 / (1 + 1.079 / ldexp(1, bits));
    }
}

static int64_t estimate(const uint8_t *registers, int bits) {
    double count = ldexp(1, bits), sum = 0, empty = 0;
    for (size_t at = 0; at < (size_t)1 << bits; at++) {
        sum += 1 / (double)((uint64_t)1 << registers[at]);
        empty += !registers[at];
    }
    double alpha = bias_correction(bits);
    double raw = alpha * count * count / sum;
    if (empty > 0 && raw <= 2.5 * count) {
        return llround(count * log(count / empty));
    }
    return llround(raw < 5 * count && bits < 19 ? count * load_of(sum / count) * alpha / 0.7213 : raw);
}

static bool sketch_update(UNUSED Call *call, void *states, const Vector *const *args, Groups groups,
                          UNUSED Error *err) {
    for (size_t row = 0; row < groups.rows; row++) {
        observe((uint8_t *)states + (size_t)groups.ids[row] * REGISTERS, DEFAULT_BITS, args[0], row);
    }
    return true;
}

static void sketch_combine(UNUSED const Call *call, void *states, const void *later, Groups groups) {
    for (size_t row = 0; row < groups.rows; row++) {
        uint8_t *into = (uint8_t *)states + (size_t)groups.ids[row] * REGISTERS;
        const uint8_t *from = (const uint8_t *)later + row * REGISTERS;
        for (size_t at = 0; at < REGISTERS; at++) {
            into[at] = MAX(into[at], from[at]);
        }
    }
}

static bool sketch_finish(UNUSED Call *call, const void *states, uint32_t first, Vector *out, UNUSED Error *err) {
    for (size_t row = 0; row < out->count; row++) {
        ((int64_t *)out->values)[row] = estimate((const uint8_t *)states + (first + row) * REGISTERS, DEFAULT_BITS);
    }
    return true;
}

static double bits_for(double deviation) { return ceil(2 * log(1.106 / deviation) / log(2)); }

/* A state has one size, so another precision keeps the values and makes one sketch at a time. */
static bool gathered_finish(Call *call, UNUSED const void *states, uint32_t first, Vector *out, Error *err) {
    GatheredRows gathered;
    if (!gather_rows(call, first, out->count, &gathered, err)) {
        return false;
    }
    bool any = gathered.starts[out->count] > gathered.starts[0];
    int bits = any ? (int)bits_for(vector_double_at(gathered_constant(call, &gathered, 1), 0)) : LEAST_BITS;
    uint8_t *registers = arena_try(call->scratch, (size_t)1 << bits, 1, err);
    for (size_t group = 0; registers && group < out->count; group++) {
        memset(registers, 0, (size_t)1 << bits);
        for (uint32_t at = gathered.starts[group]; at < gathered.starts[group + 1]; at++) {
            observe(registers, bits, gathered.args[0], gathered.rows[at]);
        }
        ((int64_t *)out->values)[group] = estimate(registers, bits);
    }
    return registers;
}

static const Aggregate sketch = {.state_size = REGISTERS,
                                 .ignores_repeats = true,
                                 .update = sketch_update,
                                 .combine = sketch_combine,
                                 .finish = sketch_finish};
static const Aggregate gathered = {.takes_distinct = true, .update = gather_update, .finish = gathered_finish};

static bool bind_deviation(Binding *binding, Error *err) {
    const Vector *given = binding->constants[1];
    const Vector *deviation =
        given && vector_is_valid(given, 0)
            ? cast_vector(binding->arena, given, type_of(TYPE_DOUBLE), CAST_TRY, binding->semantics, err)
            : NULL;
    double bits = deviation ? bits_for(vector_double_at(deviation, 0)) : 0;
    return (bits >= LEAST_BITS && bits <= MOST_BITS) ||
           error_set(err, ERR_INVALID_DEVIATION, param_id("funcName", str_from(binding->function->name)));
}

static const Function functions[] = {
    {.name = "approx_count_distinct",
     .signature = "any -> bigint",
     .summary = "Estimates the number of different values, within about 5%.",
     .flags = FUNCTION_NEVER_FAILS | FUNCTION_NEVER_NULL,
     .aggregate = &sketch},
    {.name = "approx_count_distinct",
     .signature = "any, double -> bigint",
     .summary = "The same with a given relative standard deviation.",
     .flags = FUNCTION_NEVER_NULL,
     .bind = bind_deviation,
     .aggregate = &gathered,
     .column.hides_last_argument = true},
};
FUNCTION_FAMILY(aggregate_distinct, functions);
