/* fill.c: comparing the files that a plan reads now with those of its last fill, and computing the difference. */
#include "cache/fill.h"

#include "base/hash.h"
#include "cache/streaming.h"
#include "catalog/listing.h"
#include "catalog/partition_path.h"
#include "catalog/read_set.h"

#include <stdlib.h>

static int compare_paths(const void *a, const void *b) {
    return str_compare(((const StreamedFile *)a)->path, ((const StreamedFile *)b)->path);
}

const StreamedFile *fill_find_file(const Fill *fill, Str path) {
    return fill->files.count ? bsearch(&(StreamedFile){path}, fill->files.items, fill->files.count,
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

bool fill_streams(const Fill *fill, Str location) { return holds_str(fill->streamed, location); }

/* ---- Listing. The optimizer does it, since it knows best which partitions a plan can skip. ---- */

typedef struct Listed {
    Str location;
    uint64_t size;
    LIST_OF(StreamedFile) files;
} Listed;

typedef struct Survey {
    Arena *arena;
    Fill *fill;
    LIST_OF(Listed) listed;
} Survey;

static void watch(Fill *fill, Str root, uint64_t generation) {
    Arena *arena = fill->counted.arena;
    for (size_t at = fill->commits.count; at-- > 0;) {
        if (str_equal(fill->commits.items[at].root, root)) {
            return;
        }
    }
    list_push(arena, &fill->commits, (SeenCommit){arena_str(arena, root), generation});
}

/* A partition that lies outside its table's folder can also be written through its own. */
static bool watch_outlying(const Survey *survey, const Listing *listing, Str path, Error *err) {
    SeenCommit commit;
    if (path_is_within(path, listing->root)) {
        return true;
    }
    bool ok = location_generation(survey->arena, path, &commit.root, &commit.generation, err);
    if (ok) {
        watch(survey->fill, commit.root, commit.generation);
    }
    return ok;
}

static uint64_t hash_str(Str text) { return hash_bytes(text.data, text.size); }

static uint64_t hash_partition(Arena *scratch, const Source *source, const Vector *const *values, uint32_t row) {
    Str path = partition_path_format(scratch, source->partition_schema, values, row, source->semantics.zone);
    return hash_combine(hash_str(source->location), hash_str(path));
}

static bool note_listing(void *context, const Source *source, UNUSED PartitionChooser chooser, Listing *listing,
                         Error *err) {
    Survey *survey = context;
    Listed listed = {source->location};
    uint64_t partition = 0;
    watch(survey->fill, listing->root, listing->generation);
    for (const DataFile *file = listing->files.items; file < listing->files.items + listing->files.count; file++) {
        if (file == listing->files.items || file->partition != file[-1].partition) {
            partition = hash_partition(survey->arena, source, listing->partition_values, file->partition);
            if (!watch_outlying(survey, listing, file->path, err)) {
                return false;
            }
        }
        uint64_t version = hash_combine(hash_combine(partition, hash_str(file->path)), file->status.inode);
        version = hash_combine(hash_combine(version, file->status.size), (uint64_t)file->status.modified);
        list_push(survey->arena, &listed.files, (StreamedFile){file->path, version, GROUP_WANTED, partition});
        listed.size += file->status.size;
    }
    list_push(survey->arena, &survey->listed, listed);
    listing->files.count = 0; /* this plan will not run, so no file need be opened for its estimates */
    return true;
}

static uint64_t size_at(const void *context, Str location) {
    const Survey *survey = context;
    uint64_t size = 0;
    for (size_t at = 0; at < survey->listed.count; at++) {
        size += str_equal(survey->listed.items[at].location, location) ? survey->listed.items[at].size : 0;
    }
    return size;
}

/* A file that is listed twice, as by two branches of a union, is kept once. */
static void merge_repeats(Fill *fill) {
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
static bool divide_files(const Survey *survey, StrList streamed) {
    Fill *fill = survey->fill;
    const Listed *first = survey->listed.items, *end = first + survey->listed.count;
    fill->streamed = streamed;
    fill->other_files = 0;
    memset(&fill->files, 0, sizeof(fill->files));
    for (const Listed *listed = first; listed < end; listed++) {
        if (fill_streams(fill, listed->location)) {
            list_append(survey->arena, &fill->files, listed->files);
        }
    }
    merge_repeats(fill);
    bool apart = true;
    for (const Listed *listed = first; listed < end; listed++) {
        for (size_t at = 0; !fill_streams(fill, listed->location) && at < listed->files.count; at++) {
            fill->other_files += listed->files.items[at].version;
            apart &= !fill_find_file(fill, listed->files.items[at].path);
        }
    }
    return apart;
}

static void copy_division(Fill *fill) {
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

static void add_piece(Fill *fill, Piece *piece, uint32_t group) {
    counted_keep(fill->counted.arena, piece);
    list_push(fill->counted.arena, &fill->pieces, (GroupedPiece){piece, group});
}

static void take_over(Fill *fill, Arena *scratch, const Fill *old) {
    /* The new number of each old group, or GROUP_WANTED if one of its files has changed. */
    uint32_t *groups = ARENA_ARRAY(scratch, uint32_t, old->group_count);
    for (const StreamedFile *was = old->files.items; was < old->files.items + old->files.count; was++) {
        const StreamedFile *now = fill_find_file(fill, was->path);
        if (!now || now->version != was->version) {
            groups[was->group] = GROUP_WANTED;
            fill->dropped_files++;
        }
    }
    for (size_t group = 0; group < old->group_count; group++) {
        groups[group] = groups[group] == GROUP_WANTED ? GROUP_WANTED : fill->group_count++;
    }
    for (StreamedFile *now = fill->files.items; now < fill->files.items + fill->files.count; now++) {
        const StreamedFile *was = fill_find_file(old, now->path);
        now->group = was ? groups[was->group] : GROUP_WANTED;
    }
    for (const GroupedPiece *next = old->pieces.items; next < old->pieces.items + old->pieces.count; next++) {
        if (groups[next->group] != GROUP_WANTED) {
            add_piece(fill, next->piece, groups[next->group]);
        }
    }
}

Fill *fill_survey(Reading *reading, const Plan *plan, uint64_t snapshots, const Fill *old, Error *err) {
    Fill *fill = counted_new(arena_budget(reading->arena), sizeof(Fill), err);
    if (!fill) {
        return NULL;
    }
    arena_defer(reading->arena, counted_release, fill);
    Survey survey = {arena_child(reading->arena), fill};
    if (!reading_optimize(reading, survey.arena, plan,
                          (ListingVisitor){.visit = note_listing, .context = &survey, .only_surveys = true}, err)) {
        return NULL;
    }
    fill->snapshots = snapshots;
    fill->is_whole = !old || old->snapshots != snapshots || !divide_files(&survey, old->streamed) ||
                     fill->other_files != old->other_files;
    if (!fill->is_whole) {
        take_over(fill, survey.arena, old);
    } else if (!divide_files(&survey, streamed_locations(survey.arena, plan, (Weigher){size_at, &survey}))) {
        divide_files(&survey, (StrList){0});
    }
    copy_division(fill);
    arena_free(survey.arena);
    for (size_t at = 0; at < fill->files.count; at++) {
        fill->wanted_files += fill->files.items[at].group == GROUP_WANTED;
    }
    return arena_check(fill->counted.arena, err) ? fill : NULL;
}

Fill *fill_without_spilled(Arena *scratch, const Fill *old) {
    Error no_memory;
    Fill *fill = old->files.count ? counted_new(arena_budget(scratch), sizeof(Fill), &no_memory) : NULL;
    if (!fill) {
        return NULL;
    }
    bool *spilled = ARENA_ARRAY(scratch, bool, old->group_count);
    for (const GroupedPiece *next = old->pieces.items; next < old->pieces.items + old->pieces.count; next++) {
        spilled[next->group] |=
            !block_is_in_memory(next->piece->stored->block) || block_is_lost(next->piece->stored->block);
    }
    for (const StreamedFile *file = old->files.items; file < old->files.items + old->files.count; file++) {
        if (!spilled[file->group]) {
            list_push(scratch, &fill->files, *file);
        }
    }
    fill->snapshots = old->snapshots;
    fill->streamed = old->streamed;
    fill->other_files = old->other_files;
    copy_division(fill);
    take_over(fill, scratch, old);
    return fill;
}

/* ---- Computing. ---- */

static StreamedFile *find_wanted(const Fill *fill, Str path) {
    const StreamedFile *file = path.data ? fill_find_file(fill, path) : NULL;
    return file && file->group == GROUP_WANTED ? (StreamedFile *)file : NULL;
}

/* The files that a fill lacks, and their partitions where they are few. */
typedef struct Wanted {
    const Fill *fill;
    Arena *scratch;
    LIST_OF(uint64_t) partitions;
} Wanted;

enum { FEW_FILES = 256 };

static bool holds_wanted(void *context, const Source *source, const Batch *partitions, uint32_t row) {
    const Wanted *wanted = context;
    if (!fill_streams(wanted->fill, source->location)) {
        return true;
    }
    uint64_t partition = hash_partition(wanted->scratch, source, partitions->columns, row);
    bool found = false;
    for (size_t at = 0; at < wanted->partitions.count; at++) {
        found |= wanted->partitions.items[at] == partition;
    }
    return found;
}

static bool keep_wanted(void *context, const Source *source, UNUSED PartitionChooser chooser, Listing *listing,
                        UNUSED Error *err) {
    const Fill *fill = ((const Wanted *)context)->fill;
    if (fill_streams(fill, source->location)) {
        size_t kept = 0;
        for (size_t at = 0; at < listing->files.count; at++) {
            listing->files.items[kept] = listing->files.items[at];
            kept += find_wanted(fill, listing->files.items[at].path) != NULL;
        }
        listing->files.count = kept;
    }
    return true;
}

static void group_blocks(Fill *fill, StoredRows rows) {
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
        Piece *piece = counted_adopt(rows.items[at]->arena, sizeof(Piece));
        piece->stored = rows.items[at];
        add_piece(fill, piece, traced ? fill_find_file(fill, piece->stored->file)->group : together);
        counted_release(piece);
    }
}

bool fill_add_rows(Fill *fill, Reading *reading, const Plan *plan, Error *err) {
    Execution execution = reading->execution;
    execution.arena = arena_child(reading->arena);
    StoredRows rows;
    Wanted wanted = {fill, execution.arena};
    bool are_few = fill->wanted_files <= FEW_FILES && fill->wanted_files < fill->files.count && !fill->has_repeats;
    for (size_t at = 0; are_few && at < fill->files.count; at++) {
        if (fill->files.items[at].group == GROUP_WANTED) {
            list_push(execution.arena, &wanted.partitions, fill->files.items[at].partition);
        }
    }
    plan = reading_optimize(reading, execution.arena, plan,
                            (ListingVisitor){keep_wanted, &wanted, are_few ? holds_wanted : NULL}, err);
    bool ok = plan && exec_store(&execution, plan, &rows, err);
    if (ok) {
        group_blocks(fill, rows);
    }
    arena_free(execution.arena);
    return ok && arena_check(fill->counted.arena, err);
}

bool fill_is_current(const Fill *fill, Reading *reading, bool *current, Error *err) {
    const SeenCommit *first = fill->commits.items, *end = first + fill->commits.count;
    *current = true;
    for (const SeenCommit *commit = first; *current && commit < end; commit++) {
        SeenCommit now;
        if (!location_generation(reading->arena, commit->root, &now.root, &now.generation, err)) {
            return false;
        }
        *current = now.generation == commit->generation;
    }
    bool ok = true;
    for (const SeenCommit *commit = first; ok && *current && commit < end; commit++) {
        ok = reading_sees(reading, *commit, err);
        read_set_note_generation(reading->catalog, commit->root, commit->generation);
    }
    return ok;
}

bool fill_reads_replaced_rows(const Fill *fill, const Reading *reading) {
    for (size_t at = 0; at < fill->commits.count; at++) {
        if (read_set_is_replaced(reading->catalog, fill->commits.items[at].root)) {
            return true;
        }
    }
    return false;
}
