/* statistics.c: ANALYZE TABLE and ANALYZE TABLES. */
#include "command/utility/statistics.h"

#include "base/hash.h"
#include "command/command.h"
#include "command/ddl/definition.h"
#include "command/ddl/partition_spec.h"
#include "session/query.h"
#include "session/relations.h"
#include "table/ddl.h"
#include "vector/value_text.h"

#include <inttypes.h>
#include <stdlib.h>

#define PREFIX "spark.sql.statistics."
#define TOTAL_SIZE PREFIX "totalSize"
#define ROW_COUNT PREFIX "numRows"
#define FINGERPRINT PREFIX "firesteel.files"
#define OF_PARTITIONS PREFIX "firesteel.partitions"

static Options keep_properties(Arena *arena, Options properties, bool figures) {
    Options kept = {0};
    for (size_t at = 0; at < properties.count; at++) {
        if (str_starts_with(properties.items[at].key, STR(PREFIX)) == figures) {
            list_push(arena, &kept, properties.items[at]);
        }
    }
    return kept;
}

Options statistics_remove_from(Arena *arena, Options properties) { return keep_properties(arena, properties, false); }

static Str column_key(Arena *arena, Str column, const char *figure) {
    return arena_format(arena, PREFIX "colStats.%.*s.%s", STR_ARG(column), figure);
}

/* ---- Measuring. ---- */

static bool measure_files(Command *command, const Source *source, Options *figures, Error *err) {
    Arena *arena = command->arena, *scratch = arena_child(arena);
    TableContext context = command_table_context(command);
    context.warnings = NULL;
    const Listing *listing = source_list(&(ListRequest){.context = &context, .arena = scratch, .source = source}, err);
    uint64_t size = 0, fingerprint = 0;
    for (size_t at = 0; listing && at < listing->files.count; at++) {
        const DataFile *file = &listing->files.items[at];
        Str name = path_name(file->path);
        size += file->status.size;
        fingerprint += hash_combine(hash_combine(hash_bytes(name.data, name.size), file->status.size),
                                    (uint64_t)file->status.modified);
    }
    arena_free(scratch);
    list_push(arena, figures, (Option){.key = STR(TOTAL_SIZE), .value = arena_format(arena, "%" PRIu64, size)});
    list_push(arena, figures,
              (Option){.key = STR(FINGERPRINT), .value = arena_format(arena, "%016" PRIx64, fingerprint)});
    return listing;
}

/* One aggregation, which computes each figure under its key. */
typedef struct Measurement {
    Command *command;
    ExprList aggregates;
    ExprList results;
    Options *figures;
    Error *err;
} Measurement;

/* NULL passes through, so that calls nest. */
static const Expr *call(Measurement *measurement, const char *name, const Expr *argument) {
    Command *command = measurement->command;
    return argument ? expr_call(command->arena, str_from(name), EXPR_LIST(command->arena, argument), command->semantics,
                                measurement->err)
                    : NULL;
}

static const Expr *aggregate(Measurement *measurement, const char *name, const Expr *argument) {
    Arena *arena = measurement->command->arena;
    const Expr *bound = call(measurement, name, argument);
    if (!bound) {
        return NULL;
    }
    const Expr *alias = expr_alias(arena, bound, str_from(name));
    list_push(arena, &measurement->aggregates, alias);
    return expr_column_of(arena, alias);
}

static bool add_figure(Measurement *measurement, Str key, const Expr *value) {
    Arena *arena = measurement->command->arena;
    if (value) {
        list_push(arena, &measurement->results, expr_alias(arena, value, key));
    }
    return value;
}

static bool add_column_figures(Measurement *measurement, const Expr *column) {
    Arena *arena = measurement->command->arena;
    Str name = column->name;
    Options *figures = measurement->figures;
    list_push(arena, figures, (Option){.key = column_key(arena, name, "version"), .value = STR("2")});
    if (!add_figure(measurement, column_key(arena, name, "nullCount"),
                    aggregate(measurement, "count_if", call(measurement, "isnull", column))) ||
        !add_figure(measurement, column_key(arena, name, "distinctCount"),
                    aggregate(measurement, "approx_count_distinct", column))) {
        return false;
    }
    if (column->type->storage == STORAGE_STRING) {
        const Expr *length = call(measurement, "length", column);
        return add_figure(measurement, column_key(arena, name, "avgLen"),
                          call(measurement, "ceil", aggregate(measurement, "avg", length))) &&
               add_figure(measurement, column_key(arena, name, "maxLen"), aggregate(measurement, "max", length));
    }
    Str width = arena_format(arena, "%d", (int)column->type->width);
    list_push(arena, figures, (Option){.key = column_key(arena, name, "avgLen"), .value = width});
    list_push(arena, figures, (Option){.key = column_key(arena, name, "maxLen"), .value = width});
    return add_figure(measurement, column_key(arena, name, "min"), aggregate(measurement, "min", column)) &&
           add_figure(measurement, column_key(arena, name, "max"), aggregate(measurement, "max", column));
}

static bool is_timestamp(const Type *type) { return type->id == TYPE_TIMESTAMP || type->id == TYPE_TIMESTAMP_NTZ; }

/* A timestamp has all six digits of its fraction. */
static Str figure_text(Arena *arena, const Vector *value, const Zone *zone) {
    Buffer text = {.arena = arena};
    value_format(&text, value, 0, TEXT_CAST, zone);
    if (is_timestamp(value->type)) {
        const char *point = memchr(text.data, '.', text.size);
        size_t written = point ? (size_t)(text.data + text.size - point) : 0;
        buffer_append_text(&text, &".000000"[written]);
    }
    return buffer_str(&text);
}

static bool receive_figures(void *context, const Batch *batch, UNUSED Error *err) {
    Measurement *measurement = context;
    Arena *arena = measurement->command->arena;
    for (size_t at = 0; at < batch->column_count; at++) {
        if (vector_is_valid(batch->columns[at], 0)) {
            list_push(arena, measurement->figures,
                      (Option){.key = measurement->results.items[at]->name,
                               .value = figure_text(arena, batch->columns[at], zone_utc())});
        }
    }
    return true;
}

/* The count of rows, and the figures of the columns at `positions`. */
static bool measure_rows(Command *command, const Source *source, PositionList positions, Options *figures, Error *err) {
    Arena *arena = command->arena;
    const Plan *scan = plan_scan(arena, source);
    Measurement measurement = {.command = command, .figures = figures, .err = err};
    bool ok = add_figure(&measurement, STR(ROW_COUNT), aggregate(&measurement, "count", expr_boolean(arena, true)));
    for (size_t at = 0; ok && at < positions.count; at++) {
        ok = add_column_figures(&measurement, scan->output.items[positions.items[at]]);
    }
    const Plan *totals = plan_aggregate(arena, scan, (ExprList){0}, measurement.aggregates);
    return ok &&
           query_collect(command, plan_project(arena, totals, measurement.results), receive_figures, &measurement, err);
}

/* ---- Showing. ---- */

Options statistics_current(Command *command, const Table *table) {
    Options stored = keep_properties(command->arena, table->properties, true), now = {0};
    Str fingerprint = options_get(stored, FINGERPRINT);
    if (!fingerprint.data) { /* none at all, or Spark's own */
        return stored;
    }
    Error unlisted;
    const Source *source = command_resolve_table_source(command, table, command->semantics, &unlisted);
    bool holds = source && measure_files(command, source, &now, &unlisted) &&
                 str_equal(fingerprint, options_get(now, FINGERPRINT));
    return holds ? stored : (Options){0};
}

Str statistics_summary(Arena *arena, Options figures) {
    Str size = options_get(figures, TOTAL_SIZE), rows = options_get(figures, ROW_COUNT);
    if (!size.data) {
        return size;
    }
    return rows.data ? arena_format(arena, "%.*s bytes, %.*s rows", STR_ARG(size), STR_ARG(rows))
                     : arena_format(arena, "%.*s bytes", STR_ARG(size));
}

Str statistics_of_column(const Command *command, Options figures, Field column, const char *figure) {
    Arena *arena = command->arena;
    Str text = options_get(figures, column_key(arena, column.name, figure).data);
    int64_t instant;
    Vector value = {.type = column.type, .count = 1, .values = &instant};
    bool is_bound = !strcmp(figure, "min") || !strcmp(figure, "max");
    if (!text.data || !is_bound || column.type->id != TYPE_TIMESTAMP ||
        !value_parse(arena, text, zone_utc(), &value, 0)) {
        return text;
    }
    int minutes = zone_offset(command->semantics.zone, instant) / 60;
    return arena_format(arena, "%s %c%02d%02d", figure_text(arena, &value, command->semantics.zone).data,
                        minutes < 0 ? '-' : '+', abs(minutes) / 60, abs(minutes) % 60);
}

Str statistics_of_partition(Command *command, const Table *table, Partition partition) {
    Error unreadable;
    const Source *whole = options_get(table->properties, OF_PARTITIONS).data
                              ? command_resolve_table_source(command, table, command->semantics, &unreadable)
                              : NULL;
    if (!whole) {
        return (Str){0};
    }
    Source folder = *whole;
    folder.catalog = folder.database = folder.table = (Str){0};
    folder.location = partition_location(command->arena, table, partition);
    folder.partition_schema = type_struct(command->arena, (FieldList){0});
    Options figures = {0};
    return measure_files(command, &folder, &figures, &unreadable) &&
                   measure_rows(command, &folder, (PositionList){0}, &figures, &unreadable)
               ? statistics_summary(command->arena, figures)
               : (Str){0};
}

/* ---- The statements. ---- */

static bool choose_columns(Command *command, const Table *table, const Statement *statement, PositionList *positions,
                           Error *err) {
    FieldList columns = table_columns(command->arena, table);
    for (size_t at = 0; at < (statement->extended ? columns.count : statement->keys.count); at++) {
        size_t position = statement->extended ? at : command_find_column(command, columns, statement->keys.items[at]);
        if (position == SIZE_MAX) {
            return error_set(err, ERR_DESCRIBED_COLUMN_NOT_FOUND, param_id("colName", statement->keys.items[at]));
        }
        Field column = columns.items[position];
        if (type_is_nested(column.type) || type_is_interval(column.type)) {
            return error_set(err, ERR_ANALYZE_COLUMN_TYPE, param_type("columnType", column.type),
                             param_id("columnName", column.name), param_object("tableName", table_name(table)));
        }
        list_push(command->arena, positions, position);
    }
    return true;
}

/* The table is read again, since measuring takes long enough for someone to alter it. */
static bool store_figures(Command *command, const Table *measured, Options figures, Error *err) {
    Arena *arena = command->arena;
    Catalog *catalog = command_catalog(command, measured->catalog);
    const Table *table;
    if (!catalog_find_table(catalog, arena, measured->database, measured->name, &table, err)) {
        return false;
    }
    if (!table || table->id != measured->id) {
        return true;
    }
    Str of_partitions = options_get(table->properties, OF_PARTITIONS);
    figures = of_partitions.data ? options_with(arena, figures, STR(OF_PARTITIONS), of_partitions) : figures;
    Table changed = *table;
    changed.properties = definition_merge_properties(arena, statistics_remove_from(arena, table->properties), figures);
    return table_alter(catalog, arena, table, &changed, err);
}

static bool analyze_table(Command *command, const Table *table, const Statement *statement, Error *err) {
    PositionList positions = {0};
    const Source *source = command_resolve_table_source(command, table, command->semantics, err);
    if (!source || !choose_columns(command, table, statement, &positions, err)) {
        return false;
    }
    if (command->session->dry_run) {
        return true;
    }
    Options figures = {0};
    if (!measure_files(command, source, &figures, err)) {
        return false;
    }
    if (str_equal(options_get(figures, FINGERPRINT), options_get(table->properties, FINGERPRINT))) {
        figures = keep_properties(command->arena, table->properties, true);
    }
    return (statement->lazy || measure_rows(command, source, positions, &figures, err)) &&
           store_figures(command, table, figures, err);
}

static bool analyze_partitions(Command *command, const Table *table, const Statement *statement, Error *err) {
    BoundSpec spec;
    PartitionList found;
    if (!partition_spec_bind(command, table, statement->partition, SPEC_ANY_NAMES, &spec, err) ||
        (spec.given && !partition_spec_get(command, &spec, &found, err))) {
        return false;
    }
    Options figures = keep_properties(command->arena, table->properties, true);
    return options_get(figures, OF_PARTITIONS).data ||
           store_figures(command, table, options_with(command->arena, figures, STR(OF_PARTITIONS), STR("true")), err);
}

bool run_analyze(Command *command, const Statement *statement, Error *err) {
    Object object;
    PositionList positions = {0};
    if (!command_get_object(command, statement->name, &object, err)) {
        return false;
    }
    if (object.table->kind == TABLE_VIEW) { /* Spark analyzes a view that is cached, for its optimizer alone */
        const Plan *plan = command_resolve_object(command, &object, err);
        StorageLevel level;
        if (!plan || cache_holds(command->session->engine->cache, command->arena, plan, &level)) {
            return plan && choose_columns(command, object.table, statement, &positions, err);
        }
        return object.temporary ? error_set(err, ERR_EXPECT_PERMANENT_VIEW, param_object("viewName", object.name),
                                            param_text("operation", "ANALYZE TABLE"))
                                : error_set(err, ERR_ANALYZE_VIEW);
    }
    bool of_columns = statement->extended || statement->keys.count;
    return statement->partition.values.count && !of_columns ? analyze_partitions(command, object.table, statement, err)
                                                            : analyze_table(command, object.table, statement, err);
}

bool run_analyze_tables(Command *command, const Statement *statement, Error *err) {
    const Database *database = command_get_database(command, statement->name, err);
    Catalog *catalog = database ? command_catalog(command, database->catalog) : NULL;
    TableNames names = {0};
    bool ok = database && catalog_list_tables(catalog, command->arena, database->name, &names, err);
    for (size_t at = 0; ok && at < names.count; at++) {
        const Table *table;
        ok = catalog_find_table(catalog, command->arena, database->name, names.items[at].name, &table, err) &&
             (!table || table->kind == TABLE_VIEW || analyze_table(command, table, statement, err));
    }
    return ok;
}
