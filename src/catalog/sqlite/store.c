/* store.c: the entries of a catalog as rows of its SQLite file. Each change is one transaction. */
#include "catalog/store.h"

#include "catalog/definition_json.h"
#include "catalog/partition_storage.h"
#include "catalog/sqlite/file.h"

#include <inttypes.h>

typedef struct SqliteStore {
    Store store;
    Str warehouse;
    Str folder; /* of the file */
    CatalogFile *file;
} SqliteStore;

static CatalogFile *file_of(const Store *store) { return ((const SqliteStore *)store)->file; }

/* A transaction of one statement. */
static bool change_alone(CatalogFile *file, Arena *scratch, FileQuery query, Error *err) {
    return catalog_file_begin(file, scratch, err) &&
           catalog_file_end(file, scratch, catalog_file_change(file, query, err), err);
}

/* ---- Databases. `default` has a row only once it has been altered. ---- */

static bool find_database(Store *store, Arena *arena, Str name, const Database **found, Error *err) {
    CatalogFile *file = file_of(store);
    Database database = {
        .name = name, .location = ((SqliteStore *)store)->warehouse, .comment = STR("Default Hive database")};
    StrList cells;
    if (!catalog_file_select(file, arena,
                             FILE_QUERY("SELECT location, comment, properties FROM databases WHERE name = ?", name),
                             &cells, err)) {
        return false;
    }
    if (cells.count) {
        database.location = catalog_file_unpack(file, arena, cells.items[0]);
        database.comment = cells.items[1];
        if (!options_from_json(arena, cells.items[2], &database.properties)) {
            return catalog_file_corrupt(file, "the properties of a database are malformed", err);
        }
    }
    *found = cells.count || str_is(name, DEFAULT_DATABASE) ? arena_copy(arena, &database, sizeof(database)) : NULL;
    return true;
}

static bool list_databases(Store *store, Arena *arena, StrList *names, Error *err) {
    FileQuery others = FILE_QUERY("SELECT name FROM databases WHERE name <> ?", STR(DEFAULT_DATABASE));
    bool ok = catalog_file_select(file_of(store), arena, others, names, err);
    list_push(arena, names, STR(DEFAULT_DATABASE));
    return ok;
}

/* Inside a transaction. */
static bool write_database(Store *store, Arena *scratch, const Database *old, const Database *database, Error *err) {
    CatalogFile *file = file_of(store);
    Str properties = options_to_json(scratch, database->properties);
    if (!options_from_json(scratch, properties, &(Options){0})) {
        return error_set(err, ERR_DEFINITION_NOT_TEXT, param_id("name", database->name));
    }
    FileQuery put = FILE_QUERY("INSERT OR REPLACE INTO databases VALUES (?, ?, ?, ?)", database->name,
                               catalog_file_pack(file, database->location), database->comment, properties);
    const Database *current = NULL;
    return find_database(store, scratch, database->name, &current, err) &&
           catalog_check_database_put(scratch, current, old, database->name, err) &&
           catalog_file_change(file, put, err);
}

static bool put_database(Store *store, Arena *scratch, const Database *old, const Database *database, Error *err) {
    CatalogFile *file = file_of(store);
    return catalog_file_begin(file, scratch, err) &&
           catalog_file_end(file, scratch, write_database(store, scratch, old, database, err), err);
}

static bool remove_database(Store *store, Arena *scratch, Str name, Error *err) {
    CatalogFile *file = file_of(store);
    TableNames tables = {0};
    if (!catalog_file_begin(file, scratch, err)) {
        return false;
    }
    bool ok = store->kind->list_tables(store, scratch, name, &tables, err) &&
              (!tables.count || error_set(err, ERR_SCHEMA_NOT_EMPTY, param_id("schemaName", name))) &&
              catalog_file_change(file, FILE_QUERY("DELETE FROM routines WHERE database = ?", name), err) &&
              catalog_file_change(file, FILE_QUERY("DELETE FROM databases WHERE name = ?", name), err);
    return catalog_file_end(file, scratch, ok, err);
}

/* ---- Routines. ---- */

static bool find_routine(Store *store, Arena *arena, Str database, Str name, const StoredRoutine **found, Error *err) {
    FileQuery query = FILE_QUERY(
        "SELECT text, current_database, settings FROM routines WHERE database = ? AND name = ?", database, name);
    StrList cells;
    bool ok = catalog_file_select(file_of(store), arena, query, &cells, err);
    if (!ok || !cells.count) {
        return ok;
    }
    StoredRoutine routine = {
        .database = database, .name = name, .text = cells.items[0], .current_database = cells.items[1]};
    if (!options_from_json(arena, cells.items[2], &routine.settings)) {
        return catalog_file_corrupt(file_of(store), "the settings of a function are malformed", err);
    }
    *found = arena_copy(arena, &routine, sizeof(routine));
    return true;
}

static bool list_routines(Store *store, Arena *arena, Str database, StrList *names, Error *err) {
    return catalog_file_select(file_of(store), arena,
                               FILE_QUERY("SELECT name FROM routines WHERE database = ?", database), names, err);
}

static bool put_routine(Store *store, Arena *scratch, const StoredRoutine *routine, bool replaces, Error *err) {
    CatalogFile *file = file_of(store);
    FileQuery put =
        FILE_QUERY("INSERT OR REPLACE INTO routines VALUES (?, ?, ?, ?, ?)", routine->database, routine->name,
                   routine->text, routine->current_database, options_to_json(scratch, routine->settings));
    const Database *database = NULL;
    const StoredRoutine *old = NULL;
    if (!catalog_file_begin(file, scratch, err)) {
        return false;
    }
    bool ok =
        find_database(store, scratch, routine->database, &database, err) &&
        find_routine(store, scratch, routine->database, routine->name, &old, err) &&
        ((database && (replaces || !old)) || error_set(err, ERR_CONCURRENT_WRITE, param_id("path", routine->name))) &&
        catalog_file_change(file, put, err);
    return catalog_file_end(file, scratch, ok, err);
}

static bool remove_routine(Store *store, Arena *scratch, const StoredRoutine *routine, Error *err) {
    return change_alone(
        file_of(store), scratch,
        FILE_QUERY("DELETE FROM routines WHERE database = ? AND name = ?", routine->database, routine->name), err);
}

/* ---- Reading tables. ---- */

static const char *const kind_names[] = {
    [TABLE_MANAGED] = "managed", [TABLE_EXTERNAL] = "external", [TABLE_VIEW] = "view"};

static TableKind kind_named(Str name) {
    if (str_is(name, kind_names[TABLE_MANAGED])) {
        return TABLE_MANAGED;
    }
    return str_is(name, kind_names[TABLE_VIEW]) ? TABLE_VIEW : TABLE_EXTERNAL;
}

static Str id_of(Arena *arena, const Table *table) { return arena_format(arena, "%" PRId64, table->id); }

static bool find_table(Store *store, Arena *arena, Str database, Str name, const Table **found, Error *err) {
    CatalogFile *file = file_of(store);
    FileQuery query = FILE_QUERY(
        "SELECT id, kind, created, location, definition FROM tables WHERE database = ? AND name = ?", database, name);
    StrList cells;
    bool ok = catalog_file_select(file, arena, query, &cells, err);
    if (!ok || !cells.count) {
        return ok;
    }
    Table *table = ARENA_NEW(arena, Table);
    *table = (Table){.database = database,
                     .name = name,
                     .kind = kind_named(cells.items[1]),
                     .location = catalog_file_unpack(file, arena, cells.items[3])};
    *found = table;
    return (str_to_int64(cells.items[0], &table->id) && str_to_int64(cells.items[2], &table->created) &&
            definition_from_json(arena, cells.items[4], table)) ||
           catalog_file_corrupt(file, "the definition of a table is malformed", err);
}

static bool list_tables(Store *store, Arena *arena, Str database, TableNames *names, Error *err) {
    StrList cells;
    bool ok = catalog_file_select(
        file_of(store), arena, FILE_QUERY("SELECT name, kind FROM tables WHERE database = ?", database), &cells, err);
    for (size_t at = 0; ok && at < cells.count; at += 2) {
        list_push(arena, names, (TableName){.name = cells.items[at], .kind = kind_named(cells.items[at + 1])});
    }
    return ok;
}

#define ALL_PARTITIONS " FROM partitions WHERE table_id = ? ORDER BY name"
/* '0' is the character after '/'. */
#define SOME_PARTITIONS                                                                                                \
    " FROM partitions WHERE table_id = ?1 AND name >= ?2 AND name < ?2 || '0'"                                         \
    " AND (name = ?2 OR name >= ?2 || '/') ORDER BY name"

static bool list_partitions(Store *store, Arena *arena, const Table *table, const PartitionQuery *query,
                            PartitionList *partitions, Error *err) {
    enum { NAME, LOCATION, STORAGE, COLUMNS };
    CatalogFile *file = file_of(store);
    bool has_storages = false;
    if (table->hive_serde && !catalog_file_has_storages(file, arena, &has_storages, err)) {
        return false;
    }
    Str id = id_of(arena, table);
    FileQuery some = FILE_QUERY(has_storages ? "SELECT name, location, storage" SOME_PARTITIONS
                                             : "SELECT name, location, NULL" SOME_PARTITIONS,
                                id, query->prefix);
    FileQuery all = FILE_QUERY(has_storages ? "SELECT name, location, storage" ALL_PARTITIONS
                                            : "SELECT name, location, NULL" ALL_PARTITIONS,
                               id);
    StrList cells;
    if (!catalog_file_select(file, arena, query->prefix.size ? some : all, &cells, err)) {
        return false;
    }
    const PartitionStorage *storage = NULL;
    for (size_t at = 0; at < cells.count; at += COLUMNS) {
        const Str *row = cells.items + at;
        bool is_as_before = at > 0 && str_equal(row[STORAGE], row[STORAGE - COLUMNS]);
        if (!is_as_before && !storage_from_json(arena, row[STORAGE], &storage)) {
            return catalog_file_corrupt(file, "the SerDe of a partition is malformed", err);
        }
        list_push(arena, partitions,
                  (Partition){.name = row[NAME],
                              .location = catalog_file_unpack(file, arena, row[LOCATION]),
                              .storage = storage});
    }
    return true;
}

static bool list_places(Store *store, Arena *arena, Str folder_name, TablePlaces *places, Error *err) {
    enum { DATABASE, TABLE, TABLE_LOCATION, PARTITION, LOCATION, COLUMNS };
    CatalogFile *file = file_of(store);
    Str step = folder_name.size ? arena_format(arena, "/%.*s/", STR_ARG(folder_name)) : STR("/");
    FileQuery query = FILE_QUERY("SELECT database, name, location, NULL, location FROM tables"
                                 " WHERE kind = ?1 OR instr('/' || location || '/', ?2)"
                                 " UNION ALL SELECT database, t.name, t.location, p.name, p.location"
                                 " FROM partitions p JOIN tables t ON id = table_id"
                                 " WHERE instr('/' || p.location || '/', ?2)",
                                 str_from(kind_names[TABLE_EXTERNAL]), step);
    StrList cells;
    bool ok = catalog_file_select(file, arena, query, &cells, err);
    for (size_t at = 0; ok && at < cells.count; at += COLUMNS) {
        const Str *row = cells.items + at;
        list_push(arena, places,
                  (TablePlace){.database = row[DATABASE],
                               .table = row[TABLE],
                               .table_location = catalog_file_unpack(file, arena, row[TABLE_LOCATION]),
                               .partition = row[PARTITION],
                               .location = catalog_file_unpack(file, arena, row[LOCATION])});
    }
    return ok;
}

/* ---- Changing tables. ---- */

/* Nothing is stored that could not be read back. */
static bool encode_definition(Arena *arena, const Table *table, Str *json, Error *err) {
    *json = definition_to_json(arena, table);
    return definition_from_json(arena, *json, &(Table){0}) ||
           error_set(err, ERR_DEFINITION_NOT_TEXT, param_id("name", table->name));
}

static bool remove_table(CatalogFile *file, Arena *scratch, const Table *table, Error *err) {
    Str id = id_of(scratch, table);
    return catalog_file_change(file, FILE_QUERY("DELETE FROM partitions WHERE table_id = ?", id), err) &&
           catalog_file_change(file, FILE_QUERY("DELETE FROM tables WHERE id = ?", id), err);
}

/* In the place of any of its name. Gives it with its id. */
static const Table *add_table(Store *store, Arena *scratch, const Table *table, Error *err) {
    CatalogFile *file = file_of(store);
    Str database = arena_lower(scratch, table->database), name = arena_lower(scratch, table->name), definition;
    const Table *old = NULL, *added = NULL;
    bool ok = find_table(store, scratch, database, name, &old, err) &&
              (!old || remove_table(file, scratch, old, err)) && encode_definition(scratch, table, &definition, err) &&
              catalog_file_change(file,
                                  FILE_QUERY("INSERT INTO tables VALUES (NULL, ?, ?, ?, strftime('%s'), ?, ?)",
                                             database, name, str_from(kind_names[table->kind]),
                                             catalog_file_pack(file, table->location), definition),
                                  err) &&
              find_table(store, scratch, database, name, &added, err);
    return ok ? added : NULL;
}

static bool rename_table(CatalogFile *file, Arena *scratch, const Table *table, Str name, Error *err) {
    return catalog_file_change(file,
                               FILE_QUERY("UPDATE tables SET name = ?, location = ? WHERE id = ?",
                                          arena_lower(scratch, name), catalog_file_pack(file, table->location),
                                          id_of(scratch, table)),
                               err);
}

/* A partition whose storage is NULL has the table's, so it must be given the old one before that changes. */
static bool keep_partition_storages(CatalogFile *file, Arena *scratch, const Table *table, const Table *changed,
                                    Error *err) {
    PartitionStorage old = partition_storage_or_tables(table, NULL);
    if (!table->hive_serde || !table->partition_schema->fields.count ||
        partition_storage_equal(old, partition_storage_or_tables(changed, NULL))) {
        return true;
    }
    FileQuery keep = FILE_QUERY("UPDATE partitions SET storage = ? WHERE table_id = ? AND storage IS NULL",
                                storage_to_json(scratch, &old), id_of(scratch, table));
    return catalog_file_add_storages(file, scratch, err) && catalog_file_change(file, keep, err);
}

static bool set_partition_storage(CatalogFile *file, Arena *scratch, Str table_id, Partition partition, Error *err) {
    Str json = storage_to_json(scratch, partition.storage);
    if (!storage_from_json(scratch, json, &(const PartitionStorage *){0})) {
        return error_set(err, ERR_DEFINITION_NOT_TEXT, param_id("name", partition.name));
    }
    FileQuery set =
        FILE_QUERY("UPDATE partitions SET storage = ? WHERE table_id = ? AND name = ?", json, table_id, partition.name);
    return catalog_file_add_storages(file, scratch, err) && catalog_file_change(file, set, err);
}

static bool replace_table(CatalogFile *file, Arena *scratch, const Table *table, const Table *changed, Error *err) {
    Str definition;
    return encode_definition(scratch, changed, &definition, err) &&
           keep_partition_storages(file, scratch, table, changed, err) &&
           catalog_file_change(file,
                               FILE_QUERY("UPDATE tables SET kind = ?, location = ?, definition = ? WHERE id = ?",
                                          str_from(kind_names[changed->kind]),
                                          catalog_file_pack(file, changed->location), definition,
                                          id_of(scratch, table)),
                               err);
}

static bool edit_partitions(CatalogFile *file, Arena *scratch, const Table *table, const CatalogEdit *edit,
                            Error *err) {
    Str id = id_of(scratch, table);
    bool ok = true;
    for (size_t at = 0; ok && at < edit->removed.count; at++) {
        ok = catalog_file_change(
            file,
            FILE_QUERY("DELETE FROM partitions WHERE table_id = ? AND name = ?", id, edit->removed.items[at].name),
            err);
    }
    for (size_t at = 0; ok && at < edit->put.count; at++) {
        Partition next = edit->put.items[at];
        bool is_usual = next.location.data && str_equal(next.location, path_join(scratch, table->location, next.name));
        Str location = is_usual ? (Str){0} : catalog_file_pack(file, next.location);
        ok = catalog_file_change(
                 file,
                 FILE_QUERY("INSERT OR REPLACE INTO partitions (table_id, name, location) VALUES (?, ?, ?)", id,
                            next.name, location),
                 err) &&
             (!next.storage || set_partition_storage(file, scratch, id, next, err));
    }
    return ok;
}

static bool apply_edit(Store *store, Arena *scratch, const CatalogEdit *edit, Error *err) {
    CatalogFile *file = file_of(store);
    if (edit->new_database) {
        return write_database(store, scratch, NULL, edit->new_database, err);
    }
    if (!edit_check(scratch, edit, err)) {
        return false;
    }
    const Table *table = edit->adds_table ? add_table(store, scratch, edit->table, err) : edit->table;
    if (!table) {
        return false;
    }
    Table after = *table;
    after.location = edit->new_location.data ? edit->new_location : table->location;
    return (!edit->removes_table || remove_table(file, scratch, table, err)) &&
           (!edit->replacement || replace_table(file, scratch, table, edit->replacement, err)) &&
           (!edit->new_name.data || rename_table(file, scratch, &after, edit->new_name, err)) &&
           edit_partitions(file, scratch, &after, edit, err);
}

static Str authority(Store *store, UNUSED Arena *arena, UNUSED const CatalogEdit *edit) {
    return ((SqliteStore *)store)->folder;
}

bool sqlite_store_has_commit(Store *store, Arena *arena, Str id, bool *found, Error *err) {
    StrList cells;
    bool ok =
        catalog_file_select(file_of(store), arena, FILE_QUERY("SELECT 1 FROM commits WHERE id = ?", id), &cells, err);
    *found = cells.count > 0;
    return ok;
}

static EditOutcome commit_together(Store *store, Arena *scratch, CatalogEdits edits, StrList keys, Str id, Error *err) {
    CatalogFile *file = file_of(store);
    if (!catalog_file_begin(file, scratch, err)) {
        return EDIT_NOT_MADE;
    }
    bool is_ready = true;
    for (size_t at = 0; is_ready && at < edits.count; at++) {
        is_ready = apply_edit(store, scratch, &edits.items[at], err);
    }
    for (size_t at = 0; is_ready && at < keys.count; at++) {
        is_ready = catalog_file_change(
            file, FILE_QUERY("INSERT OR REPLACE INTO commits VALUES (?, ?)", keys.items[at], id), err);
    }
    bool stands = catalog_file_end(file, scratch, is_ready, err);
    /* A COMMIT that reports a failure may still have reached the disk. */
    Error ignored;
    if (is_ready && !stands && keys.count && !sqlite_store_has_commit(store, scratch, id, &stands, &ignored)) {
        return EDIT_IN_DOUBT;
    }
    return stands ? EDIT_MADE : EDIT_NOT_MADE;
}

static const StoreKind sqlite_kind = {
    .find_database = find_database,
    .find_table = find_table,
    .find_routine = find_routine,
    .list_databases = list_databases,
    .list_tables = list_tables,
    .list_routines = list_routines,
    .list_partitions = list_partitions,
    .put_database = put_database,
    .remove_database = remove_database,
    .put_routine = put_routine,
    .remove_routine = remove_routine,
    .authority = authority,
    .commit_together = commit_together,
    .list_places = list_places,
    .capabilities = {.has_transactions = true},
};

Store *sqlite_store_open(Catalog *catalog, Str folder) {
    SqliteStore *sqlite = ARENA_NEW(catalog->arena, SqliteStore);
    *sqlite = (SqliteStore){.store = {.kind = &sqlite_kind},
                            .warehouse = catalog->warehouse,
                            .folder = folder,
                            .file = catalog_file_open(catalog->arena, folder)};
    return &sqlite->store;
}
