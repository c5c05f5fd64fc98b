/* lane_kernel.h: kernels that compute everyday rows in SIMD lanes, and defer the rest to a function for one row.
 *
 *     static inline bool halve_row(Row *row) { ... every case, with its errors and NULLs ... }
 *     static ALWAYS_INLINE bool halve_lanes(Call *call, const Vector *const *args, Vector *out) {
 *         const int64_t *numbers = args[0]->values;
 *         EACH_LANE(int64_t, out, numbers[at] >= 0 ? numbers[at] >> 1 : DEFERRED_64);
 *         return true;
 *     }
 *     LANE_KERNEL(halve)
 *
 * The lanes fill every slot, those of NULLs too, and raise nothing. They may instead return false, which defers every
 * row. A true result that happens to equal the mark of a deferred row is merely computed twice.
 *
 * At the portable level, which spark.firesteel.simd=false selects, only the row function runs. So it is the plain twin
 * with which tests compare the lanes. */
#pragma once

#include "base/os/simd.h"
#include "function/row_kernel.h"
#include "value/number/lanes.h"
#include "vector/widen.h"

typedef bool LaneFunction(Call *call, const Vector *const *args, Vector *out);

/* Runs `compute` on the deferred rows that are not NULL, in order, and zeroes the slots of those that are. */
MUST_USE bool lanes_finish(Row row, bool (*compute)(Row *row));

/* Stores `expression`, which reads the row's number as `at`, in every slot of `out`. */
#define EACH_LANE(T, out, expression)                                                                                  \
    do {                                                                                                               \
        T *restrict lane_results = (out)->values;                                                                      \
        for (size_t at = 0, lane_count = (out)->count; at < lane_count; at++) {                                        \
            lane_results[at] = (T)(expression);                                                                        \
        }                                                                                                              \
    } while (0)

/* Defines the static kernel `name` from the inline functions `name_lanes` and `name_row`. */
#define LANE_KERNEL(name) LANE_KERNEL_DEFINE(name, (LaneFunction *)NULL)
/* The same with lanes at the portable level too, for a kernel that is too common to be slow anywhere. */
#define LANE_KERNEL_AT_ALL_LEVELS(name) LANE_KERNEL_DEFINE(name, name##_plain)

/* The same from `name_row` and a LaneFunction that chooses its own level. */
#define LANE_KERNEL_OVER(name, lanes)                                                                                  \
    static bool name(Call *call, const Vector *const *args, Vector *out, Error *err) {                                 \
        Row row = {.call = call, .args = args, .out = out, .err = err};                                                \
        bool has_lanes = simd_level != SIMD_PORTABLE && lanes(call, args, out);                                        \
        return has_lanes ? lanes_finish(row, name##_row) : row_for_each(row, name##_row);                              \
    }

#define LANE_FUNCTION(target, name, level)                                                                             \
    static target bool name##_##level(Call *call, const Vector *const *args, Vector *out) {                            \
        return name##_lanes(call, args, out);                                                                          \
    }
#define LANE_KERNEL_DEFINE(name, portable)                                                                             \
    LANE_FUNCTION(UNUSED, name, plain)                                                                                 \
    LANE_FUNCTION(TARGET_AVX2, name, avx2)                                                                             \
    LANE_FUNCTION(TARGET_AVX512, name, avx512)                                                                         \
    static bool name(Call *call, const Vector *const *args, Vector *out, Error *err) {                                 \
        static LaneFunction *const levels[] = {SIMD_ENTRIES(portable, name##_plain, name##_avx2, name##_avx512)};      \
        Row row = {.call = call, .args = args, .out = out, .err = err};                                                \
        bool has_lanes = levels[simd_level] && levels[simd_level](call, args, out);                                    \
        return has_lanes ? lanes_finish(row, name##_row) : row_for_each(row, name##_row);                              \
    }

/* Whether argument `index` is a literal other than NULL, which any of its rows then gives. */
static inline bool lanes_have_literal(const Call *call, size_t index) {
    return call->constants[index] && vector_is_valid(call->constants[index], 0);
}

/* Uninitialised room for 64 bits a row. */
static inline void *lanes_room(const Call *call, const Vector *vector) {
    return arena_allocate(call->scratch, vector->count * sizeof(int64_t));
}

/* The values of any integer storage in 64 bits, with DEFERRED_64 for those that need more. */
const int64_t *lanes_integers(const Call *call, const Vector *vector);
/* Whether the first value of a vector of any integer storage fits 64 bits. If not, there is no use in
 * trying them all. */
static inline bool lanes_start_narrow(const Vector *vector) {
    const int64_t *halves = vector->values;
    return vector->type->storage != STORAGE_INT128 || halves[1] == halves[0] >> 63;
}
/* The values of a float or a double. */
const double *lanes_doubles(const Call *call, const Vector *vector);

/* For a result of any integer storage: a vector of 64 bits to fill, which lanes_store_integers then moves to `out`.
 * That defers the rows that were deferred, and those that `out` has no room for. */
Vector lanes_integer_results(const Call *call, const Vector *out);
void lanes_store_integers(const Vector *results, Vector *out);

/* The least `bits` that lane_is_within for every number. */
int lanes_bit_length(const int64_t *numbers, size_t count);
