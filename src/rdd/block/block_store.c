/* block_store.c: the life of a block: made, queued, read, spilled, freed.
 *
 * Invariants, under the lock of the block's shard:
 *   1. A block is queued exactly when it is sealed, in memory, owned and has no reader.
 *   2. Its memory is freed only when it has no reader.
 *   3. Nothing is charged to the budget while a lock is held, because a charge may come back here to reclaim. */
#include "rdd/block/store_private.h"

#include <time.h>

/* Only for checking invariant 3: a charge that came back here would find it set. */
static _Thread_local bool has_lock;

static void lock_shard(StoreShard *shard) {
    ASSERT(!has_lock);
    pthread_mutex_lock(&shard->lock);
    has_lock = true;
}

static void unlock_shard(StoreShard *shard) {
    has_lock = false;
    pthread_mutex_unlock(&shard->lock);
}

/* ---- The queue. The lock is held. ---- */

/* Invariant 1, for a block that has entered the store. */
static bool is_queued_rightly(const Block *block) {
    return block->queued == (block->sealed && block->arena && !block->abandoned && block->readers == 0);
}

static void publish_queue(StoreShard *shard, size_t size) {
    atomic_store_explicit(&shard->oldest_time, shard->oldest ? shard->oldest->queued_time : 0, memory_order_relaxed);
    atomic_store_explicit(&shard->queued_size, size, memory_order_relaxed);
}

static void enqueue(Block *block) {
    ASSERT(!block->queued);
    StoreShard *shard = block->shard;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    block->queued_time = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
    block->older = shard->newest;
    block->newer = NULL;
    *(shard->newest ? &shard->newest->newer : &shard->oldest) = block;
    shard->newest = block;
    block->queued = true;
    publish_queue(shard, shard->queued_size + block->size);
}

static void dequeue(Block *block) {
    StoreShard *shard = block->shard;
    if (block->queued) {
        *(block->older ? &block->older->newer : &shard->oldest) = block->newer;
        *(block->newer ? &block->newer->older : &shard->newest) = block->older;
        block->queued = false;
        publish_queue(shard, shard->queued_size - block->size);
    }
}

static void add_reader(Block *block) {
    ASSERT(block->sealed);
    dequeue(block);
    block->readers++;
}

/* ---- Making and freeing. ---- */

static void leave_store(BlockStore *store) {
    if (--store->users > 0) {
        return;
    }
    spill_file_release(&store->file);
    for (size_t shard = 0; shard < SHARD_COUNT; shard++) {
        pthread_mutex_destroy(&store->shards[shard].lock);
    }
    pthread_mutex_destroy(&store->lock);
    pthread_cond_destroy(&store->written);
    pthread_mutex_destroy(&store->admission.lock);
    pthread_cond_destroy(&store->admission.changed);
    memory_free(store->budget, store, sizeof(*store));
}

Block *block_create(Budget *budget, const Type *schema, BlockTag tag, Error *err) {
    Block *block = memory_allocate(budget, sizeof(Block), err);
    if (!block) {
        return NULL;
    }
    *block = (Block){
        .arena = arena_create(budget, err), .tag = tag, .shard = &block_store_of(budget)->shards[os_current_shard()]};
    if (!block->arena || !shared_schema_acquire(block, schema, err)) {
        arena_free(block->arena);
        memory_free(budget, block, sizeof(Block));
        return NULL;
    }
    return block;
}

Block *block_create_away(Budget *budget, BlockSummary summary, BlockHome *home, uint32_t position, Error *err) {
    Block *block = block_create(budget, summary.schema, summary.tag, err);
    if (block) {
        arena_free(block->arena);
        block->arena = NULL;
        block->rows = summary.rows;
        block->size = summary.size;
        block->sealed = true;
        block->home = home;
        block->position = position;
    }
    return block;
}

static void destroy(Block *block) {
    ASSERT(block->abandoned && block->readers == 0 && !block->queued);
    StoreShard *shard = block->shard;
    BlockStore *store = shard->store;
    SharedSchema *schema = block->shared_schema;
    if (block->home && block->home->release) {
        block->home->release(block->home);
    }
    if (block->on_disk) {
        spill_file_discard(&store->file, (SpillExtent){.offset = block->file_offset, .size = block->file_size});
    }
    arena_free(block->arena);
    memory_free(store->budget, block, sizeof(Block));
    if (shared_schema_release(shard, schema)) {
        leave_store(store);
    }
}

void block_free(Block *block) {
    if (!block) {
        return;
    }
    lock_shard(block->shard);
    ASSERT(!block->abandoned);
    dequeue(block);
    block->abandoned = true;
    bool is_unread = block->readers == 0;
    unlock_shard(block->shard);
    if (is_unread) {
        destroy(block);
    }
}

/* ---- Reading and spilling. ---- */

static void remove_reader(void *resource) {
    Block *block = resource;
    Arena *spilled = NULL;
    lock_shard(block->shard);
    ASSERT(block->readers > 0 && is_queued_rightly(block));
    bool is_last = --block->readers == 0, is_abandoned = block->abandoned;
    bool leaves_disk = is_last && block->discarded && block->on_disk;
    if (is_last && (block->on_disk || block->discarded)) {
        spilled = block->arena;
        block->arena = NULL;
        block->on_disk = !block->discarded;
    } else if (is_last && !is_abandoned && !block->home) {
        enqueue(block);
    }
    ASSERT(is_queued_rightly(block) && (!spilled || block->readers == 0));
    BlockStore *store = block->shard->store;
    SpillExtent extent = {.offset = block->file_offset, .size = block->file_size};
    unlock_shard(block->shard);
    arena_free(spilled);
    if (leaves_disk) {
        spill_file_discard(&store->file, extent);
    }
    if (is_last && is_abandoned) {
        destroy(block);
    }
}

static bool start_reading(Block *block) {
    lock_shard(block->shard);
    bool in_memory = block->arena;
    add_reader(block);
    unlock_shard(block->shard);
    return in_memory;
}

void block_discard(Block *block) {
    start_reading(block);
    block->discarded = true;
    remove_reader(block);
}

bool block_read(Block *block, Arena *arena, BatchList *batches, Error *err) {
    if (block->discarded) {
        return error_internal(err, "A block was read after it was discarded");
    }
    bool in_memory = start_reading(block);
    arena_defer(arena, remove_reader, block);
    if (block->home) {
        return block->home->read(block->home, block->position, block->schema, arena, batches, err);
    }
    if (in_memory) {
        *batches = (BatchList){.items = block->batches.items, .count = block->batches.count};
        return true;
    }
    return spill_file_read(&block->shard->store->file,
                           (SpillExtent){.offset = block->file_offset, .size = block->file_size}, block->schema, arena,
                           batches, err);
}

static _Thread_local uint64_t spilled_by_thread;

uint64_t block_store_spilled_by_thread(void) { return spilled_by_thread; }

/* The caller is a reader of the block, and stops being one. */
static bool write_out(Block *block, Error *err) {
    BlockStore *store = block->shard->store;
    SpillExtent extent;
    bool ok = spill_file_write(&store->file, block->batches, block->size, &extent, err);
    spilled_by_thread += ok ? extent.size : 0;
    lock_shard(block->shard);
    bool is_second_copy = ok && block->on_disk;
    if (ok && !is_second_copy) {
        block->on_disk = true;
        block->file_offset = extent.offset;
        block->file_size = extent.size;
    }
    unlock_shard(block->shard);
    if (is_second_copy) {
        spill_file_discard(&store->file, extent);
    }
    remove_reader(block);
    return ok;
}

bool block_spill(Block *block, Error *err) {
    if (start_reading(block)) {
        return write_out(block, err);
    }
    remove_reader(block);
    return true;
}

bool block_is_in_memory(Block *block) {
    lock_shard(block->shard);
    bool in_memory = block->arena || block->home;
    unlock_shard(block->shard);
    return in_memory;
}

bool block_enter_store(Block *block, Error *err) {
    if (block->shard->store->settings.always) {
        return block_spill(block, err);
    }
    lock_shard(block->shard);
    enqueue(block);
    ASSERT(is_queued_rightly(block));
    unlock_shard(block->shard);
    return true;
}

/* ---- Reclaiming. ---- */

static StoreShard *shard_with_oldest_block(BlockStore *store) {
    StoreShard *found = NULL;
    int64_t earliest = INT64_MAX;
    for (StoreShard *shard = store->shards; shard < store->shards + SHARD_COUNT; shard++) {
        int64_t time = atomic_load_explicit(&shard->oldest_time, memory_order_relaxed);
        if (time && time < earliest) {
            earliest = time;
            found = shard;
        }
    }
    return found;
}

/* The caller becomes its reader. NULL if no block is queued. */
static Block *take_oldest_block(BlockStore *store) {
    Block *block = NULL;
    for (StoreShard *shard; !block && (shard = shard_with_oldest_block(store));) {
        lock_shard(shard);
        block = shard->oldest;
        if (block) {
            ASSERT(block->queued && is_queued_rightly(block));
            add_reader(block);
        }
        unlock_shard(shard);
    }
    return block;
}

/* With nothing left to spill, it is still worth waiting for what another thread is spilling. */
static bool reclaim(Reclaimer *self, size_t wanted) {
    ASSERT(!has_lock);
    BlockStore *store = (BlockStore *)self;
    bool is_urgent = wanted > 0;
    if (!is_urgent && !shard_with_oldest_block(store)) {
        return false;
    }
    pthread_mutex_lock(&store->lock);
    Block *block = is_urgent || !store->has_failed ? take_oldest_block(store) : NULL;
    bool may_help = block || (is_urgent && store->writers > 0);
    if (block) {
        store->writers++;
        pthread_mutex_unlock(&store->lock);
        Error failure;
        may_help = write_out(block, &failure);
        pthread_mutex_lock(&store->lock);
        store->writers--;
        store->has_failed = !may_help;
        if (store->has_failed) {
            store->failure = failure;
        }
        pthread_cond_broadcast(&store->written);
    } else if (may_help) {
        pthread_cond_wait(&store->written, &store->lock);
    }
    pthread_mutex_unlock(&store->lock);
    return may_help || (is_urgent && !block && admission_await_room(&store->admission, wanted));
}

static void explain(Reclaimer *self, Error *err) {
    BlockStore *store = (BlockStore *)self;
    pthread_mutex_lock(&store->lock);
    if (store->has_failed && shard_with_oldest_block(store)) {
        *err = store->failure;
    }
    pthread_mutex_unlock(&store->lock);
}

size_t block_store_unspillable_size(const Budget *budget) {
    const BlockStore *store = block_store_of(budget);
    size_t queued = 0, used = budget_used(budget);
    for (size_t shard = 0; shard < SHARD_COUNT; shard++) {
        queued += atomic_load_explicit(&store->shards[shard].queued_size, memory_order_relaxed);
    }
    return used - MIN(queued, used);
}

/* ---- The store. ---- */

static void stop(void *resource) {
    BlockStore *store = resource;
    budget_set_reclaimer(store->budget, NULL);
    leave_store(store);
}

bool block_store_start(Arena *arena, SpillSettings settings, Error *err) {
    Budget *budget = arena_budget(arena);
    BlockStore *store = memory_allocate(budget, sizeof(BlockStore), err);
    if (!store) {
        return false;
    }
    size_t places = admission_places(budget_limit(budget));
    *store = (BlockStore){.reclaimer = {.reclaim = reclaim, .explain = explain},
                          .budget = budget,
                          .settings = settings,
                          .admission = {.budget = budget,
                                        .places = MAX(places, settings.threads),
                                        .lock = PTHREAD_MUTEX_INITIALIZER,
                                        .changed = PTHREAD_COND_INITIALIZER},
                          .users = 1,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .written = PTHREAD_COND_INITIALIZER};
    for (size_t shard = 0; shard < SHARD_COUNT; shard++) {
        store->shards[shard] = (StoreShard){.store = store, .lock = PTHREAD_MUTEX_INITIALIZER};
    }
    budget_set_reclaimer(budget, &store->reclaimer);
    arena_defer(arena, stop, store);
    return spill_file_init(&store->file, arena_str(arena, settings.folder)) || budget_refuse(budget, 1, err);
}
