/* statements.c: BEGIN, COMMIT and ROLLBACK, and the commit at the end of a job. */
#include "command/changes.h"
#include "command/command.h"
#include "command/transaction/after_commit.h"
#include "command/transaction/job.h"
#include "session/query.h"

static bool is_open(const Session *session) {
    const SessionTransaction *transaction = session->transaction;
    return transaction && (!transaction->is_job || transaction->has_begun == session);
}

static bool refuse_failed(Str cause, Error *err) {
    return error_set(err, ERR_TRANSACTION_HAS_FAILED, param_str("cause", cause),
                     param_text("advice", "It has been rolled back."));
}

bool run_begin(Command *command, UNUSED const Statement *statement, Error *err) {
    Session *session = command->session;
    SessionTransaction *transaction = session->transaction;
    if (!transaction) {
        return session_transaction_begin(session, err);
    }
    if (!transaction->is_job || transaction->has_begun) {
        return error_set(err, ERR_TRANSACTION_ALREADY_ACTIVE);
    }
    transaction->has_begun = session;
    return true;
}

/* ---- Committing. ---- */

/* The transaction has told only its own caches of its changes so far. */
static bool fill_shared_snapshots(Command *command, Error *err) {
    Session *session = command->session;
    PendingChanges *pending = pending_hide(session->catalogs);
    session_transaction_share_caches(session, true);
    bool ok = true;
    for (size_t at = 0; ok && at < pending->roots.count; at++) {
        ok = change_will_happen(command, pending->roots.items[at], err);
    }
    session_transaction_share_caches(session, false);
    pending_reveal(pending, session->catalogs);
    return ok;
}

/* `*stands` can be true although it fails, as for any write. */
static bool commit_changes(Command *command, bool *stands, Error *err) {
    const SessionTransaction *transaction = command->session->transaction;
    PendingChanges *pending = transaction->pending;
    *stands = !pending;
    if (!pending || pending->failure.data) {
        return !pending || refuse_failed(pending->failure, err);
    }
    TableContext context = command_table_context(command);
    bool ok = (transaction->is_job || fill_shared_snapshots(command, err)) && pending_commit(pending, &context, err);
    *stands = ok || err->condition == ERR_OBJECT_STORE_OLD_FILES_REMAIN;
    return ok;
}

static void finish_commit(Command *command, const SessionTransaction *transaction) {
    for (size_t at = 0; !transaction->is_job && transaction->pending && at < transaction->pending->roots.count; at++) {
        change_has_happened(command, transaction->pending->roots.items[at]);
    }
    after_commit_run(command, transaction);
}

bool run_commit(Command *command, UNUSED const Statement *statement, Error *err) {
    Session *session = command->session;
    SessionTransaction *transaction = session->transaction;
    if (!is_open(session)) {
        return error_set(err, ERR_TRANSACTION_NOT_ACTIVE);
    }
    if (transaction->is_job) {
        transaction->has_begun = NULL;
        return !transaction->pending || !transaction->pending->failure.data ||
               refuse_failed(transaction->pending->failure, err);
    }
    bool stands, ok = commit_changes(command, &stands, err);
    session_transaction_end(session, stands);
    if (stands) {
        finish_commit(command, transaction);
    }
    return ok;
}

/* ---- Rolling back. ---- */

static void roll_back(Session *session, const char *cause) {
    if (session->transaction->is_job) {
        session->transaction->has_begun = NULL;
        session_transaction_fail(session, str_from(cause));
    } else {
        session_transaction_end(session, false);
    }
}

/* With no transaction it succeeds, since programs roll back after any error, that of a COMMIT included. */
bool run_rollback(Command *command, UNUSED const Statement *statement, UNUSED Error *err) {
    if (is_open(command->session)) {
        roll_back(command->session, "The job ran ROLLBACK, which under --atomic undoes all of it.");
    } else if (command->session->transaction) {
        warnings_report(command->warnings, "ROLLBACK does nothing without a BEGIN TRANSACTION, also under --atomic.");
    }
    return true;
}

/* ---- Jobs. ---- */

bool job_check_transaction_ended(Session *session, Error *err) {
    if (!is_open(session)) {
        return true;
    }
    roll_back(session, "The script ended between a BEGIN and its COMMIT.");
    return error_set(err, ERR_TRANSACTION_NOT_ENDED, param_text("what", "script"));
}

static bool commit_job(Command *command, UNUSED void *context, Error *err) {
    const SessionTransaction *job = command->session->transaction;
    command->text = STR("COMMIT");
    if (job->has_begun) {
        return error_set(err, ERR_TRANSACTION_NOT_ENDED, param_text("what", "job"));
    }
    if (job->pending && job->pending->failed_writes.count) {
        return refuse_failed(arena_format(command->arena, "The job's last write to %s failed, and the job went on.",
                                          job->pending->failed_writes.items[0].data),
                             err);
    }
    bool stands, ok = commit_changes(command, &stands, err);
    if (stands) {
        finish_commit(command, job);
    }
    return ok;
}

bool job_commit(Engine *engine, const Cancel *cancel, Error *err) {
    Session *session = session_open(engine, err);
    if (session && engine->job->settings_arena) {
        session->settings = options_copy(session->arena, engine->job->settings);
    }
    bool ok = session && session_run_work(session, commit_job, NULL, cancel, err);
    session_close(session);
    return ok;
}
