/* range_index.h: what the range index offers beyond search/index.h.
 *
 * It lists the right rows in an order in which a left row's candidates are one stretch, or a few. So they can be
 * counted without being listed, and aggregated a stretch at a time. */
#pragma once

#include "exec/join/index.h"
#include "exec/join/search/index.h"

typedef struct RangeOrder {
    Selection rows;        /* a row may be listed several times, but is a candidate only once */
    bool is_rising;        /* each left row's candidates come in the order of the right rows */
    bool is_one_each;      /* no left row has more than one stretch */
    bool is_in_rank_order; /* and that begins with the pairs that the join ranks first */
} RangeOrder;

RangeOrder range_index_order(const void *index);

/* The candidates of the cursor's batch, if `is_one_each`; else a bound on them. */
uint64_t range_cursor_count(const void *self);

/* Instead of `find`: sets `found` to all stretches of the next few left rows, or with `any_will_do` to some of each
 * row's. Returns whether these are the last. */
bool range_cursor_next(void *self, bool any_will_do, Candidates *found);
