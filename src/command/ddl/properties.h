/* properties.h: the properties that a statement gives to a table or a database.
 *
 * Those that Spark or Hive act on are honoured, harmless or refused; any other is the user's own. Only new properties
 * are checked, so whatever is stored already keeps opening. */
#pragma once

#include "session/names.h"

/* `table` has its format and its options. */
MUST_USE bool properties_check_for_table(const Command *command, const Table *table, Options given, Error *err);
/* Fails if one of a table's properties may not be unset. */
MUST_USE bool properties_check_removable(StrList keys, Error *err);
/* Adds them to the database's own. `comment` becomes its comment. */
MUST_USE bool properties_set_on_database(Arena *arena, Database *database, Options given, Error *err);
