/* index.c: searching the index of a join's build side. */
#include "exec/join/index.h"

#include "base/os/simd.h"
#include "vector/compare.h"
#include "vector/gather.h"

enum { PREFETCH_ROWS = 16 };

bool join_keys_mark_matchable(JoinKeys keys, uint64_t *mask) {
    memset(mask, 0xff, bitmap_words(keys.rows) * sizeof(uint64_t));
    if (keys.rows % 64) {
        mask[keys.rows / 64] >>= 64 - keys.rows % 64;
    }
    bool any = false;
    for (size_t key = 0; key < keys.count; key++) {
        any |= !keys.null_safe[key] && gather_nulls(mask, 0, keys.columns[key], (RowSet){.count = keys.rows});
    }
    return any;
}

static ALWAYS_INLINE void stretches_of_ranks_body(const uint32_t *starts, Candidates *found) {
    size_t count = found->count;
    for (size_t at = 0; !starts && at < count; at++) {
        found->end[at] = found->next[at] + 1;
    }
    for (size_t at = 0; starts && at < count; at++) {
        found->end[at] = starts[found->next[at] + 1];
        found->next[at] = starts[found->next[at]];
    }
}
SIMD_PROCEDURE(stretches_of_ranks, (const uint32_t *starts, Candidates *found), (starts, found))

/* No branch depends on a slot, so the loads of many rows overlap. */
static ALWAYS_INLINE void find_slots_body(const JoinIndex *index, const uint64_t *hashes, const uint64_t *matchable,
                                          uint32_t rows, Candidates *found) {
    const HashSlot *slots = index->slots;
    const int shift = index->slot_shift;
    size_t count = 0;
    for (uint32_t row = 0; row < rows; row++) {
        const HashSlot *slot = &slots[hashes[row] >> shift];
        uint32_t bloom = hash_slot_bloom(hashes[row]);
        __builtin_prefetch(&slots[hashes[row + PREFETCH_ROWS] >> shift]);
        found->rows[count] = row;
        found->next[count] = slot[0].start;
        found->end[count] = slot[1].start;
        found->tags[count] = hash_slot_tag(hashes[row]);
        count += ((slot->bloom & bloom) == bloom) & (!matchable || bitmap_get(matchable, row));
    }
    found->count = (uint32_t)count;
}
SIMD_PROCEDURE(find_slots,
               (const JoinIndex *index, const uint64_t *hashes, const uint64_t *matchable, uint32_t rows,
                Candidates *found),
               (index, hashes, matchable, rows, found))

static void find_hashed(const JoinIndex *index, JoinKeys keys, Candidates *found) {
    uint64_t hashes[BATCH_ROWS + PREFETCH_ROWS], matchable[BATCH_ROWS / 64];
    vectors_hash(keys.columns, keys.count, keys.rows, hashes);
    memset(hashes + keys.rows, 0, PREFETCH_ROWS * sizeof(uint64_t));
    find_slots(index, hashes, join_keys_mark_matchable(keys, matchable) ? matchable : NULL, keys.rows, found);
    for (size_t at = 0; at < found->count; at++) {
        __builtin_prefetch(&index->tags[found->next[at]]);
        __builtin_prefetch(&index->order[found->next[at]]);
    }
}

void join_index_find(const JoinIndex *index, JoinKeys keys, Candidates *found) {
    ASSERT(keys.rows <= BATCH_ROWS);
    if (index->bitmap) {
        found->count = key_filter_rank(index->bitmap, keys.columns[0], found->rows, found->next);
        stretches_of_ranks(index->starts, found);
    } else if (index->slots) {
        find_hashed(index, keys, found);
    } else {
        found->count = index->rows > 0 ? keys.rows : 0;
        for (uint32_t row = 0; row < found->count; row++) {
            found->rows[row] = row;
            found->next[row] = 0;
            found->end[row] = index->rows;
        }
    }
}
