/* restore.c: bringing a kept version back with renames, in one commit.
 *
 * No file is copied or linked. The files in kept folders get their names back. Then all that the version does not have
 * is moved aside, deepest first, where it makes up the version that is being replaced. Last, all that it lacks is moved
 * into place, from the top down. */
#include "catalog/partition_storage.h"
#include "catalog/store.h"
#include "table/hive/history/disguise.h"
#include "table/hive/history/new_version.h"
#include "table/hive/history/past_version.h"
#include "table/hive/listing/file_walk.h"
#include "table/hive/local/folders.h"
#include "table/hive/local/protocol.h"
#include "table/hive/provider.h"
#include "table/hive/removal.h"
#include "table/snapshot.h"

#include <inttypes.h>
#include <unistd.h>

typedef struct Restorer {
    Arena *arena;
    CommitProtocol *protocol;
    Journal *journal;
    const OpenVersion *version;
    CatalogEdit edit;   /* its table is NULL for a bare path */
    PartitionList past; /* the version's */
    StrList disguised;  /* files that only need their names back */
    StrList leaving;    /* by their present paths */
    Moves returning;    /* each from its present path. A folder comes before its entries */
} Restorer;

static bool refuse(const Restorer *restorer, const char *cause, Error *err) {
    return error_set(err, ERR_CANNOT_RESTORE, param_int("version", restorer->version->number),
                     param_str("table", restorer->version->name), param_text("cause", cause));
}

/* ---- Comparing the folders. ---- */

static bool compare_folder(Restorer *restorer, Str folder, Str place, size_t depth, Error *err);

/* `path` is as in the version. `here` is the same name in the folder that is to hold it, where that now is. */
static bool compare_entry(Restorer *restorer, Str path, Str here, size_t depth, Error *err) {
    Str place = past_files_locate(restorer->version->files, path);
    FileStatus status = {0};
    if (place.data && !path_status(place.data, &status, err)) {
        return false;
    }
    bool is_disguised = status.exists && !status.is_folder && str_equal(place, disguise_path(restorer->arena, here));
    if (is_disguised && access(here.data, F_OK) != 0) {
        list_push(restorer->arena, &restorer->disguised, place);
        return journal_rename_kept(restorer->journal, place, here, err);
    }
    if (!str_equal(place, here)) {
        list_push(restorer->arena, &restorer->leaving, here);
    }
    if (!str_equal(place, here) && status.exists) {
        list_push(restorer->arena, &restorer->returning, (Move){.from = place, .to = path});
    }
    return !status.is_folder || compare_folder(restorer, path, place, depth + 1, err);
}

static bool compare_folder(Restorer *restorer, Str folder, Str place, size_t depth, Error *err) {
    Arena *arena = restorer->arena;
    if (depth > MAX_FOLDER_DEPTH) {
        return error_limit(err, "The depth of folders", MAX_FOLDER_DEPTH);
    }
    StrList changed = past_files_changed_names(restorer->version->files, folder), names = changed;
    FolderEntries present;
    if (!folder_list(arena, place.data, &present, err)) {
        return false;
    }
    for (const FolderEntry *entry = present.items; entry < present.items + present.count; entry++) {
        if (entry->status.is_folder && entry->name.data[0] != '.' && !names_contain(changed, entry->name)) {
            list_push(arena, &names, entry->name);
        }
    }
    if (changed.count) {
        list_push(arena, &journal_version(restorer->journal)->other_folders, place);
    }
    for (size_t at = 0; at < names.count; at++) {
        Str name = names.items[at];
        if (!compare_entry(restorer, path_join(arena, folder, name), path_join(arena, place, name), depth, err)) {
            return false;
        }
    }
    return true;
}

static bool is_under_any(StrList folders, Str path) {
    for (path = path_above(path); path.size; path = path_above(path)) {
        if (names_contain(folders, path)) {
            return true;
        }
    }
    return false;
}

/* The table's own, and those of the partitions that are elsewhere. */
static bool compare_trees(Restorer *restorer, Error *err) {
    StrList tops = {0};
    list_push(restorer->arena, &tops, restorer->protocol->location);
    for (size_t at = 0; at < restorer->past.count; at++) {
        Str location = restorer->past.items[at].location;
        if (!location.data || !path_has(location, FILES_ARE_LOCAL)) {
            continue;
        }
        if (!path_real(restorer->arena, location, &location, err)) {
            return false;
        }
        list_push(restorer->arena, &tops, location);
    }
    names_sort(tops);
    for (size_t at = 0; at < tops.count; at++) {
        Str top = tops.items[at];
        bool is_covered = (at > 0 && str_equal(top, tops.items[at - 1])) || is_under_any(tops, top);
        if (!is_covered && !compare_entry(restorer, top, top, 0, err)) {
            return false;
        }
    }
    return true;
}

/* ---- The steps. ---- */

static bool check_removal(const Restorer *restorer, Str path, Error *err) {
    FileStatus status;
    Removal removal = {.kind = REMOVAL_OF_ROWS,
                       .catalog = restorer->edit.catalog,
                       .table = restorer->edit.table,
                       .partition = STR(""),
                       .folder = path};
    return path_is_within(path, restorer->protocol->control) ||
           (path_status(path.data, &status, err) &&
            (!status.is_folder || removal_check(restorer->arena, restorer->protocol->view, &removal, err)));
}

/* In reverse order of their paths, so that an entry leaves before its folder. */
static bool plan_departures(Restorer *restorer, Error *err) {
    StrList needed = {0};
    for (size_t at = 0; at < restorer->returning.count; at++) {
        list_push(restorer->arena, &needed, restorer->returning.items[at].from);
    }
    names_sort(needed);
    names_sort(restorer->leaving);
    names_sort(restorer->disguised);
    for (size_t left = restorer->leaving.count; left > 0; left--) {
        Str path = restorer->leaving.items[left - 1];
        if (names_contain(restorer->disguised, path)) {
            continue;
        }
        if (!check_removal(restorer, path, err) ||
            !(names_contain(needed, path) ? journal_set_aside : journal_retire)(restorer->journal, path, err)) {
            return false;
        }
    }
    return true;
}

/* A folder takes the permissions of the one that it replaces, which may have been tightened since. */
static bool plan_returns(const Restorer *restorer, Error *err) {
    MoveIndex departures = move_index_new(restorer->arena, journal_version(restorer->journal)->record.moves);
    for (size_t at = 0; at < restorer->returning.count; at++) {
        Move move = restorer->returning.items[at];
        Str parked = move_index_follow(restorer->arena, &departures, move.from);
        FileStatus status;
        if (!path_status(move.from.data, &status, err)) {
            return false;
        }
        if (status.is_folder && path_is_within(move.from, restorer->protocol->control)) {
            folder_copy_access(move.from, move.to);
        }
        if (!journal_bring_back(restorer->journal, move.from, parked, move.to, err)) {
            return false;
        }
    }
    return true;
}

/* ---- The catalog. ---- */

static bool is_same_partition(Arena *arena, const Table *table, Partition now, const Table *old, Partition then) {
    return str_equal(partition_location(arena, table, now), partition_location(arena, table, then)) &&
           (!old->hive_serde || partition_storage_equal(partition_storage_or_tables(table, now.storage),
                                                        partition_storage_or_tables(old, then.storage)));
}

/* A metastore can add and remove partitions along with a commit, but change nothing that it already has. */
static bool plan_entry(Restorer *restorer, Error *err) {
    Arena *arena = restorer->arena;
    CatalogEdit *edit = &restorer->edit;
    const Table *table = edit->table, *old = table;
    PartitionList current = {0};
    if (table->partition_schema->fields.count &&
        !catalog_list_partitions(edit->catalog, arena, table, STR(""), &current, err)) {
        return false;
    }
    restorer->past = current;
    if (!past_version_rewind_entry(restorer->version, &old, &restorer->past, err)) {
        return false;
    }
    bool changes_entries = !table_has_same_layout(arena, table, old);
    if (changes_entries) {
        edit->replacement = old;
        edit->new_location = table->location;
    }
    for (size_t at = 0; at < current.count; at++) {
        if (!partitions_find(restorer->past, current.items[at].name)) {
            list_push(arena, &edit->removed, current.items[at]);
        }
    }
    for (size_t at = 0; at < restorer->past.count; at++) {
        Partition then = restorer->past.items[at];
        const Partition *now = partitions_find(current, then.name);
        if (!now || edit->replacement || !is_same_partition(arena, table, *now, old, then)) {
            list_push(arena, &edit->put, then);
            changes_entries |= now != NULL;
        }
    }
    if (changes_entries && !catalog_capabilities(edit->catalog).has_transactions) {
        return refuse(restorer,
                      "it has another schema, SerDe or location of a partition, which a Hive Metastore cannot change "
                      "in one step with the files. Use INSERT OVERWRITE with VERSION AS OF",
                      err);
    }
    return entry_forget_statistics(edit->catalog, arena, table, current, err);
}

static bool check_path(Restorer *restorer, Error *err) {
    for (size_t at = 0; at < restorer->version->records.count; at++) {
        if (restorer->version->records.items[at]->entry.definition.data) {
            return refuse(restorer, "a table on this path has since changed in the catalog. Restore it by its name",
                          err);
        }
    }
    return true;
}

/* ---- The commit. ---- */

/* Listing the version makes sure, under the lock, that all of it is there and unchanged. */
static bool plan(Restorer *restorer, const TableContext *context, const Source *past, Error *err) {
    const Table *table = restorer->edit.table;
    Str name = source_table_name(restorer->arena, past);
    ListRequest request = {.context = context, .arena = restorer->arena, .source = past, .is_under_lock = true};
    if (table && !entry_check_layout(restorer->edit.catalog, restorer->arena, table, err)) {
        return false;
    }
    restorer->version = past_version_open(restorer->protocol, past->past, name, false, err);
    if (!restorer->version || !source_list(&request, err)) {
        return false;
    }
    if (!str_equal(restorer->protocol->location, restorer->protocol->root)) {
        return refuse(restorer, "it is a part of a table, and only a whole one can be restored", err);
    }
    return (table ? plan_entry : check_path)(restorer, err) && compare_trees(restorer, err) &&
           plan_departures(restorer, err) && plan_returns(restorer, err);
}

static bool commit(Restorer *restorer, Error *err) {
    NewVersion *version = journal_version(restorer->journal);
    CatalogEdit *edit = &restorer->edit;
    Str number = arena_format(restorer->arena, "%" PRId64, restorer->version->number);
    version->is_version_anyway = true;
    version->entry.parameters = options_with(restorer->arena, (Options){0}, STR("version"), number);
    restorer->protocol->operation = "RESTORE";
    CatalogEdits edits = {.items = edit, .count = edit->replacement || edit->put.count || edit->removed.count};
    return protocols_commit(restorer->arena, (CommitProtocols){.items = &restorer->protocol, .count = 1}, edits, err);
}

bool hive_restore(const TableContext *context, const Source *past, const Table *table, Error *err) {
    Restorer restorer = {.arena = arena_child(context->arena), .edit = {.table = table, .is_write = true}};
    restorer.edit.catalog = catalog_registry_get(context->catalogs, past->catalog, err);
    restorer.protocol = restorer.edit.catalog ? past_version_find_protocol(restorer.arena, past->location, err) : NULL;
    bool ok = restorer.protocol && local_protocol_lock_for_restore(restorer.protocol, err);
    if (ok) {
        restorer.journal = local_protocol_journal(restorer.protocol);
        ok = plan(&restorer, context, past, err) && cancel_check(context->cancel, err) && commit(&restorer, err);
    }
    arena_free(restorer.arena);
    return ok;
}
