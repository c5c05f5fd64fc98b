/* entries.c: what a write reads and changes in the catalog. */
#include "table/hive/commit/planner.h"

#include "catalog/partition_storage.h"
#include "catalog/store.h"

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

bool entries_list(CommitPlanner *planner, Error *err) {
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
bool entries_put(CommitPlanner *planner, Error *err) {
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

void entries_add_edit(CommitPlanner *planner, CatalogEdits *edits) {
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
