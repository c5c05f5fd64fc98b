/* after_commit.c: running a statement's last work, or keeping it for COMMIT. */
#include "command/transaction/after_commit.h"

Arena *command_commit_arena(Command *command) {
    return pending_now() ? command->session->transaction->counted.arena : command->arena;
}

void command_after_commit(Command *command, AfterCommit *work, void *context) {
    if (pending_now()) {
        list_push(command_commit_arena(command), &command->session->transaction->later,
                  (LaterWork){.work = work, .context = context});
    } else {
        work(command, context);
    }
}
