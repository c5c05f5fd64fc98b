/* ddl.c: creating, altering, renaming and dropping tables and partitions, together with their folders. */
#include "table/hive/provider.h"

#include "catalog/store.h"
#include "table/hive/foreign_tables.h"
#include "table/hive/listing/listing.h"
#include "table/hive/local/emptied.h"
#include "table/hive/local/protocol.h"
#include "table/hive/paths.h"
#include "table/hive/removal.h"
#include "table/pending/pending.h"
#include "table/read_set.h"

#include <unistd.h>

typedef struct Change {
    Arena *arena;
    CommitProtocol *protocol;
    CatalogEdit edit;
} Change;

/* As the table's history names it. */
static const char *operation_of(const CatalogEdit *edit) {
    if (edit->adds_table) {
        return "CREATE TABLE";
    }
    if (edit->replacement) {
        return "ALTER TABLE";
    }
    if (edit->renames_partition) {
        return "RENAME PARTITION";
    }
    if (edit->put.count) {
        return edit->removed.count ? "REPAIR TABLE" : "ADD OR ALTER PARTITION";
    }
    return edit->removed.count ? "DROP PARTITION" : "TRUNCATE";
}

static bool change_begin(Change *change, Arena *scratch, CatalogEdit edit, Error *err) {
    *change = (Change){.arena = arena_child(scratch), .edit = edit};
    if (!table_check_supported(edit.table, err)) {
        return false;
    }
    change->protocol = protocol_find(change->arena, edit.table->location, err);
    if (!change->protocol || !protocol_lock(change->protocol, err)) {
        return false;
    }
    change->protocol->operation = operation_of(&edit);
    change->protocol->purges = edit.removes_table;
    return edit.adds_table ? entry_check_free(edit.catalog, change->arena, edit.table->database, edit.table->name, err)
                           : entry_check_layout(edit.catalog, change->arena, edit.table, err);
}

/* A folder such as `year=2019` goes with its last partition. */
static bool plan_empty_parents(const Change *change, Error *err) {
    Journal *journal = local_protocol_journal(change->protocol);
    return !journal || change->edit.table->kind != TABLE_MANAGED ||
           emptied_parents_retire(change->arena, journal, change->protocol->location, change->edit.removed, err);
}

/* The same where it was the store that moved a partition's folder. The table's lock is held, so no write is about to
 * use it. */
static void remove_empty_parents(Arena *arena, const Table *table, PartitionList partitions) {
    for (size_t at = 0; table->kind == TABLE_MANAGED && at < partitions.count; at++) {
        Str folder = path_parent(arena, path_join(arena, table->location, partitions.items[at].name));
        while (path_has(folder, FILES_ARE_LOCAL) && folder.size > table->location.size && rmdir(folder.data) == 0) {
            folder = path_parent(arena, folder);
        }
    }
}

static bool change_end(Change *change, bool planned, Error *err) {
    CatalogEdits edits = {.items = &change->edit, .count = change->edit.catalog != NULL};
    bool ok = planned && plan_empty_parents(change, err) &&
              protocols_commit(change->arena, (CommitProtocols){.items = &change->protocol, .count = 1}, edits, err);
    if (ok && change->edit.catalog && catalog_capabilities(change->edit.catalog).moves_folders) {
        remove_empty_parents(change->arena, change->edit.table, change->edit.removed);
    }
    arena_free(change->arena);
    return ok;
}

static bool check_removal(const Change *change, RemovalKind kind, Str partition, Str folder, Error *err) {
    Removal removal = {.kind = kind,
                       .catalog = change->edit.catalog,
                       .table = change->edit.table,
                       .partition = partition,
                       .folder = folder};
    return removal_check(change->arena, change->protocol->view, &removal, err);
}

static bool check_table_removal(const Change *change, RemovalKind kind, Error *err) {
    return check_removal(change, kind, STR(""), change->protocol->location, err);
}

/* Before a drop deletes files. A managed table may have stored the property, whose author meant them to stay. */
static bool check_not_called_external(const Change *change, Error *err) {
    const Table *table = change->edit.table;
    for (size_t at = 0; !change->edit.catalog->is_lenient && at < table->properties.count; at++) {
        Option property = table->properties.items[at];
        if (str_is_fold(str_trim(property.key), "external") && str_is_fold(str_trim(property.value), "true")) {
            return error_set(err, ERR_MANAGED_TABLE_CALLED_EXTERNAL, param_id("table", table->name),
                             param_str("property", property.key));
        }
    }
    return true;
}

/* Before files are taken from some of the table's partitions. */
static bool check_is_plain(const Change *change, Error *err) {
    return change->edit.catalog->is_lenient ||
           foreign_check_root(change->arena, change->protocol->view, change->protocol->location, err);
}

/* For a store that moves the folder itself, and refuses to if even an empty one is in the way. */
static bool move_by_store(Arena *scratch, CatalogEdit edit, Str target, const Table *named, Error *err) {
    Change change;
    bool planned =
        change_begin(&change, scratch, edit, err) && path_real(scratch, target, &target, err) &&
        (edit.renames_partition ? check_is_plain(&change, err) : check_table_removal(&change, REMOVAL_OF_TABLE, err)) &&
        protocol_check_unused(change.protocol, target, named, err) && protocol_retire(change.protocol, target, err);
    change.edit.catalog = NULL;
    return change_end(&change, planned, err) && change_end(&change, change_begin(&change, scratch, edit, err), err);
}

/* ---- Tables. ---- */

/* The location may also be a file or a glob. */
static bool make_external_folder(Arena *scratch, Str location, Error *err) {
    FileStatus status;
    location = location_fixed_part(scratch, location);
    if (pending_now()) {
        pending_will_make_folder(pending_now(), location);
    }
    return path_status(location.data, &status, err) && (status.exists || folder_create(location.data, err));
}

/* Whether a commit can be made there, for no other purpose than its history. */
static const TableFolder *find_recordable(Arena *scratch, Str location) {
    FileStatus status;
    Error ignored;
    bool is_possible = path_has(location, FILES_ARE_LOCAL) && path_status(location.data, &status, &ignored) &&
                       status.is_folder && location_may_be_writable(scratch, location);
    const TableFolder *folder = is_possible ? table_folder_find(scratch, location, &ignored) : NULL;
    return folder && folder->control.data && access(folder->control.data, W_OK) == 0 ? folder : NULL;
}

/* The catalog says nothing of its partitions in earlier versions of the folder, so the history must know where the
 * table begins. */
static bool starts_among_versions(Arena *scratch, const Table *table) {
    return table->partition_schema && table->partition_schema->fields.count &&
           find_recordable(scratch, table->location);
}

bool hive_create(Arena *scratch, const CatalogEdit *edit, Error *err) {
    const Table *table = edit->table;
    Change change;
    if (table->kind == TABLE_EXTERNAL && starts_among_versions(scratch, table)) {
        return change_end(&change, change_begin(&change, scratch, *edit, err), err);
    }
    if (table->kind == TABLE_EXTERNAL) {
        return make_external_folder(scratch, table->location, err) && edit_apply(scratch, edit, err);
    }
    bool planned = change_begin(&change, scratch, *edit, err) &&
                   protocol_check_unused(change.protocol, table->location, table, err) &&
                   protocol_make_folder(change.protocol, change.protocol->location, err);
    return change_end(&change, planned, err);
}

/* A metastore cannot compare and change in one step, so the table's lock keeps other writers from between the two. */
static bool alter_under_lock(Arena *scratch, const CatalogEdit *edit, Error *err) {
    Arena *arena = arena_child(scratch);
    CommitProtocol *protocol = protocol_find(arena, edit->table->location, err);
    bool is_locked = protocol && protocol_lock(protocol, err);
    bool has_no_lock =
        !is_locked && (err->condition == ERR_OBJECT_STORE_DENIED || err->condition == ERR_NOT_IMPLEMENTED);
    bool ok = (is_locked || has_no_lock) && edit_apply(scratch, edit, err);
    arena_free(arena);
    return ok;
}

bool hive_alter(Arena *scratch, const CatalogEdit *edit, Error *err) {
    CatalogEdit whole = *edit;
    if (!edit_keep_partition_places(scratch, &whole, err)) {
        return false;
    }
    /* Earlier versions go on being read as they were. */
    if (str_equal(edit->table->location, edit->new_location) &&
        !table_has_same_layout(scratch, edit->table, edit->replacement) &&
        find_recordable(scratch, edit->table->location)) {
        Change change;
        return change_end(&change, change_begin(&change, scratch, whole, err), err);
    }
    bool needs_lock = !catalog_capabilities(edit->catalog).has_transactions &&
                      location_may_be_writable(scratch, edit->table->location);
    return needs_lock ? alter_under_lock(scratch, &whole, err) : edit_apply(scratch, &whole, err);
}

static bool plan_table_move(Change *change, Error *err) {
    CatalogEdit *edit = &change->edit;
    Table renamed = {.database = edit->table->database, .name = edit->new_name};
    Str real;
    if (!check_table_removal(change, REMOVAL_OF_TABLE, err) ||
        !path_real(change->arena, edit->new_location, &real, err) || !protocol_lock_too(change->protocol, real, err) ||
        !protocol_check_unused(change->protocol, edit->new_location, &renamed, err) ||
        !catalog_list_partitions(edit->catalog, change->arena, edit->table, STR(""), &edit->put, err)) {
        return false;
    }
    edit->put = partitions_moved_to(change->arena, edit->table, edit->put, edit->new_location);
    return protocol_retire(change->protocol, real, err) &&
           protocol_move_followed(change->protocol, change->protocol->location, real, err);
}

bool hive_rename(Arena *scratch, const CatalogEdit *edit, Error *err) {
    if (edit->table->kind != TABLE_MANAGED) {
        return edit_apply(scratch, edit, err);
    }
    Catalog *catalog = edit->catalog;
    CatalogEdit move = *edit;
    Table renamed = {.database = edit->table->database, .name = edit->new_name};
    if (!entry_check_free(catalog, scratch, renamed.database, renamed.name, err) ||
        !catalog_default_location(catalog, scratch, renamed.database, renamed.name, &move.new_location, err) ||
        !location_check_free(scratch, move.new_location, &renamed, err)) {
        return false;
    }
    if (catalog_capabilities(catalog).moves_folders) {
        return move_by_store(scratch, move, move.new_location, &renamed, err);
    }
    Change change;
    return change_end(&change, change_begin(&change, scratch, move, err) && plan_table_move(&change, err), err);
}

static bool check_drop(const Change *change, Error *err) {
    RemovalKind kind = change->edit.removes_database ? REMOVAL_OF_DATABASE : REMOVAL_OF_TABLE;
    return check_not_called_external(change, err) && check_table_removal(change, kind, err);
}

bool hive_drop(Arena *scratch, const CatalogEdit *edit, Error *err) {
    if (edit->table->kind != TABLE_MANAGED) {
        return edit_apply(scratch, edit, err);
    }
    Change change;
    bool planned = change_begin(&change, scratch, *edit, err) && check_drop(&change, err) &&
                   protocol_retire(change.protocol, change.protocol->location, err);
    return change_end(&change, planned, err);
}

bool hive_check_drop(Arena *scratch, const CatalogEdit *edit, Error *err) {
    if (edit->table->kind != TABLE_MANAGED) {
        return true;
    }
    Change change = {.arena = arena_child(scratch), .edit = *edit};
    change.protocol = protocol_find(change.arena, edit->table->location, err);
    bool ok = change.protocol && check_drop(&change, err);
    arena_free(change.arena);
    return ok;
}

/* ---- Partitions. ---- */

static bool real_place(const Change *change, Partition partition, Str *real, Error *err) {
    return path_real(change->arena, partition_location(change->arena, change->edit.table, partition), real, err);
}

static bool prepare_places(const Change *change, PartitionList partitions, Error *err) {
    StrList places = {0};
    for (size_t at = 0; at < partitions.count; at++) {
        list_push(change->arena, &places, partition_location(change->arena, change->edit.table, partitions.items[at]));
    }
    return file_view_prepare(change->protocol->view, places, err);
}

/* A write may have made one again since it was found missing. */
static bool check_still_missing(const Change *change, PartitionList partitions, Error *err) {
    bool ok = prepare_places(change, partitions, err);
    for (size_t at = 0; ok && at < partitions.count; at++) {
        Str place = partition_location(change->arena, change->edit.table, partitions.items[at]);
        FileStatus status;
        ok = file_view_status(change->protocol->view, place, &status, err) &&
             (!status.exists || edit_refuse_changed_table(change->edit.table, err));
    }
    return ok;
}

static bool plan_drop(const Change *change, Partition partition, Error *err) {
    Str place;
    return real_place(change, partition, &place, err) &&
           (!path_is_within(place, change->protocol->location) ||
            (check_not_called_external(change, err) &&
             check_removal(change, REMOVAL_OF_ROWS, partition.name, place, err) &&
             protocol_retire(change->protocol, place, err)));
}

/* Two partitions can have one folder. */
static bool plan_truncation(const Change *change, PartitionList partitions, Error *err) {
    StrList places = {0};
    for (size_t at = 0; at < partitions.count; at++) {
        Str place;
        if (!real_place(change, partitions.items[at], &place, err) ||
            !check_removal(change, REMOVAL_OF_ROWS, partitions.items[at].name, place, err)) {
            return false;
        }
        list_push(change->arena, &places, place);
    }
    paths_sort_distinct(&places);
    for (size_t at = 0; at < places.count; at++) {
        if (!protocol_empty(change->protocol, places.items[at], err)) {
            return false;
        }
    }
    return true;
}

static bool plan_partitions(const Change *change, PartitionChange wanted, Error *err) {
    change->protocol->purges = wanted.purges;
    PartitionList deleted = change->edit.table->kind == TABLE_MANAGED ? wanted.dropped : (PartitionList){0};
    bool ok = prepare_places(change, wanted.emptied, err) && prepare_places(change, deleted, err) &&
              (!(wanted.emptied.count || deleted.count) || check_is_plain(change, err)) &&
              check_still_missing(change, wanted.forgotten, err);
    for (size_t at = 0; ok && at < wanted.put.count; at++) {
        Str place;
        ok =
            real_place(change, wanted.put.items[at], &place, err) && protocol_make_folder(change->protocol, place, err);
    }
    for (size_t at = 0; ok && at < deleted.count; at++) {
        ok = plan_drop(change, deleted.items[at], err);
    }
    return ok && plan_truncation(change, wanted.emptied, err);
}

bool hive_change_partitions(Catalog *catalog, Arena *scratch, const Table *table, PartitionChange change, Error *err) {
    CatalogEdit edit = {.catalog = catalog, .table = table, .removed = change.forgotten, .put = change.put};
    list_append(scratch, &edit.removed, change.dropped);
    bool removes_files = change.emptied.count || (table->kind == TABLE_MANAGED && change.dropped.count);
    if (catalog->is_dry_run || (!removes_files && !location_may_be_writable(scratch, table->location))) {
        return edit_apply(scratch, &edit, err);
    }

    Change locked;
    bool ok =
        change_end(&locked,
                   change_begin(&locked, scratch, edit, err) && plan_partitions(&locked, change, err) &&
                       (!change.emptied.count || entry_forget_statistics(catalog, scratch, table, change.emptied, err)),
                   err);
    return ok || (!removes_files && err->condition == ERR_OBJECT_STORE_DENIED && edit_apply(scratch, &edit, err));
}

static bool plan_partition_move(const Change *change, Partition from, Partition to, Error *err) {
    Str source, target;
    FileStatus status;
    return check_is_plain(change, err) && real_place(change, from, &source, err) &&
           real_place(change, to, &target, err) &&
           protocol_check_unused(change->protocol, target, change->edit.table, err) &&
           file_view_status(change->protocol->view, source, &status, err) &&
           (!status.exists || (protocol_retire(change->protocol, target, err) &&
                               protocol_move_followed(change->protocol, source, target, err)));
}

bool hive_rename_partition(Arena *scratch, const CatalogEdit *edit, Error *err) {
    const Table *table = edit->table;
    Partition from = edit->removed.items[0], to = edit->put.items[0];
    if (catalog_capabilities(edit->catalog).moves_folders && table->kind == TABLE_MANAGED) {
        return move_by_store(scratch, *edit, path_join(scratch, table->location, to.name), table, err);
    }
    /* The partitions were chosen from the table as it is now, which a transaction's COMMIT must find again. */
    Change change;
    bool planned = change_begin(&change, scratch, *edit, err);
    if (planned) {
        read_set_note_version(NULL,
                              (TableVersion){.root = change.protocol->root, .number = change.protocol->generation});
    }
    planned = planned && (to.location.data || plan_partition_move(&change, from, to, err));
    return change_end(&change, planned, err);
}
