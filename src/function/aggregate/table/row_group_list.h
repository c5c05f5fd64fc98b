/* row_group_list.h: the group of each row that an aggregate has kept, and a counting sort of the rows by those. */
#pragma once

#include "base/memory/growable.h"
#include "function/aggregate/aggregate.h"

typedef struct RowGroupList {
    Growable ids; /* a uint32_t for each row; empty while there is only one group */
    uint32_t row_count;
    uint32_t group_count;
} RowGroupList;

/* The list must not move while `arena` lasts. */
void row_group_list_init(RowGroupList *list, Arena *arena);
/* `groups` may have any number of rows. */
MUST_USE bool row_group_list_add(RowGroupList *list, Groups groups, Error *err);

/* Turns each id into the place of its row in the order of the groups, within which rows stay as they came. Returns the
 * place at which each group starts, and then the number of rows, in `arena`. */
MUST_USE const uint32_t *row_group_list_sort(RowGroupList *list, Arena *arena, Error *err);
/* The same, but it gives the row at each place, in `arena` too, and empties the ids. */
MUST_USE const uint32_t *row_group_list_order(RowGroupList *list, Arena *arena, uint32_t **rows, Error *err);
