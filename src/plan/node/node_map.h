/* node_map.h: a hash table from the address of a node to what a walk has found out about it.
 *
 * Start with `NodeMap map = {.arena = arena};`. It allocates nothing until the first entry. It is not a value: do not
 * change a copy. */
#pragma once

#include "base/memory/arena.h"

typedef struct NodeMapEntry {
    const void *node; /* NULL: free */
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
void *node_map_get(const NodeMap *map, const void *node);
void node_map_put(NodeMap *map, const void *node, const void *value);
void node_map_free(NodeMap *map);
