/* task_descriptor.c: a task is told of just the blocks that it reads. */
#include "cluster/task_descriptor.h"

#include "cluster/stubs.h"
#include "exec/exec.h"
#include "io/file_scope.h"
#include "rdd/block/stage_output.h"
#include "rdd/stage_codec.h"

#include <stdlib.h>

typedef LIST_OF(const ShuffleObject *) ShuffleObjects;

static void put_sized(Buffer *out, const Buffer *part) {
    buffer_put_number(out, part->size);
    buffer_append_bytes(out, part->data, part->size);
}

static void put_numbers(Buffer *out, PartitionNumbers numbers) {
    buffer_put_number(out, numbers.count);
    for (size_t at = 0; at < numbers.count; at++) {
        buffer_put_number(out, numbers.items[at]);
    }
}

static int compare_objects(const void *first, const void *second) {
    ShuffleObjectId a = (*(const ShuffleObject *const *)first)->id, b = (*(const ShuffleObject *const *)second)->id;
    return (a > b) - (a < b);
}

static ShuffleObjects objects_of(Arena *arena, BlockList blocks) {
    ShuffleObjects objects = {.items = ARENA_ARRAY(arena, const ShuffleObject *, blocks.count)};
    for (size_t at = 0; at < blocks.count; at++) {
        objects.items[at] = stub_object(blocks.items[at]);
    }
    qsort((void *)objects.items, blocks.count, sizeof(ShuffleObject *), compare_objects);
    for (size_t at = 0; at < blocks.count; at++) {
        if (at == 0 || objects.items[at] != objects.items[objects.count - 1]) {
            objects.items[objects.count++] = objects.items[at];
        }
    }
    return objects;
}

/* A cache's blocks have the tags of the stage that made them, so each block's bucket is spelled out. */
static ShuffleObjects write_slice(const Stage *input, PartitionNumbers buckets, Buffer *out) {
    BlockList blocks = {0};
    PartitionNumbers bucket_of = {0};
    for (size_t at = 0; at < buckets.count; at++) {
        list_append(out->arena, &blocks, stage_bucket(input, buckets.items[at]));
        while (bucket_of.count < blocks.count) {
            list_push(out->arena, &bucket_of, buckets.items[at]);
        }
    }
    ShuffleObjects objects = objects_of(out->arena, blocks);
    put_numbers(out, buckets);
    buffer_put_number(out, objects.count);
    for (size_t at = 0; at < objects.count; at++) {
        buffer_put_number(out, objects.items[at]->id);
        buffer_put_number(out, objects.items[at]->fingerprint);
    }
    buffer_put_number(out, blocks.count);
    for (size_t at = 0; at < blocks.count; at++) {
        const ShuffleObject *object = stub_object(blocks.items[at]);
        const ShuffleObject **found =
            (const ShuffleObject **)bsearch((const void *)&object, (const void *)objects.items, objects.count,
                                            sizeof(ShuffleObject *), compare_objects);
        buffer_put_number(out, (uint64_t)(found - objects.items));
        buffer_put_number(out, block_position(blocks.items[at]));
        buffer_put_number(out, bucket_of.items[at]);
    }
    return objects;
}

static bool is_only_broadcast(DependencyList dependencies, const Stage *input) {
    for (size_t at = 0; at < dependencies.count; at++) {
        if (dependencies.items[at].stage == input && dependencies.items[at].kind != DEPENDENCY_BROADCAST) {
            return false;
        }
    }
    return true;
}

static TaskDescriptor write_task(Arena *arena, const Stage *stage, StageList inputs, PartitionNumbers partitions) {
    Arena *scratch = arena_child(arena);
    DependencyList dependencies = stage_inputs(scratch, stage);
    TaskDescriptor descriptor = {0};
    Buffer bytes = {.arena = scratch};
    put_numbers(&bytes, partitions);
    for (size_t at = 0; at < inputs.count; at++) {
        const Stage *input = inputs.items[at];
        bool is_broadcast = is_only_broadcast(dependencies, input);
        Buffer slice = {.arena = scratch};
        ShuffleObjects objects =
            write_slice(input, division_buckets_read(scratch, stage->rdd, partitions, input), &slice);
        buffer_put_number(&bytes, is_broadcast);
        buffer_put_number(&bytes, objects.count);
        put_sized(&bytes, &slice);
        for (size_t object = 0; object < objects.count; object++) {
            const ShuffleObject *used = objects.items[object];
            list_push(arena, &descriptor.objects,
                      (ShuffleObjectUse){
                          .id = used->id, .size = used->size, .node = used->node, .is_broadcast = is_broadcast});
        }
    }
    descriptor.bytes = arena_str(arena, buffer_str(&bytes));
    arena_free(scratch);
    return descriptor;
}

static bool write_stage(const Run *run, const Stage *stage, bool is_profiled, StageList inputs, ShuffleLayout layout,
                        Buffer *out, Error *err) {
    file_access_encode(file_scope()->access, out);
    buffer_put_number(out, run->executor->retries);
    buffer_put_number(out, is_profiled);
    buffer_put_number(out, layout.partitioned_objects);
    buffer_put_number(out, inputs.count);
    for (size_t at = 0; at < inputs.count; at++) {
        Buffer description = {.arena = out->arena};
        if (!stage_encode_input(inputs.items[at], &exec_kinds, &description, err)) {
            return false;
        }
        put_sized(out, &description);
    }
    return stage_encode(stage, inputs, &exec_kinds, out, err);
}

bool task_descriptors_write(Arena *arena, const Run *run, const Stage *stage, bool is_profiled, TaskPartitions tasks,
                            ShuffleLayout layout, StageDescriptor *descriptor, Error *err) {
    StageList inputs = stage_distinct_inputs(arena, stage);
    Buffer bytes = {.arena = arena};
    TaskDescriptor *descriptors = ARENA_ARRAY(arena, TaskDescriptor, tasks.count);
    bool ok = write_stage(run, stage, is_profiled, inputs, layout, &bytes, err);
    for (size_t at = 0; ok && at < tasks.count; at++) {
        descriptors[at] = write_task(arena, stage, inputs, tasks.items[at]);
        ok = cancel_check(run->cancel, err) && arena_check(arena, err);
    }
    descriptor->bytes = buffer_str(&bytes);
    descriptor->tasks = descriptors;
    descriptor->task_count = tasks.count;
    return ok;
}
