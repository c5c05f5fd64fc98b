/* rank_search.c: narrows a range of keys around each wanted rank, by a histogram of the range in each pass.
 *
 * Invariants:
 *   1. The ranges rise and do not overlap, and each has more than one key.
 *   2. A range's wanted ranks rise, and count from its least key. */
#include "function/aggregate/ranks/selection.h"

#include <stdlib.h>

enum { USUAL_BINS = 1 << 13, LEAST_BINS_PER_RANGE = 16 };

typedef struct KeyBin {
    UInt128 least;
    UInt128 greatest;
    int64_t weight;
} KeyBin;

typedef struct KeyRange {
    UInt128 least;
    UInt128 greatest;
    unsigned shift; /* from a key's distance above the least to its bin */
    WantedRank *wanted;
    size_t wanted_count;
} KeyRange;

struct RankSearch {
    KeyRange *ranges;
    KeyRange *spare;
    size_t range_count;
    KeyBin *bins;
    size_t bin_count;
    size_t bins_per_range;
};

/* A range of one key is an answer. */
static void add_range(RankSearch *search, KeyRange range) {
    if (range.least < range.greatest) {
        search->ranges[search->range_count++] = range;
        return;
    }
    for (size_t at = 0; at < range.wanted_count; at++) {
        *range.wanted[at].key = range.least;
    }
}

static void start_pass(RankSearch *search) {
    search->bins_per_range = search->bin_count / MAX(search->range_count, 1);
    for (KeyRange *range = search->ranges; range < search->ranges + search->range_count; range++) {
        while ((range->greatest - range->least) >> range->shift >= search->bins_per_range) {
            range->shift++;
        }
    }
    for (size_t at = 0; at < search->bin_count; at++) {
        search->bins[at] = (KeyBin){.least = ~(UInt128)0};
    }
}

static int compare_ranks(const void *left, const void *right) {
    const WantedRank *a = left, *b = right;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

RankSearch *rank_search_new(Arena *arena, UInt128 least, UInt128 greatest, WantedRank *wanted, size_t wanted_count,
                            Error *err) {
    ASSERT(wanted_count > 0);
    size_t bin_count = MAX((size_t)USUAL_BINS, wanted_count * LEAST_BINS_PER_RANGE);
    KeyRange *ranges = arena_try(arena, 2 * wanted_count, sizeof(KeyRange), err);
    KeyBin *bins = ranges ? arena_try(arena, bin_count, sizeof(KeyBin), err) : NULL;
    if (!bins) {
        return NULL;
    }
    RankSearch *search = ARENA_NEW(arena, RankSearch);
    *search = (RankSearch){.ranges = ranges, .spare = ranges + wanted_count, .bins = bins, .bin_count = bin_count};
    qsort(wanted, wanted_count, sizeof(*wanted), compare_ranks);
    add_range(search, (KeyRange){.least = least, .greatest = greatest, .wanted = wanted, .wanted_count = wanted_count});
    start_pass(search);
    return search;
}

bool rank_search_is_done(const RankSearch *search) { return search->range_count == 0; }

void rank_search_take(RankSearch *search, const WeightedKey *items, size_t count) {
    ASSERT(!rank_search_is_done(search));
    for (size_t at = 0; at < count; at++) {
        UInt128 key = weighted_key(items[at]);
        size_t number = 0;
        for (size_t left = search->range_count; left > 1; left -= left / 2) {
            number += key >= search->ranges[number + left / 2].least ? left / 2 : 0;
        }
        const KeyRange *range = &search->ranges[number];
        UInt128 distance = key - range->least;
        if (distance <= range->greatest - range->least) {
            KeyBin *bin = &search->bins[number * search->bins_per_range + (size_t)(distance >> range->shift)];
            bin->least = MIN(bin->least, key);
            bin->greatest = MAX(bin->greatest, key);
            bin->weight += items[at].weight;
        }
    }
}

/* Each bin in which wanted ranks fall becomes a range. */
static void narrow(RankSearch *search, KeyRange range, const KeyBin *bins) {
    WantedRank *next = range.wanted, *end = range.wanted + range.wanted_count;
    int64_t below = 0;
    for (const KeyBin *bin = bins; next < end; below += bin++->weight) {
        ASSERT(bin < bins + search->bins_per_range);
        KeyRange part = {.least = bin->least, .greatest = bin->greatest, .wanted = next};
        for (; next < end && next->rank - below < bin->weight; next++) {
            next->rank -= below;
            part.wanted_count++;
        }
        if (part.wanted_count) {
            add_range(search, part);
        }
    }
}

void rank_search_end_pass(RankSearch *search) {
    KeyRange *searched = search->ranges;
    size_t count = search->range_count;
    search->ranges = search->spare;
    search->spare = searched;
    search->range_count = 0;
    for (size_t at = 0; at < count; at++) {
        narrow(search, searched[at], search->bins + at * search->bins_per_range);
    }
    start_pass(search);
}
