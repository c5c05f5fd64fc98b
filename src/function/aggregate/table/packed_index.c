/* packed_index.c: an array by key, and a table with linear probing. */
#include "function/aggregate/table/packed_index.h"

#include "base/os/simd.h"
#include "function/aggregate/table/small_map.h"

enum { SLOTS_PER_KEY = 2, CACHED_BYTES = 1 << 19, ROWS_PER_RARE_MISS = 32, SAMPLED_ROWS = 128 };
/* While the slots stay in the cache, a collision costs more than an empty slot. */
enum { SPARSE_SLOTS_PER_KEY = 4, MOST_SPARSE_SLOTS = 1 << 17 };

/* In both indexes a slot holds its group plus one, or 0. */
typedef struct __attribute__((packed, aligned(4))) PackedSlot {
    uint64_t key;
    uint32_t number;
} PackedSlot;

static bool start(PackedIndex *index, unsigned bits, bool is_direct, Error *err) {
    size_t size = (is_direct ? sizeof(uint32_t) : sizeof(PackedSlot)) << bits;
    if (size > index->slots.capacity) {
        growable_release(&index->slots); /* growing would copy it */
    }
    index->slots.size = 0;
    index->bits = bits;
    index->is_direct = is_direct;
    index->misses_often = true;
    return growable_zero_to(&index->slots, size, err);
}

bool packed_index_start_direct(PackedIndex *index, unsigned key_bits, Error *err) {
    return start(index, key_bits, true, err);
}

bool packed_index_start_hashed(PackedIndex *index, size_t keys, Error *err) {
    size_t sparse = MIN(keys * SPARSE_SLOTS_PER_KEY, MOST_SPARSE_SLOTS);
    size_t slots = next_power_of_two(MAX((keys + keys / 4) * SLOTS_PER_KEY, sparse));
    return start(index, (unsigned)__builtin_ctzll(slots), false, err);
}

bool packed_index_has_room(const PackedIndex *index, size_t keys) {
    return index->is_direct || keys * SLOTS_PER_KEY <= (size_t)1 << index->bits;
}

/* Whether every key had a group already. */
static ALWAYS_INLINE bool direct_look_up_body(PackedIndex *index, KeyMatches *matches, size_t rows) {
    const uint32_t *slots = index->slots.data;
    const uint64_t *packed = index->keys;
    uint32_t *restrict ids = matches->ids;
    uint32_t all = 0;
    uint64_t map;
    bool is_small = small_map_make(slots, (size_t)1 << index->bits, &map);
    for (size_t row = 0; is_small && row < rows; row++) {
        all |= ids[row] = small_map_at(map, packed[row]) - 1;
    }
#pragma GCC unroll 4
    for (size_t row = is_small ? rows : 0; row < rows; row++) {
        all |= ids[row] = slots[packed[row]] - 1;
    }
    return all != UINT32_MAX;
}
SIMD_WIDE_FUNCTION(bool, direct_look_up, (PackedIndex * index, KeyMatches *matches, size_t rows),
                   (index, matches, rows))

/* It has no branch, because in sorted input no predictor can tell where the runs of equal keys end. */
static void direct_insert(PackedIndex *index, KeyMatches *matches, uint32_t rows, uint32_t known) {
    uint32_t *slots = index->slots.data;
    uint32_t added = 0;
    for (uint32_t row = 0; row < rows; row++) {
        __builtin_prefetch(&slots[index->keys[row + PACKED_INDEX_LOOKAHEAD]]);
        uint32_t *slot = &slots[index->keys[row]];
        uint32_t is_new = *slot == 0;
        matches->new_rows[added] = row;
        added += is_new;
        *slot |= (known + added) & -is_new;
        matches->ids[row] = *slot - 1;
    }
    matches->new_count = added;
}

/* After a look-up that most rows passed. */
static void direct_insert_missing(PackedIndex *index, KeyMatches *matches, uint32_t rows, uint32_t known) {
    enum { STRIDE = 16 };
    uint32_t *slots = index->slots.data;
    for (uint32_t first = 0; first < rows; first += STRIDE) {
        uint32_t all = 0;
        for (size_t step = 0; step < STRIDE; step++) { /* it may read ids past the batch, which only cost time */
            all |= matches->ids[first + step];
        }
        for (uint32_t row = first; all == UINT32_MAX && row < MIN(first + STRIDE, rows); row++) {
            uint32_t *slot = &slots[index->keys[row]];
            if (*slot == 0) {
                matches->new_rows[matches->new_count++] = row;
                *slot = known + matches->new_count;
            }
            matches->ids[row] = *slot - 1;
        }
    }
}

static void direct_find(PackedIndex *index, KeyMatches *matches, uint32_t rows, uint32_t known) {
    matches->new_count = 0;
    /* If many rows of the last batch had new keys, this one's probably do too, and a look-up would be wasted. */
    if (index->misses_often) {
        direct_insert(index, matches, rows, known);
    } else if (!direct_look_up(index, matches, rows)) {
        direct_insert_missing(index, matches, rows, known);
    }
    /* In an empty table every row misses, however few the keys are. In any other, the last rows are sample enough. */
    uint32_t missed = known ? 0 : matches->new_count;
    uint32_t sampled = known ? MIN(rows, (uint32_t)SAMPLED_ROWS) : rows;
    for (size_t row = rows - sampled; known && matches->new_count && row < rows; row++) {
        missed += matches->ids[row] >= known;
    }
    index->misses_often = missed > sampled / ROWS_PER_RARE_MISS;
}

/* The slot at which the search for a key starts: a multiplicative hash, whose high bits are the well mixed ones. */
static ALWAYS_INLINE size_t home_of(uint64_t key, unsigned bits) {
    return (key ^ key >> 29) * 0x9fb21c651e98df25U >> (64 - bits);
}

static ALWAYS_INLINE void hashed_insert(PackedIndex *index, KeyMatches *matches, uint32_t rows, uint32_t known,
                                        bool prefetches) {
    PackedSlot *slots = index->slots.data;
    unsigned bits = index->bits;
    size_t mask = ((size_t)1 << bits) - 1;
    uint32_t added = 0;
    for (uint32_t row = 0; row < rows; row++) {
        if (prefetches) {
            __builtin_prefetch(&slots[home_of(index->keys[row + PACKED_INDEX_LOOKAHEAD], bits)]);
        }
        uint64_t key = index->keys[row];
        size_t at = home_of(key, bits);
        /* One branch, on a collision. Whether the key is new is as hard to predict as it is cheap to compute. */
        while (UNLIKELY(((slots[at].key ^ key) & -(uint64_t)(slots[at].number != 0)) != 0)) {
            at = (at + 1) & mask;
        }
        uint32_t is_new = slots[at].number == 0;
        matches->new_rows[added] = row;
        added += is_new;
        slots[at] = (PackedSlot){.key = key, .number = slots[at].number | ((known + added) & -is_new)};
        matches->ids[row] = slots[at].number - 1;
    }
    matches->new_count = added;
}

void packed_index_find(PackedIndex *index, uint32_t rows, uint32_t known, KeyMatches *matches) {
    memset(index->keys + rows, 0, PACKED_INDEX_LOOKAHEAD * sizeof(uint64_t));
    if (index->is_direct) {
        direct_find(index, matches, rows, known);
    } else if (index->slots.size > CACHED_BYTES) {
        hashed_insert(index, matches, rows, known, true);
    } else {
        hashed_insert(index, matches, rows, known, false);
    }
}
