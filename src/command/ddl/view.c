/* view.c: CREATE VIEW and ALTER VIEW ... AS, for views in the catalog and temporary ones. */
#include "command/ddl/view.h"

#include "command/changes.h"
#include "command/command.h"
#include "command/ddl/definition.h"
#include "command/retry.h"
#include "command/utility/cache.h"
#include "plan/identity.h"
#include "session/history/time_travel.h"
#include "session/relations.h"
#include "session/settings/default_file_system.h"
#include "session/views/column_origins.h"
#include "session/views/view_schema.h"
#include "table/ddl.h"

static bool is_view_named(const Plan *plan, void *context) {
    const StrList *name = context;
    bool same = plan->kind == PLAN_VIEW && plan->view.name.count == name->count;
    for (size_t at = 0; same && at < name->count; at++) {
        same = str_equal(plan->view.name.items[at], name->items[at]);
    }
    return same;
}

static bool is_temporary(ObjectName name) { return !name.database.data || str_is(name.database, GLOBAL_TEMP_DATABASE); }

/* A name that the engine made up for an expression could be spelled otherwise by a later release. */
static bool check_columns_are_named(Arena *arena, ObjectName name, const Plan *written, const Plan *query, Error *err) {
    while (written->kind == PLAN_WITH || written->kind == PLAN_SORT || written->kind == PLAN_LIMIT) {
        written = plan_child(written, written->children.count - 1);
    }
    for (size_t at = 0; written->kind == PLAN_SELECT && at < written->select.items.count; at++) {
        const Expr *item = written->select.items.items[at];
        if (item->kind == EXPR_FUNCTION && written->select.items.count == query->output.count &&
            str_find(query->output.items[at]->name, STR("(")) != SIZE_MAX) {
            error_set(err, ERR_VIEW_WITHOUT_ALIAS, param_object("name", name),
                      param_id("attr", arena_str(arena, query->output.items[at]->name)));
            return error_at(err, item->origin);
        }
    }
    return true;
}

bool command_name_view_columns(const Command *command, FieldList names, const Plan *query, Table *view, Error *err) {
    Arena *arena = command->arena;
    if (names.count && names.count != query->output.count) {
        return error_set(err, names.count > query->output.count ? ERR_VIEW_TOO_FEW_COLUMNS : ERR_VIEW_TOO_MANY_COLUMNS,
                         param_object("viewName", table_name(view)));
    }
    FieldList columns = query_columns(command, query);
    for (size_t at = 0; at < columns.count; at++) {
        list_push(arena, &view->view_query_columns, columns.items[at].name);
        columns.items[at].type = query->output.items[at]->type;
        if (names.count) {
            columns.items[at].name = names.items[at].name;
            columns.items[at].comment = names.items[at].comment;
        }
    }
    view->data_schema = type_struct(arena, columns);
    view->partition_schema = type_struct(arena, (FieldList){0});
    return command_check_distinct_columns(command, columns, err);
}

/* Columns that the user named keep their names. */
static void set_schema_mode(Arena *arena, Table *view, Str mode) {
    for (size_t at = 0; str_is(mode, "EVOLUTION") && at < view->view_query_columns.count; at++) {
        if (!str_equal(view->view_query_columns.items[at], view->data_schema->fields.items[at].name)) {
            mode = STR("TYPE EVOLUTION");
        }
    }
    if (mode.data) {
        view->view_settings = options_with(arena, view->view_settings, STR(VIEW_SCHEMA_MODE), mode);
    }
}

const Plan *command_resolve_view_text(Command *command, Str text, const Plan *parsed, Table *view, Error *err) {
    Arena *arena = command->arena;
    ObjectName name = table_name(view);
    const Plan *query =
        command_check_in_current_catalog(command, name, err) ? command_resolve(command, parsed, err) : NULL;
    if (!query) {
        return NULL;
    }
    StrList parts = name_short_parts(arena, name);
    if (plan_any(query, is_view_named, &parts)) {
        error_set(err, ERR_RECURSIVE_VIEW, param_object("viewIdent", name));
        return NULL;
    }
    StrList temporaries = command->temporary_views_read;
    list_append(arena, &temporaries, command->other_temporaries_read);
    if (!is_temporary(name) && temporaries.count) {
        error_set(err, ERR_INVALID_TEMP_OBJ_REFERENCE, param_object("objName", name),
                  param_id("tempObjName", temporaries.items[0]));
        return NULL;
    }
    view->view_text = text;
    view->view_database = command->session->current.database;
    view->view_catalog = command->session->current.catalog;
    view->view_settings = settings_for_view(arena, command->session->settings);
    return query;
}

static bool define_from_text(Command *command, ObjectName name, const Statement *statement, TemporaryView *view,
                             Error *err) {
    Arena *arena = command->arena;
    const Definition *definition = &statement->definition;
    *view = (TemporaryView){
        .table = {.catalog = name.catalog,
                  .database = name.database,
                  .name = name.name,
                  .kind = TABLE_VIEW,
                  .comment = definition->comment,
                  .properties = definition_merge_properties(arena, (Options){0}, definition->properties)}};
    const Plan *query = command_resolve_view_text(command, statement->query_text, statement->query, &view->table, err);
    if (!query) {
        return false;
    }
    view->temporary_inputs = command->temporary_views_read;
    bool may_lack_names = is_temporary(name) || settings_is(command->session->settings,
                                                            "spark.sql.legacy.allowAutoGeneratedAliasForView", "true");
    return (may_lack_names || check_columns_are_named(arena, name, statement->query, query, err)) &&
           command_name_view_columns(command, definition->columns, query, &view->table, err);
}

/* ---- Temporary views. ---- */

static bool has_same_plan(Arena *scratch, const TemporaryView *a, const TemporaryView *b) {
    return a->plan && b->plan && a->plan->kind != PLAN_VIEW && b->plan->kind != PLAN_VIEW &&
           type_equal(a->table.data_schema, b->table.data_schema) && plan_same_result(scratch, a->plan, b->plan) &&
           str_equal(a->unset_variable, b->unset_variable);
}

static bool put_temporary_view(Command *command, TemporaryView *view, bool replace, Error *err) {
    view->unset_variable = str_from(command->doubt->unset_variable);
    ObjectName name = table_name(&view->table);
    TemporaryViews *views = command_views_holding(command, name);
    const TemporaryView *old = temporary_views_find(views, command->arena, name.name);
    if (old && !replace) {
        return error_set(err, ERR_TEMP_VIEW_ALREADY_EXISTS, param_id("relationName", name.name));
    }
    bool keeps_caches = old && has_same_plan(command->arena, old, view);
    view->table.id = keeps_caches ? old->table.id : 0;
    if (!temporary_views_put(views, view, err)) {
        return false;
    }
    if (keeps_caches) {
        change_renewed_view(command, old);
    } else if (old) {
        change_removed_view(command, old, true);
    }
    return true;
}

bool command_create_view_of_plan(Command *command, ObjectName name, const Plan *plan, bool replace, Error *err) {
    TemporaryView view = {.table = {.database = name.database,
                                    .name = name.name,
                                    .kind = TABLE_VIEW,
                                    .data_schema = expr_schema(command->arena, plan->output)},
                          .plan = plan};
    return put_temporary_view(command, &view, replace, err);
}

void command_drop_temporary_view(Command *command, const Object *view) {
    command_uncache_object(command, view, true);
    temporary_views_remove(command_views_holding(command, view->name), view->name.name);
}

static const Plan *no_rows_of(Arena *arena, FieldList fields) {
    ExprList columns = {0};
    for (size_t at = 0; at < fields.count; at++) {
        list_push(arena, &columns, expr_new_column(arena, fields.items[at].name, fields.items[at].type, true));
    }
    return plan_empty(arena, columns);
}

static bool create_view_of_files(Command *command, ObjectName name, const Statement *statement, Error *err) {
    Definition *definition = arena_copy(command->arena, &statement->definition, sizeof(Definition));
    Table files = {0};
    Str path = options_get(definition->options, "path");
    AsOf as_of;
    bool travels = false;
    if ((path.data && !time_travel_take_options(command, &definition->options, &travels, &as_of, err)) ||
        !definition_set_storage(command, definition, &files, err) ||
        (!path.data && !definition->columns.count &&
         !command_refuse_operation(err, "A view of files needs OPTIONS (path '...')"))) {
        return false;
    }
    const Type *schema = definition->columns.count
                             ? type_as_read(command->arena, type_struct(command->arena, definition->columns))
                             : NULL;
    if (!path.data) {
        return command_create_view_of_plan(command, name, no_rows_of(command->arena, schema->fields),
                                           statement->replace, err);
    }
    if (!default_file_system_qualify(command->arena, command->session->settings, path, &path, err)) {
        return false;
    }
    PathRequest request = {
        .provider = files.provider, .paths = {.items = &path, .count = 1}, .options = files.options, .schema = schema};
    if (travels && !time_travel_path(command, &request, as_of, err)) {
        return false;
    }
    const Source *source = command_resolve_paths(command, request, err);
    if (!source) {
        return false;
    }
    const Plan *scan =
        plan_with_identity(command->arena, plan_scan(command->arena, source), identity_of_frame(column_id_new()));
    return command_create_view_of_plan(command, name, scan, statement->replace, err);
}

static bool create_temporary_view(Command *command, const Statement *statement, Error *err) {
    if (statement->name.count != 1) {
        return error_set(err, ERR_TEMP_VIEW_NAME_TOO_MANY_PARTS, param_name("actualName", statement->name));
    }
    ObjectName name =
        name_of_temporary_view(command, statement->name.items[0], statement->scope == VIEW_GLOBAL_TEMPORARY);
    TemporaryView view;
    return statement->query ? define_from_text(command, name, statement, &view, err) &&
                                  put_temporary_view(command, &view, statement->replace, err)
                            : create_view_of_files(command, name, statement, err);
}

/* ---- Views in the catalog. ---- */

static bool replace_view(Command *command, const Table *old, const Table *view, const char *operation, Error *err) {
    if (old->kind != TABLE_VIEW) {
        return error_set(err, ERR_EXPECT_VIEW_NOT_TABLE, param_object("tableName", table_name(old)),
                         param_text("operation", operation));
    }
    if (!table_alter(command_catalog(command, old->catalog), command->arena, old, view, err)) {
        return false;
    }
    change_removed_object(command, table_name(old));
    return true;
}

bool run_create_view(Command *command, const Statement *statement, Error *err) {
    if (statement->scope != VIEW_PERSISTENT) {
        return create_temporary_view(command, statement, err);
    }
    Object found;
    if (!command_find_in_catalog(command, command->session->current, statement->name, &found, err)) {
        return false;
    }
    ObjectName name = found.name;
    const Table *old = found.table;
    TemporaryView view;
    if (old && !statement->replace) {
        return statement->if_not_exists ||
               error_set(err, ERR_TABLE_OR_VIEW_ALREADY_EXISTS, param_object("relationName", name));
    }
    if (!define_from_text(command, name, statement, &view, err)) {
        return false;
    }
    Str mode = statement->definition.schema_mode;
    bool names_columns = statement->definition.columns.count && str_is(mode, "EVOLUTION");
    set_schema_mode(command->arena, &view.table, names_columns ? STR("TYPE EVOLUTION") : mode);
    return old ? replace_view(command, old, &view.table, "CREATE OR REPLACE VIEW", err)
               : table_create(command_catalog(command, name.catalog), command->arena, &view.table, (PartitionList){0},
                              err) ||
                     retry_if_name_was_taken(name.name, err);
}

bool run_alter_view(Command *command, const Statement *statement, Error *err) {
    Object old;
    TemporaryView view;
    if (!command_get_object(command, statement->name, &old, err)) {
        return false;
    }
    if (!statement->query) {
        Table changed = *old.table;
        set_schema_mode(command->arena, &changed, statement->definition.schema_mode);
        return old.temporary ? error_set(err, ERR_TEMP_VIEW_WITH_SCHEMA_MODE)
                             : replace_view(command, old.table, &changed, "ALTER VIEW ... WITH SCHEMA", err);
    }
    if (!define_from_text(command, old.name, statement, &view, err)) {
        return false;
    }
    set_schema_mode(command->arena, &view.table, options_get(old.table->view_settings, VIEW_SCHEMA_MODE));
    view.table.comment = old.table->comment;
    view.table.properties = old.table->properties;
    return old.temporary ? put_temporary_view(command, &view, true, err)
                         : replace_view(command, old.table, &view.table, "ALTER VIEW ... AS", err);
}
