/* numbering.h: numbers the different values of one column from 0, looking each entry of a dictionary up only once. */
#pragma once

#include "function/aggregate/table/key_store.h"

typedef struct Numbering {
    KeyStore values;
    /* For the input dictionary with this id: the number plus one of each entry and then of NULL, or 0. */
    uint64_t dictionary_id;
    Growable numbers;
} Numbering;

Numbering *numbering_new(Arena *arena, const Type *type);
void numbering_clear(Numbering *numbering);

/* Leaves the number of each of up to BATCH_ROWS rows in matches->ids. The rest of `matches` means nothing. */
MUST_USE bool numbering_find(Numbering *numbering, Arena *scratch, const Vector *column, KeyMatches *matches,
                             Error *err);
