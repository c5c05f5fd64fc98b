/* stage_output.h: the blocks that a stage made, until their last reader has run.
 *
 * A stage's output is empty, then open while its tasks add blocks, then complete and ordered by tag. One thread changes
 * it at a time; any number read a complete one. */
#pragma once

#include "rdd/block/block_set.h"
#include "rdd/executor.h"

struct StageOutput {
    Arena *arena; /* the graph's */
    BlockList blocks;
    bool complete;
    bool borrowed;  /* `sets` own the blocks, or else someone who outlives the stage */
    BlockSets sets; /* of a kept output, with a reference to each */
    /* The value that is built from the blocks: `own_broadcast`, or that of the one set that holds them all. */
    Broadcast *broadcast;
    Broadcast own_broadcast;

    /* In a task on a cluster, the only buckets whose blocks were sent; else its items are NULL. */
    PartitionNumbers present;
    bool lacked_bucket; /* another was asked for, which is a fault of ours */
};

/* An empty one, which is released with `arena` at the latest. */
StageOutput *stage_output_new(Arena *arena);

/* Takes ownership of the blocks. */
void stage_add_blocks(Stage *stage, BlockList blocks);
/* Makes it complete. If the stage has a kept output, its blocks move there, and it then has those and the sets that it
 * was given before. After a failure the blocks are freed. */
MUST_USE bool stage_complete(Stage *stage, Error *err);
/* The same for a stage that need not run, because it was given the sets of all that is wanted of it. */
void stage_complete_from_sets(Stage *stage);
/* Frees what the tasks of a stage that failed have added. */
void stage_drop_blocks(Stage *stage);
/* Frees the blocks and the broadcast value, with the help of `pool` unless that is NULL. The stage can then run again.
 */
void stage_release(Stage *stage, ThreadPool *pool);
/* Hands the blocks, in order, to a caller who frees them. They must not be borrowed. */
BlockList stage_take_blocks(Stage *stage);

/* A complete stage over blocks that the caller owns, in which block i is partition and bucket i. */
Stage *stage_of_blocks(Arena *arena, Str label, const Type *schema, BlockList blocks);

BlockList stage_bucket(const Stage *stage, uint32_t bucket);
/* Builds the broadcast value of a complete stage, unless it exists. Safe from any thread. */
MUST_USE bool stage_share(const Stage *stage, const Run *run, Error *err);
