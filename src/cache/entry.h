/* entry.h: the list of caches, and one statement's view of it. Private to src/cache.
 *
 * Entries, fills and pieces are counted. The list holds a reference to each entry, an entry one to its fill, a fill one
 * to each of its pieces, and a statement one to each entry and fill that it uses. The lock guards the list, the log and
 * each entry's `state`. It is never held while files are listed or rows are computed. */
#pragma once

#include "cache/cache.h"
#include "cache/fill.h"

#include <pthread.h>

typedef struct EntryState {
    Fill *fill;       /* NULL while it is empty */
    bool stale;       /* its files must be listed again before the fill is used */
    uint64_t changes; /* counts cache_check's visits, so that a fill can tell if one came while it ran */
    uint64_t hits;
    size_t spilled_blocks; /* as last logged */
    bool warned;
    bool cause_is_write;
    CacheEvent cause; /* of being stale or evicted; its `kind` is NULL if there is none */
} EntryState;

typedef struct Entry Entry;
struct Entry {
    Counted counted;
    uint64_t id;
    CacheRequest request;
    const Plan *plan;
    PlanHandle placeholder; /* stands for a snapshot's rows until they are needed */
    EntryState state;
    Entry *next;
};

struct Cache {
    Budget *budget;
    pthread_mutex_t lock;
    Entry *first;
    uint64_t clock;     /* gives ids */
    CacheEvent *events; /* a ring; NULL until the first */
    uint64_t event_count;
};

/* An entry, with each snapshot in its plan replaced by a PLAN_STORED leaf whose handle is that one's placeholder. */
typedef struct Known {
    Entry *entry;
    const Plan *plan;
    PlanList inputs;    /* of `plan`: its scans, views and placeholders, in the order of a walk */
    uint64_t snapshots; /* a hash of which snapshots it reads */
} Known;

/* The entries at one moment, which `arena` keeps. */
typedef struct Caches {
    Cache *cache;
    Arena *arena;
    LIST_OF(Known) all;
    bool has_snapshots;
} Caches;

Caches caches_now(Cache *cache, Arena *arena);
/* With placeholders, as in Known. */
const Plan *caches_hide_snapshots(const Caches *caches, const Plan *plan);
/* Whether `plan`, whose snapshots are hidden, gives the rows of `known`. */
bool known_matches(const Caches *caches, const Known *known, const Plan *plan);
/* Whether some part of one's plan is the other. */
bool known_depends_on(const Caches *caches, const Known *known, const Known *other);
/* The first of its scans at, above or below `location`, or NULL. */
const Source *known_source_at(Arena *scratch, const Known *known, Str location);
bool source_overlaps(Arena *scratch, const Source *source, Str location);

PlanList plan_inputs(Arena *arena, const Plan *plan);

/* The state, whose fill `arena` keeps. */
EntryState entry_state(Cache *cache, Arena *arena, Entry *entry);
/* Not in the list yet. */
MUST_USE Entry *entry_new(Cache *cache, const Plan *plan, CacheRequest request, Error *err);
/* Takes `entry` out of the list, if it is there, and puts `replacement`, which may be NULL, in its place. With no
 * `entry` it appends. It takes over the reference to `replacement`. */
void entry_replace(Cache *cache, Entry *entry, Entry *replacement);
void entry_remove(Cache *cache, const Reading *reading, Entry *entry, Str chain);

/* ---- events.c ---- */

CacheEvent event_make(const Entry *entry, const char *kind, Str detail, Str statement, Str chain);
/* Makes room for the log, unless there is. */
MUST_USE bool events_start(Cache *cache, Error *err);
/* The lock must be held. */
void event_log(Cache *cache, CacheEvent event);
/* `origin`, then the caches under `known` that read `location` (or all, if it is absent), then itself. */
Str event_chain(const Caches *caches, const Known *known, Str origin, Str location);

/* ---- storage.c ---- */

/* Moves the blocks of a level that uses no memory to the disk. */
MUST_USE bool storage_place(const Fill *fill, StorageLevel level, Error *err);

/* A plain cache gives up what lay on a lost node, and so computes it from the files as they are now. */
void storage_forget_lost(const Caches *caches, const Reading *reading, Entry *entry);

/* ---- use.c ---- */

/* Brings the entry up to date. The reading's arena keeps the result. */
MUST_USE const Fill *known_fill(const Caches *caches, Reading *reading, const Known *known, Error *err);
