/* key_groups.h: numbers the different keys of the right rows, and finds the number of a left row's key. Read-only once
 * built. */
#pragma once

#include "exec/join/index.h"

#define NO_GROUP UINT32_MAX

typedef struct KeyGroups {
    JoinKeys keys; /* row i is the key of group i */
    KeyFilter filter;
    JoinIndex index;
} KeyGroups;

/* Writes the group of each of the chosen rows, none of which has a NULL key. */
MUST_USE bool key_groups_build(Arena *arena, const Batch *keys, Selection rows, ThreadPool *pool, KeyGroups *groups,
                               uint32_t *row_groups, Error *err);

/* Writes the group of each of up to BATCH_ROWS rows, or NO_GROUP. */
void key_groups_find(const KeyGroups *groups, const Batch *keys, Arena *scratch, uint32_t *row_groups);
