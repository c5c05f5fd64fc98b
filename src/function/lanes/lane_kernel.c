/* lane_kernel.c: finding the deferred rows, and moving numbers between their storage and lanes of 64 bits. */
#include "function/lanes/lane_kernel.h"

enum { STRETCH_ROWS = 256 };

static ALWAYS_INLINE bool is_deferred(const void *values, size_t row, size_t width) {
    switch (width) {
    case 1: return ((const int8_t *)values)[row] == INT8_MIN;
    case 2: return ((const int16_t *)values)[row] == INT16_MIN;
    case 4: return ((const int32_t *)values)[row] == DEFERRED_32;
    case 8: return ((const int64_t *)values)[row] == DEFERRED_64;
    default: return ((const int64_t *)values)[2 * row + 1] == DEFERRED_64;
    }
}

/* A deferred slot holds the least number of its width. */
#define HAS_LEAST(T, least, count)                                                                                     \
    {                                                                                                                  \
        T found = 0;                                                                                                   \
        for (size_t at = 0; at < (count); at++) {                                                                      \
            found |= ((const T *)values)[at] == (least) ? -1 : 0;                                                      \
        }                                                                                                              \
        return found;                                                                                                  \
    }

/* The low half of a wide value may cause a false alarm. */
static ALWAYS_INLINE bool may_have_deferred_body(const void *values, size_t rows, size_t width) {
    switch (width) {
    case 1: HAS_LEAST(int8_t, INT8_MIN, rows)
    case 2: HAS_LEAST(int16_t, INT16_MIN, rows)
    case 4: HAS_LEAST(int32_t, DEFERRED_32, rows)
    default: HAS_LEAST(int64_t, DEFERRED_64, rows * (width / sizeof(int64_t)))
    }
}
SIMD_WIDE_FUNCTION(bool, may_have_deferred, (const void *values, size_t rows, size_t width), (values, rows, width))

static ALWAYS_INLINE size_t list_deferred(void *values, size_t rows, size_t width, uint16_t *found) {
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        found[count] = (uint16_t)row;
        count += is_deferred(values, row, width);
    }
    for (size_t at = 0; at < count; at++) {
        memset((char *)values + found[at] * width, 0, width);
    }
    return count;
}

/* Lists the deferred rows in `found`, and zeroes their slots. */
static size_t take_deferred(void *values, size_t rows, size_t width, uint16_t *found) {
    if (!may_have_deferred(values, rows, width)) {
        return 0;
    }
    switch (width) {
    case 1: return list_deferred(values, rows, 1, found);
    case 2: return list_deferred(values, rows, 2, found);
    case 4: return list_deferred(values, rows, 4, found);
    case 8: return list_deferred(values, rows, 8, found);
    default: return list_deferred(values, rows, sizeof(Int128), found);
    }
}

bool lanes_finish(Row row, bool (*compute)(Row *row)) {
    Vector *out = row.out;
    size_t width = out->type->width;
    if (!may_have_deferred(out->values, out->count, width)) {
        return true;
    }
    for (size_t first = 0; first < out->count; first += STRETCH_ROWS) {
        uint16_t found[STRETCH_ROWS];
        size_t rows = MIN(STRETCH_ROWS, out->count - first);
        size_t count = take_deferred((char *)out->values + first * width, rows, width, found);
        for (size_t at = 0; at < count; at++) {
            row.at = first + found[at];
            if (vector_is_valid(out, row.at) && !compute(&row)) {
                return false;
            }
        }
    }
    return true;
}

static ALWAYS_INLINE void load_integers_body(const Vector *vector, int64_t *restrict room) {
    if (vector->type->storage != STORAGE_INT128) {
        integers_widen(vector, room);
        return;
    }
    const int64_t *halves = vector->values;
    for (size_t row = 0, count = vector->count; row < count; row++) {
        int64_t low = halves[2 * row], high = halves[2 * row + 1];
        room[row] = high == low >> 63 ? low : DEFERRED_64;
    }
}
SIMD_WIDE_PROCEDURE(load_integers, (const Vector *vector, int64_t *room), (vector, room))

const int64_t *lanes_integers(const Call *call, const Vector *vector) {
    if (vector->type->storage == STORAGE_INT64) {
        return vector->values;
    }
    int64_t *room = lanes_room(call, vector);
    load_integers(vector, room);
    return room;
}

const double *lanes_doubles(const Call *call, const Vector *vector) {
    if (vector->type->storage == STORAGE_DOUBLE) {
        return vector->values;
    }
    const float *floats = vector->values;
    Vector doubles = {.count = vector->count, .values = lanes_room(call, vector)};
    EACH_LANE(double, &doubles, floats[at]);
    return doubles.values;
}

Vector lanes_integer_results(const Call *call, const Vector *out) {
    return (Vector){.count = out->count,
                    .values = out->type->storage == STORAGE_INT64 ? out->values : lanes_room(call, out)};
}

static ALWAYS_INLINE void store_halves(const int64_t *numbers, int64_t *restrict halves, size_t count) {
    for (size_t row = 0; row < count; row++) {
        int64_t number = numbers[row];
        halves[2 * row] = number;
        halves[2 * row + 1] = number == DEFERRED_64 ? DEFERRED_64 : number >> 63;
    }
}

static ALWAYS_INLINE void store_integers_body(const int64_t *numbers, Vector *out) {
    switch (out->type->width) {
    case 1: EACH_LANE(int8_t, out, lane_is_within(numbers[at], 7) ? numbers[at] : INT8_MIN); break;
    case 2: EACH_LANE(int16_t, out, lane_is_within(numbers[at], 15) ? numbers[at] : INT16_MIN); break;
    case 4: EACH_LANE(int32_t, out, lane_is_within(numbers[at], 31) ? numbers[at] : DEFERRED_32); break;
    case 8: break;
    default: store_halves(numbers, out->values, out->count);
    }
}
SIMD_WIDE_PROCEDURE(store_integers, (const int64_t *numbers, Vector *out), (numbers, out))

void lanes_store_integers(const Vector *results, Vector *out) { store_integers(results->values, out); }

static ALWAYS_INLINE uint64_t significant_bits_body(const int64_t *numbers, size_t count) {
    uint64_t bits = 0;
    for (size_t at = 0; at < count; at++) {
        bits |= lane_significant(numbers[at]);
    }
    return bits;
}
SIMD_WIDE_FUNCTION(uint64_t, significant_bits, (const int64_t *numbers, size_t count), (numbers, count))

int lanes_bit_length(const int64_t *numbers, size_t count) { return lane_bit_length(significant_bits(numbers, count)); }
