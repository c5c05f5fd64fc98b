/* routines.c: looking for a function among the temporary ones, and then in the catalog. */
#include "session/routines.h"

static StrList split_name(Arena *arena, Str name) {
    StrList parts = {0};
    for (size_t dot; (dot = str_find(name, STR("."))) != SIZE_MAX; name = str_slice(name, dot + 1, name.size)) {
        list_push(arena, &parts, str_slice(name, 0, dot));
    }
    list_push(arena, &parts, name);
    return parts;
}

size_t session_find_routine(const Session *session, Str name) {
    size_t at = 0;
    while (at < session->routines.count && !str_equal_fold(session->routines.items[at].name, name)) {
        at++;
    }
    return at;
}

bool command_find_stored_routine(const Command *command, DatabaseName current, StrList parts, ObjectName *name,
                                 const StoredRoutine **found, Error *err) {
    return name_of_table(command, current, parts, name, err) &&
           catalog_find_routine(command_catalog(command, name->catalog), command->arena, name->database, name->name,
                                found, err);
}

bool command_find_routine(const Command *command, DatabaseName current, Str name, bool temporary_too,
                          const StoredRoutine **found, Error *err) {
    size_t position = session_find_routine(command->session, name);
    if (temporary_too && position < command->session->routines.count) {
        *found = &command->session->routines.items[position];
        return true;
    }
    return command_find_stored_routine(command, current, split_name(command->arena, name), &(ObjectName){0}, found,
                                       err);
}

Str routine_full_name(Arena *arena, const StoredRoutine *routine) {
    return routine->database.data ? arena_format(arena, "%.*s.%.*s.%.*s", STR_ARG(routine->catalog),
                                                 STR_ARG(routine->database), STR_ARG(routine->name))
                                  : routine->name;
}

bool command_list_routines(const Command *command, StrList *names, Error *err) {
    const Session *session = command->session;
    DatabaseName current = session->current;
    StrList stored;
    if (!catalog_list_routines(command_catalog(command, current.catalog), command->arena, current.database, &stored,
                               err)) {
        return false;
    }
    for (size_t at = 0; at < session->routines.count; at++) {
        list_push(command->arena, names, session->routines.items[at].name);
    }
    for (size_t at = 0; at < stored.count; at++) {
        list_push(command->arena, names,
                  routine_full_name(command->arena, &(StoredRoutine){.catalog = current.catalog,
                                                                     .database = current.database,
                                                                     .name = stored.items[at]}));
    }
    return true;
}
