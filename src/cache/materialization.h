/* materialization.h: a cache's rows, and the files that they were computed from. Private to src/cache.
 *
 * A materialization is built by materialization_survey and then, if it differs from the one before,
 * materialization_compute. After that it never changes. */
#pragma once

#include "incremental/recompute.h"

typedef struct Materialization {
    Counted counted;
    TableVersions commits; /* of every table and path that it reads */
    uint64_t snapshots;    /* as in CachedPlan */
    FileVersions versions; /* of all of its files */
    uint64_t stamps;       /* their sum, with each as often as it was listed */
    bool is_behind;        /* it took rows from a cache that has not seen all of those */
    bool is_partial;       /* some of its rows have been evicted */
    bool has_read_clock;   /* see value/datetime/clock_readings.h */
    const Kept *kept;      /* NULL until it is computed */
} Materialization;

/* Lists the files that `plan` would read now. If they are those of `old`, which may be NULL, it has that one's rows.
 * The read snapshot's arena holds the one reference, and `*survey` unless that is NULL. */
MUST_USE Materialization *materialization_survey(ReadSnapshot *read_snapshot, const Plan *plan, uint64_t snapshots,
                                                 const Materialization *old, SurveyPurpose purpose,
                                                 const Survey **survey, Error *err);

static inline bool materialization_differs(const Materialization *materialization) { return !materialization->kept; }

/* Runs a recomputation that has been compared, and takes its result. */
MUST_USE bool materialization_compute(Materialization *materialization, Recomputation *recomputation, Error *err);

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
