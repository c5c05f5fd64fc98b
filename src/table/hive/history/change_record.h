/* change_record.h: what one commit changed, from which the version before it follows. Private to table/hive.
 *
 * It is the file `changes` in the generation that the commit ended, beside the files that it moved aside. Its size is
 * in proportion to the commit. Paths in the table and its control folder are stored relative to those, so a warehouse
 * can be moved with its history. */
#pragma once

#include "catalog/catalog.h"
#include "table/hive/commit/table_folder.h"
#include "table/hive/history/moves.h"

/* The times at which a folder whose entries the commit changed had last been modified, in nanoseconds. If the next
 * commit, or a reader, finds another time than `after`, then another program has been there. */
typedef struct FolderTimes {
    Str path; /* before the commit */
    int64_t before;
    int64_t after;
} FolderTimes;

typedef LIST_OF(FolderTimes) FolderTimesList;

/* What the commit did to a table in the catalog. */
typedef struct EntryChange {
    Str name;     /* database.table; absent if the catalog did not change */
    bool creates; /* a new table took the name */
    /* These three are of the table before the commit. With `creates`, the definition is absent if there was none. */
    int64_t id;
    int64_t created;
    Str definition;
    StrList put;               /* sorted: the partitions that were added or changed */
    PartitionList old_entries; /* those that were removed or changed, as they were */
} EntryChange;

typedef struct ChangeRecord {
    int64_t start;       /* in nanoseconds, by the clock of the file system */
    int64_t end;         /* the same. It is not stored, but is the time of the record's own file */
    uint64_t root_inode; /* before the commit */
    uint64_t control_inode;
    Moves moves;
    FolderTimesList folders;
    EntryChange entry;
} ChangeRecord;

Str change_record_path(const TableFolder *folder, uint64_t generation);
/* Move.changed, for what is now at `path`. */
int64_t change_record_file_time(const TableFolder *folder, Str path);
MUST_USE bool change_record_write(const TableFolder *folder, uint64_t generation, const ChangeRecord *record,
                                  Error *err);
/* `*record` is NULL if it is missing or damaged. It lives in the folder's arena. */
MUST_USE bool change_record_read(const TableFolder *folder, uint64_t generation, const ChangeRecord **record,
                                 Error *err);
