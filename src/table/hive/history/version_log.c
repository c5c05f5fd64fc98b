/* version_log.c: reading, extending and writing the list of versions. */
#include "table/hive/history/version_log.h"

#include "table/hive/history/change_record.h"
#include "table/hive/history/sealed_file.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define LOG_PREFIX "history-"
#define LOG_KIND "firesteel-history-1"
#define UNFINISHED_NAME LOG_PREFIX "unfinished"

/* Besides those that are kept. */
enum { LISTED_VERSIONS = 100, GENERATION_DIGITS = 19 };

const char *version_fate_cause(VersionFate fate) {
    static const char *const causes[FATE_COUNT] = {
        [FATE_TOO_OLD] = "it has expired: it was replaced longer ago than spark.firesteel.history.duration",
        [FATE_TOO_MANY] = "it has expired: only the last spark.firesteel.history.versions versions are kept",
        [FATE_TURNED_OFF] = "a later commit was set to keep no old versions",
        [FATE_VACUUMED] = "VACUUM has deleted it",
        [FATE_PURGED] = "it was purged",
        [FATE_NO_ROOM] = "it was deleted when the disk was nearly full",
        [FATE_NO_HIDING_PLACE] = "replaced files are not kept of a partition on another file system",
        [FATE_RECORD_MISSING] = "the record of it is missing, as after a full disk or a change by another program",
    };
    return causes[fate];
}

bool version_log_has_name(Str name) { return str_starts_with(name, STR(LOG_PREFIX)); }

size_t version_log_first_kept(const VersionLog *log) {
    size_t first = log->versions.count;
    while (first > 0 && log->versions.items[first - 1].fate == FATE_KEPT) {
        first--;
    }
    return first;
}

bool version_log_keeps(const VersionLog *log, uint64_t generation) {
    for (size_t left = log->versions.count; left > 1 && log->versions.items[left - 2].fate == FATE_KEPT; left--) {
        if (log->versions.items[left - 2].generation == generation) {
            return true;
        }
    }
    return false;
}

/* ---- Reading. ---- */

static bool parse_name(Str name, HistoryEntry *entry) {
    size_t start = strlen(LOG_PREFIX), end = start + GENERATION_DIGITS;
    *entry = (HistoryEntry){.version.is_set = true, .operation = STR("UNKNOWN")};
    bool is_log = version_log_has_name(name) && name.size > end + 1 &&
                  str_to_int64(str_slice(name, start, end), &entry->time) &&
                  str_to_int64(str_slice(name, end + 1, name.size), &entry->version.number);
    entry->version.id = (uint64_t)entry->time;
    return is_log;
}

static bool decode(Arena *arena, Str bytes, VersionLog *log) {
    ByteReader in = bytes_reader(bytes);
    int64_t number = (int64_t)bytes_get_number(&in);
    for (size_t left = bytes_get_count(&in); left > 0; left--) {
        LoggedVersion version = {.entry.version = {.is_set = true, .number = number++}};
        version.entry.version.id = bytes_get_number(&in);
        version.entry.time = (int64_t)bytes_get_number(&in);
        version.entry.operation = bytes_get_str(&in, arena);
        version.entry.parameters = options_decode(&in, arena);
        version.entry.metrics = options_decode(&in, arena);
        uint64_t fate = bytes_get_number(&in);
        version.fate = fate < FATE_COUNT ? (VersionFate)fate : FATE_RECORD_MISSING;
        version.generation = bytes_get_number(&in);
        version.expiry = (int64_t)bytes_get_number(&in);
        list_push(arena, &log->versions, version);
    }
    return !in.failed && log->versions.count;
}

static VersionFate present_fate(const TableFolder *folder, const LoggedVersion *version, int64_t now) {
    if (version->expiry <= now) {
        return FATE_TOO_OLD;
    }
    bool is_missing = access(change_record_path(folder, version->generation).data, F_OK) != 0 && errno == ENOENT;
    return is_missing ? FATE_RECORD_MISSING : FATE_KEPT;
}

static void settle_fates(const TableFolder *folder, VersionLog *log) {
    int64_t now = history_clock();
    for (size_t later = log->versions.count - 1; later > 0; later--) {
        LoggedVersion *version = &log->versions.items[later - 1];
        if (version->fate == FATE_KEPT) {
            version->fate = version[1].fate == FATE_KEPT ? present_fate(folder, version, now) : version[1].fate;
        }
    }
}

bool version_log_read_among(const TableFolder *folder, FolderEntries entries, VersionLog *log, Error *err) {
    HistoryEntry newest;
    size_t left = entries.count;
    *log = (VersionLog){0};
    while (left > 0 && !parse_name(entries.items[left - 1].name, &newest)) {
        left--;
    }
    if (!left) {
        return true;
    }
    Str bytes = {0};
    log->path = path_join(folder->arena, folder->control, entries.items[left - 1].name);
    bool is_forbidden = access(log->path.data, R_OK) != 0 && errno == EACCES;
    if (!is_forbidden && !sealed_file_read(folder->arena, log->path, LOG_KIND, &bytes, err)) {
        return false;
    }
    if (!bytes.data || !decode(folder->arena, bytes, log)) {
        log->versions.count = 0;
        list_push(folder->arena, &log->versions, (LoggedVersion){.entry = newest});
    }
    settle_fates(folder, log);
    return true;
}

bool version_log_read(const TableFolder *folder, VersionLog *log, Error *err) {
    FolderEntries entries = {0};
    return (!folder->control.data || folder_list(folder->arena, folder->control.data, &entries, err)) &&
           version_log_read_among(folder, entries, log, err);
}

bool version_log_has_expired(const TableFolder *folder) {
    VersionLog log;
    size_t first = version_log_read(folder, &log, &(Error){0}) ? version_log_first_kept(&log) : 0;
    const LoggedVersion *last_lost = first ? &log.versions.items[first - 1] : NULL;
    return last_lost && last_lost->fate == FATE_TOO_OLD &&
           access(table_folder_generation_path(folder, last_lost->generation).data, F_OK) == 0;
}

/* A generation is the time of a commit, as by an earlier release. */
bool version_log_add_initial(const TableFolder *folder, uint64_t generation, VersionLog *log, Error *err) {
    FileStatus root;
    if (!path_status(folder->root.data, &root, err)) {
        return false;
    }
    int64_t time = generation ? (int64_t)generation : MIN(root.modified / 1000, history_clock());
    HistoryEntry entry = {.version.is_set = true, .time = time, .operation = STR("INITIAL STATE")};
    if (root.exists) {
        list_push(folder->arena, &log->versions, (LoggedVersion){.entry = entry});
    }
    return true;
}

/* ---- Writing. ---- */

void version_log_add(const TableFolder *folder, VersionLog *log, HistoryEntry entry, uint64_t generation,
                     VersionFate fate, const Retention *retention) {
    size_t count = log->versions.count;
    entry.version = (PastVersion){.is_set = true, .id = (uint64_t)entry.time};
    if (count) {
        LoggedVersion *replaced = &log->versions.items[count - 1];
        *replaced =
            (LoggedVersion){.entry = replaced->entry, .fate = fate, .generation = generation, .expiry = INT64_MAX};
        entry.version.number = replaced->entry.version.number + 1;
    }
    list_push(folder->arena, &log->versions, (LoggedVersion){.entry = entry});
    for (size_t at = 0; at < count; at++) {
        LoggedVersion *version = &log->versions.items[at];
        if (version->fate == FATE_KEPT) {
            version->expiry = MIN(version->expiry, version[1].entry.time + retention->microseconds);
            version->fate = fate == FATE_KEPT && (int64_t)(count - at) > retention->versions ? FATE_TOO_MANY : fate;
        }
    }
    size_t unlisted = MIN(version_log_first_kept(log), count + 1 - MIN(count + 1, (size_t)LISTED_VERSIONS));
    log->versions.items += unlisted;
    log->versions.count -= unlisted;
    log->versions.room = NULL;
    log->path = arena_format(folder->arena, "%s/" LOG_PREFIX "%0*" PRId64 "-%" PRId64, folder->control.data,
                             GENERATION_DIGITS, entry.time, entry.version.number);
}

static bool write_to(const TableFolder *folder, const VersionLog *log, Str path, Error *err) {
    Buffer out = {.arena = folder->arena};
    buffer_put_number(&out, (uint64_t)log->versions.items[0].entry.version.number);
    buffer_put_number(&out, log->versions.count);
    for (size_t at = 0; at < log->versions.count; at++) {
        const LoggedVersion *version = &log->versions.items[at];
        buffer_put_number(&out, version->entry.version.id);
        buffer_put_number(&out, (uint64_t)version->entry.time);
        buffer_put_str(&out, version->entry.operation);
        options_encode(version->entry.parameters, &out);
        options_encode(version->entry.metrics, &out);
        buffer_put_number(&out, version->fate);
        buffer_put_number(&out, version->generation);
        buffer_put_number(&out, (uint64_t)version->expiry);
    }
    return sealed_file_write(folder->arena, path, LOG_KIND, buffer_str(&out), err);
}

bool version_log_write(const TableFolder *folder, const VersionLog *log, Error *err) {
    return write_to(folder, log, log->path, err);
}

void version_log_forget(const TableFolder *folder) {
    VersionLog log;
    Error ignored;
    while (version_log_read(folder, &log, &ignored) && log.path.data && path_remove(log.path.data, &ignored)) {
    }
}

/* Removing a version's record is what ends it. The log only remembers why, if there is room for that. */
bool version_log_give_up(const TableFolder *folder, VersionLog *log, int64_t time, VersionFate fate, Error *err) {
    size_t first = version_log_first_kept(log), at = first;
    for (; at + 1 < log->versions.count && log->versions.items[at + 1].entry.time < time; at++) {
        if (!path_remove(change_record_path(folder, log->versions.items[at].generation).data, err)) {
            return false;
        }
        log->versions.items[at].fate = fate;
    }
    Error ignored;
    Str unfinished = path_join(folder->arena, folder->control, STR(UNFINISHED_NAME));
    UNUSED bool is_remembered = at > first && path_remove(unfinished.data, &ignored) &&
                                write_to(folder, log, unfinished, &ignored) &&
                                path_rename(unfinished.data, log->path.data, &ignored);
    return true;
}
