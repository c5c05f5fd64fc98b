/* Compares rows with the bound: all by their ranks, and those that tie with it key by key. */
#include "exec/scan/row_bound.h"

#include "base/os/simd.h"
#include "vector/compare.h"
#include "vector/mask.h"

enum { POSITION_BITS = 32 };

void row_bound_start_partition(RowBound *bound, uint32_t partition) {
    bound->next_place = (uint64_t)partition << POSITION_BITS;
}

void row_bound_share(const RowBound *bound, uint64_t rank) {
    uint_fast64_t known = bound->shared ? atomic_load_explicit(bound->shared, memory_order_relaxed) : UINT64_MAX;
    while (known < ~rank && !atomic_compare_exchange_weak(bound->shared, &known, ~rank)) {
    }
}

void row_bound_set(RowBound *bound, Arena *arena, const OrderKey *keys, uint32_t row, uint64_t place) {
    bound->last_keys = ARENA_ARRAY(arena, const Vector *, bound->key_count);
    for (size_t key = 0; key < bound->key_count; key++) {
        bound->last_keys[key] = vector_copy(arena, vector_slice(arena, keys[key].values, row, 1));
    }
    row_order_ranks(keys, (Selection){.rows = &row, .count = 1}, &bound->last_rank);
    bound->last_place = place;
    row_bound_share(bound, bound->last_rank);
}

uint64_t row_bound_rank(const RowBound *bound) {
    uint64_t own = bound->last_keys ? bound->last_rank : UINT64_MAX;
    uint64_t shared = bound->shared ? ~atomic_load_explicit(bound->shared, memory_order_relaxed) : UINT64_MAX;
    return MIN(own, shared);
}

/* Returns whether any rank equals `bar`. */
static ALWAYS_INLINE bool compare_ranks_body(const uint64_t *ranks, size_t count, uint64_t bar,
                                             uint8_t *restrict passes) {
    uint8_t ties = 0;
    for (size_t row = 0; row < count; row++) {
        passes[row] = ranks[row] <= bar;
        ties |= ranks[row] == bar;
    }
    return ties;
}
SIMD_FUNCTION(bool, compare_ranks, (const uint64_t *ranks, size_t count, uint64_t bar, uint8_t *restrict passes),
              (ranks, count, bar, passes))

/* Of the `tied` rows, clears `passes` for those that the key puts after `last`, and leaves in `tied` those that it
 * does not tell from it. Returns how many those are. */
static uint32_t compare_key(const OrderKey *key, const Vector *last, uint32_t *tied, uint32_t count, uint8_t *passes) {
    uint64_t ranks[BATCH_ROWS], bar;
    OrderKey last_key = {.values = last, .descending = key->descending, .nulls_first = key->nulls_first};
    row_order_ranks(&last_key, (Selection){.count = 1}, &bar);
    row_order_ranks(key, (Selection){.rows = tied, .count = count}, ranks);
    uint32_t close = 0;
    for (size_t at = 0; at < count; at++) {
        passes[tied[at]] = ranks[at] <= bar;
        tied[close] = tied[at];
        close += ranks[at] == bar;
    }
    uint32_t zeroes[BATCH_ROWS], equal_count = 0;
    uint8_t equal[BATCH_ROWS];
    vector_match(key->values, tied, last, memset(zeroes, 0, close * sizeof(*zeroes)), close, memset(equal, 1, close));
    for (size_t at = 0; at < close; at++) {
        uint32_t row = tied[at];
        if (equal[at]) {
            tied[equal_count++] = row;
        } else {
            bool one_is_null = !vector_is_valid(key->values, row) || !vector_is_valid(last, 0);
            passes[row] = order_key_direct(key, one_is_null, vector_compare_rows(key->values, row, last, 0)) < 0;
        }
    }
    return equal_count;
}

static void break_ties(const RowBound *bound, const OrderKey *keys, size_t key_count, const uint64_t *ranks,
                       uint32_t count, uint8_t *passes) {
    uint32_t tied[BATCH_ROWS], left = 0;
    for (uint32_t row = 0; row < count; row++) {
        tied[left] = row;
        left += ranks[row] == bound->last_rank;
    }
    for (size_t key = 0; key < key_count && left > 0; key++) {
        left = compare_key(&keys[key], bound->last_keys[key], tied, left, passes);
    }
    bool ties_lose = key_count == bound->key_count && bound->next_place > bound->last_place;
    for (size_t at = 0; ties_lose && at < left; at++) {
        passes[tied[at]] = false;
    }
}

uint32_t row_bound_select(const RowBound *bound, const OrderKey *keys, size_t key_count, uint32_t count,
                          uint32_t *rows) {
    uint64_t ranks[BATCH_ROWS], mask[BATCH_ROWS / 64], bar = row_bound_rank(bound);
    uint8_t passes[BATCH_ROWS];
    row_order_ranks(keys, (Selection){.count = count}, ranks);
    if (compare_ranks(ranks, count, bar, passes) && bound->last_keys && bar == bound->last_rank) {
        break_ties(bound, keys, key_count, ranks, count, passes);
    }
    mask_from_bytes(mask, passes, count);
    return mask_to_rows(mask, bitmap_words(count), 0, rows);
}
