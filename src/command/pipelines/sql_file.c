/* sql_file.c: reading the statements of a pipeline's SQL file as datasets. */
#include "command/command.h"
#include "command/pipelines/graph.h"
#include "command/pipelines/scope.h"
#include "session/relations.h"
#include "session/secrets/session_secrets.h"
#include "session/settings/variables.h"

typedef struct SqlFile {
    Pipeline *pipeline;
    Options first_settings; /* the session's and the pipeline's */
} SqlFile;

/* Those that the file has changed so far. */
static Options own_settings(const SqlFile *file, const Session *session) {
    Options own = {0};
    for (size_t at = 0; at < session->settings.count; at++) {
        Option option = session->settings.items[at];
        Str first = settings_given(file->first_settings, option.key);
        if (!first.data || !str_equal(first, option.value)) {
            settings_put(file->pipeline->arena, &own, option.key, option.value);
        }
    }
    return own;
}

static bool add_dataset(const SqlFile *file, Command *command, DatasetKind kind, StrList name, Str place, Error *err) {
    Dataset *dataset = pipeline_add(file->pipeline, command, kind, command->session->current, name, place, err);
    if (dataset) {
        dataset->statement = arena_str(file->pipeline->arena, command->text);
        dataset->settings = own_settings(file, command->session);
    }
    return dataset && arena_check(file->pipeline->arena, err);
}

static bool take_statement(const SqlFile *file, Command *command, const Statement *statement, Str place, Error *err) {
    if (statement->kind == STATEMENT_CREATE_MATERIALIZED_VIEW) {
        return add_dataset(file, command, DATASET_MATERIALIZED_VIEW, statement->name, place, err);
    }
    if (statement->kind == STATEMENT_CREATE_VIEW && statement->query && statement->scope != VIEW_GLOBAL_TEMPORARY) {
        DatasetKind kind = statement->scope == VIEW_TEMPORARY ? DATASET_TEMPORARY_VIEW : DATASET_VIEW;
        return add_dataset(file, command, kind, statement->name, place, err);
    }
    if (statement->kind == STATEMENT_USE || statement->kind == STATEMENT_SET_TIME_ZONE ||
        (statement->kind == STATEMENT_SET && statement->value.data)) {
        return command_run(command, statement, err);
    }
    return error_set(err, ERR_PIPELINE_STATEMENT_NOT_ALLOWED,
                     param_str("offendingQuery", command_redacted_start(command, command->arena)));
}

/* Any statement of the file can decide what a run writes, so none may depend on a variable that is not set. */
static bool read_statement(const SqlFile *file, Command *command, Str text, Str place, Error *err) {
    Str unset_variable;
    if (!settings_semantics(command->session->settings, &command->semantics, err) ||
        !variables_substitute(command->arena, command->session, text, &command->text, &unset_variable, err)) {
        return false;
    }
    doubt_inherit(command->doubt, unset_variable);
    if (!doubt_check_change(command, err)) {
        return false;
    }
    Parser start = parser_start(command->arena, command->text, command->semantics, err);
    if (parser_sees(&start, "CREATE FLOW")) {
        return error_unsupported(err, "append flows (CREATE FLOW)");
    }
    ParseContext context = command_parse_context(command);
    const Statement *statement = statement_parse(command->arena, command->text, command->semantics, &context, err);
    return statement && take_statement(file, command, statement, place, err);
}

static bool read_statements(const SqlFile *file, Command *command, Str path, Str text, Error *err) {
    Lexer lexer = {.text = text};
    const char *counted = text.data;
    size_t line = 1;
    bool is_closed;
    for (Str statement; (statement = lexer_next_statement(&lexer, &is_closed)).data;) {
        for (; counted < statement.data; counted++) {
            line += *counted == '\n';
        }
        Str place = arena_format(command->arena, "%.*s, line %zu", STR_ARG(path), line);
        if (!read_statement(file, command, statement, place, err) || !arena_check(command->arena, err)) {
            return error_in(err, "%s", place.data);
        }
    }
    return true;
}

bool pipeline_add_sql(Pipeline *pipeline, Command *command, Str path, Str text, Error *err) {
    Session *session = command->session;
    SessionScope outer = scope_enter(session, command->arena, pipeline->current, pipeline->settings);
    SqlFile file = {.pipeline = pipeline, .first_settings = options_copy(command->arena, session->settings)};
    Command reader = *command;
    reader.sink = discarding_sink;
    bool ok = read_statements(&file, &reader, path, text, err);
    scope_leave(session, outer);
    if (!ok) {
        command->text = reader.text; /* by which the secrets in the error are found */
    }
    return ok;
}
