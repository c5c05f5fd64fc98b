/* materialization.c: comparing the files that a plan reads now with those of its last materialization, and computing
 * the difference. */
#include "incremental/materialization.h"

#include "incremental/streaming.h"
#include "table/changes.h"
#include "table/read_set.h"

#include <stdlib.h>

static int compare_paths(const void *a, const void *b) {
    return str_compare(((const StreamedFile *)a)->path, ((const StreamedFile *)b)->path);
}

const StreamedFile *materialization_find_file(const Materialization *materialization, Str path) {
    return materialization->files.count ? bsearch(&(StreamedFile){.path = path}, materialization->files.items,
                                                  materialization->files.count, sizeof(StreamedFile), compare_paths)
                                        : NULL;
}

static bool holds_str(StrList list, Str wanted) {
    for (size_t at = 0; at < list.count; at++) {
        if (str_equal(list.items[at], wanted)) {
            return true;
        }
    }
    return false;
}

bool materialization_streams(const Materialization *materialization, Str location) {
    return holds_str(materialization->streamed, location);
}

/* ---- Dividing the files. ---- */

static uint64_t size_at(const void *context, Str location) {
    const Survey *survey = context;
    uint64_t size = 0;
    for (const SurveyedScan *scan = survey->scans.items; scan < survey->scans.items + survey->scans.count; scan++) {
        size += str_equal(scan->source->location, location) ? scan->size : 0;
    }
    return size;
}

/* A file that is listed twice, as by two branches of a union, is kept once. */
static void merge_repeats(Materialization *materialization) {
    StreamedFile *files = materialization->files.items;
    size_t kept = 0;
    if (materialization->files.count) {
        qsort(files, materialization->files.count, sizeof(StreamedFile), compare_paths);
    }
    for (size_t at = 0; at < materialization->files.count; at++) {
        if (kept && str_equal(files[kept - 1].path, files[at].path)) {
            files[kept - 1].version += files[at].version;
            materialization->has_repeats |= files[kept - 1].partition != files[at].partition;
        } else {
            files[kept++] = files[at];
        }
    }
    materialization->files.count = kept;
}

/* Sorts the listed files into the streamed and the others. False if some file is both. The results are still in the
 * survey's arena. */
static bool divide_files(Materialization *materialization, const Survey *survey, StrList streamed) {
    const SurveyedScan *first = survey->scans.items, *end = first + survey->scans.count;
    materialization->streamed = streamed;
    materialization->other_files = 0;
    memset(&materialization->files, 0, sizeof(materialization->files));
    for (const SurveyedScan *scan = first; scan < end; scan++) {
        for (size_t at = 0; at < scan->files.count && materialization_streams(materialization, scan->source->location);
             at++) {
            SurveyedFile file = scan->files.items[at];
            list_push(
                survey->arena, &materialization->files,
                (StreamedFile){
                    .path = file.path, .version = file.version, .group = GROUP_WANTED, .partition = file.partition});
        }
    }
    merge_repeats(materialization);
    bool apart = true;
    for (const SurveyedScan *scan = first; scan < end; scan++) {
        for (size_t at = 0; at < scan->files.count && !materialization_streams(materialization, scan->source->location);
             at++) {
            materialization->other_files += scan->files.items[at].version;
            apart &= !materialization_find_file(materialization, scan->files.items[at].path);
        }
    }
    return apart;
}

static void copy_division(Materialization *materialization) {
    Arena *arena = materialization->counted.arena;
    StrList streamed = materialization->streamed;
    materialization->streamed = (StrList){0};
    for (size_t at = 0; at < streamed.count; at++) {
        list_push(arena, &materialization->streamed, arena_str(arena, streamed.items[at]));
    }
    materialization->files.items =
        arena_copy(arena, materialization->files.items, materialization->files.count * sizeof(StreamedFile));
    materialization->files.room = NULL;
    for (size_t at = 0; at < materialization->files.count; at++) {
        materialization->files.items[at].path = arena_str(arena, materialization->files.items[at].path);
    }
}

/* ---- Taking over. ---- */

static void add_block(Materialization *materialization, const StoredBlock *stored, uint32_t group) {
    block_set_keep(materialization->counted.arena, stored->set);
    list_push(materialization->counted.arena, &materialization->blocks,
              (GroupedBlock){.stored = stored, .group = group});
}

static FileStamps stamps_of(Arena *arena, const Materialization *materialization) {
    FileStamps stamps = {.items = ARENA_ARRAY(arena, FileStamp, materialization->files.count),
                         .count = materialization->files.count};
    for (size_t at = 0; at < stamps.count; at++) {
        stamps.items[at] = (FileStamp){.path = materialization->files.items[at].path,
                                       .stamp = materialization->files.items[at].version};
    }
    return stamps;
}

static void take_over(Materialization *materialization, Arena *scratch, const Materialization *old) {
    FileChanges changes = file_changes_between(scratch, stamps_of(scratch, old), stamps_of(scratch, materialization));
    materialization->dropped_files += changes.removed.count;
    /* The new number of each old group, or GROUP_WANTED if one of its files has changed. */
    uint32_t *groups = ARENA_ARRAY(scratch, uint32_t, old->group_count);
    for (size_t at = 0; at < changes.removed.count; at++) {
        groups[old->files.items[changes.removed.items[at]].group] = GROUP_WANTED;
    }
    for (size_t group = 0; group < old->group_count; group++) {
        groups[group] = groups[group] == GROUP_WANTED ? GROUP_WANTED : materialization->group_count++;
    }
    for (size_t at = 0; at < materialization->files.count; at++) {
        size_t origin = changes.origins[at];
        materialization->files.items[at].group =
            origin == FILE_ADDED ? GROUP_WANTED : groups[old->files.items[origin].group];
    }
    for (const GroupedBlock *next = old->blocks.items; next < old->blocks.items + old->blocks.count; next++) {
        if (groups[next->group] != GROUP_WANTED) {
            add_block(materialization, next->stored, groups[next->group]);
        }
    }
}

Materialization *materialization_survey(ReadSnapshot *read_snapshot, const Plan *plan, uint64_t snapshots,
                                        const Materialization *old, SurveyPurpose purpose, Error *err) {
    Materialization *materialization = counted_new(arena_budget(read_snapshot->arena), sizeof(Materialization), err);
    if (!materialization) {
        return NULL;
    }
    arena_defer(read_snapshot->arena, counted_release, materialization);
    Arena *scratch = arena_child(read_snapshot->arena);
    const Survey *survey = survey_plan(read_snapshot, scratch, plan, purpose, err);
    if (!survey) {
        return NULL;
    }
    for (size_t at = 0; at < survey->commits.count; at++) {
        TableVersion commit = survey->commits.items[at];
        commit.root = arena_str(materialization->counted.arena, commit.root);
        list_push(materialization->counted.arena, &materialization->commits, commit);
    }
    materialization->versions = survey_versions(materialization->counted.arena, survey, (Str){0});
    materialization->snapshots = snapshots;
    materialization->is_whole = !old || old->is_behind || old->snapshots != snapshots ||
                                !divide_files(materialization, survey, old->streamed) ||
                                materialization->other_files != old->other_files;
    if (!materialization->is_whole) {
        take_over(materialization, scratch, old);
    } else if (!divide_files(materialization, survey,
                             streaming_locations(scratch, plan, (Weigher){.weigh = size_at, .context = survey}))) {
        divide_files(materialization, survey, (StrList){0});
    }
    copy_division(materialization);
    arena_free(scratch);
    for (size_t at = 0; at < materialization->files.count; at++) {
        materialization->wanted_files += materialization->files.items[at].group == GROUP_WANTED;
    }
    return arena_check(materialization->counted.arena, err) ? materialization : NULL;
}

Materialization *materialization_without_spilled(Arena *scratch, const Materialization *old) {
    Error no_memory;
    Materialization *materialization =
        old->files.count ? counted_new(arena_budget(scratch), sizeof(Materialization), &no_memory) : NULL;
    if (!materialization) {
        return NULL;
    }
    bool *spilled = ARENA_ARRAY(scratch, bool, old->group_count);
    for (const GroupedBlock *next = old->blocks.items; next < old->blocks.items + old->blocks.count; next++) {
        spilled[next->group] |= !block_is_in_memory(next->stored->block) || block_is_lost(next->stored->block);
    }
    for (const StreamedFile *file = old->files.items; file < old->files.items + old->files.count; file++) {
        if (!spilled[file->group]) {
            list_push(scratch, &materialization->files, *file);
        }
    }
    materialization->snapshots = old->snapshots;
    materialization->is_behind = old->is_behind;
    materialization->streamed = old->streamed;
    materialization->other_files = old->other_files;
    copy_division(materialization);
    take_over(materialization, scratch, old);
    return materialization;
}

/* ---- Computing. ---- */

static StreamedFile *find_wanted(const Materialization *materialization, Str path) {
    const StreamedFile *file = path.data ? materialization_find_file(materialization, path) : NULL;
    return file && file->group == GROUP_WANTED ? (StreamedFile *)file : NULL;
}

/* The files that a materialization lacks, and their partitions where they are few. */
typedef struct Wanted {
    const Materialization *materialization;
    Arena *scratch;
    LIST_OF(uint64_t) partitions;
} Wanted;

enum { FEW_FILES = 256 };

static bool holds_wanted(void *context, const Source *source, const Batch *partitions, uint32_t row) {
    const Wanted *wanted = context;
    if (!materialization_streams(wanted->materialization, source->location)) {
        return true;
    }
    uint64_t partition = survey_hash_partition(wanted->scratch, source, partitions->columns, row);
    bool found = false;
    for (size_t at = 0; at < wanted->partitions.count; at++) {
        found |= wanted->partitions.items[at] == partition;
    }
    return found;
}

static bool keep_wanted(void *context, const Source *source, UNUSED PartitionChooser chooser, Listing *listing,
                        UNUSED Error *err) {
    const Materialization *materialization = ((const Wanted *)context)->materialization;
    if (materialization_streams(materialization, source->location)) {
        size_t kept = 0;
        for (size_t at = 0; at < listing->files.count; at++) {
            listing->files.items[kept] = listing->files.items[at];
            kept += find_wanted(materialization, listing->files.items[at].path) != NULL;
        }
        listing->files.count = kept;
    }
    return true;
}

static void group_blocks(Materialization *materialization, StoredRows rows) {
    bool traced = materialization->wanted_files;
    for (size_t at = 0; at < rows.count; at++) {
        traced = traced && find_wanted(materialization, rows.items[at]->file);
    }
    uint32_t together = traced ? 0 : materialization->group_count++;
    for (StreamedFile *file = materialization->files.items;
         file < materialization->files.items + materialization->files.count; file++) {
        if (file->group == GROUP_WANTED) {
            file->group = traced ? materialization->group_count++ : together;
        }
    }
    for (size_t at = 0; at < rows.count; at++) {
        const StoredBlock *stored = rows.items[at];
        add_block(materialization, stored,
                  traced ? materialization_find_file(materialization, stored->file)->group : together);
        block_set_release(stored->set);
    }
}

bool materialization_add_rows(Materialization *materialization, ReadSnapshot *read_snapshot, const Plan *plan,
                              Error *err) {
    Execution execution = read_snapshot->execution;
    execution.arena = arena_child(read_snapshot->arena);
    StoredRows rows;
    Wanted wanted = {.materialization = materialization, .scratch = execution.arena};
    bool are_few = materialization->wanted_files <= FEW_FILES &&
                   materialization->wanted_files < materialization->files.count && !materialization->has_repeats;
    for (size_t at = 0; are_few && at < materialization->files.count; at++) {
        if (materialization->files.items[at].group == GROUP_WANTED) {
            list_push(execution.arena, &wanted.partitions, materialization->files.items[at].partition);
        }
    }
    plan = read_snapshot_optimize(
        read_snapshot, execution.arena, plan,
        (ListingVisitor){.visit = keep_wanted, .context = &wanted, .wants = are_few ? holds_wanted : NULL}, err);
    bool ok = plan && exec_store(&execution, plan, &rows, err);
    if (ok) {
        group_blocks(materialization, rows);
    }
    arena_free(execution.arena);
    return ok && arena_check(materialization->counted.arena, err);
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
           (!path_is_within(path, scan->root) && read_set_is_replaced(read_snapshot->tables.reads, scan->root));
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
