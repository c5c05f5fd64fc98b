/* group_table.c: the two indexes over packed keys, and the choice among them and general hashing. */
#include "function/aggregate/table/group_table.h"

#include "base/os/simd.h"
#include "function/aggregate/table/key_packer.h"
#include "function/aggregate/table/repeats.h"
#include "function/aggregate/table/small_map.h"
#include "vector/widen.h"

enum {
    ALWAYS_DIRECT_BITS = 14,
    MOST_DIRECT_BITS = 26,
    DIRECT_SLOTS_PER_KEY = 32, /* an array this sparse is still faster than hashing, and not much larger */
    PACKED_SLOTS_PER_KEY = 2,
    CACHED_BYTES = 1 << 19,
    PREFETCH_DISTANCE = 16,
    ROWS_PER_RARE_MISS = 32,
    SAMPLED_ROWS = 128,
    USUAL_INDEX_BYTES = 32, /* for each key */
    FEW_GROUPS = 1 << 12,
    BATCHES_WITHOUT_REPEATS = 32, /* those that are not searched for repeats, after one that had too few */
};

typedef enum GroupTableMode { MODE_UNFITTED, MODE_ASCENDING, MODE_DIRECT, MODE_PACKED, MODE_GENERAL } GroupTableMode;

/* In both indexes a slot holds its group plus one, or 0. */
typedef struct __attribute__((packed, aligned(4))) PackedSlot {
    uint64_t key;
    uint32_t number;
} PackedSlot;

struct GroupTable {
    Arena *scratch;
    Arena *runs_scratch;
    KeyStore store;
    KeyPacker packer;
    GroupTableMode mode;
    Growable index;
    unsigned index_bits;
    uint32_t expected; /* the groups that it had when it was last cleared */
    bool misses_often;
    bool only_group_is_new; /* with no keys */
    bool layout_was_dense;  /* when it was last cleared, so that it is tried first */
    int64_t last_key;       /* while keys ascend */
    uint32_t repeats_pause;
    KeyMatches *matches; /* NULL with no keys */
    uint64_t *packed;    /* during a search: the packed keys of a batch, and then PREFETCH_DISTANCE more */
};

GroupTable *group_table_new(Arena *arena, TypeList key_types) {
    GroupTable *table = ARENA_NEW(arena, GroupTable);
    table->scratch = arena_child(arena);
    table->runs_scratch = arena_child(arena);
    table->matches = key_types.count ? ARENA_NEW(arena, KeyMatches) : NULL;
    key_store_init(&table->store, arena, key_types);
    key_packer_init(&table->packer, arena, key_types);
    growable_init(&table->index, arena);
    return table;
}

static bool is_dense(unsigned bits, size_t keys) {
    return bits <= ALWAYS_DIRECT_BITS || (bits <= MOST_DIRECT_BITS && (size_t)1 << bits <= keys * DIRECT_SLOTS_PER_KEY);
}

void group_table_clear(GroupTable *table) {
    table->layout_was_dense = table->mode == MODE_DIRECT && is_dense(table->index_bits, table->store.count);
    table->expected = table->store.count;
    table->mode = MODE_UNFITTED;
    table->misses_often = true;
    table->index.size = 0;
    key_store_clear(&table->store);
    key_packer_clear(&table->packer);
}

uint32_t group_table_count(const GroupTable *table) { return table->store.count; }
bool group_table_is_ascending(const GroupTable *table) { return table->mode == MODE_ASCENDING; }

/* A small index, or none, may at any time give way to a usual one. */
size_t group_table_size(const GroupTable *table) {
    size_t index =
        MAX(table->index.size, table->mode == MODE_GENERAL ? 0 : table->store.count * (size_t)USUAL_INDEX_BYTES);
    return index + key_store_size(&table->store) + key_packer_size(&table->packer);
}

Selection group_table_new_rows(const GroupTable *table) {
    if (!table->matches) {
        return (Selection){.rows = NULL, .count = table->only_group_is_new};
    }
    return (Selection){.rows = table->matches->new_rows, .count = table->matches->new_count};
}

/* ---- Integers that come in order need no index ---- */

/* False, having done nothing, if the keys do not go on rising. */
static ALWAYS_INLINE bool ascending_find_body(GroupTable *table, const Vector *flat) {
    int64_t room[BATCH_ROWS];
    const int64_t *keys = integers_widen(flat, room);
    size_t rows = flat->count;
    uint32_t known = table->store.count;
    uint64_t falls = known && keys[0] < table->last_key;
    for (size_t row = 1; row < rows; row++) {
        falls |= keys[row] < keys[row - 1];
    }
    if (falls) {
        return false;
    }
    KeyMatches *matches = table->matches;
    uint32_t added = 0;
    int64_t before = known ? table->last_key : ~keys[0];
#pragma GCC unroll 4
    for (uint32_t row = 0; row < rows; row++) {
        matches->new_rows[added] = row;
        added += keys[row] != before;
        before = keys[row];
        matches->ids[row] = known + added - 1;
    }
    matches->new_count = added;
    table->last_key = before;
    return true;
}
SIMD_FUNCTION(bool, ascending_find, (GroupTable * table, const Vector *flat), (table, flat))

static bool may_ascend(const GroupTable *table, const Batch *keys) {
    return table->mode <= MODE_ASCENDING && keys->column_count == 1 && keys->rows && !keys->columns[0]->validity &&
           keys->columns[0]->type->storage <= STORAGE_INT64;
}

/* ---- Finding packed keys. New groups are numbered from `known`. ---- */

/* Whether every key had a group already. */
static ALWAYS_INLINE bool direct_look_up_body(GroupTable *table, size_t rows) {
    const uint32_t *slots = table->index.data;
    const uint64_t *packed = table->packed;
    uint32_t *restrict ids = table->matches->ids;
    uint32_t all = 0;
    uint64_t map;
    bool is_small = small_map_make(slots, (size_t)1 << table->index_bits, &map);
    for (size_t row = 0; is_small && row < rows; row++) {
        all |= ids[row] = small_map_at(map, packed[row]) - 1;
    }
#pragma GCC unroll 4
    for (size_t row = is_small ? rows : 0; row < rows; row++) {
        all |= ids[row] = slots[packed[row]] - 1;
    }
    return all != UINT32_MAX;
}
SIMD_WIDE_FUNCTION(bool, direct_look_up, (GroupTable * table, size_t rows), (table, rows))

/* It has no branch, because in sorted input no predictor can tell where the runs of equal keys end. */
static void direct_insert(GroupTable *table, uint32_t rows, uint32_t known) {
    uint32_t *slots = table->index.data;
    KeyMatches *matches = table->matches;
    uint32_t added = 0;
    for (uint32_t row = 0; row < rows; row++) {
        __builtin_prefetch(&slots[table->packed[row + PREFETCH_DISTANCE]]);
        uint32_t *slot = &slots[table->packed[row]];
        uint32_t is_new = *slot == 0;
        matches->new_rows[added] = row;
        added += is_new;
        *slot |= (known + added) & -is_new;
        matches->ids[row] = *slot - 1;
    }
    matches->new_count = added;
}

/* After a look-up that most rows passed. */
static void direct_insert_missing(GroupTable *table, uint32_t rows, uint32_t known) {
    enum { STRIDE = 16 };
    uint32_t *slots = table->index.data;
    KeyMatches *matches = table->matches;
    for (uint32_t first = 0; first < rows; first += STRIDE) {
        uint32_t all = 0;
        for (size_t step = 0; step < STRIDE; step++) { /* it may read ids past the batch, which only cost time */
            all |= matches->ids[first + step];
        }
        for (uint32_t row = first; all == UINT32_MAX && row < MIN(first + STRIDE, rows); row++) {
            uint32_t *slot = &slots[table->packed[row]];
            if (*slot == 0) {
                matches->new_rows[matches->new_count++] = row;
                *slot = known + matches->new_count;
            }
            matches->ids[row] = *slot - 1;
        }
    }
}

static void direct_find(GroupTable *table, uint32_t rows, uint32_t known) {
    table->matches->new_count = 0;
    /* If many rows of the last batch had new keys, this one's probably do too, and a look-up would be wasted. */
    if (table->misses_often) {
        direct_insert(table, rows, known);
    } else if (!direct_look_up(table, rows)) {
        direct_insert_missing(table, rows, known);
    }
    /* In an empty table every row misses, however few the keys are. In any other, the last rows are sample enough. */
    uint32_t missed = known ? 0 : table->matches->new_count;
    uint32_t sampled = known ? MIN(rows, (uint32_t)SAMPLED_ROWS) : rows;
    for (size_t row = rows - sampled; known && table->matches->new_count && row < rows; row++) {
        missed += table->matches->ids[row] >= known;
    }
    table->misses_often = missed > sampled / ROWS_PER_RARE_MISS;
}

/* The slot at which the search for a key starts: a multiplicative hash, whose high bits are the well mixed ones. */
static ALWAYS_INLINE size_t home_of(uint64_t key, unsigned bits) {
    return (key ^ key >> 29) * 0x9fb21c651e98df25U >> (64 - bits);
}

static ALWAYS_INLINE void packed_insert(GroupTable *table, uint32_t rows, uint32_t known, bool prefetches) {
    PackedSlot *slots = table->index.data;
    unsigned bits = table->index_bits;
    size_t mask = ((size_t)1 << bits) - 1;
    KeyMatches *matches = table->matches;
    uint32_t added = 0;
    for (uint32_t row = 0; row < rows; row++) {
        if (prefetches) {
            __builtin_prefetch(&slots[home_of(table->packed[row + PREFETCH_DISTANCE], bits)]);
        }
        uint64_t key = table->packed[row];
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

static void find_packed_keys(GroupTable *table, uint32_t rows, uint32_t known) {
    memset(table->packed + rows, 0, PREFETCH_DISTANCE * sizeof(uint64_t));
    if (table->mode == MODE_DIRECT) {
        direct_find(table, rows, known);
    } else if (table->index.size > CACHED_BYTES) {
        packed_insert(table, rows, known, true);
    } else {
        packed_insert(table, rows, known, false);
    }
}

/* ---- Fitting the index ---- */

static bool pack_fitting(GroupTable *table, const Batch *keys, Error *err) {
    bool fits;
    return key_packer_pack(&table->packer, table->scratch, keys, table->packed, &fits, err) &&
           (fits || error_internal(err, "A group's key does not fit the layout that was made for it"));
}

static bool empty_index(GroupTable *table, size_t slot_size, Error *err) {
    size_t size = slot_size << table->index_bits;
    if (size > table->index.capacity) {
        growable_release(&table->index); /* growing would copy it */
    }
    table->index.size = 0;
    return growable_zero_to(&table->index, size, err);
}

static bool index_stored_keys(GroupTable *table, Error *err) {
    for (uint32_t first = 0; first < table->store.count; first += BATCH_ROWS) {
        arena_reset(table->scratch);
        uint32_t rows = MIN(table->store.count - first, (uint32_t)BATCH_ROWS);
        Batch keys = key_store_slice(&table->store, table->scratch, first, rows);
        if (!pack_fitting(table, &keys, err)) {
            return false;
        }
        find_packed_keys(table, rows, first);
    }
    return true;
}

/* Builds an index for the keys so far that has room for the batch. */
static bool refit(GroupTable *table, const Batch *keys, Error *err) {
    KeyPacker *packer = &table->packer;
    if (!key_packer_fit(packer, table->scratch, &table->store, keys, err)) {
        return false;
    }
    if (!packer->usable) {
        table->mode = MODE_GENERAL;
        growable_release(&table->index);
        return true;
    }
    size_t most_keys = MAX((size_t)table->store.count + keys->rows, table->expected);
    size_t slot_size = sizeof(uint32_t);
    if (is_dense(packer->bits, most_keys)) {
        table->mode = MODE_DIRECT;
        table->index_bits = packer->bits;
    } else {
        key_packer_loosen(packer);
        table->mode = MODE_PACKED;
        table->index_bits =
            (unsigned)__builtin_ctzll(next_power_of_two((most_keys + most_keys / 4) * PACKED_SLOTS_PER_KEY));
        slot_size = sizeof(PackedSlot);
    }
    return empty_index(table, slot_size, err) && index_stored_keys(table, err);
}

static bool has_room(const GroupTable *table, uint32_t rows) {
    size_t wanted = ((size_t)table->store.count + rows) * PACKED_SLOTS_PER_KEY;
    return table->mode == MODE_DIRECT || (table->mode == MODE_PACKED && wanted <= (size_t)1 << table->index_bits);
}

/* Packs the keys if the table has an index for them, or had one that can serve again. */
static bool try_packing(GroupTable *table, const Batch *keys, bool *fits, Error *err) {
    bool reuses = table->layout_was_dense;
    table->layout_was_dense = *fits = false;
    if (!reuses && !has_room(table, keys->rows)) {
        return true;
    }
    if (!key_packer_pack(&table->packer, table->scratch, keys, table->packed, fits, err)) {
        return false;
    }
    if (reuses && *fits) {
        table->mode = MODE_DIRECT;
        return empty_index(table, sizeof(uint32_t), err);
    }
    return true;
}

static bool find(GroupTable *table, const Batch *keys, Error *err) {
    arena_reset(table->scratch);
    bool fits;
    if (!try_packing(table, keys, &fits, err)) {
        return false;
    }
    if (may_ascend(table, keys) && ascending_find(table, vector_flatten(table->scratch, keys->columns[0]))) {
        table->mode = MODE_ASCENDING;
        return key_store_append(&table->store, keys, group_table_new_rows(table), err);
    }
    if (!fits && table->mode != MODE_GENERAL && !refit(table, keys, err)) {
        return false;
    }
    if (table->mode == MODE_GENERAL) {
        return key_store_find(&table->store, table->scratch, keys, table->matches, err);
    }
    if (!fits && !pack_fitting(table, keys, err)) {
        return false;
    }
    find_packed_keys(table, keys->rows, table->store.count);
    return key_store_append(&table->store, keys, group_table_new_rows(table), err);
}

/* Where a look-up is cheap, a search for repeats would cost more. */
static bool has_repeats(GroupTable *table, const Batch *keys, KeyRepeats *repeats) {
    if (table->mode <= MODE_ASCENDING || (table->mode == MODE_DIRECT && table->store.count <= FEW_GROUPS)) {
        return false;
    }
    if (table->repeats_pause || keys->rows < SAMPLED_ROWS) {
        table->repeats_pause -= table->repeats_pause > 0;
        return false;
    }
    bool found = key_repeats_find(table->scratch, keys, repeats);
    table->repeats_pause = found ? 0 : BATCHES_WITHOUT_REPEATS;
    return found;
}

static bool find_by_runs(GroupTable *table, const Batch *keys, const KeyRepeats *repeats, Error *err) {
    arena_reset(table->runs_scratch);
    Batch heads =
        batch_select(table->runs_scratch, keys, (Selection){.rows = repeats->heads, .count = repeats->head_count});
    if (!find(table, &heads, err)) {
        return false;
    }
    KeyMatches *matches = table->matches;
    for (size_t at = 0; at < matches->new_count; at++) {
        matches->new_rows[at] = repeats->heads[matches->new_rows[at]];
    }
    for (size_t row = keys->rows; row-- > 0;) {
        matches->ids[row] = matches->ids[repeats->run_of[row]];
    }
    return true;
}

bool group_table_find(GroupTable *table, const Batch *keys, Groups *groups, Error *err) {
    ASSERT(keys->rows <= BATCH_ROWS && keys->column_count == table->store.column_count);
    if (keys->column_count == 0) {
        table->only_group_is_new = table->store.count == 0;
        table->store.count = 1;
        *groups = groups_of_one(keys->rows);
        return true;
    }
    uint64_t packed[BATCH_ROWS + PREFETCH_DISTANCE];
    KeyRepeats repeats;
    table->packed = packed;
    bool ok = has_repeats(table, keys, &repeats) ? find_by_runs(table, keys, &repeats, err) : find(table, keys, err);
    table->packed = NULL;
    *groups = (Groups){.ids = table->matches->ids, .rows = keys->rows, .count = table->store.count};
    return ok;
}

/* ---- Giving keys back ---- */

/* Changes the table's own copy, whose zeroes are equal either way. */
static void drop_zero_signs(const Vector *vector) {
    for (size_t row = 0; vector->type->id == TYPE_FLOAT && row < vector->count; row++) {
        ((float *)vector->values)[row] += 0.0F;
    }
    for (size_t row = 0; vector->type->id == TYPE_DOUBLE && row < vector->count; row++) {
        ((double *)vector->values)[row] += 0.0;
    }
    for (size_t child = 0; child < vector->type->fields.count; child++) {
        drop_zero_signs(vector->children[child]);
    }
}

Batch group_table_first_keys(GroupTable *table, Arena *scratch, uint32_t first, uint32_t count) {
    return key_store_slice(&table->store, scratch, first, count);
}

Batch group_table_keys(GroupTable *table, Arena *scratch, uint32_t first, uint32_t count) {
    for (size_t at = 0; at < table->store.column_count && first == 0; at++) {
        drop_zero_signs(builder_vector(table->store.columns[at]));
    }
    return key_store_slice(&table->store, scratch, first, count);
}
