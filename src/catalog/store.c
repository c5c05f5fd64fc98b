/* store.c: opening the catalog's file, its tables, and running statements on it. */
#include "catalog/store.h"

#include "catalog/listing.h"

#include <sqlite3.h>

#define CATALOG_FILE "_firesteel_catalog.db"

enum { FORMAT_VERSION = 1, BUSY_MILLISECONDS = 600000 };

/* docs/warehouse.md describes it. A change needs a new version, and a migration from this one. */
static const char schema[] =
    "CREATE TABLE databases (name TEXT PRIMARY KEY, location TEXT NOT NULL, comment TEXT, properties TEXT NOT NULL);"
    "CREATE TABLE tables (id INTEGER PRIMARY KEY AUTOINCREMENT, database TEXT NOT NULL, name TEXT NOT NULL,"
    "  kind TEXT NOT NULL, created INTEGER NOT NULL, location TEXT, definition TEXT NOT NULL, UNIQUE (database, name));"
    "CREATE TABLE partitions (table_id INTEGER NOT NULL, name TEXT NOT NULL, location TEXT,"
    "  PRIMARY KEY (table_id, name)) WITHOUT ROWID;"
    "CREATE TABLE routines (database TEXT NOT NULL, name TEXT NOT NULL, text TEXT NOT NULL,"
    "  current_database TEXT NOT NULL, settings TEXT NOT NULL, PRIMARY KEY (database, name));"
    "CREATE TABLE commits (root TEXT PRIMARY KEY, id TEXT NOT NULL) WITHOUT ROWID;"
    "PRAGMA user_version = 1;";

typedef struct Prepared {
    const char *sql;
    sqlite3_stmt *statement;
} Prepared;

struct Catalog {
    Arena *arena;
    Arena *scratch;
    Str warehouse;
    Str path;
    sqlite3 *connection;
    bool has_schema;
    bool is_detached;
    StrList vacated;
    int depth; /* of transactions */
    LIST_OF(Prepared) prepared;
};

static void close_catalog(void *resource) {
    Catalog *catalog = resource;
    for (size_t at = 0; at < catalog->prepared.count; at++) {
        sqlite3_finalize(catalog->prepared.items[at].statement);
    }
    catalog->prepared.count = 0;
    sqlite3_close(catalog->connection);
    catalog->connection = NULL;
}

Catalog *catalog_open(Arena *arena, Str warehouse, Error *err) {
    Catalog *catalog = ARENA_NEW(arena, Catalog);
    *catalog = (Catalog){arena, arena_child(arena)};
    if (!location_resolve(arena, warehouse, &catalog->warehouse, err)) {
        return NULL;
    }
    catalog->path = path_join(arena, catalog->warehouse, STR(CATALOG_FILE));
    arena_defer(arena, close_catalog, catalog);
    return catalog;
}

Str catalog_warehouse(const Catalog *catalog) { return catalog->warehouse; }

Arena *store_scratch(Catalog *catalog) { return catalog->scratch; }

bool store_corrupt(const Catalog *catalog, const char *cause, Error *err) {
    return error_set(err, ERR_CATALOG_FAILED, param_str("path", catalog->path), param_text("cause", cause));
}

static bool fail(const Catalog *catalog, Error *err) {
    return store_corrupt(catalog, sqlite3_errmsg(catalog->connection), err);
}

static bool execute(const Catalog *catalog, const char *sql, Error *err) {
    return sqlite3_exec(catalog->connection, sql, NULL, NULL, NULL) == SQLITE_OK || fail(catalog, err);
}

static sqlite3_stmt *prepare(Catalog *catalog, const char *sql) {
    for (size_t at = 0; at < catalog->prepared.count; at++) {
        if (catalog->prepared.items[at].sql == sql) {
            return catalog->prepared.items[at].statement;
        }
    }
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(catalog->connection, sql, -1, &statement, NULL) == SQLITE_OK) {
        list_push(catalog->arena, &catalog->prepared, (Prepared){sql, statement});
    }
    return statement;
}

static bool run(Catalog *catalog, Arena *arena, StoreQuery query, StrList *cells, Error *err) {
    sqlite3_stmt *statement = prepare(catalog, query.sql);
    int status = statement ? SQLITE_OK : SQLITE_ERROR;
    for (size_t at = 0; status == SQLITE_OK && at < query.parameters.count; at++) {
        Str value = query.parameters.items[at];
        status = sqlite3_bind_text64(statement, (int)at + 1, value.data, value.size, SQLITE_STATIC, SQLITE_UTF8);
    }
    while ((status == SQLITE_OK || status == SQLITE_ROW) && (status = sqlite3_step(statement)) == SQLITE_ROW) {
        for (int column = 0; column < sqlite3_column_count(statement); column++) {
            const char *text = (const char *)sqlite3_column_text(statement, column);
            list_push(arena, cells, arena_str(arena, (Str){text, (size_t)sqlite3_column_bytes(statement, column)}));
        }
    }
    bool ok = status == SQLITE_DONE || fail(catalog, err);
    sqlite3_reset(statement);
    return ok;
}

static bool connect(Catalog *catalog, bool create, Error *err) {
    FileStatus status;
    if (catalog->connection) {
        return true;
    }
    if (!path_status(catalog->path.data, &status, err) || (create && !folder_create(catalog->warehouse.data, err))) {
        return false;
    }
    if (!status.exists && !create) {
        return true;
    }
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    bool ok =
        (sqlite3_open_v2(catalog->path.data, &catalog->connection, flags, NULL) == SQLITE_OK || fail(catalog, err)) &&
        sqlite3_busy_timeout(catalog->connection, BUSY_MILLISECONDS) == SQLITE_OK &&
        execute(catalog, "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL", err);
    if (!ok) {
        close_catalog(catalog);
    }
    return ok;
}

bool catalog_detach(Catalog *catalog, Error *err) {
    sqlite3 *copy = NULL;
    if (!connect(catalog, false, err)) {
        return false;
    }
    bool ok = sqlite3_open_v2(":memory:", &copy, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK;
    if (ok && catalog->connection) {
        sqlite3_backup *backup = sqlite3_backup_init(copy, "main", catalog->connection, "main");
        ok = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
        sqlite3_backup_finish(backup);
    }
    close_catalog(catalog);
    catalog->connection = copy;
    catalog->is_detached = true;
    return ok || fail(catalog, err);
}

bool store_is_detached(const Catalog *catalog) { return catalog->is_detached; }

void store_vacate(Catalog *catalog, Str location) {
    list_push(catalog->arena, &catalog->vacated, arena_str(catalog->arena, location));
}

bool store_is_vacated(const Catalog *catalog, Str location) {
    bool found = false;
    for (size_t at = 0; at < catalog->vacated.count; at++) {
        found |= str_equal(catalog->vacated.items[at], location);
    }
    return found;
}

/* A file of version 0 is one whose first transaction has not committed. */
static bool check_version(Catalog *catalog, Arena *arena, Error *err) {
    StrList cells = {0};
    int64_t version = FORMAT_VERSION;
    if (!catalog->has_schema && !run(catalog, arena, STORE_QUERY("PRAGMA user_version", ), &cells, err)) {
        return false;
    }
    if (cells.count && (!str_to_int64(cells.items[0], &version) || version > FORMAT_VERSION)) {
        return error_set(err, ERR_STORED_BY_NEWER_RELEASE, param_str("path", catalog->path));
    }
    catalog->has_schema = version > 0;
    return true;
}

bool store_select(Catalog *catalog, Arena *arena, StoreQuery query, StrList *cells, Error *err) {
    *cells = (StrList){0};
    return connect(catalog, false, err) && (!catalog->connection || check_version(catalog, arena, err)) &&
           (!catalog->has_schema || run(catalog, arena, query, cells, err));
}

bool store_begin(Catalog *catalog, Error *err) {
    if (catalog->depth == 0 && (!connect(catalog, true, err) || !execute(catalog, "BEGIN IMMEDIATE", err))) {
        return false;
    }
    catalog->depth++;
    bool ok = check_version(catalog, catalog->scratch, err) && (catalog->has_schema || execute(catalog, schema, err));
    return ok || store_end(catalog, false, err);
}

bool store_change(Catalog *catalog, StoreQuery query, Error *err) {
    return run(catalog, catalog->scratch, query, &(StrList){0}, err);
}

bool store_end(Catalog *catalog, bool ok, Error *err) {
    if (--catalog->depth > 0) {
        return ok;
    }
    ok = ok && arena_check(catalog->scratch, err) && execute(catalog, "COMMIT", err);
    if (!ok) {
        sqlite3_exec(catalog->connection, "ROLLBACK", NULL, NULL, NULL);
        catalog->has_schema = false;
    }
    arena_free(catalog->scratch);
    catalog->scratch = arena_child(catalog->arena);
    return ok;
}

bool store_record_commit(Catalog *catalog, Str root, Str id, Error *err) {
    return store_change(catalog, STORE_QUERY("INSERT OR REPLACE INTO commits VALUES (?, ?)", root, id), err);
}

bool store_has_commit(Catalog *catalog, Arena *arena, Str id, bool *found, Error *err) {
    StrList cells;
    bool ok = store_select(catalog, arena, STORE_QUERY("SELECT 1 FROM commits WHERE id = ?", id), &cells, err);
    *found = cells.count > 0;
    return ok;
}

Str store_pack_location(const Catalog *catalog, Str location) {
    size_t skipped = MIN(catalog->warehouse.size + 1, location.size);
    bool inside = catalog->warehouse.size > 1 && path_is_within(location, catalog->warehouse);
    return inside ? str_slice(location, skipped, location.size) : location;
}

Str store_unpack_location(const Catalog *catalog, Arena *arena, Str stored) {
    if (!stored.data || stored.data[0] == '/') {
        return stored;
    }
    return stored.size ? path_join(arena, catalog->warehouse, stored) : arena_str(arena, catalog->warehouse);
}
