/* optimize.h: from a resolved plan to one that is ready to run.
 *
 * The result gives the same columns, and holds none of the kinds that plan.h marks as earlier. Every scan has its
 * listing, every join its keys with the build side on the right, and every node its estimate. The only subqueries
 * left are scalar and uncorrelated, with optimized plans; the executor runs them first. */
#pragma once

#include "base/os/thread.h"
#include "plan/plan.h"

typedef struct Optimization {
    Arena *arena;
    Semantics semantics; /* for the calls that rewrites add */
    ThreadPool *pool;
    const Cancel *cancel;
    const Warnings *warnings;
    IndexUse join_index;
    bool only_required; /* leaves out every rewrite that only makes the plan faster */
    bool only_lists;    /* the plan will not be run: the caller wants to know which files it reads */

    /* Lists the chosen partitions' files into `arena`, and keeps them readable until the statement ends. Two listings
     * of one source in a statement see the same commit. */
    Listing *(*list_files)(void *context, const Source *source, PartitionChooser chooser, Error *err);
    void *context;
} Optimization;

MUST_USE const Plan *optimize_plan(const Optimization *optimization, const Plan *plan, Error *err);
