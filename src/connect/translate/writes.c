/* writes.c: a writer's calls as the definitions and inserts that SQL has. */
#include "connect/translate/writes.h"

#include "analyze/naming/column_names.h"
#include "command/ddl/table.h"
#include "command/dml/overwrite.h"
#include "format/formats.h"
#include "session/query.h"
#include "session/settings/protection.h"
#include "session/settings/source_options.h"
#include "table/ddl.h"

void translate_definition_options(Arena *arena, Definition *definition, Options options) {
    for (const Option *option = options.items; option < options.items + options.count; option++) {
        if (str_is_fold(option->key, "path")) {
            definition->location = definition->location.data ? definition->location : option->value;
        } else {
            list_push(arena, &definition->options, *option);
        }
    }
}

static Definition definition_of(FrameBuilder *request, const char *format, const char *path, Options options) {
    Definition definition = {.provider = wire_str(request->arena, format), .location = wire_str(request->arena, path)};
    if (!definition.provider.data) {
        definition.provider = settings_text(request->command.session->settings, "spark.sql.sources.default");
    }
    definition.provider = format_short_name(definition.provider);
    translate_definition_options(request->arena, &definition, options);
    return definition;
}

typedef enum Adding {
    ADDING_BY_MODE,  /* insertInto: an overwrite replaces what the setting or the table's own option says */
    ADDING_APPENDS,  /* writeTo(...).append() */
    ADDING_REPLACES, /* the partitions that get rows */
} Adding;

/* Spark ignores the option partitionOverwriteMode on insertInto, and would delete what the job means to keep. */
static bool check_mode_is_followed(const Write *write, Options options, Error *err) {
    return !overwrite_option_is_dynamic(options) || !overwrite_deletes_unwritten_partitions(write) ||
           error_set(err, ERR_INSERT_INTO_IGNORES_MODE, param_text("setting", SETTING_OVERWRITE_MODE));
}

/* As in Spark, a table is written with its own options. But writeTo, which Spark lacks for these tables, follows those
 * that a reader need not know of. */
static bool take_options(const Command *command, Adding adding, Options options, Write *write, Error *err) {
    Source *target = arena_copy(command->arena, write->request.target, sizeof(Source));
    Options unused = {0};
    for (size_t at = 0; at < options.count; at++) {
        Option option = options.items[at];
        bool is_layout = str_is_fold(option.key, OPTION_MAX_RECORDS) || str_is_fold(option.key, "compression");
        if (is_layout && adding != ADDING_BY_MODE) {
            target->options = options_with(command->arena, target->options, option.key, option.value);
        }
        if (!str_is_fold(option.key, OPTION_OVERWRITE_MODE)) {
            list_push(command->arena, &unused, option);
        }
    }
    write->request.target = target;
    return write_check_unused_options(command, write, unused, err);
}

static bool insert_into(FrameBuilder *request, const Insert *insert, const Plan *rows, Options options, Adding adding) {
    Command *command = request->request;
    Error *err = request->err;
    Write write;
    if (!insert_resolve(command, insert, rows, &write, err)) {
        return false;
    }
    if (!write.rows) {
        return true;
    }
    if (insert->overwrite && adding == ADDING_REPLACES) {
        write.request.mode = COMMIT_OVERWRITE_WRITTEN;
    }
    if (insert->overwrite &&
        !(overwrite_check_options(command, str_from(source_format_name(write.request.target)), options, err) &&
          check_mode_is_followed(&write, options, err))) {
        return false;
    }
    return take_options(command, adding, options, &write, err) && write_run(command, &write, 1, err);
}

static bool has_layout(const Command *command, const Table *table, const Definition *definition, Str location) {
    FieldList partitions = table->partition_schema->fields;
    bool same = str_equal(table->location, location) && str_equal_fold(table->provider, definition->provider) &&
                partitions.count == definition->partition_columns.count;
    for (size_t at = 0; same && at < partitions.count; at++) {
        same = semantics_same_name(command->semantics, partitions.items[at].name,
                                   definition->partition_columns.items[at].name);
    }
    return same;
}

/* Spark drops an external table but not its files, so a dynamic overwrite keeps the partitions that get no rows. */
static bool replace_written_partitions(FrameBuilder *request, StrList name, const Definition *definition,
                                       const Plan *rows) {
    Command *command = request->request;

    Error *err = request->err;
    Object found;
    if (!command_find_in_catalog(command, command->session->current, name, &found, err)) {
        return false;
    }
    ObjectName full_name = found.name;
    const Table *old = found.table;
    const Database *database =
        catalog_get_database(command_catalog(command, full_name.catalog), command->arena, full_name.database, err);
    Str location;
    if (!database || !command_resolve_location(command, database->location, definition->location, &location, err)) {
        return false;
    }
    if (old && has_layout(command, old, definition, location)) {
        Insert insert = {.table = name_parts(command->arena, full_name), .overwrite = true, .by_name = true};
        return insert_into(request, &insert, rows, definition->options, ADDING_REPLACES);
    }
    if (!table_check_unused(command->arena, table_provider_of(&(Table){.provider = definition->provider}), location,
                            NULL, err)) {
        return err->condition == ERR_PATH_ALREADY_EXISTS &&
               error_unsupported(err,
                                 "a dynamic overwrite that defines a table over the files in %s. Create the table, and "
                                 "use insertInto",
                                 location.data);
    }
    return command_save_as_table(command, name, definition, SAVE_OVERWRITE, rows, err);
}

/* The options are checked whether or not the table exists yet, so that a job's first run fails as its second would. */
static bool replace_table(FrameBuilder *request, StrList name, const Definition *definition, const Plan *rows) {
    Command *command = request->request;
    Options options = definition->options;
    if (!overwrite_check_options(command, definition->provider, options, request->err)) {
        return false;
    }
    if (definition->partition_columns.count && overwrite_mode(command, options) == COMMIT_OVERWRITE_WRITTEN) {
        if (definition->location.data) {
            return replace_written_partitions(request, name, definition, rows);
        }
        if (!overwrite_check_not_dynamic(command, "Replacing a managed table", options, request->err)) {
            return false;
        }
    }
    return command_save_as_table(command, name, definition, SAVE_OVERWRITE, rows, request->err);
}

static bool overwrite_rows(FrameBuilder *request, const Wire__WriteTo *message, StrList name, Options options,
                           const Plan *rows) {
    Command *command = request->request;
    const Table *table = command_get_table(command, name, "overwrite", request->err);
    return table && overwrite_check_options(command, table->provider, options, request->err) &&
           overwrite_check_not_dynamic(command, "overwrite(condition)", options, request->err) &&
           translate_overwrite_where(request, message, rows);
}

static bool check_writer(FrameBuilder *request, const Definition *definition) {
    return doubt_check_change(request->request, request->err) &&
           protection_check_options(definition->options, request->err) &&
           protection_check_options(definition->properties, request->err);
}

static SaveMode save_mode(Wire__SaveMode mode) {
    switch (mode) {
    case WIRE__SAVE_MODE__SAVE_APPEND: return SAVE_APPEND;
    case WIRE__SAVE_MODE__SAVE_OVERWRITE: return SAVE_OVERWRITE;
    case WIRE__SAVE_MODE__SAVE_IGNORE: return SAVE_IGNORE;
    default: return SAVE_ERROR_IF_EXISTS;
    }
}

static bool define_layout(FrameBuilder *request, const Wire__Write *message, Definition *definition) {
    Arena *arena = request->arena;
    for (size_t at = 0; at < message->n_partition_columns; at++) {
        list_push(arena, &definition->partition_columns,
                  (Field){.name = wire_str(arena, message->partition_columns[at])});
    }
    definition->cluster_columns = wire_strs(arena, message->cluster_columns, message->n_cluster_columns);
    if (!message->buckets) {
        return !message->n_sort_columns || command_refuse_operation(request->err, "sortBy needs bucketBy");
    }
    definition->buckets =
        (BucketSpec){.count = (uint32_t)message->buckets->count,
                     .columns = wire_strs(arena, message->buckets->columns, message->buckets->n_columns),
                     .sort_columns = wire_strs(arena, message->sort_columns, message->n_sort_columns)};
    return (message->table && message->buckets->count > 0) ||
           command_refuse_operation(request->err, "bucketBy needs saveAsTable, and at least one bucket");
}

static bool discard(UNUSED void *context, UNUSED const Batch *batch, UNUSED Error *err) { return true; }

bool write_frame(FrameBuilder *request, const Wire__Write *message, const Plan *rows) {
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
    if (!check_writer(request, &definition)) {
        return false;
    }
    if (!message->table) {
        Write write;
        command->text = arena_format(request->arena, "save(%.*s)", STR_ARG(definition.location));
        return (definition.location.size ||
                command_refuse_operation(request->err, "a write needs a path or a table")) &&
               command_save_to_path(command, &definition, mode, rows, &write, request->err) &&
               (!write.rows || write_run(command, &write, 1, request->err));
    }
    StrList name = translate_table_name(request, message->table->name);
    bool inserts = message->table->method == WIRE__SAVE_METHOD__METHOD_INSERT_INTO;
    command->text =
        arena_format(request->arena, "%s(%s)", inserts ? "insertInto" : "saveAsTable", message->table->name);
    if (request->failed) {
        return false;
    }
    if (!inserts) {
        return mode == SAVE_OVERWRITE ? replace_table(request, name, &definition, rows)
                                      : command_save_as_table(command, name, &definition, mode, rows, request->err);
    }
    if (definition.partition_columns.count || definition.buckets.count) {
        return command_refuse_operation(request->err,
                                        "insertInto takes the table's own layout, so no partitionBy or bucketBy");
    }
    return insert_into(request, &(Insert){.table = name, .overwrite = mode == SAVE_OVERWRITE}, rows, definition.options,
                       ADDING_BY_MODE);
}

bool write_frame_to(FrameBuilder *request, const Wire__WriteTo *message, const Plan *rows) {
    Arena *arena = request->arena;
    Definition definition =
        definition_of(request, message->format, NULL, wire_options(arena, message->options, message->n_options));
    definition.properties = wire_options(arena, message->properties, message->n_properties);
    Insert insert = {.table = translate_table_name(request, message->name), .by_name = true};
    request->request->text = arena_format(arena, "writeTo(%s)", message->name);
    ExprList columns = translate_expressions(request, message->partition_columns, message->n_partition_columns);
    for (size_t at = 0; at < columns.count; at++) {
        list_push(arena, &definition.partition_columns, (Field){.name = column_name_given(columns.items[at])});
        if (!column_name_given(columns.items[at]).data) {
            frame_builder_unsupported(request, "partitioning by anything but columns");
        }
    }
    Object existing;
    definition.cluster_columns = wire_strs(arena, message->cluster_columns, message->n_cluster_columns);
    if (request->failed || !check_writer(request, &definition)) {
        return false;
    }
    switch (message->mode) {
    case WIRE__WRITE_TO_MODE__WRITE_CREATE:
        return command_save_as_table(request->request, insert.table, &definition, SAVE_ERROR_IF_EXISTS, rows,
                                     request->err);
    case WIRE__WRITE_TO_MODE__WRITE_REPLACE:
    case WIRE__WRITE_TO_MODE__WRITE_CREATE_OR_REPLACE:
        return (message->mode != WIRE__WRITE_TO_MODE__WRITE_REPLACE ||
                command_get_object(request->request, insert.table, &existing, request->err)) &&
               replace_table(request, insert.table, &definition, rows);
    case WIRE__WRITE_TO_MODE__WRITE_APPEND:
        return insert_into(request, &insert, rows, definition.options, ADDING_APPENDS);
    case WIRE__WRITE_TO_MODE__WRITE_PARTITIONS:
        insert.overwrite = true;
        return insert_into(request, &insert, rows, definition.options, ADDING_REPLACES);
    default: return overwrite_rows(request, message, insert.table, definition.options, rows);
    }
}
