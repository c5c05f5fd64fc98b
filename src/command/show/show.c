/* show.c: the SHOW statements that list names. */
#include "catalog/views/materialized_view.h"
#include "command/answer.h"
#include "command/command.h"
#include "command/ddl/partition_spec.h"
#include "command/show/details.h"
#include "function/reference.h"
#include "function/regex/name_filter.h"
#include "session/routines.h"
#include "session/secrets/session_secrets.h"
#include "type/schema_tree.h"

static bool answer_matching(Command *command, const Statement *statement, const char *column, StrList names,
                            Error *err) {
    return name_filter_apply(command->arena, statement->pattern, &names, err) &&
           answer_list(command, column, names, err);
}

static bool has_old_columns(const Command *command) {
    return settings_is(command->session->settings, SETTING_OLD_COMMAND_COLUMNS, "true");
}

bool run_show_databases(Command *command, const Statement *statement, Error *err) {
    const Session *session = command->session;
    Catalog *named =
        statement->name.count == 1 ? catalog_registry_find(session->catalogs, statement->name.items[0]) : NULL;
    StrList names;
    return catalog_list_databases(named ? named : command_catalog(command, session->current.catalog), command->arena,
                                  &names, err) &&
           answer_matching(command, statement, has_old_columns(command) ? "databaseName" : "namespace", names, err);
}

bool run_show_catalogs(Command *command, const Statement *statement, Error *err) {
    Catalogs all = catalog_registry_all(command->session->catalogs);
    StrList names = {0};
    for (size_t at = 0; at < all.count; at++) {
        list_push(command->arena, &names, catalog_name(all.items[at]));
    }
    names_sort(names);
    return answer_matching(command, statement, "catalog", names, err);
}

bool run_show_current_database(Command *command, UNUSED const Statement *statement, Error *err) {
    Answer answer = answer_start(command, RESULT_ROWS, "catalog namespace");
    answer_add(&answer, command->session->current.catalog, command->session->current.database);
    return answer_send(&answer, err);
}

/* What SHOW TABLE EXTENDED says of a table or of one of its partitions. */
static bool find_information(Command *command, const Statement *statement, StrList name, Str *information, Error *err) {
    Arena *arena = command->arena;
    Object object;
    BoundSpec spec;
    PartitionList found = {0};
    if (!command_get_object(command, name, &object, err) ||
        (statement->partition.values.count &&
         (!partition_spec_bind(command, object.table, statement->partition, SPEC_ALL_VALUES, &spec, err) ||
          !partition_spec_get(command, &spec, &found, err)))) {
        return false;
    }
    const Table *table = object.table;
    Options details =
        found.count ? details_of_partition(command, table, found.items[0]) : details_of_table(command, table);
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < details.count; at++) {
        buffer_format(&out, "%.*s: %.*s\n", STR_ARG(details.items[at].key), STR_ARG(details.items[at].value));
    }
    StrList keys = {0};
    for (size_t at = 0; at < table->partition_schema->fields.count; at++) {
        list_push(arena, &keys, table->partition_schema->fields.items[at].name);
    }
    if (!found.count && keys.count) {
        buffer_format(&out, "Partition Columns: %s\n", details_list_names(arena, keys).data);
    }
    if (!found.count) {
        buffer_append_text(&out, "Schema: ");
        schema_tree_print(type_struct(arena, table_columns(arena, table)), INT32_MAX, &out);
        buffer_append_char(&out, '\n');
    }
    *information = buffer_str(&out);
    return true;
}

/* `place` is absent for the views of a session. */
static bool add_tables(Answer *answer, const Statement *statement, DatabaseName place, StrList names, bool temporary,
                       Error *err) {
    Arena *arena = answer->command->arena;
    if (!name_filter_apply(arena, statement->pattern, &names, err)) {
        return false;
    }
    for (size_t at = 0; at < names.count; at++) {
        Str information = {0};
        StrList name = name_parts(
            arena, (ObjectName){.catalog = place.catalog, .database = place.database, .name = names.items[at]});
        if (statement->extended && !find_information(answer->command, statement, name, &information, err)) {
            return false;
        }
        answer_add(answer, place.database.data ? place.database : STR(""), names.items[at],
                   temporary ? STR("true") : STR("false"), information);
    }
    return true;
}

bool run_show_tables(Command *command, const Statement *statement, Error *err) {
    Arena *arena = command->arena;
    Session *session = command->session;
    bool only_views = statement->kind == STATEMENT_SHOW_VIEWS;
    const char *columns = only_views ? "namespace viewName isTemporary" : "namespace tableName isTemporary";
    Answer answer = statement->extended
                        ? answer_start(command, RESULT_ROWS, "namespace tableName isTemporary information")
                        : answer_start(command, RESULT_NAMES, columns);
    if (!only_views && has_old_columns(command)) {
        answer.columns.items[0].name = STR("database");
    }
    DatabaseName place;
    if (!name_of_database(command, statement->name, &place, err)) {
        return false;
    }
    bool is_global = str_is(place.database, GLOBAL_TEMP_DATABASE);
    TableNames tables = {0};
    if (!is_global &&
        !catalog_list_tables(command_catalog(command, place.catalog), arena, place.database, &tables, err)) {
        return false;
    }
    StrList names = is_global ? temporary_views_names(session->engine->global_views, arena) : (StrList){0};
    for (size_t at = 0; at < tables.count; at++) {
        if (!only_views || tables.items[at].kind == TABLE_VIEW) {
            list_push(arena, &names, tables.items[at].name);
        }
    }
    return add_tables(&answer, statement, place, names, is_global, err) &&
           add_tables(&answer, statement, (DatabaseName){0}, temporary_views_names(session->views, arena), true, err) &&
           answer_send(&answer, err);
}

/* A table of a metastore that the engine cannot even describe is none that it made. */
static bool is_foreign(const Error *err) {
    return err->condition == ERR_NOT_IMPLEMENTED || err->condition == ERR_CORRUPT_METASTORE_TABLE;
}

bool run_show_materialized_views(Command *command, const Statement *statement, Error *err) {
    Arena *arena = command->arena;
    DatabaseName place;
    if (!name_of_database(command, statement->name, &place, err)) {
        return false;
    }
    Catalog *catalog = command_catalog(command, place.catalog);
    TableNames tables;
    StrList names = {0};
    if (!catalog_list_tables(catalog, arena, place.database, &tables, err)) {
        return false;
    }
    for (size_t at = 0; at < tables.count; at++) {
        if (tables.items[at].kind != TABLE_VIEW) {
            list_push(arena, &names, tables.items[at].name);
        }
    }
    Answer answer = answer_start(command, RESULT_NAMES, "namespace viewName");
    bool ok = name_filter_apply(arena, statement->pattern, &names, err);
    for (size_t at = 0; ok && at < names.count; at++) {
        Arena *scratch = arena_child(arena);
        const Table *table;
        ok = (catalog_find_table(catalog, scratch, place.database, names.items[at], &table, err) || is_foreign(err)) &&
             cancel_check(command->cancel, err);
        if (table && materialized_view_is(table)) {
            answer_add(&answer, place.database, names.items[at]);
        }
        arena_free(scratch);
    }
    return ok && answer_send(&answer, err);
}

bool run_show_functions(Command *command, const Statement *statement, Error *err) {
    Arena *arena = command->arena;
    StrList names = statement->local ? (StrList){0} : function_names(arena);
    for (size_t at = 0; at < command->session->python_functions.count; at++) {
        list_push(arena, &names, command->session->python_functions.items[at]->name);
    }
    return command_list_routines(command, &names, err) && answer_matching(command, statement, "function", names, err);
}

bool run_show_partitions(Command *command, const Statement *statement, Error *err) {
    const Table *table = command_get_any_table(command, statement->name, "SHOW PARTITIONS", err);
    if (table && !table->partition_schema->fields.count) {
        return error_set(err, ERR_PARTITION_SCHEMA_IS_EMPTY, param_object("name", table_name(table)));
    }
    BoundSpec spec;
    PartitionList found;
    if (!table || !partition_spec_bind(command, table, statement->partition, SPEC_SOME_VALUES, &spec, err) ||
        !partition_spec_find_names(command, &spec, &found, err)) {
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
    if (!command_get_object(command, statement->name, &object, err)) {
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
    if (!command_get_object(command, statement->name, &object, err)) {
        return false;
    }
    Options properties = details_own_properties(arena, object.table), options = object.table->options;
    for (size_t at = 0; at < options.count; at++) {
        list_push(arena, &properties,
                  (Option){.key = arena_format(arena, "option.%s", options.items[at].key.data),
                           .value = options.items[at].value});
    }
    bool is_missing = false;
    if (statement->key.data && !object.temporary) {
        Str value = options_get(properties, statement->key.data);
        Str missing = arena_format(arena, "Table %s.%s.%s does not have property: %s", object.name.catalog.data,
                                   object.name.database.data, object.name.name.data, statement->key.data);
        properties = options_with(arena, (Options){0}, statement->key, value.data ? value : missing);
        is_missing = !value.data;
    }
    properties = answer_sorted_options(arena, properties);
    bool omits_key = statement->key.data && has_old_columns(command);
    Answer answer = answer_start(command, RESULT_ROWS, omits_key ? "value" : "key value");
    Redactor *redactor = command_redactor(command);
    for (size_t at = 0; at < properties.count; at++) {
        Option property = properties.items[at];
        const Str cells[] = {property.key, is_missing ? property.value : redact_option(redactor, property)};
        answer_add_row(&answer, cells + omits_key);
    }
    return answer_send(&answer, err);
}
