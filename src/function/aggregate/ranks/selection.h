/* selection.h: finding the keys of given ranks, without sorting.
 *
 * A rank counts from 0, in the order of the keys, where an item stands for as many equal keys as its weight. Items in
 * memory are searched by quickselect. More than fit are read several times over by a RankSearch. */
#pragma once

#include "base/memory/arena.h"

typedef struct WeightedKey {
    uint64_t low;
    uint64_t high;
    int64_t weight;
} WeightedKey;

static inline UInt128 weighted_key(WeightedKey item) { return (UInt128)item.high << 64 | item.low; }

typedef struct WantedRank {
    int64_t rank; /* below the sum of the weights. A search changes it */
    UInt128 *key; /* where the answer goes */
} WantedRank;

/* These two reorder both arrays. In the first, each key has a weight of 1. */
void selection_of_words(uint64_t *keys, size_t count, WantedRank *wanted, size_t wanted_count);
void selection_of_weighted(WeightedKey *items, size_t count, WantedRank *wanted, size_t wanted_count);

typedef struct RankSearch RankSearch;

/* For items whose keys are from `least` to `greatest`. It borrows `wanted`. */
MUST_USE RankSearch *rank_search_new(Arena *arena, UInt128 least, UInt128 greatest, WantedRank *wanted,
                                     size_t wanted_count, Error *err);
/* Until it is done, it takes all the items, in any order, and the pass is then ended. Few passes are needed: each
 * decides several bits of each key, and with few ranks a dozen. */
bool rank_search_is_done(const RankSearch *search);
void rank_search_take(RankSearch *search, const WeightedKey *items, size_t count);
void rank_search_end_pass(RankSearch *search);
