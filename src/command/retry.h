/* retry.h: running a statement again when another writer changed what it relied on. */
#pragma once

#include "command/command.h"

/* Runs `work` under a read set (table/read_set.h), and again as long as it fails only for having lost a
 * race. It must change nothing in that case. During each attempt the command has an arena that is freed after it. */
MUST_USE bool command_retry(Command *command, CommandWork *work, void *context, Error *err);

/* For a statement that found `name` free. If the error says that the table exists, makes it one to retry. Returns
 * false.
 */
bool retry_if_name_was_taken(Str name, Error *err);
