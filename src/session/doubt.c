/* doubt.c: which statements make changes, and passing a doubt on. */
#include "session/doubt.h"

#include "session/context.h"

#include <stdio.h>

/* USE is not among these, since it decides what every later statement changes. EXPLAIN ANALYZE and EXECUTE IMMEDIATE
 * are judged by the statement that they run. */
static bool is_harmless(const Statement *statement) {
    switch (statement->kind) {
    case STATEMENT_QUERY:
    case STATEMENT_EXPLAIN:
    case STATEMENT_EXECUTE:
    case STATEMENT_SHOW_DATABASES:
    case STATEMENT_SHOW_CURRENT_DATABASE:
    case STATEMENT_SHOW_CATALOGS:
    case STATEMENT_SHOW_TABLES:
    case STATEMENT_SHOW_VIEWS:
    case STATEMENT_SHOW_MATERIALIZED_VIEWS:
    case STATEMENT_SHOW_FUNCTIONS:
    case STATEMENT_SHOW_PARTITIONS:
    case STATEMENT_SHOW_COLUMNS:
    case STATEMENT_SHOW_PROPERTIES:
    case STATEMENT_SHOW_CREATE:
    case STATEMENT_SHOW_CACHES:
    case STATEMENT_SHOW_CACHE_EVENTS:
    case STATEMENT_DESCRIBE_DATABASE:
    case STATEMENT_DESCRIBE_TABLE:
    case STATEMENT_DESCRIBE_HISTORY:
    case STATEMENT_DESCRIBE_QUERY:
    case STATEMENT_DESCRIBE_FUNCTION:
    case STATEMENT_SET:
    case STATEMENT_SET_TIME_ZONE:
    case STATEMENT_RESET:
    case STATEMENT_ADD_JAR:
    case STATEMENT_ADD_FILE:
    case STATEMENT_CACHE:
    case STATEMENT_UNCACHE:
    case STATEMENT_CLEAR_CACHE:
    case STATEMENT_REFRESH_TABLE:
    case STATEMENT_REFRESH_PATH:
    case STATEMENT_BEGIN:
    case STATEMENT_ROLLBACK:
    case STATEMENT_DECLARE:
    case STATEMENT_SET_VARIABLES:
    case STATEMENT_DROP_VARIABLE: return true;
    case STATEMENT_CREATE_VIEW: return statement->scope != VIEW_PERSISTENT;
    default: return false;
    }
}

void doubt_inherit(Doubt *doubt, Str unset_variable) {
    if (!doubt->unset_variable[0]) {
        snprintf(doubt->unset_variable, sizeof(doubt->unset_variable), "%.*s", STR_ARG(unset_variable));
    }
}

bool doubt_check(const Command *command, Error *err) {
    const Doubt *doubt = command->doubt;
    if (!doubt->is_change) {
        return true;
    }
    /* Spark never runs such a statement, so there is no behaviour of its to go back to. */
    if (doubt->is_unterminated) {
        return error_set(err, ERR_UNTERMINATED_STATEMENT);
    }
    return !doubt->unset_variable[0] || !semantics_is_strict(command->semantics) ||
           error_set(err, ERR_UNSET_VARIABLE, param_text("name", doubt->unset_variable));
}

bool doubt_check_change(const Command *command, Error *err) {
    command->doubt->is_change = true;
    return doubt_check(command, err);
}

bool doubt_check_statement(const Command *command, const Statement *statement, Error *err) {
    return is_harmless(statement) || doubt_check_change(command, err);
}

void doubt_note_setting(const Command *command, Str key) {
    Session *session = command->session;
    Str unset_variable = str_from(command->doubt->unset_variable);
    if (unset_variable.size) {
        list_push(session->arena, &session->doubtful_values,
                  (DoubtfulValue){.value = settings_get(session->settings, key).data,
                                  .unset_variable = arena_str(session->arena, unset_variable)});
    }
}

Str doubt_of_value(DoubtfulValues values, Str value) {
    for (size_t at = 0; at < values.count; at++) {
        if (values.items[at].value == value.data) {
            return values.items[at].unset_variable;
        }
    }
    return (Str){0};
}
