/* routines.h: the functions of a database that are written in SQL. The contract of catalog.h holds here too. */
#pragma once

#include "catalog/catalog.h"

typedef struct StoredRoutine {
    Str database; /* absent in a temporary one, which a session keeps */
    Str name;
    Str text;             /* from the bracket before its parameters on */
    Str current_database; /* when it was made */
    Options settings;     /* that it was made under */
} StoredRoutine;

/* Not finding it is no failure: `*found` is then NULL. */
MUST_USE bool catalog_find_routine(Catalog *catalog, Arena *arena, Str database, Str name, const StoredRoutine **found,
                                   Error *err);
MUST_USE bool catalog_list_routines(Catalog *catalog, Arena *arena, Str database, StrList *names, Error *err);
/* Replaces any of the same name. */
MUST_USE bool catalog_put_routine(Catalog *catalog, Arena *scratch, const StoredRoutine *routine, Error *err);
MUST_USE bool catalog_drop_routine(Catalog *catalog, Arena *scratch, const StoredRoutine *routine, Error *err);
