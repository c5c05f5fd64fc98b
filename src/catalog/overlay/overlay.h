/* overlay.h: changes to a catalog that stay in memory, for a dry run or until a transaction commits.
 *
 * A catalog that shows an overlay reads through it to its own store, and makes its changes in the overlay. Several
 * catalogs of one warehouse may show the same overlay, if one thread uses them at a time. */
#pragma once

#include "catalog/edit.h"

typedef struct CatalogOverlay CatalogOverlay;

typedef enum OverlayRule {
    OVERLAY_TAKES_ALL,     /* for a dry run */
    OVERLAY_TAKES_EDITS,   /* those that overlay_as_edits can give back: new databases, and edits of tables */
    OVERLAY_TAKES_NOTHING, /* but for new databases */
} OverlayRule;

/* It lives in `arena`. What its rule excludes fails with UNSUPPORTED_FEATURE.IN_TRANSACTION. */
CatalogOverlay *overlay_new(Arena *arena, OverlayRule rule);
void overlay_set_rule(CatalogOverlay *overlay, OverlayRule rule);
/* With NULL, the catalog is its own store's again. */
void overlay_show(CatalogOverlay *overlay, Catalog *catalog);

/* Takes back all edits of tables. If they are made again in the same order, new tables get the same ids. */
void overlay_forget_tables(CatalogOverlay *overlay);
/* What takes the catalog's own store to what the overlay shows. The edits borrow from the overlay. */
CatalogEdits overlay_as_edits(const CatalogOverlay *overlay, Arena *arena, Catalog *catalog);
/* Sorted: `database.name` of each table and view that it has made or redefined. */
StrList overlay_defined_names(const CatalogOverlay *overlay, Arena *arena);

/* Copies that borrow nothing. The first two fail if a definition is not valid text. */
MUST_USE const Table *table_copy(Arena *arena, const Table *table, Error *err);
MUST_USE bool edit_copy(Arena *arena, const CatalogEdit *edit, CatalogEdit *copy, Error *err);
PartitionList partitions_copy(Arena *arena, PartitionList partitions);
