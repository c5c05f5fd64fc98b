/* removal.h: making sure that a folder which is about to be deleted or moved holds only what the statement is about.
 * Private to table/hive. Where the catalog is not strict, nothing is checked. */
#pragma once

#include "table/hive/commit/protocol.h"

typedef enum RemovalKind {
    REMOVAL_OF_ROWS,     /* an overwrite, a truncation, or the dropping of a partition */
    REMOVAL_OF_TABLE,    /* it is dropped or renamed, so not even another table in the very same folder may stay */
    REMOVAL_OF_DATABASE, /* the same, but the other tables of its database go too */
} RemovalKind;

typedef struct Removal {
    RemovalKind kind;
    Catalog *catalog;
    const Table *table; /* NULL for a bare path */
    Str partition;      /* the name or prefix of the partitions that go; empty for all */
    Str folder;         /* real */
} Removal;

/* Fails if the folder holds another table of the catalog, another partition, a warehouse, or a table of another format
 * (foreign_tables.h). */
MUST_USE bool removal_check(Arena *scratch, FileView *view, const Removal *removal, Error *err);
