/* operations.c: listing and vacuuming the versions of a table on a disk. */
#include "table/hive/foreign_tables.h"
#include "table/hive/history/past_version.h"
#include "table/hive/history/reclaim.h"
#include "table/hive/history/version_log.h"
#include "table/hive/local/annex.h"
#include "table/hive/local/protocol.h"
#include "table/hive/provider.h"

#include <fts.h>

/* ---- Listing. ---- */

/* The log of a table of another format is not this one. */
static bool read_log(CommitProtocol *protocol, void *context, Error *err) {
    VersionLog *log = context;
    const TableFolder *folder = local_protocol_folder(protocol);
    FileStatus status;
    if (!path_status(protocol->location.data, &status, err)) {
        return false;
    }
    if (!status.exists && str_equal(protocol->location, protocol->root)) {
        return error_set(err, ERR_PATH_NOT_FOUND, param_str("path", location_uri(protocol->arena, protocol->location)));
    }
    return foreign_check_root(protocol->arena, protocol->view, protocol->root, err) &&
           version_log_read(folder, log, err) &&
           (log->versions.count || version_log_add_initial(folder, protocol->generation, log, err)) &&
           (log->versions.count || error_set(err, ERR_PATH_NOT_FOUND, param_str("path", protocol->root)));
}

static bool list_versions(const TableContext *context, Str location, History *history, Error *err) {
    CommitProtocol *protocol = past_version_find_protocol(context->arena, location, err);
    VersionLog log = {0};
    if (!protocol || !protocol_read(protocol, false, read_log, &log, err)) {
        return false;
    }
    *history = (History){0};
    for (size_t at = 0; at < log.versions.count; at++) {
        HistoryEntry entry = log.versions.items[at].entry;
        entry.loss = version_fate_cause(log.versions.items[at].fate);
        list_push(context->arena, history, entry);
    }
    return true;
}

typedef struct DefinitionReading {
    const TableContext *context;
    const Table *table;
    PastVersion version;
    const Table *past;
} DefinitionReading;

/* The table is looked up again, since it must be of the same moment as the records. */
static bool read_definition(CommitProtocol *protocol, void *context, Error *err) {
    DefinitionReading *reading = context;
    const Table *table = reading->table;
    Str name = arena_format(protocol->arena, "%s.%s", table->database.data, table->name.data);
    Catalog *catalog = catalog_registry_get(reading->context->catalogs, table->catalog, err);
    if (!catalog || !catalog_find_table(catalog, protocol->arena, table->database, table->name, &reading->past, err)) {
        return false;
    }
    if (!reading->past || !str_equal(reading->past->location, table->location)) {
        return error_set(err, ERR_TABLE_CHANGED_MEANWHILE, param_str("relationName", name));
    }
    const OpenVersion *version = past_version_open(protocol, reading->version, name, false, err);
    return version && past_version_rewind_entry(version, &reading->past, NULL, err);
}

static const Table *find_definition(const TableContext *context, const Table *table, PastVersion version, Error *err) {
    CommitProtocol *protocol = past_version_find_protocol(context->arena, table->location, err);
    DefinitionReading reading = {.context = context, .table = table, .version = version};
    return protocol && protocol_read(protocol, false, read_definition, &reading, err) ? reading.past : NULL;
}

/* ---- Vacuuming. ---- */

/* It follows no links, since some lead back into the table. */
static bool list_files_under(Arena *arena, Str folder, Str except, StrList *files, Error *err) {
    FTS *walk = fts_open((char *[]){(char *)folder.data, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!walk) {
        return error_from_errno(err, "list", folder.data);
    }
    for (const FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_F && !str_is(except, entry->fts_path)) {
            list_push(arena, files, arena_str(arena, str_from(entry->fts_path)));
        }
    }
    fts_close(walk);
    return true;
}

/* The generations that have ended, but for those of the versions that stay. */
static bool find_doomed(const TableFolder *folder, VersionLog log, int64_t time, Generations *doomed, Error *err) {
    Generations all;
    if (!table_folder_generations(folder, &all, err)) {
        return false;
    }
    uint64_t first_spared = UINT64_MAX;
    for (size_t left = log.versions.count; left > 1 && log.versions.items[left - 1].entry.time >= time; left--) {
        const LoggedVersion *replaced = &log.versions.items[left - 2];
        first_spared = replaced->fate == FATE_KEPT ? replaced->generation : first_spared;
    }
    for (size_t at = 0; at + 1 < all.count && all.items[at] < first_spared; at++) {
        list_push(folder->arena, doomed, all.items[at]);
    }
    return true;
}

/* Tidying has passed over what a reader has pinned, and does not say what else it could not remove. */
static bool check_removed(TableFolder *folder, Generations doomed, Vacuum *vacuum, Error *err) {
    if (!journal_lock(folder, false, err)) {
        return false;
    }
    for (size_t at = 0; folder->lock >= 0 && at < doomed.count && !vacuum->is_in_use; at++) {
        Error cause;
        char message[ERROR_MESSAGE_SIZE];
        vacuum->is_in_use = table_folder_is_pinned(folder, doomed.items[at]);
        Str path = table_folder_generation_path(folder, doomed.items[at]);
        if (!vacuum->is_in_use && !annex_remove_with_owner(folder->arena, path, &cause)) {
            return error_set(err, ERR_VACUUM_INCOMPLETE, param_str("path", folder->control),
                             param_text("cause", error_message(&cause, message)));
        }
    }
    return true;
}

static bool vacuum_folder(Arena *results, TableFolder *folder, Vacuum *vacuum, Error *err) {
    VersionLog log;
    Generations doomed = {0};
    if (!journal_lock(folder, !vacuum->only_lists, err) || !version_log_read(folder, &log, err) ||
        !find_doomed(folder, log, vacuum->replaced_before, &doomed, err)) {
        return false;
    }
    if (vacuum->only_lists) {
        bool ok = true;
        for (size_t at = 0; ok && at < doomed.count; at++) {
            ok = list_files_under(results, table_folder_generation_path(folder, doomed.items[at]),
                                  change_record_path(folder, doomed.items[at]), &vacuum->files, err);
        }
        names_sort(vacuum->files);
        return ok;
    }
    if (!version_log_give_up(folder, &log, vacuum->replaced_before, FATE_VACUUMED, err)) {
        return false;
    }
    table_folder_unlock(folder);
    table_folder_tidy(folder);
    return check_removed(folder, doomed, vacuum, err);
}

static bool vacuum_versions(const TableContext *context, Str location, Vacuum *vacuum, Error *err) {
    Arena *scratch = arena_child(context->arena);
    CommitProtocol *protocol = past_version_find_protocol(scratch, location, err);
    TableFolder *folder = protocol ? local_protocol_folder(protocol) : NULL;
    FileStatus status;
    bool ok = folder && path_status(folder->location.data, &status, err) &&
              foreign_check_root(scratch, protocol->view, protocol->root, err);
    if (ok && folder->control.data) {
        ok = vacuum_folder(context->arena, folder, vacuum, err);
    } else if (ok && !status.exists) {
        ok = error_set(err, ERR_PATH_NOT_FOUND, param_str("path", location_uri(scratch, location)));
    }
    arena_free(scratch);
    return ok;
}

const HistoryOperations hive_history = {
    .list = list_versions,
    .definition = find_definition,
    .restore = hive_restore,
    .vacuum = vacuum_versions,
    .make_room = reclaim_for_failed_write,
};
