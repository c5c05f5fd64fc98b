/* materialization.c: comparing the files that a plan reads now with those of its last materialization. */
#include "cache/materialization.h"

#include "table/read_set.h"

static void take_kept(Materialization *materialization, const Kept *kept) {
    counted_keep(materialization->counted.arena, (Kept *)kept);
    materialization->kept = kept;
}

Materialization *materialization_survey(ReadSnapshot *read_snapshot, const Plan *plan, uint64_t snapshots,
                                        const Materialization *old, SurveyPurpose purpose, const Survey **survey,
                                        Error *err) {
    Materialization *materialization = counted_new(arena_budget(read_snapshot->arena), sizeof(Materialization), err);
    if (!materialization) {
        return NULL;
    }
    arena_defer(read_snapshot->arena, counted_release, materialization);
    Arena *arena = materialization->counted.arena, *scratch = arena_child(read_snapshot->arena);
    const Survey *now = survey_plan(read_snapshot, scratch, plan, purpose, err);
    if (!now) {
        return NULL;
    }
    for (size_t at = 0; at < now->commits.count; at++) {
        TableVersion commit = now->commits.items[at];
        commit.root = arena_str(arena, commit.root);
        list_push(arena, &materialization->commits, commit);
    }
    materialization->snapshots = snapshots;
    materialization->versions = survey_versions(arena, now, (Str){0});
    materialization->stamps = survey_stamps(now);
    if (old && !old->is_behind && !old->is_partial && old->snapshots == snapshots &&
        old->stamps == materialization->stamps) {
        materialization->has_read_clock = old->has_read_clock;
        take_kept(materialization, old->kept);
    }
    if (survey) {
        *survey = now;
    } else {
        arena_free(scratch);
    }
    return arena_check(arena, err) ? materialization : NULL;
}

bool materialization_compute(Materialization *materialization, Recomputation *recomputation, Error *err) {
    const Plan *merge = recompute_parts(recomputation, err);
    if (!merge || !recompute_rows(recomputation, merge, err)) {
        return false;
    }
    take_kept(materialization, recomputation->kept);
    return true;
}

Materialization *materialization_without_spilled(Arena *scratch, const Materialization *old) {
    Error no_memory;
    Kept *rest = kept_without_spilled(scratch, old->kept);
    Materialization *materialization =
        rest ? counted_new(arena_budget(scratch), sizeof(Materialization), &no_memory) : NULL;
    if (materialization) {
        materialization->snapshots = old->snapshots;
        materialization->is_behind = old->is_behind;
        materialization->has_read_clock = old->has_read_clock;
        materialization->is_partial = true;
        take_kept(materialization, rest);
    }
    counted_release(rest);
    return materialization;
}

bool materialization_is_current(const Materialization *materialization, ReadSnapshot *read_snapshot, bool *current,
                                Error *err) {
    TableVersions commits = {0};
    *current = true;
    for (size_t at = 0; *current && at < materialization->commits.count; at++) {
        TableVersion then = materialization->commits.items[at], now;
        if (!table_version_now(read_snapshot->arena, then.provider, then.root, &now, err)) {
            return false;
        }
        *current = table_version_holds(then, now);
        now.root = then.root;
        list_push(read_snapshot->arena, &commits, now);
    }
    bool ok = true;
    for (size_t at = 0; ok && *current && at < commits.count; at++) {
        ok = read_snapshot_note_version(read_snapshot, commits.items[at], err);
        read_set_note_version(read_snapshot->tables.reads, commits.items[at]);
    }
    return ok;
}

static bool reads_replaced_table(const Materialization *materialization, const ReadSnapshot *read_snapshot) {
    for (size_t at = 0; at < materialization->commits.count; at++) {
        if (read_set_is_replaced(read_snapshot->tables.reads, materialization->commits.items[at].root)) {
            return true;
        }
    }
    return false;
}

/* An overwrite of a table also reaches the partitions that are outside its folder. */
static bool is_replaced(const ReadSnapshot *read_snapshot, const SurveyedScan *scan, Str path) {
    return read_set_is_replaced(read_snapshot->tables.reads, path) ||
           (!path_is_within(path, scan->listing.root) &&
            read_set_is_replaced(read_snapshot->tables.reads, scan->listing.root));
}

bool materialization_has_seen_replaced_files(const Materialization *materialization, ReadSnapshot *read_snapshot,
                                             const Plan *plan, bool *has_seen, Error *err) {
    *has_seen = true;
    if (!reads_replaced_table(materialization, read_snapshot)) {
        return true;
    }
    Arena *scratch = arena_child(read_snapshot->arena);
    const Survey *now = survey_plan(read_snapshot, scratch, plan, SURVEY_TO_COMPARE, err);
    for (size_t scan = 0; now && *has_seen && scan < now->scans.count; scan++) {
        const SurveyedScan *listed = &now->scans.items[scan];
        for (size_t at = 0; *has_seen && at < listed->files.count; at++) {
            SurveyedFile file = listed->files.items[at];
            *has_seen = (!materialization->is_behind && versions_contain(materialization->versions, file.version)) ||
                        !is_replaced(read_snapshot, listed, file.path);
        }
    }
    arena_free(scratch);
    return now;
}
