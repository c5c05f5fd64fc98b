/* describe.c: DESCRIBE HISTORY, with those of Delta Lake's columns that have a meaning here. */
#include "command/history/target.h"
#include "session/dry_run_notes.h"
#include "session/query.h"

enum { VERSION, TIMESTAMP, OPERATION, PARAMETERS, READ_VERSION, METRICS, IS_AVAILABLE, COLUMN_COUNT };

static const Type *result_schema(Arena *arena) {
    const Type *text = type_of(TYPE_STRING), *map = type_map(arena, text, text, true);
    Field fields[COLUMN_COUNT] = {
        [VERSION] = {.name = STR("version"), .type = type_of(TYPE_BIGINT)},
        [TIMESTAMP] = {.name = STR("timestamp"), .type = type_of(TYPE_TIMESTAMP)},
        [OPERATION] = {.name = STR("operation"), .type = text},
        [PARAMETERS] = {.name = STR("operationParameters"), .type = map},
        [READ_VERSION] = {.name = STR("readVersion"), .type = type_of(TYPE_BIGINT)},
        [METRICS] = {.name = STR("operationMetrics"), .type = map},
        [IS_AVAILABLE] = {.name = STR("isAvailable"), .type = type_of(TYPE_BOOLEAN)},
    };
    FieldList columns = {0};
    for (size_t at = 0; at < COLUMN_COUNT; at++) {
        fields[at].nullable = true;
        list_push(arena, &columns, fields[at]);
    }
    return type_struct(arena, columns);
}

static const Vector *map_value(Arena *arena, const Type *type, Options options) {
    Vector *map = vector_new(arena, type, 1);
    Vector *keys = vector_new(arena, type_of(TYPE_STRING), (uint32_t)options.count);
    Vector *values = vector_new(arena, type_of(TYPE_STRING), (uint32_t)options.count);
    for (size_t at = 0; at < options.count; at++) {
        vector_set_str(arena, keys, at, options.items[at].key);
        vector_set_str(arena, values, at, options.items[at].value);
    }
    ((ListEntry *)map->values)->size = (uint32_t)options.count;
    map->children[0] = keys;
    map->children[1] = values;
    return map;
}

static Batch row_of(Arena *arena, const Type *schema, const HistoryEntry *entry) {
    const Type *bigint = type_of(TYPE_BIGINT), *map = schema->fields.items[PARAMETERS].type;
    int64_t number = entry->version.number;
    Batch row = batch_new(arena, COLUMN_COUNT, 1);
    row.columns[VERSION] = value_integer(arena, bigint, number);
    row.columns[TIMESTAMP] = value_integer(arena, type_of(TYPE_TIMESTAMP), entry->time);
    row.columns[OPERATION] = value_str(arena, type_of(TYPE_STRING), entry->operation);
    row.columns[PARAMETERS] = map_value(arena, map, entry->parameters);
    row.columns[READ_VERSION] = number ? value_integer(arena, bigint, number - 1) : value_null(arena, bigint);
    row.columns[METRICS] = map_value(arena, map, entry->metrics);
    row.columns[IS_AVAILABLE] = value_integer(arena, type_of(TYPE_BOOLEAN), !entry->loss);
    return row;
}

bool run_describe_history(Command *command, const Statement *statement, Error *err) {
    HistoryTarget target;
    History history = {0};
    TableContext context = command_table_context(command);
    if (!history_target_find(command, statement, "DESCRIBE HISTORY", &target, err) ||
        (!command_is_dry_run(command) && !target.provider->history->list(&context, target.location, &history, err))) {
        return false;
    }
    const Type *schema = result_schema(command->arena);
    ResultSink sink = command->sink;
    sink.begin(sink.context, (ResultShape){.schema = schema, .style = RESULT_ROWS, .zone = command->semantics.zone});
    for (size_t sent = 0; sent < history.count && (int64_t)sent < statement->limit; sent++) {
        Batch row = row_of(command->arena, schema, &history.items[history.count - 1 - sent]);
        if (!arena_check(command->arena, err) || !sink.receive(sink.context, &row, err)) {
            return false;
        }
    }
    return true;
}
