/* plan.c: which folders a write clears, replaces and adds to. */
#include "table/hive/commit/planner.h"

#include "table/hive/paths.h"
#include "table/hive/removal.h"

/* ---- Places. ---- */

bool planner_target_of(const CommitPlanner *planner, Str name, Str *target, Error *err) {
    const Partition *listed = partitions_find(planner->listed, name);
    *target = commit_path(planner->commit, planner->commit->location, name);
    return !listed || !listed->location.data || path_real(planner->arena, listed->location, target, err);
}

static bool prepare_targets(const CommitPlanner *planner, PartitionList partitions, Error *err) {
    Str *targets = ARENA_ARRAY(planner->arena, Str, partitions.count);
    for (size_t at = 0; at < partitions.count; at++) {
        if (!planner_target_of(planner, partitions.items[at].name, &targets[at], err)) {
            return false;
        }
    }
    return file_view_prepare(planner->protocol->view, (StrList){.items = targets, .count = partitions.count}, err);
}

bool planner_check_removal(const CommitPlanner *planner, Str partition, Str folder, Error *err) {
    Removal removal = {.kind = REMOVAL_OF_ROWS,
                       .catalog = planner->commit->catalog,
                       .table = planner->commit->table,
                       .partition = partition,
                       .folder = folder};
    return removal_check(planner->arena, planner->protocol->view, &removal, err);
}

/* ---- Prefixes and partitions. ---- */

/* A metastore cannot give a partition another location in the same step as the files move. */
static bool must_keep_places(const CommitPlanner *planner, Str prefix) {
    if (catalog_capabilities(planner->commit->catalog).has_transactions) {
        return false;
    }
    for (size_t at = 0; at < planner->listed.count; at++) {
        Partition partition = planner->listed.items[at];
        if (partition.location.data && partition_has_prefix(partition.name, prefix) &&
            planner_writes(planner, partition.name)) {
            return true;
        }
    }
    return false;
}

/* The written partitions will then be replaced where they are. */
static bool clear_each_partition(CommitPlanner *planner, Str prefix, Error *err) {
    Commit *commit = planner->commit;
    for (size_t at = 0; at < commit->partitions.count; at++) {
        commit->partitions.items[at].is_replaced |= partition_has_prefix(commit->partitions.items[at].name, prefix);
    }
    bool ok = prepare_targets(planner, planner->listed, err);
    for (size_t at = 0; ok && at < planner->listed.count; at++) {
        Partition partition = planner->listed.items[at];
        Str place;
        if (partition_has_prefix(partition.name, prefix) && !planner_writes(planner, partition.name)) {
            list_push(planner->arena, &planner->edit.removed, partition);
            ok = planner_target_of(planner, partition.name, &place, err) &&
                 planner_check_removal(planner, prefix, place, err) &&
                 (path_is_within(place, commit->location) ? protocol_retire : protocol_empty)(planner->protocol, place,
                                                                                              err);
        }
    }
    return ok;
}

static StagedTree take_written(CommitPlanner *planner, Str prefix) {
    StagedTree tree = staged_tree_at(planner, prefix);
    for (size_t at = 0; at < planner->written.count; at++) {
        if (partition_has_prefix(planner->written.items[at].name, prefix)) {
            staged_tree_include(planner, &tree, &planner->commit->partitions.items[at]);
            planner->is_placed[at] = true;
        }
    }
    planner->root_is_placed |= !prefix.size;
    return tree;
}

/* Everything under the prefix goes, and the partitions that were written come back in their usual places. */
static bool clear_prefix(CommitPlanner *planner, Str prefix, Error *err) {
    Str target = commit_path(planner->commit, planner->commit->location, prefix);
    StrList emptied = {0};
    for (size_t at = 0; at < planner->listed.count; at++) {
        Partition partition = planner->listed.items[at];
        Str place;
        if (!partition_has_prefix(partition.name, prefix)) {
            continue;
        }
        list_push(planner->arena, &planner->edit.removed, partition);
        if (!planner_target_of(planner, partition.name, &place, err)) {
            return false;
        }
        if (!path_is_within(place, target)) {
            list_push(planner->arena, &emptied, place);
        }
    }
    paths_sort_distinct(&emptied);
    for (size_t at = 0; at < emptied.count; at++) {
        Str place = emptied.items[at];
        if (!planner_check_removal(planner, prefix, place, err) || !protocol_empty(planner->protocol, place, err)) {
            return false;
        }
    }
    StagedTree tree = take_written(planner, prefix);
    if (!planner_check_removal(planner, prefix, target, err)) {
        return false;
    }
    bool is_gone = prefix.size && !tree.files.count && !tree.empty_folders.count;
    return is_gone ? protocol_retire(planner->protocol, target, err) : staged_tree_replace(planner, &tree, target, err);
}

static bool clear(CommitPlanner *planner, Str prefix, Error *err) {
    if (kept_any_under(planner->commit, prefix)) {
        return kept_clear_around(planner, prefix, err);
    }
    return (must_keep_places(planner, prefix) ? clear_each_partition : clear_prefix)(planner, prefix, err);
}

static bool place_partition(CommitPlanner *planner, const StagedPartition *partition, Error *err) {
    StagedTree tree = staged_tree_at(planner, partition->name);
    Str target;
    staged_tree_include(planner, &tree, partition);
    planner->root_is_placed |= !partition->name.size;
    if (!planner_target_of(planner, partition->name, &target, err)) {
        return false;
    }
    if (!partition->is_replaced) {
        return staged_tree_add(planner, &tree, target, err);
    }
    return planner_check_removal(planner, partition->name, target, err) &&
           staged_tree_replace(planner, &tree, target, err);
}

static bool place_partitions(CommitPlanner *planner, Error *err) {
    PartitionList unplaced = {0};
    for (size_t at = 0; at < planner->written.count; at++) {
        if (!planner->is_placed[at]) {
            list_push(planner->arena, &unplaced, planner->written.items[at]);
        }
    }
    bool ok = prepare_targets(planner, unplaced, err);
    for (size_t at = 0; ok && at < planner->written.count; at++) {
        ok = planner->is_placed[at] || place_partition(planner, &planner->commit->partitions.items[at], err);
    }
    if (!ok || planner->root_is_placed) {
        return ok;
    }
    StagedTree mark = staged_tree_at(planner, STR(""));
    return staged_tree_move_files(planner, &mark, planner->commit->location, false, err);
}

static bool retire_rewritten(const CommitPlanner *planner, Error *err) {
    RewrittenFiles files = planner->commit->rewritten;
    StrList folders = {0};
    for (size_t at = 0; at < files.count; at++) {
        list_push(planner->arena, &folders, path_parent(planner->arena, files.items[at].path));
    }
    bool ok = file_view_prepare(planner->protocol->view, folders, err);
    for (size_t at = 0; ok && at < files.count; at++) {
        /* In an object store, a folder lasts only as long as it holds something. */
        ok = protocol_retire(planner->protocol, files.items[at].path, err) &&
             protocol_make_folder(planner->protocol, folders.items[at], err);
    }
    return ok;
}

/* ---- The whole plan. ---- */

bool commit_plan(Commit *commit, CatalogEdits *edits, Error *err) {
    ASSERT(commit->protocol->control.data); /* it is locked */
    if (commit->missing_file.data) {
        return error_set(err, ERR_STAGED_FILE_MISSING, param_str("path", commit->missing_file),
                         param_str("target", commit->location));
    }
    CommitPlanner planner = {.commit = commit, .arena = commit->arena, .protocol = commit->protocol};
    planner.is_placed = ARENA_ARRAY(commit->arena, bool, commit->partitions.count);
    for (size_t at = 0; at < commit->partitions.count; at++) {
        list_push(commit->arena, &planner.written, (Partition){.name = commit->partitions.items[at].name});
    }
    bool ok = entries_list(&planner, err);
    if (ok && commit->first_mode == COMMIT_CREATE) {
        StagedTree tree = take_written(&planner, STR(""));
        ok = commit_check_creatable(commit, err) && staged_tree_add(&planner, &tree, commit->location, err);
    }
    for (size_t at = 0; ok && at < commit->cleared.count; at++) {
        ok = clear(&planner, commit->cleared.items[at], err);
    }
    if (ok && !commit->depth && commit->kept.count) {
        ok = kept_clear_subfolders(&planner, err);
    }
    if (!ok || !retire_rewritten(&planner, err) || !place_partitions(&planner, err) || !entries_put(&planner, err)) {
        return false;
    }
    entries_add_edit(&planner, edits);
    return true;
}
