/* store.c: a Hive Metastore as a catalog's store, and its databases. */
#include "catalog/store.h"
#include "io/file_scope.h"

#include "catalog/metastore/partitions.h"
#include "catalog/metastore/records.h"
#include "catalog/metastore/routines.h"
#include "catalog/metastore/table_record.h"
#include "catalog/metastore/tables.h"

typedef struct MetastoreStore {
    Store store;
    Metastore *metastore;
} MetastoreStore;

static Metastore *metastore_of(const Store *store) { return ((const MetastoreStore *)store)->metastore; }

/* ---- Databases. ---- */

static bool get_database_record(Store *store, Arena *arena, Str name, Thrift *record, Error *err) {
    MetastoreCall call = {
        .method = "get_database", .arguments = THRIFT_FIELDS(arena, [1] = thrift_text(name)), .missing = 1};
    return metastore_call(metastore_of(store), arena, call, record, err);
}

static const Database *decode_database(Arena *arena, Str name, Thrift record) {
    Str comment = thrift_get_text(record, HIVE_DATABASE_COMMENT),
        location = thrift_get_text(record, HIVE_DATABASE_LOCATION);
    Database database = {.name = name,
                         .location = location.data ? location_from_record(arena, location) : STR(""),
                         .comment = comment.size ? comment : (Str){0},
                         .properties = parameters_of(arena, record, HIVE_DATABASE_PARAMETERS)};
    options_sort(database.properties);
    return record.type == THRIFT_ABSENT ? NULL : arena_copy(arena, &database, sizeof(database));
}

static bool find_database(Store *store, Arena *arena, Str name, const Database **found, Error *err) {
    Thrift record = {0};
    bool ok = get_database_record(store, arena, name, &record, err);
    *found = decode_database(arena, name, record);
    return ok;
}

static bool list_databases(Store *store, Arena *arena, StrList *names, Error *err) {
    Thrift list = {0};
    bool ok = metastore_call(metastore_of(store), arena,
                             (MetastoreCall){.method = "get_all_databases", .arguments = {.type = THRIFT_STRUCT}},
                             &list, err);
    *names = thrift_to_texts(arena, list);
    return ok;
}

static Thrift fill_database(Arena *arena, Thrift record, const Database *database) {
    record = thrift_with(arena, record, HIVE_DATABASE_COMMENT, thrift_text(database->comment));
    record = thrift_with(arena, record, HIVE_DATABASE_LOCATION, location_to_record(arena, database->location));
    return thrift_with(arena, record, HIVE_DATABASE_PARAMETERS, thrift_map(arena, database->properties));
}

static bool create_database(Store *store, Arena *arena, const Database *database, Error *err) {
    Thrift record = THRIFT_FIELDS(arena, [HIVE_DATABASE_NAME] = thrift_text(database->name),
                                  [HIVE_DATABASE_OWNER] = thrift_text(record_user(arena)),
                                  [HIVE_DATABASE_OWNER_TYPE] = thrift_number(THRIFT_I32, HIVE_OWNER_IS_USER));
    MetastoreCall call = {.method = "create_database",
                          .arguments = THRIFT_FIELDS(arena, [1] = fill_database(arena, record, database)),
                          .once = true};
    const Database *rival;
    Error ignored;
    if (metastore_call(metastore_of(store), arena, call, NULL, err)) {
        return true;
    }
    if (err->condition == ERR_METASTORE_REFUSED && find_database(store, arena, database->name, &rival, &ignored)) {
        (void)!catalog_check_database_put(arena, rival, NULL, database->name, err);
    }
    return false;
}

/* Older metastores take a new location or comment, and ignore it. */
static bool alter_database(Store *store, Arena *arena, const Database *database, Thrift record, Error *err) {
    MetastoreCall call = {
        .method = "alter_database",
        .arguments = THRIFT_FIELDS(arena, [1] = thrift_text(database->name), fill_database(arena, record, database))};
    const Database *altered;
    return metastore_call(metastore_of(store), arena, call, NULL, err) &&
           find_database(store, arena, database->name, &altered, err) &&
           (!altered ||
            (str_equal(altered->location, database->location) && str_equal(altered->comment, database->comment)) ||
            metastore_refusal(metastore_of(store), call.method,
                              STR("its version cannot change a database's location or comment"), err));
}

static bool put_database(Store *store, Arena *scratch, const Database *old, const Database *database, Error *err) {
    Thrift record;
    return !old ? create_database(store, scratch, database, err)
                : get_database_record(store, scratch, database->name, &record, err) &&
                      catalog_check_database_put(scratch, decode_database(scratch, database->name, record), old,
                                                 database->name, err) &&
                      alter_database(store, scratch, database, record, err);
}

static bool remove_database(Store *store, Arena *scratch, Str name, Error *err) {
    Metastore *metastore = metastore_of(store);
    TableNames tables = {0};
    StrList routines = {0};
    bool ok = store->kind->list_tables(store, scratch, name, &tables, err) &&
              (!tables.count || error_set(err, ERR_SCHEMA_NOT_EMPTY, param_id("schemaName", name))) &&
              metastore_list_routines(metastore, scratch, name, &routines, err);
    for (size_t at = 0; ok && at < routines.count; at++) {
        ok = metastore_remove_routine(metastore, scratch, name, routines.items[at], err);
    }
    enum { DELETE_DATA = 2, CASCADE };
    Thrift arguments = THRIFT_FIELDS(
        scratch, [1] = thrift_text(name), [DELETE_DATA] = thrift_bool(false), [CASCADE] = thrift_bool(false));
    /* One that lacks Hive's transaction libraries drops the database, and then hangs up. */
    const Database *left;
    Error ignored;
    return ok && (metastore_call(metastore, scratch,
                                 (MetastoreCall){.method = "drop_database", .arguments = arguments, .missing = 1}, NULL,
                                 err) ||
                  (find_database(store, scratch, name, &left, &ignored) && !left));
}

/* ---- Tables. ---- */

static bool find_table(Store *store, Arena *arena, Str database, Str name, const Table **found, Error *err) {
    return metastore_find_table(metastore_of(store), arena, database, name, found, err);
}

/* The call takes the database as a pattern, in which `_` matches any character. */
static bool list_tables(Store *store, Arena *arena, Str database, TableNames *names, Error *err) {
    Thrift patterns =
        THRIFT_FIELDS(arena, [1] = thrift_text(database), thrift_text(STR("*")), thrift_texts(arena, (StrList){0}));
    Thrift summaries = {0};
    bool ok = metastore_call(metastore_of(store), arena,
                             (MetastoreCall){.method = "get_table_meta", .arguments = patterns}, &summaries, err);
    for (size_t at = 0; at < summaries.items.count; at++) {
        Thrift summary = summaries.items.items[at];
        TableName name = {.name = thrift_get_text(summary, HIVE_SUMMARY_NAME),
                          .kind = table_kind_decode(thrift_get_text(summary, HIVE_SUMMARY_TYPE))};
        if (name.name.data && str_equal(thrift_get_text(summary, HIVE_SUMMARY_DATABASE), database)) {
            list_push(arena, names, name);
        }
    }
    return ok;
}

static bool list_partitions(Store *store, Arena *arena, const Table *table, const PartitionQuery *query,
                            PartitionList *partitions, Error *err) {
    return metastore_list_partitions(metastore_of(store), arena, table, query, partitions, err);
}

static bool forget_statistics(Store *store, Arena *scratch, const Table *table, PartitionList partitions, Error *err) {
    return metastore_forget_statistics(metastore_of(store), scratch, table, partitions, err);
}

static Str authority(Store *store, Arena *arena, const CatalogEdit *edit) {
    return metastore_authority(metastore_of(store), arena, edit);
}

static EditOutcome commit(Store *store, Arena *scratch, const CatalogEdit *edit, Str id, Error *err) {
    return metastore_commit(metastore_of(store), scratch, edit, id, err);
}

static bool finish(Store *store, Arena *scratch, const CatalogEdit *edit, Error *err) {
    char message[ERROR_MESSAGE_SIZE];
    bool ok = metastore_finish(metastore_of(store), scratch, edit, err);
    if (!ok && edit->is_write) {
        warnings_report(file_scope()->warnings, "The rows are written, but: %s", error_message(err, message));
    }
    return ok || edit->is_write;
}

/* ---- Routines. ---- */

static bool find_routine(Store *store, Arena *arena, Str database, Str name, const StoredRoutine **found, Error *err) {
    return metastore_find_routine(metastore_of(store), arena, database, name, found, err);
}

static bool list_routines(Store *store, Arena *arena, Str database, StrList *names, Error *err) {
    return metastore_list_routines(metastore_of(store), arena, database, names, err);
}

static bool put_routine(Store *store, Arena *scratch, const StoredRoutine *routine, bool replaces, Error *err) {
    return metastore_put_routine(metastore_of(store), scratch, routine, replaces, err);
}

static bool remove_routine(Store *store, Arena *scratch, const StoredRoutine *routine, Error *err) {
    return metastore_remove_routine(metastore_of(store), scratch, routine->database, routine->name, err);
}

static const StoreKind metastore_kind = {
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
    .commit = commit,
    .finish = finish,
    .forget_statistics = forget_statistics,
    .capabilities = {.moves_folders = true, .stores_partition_locations = true},
};

void catalog_use_metastore(Catalog *catalog, const MetastoreSettings *settings) {
    MetastoreStore *store = ARENA_NEW(catalog->arena, MetastoreStore);
    *store =
        (MetastoreStore){.store = {.kind = &metastore_kind}, .metastore = metastore_open(catalog->arena, settings)};
    catalog->store = &store->store;
}
