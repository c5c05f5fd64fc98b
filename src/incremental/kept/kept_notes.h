/* kept_notes.h: merged parts (kept.h) as notes beside a table, from which another process of the same build goes on.
 *
 * One note has the units, the rows by key and the combined states. Each span has a note of its own for the states of
 * its groups, which is read only when that span changes. */
#pragma once

#include "incremental/kept/kept.h"
#include "table/notes.h"

/* NULL if there is none, or it cannot be read. `arena` holds the one reference. */
const Kept *kept_notes_read(const Notes *notes, Arena *arena);
/* Adds the blocks of that span's groups to `blocks`, and `arena` holds them. On failure it adds none. */
bool kept_notes_read_span(const Notes *notes, Arena *arena, const KeptPart *part, size_t span, GroupedBlocks *blocks);

/* Writes what the notes lack, as far as that works. Gives the names of all that `kept` needs. */
StrList kept_notes_write(Notes *notes, Arena *arena, const Kept *kept);
