/* routines.h: finding the functions that are written in SQL, among a session's temporary ones and in the catalog. */
#pragma once

#include "catalog/routines.h"
#include "session/names.h"

/* `name` has dots between its parts, and what is missing comes from `current`. Not finding it is no failure. */
MUST_USE bool command_find_routine(const Command *command, DatabaseName current, Str name, bool temporary_too,
                                   const StoredRoutine **found, Error *err);
/* The same for one in a catalog. `*name` becomes what `parts` stand for. */
MUST_USE bool command_find_stored_routine(const Command *command, DatabaseName current, StrList parts, ObjectName *name,
                                          const StoredRoutine **found, Error *err);
/* A temporary one's position among the session's, or else their number. */
size_t session_find_routine(const Session *session, Str name);
/* As the name of a column and SHOW FUNCTIONS spell it. */
Str routine_full_name(Arena *arena, const StoredRoutine *routine);
/* Adds those of the temporary ones and of the current database's. */
MUST_USE bool command_list_routines(const Command *command, StrList *names, Error *err);
