/* division.c: tasks are few and large, since each costs milliseconds, and so does each object that crosses nodes. */
#include "cluster/division.h"

#include "cluster/stubs.h"
#include "rdd/block/stage_output.h"

enum {
    TASK_INPUT_SIZE = 256 << 20, /* bounds a task's output, which must fit in its memory, and what a loss costs */
    PARTITION_WEIGHT = 16 << 10, /* what a partition costs whatever its size, in bytes of input */
    RDD_TASKS_PER_CORE = 4,      /* sizes say little about the user's own code, so it gets a chance to even out */
};

typedef struct Share {
    uint64_t weight;
    uint64_t bucket_group; /* of the first object that it reads; 0 if none */
} Share;

static void weigh_bucket(const Stage *input, uint32_t bucket, Share *share) {
    BlockList blocks = stage_bucket(input, bucket);
    share->weight += blocks_size(blocks);
    if (blocks.count && !share->bucket_group) {
        share->bucket_group = stub_object(blocks.items[0])->bucket_group;
    }
}

static void weigh(const Rdd *rdd, uint32_t partition, Share *share) {
    share->weight += rdd->kind->partition_size ? rdd->kind->partition_size(rdd, partition) : 0;
    for (size_t at = 0; at < rdd->dependencies.count; at++) {
        const Dependency *dependency = &rdd->dependencies.items[at];
        if (dependency->kind == DEPENDENCY_WIDE) {
            weigh_bucket(dependency->stage, partition, share);
        }
        PartitionRange range =
            dependency->kind == DEPENDENCY_NARROW ? dependency_partitions(dependency, partition) : (PartitionRange){0};
        for (uint32_t parent = range.first; parent < range.first + range.count; parent++) {
            if (dependency->stage) {
                weigh_bucket(dependency->stage, parent, share);
            } else {
                weigh(dependency->parent, parent, share);
            }
        }
    }
}

/* The end of the run from `first` that reads one group of buckets. Partitions that read no object need not go with any
 * other. */
static uint32_t bucket_group_end(const Share *shares, uint32_t first, uint32_t count) {
    uint32_t end = first + 1;
    for (uint32_t next = end; shares[first].bucket_group && next < count; next++) {
        if (shares[next].bucket_group == shares[first].bucket_group) {
            end = next + 1;
        } else if (shares[next].bucket_group) {
            break;
        }
    }
    return end;
}

static bool has_enough_bucket_groups(const Share *shares, uint32_t count, size_t wanted) {
    size_t found = 0;
    for (uint32_t first = 0; first < count && found < wanted; first = bucket_group_end(shares, first, count)) {
        found++;
    }
    return found == wanted;
}

TaskPartitions division_of_stage(Arena *arena, const Stage *stage, size_t parallelism) {
    uint32_t width = stage_width(stage);
    Share *shares = ARENA_ARRAY(arena, Share, width);
    uint32_t *partitions = ARENA_ARRAY(arena, uint32_t, width);
    UInt128 total = 0, before = 0, previous_task = 0;
    for (uint32_t at = 0; at < width; at++) {
        shares[at].weight = PARTITION_WEIGHT;
        weigh(stage->rdd, partitions[at] = stage_partition_at(stage, at), &shares[at]);
        total += shares[at].weight;
    }
    UInt128 rounds = MAX(total / TASK_INPUT_SIZE / parallelism + 1, stage->task_per_partition ? RDD_TASKS_PER_CORE : 1);
    bool keeps_bucket_groups = has_enough_bucket_groups(shares, width, parallelism);
    TaskPartitions tasks = {0};
    for (uint32_t first = 0, end; first < width; first = end) {
        end = keeps_bucket_groups ? bucket_group_end(shares, first, width) : first + 1;
        UInt128 weight = 0;
        for (uint32_t at = first; at < end; at++) {
            weight += shares[at].weight;
        }
        /* A run joins the task in whose share of the total its middle lies. */
        UInt128 task = width <= parallelism ? first : (before + weight / 2) * rounds * parallelism / total;
        if (first == 0 || task != previous_task) {
            list_push(arena, &tasks, (PartitionNumbers){.items = partitions + first});
        }
        tasks.items[tasks.count - 1].count += end - first;
        previous_task = task;
        before += weight;
    }
    return tasks;
}

static uint32_t own_buckets(const Stage *stage) {
    return stage->sink->own_buckets ? stage->sink->own_buckets(stage) : 0;
}

ShuffleLayout shuffle_layout_of(const Stage *stage, uint32_t most_partitioned_objects) {
    uint32_t own = own_buckets(stage);
    return (ShuffleLayout){.bucket_count = stage->bucket_count,
                           .own_buckets = own,
                           .partitioned_objects = MIN(stage->bucket_count - own, most_partitioned_objects)};
}

uint32_t shuffle_layout_object_count(ShuffleLayout layout) {
    return (layout.own_buckets > 0) + layout.partitioned_objects;
}

uint32_t shuffle_layout_object_of(ShuffleLayout layout, uint32_t bucket) {
    if (bucket < layout.own_buckets) {
        return 0;
    }
    return (layout.own_buckets > 0) + (uint32_t)((uint64_t)(bucket - layout.own_buckets) * layout.partitioned_objects /
                                                 (layout.bucket_count - layout.own_buckets));
}

static void add_range(Arena *arena, PartitionNumbers *numbers, PartitionRange range) {
    for (uint32_t number = range.first; number < range.first + range.count; number++) {
        if (!numbers->count || numbers->items[numbers->count - 1] != number) {
            list_push(arena, numbers, number);
        }
    }
}

static void add_buckets(Arena *arena, const Rdd *rdd, PartitionNumbers partitions, const Stage *input,
                        PartitionNumbers *buckets) {
    for (size_t at = 0; at < rdd->dependencies.count; at++) {
        const Dependency *dependency = &rdd->dependencies.items[at];
        if (dependency->stage && dependency->stage != input) {
            continue;
        }
        PartitionNumbers read = dependency->kind == DEPENDENCY_WIDE ? partitions : (PartitionNumbers){0};
        if (dependency->kind == DEPENDENCY_BROADCAST) {
            add_range(arena, &read,
                      (PartitionRange){.first = own_buckets(input), .count = input->bucket_count - own_buckets(input)});
        }
        for (size_t child = 0; dependency->kind == DEPENDENCY_NARROW && child < partitions.count; child++) {
            add_range(arena, &read, dependency_partitions(dependency, partitions.items[child]));
        }
        if (dependency->stage) {
            list_append(arena, buckets, read);
        } else {
            add_buckets(arena, dependency->parent, read, input, buckets);
        }
    }
}

PartitionNumbers division_buckets_read(Arena *arena, const Rdd *rdd, PartitionNumbers partitions, const Stage *input) {
    PartitionNumbers buckets = {0};
    add_buckets(arena, rdd, partitions, input, &buckets);
    return partitions_in_order_once(buckets);
}
