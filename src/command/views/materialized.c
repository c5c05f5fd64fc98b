/* materialized.c: the writes that create, replace and refresh a materialized view. */
#include "command/views/materialized.h"

#include "command/changes.h"
#include "command/command.h"
#include "command/ddl/definition.h"
#include "command/ddl/table.h"
#include "command/ddl/view.h"
#include "command/dml/overwrite.h"
#include "command/retry.h"
#include "command/views/upstream.h"
#include "command/views/view_rows.h"
#include "session/relations.h"
#include "session/views/column_origins.h"

/* ---- Defining. ---- */

static const Plan *parse_text(Command *command, Str text, Error *err) {
    Parser parser = parser_start(command->arena, text, command->semantics, err);
    parser.context = command_parse_context(command);
    const Plan *query = parse_query(&parser);
    return parser_finish(&parser) ? query : NULL;
}

/* Gives its resolved rows. */
static const Plan *define_query(Command *command, const NewMaterializedView *view, ObjectName name, Table *query,
                                Error *err) {
    const Plan *rows = view->rows;
    *query = (Table){.catalog = name.catalog, .database = name.database, .name = name.name, .kind = TABLE_VIEW};
    if (view->text.data) {
        const Plan *parsed = view->parsed ? view->parsed : parse_text(command, view->text, err);
        rows = parsed ? command_resolve_view_text(command, view->text, parsed, query, err) : NULL;
    }
    return rows && command_name_view_columns(command, view->definition.columns, rows, query, err) ? rows : NULL;
}

/* Those of CREATE TABLE AS, with the names, types and comments that were given instead. */
static FieldList declared_columns(const Command *command, FieldList given, const Plan *rows) {
    FieldList columns = query_columns(command, rows);
    for (size_t at = 0; at < given.count; at++) {
        Field *column = &columns.items[at];
        column->name = given.items[at].name;
        column->type = given.items[at].type ? given.items[at].type : column->type;
        column->comment = given.items[at].comment;
    }
    return columns;
}

static bool check_clauses(const Definition *definition, Error *err) {
    for (size_t at = 0; at < definition->partition_columns.count; at++) {
        if (definition->partition_columns.items[at].type) {
            return command_refuse_operation(err, "PARTITIONED BY of a materialized view names columns, with no types");
        }
    }
    for (size_t at = 0; at < definition->columns.count; at++) {
        if (definition->columns.items[at].default_text.data) {
            return command_refuse_operation(err, "A column of a materialized view cannot have a DEFAULT");
        }
    }
    return true;
}

/* What a refresh would refuse is refused now. */
static bool check_options(const Command *command, const Table *table, Error *err) {
    return table->hive_serde ||
           (overwrite_check_options(command, table->provider, table->options, err) &&
            overwrite_check_not_dynamic(command, "A materialized view's refresh", table->options, err));
}

static bool check_replaceable(const NewMaterializedView *view, const Object *old, Error *err) {
    if (!view->replace) {
        return error_set(err, ERR_TABLE_OR_VIEW_ALREADY_EXISTS, param_object("relationName", old->name));
    }
    if (materialized_view_is(old->table) || (view->replaces_table && old->table->kind != TABLE_VIEW)) {
        return true;
    }
    return error_set(err, ERR_EXPECT_MATERIALIZED_VIEW, param_object("objectName", old->name),
                     param_text("operation", "CREATE OR REPLACE MATERIALIZED VIEW"));
}

/* Nothing would ever delete the files that a managed table left behind. */
static bool keep_managed_place(const Table *old, Table *table, Error *err) {
    if (old->kind != TABLE_MANAGED) {
        return true;
    }
    if (table->kind == TABLE_MANAGED) {
        table->location = old->location;
    }
    return str_equal(table->location, old->location) ||
           error_unsupported(err, "moving a managed materialized view to a LOCATION. Drop it first");
}

/* `*defined` is NULL if there is nothing to make. */
static bool define_view(Command *command, const NewMaterializedView *view, Object *old, const Table **defined,
                        Error *err) {
    Arena *arena = command->arena;
    const Definition *definition = &view->definition;
    *defined = NULL;
    if (!check_clauses(definition, err) ||
        !command_find_in_catalog(command, command->session->current, view->name, old, err)) {
        return false;
    }
    if (old->table && view->if_not_exists) {
        return true;
    }
    if (old->table && !check_replaceable(view, old, err)) {
        return false;
    }
    Table query, *table = ARENA_NEW(arena, Table);
    const Plan *rows = define_query(command, view, old->name, &query, err);
    if (!rows ||
        !command_define_table(command, old->name, definition, declared_columns(command, definition->columns, rows),
                              table, err) ||
        !check_options(command, table, err)) {
        return false;
    }
    table->properties =
        definition_merge_properties(arena, table->properties, materialized_view_properties(arena, &query));
    *defined = table;
    return !old->table ||
           (keep_managed_place(old->table, table, err) && upstream_check_acyclic(command, old->name, rows, err));
}

bool materialized_view_define(Command *command, const NewMaterializedView *view, const Table **table, Error *err) {
    Object old;
    return define_view(command, view, &old, table, err);
}

/* ---- Creating. ---- */

/* `write->rows` is NULL if there is nothing to write. */
static bool plan_creation(Command *command, const NewMaterializedView *view, Object *old, Write *write, Error *err) {
    const Table *table;
    *write = (Write){.is_repeated = true, .is_full = view->is_full};
    if (!define_view(command, view, old, &table, err)) {
        return false;
    }
    if (!table) {
        return true;
    }
    write->request.mode = old->table ? COMMIT_OVERWRITE : COMMIT_CREATE;
    write->rows = view_rows_plan(command, table, view->text.data ? NULL : view->rows, err);
    return write->rows && (!old->table || command_check_replacement(command, old->table, table, err)) &&
           command_write_new_table(command, old->table, table, write, err);
}

bool materialized_view_create(Command *command, const NewMaterializedView *view, Error *err) {
    Object old;
    Write write;
    if (!plan_creation(command, view, &old, &write, err)) {
        return false;
    }
    if (write.rows && !write_run(command, &write, 1, err)) {
        return retry_if_name_was_taken(old.name.name, err);
    }
    return !write.rows || !old.table || change_redefined_table(command, write.request.table, err);
}

static NewMaterializedView view_of_statement(const Statement *statement) {
    return (NewMaterializedView){.name = statement->name,
                                 .definition = statement->definition,
                                 .text = statement->query_text,
                                 .parsed = statement->query,
                                 .replace = statement->replace,
                                 .if_not_exists = statement->if_not_exists};
}

bool run_create_materialized_view(Command *command, const Statement *statement, Error *err) {
    NewMaterializedView view = view_of_statement(statement);
    return materialized_view_create(command, &view, err);
}

/* ---- Refreshing. ---- */

static const Table *get_view(const Command *command, StrList name, Error *err) {
    return command_get_materialized_view(command, name, "REFRESH MATERIALIZED VIEW", err);
}

static bool order_refreshes(Command *command, StrList name, ObjectNames *order, Error *err) {
    const Table *view = get_view(command, name, err);
    return view && upstream_order(command, view, order, err);
}

typedef struct ViewRefresh {
    ObjectName name;
    bool is_full;
} ViewRefresh;

static bool plan_refresh(Command *command, ViewRefresh refresh, Write *write, Error *err) {
    const Table *view = get_view(command, name_parts(command->arena, refresh.name), err);
    if (!view) {
        return false;
    }
    *write = (Write){.request = {.mode = COMMIT_OVERWRITE, .renews_table = true},
                     .rows = view_rows_plan(command, view, NULL, err),
                     .is_full = refresh.is_full};
    return write->rows && write_to_table(command, write, view, err);
}

static bool refresh_one(Command *command, void *refresh, Error *err) {
    Write write;
    return plan_refresh(command, *(const ViewRefresh *)refresh, &write, err) && write_run(command, &write, 1, err);
}

bool materialized_view_refresh(Command *command, StrList name, bool is_full, Error *err) {
    ObjectNames order;
    if (!order_refreshes(command, name, &order, err)) {
        return false;
    }
    for (size_t at = 0; at < order.count; at++) {
        ViewRefresh refresh = {.name = order.items[at], .is_full = is_full};
        if (!command_retry(command, refresh_one, &refresh, err)) {
            return error_in(err, "while refreshing %s", param_object("", refresh.name).value);
        }
    }
    return true;
}

bool run_refresh_materialized_view(Command *command, const Statement *statement, Error *err) {
    return materialized_view_refresh(command, statement->name, statement->extended, err);
}

/* ---- Explaining. ---- */

bool materialized_view_writes(Command *command, const Statement *statement, WriteList *writes, Error *err) {
    Write write;
    *writes = (WriteList){0};
    if (statement->kind == STATEMENT_CREATE_MATERIALIZED_VIEW) {
        NewMaterializedView view = view_of_statement(statement);
        Object old;
        bool ok = plan_creation(command, &view, &old, &write, err);
        if (ok && write.rows) {
            list_push(command->arena, writes, write);
        }
        return ok;
    }
    ObjectNames order;
    if (!order_refreshes(command, statement->name, &order, err)) {
        return false;
    }
    for (size_t at = 0; at < order.count; at++) {
        if (!plan_refresh(command, (ViewRefresh){.name = order.items[at], .is_full = statement->extended}, &write,
                          err)) {
            return false;
        }
        list_push(command->arena, writes, write);
    }
    return true;
}
