/* read_snapshot.h: one attempt at planning a statement, in which every table is seen as of one commit.
 *
 * Each listing and each use of a cache reports the version that it saw. Where two differ, another writer committed
 * in between: the attempt fails with `saw_two_commits` set, and the caller begins another. */
#pragma once

#include "exec/exec.h"
#include "incremental/reuse_log.h"
#include "optimize/optimize.h"
#include "table/snapshot.h"

/* The rows of one cache, as a statement was given them. */
typedef struct MaterializationRead {
    uint64_t entry;
    const struct Materialization *materialization;
} MaterializationRead;

typedef LIST_OF(MaterializationRead) MaterializationsRead;

typedef struct ReadSnapshot {
    Arena *arena; /* keeps the listed files and the cached rows readable */
    TableContext tables;
    Optimization optimization; /* all but its arena and its way of listing */
    Execution execution;
    Str statement;       /* its text, for the log */
    bool is_incremental; /* spark.firesteel.incremental */
    ReuseLog *reuse_log; /* may be NULL */
    /* Puts the rows of each PLAN_RECURSION in its place, or unless it `runs`, the plans of its first levels. */
    const Plan *(*unroll)(void *command, const Plan *plan, bool runs, Error *err);
    void *command;
    MaterializationsRead *materializations_read; /* by the statement so far, the newest last */
    Arena *statement_arena;                      /* keeps those */

    int attempt; /* from 1, where there can be several */
    TableVersions seen;
    bool saw_two_commits;
} ReadSnapshot;

MUST_USE bool read_snapshot_note_version(ReadSnapshot *read_snapshot, TableVersion commit, Error *err);

/* Once all tables are listed: fails in the same way if a transaction over two of them may have come between their
 * listings. `start` is when the statement began, in microseconds since the epoch. */
MUST_USE bool read_snapshot_check_transactions(ReadSnapshot *read_snapshot, int64_t start, Error *err);

typedef struct Survey Survey;

/* Is shown each listing before the optimizer is, and may take files out of it. A NULL `visit` does nothing. */
typedef struct ListingVisitor {
    bool (*visit)(void *context, const Source *source, PartitionChooser chooser, Listing *listing, Error *err);
    void *context;
    const Survey *survey; /* optional: its listings are given again, and no new ones made */
    bool only_surveys;    /* no file will be read, so it is no error if some have gone */
    bool only_explains;
    bool only_compares;   /* see PartitionChooser */
    bool lists_all_files; /* also those that a pinned source would leave out */
} ListingVisitor;

/* The plan and its listings live in `arena`. */
MUST_USE const Plan *read_snapshot_optimize(ReadSnapshot *read_snapshot, Arena *arena, const Plan *plan,
                                            ListingVisitor visitor, Error *err);
