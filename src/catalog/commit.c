/* commit.c: from staged files to the renames and catalog rows of each mode of writing. */
#include "catalog/commit.h"

#include "base/uuid.h"

#include "catalog/journal.h"
#include "catalog/listing.h"
#include "catalog/partition_path.h"
#include "catalog/store.h"

#include <sys/file.h>
#include <unistd.h>

#define SUCCESS_MARK "_SUCCESS"

struct Commit {
    Arena *arena;
    CommitRequest request;
    size_t depth; /* of partition folders */
    TableFolder *folder;
    Str staging;
    int staging_lock;

    Journal *journal;
    PartitionList written; /* sorted */
    PartitionList listed;  /* the catalog's under the static prefix, sorted */
    PartitionList added;
    PartitionList removed;
};

static void release_staging(void *resource) {
    Commit *commit = resource;
    Error ignored;
    if (commit->staging_lock < 0) {
        return;
    }
    close(commit->staging_lock);
    commit->staging_lock = -1;
    table_folder_unlock(commit->folder);
    TableFolder folder = *commit->folder;
    folder.arena = arena_create(arena_budget(commit->arena), &ignored);
    if (folder.arena) {
        table_folder_tidy(&folder);
    }
    arena_free(folder.arena);
}

static bool check_creatable(const Commit *commit, Error *err) {
    const CommitRequest *request = &commit->request;
    const Table *table = request->table;
    return request->mode != COMMIT_CREATE ||
           ((!table || entry_check_free(request->catalog, commit->arena, table->database, table->name, err)) &&
            location_check_unused(commit->arena, commit->folder->location, table, err));
}

/* The staging folder is locked before the table is unlocked, so nobody takes it for a dead writer's. */
static bool create_staging(Commit *commit, Error *err) {
    Str id;
    if (!uuid_random(commit->arena, &id, err)) {
        return false;
    }
    Str holder = arena_format(commit->arena, "%s/" STAGING_PREFIX "%s", commit->folder->control.data, id.data);
    commit->staging = path_join(commit->arena, holder, STR("rows"));
    if (!folder_create(commit->staging.data, err)) {
        return false;
    }
    commit->staging_lock = folder_flock(holder.data, LOCK_SH);
    arena_defer(commit->arena, release_staging, commit);
    return commit->staging_lock >= 0 || error_from_errno(err, "lock", holder.data);
}

Commit *commit_begin(Arena *arena, const CommitRequest *request, Error *err) {
    const Table *table = request->table;
    Commit *commit = ARENA_NEW(arena, Commit);
    *commit =
        (Commit){arena, *request, table ? table->partition_schema->fields.count : request->partition_column_count};
    commit->folder = table_folder_find(arena, table ? table->location : request->location, err);
    bool ok = commit->folder && journal_lock(commit->folder, true, err) && create_staging(commit, err) &&
              check_creatable(commit, err);
    if (commit->folder) {
        table_folder_unlock(commit->folder);
    }
    return ok ? commit : NULL;
}

Str commit_staging(const Commit *commit) { return commit->staging; }

/* ---- What was staged. ---- */

static Str under(const Commit *commit, Str folder, Str name) {
    return name.size ? path_join(commit->arena, folder, name) : folder;
}

static bool find_written(Commit *commit, Str name, size_t depth, StrList *folders, Error *err) {
    Str path = under(commit, commit->staging, name);
    list_push(commit->arena, folders, path);
    if (depth == commit->depth) {
        list_push(commit->arena, &commit->written, (Partition){name});
        return true;
    }
    FolderEntries entries;
    bool ok = folder_list(commit->arena, path.data, &entries, err);
    for (size_t at = 0; ok && at < entries.count; at++) {
        ok = !entries.items[at].status.is_folder ||
             find_written(commit, path_join(commit->arena, name, entries.items[at].name), depth + 1, folders, err);
    }
    return ok;
}

static bool names_whole_partition(const Commit *commit) {
    return partition_path_split(commit->arena, commit->request.static_prefix).count == 2 * commit->depth;
}

static bool seal_staging(Commit *commit, Error *err) {
    if (names_whole_partition(commit) &&
        !folder_create(under(commit, commit->staging, commit->request.static_prefix).data, err)) {
        return false;
    }
    for (size_t at = 0; at < commit->request.rewritten.count; at++) {
        if (!folder_create(under(commit, commit->staging, commit->request.rewritten.items[at].name).data, err)) {
            return false;
        }
    }
    if (commit->request.marks_success) {
        File *mark = file_create(under(commit, commit->staging, STR(SUCCESS_MARK)).data, err);
        file_close(mark);
        if (!mark) {
            return false;
        }
    }
    StrList folders = {0};
    if (!find_written(commit, STR(""), 0, &folders, err)) {
        return false;
    }
    partitions_sort(commit->written);
    return folders_sync(folders, err);
}

/* ---- Planning the renames. ---- */

static bool target_of(const Commit *commit, Str name, Str *target, Error *err) {
    const Partition *listed = partitions_find(commit->listed, name);
    *target = under(commit, commit->folder->location, name);
    return !listed || !listed->location.data || path_real(commit->arena, listed->location, target, err);
}

/* Moves in the files of `staged`. One whose name is taken gets another, as in Hive. */
static bool move_files(const Commit *commit, Str staged, Str target, Error *err) {
    FolderEntries entries;
    bool ok =
        folder_list(commit->arena, staged.data, &entries, err) && journal_make_folder(commit->journal, target, err);
    for (size_t at = 0; ok && at < entries.count; at++) {
        Str name = entries.items[at].name, to = under(commit, target, name);
        FileStatus taken;
        ok = path_status(to.data, &taken, err);
        for (unsigned copy = 1; ok && taken.exists && !str_is(name, SUCCESS_MARK); copy++) {
            size_t dot = MIN(str_find(name, STR(".")), name.size);
            to = under(commit, target,
                       arena_format(commit->arena, "%.*s_copy_%u%s", (int)dot, name.data, copy, name.data + dot));
            ok = path_status(to.data, &taken, err);
        }
        ok = ok && (taken.exists || entries.items[at].status.is_folder ||
                    journal_move(commit->journal, under(commit, staged, name), to, err));
    }
    return ok;
}

static bool appends_to(const Commit *commit, Str partition) {
    return commit->request.mode == COMMIT_APPEND ||
           (commit->request.mode == COMMIT_REWRITE && !partitions_find(commit->request.rewritten, partition));
}

static bool plan_each_partition(const Commit *commit, Error *err) {
    bool ok = true;
    for (size_t at = 0; ok && at < commit->written.count; at++) {
        Str name = commit->written.items[at].name, staged = under(commit, commit->staging, name), target;
        FileStatus status;
        ok = target_of(commit, name, &target, err) && path_status(target.data, &status, err) &&
             (appends_to(commit, name) && status.exists ? move_files(commit, staged, target, err)
                                                        : journal_replace(commit->journal, staged, target, err));
    }
    return ok;
}

/* Everything under the static prefix goes, and the partitions that were written come back in their usual places. */
static bool plan_whole_prefix(Commit *commit, Error *err) {
    Str prefix = commit->request.static_prefix;
    Str staged = under(commit, commit->staging, prefix), target = under(commit, commit->folder->location, prefix);
    commit->removed = commit->listed;
    for (size_t at = 0; at < commit->listed.count; at++) {
        Str place;
        if (!target_of(commit, commit->listed.items[at].name, &place, err) ||
            (!path_is_within(place, target) && !journal_empty(commit->journal, place, err))) {
            return false;
        }
    }
    return prefix.size && !commit->written.count ? journal_retire(commit->journal, target, err)
                                                 : journal_replace(commit->journal, staged, target, err);
}

/* A metastore cannot give a partition another location in the same step as the files move. */
static bool must_keep_places(const Commit *commit) {
    for (size_t at = 0; at < commit->listed.count && commit->request.catalog->store->kind->is_remote; at++) {
        if (commit->listed.items[at].location.data && partitions_find(commit->written, commit->listed.items[at].name)) {
            return true;
        }
    }
    return false;
}

static bool plan_unwritten_partitions(Commit *commit, Error *err) {
    bool ok = true;
    for (size_t at = 0; ok && at < commit->listed.count; at++) {
        Partition partition = commit->listed.items[at];
        Str place;
        if (!partitions_find(commit->written, partition.name)) {
            list_push(commit->arena, &commit->removed, partition);
            ok = target_of(commit, partition.name, &place, err) &&
                 (path_is_within(place, commit->folder->location) ? journal_retire : journal_empty)(commit->journal,
                                                                                                    place, err);
        }
    }
    return ok;
}

static bool plan_commit(Commit *commit, Error *err) {
    const CommitRequest *request = &commit->request;
    uint64_t generation;
    if (!check_creatable(commit, err) || !table_folder_generation(commit->folder, &generation, err)) {
        return false;
    }
    if (request->expected_generation && *request->expected_generation != generation) {
        return error_set(err, ERR_CONCURRENT_WRITE, param_str("path", commit->folder->location));
    }
    bool replaces_all =
        (request->mode == COMMIT_OVERWRITE || request->mode == COMMIT_CREATE) && !names_whole_partition(commit);
    PartitionQuery query = {request->static_prefix, replaces_all ? NULL : &commit->written, .for_rows = true};
    if (request->table && !request->creates_table &&
        (!entry_check_current(request->catalog, commit->arena, request->table, err) ||
         !catalog_query_partitions(request->catalog, commit->arena, request->table, &query, &commit->listed, err))) {
        return false;
    }
    if (request->table && !request->creates_table &&
        !entry_forget_statistics(request->catalog, commit->arena, request->table, commit->listed, err)) {
        return false;
    }
    bool whole = replaces_all && !must_keep_places(commit);
    if (replaces_all && !whole && !plan_unwritten_partitions(commit, err)) {
        return false;
    }
    for (size_t at = 0; request->table && commit->depth && at < commit->written.count; at++) {
        if (whole || !partitions_find(commit->listed, commit->written.items[at].name)) {
            list_push(commit->arena, &commit->added, commit->written.items[at]);
        }
    }
    bool root_is_placed = whole ? !request->static_prefix.size : commit->depth == 0;
    return (whole ? plan_whole_prefix(commit, err) : plan_each_partition(commit, err)) &&
           (root_is_placed || move_files(commit, commit->staging, commit->folder->location, err));
}

bool commit_finish(Commit *commit, Error *err) {
    const CommitRequest *request = &commit->request;
    commit->journal = seal_staging(commit, err) ? journal_begin(commit->folder, err) : NULL;
    bool ok = commit->journal && plan_commit(commit, err);
    CatalogEdit edit = {
        request->catalog,           request->table,
        request->creates_table,     .replaces_table = request->creates_table && request->mode == COMMIT_OVERWRITE,
        .removes_in_passing = true, .removed = commit->removed,
        .put = commit->added};
    bool changes_catalog = edit.adds_table || edit.put.count || edit.removed.count;
    ok = ok && journal_commit(commit->journal, changes_catalog ? &edit : NULL, err);
    release_staging(commit);
    return ok;
}
