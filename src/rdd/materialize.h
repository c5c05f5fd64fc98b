/* materialize.h: keeping an RDD's rows as they are, for a result, a cache or a parent that many children read. */
#pragma once

#include "rdd/task.h"

/* Partition i becomes bucket i; in a stage of one bucket, all do in order. It has no parameters. EXPLAIN calls it
 * "hold". */
extern const SinkKind materialize_sink;

/* Gives the rows of its one materialized parent. */
extern const RddKind materialized_rdd;
/* What a graph needs to know of an RDD that it does not compute. */
extern const RddKind shape_rdd;

/* A narrow dependency whose parent is computed once, however many children read a partition. */
Dependency dependency_materialized(Arena *arena, const Rdd *parent);

/* The two dependencies of the n x m partitions of a cartesian product. No partition of either parent is computed twice:
 * the right is always materialized, because it is read again for each batch of the left, and the left if each of its
 * partitions has several children. SQL, C and Python all make their products here. */
MUST_USE bool dependency_cartesian(Arena *arena, const Rdd *left, const Rdd *right, DependencyList *dependencies,
                                   uint32_t *partition_count, Error *err);

/* Appends rows to one bucket of a task's output, and begins a new block when one is full. */
typedef struct BucketWriter {
    Task *task;
    const Type *schema; /* of the leading columns of each batch; any others are left out */
    uint32_t bucket;
    Block *block;
    size_t full_size; /* 0: as for a task's only writer */
} BucketWriter;

MUST_USE bool bucket_write(BucketWriter *writer, const Batch *batch, Selection selection, Error *err);
/* Seals the block in hand, so that later rows go to one that is tagged with their own partition. */
MUST_USE bool bucket_end_block(BucketWriter *writer, Error *err);

/* For sinks that add to materialize_sink: their struct begins with this one, and they use these callbacks. */
typedef struct MaterializeSink {
    Sink sink;
    BucketWriter writer;
    bool one_bucket;
} MaterializeSink;

MaterializeSink materialize_sink_make(Task *task, const Stage *stage);
Sink *materialize_open(Task *task, const Stage *stage, Error *err);
bool materialize_start_partition(Sink *sink, uint32_t partition, Error *err);
bool materialize_finish(Sink *sink, Error *err);
uint32_t materialize_own_buckets(const Stage *stage);
