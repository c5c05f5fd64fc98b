/* block_private.h: the inside of a block, for block.c, which fills it, and block_store.c, which keeps it. */
#pragma once

#include "rdd/block/block.h"

#include <stdatomic.h>

typedef struct Filling Filling;
typedef struct BlockStore BlockStore;
typedef struct StoreShard StoreShard;
typedef struct SharedSchema SharedSchema;

struct Block {
    const Type *schema;
    BlockTag tag;
    uint64_t rows;
    size_t size;
    bool sealed;
    Filling *filling;
    BlockHome *home;
    uint32_t position;

    /* Once it is sealed, its shard's lock guards the rest. */
    Arena *arena; /* holds the batches; NULL when they are only on disk */
    BatchList batches;
    StoreShard *shard;
    SharedSchema *shared_schema;
    uint32_t readers; /* a thread that writes it to disk is one */
    bool queued;
    bool abandoned; /* freed by its owner, and waiting for its readers */
    atomic_bool discarded;
    bool on_disk;
    uint64_t file_offset;
    uint64_t file_size;
    int64_t queued_time;
    Block *older, *newer;
};

/* Of a block that was just sealed. */
MUST_USE bool block_enter_store(Block *block, Error *err);
