/* store.c: the store of a catalog that shows an overlay. tables.c has its edits and partitions. */
#include "catalog/overlay/entries.h"

/* ---- Reading. ---- */

static bool find_database(Store *store, Arena *arena, Str name, const Database **found, Error *err) {
    const OverlayStore *shown = (OverlayStore *)store;
    const OverlayEntry *entry = overlay_find_entry(shown->overlay, ENTRY_DATABASE, STR(""), name);
    *found = entry ? entry->value : NULL;
    return entry || shown->below->kind->find_database(shown->below, arena, name, found, err);
}

/* A copy, since the statement may outlast the entry. */
static bool find_table(Store *store, Arena *arena, Str database, Str name, const Table **found, Error *err) {
    const OverlayStore *shown = (OverlayStore *)store;
    const OverlayEntry *entry = overlay_find_entry(shown->overlay, ENTRY_TABLE, database, name);
    if (!entry || (entry->value && entry->value == entry->original)) {
        return shown->below->kind->find_table(shown->below, arena, database, name, found, err);
    }
    *found = entry->value ? table_copy(arena, entry->value, err) : NULL;
    return *found || !entry->value;
}

static bool find_routine(Store *store, Arena *arena, Str database, Str name, const StoredRoutine **found, Error *err) {
    const OverlayStore *shown = (OverlayStore *)store;
    const OverlayEntry *entry = overlay_find_entry(shown->overlay, ENTRY_ROUTINE, database, name);
    *found = entry ? entry->value : NULL;
    return entry || shown->below->kind->find_routine(shown->below, arena, database, name, found, err);
}

static bool is_listed(const OverlayEntry *entry, EntryKind kind, Str database) {
    return entry->kind == kind && entry->value && str_equal(entry->database, database);
}

static StrList merge_names(const CatalogOverlay *overlay, Arena *arena, EntryKind kind, Str database, StrList stored) {
    StrList names = {0};
    for (size_t at = 0; at < stored.count; at++) {
        if (!overlay_find_entry(overlay, kind, database, stored.items[at])) {
            list_push(arena, &names, stored.items[at]);
        }
    }
    for (size_t at = 0; at < overlay->entries.count; at++) {
        if (is_listed(overlay->entries.items[at], kind, database)) {
            list_push(arena, &names, overlay->entries.items[at]->name);
        }
    }
    return names;
}

static bool list_databases(Store *store, Arena *arena, StrList *names, Error *err) {
    const OverlayStore *shown = (OverlayStore *)store;
    bool ok = shown->below->kind->list_databases(shown->below, arena, names, err);
    *names = merge_names(shown->overlay, arena, ENTRY_DATABASE, STR(""), *names);
    return ok;
}

static bool list_routines(Store *store, Arena *arena, Str database, StrList *names, Error *err) {
    const OverlayStore *shown = (OverlayStore *)store;
    bool ok = shown->below->kind->list_routines(shown->below, arena, database, names, err);
    *names = merge_names(shown->overlay, arena, ENTRY_ROUTINE, database, *names);
    return ok;
}

static bool list_tables(Store *store, Arena *arena, Str database, TableNames *names, Error *err) {
    const OverlayStore *shown = (OverlayStore *)store;
    const CatalogOverlay *overlay = shown->overlay;
    TableNames stored = {0};
    bool ok = shown->below->kind->list_tables(shown->below, arena, database, &stored, err);
    for (size_t at = 0; at < stored.count; at++) {
        if (!overlay_find_entry(overlay, ENTRY_TABLE, database, stored.items[at].name)) {
            list_push(arena, names, stored.items[at]);
        }
    }
    for (size_t at = 0; at < overlay->entries.count; at++) {
        if (is_listed(overlay->entries.items[at], ENTRY_TABLE, database)) {
            const Table *table = overlay->entries.items[at]->value;
            list_push(arena, names, (TableName){.name = arena_str(arena, table->name), .kind = table->kind});
        }
    }
    return ok;
}

/* ---- Changing. ---- */

static bool put_database(Store *store, Arena *scratch, const Database *old, const Database *database, Error *err) {
    CatalogOverlay *overlay = ((OverlayStore *)store)->overlay;
    Arena *arena = overlay->arena;
    const Database *current;
    if ((old && !overlay_check_rule(overlay, OVERLAY_TAKES_ALL, "Changing a database", err)) ||
        !find_database(store, scratch, database->name, &current, err) ||
        !catalog_check_database_put(scratch, current, old, database->name, err)) {
        return false;
    }
    Database copy = {.name = arena_lower(arena, database->name),
                     .location = arena_str(arena, database->location),
                     .comment = arena_str(arena, database->comment),
                     .properties = options_copy(arena, database->properties)};
    overlay_put_entry(overlay, ENTRY_DATABASE, STR(""), copy.name)->value = arena_copy(arena, &copy, sizeof(copy));
    return true;
}

static bool remove_database(Store *store, Arena *scratch, Str name, Error *err) {
    CatalogOverlay *overlay = ((OverlayStore *)store)->overlay;
    TableNames tables = {0};
    StrList routines = {0};
    if (!overlay_check_rule(overlay, OVERLAY_TAKES_ALL, "Dropping a database", err) ||
        !list_tables(store, scratch, name, &tables, err) || !list_routines(store, scratch, name, &routines, err) ||
        (tables.count && !error_set(err, ERR_SCHEMA_NOT_EMPTY, param_id("schemaName", name)))) {
        return false;
    }
    for (size_t at = 0; at < routines.count; at++) {
        overlay_put_entry(overlay, ENTRY_ROUTINE, name, routines.items[at])->value = NULL;
    }
    overlay_put_entry(overlay, ENTRY_DATABASE, STR(""), name)->value = NULL;
    return true;
}

static OverlayEntry *open_routine(CatalogOverlay *overlay, Arena *scratch, const StoredRoutine *routine, Error *err) {
    if (!overlay_check_rule(overlay, OVERLAY_TAKES_ALL, "Changing a stored function", err)) {
        return NULL;
    }
    return overlay_put_entry(overlay, ENTRY_ROUTINE, arena_lower(scratch, routine->database),
                             arena_lower(scratch, routine->name));
}

static bool put_routine(Store *store, Arena *scratch, const StoredRoutine *routine, UNUSED bool replaces, Error *err) {
    CatalogOverlay *overlay = ((OverlayStore *)store)->overlay;
    Arena *arena = overlay->arena;
    OverlayEntry *entry = open_routine(overlay, scratch, routine, err);
    if (!entry) {
        return false;
    }
    StoredRoutine copy = {.database = arena_str(arena, routine->database),
                          .name = arena_str(arena, routine->name),
                          .text = arena_str(arena, routine->text),
                          .current_database = arena_str(arena, routine->current_database),
                          .settings = options_copy(arena, routine->settings)};
    entry->value = arena_copy(arena, &copy, sizeof(copy));
    return true;
}

static bool remove_routine(Store *store, Arena *scratch, const StoredRoutine *routine, Error *err) {
    OverlayEntry *entry = open_routine(((OverlayStore *)store)->overlay, scratch, routine, err);
    if (entry) {
        entry->value = NULL;
    }
    return entry;
}

static const StoreKind overlay_kind = {
    .find_database = find_database,
    .find_table = find_table,
    .find_routine = find_routine,
    .list_databases = list_databases,
    .list_tables = list_tables,
    .list_routines = list_routines,
    .list_partitions = overlay_list_partitions,
    .put_database = put_database,
    .remove_database = remove_database,
    .put_routine = put_routine,
    .remove_routine = remove_routine,
    .commit_together = overlay_commit,
    .list_places = overlay_list_places,
    .capabilities = {.has_transactions = true},
};

void overlay_show(CatalogOverlay *overlay, Catalog *catalog) {
    if (!overlay && !catalog->overlay_store) {
        return;
    }
    if (!catalog->overlay_store) {
        OverlayStore made = {.store = {.kind = &overlay_kind}, .below = catalog->store};
        catalog->overlay_store = arena_copy(catalog->arena, &made, sizeof(made));
    }
    OverlayStore *shown = (OverlayStore *)catalog->overlay_store;
    shown->overlay = overlay;
    catalog->store = overlay ? &shown->store : shown->below;
}
