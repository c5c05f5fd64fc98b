/* session_run.h: running statements in a session. This is where every front end enters.
 *
 * A statement that fails leaves the session usable, and leaves the table that it was writing as it was. */
#pragma once

#include "session/session.h"

typedef struct Command Command;

/* Runs `work` as a statement of the session, on a deep stack. This is how DataFrames reach what follows. */
typedef bool CommandWork(Command *command, void *context, Error *err);
MUST_USE bool session_run_work(Session *session, CommandWork *work, void *context, const Cancel *cancel, Error *err);
