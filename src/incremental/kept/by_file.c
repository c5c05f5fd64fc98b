/* by_file.c: keeping the blocks of the files that have not changed, and computing those of the others. */
#include "incremental/kept/update.h"

#include <stdlib.h>

static int compare_paths(const void *a, const void *b) {
    return str_compare(((const FileStamp *)a)->path, ((const FileStamp *)b)->path);
}

/* A file that is listed twice, as by two branches of a union, is one unit. */
static FileStamps list_units(Arena *arena, const Survey *survey, StrList locations) {
    FileStamps files = {0};
    for (const SurveyedScan *scan = survey->scans.items; scan < survey->scans.items + survey->scans.count; scan++) {
        bool is_divided = names_contain(locations, scan->source->location);
        for (size_t at = 0; is_divided && at < scan->files.count; at++) {
            SurveyedFile file = scan->files.items[at];
            list_push(arena, &files, (FileStamp){.path = arena_str(arena, file.path), .stamp = file.stamp});
        }
    }
    if (files.count) {
        qsort(files.items, files.count, sizeof(FileStamp), compare_paths);
    }
    size_t distinct = 0;
    for (size_t at = 0; at < files.count; at++) {
        if (distinct && str_equal(files.items[distinct - 1].path, files.items[at].path)) {
            files.items[distinct - 1].stamp += files.items[at].stamp;
        } else {
            files.items[distinct++] = files.items[at];
        }
    }
    files.count = distinct;
    return files;
}

static uint32_t add_group(Arena *arena, KeptPart *part, uint32_t span) {
    list_push(arena, &part->spans_of_groups, span);
    return (uint32_t)part->spans_of_groups.count - 1;
}

/* Gives the new number of each old span, or SPAN_NONE. */
static const uint32_t *take_over_spans(Recomputation *recomputation, PartUpdate *update, const bool *is_open) {
    Arena *arena = recomputation->kept->counted.arena;
    uint32_t *numbers = ARENA_ARRAY(recomputation->read_snapshot->arena, uint32_t, update->old->spans.count);
    for (size_t at = 0; at < update->old->spans.count; at++) {
        const Span *old = &update->old->spans.items[at];
        numbers[at] = is_open[at] ? SPAN_NONE : (uint32_t)update->next->spans.count;
        if (is_open[at]) {
            continue;
        }
        Span span = {.id = arena_str(arena, old->id), .is_in_note = old->is_in_note};
        list_append(arena, &span.combined, old->combined);
        list_push(arena, &update->next->spans, span);
    }
    return numbers;
}

static void take_over(Recomputation *recomputation, PartUpdate *update) {
    Arena *scratch = recomputation->read_snapshot->arena, *arena = recomputation->kept->counted.arena;
    const KeptPart *old = update->old;
    KeptPart *next = update->next;
    FileChanges changes = file_changes_between(scratch, old->units, next->units);
    update->dropped = changes.removed.count;

    bool *is_outdated = ARENA_ARRAY(scratch, bool, old->spans_of_groups.count);
    for (size_t at = 0; at < changes.removed.count; at++) {
        is_outdated[old->groups[changes.removed.items[at]]] = true;
    }
    GroupedBlocks blocks = old->blocks;
    const uint32_t *spans =
        take_over_spans(recomputation, update, spans_open(recomputation, old, is_outdated, &blocks));

    uint32_t *groups = ARENA_ARRAY(scratch, uint32_t, old->spans_of_groups.count);
    for (size_t group = 0; group < old->spans_of_groups.count; group++) {
        uint32_t span = old->spans_of_groups.items[group];
        span = span == SPAN_NONE ? span : spans[span];
        groups[group] = is_outdated[group] ? GROUP_WANTED : add_group(arena, next, span);
    }
    for (size_t at = 0; at < next->units.count; at++) {
        size_t origin = changes.origins[at];
        next->groups[at] = origin == FILE_ADDED ? GROUP_WANTED : groups[old->groups[origin]];
    }
    for (const GroupedBlock *block = blocks.items; block < blocks.items + blocks.count; block++) {
        if (groups[block->group] != GROUP_WANTED) {
            list_push(arena, &next->blocks, (GroupedBlock){.stored = block->stored, .group = groups[block->group]});
        }
    }
}

void by_file_compare(Recomputation *recomputation, PartUpdate *update) {
    Arena *arena = recomputation->kept->counted.arena;
    KeptPart *next = update->next;
    next->units = list_units(arena, recomputation->survey, next->locations);
    next->groups = ARENA_ARRAY(arena, uint32_t, next->units.count);
    for (size_t at = 0; at < next->units.count; at++) {
        next->groups[at] = GROUP_WANTED;
    }
    if (update->old) {
        take_over(recomputation, update);
    }
    for (size_t at = 0; at < next->units.count; at++) {
        update->wanted += next->groups[at] == GROUP_WANTED;
    }
}

/* ---- Computing. ---- */

static StrList files_of(const StoredBlock *stored) {
    return stored->run.count ? stored->run : (StrList){.items = (Str *)&stored->file, .count = 1};
}

static bool are_all_traced(const KeptPart *part, StoredRows rows) {
    bool are_traced = true;
    for (size_t at = 0; are_traced && at < rows.count; at++) {
        StrList files = files_of(rows.items[at]);
        for (size_t file = 0; are_traced && file < files.count; file++) {
            size_t unit = kept_part_find(part, files.items[file]);
            are_traced = unit != SIZE_MAX && part->groups[unit] == GROUP_WANTED;
        }
    }
    return are_traced;
}

static void group_blocks(Arena *scratch, Arena *arena, KeptPart *part, StoredRows rows) {
    bool is_traced = are_all_traced(part, rows);
    uint32_t together = is_traced ? 0 : add_group(arena, part, SPAN_NONE);
    StrList *runs = ARENA_ARRAY(scratch, StrList, part->units.count);
    for (size_t at = 0; is_traced && at < rows.count; at++) {
        StrList run = rows.items[at]->run;
        for (size_t file = 0; file < run.count; file++) {
            runs[kept_part_find(part, run.items[file])] = run;
        }
    }
    for (size_t at = 0; at < part->units.count; at++) {
        if (part->groups[at] != GROUP_WANTED) {
            continue;
        }
        part->groups[at] = is_traced ? add_group(arena, part, SPAN_NONE) : together;
        for (size_t file = 0; file < runs[at].count; file++) {
            part->groups[kept_part_find(part, runs[at].items[file])] = part->groups[at];
        }
    }
    for (size_t at = 0; at < rows.count; at++) {
        uint32_t group = is_traced ? part->groups[kept_part_find(part, files_of(rows.items[at]).items[0])] : together;
        list_push(arena, &part->blocks, (GroupedBlock){.stored = rows.items[at], .group = group});
    }
}

static bool compute_wanted(Recomputation *recomputation, PartUpdate *update, Error *err) {
    KeptPart *next = update->next;
    FileChoice wanted = {.locations = next->locations};
    for (size_t at = 0; at < next->units.count; at++) {
        if (next->groups[at] == GROUP_WANTED) {
            list_push(recomputation->read_snapshot->arena, &wanted.paths, next->units.items[at].path);
        }
    }
    StoredRows rows;
    const Plan *plan = recompute_use_caches(recomputation, update->part->plan, update, err);
    if (!plan || !update_run(recomputation, plan, wanted, update->part->partials, &rows, err)) {
        return false;
    }
    group_blocks(recomputation->read_snapshot->arena, recomputation->kept->counted.arena, next, rows);
    return true;
}

bool by_file_compute(Recomputation *recomputation, PartUpdate *update, Error *err) {
    if ((update->wanted || !update->old) && !compute_wanted(recomputation, update, err)) {
        return false;
    }
    return !update->part->partials || spans_close(recomputation, update, err);
}
