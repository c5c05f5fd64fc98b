/* show_create.c: SHOW CREATE TABLE, whose text makes the same table again, but for its secrets. */
#include "catalog/hive_storage.h"
#include "catalog/views/materialized_view.h"
#include "command/answer.h"
#include "command/command.h"
#include "command/show/details.h"
#include "session/views/view_schema.h"

#include <ctype.h>

static void put_name(Buffer *out, Str name) {
    bool plain = name.size && !isdigit((unsigned char)name.data[0]);
    for (size_t at = 0; at < name.size; at++) {
        plain &= isalnum((unsigned char)name.data[at]) || name.data[at] == '_';
    }
    buffer_append_text(out, plain ? "" : "`");
    for (size_t at = 0; at < name.size; at++) {
        buffer_append(out, name.data[at] == '`' ? STR("``") : str_slice(name, at, at + 1));
    }
    buffer_append_text(out, plain ? "" : "`");
}

static void put_string(Buffer *out, const char *before, Str text, const char *after) {
    buffer_format(out, "%s'", before);
    for (size_t at = 0; at < text.size; at++) {
        buffer_append_text(out, text.data[at] == '\'' || text.data[at] == '\\' ? "\\" : "");
        buffer_append_char(out, text.data[at]);
    }
    buffer_format(out, "'%s", after);
}

static void put_columns(Buffer *out, FieldList columns, bool typed, const char *first, const char *between) {
    for (size_t at = 0; at < columns.count; at++) {
        Field column = columns.items[at];
        buffer_append_text(out, at ? between : first);
        put_name(out, column.name);
        if (typed) {
            buffer_format(out, " %s", type_sql(out->arena, column.type).data);
        }
        if (typed && column.default_text.data) {
            buffer_format(out, " DEFAULT %.*s", STR_ARG(column.default_text));
        }
        if (column.comment.data) {
            put_string(out, " COMMENT ", column.comment, "");
        }
    }
    buffer_append_text(out, columns.count ? ")\n" : "");
}

static void put_names(Buffer *out, const char *clause, StrList names) {
    for (size_t at = 0; at < names.count; at++) {
        buffer_append_text(out, at ? ", " : clause);
        put_name(out, names.items[at]);
    }
    buffer_append_text(out, names.count ? ")\n" : "");
}

static void put_properties(Buffer *out, const char *clause, Options properties) {
    properties = answer_sorted_options(out->arena, properties);
    for (size_t at = 0; at < properties.count; at++) {
        buffer_append_text(out, at ? "," : clause);
        put_string(out, "\n  ", properties.items[at].key, " = ");
        put_string(out, "", properties.items[at].value, "");
    }
    buffer_append_text(out, properties.count ? ")\n" : "");
}

static void put_comment(Buffer *out, const Table *table) {
    if (table->comment.data) {
        put_string(out, "COMMENT ", table->comment, "\n");
    }
}

static void put_buckets(Buffer *out, BucketSpec buckets) {
    if (buckets.count) {
        put_names(out, "CLUSTERED BY (", buckets.columns);
        put_names(out, "SORTED BY (", buckets.sort_columns);
        buffer_format(out, "INTO %u BUCKETS\n", buckets.count);
    }
}

static void put_partition_names(Buffer *out, const Table *table) {
    StrList partitions = {0};
    for (size_t at = 0; at < table->partition_schema->fields.count; at++) {
        list_push(out->arena, &partitions, table->partition_schema->fields.items[at].name);
    }
    put_names(out, "PARTITIONED BY (", partitions);
}

static void put_using_form(Buffer *out, const Table *table, FieldList columns) {
    put_columns(out, columns, true, " (\n  ", ",\n  ");
    buffer_format(out, "USING %s\n", table->provider.data);
    put_properties(out, "OPTIONS (", table->options);
    put_partition_names(out, table);
    put_buckets(out, table->buckets);
    put_comment(out, table);
}

static void put_serde(Buffer *out, const Table *table) {
    const HiveStorage *storage = hive_storage_find(table->provider);
    put_buckets(out, table->buckets);
    buffer_format(out, "ROW FORMAT SERDE '%s'\n", storage->serde);
    put_properties(out, "WITH SERDEPROPERTIES (", table->options);
    buffer_format(out, "STORED AS\n  INPUTFORMAT '%s'\n  OUTPUTFORMAT '%s'\n", storage->input_format,
                  storage->output_format);
}

static void put_serde_form(Buffer *out, const Table *table) {
    put_columns(out, table->data_schema->fields, true, " (\n  ", ",\n  ");
    put_comment(out, table);
    put_columns(out, table->partition_schema->fields, true, "PARTITIONED BY (", ", ");
    put_serde(out, table);
}

static void put_location_and_properties(Buffer *out, const Table *table) {
    if (table->kind == TABLE_EXTERNAL) {
        put_string(out, "LOCATION ", location_uri(out->arena, table->location), "\n");
    }
    put_properties(out, "TBLPROPERTIES (", table->properties);
}

static Str create_statement(Arena *arena, const Table *table, bool as_serde) {
    Buffer out = {.arena = arena};
    bool is_view = table->kind == TABLE_VIEW;
    const char *kind = is_view ? "VIEW" : "TABLE";
    if (is_view || table->hive_serde) {
        buffer_format(&out, "CREATE %s %s", kind, name_text(arena, table_name(table)).data);
    } else {
        buffer_format(&out, "CREATE %s %s.%s.%s", kind, table->catalog.data, table->database.data, table->name.data);
    }
    if (is_view) {
        put_columns(&out, table->data_schema->fields, false, " (\n  ", ",\n  ");
        put_comment(&out, table);
    } else if (as_serde || hive_storage_is_text(table->provider)) {
        put_serde_form(&out, table);
    } else {
        put_using_form(&out, table, table_columns(arena, table));
    }
    put_location_and_properties(&out, table);
    if (is_view) {
        buffer_format(&out, "WITH SCHEMA %s\nAS %.*s\n", view_schema_mode(table).data, STR_ARG(table->view_text));
    }
    return buffer_str(&out);
}

/* The table's columns, where partition columns come last, in the order of its query's. */
static FieldList columns_in_query_order(Arena *arena, const Table *table, const Table *query) {
    FieldList all = table_columns(arena, table), ordered = {0};
    for (size_t position = 0; position < query->data_schema->fields.count; position++) {
        for (size_t at = 0; at < all.count; at++) {
            if (str_equal(all.items[at].name, query->data_schema->fields.items[position].name)) {
                list_push(arena, &ordered, all.items[at]);
            }
        }
    }
    return ordered;
}

static Str create_materialized_statement(Arena *arena, const Table *table, const Table *query) {
    Buffer out = {.arena = arena};
    FieldList columns = columns_in_query_order(arena, table, query);
    buffer_format(&out, "CREATE MATERIALIZED VIEW %s", name_text(arena, table_name(table)).data);
    if (table->hive_serde) {
        put_columns(&out, columns, true, " (\n  ", ",\n  ");
        put_comment(&out, table);
        put_partition_names(&out, table);
        put_serde(&out, table);
    } else {
        put_using_form(&out, table, columns);
    }
    put_location_and_properties(&out, table);
    buffer_format(&out, "AS %.*s\n", STR_ARG(query->view_text));
    return buffer_str(&out);
}

static const Table *get_shown(const Command *command, const Statement *statement, Error *err) {
    if (statement->of_materialized_view) {
        return command_get_materialized_view(command, statement->name, "SHOW CREATE MATERIALIZED VIEW", err);
    }
    Object object;
    if (!command_get_object(command, statement->name, &object, err)) {
        return NULL;
    }
    if (object.temporary) {
        error_set(err, ERR_EXPECT_PERMANENT_VIEW, param_object("viewName", object.name),
                  param_text("operation", "SHOW CREATE TABLE"));
        return NULL;
    }
    return object.table;
}

bool run_show_create(Command *command, const Statement *statement, Error *err) {
    const Table *table = get_shown(command, statement, err), *query = NULL;
    if (!table || (materialized_view_is(table) && !(query = materialized_view_query(command->arena, table, err)))) {
        return false;
    }
    if (statement->extended && table->kind != TABLE_VIEW &&
        !(table->hive_serde && hive_storage_find(table->provider))) {
        return command_refuse_operation(err, "AS SERDE needs a table that was made with STORED AS");
    }
    Table shown = details_redacted_table(command, table);
    Str text;
    if (query && query->view_text.data) {
        Table shown_query = details_redacted_table(command, query);
        text = create_materialized_statement(command->arena, &shown, &shown_query);
    } else {
        text = create_statement(command->arena, &shown, statement->extended);
    }
    return answer_list(command, "createtab_stmt", (StrList){.items = &text, .count = 1}, err);
}
