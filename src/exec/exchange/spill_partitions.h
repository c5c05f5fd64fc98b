/* spill_partitions.h: rows that one operator splits into lists of blocks, when it has more than it can work on at once.
 *
 * A spill partition keeps its rows in the order that they came. The blocks can spill, and are freed with the arena at
 * the latest.
 */
#pragma once

#include "rdd/task.h"

typedef struct SpillPartitions SpillPartitions;

/* A spill partition is split again at most this many times over. */
enum { MAX_SPLIT_DEPTH = 4 };

SpillPartitions *spill_partitions_new(Arena *arena, uint32_t count);
/* Into how many partitions the blocks should go for each to fit in memory; 1 if they fit as they are. */
uint32_t spill_partitions_needed(const Budget *budget, BlockList blocks);

/* Distributes all the blocks, by the hash of their first `key_count` columns. Their schemas may differ, and are kept.
 * Each `depth` splits differently from the others. */
MUST_USE bool spill_partitions_add_by_hash(SpillPartitions *spilled, Task *task, BlockList blocks, size_t key_count,
                                           int depth, Error *err);

BlockList spill_partitions_at(const SpillPartitions *spilled, uint32_t number);
/* Frees one partition's blocks. */
void spill_partitions_release(SpillPartitions *spilled, uint32_t number);
