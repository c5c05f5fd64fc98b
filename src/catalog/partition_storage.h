/* partition_storage.h: the SerDe and SerDe properties that a partition of a Hive table has of its own.
 *
 * As in Hive, a partition takes its table's when it is made, and keeps them when the table's change. Its files are read
 * with its SerDe, and with its properties laid over the table's. Wherever a function takes a storage, NULL stands for
 * the table's. */
#pragma once

#include "catalog/catalog.h"

struct PartitionStorage {
    Str provider;    /* the format's name */
    Options options; /* SERDEPROPERTIES */
};

PartitionStorage partition_storage_or_tables(const Table *table, const PartitionStorage *storage);
const PartitionStorage *partition_storage_copy(Arena *arena, const PartitionStorage *storage);
/* The same provider and the same options, in any order. */
bool partition_storage_equal(PartitionStorage a, PartitionStorage b);
/* Whether files that were written for one are read rightly with the other. */
bool partition_storage_is_compatible(Arena *scratch, const Table *table, const PartitionStorage *a,
                                     const PartitionStorage *b);

/* The table as if all of it were stored so. */
Table partition_storage_as_table(Arena *arena, const Table *table, const PartitionStorage *storage);
bool partition_storage_includes(Options all, Options some);

/* The partitions under `prefix`, sorted, for which a write must make files otherwise than for the table. A partition
 * whose rows it `replaces` takes the table's storage instead, if the catalog can change that along with the files. */
MUST_USE bool catalog_list_unlike_partitions(Catalog *catalog, Arena *arena, const Table *table, Str prefix,
                                             bool replaces, PartitionList *partitions, Error *err);
