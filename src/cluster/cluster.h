/* cluster.h: the executor whose tasks share no memory with the driver, and what it asks of a cluster.
 *
 *     driver                         cluster                          worker
 *     stage, a descriptor per task  ─────────────────────────────►    task_server.h
 *                                    objects that the task reads  ─►
 *                                    objects that the task made   ◄─
 *     a report per task             ◄─────────────────────────────
 *
 * A shuffle object (shuffle_object.h) is some of one task's blocks, as one object in the cluster's store. The driver
 * holds only a stub for each block, and fetches an object only if it reads the rows itself. A cluster that loses an
 * object runs its task again, from the same bytes. Readers then check that it holds what the driver was first told. */
#pragma once

#include "rdd/executor.h"

typedef uint64_t ShuffleObjectId;

typedef struct ShuffleObjectUse {
    ShuffleObjectId id;
    uint64_t size;
    uint32_t node;     /* that made it */
    bool is_broadcast; /* the worker may go on reading it until it has run its next task */
} ShuffleObjectUse;

typedef struct TaskDescriptor {
    Str bytes;
    LIST_OF(ShuffleObjectUse) objects;
} TaskDescriptor;

typedef struct StageDescriptor {
    Str bytes;
    const TaskDescriptor *tasks;
    size_t task_count;
    /* Each task makes this many objects, numbered on from those of the task before it. */
    uint32_t object_count;
    ShuffleObjectId first_object;
    const Cancel *cancel;
    /* Called once at most for each task, by one thread at a time. Nodes are numbered from 0. */
    void (*receive)(void *context, size_t task, uint32_t node, Str report);
    void *context;
} StageDescriptor;

/* A cluster's own struct begins with this one. Every call is safe from any thread. */
typedef struct Cluster Cluster;
struct Cluster {
    size_t parallelism;
    size_t task_memory; /* the budget of each task; 0 if they share the driver's */
    /* Returns when no task is running. Tasks after one that reports a failure may give no report. */
    bool (*run)(Cluster *self, const StageDescriptor *descriptor, Arena *scratch, Error *err);
    /* A copy in `arena`. */
    bool (*fetch)(Cluster *self, ShuffleObjectId object, Arena *arena, Str *bytes, Error *err);
    /* An object that was never made is ignored. */
    void (*release)(Cluster *self, ShuffleObjectId object);
    bool (*node_is_lost)(Cluster *self, uint32_t node);
    bool (*carry)(Cluster *self, Str folder, Error *err); /* optional; as in Executor */
};

/* Its blocks may outlive `arena`'s deferred calls only to be freed. */
Executor *executor_on_cluster(Arena *arena, Cluster *cluster, ThreadPool *pool);

/* For tests: a cluster of this process's threads, whose objects cannot be written to. */
Cluster *cluster_in_process(Arena *arena, ThreadPool *pool);
