/* catalog.h: databases, tables, views and partitions.
 *
 * One thread uses a Catalog at a time; any number of Catalogs, in any process, may share a warehouse. Nothing is
 * remembered between calls, and nothing is opened before it is needed. Names are matched ignoring case and kept in
 * lower case. The database `default` always exists. Results live in the arena that is passed, and their strings end in
 * a NUL. Each change is atomic, and fails with Spark's condition (SCHEMA_NOT_FOUND, TABLE_OR_VIEW_ALREADY_EXISTS and so
 * on).
 *
 * A catalog keeps definitions and knows nothing of rows. Tables are created, changed and dropped through table/ddl.h,
 * which lets their provider make the catalog's edit (edit.h) together with its own work. */
#pragma once

#include "catalog/location.h"
#include "catalog/metastore/settings.h"
#include "catalog/partition_bound.h"
#include "type/type.h"

/* Every session has this catalog, and starts in it. */
#define SESSION_CATALOG "spark_catalog"
#define DEFAULT_DATABASE "default"

typedef struct Catalog Catalog;

typedef struct DatabaseName {
    Str catalog;
    Str database;
} DatabaseName;

typedef struct Database {
    Str catalog; /* set by the catalog */
    Str name;
    Str location; /* absolute. When creating, absent for <warehouse>/<name>.db */
    Str comment;  /* may be absent */
    Options properties;
} Database;

typedef enum TableKind {
    TABLE_MANAGED,  /* dropping it deletes its files */
    TABLE_EXTERNAL, /* its files outlive it */
    TABLE_VIEW,
} TableKind;

typedef struct BucketSpec {
    uint32_t count; /* 0: not bucketed */
    StrList columns;
    StrList sort_columns;
} BucketSpec;

/* The key of a view's schema mode among its settings. */
#define VIEW_SCHEMA_MODE "schemaMode"

typedef struct Table {
    Str catalog; /* absent in a temporary view */
    Str database;
    Str name;
    TableKind kind;
    /* Set by the catalog. It is positive, survives ALTER, and is never given to another table of this catalog. */
    int64_t id;
    int64_t created; /* set by the catalog: seconds since the epoch */
    Str comment;     /* may be absent */
    Options properties;
    const Type *data_schema;      /* a struct type; for a view, its columns */
    const Type *partition_schema; /* a struct type, which may have no fields. When creating, NULL is the same */

    /* Present if the engine can only list and describe it: what it is, such as "transactional (ACID) tables". */
    Str unsupported;

    /* Tables only. */
    Str provider;    /* the name of a file format, such as "parquet", or of another table provider */
    bool hive_serde; /* made with STORED AS, not USING */
    Str location;    /* absolute. When creating, absent for catalog_default_location */
    Options options; /* OPTIONS or SERDEPROPERTIES */
    BucketSpec buckets;
    StrList added_defaults; /* see table/hive/added_defaults.h; only a metastore's tables have any */

    /* Views only. */
    Str view_text;
    Str view_database;          /* the current database when it was made */
    Str view_catalog;           /* the same. It is not stored: a catalog gives its own name */
    StrList view_query_columns; /* the query's own column names when it was made; none to go by position */
    Options view_settings;      /* the settings that it was made under */
} Table;

typedef struct PartitionStorage PartitionStorage;

typedef struct Partition {
    Str name;     /* `dt=2026-01-01/city=a%2Fb`, as partition_path_format spells it and SHOW PARTITIONS prints it */
    Str location; /* absolute; absent for <table's location>/<name> */
    const PartitionStorage *storage; /* see partition_storage.h; NULL for the table's */
} Partition;

typedef LIST_OF(Partition) PartitionList;

void partitions_sort(PartitionList partitions);
/* In a sorted list. NULL if it is not there. */
const Partition *partitions_find(PartitionList partitions, Str name);
/* Whether it is named `prefix`, or is under it: `dt=1/city=a` under `dt=1`. All have the empty prefix. */
bool partition_has_prefix(Str name, Str prefix);

/* Which partitions are wanted. All but `prefix` only spare a store work, so it may give more than they allow. */
typedef struct PartitionQuery {
    Str prefix;
    const PartitionList *among; /* sorted; NULL for any */
    PartitionBounds bounds;
    /* Removes from `partitions`, which have no locations yet, those that are not wanted. May be NULL. */
    bool (*narrow)(void *context, PartitionList *partitions, Error *err);
    void *context;
    bool names_only; /* no location is needed */
    bool for_rows;   /* fails by name if one is stored in a format that the engine lacks */
} PartitionQuery;

typedef struct TableName {
    Str name;
    TableKind kind;
} TableName;

typedef LIST_OF(TableName) TableNames;

/* Touches no file. `warehouse` is a folder, which need not exist. The catalog is closed with `arena`. */
MUST_USE Catalog *catalog_open(Arena *arena, Str name, Str warehouse, Error *err);
/* Where the SQLite file of an absolute `warehouse` is: in it, unless that is in an object store. */
MUST_USE bool catalog_file_folder(Arena *arena, Str warehouse, Str *folder, Error *err);
/* Keeps its entries in a Hive Metastore, not in the warehouse's file. Connects to nothing yet, and borrows `settings`.
 * docs/metastore.md says where a change is then less than atomic. */
void catalog_use_metastore(Catalog *catalog, const MetastoreSettings *settings);
Str catalog_name(const Catalog *catalog);
/* Absolute. */
Str catalog_warehouse(const Catalog *catalog);

typedef struct StoreCapabilities {
    /* It checks and changes any number of entries in one atomic step, which can be the commit point of files too. */
    bool has_transactions;
    /* It moves the folder of a managed table or partition itself when that is renamed. */
    bool moves_folders;
    /* It stores the whole location of every partition, so none follows its table to another location. */
    bool stores_partition_locations;
} StoreCapabilities;

StoreCapabilities catalog_capabilities(const Catalog *catalog);

/* ---- Reading. Lists are sorted by name. ---- */

/* Not finding it is no failure: `*found` is then NULL, for a table also if its database is missing. */
MUST_USE bool catalog_find_database(Catalog *catalog, Arena *arena, Str name, const Database **found, Error *err);
MUST_USE bool catalog_find_table(Catalog *catalog, Arena *arena, Str database, Str name, const Table **found,
                                 Error *err);
/* Fails with SCHEMA_NOT_FOUND. */
MUST_USE const Database *catalog_get_database(Catalog *catalog, Arena *arena, Str name, Error *err);

MUST_USE bool catalog_list_databases(Catalog *catalog, Arena *arena, StrList *names, Error *err);
/* Views too. */
MUST_USE bool catalog_list_tables(Catalog *catalog, Arena *arena, Str database, TableNames *names, Error *err);
MUST_USE bool catalog_query_partitions(Catalog *catalog, Arena *arena, const Table *table, const PartitionQuery *query,
                                       PartitionList *partitions, Error *err);
/* Those that have `prefix`. */
MUST_USE bool catalog_list_partitions(Catalog *catalog, Arena *arena, const Table *table, Str prefix,
                                      PartitionList *partitions, Error *err);

/* Until `arena` is freed, a statement can note that it relies on `found` being what `query` gives after its `narrow`,
 * whose context is borrowed. An edit of the table then fails with CONCURRENT_WRITE if that is no longer so. */
void catalog_begin_partition_reads(Catalog *catalog, Arena *arena);
void catalog_note_partitions_read(Catalog *catalog, const Table *table, const PartitionQuery *query,
                                  PartitionList found);

/* Where a managed table of this name is. */
MUST_USE bool catalog_default_location(Catalog *catalog, Arena *arena, Str database, Str name, Str *location,
                                       Error *err);
Str partition_location(Arena *arena, const Table *table, Partition partition);
/* Those of `all` whose place would change if the table's did, each with the place that it has when the table is at
 * `location`. */
PartitionList partitions_moved_to(Arena *arena, const Table *table, PartitionList all, Str location);

/* Fails by name if the table is `unsupported`. */
MUST_USE bool table_check_supported(const Table *table, Error *err);
/* Its options, with the properties that its format takes as options. */
Options table_format_options(Arena *arena, const Table *table);

/* ---- Changing. An existing table or database is one that the catalog gave. If another has changed it since, the call
 * fails with CONCURRENT_WRITE and does nothing. ---- */

/* Names become folders, so they hold only letters, digits and underscores. */
MUST_USE bool catalog_check_name(Str name, Error *err);

MUST_USE bool catalog_create_database(Catalog *catalog, Arena *scratch, const Database *database, Error *err);
/* Replaces the location, comment and properties. No file moves. */
MUST_USE bool catalog_alter_database(Catalog *catalog, Arena *scratch, const Database *database,
                                     const Database *changed, Error *err);
/* Fails with UNSUPPORTED_FEATURE for the default database, which always exists. */
MUST_USE bool catalog_check_not_default(const Catalog *catalog, Str database, Error *err);
/* Its tables must be gone. Its routines go with it if `cascade`, and otherwise make it fail with SCHEMA_NOT_EMPTY. Its
 * folder is removed only if nothing else is left in it. */
MUST_USE bool catalog_drop_database(Catalog *catalog, Arena *scratch, Str name, bool cascade, Error *err);

/* Whether `table` had better be overwritten than replaced by `successor`: they are defined alike. An overwrite can keep
 * the files that are up to date, and is atomic in any store. */
MUST_USE bool catalog_prefers_overwrite(Catalog *catalog, Arena *scratch, const Table *table, const Table *successor,
                                        bool *prefers, Error *err);
