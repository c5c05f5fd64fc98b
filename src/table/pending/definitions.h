/* definitions.h: changes of definitions and partitions inside a session's transaction. For table/ddl.c. */
#pragma once

#include "table/ddl.h"
#include "table/pending/pending.h"

typedef bool EditMaker(Arena *scratch, const CatalogEdit *edit, Error *err);

/* Each applies a copy of its change, which has been admitted, and logs it. */
MUST_USE bool pending_make_edit(PendingChanges *pending, const CatalogEdit *edit, EditMaker *make, Error *err);
MUST_USE bool pending_change_partitions(PendingChanges *pending, Catalog *catalog, const Table *table,
                                        PartitionChange change, Error *err);
