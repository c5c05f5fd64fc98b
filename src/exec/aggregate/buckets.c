/* buckets.c: taking the low bits off a key, and putting them back. */
#include "exec/aggregate/buckets.h"

#include "base/os/simd.h"
#include "vector/compare.h"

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

static void mix_in_keys(const AggregateLayout *layout, const Batch *batch, unsigned bits, uint8_t *bytes) {
    uint64_t hashes[BATCH_ROWS];
    vectors_hash(batch->columns, layout->key_types.count, batch->rows, hashes);
    mix_top_bits(hashes, batch->rows, bits, bytes);
}

void buckets_choose(const AggregateLayout *layout, uint32_t bucket_count, Arena *scratch, Batch *batch,
                    uint8_t *buckets) {
    unsigned bits = (unsigned)__builtin_ctz(bucket_count);
    size_t column = layout->integer_key;
    memset(buckets, 0, batch->rows);
    if (bits && column != NO_COLUMN) {
        const Vector *key = vector_flatten(scratch, batch->columns[column]);
        Vector *high = vector_new_uninitialised(scratch, key->type, batch->rows);
        high->validity = key->validity;
        split_key(key, bits, high->values, buckets);
        batch->columns[column] = high;
    }
    if (bits) {
        mix_in_keys(layout, batch, bits, buckets);
    }
}

void buckets_restore_keys(const AggregateLayout *layout, Bucket bucket, Arena *scratch, Batch *keys) {
    unsigned bits = (unsigned)__builtin_ctz(bucket.count);
    if (!bits || layout->integer_key == NO_COLUMN) {
        return;
    }
    uint8_t low[BATCH_ROWS];
    mix_in_keys(layout, keys, bits, memset(low, (int)bucket.number, keys->rows));
    Vector *key = vector_gather(scratch, keys->columns[layout->integer_key], (Selection){.count = keys->rows});
    bool is_long = key->type->storage == STORAGE_INT64;
    for (size_t row = 0; row < keys->rows; row++) {
        uint64_t high = (uint64_t)integer_load(key->values, row, is_long);
        integer_store(key->values, row, is_long, (int64_t)(high << bits | low[row]));
    }
    keys->columns[layout->integer_key] = key;
}
