/* table.c: CREATE TABLE, with LIKE or a query, and DROP TABLE. */
#include "command/ddl/table.h"

#include "catalog/views/materialized_view.h"
#include "command/changes.h"
#include "command/command.h"
#include "command/ddl/definition.h"
#include "command/ddl/trash.h"
#include "command/ddl/view.h"
#include "command/dry_run_commands.h"
#include "command/history/vacuum.h"
#include "command/retry.h"
#include "command/utility/statistics.h"
#include "record/avro/schema.h"
#include "session/relations.h"
#include "session/views/column_origins.h"
#include "table/ddl.h"

static bool place_table(Command *command, const Definition *definition, Table *table, Error *err) {
    Catalog *catalog = command_catalog(command, table->catalog);
    Str path = definition->location.data ? definition->location : options_get(definition->options, "path");
    if (definition->location.data && options_get(definition->options, "path").data) {
        return command_refuse_operation(err, "A table has a LOCATION or the option path, not both");
    }
    table->kind = path.data ? TABLE_EXTERNAL : TABLE_MANAGED;
    if (!path.data) {
        return (!definition->external || command_refuse_operation(err, "CREATE EXTERNAL TABLE needs a LOCATION")) &&
               catalog_default_location(catalog, command->arena, table->database, table->name, &table->location, err);
    }
    const Database *database = catalog_get_database(catalog, command->arena, table->database, err);
    return database && command_resolve_location(command, database->location, path, &table->location, err);
}

static bool check_defaults(Command *command, FieldList columns, Error *err) {
    Analysis analysis = command_analysis(command);
    for (size_t at = 0; at < columns.count; at++) {
        if (columns.items[at].default_text.data && !analyze_column_default(&analysis, columns.items[at], err)) {
            return false;
        }
    }
    return true;
}

/* All but its columns. */
static bool define_table(Command *command, ObjectName name, const Definition *definition, Table *table, Error *err) {
    *table = (Table){.catalog = name.catalog,
                     .database = name.database,
                     .name = name.name,
                     .comment = definition->comment,
                     .properties = definition_merge_properties(command->arena, (Options){0}, definition->properties)};
    return catalog_check_name(name.name, err) && check_defaults(command, definition->columns, err) &&
           check_defaults(command, definition->partition_columns, err) &&
           place_table(command, definition, table, err) && definition_set_storage(command, definition, table, err);
}

static bool refuse_existing(ObjectName name, Error *err) {
    return error_set(err, ERR_TABLE_OR_VIEW_ALREADY_EXISTS, param_object("relationName", name));
}

static bool append_by_name(Command *command, ObjectName name, Options options, const Plan *query, Error *err) {
    Insert insert = {.table = name_parts(command->arena, name), .by_name = true};
    Write write;
    return insert_resolve(command, &insert, query, &write, err) &&
           write_check_unused_options(command, &write, options, err) && write_run(command, &write, 1, err);
}

bool command_define_table(Command *command, ObjectName name, const Definition *definition, FieldList columns,
                          Table *table, Error *err) {
    return define_table(command, name, definition, table, err) &&
           definition_set_columns(command, definition, columns, table, err);
}

static bool check_same_provider(const Table *old, const Table *table, Error *err) {
    return table_provider_of(old) == table_provider_of(table) ||
           error_unsupported(err, "replacing a table by one of another provider. Drop it first");
}

bool command_check_replacement(Command *command, const Table *old, const Table *table, Error *err) {
    return check_same_provider(old, table, err) &&
           (str_equal(old->location, table->location) || command_is_dry_run(command) ||
            table_check_unused(command->arena, table_provider_of(table), table->location, table, err));
}

bool command_write_new_table(Command *command, const Table *old, const Table *table, Write *write, Error *err) {
    bool keeps_entry = false;
    if (old && !catalog_prefers_overwrite(command_catalog(command, old->catalog), command->arena, old, table,
                                          &keeps_entry, err)) {
        return false;
    }
    write->request.creates_table = !keeps_entry;
    write->request.renews_table = keeps_entry;
    return write_to_table(command, write, keeps_entry ? old : table, err);
}

/* Files at a managed table's place may be replaced only if they are its own. */
static bool check_overwrite(Command *command, const Table *old, const Table *table, Error *err) {
    return table_check_not_materialized(old, "Replacing a table", err) &&
           (table->kind == TABLE_EXTERNAL ? check_same_provider(old, table, err)
                                          : command_check_replacement(command, old, table, err));
}

/* A new table would have none. They go first, since nothing may fail, and so be retried, after the commit. */
static bool forget_statistics(Command *command, const Table *table, Error *err) {
    Table changed = *table;
    changed.properties = statistics_remove_from(command->arena, table->properties);
    return changed.properties.count == table->properties.count ||
           table_alter(command_catalog(command, table->catalog), command->arena, table, &changed, err);
}

static CommitMode commit_mode_of(SaveMode mode, const Table *old, const Table *table) {
    bool may_hold_files = old || table->kind == TABLE_EXTERNAL;
    if (mode == SAVE_OVERWRITE && may_hold_files) {
        return COMMIT_OVERWRITE;
    }
    return mode == SAVE_APPEND && may_hold_files ? COMMIT_APPEND : COMMIT_CREATE;
}

bool command_save_as_table(Command *command, StrList name, const Definition *definition, SaveMode mode,
                           const Plan *query, Error *err) {
    Object old;
    if (!command_find_in_catalog(command, command->session->current, name, &old, err)) {
        return false;
    }
    if (old.table && mode != SAVE_OVERWRITE) {
        return mode == SAVE_APPEND ? append_by_name(command, old.name, definition->options, query, err)
                                   : mode == SAVE_IGNORE || refuse_existing(old.name, err);
    }
    if (old.table && old.table->kind == TABLE_VIEW) {
        return refuse_existing(old.name, err);
    }
    Table *table = ARENA_NEW(command->arena, Table);
    if (!command_define_table(command, old.name, definition, query_columns(command, query), table, err) ||
        (old.table && !check_overwrite(command, old.table, table, err))) {
        return false;
    }
    Write write = {.request = {.mode = commit_mode_of(mode, old.table, table)},
                   .rows = definition_project_columns(command, query, table),
                   .is_repeated = mode == SAVE_OVERWRITE};
    if (!command_write_new_table(command, old.table, table, &write, err) ||
        (old.table && write.request.renews_table && !forget_statistics(command, old.table, err)) ||
        !write_run(command, &write, 1, err)) {
        return retry_if_name_was_taken(old.name.name, err);
    }
    return !old.table || change_redefined_table(command, table, err);
}

static bool create_from_query(Command *command, const Statement *statement, Error *err) {
    const Definition *definition = &statement->definition;
    bool has_types = definition->columns.count;
    for (size_t at = 0; at < definition->partition_columns.count; at++) {
        has_types |= definition->partition_columns.items[at].type != NULL;
    }
    if (has_types) {
        return command_refuse_operation(err, "CREATE TABLE AS takes its columns and their types from the query");
    }
    const Plan *query = command_resolve(command, statement->query, err);
    SaveMode mode = statement->if_not_exists ? SAVE_IGNORE : SAVE_ERROR_IF_EXISTS;
    Definition stored = *definition;
    if (!stored.provider.data && settings_is(command->session->settings, "spark.sql.hive.convertCTAS", "true")) {
        stored.provider = settings_text(command->session->settings, "spark.sql.sources.default");
    }
    return query && command_save_as_table(command, statement->name, &stored, mode, query, err);
}

/* `definition` with what it leaves out taken from the table `model`. */
static bool define_like(Command *command, StrList model, Definition *definition, Error *err) {
    Object object;
    if (!command_get_object(command, model, &object, err)) {
        return false;
    }
    const Table *table = object.table;
    definition->columns = table->data_schema->fields;
    definition->partition_columns = table->partition_schema->fields;
    definition->buckets = table->buckets;
    if (!definition->provider.data && table->kind != TABLE_VIEW) {
        definition->provider = table->provider;
        definition->hive_serde = table->hive_serde;
        definition->options = table->options;
    }
    return true;
}

static bool infer_columns(Command *command, Table *table, Error *err) {
    if (table->kind == TABLE_MANAGED) {
        return error_set(err, ERR_UNABLE_TO_INFER_SCHEMA, param_str("format", table->provider),
                         param_str("path", table->location));
    }
    const Source *source = command_resolve_files(command, table->provider, table->location, table->options, NULL, err);
    if (source) {
        table->data_schema = source->data_schema;
        table->partition_schema = source->partition_schema;
    }
    return source;
}

/* An Avro table may give its columns as a schema among its properties. */
static bool take_avro_columns(const Command *command, Definition *definition, Error *err) {
    Options options = definition->options;
    list_append(command->arena, &options, definition->properties);
    const AvroNode *schema;
    bool ok = avro_given_schema(command->arena, options, &schema, err);
    definition->columns = schema ? schema->type->fields : definition->columns;
    return ok;
}

bool run_create_table(Command *command, const Statement *statement, Error *err) {
    if (statement->query) {
        return create_from_query(command, statement, err);
    }
    Definition definition = statement->definition;
    Object old;
    if (!command_find_in_catalog(command, command->session->current, statement->name, &old, err) ||
        (statement->other_name.count && !define_like(command, statement->other_name, &definition, err))) {
        return false;
    }
    if (old.table) {
        return statement->if_not_exists || refuse_existing(old.name, err);
    }
    Table table;
    if (!definition.columns.count && !take_avro_columns(command, &definition, err)) {
        return false;
    }
    bool infers = !definition.columns.count && !definition.partition_columns.count;
    return define_table(command, old.name, &definition, &table, err) &&
           (infers ? infer_columns(command, &table, err)
                   : definition_set_columns(command, &definition, definition.columns, &table, err)) &&
           (table_create(command_catalog(command, old.name.catalog), command->arena, &table, (PartitionList){0}, err) ||
            retry_if_name_was_taken(old.name.name, err));
}

/* A materialized view is a table too, so DROP TABLE takes it. */
static bool check_dropped_kind(StatementKind kind, const Table *table, Error *err) {
    static const char *const words[] = {[STATEMENT_DROP_TABLE] = "DROP TABLE",
                                        [STATEMENT_DROP_VIEW] = "DROP VIEW",
                                        [STATEMENT_DROP_MATERIALIZED_VIEW] = "DROP MATERIALIZED VIEW"};
    StatementKind general = table->kind == TABLE_VIEW ? STATEMENT_DROP_VIEW : STATEMENT_DROP_TABLE;
    StatementKind exact = materialized_view_is(table) ? STATEMENT_DROP_MATERIALIZED_VIEW : general;
    return kind == general || kind == exact ||
           error_set(err, ERR_WRONG_COMMAND_FOR_OBJECT_TYPE, param_object("objectName", table_name(table)),
                     param_text("operation", words[kind]), param_text("alternative", words[exact]));
}

bool run_drop_table(Command *command, const Statement *statement, Error *err) {
    bool of_view = statement->kind == STATEMENT_DROP_VIEW;
    Object object;
    bool ok = statement->kind == STATEMENT_DROP_MATERIALIZED_VIEW
                  ? command_find_in_catalog(command, command->session->current, statement->name, &object, err)
                  : command_find_object(command, statement->name, &object, err);
    if (!ok) {
        return false;
    }
    if (object.temporary) {
        command_drop_temporary_view(command, &object);
        return true;
    }
    if (!object.table) {
        return statement->if_exists ||
               error_set(err, ERR_TABLE_OR_VIEW_NOT_FOUND, param_object("relationName", object.name));
    }
    if (!check_dropped_kind(statement->kind, object.table, err)) {
        return false;
    }
    Str location = object.table->location;
    if ((!of_view && !change_will_happen(command, location, err)) ||
        (!statement->purge && !trash_keep(command, object.table, location, err)) ||
        !table_drop(command_catalog(command, object.name.catalog), command->arena, object.table, err)) {
        return false;
    }
    vacuum_vacated_place(command, object.table);
    change_removed_object(command, object.name);
    if (!of_view) {
        change_has_happened(command, location);
    }
    return !statement->purge || vacuum_after_purge(command, object.table, err);
}
