/* journal.h: planning the renames of a commit to a table's folder, and taking them through it. Private to table/hive.
 *
 *   1. Under the table's exclusive lock, the caller plans the steps. Nothing moves yet.
 *   2. journal_prepare syncs them to the intent (intent.h), raises the generation, runs them, and records the new
 *      version (history/new_version.h).
 *   3. The commit point: where the authority learns of the commit, or with no authority journal_conclude. */
#pragma once

#include "table/hive/commit/table_folder.h"

typedef struct Journal Journal;
typedef struct NewVersion NewVersion;

/* table_folder_lock, after which no dead writer's commit is half done. */
MUST_USE bool journal_lock(TableFolder *folder, bool exclusive, Error *err);

/* Takes the exclusive lock, and gives the generation that the commit will end. The journal lives in the folder's arena.
 */
MUST_USE Journal *journal_begin(TableFolder *folder, uint64_t *generation, Error *err);

/* Paths are real. In each, `from` exists and is on the mount of `to`; missing parents of `to` are made. */
MUST_USE bool journal_move(Journal *journal, Str from, Str to, Error *err);
/* Whether journal_replace can put the folder `from` at `to`. */
bool journal_can_replace(Journal *journal, Str from, Str to);
/* Moves aside what is at `to`, if anything. `files` are the paths of all that `from` holds. */
MUST_USE bool journal_replace(Journal *journal, Str from, StrList files, Str to, Error *err);
/* The same where there is nothing at `to`. */
MUST_USE bool journal_add_folder(Journal *journal, Str from, StrList files, Str to, Error *err);
/* Moves `path` aside, if it exists. It is deleted once no reader needs it. */
MUST_USE bool journal_retire(Journal *journal, Str path, Error *err);
MUST_USE bool journal_make_folder(Journal *journal, Str path, Error *err);
/* Moves aside all that the folder `path` holds. */
MUST_USE bool journal_empty(Journal *journal, Str path, Error *err);
/* Moves a folder that may be missing, or may have readers, who can then follow it. */
MUST_USE bool journal_move_followed(Journal *journal, Str from, Str to, Error *err);

/* Moves aside a folder that the steps so far leave empty. journal_prepare fails with CONCURRENT_WRITE if it is not. */
MUST_USE bool journal_retire_emptied(Journal *journal, Str path, Error *err);

/* For a restore. The first is journal_retire for what will be brought back elsewhere. The second moves what is now at
 * `original`, and will by then be at `from`, to `to`, whose parent will exist. Readers can follow it. */
MUST_USE bool journal_set_aside(Journal *journal, Str path, Error *err);
MUST_USE bool journal_bring_back(Journal *journal, Str original, Str from, Str to, Error *err);

/* Gives a file of an earlier generation another name in its folder. */
MUST_USE bool journal_rename_kept(Journal *journal, Str from, Str to, Error *err);

/* It has the moves so far. */
NewVersion *journal_version(Journal *journal);

/* `folder`, or if the steps so far take that away, the nearest above it that stays. */
Str journal_lasting_folder(const Journal *journal, Str folder);

bool journal_is_empty(const Journal *journal);
/* Makes journal_prepare fail with CONCURRENT_WRITE if what it moves aside has changed since this call. */
MUST_USE bool journal_watch(Journal *journal, Error *err);

MUST_USE bool journal_prepare(Journal *journal, Str id, Str authority, Error *err);
/* After a journal_prepare, whether or not it succeeded. What it cannot undo, whoever looks next will. */
void journal_undo(Journal *journal);
/* Removes the intent, and says whether that is known to be durable. */
MUST_USE bool journal_conclude(Journal *journal, bool *is_durable, Error *err);
