/* session.h: one user's settings, temporary views and current database, under which statements run
 * (command/session_run.h).
 *
 * One thread uses a session at a time; the sessions of an engine may run at once. */
#pragma once

#include "rdd/profile/profile.h"
#include "session/engine.h"
#include "sql/statement.h"

typedef struct Session Session;

/* spark-sql prints the results of a few commands as Hive did. */
typedef enum ResultStyle {
    RESULT_ROWS,
    RESULT_NAMES,       /* only the second column */
    RESULT_DESCRIPTION, /* padded, with nothing for NULL */
} ResultStyle;

typedef struct ResultShape {
    const Type *schema; /* a struct type */
    ResultStyle style;
    const Zone *zone; /* in which timestamps are shown */
} ResultShape;

/* `begin` is called once before the rows, and not at all by a statement that has no result. A query can still fail
 * after it, but not after its first row. Both may be called on another thread while the caller waits. */
typedef struct ResultSink {
    void (*begin)(void *context, ResultShape shape);
    ResultCallback *receive;
    void *context;
} ResultSink;

extern const ResultSink discarding_sink;

MUST_USE Session *session_open(Engine *engine, Error *err);
/* A transaction that it has begun is rolled back. NULL is ignored. */
void session_close(Session *session);

/* Valid until the next statement. */
Options session_settings(const Session *session);
Str session_database(const Session *session);

void session_watch_progress(Session *session, Progress progress);
/* When a statement ends, its warnings are redacted and go to the engine's outlet and to `watcher`, on the thread that
 * ran it. */
void session_watch_warnings(Session *session, Warnings watcher);

/* What the last statement reused and computed, as in shown_reuse.h; nothing if it failed. Valid until the next. */
ReuseList session_reuse(const Session *session);

/* For a statement that has failed without the session seeing that: it fails the transaction, if there is one. */
void session_note_failure(Session *session, const Error *failure);

/* As SET does. */
MUST_USE bool session_set(Session *session, Str key, Str value, Error *err);
