/* packed_index.h: numbers keys that are packed into one word, by indexing an array with them or by hashing them. */
#pragma once

#include "function/aggregate/table/key_store.h"

enum { PACKED_INDEX_LOOKAHEAD = 16 };

typedef struct PackedIndex {
    Growable slots;
    unsigned bits; /* of a slot's position */
    bool is_direct;
    bool misses_often;
    uint64_t *keys; /* set by the caller: those to find, with room for PACKED_INDEX_LOOKAHEAD more */
} PackedIndex;

/* Each empties it. The second makes room for at least that many keys. */
MUST_USE bool packed_index_start_direct(PackedIndex *index, unsigned key_bits, Error *err);
MUST_USE bool packed_index_start_hashed(PackedIndex *index, size_t keys, Error *err);
bool packed_index_has_room(const PackedIndex *index, size_t keys);

/* Finds `rows` keys, and numbers those that are new from `known`. */
void packed_index_find(PackedIndex *index, uint32_t rows, uint32_t known, KeyMatches *matches);
