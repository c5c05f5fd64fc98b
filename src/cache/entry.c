/* entry.c: the list of entries, and matching plans against it. */
#include "cache/entry.h"

#include "base/hash.h"

static void release_cache(void *resource) {
    Cache *cache = resource;
    while (cache->first) {
        entry_replace(cache, cache->first, NULL);
    }
    memory_free(cache->budget, cache->events, CACHE_EVENTS_KEPT * sizeof(CacheEvent));
    pthread_mutex_destroy(&cache->lock);
}

Cache *cache_new(Arena *arena) {
    Cache *cache = ARENA_NEW(arena, Cache);
    cache->budget = arena_budget(arena);
    pthread_mutex_init(&cache->lock, NULL);
    arena_defer(arena, release_cache, cache);
    return cache;
}

/* ---- Entries. ---- */

static void release_materialization_of(void *entry) { counted_release(((CacheEntry *)entry)->state.materialization); }

CacheEntry *entry_new(Cache *cache, const Plan *plan, CacheRequest request, Error *err) {
    enum { GUESSED_ROWS = 1000 };
    CacheEntry *entry = counted_new(cache->budget, sizeof(CacheEntry), err);
    if (!entry) {
        return NULL;
    }
    Arena *arena = entry->counted.arena;
    entry->request = request;
    entry->request.name = arena_str(arena, request.name);
    entry->plan = plan_copy(arena, plan);
    entry->placeholder = (PlanHandle){.name = entry->request.name, .row_count = GUESSED_ROWS};
    if (plan->identity) {
        list_push(arena, &entry->state.identities, plan->identity);
    }
    if (plan->kind == PLAN_VIEW) {
        list_push(arena, &entry->state.identities, plan->view.id);
    }
    arena_defer(arena, release_materialization_of, entry);
    if (!arena_check(arena, err)) {
        counted_release(entry);
        return NULL;
    }
    return entry;
}

CacheEntry *entry_successor(Cache *cache, CacheEntry *entry, const Plan *plan, CacheKind kind) {
    Error no_memory;
    CacheRequest request = entry->request;
    request.kind = kind;
    CacheEntry *successor = entry_new(cache, plan, request, &no_memory);
    if (!successor) {
        return NULL;
    }
    successor->predecessor = entry->id;
    pthread_mutex_lock(&cache->lock);
    successor->state.hits = entry->state.hits;
    for (size_t at = 0; at < entry->state.identities.count; at++) {
        uint64_t identity = entry->state.identities.items[at];
        if (!identities_contain(successor->state.identities, identity)) {
            list_push(successor->counted.arena, &successor->state.identities, identity);
        }
    }
    pthread_mutex_unlock(&cache->lock);
    return successor;
}

static void relink(Cache *cache, CacheEntry *entry, CacheEntry *replacement, bool keeps_id) {
    pthread_mutex_lock(&cache->lock);
    CacheEntry **link = &cache->first;
    while (*link && *link != entry) {
        link = &(*link)->next;
    }
    bool found = *link == entry;
    if (found) {
        CacheEntry *rest = entry ? entry->next : NULL;
        *link = replacement ? replacement : rest;
        if (replacement) {
            replacement->next = rest;
            replacement->id = keeps_id ? replacement->id : ++cache->clock;
        }
    }
    pthread_mutex_unlock(&cache->lock);
    counted_release(found ? entry : replacement);
}

void entry_replace(Cache *cache, CacheEntry *entry, CacheEntry *replacement) {
    relink(cache, entry, replacement, false);
}

void entry_replace_with_copy(Cache *cache, CacheEntry *entry, CacheEntry *copy) { relink(cache, entry, copy, true); }

void entry_replace_logged(Cache *cache, CacheEntry *entry, CacheEntry *replacement, CacheEvent event) {
    pthread_mutex_lock(&cache->lock);
    event_log(cache, event);
    pthread_mutex_unlock(&cache->lock);
    entry_replace(cache, entry, replacement);
}

void entry_remove(Cache *cache, const ReadSnapshot *read_snapshot, CacheEntry *entry, Str chain) {
    entry_replace_logged(cache, entry, NULL, event_make(entry, "removal", STR(""), read_snapshot->statement, chain));
}

EntryState entry_state(Cache *cache, Arena *arena, CacheEntry *entry) {
    pthread_mutex_lock(&cache->lock);
    EntryState state = entry->state;
    if (state.materialization) {
        counted_keep(arena, state.materialization);
    }
    pthread_mutex_unlock(&cache->lock);
    return state;
}

/* ---- Snapshots. ---- */

typedef struct Hiding {
    const Caches *caches;
    const CacheEntry *shown;
    PlanMemo memo;
} Hiding;

static const Plan *hide_snapshots(const Plan *plan, void *context, Error *err) {
    Hiding *hiding = context;
    const Caches *caches = hiding->caches;
    for (const CachedPlan *cached = caches->all.items; cached < caches->all.items + caches->all.count; cached++) {
        if (cached->entry != hiding->shown && !cached_plan_is_plain(cached) &&
            cached_plan_stands_for(caches, cached, plan)) {
            Plan leaf = {.kind = PLAN_STORED,
                         .output = plan->output,
                         .columns = plan->output,
                         .stored.id = cached->entry->id,
                         .stored.handle = &cached->entry->placeholder};
            return plan_with_identity(caches->arena, plan_make(caches->arena, leaf), plan->identity);
        }
    }
    return plan_rewrite_inputs(&hiding->memo, plan, hide_snapshots, context, err);
}

static const Plan *hide_all_but(const Caches *caches, const Plan *plan, const CacheEntry *shown) {
    Error never;
    Hiding hiding = {.caches = caches, .shown = shown, .memo = {.arena = caches->arena}};
    return caches->has_snapshots ? hide_snapshots(plan, &hiding, &never) : plan;
}

const Plan *caches_hide_snapshots(const Caches *caches, const Plan *plan) { return hide_all_but(caches, plan, NULL); }

/* ---- One statement's view. ---- */

typedef struct InputWalk {
    Arena *arena;
    PlanList inputs;
} InputWalk;

static bool note_input(const Plan *plan, void *context) {
    InputWalk *walk = context;
    if (plan->kind == PLAN_SCAN || plan->kind == PLAN_VIEW || plan->kind == PLAN_STORED) {
        list_push(walk->arena, &walk->inputs, plan);
    }
    return false;
}

PlanList cache_plan_inputs(Arena *arena, const Plan *plan) {
    InputWalk walk = {.arena = arena};
    plan_any(plan, note_input, &walk);
    return walk.inputs;
}

Caches caches_now(Cache *cache, Arena *arena) {
    Caches caches = {.cache = cache, .arena = arena};
    pthread_mutex_lock(&cache->lock);
    for (CacheEntry *entry = cache->first; entry; entry = entry->next) {
        counted_keep(arena, entry);
        list_push(arena, &caches.all, (CachedPlan){.entry = entry, .identities = entry->state.identities});
        caches.has_snapshots |= entry->request.kind != CACHE_PLAIN;
    }
    pthread_mutex_unlock(&cache->lock);
    for (CachedPlan *cached = caches.all.items; cached < caches.all.items + caches.all.count; cached++) {
        cached->plan = hide_all_but(&caches, cached->entry->plan, cached->entry);
        cached->inputs = cache_plan_inputs(arena, cached->plan);
        for (size_t at = 0; at < cached->inputs.count; at++) {
            const Plan *input = cached->inputs.items[at];
            cached->snapshots += input->kind == PLAN_STORED ? hash_integer(input->stored.id) : 0;
        }
    }
    return caches;
}

const Source *cached_plan_source_at(Arena *scratch, const CachedPlan *cached, Str location) {
    for (size_t at = 0; at < cached->inputs.count; at++) {
        const Plan *input = cached->inputs.items[at];
        if (input->kind == PLAN_SCAN && source_overlaps(scratch, input->scan.source, location)) {
            return plan_source(input);
        }
    }
    return NULL;
}
