/* block_set.h: rows that are kept from one job to the next: a shuffle's output, a partition of a cached RDD, or a block
 * of a cached plan.
 *
 * A set of blocks never changes, and is counted, so a job keeps the sets that it planned on whatever happens meanwhile.
 * Every call but broadcast_drop is safe from any thread. */
#pragma once

#include "rdd/rdd.h"

#include <pthread.h>

/* The read-only value that a sink's `share` builds from a stage's blocks. */
typedef struct Broadcast {
    pthread_mutex_t lock; /* held while it is built */
    Arena *arena;
    const void *value; /* NULL until then */
} Broadcast;

/* Nobody may be using the value. */
void broadcast_drop(Broadcast *broadcast);

typedef struct BlockSet BlockSet;
typedef LIST_OF(BlockSet *) BlockSets;

/* It has one reference. Even if it fails, it takes over the blocks and `notes`, which is NULL or a root arena that
 * holds what the maker knows about them. */
MUST_USE BlockSet *block_set_new(Budget *budget, BlockList blocks, Arena *notes, Error *err);
/* NULL is ignored. */
void block_set_release(BlockSet *set);
/* Adds a reference that ends with `arena`. */
void block_set_keep(Arena *arena, BlockSet *set);
BlockList block_set_blocks(BlockSet *set);
/* It is freed with the set. */
Broadcast *block_set_broadcast(BlockSet *set);

typedef enum Persistence { PERSIST_NONE, PERSIST_IN_MEMORY, PERSIST_ON_DISK } Persistence;

/* Slots that each hold a set or nothing: one for all of a stage's output, or one for each partition of a cache. */
struct KeptOutput {
    Budget *budget;
    bool by_partition;
    uint32_t slot_count;

    pthread_mutex_t lock; /* over the rest */
    Persistence persistence;
    BlockSet **slots; /* NULL while all are empty */
    uint32_t filled_count;
};

/* Its owner sets it to PERSIST_NONE before `arena` is freed. */
KeptOutput *kept_output_for_stage(Arena *arena);
/* The same, but it keeps nothing until it is given a persistence. */
KeptOutput *kept_output_for_cache(Arena *arena, uint32_t partition_count);

Persistence kept_output_persistence(KeptOutput *kept);
/* PERSIST_NONE also empties it. */
void kept_output_set_persistence(KeptOutput *kept, Persistence persistence);
void kept_output_clear(KeptOutput *kept);
bool kept_output_is_full(KeptOutput *kept);

/* A new reference to the slot's set, or NULL. */
BlockSet *kept_output_get(KeptOutput *kept, uint32_t slot);
/* Takes over the blocks, even if it fails, and gives a reference to a set of those rows. If another job filled the
 * slot first, that is the other's set, so that all readers see the same rows. Under PERSIST_NONE nothing is kept. */
MUST_USE BlockSet *kept_output_put(KeptOutput *kept, uint32_t slot, BlockList blocks, Error *err);
