/* column_origins.c: following a column down to the scan that defines it. */
#include "session/views/column_origins.h"

#include "session/names.h"

typedef struct OriginTrace {
    ColumnId id;
    const Plan *scan;
} OriginTrace;

/* Gives the trace the column's id below the node, and says whether the node is the scan that defines it. */
static bool follow_column(const Plan *plan, OriginTrace *trace) {
    ExprList named = plan->kind == PLAN_AGGREGATE ? plan->aggregate.keys : plan_items(plan);
    size_t position =
        plan->kind == PLAN_PROJECT || plan->kind == PLAN_AGGREGATE ? expr_find_column(named, trace->id) : SIZE_MAX;
    const Expr *value = position == SIZE_MAX ? NULL : expr_unaliased(named.items[position]);
    if (value && value->kind == EXPR_CALL && !strcmp(expr_function(value)->name, "pad_char")) {
        value = value->children.items[0];
    }
    if (value && value->kind == EXPR_COLUMN) {
        trace->id = value->id;
    }
    if (plan->kind == PLAN_REFERENCE) {
        trace->id = plan_child(plan, 0)->output.items[expr_find_column(plan->columns, trace->id)]->id;
    }
    trace->scan = plan;
    return plan->kind == PLAN_SCAN && expr_find_column(plan->columns, trace->id) != SIZE_MAX;
}

static const Plan *child_giving(const Plan *plan, ColumnId id) {
    for (size_t at = 0; at < plan->children.count; at++) {
        if (expr_find_column(plan_child(plan, at)->output, id) != SIZE_MAX) {
            return plan_child(plan, at);
        }
    }
    return NULL;
}

static bool follow_to_scan(const Plan *plan, OriginTrace *trace) {
    while (plan && !follow_column(plan, trace)) {
        plan = child_giving(plan, trace->id);
    }
    return plan;
}

/* None if it is no table, or is gone. `known` has those that were looked up, by their scans. */
static FieldList declared_columns(const Command *command, const Plan *scan, NodeMap *known) {
    FieldList *declared = node_map_get(known, scan);
    if (declared) {
        return *declared;
    }
    declared = ARENA_NEW(command->arena, FieldList);
    node_map_put(known, scan, declared);
    const Source *source = plan_source(scan);
    const Table *table = NULL;
    Error gone;
    Catalog *catalog = source->table.data ? catalog_registry_find(command->session->catalogs, source->catalog) : NULL;
    if (catalog && catalog_find_table(catalog, command->arena, source->database, source->table, &table, &gone) &&
        table) {
        *declared = table_columns(command->arena, table);
    }
    return *declared;
}

static void inherit(const Command *command, const Plan *query, ColumnId id, NodeMap *known, Field *column) {
    OriginTrace trace = {.id = id};
    if (!follow_to_scan(query, &trace)) {
        return;
    }
    FieldList declared = declared_columns(command, trace.scan, known);
    size_t position = expr_find_column(trace.scan->columns, trace.id);
    if (position < declared.count &&
        type_equal(type_as_read(command->arena, declared.items[position].type), column->type)) {
        column->type = declared.items[position].type;
        column->comment = declared.items[position].comment;
    }
}

FieldList query_columns(const Command *command, const Plan *query) {
    FieldList columns = {0};
    NodeMap known = {.arena = command->arena};
    for (size_t at = 0; at < query->output.count; at++) {
        const Expr *given = query->output.items[at];
        Field column = {.name = given->name, .type = given->type, .nullable = given->nullable};
        inherit(command, query, given->id, &known, &column);
        list_push(command->arena, &columns, column);
    }
    return columns;
}
