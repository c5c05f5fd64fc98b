/* entries.h: what an overlay holds. Private to catalog/overlay. */
#pragma once

#include "catalog/overlay/overlay.h"
#include "catalog/store.h"

typedef enum EntryKind { ENTRY_DATABASE, ENTRY_TABLE, ENTRY_ROUTINE } EntryKind;

/* What a name now stands for, whatever the store below says. */
typedef struct OverlayEntry {
    EntryKind kind;
    Str database; /* empty for a database */
    Str name;
    const void *value; /* a Database, Table or StoredRoutine; NULL if it has been removed */

    /* Of a table. */
    const Table *original; /* the one of this name in the store below, or NULL */
    CatalogEdit removal;   /* the edit that dropped `original`, if one has */
    bool is_new;           /* `value` is not `original`, and has none of its partitions */
    bool is_redefined;
    PartitionList removed; /* sorted: those of `original` that have gone */
    PartitionList put;     /* sorted, and after the removals */
} OverlayEntry;

struct CatalogOverlay {
    Arena *arena;
    Arena *table_arena; /* of the entries of tables */
    OverlayRule rule;
    LIST_OF(OverlayEntry *) entries;
    int64_t first_id; /* new tables' ids go down from here, where no store gives any */
    int64_t next_id;
};

typedef struct OverlayStore {
    Store store;
    CatalogOverlay *overlay;
    Store *below;
} OverlayStore;

/* Names are in lower case. The first gives NULL if there is none, and the second makes one. */
OverlayEntry *overlay_find_entry(const CatalogOverlay *overlay, EntryKind kind, Str database, Str name);
OverlayEntry *overlay_put_entry(CatalogOverlay *overlay, EntryKind kind, Str database, Str name);
/* Fails unless the overlay's rule is `rule` or takes more. */
MUST_USE bool overlay_check_rule(const CatalogOverlay *overlay, OverlayRule rule, const char *operation, Error *err);

/* As in StoreKind. */
MUST_USE bool overlay_list_partitions(Store *store, Arena *arena, const Table *table, const PartitionQuery *query,
                                      PartitionList *partitions, Error *err);
MUST_USE bool overlay_list_places(Store *store, Arena *arena, Str folder_name, TablePlaces *places, Error *err);
MUST_USE EditOutcome overlay_commit(Store *store, Arena *scratch, CatalogEdits edits, StrList keys, Str id, Error *err);
