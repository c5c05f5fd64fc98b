/* registry.c: a short list of catalogs. */
#include "catalog/registry.h"

#include "catalog/overlay/overlay.h"
#include "catalog/store.h"

struct CatalogRegistry {
    Arena *arena;
    Catalogs catalogs;
};

CatalogRegistry *catalog_registry_new(Arena *arena, Catalog *first) {
    ASSERT(str_is(first->name, SESSION_CATALOG));
    CatalogRegistry *registry = ARENA_NEW(arena, CatalogRegistry);
    registry->arena = arena;
    catalog_registry_add(registry, first);
    return registry;
}

void catalog_registry_add(CatalogRegistry *registry, Catalog *catalog) {
    ASSERT(!catalog_registry_find(registry, catalog->name));
    list_push(registry->arena, &registry->catalogs, catalog);
}

Catalog *catalog_registry_find(const CatalogRegistry *registry, Str name) {
    for (size_t at = 0; at < registry->catalogs.count; at++) {
        if (str_equal_fold(registry->catalogs.items[at]->name, name)) {
            return registry->catalogs.items[at];
        }
    }
    return NULL;
}

Catalog *catalog_registry_get(const CatalogRegistry *registry, Str name, Error *err) {
    Catalog *catalog = catalog_registry_find(registry, name.data ? name : STR(SESSION_CATALOG));
    if (!catalog) {
        error_set(err, ERR_CATALOG_NOT_FOUND, param_id("catalogName", name));
    }
    return catalog;
}

Catalogs catalog_registry_all(const CatalogRegistry *registry) { return registry->catalogs; }

void catalog_registry_set_strict(CatalogRegistry *registry, bool strict) {
    for (size_t at = 0; at < registry->catalogs.count; at++) {
        registry->catalogs.items[at]->is_lenient = !strict;
    }
}

void catalog_registry_start_dry_run(CatalogRegistry *registry) {
    for (size_t at = 0; at < registry->catalogs.count; at++) {
        Catalog *catalog = registry->catalogs.items[at];
        overlay_show(overlay_new(catalog->arena, OVERLAY_TAKES_ALL), catalog);
        catalog->is_dry_run = true;
    }
}
