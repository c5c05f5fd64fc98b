/* details.h: the labelled facts that DESCRIBE EXTENDED and SHOW TABLE EXTENDED give, in Spark's order. */
#pragma once

#include "session/names.h"

Options details_of_database(Command *command, const Database *database, bool extended);
Options details_of_table(Command *command, const Table *table);
Options details_of_partition(Command *command, const Table *table, Partition partition);
/* The table's format, at `location`. */
Options details_of_storage(Command *command, const Table *table, Str location);
/* `[a, b]`, with each name in backquotes. */
Str details_list_names(Arena *arena, StrList names);

/* Without its statistics, and without the query of a materialized view. */
Options details_own_properties(Arena *arena, const Table *table);

/* Copies that are only for showing: their secrets are hidden, and the table has only its own properties. */
Table details_redacted_table(const Command *command, const Table *table);
FieldList details_redacted_columns(const Command *command, FieldList columns);
