/* new_version.c: gathering what a commit changes, and writing that down. */
#include "table/hive/history/new_version.h"

#include "catalog/definition_json.h"
#include "io/file_scope.h"
#include "table/hive/history/disguise.h"
#include "table/hive/local/protocol.h"

static VersionFate fate_of_replaced(const NewVersion *version) {
    const Retention *retention = &version->retention;
    if (version->purges) {
        return FATE_PURGED;
    }
    if (retention->versions <= 0 || retention->microseconds <= 0) {
        return FATE_TURNED_OFF;
    }
    return version->has_no_hiding_place ? FATE_NO_HIDING_PLACE : FATE_KEPT;
}

/* ---- The catalog. ---- */

/* Empty unless it is on a disk. */
static Str real_location(Arena *arena, const Table *table) {
    Str real;
    bool is_local = table && table->location.data && path_has(table->location, FILES_ARE_LOCAL);
    return is_local && path_real(arena, table->location, &real, &(Error){0}) ? real : STR("");
}

static bool is_at(const CommitProtocol *protocol, Str location) {
    return str_equal(location, protocol->root) || str_equal(location, protocol->location);
}

/* A store with transactions is a local file, which finds one partition without reading the others. */
static bool query_partitions(Arena *arena, const CatalogEdit *edit, PartitionList wanted, PartitionList *found,
                             Error *err) {
    enum { FEW_PARTITIONS = 32 };
    if (wanted.count > FEW_PARTITIONS || !catalog_capabilities(edit->catalog).has_transactions) {
        PartitionQuery query = {.prefix = wanted.count == 1 ? wanted.items[0].name : STR(""), .among = &wanted};
        return catalog_query_partitions(edit->catalog, arena, edit->table, &query, found, err);
    }
    for (size_t at = 0; at < wanted.count; at++) {
        PartitionList one = {0};
        if (!catalog_list_partitions(edit->catalog, arena, edit->table, wanted.items[at].name, &one, err)) {
            return false;
        }
        list_append(arena, found, one);
    }
    return true;
}

static bool note_old_partitions(Arena *arena, const CatalogEdit *edit, EntryChange *change, Error *err) {
    PartitionList changed = {0}, found = {0};
    list_append(arena, &changed, edit->put);
    for (size_t at = 0; at < edit->removed.count; at++) {
        if (!names_contain(change->put, edit->removed.items[at].name)) {
            list_push(arena, &changed, edit->removed.items[at]);
        }
    }
    partitions_sort(changed);
    if (changed.count && !query_partitions(arena, edit, changed, &found, err)) {
        return false;
    }
    for (size_t at = 0; at < found.count; at++) {
        bool is_repeat = at > 0 && str_equal(found.items[at].name, found.items[at - 1].name);
        if (!is_repeat && partitions_find(changed, found.items[at].name)) {
            list_push(arena, &change->old_entries, found.items[at]);
        }
    }
    return true;
}

static bool note_edit(const CommitProtocol *protocol, NewVersion *version, const CatalogEdit *edit, Error *err) {
    Arena *arena = protocol->arena;
    EntryChange *change = &version->record.entry;
    const Table *table = edit->table, *old = edit->adds_table ? NULL : table;
    if (edit->replaces_table && !catalog_find_table(edit->catalog, arena, table->database, table->name, &old, err)) {
        return false;
    }
    old = is_at(protocol, real_location(arena, old)) ? old : NULL;
    change->name = arena_lower(arena, arena_format(arena, "%s.%s", table->database.data, table->name.data));
    change->creates = edit->adds_table;
    version->is_new_table = !old && table->kind == TABLE_MANAGED;
    if (!old || edit->removes_table || edit->new_name.data || fate_of_replaced(version) != FATE_KEPT) {
        return true;
    }
    change->id = old->id;
    change->created = old->created;
    change->definition = definition_to_json(arena, old);
    for (size_t at = 0; at < edit->put.count; at++) {
        list_push(arena, &change->put, edit->put.items[at].name);
    }
    names_sort(change->put);
    if (edit->adds_table) {
        return !old->partition_schema->fields.count ||
               catalog_list_partitions(edit->catalog, arena, old, STR(""), &change->old_entries, err);
    }
    return note_old_partitions(arena, edit, change, err);
}

/* A transaction can drop a table and make another, or change two on one folder. That is recorded as a new table with
 * no predecessor, before which only the path can be read. */
static CatalogEdit choose_edit(const CommitProtocol *protocol, CatalogEdits edits, const Str *locations) {
    CatalogEdit chosen = {0};
    for (size_t at = 0; at < edits.count; at++) {
        const CatalogEdit *edit = &edits.items[at];
        if (is_at(protocol, locations[at])) {
            chosen = chosen.table ? (CatalogEdit){.table = edit->table, .adds_table = true} : *edit;
        }
    }
    return chosen;
}

static void describe_entry(const CommitProtocol *protocol, NewVersion *version) {
    HistoryEntry *entry = &version->entry;
    version->purges = protocol->purges;
    version->retention = protocol->retention ? *protocol->retention : file_scope()->retention;
    entry->operation = str_from(protocol->operation ? protocol->operation : "WRITE");
    if (protocol->write_mode) {
        entry->parameters =
            options_with(protocol->arena, entry->parameters, STR("mode"), str_from(protocol->write_mode));
    }
    if (version->new_file_count) {
        Str count = arena_format(protocol->arena, "%zu", version->new_file_count);
        entry->metrics = options_with(protocol->arena, entry->metrics, STR("numFiles"), count);
    }
}

bool new_versions_describe(Arena *scratch, CommitProtocols protocols, CatalogEdits edits, Error *err) {
    Str *locations = ARENA_ARRAY(scratch, Str, edits.count);
    for (size_t at = 0; at < edits.count; at++) {
        locations[at] = real_location(scratch, edits.items[at].table);
    }
    for (size_t at = 0; at < protocols.count; at++) {
        CommitProtocol *protocol = protocols.items[at];
        Journal *journal = local_protocol_journal(protocol);
        if (!journal) {
            continue;
        }
        describe_entry(protocol, journal_version(journal));
        CatalogEdit edit = choose_edit(protocol, edits, locations);
        if (edit.table && !note_edit(protocol, journal_version(journal), &edit, err)) {
            return false;
        }
    }
    return true;
}

/* ---- Folders. ---- */

/* The control folder and its generations are never listed, and neither is what holds the table. */
static bool may_be_listed(const TableFolder *folder, Str path) {
    return path.size && !str_equal(path, folder->control) && !str_equal(path_above(path), folder->control) &&
           (path.size >= folder->root.size || !path_is_within(folder->root, path));
}

static StrList changed_folders(const NewVersion *version) {
    Arena *arena = version->folder->arena;
    StrList all = version->other_folders, listed = {0};
    for (size_t at = 0; at < version->record.moves.count; at++) {
        Move move = version->record.moves.items[at];
        list_push(arena, &all, path_above(move.to));
        if (move.from.data) {
            list_push(arena, &all, path_above(move.from));
        }
    }
    paths_sort_distinct(&all);
    for (size_t at = 0; at < all.count; at++) {
        if (may_be_listed(version->folder, all.items[at])) {
            list_push(arena, &listed, arena_str(arena, all.items[at]));
        }
    }
    return listed;
}

static bool note_times_before(NewVersion *version, Steps *steps, Error *err) {
    Arena *arena = version->folder->arena;
    StrList folders = changed_folders(version);
    for (size_t at = 0; at < folders.count; at++) {
        FileStatus status;
        if (!path_status(folders.items[at].data, &status, err)) {
            return false;
        }
        if (status.is_folder) {
            list_push(arena, &version->record.folders,
                      (FolderTimes){.path = folders.items[at], .before = status.modified});
            list_push(arena, steps, intent_time_step(arena, folders.items[at], status.modified));
        }
    }
    return true;
}

static bool note_times_after(NewVersion *version, Error *err) {
    Arena *arena = version->folder->arena;
    ChangeRecord *record = &version->record;
    MoveIndex index = move_index_new(arena, record->moves);
    for (size_t at = 0; at < record->folders.count; at++) {
        Str place = move_index_follow(arena, &index, record->folders.items[at].path);
        FileStatus status = {0};
        if (place.data && !path_status(place.data, &status, err)) {
            return false;
        }
        record->folders.items[at].after = status.modified;
    }
    return true;
}

/* ---- The commit. ---- */

static void note_file_times(NewVersion *version) {
    Moves moves = version->record.moves;
    for (Move *move = moves.items; move < moves.items + moves.count; move++) {
        move->changed = move->from.data ? change_record_file_time(version->folder, move->from) : 0;
    }
}

bool new_version_begin(NewVersion *version, uint64_t generation, uint64_t next, Steps *steps, Error *err) {
    const TableFolder *folder = version->folder;
    VersionLog *log = &version->log;
    FileStatus root, control;
    if (!version->record.moves.count && !version->record.entry.name.data && !version->is_version_anyway) {
        return true;
    }
    if (!path_status(folder->root.data, &root, err) || !path_status(folder->control.data, &control, err)) {
        return false;
    }
    version->record.root_inode = root.inode;
    version->record.control_inode = control.inode;
    if (root.exists && !version->is_new_table &&
        !(version_log_read(folder, log, err) &&
          (log->versions.count || version_log_add_initial(folder, generation, log, err)))) {
        return false;
    }
    VersionFate fate = fate_of_replaced(version);
    version->generation = generation;
    version->keeps_replaced = log->versions.count && fate == FATE_KEPT;
    version->entry.time = (int64_t)next;
    version_log_add(folder, log, version->entry, generation, fate, &version->retention);

    if (version->keeps_replaced) {
        note_file_times(version);
    }

    /* Steps are undone last first, so the times are given back once all else has been. */
    Steps all = {0};
    if ((version->keeps_replaced && !disguise_kept_files(version, steps, err)) ||
        !note_times_before(version, &all, err)) {
        return false;
    }
    list_append(folder->arena, &all, *steps);
    list_push(folder->arena, &all, (Step){.kind = STEP_LOG, .to = log->path});
    *steps = all;
    return true;
}

bool new_version_finish(NewVersion *version, Error *err) {
    const TableFolder *folder = version->folder;
    FileStatus root, intent;
    if (!version->log.path.data) {
        return true;
    }
    if (!path_status(folder->root.data, &root, err) || !path_status(intent_path(folder).data, &intent, err)) {
        return false;
    }
    if (!root.exists) { /* the table has been dropped or renamed, and its history ends */
        return true;
    }
    version->record.start = intent.modified;
    return (!version->keeps_replaced || (note_times_after(version, err) &&
                                         change_record_write(folder, version->generation, &version->record, err))) &&
           version_log_write(folder, &version->log, err);
}
