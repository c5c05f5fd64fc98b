/* past_files.h: the folders of a table as they were just before some commits. Private to table/hive.
 *
 * A path of that time is followed through the commits' moves to where it is now. A folder's entries are those that it
 * has now, without what has arrived and with what has left.
 *
 * Other programs record nothing. But they cannot add, remove or rewrite a file without changing its time or that of its
 * folder. So whatever is looked at must either be older than the first of the commits, or have exactly the times that
 * the commits left. Otherwise the call fails with VERSION_NOT_AVAILABLE. A time of modification can be set back, so a
 * file's time of change must also be one that the commits' own renames account for. */
#pragma once

#include "table/hive/history/change_record.h"

typedef struct PastFiles PastFiles;
typedef LIST_OF(const ChangeRecord *) ChangeRecords;

/* `records` are oldest first. `name` and `version` are for errors. Results live in the folder's arena. */
PastFiles *past_files_new(const TableFolder *folder, ChangeRecords records, Str name, int64_t version);

/* From now on a file's time of change, which chmod also sets, does not count. */
void past_files_trust_modification_times(PastFiles *files);

/* As path_status and folder_list. */
MUST_USE bool past_files_status(const PastFiles *files, Str path, FileStatus *status, Error *err);
MUST_USE bool past_files_list(const PastFiles *files, Str folder, FolderEntries *entries, Error *err);

/* These two check nothing. */

/* Where it is now. Absent if a commit has put it there. */
Str past_files_locate(const PastFiles *files, Str path);
/* Sorted and distinct: the names that have arrived in the folder or left it. */
StrList past_files_changed_names(const PastFiles *files, Str folder);
