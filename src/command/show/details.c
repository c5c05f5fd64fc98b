/* details.c: the facts about a database, a table or a partition. */
#include "command/show/details.h"

#include "catalog/hive_storage.h"
#include "catalog/partition_path.h"
#include "catalog/partition_storage.h"
#include "catalog/views/materialized_view.h"
#include "command/utility/statistics.h"
#include "session/secrets/session_secrets.h"
#include "session/views/view_schema.h"

#include <time.h>

static Options redacted_options(Redactor *redactor, Arena *arena, Options options) {
    Options shown = {0};
    for (const Option *option = options.items; option < options.items + options.count; option++) {
        list_push(arena, &shown, (Option){.key = option->key, .value = redact_option(redactor, *option)});
    }
    return shown;
}

FieldList details_redacted_columns(const Command *command, FieldList columns) {
    Redactor *redactor = command_redactor(command);
    FieldList shown = {0};
    for (size_t at = 0; at < columns.count; at++) {
        Field column = columns.items[at];
        column.comment = redact_definition(redactor, column.comment);
        column.default_text = redact_definition(redactor, column.default_text);
        list_push(command->arena, &shown, column);
    }
    return shown;
}

Options details_own_properties(Arena *arena, const Table *table) {
    Options properties = statistics_remove_from(arena, table->properties);
    return materialized_view_is(table) ? materialized_view_remove_from(arena, properties) : properties;
}

Table details_redacted_table(const Command *command, const Table *table) {
    Arena *arena = command->arena;
    Redactor *redactor = command_redactor(command);
    Table shown = *table;
    shown.options = redacted_options(redactor, arena, table->options);
    shown.properties = redacted_options(redactor, arena, details_own_properties(arena, table));
    shown.location = redact_location(redactor, table->location);
    shown.comment = redact_definition(redactor, table->comment);
    shown.view_text = redact_definition(redactor, table->view_text);
    shown.data_schema = type_struct(arena, details_redacted_columns(command, table->data_schema->fields));
    shown.partition_schema = type_struct(arena, details_redacted_columns(command, table->partition_schema->fields));
    return shown;
}

/* Absent if there are none. */
static Str list_properties(Arena *arena, Options properties, const char *open, const char *equals, const char *close) {
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < properties.count; at++) {
        buffer_format(&out, "%s%s%.*s%s%.*s%s", at ? ", " : "", open, STR_ARG(properties.items[at].key), equals,
                      STR_ARG(properties.items[at].value), close);
    }
    if (!properties.count) {
        return (Str){0};
    }
    return arena_format(arena, *open ? "(%s)" : "[%s]", buffer_str(&out).data);
}

Str details_list_names(Arena *arena, StrList names) {
    Buffer out = {.arena = arena};
    for (size_t at = 0; at < names.count; at++) {
        buffer_format(&out, "%s`%.*s`", at ? ", " : "", STR_ARG(names.items[at]));
    }
    return arena_format(arena, "[%s]", buffer_str(&out).data);
}

static Str format_time(Arena *arena, int64_t seconds) {
    char text[64];
    struct tm parts;
    return arena_str(
        arena, (Str){.data = text,
                     .size = strftime(text, sizeof(text), "%a %b %d %T UTC %Y", gmtime_r(&(time_t){seconds}, &parts))});
}

/* An absent value is left out. */
static void add(Arena *arena, Options *details, const char *label, Str value) {
    if (value.data) {
        list_push(arena, details, (Option){.key = str_from(label), .value = value});
    }
}

Options details_of_database(Command *command, const Database *database, bool extended) {
    Arena *arena = command->arena;
    Redactor *redactor = command_redactor(command);
    Options details = {0};
    add(arena, &details, "Catalog Name", database->catalog);
    add(arena, &details, "Namespace Name", database->name);
    add(arena, &details, "Comment", database->comment.data ? redact_definition(redactor, database->comment) : STR(""));
    add(arena, &details, "Location", redact_location(redactor, location_uri(arena, database->location)));
    if (extended) {
        Str properties = list_properties(arena, redacted_options(redactor, arena, database->properties), "(", ",", ")");
        add(arena, &details, "Properties", properties.data ? properties : STR(""));
    }
    return details;
}

Options details_of_storage(Command *command, const Table *table, Str location) {
    Arena *arena = command->arena;
    Redactor *redactor = command_redactor(command);
    const HiveStorage *storage = hive_storage_find(table->provider);
    Options details = {0};
    add(arena, &details, "Location", redact_location(redactor, location_uri(arena, location)));
    if (storage) {
        add(arena, &details, "Serde Library", str_from(storage->serde));
        add(arena, &details, "InputFormat", str_from(storage->input_format));
        add(arena, &details, "OutputFormat", str_from(storage->output_format));
    }
    add(arena, &details, "Storage Properties",
        list_properties(arena, redacted_options(redactor, arena, table->options), "", "=", ""));
    return details;
}

static void add_view_context(Arena *arena, Options *details, const Table *view) {
    add(arena, details, "View Catalog and Namespace",
        arena_format(arena, "%.*s.%.*s", STR_ARG(view->view_catalog.data ? view->view_catalog : STR(SESSION_CATALOG)),
                     STR_ARG(view->view_database)));
    add(arena, details, "View Query Output Columns", details_list_names(arena, view->view_query_columns));
}

static void add_view_details(Arena *arena, Options *details, const Table *view) {
    add(arena, details, "View Text", view->view_text);
    add(arena, details, "View Original Text", view->database.data ? view->view_text : (Str){0});
    add(arena, details, "View Schema Mode", view->database.data ? view_schema_mode(view) : STR("BINDING"));
    add_view_context(arena, details, view);
}

/* One whose query is damaged can still be described. */
static void add_materialized_details(const Command *command, Options *details, const Table *table) {
    Arena *arena = command->arena;
    Error damaged;
    const Table *query = materialized_view_query(arena, table, &damaged);
    add(arena, details, "Materialized View", STR("true"));
    if (query && query->view_text.data) {
        add(arena, details, "View Text", redact_definition(command_redactor(command), query->view_text));
        add_view_context(arena, details, query);
    }
}

Options details_of_table(Command *command, const Table *table) {
    static const char *const kinds[] = {
        [TABLE_MANAGED] = "MANAGED", [TABLE_EXTERNAL] = "EXTERNAL", [TABLE_VIEW] = "VIEW"};
    Arena *arena = command->arena;
    Table shown = details_redacted_table(command, table);
    Options details = {0};
    /* As in Spark, a global temporary view is shown in the session's catalog. */
    add(arena, &details, "Catalog",
        table->database.data && !table->catalog.data ? STR(SESSION_CATALOG) : table->catalog);
    add(arena, &details, "Database", table->database);
    add(arena, &details, "Table", table->name);
    add(arena, &details, "Created Time", table->created ? format_time(arena, table->created) : STR("UNKNOWN"));
    add(arena, &details, "Last Access", STR("UNKNOWN"));
    add(arena, &details, "Created By", STR("Firesteel"));
    add(arena, &details, "Type", str_from(kinds[table->kind]));
    add(arena, &details, "Provider", table->hive_serde ? STR("hive") : table->provider);
    if (table->buckets.count) {
        add(arena, &details, "Num Buckets", arena_format(arena, "%u", table->buckets.count));
        add(arena, &details, "Bucket Columns", details_list_names(arena, table->buckets.columns));
        add(arena, &details, "Sort Columns", details_list_names(arena, table->buckets.sort_columns));
    }
    add(arena, &details, "Comment", shown.comment);
    if (table->kind == TABLE_VIEW) {
        add_view_details(arena, &details, &shown);
    } else if (materialized_view_is(table)) {
        add_materialized_details(command, &details, table);
    }
    add(arena, &details, "Table Properties", list_properties(arena, shown.properties, "", "=", ""));
    if (table->kind != TABLE_VIEW) {
        add(arena, &details, "Statistics", statistics_summary(arena, statistics_current(command, table)));
        Options storage = details_of_storage(command, table, table->location);
        list_append(arena, &details, storage);
        add(arena, &details, "Partition Provider",
            table->hive_serde || table->partition_schema->fields.count ? STR("Catalog") : (Str){0});
    }
    return details;
}

Options details_of_partition(Command *command, const Table *table, Partition partition) {
    Arena *arena = command->arena;
    StrList parts = partition_path_split(arena, partition.name);
    Options values = {0}, details = {0};
    for (size_t at = 0; at < parts.count; at += 2) {
        list_push(arena, &values, (Option){.key = parts.items[at], .value = parts.items[at + 1]});
    }
    add(arena, &details, "Partition Values", list_properties(arena, values, "", "=", ""));
    PartitionStorage own = partition_storage_or_tables(table, partition.storage);
    Table like = *table;
    like.provider = own.provider;
    like.options = own.options;
    Options storage = details_of_storage(command, &like, partition_location(arena, table, partition));
    list_append(arena, &details, storage);
    add(arena, &details, "Partition Statistics", statistics_of_partition(command, table, partition));
    return details;
}
