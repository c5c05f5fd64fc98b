/* commit.h: the writes of a transaction to one table or path, merged into one change.
 *
 * Tasks write and sync files in Commit.staging/<partition path>/. They make those folders themselves, and give files
 * names that no other write uses. They sync files, never folders. A commit takes the files that were added to it, and
 * no others. Firesteel's readers see all of a transaction or none of it, catalog included, after a failure or a crash
 * too. */
#pragma once

#include "table/hive/commit/protocol.h"
#include "table/transaction.h"

typedef struct StagedFile {
    Str partition; /* empty if there are no partition columns */
    Str name;
    uint64_t rows; /* these two as in WriteMessage */
    uint64_t checksum;
} StagedFile;
typedef LIST_OF(StagedFile) StagedFiles;

/* What one write adds. */
typedef struct StagedWrite {
    StagedFiles files;
    PartitionList unlike; /* sorted: the partitions whose new files have their own storage, not the table's */
    StrList kept;         /* as in TableWrite */
    bool marks_success;   /* leaves the empty file _SUCCESS, as Spark's own sources do */
} StagedWrite;

/* A partition that exists afterwards, with its new files. */
typedef struct StagedPartition {
    Str name;
    StrList files;                   /* names */
    bool is_replaced;                /* its old files go */
    const PartitionStorage *storage; /* of the new files */
    bool is_mixed;                   /* two writes made them with different storages */
} StagedPartition;

typedef LIST_OF(StagedPartition) StagedPartitions;

typedef struct Commit {
    Arena *arena;
    Catalog *catalog;
    CommitProtocol *protocol;
    Str location;       /* real */
    const Table *table; /* NULL for a bare path */
    size_t depth;       /* of partition folders */
    CommitMode first_mode;
    bool creates_table;
    bool marks_success;
    bool replaces_namesakes; /* a new file takes the place of an old one of its name, and does not get another name */
    Str staging;             /* a hidden folder, which stands for the target's. Ends in a NUL */

    StagedPartitions partitions; /* sorted by name */
    StrList cleared;             /* prefixes under which all else goes. None is a whole partition, or under another */
    StrList kept;                /* sorted: the partitions whose old files stay even there */
    RewrittenFiles rewritten;
    /* One that sealing did not find. It is reported under the lock, whose loss would be the better explanation. */
    Str missing_file;
} Commit;

/* Writes to the same target share a Commit. Fails if the target is inside another of the transaction's, or around one.
 */
MUST_USE Commit *commit_join(Transaction *transaction, const TableWrite *write, Error *err);
/* Writes take effect in the order in which they are added. Borrows the files' names. */
void commit_add(Commit *commit, const CommitRequest *request, StagedWrite write);

MUST_USE Commit *commit_begin(Catalog *catalog, CommitProtocol *protocol, Str location, const CommitRequest *request,
                              Error *err);
bool commit_replaces_rows(const Commit *commit);

/* Leaves in the staging folder exactly what was added, durably. */
MUST_USE bool commit_seal(Commit *commit, Error *err);
/* Under the protocol's lock: checks the target, gives the protocol its steps, and adds the edit if the catalog changes.
 */
MUST_USE bool commit_plan(Commit *commit, CatalogEdits *edits, Error *err);

#define SUCCESS_MARK "_SUCCESS"

/* `folder` itself for an empty name. */
Str commit_path(const Commit *commit, Str folder, Str name);
/* Fails unless the table's name is free and its folder unused. */
MUST_USE bool commit_check_creatable(const Commit *commit, Error *err);
