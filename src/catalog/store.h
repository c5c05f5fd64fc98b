/* store.h: where a catalog keeps its entries. Only src/catalog and the providers of src/table use it.
 *
 * A store knows nothing of a table's files. Names reach it in lower case, and it gives lists in any order. Results
 * live in the arena that is passed. */
#pragma once

#include "catalog/edit.h"
#include "catalog/routines.h"

#define CATALOG_FILE "_firesteel_catalog.db"
/* Begins the name under which a store with no transactions builds a new table. A failure can leave one behind. */
#define UNFINISHED_TABLE_PREFIX "firesteel_new_"

typedef struct Store Store;
typedef struct PartitionReads PartitionReads;

/* Where a table is, or one of its partitions that is not in the usual place. */
typedef struct TablePlace {
    Str database;
    Str table;
    Str table_location;
    Str partition; /* absent for the table itself */
    Str location;
} TablePlace;

typedef LIST_OF(TablePlace) TablePlaces;

typedef struct StoreKind {
    /* Not finding it is no failure: `*found` is then NULL. */
    bool (*find_database)(Store *store, Arena *arena, Str name, const Database **found, Error *err);
    bool (*find_table)(Store *store, Arena *arena, Str database, Str name, const Table **found, Error *err);
    bool (*find_routine)(Store *store, Arena *arena, Str database, Str name, const StoredRoutine **found, Error *err);

    bool (*list_databases)(Store *store, Arena *arena, StrList *names, Error *err);
    bool (*list_tables)(Store *store, Arena *arena, Str database, TableNames *names, Error *err);
    bool (*list_routines)(Store *store, Arena *arena, Str database, StrList *names, Error *err);
    bool (*list_partitions)(Store *store, Arena *arena, const Table *table, const PartitionQuery *query,
                            PartitionList *partitions, Error *err);

    /* `old` is NULL for a new one. It fails as catalog_check_database_put does. */
    bool (*put_database)(Store *store, Arena *scratch, const Database *old, const Database *database, Error *err);
    /* With its routines. Fails with SCHEMA_NOT_EMPTY if it holds a table. */
    bool (*remove_database)(Store *store, Arena *scratch, Str name, Error *err);
    /* Unless it `replaces`, fails with CONCURRENT_WRITE if there is one of that name. */
    bool (*put_routine)(Store *store, Arena *scratch, const StoredRoutine *routine, bool replaces, Error *err);
    bool (*remove_routine)(Store *store, Arena *scratch, const StoredRoutine *routine, Error *err);

    /* As in edit.h. `authority` may be NULL if there never is one, and `finish` if committing does all. A store
     * has `commit_together` if it can make several edits in one step, and else `commit`. */
    Str (*authority)(Store *store, Arena *arena, const CatalogEdit *edit);
    EditOutcome (*commit)(Store *store, Arena *scratch, const CatalogEdit *edit, Str id, Error *err);
    EditOutcome (*commit_together)(Store *store, Arena *scratch, CatalogEdits edits, StrList keys, Str id, Error *err);
    bool (*finish)(Store *store, Arena *scratch, const CatalogEdit *edit, Error *err);

    /* As in edit.h. NULL if nobody could be misled by them. */
    bool (*forget_statistics)(Store *store, Arena *scratch, const Table *table, PartitionList partitions, Error *err);

    /* Of every table, and every partition that has its own. With a `folder_name`, it may leave out the managed tables
     * and the partitions that have no such step in their paths. NULL if that would take a call for each. */
    bool (*list_places)(Store *store, Arena *arena, Str folder_name, TablePlaces *places, Error *err);

    StoreCapabilities capabilities;
} StoreKind;

/* The first member of each kind's own struct. */
struct Store {
    const StoreKind *kind;
};

struct Catalog {
    Arena *arena;
    Str name;
    Str warehouse;
    Store *store;
    Store *overlay_store;  /* is `store` while it shows an overlay (overlay/overlay.h); NULL until the first */
    bool is_lenient;       /* spark.firesteel.strict is off */
    PartitionReads *reads; /* may be NULL */
    bool is_dry_run;
    StrList vacated; /* in a dry run: the folders that its changes would have removed or moved */
};

/* The SQLite file in a local folder. Reading one that has none finds nothing and makes no file. */
Store *sqlite_store_open(Catalog *catalog, Str folder);
/* For edits_were_committed. */
MUST_USE bool sqlite_store_has_commit(Store *store, Arena *arena, Str id, bool *found, Error *err);

/* The same for an authority that starts with a metastore's address. */
MUST_USE bool metastore_has_commit(Arena *arena, Str authority, Str id, bool *stands, Error *err);

/* What every store checks just before a change. `current` is what it now has under that name, or NULL. */
MUST_USE bool catalog_check_database_put(Arena *scratch, const Database *current, const Database *old, Str name,
                                         Error *err);
MUST_USE bool catalog_check_partitions_read(Catalog *catalog, Arena *scratch, const Table *table, Error *err);
MUST_USE bool edit_check(Arena *scratch, const CatalogEdit *edit, Error *err);

/* These return false. */
bool edit_refuse_existing_table(Str database, Str name, Error *err);
bool edit_refuse_changed_table(const Table *table, Error *err);
