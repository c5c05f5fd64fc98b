/* group_table.h: numbers the distinct keys of a stream of batches, from 0, as GROUP BY tells them apart.
 *
 * The table fits itself to the keys that it has seen, and changes over when they outgrow it:
 *
 *     ascending one integer that never falls is compared with the one before
 *     direct    keys packed into few bits index an array
 *     packed    keys packed into up to 64 bits are hashed, and compared in the slot
 *     general   anything else is hashed and compared column by column
 *
 * With no key columns, all rows are one group. A table belongs to one thread. */
#pragma once

#include "function/aggregate/aggregate.h"

typedef struct GroupTable GroupTable;

GroupTable *group_table_new(Arena *arena, TypeList key_types);
/* Forgets the groups and keeps the room. */
void group_table_clear(GroupTable *table);

uint32_t group_table_count(const GroupTable *table);
size_t group_table_size(const GroupTable *table);
/* Whether its keys have come in order, so that the earlier ones are unlikely to come again. */
bool group_table_is_ascending(const GroupTable *table);

/* Gives the group of each of up to BATCH_ROWS rows, adding those that are new. The ids are valid until the next call.
 */
MUST_USE bool group_table_find(GroupTable *table, const Batch *keys, Groups *groups, Error *err);
/* The rows of the last batch that each began a group. */
Selection group_table_new_rows(const GroupTable *table);

/* The keys of `count` groups from `first`, which are asked for in order from 0. They have no negative zeroes, live in
 * `scratch` and borrow from the table. */
Batch group_table_keys(GroupTable *table, Arena *scratch, uint32_t first, uint32_t count);
/* The same keys as they first came, in any order of asking. */
Batch group_table_first_keys(GroupTable *table, Arena *scratch, uint32_t first, uint32_t count);
