/* version_log.h: the list of a table's latest versions, and which of them are kept. Private to table/hive.
 *
 * Each commit writes the whole list anew, as `history-<generation>-<version>` in the control folder, and the newest
 * file counts. Its name alone lets the numbering go on if its contents are damaged. The list says when each version
 * expires, so whoever tidies the table needs no settings.
 *
 * A version is read by undoing the commits after it. So it is kept only as long as every later one is. */
#pragma once

#include "table/history.h"
#include "table/hive/commit/table_folder.h"

/* These numbers are stored. */
typedef enum VersionFate {
    FATE_KEPT,
    FATE_TOO_OLD,
    FATE_TOO_MANY,
    FATE_TURNED_OFF,
    FATE_VACUUMED,
    FATE_PURGED,
    FATE_NO_ROOM,
    FATE_NO_HIDING_PLACE,
    FATE_RECORD_MISSING,
    FATE_COUNT
} VersionFate;

typedef struct LoggedVersion {
    HistoryEntry entry; /* without its `loss` */
    VersionFate fate;
    /* Once it has been replaced: the generation that has its files and the record of that commit. */
    uint64_t generation;
    int64_t expiry; /* in microseconds since the epoch */
} LoggedVersion;

typedef struct VersionLog {
    Str path;                        /* absent if no commit has written one */
    LIST_OF(LoggedVersion) versions; /* oldest first. There is at least one if there is a path */
} VersionLog;

/* The fates are as they are now. It lives in the folder's arena. */
MUST_USE bool version_log_read(const TableFolder *folder, VersionLog *log, Error *err);
/* The same, with the `entries` of the control folder at hand. */
MUST_USE bool version_log_read_among(const TableFolder *folder, FolderEntries entries, VersionLog *log, Error *err);
/* For a table with no log, whose current generation is `generation`: adds its one version, if its folder exists. */
MUST_USE bool version_log_add_initial(const TableFolder *folder, uint64_t generation, VersionLog *log, Error *err);

/* Adds the version of a commit that ends `generation`, gives `fate` to the one that it replaces, and sets the path. */
void version_log_add(const TableFolder *folder, VersionLog *log, HistoryEntry entry, uint64_t generation,
                     VersionFate fate, const Retention *retention);
MUST_USE bool version_log_write(const TableFolder *folder, const VersionLog *log, Error *err);

/* Under the exclusive lock: ends the kept versions that were replaced before `time`, whose generations
 * table_folder_tidy will then remove. It works on a full disk. */
MUST_USE bool version_log_give_up(const TableFolder *folder, VersionLog *log, int64_t time, VersionFate fate,
                                  Error *err);

/* The position of the oldest version that is kept, which may be the current one. */
size_t version_log_first_kept(const VersionLog *log);
bool version_log_keeps(const VersionLog *log, uint64_t generation);
/* Whether the files of a version that has expired are still there. It needs no lock. */
bool version_log_has_expired(const TableFolder *folder);
/* Removes the log, if any, of a folder that another table has taken. */
void version_log_forget(const TableFolder *folder);
/* Whether the control folder's entry of this name is a log, current or not. */
bool version_log_has_name(Str name);
/* As HistoryEntry.loss. */
const char *version_fate_cause(VersionFate fate);
