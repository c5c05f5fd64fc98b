/* plan.c: from what is staged for a target to the steps of its protocol, and the rows of its catalog. */
#include "table/hive/commit/planner.h"

#include "catalog/partition_storage.h"
#include "catalog/store.h"
#include "table/hive/foreign_tables.h"
#include "table/hive/listing/listing.h"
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

static bool check_is_plain(const CommitPlanner *planner, Str folder, Error *err) {
    FolderEntries entries;
    return planner->commit->catalog->is_lenient ||
           (file_view_subfolders(planner->protocol->view, folder, &entries, err) &&
            foreign_check_entries(planner->arena, planner->protocol->view, folder, entries, err));
}

/* ---- Moving files. ---- */

/* What is staged under one folder. */
typedef struct StagedTree {
    Str folder;
    StrList files;         /* paths */
    StrList empty_folders; /* paths */
} StagedTree;

static StagedTree tree_at(const CommitPlanner *planner, Str prefix) {
    const Commit *commit = planner->commit;
    StagedTree tree = {.folder = commit_path(commit, commit->staging, prefix)};
    if (!prefix.size && commit->marks_success) {
        list_push(planner->arena, &tree.files, path_join(planner->arena, tree.folder, STR(SUCCESS_MARK)));
    }
    return tree;
}

static void add_to_tree(const CommitPlanner *planner, StagedTree *tree, const StagedPartition *partition) {
    Str folder = commit_path(planner->commit, planner->commit->staging, partition->name);
    for (size_t at = 0; at < partition->files.count; at++) {
        list_push(planner->arena, &tree->files, path_join(planner->arena, folder, partition->files.items[at]));
    }
    if (!partition->files.count) {
        list_push(planner->arena, &tree->empty_folders, folder);
    }
}

static Str path_at_target(const CommitPlanner *planner, const StagedTree *tree, Str staged, Str target) {
    return arena_format(planner->arena, "%s%s", target.data, staged.data + tree->folder.size);
}

/* A file whose name is taken gets another, as in Hive. `*to` is absent for a mark that is there already. */
static bool find_free_name(const CommitPlanner *planner, Str *to, Error *err) {
    Str wanted = *to;
    FileStatus taken;
    bool ok = file_view_status(planner->protocol->view, wanted, &taken, err);
    if (ok && taken.exists && str_is(path_name(wanted), SUCCESS_MARK)) {
        *to = (Str){0};
        return true;
    }
    if (ok && taken.exists && planner->commit->replaces_namesakes) {
        return protocol_retire(planner->protocol, wanted, err);
    }
    for (unsigned copy = 1; ok && taken.exists; copy++) {
        *to = path_of_numbered_copy(planner->arena, wanted, copy);
        ok = file_view_status(planner->protocol->view, *to, &taken, err);
    }
    return ok;
}

static bool move_tree(const CommitPlanner *planner, const StagedTree *tree, Str target, bool is_emptied, Error *err) {
    bool ok = protocol_make_folder(planner->protocol, target, err);
    for (size_t at = 0; ok && at < tree->empty_folders.count; at++) {
        ok = protocol_make_folder(planner->protocol,
                                  path_at_target(planner, tree, tree->empty_folders.items[at], target), err);
    }
    for (size_t at = 0; ok && at < tree->files.count; at++) {
        Str from = tree->files.items[at], to = path_at_target(planner, tree, from, target);
        ok = (is_emptied || find_free_name(planner, &to, err)) &&
             (!to.data || protocol_move(planner->protocol, from, to, err));
    }
    return ok;
}

static bool replace_with_tree(const CommitPlanner *planner, const StagedTree *tree, Str target, Error *err) {
    if (protocol_can_replace(planner->protocol, tree->folder, target)) {
        return protocol_replace(planner->protocol, tree->folder, tree->files, target, err);
    }
    return protocol_empty(planner->protocol, target, err) && move_tree(planner, tree, target, true, err);
}

/* A new folder appears with all of its files at once. */
static bool add_tree(const CommitPlanner *planner, const StagedTree *tree, Str target, Error *err) {
    FileStatus status;
    if (!file_view_status(planner->protocol->view, target, &status, err)) {
        return false;
    }
    if (!status.exists && protocol_can_replace(planner->protocol, tree->folder, target)) {
        return protocol_add_folder(planner->protocol, tree->folder, tree->files, target, err);
    }
    return check_is_plain(planner, target, err) && move_tree(planner, tree, target, false, err);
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
    StagedTree tree = tree_at(planner, prefix);
    for (size_t at = 0; at < planner->written.count; at++) {
        if (partition_has_prefix(planner->written.items[at].name, prefix)) {
            add_to_tree(planner, &tree, &planner->commit->partitions.items[at]);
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
    names_sort(emptied);
    for (size_t at = 0; at < emptied.count; at++) {
        Str place = emptied.items[at];
        bool is_repeat = at > 0 && str_equal(place, emptied.items[at - 1]);
        if (!is_repeat &&
            !(planner_check_removal(planner, prefix, place, err) && protocol_empty(planner->protocol, place, err))) {
            return false;
        }
    }
    StagedTree tree = take_written(planner, prefix);
    if (!planner_check_removal(planner, prefix, target, err)) {
        return false;
    }
    bool is_gone = prefix.size && !tree.files.count && !tree.empty_folders.count;
    return is_gone ? protocol_retire(planner->protocol, target, err) : replace_with_tree(planner, &tree, target, err);
}

static bool clear(CommitPlanner *planner, Str prefix, Error *err) {
    if (kept_any_under(planner->commit, prefix)) {
        return kept_clear_around(planner, prefix, err);
    }
    return (must_keep_places(planner, prefix) ? clear_each_partition : clear_prefix)(planner, prefix, err);
}

static bool place_partition(CommitPlanner *planner, const StagedPartition *partition, Error *err) {
    StagedTree tree = tree_at(planner, partition->name);
    Str target;
    add_to_tree(planner, &tree, partition);
    planner->root_is_placed |= !partition->name.size;
    if (!planner_target_of(planner, partition->name, &target, err)) {
        return false;
    }
    if (!partition->is_replaced) {
        return add_tree(planner, &tree, target, err);
    }
    return planner_check_removal(planner, partition->name, target, err) &&
           replace_with_tree(planner, &tree, target, err);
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
    StagedTree mark = tree_at(planner, STR(""));
    return move_tree(planner, &mark, planner->commit->location, false, err);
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

/* ---- The catalog. ---- */

/* Those that get or lose files, sorted. */
static PartitionList changed_partitions(const CommitPlanner *planner) {
    RewrittenFiles rewritten = planner->commit->rewritten;
    PartitionList changed = {0};
    list_append(planner->arena, &changed, planner->written);
    for (size_t at = 0; at < rewritten.count; at++) {
        Str name = rewritten.items[at].partition;
        if ((at == 0 || !str_equal(name, rewritten.items[at - 1].partition)) && !planner_writes(planner, name)) {
            list_push(planner->arena, &changed, (Partition){.name = name});
        }
    }
    partitions_sort(changed);
    return changed;
}

/* The longest that all of `changed`, and all that is cleared, have. */
static Str common_prefix(const CommitPlanner *planner, PartitionList changed) {
    StrList names = planner->commit->cleared;
    for (size_t at = 0; at < changed.count; at++) {
        list_push(planner->arena, &names, changed.items[at].name);
    }
    Str prefix = names.count ? names.items[0] : STR("");
    for (size_t at = 0; at < names.count; at++) {
        while (!partition_has_prefix(names.items[at], prefix)) {
            prefix.size -= MIN(path_name(prefix).size + 1, prefix.size);
        }
    }
    return arena_str(planner->arena, prefix);
}

static bool forget_statistics(const CommitPlanner *planner, Error *err) {
    const Commit *commit = planner->commit;
    PartitionList changing = {0};
    for (size_t at = 0; at < planner->listed.count; at++) {
        Partition partition = planner->listed.items[at];
        if (!planner_keeps(planner, partition.name) || planner_writes(planner, partition.name)) {
            list_push(planner->arena, &changing, partition);
        }
    }
    bool only_keeps = commit->kept.count && !changing.count && !planner->written.count;
    return only_keeps || entry_forget_statistics(commit->catalog, planner->arena, commit->table, changing, err);
}

static bool list_partitions(CommitPlanner *planner, Error *err) {
    const Commit *commit = planner->commit;
    if (!commit->table || commit->creates_table) {
        return true;
    }
    PartitionList changed = changed_partitions(planner);
    PartitionQuery query = {
        .prefix = common_prefix(planner, changed), .among = commit->cleared.count ? NULL : &changed, .for_rows = true};
    return entry_check_layout(commit->catalog, planner->arena, commit->table, err) &&
           catalog_query_partitions(commit->catalog, planner->arena, commit->table, &query, &planner->listed, err) &&
           forget_statistics(planner, err);
}

/* A written partition must end up with the storage of its new files. One that keeps old files cannot take another, nor
 * can one in a metastore, which could not change it in the same step as the files. */
static bool put_partitions(CommitPlanner *planner, Error *err) {
    const Commit *commit = planner->commit;
    for (size_t at = 0; commit->table && commit->depth && at < planner->written.count; at++) {
        const StagedPartition *staged = &commit->partitions.items[at];
        const Partition *listed = partitions_find(planner->listed, staged->name);
        bool is_placed = planner->is_placed[at];
        bool is_fresh =
            !listed || ((is_placed || staged->is_replaced) && catalog_capabilities(commit->catalog).has_transactions);
        const PartitionStorage *storage = is_fresh ? NULL : listed->storage;
        if (staged->is_mixed ||
            !partition_storage_is_compatible(planner->arena, commit->table, storage, staged->storage)) {
            return error_set(err, ERR_PARTITION_STORED_OTHERWISE, param_str("partition", staged->name),
                             param_id("table", commit->table->name));
        }
        if (is_placed || !listed || storage != listed->storage) {
            Str location = is_placed || !listed ? (Str){0} : listed->location;
            list_push(planner->arena, &planner->edit.put,
                      (Partition){.name = staged->name, .location = location, .storage = storage});
        }
    }
    return true;
}

static void add_edit(CommitPlanner *planner, CatalogEdits *edits) {
    const Commit *commit = planner->commit;
    CatalogEdit *edit = &planner->edit;
    edit->catalog = commit->catalog;
    edit->table = commit->table;
    edit->adds_table = commit->creates_table;
    edit->replaces_table = commit->creates_table && commit->first_mode == COMMIT_OVERWRITE;
    edit->is_write = true;
    if (edit->adds_table || edit->put.count || edit->removed.count) {
        list_push(planner->arena, edits, *edit);
    }
}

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
    bool ok = list_partitions(&planner, err);
    if (ok && commit->first_mode == COMMIT_CREATE) {
        StagedTree tree = take_written(&planner, STR(""));
        ok = commit_check_creatable(commit, err) && add_tree(&planner, &tree, commit->location, err);
    }
    for (size_t at = 0; ok && at < commit->cleared.count; at++) {
        ok = clear(&planner, commit->cleared.items[at], err);
    }
    if (ok && !commit->depth && commit->kept.count) {
        ok = kept_clear_subfolders(&planner, err);
    }
    if (!ok || !retire_rewritten(&planner, err) || !place_partitions(&planner, err) || !put_partitions(&planner, err)) {
        return false;
    }
    add_edit(&planner, edits);
    return true;
}
