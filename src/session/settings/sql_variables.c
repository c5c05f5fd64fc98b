/* sql_variables.c: a list in the session, with an arena for each variable. */
#include "session/settings/sql_variables.h"

#include "session/secrets/session_secrets.h"
#include "sql/parser.h"

struct SqlVariable {
    Arena *arena; /* holds all of it, and is replaced with its value */
    Field field;
    const Expr *value;
    Str unset_variable; /* a ${variable} that its value depends on; may be empty */
};

/* Its position among the session's, or their number. */
static size_t find_variable(const Command *command, Str name) {
    const Session *session = command->session;
    size_t at = 0;
    while (at < session->variables.count &&
           !semantics_same_name(command->semantics, session->variables.items[at]->field.name, name)) {
        at++;
    }
    return at;
}

const Field *sql_variable_field(const Command *command, Str name) {
    size_t position = find_variable(command, name);
    return position < command->session->variables.count ? &command->session->variables.items[position]->field : NULL;
}

const Expr *sql_variable_use(const Command *command, Str name) {
    size_t position = find_variable(command, name);
    if (position == command->session->variables.count) {
        return NULL;
    }
    const SqlVariable *variable = command->session->variables.items[position];
    doubt_inherit(command->doubt, variable->unset_variable);
    Error reported_by_command_run;
    return doubt_check(command, &reported_by_command_run) ? variable->value : NULL;
}

bool sql_variable_is_valid_name(StrList name) {
    return name.count == 1 || (str_is_fold(name.items[name.count - 2], "session") &&
                               (name.count == 2 || (name.count == 3 && str_is_fold(name.items[0], "system"))));
}

bool sql_variable_is_named(const Command *command, Str name) {
    Error ignored;
    Parser parser = parser_start(command->arena, name, command->semantics, &ignored);
    StrList parts = parse_name(&parser);
    return parser_finish(&parser) && sql_variable_is_valid_name(parts) &&
           sql_variable_field(command, parts.items[parts.count - 1]);
}

static void free_variable(void *variable) { arena_free(((SqlVariable *)variable)->arena); }

/* What the statement still borrows of the old value lasts until it ends. */
static void retire(Command *command, const SqlVariable *variable) {
    arena_defer(command->arena, free_variable, (void *)variable);
}

void sql_variable_put(Command *command, Field field, const Vector *value) {
    Session *session = command->session;
    session_note_secret_value(session, field.name, value);
    Arena *arena = arena_child(session->arena);
    SqlVariable *variable = ARENA_NEW(arena, SqlVariable);
    const Expr *literal = expr_copy(arena, expr_literal(command->arena, value));
    *variable = (SqlVariable){.arena = arena,
                              .field = {.name = arena_str(arena, field.name),
                                        .type = literal->type,
                                        .nullable = true,
                                        .default_text = arena_str(arena, field.default_text)},
                              .value = literal,
                              .unset_variable = arena_str(arena, str_from(command->doubt->unset_variable))};
    size_t position = find_variable(command, field.name);
    if (position == session->variables.count) {
        list_push(session->arena, &session->variables, variable);
        return;
    }
    retire(command, session->variables.items[position]);
    session->variables.items[position] = variable;
}

bool sql_variable_drop(Command *command, Str name) {
    Session *session = command->session;
    size_t position = find_variable(command, name);
    if (position == session->variables.count) {
        return false;
    }
    retire(command, session->variables.items[position]);
    session->variables.items[position] = session->variables.items[--session->variables.count];
    return true;
}
