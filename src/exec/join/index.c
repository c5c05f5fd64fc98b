/* index.c: searching the index of a join's build side. */
#include "exec/join/index.h"

#include "base/os/simd.h"
#include "vector/compare.h"
#include "vector/gather.h"

enum { PREFETCH_ROWS = 32, SHORT_STRETCH = 4, CHUNK_GROUPS = 1 << 16 };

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
        uint32_t tag = hash_slot_tag(hashes[row], shift), bloom = hash_slot_bloom(tag);
        __builtin_prefetch(&slots[hashes[row + PREFETCH_ROWS] >> shift]);
        found->rows[count] = row;
        found->next[count] = slot[0].start;
        found->end[count] = slot[1].start;
        found->tags[count] = tag;
        count += ((slot->bloom & bloom) == bloom) & (!matchable || bitmap_get(matchable, row));
    }
    found->count = (uint32_t)count;
}
SIMD_PROCEDURE(find_slots,
               (const JoinIndex *index, const uint64_t *hashes, const uint64_t *matchable, uint32_t rows,
                Candidates *found),
               (index, hashes, matchable, rows, found))

/* Whether any row is left. */
static ALWAYS_INLINE bool narrow_long_stretch(const uint32_t *tags, uint32_t tag, uint32_t *first, uint32_t *end) {
    while (*first < *end && tags[*first] != tag) {
        ++*first;
    }
    while (*first < *end && tags[*end - 1] != tag) {
        --*end;
    }
    return *first < *end;
}

/* Cuts each stretch down to the rows from the first to the last that has the tag. Mostly one row is left, or
 * none, so that expanding them needs no loop whose length the processor must guess. */
static ALWAYS_INLINE void narrow_by_tags_body(const JoinIndex *index, Candidates *found) {
    const uint32_t *tags = index->tags;
    size_t kept = 0, count = found->count;
    for (size_t at = 0; at < count; at++) {
        uint32_t ahead = found->next[MIN(at + PREFETCH_ROWS, count - 1)];
        __builtin_prefetch(&tags[ahead]);
        __builtin_prefetch(&index->order[ahead]);
        uint32_t first = found->next[at], end = found->end[at], tag = found->tags[at], equal = 1;
        if (end - first <= SHORT_STRETCH) {
            const uint32_t *own = tags + first;
            equal = (own[0] == tag) | (own[1] == tag) << 1 | (own[2] == tag) << 2 | (own[3] == tag) << 3;
            equal &= (1U << (end - first)) - 1;
            end = first + 32 - (uint32_t)__builtin_clz(equal | 1);
            first += (uint32_t)__builtin_ctz(equal | 1U << SHORT_STRETCH);
        } else {
            equal = narrow_long_stretch(tags, tag, &first, &end);
        }
        found->rows[kept] = found->rows[at];
        found->next[kept] = first;
        found->end[kept] = end;
        found->tags[kept] = tag;
        kept += equal != 0;
    }
    found->count = (uint32_t)kept;
}
SIMD_PROCEDURE(narrow_by_tags, (const JoinIndex *index, Candidates *found), (index, found))

static void find_hashed(const JoinIndex *index, JoinKeys keys, Candidates *found) {
    uint64_t hashes[BATCH_ROWS + PREFETCH_ROWS], matchable[BATCH_ROWS / 64];
    bool has_nulls = join_keys_mark_matchable(keys, matchable);
    if (index->packing) {
        key_packing_apply(index->packing, keys.columns, hashes, matchable);
        key_packing_hash(index->packing, hashes, keys.rows);
    } else {
        vectors_hash(keys.columns, keys.count, keys.rows, hashes);
    }
    memset(hashes + keys.rows, 0, PREFETCH_ROWS * sizeof(uint64_t));
    find_slots(index, hashes, has_nulls || index->packing ? matchable : NULL, keys.rows, found);
    narrow_by_tags(index, found);
}

static void find_packed_ranks(const JoinIndex *index, JoinKeys keys, Candidates *found) {
    uint64_t numbers[BATCH_ROWS], matchable[BATCH_ROWS / 64];
    join_keys_mark_matchable(keys, matchable);
    key_packing_apply(index->packing, keys.columns, numbers, matchable);
    Vector packed = {.type = type_of(TYPE_BIGINT), .count = keys.rows, .validity = matchable, .values = numbers};
    found->count = key_filter_rank(index->bitmap, &packed, found->rows, found->next);
}

void join_index_find(const JoinIndex *index, JoinKeys keys, Candidates *found) {
    ASSERT(keys.rows <= BATCH_ROWS);
    if (index->bitmap) {
        if (index->packing) {
            find_packed_ranks(index, keys, found);
        } else {
            found->count = key_filter_rank(index->bitmap, keys.columns[0], found->rows, found->next);
        }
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

/* ---- The size of groups ---- */

typedef struct PairCount {
    const JoinIndex *index;
    size_t group_count;
    atomic_uint_fast64_t pairs; /* of rows in the same group */
} PairCount;

static void count_pairs(void *context, size_t chunk) {
    PairCount *count = context;
    const JoinIndex *index = count->index;
    uint64_t pairs = 0;
    for (size_t group = chunk * CHUNK_GROUPS; group < MIN((chunk + 1) * CHUNK_GROUPS, count->group_count); group++) {
        uint64_t size = index->slots ? index->slots[group + 1].start - index->slots[group].start
                                     : index->starts[group + 1] - index->starts[group];
        pairs += size * size;
    }
    atomic_fetch_add(&count->pairs, pairs);
}

double join_index_group_size(const JoinIndex *index, ThreadPool *pool) {
    if (!index->starts && !index->slots) {
        return index->bitmap ? 1 : index->rows;
    }
    PairCount count = {.index = index,
                       .group_count = index->slots ? (size_t)1 << (64 - index->slot_shift) : index->bitmap->distinct};
    thread_pool_run(pool, round_up(count.group_count, CHUNK_GROUPS) / CHUNK_GROUPS, count_pairs, &count);
    return (double)atomic_load(&count.pairs) / index->rows;
}
