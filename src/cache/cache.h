/* cache.h: cached plans, shared by the sessions of an engine. Every call is safe from any thread.
 *
 * A cache is a resolved plan and, once it is filled, its rows. A query finds it by any part that gives the same result,
 * or by naming the cached view. It knows what it reads:
 *
 *   - Locations. Its rows remember the generation of each, and every use compares them, so a commit by any process
 *     empties it. What changes files without a commit is reported with cache_refresh.
 *   - Tables and views, whose dropping or redefinition removes it (cache_remove_readers).
 *
 * A cache's plan names tables, never other caches, so both reach every cache that is built on another. A statement
 * keeps the rows that it was given until it ends, whatever happens to the cache meanwhile. */
#pragma once

#include "exec/exec.h"

typedef struct Cache Cache;

/* The set of caches is freed with `arena`. */
Cache *cache_new(Arena *arena);

/* Adds an empty cache of a copy of `plan`, unless the plan has one. `name` is for EXPLAIN. */
MUST_USE bool cache_add(Cache *cache, Arena *scratch, Str name, const Plan *plan, Error *err);

/* Computes the rows of a resolved plan in which caches are already used. With no `fill`, as for EXPLAIN, an empty cache
 * stays empty and gives a leaf that has no rows. */
typedef struct CacheFiller {
    StoredRows *(*fill)(void *context, const Plan *plan, Error *err);
    void *context;
} CacheFiller;

/* Replaces each largest part of `plan` that is cached, in subqueries too, by a PLAN_STORED leaf. */
MUST_USE const Plan *cache_use(Cache *cache, Arena *arena, const Plan *plan, CacheFiller filler, Error *err);

/* Whether the whole of `plan` has a cache. */
bool cache_holds(Cache *cache, Arena *scratch, const Plan *plan);
/* Removes the cache of the whole of `plan`, if it has one, and no other. */
void cache_remove(Cache *cache, Arena *scratch, const Plan *plan);
/* Removes every cache that reads this table or view; with no `name`, anything in the database. */
void cache_remove_readers(Cache *cache, Str database, Str name);
/* The same for the temporary view whose PLAN_VIEW has this `shared_id`. */
void cache_remove_view_readers(Cache *cache, uint64_t view);
void cache_clear(Cache *cache);

/* Empties every cache that reads `location`, or a folder above or below it. */
void cache_refresh(Cache *cache, Str location);
