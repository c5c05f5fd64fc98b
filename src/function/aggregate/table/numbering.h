/* numbering.h: numbers the different values of one column from 0, looking each entry of a dictionary up only once. */
#pragma once

#include "function/aggregate/table/key_store.h"

typedef struct Numbering {
    Arena *arena;
    KeyStore values;
    uint64_t values_id; /* 0 until it is asked for */
    uint32_t values_id_count;
    /* For the input dictionary with this id: the number plus one of each entry and then of NULL, or 0. */
    uint64_t dictionary_id;
    Growable numbers;
} Numbering;

/* It is freed with `parent` at the latest. */
Numbering *numbering_new(Arena *parent, const Type *type);
void numbering_free(Numbering *numbering);
/* Forgets the values, unless they are few and short. Those are likely to come again. */
void numbering_trim(Numbering *numbering);

/* Gives the number of each of up to BATCH_ROWS rows. */
MUST_USE bool numbering_find(Numbering *numbering, Arena *scratch, const Vector *column, uint32_t *ids, Error *err);

/* The values by their numbers, valid until more are added; and an id for them as a dictionary. */
static inline const Vector *numbering_values(Numbering *numbering) {
    return builder_vector(numbering->values.columns[0]);
}
uint64_t numbering_values_id(Numbering *numbering);
