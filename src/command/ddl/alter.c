/* alter.c: ALTER TABLE and ALTER VIEW, apart from partitions. */
#include "command/changes.h"
#include "command/command.h"
#include "command/ddl/definition.h"
#include "command/ddl/properties.h"
#include "command/history/vacuum.h"
#include "session/relations.h"
#include "table/ddl.h"

/* What ALTER TABLE, VIEW or MATERIALIZED VIEW names, which must be of that kind. */
static bool get_altered(const Command *command, const Statement *statement, Object *object, Error *err) {
    if (statement->of_materialized_view) {
        const Table *view = command_get_materialized_view(command, statement->name, "ALTER MATERIALIZED VIEW", err);
        *object = view ? (Object){.name = table_name(view), .table = view} : (Object){0};
        return view;
    }
    if (!command_get_object(command, statement->name, object, err)) {
        return false;
    }
    if (statement->of_view == (object->table->kind == TABLE_VIEW)) {
        return true;
    }
    return statement->of_view ? error_set(err, ERR_EXPECT_VIEW_USE_ALTER_TABLE, param_object("tableName", object->name))
                              : error_set(err, ERR_EXPECT_TABLE_USE_ALTER_VIEW, param_object("viewName", object->name));
}

static bool store_definition(Command *command, const Table *table, const Table *changed, Error *err) {
    return table_alter(command_catalog(command, table->catalog), command->arena, table, changed, err) &&
           (table->kind == TABLE_VIEW || change_redefined_table(command, changed, err));
}

/* ---- Names. ---- */

static bool rename_temporary_view(Command *command, const Object *view, StrList new_name, Error *err) {
    if (new_name.count != 1) {
        return error_set(err, ERR_TEMP_VIEW_NAME_TOO_MANY_PARTS, param_name("actualName", new_name));
    }
    TemporaryViews *views = command_views_holding(command, view->name);
    TemporaryView renamed = *view->temporary;
    renamed.table.name = name_of_temporary_view(command, new_name.items[0], false).name;
    if (temporary_views_find(views, command->arena, renamed.table.name)) {
        return error_set(err, ERR_TABLE_OR_VIEW_ALREADY_EXISTS, param_name("relationName", new_name));
    }
    if (!temporary_views_put(views, &renamed, err)) {
        return false;
    }
    temporary_views_remove(views, view->name.name);
    return true;
}

static bool is_cached(Command *command, const Object *object, StorageLevel *level) {
    Error unresolvable;
    const Plan *plan = command_resolve_object(command, object, &unresolvable);
    return plan && cache_holds(command->session->engine->cache, command->arena, plan, level);
}

bool run_rename(Command *command, const Statement *statement, Error *err) {
    Object old;
    ObjectName name;
    if (!get_altered(command, statement, &old, err)) {
        return false;
    }
    if (old.temporary) {
        return rename_temporary_view(command, &old, statement->other_name, err);
    }
    if (!name_of_table(command, (DatabaseName){.catalog = old.name.catalog, .database = old.name.database},
                       statement->other_name, &name, err)) {
        return false;
    }
    if (!str_equal(name.catalog, old.name.catalog) || !str_equal(name.database, old.name.database)) {
        return command_refuse_operation(err, "RENAME TO cannot move a table to another database");
    }
    StorageLevel level = STORAGE_LEVEL_DEFAULT;
    bool was_cached = is_cached(command, &old, &level);
    if ((!statement->of_view && !change_will_happen(command, old.table->location, err)) ||
        !table_rename(command_catalog(command, name.catalog), command->arena, old.table, name.name, err)) {
        return false;
    }
    vacuum_vacated_place(command, old.table);
    change_removed_object(command, old.name);
    if (!statement->of_view) {
        change_has_happened(command, old.table->location);
    }
    Statement cache_again = {.kind = STATEMENT_CACHE, .name = name_parts(command->arena, name), .lazy = true};
    list_push(command->arena, &cache_again.definition.options,
              (Option){.key = STR("storageLevel"), .value = str_from(storage_level_name(level))});
    return !was_cached || run_cache(command, &cache_again, err);
}

/* ---- Properties and places. ---- */

static Options without_keys(Arena *arena, Options properties, StrList keys) {
    Options kept = {0};
    for (size_t at = 0; at < properties.count; at++) {
        bool named = false;
        for (size_t key = 0; key < keys.count; key++) {
            named |= str_equal(keys.items[key], properties.items[at].key);
        }
        if (!named) {
            list_push(arena, &kept, properties.items[at]);
        }
    }
    return kept;
}

bool run_set_properties(Command *command, const Statement *statement, Error *err) {
    const Definition *definition = &statement->definition;
    if (statement->partition.values.count) {
        return run_set_partition_serde(command, statement, err);
    }
    Object object;
    if (!get_altered(command, statement, &object, err)) {
        return false;
    }
    if (object.temporary) {
        return error_set(err, ERR_EXPECT_PERMANENT_VIEW, param_object("viewName", object.name),
                         param_text("operation", "Setting properties"));
    }
    bool changes_serde = definition->provider.data || definition->options.count;
    if ((changes_serde && !table_check_not_materialized(object.table, "ALTER TABLE ... SET SERDE", err)) ||
        (!statement->of_view && !properties_check_removable(statement->keys, err))) {
        return false;
    }
    Table changed = *object.table;
    Str comment = definition->comment.data ? definition->comment : options_get(definition->properties, "comment");
    StrList removed = statement->keys;
    list_push(command->arena, &removed, STR("comment"));
    changed.comment = comment.data ? comment : changed.comment;
    changed.properties =
        without_keys(command->arena,
                     definition_merge_properties(command->arena, changed.properties, definition->properties), removed);
    return (statement->of_view || properties_check_for_table(command, &changed, definition->properties, err)) &&
           definition_change_serde(command, definition, &changed, err) &&
           store_definition(command, object.table, &changed, err);
}

bool run_set_location(Command *command, const Statement *statement, Error *err) {
    if (statement->partition.values.count) {
        return run_move_partition(command, statement, err);
    }
    const Table *table = command_get_table(command, statement->name, "ALTER TABLE ... SET LOCATION", err);
    const Database *database =
        table ? catalog_get_database(command_catalog(command, table->catalog), command->arena, table->database, err)
              : NULL;
    if (!database) {
        return false;
    }
    Table changed = *table;
    return command_resolve_location(command, database->location, statement->definition.location, &changed.location,
                                    err) &&
           command_check_spares_warehouse(command, changed.location, err) &&
           change_will_happen(command, table->location, err) && store_definition(command, table, &changed, err);
}

/* ---- Columns. ---- */

bool run_add_columns(Command *command, const Statement *statement, Error *err) {
    const Table *table = command_get_table(command, statement->name, "ALTER TABLE ... ADD COLUMNS", err);
    if (!table) {
        return false;
    }
    Table changed = *table;
    FieldList columns = table->data_schema->fields;
    list_append(command->arena, &columns, definition_schema(command, statement->definition.columns)->fields);
    changed.data_schema = type_as_nullable(command->arena, type_struct(command->arena, columns));
    if (!command_check_distinct_columns(command, table_columns(command->arena, &changed), err) ||
        !table_alter(command_catalog(command, table->catalog), command->arena, table, &changed, err)) {
        return false;
    }
    change_removed_object(command, table_name(table));
    return true;
}

bool run_change_column(Command *command, const Statement *statement, Error *err) {
    Arena *arena = command->arena;
    const Table *table = command_get_table(command, statement->name, "ALTER TABLE ... CHANGE COLUMN", err);
    size_t position;
    if (!table ||
        !command_get_column(command, table_columns(arena, table), statement->other_name.items[0], &position, err)) {
        return false;
    }
    if (statement->other_name.count > 1) {
        return error_unsupported(err, "changing a field of a struct");
    }
    FieldList columns = table->data_schema->fields;
    if (position >= columns.count) {
        return error_set(err, ERR_CANNOT_ALTER_PARTITION_COLUMN, param_object("tableName", table_name(table)),
                         param_name("columnName", statement->other_name));
    }
    columns =
        (FieldList){.items = arena_copy(arena, columns.items, columns.count * sizeof(Field)), .count = columns.count};
    Field *column = &columns.items[position], wanted = statement->definition.columns.items[0];
    wanted.type = wanted.type ? analyze_declared_type(arena, command->semantics, wanted.type) : column->type;
    if (!semantics_same_name(command->semantics, column->name, wanted.name) ||
        !str_equal_fold(type_name(arena, column->type), type_name(arena, wanted.type))) {
        return error_set(err, ERR_NOT_SUPPORTED_CHANGE_COLUMN, param_object("table", table_name(table)),
                         param_id("originName", column->name), param_type("originType", column->type),
                         param_id("newName", wanted.name), param_type("newType", wanted.type));
    }
    column->comment = wanted.comment.data ? wanted.comment : column->comment;
    if (wanted.default_text.data) { /* empty for DROP DEFAULT */
        column->default_text = wanted.default_text.size ? wanted.default_text : (Str){0};
    }
    Analysis analysis = command_analysis(command);
    if (!analyze_column_default(&analysis, *column, err)) {
        return false;
    }
    Table changed = *table;
    changed.data_schema = type_struct(arena, columns);
    return table_alter(command_catalog(command, table->catalog), arena, table, &changed, err);
}
