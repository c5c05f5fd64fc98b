/* show_create.c: SHOW CREATE TABLE, whose text makes the same table again, but for its secrets. */
#include "catalog/hive_storage.h"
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

static void put_using_form(Buffer *out, const Table *table) {
    StrList partitions = {0};
    for (size_t at = 0; at < table->partition_schema->fields.count; at++) {
        list_push(out->arena, &partitions, table->partition_schema->fields.items[at].name);
    }
    put_columns(out, table_columns(out->arena, table), true, " (\n  ", ",\n  ");
    buffer_format(out, "USING %s\n", table->provider.data);
    put_properties(out, "OPTIONS (", table->options);
    put_names(out, "PARTITIONED BY (", partitions);
    put_buckets(out, table->buckets);
    put_comment(out, table);
}

static void put_serde_form(Buffer *out, const Table *table, const HiveStorage *storage) {
    put_columns(out, table->data_schema->fields, true, " (\n  ", ",\n  ");
    put_comment(out, table);
    put_columns(out, table->partition_schema->fields, true, "PARTITIONED BY (", ", ");
    put_buckets(out, table->buckets);
    buffer_format(out, "ROW FORMAT SERDE '%s'\n", storage->serde);
    put_properties(out, "WITH SERDEPROPERTIES (", table->options);
    buffer_format(out, "STORED AS\n  INPUTFORMAT '%s'\n  OUTPUTFORMAT '%s'\n", storage->input_format,
                  storage->output_format);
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
        put_serde_form(&out, table, hive_storage_find(table->provider));
    } else {
        put_using_form(&out, table);
    }
    if (table->kind == TABLE_EXTERNAL) {
        put_string(&out, "LOCATION ", location_uri(arena, table->location), "\n");
    }
    put_properties(&out, "TBLPROPERTIES (", table->properties);
    if (is_view) {
        buffer_format(&out, "WITH SCHEMA %s\nAS %.*s\n", view_schema_mode(table).data, STR_ARG(table->view_text));
    }
    return buffer_str(&out);
}

bool run_show_create(Command *command, const Statement *statement, Error *err) {
    Object object;
    if (!command_get_object(command, statement->name, &object, err)) {
        return false;
    }
    if (object.temporary) {
        return error_set(err, ERR_EXPECT_PERMANENT_VIEW, param_object("viewName", object.name),
                         param_text("operation", "SHOW CREATE TABLE"));
    }
    const Table *table = object.table;
    if (statement->extended && table->kind != TABLE_VIEW &&
        !(table->hive_serde && hive_storage_find(table->provider))) {
        return command_refuse_operation(err, "AS SERDE needs a table that was made with STORED AS");
    }
    Table shown = details_redacted_table(command, table);
    Str text = create_statement(command->arena, &shown, statement->extended);
    return answer_list(command, "createtab_stmt", (StrList){.items = &text, .count = 1}, err);
}
