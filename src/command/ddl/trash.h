/* trash.h: Hadoop's trash, which keeps the files of what is dropped when fs.trash.interval is more than 0.
 *
 * A folder is kept as .Trash/Current/<its path> in the user's home: $HOME on a disk, and /user/NAME in its bucket on
 * S3. The files are linked or copied there before the drop, so a drop that fails has lost nothing. In a transaction,
 * COMMIT does that. The engine never empties the trash. */
#pragma once

#include "command/command.h"

/* Keeps `folder`, which is that of `table` or of one of its partitions, if dropping it would delete the files. */
MUST_USE bool trash_keep(const Command *command, const Table *table, Str folder, Error *err);
/* The same for each table of a database. */
MUST_USE bool trash_keep_database(const Command *command, const Database *database, Error *err);
