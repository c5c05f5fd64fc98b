/* Builds and searches the index of a join's build side. */
#include "exec/join/index.h"

#include "base/os/simd.h"
#include "vector/compare.h"

enum {
    CHUNK_ROWS = 32 * BATCH_ROWS, /* hashed by one thread at a time */
    PART_SLOT_BITS = 14,          /* a part's slots fit in the second-level cache */
    MAX_PART_BITS = 10,
};

static uint32_t *try_numbers(Arena *arena, size_t count, Error *err) {
    return arena_try(arena, count, sizeof(uint32_t), err);
}

static ALWAYS_INLINE uint32_t rank_of(const uint64_t *bits, const uint32_t *ranks, uint64_t offset) {
    return ranks[offset / 64] + (uint32_t)__builtin_popcountll(bits[offset / 64] & (((uint64_t)1 << offset % 64) - 1));
}

static ALWAYS_INLINE uint32_t count_ranks_body(const KeyFilter *bitmap, uint32_t *ranks) {
    uint32_t total = 0;
    for (size_t word = 0; word < bitmap->word_count; word++) {
        ranks[word] = total;
        total += (uint32_t)__builtin_popcountll(bitmap->bits[word]);
    }
    return total;
}
SIMD_FUNCTION(uint32_t, count_ranks, (const KeyFilter *bitmap, uint32_t *ranks), (bitmap, ranks))

/* Gives each row the rank of its key, and a NULL key the rank `distinct`. Says whether the ranks never fall. */
static ALWAYS_INLINE bool rank_rows_body(Arena *scratch, const JoinIndex *index, const Vector *key, uint32_t distinct,
                                         uint32_t *row_ranks) {
    const uint64_t *bits = index->bitmap->bits, minimum = (uint64_t)index->bitmap->minimum;
    bool sorted = true;
    uint32_t previous = 0;
    for (size_t first = 0; first < key->count; first += BATCH_ROWS) {
        uint32_t count = (uint32_t)MIN(key->count - first, BATCH_ROWS);
        const int64_t *values = key_integers(scratch, key, (uint32_t)first, count);
        for (size_t row = 0; row < count; row++) {
            bool valid = vector_is_valid(key, first + row);
            uint32_t rank = valid ? rank_of(bits, index->ranks, (uint64_t)values[row] - minimum) : distinct;
            sorted &= rank >= previous;
            row_ranks[first + row] = previous = rank;
        }
        arena_reset(scratch);
    }
    return sorted;
}
SIMD_FUNCTION(bool, rank_rows,
              (Arena * scratch, const JoinIndex *index, const Vector *key, uint32_t distinct, uint32_t *row_ranks),
              (scratch, index, key, distinct, row_ranks))

/* A counting sort. `starts` has two spare entries: the NULLs' group, and one by which it is shifted while it fills. */
static void group_by_rank(const uint32_t *row_ranks, uint32_t rows, uint32_t distinct, uint32_t *starts,
                          uint32_t *order) {
    memset(starts, 0, ((size_t)distinct + 3) * sizeof(*starts));
    for (size_t row = 0; row < rows; row++) {
        starts[(size_t)row_ranks[row] + 2]++;
    }
    for (size_t rank = 2; rank < (size_t)distinct + 2; rank++) {
        starts[rank] += starts[rank - 1];
    }
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t to = starts[(size_t)row_ranks[row] + 1]++;
        if (order) {
            order[to] = row;
        }
    }
}

static bool build_ranked(Arena *arena, Arena *scratch, const Vector *key, JoinIndex *index, Error *err) {
    uint32_t *ranks = try_numbers(arena, index->bitmap->word_count, err);
    uint32_t *row_ranks = ranks ? try_numbers(scratch, key->count, err) : NULL;
    if (!row_ranks) {
        return false;
    }
    index->ranks = ranks;
    uint32_t distinct = count_ranks(index->bitmap, ranks);
    bool sorted = rank_rows(arena_child(scratch), index, key, distinct, row_ranks);
    uint32_t *order = sorted ? NULL : try_numbers(arena, key->count, err);
    if (!sorted && !order) {
        return false;
    }
    index->order = order;
    index->distinct = distinct;
    if (distinct == key->count) {
        for (uint32_t row = 0; order && row < key->count; row++) {
            order[row_ranks[row]] = row;
        }
        return true;
    }
    uint32_t *starts = try_numbers(arena, (size_t)distinct + 3, err);
    if (starts) {
        group_by_rank(row_ranks, key->count, distinct, starts, order);
    }
    index->starts = starts;
    return starts;
}

static bool can_match(JoinKeys keys, size_t row) {
    for (size_t key = 0; key < keys.count; key++) {
        if (!keys.null_safe[key] && !vector_is_valid(keys.columns[key], row)) {
            return false;
        }
    }
    return true;
}

static bool has_nulls(JoinKeys keys) {
    bool any = false;
    for (size_t key = 0; key < keys.count; key++) {
        any |= keys.columns[key]->validity != NULL;
    }
    return any;
}

static ALWAYS_INLINE uint32_t tag_of(uint64_t hash) { return (uint32_t)(hash >> 8); }
static ALWAYS_INLINE uint32_t bloom_of(uint64_t hash) { return 1U << (hash >> 8 & 31) | 1U << (hash >> 13 & 31); }

/* Rows are first partitioned into parts by the top bits of their hash. Each part then fills its own slots, in cache. */
typedef struct HashBuild {
    JoinKeys keys;
    bool has_nulls;
    const Vector **slices; /* the keys, batch by batch */
    uint64_t *hashes;
    int part_bits;
    uint32_t *cursors; /* for each chunk and part */
    uint32_t *part_starts;
    uint64_t *partitioned_hashes;
    uint32_t *partitioned_rows;
    HashSlot *slots;
    int slot_shift;
    uint32_t *order, *tags;
} HashBuild;

static ALWAYS_INLINE size_t part_of(const HashBuild *build, uint64_t hash) {
    return hash >> 1 >> (63 - build->part_bits);
}

static void hash_chunk(void *context, size_t chunk) {
    HashBuild *build = context;
    uint32_t *counts = build->cursors + (chunk << build->part_bits);
    size_t end = MIN((chunk + 1) * CHUNK_ROWS, build->keys.rows);
    for (size_t first = chunk * CHUNK_ROWS; first < end; first += BATCH_ROWS) {
        const Vector **slice = build->slices + first / BATCH_ROWS * build->keys.count;
        vectors_hash(slice, build->keys.count, slice[0]->count, build->hashes + first);
    }
    for (size_t row = chunk * CHUNK_ROWS; row < end; row++) {
        counts[part_of(build, build->hashes[row])] += !build->has_nulls || can_match(build->keys, row);
    }
}

static void partition_chunk(void *context, size_t chunk) {
    HashBuild *build = context;
    uint32_t *cursors = build->cursors + (chunk << build->part_bits);
    size_t end = MIN((chunk + 1) * CHUNK_ROWS, build->keys.rows);
    for (size_t row = chunk * CHUNK_ROWS; row < end; row++) {
        if (!build->has_nulls || can_match(build->keys, row)) {
            uint32_t to = cursors[part_of(build, build->hashes[row])]++;
            build->partitioned_hashes[to] = build->hashes[row];
            build->partitioned_rows[to] = (uint32_t)row;
        }
    }
}

static void fill_part(void *context, size_t part) {
    HashBuild *build = context;
    size_t slot_count = (size_t)1 << (64 - build->slot_shift - build->part_bits);
    uint32_t first = build->part_starts[part], end = build->part_starts[part + 1];
    HashSlot *own = build->slots + part * slot_count;
    memset(own, 0, slot_count * sizeof(*own));
    for (uint32_t at = first; at < end; at++) {
        HashSlot *slot = &build->slots[build->partitioned_hashes[at] >> build->slot_shift];
        slot->start++;
        slot->bloom |= bloom_of(build->partitioned_hashes[at]);
    }
    for (size_t slot = 0, so_far = first; slot < slot_count; slot++) {
        so_far += own[slot].start;
        own[slot].start = (uint32_t)so_far;
    }
    /* Each slot now holds its end. Filling backwards moves that to its start, and leaves its rows rising. */
    for (uint32_t at = end; at-- > first;) {
        uint32_t to = --build->slots[build->partitioned_hashes[at] >> build->slot_shift].start;
        build->order[to] = build->partitioned_rows[at];
        build->tags[to] = tag_of(build->partitioned_hashes[at]);
    }
}

static uint32_t place_parts(HashBuild *build, size_t chunk_count) {
    uint32_t total = 0;
    size_t part_count = (size_t)1 << build->part_bits;
    for (size_t part = 0; part < part_count; part++) {
        build->part_starts[part] = total;
        for (size_t chunk = 0; chunk < chunk_count; chunk++) {
            uint32_t *cursor = &build->cursors[chunk * part_count + part], count = *cursor;
            *cursor = total;
            total += count;
        }
    }
    return build->part_starts[part_count] = total;
}

static const Vector **slice_keys(Arena *scratch, JoinKeys keys) {
    const Vector **slices = ARENA_ARRAY(scratch, const Vector *, (keys.rows / BATCH_ROWS + 1) * keys.count);
    const Vector **next = slices;
    for (size_t first = 0; first < keys.rows; first += BATCH_ROWS) {
        for (size_t key = 0; key < keys.count; key++) {
            *next++ =
                vector_slice(scratch, keys.columns[key], (uint32_t)first, (uint32_t)MIN(keys.rows - first, BATCH_ROWS));
        }
    }
    return slices;
}

static bool build_hashed(Arena *arena, Arena *scratch, JoinKeys keys, ThreadPool *pool, JoinIndex *index, Error *err) {
    int slot_bits = __builtin_ctzll(next_power_of_two((uint64_t)keys.rows + keys.rows / 4 + 16));
    size_t chunk_count = round_up(keys.rows, CHUNK_ROWS) / CHUNK_ROWS, slot_count = (size_t)1 << slot_bits;
    HashBuild build = {.keys = keys, .has_nulls = has_nulls(keys), .slices = slice_keys(scratch, keys)};
    build.slot_shift = 64 - slot_bits;
    build.part_bits = MIN(MAX(slot_bits - PART_SLOT_BITS, 0), MAX_PART_BITS);
    build.cursors = ARENA_ARRAY(scratch, uint32_t, chunk_count << build.part_bits);
    build.part_starts = ARENA_ARRAY(scratch, uint32_t, ((size_t)1 << build.part_bits) + 1);
    build.hashes = arena_try(scratch, keys.rows, 2 * sizeof(uint64_t) + sizeof(uint32_t), err);
    build.order = build.hashes ? try_numbers(arena, 2 * (size_t)keys.rows, err) : NULL;
    build.slots = build.order ? arena_try(arena, slot_count + 1, sizeof(HashSlot), err) : NULL;
    if (!build.slots) {
        return false;
    }
    build.partitioned_hashes = build.hashes + keys.rows;
    build.partitioned_rows = (uint32_t *)(build.partitioned_hashes + keys.rows);
    build.tags = build.order + keys.rows;
    thread_pool_run(pool, chunk_count, hash_chunk, &build);
    build.slots[slot_count] = (HashSlot){.start = place_parts(&build, chunk_count)};
    thread_pool_run(pool, chunk_count, partition_chunk, &build);
    thread_pool_run(pool, (size_t)1 << build.part_bits, fill_part, &build);
    index->order = build.order;
    index->tags = build.tags;
    index->slots = build.slots;
    index->slot_shift = build.slot_shift;
    return true;
}

bool join_index_build(Arena *arena, JoinKeys keys, const KeyFilter *first_filter, ThreadPool *pool, JoinIndex *index,
                      Error *err) {
    *index = (JoinIndex){.rows = keys.rows};
    if (keys.count == 0 || keys.rows == 0) {
        return true;
    }
    Arena *scratch = arena_child(arena);
    index->bitmap = keys.count == 1 && !keys.null_safe[0] && first_filter->exact ? first_filter : NULL;
    bool ok = index->bitmap ? build_ranked(arena, scratch, keys.columns[0], index, err)
                            : build_hashed(arena, scratch, keys, pool, index, err);
    arena_free(scratch);
    return ok;
}

double join_index_group_size(const JoinIndex *index) {
    if (!index->starts && !index->slots) {
        return index->bitmap ? 1 : index->rows;
    }
    size_t group_count = index->slots ? (size_t)1 << (64 - index->slot_shift) : index->distinct;
    uint64_t pairs = 0;
    for (size_t group = 0; group < group_count; group++) {
        uint64_t size = index->slots ? index->slots[group + 1].start - index->slots[group].start
                                     : index->starts[group + 1] - index->starts[group];
        pairs += size * size;
    }
    return (double)pairs / index->rows;
}

static ALWAYS_INLINE void find_ranks_body(const JoinIndex *index, const int64_t *values, Candidates *found) {
    const uint64_t *bits = index->bitmap->bits, minimum = (uint64_t)index->bitmap->minimum;
    const uint32_t *ranks = index->ranks, *starts = index->starts;
    size_t count = found->count;
    for (size_t at = 0; at < count; at++) {
        uint32_t rank = rank_of(bits, ranks, (uint64_t)values[found->rows[at]] - minimum);
        found->next[at] = rank;
        found->end[at] = rank + 1;
    }
    for (size_t at = 0; starts && at < count; at++) {
        found->next[at] = starts[found->next[at]];
        found->end[at] = starts[found->end[at]];
    }
}
SIMD_PROCEDURE(find_ranks, (const JoinIndex *index, const int64_t *values, Candidates *found), (index, values, found))

static void find_hashed(const JoinIndex *index, JoinKeys keys, Candidates *found) {
    uint64_t hashes[BATCH_ROWS];
    vectors_hash(keys.columns, keys.count, keys.rows, hashes);
    bool check_nulls = has_nulls(keys);
    size_t count = 0;
    /* No branch depends on a slot, so the loads of many rows overlap. */
    for (uint32_t row = 0; row < keys.rows; row++) {
        const HashSlot *slot = &index->slots[hashes[row] >> index->slot_shift];
        uint32_t bloom = bloom_of(hashes[row]);
        __builtin_prefetch(&index->slots[hashes[MIN(row + 16, keys.rows - 1)] >> index->slot_shift]);
        found->rows[count] = row;
        found->next[count] = slot[0].start;
        found->end[count] = slot[1].start;
        found->tags[count] = tag_of(hashes[row]);
        count += ((slot->bloom & bloom) == bloom) & (!check_nulls || can_match(keys, row));
    }
    for (size_t at = 0; at < count; at++) {
        __builtin_prefetch(&index->tags[found->next[at]]);
        __builtin_prefetch(&index->order[found->next[at]]);
    }
    found->count = (uint32_t)count;
}

void join_index_find(const JoinIndex *index, JoinKeys keys, Arena *scratch, Candidates *found) {
    ASSERT(keys.rows <= BATCH_ROWS);
    if (index->bitmap) {
        const Vector *key = vector_flatten(scratch, keys.columns[0]);
        found->count = key_filter_select(index->bitmap, key, scratch, found->rows);
        find_ranks(index, key_integers(scratch, key, 0, keys.rows), found);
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
