/* spill_partitions.c: partitioning batches into blocks that an operator owns. */
#include "exec/exchange/spill_partitions.h"

#include "base/hash.h"
#include "exec/exchange/row_groups.h"
#include "rdd/block/block_store.h"
#include "vector/compare.h"

enum { MAX_SPILL_PARTITIONS = 64, SMALLEST_PARTITION_SIZE = 256 << 10 };

typedef struct SpillPartition {
    BlockList blocks;
    Block *open; /* the last of them */
} SpillPartition;

struct SpillPartitions {
    Consumer consumer;
    Arena *arena;
    uint32_t count;
    SpillPartition *spilled;
    uint32_t *counters;
    size_t full_size;
    const Type *schema;
    size_t key_count;
    uint64_t salt;
};

static bool seal(SpillPartition *spill_partition, Error *err) {
    Block *block = spill_partition->open;
    spill_partition->open = NULL;
    return !block || block_seal(block, err);
}

static bool seal_all(SpillPartitions *spilled, Error *err) {
    for (uint32_t at = 0; at < spilled->count; at++) {
        if (!seal(&spilled->spilled[at], err)) {
            return false;
        }
    }
    return true;
}

static bool append(SpillPartitions *spilled, SpillPartition *spill_partition, const Batch *batch, Selection rows,
                   Error *err) {
    if (!spill_partition->open) {
        spill_partition->open = block_create(arena_budget(spilled->arena), spilled->schema, (BlockTag){0}, err);
        if (!spill_partition->open) {
            return false;
        }
        list_push(spilled->arena, &spill_partition->blocks, spill_partition->open);
    }
    return block_append(spill_partition->open, batch, rows, err) &&
           (block_size(spill_partition->open) < spilled->full_size || seal(spill_partition, err));
}

static bool partition_batch(Consumer *self, const Batch *batch, Error *err) {
    SpillPartitions *spilled = (SpillPartitions *)self;
    uint64_t hashes[BATCH_ROWS];
    uint32_t numbers[BATCH_ROWS];
    vectors_hash(batch->columns, spilled->key_count, batch->rows, hashes);
    for (size_t row = 0; row < batch->rows; row++) {
        numbers[row] = (uint32_t)((hash_integer(hashes[row] + spilled->salt) >> 32) * spilled->count >> 32);
    }
    RowGroups groups;
    row_groups_find(numbers, batch->rows, spilled->counters, &groups);
    for (size_t group = 0; group < groups.count; group++) {
        if (!append(spilled, &spilled->spilled[groups.numbers[group]], batch, row_groups_at(&groups, group), err)) {
            return false;
        }
    }
    return true;
}

BlockList spill_partitions_at(const SpillPartitions *spilled, uint32_t number) {
    ASSERT(number < spilled->count);
    return spilled->spilled[number].blocks;
}

void spill_partitions_release(SpillPartitions *spilled, uint32_t number) {
    ASSERT(number < spilled->count);
    SpillPartition *spill_partition = &spilled->spilled[number];
    for (size_t at = 0; at < spill_partition->blocks.count; at++) {
        block_free(spill_partition->blocks.items[at]);
    }
    *spill_partition = (SpillPartition){0};
}

static void release_all(void *resource) {
    SpillPartitions *spilled = resource;
    for (uint32_t at = 0; at < spilled->count; at++) {
        spill_partitions_release(spilled, at);
    }
}

SpillPartitions *spill_partitions_new(Arena *arena, uint32_t count) {
    SpillPartitions *spilled = ARENA_NEW(arena, SpillPartitions);
    *spilled = (SpillPartitions){.consumer = {.consume = partition_batch},
                                 .arena = arena,
                                 .count = count,
                                 .spilled = ARENA_ARRAY(arena, SpillPartition, count),
                                 .counters = ARENA_ARRAY(arena, uint32_t, count),
                                 .full_size = block_full_size(arena_budget(arena), count)};
    arena_defer(arena, release_all, spilled);
    return spilled;
}

uint32_t spill_partitions_needed(const Budget *budget, BlockList blocks) {
    size_t size = blocks_size(blocks), room = memory_working_size(budget);
    uint64_t rows = blocks_rows(blocks);
    if (size <= room || rows < 2) {
        return 1;
    }
    uint64_t worthwhile = MAX(rows / BATCH_ROWS, MIN(rows, size / SMALLEST_PARTITION_SIZE)) + 2;
    return (uint32_t)MIN(MIN(2 * size / room, worthwhile), MAX_SPILL_PARTITIONS);
}

bool spill_partitions_add_by_hash(SpillPartitions *spilled, Task *task, BlockList blocks, size_t key_count, int depth,
                                  Error *err) {
    spilled->key_count = key_count;
    spilled->salt = (uint64_t)depth + 1;
    for (size_t at = 0; at < blocks.count; at++) {
        bool has_new_schema = at > 0 && !type_equal(spilled->schema, block_schema(blocks.items[at]));
        if (has_new_schema && !seal_all(spilled, err)) {
            return false;
        }
        spilled->schema = block_schema(blocks.items[at]);
        if (!task_push_blocks(task, (BlockList){.items = &blocks.items[at], .count = 1}, &spilled->consumer, err)) {
            return false;
        }
    }
    return seal_all(spilled, err);
}
