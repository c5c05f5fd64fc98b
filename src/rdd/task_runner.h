/* task_runner.h: running one task of a stage, for the scheduler. */
#pragma once

#include "rdd/block/early_release.h"
#include "rdd/executor.h"

/* The positions, among the stage's partitions, of those that are left. Tasks that share a queue take from it in turn.
 */
typedef struct PartitionQueue {
    atomic_uint_fast64_t next;
    uint32_t end;
    atomic_uint_fast64_t rows;
    atomic_bool closed;        /* by a failure, or by a sink that has enough */
    EarlyRelease *release;     /* may be NULL */
    const ThreadJob *threads;  /* which its tasks run in; may be NULL */
    PartitionNumbers repeated; /* rising: those that succeeded in an earlier attempt at the stage */
} PartitionQueue;

typedef struct TaskResult {
    Arena *arena; /* holds the two lists */
    BlockList blocks;
    PartitionNumbers succeeded;
    bool failed;
    uint32_t partition; /* the last that it began */
    Error error;
} TaskResult;

/* Computes partitions until the queue is empty, or until its thread should go to another query. The stage's inputs are
 * complete, and their broadcast values built. The caller takes over the result's blocks, and frees its arena. */
void task_run(const Run *run, const Stage *stage, PartitionQueue *queue, TaskResult *result);
