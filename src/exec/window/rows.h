/* rows.h: the rows of some whole window partitions, sorted by the window's keys and reached by position. */
#pragma once

#include "exec/sort/external_sort.h"
#include "exec/window/boundaries.h"
#include "vector/gather.h"

typedef struct ChainedRows ChainedRows;

/* All that is known of the rows without reading them. It is read-only, and tasks may share it. */
typedef struct WindowOutline {
    uint32_t count;
    /* A bit is set at each position that begins a partition, or a run of peers, and at `count`. */
    const uint64_t *partition_starts;
    const uint64_t *peer_starts; /* NULL unless some call needs it */
    size_t heaviest_row;
} WindowOutline;

typedef struct WindowRows {
    WindowOutline outline;
    uint32_t light_rows; /* so many can be copied at once, though they may be more than a batch */
    SortedRows sorted;
    ChainedRows *chained; /* NULL if they are in `sorted` */
} WindowRows;

/* Reads and sorts a partition of the operator's parent. Every key of `window` is a column of its child, or a sort key
 * over one. The result lives in `arena`. */
MUST_USE WindowRows *window_rows_read(Operator *self, uint32_t partition, const Plan *window, Arena *arena, Error *err);
/* The same for rows that lie in order in sealed blocks, which outlive `arena`. */
WindowRows *window_rows_of_blocks(Arena *arena, const WindowOutline *outline, BlockList blocks);

/* The most rows to take at once. */
static inline uint32_t window_rows_step(const WindowRows *rows) { return MIN(rows->light_rows, (uint32_t)BATCH_ROWS); }

/* The positions that are taken next from `first` on, which is below the number of rows. */
static inline RowSet window_rows_from(const WindowRows *rows, uint32_t first) {
    return (RowSet){.first = first, .count = MIN(rows->outline.count - first, window_rows_step(rows))};
}

/* One column at some positions, at least one, in any order. The result is valid while `scratch` is. */
MUST_USE const Vector *window_rows_take(WindowRows *rows, Arena *scratch, size_t column, RowSet positions, Error *err);

/* A cleared bitmap with a bit for each of `count` positions, and one more that is set. */
MUST_USE uint64_t *window_rows_new_marks(Arena *arena, uint32_t count, Error *err);
