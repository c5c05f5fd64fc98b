/* names.h: what the name of a database, a table or a view stands for in a session. */
#pragma once

#include "base/memory/hash_index.h"
#include "catalog/location.h"
#include "session/context.h"

/* A name with its parts told apart. That of a temporary view has no catalog, and unless it is global no database. */
typedef struct ObjectName {
    Str catalog;
    Str database;
    Str name;
} ObjectName;

/* A table or a view. */
typedef struct Object {
    ObjectName name;                /* where it is, or where a table of that name would be */
    const Table *table;             /* NULL if there is none */
    const TemporaryView *temporary; /* set if it is one; `table` is then its own */
} Object;

/* The catalog that is named in a name from the functions below, or in a Table or a Database. */
Catalog *command_catalog(const Command *command, Str name);

/* [catalog.]database, or the current one for a name with no parts. The database need not exist. A first part that is no
 * catalog's name fails as Spark's does, with REQUIRES_SINGLE_PART_NAMESPACE. */
MUST_USE bool name_of_database(const Command *command, StrList name, DatabaseName *result, Error *err);
/* The same, but it fails with SCHEMA_NOT_FOUND. */
MUST_USE const Database *command_get_database(const Command *command, StrList name, Error *err);
/* [[catalog.]database.]table, where what is missing comes from `current`. The table need not exist. */
MUST_USE bool name_of_table(const Command *command, DatabaseName current, StrList name, ObjectName *result, Error *err);
/* The name that a new temporary view would have. */
ObjectName name_of_temporary_view(const Command *command, Str name, bool global);
/* The set in which a temporary view of that name belongs. */
TemporaryViews *command_views_holding(const Command *command, ObjectName name);

static inline ObjectName table_name(const Table *table) {
    return (ObjectName){.catalog = table->catalog, .database = table->database, .name = table->name};
}
/* Every part that it has, so that it means the same whichever catalog is current. */
StrList name_parts(Arena *arena, ObjectName name);
/* For people: without SESSION_CATALOG. */
StrList name_short_parts(Arena *arena, ObjectName name);
Str name_text(Arena *arena, ObjectName name);
/* Each part in backquotes, for an error. A name in the catalog starts with the catalog's. */
ErrorParam param_name(const char *parameter, StrList name);
ErrorParam param_object(const char *parameter, ObjectName name);

/* The temporary view that `name` stands for, if there is one. */
const TemporaryView *command_find_temporary_view(const Command *command, StrList name);
/* Temporary views do not count. Not finding anything is no failure. */
MUST_USE bool command_find_in_catalog(const Command *command, DatabaseName current, StrList name, Object *object,
                                      Error *err);
/* Looks for a temporary view first. Not finding anything is no failure. */
MUST_USE bool command_find_object(const Command *command, StrList name, Object *object, Error *err);
/* The same, but it fails with TABLE_OR_VIEW_NOT_FOUND. */
MUST_USE bool command_get_object(const Command *command, StrList name, Object *object, Error *err);
/* A table that is no view, nor a materialized one, for the statement `operation`. */
MUST_USE const Table *command_get_table(const Command *command, StrList name, const char *operation, Error *err);
/* A table or a materialized view, for a statement that changes neither its rows nor its layout. */
MUST_USE const Table *command_get_any_table(const Command *command, StrList name, const char *operation, Error *err);
/* A temporary view of the same name does not hide it. */
MUST_USE const Table *command_get_materialized_view(const Command *command, StrList name, const char *operation,
                                                    Error *err);
/* Fails if `table` is a materialized view, whose rows and layout come from its query alone. */
MUST_USE bool table_check_not_materialized(const Table *table, const char *operation, Error *err);

/* A stored view or function remembers the database that was current, but is taken to have been made in its own catalog.
 * So this fails unless `name` is temporary or in the current catalog. */
MUST_USE bool command_check_in_current_catalog(const Command *command, ObjectName name, Error *err);

/* The position of a column, or SIZE_MAX. */
size_t command_find_column(const Command *command, FieldList columns, Str name);

/* For as many searches as there are columns. */
typedef struct ColumnFinder {
    Semantics semantics;
    FieldList columns;
    HashIndex names;
} ColumnFinder;

ColumnFinder command_column_finder(const Command *command, FieldList columns);
/* As command_find_column. */
size_t column_finder_find(const ColumnFinder *finder, Str name);

/* The same, but it fails with UNRESOLVED_COLUMN. */
MUST_USE bool command_get_column(const Command *command, FieldList columns, Str name, size_t *position, Error *err);
/* Fails with COLUMN_ALREADY_EXISTS if two have one name. */
MUST_USE bool command_check_distinct_columns(const Command *command, FieldList columns, Error *err);
/* The data columns, then the partition columns. */
FieldList table_columns(Arena *arena, const Table *table);

/* A path that the user gave, as an absolute location. With no scheme, it is on fs.defaultFS unless `is_local`. */
MUST_USE bool command_resolve_path(const Command *command, Str path, bool is_local, Str *location, Error *err);
/* The same, but a relative one is under the location `base`, unless that is ".". */
MUST_USE bool command_resolve_location(const Command *command, Str base, Str path, Str *location, Error *err);
/* Fails if replacing or deleting `location` would take a warehouse with it. */
MUST_USE bool command_check_spares_warehouse(const Command *command, Str location, Error *err);
