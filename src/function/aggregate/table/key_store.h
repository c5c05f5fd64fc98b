/* key_store.h: the distinct keys that a table has seen, and the general way to find one among them.
 *
 * Keys are numbered from 0 as they come, and kept in columns. Equality is that of compare.h, so NULL is a key too. */
#pragma once

#include "base/memory/growable.h"
#include "vector/builder.h"

typedef struct KeyStore {
    size_t column_count;
    VectorBuilder **columns;
    uint32_t count;

    /* For key_store_find: 32 bits of a key's hash, then its number plus one; or 0. */
    Growable slots;
    uint32_t indexed; /* the keys below this have a slot */
} KeyStore;

/* Where a search puts its answers: each row's key number, and the row at which each new key first stood. */
typedef struct KeyMatches {
    uint32_t ids[BATCH_ROWS];
    uint32_t new_rows[BATCH_ROWS + 1];
    uint32_t new_count;
} KeyMatches;

/* The store must not move while `arena` lasts. */
void key_store_init(KeyStore *store, Arena *arena, TypeList types);
void key_store_clear(KeyStore *store);
size_t key_store_size(const KeyStore *store);

/* `column` has a value for each key, which tells the keys apart as the old one did. */
void key_store_replace_column(KeyStore *store, size_t position, VectorBuilder *column);

/* `count` keys from `first`. The batch lives in `scratch`, and is valid until the store is next changed. */
Batch key_store_slice(KeyStore *store, Arena *scratch, uint32_t first, uint32_t count);

/* Adds rows that the caller knows to be new and different from each other. */
MUST_USE bool key_store_append(KeyStore *store, const Batch *keys, Selection rows, Error *err);

/* Finds up to BATCH_ROWS keys of any type by their hashes, and adds those that are new. */
MUST_USE bool key_store_find(KeyStore *store, Arena *scratch, const Batch *keys, KeyMatches *matches, Error *err);
