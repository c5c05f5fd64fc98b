/* context.h: the insides of a session, and of one statement that is running in it. For the code that runs statements.
 */
#pragma once

#include "catalog/routines.h"
#include "session/doubt.h"
#include "session/session.h"
#include "session/settings/settings.h"
#include "session/stand_ins.h"

#define SETTING_OVERWRITE_MODE "spark.sql.sources.partitionOverwriteMode"

typedef struct SqlVariable SqlVariable;
typedef struct DryRun DryRun;
typedef struct SpentQuery SpentQuery;
typedef struct SessionTransaction SessionTransaction;

struct Session {
    Arena *arena;
    Engine *engine;
    CatalogRegistry *catalogs;
    ReadSet *reads;       /* of the attempt that is running, if the statement can write; else NULL */
    int64_t refreshed_at; /* as in TableContext */
    TemporaryViews *views;
    StandIns stand_ins;
    Options settings;
    DatabaseName current;
    Progress progress;
    Warnings warning_watcher;
    ReuseList reuse;    /* see session_reuse */
    Arena *reuse_arena; /* NULL while that is empty */
    LIST_OF(const SqlVariable *) variables;
    LIST_OF(StoredRoutine) routines; /* the temporary ones */
    ExprList python_functions; /* calls with no arguments, under the names that SQL knows them by; the newest counts */
    DoubtfulValues doubtful_values;
    StrList secrets;                 /* see session_secrets.h */
    SpentQuery *spent_queries;       /* see spent_queries.h */
    DryRun *dry_run;                 /* NULL unless it is one */
    SessionTransaction *transaction; /* NULL outside one; see transaction/transaction.h */
    Engine *private_engine;          /* room for the engine as a transaction sees it; NULL until the first */
};

typedef struct Command {
    Session *session;
    Arena *arena; /* freed when the statement ends */
    Semantics semantics;
    int64_t now; /* microseconds since the epoch */
    const Cancel *cancel;
    const Warnings *warnings; /* of this statement, for its session's user */
    ResultSink sink;
    Str text;                                   /* of the statement, for the caches' log; may be absent */
    StrList temporary_views_read;               /* those that the statement's own text has named so far */
    StrList other_temporaries_read;             /* the same of variables and temporary functions */
    MaterializationsRead materializations_read; /* the caches' rows that it has been given so far */
    Profile *profile;                           /* NULL unless someone is watching */
    ReuseLog *reuse_log;                        /* shared with the copies of this command */
    Doubt *doubt;                               /* shared with the copies of this command */
} Command;

/* OPERATION_NOT_ALLOWED, for what Spark refuses with no condition of its own. Returns false. */
bool command_refuse_operation(Error *err, const char *message);
