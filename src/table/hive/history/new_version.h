/* new_version.h: making a version of a commit on a disk. Private to table/hive.
 *
 * The journal notes each move as it plans it. Once the steps have run, and before the commit point, this module
 * writes the change record and a new version log. Undoing the commit removes that log, and gives the folders their
 * times back, so a commit that fails leaves the history as it was. Nothing here is synced. */
#pragma once

#include "table/hive/commit/protocol.h"
#include "table/hive/history/change_record.h"
#include "table/hive/history/version_log.h"
#include "table/hive/local/intent.h"

typedef struct NewVersion {
    const TableFolder *folder;
    ChangeRecord record;
    HistoryEntry entry;
    StrList other_folders; /* whose entries change, besides those that the moves name */
    size_t new_file_count;
    Retention retention;
    bool purges;
    bool is_new_table;        /* the numbers start again */
    bool is_version_anyway;   /* even if nothing moves */
    bool has_no_hiding_place; /* something is moved aside on another file system (local/annex.h) */

    /* From new_version_begin on. */
    uint64_t generation;
    VersionLog log; /* has no path if the commit makes no version */
    bool keeps_replaced;
} NewVersion;

/* For protocols_commit: notes what each protocol of a disk says of the commit, and the one of `edits` that is about its
 * table. */
MUST_USE bool new_versions_describe(Arena *scratch, CommitProtocols protocols, CatalogEdits edits, Error *err);

/* For a commit from `generation` to `next`. Adds the steps that undo it to `*steps`. */
MUST_USE bool new_version_begin(NewVersion *version, uint64_t generation, uint64_t next, Steps *steps, Error *err);
/* After the steps have run. */
MUST_USE bool new_version_finish(NewVersion *version, Error *err);
