/* range_bounds.c: a search by rank, which compares whole keys only where ranks tie. */
#include "exec/sort/range_bounds.h"

#include "base/hash.h"
#include "vector/compare.h"

bool range_bounds_choose(Arena *arena, const OrderKey *keys, size_t key_count, uint32_t sample_rows,
                         uint32_t range_count, RangeBounds *bounds, Error *err) {
    ASSERT(key_count > 0 && range_count > 0);
    const uint32_t *order = row_order_sort(arena, keys, key_count, sample_rows, NULL, err);
    if (!order) {
        return false;
    }
    uint32_t count = MIN(range_count - 1, sample_rows);
    *bounds = (RangeBounds){.keys = keys,
                            .key_count = key_count,
                            .count = count,
                            .rows = ARENA_ARRAY(arena, uint32_t, count),
                            .ranks = ARENA_ARRAY(arena, uint64_t, count + 1)};
    for (uint32_t at = 0; at < count; at++) {
        bounds->rows[at] = order[((uint64_t)(at + 1) * sample_rows - 1) / (count + 1)];
    }
    row_order_ranks(keys, (Selection){.rows = bounds->rows, .count = count}, bounds->ranks);
    return true;
}

static int compare_with_bound(const RangeBounds *bounds, const OrderKey *keys, uint32_t row, uint32_t bound) {
    for (size_t at = 0; at < bounds->key_count; at++) {
        const Vector *a = keys[at].values, *b = bounds->keys[at].values;
        int order = vector_compare_rows(a, row, b, bounds->rows[bound]);
        if (order) {
            bool has_null = !vector_is_valid(a, row) || !vector_is_valid(b, bounds->rows[bound]);
            return order_key_direct(&keys[at], has_null, order);
        }
    }
    return 0;
}

static ALWAYS_INLINE uint32_t count_lower_ranks(const RangeBounds *bounds, uint64_t rank) {
    uint32_t first = 0;
    for (uint32_t count = bounds->count + 1; count > 1; count -= count / 2) {
        first += bounds->ranks[first + count / 2 - 1] < rank ? count / 2 : 0;
    }
    return first;
}

static uint32_t find_among_ties(const RangeBounds *bounds, const OrderKey *keys, uint32_t row, uint32_t low) {
    uint64_t rank = bounds->ranks[low];
    uint32_t high = rank == UINT64_MAX ? bounds->count : count_lower_ranks(bounds, rank + 1);

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        int order = compare_with_bound(bounds, keys, row, middle);
        low = order > 0 ? middle + 1 : low;
        high = order > 0 ? high : middle;
    }
    return low;
}

void range_bounds_find(const RangeBounds *bounds, const OrderKey *keys, uint32_t rows, uint32_t *numbers) {
    ASSERT(rows <= BATCH_ROWS);
    uint64_t ranks[BATCH_ROWS];
    row_order_ranks(keys, (Selection){.count = rows}, ranks);
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t lower = count_lower_ranks(bounds, ranks[row]);
        bool ties = lower < bounds->count && bounds->ranks[lower] == ranks[row];
        numbers[row] = ties ? find_among_ties(bounds, keys, row, lower) : lower;
    }
}

Selection range_bounds_sample(uint32_t rows, uint64_t stride, uint64_t *skipped, uint32_t chosen[BATCH_ROWS + 1]) {
    ASSERT(rows <= BATCH_ROWS && stride > 0);
    uint32_t count = 0;
    uint64_t start = *skipped, end = start + rows;
    for (uint64_t run = start / stride; run * stride < end; run++) {
        uint64_t position = run * stride + (run ? (hash_integer(run) >> 20) % stride : 0);
        chosen[count] = (uint32_t)(position - start);
        count += position >= start && position < end;
    }
    *skipped = end;
    return (Selection){.rows = chosen, .count = count};
}
