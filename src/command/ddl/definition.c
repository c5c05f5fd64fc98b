/* definition.c: checking and ordering a new table's columns, and choosing its format. */
#include "command/ddl/definition.h"

#include "analyze/analyze.h"
#include "base/text/json_text.h"
#include "catalog/hive_storage.h"
#include "command/answer.h"
#include "command/ddl/properties.h"
#include "session/settings/source_options.h"
#include "table/ddl.h"

static bool choose_provider(const Command *command, const Definition *definition, Table *table, Error *err) {
    Options settings = command->session->settings;
    table->hive_serde = definition->hive_serde;
    table->provider = definition->provider;
    bool wants_hive = table->provider.data ? str_is_fold(table->provider, "hive")
                                           : settings_is(settings, "spark.sql.legacy.createHiveTableByDefault", "true");
    if (!wants_hive) {
        table->provider = table->provider.data ? table->provider : settings_text(settings, "spark.sql.sources.default");
        return true;
    }
    Str name = options_get(definition->options, "fileFormat");
    name = name.data ? name : settings_text(settings, "hive.default.fileformat");
    const HiveStorage *storage = hive_storage_find(name);
    if (!storage) {
        return error_unsupported(err, "the Hive storage %.*s", STR_ARG(name));
    }
    table->hive_serde = true;
    table->provider = str_from(storage->provider);
    return true;
}

/* Options belong to file formats, so a provider that has none takes none. */
bool definition_check_options(const Command *command, const Table *table, Options options, Error *err) {
    const Format *format;
    const TableProvider *provider = table_provider_find(table->provider, &format, err);
    if (!provider) {
        return false;
    }
    if (!format) {
        return !options.count || table_provider_refuse(provider, "options", err);
    }
    return source_options_check(command, format, options, OPTIONS_FOR_BOTH, err);
}

bool definition_set_storage(const Command *command, const Definition *definition, Table *table, Error *err) {
    const Format *format;
    const TableProvider *provider =
        choose_provider(command, definition, table, err) ? table_provider_find(table->provider, &format, err) : NULL;
    if (!provider) {
        return false;
    }
    table->provider = str_from(format ? format->name : provider->name);
    for (size_t at = 0; at < definition->options.count; at++) {
        Option option = definition->options.items[at];
        if (str_is(option.key, HIVE_NULL_CLAUSE)) {
            warnings_report(
                command->warnings,
                "NULL DEFINED AS has no effect, as in Spark. Set the SerDe property serialization.null.format.");
        } else if (!str_is_fold(option.key, "path")) {
            table->options = options_with(command->arena, table->options, option.key, option.value);
        }
    }
    return definition_check_options(command, table, table->options, err) &&
           properties_check_for_table(command, table, definition->properties, err);
}

/* The files stay as they are, so only one SerDe of text can take the place of another. */
static bool change_serde_class(Table *table, Str serde, Error *err) {
    if (!table->hive_serde) {
        return error_set(err, ERR_SET_SERDE_OF_SOURCE_TABLE, param_object("tableName", table_name(table)));
    }
    const HiveStorage *storage = hive_storage_find(serde);
    if (!storage) {
        return error_unsupported(err, "the Hive SerDe %.*s", STR_ARG(serde));
    }
    Str provider = str_from(storage->provider);
    if (!str_equal(provider, table->provider) &&
        !(hive_storage_is_text(provider) && hive_storage_is_text(table->provider))) {
        return error_unsupported(err, "a SerDe of one format over the files of another");
    }
    table->provider = provider;
    return true;
}

bool definition_change_serde(const Command *command, const Definition *change, Table *table, Error *err) {
    if (change->provider.data && !change_serde_class(table, change->provider, err)) {
        return false;
    }
    if (!change->options.count) {
        return true;
    }
    table->options = definition_merge_properties(command->arena, table->options, change->options);
    return definition_check_options(command, table, change->options, err);
}

static bool find_declared(const Command *command, const Table *table, FieldList columns, const char *role, Str name,
                          Field *found, Error *err) {
    size_t position = command_find_column(command, columns, name);
    if (position == SIZE_MAX) {
        return error_set(err, ERR_COLUMN_NOT_DEFINED_IN_TABLE, param_text("colType", role), param_id("colName", name),
                         param_object("tableName", table_name(table)));
    }
    *found = columns.items[position];
    return true;
}

static bool check_bucket_columns(const Command *command, const Table *table, StrList names, const char *role,
                                 Error *err) {
    Field found;
    bool ok = true;
    for (size_t at = 0; ok && at < names.count; at++) {
        ok = find_declared(command, table, table->data_schema->fields, role, names.items[at], &found, err);
    }
    return ok;
}

/* As in Spark, clustering is only noted: it does not change the files. */
static bool define_clustering(const Command *command, StrList names, Table *table, Error *err) {
    if (table->partition_schema->fields.count || table->buckets.count) {
        return error_set(err, table->buckets.count ? ERR_CLUSTERS_WITH_BUCKETS : ERR_CLUSTERS_WITH_PARTITIONS);
    }
    Buffer json = {.arena = command->arena};
    for (size_t at = 0; at < names.count; at++) {
        buffer_append_text(&json, at ? "],[" : "[[");
        json_append_string(&json, names.items[at]);
    }
    buffer_append_text(&json, "]]");
    table->properties = answer_sorted_options(
        command->arena, options_with(command->arena, table->properties, STR("clusteringColumns"), buffer_str(&json)));
    return check_bucket_columns(command, table, names, "clustering", err);
}

const Type *definition_schema(const Command *command, FieldList columns) {
    Arena *arena = command->arena;
    return type_as_nullable(arena, analyze_declared_type(arena, command->semantics, type_struct(arena, columns)));
}

bool definition_set_columns(const Command *command, const Definition *definition, FieldList columns, Table *table,
                            Error *err) {
    Arena *arena = command->arena;
    FieldList data = {0}, partitions = {0}, declared = columns;
    for (size_t at = 0; at < definition->partition_columns.count; at++) {
        Field column = definition->partition_columns.items[at];
        if (column.type) {
            list_push(arena, &declared, column);
        } else if (!find_declared(command, table, columns, "partition", column.name, &column, err)) {
            return false;
        }
        if (type_is_nested(column.type)) {
            return error_set(err, ERR_INVALID_PARTITION_COLUMN_TYPE, param_type("type", column.type));
        }
        list_push(arena, &partitions, column);
    }
    for (size_t at = 0; at < columns.count; at++) {
        if (command_find_column(command, partitions, columns.items[at].name) == SIZE_MAX) {
            list_push(arena, &data, columns.items[at]);
        }
    }
    table->data_schema = definition_schema(command, data);
    table->partition_schema = definition_schema(command, partitions);
    table->buckets = definition->buckets;
    return table_check_definition(table, err) && command_check_distinct_columns(command, declared, err) &&
           command_check_distinct_columns(command, partitions, err) &&
           (data.count || !partitions.count || error_set(err, ERR_ALL_PARTITION_COLUMNS)) &&
           check_bucket_columns(command, table, table->buckets.columns, "bucket", err) &&
           check_bucket_columns(command, table, table->buckets.sort_columns, "sort", err) &&
           (!definition->cluster_columns.count || define_clustering(command, definition->cluster_columns, table, err));
}

const Plan *definition_project_columns(const Command *command, const Plan *query, const Table *table) {
    Arena *arena = command->arena;
    ColumnFinder given = command_column_finder(command, expr_schema(arena, query->output)->fields);
    FieldList wanted = table_columns(arena, table);
    ExprList columns = {0};
    for (size_t at = 0; at < wanted.count; at++) {
        list_push(arena, &columns, query->output.items[column_finder_find(&given, wanted.items[at].name)]);
    }
    return plan_project(arena, query, columns);
}

Options definition_merge_properties(Arena *arena, Options properties, Options changes) {
    return answer_sorted_options(arena, options_with_all(arena, properties, changes));
}
