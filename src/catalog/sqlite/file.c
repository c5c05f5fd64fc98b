/* file.c: opening the catalog's file, its tables, and running statements on it. */
#include "catalog/sqlite/file.h"

#include "catalog/store.h"
#include "io/file_scope.h"

#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORMAT_VERSION = 2 };
enum { BUSY_PAUSE_MICROSECONDS = 2000, MOST_BUSY_PAUSES = 300000 }; /* ten minutes */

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

/* Version 2 is made only when it is needed, so that until then the first release can still use the file. */
static const char version_2[] = "ALTER TABLE partitions ADD COLUMN storage TEXT; PRAGMA user_version = 2;";

typedef struct Prepared {
    const char *sql;
    sqlite3_stmt *statement;
} Prepared;

struct CatalogFile {
    Arena *arena;
    Str warehouse;
    Str path;
    sqlite3 *connection;
    bool has_schema;
    LIST_OF(Prepared) prepared;
};

static void close_file(void *resource) {
    CatalogFile *file = resource;
    for (size_t at = 0; at < file->prepared.count; at++) {
        sqlite3_finalize(file->prepared.items[at].statement);
    }
    file->prepared.count = 0;
    sqlite3_close(file->connection);
    file->connection = NULL;
}

CatalogFile *catalog_file_open(Arena *arena, Str warehouse) {
    CatalogFile *file = ARENA_NEW(arena, CatalogFile);
    *file =
        (CatalogFile){.arena = arena, .warehouse = warehouse, .path = path_join(arena, warehouse, STR(CATALOG_FILE))};
    arena_defer(arena, close_file, file);
    return file;
}

bool catalog_file_corrupt(const CatalogFile *file, const char *cause, Error *err) {
    return error_set(err, ERR_CATALOG_FAILED, param_str("path", file->path), param_text("cause", cause));
}

static bool fail(const CatalogFile *file, Error *err) {
    bool gave_up_waiting = sqlite3_errcode(file->connection) == SQLITE_BUSY;
    return (!gave_up_waiting || cancel_check(file_scope()->cancel, err)) &&
           catalog_file_corrupt(file, sqlite3_errmsg(file->connection), err);
}

/* SQLite's own handler cannot be cancelled. */
static int wait_while_busy(UNUSED void *context, int pauses) {
    if (pauses >= MOST_BUSY_PAUSES || !cancel_check(file_scope()->cancel, &(Error){0})) {
        return false;
    }
    usleep(BUSY_PAUSE_MICROSECONDS);
    return true;
}

static bool execute(const CatalogFile *file, const char *sql, Error *err) {
    return sqlite3_exec(file->connection, sql, NULL, NULL, NULL) == SQLITE_OK || fail(file, err);
}

static sqlite3_stmt *prepare(CatalogFile *file, const char *sql) {
    for (size_t at = 0; at < file->prepared.count; at++) {
        if (file->prepared.items[at].sql == sql) {
            return file->prepared.items[at].statement;
        }
    }
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(file->connection, sql, -1, &statement, NULL) == SQLITE_OK) {
        list_push(file->arena, &file->prepared, (Prepared){.sql = sql, .statement = statement});
    }
    return statement;
}

static bool run(CatalogFile *file, Arena *arena, FileQuery query, StrList *cells, Error *err) {
    sqlite3_stmt *statement = prepare(file, query.sql);
    int status = statement ? SQLITE_OK : SQLITE_ERROR;
    for (size_t at = 0; status == SQLITE_OK && at < query.parameters.count; at++) {
        Str value = query.parameters.items[at];
        status = sqlite3_bind_text64(statement, (int)at + 1, value.data, value.size, SQLITE_STATIC, SQLITE_UTF8);
    }
    while ((status == SQLITE_OK || status == SQLITE_ROW) && (status = sqlite3_step(statement)) == SQLITE_ROW) {
        for (int column = 0; column < sqlite3_column_count(statement); column++) {
            const char *text = (const char *)sqlite3_column_text(statement, column);
            list_push(arena, cells,
                      arena_str(arena, (Str){.data = text, .size = (size_t)sqlite3_column_bytes(statement, column)}));
        }
    }
    bool ok = status == SQLITE_DONE || fail(file, err);
    sqlite3_reset(statement);
    return ok;
}

/* SQLite creates its file by itself, and gives its journal the same permissions. */
static bool apply_umask(const CatalogFile *file, Error *err) {
    int mask = file_access_umask(file_scope()->access);
    return mask == UMASK_OF_PROCESS || chmod(file->path.data, DEFFILEMODE & ~(mode_t)mask) == 0 ||
           error_from_errno(err, "set the permissions of", file->path.data);
}

static bool connect(CatalogFile *file, bool create, Error *err) {
    FileStatus status;
    if (file->connection) {
        return true;
    }
    if (!path_status(file->path.data, &status, err) || (create && !folder_create(file->warehouse.data, err))) {
        return false;
    }
    if (!status.exists && !create) {
        return true;
    }
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    bool ok = (sqlite3_open_v2(file->path.data, &file->connection, flags, NULL) == SQLITE_OK || fail(file, err)) &&
              (status.exists || apply_umask(file, err)) &&
              sqlite3_busy_handler(file->connection, wait_while_busy, NULL) == SQLITE_OK &&
              execute(file, "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL", err);
    if (!ok) {
        close_file(file);
    }
    return ok;
}

/* A file of version 0 is one whose first transaction has not committed. */
static bool check_version(CatalogFile *file, Arena *arena, Error *err) {
    StrList cells = {0};
    int64_t version = FORMAT_VERSION;
    if (!file->has_schema && !run(file, arena, FILE_QUERY("PRAGMA user_version", ), &cells, err)) {
        return false;
    }
    if (cells.count && (!str_to_int64(cells.items[0], &version) || version > FORMAT_VERSION)) {
        return error_set(err, ERR_STORED_BY_NEWER_RELEASE, param_str("path", file->path));
    }
    file->has_schema = version > 0;
    return true;
}

bool catalog_file_select(CatalogFile *file, Arena *arena, FileQuery query, StrList *cells, Error *err) {
    *cells = (StrList){0};
    return connect(file, false, err) && (!file->connection || check_version(file, arena, err)) &&
           (!file->has_schema || run(file, arena, query, cells, err));
}

bool catalog_file_begin(CatalogFile *file, Arena *scratch, Error *err) {
    if (!connect(file, true, err) || !execute(file, "BEGIN IMMEDIATE", err)) {
        return false;
    }
    bool ok = check_version(file, scratch, err) && (file->has_schema || execute(file, schema, err));
    return ok || catalog_file_end(file, scratch, false, err);
}

bool catalog_file_has_storages(CatalogFile *file, Arena *scratch, bool *has_storages, Error *err) {
    StrList cells;
    bool ok = catalog_file_select(file, scratch, FILE_QUERY("PRAGMA user_version", ), &cells, err);
    *has_storages = cells.count && !str_is(cells.items[0], "1");
    return ok;
}

bool catalog_file_add_storages(CatalogFile *file, Arena *scratch, Error *err) {
    bool has_storages;
    return catalog_file_has_storages(file, scratch, &has_storages, err) &&
           (has_storages || execute(file, version_2, err));
}

bool catalog_file_change(CatalogFile *file, FileQuery query, Error *err) {
    return run(file, file->arena, query, &(StrList){0}, err);
}

bool catalog_file_end(CatalogFile *file, const Arena *scratch, bool ok, Error *err) {
    ok = ok && arena_check(scratch, err) && execute(file, "COMMIT", err);
    if (!ok) {
        sqlite3_exec(file->connection, "ROLLBACK", NULL, NULL, NULL);
        file->has_schema = false;
    }
    return ok;
}

Str catalog_file_pack(const CatalogFile *file, Str location) {
    size_t skipped = MIN(file->warehouse.size + 1, location.size);
    bool inside = file->warehouse.size > 1 && path_is_within(location, file->warehouse);
    return inside ? str_slice(location, skipped, location.size) : location;
}

Str catalog_file_unpack(const CatalogFile *file, Arena *arena, Str stored) {
    if (!stored.data || stored.data[0] == '/' || !path_has(stored, FILES_ARE_LOCAL)) {
        return stored;
    }
    return stored.size ? path_join(arena, file->warehouse, stored) : arena_str(arena, file->warehouse);
}
