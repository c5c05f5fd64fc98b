/* leaders.h: the lowest few of the coarse ranks (row_order_ranks) that a group has been offered.
 *
 * A group's leaders are an array of the ranks' complements, rising, so that zeroes stand for none. A row whose rank is
 * above them all is sure to have enough rows before it. */
#pragma once

#include "base/common.h"

/* Admitting a rank moves the others, so more would be slow. */
enum { MOST_LEADERS = 1024 };

/* The highest rank that is still wanted. */
static ALWAYS_INLINE uint64_t leaders_bar(const uint64_t *leaders) { return ~leaders[0]; }

/* `rank` is below the bar. With `only_different`, one that is there already does not count again. */
void leaders_admit(uint64_t *leaders, size_t count, uint64_t rank, bool only_different);

/* Returns whether the rank is within the bar. */
static ALWAYS_INLINE bool leaders_offer(uint64_t *leaders, size_t count, uint64_t rank, bool only_different) {
    uint64_t bar = leaders_bar(leaders);
    if (rank < bar) {
        leaders_admit(leaders, count, rank, only_different);
    }
    return rank <= bar;
}
