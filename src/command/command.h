/* command.h: one statement being run, and the function that runs each kind. For src/session and src/connect. */
#pragma once

#include "catalog/routines.h"
#include "command/doubt.h"
#include "session/session.h"
#include "session/settings/settings.h"

typedef struct SqlVariable SqlVariable;
typedef struct DryRun DryRun;
typedef struct SpentQuery SpentQuery;

struct Session {
    Arena *arena;
    Engine *engine;
    CatalogRegistry *catalogs;
    Catalog *catalog;
    ReadSet *reads;       /* of the attempt that is running, if the statement can write; else NULL */
    int64_t refreshed_at; /* as in TableContext */
    TemporaryViews *views;
    Options settings;
    Str database;
    Progress progress;
    Warnings warning_watcher;
    LIST_OF(const SqlVariable *) variables;
    LIST_OF(StoredRoutine) routines; /* the temporary ones */
    ExprList python_functions; /* calls with no arguments, under the names that SQL knows them by; the newest counts */
    DoubtfulValues doubtful_values;
    StrList secrets;           /* see session_secrets.h */
    SpentQuery *spent_queries; /* see spent_queries.h */
    DryRun *dry_run;           /* NULL unless it is one */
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
    Doubt *doubt;                               /* shared with the copies of this command */
} Command;

/* OPERATION_NOT_ALLOWED, for what Spark refuses with no condition of its own. Returns false. */
bool command_refuse_operation(Error *err, const char *message);

/* Runs `work` as a statement of the session, on a deep stack. This is how DataFrames reach what follows. */
typedef bool CommandWork(Command *command, void *context, Error *err);
MUST_USE bool session_run_work(Session *session, CommandWork *work, void *context, const Cancel *cancel, Error *err);

typedef bool CommandRunner(Command *command, const Statement *statement, Error *err);

/* session.c: of any kind */
CommandRunner command_run;
/* sql_variables.c, routines.c */
CommandRunner run_declare, run_set_variables, run_drop_variable, run_execute, run_create_function, run_drop_function;

/* query.c, command/show/explain.c */
CommandRunner run_query, run_explain;
/* command/dml/insert.c, command/dml/rows/commands.c, load.c */
CommandRunner run_insert, run_change_rows, run_load;
/* command/ddl/database.c */
CommandRunner run_create_database, run_alter_database, run_drop_database, run_use;
/* command/ddl/table.c */
CommandRunner run_create_table, run_drop_table;
/* command/ddl/view.c */
CommandRunner run_create_view, run_alter_view;
/* command/ddl/alter.c */
CommandRunner run_rename, run_set_properties, run_set_location, run_add_columns;
CommandRunner run_change_column;
/* command/utility/statistics.c */
CommandRunner run_analyze, run_analyze_tables;
/* command/ddl/partition.c */
CommandRunner run_add_partitions, run_drop_partitions, run_rename_partition, run_move_partition,
    run_set_partition_serde, run_repair, run_truncate;
/* command/ddl/register.c */
CommandRunner run_register;
/* command/show/show.c, show_create.c */
CommandRunner run_show_databases, run_show_current_database, run_show_tables, run_show_functions, run_show_partitions;
CommandRunner run_show_columns, run_show_properties, run_show_catalogs, run_show_create;
/* command/show/describe.c */
CommandRunner run_describe_database, run_describe_table, run_describe_query, run_describe_function;
/* command/utility/settings.c */
CommandRunner run_set, run_set_time_zone, run_reset, run_add_jar, run_add_file;
/* command/utility/cache.c */
CommandRunner run_cache, run_uncache, run_clear_cache, run_show_caches, run_show_cache_events, run_refresh_table,
    run_refresh_path;
