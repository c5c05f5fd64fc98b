/* task.h: what RDD kinds and sinks see while they run. A task, with its operators and sink, belongs to one thread. */
#pragma once

#include "io/file_system.h"
#include "rdd/rdd.h"

/* The receiving end of a stream of batches. A consumer's own struct begins with this one. */
struct Consumer {
    /* A batch has from 1 to BATCH_ROWS rows, and is valid until the call returns. */
    bool (*consume)(Consumer *self, const Batch *batch, Error *err);
    /* It copies no rows, so they may weigh more than batch_byte_limit. */
    bool only_borrows;
    /* Optional. Before each batch of a block, it is shown those that follow, which it may start to load into the cache.
     */
    void (*look_ahead)(Consumer *self, const Batch *coming, size_t count);
};

/* About the most that a batch of several rows may weigh (vector/weight.h), or take to evaluate. */
size_t batch_byte_limit(const Budget *budget);

/* A sink's own struct begins with this one. */
struct Sink {
    Consumer consumer;
};

struct Task {
    Arena *arena; /* lasts for the task; the runner checks it for overdrafts */
    const Cancel *cancel;
    const Warnings *warnings;
    struct Turn *turn;
    uint32_t partition; /* of the stage's RDD, now being computed */
    uint32_t attempt;   /* from 0 */
    bool will_retry;    /* if this attempt fails */
    bool succeeded;     /* set before `arena` is freed, so a deferred call can publish or undo the task's effects */
    /* A task that is refused memory beside others runs again alone, with a new sink and new operators. Whatever has
     * done something that must not happen twice, such as handing rows to a client, sets this. */
    bool cannot_repeat;
    FileRange input_file; /* set by a scan while it pushes rows */
    /* Set by a sink that wants no more of this partition. Whatever produces batches in a loop then stops early. */
    bool partition_satisfied;
    /* Shared by the stage's tasks in this process. A sink counts its rows here, and sets `stage_satisfied` when no
     * further partition need start. Under a sink that does not, one operator may count here. Both only skip work. */
    atomic_uint_fast64_t *stage_rows;
    atomic_bool *stage_satisfied;
    /* Set by a sink that wants only the first rows of an order, for the scans below it: see exec/scan/row_bound.h. */
    struct RowBound *row_bound;
    /* Shared by the stage's tasks in this process, from 0: what they know of that bound. It only skips work. */
    atomic_uint_fast64_t *stage_bound;
    /* Set by a sink whose reader may stop before it reaches a partition that failed. It is given the failure, and
     * returns true if it has put it among the blocks. The task then takes no more partitions, and succeeds. */
    bool (*keep_failure)(Task *task, Error *err);
    uint64_t pairs_examined; /* by joins, so far: see OperatorProfile */
    BlockList blocks;        /* what task_block made */
};

/* One RDD in one task. */
struct Operator {
    const Rdd *rdd;
    Task *task;
    Arena *arena; /* lasts for the task */
    void *state;
    Operator **parents; /* for operator_compute_parent */
};

/* A new block of the stage's output. The task owns it, and seals it at the end if the sink has not. */
MUST_USE Block *task_block(Task *task, const Type *schema, uint32_t bucket, Error *err);

/* Pushes a batch of any length, an empty one too, in slices that live in `scratch` and are bounded in rows and in
 * bytes. It checks for cancellation, and stops when the partition is satisfied. */
MUST_USE bool task_push(Task *task, Arena *scratch, const Batch *batch, Consumer *out, Error *err);
MUST_USE bool task_push_blocks(Task *task, BlockList blocks, Consumer *out, Error *err);

/* For an operator that has met the error `err` in a row: pushes the rows of `batch` that precede it, of which there may
 * be none. Succeeds if they satisfy the partition, and otherwise leaves the earliest row's error in `err`. */
MUST_USE bool task_push_before_failure(Task *task, const Batch *batch, Selection before, Consumer *out, Error *err);

/* Around a wait of unknown length, such as for a client. Meanwhile the task's thread and its place in the budget are
 * free for other queries. */
void task_wait_begin(Task *task);
void task_wait_end(Task *task);

/* Pushes a partition of the parent behind a narrow dependency, or a bucket of a wide one. The dependency is given by
 * its position. */
MUST_USE bool operator_compute_parent(Operator *self, size_t dependency, uint32_t partition, Consumer *out, Error *err);
/* One bucket of a wide dependency or a materialized parent, in the order of the partitions that wrote it. */
BlockList operator_bucket(const Operator *self, size_t dependency, uint32_t bucket);
/* The value of a broadcast dependency. */
const void *operator_broadcast(const Operator *self, size_t dependency);
