/* cache.h: cached plans, shared by the sessions of an engine. Every call is safe from any thread.
 *
 * A cache is a resolved plan and, once it is filled, its rows. A query finds it by naming the cached DataFrame, view or
 * table (plan/identity.h), and then lists no files. It also finds it by any part that has an equal plan, if that part
 * would read the same files. A cache's plan names tables, never other caches, so what it depends on does not change
 * when those come and go:
 *
 *   - Files. Its rows remember the files that were listed for them and the version of each table. Every use
 *     compares the versions; where one has moved, the files are listed again, and only rows that descend from
 *     changed files are computed again. What changes files without a commit is reported with cache_check.
 *   - Tables and views, whose dropping or redefinition removes it.
 *
 * A snapshot is a cache that never changes once it is filled. It is found only by name, and what is built on it depends
 * on it and not on its files.
 *
 * A statement keeps the rows that it was given until it ends, whatever happens to the cache meanwhile. */
#pragma once

#include "cache/storage_level.h"
#include "incremental/read_snapshot.h"

typedef struct Cache Cache;

typedef enum CacheKind {
    CACHE_PLAIN,
    CACHE_SNAPSHOT,      /* of a PLAN_VIEW, which it knows by its `shared_id`, or of a whole table */
    CACHE_CHECKPOINT,    /* a snapshot that only cache_remove removes */
    CACHE_AUTO_SNAPSHOT, /* was plain until it fed a write to its own input. It cannot be requested */
} CacheKind;

typedef struct CacheRequest {
    Str name; /* for people */
    CacheKind kind;
    StorageLevel level;
    bool always_follows; /* it never becomes a CACHE_AUTO_SNAPSHOT */
} CacheRequest;

/* The set of caches is freed with `arena`. */
Cache *cache_new(Arena *arena);

/* ---- Adding, using and removing. ---- */

/* Adds an empty cache of a copy of `plan`, unless the plan has one. */
MUST_USE bool cache_add(Cache *cache, ReadSnapshot *read_snapshot, const Plan *plan, CacheRequest request, Error *err);
/* Whether the whole of `plan` has a cache. `level` may be NULL. */
bool cache_holds(Cache *cache, Arena *scratch, const Plan *plan, StorageLevel *level);
/* Whether `plan` is the very DataFrame, view or table of a cache. */
bool cache_is_of(Cache *cache, Arena *scratch, const Plan *plan);
/* `plan` with a leaf that has no rows in the place of each snapshot. */
const Plan *cache_hide_snapshots(Cache *cache, Arena *arena, const Plan *plan);
/* The rows' plan, with new ids, if the view with this identity has a snapshot; its text may no longer resolve. */
const Plan *cache_find_snapshot(Cache *cache, Arena *arena, uint64_t view);
/* The source that a path in the text of a cached view stood for, so that it is not listed again. NULL if there is none,
 * or if a write or a refresh may have changed its columns. */
const Source *cache_find_path(Cache *cache, Arena *arena, uint64_t view, const Format *format, Str location);

/* Replaces each largest part of `plan` that is cached, in subqueries too, by a PLAN_STORED leaf. Without `fills`, as
 * for EXPLAIN, nothing is computed, and a cache that is not up to date gives a leaf that has no rows. */
MUST_USE const Plan *cache_use(Cache *cache, ReadSnapshot *read_snapshot, const Plan *plan, bool fills, Error *err);

typedef enum CacheReliance {
    RELIES_ON_NO_CACHE,
    RELIES_ON_EMPTY_CACHES, /* each would first be filled from its files */
    RELIES_ON_CURRENT_ROWS, /* its caches give what its files would */
    RELIES_ON_OLD_ROWS, /* one is a snapshot, was made under other settings, or has not seen another program's change */
} CacheReliance;

/* Of a resolved plan. Nothing is computed, and unless the plan `runs`, nothing changes. */
CacheReliance cache_reliance(Cache *cache, ReadSnapshot *read_snapshot, const Plan *plan, bool runs);

/* Removes the cache of the whole of `plan`, if it has one, and no other. */
void cache_remove(Cache *cache, ReadSnapshot *read_snapshot, const Plan *plan, bool spares_auto_snapshot);
/* Removes every cache that reads this table or view; with no `name`, anything in the database. A snapshot goes only
 * with the object that it is of, except that a view's automatic snapshot also goes with a view that it reads. */
void cache_remove_readers(Cache *cache, ReadSnapshot *read_snapshot, DatabaseName database, Str name);

typedef enum ViewRemoval {
    REMOVE_OWN_CACHE,
    REMOVE_READERS,
    REMOVE_SNAPSHOT_READERS, /* only the views that have become snapshots, since the view was given an equal plan */
} ViewRemoval;

/* The same for the temporary view whose PLAN_VIEW has this `shared_id`. */
void cache_remove_view(Cache *cache, ReadSnapshot *read_snapshot, uint64_t view, ViewRemoval removal);
void cache_clear(Cache *cache, ReadSnapshot *read_snapshot);

/* After a statement: logs what it pushed out of memory, and evicts that where the level has no disk. */
void cache_review_memory(Cache *cache, const ReadSnapshot *read_snapshot);

/* ---- Following changes. A location also stands for the folders above and below it. ---- */

MUST_USE bool cache_fill_snapshots(Cache *cache, ReadSnapshot *read_snapshot, Str location, Error *err);

typedef enum ChangeKind {
    CHANGE_WRITE,
    CHANGE_REFRESH,
    CHANGE_REFRESH_PATH, /* see Source.ignores_path_refresh */
} ChangeKind;

/* Has each cache that reads `location` list its files again, and marks it stale if they changed. */
void cache_check(Cache *cache, ReadSnapshot *read_snapshot, Str location, ChangeKind change);
/* The caches of the table that `source` names read it from now on. They are removed if its columns changed. */
void cache_redefine_table(Cache *cache, ReadSnapshot *read_snapshot, const Source *source, uint64_t identity);

/* ---- A cache that feeds a write to its own input. ---- */

typedef struct CacheWrite {
    const Plan *rows; /* resolved. NULL where a change of files is only explained */
    Str location;
    const Batch *partition; /* the values of the only partition that is written, or NULL */
    bool only_deletes;      /* the rows of the caches decide what goes, and are not written */
    bool is_through_view;   /* it inserts into a view of the path, which then counts as a table */
    bool makes_snapshots;   /* else every cache follows the write, as in Spark */
    const void *session;
} CacheWrite;

typedef struct PendingSnapshots PendingSnapshots;

/* Whether `plan` is a table, or stands for the written path as a table would. */
bool cache_write_takes_as_table(const CacheWrite *write, const Plan *plan);

/* Fails if it would write an automatic snapshot to the same input as before. */
MUST_USE bool cache_check_write(Cache *cache, ReadSnapshot *read_snapshot, const CacheWrite *write, Error *err);
/* Just before the commit: fills the caches that may become snapshots, whose rows the read snapshot's arena then keeps.
 * Fails if an automatic snapshot would replace files that it has not read. */
MUST_USE PendingSnapshots *cache_prepare_snapshots(Cache *cache, ReadSnapshot *read_snapshot, const CacheWrite *write,
                                                   Error *err);
/* After the commit, and before cache_check. Says whether it made any. */
bool cache_make_snapshots(Cache *cache, ReadSnapshot *read_snapshot, PendingSnapshots *pending);

/* Makes the automatic snapshot of the whole of `plan`, if it has one, a plain cache again, with those built on it. */
void cache_end_snapshot(Cache *cache, ReadSnapshot *read_snapshot, const Plan *plan);
/* Removes the automatic snapshots that no other session can name. */
void cache_end_session(Cache *cache, const void *session);

/* ---- Explaining. Results live in the read snapshot's arena. ---- */

typedef struct AffectedCache {
    Str name;
    Str chain;
    bool becomes_snapshot; /* instead of stale */
} AffectedCache;

typedef LIST_OF(AffectedCache) AffectedCaches;

/* Each cache whose files the write can change. */
MUST_USE bool cache_list_affected(Cache *cache, ReadSnapshot *read_snapshot, const CacheWrite *write,
                                  AffectedCaches *affected, Error *err);

typedef struct CacheSummary {
    CacheRequest request;
    const char *state; /* empty, filled or stale */
    uint64_t rows;
    uint64_t memory_size;
    uint64_t disk_size;
    uint64_t hits;
    StrList inputs;     /* tables, paths and snapshots */
    StrList dependents; /* caches */
} CacheSummary;

typedef LIST_OF(CacheSummary) CacheSummaries;

CacheSummaries cache_summarize(Cache *cache, ReadSnapshot *read_snapshot);
bool cache_has_name(Cache *cache, Str name);

enum { CACHE_EVENT_TEXT_SIZE = 200, CACHE_EVENTS_KEPT = 1000 };

typedef struct CacheEvent {
    uint64_t number;
    const char *kind;    /* fill, hit, keep, invalidation, refill, snapshot, spill, eviction or removal */
    int64_t nanoseconds; /* that a fill or a refill took */
    char cache[CACHE_EVENT_TEXT_SIZE];
    char detail[CACHE_EVENT_TEXT_SIZE];
    char statement[CACHE_EVENT_TEXT_SIZE]; /* that caused it: for a refill, the write */
    char chain[CACHE_EVENT_TEXT_SIZE];     /* from what changed to this cache, through the caches between */
} CacheEvent;

typedef LIST_OF(CacheEvent) CacheEvents;

/* On one line and shortened, as an event has it. */
Str cache_abbreviate(Arena *arena, Str statement);

/* The latest, oldest first. */
CacheEvents cache_events(Cache *cache, Arena *arena);
