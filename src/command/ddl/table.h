/* table.h: making a table from a resolved query. */
#pragma once

#include "command/dml/insert.h"

/* CREATE TABLE AS, or a DataFrame's saveAsTable. An append goes by name, and an overwrite replaces the table with its
 * definition in one commit. If that is the same as before, it is a plain overwrite, which a rerun can skip. */
MUST_USE bool command_save_as_table(Command *command, StrList name, const Definition *definition, SaveMode mode,
                                    const Plan *query, Error *err);

/* ---- The steps of that, for other statements that make a table with its rows. ---- */

/* `columns` are those of the rows, among which the definition names the partition columns. */
MUST_USE bool command_define_table(Command *command, ObjectName name, const Definition *definition, FieldList columns,
                                   Table *table, Error *err);
/* Fails if `table` cannot take the place of `old`, or is elsewhere and would replace files that are there. */
MUST_USE bool command_check_replacement(Command *command, const Table *old, const Table *table, Error *err);
/* Aims a write, which has its mode, at the new `table`. `old` is the one that it replaces, or NULL. Where the two are
 * defined alike the write only overwrites `old`. */
MUST_USE bool command_write_new_table(Command *command, const Table *old, const Table *table, Write *write, Error *err);
