/* folder_copy.h: the staged copy of a folder, by which a transaction renames a table or a partition. Private to
 * table/hive.
 *
 * The files themselves cannot move: others read them until COMMIT, and each table's commit is undone by itself after a
 * crash, so it may take files only from its own staging folders. */
#pragma once

#include "table/hive/listing/file_view.h"
#include "table/source.h"

typedef struct FolderContents {
    DataFileList entries; /* its files and folders, each folder first, with paths that are relative to it */
    uint64_t fingerprint;
} FolderContents;

/* As `view` shows it, but for the protocols' own folders. */
MUST_USE bool folder_copy_survey(Arena *arena, FileView *view, Str folder, FolderContents *contents, Error *err);
/* Into an empty staging folder, durably and with their permissions. It refuses a folder that keeps out someone whom a
 * new one would let in. */
MUST_USE bool folder_copy_stage(Arena *arena, const FolderContents *contents, Str folder, Str staging, Error *err);
