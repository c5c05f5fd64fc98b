/* kept.c: holding and finding what is kept. */
#include "incremental/kept/kept.h"

#include <stdlib.h>

Kept *kept_new(Budget *budget, Error *err) { return counted_new(budget, sizeof(Kept), err); }

void kept_hold(Kept *kept, StoredRows rows) {
    for (size_t at = 0; at < rows.count; at++) {
        block_set_keep(kept->counted.arena, rows.items[at]->set);
    }
}

StoredRows kept_part_rows(Arena *arena, const KeptPart *part) {
    StoredRows rows = {0};
    for (size_t at = 0; at < part->blocks.count; at++) {
        list_push(arena, &rows, part->blocks.items[at].stored);
    }
    return rows;
}

StoredRows kept_part_blocks(Arena *arena, const KeptPart *part) {
    StoredRows all = kept_part_rows(arena, part);
    for (size_t at = 0; at < part->spans.count; at++) {
        list_append(arena, &all, part->spans.items[at].combined);
    }
    return all;
}

StoredRows kept_all_blocks(Arena *arena, const Kept *kept) {
    StoredRows all = kept->rows;
    for (size_t at = 0; kept->is_merged && at < kept->parts.count; at++) {
        list_append(arena, &all, kept_part_blocks(arena, kept->parts.items[at]));
    }
    return all;
}

const KeptPart *kept_rows_by_file(const Kept *kept) {
    return kept->parts.count && kept->parts.items[0]->method == PART_ROWS_BY_FILE ? kept->parts.items[0] : NULL;
}

static int compare_name(const void *name, const void *unit) {
    return str_compare(*(const Str *)name, ((const FileStamp *)unit)->path);
}

size_t kept_part_find(const KeptPart *part, Str name) {
    const FileStamp *unit = name.data && part->units.count
                                ? bsearch(&name, part->units.items, part->units.count, sizeof(FileStamp), compare_name)
                                : NULL;
    return unit ? (size_t)(unit - part->units.items) : SIZE_MAX;
}

Kept *kept_without_spilled(Arena *scratch, const Kept *old) {
    Error no_memory;
    const KeptPart *before = kept_rows_by_file(old);
    Kept *kept = before && before->units.count ? kept_new(arena_budget(scratch), &no_memory) : NULL;
    if (!kept) {
        return NULL;
    }
    Arena *arena = kept->counted.arena;
    bool *is_spilled = ARENA_ARRAY(scratch, bool, before->spans_of_groups.count);
    for (const GroupedBlock *next = before->blocks.items; next < before->blocks.items + before->blocks.count; next++) {
        is_spilled[next->group] |= !block_is_in_memory(next->stored->block) || block_is_lost(next->stored->block);
    }
    KeptPart part = {.method = before->method,
                     .shape = before->shape,
                     .other_stamps = before->other_stamps,
                     .groups = ARENA_ARRAY(arena, uint32_t, before->units.count)};
    for (size_t at = 0; at < before->locations.count; at++) {
        list_push(arena, &part.locations, arena_str(arena, before->locations.items[at]));
    }
    list_append(arena, &part.spans_of_groups, before->spans_of_groups);
    for (size_t at = 0; at < before->units.count; at++) {
        FileStamp unit = before->units.items[at];
        if (!is_spilled[before->groups[at]]) {
            part.groups[part.units.count] = before->groups[at];
            list_push(arena, &part.units, (FileStamp){.path = arena_str(arena, unit.path), .stamp = unit.stamp});
        }
    }
    for (const GroupedBlock *next = before->blocks.items; next < before->blocks.items + before->blocks.count; next++) {
        if (!is_spilled[next->group]) {
            list_push(arena, &part.blocks, *next);
            list_push(arena, &kept->rows, next->stored);
        }
    }
    kept_hold(kept, kept->rows);
    list_push(arena, &kept->parts, arena_copy(arena, &part, sizeof(part)));
    return kept;
}
