/* changes.h: the files that were added and removed between two versions of a table.
 *
 * A file's rows never change under the same stamp (provider.h), so this needs nothing of the provider but its listings.
 * Whoever wants to compare later keeps the stamps, which stay valid when the files are gone. */
#pragma once

#include "table/source.h"

typedef struct FileStamp {
    Str path;
    uint64_t stamp; /* made from data_file_stamp */
} FileStamp;
/* Sorted by path, with no path twice. */
typedef LIST_OF(FileStamp) FileStamps;

/* A file that has another stamp counts as both removed and added. */
typedef struct FileChanges {
    LIST_OF(size_t) removed; /* positions in `before` */
    size_t *origins;         /* for each file of `after`, its position in `before`, or FILE_ADDED */
} FileChanges;
#define FILE_ADDED SIZE_MAX

FileChanges file_changes_between(Arena *arena, FileStamps before, FileStamps after);
