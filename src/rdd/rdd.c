/* Nodes of the graph, and which partitions depend on which. */
#include "rdd/rdd.h"

#include <stdlib.h>

static int compare_partitions(const void *first, const void *second) {
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

PartitionNumbers partitions_in_order_once(PartitionNumbers list) {
    size_t kept = 0;
    if (list.count) {
        qsort(list.items, list.count, sizeof(uint32_t), compare_partitions);
    }
    for (size_t at = 0; at < list.count; at++) {
        if (kept == 0 || list.items[kept - 1] != list.items[at]) {
            list.items[kept++] = list.items[at];
        }
    }
    return (PartitionNumbers){.items = list.items, .count = kept};
}

bool partitions_contain(PartitionNumbers rising, uint32_t partition) {
    return rising.count && bsearch(&partition, rising.items, rising.count, sizeof(uint32_t), compare_partitions);
}

const Rdd *rdd_make(Arena *arena, Rdd rdd) { return arena_copy(arena, &rdd, sizeof(rdd)); }

static void collect_inputs(Arena *arena, const Rdd *rdd, DependencyList *inputs) {
    for (size_t at = 0; at < rdd->dependencies.count; at++) {
        const Dependency *dependency = &rdd->dependencies.items[at];
        if (dependency->stage) {
            list_push(arena, inputs, *dependency);
        } else {
            collect_inputs(arena, dependency->parent, inputs);
        }
    }
}

DependencyList stage_inputs(Arena *arena, const Stage *stage) {
    DependencyList inputs = {0};
    collect_inputs(arena, stage->rdd, &inputs);
    return inputs;
}

size_t stage_list_find(StageList stages, const Stage *stage) {
    for (size_t at = 0; at < stages.count; at++) {
        if (stages.items[at] == stage) {
            return at;
        }
    }
    return SIZE_MAX;
}

Dependency dependency_one_to_one(const Rdd *parent) {
    return (Dependency){.kind = DEPENDENCY_NARROW, .parent = parent, .rule = NARROW_SHIFT};
}

Dependency dependency_wide(Stage *stage) {
    return (Dependency){.kind = DEPENDENCY_WIDE, .parent = stage->rdd, .stage = stage};
}

Dependency dependency_broadcast(Stage *stage) {
    return (Dependency){.kind = DEPENDENCY_BROADCAST, .parent = stage->rdd, .stage = stage};
}

DependencyList dependency_list(Arena *arena, Dependency only) {
    return (DependencyList){.items = arena_copy(arena, &only, sizeof(only)), .count = 1};
}

PartitionRange dependency_partitions(const Dependency *dependency, uint32_t child) {
    uint32_t count = dependency->parent->partition_count, operand = dependency->operand;
    if (dependency->kind != DEPENDENCY_NARROW || dependency->rule == NARROW_ALL) {
        return (PartitionRange){.first = 0, .count = count};
    }
    ASSERT(operand > 0 || dependency->rule == NARROW_SHIFT || dependency->rule == NARROW_LISTED);
    switch (dependency->rule) {
    case NARROW_SHIFT:
        return child >= operand && child - operand < count ? (PartitionRange){.first = child - operand, .count = 1}
                                                           : (PartitionRange){0};
    case NARROW_QUOTIENT: return (PartitionRange){.first = child / operand, .count = 1};
    case NARROW_REMAINDER: return (PartitionRange){.first = child % operand, .count = 1};
    case NARROW_LISTED:
        return (PartitionRange){.first = dependency->offsets[child],
                                .count = dependency->offsets[child + 1] - dependency->offsets[child],
                                .listed = dependency->listed};
    default: break;
    }
    uint32_t first = (uint32_t)((uint64_t)child * count / operand);
    return (PartitionRange){.first = first, .count = (uint32_t)(((uint64_t)child + 1) * count / operand) - first};
}

Str rdd_partition_key(Arena *arena, const Rdd *rdd, uint32_t partition) {
    if (rdd->kind->partition_key) {
        return rdd->kind->partition_key(arena, rdd, partition);
    }
    const Rdd *parent = NULL;
    PartitionRange read = {0};
    for (size_t at = 0; at < rdd->dependencies.count; at++) {
        const Dependency *dependency = &rdd->dependencies.items[at];
        PartitionRange range = dependency_partitions(dependency, partition);
        if (dependency->kind == DEPENDENCY_BROADCAST || range.count == 0) {
            continue;
        }
        if (dependency->kind == DEPENDENCY_WIDE || range.count > 1 || parent) {
            return (Str){0};
        }
        parent = dependency->parent;
        read = range;
    }
    return parent ? rdd_partition_key(arena, parent, partition_range_at(read, 0)) : (Str){0};
}
