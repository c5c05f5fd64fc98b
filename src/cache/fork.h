/* fork.h: the caches as one session's transaction has them.
 *
 * A fork starts with the engine's caches and shares their rows. Whatever the transaction then fills, invalidates or
 * removes, it does in the fork, so no uncommitted row reaches a cache that another session reads. */
#pragma once

#include "cache/cache.h"

typedef struct CacheFork CacheFork;

/* It lives in `arena`. */
MUST_USE CacheFork *cache_fork(Cache *shared, Arena *arena, Error *err);
Cache *cache_fork_own(const CacheFork *fork);

/* After COMMIT: what became of the caches in the fork becomes of the shared ones. */
void cache_fork_merge(CacheFork *fork);
/* After ROLLBACK. The caches that the transaction added join the shared ones, empty if they read one of `roots`, which
 * it changed. But a plain one goes if it reads a table or view whose definition is rolled back: one of the sorted
 * `defined`, each `database.name`. Those of the temporary views and checkpoints that it removed go, since those are not
 * rolled back. */
void cache_fork_discard(CacheFork *fork, StrList roots, StrList defined);
