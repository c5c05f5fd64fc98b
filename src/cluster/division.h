/* division.h: how a stage is divided into tasks, and each task's output into objects. */
#pragma once

#include "rdd/rdd.h"

typedef LIST_OF(PartitionNumbers) TaskPartitions;

/* Runs of the stage's partitions with about equal input, in order. Where it can, it leaves an object to one task. */
TaskPartitions division_of_stage(Arena *arena, const Stage *stage, size_t parallelism);

/* The buckets below `own_buckets` are each one partition's, and go together in a task's first object. Any partition can
 * write to the others, which are cut into `partitioned_objects` equal runs. */
typedef struct ShuffleLayout {
    uint32_t bucket_count;
    uint32_t own_buckets;
    uint32_t partitioned_objects;
} ShuffleLayout;

ShuffleLayout shuffle_layout_of(const Stage *stage, uint32_t most_partitioned_objects);
uint32_t shuffle_layout_object_count(ShuffleLayout layout);
uint32_t shuffle_layout_object_of(ShuffleLayout layout, uint32_t bucket);

/* The buckets of `input` that computing these partitions of `rdd` reads, rising. */
PartitionNumbers division_buckets_read(Arena *arena, const Rdd *rdd, PartitionNumbers partitions, const Stage *input);
