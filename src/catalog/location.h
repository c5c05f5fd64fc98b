/* location.h: where a table, a partition or a database is.
 *
 * A location is an absolute path, or the URI of an object, with no `.`, `..` or final slash. It may be a glob. A *real*
 * path is a location whose symbolic links have been resolved, so that two of them can be compared as text. Results live
 * in the arena that is passed. */
#pragma once

#include "io/file_system.h"

/* From a path or a URI. Fails if no file system has its scheme. */
MUST_USE bool location_resolve(Arena *arena, Str path, Str *location, Error *err);
/* As Spark shows it: with `file:` before a local path. */
Str location_uri(Arena *arena, Str location);
/* The folders of `pattern` before the first that has a wildcard; all of a path that has none, or is local and exists as
 * it is. */
Str location_fixed_part(Arena *arena, Str pattern);
/* Whether `path` is `folder` or is under it, once links are followed. */
MUST_USE bool location_holds(Arena *scratch, Str folder, Str path, bool *holds, Error *err);
/* Whether either holds the other. One that cannot be examined is assumed to. */
bool locations_overlap(Arena *scratch, Str a, Str b);

/* `path` with its links resolved, as far as it exists. */
MUST_USE bool path_real(Arena *arena, Str path, Str *real, Error *err);
/* path_is_within for real paths, to which `s3:` and `s3a:` are one. */
bool real_path_is_within(Str path, Str folder);
bool real_paths_equal(Str a, Str b);
