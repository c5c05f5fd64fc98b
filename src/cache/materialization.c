/* materialization.c: comparing the files that a plan reads now with those of its last fill, and computing the
 * difference. */
#include "cache/materialization.h"

#include "cache/streaming.h"
#include "table/changes.h"
#include "table/read_set.h"

#include <stdlib.h>

static int compare_paths(const void *a, const void *b) {
    return str_compare(((const StreamedFile *)a)->path, ((const StreamedFile *)b)->path);
}

const StreamedFile *materialization_find_file(const Materialization *fill, Str path) {
    return fill->files.count ? bsearch(&(StreamedFile){.path = path}, fill->files.items, fill->files.count,
                                       sizeof(StreamedFile), compare_paths)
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

bool materialization_streams(const Materialization *fill, Str location) { return holds_str(fill->streamed, location); }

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
static void merge_repeats(Materialization *fill) {
    StreamedFile *files = fill->files.items;
    size_t kept = 0;
    if (fill->files.count) {
        qsort(files, fill->files.count, sizeof(StreamedFile), compare_paths);
    }
    for (size_t at = 0; at < fill->files.count; at++) {
        if (kept && str_equal(files[kept - 1].path, files[at].path)) {
            files[kept - 1].version += files[at].version;
            fill->has_repeats |= files[kept - 1].partition != files[at].partition;
        } else {
            files[kept++] = files[at];
        }
    }
    fill->files.count = kept;
}

/* Sorts the listed files into the streamed and the others. False if some file is both. The results are still in the
 * survey's arena. */
static bool divide_files(Materialization *fill, const Survey *survey, StrList streamed) {
    const SurveyedScan *first = survey->scans.items, *end = first + survey->scans.count;
    fill->streamed = streamed;
    fill->other_files = 0;
    memset(&fill->files, 0, sizeof(fill->files));
    for (const SurveyedScan *scan = first; scan < end; scan++) {
        for (size_t at = 0; at < scan->files.count && materialization_streams(fill, scan->source->location); at++) {
            SurveyedFile file = scan->files.items[at];
            list_push(
                survey->arena, &fill->files,
                (StreamedFile){
                    .path = file.path, .version = file.version, .group = GROUP_WANTED, .partition = file.partition});
        }
    }
    merge_repeats(fill);
    bool apart = true;
    for (const SurveyedScan *scan = first; scan < end; scan++) {
        for (size_t at = 0; at < scan->files.count && !materialization_streams(fill, scan->source->location); at++) {
            fill->other_files += scan->files.items[at].version;
            apart &= !materialization_find_file(fill, scan->files.items[at].path);
        }
    }
    return apart;
}

static void copy_division(Materialization *fill) {
    Arena *arena = fill->counted.arena;
    StrList streamed = fill->streamed;
    fill->streamed = (StrList){0};
    for (size_t at = 0; at < streamed.count; at++) {
        list_push(arena, &fill->streamed, arena_str(arena, streamed.items[at]));
    }
    fill->files.items = arena_copy(arena, fill->files.items, fill->files.count * sizeof(StreamedFile));
    fill->files.room = NULL;
    for (size_t at = 0; at < fill->files.count; at++) {
        fill->files.items[at].path = arena_str(arena, fill->files.items[at].path);
    }
}

/* ---- Taking over. ---- */

static void add_piece(Materialization *fill, CachedBlock *piece, uint32_t group) {
    counted_keep(fill->counted.arena, piece);
    list_push(fill->counted.arena, &fill->pieces, (GroupedBlock){.piece = piece, .group = group});
}

static FileStamps stamps_of(Arena *arena, const Materialization *fill) {
    FileStamps stamps = {.items = ARENA_ARRAY(arena, FileStamp, fill->files.count), .count = fill->files.count};
    for (size_t at = 0; at < stamps.count; at++) {
        stamps.items[at] = (FileStamp){.path = fill->files.items[at].path, .stamp = fill->files.items[at].version};
    }
    return stamps;
}

static void take_over(Materialization *fill, Arena *scratch, const Materialization *old) {
    FileChanges changes = file_changes_between(scratch, stamps_of(scratch, old), stamps_of(scratch, fill));
    fill->dropped_files += changes.removed.count;
    /* The new number of each old group, or GROUP_WANTED if one of its files has changed. */
    uint32_t *groups = ARENA_ARRAY(scratch, uint32_t, old->group_count);
    for (size_t at = 0; at < changes.removed.count; at++) {
        groups[old->files.items[changes.removed.items[at]].group] = GROUP_WANTED;
    }
    for (size_t group = 0; group < old->group_count; group++) {
        groups[group] = groups[group] == GROUP_WANTED ? GROUP_WANTED : fill->group_count++;
    }
    for (size_t at = 0; at < fill->files.count; at++) {
        size_t origin = changes.origins[at];
        fill->files.items[at].group = origin == FILE_ADDED ? GROUP_WANTED : groups[old->files.items[origin].group];
    }
    for (const GroupedBlock *next = old->pieces.items; next < old->pieces.items + old->pieces.count; next++) {
        if (groups[next->group] != GROUP_WANTED) {
            add_piece(fill, next->piece, groups[next->group]);
        }
    }
}

Materialization *materialization_survey(ReadSnapshot *read_snapshot, const Plan *plan, uint64_t snapshots,
                                        const Materialization *old, SurveyPurpose purpose, Error *err) {
    Materialization *fill = counted_new(arena_budget(read_snapshot->arena), sizeof(Materialization), err);
    if (!fill) {
        return NULL;
    }
    arena_defer(read_snapshot->arena, counted_release, fill);
    Arena *scratch = arena_child(read_snapshot->arena);
    const Survey *survey = survey_plan(read_snapshot, scratch, plan, purpose, err);
    if (!survey) {
        return NULL;
    }
    for (size_t at = 0; at < survey->commits.count; at++) {
        TableVersion commit = survey->commits.items[at];
        commit.root = arena_str(fill->counted.arena, commit.root);
        list_push(fill->counted.arena, &fill->commits, commit);
    }
    fill->versions = survey_versions(fill->counted.arena, survey, (Str){0});
    fill->snapshots = snapshots;
    fill->is_whole = !old || old->is_behind || old->snapshots != snapshots ||
                     !divide_files(fill, survey, old->streamed) || fill->other_files != old->other_files;
    if (!fill->is_whole) {
        take_over(fill, scratch, old);
    } else if (!divide_files(fill, survey,
                             streaming_locations(scratch, plan, (Weigher){.weigh = size_at, .context = survey}))) {
        divide_files(fill, survey, (StrList){0});
    }
    copy_division(fill);
    arena_free(scratch);
    for (size_t at = 0; at < fill->files.count; at++) {
        fill->wanted_files += fill->files.items[at].group == GROUP_WANTED;
    }
    return arena_check(fill->counted.arena, err) ? fill : NULL;
}

Materialization *materialization_without_spilled(Arena *scratch, const Materialization *old) {
    Error no_memory;
    Materialization *fill =
        old->files.count ? counted_new(arena_budget(scratch), sizeof(Materialization), &no_memory) : NULL;
    if (!fill) {
        return NULL;
    }
    bool *spilled = ARENA_ARRAY(scratch, bool, old->group_count);
    for (const GroupedBlock *next = old->pieces.items; next < old->pieces.items + old->pieces.count; next++) {
        spilled[next->group] |=
            !block_is_in_memory(next->piece->stored->block) || block_is_lost(next->piece->stored->block);
    }
    for (const StreamedFile *file = old->files.items; file < old->files.items + old->files.count; file++) {
        if (!spilled[file->group]) {
            list_push(scratch, &fill->files, *file);
        }
    }
    fill->snapshots = old->snapshots;
    fill->is_behind = old->is_behind;
    fill->streamed = old->streamed;
    fill->other_files = old->other_files;
    copy_division(fill);
    take_over(fill, scratch, old);
    return fill;
}

/* ---- Computing. ---- */

static StreamedFile *find_wanted(const Materialization *fill, Str path) {
    const StreamedFile *file = path.data ? materialization_find_file(fill, path) : NULL;
    return file && file->group == GROUP_WANTED ? (StreamedFile *)file : NULL;
}

/* The files that a fill lacks, and their partitions where they are few. */
typedef struct Wanted {
    const Materialization *fill;
    Arena *scratch;
    LIST_OF(uint64_t) partitions;
} Wanted;

enum { FEW_FILES = 256 };

static bool holds_wanted(void *context, const Source *source, const Batch *partitions, uint32_t row) {
    const Wanted *wanted = context;
    if (!materialization_streams(wanted->fill, source->location)) {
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
    const Materialization *fill = ((const Wanted *)context)->fill;
    if (materialization_streams(fill, source->location)) {
        size_t kept = 0;
        for (size_t at = 0; at < listing->files.count; at++) {
            listing->files.items[kept] = listing->files.items[at];
            kept += find_wanted(fill, listing->files.items[at].path) != NULL;
        }
        listing->files.count = kept;
    }
    return true;
}

static void group_blocks(Materialization *fill, StoredRows rows) {
    bool traced = fill->wanted_files;
    for (size_t at = 0; at < rows.count; at++) {
        traced = traced && find_wanted(fill, rows.items[at]->file);
    }
    uint32_t together = traced ? 0 : fill->group_count++;
    for (StreamedFile *file = fill->files.items; file < fill->files.items + fill->files.count; file++) {
        if (file->group == GROUP_WANTED) {
            file->group = traced ? fill->group_count++ : together;
        }
    }
    for (size_t at = 0; at < rows.count; at++) {
        CachedBlock *piece = counted_adopt(rows.items[at]->arena, sizeof(CachedBlock));
        piece->stored = rows.items[at];
        add_piece(fill, piece, traced ? materialization_find_file(fill, piece->stored->file)->group : together);
        counted_release(piece);
    }
}

bool materialization_add_rows(Materialization *fill, ReadSnapshot *read_snapshot, const Plan *plan, Error *err) {
    Execution execution = read_snapshot->execution;
    execution.arena = arena_child(read_snapshot->arena);
    StoredRows rows;
    Wanted wanted = {.fill = fill, .scratch = execution.arena};
    bool are_few = fill->wanted_files <= FEW_FILES && fill->wanted_files < fill->files.count && !fill->has_repeats;
    for (size_t at = 0; are_few && at < fill->files.count; at++) {
        if (fill->files.items[at].group == GROUP_WANTED) {
            list_push(execution.arena, &wanted.partitions, fill->files.items[at].partition);
        }
    }
    plan = read_snapshot_optimize(
        read_snapshot, execution.arena, plan,
        (ListingVisitor){.visit = keep_wanted, .context = &wanted, .wants = are_few ? holds_wanted : NULL}, err);
    bool ok = plan && exec_store(&execution, plan, &rows, err);
    if (ok) {
        group_blocks(fill, rows);
    }
    arena_free(execution.arena);
    return ok && arena_check(fill->counted.arena, err);
}

bool materialization_is_current(const Materialization *fill, ReadSnapshot *read_snapshot, bool *current, Error *err) {
    TableVersions commits = {0};
    *current = true;
    for (size_t at = 0; *current && at < fill->commits.count; at++) {
        TableVersion then = fill->commits.items[at], now;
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

static bool reads_replaced_table(const Materialization *fill, const ReadSnapshot *read_snapshot) {
    for (size_t at = 0; at < fill->commits.count; at++) {
        if (read_set_is_replaced(read_snapshot->tables.reads, fill->commits.items[at].root)) {
            return true;
        }
    }
    return false;
}

/* An overwrite of a table also reaches the partitions that lie outside its folder. */
static bool is_replaced(const ReadSnapshot *read_snapshot, const SurveyedScan *scan, Str path) {
    return read_set_is_replaced(read_snapshot->tables.reads, path) ||
           (!path_is_within(path, scan->root) && read_set_is_replaced(read_snapshot->tables.reads, scan->root));
}

bool materialization_has_seen_replaced_files(const Materialization *fill, ReadSnapshot *read_snapshot, const Plan *plan,
                                             bool *has_seen, Error *err) {
    *has_seen = true;
    if (!reads_replaced_table(fill, read_snapshot)) {
        return true;
    }
    Arena *scratch = arena_child(read_snapshot->arena);
    const Survey *now = survey_plan(read_snapshot, scratch, plan, SURVEY_TO_COMPARE, err);
    for (size_t scan = 0; now && *has_seen && scan < now->scans.count; scan++) {
        const SurveyedScan *listed = &now->scans.items[scan];
        for (size_t at = 0; *has_seen && at < listed->files.count; at++) {
            SurveyedFile file = listed->files.items[at];
            *has_seen = (!fill->is_behind && versions_contain(fill->versions, file.version)) ||
                        !is_replaced(read_snapshot, listed, file.path);
        }
    }
    arena_free(scratch);
    return now;
}
