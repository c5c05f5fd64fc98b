/* write.h: running a resolved plan into a table or a folder, through the commit protocol. */
#pragma once

#include "catalog/commit.h"
#include "session/names.h"

typedef struct Write {
    CommitRequest request; /* only its mode, its prefix and what it adds to them need be set */
    const Source *target;
    BucketSpec buckets;
    const Batch *only_partition; /* the values of the one partition that the statement names, or NULL */
    const Plan *rows;            /* the target's data columns, then its partition columns, in their types */
} Write;

/* Each sets the target. `table` need not be in the catalog yet if `request.creates_table`. */
MUST_USE bool write_to_table(Command *command, Write *write, const Table *table, Error *err);
MUST_USE bool write_to_path(Command *command, Write *write, const Source *path, Error *err);

/* What is run: the rows, arranged for their buckets. */
MUST_USE const Plan *write_plan(Command *command, const Write *write, Error *err);

/* Computes all of the writes before it commits the first, so each reads the old rows and a failed query changes
 * nothing. Each commit is atomic. */
MUST_USE bool write_run(Command *command, const Write *writes, size_t count, Error *err);

/* One line for EXPLAIN. */
Str write_describe(Arena *arena, const Write *write);
