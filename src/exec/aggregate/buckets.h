/* buckets.h: the bucket of each group. It stands for the low bits of an integer key, which therefore need not travel:
 *
 *     bucket = (the low bits of that key) XOR (the hash of the keys, without those bits)
 *
 * Within a bucket, keys that differ still differ without them. So dense keys stay dense, and index a small array. */
#pragma once

#include "exec/aggregate/layout.h"

enum { MOST_BUCKETS = 256 };

typedef struct Buckets Buckets;

/* `count` is a power of two. */
Buckets *buckets_new(Arena *arena, const AggregateLayout *layout, uint32_t count);

/* These take up to BATCH_ROWS rows whose first columns are the keys, and replace that key's column. */
MUST_USE bool buckets_choose(Buckets *buckets, Arena *scratch, Batch *batch, uint8_t *chosen, Error *err);
MUST_USE bool buckets_restore_keys(Buckets *buckets, uint32_t bucket, Arena *scratch, Batch *keys, Error *err);
