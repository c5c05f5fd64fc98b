/* writes.c: a writer's calls as the definitions and inserts that SQL has. */
#include "connect/writes.h"

#include "session/query.h"
#include "session/table_commands.h"

void define_from_options(Arena *arena, Definition *definition, Options options) {

    for (const Option *option = options.items; option < options.items + options.count; option++) {
        if (str_is_fold(option->key, "path")) {
            definition->location = definition->location.data ? definition->location : option->value;
        } else {
            list_push(arena, &definition->options, *option);
        }
    }
}

static Definition definition_of(Translation *request, const char *format, const char *path, Options options) {
    Definition definition = {.provider = wire_str(request->arena, format), .location = wire_str(request->arena, path)};
    if (!definition.provider.data) {
        definition.provider = settings_text(request->client->session->settings, "spark.sql.sources.default");
    }
    define_from_options(request->arena, &definition, options);
    return definition;
}

static bool run_insert_of(Command *command, const Insert *insert, const Plan *rows, Error *err) {
    Write write;
    return insert_resolve(command, insert, rows, &write, err) && (!write.rows || write_run(command, &write, 1, err));
}

/* The writer's partitionOverwriteMode stands for the session's during the one write. */
static bool insert_into(Translation *request, const Insert *insert, const Plan *rows, Str overwrite_mode) {
    Session *session = request->client->session;
    Options settings = session->settings;
    if (overwrite_mode.data) {
        session->settings =
            options_with(request->arena, settings, STR("spark.sql.sources.partitionOverwriteMode"), overwrite_mode);
    }
    bool inserted = run_insert_of(request->request, insert, rows, request->err);
    session->settings = settings;
    return inserted;
}

static SaveMode save_mode(Wire__SaveMode mode) {
    return mode == WIRE__SAVE_MODE__SAVE_APPEND      ? SAVE_APPEND
           : mode == WIRE__SAVE_MODE__SAVE_OVERWRITE ? SAVE_OVERWRITE
           : mode == WIRE__SAVE_MODE__SAVE_IGNORE    ? SAVE_IGNORE
                                                     : SAVE_ERROR_IF_EXISTS;
}

static bool define_layout(Translation *request, const Wire__Write *message, Definition *definition) {
    Arena *arena = request->arena;
    for (size_t at = 0; at < message->n_partition_columns; at++) {
        list_push(arena, &definition->partition_columns, (Field){wire_str(arena, message->partition_columns[at])});
    }
    definition->cluster_columns = wire_strs(arena, message->cluster_columns, message->n_cluster_columns);
    if (!message->buckets) {
        return !message->n_sort_columns || refuse_operation(request->err, "sortBy needs bucketBy");
    }
    definition->buckets = (BucketSpec){(uint32_t)message->buckets->count,
                                       wire_strs(arena, message->buckets->columns, message->buckets->n_columns),
                                       wire_strs(arena, message->sort_columns, message->n_sort_columns)};
    return (message->table && message->buckets->count > 0) ||
           refuse_operation(request->err, "bucketBy needs saveAsTable, and at least one bucket");
}

static bool discard(UNUSED void *context, UNUSED const Batch *batch, UNUSED Error *err) { return true; }

bool write_frame(Translation *request, const Wire__Write *message, const Plan *rows) {
    Command *command = request->request;
    Definition definition = definition_of(request, message->format, message->path,
                                          wire_options(request->arena, message->options, message->n_options));
    SaveMode mode = save_mode(message->mode);
    if (!define_layout(request, message, &definition)) {
        return false;
    }
    if (str_is_fold(definition.provider, "noop")) {
        return query_collect(command, rows, discard, NULL, request->err);
    }
    if (!message->table) {
        Write write;
        command->text = arena_format(request->arena, "save(%.*s)", STR_ARG(definition.location));
        return (definition.location.size || refuse_operation(request->err, "a write needs a path or a table")) &&
               save_to_path(command, &definition, mode, rows, &write, request->err) &&
               (!write.rows || write_run(command, &write, 1, request->err));
    }
    StrList name = translate_table_name(request, message->table->name);
    bool inserts = message->table->method == WIRE__SAVE_METHOD__METHOD_INSERT_INTO;
    command->text =
        arena_format(request->arena, "%s(%s)", inserts ? "insertInto" : "saveAsTable", message->table->name);
    if (request->failed || !inserts) {
        return !request->failed && save_as_table(command, name, &definition, mode, rows, request->err);
    }
    if (definition.partition_columns.count || definition.buckets.count) {
        return refuse_operation(request->err, "insertInto takes the table's own layout, so no partitionBy or bucketBy");
    }
    return insert_into(request, &(Insert){name, .overwrite = mode == SAVE_OVERWRITE}, rows,
                       options_get(definition.options, "partitionOverwriteMode"));
}

bool write_frame_to(Translation *request, const Wire__WriteTo *message, const Plan *rows) {
    Arena *arena = request->arena;
    Definition definition =
        definition_of(request, message->format, NULL, wire_options(arena, message->options, message->n_options));
    definition.properties = wire_options(arena, message->properties, message->n_properties);
    Insert insert = {translate_table_name(request, message->name), .by_name = true};
    request->request->text = arena_format(arena, "writeTo(%s)", message->name);
    ExprList columns = translate_expressions(request, message->partition_columns, message->n_partition_columns);
    for (size_t at = 0; at < columns.count; at++) {
        list_push(arena, &definition.partition_columns, (Field){given_name(columns.items[at])});
        if (!given_name(columns.items[at]).data) {
            translation_unsupported(request, "partitioning by anything but columns");
        }
    }
    Object existing;
    definition.cluster_columns = wire_strs(arena, message->cluster_columns, message->n_cluster_columns);
    if (request->failed) {
        return false;
    }
    switch (message->mode) {
    case WIRE__WRITE_TO_MODE__WRITE_CREATE:
        return save_as_table(request->request, insert.table, &definition, SAVE_ERROR_IF_EXISTS, rows, request->err);
    case WIRE__WRITE_TO_MODE__WRITE_REPLACE:
    case WIRE__WRITE_TO_MODE__WRITE_CREATE_OR_REPLACE:
        return (message->mode != WIRE__WRITE_TO_MODE__WRITE_REPLACE ||
                get_object(request->request, insert.table, &existing, request->err)) &&
               save_as_table(request->request, insert.table, &definition, SAVE_OVERWRITE, rows, request->err);
    case WIRE__WRITE_TO_MODE__WRITE_APPEND: return insert_into(request, &insert, rows, (Str){0});
    case WIRE__WRITE_TO_MODE__WRITE_PARTITIONS:
        insert.overwrite = true;
        return insert_into(request, &insert, rows, STR("dynamic"));
    default: return overwrite_where(request, message, rows);
    }
}
