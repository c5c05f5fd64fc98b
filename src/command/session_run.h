/* session_run.h: running statements in a session. This is where every front end enters.
 *
 * A statement that fails leaves the session usable, and leaves the table that it was writing as it was. Inside a
 * transaction it fails that too (session/transaction/transaction.h). */
#pragma once

#include "session/session.h"

typedef struct Command Command;

/* Runs one statement, whose variables are already replaced. An error's origin is in `text`. `cancel` may be NULL. */
MUST_USE bool session_run_sql(Session *session, Str text, ResultSink sink, const Cancel *cancel, Error *err);
/* The same for a statement that only reads, and that the user did not ask for. Its failure fails no transaction. */
MUST_USE bool session_probe_sql(Session *session, Str text, ResultSink sink);

/* A statement with what its text no longer shows. Either of these can stop it: see doubt.h. */
typedef struct ScriptStatement {
    Str text;
    Str unset_variable;   /* as variables_substitute gives it */
    bool is_unterminated; /* the input ended before its semicolon, and may have been cut short */
} ScriptStatement;

MUST_USE bool session_run_script_statement(Session *session, ScriptStatement statement, ResultSink sink,
                                           const Cancel *cancel, Error *err);
/* Runs a statement, with its unresolved plans, that was built and not parsed. */
MUST_USE bool session_run(Session *session, const Statement *statement, ResultSink sink, const Cancel *cancel,
                          Error *err);

/* Runs `work` as a statement of the session, on a deep stack. This is how DataFrames reach what follows. */
typedef bool CommandWork(Command *command, void *context, Error *err);
MUST_USE bool session_run_work(Session *session, CommandWork *work, void *context, const Cancel *cancel, Error *err);
