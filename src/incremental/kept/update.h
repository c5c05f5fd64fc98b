/* update.h: bringing one part up to date. Private to src/incremental. */
#pragma once

#include "incremental/recompute.h"

/* by_file.c and by_key.c. The first of each two takes over from `update->old`, which may be NULL, what still holds, and
 * says what is wanted. The second computes that. */
void by_file_compare(Recomputation *recomputation, PartUpdate *update);
MUST_USE bool by_file_compute(Recomputation *recomputation, PartUpdate *update, Error *err);
void by_key_compare(Recomputation *recomputation, PartUpdate *update);
MUST_USE bool by_key_compute(Recomputation *recomputation, PartUpdate *update, Error *err);
/* Whether `times` as many rows as these would cost a merged part more to keep than they are worth. */
bool by_key_is_too_large(const Recomputation *recomputation, const Part *part, StoredRows rows, size_t times);

/* spans.c */

/* Of each old span, whether it is broken up: because one of its groups `is_outdated`, or because it is small. The
 * blocks of those are added to `blocks`; where they cannot be read, their groups are outdated too. */
const bool *spans_open(Recomputation *recomputation, const KeptPart *old, bool *is_outdated, GroupedBlocks *blocks);
/* Gathers the groups that have no span into new ones. */
MUST_USE bool spans_close(Recomputation *recomputation, PartUpdate *update, Error *err);

/* recompute.c */

bool update_calls_python(const Plan *plan);

/* Runs a resolved plan. The list lives in the new Kept, but only the read snapshot holds its blocks. With `reduced`,
 * they are its states for each file. */
MUST_USE bool update_run(Recomputation *recomputation, const Plan *plan, FileChoice files, const Partials *reduced,
                         StoredRows *rows, Error *err);
/* Through CacheAccess.use, if there is one. */
MUST_USE const Plan *recompute_use_caches(const Recomputation *recomputation, const Plan *plan,
                                          const PartUpdate *update, Error *err);
