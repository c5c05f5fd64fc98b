/* history.h: the versions of a table or a path: listing them, reading an old one, restoring it, and deleting them.
 *
 * Versions are consecutive numbers, and every commit makes one. A provider keeps these rules:
 *
 *   1. A Source whose `past` is set lists exactly the files of that version, or fails with VERSION_NOT_AVAILABLE.
 *   2. Restoring is a commit like any other, and makes a new version.
 *   3. Vacuuming makes none, and never touches the current one. */
#pragma once

#include "io/retention.h"
#include "table/provider.h"

typedef struct HistoryEntry {
    PastVersion version;
    int64_t time; /* of its commit, in microseconds since the epoch */
    Str operation;
    Options parameters;
    Options metrics;
    const char *loss; /* why it can no longer be read, as a clause; NULL if nothing is known against it */
} HistoryEntry;

/* Oldest first, and ending with the current version. */
typedef LIST_OF(HistoryEntry) History;

typedef struct Vacuum {
    int64_t replaced_before; /* the versions that go, by when they were replaced */
    bool only_lists;
    StrList files;  /* with `only_lists`, those that would be deleted */
    bool is_in_use; /* some files stay until the queries that are reading them end */
} Vacuum;

/* Results live in the context's arena. Each fails with UNSUPPORTED_FEATURE.TIME_TRAVEL where no history is kept. */
struct HistoryOperations {
    bool (*list)(const TableContext *context, Str location, History *history, Error *err);
    /* `table` as it was defined in that version. */
    const Table *(*definition)(const TableContext *context, const Table *table, PastVersion version, Error *err);
    /* `past` reads the version that comes back. `table` is the current definition, or NULL for a bare path. */
    bool (*restore)(const TableContext *context, const Source *past, const Table *table, Error *err);
    bool (*vacuum)(const TableContext *context, Str location, Vacuum *vacuum, Error *err);
    /* Optional. As Retention.make_room. */
    bool (*make_room)(const Retention *retention, Str path);
};

/* Fails with UNSUPPORTED_FEATURE.TABLE_OPERATION for a provider that has none. */
MUST_USE const HistoryOperations *history_operations(const TableProvider *provider, const char *operation, Error *err);

/* What follows AS OF. */
typedef struct AsOf {
    bool is_timestamp;
    int64_t value; /* a version's number, or microseconds since the epoch */
} AsOf;

/* The version that is meant, which can still be read. A time means the last one that was committed by then. `name` is
 * for errors. */
MUST_USE bool history_find(const TableContext *context, const TableProvider *provider, Str location, Str name,
                           AsOf as_of, PastVersion *version, Error *err);

/* Fails with VERSION_NOT_AVAILABLE, and returns false. */
bool history_refuse_version(Str name, int64_t number, const char *cause, Error *err);

/* How the files of two versions differ. Sizes are in bytes. */
typedef struct RestoreFigures {
    uint64_t size;
    uint64_t file_count;
    uint64_t removed_count;
    uint64_t restored_count;
    uint64_t removed_size;
    uint64_t restored_size;
} RestoreFigures;

MUST_USE bool history_compare(const TableContext *context, const Source *current, const Source *past,
                              RestoreFigures *figures, Error *err);

/* What a session's settings ask for. It borrows `warehouse`. */
Retention history_retention(Arena *scratch, Options settings, Str warehouse);

/* Microseconds since the epoch. */
int64_t history_clock(void);
