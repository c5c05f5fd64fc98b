/* entries.h: the rows of tables and partitions in the catalog, for changes that also move files. Each call must be
 * inside a transaction. Private to src/catalog. */
#pragma once

#include "catalog/catalog.h"

/* `table` has its location. Gives it with its id, valid until the transaction ends. */
MUST_USE const Table *entry_add_table(Catalog *catalog, const Table *table, Error *err);
MUST_USE bool entry_remove_table(Catalog *catalog, const Table *table, Error *err);
MUST_USE bool entry_rename_table(Catalog *catalog, const Table *table, Str name, Str location, Error *err);
MUST_USE bool entry_replace_table(Catalog *catalog, const Table *table, const Table *changed, Error *err);
MUST_USE bool entry_put_partitions(Catalog *catalog, const Table *table, PartitionList partitions, Error *err);
MUST_USE bool entry_remove_partitions(Catalog *catalog, const Table *table, PartitionList partitions, Error *err);

/* These two need no transaction. */
/* Fails if `table` has been dropped, renamed or moved since it was read. */
MUST_USE bool entry_check_current(Catalog *catalog, Arena *arena, const Table *table, Error *err);
/* Fails unless a table of this name can be made. */
MUST_USE bool entry_check_free(Catalog *catalog, Arena *arena, Str database, Str name, Error *err);
