/* kept.c: clearing what an overwrite replaces, around the partitions that it keeps. */
#include "table/hive/commit/planner.h"

#include "table/hive/commit/strays.h"
#include "table/hive/paths.h"

bool kept_any_under(const Commit *commit, Str prefix) {
    for (size_t at = 0; at < commit->kept.count; at++) {
        if (partition_has_prefix(commit->kept.items[at], prefix)) {
            return true;
        }
    }
    return false;
}

/* Takes out of `listed`, and out of the catalog, the partitions under the prefix that neither stay nor are replaced
 * where they are. Gives their places. */
static bool unlist_cleared(CommitPlanner *planner, Str prefix, StrList *places, Error *err) {
    bool can_move = catalog_capabilities(planner->commit->catalog).has_transactions;
    PartitionList remaining = {0};
    for (size_t at = 0; at < planner->listed.count; at++) {
        Partition partition = planner->listed.items[at];
        Str place;
        if (!partition_has_prefix(partition.name, prefix) || planner_keeps(planner, partition.name) ||
            (planner_writes(planner, partition.name) && !(partition.location.data && can_move))) {
            list_push(planner->arena, &remaining, partition);
            continue;
        }
        if (!planner_target_of(planner, partition.name, &place, err)) {
            return false;
        }
        list_push(planner->arena, &planner->edit.removed, partition);
        list_push(planner->arena, places, place);
    }
    planner->listed = remaining;
    return true;
}

/* The sorted paths of the kept and the written partitions, and of the mark. What a table does not list is not kept. */
static bool lasting_places(const CommitPlanner *planner, StrList *places, Error *err) {
    const Commit *commit = planner->commit;
    for (size_t at = 0; at < commit->kept.count; at++) {
        if (!commit->table || partitions_find(planner->listed, commit->kept.items[at])) {
            list_push(planner->arena, places, commit->kept.items[at]);
        }
    }
    for (size_t at = 0; at < planner->written.count; at++) {
        list_push(planner->arena, places, planner->written.items[at].name);
    }
    for (size_t at = 0; at < places->count; at++) {
        if (!planner_target_of(planner, places->items[at], &places->items[at], err)) {
            return false;
        }
    }
    if (commit->marks_success) {
        list_push(planner->arena, places, path_join(planner->arena, commit->location, STR(SUCCESS_MARK)));
    }
    names_sort(*places);
    return true;
}

static bool retire_strays(const CommitPlanner *planner, Str prefix, Str target, StrList strays, Error *err) {
    bool ok = !strays.count || planner_check_removal(planner, prefix, target, err);
    for (size_t at = 0; ok && at < strays.count; at++) {
        ok = protocol_retire(planner->protocol, strays.items[at], err);
    }
    return ok;
}

bool kept_clear_around(CommitPlanner *planner, Str prefix, Error *err) {
    Str target = commit_path(planner->commit, planner->commit->location, prefix);
    StrList left = {0}, lasting = {0}, strays = {0};
    bool ok = unlist_cleared(planner, prefix, &left, err) && lasting_places(planner, &lasting, err) &&
              strays_find(planner->protocol, target, lasting, &strays, err) &&
              retire_strays(planner, prefix, target, strays, err);
    paths_sort_distinct(&left);
    for (size_t at = 0; ok && at < left.count; at++) {
        Str place = left.items[at];
        if (!path_is_within(place, target) && !names_contain(lasting, place)) {
            ok = planner_check_removal(planner, prefix, place, err) && protocol_empty(planner->protocol, place, err);
        }
    }
    return ok;
}

bool kept_clear_subfolders(const CommitPlanner *planner, Error *err) {
    Str target = planner->commit->location;
    StrList strays = {0};
    return strays_find_subfolders(planner->protocol, target, &strays, err) &&
           retire_strays(planner, STR(""), target, strays, err);
}
