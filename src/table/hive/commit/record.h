/* record.h: the one file that decides a transaction over several tables. Private to table/hive.
 *
 * Where the SQLite catalog changes, its transaction is the commit point of them all. Otherwise this record is: the
 * commit stands from the moment that it is whole. It is in the control folder of one of the tables, and every table's
 * intent or state names it as the authority (see edit.h). */
#pragma once

#include "catalog/edit.h"

/* The authority of the commit `id`, whose record will be in the folder `control`. */
Str commit_record_authority(Arena *arena, Str control, Str id);
bool commit_record_is_authority(Str authority);

/* `controls` are the control folders of all the tables. Sets `err` unless it is made. */
MUST_USE EditOutcome commit_record_write(Arena *scratch, Str authority, StrList controls, Error *err);

/* Once no table names it. */
void commit_record_remove(Arena *scratch, Str authority);
/* Whether `path` is a record on a disk that no table can name any more. Its own table's lock must be held. */
bool commit_record_is_spent(Arena *scratch, Str path);

/* Whether the commit `id` stands, whether its authority is a record or a catalog. `is_final` says that the caller will
 * undo a commit that does not stand, and not just look past it. */
MUST_USE bool authority_has_commit(Arena *arena, Str authority, Str id, bool is_final, bool *stands, Error *err);
