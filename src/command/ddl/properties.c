/* properties.c: the properties that are about a table itself. Those about its files are its format's options.
 *
 * Spark stores these and does not act on them, nor does the engine: immutable, bucketing_version, external.table.purge
 * (an external table's files stay), transactional_properties, Hive's statistics, and the keys of Delta Lake, Iceberg
 * and Hudi on a table of another format. auto.purge is honoured by trash.h. */
#include "command/ddl/properties.h"

#include "catalog/metastore/records.h"
#include "catalog/views/materialized_view.h"
#include "command/ddl/definition.h"

static bool is_true(Str value) { return str_is_fold(str_trim(value), "true"); }

/* In Hive it makes DROP TABLE keep the files. */
static bool check_not_external(const Command *command, Str key, Error *err) {
    if (str_is(key, "EXTERNAL") || str_is(key, "external")) {
        return error_set(err, ERR_EXTERNAL_AS_PROPERTY, param_str("property", key));
    }
    /* Spark stores any other spelling, and ignores it. */
    if (str_is_fold(str_trim(key), "external") && semantics_is_strict(command->semantics)) {
        return error_set(err, ERR_EXTERNAL_AS_IGNORED_PROPERTY, param_str("property", key));
    }
    return true;
}

static bool check_not_query(Str key, Error *err) {
    return !materialized_view_reserves(key) ||
           error_set(err, ERR_MATERIALIZED_VIEW_PROPERTY, param_str("property", key));
}

static bool check_property(const Command *command, Option property, Error *err) {
    Str key = property.key;
    if (str_is_fold(key, "transactional") && is_true(property.value)) {
        return error_unsupported(err, "transactional (ACID) tables");
    }
    if (str_is(key, "storage_handler")) {
        return error_unsupported(err, "Hive's storage handlers");
    }
    bool is_sparks = str_starts_with(key, STR("spark.sql.")) && !str_starts_with(key, STR(SPARK_STATISTICS));
    if (is_sparks || str_is(key, "table_type") || (str_is(key, "presto_view") && is_true(property.value))) {
        return error_set(err, ERR_RESERVED_METASTORE_PROPERTY, param_str("property", key));
    }
    return check_not_query(key, err) && check_not_external(command, key, err);
}

bool properties_check_for_table(const Command *command, const Table *table, Options given, Error *err) {
    for (size_t at = 0; at < given.count; at++) {
        if (!check_property(command, given.items[at], err)) {
            return false;
        }
    }
    Options options =
        table_format_options(command->arena, &(Table){.hive_serde = table->hive_serde, .properties = given});
    if (!options.count || table->unsupported.data) {
        return true;
    }
    return definition_check_options(command, table, options, err);
}

bool properties_check_removable(StrList keys, Error *err) {
    bool ok = true;
    for (size_t at = 0; ok && at < keys.count; at++) {
        ok = check_not_query(keys.items[at], err);
    }
    return ok;
}

bool properties_set_on_database(Arena *arena, Database *database, Options given, Error *err) {
    Options own = {0};
    for (const Option *property = given.items; property < given.items + given.count; property++) {
        if (str_is(property->key, "location") || str_is(property->key, "owner")) {
            return error_set(err, ERR_RESERVED_DATABASE_PROPERTY, param_str("property", property->key));
        }
        if (str_is(property->key, "comment")) {
            database->comment = property->value;
        } else {
            list_push(arena, &own, *property);
        }
    }
    database->properties = definition_merge_properties(arena, database->properties, own);
    return true;
}
