/* index_build.c: building the index of a join's build side, on many threads.
 *
 * Each row has a code: the rank of its key, or else its hash. Unless the keys are sorted or all different, rows are
 * first partitioned into parts by the high bits of their codes. Each part then places its own rows, in cache. */
#include "exec/join/index.h"
#include "vector/compare.h"
#include "vector/mask.h"

enum {
    PART_GROUP_BITS = 14, /* a part's slots or starts fit in the second-level cache */
    MAX_PART_BITS = 10,
    DENSE_ROWS_DIVISOR = 8, /* packed keys are seldom sorted, so their bitmap must be shorter to stay in cache */
};

typedef struct IndexBuild {
    JoinKeys keys;
    KeySlices slices;
    const KeyFilter *bitmap; /* NULL in a hash index */
    const KeyPacking *packing;
    uint64_t *hashes; /* of every row, unless the keys are packed */
    int group_shift;  /* from a code to its slot or rank */
    size_t group_count;
    int part_shift; /* from that to its part */
    size_t part_count;
    uint32_t *cursors; /* for each chunk and part */
    uint32_t *part_starts;
    uint64_t *partitioned_codes;
    uint32_t *partitioned_rows;
    HashSlot *slots;
    uint32_t *starts, *order, *tags;
} IndexBuild;

static uint32_t *try_numbers(Arena *arena, size_t count, Error *err) {
    return arena_try(arena, count, sizeof(uint32_t), err);
}

/* ---- Partitioning ---- */

/* The rows of a slice that can match, counted from its first, and their codes. */
typedef struct CodedRows {
    uint32_t count;
    uint32_t rows[BATCH_ROWS];
    uint64_t codes[BATCH_ROWS];
} CodedRows;

static JoinKeys slice_keys(const IndexBuild *build, size_t slice) {
    JoinKeys keys = build->keys;
    keys.columns = key_slice_at(&build->slices, slice);
    keys.rows = keys.columns[0]->count;
    return keys;
}

static void code_slice(const IndexBuild *build, size_t slice, CodedRows *coded) {
    JoinKeys keys = slice_keys(build, slice);
    if (build->bitmap) {
        uint32_t ranks[BATCH_ROWS];
        coded->count = key_filter_rank(build->bitmap, keys.columns[0], coded->rows, ranks);
        for (size_t at = 0; at < coded->count; at++) {
            coded->codes[at] = ranks[at];
        }
        return;
    }
    uint64_t matchable[BATCH_ROWS / 64];
    join_keys_mark_matchable(keys, matchable);
    const uint64_t *hashes = coded->codes;
    if (build->packing) {
        key_packing_apply(build->packing, keys.columns, coded->codes, matchable);
        key_packing_hash(build->packing, coded->codes, keys.rows);
    } else {
        hashes = build->hashes + slice * BATCH_ROWS;
    }
    coded->count = mask_to_rows(matchable, bitmap_words(keys.rows), 0, coded->rows);
    for (size_t at = 0; at < coded->count; at++) {
        coded->codes[at] = hashes[coded->rows[at]];
    }
}

static uint32_t *cursors_of(const IndexBuild *build, size_t slice) {
    return build->cursors + slice / KEY_CHUNK_SLICES * build->part_count;
}

static void count_slice(void *context, size_t slice) {
    IndexBuild *build = context;
    if (build->hashes) {
        const Vector *const *keys = key_slice_at(&build->slices, slice);
        vectors_hash(keys, build->keys.count, keys[0]->count, build->hashes + slice * BATCH_ROWS);
    }
    CodedRows coded;
    code_slice(build, slice, &coded);
    uint32_t *counts = cursors_of(build, slice);
    if (build->part_count == 1) {
        counts[0] += coded.count;
        return;
    }
    int shift = build->group_shift + build->part_shift;
    for (size_t at = 0, count = coded.count; at < count; at++) {
        counts[coded.codes[at] >> shift]++;
    }
}

static void partition_slice(void *context, size_t slice) {
    const IndexBuild build = *(IndexBuild *)context;
    CodedRows coded;
    code_slice(&build, slice, &coded);
    uint32_t *cursors = cursors_of(&build, slice);
    for (size_t at = 0, count = coded.count; at < count; at++) {
        uint32_t to = cursors[coded.codes[at] >> build.group_shift >> build.part_shift]++;
        build.partitioned_codes[to] = coded.codes[at];
        build.partitioned_rows[to] = (uint32_t)(slice * BATCH_ROWS) + coded.rows[at];
    }
}

/* Turns the counts into the places where each chunk's rows of each part begin. */
static void place_parts(IndexBuild *build) {
    uint32_t *starts = build->part_starts;
    for (size_t chunk = 0; chunk < build->slices.chunk_count; chunk++) {
        uint32_t *cursors = build->cursors + chunk * build->part_count;
        for (size_t part = 0; part < build->part_count; part++) {
            uint32_t count = cursors[part];
            cursors[part] = starts[part + 1];
            starts[part + 1] += count;
        }
    }
    for (size_t part = 0; part < build->part_count; part++) {
        starts[part + 1] += starts[part];
    }
    for (size_t chunk = 0; chunk < build->slices.chunk_count; chunk++) {
        for (size_t part = 0; part < build->part_count; part++) {
            build->cursors[chunk * build->part_count + part] += starts[part];
        }
    }
}

/* Within a part, the rows stay rising. */
static bool partition_rows(Arena *scratch, IndexBuild *build, Error *err) {
    int group_bits = __builtin_ctzll(next_power_of_two(build->group_count));
    build->part_shift = MAX(group_bits - MAX_PART_BITS, PART_GROUP_BITS);
    build->part_count = ((build->group_count - 1) >> build->part_shift) + 1;
    build->part_starts = ARENA_ARRAY(scratch, uint32_t, build->part_count + 1);
    build->cursors = ARENA_ARRAY(scratch, uint32_t, build->slices.chunk_count * build->part_count);
    build->partitioned_codes = arena_try(scratch, build->keys.rows, sizeof(uint64_t) + sizeof(uint32_t), err);
    if (!build->partitioned_codes) {
        return false;
    }
    build->partitioned_rows = (uint32_t *)(build->partitioned_codes + build->keys.rows);
    key_slices_run(&build->slices, count_slice, build);
    place_parts(build);
    key_slices_run(&build->slices, partition_slice, build);
    return true;
}

/* A counting sort. `starts` is the first field of each group's entry, and those are `stride` numbers apart. */
static ALWAYS_INLINE void sort_part(const IndexBuild *shared, size_t part, uint32_t *starts, size_t stride) {
    const IndexBuild build = *shared;
    size_t first_group = part << build.part_shift, end_group = MIN((part + 1) << build.part_shift, build.group_count);
    uint32_t first = build.part_starts[part], end = build.part_starts[part + 1];
    memset(starts + first_group * stride, 0, (end_group - first_group) * stride * sizeof(uint32_t));
    for (uint32_t at = first; at < end; at++) {
        size_t group = build.partitioned_codes[at] >> build.group_shift;
        starts[group * stride]++;
        if (build.slots) {
            build.slots[group].bloom |= hash_slot_bloom(hash_slot_tag(build.partitioned_codes[at], build.group_shift));
        }
    }
    for (size_t group = first_group, so_far = first; group < end_group; group++) {
        so_far += starts[group * stride];
        starts[group * stride] = (uint32_t)so_far;
    }
    /* Each group now holds its end. Filling backwards moves that to its start, and leaves its rows rising. */
    for (uint32_t at = end; at-- > first;) {
        uint32_t to = --starts[(build.partitioned_codes[at] >> build.group_shift) * stride];
        build.order[to] = build.partitioned_rows[at];
        if (build.tags) {
            build.tags[to] = hash_slot_tag(build.partitioned_codes[at], build.group_shift);
        }
    }
}

/* ---- By hash ---- */

static void fill_slots(void *context, size_t part) {
    const IndexBuild *build = context;
    sort_part(build, part, (uint32_t *)build->slots, sizeof(HashSlot) / sizeof(uint32_t));
}

static size_t slot_count(size_t rows) { return next_power_of_two(rows + rows / 4 + 16); }

static bool build_hashed(Arena *arena, Arena *scratch, IndexBuild *build, JoinIndex *index, Error *err) {
    size_t rows = build->keys.rows;
    build->group_count = slot_count(rows);
    build->group_shift = 64 - __builtin_ctzll(build->group_count);
    /* Once the parts have their own copy of the hashes, the order and the tags take their place. */
    uint64_t *room = arena_try(arena, rows, sizeof(uint64_t), err);
    build->hashes = build->packing ? NULL : room;
    build->slots = room ? arena_try(arena, build->group_count + 1, sizeof(HashSlot), err) : NULL;
    if (!build->slots || !partition_rows(scratch, build, err)) {
        return false;
    }
    index->order = build->order = (uint32_t *)room;
    index->tags = build->tags = build->order + rows;
    index->slots = build->slots;
    index->slot_shift = build->group_shift;
    index->position_count = build->part_starts[build->part_count];
    build->slots[build->group_count] = (HashSlot){.start = index->position_count};
    thread_pool_run(build->slices.pool, build->part_count, fill_slots, build);
    return true;
}

/* ---- By rank ---- */

static void fill_starts(void *context, size_t part) {
    const IndexBuild *build = context;
    sort_part(build, part, build->starts, 1);
}

static void place_unique_rows(void *context, size_t slice) {
    const IndexBuild *build = context;
    uint32_t rows[BATCH_ROWS], ranks[BATCH_ROWS];
    uint32_t count = key_filter_rank(build->bitmap, *key_slice_at(&build->slices, slice), rows, ranks);
    for (size_t at = 0; at < count; at++) {
        build->order[ranks[at]] = (uint32_t)(slice * BATCH_ROWS) + rows[at];
    }
}

/* A group that began in an earlier slice is left to that one. */
static void find_sorted_starts(void *context, size_t slice) {
    const IndexBuild *build = context;
    uint32_t rows[BATCH_ROWS], ranks[BATCH_ROWS], first = (uint32_t)(slice * BATCH_ROWS);
    uint32_t count = key_filter_rank(build->bitmap, *key_slice_at(&build->slices, slice), rows, ranks);
    const Vector *key = build->keys.columns[0];
    bool continues = first > 0 && vector_integer_at(key, first - 1) == vector_integer_at(key, first);
    for (uint32_t row = count; row-- > 0 && !(continues && ranks[row] == ranks[0]);) {
        build->starts[ranks[row]] = first + row;
    }
}

static bool build_ranked(Arena *arena, Arena *scratch, IndexBuild *build, JoinIndex *index, Error *err) {
    const KeyFilter *bitmap = index->bitmap = build->bitmap;
    bool repeats = bitmap->distinct < build->keys.rows;
    build->group_count = bitmap->distinct;
    if (!bitmap->is_sorted && !(index->order = build->order = try_numbers(arena, build->keys.rows, err))) {
        return false;
    }
    if (!repeats) {
        if (build->order) {
            key_slices_run(&build->slices, place_unique_rows, build);
        }
        return true;
    }
    index->starts = build->starts = try_numbers(arena, build->group_count + 1, err);
    if (!build->starts || (!bitmap->is_sorted && !partition_rows(scratch, build, err))) {
        return false;
    }
    if (bitmap->is_sorted) {
        key_slices_run(&build->slices, find_sorted_starts, build);
    } else {
        index->position_count = build->part_starts[build->part_count];
        thread_pool_run(build->slices.pool, build->part_count, fill_starts, build);
    }
    build->starts[build->group_count] = index->position_count;
    return true;
}

/* ---- By the rank of packed keys ---- */

typedef struct PackedColumn {
    const IndexBuild *build;
    Vector *numbers;
} PackedColumn;

static void pack_slice(void *context, size_t slice) {
    const PackedColumn *column = context;
    JoinKeys keys = slice_keys(column->build, slice);
    uint64_t numbers[BATCH_ROWS], *matchable = column->numbers->validity + slice * (BATCH_ROWS / 64);
    join_keys_mark_matchable(keys, matchable);
    key_packing_apply(column->build->packing, keys.columns, numbers, matchable);
    uint32_t *narrow = (uint32_t *)column->numbers->values + slice * BATCH_ROWS;
    for (size_t row = 0; row < keys.rows; row++) {
        narrow[row] = (uint32_t)numbers[row];
    }
}

/* Makes their numbers the only key of the build, with a bitmap unless no row can match. */
static bool replace_by_numbers(Arena *arena, Arena *scratch, IndexBuild *build, Error *err) {
    Vector *numbers = ARENA_NEW(scratch, Vector);
    *numbers = (Vector){.type = type_of(TYPE_INT), .count = build->keys.rows};
    numbers->values = try_numbers(scratch, numbers->count, err);
    numbers->validity =
        numbers->values ? arena_try(scratch, bitmap_words(numbers->count), sizeof(uint64_t), err) : NULL;
    if (!numbers->validity) {
        return false;
    }
    key_slices_run(&build->slices, pack_slice, &(PackedColumn){.build = build, .numbers = numbers});
    KeyFilter *filter = ARENA_NEW(arena, KeyFilter);
    if (!key_filter_build_exact(arena, numbers, 0, build->slices.pool, filter, err)) {
        return false;
    }
    if (filter->exact) {
        build->bitmap = filter;
        build->keys.columns = arena_copy(scratch, &numbers, sizeof(const Vector *));
        build->keys.count = 1;
        build->slices = key_slices_of(scratch, build->keys.columns, 1, build->slices.pool);
    }
    return true;
}

/* Keys are packed only where the slot and the tag have room for all the bits of their number. */
static bool try_packing(Arena *arena, Arena *scratch, IndexBuild *build, Error *err) {
    size_t rows = build->keys.rows;
    build->packing =
        key_packing_new(arena, &build->slices, build->keys.null_safe, (uint64_t)MIN(slot_count(rows), 1U << 30) << 32);
    bool is_dense = build->packing &&
                    build->packing->limit <= key_filter_most_bits(arena_budget(arena), rows / DENSE_ROWS_DIVISOR, 0);
    return !is_dense || replace_by_numbers(arena, scratch, build, err);
}

bool join_index_build(Arena *arena, JoinKeys keys, const KeyFilter *first_filter, ThreadPool *pool, JoinIndex *index,
                      Error *err) {
    *index = (JoinIndex){.rows = keys.rows, .position_count = keys.rows};
    if (keys.count == 0 || keys.rows == 0) {
        return true;
    }
    Arena *scratch = arena_child(arena);
    IndexBuild build = {.keys = keys,
                        .slices = key_slices_of(scratch, keys.columns, keys.count, pool),
                        .bitmap = keys.count == 1 && !keys.null_safe[0] && first_filter->exact ? first_filter : NULL};
    bool ok = (build.bitmap || try_packing(arena, scratch, &build, err)) &&
              (build.bitmap ? build_ranked : build_hashed)(arena, scratch, &build, index, err);
    index->packing = build.packing;
    arena_free(scratch);
    return ok;
}
