/* block_store.c: the life of a block: made, queued, read, spilled, freed.
 *
 * Invariants, under the lock:
 *   1. A block is queued exactly when it is sealed, in memory, owned and has no reader.
 *   2. Its memory is freed only when it has no reader.
 *   3. Nothing is charged to the budget while the lock is held, because a charge may come back here to reclaim. */
#include "rdd/block/block_store.h"

#include "rdd/block/block_private.h"
#include "rdd/block/spill_file.h"

enum {
    LARGEST_BLOCK_SIZE = 16 << 20,
    SMALLEST_BLOCK_SIZE = 32 << 10,
    /* Rows that an operator takes in may need several times their size, as a table with its index. */
    WORKING_DIVISOR = 6,
    /* The blocks that all tasks are filling cannot spill, and get this fraction of the budget. */
    OPEN_BLOCKS_DIVISOR = 8,
    LEAST_OPEN_BLOCKS = 16,
};

/* Spilled blocks can be very many, so those of one schema share a copy of it. */
struct SharedSchema {
    Arena *arena;
    Str encoded;
    const Type *type;
    size_t users;
    SharedSchema *next;
};

struct BlockStore {
    Reclaimer reclaimer;
    Budget *budget;
    SpillSettings settings;
    SpillFile file;
    pthread_mutex_t lock;
    pthread_cond_t written;
    Block *oldest, *newest;
    SharedSchema *schemas;
    size_t users;   /* the blocks, and the arena that it was started with */
    size_t writers; /* threads that are spilling */
    bool has_failed;
    Error failure; /* of the last attempt to spill */
};

static BlockStore *store_of(const Budget *budget) { return (BlockStore *)budget_reclaimer(budget); }

/* Only for checking invariant 3: a charge that came back here would find it set. */
static _Thread_local bool has_lock;

static void lock_store(BlockStore *store) {
    ASSERT(!has_lock);
    pthread_mutex_lock(&store->lock);
    has_lock = true;
}

static void unlock_store(BlockStore *store) {
    has_lock = false;
    pthread_mutex_unlock(&store->lock);
}

/* ---- The queue. The lock is held. ---- */

/* Invariant 1, for a block that has entered the store. */
static bool is_queued_rightly(const Block *block) {
    return block->queued == (block->sealed && block->arena && !block->abandoned && block->readers == 0);
}

static void enqueue(Block *block) {
    ASSERT(!block->queued);
    BlockStore *store = block->store;
    block->older = store->newest;
    block->newer = NULL;
    *(store->newest ? &store->newest->newer : &store->oldest) = block;
    store->newest = block;
    block->queued = true;
}

static void dequeue(Block *block) {
    if (block->queued) {
        *(block->older ? &block->older->newer : &block->store->oldest) = block->newer;
        *(block->newer ? &block->newer->older : &block->store->newest) = block->older;
        block->queued = false;
    }
}

static void add_reader(Block *block) {
    ASSERT(block->sealed);
    dequeue(block);
    block->readers++;
}

/* ---- Schemas. ---- */

/* The lock is held, so the copy is charged to the spill file's own budget, which reclaims nothing. */
static SharedSchema *add_schema(BlockStore *store, const Type *type, Str encoded, Error *err) {
    Arena *arena = arena_create(store->file.buffers, err);
    if (!arena) {
        return NULL;
    }
    SharedSchema *schema = ARENA_NEW(arena, SharedSchema);
    *schema = (SharedSchema){.arena = arena,
                             .encoded = arena_str(arena, encoded),
                             .type = type_copy(arena, type),
                             .users = 0,
                             .next = store->schemas};
    return store->schemas = schema;
}

static bool share_schema(Block *block, const Type *type, Error *err) {
    BlockStore *store = block->store;
    Arena *scratch = arena_child(block->arena);
    Buffer encoded = {.arena = scratch};
    type_encode(type, &encoded);
    Str bytes = buffer_str(&encoded);
    lock_store(store);
    SharedSchema *schema = store->schemas;
    while (schema && !str_equal(schema->encoded, bytes)) {
        schema = schema->next;
    }
    schema = schema ? schema : add_schema(store, type, bytes, err);
    if (schema) {
        schema->users++;
        store->users++;
        block->shared_schema = schema;
        block->schema = schema->type;
    }
    unlock_store(store);
    arena_free(scratch);
    return schema;
}

/* The lock is held. */
static void release_schema(BlockStore *store, SharedSchema *schema) {
    if (--schema->users == 0) {
        SharedSchema **link = &store->schemas;
        while (*link != schema) {
            link = &(*link)->next;
        }
        *link = schema->next;
        arena_free(schema->arena);
    }
}

/* ---- Making and freeing. ---- */

static void leave_store(BlockStore *store, SharedSchema *schema) {
    lock_store(store);
    if (schema) {
        release_schema(store, schema);
    }
    bool is_last = --store->users == 0;
    unlock_store(store);
    if (is_last) {
        spill_file_release(&store->file);
        pthread_mutex_destroy(&store->lock);
        pthread_cond_destroy(&store->written);
        memory_free(store->budget, store, sizeof(*store));
    }
}

Block *block_create(Budget *budget, const Type *schema, BlockTag tag, Error *err) {
    Block *block = memory_allocate(budget, sizeof(Block), err);
    if (!block) {
        return NULL;
    }
    *block = (Block){.arena = arena_create(budget, err), .tag = tag, .store = store_of(budget)};
    if (!block->arena || !share_schema(block, schema, err)) {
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
    BlockStore *store = block->store;
    SharedSchema *schema = block->shared_schema;
    if (block->home && block->home->release) {
        block->home->release(block->home);
    }
    if (block->on_disk) {
        spill_file_discard(&store->file, (SpillExtent){.offset = block->file_offset, .size = block->file_size});
    }
    arena_free(block->arena);
    memory_free(store->budget, block, sizeof(Block));
    leave_store(store, schema);
}

void block_free(Block *block) {
    if (!block) {
        return;
    }
    lock_store(block->store);
    ASSERT(!block->abandoned);
    dequeue(block);
    block->abandoned = true;
    bool is_unread = block->readers == 0;
    unlock_store(block->store);
    if (is_unread) {
        destroy(block);
    }
}

/* ---- Reading and spilling. ---- */

static void remove_reader(void *resource) {
    Block *block = resource;
    Arena *spilled = NULL;
    lock_store(block->store);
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
    BlockStore *store = block->store;
    SpillExtent extent = {.offset = block->file_offset, .size = block->file_size};
    unlock_store(store);
    arena_free(spilled);
    if (leaves_disk) {
        spill_file_discard(&store->file, extent);
    }
    if (is_last && is_abandoned) {
        destroy(block);
    }
}

static bool start_reading(Block *block) {
    lock_store(block->store);
    bool in_memory = block->arena;
    add_reader(block);
    unlock_store(block->store);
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
    return spill_file_read(&block->store->file, (SpillExtent){.offset = block->file_offset, .size = block->file_size},
                           block->schema, arena, batches, err);
}

static _Thread_local uint64_t spilled_by_thread;

uint64_t block_store_spilled_by_thread(void) { return spilled_by_thread; }

/* The caller is a reader of the block, and stops being one. */
static bool write_out(Block *block, Error *err) {
    BlockStore *store = block->store;
    SpillExtent extent;
    bool ok = spill_file_write(&store->file, block->batches, &extent, err);
    spilled_by_thread += ok ? extent.size : 0;
    lock_store(store);
    bool is_second_copy = ok && block->on_disk;
    if (ok && !is_second_copy) {
        block->on_disk = true;
        block->file_offset = extent.offset;
        block->file_size = extent.size;
    }
    unlock_store(store);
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
    lock_store(block->store);
    bool in_memory = block->arena || block->home;
    unlock_store(block->store);
    return in_memory;
}

bool block_enter_store(Block *block, Error *err) {
    if (block->store->settings.always) {
        return block_spill(block, err);
    }
    lock_store(block->store);
    enqueue(block);
    ASSERT(is_queued_rightly(block));
    unlock_store(block->store);
    return true;
}

/* With nothing left to spill, it is still worth waiting for what another thread is spilling. */
static bool reclaim(Reclaimer *self, size_t wanted) {
    BlockStore *store = (BlockStore *)self;
    lock_store(store);
    bool is_urgent = wanted > 0;
    Block *block = is_urgent || !store->has_failed ? store->oldest : NULL;
    bool may_help = block || (is_urgent && store->writers > 0);
    if (block) {
        ASSERT(block->queued && is_queued_rightly(block));
        add_reader(block);
        store->writers++;
        unlock_store(store);
        Error failure;
        may_help = write_out(block, &failure);
        lock_store(store);
        store->writers--;
        store->has_failed = !may_help;
        if (store->has_failed) {
            store->failure = failure;
        }
        pthread_cond_broadcast(&store->written);
    } else if (may_help) {
        pthread_cond_wait(&store->written, &store->lock);
    }
    unlock_store(store);
    return may_help;
}

static void explain(Reclaimer *self, Error *err) {
    BlockStore *store = (BlockStore *)self;
    lock_store(store);
    if (store->has_failed && store->oldest) {
        *err = store->failure;
    }
    unlock_store(store);
}

static void stop(void *resource) {
    BlockStore *store = resource;
    budget_set_reclaimer(store->budget, NULL);
    leave_store(store, NULL);
}

bool block_store_start(Arena *arena, SpillSettings settings, Error *err) {
    Budget *budget = arena_budget(arena);
    BlockStore *store = memory_allocate(budget, sizeof(BlockStore), err);
    if (!store) {
        return false;
    }
    *store = (BlockStore){.reclaimer = {.reclaim = reclaim, .explain = explain},
                          .budget = budget,
                          .settings = settings,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .written = PTHREAD_COND_INITIALIZER,
                          .users = 1};
    budget_set_reclaimer(budget, &store->reclaimer);
    arena_defer(arena, stop, store);
    return spill_file_init(&store->file, arena_str(arena, settings.folder)) || budget_refuse(budget, 1, err);
}

/* ---- Shares of the budget. ---- */

size_t memory_working_size(const Budget *budget) {
    const SpillSettings *settings = &store_of(budget)->settings;
    if (settings->always) {
        return 1;
    }
    return (settings->task_memory ? settings->task_memory : budget_limit(budget) / settings->threads) / WORKING_DIVISOR;
}

size_t memory_broadcast_size(const Budget *budget) {
    const SpillSettings *settings = &store_of(budget)->settings;
    if (settings->always) {
        return 0;
    }
    return (settings->task_memory ? settings->task_memory : budget_limit(budget)) / WORKING_DIVISOR;
}

size_t block_full_size(const Budget *budget, size_t open_count) {
    size_t share = budget_limit(budget) / OPEN_BLOCKS_DIVISOR / store_of(budget)->settings.threads /
                   MAX(open_count, LEAST_OPEN_BLOCKS);
    return MIN(MAX(share, SMALLEST_BLOCK_SIZE), LARGEST_BLOCK_SIZE);
}
