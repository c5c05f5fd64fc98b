/* row_bound.h: the last row that can still be among the first N of an order, as far as one task knows.
 *
 * The sink of a top-N keeps it, and the scans in the same task read it through Task.row_bound. The stage's tasks share
 * a coarse rank (row_order_ranks) of its first key. Rows that tie are in the order of their places in the input. */
#pragma once

#include "exec/sort/row_order.h"

typedef struct RowBound {
    size_t key_count;
    uint32_t wanted;          /* N */
    const Vector **last_keys; /* single values; NULL until the task has met N rows */
    uint64_t last_rank;
    uint64_t last_place;
    uint64_t next_place;          /* the rows to come have at least this one */
    atomic_uint_fast64_t *shared; /* the complement of the lowest rank that any task has found; may be NULL */
} RowBound;

/* The rows to come are those of this partition of the input. */
void row_bound_start_partition(RowBound *bound, uint32_t partition);
/* No row after row `row` of `keys` is wanted. Its values are copied to `arena`. */
void row_bound_set(RowBound *bound, Arena *arena, const OrderKey *keys, uint32_t row, uint64_t place);
/* Tells all tasks that N rows have at most this rank. */
void row_bound_share(const RowBound *bound, uint64_t rank);
/* No row with a higher rank is wanted. */
uint64_t row_bound_rank(const RowBound *bound);

/* Writes those of `count` rows that may be wanted to `rows`, rising, and returns how many. It is given the first
 * `key_count` keys, at least one. `rows` has room for BATCH_ROWS. */
uint32_t row_bound_select(const RowBound *bound, const OrderKey *keys, size_t key_count, uint32_t count,
                          uint32_t *rows);
