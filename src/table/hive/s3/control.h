/* control.h: what is in a table's control folder besides its state, and removing what nobody needs any more. */
#pragma once

#include "table/hive/s3/lease.h"
#include "table/hive/s3/state.h"

Str object_staging_path(Arena *arena, Str root, Str lease_name);

/* Removes dead leases, the staged files and uploads of dead writers, and the copies that no live reader can need. It
 * takes no lock. */
MUST_USE bool control_sweep(Arena *scratch, Str root, Error *err);

/* Copies the files that a commit has made garbage to where the readers who listed them will look, if there are any. */
MUST_USE bool control_keep_spares(Arena *scratch, const TableState *state, Error *err);

/* For a table that is gone. */
MUST_USE bool control_remove_notes(Arena *scratch, Str root, Error *err);
