/* node_map.h: a hash table from the address or the number of a node in a graph to what a walk has found out about it.
 *
 * Start with `NodeMap map = {.arena = arena};`. It allocates nothing until the first entry. It is not a value: do not
 * change a copy. */
#pragma once

#include "base/memory/arena.h"

typedef struct NodeMapEntry {
    uint64_t key; /* 0: free */
    void *value;
} NodeMapEntry;

typedef struct NodeMap {
    /* NULL in a walk that has no arena. The table is then outside the budget, being a small fraction of the nodes that
     * it lists; it drops new entries if the system has no memory; and node_map_free must release it. */
    Arena *arena;
    NodeMapEntry *entries;
    size_t capacity;
    size_t count;
} NodeMap;

/* NULL if the node is not there. */
void *node_map_get_by_number(const NodeMap *map, uint64_t key);
void node_map_put_by_number(NodeMap *map, uint64_t key, const void *value);
static inline void *node_map_get(const NodeMap *map, const void *node) {
    return node_map_get_by_number(map, (uintptr_t)node);
}
static inline void node_map_put(NodeMap *map, const void *node, const void *value) {
    node_map_put_by_number(map, (uintptr_t)node, value);
}
void node_map_free(NodeMap *map);
