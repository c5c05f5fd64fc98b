/* annex.h: room for a commit on another file system. Private to table/hive.
 *
 * A partition may be on another disk than its table's control folder, and no rename leads from one to the other. A
 * staging folder or a generation then gets an annex: a hidden folder inside the partition's, to which it has a link.
 *
 *     warehouse/.orders.firesteel/staging-<uuid>/annex-<hash>  ->  /disk2/day1/.firesteel-<hash>
 *
 * The link is made first, so whoever removes the owner finds every annex, also after a crash. */
#pragma once

#include "io/file_system.h"

/* Makes the annex of `owner` in `folder`, unless it has one. */
MUST_USE bool annex_open(Arena *arena, Str owner, Str folder, Str *annex, Error *err);
/* Removes `owner` and its annexes. */
MUST_USE bool annex_remove_with_owner(Arena *scratch, Str owner, Error *err);
bool annex_has_name(Str name);
