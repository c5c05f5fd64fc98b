/* databases.c: the databases of a catalog. */
#include "catalog/definition_json.h"
#include "catalog/store.h"

#include <ctype.h>
#include <unistd.h>

bool catalog_check_name(Str name, Error *err) {
    bool valid = name.size > 0;
    for (size_t at = 0; at < name.size; at++) {
        valid &= isalnum((unsigned char)name.data[at]) || name.data[at] == '_';
    }
    return valid || error_set(err, ERR_INVALID_SCHEMA_OR_RELATION_NAME, param_id("name", name));
}

bool catalog_find_database(Catalog *catalog, Arena *arena, Str name, const Database **found, Error *err) {
    const Database *stored = NULL;
    *found = NULL;
    if (!catalog->store->kind->find_database(catalog->store, arena, arena_lower(arena, name), &stored, err)) {
        return false;
    }
    if (stored) {
        Database *database = arena_copy(arena, stored, sizeof(Database));
        database->catalog = catalog->name;
        *found = database;
    }
    return true;
}

static ErrorParam param_database(Str catalog, Str name) {
    return param_format("schemaName", "%s.%s", param_id("", catalog).value, param_id("", name).value);
}

bool catalog_check_database_put(Arena *scratch, const Database *current, const Database *old, Str name, Error *err) {
    if (!old) {
        return !current || error_set(err, ERR_SCHEMA_ALREADY_EXISTS, param_id("schemaName", name));
    }
    if (!current) {
        return error_set(err, ERR_SCHEMA_NOT_FOUND, param_database(old->catalog, name));
    }
    bool is_same = str_equal(current->location, old->location) && str_equal(current->comment, old->comment) &&
                   str_equal(options_to_json(scratch, current->properties), options_to_json(scratch, old->properties));
    return is_same || error_set(err, ERR_CONCURRENT_WRITE, param_id("path", name));
}

const Database *catalog_get_database(Catalog *catalog, Arena *arena, Str name, Error *err) {
    const Database *found = NULL;
    if (catalog_find_database(catalog, arena, name, &found, err) && !found) {
        error_set(err, ERR_SCHEMA_NOT_FOUND, param_database(catalog->name, name));
    }
    return found;
}

bool catalog_list_databases(Catalog *catalog, Arena *arena, StrList *names, Error *err) {
    *names = (StrList){0};
    bool ok = catalog->store->kind->list_databases(catalog->store, arena, names, err);
    names_sort(*names);
    return ok;
}

bool catalog_default_location(Catalog *catalog, Arena *arena, Str database, Str name, Str *location, Error *err) {
    const Database *found = catalog_check_name(name, err) ? catalog_get_database(catalog, arena, database, err) : NULL;
    if (found) {
        *location = path_join(arena, found->location, arena_lower(arena, name));
    }
    return found;
}

bool catalog_create_database(Catalog *catalog, Arena *scratch, const Database *database, Error *err) {
    Database placed = *database;
    const Database *old;
    placed.name = arena_lower(scratch, database->name);
    if (!placed.location.data) {
        placed.location = path_join(scratch, catalog->warehouse, arena_format(scratch, "%s.db", placed.name.data));
    }
    return catalog_check_name(database->name, err) && catalog_find_database(catalog, scratch, placed.name, &old, err) &&
           catalog_check_database_put(scratch, old, NULL, database->name, err) &&
           (catalog->store == catalog->overlay_store || folder_create(placed.location.data, err)) &&
           catalog->store->kind->put_database(catalog->store, scratch, NULL, &placed, err);
}

bool catalog_alter_database(Catalog *catalog, Arena *scratch, const Database *database, const Database *changed,
                            Error *err) {
    return catalog->store->kind->put_database(catalog->store, scratch, database, changed, err);
}

bool catalog_check_not_default(const Catalog *catalog, Str database, Error *err) {
    return !str_is_fold(database, DEFAULT_DATABASE) ||
           error_set(err, ERR_DROP_DEFAULT_DATABASE, param_database(catalog->name, database));
}

bool catalog_drop_database(Catalog *catalog, Arena *arena, Str name, bool cascade, Error *err) {
    if (!catalog_check_not_default(catalog, name, err)) {
        return false;
    }
    const Database *database = catalog_get_database(catalog, arena, name, err);
    StrList routines = {0};
    if (database && !cascade && !catalog_list_routines(catalog, arena, database->name, &routines, err)) {
        return false;
    }
    if (routines.count) {
        return error_set(err, ERR_SCHEMA_NOT_EMPTY, param_id("schemaName", database->name));
    }
    if (!database) {
        return false;
    }
    if (!catalog->store->kind->remove_database(catalog->store, arena, database->name, err)) {
        bool has_new_table = cascade && err->condition == ERR_SCHEMA_NOT_EMPTY;
        return has_new_table && error_set(err, ERR_CONCURRENT_WRITE, param_id("path", database->name));
    }
    if (!catalog->is_dry_run && path_has(database->location, FILES_ARE_LOCAL)) {
        (void)rmdir(database->location.data);
    }
    return true;
}
