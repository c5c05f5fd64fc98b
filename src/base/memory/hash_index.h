/* hash_index.h: where in a list the items with a given hash are, so that searching a long list is no scan of it.
 *
 * Start with `HashIndex index = {.arena = arena};`, and add the hash of each item in the list's order. The caller
 * compares the items at the positions that it is given. An index is not a value: do not add to a copy. */
#pragma once

#include "base/memory/list.h"
#include "base/memory/node_map.h"

typedef LIST_OF(size_t) PositionList;

typedef struct HashIndex {
    Arena *arena;
    size_t count;
    NodeMap positions;
} HashIndex;

void hash_index_add(HashIndex *index, uint64_t hash);
/* Rising. */
PositionList hash_index_find(const HashIndex *index, uint64_t hash);

/* The same for any two names that str_equal_fold takes as equal. */
void hash_index_add_name(HashIndex *index, Str name);
PositionList hash_index_find_name(const HashIndex *index, Str name);
