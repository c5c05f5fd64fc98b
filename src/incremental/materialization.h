/* materialization.h: a cache's rows, and the files that they were computed from.
 *
 * Some of a plan's locations may be *streamed*: the plan's rows are then the union of what each of their files gives by
 * itself. Those files are known one by one, and all others only by a hash. Each streamed file and each block belongs to
 * a group. A group is one file where the blocks could be traced to files, and else all that were computed together.
 *
 *     files    dt=1/a  dt=2/a  dt=3/a  dt=3/b        dt=2 is overwritten:    dt=1/a  dt=2/c  dt=3/a  dt=3/b
 *     group       0       1       2       3                                     0    wanted     1       2
 *     blocks    [ ][ ]   [ ]             [ ]                                  [ ][ ]                   [ ]
 *
 * A materialization is built by materialization_survey and then, if it needs rows, materialization_add_rows. After that
 * it never changes. */
#pragma once

#include "base/memory/counted.h"
#include "incremental/survey.h"

typedef struct GroupedBlock {
    const StoredBlock *stored;
    uint32_t group;
} GroupedBlock;

/* The group of a file whose rows are yet to be computed. */
#define GROUP_WANTED UINT32_MAX

typedef struct StreamedFile {
    Str path;
    uint64_t version;
    uint32_t group;
    uint64_t partition; /* as in SurveyedFile */
} StreamedFile;

typedef struct Materialization {
    Counted counted;
    TableVersions commits; /* of every table and path that it reads */
    uint64_t snapshots;    /* as in CachedPlan */
    StrList streamed;
    LIST_OF(StreamedFile) files; /* sorted by path */
    uint64_t other_files;
    FileVersions versions; /* of all of its files */
    bool is_behind;        /* it took rows from a cache that has not seen all of those */
    uint32_t group_count;
    LIST_OF(GroupedBlock) blocks;

    /* How it differs from the one before it. */
    bool is_whole; /* nothing was taken over */
    size_t wanted_files;
    bool has_repeats; /* some file was listed under two tables or partitions */
    size_t dropped_files;
} Materialization;

/* Lists the files that `plan` would read now, and takes over from `old`, which may be NULL, the blocks that they leave
 * as they are. The read snapshot's arena holds the one reference. */
MUST_USE Materialization *materialization_survey(ReadSnapshot *read_snapshot, const Plan *plan, uint64_t snapshots,
                                                 const Materialization *old, SurveyPurpose purpose, Error *err);

static inline bool materialization_needs_rows(const Materialization *materialization) {
    return materialization->is_whole || materialization->wanted_files;
}
static inline bool materialization_differs(const Materialization *materialization) {
    return materialization_needs_rows(materialization) || materialization->dropped_files;
}

bool materialization_streams(const Materialization *materialization, Str location);
/* NULL if the file is not streamed. */
const StreamedFile *materialization_find_file(const Materialization *materialization, Str path);

/* Runs `plan` over the wanted files. Where it reads another cache, it must read only the blocks of those files. */
MUST_USE bool materialization_add_rows(Materialization *materialization, ReadSnapshot *read_snapshot, const Plan *plan,
                                       Error *err);

/* A materialization, with one reference, that has forgotten the groups of which some block is on disk or lost, and so
 * must be surveyed before it is used. NULL if it would have nothing left. */
Materialization *materialization_without_spilled(Arena *scratch, const Materialization *old);

/* Whether none of its inputs has had a commit since. If so, the read snapshot has seen these versions. */
MUST_USE bool materialization_is_current(const Materialization *materialization, ReadSnapshot *read_snapshot,
                                         bool *current, Error *err);
/* Whether it was computed from every file that `plan` would read now and the read snapshot's statement will replace.
 * The listing also puts the files in the statement's read set. */
MUST_USE bool materialization_has_seen_replaced_files(const Materialization *materialization,
                                                      ReadSnapshot *read_snapshot, const Plan *plan, bool *has_seen,
                                                      Error *err);
