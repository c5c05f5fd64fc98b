/* disguise.h: renaming the files in a folder that is moved aside to be kept. Private to table/hive.
 *
 * Some programs enter hidden folders for a recursive pattern. A file that still had its name would be read by
 * them beside the one that replaced it. The renames are moves of the commit, so they are undone and followed like any
 * others. A file that is moved aside by itself is named by a hash, and needs none. */
#pragma once

#include "table/hive/history/new_version.h"

/* Adds them to `*steps`, which are the commit's others, and to the version's moves. */
MUST_USE bool disguise_kept_files(NewVersion *version, Steps *steps, Error *err);
/* The same folder, and a name that is a hash of the file's own. */
Str disguise_path(Arena *arena, Str path);
