/* listing.h: what is at a location, as of one moment.
 *
 * Names that start with `.`, or with `_` unless they hold a `=`, are hidden and skipped, as are empty files. */
#pragma once

#include "catalog/location.h"
#include "table/hive/details.h"

/* Whether a file of this name would be read as one of the source's. */
bool source_admits_name(Arena *scratch, const Source *source, Str name);

/* Fails if a file that is not hidden is at or under `location`: with LOCATION_ALREADY_EXISTS for the folder of
 * `table`, or if that is NULL with PATH_ALREADY_EXISTS. */

MUST_USE bool location_check_free(Arena *scratch, Str location, const Table *table, Error *err);
/* Whether this user could commit to it. An object store tells only by refusing. */
bool location_may_be_writable(Arena *scratch, Str location);

bool file_name_is_hidden(Str name);

/* The data files of a file, a folder or a glob. Unless `skipped` is NULL, partitions are refused, and it becomes a
 * subfolder that was not entered, or absent. Fails with PATH_NOT_FOUND. */
MUST_USE bool location_list_files(Arena *arena, Str location, Semantics semantics, DataFileList *files, Str *skipped,
                                  Error *err);
/* Fails by name if `location` belongs to a table of a format such as Delta Lake, which a plain write would damage. */
MUST_USE bool location_check_plain(Arena *scratch, Str location, bool adds_files, Error *err);
/* Whether some of its subfolders are named as partitions are. */
MUST_USE bool location_has_partitions(Arena *scratch, Str location, bool *has_partitions, Error *err);
/* Fails by name if a table's `location` is a single file or a glob. */
MUST_USE bool location_check_folder(Arena *scratch, Str location, Error *err);

/* The name that Hive gives to a file whose own is taken. */
Str path_of_numbered_copy(Arena *arena, Str path, unsigned number);
