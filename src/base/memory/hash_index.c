/* A list of positions for each hash. */
#include "base/memory/hash_index.h"

/* A map has no key 0. */
static uint64_t key_of(uint64_t hash) { return hash ? hash : 1; }

void hash_index_add(HashIndex *index, uint64_t hash) {
    index->positions.arena = index->arena;
    PositionList *positions = node_map_get_by_number(&index->positions, key_of(hash));
    if (!positions) {
        positions = ARENA_NEW(index->arena, PositionList);
        node_map_put_by_number(&index->positions, key_of(hash), positions);
    }
    list_push(index->arena, positions, index->count++);
}

PositionList hash_index_find(const HashIndex *index, uint64_t hash) {
    const PositionList *positions = node_map_get_by_number(&index->positions, key_of(hash));
    return positions ? *positions : (PositionList){0};
}

void hash_index_add_name(HashIndex *index, Str name) { hash_index_add(index, str_hash_fold(name)); }

PositionList hash_index_find_name(const HashIndex *index, Str name) {
    return hash_index_find(index, str_hash_fold(name));
}
