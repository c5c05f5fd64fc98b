/* entry.h: the list of caches, and one statement's view of it. Private to src/cache.
 *
 * Entries, materializations and blocks are counted. The list holds a reference to each entry, an entry one to its
 * materialization, that one to each of its blocks, and a statement one to each entry and materialization that it uses.
 * The lock guards the list, the log and each entry's `state`. It is never held while files are listed or rows are
 * computed. */
#pragma once

#include "cache/cache.h"
#include "cache/materialization.h"
#include "plan/identity.h"

#include <pthread.h>

/* Of DataFrames and tables, and the `shared_id` of views. */
typedef LIST_OF(uint64_t) Identities;

/* Its lists only grow, in the entry's arena. */
typedef struct EntryState {
    Identities identities;            /* of what was cached */
    StrList targets;                  /* those of its own inputs that an automatic snapshot has been written to */
    Materialization *materialization; /* NULL while it is empty */
    bool stale;                       /* its files must be listed again before the materialization is used */
    uint64_t changes; /* counts cache_check's visits, so that a fill can tell if one came while it ran */
    uint64_t hits;
    size_t spilled_blocks; /* as last logged */
    bool warned;
    bool cause_is_write;
    CacheEvent cause; /* of being stale or evicted; its `kind` is NULL if there is none */
} EntryState;

static inline bool entry_was_filled(const EntryState *state) { return state->materialization || state->cause.kind; }
/* How to foresee the files of its next fill, if it is not current, with no DataFrame made to list again. */
static inline SurveyPurpose entry_next_files(const EntryState *state) {
    return entry_was_filled(state) ? SURVEY_ALL_FILES : SURVEY_TO_COMPARE;
}

typedef struct CacheEntry CacheEntry;
struct CacheEntry {
    Counted counted;
    uint64_t id;
    CacheRequest request;
    const Plan *plan;
    PlanHandle placeholder; /* stands for a snapshot's rows until they are needed */
    EntryState state;
    uint64_t predecessor; /* the id of the entry whose place it took, or 0 */

    /* Of an automatic snapshot. */
    CacheEvent made_by;
    const void *session;
    bool fed_the_write; /* else it is only built on one that did */

    CacheEntry *next;
};

struct Cache {
    Budget *budget;
    pthread_mutex_t lock;
    CacheEntry *first;
    uint64_t clock;     /* gives ids */
    CacheEvent *events; /* a ring; NULL until the first */
    uint64_t event_count;
};

/* An entry, with each snapshot in its plan replaced by a PLAN_STORED leaf whose handle is that one's placeholder. */
typedef struct CachedPlan {
    CacheEntry *entry;
    const Plan *plan;
    Identities identities;
    PlanList inputs;    /* of `plan`: its scans, views and placeholders, in the order of a walk */
    uint64_t snapshots; /* a hash of which snapshots it reads */
} CachedPlan;

/* The entries at one moment, which `arena` keeps. */
typedef struct Caches {
    Cache *cache;
    Arena *arena;
    LIST_OF(CachedPlan) all;
    bool has_snapshots;
} Caches;

Caches caches_now(Cache *cache, Arena *arena);
/* With placeholders, as in CachedPlan. */
const Plan *caches_hide_snapshots(const Caches *caches, const Plan *plan);
static inline bool cached_plan_is_plain(const CachedPlan *cached) { return cached->entry->request.kind == CACHE_PLAIN; }
/* The first of its scans at, above or below `location`, or NULL. */
const Source *cached_plan_source_at(Arena *scratch, const CachedPlan *cached, Str location);

PlanList cache_plan_inputs(Arena *arena, const Plan *plan);

/* The state, whose materialization `arena` keeps. */
EntryState entry_state(Cache *cache, Arena *arena, CacheEntry *entry);
/* Not in the list yet. */
MUST_USE CacheEntry *entry_new(Cache *cache, const Plan *plan, CacheRequest request, Error *err);
/* The same, for the same DataFrames and views as `entry`, but empty. NULL if there is no memory. */
CacheEntry *entry_successor(Cache *cache, CacheEntry *entry, const Plan *plan, CacheKind kind);
/* Takes `entry` out of the list, if it is there, and puts `replacement`, which may be NULL, in its place. With no
 * `entry` it appends. It takes over the reference to `replacement`. */
void entry_replace(Cache *cache, CacheEntry *entry, CacheEntry *replacement);
/* The same, but `copy` keeps its id, by which the caches that are built on a snapshot know it. */
void entry_replace_with_copy(Cache *cache, CacheEntry *entry, CacheEntry *copy);
void entry_replace_logged(Cache *cache, CacheEntry *entry, CacheEntry *replacement, CacheEvent event);
void entry_remove(Cache *cache, const ReadSnapshot *read_snapshot, CacheEntry *entry, Str chain);

/* ---- matching.c. Each `plan` has its snapshots hidden. ---- */

bool identities_contain(Identities identities, uint64_t identity);
/* Whether `plan` is the very DataFrame, view or table that was cached. A DataFrame may have more columns there, where a
 * filter or a sort above it has reached for some that it had dropped. */
bool cached_plan_is_named(const Caches *caches, const CachedPlan *cached, const Plan *plan);
/* The same, with just the cache's columns. */
bool cached_plan_stands_for(const Caches *caches, const CachedPlan *cached, const Plan *plan);
/* Whether it is a plain cache of an equal plan. That serves the query only if cached_plan_has_files_of. */
bool cached_plan_is_equal(const Caches *caches, const CachedPlan *cached, const Plan *plan);
/* Whether its rows, once they are up to date, are those of the files that the equal `plan` reads now. `follows` is as
 * in cached_plan_is_current. */
bool cached_plan_has_files_of(const Caches *caches, ReadSnapshot *read_snapshot, const CachedPlan *cached,
                              const Plan *plan, bool follows);
/* It stands for `plan`, or is equal to it. */
bool cached_plan_matches(const Caches *caches, const CachedPlan *cached, const Plan *plan);
/* Whether some part of one's plan matches the other. */
bool cached_plan_depends_on(const Caches *caches, const CachedPlan *cached, const CachedPlan *other);

/* ---- cache.c ---- */

/* The next cache of the whole of `plan`, from position `*at` on; or NULL. */
const CachedPlan *caches_find_next(const Caches *caches, const Plan *plan, size_t *at);

/* ---- changes.c ---- */

/* Has the plan's DataFrames over paths list again: those at `location`, or all if it is absent. */
void cache_refresh_pinned_paths(Arena *scratch, const Plan *plan, Str location);

/* ---- auto_snapshots.c ---- */

/* The caches that would become snapshots if the write changed their files. Nothing is computed, and unless the write
 * `runs`, nothing changes. */
MUST_USE PendingSnapshots *snapshots_foresee(Caches caches, ReadSnapshot *read_snapshot, const CacheWrite *write,
                                             bool runs, Error *err);
bool snapshots_include(const PendingSnapshots *pending, const CacheEntry *entry);

/* ---- summary.c ---- */

/* Whether its filters leave it any partition that the write can change. */
MUST_USE bool cached_plan_can_read(ReadSnapshot *read_snapshot, const CachedPlan *cached, const CacheWrite *write,
                                   bool *reads, Error *err);

/* ---- events.c ---- */

CacheEvent event_make(const CacheEntry *entry, const char *kind, Str detail, Str statement, Str chain);
/* Makes room for the log, unless there is. */
MUST_USE bool events_start(Cache *cache, Error *err);
/* The lock must be held. */
void event_log(Cache *cache, CacheEvent event);
/* `origin`, then the caches under `cached` that read `location` (or all, if it is absent), then itself. */
Str event_chain(const Caches *caches, const CachedPlan *cached, Str origin, Str location);

/* ---- storage.c ---- */

/* Moves the blocks of a level that uses no memory to the disk. */
MUST_USE bool storage_place(Arena *scratch, const Materialization *materialization, StorageLevel level, Error *err);

/* A plain cache gives up what was on a lost node, and so computes it from the files as they are now. */
void storage_forget_lost(const Caches *caches, const ReadSnapshot *read_snapshot, CacheEntry *entry);

/* ---- use.c ---- */

/* Whether `state`, which is the entry's, has rows that no write has outdated. If not, and it `follows`, the plan's
 * DataFrames over paths take in those writes. EXPLAIN must not make them. */
MUST_USE bool cached_plan_is_current(ReadSnapshot *read_snapshot, const CachedPlan *cached, const EntryState *state,
                                     bool follows, bool *is_current, Error *err);
/* The rows that the statement has read, or else the entry's once it is up to date. They last as long as the statement.
 */
MUST_USE const Materialization *cached_plan_materialize(const Caches *caches, ReadSnapshot *read_snapshot,
                                                        const CachedPlan *cached, Error *err);
