/* routines.c: the rows of the catalog that hold functions. */
#include "catalog/routines.h"

#include "catalog/definition_json.h"
#include "catalog/store.h"

bool catalog_find_routine(Catalog *catalog, Arena *arena, Str database, Str name, const StoredRoutine **found,
                          Error *err) {
    StoredRoutine routine = {arena_lower(arena, database), arena_lower(arena, name)};
    StrList cells;
    *found = NULL;
    if (!store_select(
            catalog, arena,
            STORE_QUERY("SELECT text, current_database, settings FROM routines WHERE database = ? AND name = ?",
                        routine.database, routine.name),
            &cells, err)) {
        return false;
    }
    if (!cells.count) {
        return true;
    }
    routine.text = cells.items[0];
    routine.current_database = cells.items[1];
    if (!options_from_json(arena, cells.items[2], &routine.settings)) {
        return store_corrupt(catalog, "the settings of a function are malformed", err);
    }
    *found = arena_copy(arena, &routine, sizeof(routine));
    return true;
}

bool catalog_list_routines(Catalog *catalog, Arena *arena, Str database, StrList *names, Error *err) {
    return store_select(
        catalog, arena,
        STORE_QUERY("SELECT name FROM routines WHERE database = ? ORDER BY 1", arena_lower(arena, database)), names,
        err);
}

static bool put_routine(Catalog *catalog, const StoredRoutine *routine, Error *err) {
    Arena *scratch = store_scratch(catalog);
    return catalog_get_database(catalog, scratch, routine->database, err) &&
           store_change(catalog,
                        STORE_QUERY("INSERT OR REPLACE INTO routines VALUES (?, ?, ?, ?, ?)",
                                    arena_lower(scratch, routine->database), arena_lower(scratch, routine->name),
                                    routine->text, routine->current_database,
                                    options_to_json(scratch, routine->settings)),
                        err);
}

bool catalog_put_routine(Catalog *catalog, const StoredRoutine *routine, Error *err) {
    return store_begin(catalog, err) && store_end(catalog, put_routine(catalog, routine, err), err);
}

bool catalog_drop_routine(Catalog *catalog, const StoredRoutine *routine, Error *err) {
    StoreQuery removal =
        STORE_QUERY("DELETE FROM routines WHERE database = ? AND name = ?", routine->database, routine->name);
    return store_begin(catalog, err) && store_end(catalog, store_change(catalog, removal, err), err);
}
