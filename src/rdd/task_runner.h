/* task_runner.h: running one task of a stage, for the scheduler. */
#pragma once

#include "rdd/block/admission.h"
#include "rdd/block/early_release.h"
#include "rdd/executor.h"

/* The positions, among the stage's partitions, of those that are left. Tasks that share a queue take from it in turn.
 */
typedef struct PartitionQueue {
    atomic_uint_fast64_t next;
    uint32_t end;
    const uint32_t *listed; /* NULL, or the partitions that the positions stand for */
    atomic_uint_fast64_t rows;
    atomic_uint_fast64_t bound;
    atomic_bool closed;       /* by a failure, or by a sink that has enough */
    bool has_effects;         /* outside the engine, so that a task runs again only if the user asked for retries */
    EarlyRelease *release;    /* may be NULL */
    const ThreadJob *threads; /* which its tasks run in; may be NULL */
    Reservation *reservation; /* of its job. NULL in a queue that one task has to itself, and must finish */
} PartitionQueue;

typedef struct TaskResult {
    Arena *arena; /* holds the list */
    BlockList blocks;
    bool failed;
    uint32_t partition; /* the last that it began */
    Error error;
} TaskResult;

MUST_USE Operator *operator_open(Task *task, const Rdd *rdd, Error *err);

/* Computes partitions until the queue is empty, or until its thread or its memory should go to another. The stage's
 * inputs are complete, and their broadcast values built. The caller takes over the result's blocks, and frees its
 * arena. */
void task_run(const Run *run, const Stage *stage, PartitionQueue *queue, TaskResult *result);
