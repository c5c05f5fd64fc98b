/* names.c: finding temporary views, tables and columns by name. */
#include "session/names.h"

#include "catalog/views/materialized_view.h"
#include "session/settings/default_file_system.h"

#include <stdio.h>

Catalog *command_catalog(const Command *command, Str name) {
    Catalog *catalog = catalog_registry_find(command->session->catalogs, name);
    ASSERT(catalog);
    return catalog;
}

/* Takes the catalog off a name that has more than `parts` parts and starts with one. Otherwise it is `current`, which
 * can be unknown here if it is that of another session's global view. */
static bool take_catalog(const Command *command, Str current, StrList *name, size_t parts, Str *catalog, Error *err) {
    const CatalogRegistry *catalogs = command->session->catalogs;
    const Catalog *named = name->count > parts ? catalog_registry_find(catalogs, name->items[0]) : NULL;
    if (named) {
        *name = (StrList){.items = name->items + 1, .count = name->count - 1};
    }
    *catalog = named ? catalog_name(named) : current;
    return named || catalog_registry_get(catalogs, current, err);
}

static bool refuse_namespace(Str catalog, StrList parts, Error *err) {
    return error_set(err, ERR_REQUIRES_SINGLE_PART_NAMESPACE, param_str("sessionCatalog", catalog),
                     param_name("namespace", parts));
}

bool name_of_database(const Command *command, StrList name, DatabaseName *result, Error *err) {
    DatabaseName current = command->session->current;
    if (!take_catalog(command, current.catalog, &name, 1, &result->catalog, err)) {
        return false;
    }
    result->database = name.count ? arena_lower(command->arena, name.items[0]) : current.database;
    return name.count <= 1 || refuse_namespace(result->catalog, name, err);
}

const Database *command_get_database(const Command *command, StrList name, Error *err) {
    DatabaseName full;
    if (!name_of_database(command, name, &full, err)) {
        return NULL;
    }
    return catalog_get_database(command_catalog(command, full.catalog), command->arena, full.database, err);
}

bool name_of_table(const Command *command, DatabaseName current, StrList name, ObjectName *result, Error *err) {
    if (!take_catalog(command, current.catalog, &name, 2, &result->catalog, err)) {
        return false;
    }
    result->database = name.count > 1 ? arena_lower(command->arena, name.items[0]) : current.database;
    result->name = arena_lower(command->arena, name.items[name.count - 1]);
    return name.count <= 2 ||
           refuse_namespace(result->catalog, (StrList){.items = name.items, .count = name.count - 1}, err);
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
    if (name.catalog.data && !str_is(name.database, GLOBAL_TEMP_DATABASE)) {
        list_push(arena, &parts, name.catalog);
    }
    if (name.database.data) {
        list_push(arena, &parts, name.database);
    }
    list_push(arena, &parts, name.name);
    return parts;
}

StrList name_short_parts(Arena *arena, ObjectName name) {
    if (str_is(name.catalog, SESSION_CATALOG)) {
        name.catalog = (Str){0};
    }
    return name_parts(arena, name);
}

Str name_text(Arena *arena, ObjectName name) {
    StrList parts = name_short_parts(arena, name);
    Buffer text = {.arena = arena};
    for (size_t at = 0; at < parts.count; at++) {
        buffer_format(&text, "%s%.*s", at ? "." : "", STR_ARG(parts.items[at]));
    }
    return buffer_str(&text);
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
    Str parts[] = {name.catalog, name.database, name.name};
    size_t skipped = 0;
    if (!name.database.data) {
        skipped = 2;
    } else if (!name.catalog.data || str_is(name.database, GLOBAL_TEMP_DATABASE)) {
        skipped = 1;
    }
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

bool command_find_in_catalog(const Command *command, DatabaseName current, StrList name, Object *object, Error *err) {
    *object = (Object){0};
    return name_of_table(command, current, name, &object->name, err) &&
           catalog_find_table(command_catalog(command, object->name.catalog), command->arena, object->name.database,
                              object->name.name, &object->table, err);
}

bool command_find_object(const Command *command, StrList name, Object *object, Error *err) {
    const TemporaryView *view = command_find_temporary_view(command, name);
    if (!view) {
        return command_find_in_catalog(command, command->session->current, name, object, err);
    }
    *object = (Object){.name = table_name(&view->table), .table = &view->table, .temporary = view};
    return true;
}

bool command_get_object(const Command *command, StrList name, Object *object, Error *err) {
    return command_find_object(command, name, object, err) &&
           (object->table || error_set(err, ERR_TABLE_OR_VIEW_NOT_FOUND, param_name("relationName", name)));
}

const Table *command_get_any_table(const Command *command, StrList name, const char *operation, Error *err) {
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

bool table_check_not_materialized(const Table *table, const char *operation, Error *err) {
    return !materialized_view_is(table) ||
           error_set(err, ERR_WRITE_TO_MATERIALIZED_VIEW, param_object("viewName", table_name(table)),
                     param_text("operation", operation));
}

const Table *command_get_table(const Command *command, StrList name, const char *operation, Error *err) {
    const Table *table = command_get_any_table(command, name, operation, err);
    return table && table_check_not_materialized(table, operation, err) ? table : NULL;
}

const Table *command_get_materialized_view(const Command *command, StrList name, const char *operation, Error *err) {
    Object object;
    if (!command_find_in_catalog(command, command->session->current, name, &object, err)) {
        return NULL;
    }
    if (!object.table) {
        error_set(err, ERR_TABLE_OR_VIEW_NOT_FOUND, param_object("relationName", object.name));
        return NULL;
    }
    if (!materialized_view_is(object.table)) {
        error_set(err, ERR_EXPECT_MATERIALIZED_VIEW, param_object("objectName", object.name),
                  param_text("operation", operation));
        return NULL;
    }
    return object.table;
}

bool command_check_in_current_catalog(const Command *command, ObjectName name, Error *err) {
    return !name.catalog.data || str_equal(name.catalog, command->session->current.catalog) ||
           error_unsupported(err, "defining a view or a function in the catalog %.*s while another is current",
                             STR_ARG(name.catalog));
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

ColumnFinder command_column_finder(const Command *command, FieldList columns) {
    ColumnFinder finder = {.semantics = command->semantics, .columns = columns, .names = {.arena = command->arena}};
    for (size_t at = 0; at < columns.count; at++) {
        hash_index_add_name(&finder.names, columns.items[at].name);
    }
    return finder;
}

size_t column_finder_find(const ColumnFinder *finder, Str name) {
    PositionList candidates = hash_index_find_name(&finder->names, name);
    for (size_t at = 0; at < candidates.count; at++) {
        if (semantics_same_name(finder->semantics, finder->columns.items[candidates.items[at]].name, name)) {
            return candidates.items[at];
        }
    }
    return SIZE_MAX;
}

bool command_check_distinct_columns(const Command *command, FieldList columns, Error *err) {
    ColumnFinder finder = command_column_finder(command, columns);
    for (size_t at = 0; at < columns.count; at++) {
        if (column_finder_find(&finder, columns.items[at].name) != at) {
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
    Catalogs all = catalog_registry_all(command->session->catalogs);
    bool holds = false;
    for (size_t at = 0; !holds && at < all.count; at++) {
        if (!location_holds(command->arena, location, catalog_warehouse(all.items[at]), &holds, err)) {
            return false;
        }
    }
    return !holds || error_set(err, ERR_OVERWRITE_OF_WAREHOUSE, param_str("path", location));
}
