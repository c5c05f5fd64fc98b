/* notes.h: bookkeeping that is stored beside a table or a path, where no reader of its rows sees it.
 *
 * A note is a hint. It is not synced, it may be lost at any time, and a failure to keep one is no error. But it is read
 * whole and as it was written, or not at all. Notes go when their table does, and on a disk only their owner can read
 * them, since they may hold values that the table does not show.
 *
 * Each belongs to a *topic*, such as one statement. Topics and names are letters, digits and dashes. */
#pragma once

#include "table/provider.h"

typedef struct Notes Notes;

/* Those of `topic` at the source's location. It changes nothing there. NULL if the provider keeps no notes. */
Notes *notes_open(Arena *arena, const Source *source, Str topic);

/* The bytes live in `arena`. Absent if the note is missing, damaged or unreadable. */
Str notes_read(const Notes *notes, Arena *arena, Str name);
/* Replaces the note, and says whether that worked. The table must exist. */
bool notes_write(Notes *notes, Str name, Str bytes);

/* Removes the topic's notes but for `kept`. Other topics go too: all of them if `is_only_topic`, and otherwise the
 * oldest, where they take too much room. */
void notes_tidy(Notes *notes, StrList kept, bool is_only_topic);

/* Removes every note of the source's table, those of its partitions' paths too. */
MUST_USE bool notes_remove_all(Arena *scratch, const Source *source, Error *err);
