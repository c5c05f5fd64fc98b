/* key_store.c: keys in columns, behind an open-addressing table that is probed a batch at a time.
 *
 * A round of probing trusts the hashes: it gives each row the first slot with its tag, or else an empty one. The keys
 * are then compared a column at a time, and the rare row whose tag misled it goes round again. */
#include "function/aggregate/table/key_store.h"

#include "vector/compare.h"

enum { PREFETCH_DISTANCE = 16, SLOTS_PER_KEY = 2, MOST_KEYS = 1 << 30 };
/* While the slots stay in the cache, a collision costs more than an empty slot. */
enum { SPARSE_SLOTS_PER_KEY = 4, MOST_SPARSE_SLOTS = 1 << 18 };

typedef struct KeySlot {
    uint32_t tag; /* its low bits are the slot's home */
    uint32_t number;
} KeySlot;

/* The rows that are not settled, and the slot that each has come to. */
typedef struct Probes {
    uint32_t count;
    uint32_t rows[BATCH_ROWS];
    uint32_t places[BATCH_ROWS + PREFETCH_DISTANCE];
    uint32_t candidates[BATCH_ROWS];
} Probes;

void key_store_init(KeyStore *store, Arena *arena, TypeList types) {
    *store = (KeyStore){.column_count = types.count, .columns = ARENA_ARRAY(arena, VectorBuilder *, types.count)};
    for (size_t at = 0; at < types.count; at++) {
        store->columns[at] = builder_new(arena, types.items[at]);
    }
    growable_init(&store->slots, arena);
}

static size_t slot_count(const KeyStore *store) { return store->slots.size / sizeof(KeySlot); }

/* A table that was well used keeps its size, since the next keys are likely to be as many. */
void key_store_clear(KeyStore *store) {
    for (size_t at = 0; at < store->column_count; at++) {
        builder_clear(store->columns[at]);
    }
    if (store->indexed > slot_count(store) / 16) {
        memset(store->slots.data, 0, store->slots.size);
    } else {
        store->slots.size = 0;
    }
    store->count = store->indexed = 0;
}

size_t key_store_size(const KeyStore *store) {
    size_t size = store->slots.size;
    for (size_t at = 0; at < store->column_count; at++) {
        size += builder_size(store->columns[at]);
    }
    return size;
}

void key_store_replace_column(KeyStore *store, size_t position, VectorBuilder *column) {
    store->columns[position] = column;
    store->slots.size = 0;
    store->indexed = 0;
}

Batch key_store_slice(KeyStore *store, Arena *scratch, uint32_t first, uint32_t count) {
    ASSERT(first + count <= store->count || store->column_count == 0);
    Batch keys = batch_new(scratch, store->column_count, count);
    for (size_t at = 0; at < store->column_count; at++) {
        keys.columns[at] = vector_slice(scratch, builder_vector(store->columns[at]), first, count);
    }
    return keys;
}

bool key_store_append(KeyStore *store, const Batch *keys, Selection rows, Error *err) {
    if (store->count + rows.count > MOST_KEYS) {
        return error_limit(err, "The number of groups in one partition", MOST_KEYS);
    }
    for (size_t at = 0; at < store->column_count && rows.count; at++) {
        if (!builder_append(store->columns[at], keys->columns[at], rows, err)) {
            return false;
        }
    }
    store->count += rows.count;
    return true;
}

/* The top bits of a hash may have chosen the partition, and are then the same for all keys here. */
static ALWAYS_INLINE uint32_t tag_of(uint64_t hash) { return (uint32_t)(hash >> 20); }

static ALWAYS_INLINE void place(KeySlot *slots, size_t mask, KeySlot slot) {
    size_t at = slot.tag & mask;
    while (slots[at].number) {
        at = (at + 1) & mask;
    }
    slots[at] = slot;
}

static bool make_room(KeyStore *store, size_t keys, Error *err) {
    size_t wanted = next_power_of_two(MAX(keys * SLOTS_PER_KEY, MIN(keys * SPARSE_SLOTS_PER_KEY, MOST_SPARSE_SLOTS)));
    if (wanted <= slot_count(store)) {
        return true;
    }
    Growable old = store->slots;
    store->slots = (Growable){.budget = old.budget};
    bool ok = growable_zero_to(&store->slots, wanted * sizeof(KeySlot), err);
    const KeySlot *slots = old.data;
    for (size_t at = 0; ok && at < old.size / sizeof(KeySlot); at++) {
        if (slots[at].number) {
            place(store->slots.data, wanted - 1, slots[at]);
        }
    }
    growable_release(&old);
    return ok;
}

/* Gives a slot to the keys that key_store_append added. */
static void index_appended(KeyStore *store, Arena *scratch, uint64_t *hashes) {
    while (store->indexed < store->count) {
        uint32_t rows = MIN(store->count - store->indexed, (uint32_t)BATCH_ROWS);
        Batch keys = key_store_slice(store, scratch, store->indexed, rows);
        vectors_hash(keys.columns, keys.column_count, rows, hashes);
        for (uint32_t row = 0; row < rows; row++) {
            place(store->slots.data, slot_count(store) - 1,
                  (KeySlot){.tag = tag_of(hashes[row]), .number = ++store->indexed});
        }
    }
}

/* Settles the rows that come to an empty slot, and leaves the others with a candidate. */
static void probe(KeyStore *store, const uint64_t *hashes, Probes *probes, KeyMatches *matches) {
    KeySlot *slots = store->slots.data;
    uint32_t mask = (uint32_t)(slot_count(store) - 1);
    uint32_t keys = store->indexed;
    uint32_t *new_row = matches->new_rows + matches->new_count;
    uint32_t left = 0;
    for (uint32_t at = 0, count = probes->count; at < count; at++) {
        __builtin_prefetch(&slots[probes->places[at + PREFETCH_DISTANCE] & mask]);
        uint32_t row = probes->rows[at];
        uint32_t tag = tag_of(hashes[row]);
        uint32_t slot = probes->places[at] & mask;
        /* One branch, on a collision. Whether the key is new is as hard to predict as it is cheap to compute. */
        while (UNLIKELY(((slots[slot].tag ^ tag) & -(uint32_t)(slots[slot].number != 0)) != 0)) {
            slot = (slot + 1) & mask;
        }
        uint32_t is_new = slots[slot].number == 0;
        keys += is_new;
        uint32_t number = slots[slot].number | (keys & -is_new);
        slots[slot] = (KeySlot){.tag = tag, .number = number};
        matches->ids[row] = number - 1;
        *new_row = row;
        new_row += is_new;
        probes->rows[left] = row;
        probes->places[left] = slot;
        probes->candidates[left] = number - 1;
        left += !is_new;
    }
    probes->count = left;
    matches->new_count += keys - store->indexed;
    store->indexed = keys;
}

/* Keeps the rows whose candidate is another key, and moves them past it. */
static void verify(KeyStore *store, const Batch *keys, Probes *probes) {
    uint8_t equal[BATCH_ROWS];
    memset(equal, 1, probes->count);
    for (size_t at = 0; at < store->column_count && probes->count; at++) {
        const Vector *stored = builder_vector(store->columns[at]);
        vector_match(keys->columns[at], probes->rows, stored, probes->candidates, probes->count, equal);
    }
    uint32_t left = 0;
    for (uint32_t at = memchr(equal, 0, probes->count) ? 0 : probes->count; at < probes->count; at++) {
        if (!equal[at]) {
            probes->rows[left] = probes->rows[at];
            probes->places[left++] = probes->places[at] + 1;
        }
    }
    probes->count = left;
}

bool key_store_find(KeyStore *store, Arena *scratch, const Batch *keys, KeyMatches *matches, Error *err) {
    ASSERT(keys->rows <= BATCH_ROWS && keys->column_count == store->column_count);
    uint64_t hashes[BATCH_ROWS];
    if (!make_room(store, (size_t)store->count + keys->rows, err)) {
        return false;
    }
    index_appended(store, scratch, hashes);
    vectors_hash(keys->columns, keys->column_count, keys->rows, hashes);
    Probes probes;
    probes.count = keys->rows;
    for (uint32_t row = 0; row < keys->rows; row++) {
        probes.rows[row] = row;
        probes.places[row] = tag_of(hashes[row]);
    }
    memset(probes.places + keys->rows, 0, PREFETCH_DISTANCE * sizeof(uint32_t));
    matches->new_count = 0;
    while (probes.count) {
        uint32_t earlier = matches->new_count;
        probe(store, hashes, &probes, matches);
        if (!key_store_append(store, keys,
                              (Selection){.rows = matches->new_rows + earlier, .count = matches->new_count - earlier},
                              err)) {
            return false;
        }
        verify(store, keys, &probes);
    }
    ASSERT(store->indexed == store->count);
    return true;
}
