/* staged_tree.c: the steps that take the staged files of one folder to their place. */
#include "table/hive/commit/planner.h"

#include "catalog/store.h"
#include "table/hive/foreign_tables.h"
#include "table/hive/listing/listing.h"

StagedTree staged_tree_at(const CommitPlanner *planner, Str prefix) {
    const Commit *commit = planner->commit;
    StagedTree tree = {.folder = commit_path(commit, commit->staging, prefix)};
    if (!prefix.size && commit->marks_success) {
        list_push(planner->arena, &tree.files, path_join(planner->arena, tree.folder, STR(SUCCESS_MARK)));
    }
    return tree;
}

void staged_tree_include(const CommitPlanner *planner, StagedTree *tree, const StagedPartition *partition) {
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

bool staged_tree_move_files(const CommitPlanner *planner, const StagedTree *tree, Str target, bool is_emptied,
                            Error *err) {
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

bool staged_tree_replace(const CommitPlanner *planner, const StagedTree *tree, Str target, Error *err) {
    if (protocol_can_replace(planner->protocol, tree->folder, target)) {
        return protocol_replace(planner->protocol, tree->folder, tree->files, target, err);
    }
    return protocol_empty(planner->protocol, target, err) && staged_tree_move_files(planner, tree, target, true, err);
}

static bool check_is_plain(const CommitPlanner *planner, Str folder, Error *err) {
    FolderEntries entries;
    return planner->commit->catalog->is_lenient ||
           (file_view_subfolders(planner->protocol->view, folder, &entries, err) &&
            foreign_check_entries(planner->arena, planner->protocol->view, folder, entries, err));
}

/* A new folder appears with all of its files at once. */
bool staged_tree_add(const CommitPlanner *planner, const StagedTree *tree, Str target, Error *err) {
    FileStatus status;
    if (!file_view_status(planner->protocol->view, target, &status, err)) {
        return false;
    }
    if (!status.exists && protocol_can_replace(planner->protocol, tree->folder, target)) {
        return protocol_add_folder(planner->protocol, tree->folder, tree->files, target, err);
    }
    return check_is_plain(planner, target, err) && staged_tree_move_files(planner, tree, target, false, err);
}
