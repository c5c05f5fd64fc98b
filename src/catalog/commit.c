/* commit.c: from staged files to the steps and catalog rows of each mode of writing. */
#include "catalog/commit.h"

#include "catalog/listing.h"
#include "catalog/partition_path.h"
#include "catalog/site.h"
#include "catalog/store.h"

#define SUCCESS_MARK "_SUCCESS"

struct Commit {
    Arena *arena;
    CommitRequest request;
    size_t depth; /* of partition folders */
    Site *site;
    Str staging;
    PartitionList written; /* sorted */
    PartitionList listed;  /* the catalog's under the static prefix, sorted */
    PartitionList added;
    PartitionList removed;
};

static bool check_creatable(Site *site, void *context, Error *err) {
    const CommitRequest *request = context;
    const Table *table = request->table;
    return (!table || entry_check_free(request->catalog, site->arena, table->database, table->name, err)) &&
           site_check_unused(site, site->location, table, err);
}

Commit *commit_begin(Arena *arena, const CommitRequest *request, Error *err) {
    const Table *table = request->table;
    Commit *commit = ARENA_NEW(arena, Commit);
    *commit =
        (Commit){arena, *request, table ? table->partition_schema->fields.count : request->partition_column_count};
    commit->site = site_find(arena, table ? table->location : request->location, err);
    bool ok =
        commit->site &&
        (request->mode != COMMIT_CREATE || site_read(commit->site, false, check_creatable, &commit->request, err)) &&
        site_stage(commit->site, &commit->staging, err);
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
    bool ok = file_view_list(commit->site->view, path, &entries, err);
    for (size_t at = 0; ok && at < entries.count; at++) {
        ok = !entries.items[at].status.is_folder || !partition_path_is_step(entries.items[at].name) ||
             find_written(commit, path_join(commit->arena, name, entries.items[at].name), depth + 1, folders, err);
    }
    return ok;
}

static bool names_whole_partition(const Commit *commit) {
    return partition_path_split(commit->arena, commit->request.static_prefix).count == 2 * commit->depth;
}

static bool stage_success_mark(const Commit *commit, Error *err) {
    File *mark = file_create(under(commit, commit->staging, STR(SUCCESS_MARK)).data, err);
    bool ok = mark && file_sync_later(mark, err);
    file_close(mark);
    return ok;
}

/* Partitions that the request names count as written even with no rows. An object store shows no empty folder. */
static bool seal_staging(Commit *commit, Error *err) {
    PartitionList named = commit->request.rewritten;
    StrList folders = {0};
    if (names_whole_partition(commit)) {
        list_push(commit->arena, &named, (Partition){commit->request.static_prefix});
    }
    for (size_t at = 0; at < named.count; at++) {
        if (!folder_create(under(commit, commit->staging, named.items[at].name).data, err)) {
            return false;
        }
    }
    if ((commit->request.marks_success && !stage_success_mark(commit, err)) ||
        !find_written(commit, STR(""), 0, &folders, err)) {
        return false;
    }
    partitions_sort(commit->written);
    PartitionList found = commit->written;
    for (size_t at = 0; commit->depth && at < named.count; at++) {
        if (!partitions_find(found, named.items[at].name)) {
            list_push(commit->arena, &commit->written, (Partition){named.items[at].name});
        }
    }
    partitions_sort(commit->written);
    return site_seal(commit->site, folders, err);
}

/* ---- Planning the steps. ---- */

static bool target_of(const Commit *commit, Str name, Str *target, Error *err) {
    const Partition *listed = partitions_find(commit->listed, name);
    *target = under(commit, commit->site->location, name);
    return !listed || !listed->location.data || path_real(commit->arena, listed->location, target, err);
}

/* Moves in the files of `staged`. One whose name is taken gets another, as in Hive. */
static bool move_files(const Commit *commit, Str staged, Str target, Error *err) {
    FolderEntries entries;
    bool ok = file_view_list(commit->site->view, staged, &entries, err) && site_make_folder(commit->site, target, err);
    for (size_t at = 0; ok && at < entries.count; at++) {
        Str name = entries.items[at].name, to = under(commit, target, name);
        FileStatus taken;
        ok = file_view_status(commit->site->view, to, &taken, err);
        for (unsigned copy = 1; ok && taken.exists && !str_is(name, SUCCESS_MARK); copy++) {
            to = path_of_copy(commit->arena, under(commit, target, name), copy);
            ok = file_view_status(commit->site->view, to, &taken, err);
        }
        ok = ok && (taken.exists || entries.items[at].status.is_folder ||
                    site_move(commit->site, under(commit, staged, name), to, err));
    }
    return ok;
}

static bool appends_to(const Commit *commit, Str partition) {
    return commit->request.mode == COMMIT_APPEND ||
           (commit->request.mode == COMMIT_REWRITE && !partitions_find(commit->request.rewritten, partition));
}

static bool prepare_targets(const Commit *commit, PartitionList partitions, Error *err) {
    Str *targets = ARENA_ARRAY(commit->arena, Str, partitions.count);
    for (size_t at = 0; at < partitions.count; at++) {
        if (!target_of(commit, partitions.items[at].name, &targets[at], err)) {
            return false;
        }
    }
    return file_view_prepare(commit->site->view, (StrList){targets, partitions.count}, err);
}

static bool plan_each_partition(const Commit *commit, Error *err) {
    bool ok = prepare_targets(commit, commit->written, err);
    for (size_t at = 0; ok && at < commit->written.count; at++) {
        Str name = commit->written.items[at].name, staged = under(commit, commit->staging, name), target;
        FileStatus status;
        ok = target_of(commit, name, &target, err) && file_view_status(commit->site->view, target, &status, err) &&
             (appends_to(commit, name) && status.exists ? move_files(commit, staged, target, err)
                                                        : site_replace(commit->site, staged, target, err));
    }
    return ok;
}

/* Everything under the static prefix goes, and the partitions that were written come back in their usual places. */
static bool plan_whole_prefix(Commit *commit, Error *err) {
    Str prefix = commit->request.static_prefix;
    Str staged = under(commit, commit->staging, prefix), target = under(commit, commit->site->location, prefix);
    commit->removed = commit->listed;
    for (size_t at = 0; at < commit->listed.count; at++) {
        Str place;
        if (!target_of(commit, commit->listed.items[at].name, &place, err) ||
            (!path_is_within(place, target) && !site_empty(commit->site, place, err))) {
            return false;
        }
    }
    return prefix.size && !commit->written.count ? site_retire(commit->site, target, err)
                                                 : site_replace(commit->site, staged, target, err);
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
    bool ok = prepare_targets(commit, commit->listed, err);
    for (size_t at = 0; ok && at < commit->listed.count; at++) {
        Partition partition = commit->listed.items[at];
        Str place;
        if (!partitions_find(commit->written, partition.name)) {
            list_push(commit->arena, &commit->removed, partition);
            ok = target_of(commit, partition.name, &place, err) &&
                 (path_is_within(place, commit->site->location) ? site_retire : site_empty)(commit->site, place, err);
        }
    }
    return ok;
}

static bool plan_commit(Commit *commit, Error *err) {
    const CommitRequest *request = &commit->request;
    if (request->mode == COMMIT_CREATE && !check_creatable(commit->site, &commit->request, err)) {
        return false;
    }
    if (request->expected_generation && *request->expected_generation != commit->site->generation) {
        return error_set(err, ERR_CONCURRENT_WRITE, param_str("path", commit->site->location));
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
           (root_is_placed || move_files(commit, commit->staging, commit->site->location, err));
}

bool commit_finish(Commit *commit, Error *err) {
    const CommitRequest *request = &commit->request;
    bool ok = seal_staging(commit, err) && site_lock(commit->site, err) && plan_commit(commit, err);
    CatalogEdit edit = {
        request->catalog,       request->table,
        request->creates_table, .replaces_table = request->creates_table && request->mode == COMMIT_OVERWRITE,
        .is_write = true,       .removed = commit->removed,
        .put = commit->added};
    bool changes_catalog = edit.adds_table || edit.put.count || edit.removed.count;
    ok = ok && site_commit(commit->site, changes_catalog ? &edit : NULL, err);
    site_release(commit->site);
    return ok;
}
