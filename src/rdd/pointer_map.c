/* Open addressing with linear probing, never more than half full. */
#include "rdd/pointer_map.h"

#include "base/hash.h"

enum { FIRST_CAPACITY = 16 };

struct PointerMapEntry {
    const void *key;
    void *value;
};

/* The key's entry, or the empty one where it belongs. */
static PointerMapEntry *find(const PointerMap *map, const void *key) {
    size_t mask = map->capacity - 1, at = hash_integer((uintptr_t)key) & mask;
    while (map->entries[at].key && map->entries[at].key != key) {
        at = (at + 1) & mask;
    }
    return &map->entries[at];
}

void *pointer_map_get(const PointerMap *map, const void *key) { return map->count ? find(map, key)->value : NULL; }

void pointer_map_put(Arena *arena, PointerMap *map, const void *key, void *value) {
    ASSERT(key && value && !pointer_map_get(map, key));
    if (2 * map->count == map->capacity) {
        PointerMap old = *map;
        map->capacity = MAX(2 * old.capacity, FIRST_CAPACITY);
        map->entries = ARENA_ARRAY(arena, PointerMapEntry, map->capacity);
        for (size_t at = 0; at < old.capacity; at++) {
            if (old.entries[at].key) {
                *find(map, old.entries[at].key) = old.entries[at];
            }
        }
    }
    *find(map, key) = (PointerMapEntry){.key = key, .value = value};
    map->count++;
}
