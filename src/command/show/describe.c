/* describe.c: DESCRIBE of a database, a table, a partition, a column, a query or a function. */

#include "command/answer.h"
#include "command/command.h"
#include "command/ddl/partition_spec.h"
#include "command/show/details.h"
#include "command/utility/statistics.h"
#include "function/reference.h"
#include "session/relations.h"
#include "session/routines.h"
#include "session/secrets/session_secrets.h"
#include "session/views/column_origins.h"
#include "session/views/view_schema.h"

bool run_describe_database(Command *command, const Statement *statement, Error *err) {
    const Database *database = command_get_database(command, statement->name, err);
    if (!database) {
        return false;
    }
    bool has_old_names = settings_is(command->session->settings, SETTING_OLD_COMMAND_COLUMNS, "true");
    Answer answer =
        answer_start(command, RESULT_ROWS,
                     has_old_names ? "database_description_item database_description_value" : "info_name info_value");
    Options details = details_of_database(command, database, statement->extended);
    for (size_t at = 0; at < details.count; at++) {
        answer_add(&answer, details.items[at].key, details.items[at].value);
    }
    return answer_send(&answer, err);
}

/* ---- Tables. ---- */

static void add_columns(Answer *answer, FieldList columns) {
    columns = details_redacted_columns(answer->command, columns);
    for (const Field *column = columns.items; column < columns.items + columns.count; column++) {
        answer_add(answer, column->name, type_name(answer->command->arena, column->type), column->comment);
    }
}

/* An absent value gives no row. */
static void add_detail(Answer *answer, const char *label, Str value) {
    if (value.data) {
        answer_add(answer, str_from(label), value, STR(""));
    }
}

static void add_heading(Answer *answer, const char *heading) {
    add_detail(answer, "", STR(""));
    add_detail(answer, heading, STR(""));
}

static void add_details(Answer *answer, Options details) {
    for (size_t at = 0; at < details.count; at++) {
        answer_add(answer, details.items[at].key, details.items[at].value, STR(""));
    }
}

static void add_partition_details(Answer *answer, const Table *table, Partition partition) {
    add_heading(answer, "# Detailed Partition Information");
    add_detail(answer, "Database", table->database);
    add_detail(answer, "Table", table->name);
    add_details(answer, details_of_partition(answer->command, table, partition));
    add_heading(answer, "# Storage Information");
    add_details(answer, details_of_storage(answer->command, table, table->location));
}

static void add_defaults(Answer *answer, FieldList columns) {
    size_t added = 0;
    columns = details_redacted_columns(answer->command, columns);
    for (const Field *column = columns.items; column < columns.items + columns.count; column++) {
        if (column->default_text.data && !added++) {
            add_heading(answer, "# Column Default Values");
        }
        if (column->default_text.data) {
            answer_add(answer, column->name, type_name(answer->command->arena, column->type), column->default_text);
        }
    }
}

static void add_column_statistics(Answer *answer, const Table *table, Field column) {
    static const char *const labels[][2] = {{"min", "min"},
                                            {"max", "max"},
                                            {"num_nulls", "nullCount"},
                                            {"distinct_count", "distinctCount"},
                                            {"avg_col_len", "avgLen"},
                                            {"max_col_len", "maxLen"}};
    Options figures = statistics_current(answer->command, table);
    for (size_t at = 0; at < COUNT_OF(labels); at++) {
        Str figure = statistics_of_column(answer->command, figures, column, labels[at][1]);
        answer_add(answer, str_from(labels[at][0]), figure.data ? figure : STR("NULL"));
    }
    answer_add(answer, STR("histogram"), STR("NULL"));
}

static bool describe_column(Command *command, const Table *table, const Statement *statement, Error *err) {
    FieldList columns = details_redacted_columns(command, table_columns(command->arena, table));
    StrList name = statement->other_name;
    if (statement->partition.values.count) {
        return error_set(err, ERR_DESCRIBE_COLUMN_OF_PARTITION);
    }
    if (name.count > 1 && command_find_column(command, columns, name.items[0]) != SIZE_MAX) {
        return command_refuse_operation(err, "DESCRIBE takes a whole column, not a field");
    }
    size_t position = command_find_column(command, columns, name.items[name.count - 1]);
    if (position == SIZE_MAX) {
        return error_set(err, ERR_DESCRIBED_COLUMN_NOT_FOUND, param_name("colName", name));
    }
    Field column = columns.items[position];
    Answer answer = answer_start(command, RESULT_ROWS, "info_name info_value");
    answer_add(&answer, STR("col_name"), column.name);
    answer_add(&answer, STR("data_type"), type_name(command->arena, column.type));
    answer_add(&answer, STR("comment"), column.comment.data ? column.comment : STR("NULL"));
    if (statement->extended) {
        add_column_statistics(&answer, table, column);
    }
    return answer_send(&answer, err);
}

/* A view that evolves has its query's columns, as long as that resolves. */
static FieldList current_columns(Command *command, const Object *object) {
    FieldList stored = table_columns(command->arena, object->table);
    Error broken;
    bool evolves = str_ends_with(view_schema_mode(object->table), STR("EVOLUTION"));
    const Plan *plan = evolves ? command_resolve_object(command, object, &broken) : NULL;
    FieldList columns = plan ? query_columns(command, plan) : stored;
    for (size_t at = 0; plan && at < columns.count; at++) {
        size_t position = command_find_column(command, stored, columns.items[at].name);
        if (position != SIZE_MAX && stored.items[position].comment.data) {
            columns.items[at].comment = stored.items[position].comment;
        }
    }
    return columns;
}

bool run_describe_table(Command *command, const Statement *statement, Error *err) {
    Object object;
    if (!command_get_object(command, statement->name, &object, err)) {
        return false;
    }
    const Table *table = object.table;
    if (statement->other_name.count) {
        return describe_column(command, table, statement, err);
    }
    if (statement->partition.values.count && table->kind == TABLE_VIEW) {
        return error_set(err, ERR_DESCRIBE_PARTITION_OF_VIEW, param_object("objectName", object.name));
    }
    BoundSpec spec;
    PartitionList found = {0};
    if (statement->partition.values.count &&
        (!partition_spec_bind(command, table, statement->partition, SPEC_ALL_VALUES, &spec, err) ||
         !partition_spec_get(command, &spec, &found, err))) {
        return false;
    }
    Answer answer = answer_start(command, RESULT_DESCRIPTION, "col_name data_type comment");
    add_columns(&answer, current_columns(command, &object));
    if (table->partition_schema->fields.count) {
        add_detail(&answer, "# Partition Information", STR(""));
        answer_add(&answer, STR("# col_name"), STR("data_type"), STR("comment"));
        add_columns(&answer, table->partition_schema->fields);
    }
    if (statement->extended && found.count) {
        add_partition_details(&answer, table, found.items[0]);
    } else if (statement->extended && !object.temporary) {
        add_heading(&answer, "# Detailed Table Information");
        add_details(&answer, details_of_table(command, table));
    }
    add_defaults(&answer, table_columns(command->arena, table));
    return answer_send(&answer, err);
}

bool run_describe_query(Command *command, const Statement *statement, Error *err) {
    const Plan *query = command_resolve(command, statement->query, err);
    if (!query) {
        return false;
    }
    Answer answer = answer_start(command, RESULT_DESCRIPTION, "col_name data_type comment");
    add_columns(&answer, query_columns(command, query));
    return answer_send(&answer, err);
}

bool run_describe_function(Command *command, const Statement *statement, Error *err) {
    Arena *arena = command->arena;
    StrList usage = function_usage(arena, statement->key), lines = {0};
    const StoredRoutine *routine = NULL;
    if (!usage.count &&
        !command_find_routine(command, command->session->current, statement->key, true, &routine, err)) {
        return false;
    }
    if (routine) {
        Str text = redact_definition(command_redactor(command), routine->text);
        list_push(arena, &usage, arena_format(arena, "%.*s%.*s", STR_ARG(routine->name), STR_ARG(text)));
    }
    if (!usage.count) {
        return error_set(err, ERR_UNRESOLVED_ROUTINE, param_id("routineName", statement->key));
    }
    list_push(arena, &lines, arena_format(arena, "Function: %s", arena_lower(arena, statement->key).data));
    for (size_t at = 0; at < usage.count; at++) {
        list_push(arena, &lines, arena_format(arena, "Usage: %.*s", STR_ARG(usage.items[at])));
    }
    return answer_list(command, "function_desc", lines, err);
}
