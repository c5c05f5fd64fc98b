/* databases.c: the databases of a catalog. `default` has a row only once it has been altered. */
#include "catalog/definition_json.h"
#include "catalog/routines.h"
#include "catalog/store.h"

#include <ctype.h>
#include <unistd.h>

#define DEFAULT_DATABASE "default"

bool catalog_check_name(Str name, Error *err) {
    bool valid = name.size > 0;
    for (size_t at = 0; at < name.size; at++) {
        valid &= isalnum((unsigned char)name.data[at]) || name.data[at] == '_';
    }
    return valid || error_set(err, ERR_INVALID_SCHEMA_OR_RELATION_NAME, param_id("name", name));
}

bool catalog_find_database(Catalog *catalog, Arena *arena, Str name, const Database **found, Error *err) {
    Database database = {arena_lower(arena, name), catalog_warehouse(catalog), STR("Default Hive database")};
    StrList cells;
    if (!store_select(catalog, arena,
                      STORE_QUERY("SELECT location, comment, properties FROM databases WHERE name = ?", database.name),
                      &cells, err)) {
        return false;
    }
    if (cells.count) {
        database.location = store_unpack_location(catalog, arena, cells.items[0]);
        database.comment = cells.items[1];
        if (!options_from_json(arena, cells.items[2], &database.properties)) {
            return store_corrupt(catalog, "the properties of a database are malformed", err);
        }
    }
    *found =
        cells.count || str_is(database.name, DEFAULT_DATABASE) ? arena_copy(arena, &database, sizeof(database)) : NULL;
    return true;
}

static ErrorParam param_database(Str name) {
    return param_format("schemaName", "`spark_catalog`.%s", param_id("", name).value);
}

const Database *catalog_get_database(Catalog *catalog, Arena *arena, Str name, Error *err) {
    const Database *found = NULL;
    if (catalog_find_database(catalog, arena, name, &found, err) && !found) {
        error_set(err, ERR_SCHEMA_NOT_FOUND, param_database(name));
    }
    return found;
}

bool catalog_list_databases(Catalog *catalog, Arena *arena, StrList *names, Error *err) {
    bool ok = store_select(catalog, arena,
                           STORE_QUERY("SELECT name FROM databases UNION SELECT ? ORDER BY 1", STR(DEFAULT_DATABASE)),
                           names, err);
    if (!names->count) {
        list_push(arena, names, STR(DEFAULT_DATABASE));
    }
    return ok;
}

bool catalog_default_location(Catalog *catalog, Arena *arena, Str database, Str name, Str *location, Error *err) {
    const Database *found = catalog_check_name(name, err) ? catalog_get_database(catalog, arena, database, err) : NULL;
    if (found) {
        *location = path_join(arena, found->location, arena_lower(arena, name));
    }
    return found;
}

static bool put_database(Catalog *catalog, const Database *database, Error *err) {
    Arena *scratch = store_scratch(catalog);
    Str properties = options_to_json(scratch, database->properties);
    if (!options_from_json(scratch, properties, &(Options){0})) {
        return error_set(err, ERR_DEFINITION_NOT_TEXT, param_id("name", database->name));
    }
    return store_change(catalog,
                        STORE_QUERY("INSERT OR REPLACE INTO databases VALUES (?, ?, ?, ?)",
                                    arena_lower(scratch, database->name),
                                    store_pack_location(catalog, database->location), database->comment, properties),
                        err);
}

static bool add_database(Catalog *catalog, Database database, Error *err) {
    Arena *scratch = store_scratch(catalog);
    const Database *existing;
    if (!catalog_find_database(catalog, scratch, database.name, &existing, err)) {
        return false;
    }
    if (!database.location.data) {
        database.location = path_join(scratch, catalog_warehouse(catalog),
                                      arena_format(scratch, "%s.db", arena_lower(scratch, database.name).data));
    }
    return existing ? error_set(err, ERR_SCHEMA_ALREADY_EXISTS, param_id("schemaName", database.name))
                    : put_database(catalog, &database, err) &&
                          (store_is_detached(catalog) || folder_create(database.location.data, err));
}

bool catalog_create_database(Catalog *catalog, const Database *database, Error *err) {
    return catalog_check_name(database->name, err) && store_begin(catalog, err) &&
           store_end(catalog, add_database(catalog, *database, err), err);
}

bool catalog_alter_database(Catalog *catalog, const Database *database, Error *err) {
    return store_begin(catalog, err) &&
           store_end(catalog,
                     catalog_get_database(catalog, store_scratch(catalog), database->name, err) &&
                         put_database(catalog, database, err),
                     err);
}

static bool drop_tables(Catalog *catalog, Arena *arena, Str database, Error *err) {
    TableNames names;
    bool ok = catalog_list_tables(catalog, arena, database, &names, err);
    for (size_t at = 0; ok && at < names.count; at++) {
        const Table *table;
        ok = catalog_find_table(catalog, arena, database, names.items[at].name, &table, err) &&
             (!table || catalog_drop_table(catalog, arena, table, err));
    }
    return ok;
}

static bool remove_database(Catalog *catalog, Str name, Error *err) {
    TableNames names;
    return catalog_list_tables(catalog, store_scratch(catalog), name, &names, err) &&
           (!names.count || error_set(err, ERR_SCHEMA_NOT_EMPTY, param_id("schemaName", name))) &&
           store_change(catalog, STORE_QUERY("DELETE FROM routines WHERE database = ?", name), err) &&
           store_change(catalog, STORE_QUERY("DELETE FROM databases WHERE name = ?", name), err);
}

bool catalog_drop_database(Catalog *catalog, Arena *arena, Str name, bool cascade, Error *err) {
    if (str_is_fold(name, DEFAULT_DATABASE)) {
        return error_set(err, ERR_DROP_DEFAULT_DATABASE, param_database(name));
    }
    const Database *database = catalog_get_database(catalog, arena, name, err);
    StrList routines = {0};
    if (database && !cascade && !catalog_list_routines(catalog, arena, database->name, &routines, err)) {
        return false;
    }
    if (routines.count) {
        return error_set(err, ERR_SCHEMA_NOT_EMPTY, param_id("schemaName", database->name));
    }
    if (!database || (cascade && !drop_tables(catalog, arena, database->name, err)) || !store_begin(catalog, err) ||
        !store_end(catalog, remove_database(catalog, database->name, err), err)) {
        return false;
    }
    if (!store_is_detached(catalog)) {
        (void)rmdir(database->location.data);
    }
    return true;
}
