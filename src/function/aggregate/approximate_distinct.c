/* approximate_distinct.c: approx_count_distinct, by HyperLogLog with Spark's hash and registers.
 *
 * From 2.5 to 5 times the number of registers, Spark corrects the estimate by a measured table of its bias. Here the
 * bias is computed instead, so in that range the two estimates may differ slightly. */
#include "base/os/simd.h"
#include "function/aggregate/aggregate.h"
#include "function/cast/cast.h"
#include "function/hash/spark_hash.h"
#include "function/registry.h"

#include <math.h>

enum { DEFAULT_BITS = 9, LEAST_BITS = 4, MOST_BITS = 26, REGISTERS = 1 << DEFAULT_BITS };

/* What a value does to a sketch: the number of a register, and below that the rank that it must have at least. */
typedef uint32_t Observation;
enum { RANK_BITS = 6 };

static void observe_rows(const Vector *values, int bits, Observation *observations) {
    uint64_t hashes[BATCH_ROWS];
    for (size_t row = 0; row < values->count; row++) {
        hashes[row] = SPARK_HASH_SEED;
    }
    spark_hash_rows(SPARK_XXHASH64, values, hashes);
    for (size_t row = 0; row < values->count; row++) {
        uint64_t hash = hashes[row];
        uint32_t rank = (uint32_t)__builtin_clzll(hash << bits | (uint64_t)1 << (bits - 1)) + 1;
        observations[row] = (uint32_t)(hash >> (64 - bits)) << RANK_BITS | rank;
    }
}

static ALWAYS_INLINE void apply(uint8_t *registers, Observation observation) {
    uint8_t *own = &registers[observation >> RANK_BITS];
    uint8_t rank = observation % (1 << RANK_BITS);
    *own = MAX(*own, rank);
}

/* ---- Estimating ---- */

/* Of some registers: how many are not zero, and the sum of 2^-register over those, in units of 2^(bits - 62). */
typedef struct Census {
    uint64_t filled;
    uint64_t sum;
} Census;

static ALWAYS_INLINE void census_add(Census *census, uint8_t rank, int bits) {
    census->filled += rank != 0;
    census->sum += (uint64_t)(rank != 0) << (62 - bits) >> rank;
}

static ALWAYS_INLINE Census take_census_body(const uint8_t *registers, int bits) {
    Census census = {0};
    for (size_t at = 0; at < (size_t)1 << bits; at++) {
        census_add(&census, registers[at], bits);
    }
    return census;
}
SIMD_WIDE_FUNCTION(Census, take_census, (const uint8_t *registers, int bits), (registers, bits))

/* The values for each register at which 2^-register is expected to be `mean`, by bisection. */
static double load_of(double mean) {
    double low = 0, high = 8;
    for (int step = 0; step < 24; step++) {
        double load = (low + high) / 2, expected = 0;
        double share = 1;
        for (int rank = 0; rank < 20; rank++) {
            expected += exp(-load * share) * share / 2;
            share /= 2;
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

static int64_t estimate(Census census, int bits) {
    double count = ldexp(1, bits), empty = count - (double)census.filled;
    double sum = empty + ldexp((double)census.sum, bits - 62);
    double alpha = bias_correction(bits);
    double raw = alpha * count * count / sum;
    if (empty > 0 && raw <= 2.5 * count) {
        return llround(count * log(count / empty));
    }
    return llround(raw < 5 * count && bits < 19 ? count * load_of(sum / count) * alpha / 0.7213 : raw);
}

/* ---- At the default precision a state is its registers, so that a window can combine those of its frames ---- */

static bool sketch_update(UNUSED Call *call, void *states, const Vector *const *args, Groups groups,
                          UNUSED Error *err) {
    Observation observations[BATCH_ROWS];
    observe_rows(args[0], DEFAULT_BITS, observations);
    for (size_t row = 0; row < groups.rows; row++) {
        apply((uint8_t *)states + (size_t)groups.ids[row] * REGISTERS, observations[row]);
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
        ((int64_t *)out->values)[row] =
            estimate(take_census((const uint8_t *)states + (first + row) * REGISTERS, DEFAULT_BITS), DEFAULT_BITS);
    }
    return true;
}

/* ---- At any other, a group lists its observations until its registers would take less room ---- */

typedef struct GrowingSketch {
    Observation *observations;
    uint8_t *registers; /* NULL until then */
    uint32_t count;
    uint32_t capacity;
    int64_t bits; /* 0 until it has a row */
} GrowingSketch;

static double bits_for(double deviation) { return ceil(2 * log(1.106 / deviation) / log(2)); }

static bool grow(Arena *arena, GrowingSketch *sketch, Error *err) {
    enum { FIRST_CAPACITY = 4 };
    size_t capacity = MAX(2 * (size_t)sketch->capacity, FIRST_CAPACITY), registers = (size_t)1 << sketch->bits;
    void *room = arena_try(arena, MIN(capacity * sizeof(Observation), registers), 1, err);
    if (!room) {
        return false;
    }
    if (capacity * sizeof(Observation) >= registers) {
        sketch->registers = memset(room, 0, registers);
    }
    for (size_t at = 0; at < sketch->count; at++) {
        if (sketch->registers) {
            apply(sketch->registers, sketch->observations[at]);
        } else {
            ((Observation *)room)[at] = sketch->observations[at];
        }
    }
    sketch->observations = room;
    sketch->capacity = (uint32_t)capacity;
    return true;
}

static ALWAYS_INLINE bool add_observation(Arena *arena, GrowingSketch *sketch, int64_t bits, Observation observation,
                                          Error *err) {
    sketch->bits = bits;
    if (!sketch->registers && sketch->count == sketch->capacity && !grow(arena, sketch, err)) {
        return false;
    }
    if (sketch->registers) {
        apply(sketch->registers, observation);
    } else {
        sketch->observations[sketch->count++] = observation;
    }
    return true;
}

static bool growing_update(Call *call, void *states, const Vector *const *args, Groups groups, Error *err) {
    int bits = (int)bits_for(vector_double_at(args[1], 0));
    Observation observations[BATCH_ROWS];
    observe_rows(args[0], bits, observations);
    for (size_t row = 0; row < groups.rows; row++) {
        if (!add_observation(call->arena, (GrowingSketch *)states + groups.ids[row], bits, observations[row], err)) {
            return false;
        }
    }
    return true;
}

/* `registers` are all zero before the call, and again after it. */
static Census census_of_list(const GrowingSketch *sketch, uint8_t *registers) {
    Census census = {0};
    for (size_t at = 0; at < sketch->count; at++) {
        apply(registers, sketch->observations[at]);
    }
    for (size_t at = 0; at < sketch->count; at++) {
        uint8_t *own = &registers[sketch->observations[at] >> RANK_BITS];
        census_add(&census, *own, (int)sketch->bits);
        *own = 0;
    }
    return census;
}

/* call->state has the registers for census_of_list. */
static bool growing_finish(Call *call, const void *states, uint32_t first, Vector *out, Error *err) {
    for (size_t row = 0; row < out->count; row++) {
        const GrowingSketch *sketch = (const GrowingSketch *)states + first + row;
        int bits = (int)sketch->bits;
        if (bits && !sketch->registers && !call->state) {
            call->state = arena_try(call->arena, (size_t)1 << bits, 1, err);
            if (!call->state) {
                return false;
            }
            memset(call->state, 0, (size_t)1 << bits);
        }
        Census census = sketch->registers ? take_census(sketch->registers, bits) : census_of_list(sketch, call->state);
        ((int64_t *)out->values)[row] = bits ? estimate(census, bits) : 0;
    }
    return true;
}

/* Such a state travels as observations that would make it again, and its precision. */
static const Type *packed_type(Arena *arena) {
    FieldList fields = {0};
    list_push(arena, &fields,
              (Field){.name = STR("observations"), .type = type_array(arena, type_of(TYPE_INT), false)});
    list_push(arena, &fields, (Field){.name = STR("bits"), .type = type_of(TYPE_TINYINT)});
    return type_struct(arena, fields);
}

/* Returns how many there are, and writes them unless `out` is NULL. */
static uint32_t list_observations(const GrowingSketch *sketch, Observation *out) {
    if (!sketch->registers) {
        for (size_t at = 0; out && at < sketch->count; at++) {
            out[at] = sketch->observations[at];
        }
        return sketch->count;
    }
    uint32_t count = 0;
    for (uint32_t at = 0; at < (uint32_t)1 << sketch->bits; at++) {
        if (out && sketch->registers[at]) {
            out[count] = at << RANK_BITS | sketch->registers[at];
        }
        count += sketch->registers[at] != 0;
    }
    return count;
}

static const Vector *growing_pack(Call *call, const void *states, uint32_t first, uint32_t count, Error *err) {
    const GrowingSketch *sketches = (const GrowingSketch *)states + first;
    Vector *packed = vector_new(call->scratch, packed_type(call->scratch), count);
    Vector *lists = vector_new(call->scratch, type_child(packed->type, 0), count);
    Vector *bits = vector_new(call->scratch, type_of(TYPE_TINYINT), count);
    Vector *items = vector_new(call->scratch, type_of(TYPE_INT), 0);
    ListEntry *entries = lists->values;
    for (size_t row = 0; row < count; row++) {
        entries[row] = (ListEntry){.offset = items->count, .size = list_observations(&sketches[row], NULL)};
        items->count += entries[row].size;
        vector_set_integer(bits, row, sketches[row].bits);
    }
    items->values = arena_try(call->scratch, items->count, sizeof(Observation), err);
    for (size_t row = 0; items->values && row < count; row++) {
        list_observations(&sketches[row], (Observation *)items->values + entries[row].offset);
    }
    lists->children[0] = items;
    packed->children[0] = lists;
    packed->children[1] = bits;
    return items->values ? packed : NULL;
}

static bool growing_merge(Call *call, void *states, const Vector *packed, Groups groups, Error *err) {
    const Observation *observations = packed->children[0]->children[0]->values;
    for (size_t row = 0; row < groups.rows; row++) {
        ListEntry list = VECTOR_AT(ListEntry, packed->children[0], row);
        int64_t bits = VECTOR_AT(uint8_t, packed->children[1], row);
        for (size_t at = list.offset; at < list.offset + list.size; at++) {
            if (!add_observation(call->arena, (GrowingSketch *)states + groups.ids[row], bits, observations[at], err)) {
                return false;
            }
        }
    }
    return true;
}

static const Aggregate sketch = {.state_size = REGISTERS,
                                 .ignores_repeats = true,
                                 .update = sketch_update,
                                 .combine = sketch_combine,
                                 .finish = sketch_finish};
static const StatePacking growing_packing = {.type = packed_type, .pack = growing_pack, .merge = growing_merge};
static const Aggregate growing = {.state_size = sizeof(GrowingSketch),
                                  .ignores_repeats = true,
                                  .update = growing_update,
                                  .packing = &growing_packing,
                                  .finish = growing_finish};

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
     .aggregate = &growing,
     .column.hides_last_argument = true},
};
FUNCTION_FAMILY(aggregate_distinct, functions);
