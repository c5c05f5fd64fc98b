/* pointer_map.h: what a walk of a graph has made of each node, so that a shared node is visited once. */
#pragma once

#include "base/memory/arena.h"

typedef struct PointerMapEntry PointerMapEntry;

/* The zero value is the empty map. */
typedef struct PointerMap {
    PointerMapEntry *entries;
    size_t capacity; /* 0, or a power of two */
    size_t count;
} PointerMap;

/* NULL if the key has no value. */
void *pointer_map_get(const PointerMap *map, const void *key);
/* The key is new, and neither it nor the value is NULL. */
void pointer_map_put(Arena *arena, PointerMap *map, const void *key, void *value);
