/* interval_ends.h: among rows in the order of their starts, finds those whose end is at least some word. "Start" and
 * "end" are any two values. Read-only once built.
 *
 *     starts         1  3  4  6  8
 *     ends           2  9  5  7  9
 *     running most   2  9  9  9  9      an end of at least 6: none before position 1, and all from `disorder` past it
 *
 * Where a few long intervals leave many positions in doubt, the rows are listed again in levels: in aligned blocks of
 * 64, 1,024, ... positions, each block in the order of its ends. The rows of a block that pass are then one stretch, so
 * a search takes logarithmic time however many pass or fail. */
#pragma once

#include "base/os/thread.h"
#include "exec/join/index.h"
#include "exec/join/search/range/sorted_words.h"

enum { MAX_END_LEVELS = 7, MAX_STRETCHES_OF_A_ROW = 512 };

typedef struct IntervalEnds {
    uint32_t row_count;
    SortedWords running_most; /* within each group */
    uint32_t disorder;        /* no end is below one that is more than this many positions earlier in its group */
    size_t level_count;
    /* `row_count` entries for the order of the starts, and as many again for each level. */
    const uint64_t *words;
    const uint32_t *order;
    const uint64_t *block_mosts[MAX_END_LEVELS];
} IntervalEnds;

typedef struct IntervalRows {
    const uint32_t *order; /* the rows by group and start */
    const uint64_t *ends;  /* beside them */
    const uint32_t *group_starts;
    uint32_t group_count;
} IntervalRows;

MUST_USE bool interval_ends_build(Arena *arena, IntervalRows rows, const Cancel *cancel, IntervalEnds *ends,
                                  Error *err);

/* Positions of one group. The first is where the running most reaches `least`. */
typedef struct EndSearch {
    uint32_t first, end;
    uint64_t least;
} EndSearch;

/* Adds, as candidates of `row`, the stretches of `ends->order` that hold those of the positions whose end is at least
 * `least`. There must be room for MAX_STRETCHES_OF_A_ROW. */
void interval_ends_find(const IntervalEnds *ends, EndSearch search, uint32_t row, Candidates *found);
