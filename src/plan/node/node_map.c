/* node_map.c: open addressing with linear probing, at most half full. */
#include "plan/node/node_map.h"

#include "base/hash.h"

#include <stdlib.h>

static NodeMapEntry *find_entry(const NodeMap *map, const void *node) {
    size_t at = (hash_integer((uintptr_t)node) >> 32) & (map->capacity - 1);
    while (map->entries[at].node && map->entries[at].node != node) {
        at = (at + 1) & (map->capacity - 1);
    }
    return &map->entries[at];
}

static bool grow(NodeMap *map) {
    NodeMap larger = {.arena = map->arena, .capacity = MAX(2 * map->capacity, 32), .count = map->count};
    larger.entries = map->arena ? ARENA_ARRAY(map->arena, NodeMapEntry, larger.capacity)
                                : calloc(larger.capacity, sizeof(NodeMapEntry));
    if (!larger.entries) {
        return false;
    }
    for (size_t at = 0; at < map->capacity; at++) {
        if (map->entries[at].node) {
            *find_entry(&larger, map->entries[at].node) = map->entries[at];
        }
    }
    node_map_free(map);
    *map = larger;
    return true;
}

void *node_map_get(const NodeMap *map, const void *node) { return map->count ? find_entry(map, node)->value : NULL; }

void node_map_put(NodeMap *map, const void *node, const void *value) {
    ASSERT(node && value);
    if (2 * map->count >= map->capacity && !grow(map)) {
        return;
    }
    NodeMapEntry *entry = find_entry(map, node);
    map->count += !entry->node;
    *entry = (NodeMapEntry){.node = node, .value = (void *)value};
}

void node_map_free(NodeMap *map) {
    if (!map->arena) {
        free(map->entries);
    }
    *map = (NodeMap){.arena = map->arena};
}
