/* routines.h: the functions of a database that are written in SQL. The contract of catalog.h holds here too. */
#pragma once

#include "catalog/catalog.h"

/* A function's text taken apart, with the type of its result spelled out. */
typedef struct RoutineParts {
    Str parameters; /* with no brackets */
    Str result;     /* a type, or a table's columns */
    Str body;
    Str comment; /* may be absent */
    bool gives_table;
    bool body_is_query;
} RoutineParts;

typedef struct StoredRoutine {
    Str catalog; /* these two are absent in a temporary one, which a session keeps */
    Str database;
    Str name;
    Str text;             /* from the bracket before its parameters on */
    Str current_database; /* when it was made */
    Str current_catalog;  /* the same. It is not stored: a catalog gives its own name */
    Options settings;     /* that it was made under */
    RoutineParts parts;   /* only for catalog_put_routine */
} StoredRoutine;

/* Not finding it is no failure: `*found` is then NULL. */
MUST_USE bool catalog_find_routine(Catalog *catalog, Arena *arena, Str database, Str name, const StoredRoutine **found,
                                   Error *err);
MUST_USE bool catalog_list_routines(Catalog *catalog, Arena *arena, Str database, StrList *names, Error *err);
/* Unless it `replaces`, one of the same name makes it fail with CONCURRENT_WRITE. */
MUST_USE bool catalog_put_routine(Catalog *catalog, Arena *scratch, const StoredRoutine *routine, bool replaces,
                                  Error *err);
MUST_USE bool catalog_drop_routine(Catalog *catalog, Arena *scratch, const StoredRoutine *routine, Error *err);
