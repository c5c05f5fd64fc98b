/* names.h: what the name of a database, a table or a view stands for in a session. */
#pragma once

#include "catalog/location.h"
#include "command/command.h"

#define CATALOG_NAME "spark_catalog"

/* A name with its parts told apart. `database` is absent in that of a temporary view. */
typedef struct ObjectName {
    Str database;
    Str name;
} ObjectName;

/* A table or a view. */
typedef struct Object {
    ObjectName name;                /* where it is, or where a table of that name would be */
    const Table *table;             /* NULL if there is none */
    const TemporaryView *temporary; /* set if it is one; `table` is then its own */
} Object;

/* [spark_catalog.]database, or the current one for a name with no parts. It need not exist. */
MUST_USE bool name_of_database(const Command *command, StrList name, Str *database, Error *err);
/* The same, but it fails with SCHEMA_NOT_FOUND. */
MUST_USE const Database *command_get_database(const Command *command, StrList name, Error *err);
/* [[spark_catalog.]database.]table, where a missing database is `database`. It need not exist. */
MUST_USE bool name_of_table(const Command *command, Str database, StrList name, ObjectName *result, Error *err);
/* The name that a new temporary view would have. */
ObjectName name_of_temporary_view(const Command *command, Str name, bool global);
/* The set in which a temporary view of that name belongs. */
TemporaryViews *command_views_holding(const Command *command, ObjectName name);

static inline ObjectName table_name(const Table *table) {
    return (ObjectName){.database = table->database, .name = table->name};
}
/* One part for a temporary view, else two. */
StrList name_parts(Arena *arena, ObjectName name);
/* Each part in backquotes, for an error. A name in the catalog starts with the catalog's. */
ErrorParam param_name(const char *parameter, StrList name);
ErrorParam param_object(const char *parameter, ObjectName name);

/* The temporary view that `name` stands for, if there is one. */
const TemporaryView *command_find_temporary_view(const Command *command, StrList name);
/* Looks for a temporary view first. Not finding anything is no failure. */
MUST_USE bool command_find_object(const Command *command, StrList name, Object *object, Error *err);
/* The same, but it fails with TABLE_OR_VIEW_NOT_FOUND. */
MUST_USE bool command_get_object(const Command *command, StrList name, Object *object, Error *err);
/* A table that is no view, for the statement `operation`. */
MUST_USE const Table *command_get_table(const Command *command, StrList name, const char *operation, Error *err);

/* The position of a column, or SIZE_MAX. */
size_t command_find_column(const Command *command, FieldList columns, Str name);
/* The same, but it fails with UNRESOLVED_COLUMN. */
MUST_USE bool command_get_column(const Command *command, FieldList columns, Str name, size_t *position, Error *err);
/* Fails with COLUMN_ALREADY_EXISTS if two have one name. */
MUST_USE bool command_check_distinct_columns(const Command *command, FieldList columns, Error *err);
/* The data columns, then the partition columns. */
FieldList table_columns(Arena *arena, const Table *table);

/* A path that the user gave, as an absolute location. With no scheme, it is on fs.defaultFS unless `is_local`. */
MUST_USE bool command_resolve_path(const Command *command, Str path, bool is_local, Str *location, Error *err);
/* The same, but a relative one lies under the location `base`, unless that is ".". */
MUST_USE bool command_resolve_location(const Command *command, Str base, Str path, Str *location, Error *err);
/* Fails if replacing or deleting `location` would take the warehouse with it. */
MUST_USE bool command_check_spares_warehouse(const Command *command, Str location, Error *err);
