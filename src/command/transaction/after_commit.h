/* after_commit.h: work that a statement leaves for when its writes have really committed.
 *
 * Call these once transaction_commit has succeeded. Outside a session's transaction the work runs at once. Inside one
 * it runs after COMMIT, in the order in which it was left, and never if that is rolled back. Later statements of the
 * transaction may by then have changed or dropped what this one wrote. */
#pragma once

#include "session/transaction/transaction.h"

/* Lasts until the work has run or been dropped. All that `context` points to must live there. */
Arena *command_commit_arena(Command *command);
void command_after_commit(Command *command, AfterCommit *work, void *context);

/* For the COMMIT of `transaction`, once that has ended. */
void after_commit_run(const Command *command, const SessionTransaction *transaction);
