/* after_commit.c: running a statement's last work, or keeping it for COMMIT. */
#include "command/transaction/after_commit.h"

Arena *command_commit_arena(Command *command) {
    SessionTransaction *transaction = command->session->transaction;
    if (!pending_now()) {
        return command->arena;
    }
    if (!transaction->later_arena) {
        transaction->later_arena = arena_child(transaction->counted.arena);
    }
    return transaction->later_arena;
}

void command_after_commit(Command *command, AfterCommit *work, void *context) {
    SessionTransaction *transaction = command->session->transaction;
    if (pending_now()) {
        list_push(transaction->counted.arena, &transaction->later,
                  (LaterWork){.work = work, .context = context, .arena = command_commit_arena(command)});
    } else {
        work(command, context);
    }
}

void after_commit_run(const Command *command, const SessionTransaction *transaction) {
    const LaterWork *end = transaction->later.items + transaction->later.count;
    for (const LaterWork *next = transaction->later.items; next < end; next++) {
        Command own = *command;
        own.arena = next->arena;
        next->work(&own, next->context);
        if (next + 1 == end || next[1].arena != next->arena) {
            arena_free(next->arena);
        }
    }
}
