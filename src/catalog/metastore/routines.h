/* routines.h: functions in the metastore. Spark keeps one that is written in SQL as JSON among the function's
 * resources. */
#pragma once

#include "catalog/metastore/client.h"
#include "catalog/routines.h"

/* One that is written in Java fails by name. */
MUST_USE bool metastore_find_routine(Metastore *metastore, Arena *arena, Str database, Str name,
                                     const StoredRoutine **found, Error *err);
MUST_USE bool metastore_list_routines(Metastore *metastore, Arena *arena, Str database, StrList *names, Error *err);
MUST_USE bool metastore_put_routine(Metastore *metastore, Arena *scratch, const StoredRoutine *routine, bool replaces,
                                    Error *err);
MUST_USE bool metastore_remove_routine(Metastore *metastore, Arena *scratch, Str database, Str name, Error *err);
