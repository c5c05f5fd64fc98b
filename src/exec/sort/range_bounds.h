/* range_bounds.h: rows, chosen from a sample, that cut an order into ranges of about equal size. Read-only once made.
 */
#pragma once

#include "exec/sort/row_order.h"

typedef struct RangeBounds RangeBounds;

/* At most `range_count` - 1 bounds. They borrow the sample's keys, of which there is at least one. */
MUST_USE const RangeBounds *range_bounds_choose(Arena *arena, const OrderKey *keys, size_t key_count,
                                                uint32_t sample_rows, uint32_t range_count, Error *err);

/* A row that equals some bounds may go to any range that they touch. It goes this far through them: 0 is the first. */
typedef struct TieShare {
    uint32_t part; /* below `whole` */
    uint32_t whole;
} TieShare;

/* The range of each of at most BATCH_ROWS rows. */
MUST_USE bool range_bounds_find(const RangeBounds *bounds, Arena *scratch, const OrderKey *keys, uint32_t rows,
                                TieShare share, uint32_t *numbers, Error *err);

/* Chooses about one row in `stride`, irregularly, so that no pattern in the input can skew the sample. `*skipped`
 * starts at 0 and carries over from batch to batch. */
Selection range_bounds_sample(uint32_t rows, uint64_t stride, uint64_t *skipped, uint32_t chosen[BATCH_ROWS + 1]);
