/* routines.c: the functions of a catalog. */
#include "catalog/store.h"

bool catalog_find_routine(Catalog *catalog, Arena *arena, Str database, Str name, const StoredRoutine **found,
                          Error *err) {
    const StoredRoutine *stored = NULL;
    *found = NULL;
    if (!catalog->store->kind->find_routine(catalog->store, arena, arena_lower(arena, database),
                                            arena_lower(arena, name), &stored, err)) {
        return false;
    }
    if (stored) {
        StoredRoutine *routine = arena_copy(arena, stored, sizeof(StoredRoutine));
        routine->catalog = catalog->name;
        routine->current_catalog = catalog->name;
        *found = routine;
    }
    return true;
}

bool catalog_list_routines(Catalog *catalog, Arena *arena, Str database, StrList *names, Error *err) {
    *names = (StrList){0};
    bool ok = catalog->store->kind->list_routines(catalog->store, arena, arena_lower(arena, database), names, err);
    names_sort(*names);
    return ok;
}

bool catalog_put_routine(Catalog *catalog, Arena *scratch, const StoredRoutine *routine, bool replaces, Error *err) {
    StoredRoutine named = *routine;
    named.database = arena_lower(scratch, routine->database);
    named.name = arena_lower(scratch, routine->name);
    return catalog_get_database(catalog, scratch, named.database, err) &&
           catalog->store->kind->put_routine(catalog->store, scratch, &named, replaces, err);
}

bool catalog_drop_routine(Catalog *catalog, Arena *scratch, const StoredRoutine *routine, Error *err) {
    return catalog->store->kind->remove_routine(catalog->store, scratch, routine, err);
}
