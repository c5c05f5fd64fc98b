/* edit.h: a change to one table's entries in a catalog, and its part in a commit of files. Private to src/catalog.
 *
 * A writer that holds the table's lock goes this way:
 *
 *   1. It keeps edit_witness in its intent, and puts the files in place.
 *   2. It calls edit_commit. With a witness, that is the commit point. With none, the writer's own commit point
 *      follows, and the call only does what is harmless if the files are put back: it lists new partitions.
 *   3. After the commit point it calls edit_finish.
 *
 * Whoever finds the intent of a dead writer asks witness_has_commit, or with no witness goes by the files alone. */
#pragma once

#include "catalog/catalog.h"

/* Any part may be left out. */
typedef struct CatalogEdit {
    Catalog *catalog;
    const Table *table;
    bool adds_table;     /* `table` is new, and has its location */
    bool replaces_table; /* with adds_table: in the place of any table of that name */
    bool removes_table;
    const Table *replacement; /* the table's new definition */
    Str new_name;
    Str new_location;
    bool renames_partition; /* the one that is removed becomes the one that is put */
    bool is_write;          /* it comes with rows, whose commit succeeds even if the removed partitions stay listed */
    PartitionList removed;
    PartitionList put; /* after the removals */
} CatalogEdit;

typedef enum EditOutcome {
    EDIT_MADE,
    EDIT_NOT_MADE, /* the files must be put back */
    EDIT_IN_DOUBT, /* only the witness can tell, and it does not answer: the intent must stay */
} EditOutcome;

/* Text with no NUL that says whom to ask whether the commit stands. Empty if the catalog does not decide that. */
Str edit_witness(Arena *arena, const CatalogEdit *edit);
/* `id` is unique to this commit to the folder `root`. Sets `err` unless the edit is made. */
MUST_USE EditOutcome edit_commit(Arena *scratch, const CatalogEdit *edit, Str root, Str id, Error *err);
/* Forgets removed partitions, if the store could not do so before. On failure they stay listed, with no files. */
MUST_USE bool edit_finish(Arena *scratch, const CatalogEdit *edit, Error *err);
MUST_USE bool witness_has_commit(Arena *arena, Str witness, Str id, bool *stands, Error *err);

/* All of an edit that moves no file. */
MUST_USE bool edit_apply(Arena *scratch, const CatalogEdit *edit, Error *err);

/* Before the rows of a table change, in these partitions if it has any. Hive answers some queries from statistics. */
MUST_USE bool entry_forget_statistics(Catalog *catalog, Arena *scratch, const Table *table, PartitionList partitions,
                                      Error *err);
/* Fails if `table` has been dropped, renamed or moved since it was read. */
MUST_USE bool entry_check_current(Catalog *catalog, Arena *arena, const Table *table, Error *err);
/* Fails unless a table of this name can be made. */
MUST_USE bool entry_check_free(Catalog *catalog, Arena *arena, Str database, Str name, Error *err);
