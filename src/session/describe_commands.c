/* describe_commands.c: DESCRIBE of a database, a table, a partition, a column, a query or a function. */
#include "catalog/hive_storage.h"
#include "catalog/partition_path.h"
#include "function/reference.h"
#include "session/answer.h"
#include "session/lineage.h"
#include "session/partition_spec.h"
#include "session/relations.h"
#include "session/routines.h"
#include "session/view_schema.h"

#include <time.h>

static Str as_uri(Arena *arena, Str location) { return arena_format(arena, "file:%.*s", STR_ARG(location)); }

/* Absent if there are none. */
static Str list_properties(Arena *arena, Options properties, const char *open, const char *equals, const char *close) {
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < properties.count; at++) {
        buffer_format(&out, "%s%s%.*s%s%.*s%s", at ? ", " : "", open, STR_ARG(properties.items[at].key), equals,
                      STR_ARG(properties.items[at].value), close);
    }
    return properties.count ? arena_format(arena, *open ? "(%s)" : "[%s]", buffer_str(&out).data) : (Str){0};
}

static Str list_names(Arena *arena, StrList names) {
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < names.count; at++) {
        buffer_format(&out, "%s`%.*s`", at ? ", " : "", STR_ARG(names.items[at]));
    }
    return arena_format(arena, "[%s]", buffer_str(&out).data);
}

bool run_describe_database(Command *command, const Statement *statement, Error *err) {
    const Database *database = get_database(command, statement->name, err);
    if (!database) {
        return false;
    }
    Answer answer = answer_start(command, RESULT_ROWS, "info_name info_value");
    answer_add(&answer, STR("Catalog Name"), STR(CATALOG_NAME));
    answer_add(&answer, STR("Namespace Name"), database->name);
    answer_add(&answer, STR("Comment"), database->comment.data ? database->comment : STR(""));
    answer_add(&answer, STR("Location"), as_uri(command->arena, database->location));
    if (statement->extended) {
        Str properties = list_properties(command->arena, database->properties, "(", ",", ")");
        answer_add(&answer, STR("Properties"), properties.data ? properties : STR(""));
    }
    return answer_send(&answer, err);
}

/* ---- Tables. ---- */

static void add_columns(Answer *answer, FieldList columns) {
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

static void add_storage(Answer *answer, const Table *table, Str location) {
    Arena *arena = answer->command->arena;
    const HiveStorage *storage = hive_storage_find(table->provider);
    add_detail(answer, "Location", as_uri(arena, location));
    if (storage) {
        add_detail(answer, "Serde Library", str_from(storage->serde));
        add_detail(answer, "InputFormat", str_from(storage->input_format));
        add_detail(answer, "OutputFormat", str_from(storage->output_format));
    }
    add_detail(answer, "Storage Properties", list_properties(arena, table->options, "", "=", ""));
}

static Str format_time(Arena *arena, int64_t seconds) {
    char text[64];
    struct tm parts;
    return arena_str(
        arena, (Str){text, strftime(text, sizeof(text), "%a %b %d %T UTC %Y", gmtime_r(&(time_t){seconds}, &parts))});
}

static void add_table_details(Answer *answer, const Table *table) {
    static const char *const kinds[] = {
        [TABLE_MANAGED] = "MANAGED", [TABLE_EXTERNAL] = "EXTERNAL", [TABLE_VIEW] = "VIEW"};
    Arena *arena = answer->command->arena;
    add_heading(answer, "# Detailed Table Information");
    add_detail(answer, "Catalog", STR(CATALOG_NAME));
    add_detail(answer, "Database", table->database);
    add_detail(answer, "Table", table->name);
    add_detail(answer, "Created Time", format_time(arena, table->created));
    add_detail(answer, "Last Access", STR("UNKNOWN"));
    add_detail(answer, "Created By", STR("Firesteel"));
    add_detail(answer, "Type", str_from(kinds[table->kind]));
    add_detail(answer, "Provider", table->hive_serde ? STR("hive") : table->provider);
    if (table->buckets.count) {
        add_detail(answer, "Num Buckets", arena_format(arena, "%u", table->buckets.count));
        add_detail(answer, "Bucket Columns", list_names(arena, table->buckets.columns));
        add_detail(answer, "Sort Columns", list_names(arena, table->buckets.sort_columns));
    }
    add_detail(answer, "Comment", table->comment);
    if (table->kind == TABLE_VIEW) {
        add_detail(answer, "View Text", table->view_text);
        add_detail(answer, "View Original Text", table->view_text);
        add_detail(answer, "View Schema Mode", view_schema_mode(table));
        add_detail(answer, "View Catalog and Namespace",
                   arena_format(arena, CATALOG_NAME ".%s", table->view_database.data));
        add_detail(answer, "View Query Output Columns", list_names(arena, table->view_query_columns));
    }
    add_detail(answer, "Table Properties", list_properties(arena, table->properties, "", "=", ""));
    if (table->kind != TABLE_VIEW) {
        add_storage(answer, table, table->location);
        add_detail(answer, "Partition Provider",
                   table->hive_serde || table->partition_schema->fields.count ? STR("Catalog") : (Str){0});
    }
}

static void add_partition_details(Answer *answer, const Table *table, Partition partition) {
    Arena *arena = answer->command->arena;
    StrList parts = partition_path_split(arena, partition.name);
    Options values = {0};
    for (size_t at = 0; at < parts.count; at += 2) {
        list_push(arena, &values, (Option){parts.items[at], parts.items[at + 1]});
    }
    add_heading(answer, "# Detailed Partition Information");
    add_detail(answer, "Database", table->database);
    add_detail(answer, "Table", table->name);
    add_detail(answer, "Partition Values", list_properties(arena, values, "", "=", ""));
    add_storage(answer, table, partition_location(arena, table, partition));
    add_heading(answer, "# Storage Information");
    add_storage(answer, table, table->location);
}

static bool describe_column(Command *command, const Table *table, const Statement *statement, Error *err) {
    static const char *const statistics[] = {"min",         "max",         "num_nulls", "distinct_count",
                                             "avg_col_len", "max_col_len", "histogram"};
    FieldList columns = table_columns(command->arena, table);
    StrList name = statement->other_name;
    if (statement->partition.values.count) {
        return error_set(err, ERR_DESCRIBE_COLUMN_OF_PARTITION);
    }
    if (name.count > 1 && find_column(command, columns, name.items[0]) != SIZE_MAX) {
        return refuse_operation(err, "DESCRIBE takes a whole column, not a field");
    }
    size_t position = find_column(command, columns, name.items[name.count - 1]);
    if (position == SIZE_MAX) {
        return error_set(err, ERR_DESCRIBED_COLUMN_NOT_FOUND, param_name("colName", name));
    }
    Field column = columns.items[position];
    Answer answer = answer_start(command, RESULT_ROWS, "info_name info_value");
    answer_add(&answer, STR("col_name"), column.name);
    answer_add(&answer, STR("data_type"), type_name(command->arena, column.type));
    answer_add(&answer, STR("comment"), column.comment.data ? column.comment : STR("NULL"));
    for (size_t at = 0; statement->extended && at < COUNT_OF(statistics); at++) {
        answer_add(&answer, str_from(statistics[at]), STR("NULL"));
    }
    return answer_send(&answer, err);
}

/* A view that evolves has its query's columns, as long as that resolves. */
static FieldList current_columns(Command *command, const Object *object) {
    FieldList stored = table_columns(command->arena, object->table);
    Error broken;
    bool evolves = str_ends_with(view_schema_mode(object->table), STR("EVOLUTION"));
    const Plan *plan = evolves ? resolve_object(command, object, &broken) : NULL;
    FieldList columns = plan ? query_columns(command, plan) : stored;
    for (size_t at = 0; plan && at < columns.count; at++) {
        size_t position = find_column(command, stored, columns.items[at].name);
        if (position != SIZE_MAX && stored.items[position].comment.data) {
            columns.items[at].comment = stored.items[position].comment;
        }
    }
    return columns;
}

bool run_describe_table(Command *command, const Statement *statement, Error *err) {
    Object object;
    if (!get_object(command, statement->name, &object, err)) {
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
        add_table_details(&answer, table);
    }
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
        !find_stored_routine(command, command->session->database, statement->key, true, &routine, err)) {
        return false;
    }
    if (routine) {
        list_push(arena, &usage, arena_format(arena, "%.*s%.*s", STR_ARG(routine->name), STR_ARG(routine->text)));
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
