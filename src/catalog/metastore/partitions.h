/* partitions.h: the partitions of a table in the metastore. No call deletes a file, and each works in batches. */
#pragma once

#include "catalog/catalog.h"
#include "catalog/metastore/client.h"

MUST_USE bool metastore_list_partitions(Metastore *metastore, Arena *arena, const Table *table,
                                        const PartitionQuery *query, PartitionList *partitions, Error *err);

/* Adds those that are missing, and gives the others their locations. `record` is the table's. On failure it takes back
 * what it added, if the metastore lets it. */
MUST_USE bool metastore_put_partitions(Metastore *metastore, Arena *scratch, const Table *table, Thrift record,
                                       PartitionList partitions, Error *err);
/* Those that are missing are no failure. */
MUST_USE bool metastore_forget_partitions(Metastore *metastore, Arena *scratch, const Table *table,
                                          PartitionList partitions, Error *err);
/* The metastore moves the folder if the table is managed. */
MUST_USE bool metastore_rename_partition(Metastore *metastore, Arena *scratch, const Table *table, Str name,
                                         Str new_name, Error *err);
MUST_USE bool metastore_forget_partition_statistics(Metastore *metastore, Arena *scratch, const Table *table,
                                                    PartitionList partitions, Error *err);
