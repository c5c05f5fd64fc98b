/* repeats.h: finds rows whose key is plainly that of the row before, so that only the others need looking up.
 *
 * The rows of a join, and those of a table that was written in order, come in such runs. */
#pragma once

#include "vector/vector.h"

typedef struct KeyRepeats {
    uint32_t head_count;
    uint32_t heads[BATCH_ROWS + 1]; /* the first row of each run */
    uint32_t run_of[BATCH_ROWS];    /* for each row */
} KeyRepeats;

/* False if too few rows repeat for that to pay. Equal keys may well be in different runs. */
bool key_repeats_find(Arena *scratch, const Batch *keys, KeyRepeats *repeats);
