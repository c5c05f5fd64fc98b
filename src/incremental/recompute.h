/* recompute.h: running a plan so that only what descends from changed files is computed.
 *
 *     recompute_compare(&recomputation, err);             divides the plan, and takes over what still holds
 *     plan = recompute_parts(&recomputation, err);        computes the rest of each part
 *     ... run `plan`, or keep its rows with recompute_rows ...
 *
 * Caches, reruns and materialized views all work this way. They differ in where the Kept lies between two runs. */
#pragma once

#include "incremental/kept/kept.h"

/* One part on its way from one run to the next. */
typedef struct PartUpdate {
    const Part *part;
    const KeptPart *old; /* NULL if nothing is taken over */
    Str reason;          /* for that */
    KeptPart *next;
    size_t wanted; /* these two count units */
    size_t dropped;
    bool is_given_up;
    KeyChoice keys;   /* by key: the wanted values, */
    StrList outdated; /* and those whose old rows go */
} PartUpdate;

/* The other caches of the engine. Both functions are optional. */
typedef struct CacheAccess {
    bool (*is_cached)(void *context, const Plan *plan);
    /* Puts caches in a plan that computes the wanted units of `update`, or with NULL all rows. By file, a cache must
     * give only the rows of the wanted files. */
    const Plan *(*use)(void *context, const Plan *plan, const PartUpdate *update, Error *err);
    void *context;
} CacheAccess;

typedef struct Notes Notes;

typedef struct Recomputation {
    ReadSnapshot *read_snapshot; /* its arena holds all results */
    const Plan *plan;
    const Survey *survey;
    bool lists_again; /* as the survey was only made to compare */
    bool keeps_rows;  /* the plan's own */
    bool only_rows_by_file;
    const Kept *old; /* may be NULL */
    Str why_no_old;
    const Notes *notes; /* in which some of its spans may be */
    CacheAccess caches;

    /* Results. */
    Kept *kept;
    Division division;
    PartUpdate *updates; /* one for each part */
} Recomputation;

MUST_USE bool recompute_compare(Recomputation *recomputation, Error *err);
/* Gives the resolved plan that merges the parts. One that turns out too large, or that fails on rows that the whole
 * plan might not need, is given up: its operator stays in that plan. */
MUST_USE const Plan *recompute_parts(Recomputation *recomputation, Error *err);
/* Completes `kept->rows`, from the result of recompute_parts. */
MUST_USE bool recompute_rows(Recomputation *recomputation, const Plan *merge, Error *err);

/* Why nothing is taken over from a run whose rows read the clock (value/datetime/clock_readings.h). */
#define RECOMPUTE_READ_CLOCK "the last run read a time with no date or a two-digit year, which depend on today's date"

/* After recompute_compare: what each part reuses, or one reason if there are none. They have no subject. */
ReuseList recompute_reuse(const Recomputation *recomputation);

/* At `locations`, a run reads only the files `paths`. Both are sorted. */
typedef struct FileChoice {
    StrList locations;
    StrList paths;
} FileChoice;

/* `survey` is as in ListingVisitor. It borrows `files`. */
ListingVisitor file_choice_visitor(const FileChoice *files, const Survey *survey);
