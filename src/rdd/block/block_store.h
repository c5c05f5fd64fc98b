/* block_store.h: where a budget's blocks go when it is spent.
 *
 * The sealed blocks that nobody is reading wait in a queue. A charge that does not fit writes the oldest of them to one
 * file and frees them. The file has no name, so it is gone when the process is, however that ends. Operators therefore
 * spill by keeping their data in blocks, and by working on no more than memory_working_size of it at once. */
#pragma once

#include "base/memory/arena.h"

typedef struct SpillSettings {
    Str folder;
    size_t threads;     /* of the pool */
    bool always;        /* for tests: every block goes to disk, and no operator has room for its input */
    size_t task_memory; /* on a cluster, the budget of each task, which plans must then fit; else 0 */
} SpillSettings;

/* The store of the arena's budget, until the arena is freed. Blocks may outlive it only to be freed. */
MUST_USE bool block_store_start(Arena *arena, SpillSettings settings, Error *err);

/* The bytes that the calling thread has ever written to disk. */
uint64_t block_store_spilled_by_thread(void);

/* How many bytes of blocks one operator of one task may take in at once. It allows for tables a few times as large.
 * It shrinks while other jobs run (admission.h), so two calls may differ. */
size_t memory_working_size(const Budget *budget);
/* The same for all the broadcast values that a stage reads. */
size_t memory_broadcast_size(const Budget *budget);
/* The size at which a task that is filling `open_count` blocks should seal one. */
size_t block_full_size(const Budget *budget, size_t open_count);
