/* early_release.c: one walk down a partition's dependencies, which first counts and later counts down. */
#include "rdd/block/early_release.h"

#include "rdd/block/stage_output.h"

/* A wider stage is a product that a LIMIT may cut short long before its partitions could be counted. */
enum { WIDEST_STAGE = 1 << 20 };

struct EarlyRelease {
    const Rdd *root;
    StageList inputs;
    LIST_OF(atomic_uint *) readers; /* of each bucket of each input */
};

static void count_bucket(EarlyRelease *release, Stage *input, uint32_t bucket, bool finished) {
    size_t position = stage_list_find(release->inputs, input);
    if (position == SIZE_MAX) {
        return;
    }
    atomic_uint *readers = &release->readers.items[position][bucket];
    if (!finished) {
        ++*readers;
        return;
    }
    ASSERT(*readers > 0);
    if (--*readers == 0) {
        BlockList blocks = stage_bucket(input, bucket);
        for (size_t at = 0; at < blocks.count; at++) {
            block_discard(blocks.items[at]);
        }
    }
}

static void walk(EarlyRelease *release, const Rdd *rdd, uint32_t partition, bool finished) {
    for (size_t at = 0; at < rdd->dependencies.count; at++) {
        const Dependency *dependency = &rdd->dependencies.items[at];
        PartitionRange read = dependency->kind == DEPENDENCY_NARROW
                                  ? dependency_partitions(dependency, partition)
                                  : (PartitionRange){.first = partition, .count = dependency->kind == DEPENDENCY_WIDE};
        for (uint32_t step = 0; step < read.count; step++) {
            uint32_t next = partition_range_at(read, step);
            if (!dependency->stage) {
                walk(release, dependency->parent, next, finished);
            } else if (next < dependency->stage->bucket_count) {
                count_bucket(release, dependency->stage, next, finished);
            }
        }
    }
}

EarlyRelease *early_release_plan(Arena *arena, const Stage *stage, StageList inputs) {
    if (!inputs.count || stage_width(stage) > WIDEST_STAGE) {
        return NULL;
    }
    EarlyRelease *release = ARENA_NEW(arena, EarlyRelease);
    *release = (EarlyRelease){.root = stage->rdd, .inputs = inputs};
    for (size_t at = 0; at < inputs.count; at++) {
        list_push(arena, &release->readers, ARENA_ARRAY(arena, atomic_uint, inputs.items[at]->bucket_count));
    }
    for (uint32_t at = 0; at < stage_width(stage); at++) {
        walk(release, stage->rdd, stage_partition_at(stage, at), false);
    }
    return release;
}

void early_release_after(EarlyRelease *release, uint32_t partition) {
    if (release) {
        walk(release, release->root, partition, true);
    }
}
