/* group_table.c: the choice among the indexes of packed keys and general hashing. */
#include "function/aggregate/table/group_table.h"

#include "base/os/simd.h"
#include "function/aggregate/table/key_coder.h"
#include "function/aggregate/table/key_packer.h"
#include "function/aggregate/table/packed_index.h"
#include "function/aggregate/table/repeats.h"
#include "vector/widen.h"

enum {
    ALWAYS_DIRECT_BITS = 14,
    MOST_DIRECT_BITS = 26,
    DIRECT_SLOTS_PER_KEY = 32, /* an array this sparse is still faster than hashing, and not much larger */
    FEW_ROWS = 128,
    USUAL_INDEX_BYTES = 32, /* for each key */
    FEW_GROUPS = 1 << 12,
    BATCHES_WITHOUT_REPEATS = 32, /* those that are not searched for repeats, after one that had too few */
};

typedef enum GroupTableMode { MODE_UNFITTED, MODE_ASCENDING, MODE_DIRECT, MODE_PACKED, MODE_GENERAL } GroupTableMode;

struct GroupTable {
    Arena *scratch;
    Arena *batch_scratch;
    KeyCoder coder;
    KeyStore store;
    KeyPacker packer;
    GroupTableMode mode;
    PackedIndex index;
    uint32_t expected;      /* the groups that it had when it was last cleared */
    bool only_group_is_new; /* with no keys */
    bool layout_was_dense;  /* when it was last cleared, so that it is tried first */
    int64_t last_key;       /* while keys ascend */
    uint32_t repeats_pause;
    KeyMatches *matches; /* NULL with no keys */
};

GroupTable *group_table_new(Arena *arena, TypeList key_types) {
    GroupTable *table = ARENA_NEW(arena, GroupTable);
    table->scratch = arena_child(arena);
    table->batch_scratch = arena_child(arena);
    table->matches = key_types.count ? ARENA_NEW(arena, KeyMatches) : NULL;
    key_store_init(&table->store, arena, key_coder_init(&table->coder, arena, key_types));
    key_packer_init(&table->packer, arena, key_types);
    growable_init(&table->index.slots, arena);
    return table;
}

static bool is_dense(unsigned bits, size_t keys) {
    return bits <= ALWAYS_DIRECT_BITS || (bits <= MOST_DIRECT_BITS && (size_t)1 << bits <= keys * DIRECT_SLOTS_PER_KEY);
}

void group_table_clear(GroupTable *table) {
    table->layout_was_dense = table->mode == MODE_DIRECT && is_dense(table->packer.bits, table->store.count);
    table->expected = table->store.count;
    table->mode = MODE_UNFITTED;
    table->index.slots.size = 0;
    key_store_clear(&table->store);
    key_coder_clear(&table->coder);
    key_packer_clear(&table->packer);
}

uint32_t group_table_count(const GroupTable *table) { return table->store.count; }
bool group_table_is_ascending(const GroupTable *table) { return table->mode == MODE_ASCENDING; }

/* A small index, or none, may at any time give way to a usual one. */
size_t group_table_size(const GroupTable *table) {
    size_t index =
        MAX(table->index.slots.size, table->mode == MODE_GENERAL ? 0 : table->store.count * (size_t)USUAL_INDEX_BYTES);
    return index + key_store_size(&table->store) + key_coder_size(&table->coder) + key_packer_size(&table->packer);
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
           table->coder.types.items[0]->storage <= STORAGE_INT64;
}

/* ---- Fitting the index ---- */

static bool pack_fitting(GroupTable *table, const Batch *keys, Error *err) {
    bool fits;
    return key_packer_pack(&table->packer, table->scratch, keys, table->index.keys, &fits, err) &&
           (fits || error_internal(err, "A group's key does not fit the layout that was made for it"));
}

static bool index_stored_keys(GroupTable *table, Error *err) {
    for (uint32_t first = 0; first < table->store.count; first += BATCH_ROWS) {
        arena_reset(table->scratch);
        uint32_t rows = MIN(table->store.count - first, (uint32_t)BATCH_ROWS);
        Batch keys = key_store_slice(&table->store, table->scratch, first, rows);
        if (!pack_fitting(table, &keys, err)) {
            return false;
        }
        packed_index_find(&table->index, rows, first, table->matches);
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
        growable_release(&table->index.slots);
        return true;
    }
    size_t most_keys = MAX((size_t)table->store.count + keys->rows, table->expected);
    table->mode = is_dense(packer->bits, most_keys) ? MODE_DIRECT : MODE_PACKED;
    if (table->mode == MODE_DIRECT) {
        return packed_index_start_direct(&table->index, packer->bits, err) && index_stored_keys(table, err);
    }
    key_packer_loosen(packer);
    return packed_index_start_hashed(&table->index, most_keys, err) && index_stored_keys(table, err);
}

static bool has_room(const GroupTable *table, uint32_t rows) {
    return (table->mode == MODE_DIRECT || table->mode == MODE_PACKED) &&
           packed_index_has_room(&table->index, (size_t)table->store.count + rows);
}

/* Packs the keys if the table has an index for them, or had one that can serve again. */
static bool try_packing(GroupTable *table, const Batch *keys, bool *fits, Error *err) {
    bool reuses = table->layout_was_dense;
    table->layout_was_dense = *fits = false;
    if (!reuses && !has_room(table, keys->rows)) {
        return true;
    }
    if (!key_packer_pack(&table->packer, table->scratch, keys, table->index.keys, fits, err)) {
        return false;
    }
    if (reuses && *fits) {
        table->mode = MODE_DIRECT;
        return packed_index_start_direct(&table->index, table->packer.bits, err);
    }
    return true;
}

static bool find_coded(GroupTable *table, const Batch *keys, Error *err) {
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
    packed_index_find(&table->index, keys->rows, table->store.count, table->matches);
    return key_store_append(&table->store, keys, group_table_new_rows(table), err);
}

static bool find(GroupTable *table, const Batch *keys, Error *err) {
    Batch coded;
    if (!key_coder_encode(&table->coder, &table->store, table->batch_scratch, keys, &coded, err)) {
        return false;
    }
    if (table->coder.has_given_up) {
        table->packer.usable = table->layout_was_dense = false;
        table->mode = MODE_GENERAL;
        growable_release(&table->index.slots);
    }
    return find_coded(table, &coded, err);
}

/* Where a look-up is cheap, a search for repeats would cost more. */
static bool has_repeats(GroupTable *table, const Batch *keys, KeyRepeats *repeats) {
    if (table->mode <= MODE_ASCENDING || (table->mode == MODE_DIRECT && table->store.count <= FEW_GROUPS)) {
        return false;
    }
    if (table->repeats_pause || keys->rows < FEW_ROWS) {
        table->repeats_pause -= table->repeats_pause > 0;
        return false;
    }
    bool found = key_repeats_find(table->batch_scratch, keys, repeats);
    table->repeats_pause = found ? 0 : BATCHES_WITHOUT_REPEATS;
    return found;
}

static bool find_by_runs(GroupTable *table, const Batch *keys, const KeyRepeats *repeats, Error *err) {
    Batch heads =
        batch_select(table->batch_scratch, keys, (Selection){.rows = repeats->heads, .count = repeats->head_count});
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
    uint64_t packed[BATCH_ROWS + PACKED_INDEX_LOOKAHEAD];
    KeyRepeats repeats;
    table->index.keys = packed;
    arena_reset(table->batch_scratch);
    bool ok = has_repeats(table, keys, &repeats) ? find_by_runs(table, keys, &repeats, err) : find(table, keys, err);
    table->index.keys = NULL;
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
    return key_coder_decode(&table->coder, &table->store, scratch, first, count);
}

Batch group_table_keys(GroupTable *table, Arena *scratch, uint32_t first, uint32_t count) {
    for (size_t at = 0; at < table->store.column_count && first == 0; at++) {
        drop_zero_signs(builder_vector(table->store.columns[at]));
    }
    return key_coder_decode(&table->coder, &table->store, scratch, first, count);
}
