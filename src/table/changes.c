/* changes.c: merging two sorted lists of files. */
#include "table/changes.h"

FileChanges file_changes_between(Arena *arena, FileStamps before, FileStamps after) {
    FileChanges changes = {.origins = ARENA_ARRAY(arena, size_t, after.count)};
    size_t old = 0;
    for (size_t at = 0; at < after.count; at++) {
        FileStamp file = after.items[at];
        ASSERT(at == 0 || str_compare(after.items[at - 1].path, file.path) < 0);
        changes.origins[at] = FILE_ADDED;
        for (; old < before.count && str_compare(before.items[old].path, file.path) <= 0; old++) {
            if (before.items[old].stamp == file.stamp && str_equal(before.items[old].path, file.path)) {
                changes.origins[at] = old;
            } else {
                list_push(arena, &changes.removed, old);
            }
        }
    }
    for (; old < before.count; old++) {
        list_push(arena, &changes.removed, old);
    }
    return changes;
}
