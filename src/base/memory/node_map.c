/* node_map.c: open addressing with linear probing, at most half full. */
#include "base/memory/node_map.h"

#include "base/hash.h"

#include <stdlib.h>

static NodeMapEntry *find_entry(const NodeMap *map, uint64_t key) {
    size_t at = (hash_integer(key) >> 32) & (map->capacity - 1);
    while (map->entries[at].key && map->entries[at].key != key) {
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
        if (map->entries[at].key) {
            *find_entry(&larger, map->entries[at].key) = map->entries[at];
        }
    }
    node_map_free(map);
    *map = larger;
    return true;
}

void *node_map_get_by_number(const NodeMap *map, uint64_t key) {
    return map->count ? find_entry(map, key)->value : NULL;
}

void node_map_put_by_number(NodeMap *map, uint64_t key, const void *value) {
    ASSERT(key && value);
    if (2 * map->count >= map->capacity && !grow(map)) {
        return;
    }
    NodeMapEntry *entry = find_entry(map, key);
    map->count += !entry->key;
    *entry = (NodeMapEntry){.key = key, .value = (void *)value};
}

void node_map_free(NodeMap *map) {
    if (!map->arena) {
        free(map->entries);
    }
    *map = (NodeMap){.arena = map->arena};
}
