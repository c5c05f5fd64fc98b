/* key_coder.h: lets a store keep codes in place of the strings of its keys, while a column has few different ones.
 *
 * A string is then copied once, however many keys have it, and the keys are hashed and compared as integers. NULL has
 * a code too. A column that comes to have many values goes back to its strings for good. */
#pragma once

#include "function/aggregate/table/numbering.h"

typedef struct KeyCoder {
    Arena *arena;
    TypeList types;
    Numbering **codes; /* for each column; NULL where it has none */
    bool has_given_up; /* some column */
} KeyCoder;

/* Returns the types of the store's columns. */
TypeList key_coder_init(KeyCoder *coder, Arena *arena, TypeList types);
/* For when the store is cleared. */
void key_coder_clear(KeyCoder *coder);
size_t key_coder_size(const KeyCoder *coder);

/* Gives up to BATCH_ROWS keys as the store has them, in `scratch`. It may first give a column of the store its strings.
 */
MUST_USE bool key_coder_encode(KeyCoder *coder, KeyStore *store, Arena *scratch, const Batch *keys, Batch *coded,
                               Error *err);
/* As key_store_slice, with the keys' own types. */
Batch key_coder_decode(KeyCoder *coder, KeyStore *store, Arena *scratch, uint32_t first, uint32_t count);
