/* use.h: one use of the caches, by a statement's own plan or by that of a cache that is being filled. Private to
 * src/cache. */
#pragma once

#include "cache/entry.h"

typedef struct Use Use;
struct Use {
    const Caches *caches;
    ReadSnapshot *read_snapshot;
    bool fills;
    const CachedPlan *filled; /* with the next three, NULL in the statement's own plan */
    Materialization *materialization;
    const PartUpdate *update; /* also NULL where all rows are wanted */
    const Use *outer;
    PlanMemo memo;
    bool repeats; /* a cache that the statement has read gives the same rows again, whatever has been written since */
};

/* ---- use.c ---- */

/* A PlanRewrite, whose context is a Use. */
const Plan *use_caches(const Plan *plan, void *context, Error *err);
/* Whether a cache may stand for this very node. */
bool use_finds_cache(const Use *use, const Plan *plan);

/* ---- refill.c. `before` is the entry's state. ---- */

/* Brings the entry up to date. The result lasts as long as the read snapshot. */
MUST_USE const Materialization *refill_run(const Use *use, const CachedPlan *cached, const EntryState *before,
                                           Error *err);
/* Only logs what that would reuse. */
void refill_explain(const Use *use, const CachedPlan *cached, const EntryState *before);
