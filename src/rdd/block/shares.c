/* shares.c: how much of the budget an operator, a stage's broadcasts and a task's open blocks may take. */
#include "rdd/block/store_private.h"

enum {
    LARGEST_BLOCK_SIZE = 16 << 20,
    SMALLEST_BLOCK_SIZE = 32 << 10,
    /* Rows that an operator takes in may need several times their size, as a table with its index. */
    WORKING_DIVISOR = 6,
    /* The blocks that all tasks are filling cannot spill, and get this fraction of the budget. */
    OPEN_BLOCKS_DIVISOR = 8,
    LEAST_OPEN_BLOCKS = 16,
};

static size_t job_count(const BlockStore *store) {
    size_t jobs = store->admission.jobs;
    return MAX(jobs, 1);
}

/* Each job beyond the first adds its caller's thread to those of the pool. */
static size_t task_share(const BlockStore *store) {
    size_t tasks = store->settings.threads + job_count(store) - 1;
    return budget_limit(store->budget) / MIN(tasks, store->admission.places);
}

size_t memory_working_size(const Budget *budget) {
    const BlockStore *store = block_store_of(budget);
    if (!store) { /* a file is read outside any engine */
        return budget_limit(budget) / WORKING_DIVISOR;
    }
    if (store->settings.always) {
        return 1;
    }
    return (store->settings.task_memory ? store->settings.task_memory : task_share(store)) / WORKING_DIVISOR;
}

size_t memory_broadcast_size(const Budget *budget) {
    const BlockStore *store = block_store_of(budget);
    if (store->settings.always) {
        return 0;
    }
    if (store->settings.task_memory) {
        return store->settings.task_memory / WORKING_DIVISOR;
    }
    return budget_limit(budget) / job_count(store) / WORKING_DIVISOR;
}

size_t block_full_size(const Budget *budget, size_t open_count) {
    size_t share = task_share(block_store_of(budget)) / OPEN_BLOCKS_DIVISOR / MAX(open_count, LEAST_OPEN_BLOCKS);
    return MIN(MAX(share, SMALLEST_BLOCK_SIZE), LARGEST_BLOCK_SIZE);
}
