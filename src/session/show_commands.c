/* show_commands.c: the SHOW statements that list names. */
#include "function/reference.h"
#include "session/answer.h"
#include "session/partition_spec.h"
#include "session/routines.h"

#include <fnmatch.h>

/* Choices between bars, in which `*` is any text and `.` any character. An absent pattern matches all. */
static bool name_matches(Arena *arena, Str pattern, Str name) {
    if (!pattern.data) {
        return true;
    }
    char *choices = (char *)arena_str(arena, str_trim(pattern)).data, *rest;
    for (char *dot = choices; (dot = strchr(dot, '.'));) {
        *dot = '?';
    }
    for (char *choice = strtok_r(choices, "|", &rest); choice; choice = strtok_r(NULL, "|", &rest)) {
        if (fnmatch(choice, arena_str(arena, name).data, FNM_CASEFOLD) == 0) {
            return true;
        }
    }
    return false;
}

static StrList matching_names(Arena *arena, Str pattern, StrList names) {
    StrList kept = {0};
    for (size_t at = 0; at < names.count; at++) {
        if (name_matches(arena, pattern, names.items[at])) {
            list_push(arena, &kept, names.items[at]);
        }
    }
    return kept;
}

bool run_show_databases(Command *command, const Statement *statement, Error *err) {
    StrList names;
    return catalog_list_databases(command->session->catalog, command->arena, &names, err) &&
           answer_list(command, "namespace", matching_names(command->arena, statement->pattern, names), err);
}

bool run_show_catalogs(Command *command, const Statement *statement, Error *err) {
    StrList names = {&STR(CATALOG_NAME), 1};
    return answer_list(command, "catalog", matching_names(command->arena, statement->pattern, names), err);
}

bool run_show_current_database(Command *command, UNUSED const Statement *statement, Error *err) {
    Answer answer = answer_start(command, RESULT_ROWS, "catalog namespace");
    answer_add(&answer, STR(CATALOG_NAME), command->session->database);
    return answer_send(&answer, err);
}

static void add_temporary_views(Answer *answer, TemporaryViews *views, Str database, Str pattern) {
    Arena *arena = answer->command->arena;
    StrList names = matching_names(arena, pattern, temporary_views_names(views, arena));
    for (size_t at = 0; at < names.count; at++) {
        answer_add(answer, database, names.items[at], STR("true"));
    }
}

bool run_show_tables(Command *command, const Statement *statement, Error *err) {
    Session *session = command->session;
    bool only_views = statement->kind == STATEMENT_SHOW_VIEWS;
    Answer answer = answer_start(command, RESULT_NAMES,
                                 only_views ? "namespace viewName isTemporary" : "namespace tableName isTemporary");
    Str database;
    TableNames tables = {0};
    if (!name_of_database(command, statement->name, &database, err)) {
        return false;
    }
    if (str_is(database, GLOBAL_TEMP_DATABASE)) {
        add_temporary_views(&answer, session->engine->global_views, database, statement->pattern);
    } else if (!catalog_list_tables(session->catalog, command->arena, database, &tables, err)) {
        return false;
    }
    for (const TableName *table = tables.items; table < tables.items + tables.count; table++) {
        if ((!only_views || table->kind == TABLE_VIEW) &&
            name_matches(command->arena, statement->pattern, table->name)) {
            answer_add(&answer, database, table->name, STR("false"));
        }
    }
    add_temporary_views(&answer, session->views, STR(""), statement->pattern);
    return answer_send(&answer, err);
}

bool run_show_functions(Command *command, const Statement *statement, Error *err) {
    Arena *arena = command->arena;
    StrList names = statement->local ? (StrList){0} : function_names(arena);
    for (size_t at = 0; at < command->session->python_functions.count; at++) {
        list_push(arena, &names, command->session->python_functions.items[at]->name);
    }
    return list_routines(command, &names, err) &&
           answer_list(command, "function", matching_names(arena, statement->pattern, names), err);
}

bool run_show_partitions(Command *command, const Statement *statement, Error *err) {
    const Table *table = get_table(command, statement->name, "SHOW PARTITIONS", err);
    if (table && !table->partition_schema->fields.count) {
        return error_set(err, ERR_PARTITION_SCHEMA_IS_EMPTY, param_object("name", table_name(table)));
    }
    BoundSpec spec;
    PartitionList found;
    if (!table || !partition_spec_bind(command, table, statement->partition, SPEC_SOME_VALUES, &spec, err) ||
        !partition_spec_find(command, &spec, &found, err)) {
        return false;
    }
    StrList names = {0};
    for (size_t at = 0; at < found.count; at++) {
        list_push(command->arena, &names, found.items[at].name);
    }
    return answer_list(command, "partition", names, err);
}

bool run_show_columns(Command *command, const Statement *statement, Error *err) {
    Object object;
    if (!get_object(command, statement->name, &object, err)) {
        return false;
    }
    FieldList columns = table_columns(command->arena, object.table);
    StrList names = {0};
    for (size_t at = 0; at < columns.count; at++) {
        list_push(command->arena, &names, columns.items[at].name);
    }
    return answer_list(command, "col_name", names, err);
}

bool run_show_properties(Command *command, const Statement *statement, Error *err) {
    Arena *arena = command->arena;
    Object object;
    if (!get_object(command, statement->name, &object, err)) {
        return false;
    }
    Options properties = object.table->properties, options = object.table->options;
    for (size_t at = 0; at < options.count; at++) {
        list_push(arena, &properties,
                  (Option){arena_format(arena, "option.%s", options.items[at].key.data), options.items[at].value});
    }
    if (statement->key.data && !object.temporary) {
        Str value = options_get(properties, statement->key.data);
        Str missing = arena_format(arena, "Table " CATALOG_NAME ".%s.%s does not have property: %s",
                                   object.name.database.data, object.name.name.data, statement->key.data);
        properties = options_with(arena, (Options){0}, statement->key, value.data ? value : missing);
    }
    properties = sorted_options(arena, properties);
    Answer answer = answer_start(command, RESULT_ROWS, "key value");
    for (size_t at = 0; at < properties.count; at++) {
        answer_add(&answer, properties.items[at].key, properties.items[at].value);
    }
    return answer_send(&answer, err);
}
