/* journal.h: renames in a table's folder, and a change of its catalog, as one atomic step. Private to src/catalog.
 *
 *   1. Under the table's exclusive lock, the caller plans the renames. Nothing moves yet.
 *   2. The steps are synced to the intent file, each with the inode that it moves, and the generation is raised.
 *   3. The steps run, and their folders are synced.
 *   4. The commit point: the change of the catalog, if it has a witness (see edit.h); or else the removal of the
 * intent.
 *
 * Whoever next takes the lock and finds an intent asks the witness that it names. If that knows the id, the commit
 * stands. Otherwise the steps are undone, last first. An inode tells whether a step ran, so undoing can itself be
 * interrupted. */
#pragma once

#include "catalog/edit.h"
#include "catalog/table_folder.h"

typedef struct Journal Journal;

/* table_folder_lock, after which no dead writer's commit is half done. */
MUST_USE bool journal_lock(TableFolder *folder, bool exclusive, Error *err);

/* Takes the exclusive lock, and gives the generation that the commit will end. The journal lives in the folder's arena.
 */
MUST_USE Journal *journal_begin(TableFolder *folder, uint64_t *generation, Error *err);

/* Paths are real. In each, `from` exists; missing parents of `to` are made. */
MUST_USE bool journal_move(Journal *journal, Str from, Str to, Error *err);
/* Moves aside what is at `to`, if anything. */
MUST_USE bool journal_replace(Journal *journal, Str from, Str to, Error *err);
/* Moves `path` aside, if it exists. It is deleted once no reader needs it. */
MUST_USE bool journal_retire(Journal *journal, Str path, Error *err);
MUST_USE bool journal_make_folder(Journal *journal, Str path, Error *err);
/* Moves aside all that the folder `path` holds. */
MUST_USE bool journal_empty(Journal *journal, Str path, Error *err);
/* Moves a folder that may be missing, or may have readers, who can then follow it. */
MUST_USE bool journal_move_followed(Journal *journal, Str from, Str to, Error *err);

/* Runs the steps, with `edit` unless it is NULL, and releases the lock. On failure all is as it was, or will be for
 * whoever looks next, unless it was edit_finish that failed. */
MUST_USE bool journal_commit(Journal *journal, const CatalogEdit *edit, Error *err);

/* Makes the entries of folders durable. */
MUST_USE bool folders_sync(StrList folders, Error *err);
