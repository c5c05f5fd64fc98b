/* division.h: how a stage is divided into tasks, and each task's output into parcels. */
#pragma once

#include "rdd/rdd.h"

typedef LIST_OF(PartitionNumbers) TaskPartitions;

/* Runs of the stage's partitions with about equal input, in order. Where it can, it leaves a parcel to one task. */
TaskPartitions divide_stage(Arena *arena, const Stage *stage, size_t parallelism);

/* The buckets below `own_buckets` are each one partition's, and go together in a task's first parcel. Any partition can
 * write to the others, which are cut into `dealt_parcels` equal runs. */
typedef struct ParcelLayout {
    uint32_t bucket_count;
    uint32_t own_buckets;
    uint32_t dealt_parcels;
} ParcelLayout;

ParcelLayout parcel_layout(const Stage *stage, uint32_t most_dealt_parcels);
uint32_t layout_parcel_count(ParcelLayout layout);
uint32_t layout_parcel_of(ParcelLayout layout, uint32_t bucket);

/* The buckets of `input` that computing these partitions of `rdd` reads, rising. */
PartitionNumbers buckets_read(Arena *arena, const Rdd *rdd, PartitionNumbers partitions, const Stage *input);
