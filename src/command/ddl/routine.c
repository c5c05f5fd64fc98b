/* routine.c: CREATE FUNCTION and DROP FUNCTION. */
#include "command/command.h"
#include "function/registry.h"
#include "session/relations.h"
#include "session/routines.h"

static bool check_parameters(const Command *command, const FoundRoutine *found, Error *err) {
    FieldList parameters = found->routine.parameters;
    ErrorParam name = param_str("routineName", found->name);
    if (!command_check_distinct_columns(command, parameters, err)) {
        return error_set(err, ERR_DUPLICATE_ROUTINE_PARAMETER_NAMES, name);
    }
    if (found->routine.gives_table && found->routine.result &&
        !command_check_distinct_columns(command, found->routine.result->fields, err)) {
        return error_set(err, ERR_DUPLICATE_ROUTINE_RETURNS_COLUMNS, name);
    }
    for (size_t at = 0; at < parameters.count; at++) {
        if (!parameters.items[at].nullable) {
            return error_set(err, ERR_NOT_NULL_ON_FUNCTION_PARAMETERS, name);
        }
        if (at && parameters.items[at - 1].default_text.data && !parameters.items[at].default_text.data) {
            return error_set(err, ERR_DEFAULT_PARAMETER_POSITION, name,
                             param_id("nextParameterName", parameters.items[at].name));
        }
        if (!analyze_default(&found->analysis, parameters.items[at], err)) {
            return false;
        }
    }
    return true;
}

static Str result_text(Arena *arena, const Type *result, bool gives_table) {
    Buffer columns = {.arena = arena};
    for (size_t at = 0; gives_table && at < result->fields.count; at++) {
        Field column = result->fields.items[at];
        buffer_format(&columns, "%s%s %.*s", at ? ", " : "", param_id("", column.name).value,
                      STR_ARG(type_sql(arena, column.type)));
    }
    return gives_table ? buffer_str(&columns) : type_sql(arena, result);
}

/* Also fills in its parts. */
static bool check_definition(Command *command, StoredRoutine *routine, Error *err) {
    FoundRoutine found;
    const Type *result =
        command_open_new_routine(command, routine, &found, err) && check_parameters(command, &found, err)
            ? analyze_routine(&found, err)
            : NULL;
    if (!result) {
        return false;
    }
    const Routine *parsed = &found.routine;
    routine->parts = (RoutineParts){.parameters = parsed->parameter_text,
                                    .result = result_text(command->arena, result, parsed->gives_table),
                                    .body = parsed->body_text,
                                    .comment = parsed->comment,
                                    .gives_table = parsed->gives_table,
                                    .body_is_query = parsed->body_is_query};
    StrList temporaries = command->temporary_views_read;
    list_append(command->arena, &temporaries, command->other_temporaries_read);
    return !routine->database.data || !temporaries.count ||
           error_set(err, ERR_INVALID_TEMP_OBJ_REFERENCE, param_str("objName", found.name),
                     param_id("tempObjName", temporaries.items[0]));
}

static void put_temporary(Session *session, const StoredRoutine *routine) {
    Arena *arena = session->arena;
    size_t position = session_find_routine(session, routine->name);
    if (position == session->routines.count) {
        list_push(arena, &session->routines, *routine);
    }
    session->routines.items[position] = (StoredRoutine){.name = arena_str(arena, routine->name),
                                                        .text = arena_str(arena, routine->text),
                                                        .current_database = arena_str(arena, routine->current_database),
                                                        .current_catalog = arena_str(arena, routine->current_catalog),
                                                        .settings = options_copy(arena, routine->settings)};
}

/* What the statement's name stands for, which need not exist. */
static bool find_subject(const Command *command, const Statement *statement, ObjectName *name,
                         const StoredRoutine **found, Error *err) {
    const Session *session = command->session;
    if (statement->scope == VIEW_PERSISTENT) {
        return command_find_stored_routine(command, session->current, statement->name, name, found, err);
    }
    *name = (ObjectName){.name = statement->name.items[0]};
    size_t position = session_find_routine(session, name->name);
    *found = position < session->routines.count ? &session->routines.items[position] : NULL;
    return statement->name.count == 1 ||
           error_set(err, ERR_TEMP_ROUTINE_WITH_DATABASE, param_name("name", statement->name));
}

bool run_create_function(Command *command, const Statement *statement, Error *err) {
    Session *session = command->session;
    ObjectName name;
    const StoredRoutine *old;
    if (!find_subject(command, statement, &name, &old, err)) {
        return false;
    }
    if ((old && !statement->replace) || (!name.database.data && function_find(name.name))) {
        return statement->if_not_exists ||
               error_set(err, ERR_ROUTINE_ALREADY_EXISTS, param_object("routineName", name));
    }
    StoredRoutine routine = {.catalog = name.catalog,
                             .database = name.database,
                             .name = arena_lower(command->arena, name.name),
                             .text = statement->query_text,
                             .current_database = session->current.database,
                             .current_catalog = session->current.catalog,
                             .settings = settings_for_view(command->arena, session->settings)};
    if (!command_check_in_current_catalog(command, name, err) || !check_definition(command, &routine, err)) {
        return false;
    }
    if (routine.database.data) {
        return catalog_put_routine(command_catalog(command, name.catalog), command->arena, &routine, statement->replace,
                                   err);
    }
    put_temporary(session, &routine);
    return true;
}

bool run_drop_function(Command *command, const Statement *statement, Error *err) {
    Session *session = command->session;
    ObjectName name;
    const StoredRoutine *old;
    if (!find_subject(command, statement, &name, &old, err)) {
        return false;
    }
    if (!old) {
        return statement->if_exists ||
               error_set(err, name.database.data ? ERR_UNRESOLVED_ROUTINE : ERR_ROUTINE_NOT_FOUND,
                         param_name("routineName", statement->name));
    }
    if (name.database.data) {
        return catalog_drop_routine(command_catalog(command, name.catalog), command->arena, old, err);
    }
    size_t position = session_find_routine(session, name.name);
    session->routines.items[position] = session->routines.items[--session->routines.count];
    return true;
}
