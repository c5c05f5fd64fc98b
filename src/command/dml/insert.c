/* insert.c: INSERT INTO and INSERT OVERWRITE, of tables and paths. */
#include "command/dml/insert.h"

#include "catalog/hive_storage.h"
#include "command/command.h"
#include "command/ddl/definition.h"
#include "command/ddl/partition_spec.h"
#include "command/dml/overwrite.h"
#include "session/relations.h"
#include "table/ddl.h"
#include "table/read_set.h"
#include "table/snapshot.h"

/* ---- Paths. ---- */

static CommitMode commit_mode_of(const Command *command, SaveMode mode, Options options) {
    switch (mode) {
    case SAVE_APPEND: return COMMIT_APPEND;
    case SAVE_OVERWRITE: return overwrite_mode(command, options);
    default: return COMMIT_CREATE;
    }
}

bool command_save_to_path(Command *command, const Definition *definition, SaveMode mode, const Plan *query,
                          Write *write, Error *err) {
    Table bare = {.name = definition->location};
    Str path = definition->location.data ? definition->location : options_get(definition->options, "path");
    *write = (Write){.request = {.mode = commit_mode_of(command, mode, definition->options)}};
    if (!command_resolve_path(command, path, definition->is_local, &bare.location, err) ||
        !definition_set_storage(command, definition, &bare, err) ||
        !definition_set_columns(command, definition, expr_schema(command->arena, query->output)->fields, &bare, err)) {
        return false;
    }
    if (mode == SAVE_IGNORE &&
        !table_check_unused(command->arena, table_provider_of(&bare), bare.location, NULL, err)) {
        return err->condition == ERR_PATH_ALREADY_EXISTS;
    }
    write->yields = mode == SAVE_IGNORE;
    bare.name = (Str){0};
    const Source *source = table_source(command->arena, &bare, command->semantics, err);
    if (!source) {
        return false;
    }
    write->rows = definition_project_columns(command, query, &bare);
    write_to_path(command, write, source);
    return true;
}

static bool resolve_directory_insert(Command *command, const Insert *insert, const Plan *query, Write *write,
                                     Error *err) {
    Definition directory = insert->directory;
    if (!directory.provider.data) {
        directory.provider = STR(HIVE_TEXT_PROVIDER);
        directory.hive_serde = true;
    }
    bool ok = command_save_to_path(command, &directory, SAVE_OVERWRITE, query, write, err);
    write->request.hive_serde = directory.hive_serde;
    return ok;
}

/* ---- Tables. ---- */

/* Puts the query's columns in the order of `wanted`, with defaults for those that it lacks. `names` are its columns'.
 */
static const Plan *arrange_by_name(Command *command, const Table *table, const Plan *query, FieldList names,
                                   FieldList wanted, Error *err) {
    Arena *arena = command->arena;
    if (!command_check_distinct_columns(command, names, err)) {
        return NULL;
    }
    ColumnFinder in_table = command_column_finder(command, wanted);
    ColumnFinder in_query = command_column_finder(command, names);
    for (size_t at = 0; at < names.count; at++) {
        if (column_finder_find(&in_table, names.items[at].name) == SIZE_MAX) {
            error_set(err, ERR_INSERT_EXTRA_COLUMNS, param_object("tableName", table_name(table)),
                      param_id("extraColumns", names.items[at].name));
            return NULL;
        }
    }
    Analysis analysis = command_analysis(command);
    ExprList columns = {0};
    for (size_t at = 0; at < wanted.count; at++) {
        Field column = wanted.items[at];
        size_t position = column_finder_find(&in_query, column.name);
        if (position == SIZE_MAX && !column.default_text.data &&
            settings_is(command->session->settings, "spark.sql.defaultColumn.useNullsForMissingDefaultValues",
                        "false")) {
            error_set(err, ERR_INSERT_LACKS_COLUMN, param_object("tableName", table_name(table)),
                      param_id("colName", column.name));
            return NULL;
        }
        const Expr *value =
            position != SIZE_MAX ? query->output.items[position] : analyze_default(&analysis, column, err);
        if (!value) {
            return NULL;
        }
        list_push(arena, &columns, position != SIZE_MAX ? value : expr_alias(arena, value, column.name));
    }
    return plan_project(arena, query, columns);
}

static const Plan *store_as(Command *command, const Table *table, const Plan *query, FieldList columns, Error *err) {
    Analysis analysis = command_analysis(command);
    Str name = arena_str(command->arena, str_from(param_object("", table_name(table)).value));
    return analyze_store(&analysis, query, type_struct(command->arena, columns), name, err);
}

static const Plan *arrange_listed(Command *command, const Table *table, const Plan *query, StrList names,
                                  FieldList wanted, Error *err) {
    FieldList all = table_columns(command->arena, table), listed = {0};
    for (size_t at = 0, position; at < names.count; at++) {
        if (!command_get_column(command, all, names.items[at], &position, err)) {
            return NULL;
        }
        list_push(command->arena, &listed, all.items[position]);
    }
    bool counts_differ = listed.count != query->output.count;
    return counts_differ ? store_as(command, table, query, listed, err) /* which says how they do */
                         : arrange_by_name(command, table, query, listed, wanted, err);
}

static const Plan *add_static_values(Arena *arena, const Plan *rows, const BoundSpec *spec) {
    size_t data_count = spec->table->data_schema->fields.count;
    ExprList columns = {.items = rows->output.items, .count = data_count};
    for (size_t at = 0; at < spec->given; at++) {
        Str name = spec->table->partition_schema->fields.items[at].name;
        list_push(arena, &columns, expr_alias(arena, expr_literal(arena, spec->values[at]), name));
    }
    list_append(arena, &columns,
                ((ExprList){.items = rows->output.items + data_count, .count = rows->output.count - data_count}));
    return plan_project(arena, rows, columns);
}

static const Plan *fit_to_table(Command *command, const Insert *insert, const Plan *query, const BoundSpec *spec,
                                Error *err) {
    Arena *arena = command->arena;
    const Table *table = spec->table;
    FieldList wanted = table->data_schema->fields, partitions = table->partition_schema->fields;
    for (size_t at = spec->given; at < partitions.count; at++) {
        list_push(arena, &wanted, partitions.items[at]);
    }
    if (insert->by_name) {
        query = arrange_by_name(command, table, query, expr_schema(arena, query->output)->fields, wanted, err);
    } else if (insert->columns.count) {
        query = arrange_listed(command, table, query, insert->columns, wanted, err);
    }
    query = query ? store_as(command, table, query, wanted, err) : NULL;
    return query && spec->given ? add_static_values(arena, query, spec) : query;
}

static bool check_partition_clause(const Command *command, const Insert *insert, const BoundSpec *spec, Error *err) {
    const Table *table = spec->table;
    size_t count = table->partition_schema->fields.count;
    if (insert->partition.values.count && insert->partition.values.count != count) {
        return partition_spec_refuse(table, "it must name every partition column", err);
    }
    if (spec->leading != spec->given) {
        return partition_spec_refuse(table, "columns with values must come before those without", err);
    }
    if (insert->if_not_exists && spec->given != count) {
        return partition_spec_refuse(table, "IF NOT EXISTS needs a value for every partition column", err);
    }
    return !count || spec->given || !hive_storage_is_text(table->provider) ||
           !settings_is(command->session->settings, "hive.exec.dynamic.partition.mode", "strict") ||
           partition_spec_refuse(table, "hive.exec.dynamic.partition.mode=strict needs a value for one column", err);
}

/* A temporary view that was made with USING stands for its path. */
static const Table *path_as_table(Arena *arena, const Object *view) {
    const Source *source = plan_source(view->temporary->plan);
    Table table = *view->table;
    table.data_schema = source->data_schema;
    table.partition_schema = source->partition_schema;
    table.options = source->options;
    return arena_copy(arena, &table, sizeof(table));
}

/* The catalog checks the answer again only for this statement. A session's transaction goes by the table's version. */
static bool find_existing(Command *command, const BoundSpec *spec, PartitionList *existing, Error *err) {
    const Table *table = spec->table;
    if (command->session->transaction && table->location.data) {
        TableVersion version;
        if (!table_version_now(command->arena, table_provider_of(table), table->location, &version, err)) {
            return false;
        }
        read_set_note_version(NULL, version);
    }
    return partition_spec_find(command, spec, existing, err);
}

bool insert_resolve(Command *command, const Insert *insert, const Plan *query, Write *write, Error *err) {
    if (!insert->table.count) {
        return resolve_directory_insert(command, insert, query, write, err);
    }
    Object object;
    if (!command_get_object(command, insert->table, &object, err)) {
        return false;
    }
    const Plan *files = object.temporary ? object.temporary->plan : NULL;
    bool is_path =
        files && files->kind == PLAN_SCAN && !files->scan.source->table.data && !files->scan.source->past.is_set;
    const Table *table =
        is_path ? path_as_table(command->arena, &object) : command_get_table(command, insert->table, "INSERT", err);
    BoundSpec spec;
    PartitionList existing = {0};
    if (!table || !partition_spec_bind(command, table, insert->partition, SPEC_ANY_NAMES, &spec, err) ||
        !check_partition_clause(command, insert, &spec, err) ||
        (insert->if_not_exists && !find_existing(command, &spec, &existing, err))) {
        return false;
    }
    CommitMode overwrite = table->hive_serde ? COMMIT_OVERWRITE_WRITTEN : overwrite_mode(command, table->options);
    *write = (Write){.request = {.mode = insert->overwrite ? overwrite : COMMIT_APPEND,
                                 .static_prefix = partition_spec_prefix(command->arena, &spec)}};
    const Plan *rows = fit_to_table(command, insert, query, &spec, err);
    write->rows = existing.count ? NULL : rows;
    write->request.is_through_view = is_path;
    if (spec.given == table->partition_schema->fields.count) {
        write->only_partition = arena_copy(
            command->arena, &(Batch){.rows = 1, .column_count = spec.given, .columns = spec.values}, sizeof(Batch));
    }
    if (rows && is_path) {
        write_to_path(command, write, plan_source(files));
        return true;
    }
    return rows && write_to_table(command, write, table, err);
}

/* The columns that the query's own stand for, by position. */
static FieldList written_columns(const Command *command, const Insert *insert, const Table *table) {
    FieldList all = table_columns(command->arena, table), written = {0};
    for (size_t at = 0; at < insert->columns.count; at++) {
        size_t position = command_find_column(command, all, insert->columns.items[at]);
        list_push(command->arena, &written,
                  position == SIZE_MAX ? (Field){.type = type_of(TYPE_NULL)} : all.items[position]);
    }
    for (size_t at = 0; at < all.count && !insert->columns.count; at++) {
        bool is_static = false;
        for (size_t value = 0; value < insert->partition.values.count; value++) {
            PartitionValue given = insert->partition.values.items[value];
            is_static |= given.value && semantics_same_name(command->semantics, given.column, all.items[at].name);
        }
        if (!is_static) {
            list_push(command->arena, &written, all.items[at]);
        }
    }
    return written;
}

/* The word DEFAULT is a value only where it is no column. */
const Plan *insert_resolve_query(Command *command, const Insert *insert, Error *err) {
    const Plan *query = command_resolve(command, insert->query, err);
    if (query || !insert->table.count || insert->by_name || !defaults_are_used(insert->query)) {
        return query;
    }
    Analysis analysis = command_analysis(command);
    const Table *table = command_get_table(command, insert->table, "INSERT", err);
    query = table ? defaults_fill(&analysis, insert->query, written_columns(command, insert, table), err) : NULL;
    return query ? command_resolve(command, query, err) : NULL;
}

bool run_insert(Command *command, const Statement *statement, Error *err) {
    Write *writes = ARENA_ARRAY(command->arena, Write, statement->inserts.count);
    size_t count = 0;
    for (size_t at = 0; at < statement->inserts.count; at++) {
        const Insert *insert = &statement->inserts.items[at];
        const Plan *query = insert_resolve_query(command, insert, err);
        if (!query || !insert_resolve(command, insert, query, &writes[count], err)) {
            return error_at(err, insert->origin);
        }
        count += writes[count].rows != NULL;
    }
    return write_run(command, writes, count, err);
}
