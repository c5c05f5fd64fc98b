/* transaction.h: the state of a transaction that spans statements. docs/transactions.md describes its behaviour.
 *
 * One that a session begins is that session's alone. A *job's*, under --atomic, is shared by all sessions of the
 * engine, whose statements must then take turns. A BEGIN inside a job's only marks a part of it.
 *
 * A transaction that has *failed* has dropped its changes already. It stays the session's, and refuses further changes,
 * until it is ended. */
#pragma once

#include "base/memory/counted.h"
#include "cache/fork.h"
#include "session/context.h"
#include "table/pending/pending.h"

/* It cannot fail the commit. Inside a transaction, `command` is the one that committed that. */
typedef void AfterCommit(Command *command, void *context);

typedef struct LaterWork {
    AfterCommit *work;
    void *context;
    Arena *arena; /* that of its statement's work, which neighbours may share */
} LaterWork;

struct SessionTransaction {
    Counted counted;         /* each running statement has a reference */
    PendingChanges *pending; /* NULL in a dry run */
    LIST_OF(LaterWork) later;
    Arena *later_arena; /* for the running statement's; NULL until it asks */

    /* Of a session's own. */
    Engine *shared_engine; /* while the session has a private one, with `caches` */
    Arena *cache_arena;
    CacheFork *caches;
    SpentQuery *spent_queries; /* the session's, at the start */

    /* Of a job's. */
    bool is_job;
    const Session *has_begun; /* the one that is between a BEGIN and its COMMIT, or NULL */
    Options settings;         /* of the session that made the last change, under which it is committed */
    Arena *settings_arena;    /* NULL until then */
    size_t settled_changes;   /* how many there were then */
};

/* Before the engine has a session. The transaction lasts as long as the engine. */
MUST_USE bool job_transaction_begin(Engine *engine, bool is_dry_run, Error *err);
MUST_USE bool session_transaction_begin(Session *session, Error *err);

/* Has the session use the engine's own caches again, or the transaction's. */
void session_transaction_share_caches(Session *session, bool shares);
/* Drops its changes, unless it has failed already. */
void session_transaction_fail(Session *session, Str cause);
/* For the session's own, whose changes are dropped unless it `has_committed`. */
void session_transaction_end(Session *session, bool has_committed);
/* As the session closes: rolls back its own, and warns of that. */
void session_transaction_abandon(Session *session);

/* Around each statement. The first gives what its file scope is to name, and the second does nothing if that was NULL.
 * `failure` is NULL if the statement succeeded. `is_script` says that no program could have handled one. */
PendingChanges *session_transaction_enter(Command *command);
void session_transaction_leave(Command *command, PendingChanges *pending, const Error *failure, bool is_script);
