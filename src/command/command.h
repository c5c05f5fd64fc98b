/* command.h: the function that runs each kind of statement. */
#pragma once

#include "command/session_run.h"
#include "session/context.h"

typedef bool CommandRunner(Command *command, const Statement *statement, Error *err);

/* session_run.c: of any kind */
CommandRunner command_run;
/* command/utility/variables.c, command/ddl/routine.c */
CommandRunner run_declare, run_set_variables, run_drop_variable, run_execute, run_create_function, run_drop_function;

/* command/query.c, command/show/explain.c */
CommandRunner run_query, run_explain;
/* command/dml/insert.c, command/dml/rows/commands.c, load.c */
CommandRunner run_insert, run_change_rows, run_load;
/* command/transaction/statements.c */
CommandRunner run_begin, run_commit, run_rollback;
/* command/ddl/database.c */
CommandRunner run_create_database, run_alter_database, run_drop_database, run_use;
/* command/ddl/table.c */
CommandRunner run_create_table, run_drop_table;
/* command/ddl/view.c */
CommandRunner run_create_view, run_alter_view;
/* command/views/materialized.c */
CommandRunner run_create_materialized_view, run_refresh_materialized_view;
/* command/ddl/alter.c */
CommandRunner run_rename, run_set_properties, run_set_location, run_add_columns;
CommandRunner run_change_column;
/* command/utility/statistics.c */
CommandRunner run_analyze, run_analyze_tables;
/* command/ddl/partition.c */
CommandRunner run_add_partitions, run_drop_partitions, run_rename_partition, run_move_partition,
    run_set_partition_serde, run_repair, run_truncate;
/* command/history/ */
CommandRunner run_describe_history, run_restore, run_vacuum;
/* command/ddl/register.c */
CommandRunner run_register;
/* command/show/show.c, show_create.c */
CommandRunner run_show_databases, run_show_current_database, run_show_tables, run_show_functions, run_show_partitions;
CommandRunner run_show_columns, run_show_properties, run_show_catalogs, run_show_create, run_show_materialized_views;
/* command/show/describe.c */
CommandRunner run_describe_database, run_describe_table, run_describe_query, run_describe_function;
/* command/utility/settings.c */
CommandRunner run_set, run_set_time_zone, run_reset, run_add_jar, run_add_file;
/* command/utility/cache.c */
CommandRunner run_cache, run_uncache, run_clear_cache, run_show_caches, run_show_cache_events, run_refresh_table,
    run_refresh_path;
