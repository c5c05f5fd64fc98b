/* buckets.h: the bucket of each group. It stands for the low bits of an integer key, which therefore need not travel:
 *
 *     bucket = (the low bits of that key) XOR (the hash of the keys, without those bits)
 *
 * Within a bucket, keys that differ still differ without them. So dense keys stay dense, and index a small array. */
#pragma once

#include "exec/aggregate/layout.h"

enum { MOST_BUCKETS = 256 };

typedef struct Bucket {
    uint32_t number;
    uint32_t count; /* a power of two */
} Bucket;

/* These take up to BATCH_ROWS rows whose first columns are the keys, and replace that key's column. */
void buckets_choose(const AggregateLayout *layout, uint32_t bucket_count, Arena *scratch, Batch *batch,
                    uint8_t *buckets);
void buckets_restore_keys(const AggregateLayout *layout, Bucket bucket, Arena *scratch, Batch *keys);
