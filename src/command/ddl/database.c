/* database.c: CREATE, ALTER, DROP and USE of a database. */
#include "command/changes.h"
#include "command/command.h"
#include "command/ddl/properties.h"
#include "command/ddl/trash.h"
#include "table/ddl.h"

static bool place_database(const Command *command, Str path, Database *database, Error *err) {
    return !path.data ||
           command_resolve_location(command, catalog_warehouse(command_catalog(command, database->catalog)), path,
                                    &database->location, err);
}

bool run_create_database(Command *command, const Statement *statement, Error *err) {
    const Definition *definition = &statement->definition;
    DatabaseName name;
    if (!name_of_database(command, statement->name, &name, err)) {
        return false;
    }
    Database database = {.catalog = name.catalog, .name = name.database, .comment = definition->comment};
    Str location = definition->location;
    if (!location.data && str_is(name.catalog, SESSION_CATALOG)) {
        location = command->session->engine->unreachable_warehouse;
    }
    if (!properties_set_on_database(command->arena, &database, definition->properties, err) ||
        !place_database(command, location, &database, err)) {
        return false;
    }
    if (str_is(database.name, GLOBAL_TEMP_DATABASE)) {
        return command_refuse_operation(err, GLOBAL_TEMP_DATABASE " is kept for global temporary views");
    }
    return catalog_create_database(command_catalog(command, database.catalog), command->arena, &database, err) ||
           (statement->if_not_exists && err->condition == ERR_SCHEMA_ALREADY_EXISTS);
}

bool run_alter_database(Command *command, const Statement *statement, Error *err) {
    const Database *found = command_get_database(command, statement->name, err);
    if (!found) {
        return false;
    }
    Database database = *found;
    database.comment = statement->definition.comment.data ? statement->definition.comment : database.comment;
    return properties_set_on_database(command->arena, &database, statement->definition.properties, err) &&
           place_database(command, statement->definition.location, &database, err) &&
           catalog_alter_database(command_catalog(command, database.catalog), command->arena, found, &database, err);
}

static bool drop_tables(Command *command, const Database *database, Error *err) {
    Catalog *catalog = command_catalog(command, database->catalog);
    return catalog_check_not_default(catalog, database->name, err) && trash_keep_database(command, database, err) &&
           table_drop_all(catalog, command->arena, database->name, err);
}

bool run_drop_database(Command *command, const Statement *statement, Error *err) {
    const Database *database = command_get_database(command, statement->name, err);
    if (!database) {
        return statement->if_exists && err->condition == ERR_SCHEMA_NOT_FOUND;
    }
    if (!change_will_happen(command, database->location, err) ||
        (statement->cascade && !drop_tables(command, database, err)) ||
        !catalog_drop_database(command_catalog(command, database->catalog), command->arena, database->name,
                               statement->cascade, err)) {
        return statement->if_exists && err->condition == ERR_SCHEMA_NOT_FOUND;
    }
    change_removed_object(command, (ObjectName){.catalog = database->catalog, .database = database->name});
    change_has_happened(command, database->location);
    return true;
}

/* As in Spark, a catalog's name wins over a database's, and another catalog is entered at its default database. */
bool run_use(Command *command, const Statement *statement, Error *err) {
    Session *session = command->session;
    const Catalog *catalog =
        statement->name.count == 1 ? catalog_registry_find(session->catalogs, statement->name.items[0]) : NULL;
    if (catalog) {
        if (!str_equal(catalog_name(catalog), session->current.catalog)) {
            session->current = (DatabaseName){.catalog = catalog_name(catalog), .database = STR(DEFAULT_DATABASE)};
        }
        return true;
    }

    if (statement->of_catalog) {
        return error_set(err, ERR_CATALOG_NOT_FOUND, param_id("catalogName", statement->name.items[0]));
    }
    const Database *database = command_get_database(command, statement->name, err);
    if (database) {
        session->current =
            (DatabaseName){.catalog = database->catalog, .database = arena_str(session->arena, database->name)};
    }
    return database;
}
