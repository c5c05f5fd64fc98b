/* transaction.c: beginning, failing and ending a transaction, as far as sessions and their caches go. */
#include "session/transaction/transaction.h"

static SessionTransaction *transaction_new(Budget *budget, bool is_dry_run, Error *err) {
    SessionTransaction *transaction = counted_new(budget, sizeof(SessionTransaction), err);
    if (transaction && !is_dry_run) {
        transaction->pending = pending_new(transaction->counted.arena);
    }
    return transaction;
}

bool job_transaction_begin(Engine *engine, bool is_dry_run, Error *err) {
    engine->job = transaction_new(engine->budget, is_dry_run, err);
    if (engine->job) {
        engine->job->is_job = true;
        arena_defer(engine->arena, counted_release, engine->job);
    }
    return engine->job;
}

/* The rest of the code finds the caches through the session's engine, so the session gets a copy of that. */
bool session_transaction_begin(Session *session, Error *err) {
    ASSERT(!session->transaction);
    Engine *engine = session->engine;
    SessionTransaction *transaction = transaction_new(engine->budget, session->dry_run, err);
    if (!transaction) {
        return false;
    }
    transaction->cache_arena = arena_child(transaction->counted.arena);
    transaction->caches = cache_fork(engine->cache, transaction->cache_arena, err);
    if (!session->private_engine) {
        session->private_engine = arena_copy(session->arena, engine, sizeof(Engine));
    }
    if (!transaction->caches || !arena_check(transaction->counted.arena, err)) {
        counted_release(transaction);
        return false;
    }
    transaction->shared_engine = engine;
    transaction->spent_queries = session->spent_queries;
    session->transaction = transaction;
    session->engine = session->private_engine;
    session_transaction_share_caches(session, false);
    return true;
}

void session_transaction_share_caches(Session *session, bool shares) {
    const SessionTransaction *transaction = session->transaction;
    if (transaction->caches) {
        session->private_engine->cache =
            shares ? transaction->shared_engine->cache : cache_fork_own(transaction->caches);
    }
}

static void settle_caches(Session *session, bool has_committed) {
    SessionTransaction *transaction = session->transaction;
    if (!transaction->caches) {
        return;
    }
    session_transaction_share_caches(session, true);
    session->engine = transaction->shared_engine;
    if (has_committed || !transaction->pending) {
        cache_fork_merge(transaction->caches);
    } else {
        StrList defined = overlay_defined_names(transaction->pending->catalog, transaction->cache_arena);
        cache_fork_discard(transaction->caches, transaction->pending->roots, defined);
        session->spent_queries = transaction->spent_queries;
    }
    transaction->caches = NULL;
    arena_free(transaction->cache_arena);
}

void session_transaction_fail(Session *session, Str cause) {
    PendingChanges *pending = session->transaction->pending;
    if (pending && pending->arena) {
        pending_end(pending, cause);
        pending_show(NULL, session->catalogs);
        settle_caches(session, false);
    }
}

void session_note_failure(Session *session, const Error *failure) {
    char message[ERROR_MESSAGE_SIZE];
    if (session->transaction) {
        session_transaction_fail(session, str_from(error_message(failure, message)));
    }
}

void session_transaction_end(Session *session, bool has_committed) {
    SessionTransaction *transaction = session->transaction;
    ASSERT(!transaction->is_job);
    if (transaction->pending) {
        pending_end(transaction->pending, (Str){0});
    }
    pending_show(NULL, session->catalogs);
    settle_caches(session, has_committed);
    session->transaction = NULL;
    counted_release(transaction);
}

void session_transaction_abandon(Session *session) {
    SessionTransaction *transaction = session->transaction;
    if (!transaction || transaction->is_job) {
        return;
    }
    session_transaction_end(session, false);
    session->engine->has_abandoned_transaction = true;
    warnings_report(&session->engine->outlet, "A session was closed inside a transaction, so that was rolled back.");
}

/* ---- Statements. ---- */

PendingChanges *session_transaction_enter(Command *command) {
    SessionTransaction *transaction = command->session->transaction;
    if (!transaction) {
        return NULL;
    }
    counted_keep(command->arena, transaction);
    pending_show(transaction->pending, command->session->catalogs);
    return transaction->pending;
}

/* A job that is not written for transactions may try a statement, and go on in another way if that fails. */
static bool fails_transaction(const Command *command, const Error *failure, bool is_script) {
    const SessionTransaction *transaction = command->session->transaction;
    if (is_script || failure->condition == ERR_NOT_IN_TRANSACTION) {
        return true;
    }
    if (transaction->is_job && transaction->has_begun != command->session) {
        return false;
    }
    /* What has no text is a question about a DataFrame. A client also cancels a query whose rows it has had enough of.
     */
    return command->doubt->is_change || (command->text.data && failure->condition != ERR_CANCELLED);
}

static void keep_settings(SessionTransaction *job, Options settings) {
    arena_free(job->settings_arena);
    job->settings_arena = arena_child(job->counted.arena);
    job->settings = options_copy(job->settings_arena, settings);
    job->settled_changes = job->pending->log.count;
}

void session_transaction_leave(Command *command, PendingChanges *pending, const Error *failure, bool is_script) {
    SessionTransaction *transaction = command->session->transaction;
    if (!pending || !pending->arena || (!command->text.data && !command->doubt->is_change && !is_script)) {
        return;
    }
    pending_end_statement(pending, !failure);
    size_t count = transaction->later.count;
    if (!count || transaction->later.items[count - 1].arena != transaction->later_arena) {
        arena_free(transaction->later_arena);
    }
    transaction->later_arena = NULL;
    if (transaction->is_job && pending->log.count != transaction->settled_changes) {
        keep_settings(transaction, command->session->settings);
    }
    if (failure && fails_transaction(command, failure, is_script)) {
        session_note_failure(command->session, failure);
    }
}
