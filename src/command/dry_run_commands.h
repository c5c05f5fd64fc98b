/* dry_run_commands.h: what commands do in a dry run, in place of their work.  */
#pragma once

#include "command/dml/write.h"
#include "session/dry_run_notes.h"

MUST_USE bool dry_run_query(Command *command, const Plan *plan, Error *err);
MUST_USE bool dry_run_write(Command *command, const Write *write, Error *err);
MUST_USE bool dry_run_change(Command *command, CacheWrite write, Error *err);

/* Whether the statement failed only for want of a partition that an earlier one might have written. */
bool dry_run_excuses(const Command *command, const Error *err);
