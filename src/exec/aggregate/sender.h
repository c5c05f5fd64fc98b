/* sender.h: sends one stream's rows to buckets by their keys, in as few bytes as is cheap, and restores them.
 *
 * In the blocks, numbers are as narrow as their values allow, and a string column with few values has a dictionary.
 * Keys lack the bits that their bucket stands for: see buckets.h. */
#pragma once

#include "exec/aggregate/layout.h"
#include "rdd/task.h"

typedef struct Sender Sender;

/* `bucket_count` is a power of two. Its blocks become the task's. */
Sender *sender_new(Task *task, const AggregateLayout *layout, uint32_t bucket_count);
/* `schema` is one of a stream's. A new block is tagged with `partition`. */
MUST_USE bool sender_send(Sender *sender, const Type *schema, const Batch *batch, uint32_t partition, Error *err);
/* Seals every row so far into blocks. */
MUST_USE bool sender_flush(Sender *sender, Error *err);

/* A batch of a block under the types of `schema`, which it was sent with. Its keys still lack the bits. */
Batch sender_restore_types(Arena *scratch, const Type *schema, const Batch *sent);
