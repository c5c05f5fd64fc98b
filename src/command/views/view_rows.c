/* view_rows.c: resolving a stored query, and fitting it to its table. */
#include "command/views/view_rows.h"

#include "catalog/views/materialized_view.h"
#include "session/relations.h"

/* The query's columns in their stored order, with the types that they have now. */
static const Plan *resolve_text(Command *command, const Table *query, Error *err) {
    if (!query->view_text.data) {
        error_set(err, ERR_MATERIALIZED_VIEW_HAS_NO_TEXT, param_object("viewName", table_name(query)));
        return NULL;
    }
    Table view = *query;
    view.view_settings =
        options_with(command->arena, query->view_settings, STR(VIEW_SCHEMA_MODE), STR("TYPE EVOLUTION"));
    const Plan *plan = command_resolve_object(command, &(Object){.name = table_name(query), .table = &view}, err);
    /* Without the node of the view, which the caches would take for a plain view of that name. */
    return plan ? plan_child(plan, 0) : NULL;
}

/* A plain view would cast the column back, which can round it or exchange the fields of a struct. */
static bool check_types(Arena *arena, const Table *query, const Plan *rows, Error *err) {
    FieldList stored = query->data_schema->fields;
    for (size_t at = 0; at < stored.count; at++) {
        const Type *before = type_as_read(arena, stored.items[at].type);
        const Type *now = type_as_read(arena, rows->output.items[at]->type);
        if (!type_equal(before, now)) {
            return error_set(err, ERR_MATERIALIZED_VIEW_TYPE_CHANGED, param_object("viewName", table_name(query)),
                             param_id("colName", stored.items[at].name), param_type("oldType", before),
                             param_type("newType", now));
        }
    }
    return true;
}

static const Expr *find_column(Semantics semantics, const Table *query, const Plan *rows, Str name) {
    FieldList stored = query->data_schema->fields;
    for (size_t at = 0; at < stored.count; at++) {
        if (semantics_same_name(semantics, stored.items[at].name, name)) {
            return rows->output.items[at];
        }
    }
    return NULL;
}

/* Partition columns come last. The two lists of columns differ only if another engine has altered the table. */
static const Plan *fit_to_table(const Analysis *analysis, const Table *table, const Table *query, const Plan *rows,
                                Error *err) {
    Arena *arena = analysis->arena;
    ErrorParam name = param_object("viewName", table_name(table));
    FieldList wanted = table_columns(arena, table);
    ExprList columns = {0};
    for (size_t at = 0; at < wanted.count; at++) {
        const Expr *column = find_column(analysis->semantics, query, rows, wanted.items[at].name);
        if (!column || wanted.count != rows->output.count) {
            error_set(err, ERR_MATERIALIZED_VIEW_IS_DAMAGED, name);
            return NULL;
        }
        list_push(arena, &columns, column);
    }
    return analyze_store(analysis, plan_project(arena, rows, columns), type_struct(arena, wanted),
                         arena_str(arena, str_from(name.value)), err);
}

const Plan *view_rows_plan(Command *command, const Table *table, const Plan *given, Error *err) {
    const Table *query = materialized_view_query(command->arena, table, err);
    if (!query) {
        return NULL;
    }
    Analysis analysis = command_analysis(command);
    if (given) {
        return fit_to_table(&analysis, table, query, given, err);
    }
    analysis.settings = query->view_settings;
    const Plan *rows = resolve_text(command, query, err);
    if (!rows || !check_types(command->arena, query, rows, err) ||
        !settings_stored_semantics(query->view_settings, command->semantics, &analysis.semantics, err)) {
        return NULL;
    }
    return fit_to_table(&analysis, table, query, rows, err);
}
