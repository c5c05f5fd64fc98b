/* edit.h: a change to one table's entries in a catalog, and its part in a commit of files. For table providers.
 *
 * The *authority* of a commit is whoever decides whether it stands: a catalog, or a commit record.
 *
 * A writer that holds the table's lock goes this way:
 *
 *   1. It keeps edits_authority in its intent, and puts the files in place.
 *   2. It calls edits_commit. With an authority, that is the commit point. With none, the writer's own commit point
 *      follows, and the call only does what is harmless if the files are put back: it lists new partitions.
 *   3. After the commit point it calls edit_finish.
 *
 * Whoever finds the intent of a dead writer asks edits_were_committed, or with no authority goes by the files alone. */
#pragma once

#include "catalog/catalog.h"

/* Any part may be left out. */
typedef struct CatalogEdit {
    Catalog *catalog;
    const Table *table;
    bool adds_table;     /* `table` is new, and has its location */
    bool replaces_table; /* with adds_table: in the place of any table of that name */
    bool removes_table;
    bool removes_database;    /* with removes_table: the other tables of its database are about to go too */
    const Table *replacement; /* the table's new definition */
    Str new_name;
    Str new_location;
    bool renames_partition; /* the one that is removed becomes the one that is put */
    bool is_write;          /* it comes with rows, whose commit succeeds even if the removed partitions stay listed */
    PartitionList removed;
    PartitionList put; /* after the removals */
    /* Only for a store that has transactions: the edit does nothing but make this database, and has no `table`. */
    const Database *new_database;
} CatalogEdit;

typedef LIST_OF(CatalogEdit) CatalogEdits;

typedef enum EditOutcome {
    EDIT_MADE,
    EDIT_NOT_MADE, /* the files must be put back */
    EDIT_IN_DOUBT, /* only the authority can tell, and it does not answer: the intent must stay */
} EditOutcome;

/* Text with no NUL that says whom to ask whether the commit stands. Empty if the catalog does not decide that. */
Str edits_authority(Arena *arena, CatalogEdits edits);
/* At least one edit, of one catalog. They are made in order. `id` is unique to this commit, and a catalog remembers the
 * last one under each of `keys`. Sets `err` unless the edits are made. */
MUST_USE EditOutcome edits_commit(Arena *scratch, CatalogEdits edits, StrList keys, Str id, Error *err);
/* Forgets removed partitions, if the store could not do so before. On failure they stay listed, with no files. */
MUST_USE bool edit_finish(Arena *scratch, const CatalogEdit *edit, Error *err);
/* Asks the store that edits_authority named. */
MUST_USE bool edits_were_committed(Arena *arena, Str authority, Str id, bool *stands, Error *err);

/* For an edit that may give the table a new location: adds what makes each partition stay where it is. */
MUST_USE bool edit_keep_partition_places(Arena *arena, CatalogEdit *edit, Error *err);
/* All of an edit that moves no file. */
MUST_USE bool edit_apply(Arena *scratch, const CatalogEdit *edit, Error *err);

/* Before the rows of a table change, in these partitions if it has any. Hive answers some queries from statistics. */
MUST_USE bool entry_forget_statistics(Catalog *catalog, Arena *scratch, const Table *table, PartitionList partitions,
                                      Error *err);
/* Fails with CONCURRENT_WRITE if `table` has been dropped, renamed or moved since it was read, if its files would be
 * written differently now, or if partitions that the statement relies on have changed. Every edit makes this check, and
 * one that replaces the definition fails if anything at all in that has changed. */
MUST_USE bool entry_check_layout(Catalog *catalog, Arena *arena, const Table *table, Error *err);
/* Whether files are written and read alike for both definitions. */
bool table_has_same_layout(Arena *scratch, const Table *a, const Table *b);
/* Fails unless a table of this name can be made. */
MUST_USE bool entry_check_free(Catalog *catalog, Arena *arena, Str database, Str name, Error *err);
