/* ddl.h: creating, changing and dropping tables and views, each together with what that does to the stored rows.
 *
 * Each call gives the catalog's edit to the table's provider. Only the entry changes for a view, in a dry run, or if
 * the provider has no function for it; but a provider with no `rename` is refused one, since a managed table's location
 * comes from its name. An existing table is one that `catalog` gave. If another has changed it since, the call fails
 * with CONCURRENT_WRITE and does nothing. */
#pragma once

#include "table/provider.h"

/* Refuses a definition that uses what its provider does not state. */
MUST_USE bool table_check_definition(const Table *table, Error *err);
/* As TableProvider.check_unused. */
MUST_USE bool table_check_unused(Arena *scratch, const TableProvider *provider, Str location, const Table *table,
                                 Error *err);

/* A table, which has its location, with its `partitions`; or a view. A managed table fails with LOCATION_ALREADY_EXISTS
 * if rows are stored there. */
MUST_USE bool table_create(Catalog *catalog, Arena *scratch, const Table *table, PartitionList partitions, Error *err);
/* Replaces its definition, keeping its name. No file moves, and each partition keeps its place and its storage. */
MUST_USE bool table_alter(Catalog *catalog, Arena *scratch, const Table *table, const Table *changed, Error *err);
/* Within its database. A managed table's rows move to the new name's location. */
MUST_USE bool table_rename(Catalog *catalog, Arena *scratch, const Table *table, Str new_name, Error *err);
MUST_USE bool table_drop(Catalog *catalog, Arena *scratch, const Table *table, Error *err);
/* Every table and view of a database. None is dropped if one cannot be. */
MUST_USE bool table_drop_all(Catalog *catalog, Arena *scratch, Str database, Error *err);

/* ---- Tables whose partitions are folders, which the catalog lists. ---- */

/* Partitions that exist are as catalog_list_partitions gave them. */
typedef struct PartitionChange {
    PartitionList put;       /* are added with a folder, or take a new location and storage. No file moves */
    PartitionList forgotten; /* have no folder, and leave the catalog */
    PartitionList dropped;   /* the same, but a managed table loses the files that are in its folder */
    PartitionList emptied; /* lose their files and stay listed. One with an empty name is a whole unpartitioned table */
    bool purges;           /* no version that has the dropped ones is kept */
} PartitionChange;

/* What LOAD DATA adds to a table as it is. */
typedef struct FileLoad {
    Str path; /* a file, a folder or a glob */
    bool replaces;
    DataFileList files; /* set by find_files_to_load */
} FileLoad;

/* In a dry run, the first changes only the catalog. */
struct FolderOperations {
    bool (*change_partitions)(Catalog *catalog, Arena *scratch, const Table *table, PartitionChange change, Error *err);
    /* The edit removes one and puts one. If that has no location, the files move to its usual folder. */
    bool (*rename_partition)(Arena *scratch, const CatalogEdit *edit, Error *err);
    /* The folders under the table's location that are named as its partitions would be. */
    bool (*discover_partitions)(Arena *arena, const Table *table, Semantics semantics, PartitionList *partitions,
                                Error *err);
    /* Those of `listed` that have no folder. */
    bool (*find_vanished)(Arena *arena, const Table *table, PartitionList listed, PartitionList *vanished, Error *err);
    /* All files and folders under one, each folder first, with paths that are relative to it. */
    bool (*list_tree)(Arena *arena, Str folder, DataFileList *entries, Error *err);
    /* Fails by name if a folder belongs to a table format such as Delta Lake, and so is no plain table. */
    bool (*check_plain)(Arena *scratch, Str location, Error *err);

    /* Fails with PATH_NOT_FOUND, or if `target` would not read the files. */
    bool (*find_files_to_load)(const TableContext *context, const Source *target, FileLoad *load, Error *err);
    /* Takes the place of the tasks and of transaction_prepare. */
    bool (*stage_load)(Transaction *transaction, TableWrite *write, const FileLoad *load, Error *err);
    /* After the commit. `replaced_folder` is the one that it overwrote, or absent. */
    bool (*remove_loaded)(Arena *scratch, const FileLoad *load, Str replaced_folder, Error *err);

    /* For files of no format, as command/dml/plain_files.h describes. The second takes the place of
     * transaction_prepare, for files that the caller has put at the staged source's location. */
    bool (*list_plain_files)(Arena *arena, Str location, bool recursive, DataFileList *files, Str *subfolder,
                             Error *err);
    void (*stage_plain_files)(Transaction *transaction, TableWrite *write, StrList names);
};

/* Fails with UNSUPPORTED_FEATURE.TABLE_OPERATION for a table that has none. */
MUST_USE const FolderOperations *table_folder_operations(const Table *table, const char *operation, Error *err);
/* For a table that has them. Unlike the provider's own function, it can be part of a session's transaction. */
MUST_USE bool table_change_partitions(Catalog *catalog, Arena *scratch, const Table *table, PartitionChange change,
                                      Error *err);
/* The same. A managed table's files move to the new name's folder, unless the partition has its own location. */
MUST_USE bool table_rename_partition(Catalog *catalog, Arena *scratch, const Table *table, Partition partition,
                                     Str new_name, Error *err);
