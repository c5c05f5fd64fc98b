/* group_table.c: the two indexes over packed keys, and the choice among them and general hashing. */
#include "function/aggregate/table/group_table.h"

#include "function/aggregate/table/key_packer.h"

enum {
    ALWAYS_DIRECT_BITS = 14,
    MOST_DIRECT_BITS = 26,
    DIRECT_SLOTS_PER_KEY = 32, /* an array this sparse is still faster than hashing, and not much larger */
    PACKED_SLOTS_PER_KEY = 2,
    CACHED_BYTES = 1 << 19,
    PREFETCH_DISTANCE = 16,
    ROWS_PER_RARE_MISS = 32,
    SAMPLED_ROWS = 128,
};

typedef enum GroupTableMode { MODE_UNFITTED, MODE_DIRECT, MODE_PACKED, MODE_GENERAL } GroupTableMode;

/* In both indexes a slot holds its group plus one, or 0. */
typedef struct __attribute__((packed, aligned(4))) PackedSlot {
    uint64_t key;
    uint32_t number;
} PackedSlot;

struct GroupTable {
    Arena *scratch;
    KeyStore store;
    KeyPacker packer;
    GroupTableMode mode;
    Growable index;
    unsigned index_bits;
    uint32_t expected; /* the groups that it had when it was last cleared */
    bool misses_often;
    KeyMatches matches;
    uint64_t packed[BATCH_ROWS + PREFETCH_DISTANCE];
};

GroupTable *group_table_new(Arena *arena, TypeList key_types) {
    GroupTable *table = ARENA_NEW(arena, GroupTable);
    table->scratch = arena_child(arena);
    key_store_init(&table->store, arena, key_types);
    key_packer_init(&table->packer, arena, key_types);
    growable_init(&table->index, arena);
    return table;
}

void group_table_clear(GroupTable *table) {
    table->expected = table->store.count;
    table->mode = MODE_UNFITTED;
    table->misses_often = true;
    table->index.size = 0;
    key_store_clear(&table->store);
    key_packer_clear(&table->packer);
}

uint32_t group_table_count(const GroupTable *table) { return table->store.count; }
size_t group_table_size(const GroupTable *table) { return table->index.size + key_store_size(&table->store); }

Selection group_table_new_rows(const GroupTable *table) {
    return (Selection){.rows = table->matches.new_rows, .count = table->matches.new_count};
}

/* ---- Finding packed keys. New groups are numbered from `known`. ---- */

/* Whether every key had a group already. */
static bool direct_look_up(GroupTable *table, uint32_t rows) {
    const uint32_t *slots = table->index.data;
    uint32_t all = 0;
    for (uint32_t row = 0; row < rows; row++) {
        all |= table->matches.ids[row] = slots[table->packed[row]] - 1;
    }
    return all != UINT32_MAX;
}

/* It has no branch, because in sorted input no predictor can tell where the runs of equal keys end. */
static void direct_insert(GroupTable *table, uint32_t rows, uint32_t known) {
    uint32_t *slots = table->index.data;
    KeyMatches *matches = &table->matches;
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
    KeyMatches *matches = &table->matches;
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
    table->matches.new_count = 0;
    /* If many rows of the last batch had new keys, this one's probably do too, and a look-up would be wasted. */
    if (table->misses_often) {
        direct_insert(table, rows, known);
    } else if (!direct_look_up(table, rows)) {
        direct_insert_missing(table, rows, known);
    }
    /* In an empty table every row misses, however few the keys are. In any other, the last rows are sample enough. */
    uint32_t missed = known ? 0 : table->matches.new_count;
    uint32_t sampled = known ? MIN(rows, (uint32_t)SAMPLED_ROWS) : rows;
    for (size_t row = rows - sampled; known && table->matches.new_count && row < rows; row++) {
        missed += table->matches.ids[row] >= known;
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
    KeyMatches *matches = &table->matches;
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

static bool index_stored_keys(GroupTable *table, Error *err) {
    for (uint32_t first = 0; first < table->store.count; first += BATCH_ROWS) {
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
    bool is_dense = packer->bits <= MOST_DIRECT_BITS && (size_t)1 << packer->bits <= most_keys * DIRECT_SLOTS_PER_KEY;
    size_t slot_size = sizeof(uint32_t);
    if (is_dense || packer->bits <= ALWAYS_DIRECT_BITS) {
        table->mode = MODE_DIRECT;
        table->index_bits = packer->bits;
    } else {
        key_packer_loosen(packer);
        table->mode = MODE_PACKED;
        table->index_bits =
            (unsigned)__builtin_ctzll(next_power_of_two((most_keys + most_keys / 4) * PACKED_SLOTS_PER_KEY));
        slot_size = sizeof(PackedSlot);
    }
    table->index.size = 0;
    return growable_zero_to(&table->index, slot_size << table->index_bits, err) && index_stored_keys(table, err);
}

static bool has_room(const GroupTable *table, uint32_t rows) {
    size_t wanted = ((size_t)table->store.count + rows) * PACKED_SLOTS_PER_KEY;
    return table->mode == MODE_DIRECT || (table->mode == MODE_PACKED && wanted <= (size_t)1 << table->index_bits);
}

static bool find(GroupTable *table, const Batch *keys, Error *err) {
    bool fits = false;
    if (has_room(table, keys->rows) &&
        !key_packer_pack(&table->packer, table->scratch, keys, table->packed, &fits, err)) {
        return false;
    }
    if (!fits && table->mode != MODE_GENERAL && !refit(table, keys, err)) {
        return false;
    }
    if (table->mode == MODE_GENERAL) {
        return key_store_find(&table->store, table->scratch, keys, &table->matches, err);
    }
    if (!fits && !pack_fitting(table, keys, err)) {
        return false;
    }
    find_packed_keys(table, keys->rows, table->store.count);
    return key_store_append(&table->store, keys, group_table_new_rows(table), err);
}

bool group_table_find(GroupTable *table, const Batch *keys, Groups *groups, Error *err) {
    ASSERT(keys->rows <= BATCH_ROWS && keys->column_count == table->store.column_count);
    if (keys->column_count == 0) {
        table->matches.new_count = table->store.count == 0;
        table->store.count = 1;
    } else {
        arena_reset(table->scratch);
        if (!find(table, keys, err)) {
            return false;
        }
    }
    *groups = (Groups){.ids = table->matches.ids, .rows = keys->rows, .count = table->store.count};
    return true;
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

Batch group_table_keys(GroupTable *table, Arena *scratch, uint32_t first, uint32_t count) {
    for (size_t at = 0; at < table->store.column_count && first == 0; at++) {
        drop_zero_signs(builder_vector(table->store.columns[at]));
    }
    return key_store_slice(&table->store, scratch, first, count);
}
