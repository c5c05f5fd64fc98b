/* key_packer.h: turning a key of several columns into one integer of as few bits as the data so far allows.
 *
 * An integer column gives its distance from a base, and a struct its fields. Any other column gives its value's number
 * among those that it has had, which is looked up only once for each entry of a dictionary. When a batch does not fit,
 * the caller fits the packer again, and packs its earlier keys anew:
 *
 *     | NULL? | day - base | number of the country |      `bits` in all */
#pragma once

#include "function/aggregate/table/key_store.h"

typedef struct KeyField KeyField;

typedef struct KeyPacker {
    size_t field_count;
    KeyField *fields;
    unsigned bits;
    bool usable; /* false for good once the keys have needed more than 64 bits, or a column has had too many values */
} KeyPacker;

/* A column of strings must come as its codes: see key_coder.h. */
void key_packer_init(KeyPacker *packer, Arena *arena, TypeList key_types);
/* Forgets what it has seen, where that could make later keys needlessly wide. The layout stays. */
void key_packer_clear(KeyPacker *packer);
size_t key_packer_size(const KeyPacker *packer);

/* Chooses a layout, with some room to grow, for the keys of `store` and those of the batch, or finds it unusable. */
MUST_USE bool key_packer_fit(KeyPacker *packer, Arena *scratch, KeyStore *store, const Batch *keys, Error *err);
/* Gives each field more room to grow, for a table whose size does not depend on `bits`. */
void key_packer_loosen(KeyPacker *packer);

/* Packs up to BATCH_ROWS keys. If it clears `*fits`, the results mean nothing. */
MUST_USE bool key_packer_pack(KeyPacker *packer, Arena *scratch, const Batch *keys, uint64_t *packed, bool *fits,
                              Error *err);
