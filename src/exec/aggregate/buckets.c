/* buckets.c: taking the low bits off a key, and putting them back. */
#include "exec/aggregate/buckets.h"

#include "base/memory/growable.h"
#include "base/os/simd.h"
#include "vector/compare.h"

enum { LARGEST_REMEMBERED = 1 << 17 };

/* The hash keys of the entries of one dictionary; 0 where it is not yet known. */
typedef struct KnownHashes {
    uint64_t dictionary_id;
    Growable keys;
} KnownHashes;

struct Buckets {
    const AggregateLayout *layout;
    unsigned bits;
    KnownHashes *known; /* for each key */
};

Buckets *buckets_new(Arena *arena, const AggregateLayout *layout, uint32_t count) {
    Buckets *buckets = ARENA_NEW(arena, Buckets);
    *buckets = (Buckets){.layout = layout,
                         .bits = (unsigned)__builtin_ctz(count),
                         .known = ARENA_ARRAY(arena, KnownHashes, layout->key_types.count)};
    for (size_t at = 0; at < layout->key_types.count; at++) {
        growable_init(&buckets->known[at].keys, arena);
    }
    return buckets;
}

static ALWAYS_INLINE int64_t integer_load(const void *values, size_t row, bool is_long) {
    return is_long ? ((const int64_t *)values)[row] : ((const int32_t *)values)[row];
}

static ALWAYS_INLINE void integer_store(void *values, size_t row, bool is_long, int64_t value) {
    if (is_long) {
        ((int64_t *)values)[row] = value;
    } else {
        ((int32_t *)values)[row] = (int32_t)value;
    }
}

static ALWAYS_INLINE void split_loop(const Vector *key, unsigned bits, void *restrict high, uint8_t *restrict low,
                                     bool is_long) {
    const void *values = key->values;
    for (size_t row = 0, rows = key->count; row < rows; row++) {
        int64_t value = integer_load(values, row, is_long);
        integer_store(high, row, is_long, value >> bits);
        low[row] = (uint8_t)(value & ((1 << bits) - 1));
    }
}

static ALWAYS_INLINE void split_key_body(const Vector *key, unsigned bits, void *high, uint8_t *low) {
    if (key->type->storage == STORAGE_INT64) {
        split_loop(key, bits, high, low, true);
    } else {
        split_loop(key, bits, high, low, false);
    }
    for (size_t row = 0; key->validity && row < key->count; row++) {
        low[row] &= -bitmap_get(key->validity, row);
    }
}
SIMD_WIDE_PROCEDURE(split_key, (const Vector *key, unsigned bits, void *high, uint8_t *low), (key, bits, high, low))

static ALWAYS_INLINE void mix_top_bits_body(const uint64_t *hashes, size_t rows, unsigned bits, uint8_t *restrict out) {
    for (size_t row = 0; row < rows; row++) {
        out[row] ^= (uint8_t)(hashes[row] >> (64 - bits));
    }
}
SIMD_WIDE_PROCEDURE(mix_top_bits, (const uint64_t *hashes, size_t rows, unsigned bits, uint8_t *out),
                    (hashes, rows, bits, out))

/* A column that hashes as `column` does, and for which each entry of a dictionary is hashed only once. */
static const Vector *easy_to_hash(KnownHashes *known, Arena *scratch, const Vector *column, Error *err) {
    if (column->form != VECTOR_DICTIONARY || !column->dictionary_id || column->type->storage < STORAGE_STRING ||
        column->dictionary->count > LARGEST_REMEMBERED) {
        return column;
    }
    known->keys.size = known->dictionary_id == column->dictionary_id ? known->keys.size : 0;
    known->dictionary_id = column->dictionary_id;
    if (!growable_zero_to(&known->keys, column->dictionary->count * sizeof(uint64_t), err)) {
        return NULL;
    }
    Vector *keys = vector_new_uninitialised(scratch, type_of(TYPE_BIGINT), column->count);
    keys->validity = column->validity;
    uint64_t *by_entry = known->keys.data, *by_row = keys->values;
    const uint32_t *entries = column->indexes;
    for (size_t row = 0, rows = column->count; row < rows; row++) {
        if (UNLIKELY(!by_entry[entries[row]])) {
            by_entry[entries[row]] = vector_hash_key(column->dictionary, entries[row]);
        }
        by_row[row] = by_entry[entries[row]];
    }
    return keys;
}

static bool mix_in_keys(Buckets *buckets, Arena *scratch, const Batch *batch, uint8_t *bytes, Error *err) {
    Batch keys = batch_new(scratch, buckets->layout->key_types.count, batch->rows);
    for (size_t at = 0; at < keys.column_count; at++) {
        keys.columns[at] = easy_to_hash(&buckets->known[at], scratch, batch->columns[at], err);
        if (!keys.columns[at]) {
            return false;
        }
    }
    uint64_t hashes[BATCH_ROWS];
    vectors_hash(keys.columns, keys.column_count, keys.rows, hashes);
    mix_top_bits(hashes, keys.rows, buckets->bits, bytes);
    return true;
}

bool buckets_choose(Buckets *buckets, Arena *scratch, Batch *batch, uint8_t *chosen, Error *err) {
    size_t column = buckets->layout->integer_key;
    memset(chosen, 0, batch->rows);
    if (!buckets->bits) {
        return true;
    }
    if (column != NO_COLUMN) {
        const Vector *key = vector_flatten(scratch, batch->columns[column]);
        Vector *high = vector_new_uninitialised(scratch, key->type, batch->rows);
        high->validity = key->validity;
        split_key(key, buckets->bits, high->values, chosen);
        batch->columns[column] = high;
    }
    return mix_in_keys(buckets, scratch, batch, chosen, err);
}

bool buckets_restore_keys(Buckets *buckets, uint32_t bucket, Arena *scratch, Batch *keys, Error *err) {
    const AggregateLayout *layout = buckets->layout;
    unsigned bits = buckets->bits;
    if (!bits || layout->integer_key == NO_COLUMN) {
        return true;
    }
    uint8_t low[BATCH_ROWS];
    if (!mix_in_keys(buckets, scratch, keys, memset(low, (int)bucket, keys->rows), err)) {
        return false;
    }
    Vector *key = vector_gather(scratch, keys->columns[layout->integer_key], (Selection){.count = keys->rows});
    bool is_long = key->type->storage == STORAGE_INT64;
    for (size_t row = 0; row < keys->rows; row++) {
        uint64_t high = (uint64_t)integer_load(key->values, row, is_long);
        integer_store(key->values, row, is_long, (int64_t)(high << bits | low[row]));
    }
    keys->columns[layout->integer_key] = key;
    return true;
}
