/* commit.h: the one way in which rows reach a table or a path.
 *
 *     Commit *commit = commit_begin(arena, &request, err);
 *     ... tasks write and sync files in commit_staging(commit)/<partition_path_format of all partition columns>/ ...
 *     commit_finish(commit, err);
 *
 * Tasks make the partition folders themselves (folder_create), and give files names that no other write uses.
 * They sync files, never folders. Until commit_finish nothing is locked and readers see
 * the old rows, so a write may read its own target. Freeing `arena` aborts a commit that has not finished.
 *
 * Firesteel's readers see all of a commit or none of it, catalog included, after a failure or a crash too.
 * docs/warehouse.md and docs/s3.md have the protocols. */
#pragma once

#include "catalog/catalog.h"

typedef struct Commit Commit;

typedef enum CommitMode {
    COMMIT_APPEND,
    /* Replaces everything under `static_prefix`; with no prefix, the whole table. */
    COMMIT_OVERWRITE,
    /* Replaces only the partitions that were written. With no dynamic partition column, it is COMMIT_OVERWRITE. */
    COMMIT_OVERWRITE_WRITTEN,
    /* As COMMIT_OVERWRITE, but fails if the folder holds files: LOCATION_ALREADY_EXISTS, or PATH_ALREADY_EXISTS. */
    COMMIT_CREATE,
    /* Replaces the partitions `rewritten`, which stay even if they get no rows, and appends to any other. */
    COMMIT_REWRITE,
} CommitMode;

typedef struct CommitRequest {
    CommitMode mode;
    /* The leading partition values that the statement fixes, as a partition path: `dt=2026-01-01`. May be empty. If it
     * names a whole partition, that partition exists afterwards even if no row was written. */
    Str static_prefix;
    PartitionList rewritten; /* sorted. One with an empty name is a whole unpartitioned table */

    /* For a table. Written partitions are added to the catalog, and removed ones dropped from it. */
    Catalog *catalog;
    const Table *table;
    /* `table` is not in the catalog yet, and enters it with its rows (CREATE TABLE AS). With COMMIT_OVERWRITE it takes
     * the place of a table of the same name. */
    bool creates_table;

    /* For a bare path, where `table` is NULL. */
    Str location;
    size_t partition_column_count;

    bool marks_success; /* leaves the empty file _SUCCESS, as Spark's own sources do */
    /* If not NULL, the commit fails with CONCURRENT_WRITE unless the folder is still of this generation. */
    const uint64_t *expected_generation;
} CommitRequest;

/* Borrows what `request` points to. Also removes what dead writers left behind. */
MUST_USE Commit *commit_begin(Arena *arena, const CommitRequest *request, Error *err);

/* An empty hidden folder on the target's file system, which stands for the table's folder. Ends in a NUL. */
Str commit_staging(const Commit *commit);

/* On failure the table is as it was. Either way the commit is over. */
MUST_USE bool commit_finish(Commit *commit, Error *err);
