/* quickselect.c: several ranks at once, by partitioning with no branch on the keys. */
#include "function/aggregate/ranks/selection.h"

#include "base/hash.h"

/* The items, and the ranks that fall among them, which count from the first. */
typedef struct Part {
    void *items;
    size_t count;
    WantedRank *wanted;
    size_t wanted_count;
} Part;

typedef struct Share {
    size_t count;
    int64_t weight;
} Share;

static ALWAYS_INLINE UInt128 key_at(const void *items, size_t at, bool is_weighted) {
    return is_weighted ? weighted_key(((const WeightedKey *)items)[at]) : ((const uint64_t *)items)[at];
}

/* The median of three, at places that no order of the input favours. */
static ALWAYS_INLINE UInt128 choose_pivot(Part part, uint64_t round, bool is_weighted) {
    uint64_t random = hash_combine(round, part.count);
    UInt128 a = key_at(part.items, (size_t)((UInt128)random * part.count >> 64), is_weighted);
    UInt128 b = key_at(part.items, (size_t)((UInt128)(random << 21) * part.count >> 64), is_weighted);
    UInt128 c = key_at(part.items, (size_t)((UInt128)(random << 42) * part.count >> 64), is_weighted);
    UInt128 low = MIN(a, b), high = MAX(a, b);
    high = MIN(high, c);
    return MAX(low, high);
}

/* Moves the items whose keys are at most `bound` to the front. */
static ALWAYS_INLINE Share partition(Part part, UInt128 bound, bool is_weighted) {
    Share front = {0};
    for (size_t at = 0; !is_weighted && at < part.count; at++) {
        uint64_t *keys = part.items, key = keys[at];
        keys[at] = keys[front.count];
        keys[front.count] = key;
        front.count += key <= (uint64_t)bound;
    }
    for (size_t at = 0; is_weighted && at < part.count; at++) {
        WeightedKey *items = part.items, item = items[at];
        bool moves = weighted_key(item) <= bound;
        items[at] = items[front.count];
        items[front.count] = item;
        front.count += moves;
        front.weight += item.weight & -(int64_t)moves;
    }
    front.weight = is_weighted ? front.weight : (int64_t)front.count;
    return front;
}

/* Takes the front off `part`, with the ranks that fall in it. */
static ALWAYS_INLINE Part cut_front(Part *part, Share share, bool is_weighted) {
    Part front = {.items = part->items, .count = share.count, .wanted = part->wanted};
    for (size_t at = 0; at < part->wanted_count; at++) {
        WantedRank wanted = part->wanted[at];
        if (wanted.rank < share.weight) {
            part->wanted[at] = part->wanted[front.wanted_count];
            part->wanted[front.wanted_count++] = wanted;
        } else {
            part->wanted[at].rank -= share.weight;
        }
    }
    *part = (Part){.items = (char *)part->items + share.count * (is_weighted ? sizeof(WeightedKey) : sizeof(uint64_t)),
                   .count = part->count - share.count,
                   .wanted = part->wanted + front.wanted_count,
                   .wanted_count = part->wanted_count - front.wanted_count};
    return front;
}

/* It calls `recurse` for the smaller part, which keeps the stack shallow. */
static ALWAYS_INLINE void select_ranks(Part part, void (*recurse)(Part), bool is_weighted) {
    for (uint64_t round = 0; part.wanted_count; round++) {
        UInt128 pivot = choose_pivot(part, round, is_weighted);
        Share below = pivot && part.count > 1 ? partition(part, pivot - 1, is_weighted) : (Share){0};
        if (below.count == 0) {
            /* The pivot is the least key. Setting its equals aside is what ends a search. */
            Part equal = cut_front(&part, partition(part, pivot, is_weighted), is_weighted);
            for (size_t at = 0; at < equal.wanted_count; at++) {
                *equal.wanted[at].key = pivot;
            }
            continue;
        }
        Part front = cut_front(&part, below, is_weighted);
        Part smaller = front.count < part.count ? front : part;
        part = front.count < part.count ? part : front;
        if (!part.wanted_count) {
            part = smaller;
        } else if (smaller.wanted_count) {
            recurse(smaller);
        }
    }
}

static void select_among_words(Part part) { select_ranks(part, select_among_words, false); }
static void select_among_weighted(Part part) { select_ranks(part, select_among_weighted, true); }

void selection_of_words(uint64_t *keys, size_t count, WantedRank *wanted, size_t wanted_count) {
    select_among_words((Part){.items = keys, .count = count, .wanted = wanted, .wanted_count = wanted_count});
}

void selection_of_weighted(WeightedKey *items, size_t count, WantedRank *wanted, size_t wanted_count) {
    select_among_weighted((Part){.items = items, .count = count, .wanted = wanted, .wanted_count = wanted_count});
}
