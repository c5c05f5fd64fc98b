/* registry.h: the catalogs of one session, by name. One thread uses a registry at a time.
 *
 * A change looks for other tables in its way (table/hive/removal.h) only in its own catalog, and a write to a bare path
 * only in the first. */
#pragma once

#include "catalog/catalog.h"

typedef struct CatalogRegistry CatalogRegistry;

/* `first` is the one named SESSION_CATALOG. The registry lives in `arena`, and its catalogs must live as long. */
CatalogRegistry *catalog_registry_new(Arena *arena, Catalog *first);
/* Its name must be free. */
void catalog_registry_add(CatalogRegistry *registry, Catalog *catalog);

/* Ignores case. NULL if there is none. */
Catalog *catalog_registry_find(const CatalogRegistry *registry, Str name);
/* Fails with CATALOG_NOT_FOUND. An absent name, as a bare path has, stands for SESSION_CATALOG. */
MUST_USE Catalog *catalog_registry_get(const CatalogRegistry *registry, Str name, Error *err);

typedef LIST_OF(Catalog *) Catalogs;
/* In the order in which they were added. */
Catalogs catalog_registry_all(const CatalogRegistry *registry);

/* Whether a change stops if it would take another table's files with it, as it does at first. */
void catalog_registry_set_strict(CatalogRegistry *registry, bool strict);
/* From now on, changes stay in memory: they reach neither a store nor any folder. */
void catalog_registry_start_dry_run(CatalogRegistry *registry);
