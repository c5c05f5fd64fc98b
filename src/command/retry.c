/* retry.c: attempts, and the pauses between them. */
#include "command/retry.h"

#include "base/hash.h"
#include "rdd/profile/profile.h"
#include "table/read_set.h"

#include <unistd.h>

/* A statement gives up once it has used both its attempts and its time, so a quick one outlasts a burst of writers. */
enum { LEAST_ATTEMPTS = 10, LEAST_SECONDS = 20, LONGEST_PAUSE_MICROSECONDS = 20000 };

bool retry_if_name_was_taken(Str name, Error *err) {
    return err->condition == ERR_TABLE_OR_VIEW_ALREADY_EXISTS &&
           error_set(err, ERR_CONCURRENT_WRITE, param_id("path", name));
}

static bool attempt(Command *command, CommandWork *work, void *context, Error *err) {
    Command before = *command;
    command->arena = arena_child(before.arena);
    Session *session = command->session;
    ReadSet *outer = session->reads;
    session->reads = read_set_new(command->arena, session->catalogs);
    bool ok = work(command, context, err);
    session->reads = outer;
    if (command->text.data != before.text.data) { /* as when a DataFrame holds SQL */
        command->text = arena_str(before.arena, command->text);
    }
    arena_free(command->arena);
    command->arena = before.arena;
    command->materializations_read = before.materializations_read;
    command->temporary_views_read = before.temporary_views_read;
    command->other_temporaries_read = before.other_temporaries_read;
    return ok;
}

/* A table that went between its lookup and its listing is looked up again, but a DataFrame will name the same one. */
static bool deserves_another(const Error *err, int attempts, int64_t nanoseconds) {
    if (err->condition == ERR_TABLE_CHANGED_MEANWHILE) {
        return attempts < LEAST_ATTEMPTS;
    }
    return err->condition == ERR_CONCURRENT_WRITE &&
           (attempts < LEAST_ATTEMPTS || nanoseconds < (int64_t)LEAST_SECONDS * 1000000000);
}

bool command_retry(Command *command, CommandWork *work, void *context, Error *err) {
    int64_t start = profile_clock();
    size_t first_reuse = reuse_log_count(command->reuse_log);
    for (int attempts = 1; !attempt(command, work, context, err); attempts++) {
        reuse_log_abandon(command->reuse_log, first_reuse);
        int64_t now = profile_clock();
        if (!deserves_another(err, attempts, now - start) || !cancel_check(command->cancel, err)) {
            return false;
        }
        /* At random, so that two statements that met do not keep meeting. */
        uint64_t longest = MIN((uint64_t)attempts * 500, LONGEST_PAUSE_MICROSECONDS);
        usleep((useconds_t)(hash_integer((uint64_t)now) % longest));
    }
    return true;
}
