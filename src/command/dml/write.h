/* write.h: running a resolved plan into a table or a path, in a transaction. */
#pragma once

#include "session/names.h"
#include "table/transaction.h"

typedef struct Write {
    CommitRequest request;       /* write_to_table or write_to_path sets its target and its table */
    const Batch *only_partition; /* the values of the one partition that the statement names, or NULL */
    const Plan *rows;            /* the target's data columns, then its partition columns, in their types */

    bool yields;       /* it does nothing, and succeeds, if its path has been taken by the time that it commits */
    bool only_deletes; /* it is a DELETE, which writes no rows but the table's own */
    bool is_repeated;  /* although it creates its table, later overwrites of that will repeat it */
    bool is_full;      /* it reuses nothing of an earlier run */
} Write;

/* Each sets the target. `table` need not be in the catalog yet if `request.creates_table`. */
MUST_USE bool write_to_table(Command *command, Write *write, const Table *table, Error *err);
void write_to_path(Command *command, Write *write, const Source *path);

/* For options that were given to a writer, where the table is written with its own. */
MUST_USE bool write_check_unused_options(const Command *command, const Write *write, Options options, Error *err);

/* What is run: the rows, arranged for their buckets. */
MUST_USE const Plan *write_plan(Command *command, const Write *write, Error *err);

/* Computes all of the writes, each from the old rows, and commits them in one transaction. */
MUST_USE bool write_run(Command *command, const Write *writes, size_t count, Error *err);

/* One line for EXPLAIN. */
Str write_describe(Arena *arena, const Write *write);
