/* names.c: finding temporary views, tables and columns by name. */
#include "session/names.h"

#include "session/settings/default_file_system.h"

#include <stdio.h>

static StrList without_catalog(StrList name, size_t parts) {
    bool has_catalog = name.count > parts && str_is_fold(name.items[0], CATALOG_NAME);
    return has_catalog ? (StrList){.items = name.items + 1, .count = name.count - 1} : name;
}

static bool refuse_namespace(StrList parts, Error *err) {
    return error_set(err, ERR_REQUIRES_SINGLE_PART_NAMESPACE, param_text("sessionCatalog", CATALOG_NAME),
                     param_name("namespace", parts));
}

bool name_of_database(const Command *command, StrList name, Str *database, Error *err) {
    name = without_catalog(name, 1);
    *database = name.count ? arena_lower(command->arena, name.items[0]) : command->session->database;
    return name.count <= 1 || refuse_namespace(name, err);
}

const Database *command_get_database(const Command *command, StrList name, Error *err) {
    Str database;
    return name_of_database(command, name, &database, err)
               ? catalog_get_database(command->session->catalog, command->arena, database, err)
               : NULL;
}

bool name_of_table(const Command *command, Str database, StrList name, ObjectName *result, Error *err) {
    name = without_catalog(name, 2);
    result->database = name.count > 1 ? arena_lower(command->arena, name.items[0]) : database;
    result->name = arena_lower(command->arena, name.items[name.count - 1]);
    return name.count <= 2 || refuse_namespace((StrList){.items = name.items, .count = name.count - 1}, err);
}

ObjectName name_of_temporary_view(const Command *command, Str name, bool global) {
    return (ObjectName){.database = global ? STR(GLOBAL_TEMP_DATABASE) : (Str){0},
                        .name = command->semantics.case_sensitive ? name : arena_lower(command->arena, name)};
}

TemporaryViews *command_views_holding(const Command *command, ObjectName name) {
    return name.database.data ? command->session->engine->global_views : command->session->views;
}

StrList name_parts(Arena *arena, ObjectName name) {
    StrList parts = {0};
    if (name.database.data) {
        list_push(arena, &parts, name.database);
    }
    list_push(arena, &parts, name.name);
    return parts;
}

ErrorParam param_name(const char *parameter, StrList name) {
    char text[2 * ERROR_PARAM_SIZE] = "";
    for (size_t part = 0; part < name.count; part++) {
        size_t used = strlen(text);
        snprintf(text + used, sizeof(text) - used, "%s%s", part ? "." : "", param_id("", name.items[part]).value);
    }
    return param_text(parameter, text);
}

ErrorParam param_object(const char *parameter, ObjectName name) {
    Str parts[] = {STR(CATALOG_NAME), name.database, name.name};
    size_t skipped = !name.database.data ? 2 : str_is(name.database, GLOBAL_TEMP_DATABASE);
    return param_name(parameter, (StrList){.items = parts + skipped, .count = COUNT_OF(parts) - skipped});
}

const TemporaryView *command_find_temporary_view(const Command *command, StrList name) {
    bool global = name.count == 2 && str_is_fold(name.items[0], GLOBAL_TEMP_DATABASE);
    if (name.count != 1 && !global) {
        return NULL;
    }
    ObjectName view = name_of_temporary_view(command, name.items[name.count - 1], global);
    const TemporaryView *found = temporary_views_find(command_views_holding(command, view), command->arena, view.name);
    if (found) {
        doubt_inherit(command->doubt, found->unset_variable);
    }
    return found;
}

bool command_find_object(const Command *command, StrList name, Object *object, Error *err) {
    const TemporaryView *view = command_find_temporary_view(command, name);
    *object = view ? (Object){.name = table_name(&view->table), .table = &view->table, .temporary = view} : (Object){0};
    return view || (name_of_table(command, command->session->database, name, &object->name, err) &&
                    catalog_find_table(command->session->catalog, command->arena, object->name.database,
                                       object->name.name, &object->table, err));
}

bool command_get_object(const Command *command, StrList name, Object *object, Error *err) {
    return command_find_object(command, name, object, err) &&
           (object->table || error_set(err, ERR_TABLE_OR_VIEW_NOT_FOUND, param_name("relationName", name)));
}

const Table *command_get_table(const Command *command, StrList name, const char *operation, Error *err) {
    Object object;
    if (!command_get_object(command, name, &object, err)) {
        return NULL;
    }
    if (object.table->kind == TABLE_VIEW) {
        error_set(err, ERR_EXPECT_TABLE_NOT_VIEW, param_object("viewName", object.name),
                  param_text("operation", operation));
        return NULL;
    }
    return object.table;
}

size_t command_find_column(const Command *command, FieldList columns, Str name) {
    for (size_t at = 0; at < columns.count; at++) {
        if (semantics_same_name(command->semantics, columns.items[at].name, name)) {
            return at;
        }
    }
    return SIZE_MAX;
}

bool command_get_column(const Command *command, FieldList columns, Str name, size_t *position, Error *err) {
    *position = command_find_column(command, columns, name);
    if (*position != SIZE_MAX) {
        return true;
    }
    Buffer known = {.arena = command->arena};
    for (size_t at = 0; at < columns.count; at++) {
        buffer_format(&known, "%s%s", at ? ", " : "", param_id("", columns.items[at].name).value);
    }
    return error_set(err, ERR_UNRESOLVED_COLUMN, param_id("objectName", name),
                     param_str("proposal", buffer_str(&known)));
}

bool command_check_distinct_columns(const Command *command, FieldList columns, Error *err) {
    for (size_t at = 0; at < columns.count; at++) {
        if (command_find_column(command, (FieldList){.items = columns.items, .count = at}, columns.items[at].name) !=
            SIZE_MAX) {
            return error_set(err, ERR_COLUMN_ALREADY_EXISTS, param_id("columnName", columns.items[at].name));
        }
    }
    return true;
}

FieldList table_columns(Arena *arena, const Table *table) {
    FieldList columns = table->data_schema->fields;
    list_append(arena, &columns, table->partition_schema->fields);
    return columns;
}

bool command_resolve_path(const Command *command, Str path, bool is_local, Str *location, Error *err) {
    if (!path.size) {
        return error_set(err, ERR_INVALID_EMPTY_LOCATION, param_str("location", path));
    }
    return (is_local || default_file_system_qualify(command->arena, command->session->settings, path, &path, err)) &&
           location_resolve(command->arena, path, location, err);
}

bool command_resolve_location(const Command *command, Str base, Str path, Str *location, Error *err) {
    bool is_relative = path.size && path.data[0] != '/' && str_find(path, STR(":/")) == SIZE_MAX;
    if (is_relative && !str_is(base, ".")) {
        return location_resolve(command->arena, path_join(command->arena, base, path), location, err);
    }
    return command_resolve_path(command, path, false, location, err);
}

bool command_check_spares_warehouse(const Command *command, Str location, Error *err) {
    bool holds;
    return location_holds(command->arena, location, catalog_warehouse(command->session->catalog), &holds, err) &&
           (!holds || error_set(err, ERR_OVERWRITE_OF_WAREHOUSE, param_str("path", location)));
}
