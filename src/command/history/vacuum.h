/* vacuum.h: deleting for good what is kept of a table's past. */
#pragma once

#include "command/command.h"

/* After DROP TABLE ... PURGE: deletes the old versions and the notes of a table whose files may outlive it. In a
 * transaction that waits for COMMIT. */
MUST_USE bool vacuum_after_purge(Command *command, const Table *table, Error *err);
/* After DROP PARTITION ... PURGE, whose own commit keeps no version. */
MUST_USE bool vacuum_notes(const Command *command, const Table *table, Error *err);
