/* fork.c: copying the list of caches, and bringing the copy's changes back. */
#include "cache/fork.h"

#include "cache/entry.h"

struct CacheFork {
    Arena *arena;
    Cache *shared;
    Cache *own;
    Caches at_start; /* the shared ones. Their copies have the same ids */
    uint64_t first_event;
};

/* Not in any list. NULL if there is no memory. */
static CacheEntry *copy_entry(Cache *from, Arena *scratch, CacheEntry *entry, bool keeps_rows, Error *err) {
    CacheEntry *copy = entry_new(from, entry->plan, entry->request, err);
    if (!copy) {
        return NULL;
    }
    Arena *arena = copy->counted.arena;
    EntryState state = entry_state(from, scratch, entry);
    copy->id = entry->id;
    copy->predecessor = entry->predecessor;
    copy->made_by = entry->made_by;
    copy->session = entry->session;
    copy->fed_the_write = entry->fed_the_write;
    copy->state = keeps_rows ? state : (EntryState){0};
    copy->state.identities = (Identities){0};
    copy->state.targets = (StrList){0};
    list_append(arena, &copy->state.identities, state.identities);
    for (size_t at = 0; at < state.targets.count; at++) {
        list_push(arena, &copy->state.targets, arena_str(arena, state.targets.items[at]));
    }
    if (copy->state.materialization) {
        copy->state.materialization->counted.references++;
    }
    return copy;
}

static bool copy_events(CacheFork *fork, Error *err) {
    enum { IDS_PER_FORK = 1 << 24 };
    Cache *shared = fork->shared, *own = fork->own;
    if (!events_start(own, err)) {
        return false;
    }
    pthread_mutex_lock(&shared->lock);
    if (shared->events) {
        memcpy(own->events, shared->events, MIN(shared->event_count, CACHE_EVENTS_KEPT) * sizeof(CacheEvent));
    }
    own->event_count = fork->first_event = shared->event_count;
    own->clock = shared->clock;
    shared->clock += IDS_PER_FORK;
    pthread_mutex_unlock(&shared->lock);
    return true;
}

CacheFork *cache_fork(Cache *shared, Arena *arena, Error *err) {
    CacheFork *fork = ARENA_NEW(arena, CacheFork);
    *fork = (CacheFork){.arena = arena, .shared = shared, .own = cache_new(arena)};
    fork->at_start = caches_now(shared, arena);
    Arena *scratch = arena_child(arena);
    bool ok = copy_events(fork, err);
    for (size_t at = 0; ok && at < fork->at_start.all.count; at++) {
        CacheEntry *copy = copy_entry(shared, scratch, fork->at_start.all.items[at].entry, true, err);
        if (copy) {
            entry_replace_with_copy(fork->own, NULL, copy);
        }
        ok = copy;
    }
    arena_free(scratch);
    return ok ? fork : NULL;
}

Cache *cache_fork_own(const CacheFork *fork) { return fork->own; }

/* ---- Ending. ---- */

static CacheEntry *find_by_id(const Caches *caches, uint64_t id) {
    for (size_t at = 0; at < caches->all.count; at++) {
        if (caches->all.items[at].entry->id == id) {
            return caches->all.items[at].entry;
        }
    }
    return NULL;
}

/* False if the shared caches can have no log, and so no entry either. */
static bool bring_events(const CacheFork *fork) {
    CacheEvents events = cache_events(fork->own, fork->arena);
    if (!events_start(fork->shared, &(Error){0})) {
        return false;
    }
    pthread_mutex_lock(&fork->shared->lock);
    for (size_t at = 0; at < events.count; at++) {
        if (events.items[at].number > fork->first_event) {
            event_log(fork->shared, events.items[at]);
        }
    }
    pthread_mutex_unlock(&fork->shared->lock);
    return true;
}

static void bring_entry(const CacheFork *fork, CacheEntry *entry, CacheEntry *replaced, bool keeps_rows) {
    CacheEntry *copy = copy_entry(fork->own, fork->arena, entry, keeps_rows, &(Error){0});
    if (copy) {
        entry_replace_with_copy(fork->shared, replaced, copy);
    }
}

/* A snapshot that another session has filled meanwhile keeps those rows. */
void cache_fork_merge(CacheFork *fork) {
    Caches own = caches_now(fork->own, fork->arena);
    if (!bring_events(fork)) {
        return;
    }
    for (size_t at = 0; at < own.all.count; at++) {
        CacheEntry *entry = own.all.items[at].entry, *original = find_by_id(&fork->at_start, entry->id);
        if (!original || entry->request.kind == CACHE_PLAIN ||
            !entry_state(fork->shared, fork->arena, original).materialization) {
            bring_entry(fork, entry, original, true);
        }
    }
    for (size_t at = 0; at < fork->at_start.all.count; at++) {
        CacheEntry *original = fork->at_start.all.items[at].entry;
        if (!find_by_id(&own, original->id)) {
            entry_replace(fork->shared, original, NULL);
        }
    }
}

/* Through snapshots too, which may hold rows of the transaction. */
static bool reads_any(const CacheEntry *entry, Arena *scratch, StrList roots) {
    PlanList inputs = cache_plan_inputs(scratch, entry->plan);
    for (size_t at = 0; at < inputs.count; at++) {
        const Source *source = plan_source(inputs.items[at]);
        for (size_t root = 0; source && root < roots.count; root++) {
            if (source_overlaps(scratch, source, roots.items[root])) {
                return true;
            }
        }
    }
    return false;
}

static bool reads_any_named(const CachedPlan *cached, Arena *scratch, StrList names) {
    for (size_t at = 0; at < cached->inputs.count; at++) {
        const Plan *input = cached->inputs.items[at];
        Str database = {0}, name = {0};
        if (input->kind == PLAN_SCAN) {
            database = plan_source(input)->database;
            name = plan_source(input)->table;
        } else if (input->kind == PLAN_VIEW && input->view.name.count > 1) {
            database = input->view.name.items[input->view.name.count - 2];
            name = input->view.name.items[input->view.name.count - 1];
        }
        if (name.data && names_contain(names, arena_format(scratch, "%.*s.%.*s", STR_ARG(database), STR_ARG(name)))) {
            return true;
        }
    }
    return false;
}

/* Whether one of `caches` is of the same DataFrame, view or table. */
static bool has_namesake(const Caches *caches, const CachedPlan *cached) {
    for (size_t at = 0; at < caches->all.count; at++) {
        for (size_t next = 0; next < cached->identities.count; next++) {
            if (identities_contain(caches->all.items[at].identities, cached->identities.items[next])) {
                return true;
            }
        }
    }
    return false;
}

static bool is_temporary(const CacheEntry *entry) {
    return entry->request.kind == CACHE_CHECKPOINT ||
           (entry->plan->kind == PLAN_VIEW && entry->plan->view.name.count == 1);
}

void cache_fork_discard(CacheFork *fork, StrList roots, StrList defined) {
    Caches own = caches_now(fork->own, fork->arena);
    if (!bring_events(fork)) {
        return;
    }
    for (const CachedPlan *cached = own.all.items; cached < own.all.items + own.all.count; cached++) {
        CacheEntry *entry = cached->entry;
        bool keeps_rows = !reads_any(entry, fork->arena, roots);
        if (find_by_id(&fork->at_start, entry->id) || has_namesake(&fork->at_start, cached)) {
            continue;
        }
        if (cached_plan_is_plain(cached) && reads_any_named(cached, fork->arena, defined)) {
            continue;
        }
        if (entry->request.kind == CACHE_AUTO_SNAPSHOT) {
            entry->request.kind = CACHE_PLAIN;
            entry->state.targets.count = 0;
            entry->session = NULL;
            keeps_rows = false;
        }
        bring_entry(fork, entry, NULL, keeps_rows);
    }
    for (size_t at = 0; at < fork->at_start.all.count; at++) {
        const CachedPlan *original = &fork->at_start.all.items[at];
        if (is_temporary(original->entry) && !has_namesake(&own, original)) {
            entry_replace(fork->shared, original->entry, NULL);
        }
    }
}
