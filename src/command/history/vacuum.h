/* vacuum.h: deleting for good what is kept of a table's past. */
#pragma once

#include "command/command.h"

/* After DROP TABLE ... PURGE: deletes the old versions and the notes of a table whose files may outlive it. In a
 * transaction that waits for COMMIT. */
MUST_USE bool vacuum_after_purge(Command *command, const Table *table, Error *err);
/* After DROP PARTITION ... PURGE, whose own commit keeps no version. That waits too. */
MUST_USE bool vacuum_notes(Command *command, const Table *table, Error *err);
/* After a table is dropped or renamed. A managed one's notes go with its folder, but a transaction may put another
 * table there before that has gone. */
void vacuum_vacated_place(Command *command, const Table *table);
