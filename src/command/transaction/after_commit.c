/* after_commit.c: running a statement's last work, or keeping it for COMMIT. */
#include "command/transaction/after_commit.h"

Arena *command_commit_arena(Command *command) { return command->arena; }

void command_after_commit(Command *command, AfterCommit *work, void *context) { work(command, context); }
