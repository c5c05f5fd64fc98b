/* session_run.c: handing each statement to its runner, on a deep stack. */
#include "command/session_run.h"

#include "base/warning_log.h"
#include "command/command.h"
#include "command/dry_run_commands.h"
#include "command/retry.h"
#include "command/transaction/admission.h"
#include "io/file_scope.h"
#include "session/query.h"
#include "session/relations.h"
#include "session/run_log.h"
#include "session/secrets/session_secrets.h"
#include "session/shown_reuse.h"
#include "session/transaction/transaction.h"
#include "table/history.h"

#include <time.h>

static CommandRunner *const runners[STATEMENT_KIND_COUNT] = {
    [STATEMENT_QUERY] = run_query,
    [STATEMENT_EXPLAIN] = run_explain,
    [STATEMENT_INSERT] = run_insert,
    [STATEMENT_LOAD] = run_load,
    [STATEMENT_CHANGE_ROWS] = run_change_rows,
    [STATEMENT_CREATE_DATABASE] = run_create_database,
    [STATEMENT_ALTER_DATABASE] = run_alter_database,
    [STATEMENT_DROP_DATABASE] = run_drop_database,
    [STATEMENT_USE] = run_use,
    [STATEMENT_CREATE_TABLE] = run_create_table,
    [STATEMENT_DROP_TABLE] = run_drop_table,
    [STATEMENT_CREATE_VIEW] = run_create_view,
    [STATEMENT_ALTER_VIEW] = run_alter_view,
    [STATEMENT_DROP_VIEW] = run_drop_table,
    [STATEMENT_CREATE_MATERIALIZED_VIEW] = run_create_materialized_view,
    [STATEMENT_REFRESH_MATERIALIZED_VIEW] = run_refresh_materialized_view,
    [STATEMENT_DROP_MATERIALIZED_VIEW] = run_drop_table,
    [STATEMENT_RENAME] = run_rename,
    [STATEMENT_SET_PROPERTIES] = run_set_properties,
    [STATEMENT_UNSET_PROPERTIES] = run_set_properties,
    [STATEMENT_SET_LOCATION] = run_set_location,
    [STATEMENT_ADD_COLUMNS] = run_add_columns,
    [STATEMENT_CHANGE_COLUMN] = run_change_column,
    [STATEMENT_ADD_PARTITIONS] = run_add_partitions,
    [STATEMENT_DROP_PARTITIONS] = run_drop_partitions,
    [STATEMENT_RENAME_PARTITION] = run_rename_partition,
    [STATEMENT_REPAIR] = run_repair,
    [STATEMENT_TRUNCATE] = run_truncate,
    [STATEMENT_ANALYZE] = run_analyze,
    [STATEMENT_ANALYZE_TABLES] = run_analyze_tables,
    [STATEMENT_DESCRIBE_HISTORY] = run_describe_history,
    [STATEMENT_RESTORE] = run_restore,
    [STATEMENT_VACUUM] = run_vacuum,
    [STATEMENT_REGISTER] = run_register,
    [STATEMENT_SHOW_DATABASES] = run_show_databases,
    [STATEMENT_SHOW_CURRENT_DATABASE] = run_show_current_database,
    [STATEMENT_SHOW_CATALOGS] = run_show_catalogs,
    [STATEMENT_SHOW_TABLES] = run_show_tables,
    [STATEMENT_SHOW_VIEWS] = run_show_tables,
    [STATEMENT_SHOW_MATERIALIZED_VIEWS] = run_show_materialized_views,
    [STATEMENT_SHOW_FUNCTIONS] = run_show_functions,
    [STATEMENT_SHOW_PARTITIONS] = run_show_partitions,
    [STATEMENT_SHOW_COLUMNS] = run_show_columns,
    [STATEMENT_SHOW_PROPERTIES] = run_show_properties,
    [STATEMENT_SHOW_CREATE] = run_show_create,
    [STATEMENT_DESCRIBE_DATABASE] = run_describe_database,
    [STATEMENT_DESCRIBE_TABLE] = run_describe_table,
    [STATEMENT_DESCRIBE_QUERY] = run_describe_query,
    [STATEMENT_DESCRIBE_FUNCTION] = run_describe_function,
    [STATEMENT_SET] = run_set,
    [STATEMENT_SET_TIME_ZONE] = run_set_time_zone,
    [STATEMENT_RESET] = run_reset,
    [STATEMENT_ADD_JAR] = run_add_jar,
    [STATEMENT_ADD_FILE] = run_add_file,
    [STATEMENT_CACHE] = run_cache,
    [STATEMENT_UNCACHE] = run_uncache,
    [STATEMENT_CLEAR_CACHE] = run_clear_cache,
    [STATEMENT_SHOW_CACHES] = run_show_caches,
    [STATEMENT_SHOW_CACHE_EVENTS] = run_show_cache_events,
    [STATEMENT_REFRESH_TABLE] = run_refresh_table,
    [STATEMENT_REFRESH_PATH] = run_refresh_path,
    [STATEMENT_BEGIN] = run_begin,
    [STATEMENT_COMMIT] = run_commit,
    [STATEMENT_ROLLBACK] = run_rollback,
    [STATEMENT_DECLARE] = run_declare,
    [STATEMENT_SET_VARIABLES] = run_set_variables,
    [STATEMENT_DROP_VARIABLE] = run_drop_variable,
    [STATEMENT_EXECUTE] = run_execute,
    [STATEMENT_CREATE_FUNCTION] = run_create_function,
    [STATEMENT_DROP_FUNCTION] = run_drop_function,
};

/* Those that can lose a race with another writer. */
static const bool changes_warehouse[STATEMENT_KIND_COUNT] = {
    [STATEMENT_INSERT] = true,
    [STATEMENT_LOAD] = true,
    [STATEMENT_CHANGE_ROWS] = true,
    [STATEMENT_ALTER_DATABASE] = true,
    [STATEMENT_DROP_DATABASE] = true,
    [STATEMENT_CREATE_TABLE] = true,
    [STATEMENT_DROP_TABLE] = true,
    [STATEMENT_CREATE_VIEW] = true,
    [STATEMENT_ALTER_VIEW] = true,
    [STATEMENT_DROP_VIEW] = true,
    [STATEMENT_RENAME] = true,
    [STATEMENT_SET_PROPERTIES] = true,
    [STATEMENT_UNSET_PROPERTIES] = true,
    [STATEMENT_SET_LOCATION] = true,
    [STATEMENT_ADD_COLUMNS] = true,
    [STATEMENT_CHANGE_COLUMN] = true,
    [STATEMENT_ADD_PARTITIONS] = true,
    [STATEMENT_DROP_PARTITIONS] = true,
    [STATEMENT_RENAME_PARTITION] = true,
    [STATEMENT_REPAIR] = true,
    [STATEMENT_TRUNCATE] = true,
    [STATEMENT_RESTORE] = true,
    [STATEMENT_ANALYZE] = true,
    [STATEMENT_ANALYZE_TABLES] = true,
    [STATEMENT_CREATE_FUNCTION] = true,
    [STATEMENT_CREATE_MATERIALIZED_VIEW] = true,
    [STATEMENT_DROP_MATERIALIZED_VIEW] = true,
};

static bool run_once(Command *command, void *context, Error *err) {
    const Statement *statement = context;
    return runners[statement->kind](command, statement, err);
}

bool command_run(Command *command, const Statement *statement, Error *err) {
    void *context = (void *)statement;
    if (doubt_check_statement(command, statement, err) && admission_check(command, statement, err) &&
        (changes_warehouse[statement->kind] ? command_retry(command, run_once, context, err)
                                            : run_once(command, context, err))) {
        return true;
    }
    /* A doubt that arose on the way is the cause, whatever error it led to. */
    return (doubt_check(command, err) && dry_run_excuses(command, err)) || error_at(err, statement->origin);
}

/* A statement on its way to the deep stack. It is the command's text until it is parsed. */
typedef struct StatementRequest {
    Command command;
    const Statement *statement;
    Error *err;
    bool succeeded;
    CommandWork *work; /* instead of a statement */
    void *context;
    Doubt doubt;
    bool is_unasked; /* see session_probe_sql */
} StatementRequest;

static void serve(void *context) {
    StatementRequest *request = context;
    Command *command = &request->command;
    const Statement *statement = request->statement;
    if (request->work) {
        request->succeeded = request->work(command, request->context, request->err);
        ReadSnapshot read_snapshot = command_read_snapshot(command);
        cache_review_memory(command->session->engine->cache, &read_snapshot);
        return;
    }
    if (!statement) {
        ParseContext outside = command_parse_context(command);
        statement = statement_parse(command->arena, command->text, command->semantics, &outside, request->err);
    }
    if (statement && arena_check(command->arena, request->err)) {
        request->succeeded = command_run(command, statement, request->err);
        ReadSnapshot read_snapshot = command_read_snapshot(command);
        cache_review_memory(command->session->engine->cache, &read_snapshot);
    }
}

/* Gives them as they were shown. */
static StrList deliver_warnings(const Command *command) {
    StrList messages = warning_log_finish(command->warnings->log);
    Redactor *redactor = messages.count ? command_redactor(command) : NULL;
    for (size_t at = 0; at < messages.count; at++) {
        messages.items[at] = redact_text(redactor, messages.items[at]);
        warnings_report(&command->session->engine->outlet, "%.*s", STR_ARG(messages.items[at]));
        warnings_report(&command->session->warning_watcher, "%.*s", STR_ARG(messages.items[at]));
    }
    return messages;
}

static bool serve_watched(StatementRequest *request, Error *err) {
    Command *command = &request->command;
    Engine *engine = command->session->engine;
    int64_t start = profile_clock();
    if (engine->log || command->session->progress.report) {
        /* A job that streams its rows writes to it on another thread. */
        command->profile = profile_new(arena_child(command->arena), command->session->progress);
    }
    bool succeeded = thread_run_deep(serve, request, err) && request->succeeded;
    if (!succeeded) {
        redact_error(session_redactor(command->session, command->arena), command->text, err);
    }
    StrList warnings = deliver_warnings(command);
    session_keep_reuse(command, succeeded);
    if (engine->log) {
        run_log_add(engine->log, command->arena, command_redactor(command),
                    &(LoggedStatement){.text = command->text,
                                       .start = start,
                                       .failure = succeeded ? NULL : err,
                                       .profile = command->profile,
                                       .cache_events = cache_events(engine->cache, command->arena),
                                       .reuse = session_reuse(command->session),
                                       .warnings = warnings});
    }
    return succeeded;
}

static bool start_and_serve(StatementRequest *request, Error *err) {
    Command *command = &request->command;
    command->doubt = &request->doubt;
    struct timespec clock;
    clock_gettime(CLOCK_REALTIME, &clock);
    command->now = (int64_t)clock.tv_sec * 1000000 + clock.tv_nsec / 1000;
    if (!cancel_check(command->cancel, err) ||
        !settings_semantics(command->session->settings, &command->semantics, err)) {
        return false;
    }
    catalog_registry_set_strict(command->session->catalogs, semantics_is_strict(command->semantics));
    command->arena = arena_create(command->session->engine->budget, err);
    if (!command->arena) {
        return false;
    }
    request->err = err;
    command->warnings = warning_log_input(warning_log_new(command->arena));
    command->reuse_log = reuse_log_new(command->arena);
    FileScope scope = {.access = file_access_new(command->arena, command->session->settings, err),
                       .pending = session_transaction_enter(command),
                       .cancel = command->cancel,
                       .warnings = command->warnings};
    scope.retention = history_retention(command->arena, command->session->settings,
                                        catalog_warehouse(command_catalog(command, STR(SESSION_CATALOG))));
    const FileScope *outer = file_scope_enter(&scope);
    bool succeeded = scope.access && serve_watched(request, err);
    session_transaction_leave(command, scope.pending, succeeded || request->is_unasked ? NULL : err, !request->work);
    arena_free(command->arena);
    file_scope_enter(outer);
    return succeeded;
}

/* One that could not even start fails the transaction as any other does. */
static bool run_request(StatementRequest *request, Error *err) {
    bool succeeded = start_and_serve(request, err);
    if (!succeeded && !request->command.arena && !request->is_unasked &&
        (!request->work || err->condition != ERR_CANCELLED)) {
        session_note_failure(request->command.session, err);
    }
    return succeeded;
}

bool session_run_sql(Session *session, Str text, ResultSink sink, const Cancel *cancel, Error *err) {
    return run_request(
        &(StatementRequest){.command = {.session = session, .cancel = cancel, .sink = sink, .text = text}}, err);
}

bool session_probe_sql(Session *session, Str text, ResultSink sink) {
    StatementRequest request = {.command = {.session = session, .sink = sink, .text = text}, .is_unasked = true};
    return run_request(&request, &(Error){0});
}

bool session_run_script_statement(Session *session, ScriptStatement statement, ResultSink sink, const Cancel *cancel,
                                  Error *err) {
    StatementRequest request = {.command = {.session = session, .cancel = cancel, .sink = sink, .text = statement.text},
                                .doubt = {.is_unterminated = statement.is_unterminated}};
    doubt_inherit(&request.doubt, statement.unset_variable);
    return run_request(&request, err);
}

bool session_run(Session *session, const Statement *statement, ResultSink sink, const Cancel *cancel, Error *err) {
    return run_request(
        &(StatementRequest){.command = {.session = session, .cancel = cancel, .sink = sink}, .statement = statement},
        err);
}

bool session_run_work(Session *session, CommandWork *work, void *context, const Cancel *cancel, Error *err) {
    return run_request(
        &(StatementRequest){.command = {.session = session, .cancel = cancel}, .work = work, .context = context}, err);
}
