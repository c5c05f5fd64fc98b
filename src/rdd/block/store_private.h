/* store_private.h: the inside of a block store, for the files of this folder. */
#pragma once

#include "base/os/machine/shards.h"
#include "rdd/block/admission.h"
#include "rdd/block/block_private.h"
#include "rdd/block/block_store.h"
#include "rdd/block/spill_file.h"

/* A block belongs for life to the shard of the processor that made it. */
struct StoreShard {
    BlockStore *store;
    pthread_mutex_t lock; /* over its blocks, and the rest */
    Block *oldest, *newest;
    SharedSchema *schemas; /* the last used is first */
    /* These two may be read without the lock. */
    atomic_int_fast64_t oldest_time; /* when `oldest` was queued; 0 if there is none */
    atomic_size_t queued_size;
    char padding[CACHE_LINE_SIZE];
};

typedef struct Waiter Waiter;

struct Admission {
    const Budget *budget;
    size_t places;

    pthread_mutex_t lock; /* over the rest. The atomics may be read without it */
    pthread_cond_t changed;
    Waiter *waiters;                /* jobs, in the order that they came */
    atomic_size_t jobs;             /* that have a reservation and are not paused */
    atomic_size_t running;          /* tasks */
    atomic_size_t wanting_solitude; /* tasks that run alone, or wait to */
    bool has_lone_task;
    uint64_t turns;
};

struct BlockStore {
    Reclaimer reclaimer;
    Budget *budget;
    SpillSettings settings;
    SpillFile file;
    Admission admission;
    atomic_size_t users; /* the schemas of its blocks, and the arena that it was started with */

    pthread_mutex_t lock; /* over spilling, which the next four describe */
    pthread_cond_t written;
    size_t writers;
    bool has_failed;
    Error failure; /* of the last attempt */

    StoreShard shards[SHARD_COUNT];
};

static inline BlockStore *block_store_of(const Budget *budget) { return (BlockStore *)budget_reclaimer(budget); }

/* What is charged to the budget, less the blocks that could move to disk now. */
size_t block_store_unspillable_size(const Budget *budget);

/* For a thread outside any job, which cannot run again as a task can: waits a little for running tasks to free `size`
 * bytes, and says whether they have. */
bool admission_await_room(Admission *admission, size_t size);

/* Spilled blocks can be very many, so those of one schema share a copy of it. Sets the block's schema. */
MUST_USE bool shared_schema_acquire(Block *block, const Type *type, Error *err);
/* True if the schema is gone, and with it one of the store's users. */
bool shared_schema_release(StoreShard *shard, SharedSchema *schema);
