/* exact_sums.c: a loop for each width, over one group and over many. */
#include "function/aggregate/exact_sums.h"

#include "base/os/simd.h"

enum { PREFETCH_DISTANCE = 32, CACHED_STATES = 1 << 15 };

static ALWAYS_INLINE int64_t load_narrow(const void *values, size_t row, size_t width) {
    switch (width) {
    case 1: return ((const int8_t *)values)[row];
    case 2: return ((const int16_t *)values)[row];
    case 4: return ((const int32_t *)values)[row];
    default: return ((const int64_t *)values)[row];
    }
}

static ALWAYS_INLINE void add_wrapping(WideSum *state, Int128 value, uint64_t count) {
    Int128 sum;
    if (UNLIKELY(__builtin_add_overflow(state->wrapped.sum, value, &sum))) {
        state->wraps += value < 0 ? -1 : 1;
    }
    state->wrapped.sum = sum;
    state->wrapped.count += count;
}

/* Adds the halves of each value apart, which no batch can overflow and the compiler can vectorise. */
static ALWAYS_INLINE Int128 total_narrow(const void *values, size_t rows, size_t width) {
    int64_t low = 0;
    int64_t high = 0;
    for (size_t row = 0; row < rows; row++) {
        int64_t value = load_narrow(values, row, width);
        low += width < sizeof(value) ? value : (int64_t)(uint32_t)value;
        high += width < sizeof(value) ? 0 : value >> 32;
    }
    return (Int128)high * ((int64_t)1 << 32) + low;
}

static ALWAYS_INLINE void add_narrow(ExactSum *states, const void *values, Groups groups, size_t width) {
    if (groups.count == 1) {
        states->sum += total_narrow(values, groups.rows, width);
        states->count += groups.rows;
        return;
    }
    size_t prefetching_rows = groups.count > CACHED_STATES ? groups.rows - MIN(groups.rows, PREFETCH_DISTANCE) : 0;
    for (size_t row = 0; row < groups.rows; row++) {
        if (row < prefetching_rows) {
            __builtin_prefetch(&states[groups.ids[row + PREFETCH_DISTANCE]], 1);
        }
        ExactSum *state = &states[groups.ids[row]];
        state->sum += load_narrow(values, row, width);
        state->count++;
    }
}

/* As total_narrow, in quarters. The sum of the highest ones has the wraps in its own high half. */
static ALWAYS_INLINE void add_wide_total(WideSum *state, const Int128 *values, size_t rows) {
    typedef uint64_t Words __attribute__((vector_size(32)));
    const uint64_t sign = (uint64_t)1 << 63;
    const Words signs = {0, sign, 0, sign}; /* flipping one adds 2^127, so that no value is negative */
    Words low = {0}, high = {0};
    size_t paired = rows - rows % 2;
    for (size_t row = 0; row < paired; row += 2) {
        Words words;
        memcpy(&words, values + row, sizeof(words));
        low += words & UINT32_MAX;
        high += (words ^ signs) >> 32;
    }
    int64_t top = (int64_t)(high[1] + high[3]) - (int64_t)(paired << 31);
    state->wraps += (top - (int32_t)top) >> 32;
    add_wrapping(state, (Int128)((UInt128)top << 96), paired);
    add_wrapping(state, ((Int128)(low[1] + low[3]) << 64) + ((Int128)(high[0] + high[2]) << 32) + low[0] + low[2], 0);
    if (paired < rows) {
        add_wrapping(state, values[paired], 1);
    }
}

static ALWAYS_INLINE void add_wide(WideSum *states, const Int128 *values, Groups groups) {
    if (groups.count == 1) {
        add_wide_total(states, values, groups.rows);
        return;
    }
    for (size_t row = 0; row < groups.rows; row++) {
        add_wrapping(&states[groups.ids[row]], values[row], 1);
    }
}

static ALWAYS_INLINE void add_exact_body(void *states, const Vector *vector, Groups groups) {
    switch (vector->type->width) {
    case 1: add_narrow(states, vector->values, groups, 1); break;
    case 2: add_narrow(states, vector->values, groups, 2); break;
    case 4: add_narrow(states, vector->values, groups, 4); break;
    case 8: add_narrow(states, vector->values, groups, 8); break;
    default: add_wide(states, vector->values, groups); break;
    }
}
SIMD_PROCEDURE(add_exact, (void *states, const Vector *vector, Groups groups), (states, vector, groups))

void exact_sums_add(void *states, const Vector *values, Groups groups) { add_exact(states, values, groups); }

void exact_sums_combine(UNUSED const Call *call, void *states, const void *later, Groups groups) {
    for (size_t row = 0; row < groups.rows; row++) {
        ExactSum *state = (ExactSum *)states + groups.ids[row];
        const ExactSum *other = (const ExactSum *)later + row;
        state->sum += other->sum;
        state->count += other->count;
    }
}

void exact_sums_combine_wide(UNUSED const Call *call, void *states, const void *later, Groups groups) {
    for (size_t row = 0; row < groups.rows; row++) {
        WideSum *state = (WideSum *)states + groups.ids[row];
        WideSum other = ((const WideSum *)later)[row];
        add_wrapping(state, other.wrapped.sum, other.wrapped.count);
        state->wraps += other.wraps;
    }
}
