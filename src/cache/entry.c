/* entry.c: the list of entries, and matching plans against it. */
#include "cache/entry.h"

#include "base/hash.h"
#include "catalog/listing.h"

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

static void release_fill_of(void *entry) { counted_release(((Entry *)entry)->state.fill); }

Entry *entry_new(Cache *cache, const Plan *plan, CacheRequest request, Error *err) {
    enum { GUESSED_ROWS = 1000 };
    Entry *entry = counted_new(cache->budget, sizeof(Entry), err);
    if (!entry) {
        return NULL;
    }
    Arena *arena = entry->counted.arena;
    entry->request = request;
    entry->request.name = arena_str(arena, request.name);
    entry->plan = plan_copy(arena, plan);
    entry->placeholder = (PlanHandle){entry->request.name, .row_count = GUESSED_ROWS};
    arena_defer(arena, release_fill_of, entry);
    if (!arena_check(arena, err)) {
        counted_release(entry);
        return NULL;
    }
    return entry;
}

void entry_replace(Cache *cache, Entry *entry, Entry *replacement) {
    pthread_mutex_lock(&cache->lock);
    Entry **link = &cache->first;
    while (*link && *link != entry) {
        link = &(*link)->next;
    }
    bool found = *link == entry;
    if (found) {
        Entry *rest = entry ? entry->next : NULL;
        *link = replacement ? replacement : rest;
        if (replacement) {
            replacement->next = rest;
            replacement->id = ++cache->clock;
        }
    }
    pthread_mutex_unlock(&cache->lock);
    counted_release(found ? entry : replacement);
}

void entry_remove(Cache *cache, const Reading *reading, Entry *entry, Str chain) {
    pthread_mutex_lock(&cache->lock);
    event_log(cache, event_make(entry, "removal", STR(""), reading->statement, chain));
    pthread_mutex_unlock(&cache->lock);
    entry_replace(cache, entry, NULL);
}

EntryState entry_state(Cache *cache, Arena *arena, Entry *entry) {
    pthread_mutex_lock(&cache->lock);
    EntryState state = entry->state;
    if (state.fill) {
        counted_keep(arena, state.fill);
    }
    pthread_mutex_unlock(&cache->lock);
    return state;
}

/* ---- Snapshots. ---- */

typedef struct Hiding {
    const Caches *caches;
    const Entry *shown;
} Hiding;

static bool is_snapshot_of(const Entry *entry, const Plan *plan) {
    return entry->request.kind != CACHE_PLAIN && entry->plan->kind == plan->kind &&
           plan->output.count == entry->plan->output.count &&
           (plan->kind == PLAN_VIEW ? plan->shared_id == entry->plan->shared_id
                                    : plan->kind == PLAN_SCAN && source_equal(plan->source, entry->plan->source));
}

static const Plan *hide_snapshots(const Plan *plan, void *context, Error *err) {
    const Hiding *hiding = context;
    Arena *arena = hiding->caches->arena;
    for (size_t at = 0; at < hiding->caches->all.count; at++) {
        const Entry *entry = hiding->caches->all.items[at].entry;
        if (entry != hiding->shown && is_snapshot_of(entry, plan)) {
            return plan_make(arena, (Plan){.kind = PLAN_STORED,
                                           .output = plan->output,
                                           .columns = plan->output,
                                           .shared_id = entry->id,
                                           .handle = &entry->placeholder});
        }
    }
    return plan_map_subqueries(arena, plan_map_children(arena, plan, hide_snapshots, context, err), hide_snapshots,
                               context, err);
}

static const Plan *hide_all_but(const Caches *caches, const Plan *plan, const Entry *shown) {
    Error never;
    return caches->has_snapshots ? hide_snapshots(plan, &(Hiding){caches, shown}, &never) : plan;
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

PlanList plan_inputs(Arena *arena, const Plan *plan) {
    InputWalk walk = {arena};
    plan_any(plan, note_input, &walk);
    return walk.inputs;
}

Caches caches_now(Cache *cache, Arena *arena) {
    Caches caches = {cache, arena};
    pthread_mutex_lock(&cache->lock);
    for (Entry *entry = cache->first; entry; entry = entry->next) {
        counted_keep(arena, entry);
        list_push(arena, &caches.all, (Known){entry});
        caches.has_snapshots |= entry->request.kind != CACHE_PLAIN;
    }
    pthread_mutex_unlock(&cache->lock);
    for (Known *known = caches.all.items; known < caches.all.items + caches.all.count; known++) {
        known->plan = hide_all_but(&caches, known->entry->plan, known->entry);
        known->inputs = plan_inputs(arena, known->plan);
        for (size_t at = 0; at < known->inputs.count; at++) {
            const Plan *input = known->inputs.items[at];
            known->snapshots += input->kind == PLAN_STORED ? hash_integer(input->shared_id) : 0;
        }
    }
    return caches;
}

/* Whether `plan` is the cached view, over the same definitions and sources. It can then differ only in its clock and
 * its random seeds, which each use of a view draws anew and which a cache is meant to hold still. */
static bool is_same_view(Arena *scratch, const Known *known, const Plan *plan) {
    if (plan->kind != PLAN_VIEW || known->plan->kind != PLAN_VIEW || plan->shared_id != known->plan->shared_id) {
        return false;
    }
    PlanList inputs = plan_inputs(scratch, plan);
    bool same = inputs.count == known->inputs.count &&
                type_equal(expr_schema(scratch, plan->output), expr_schema(scratch, known->plan->output));
    for (size_t at = 0; same && at < inputs.count; at++) {
        const Plan *a = inputs.items[at], *b = known->inputs.items[at];
        same = a->kind == b->kind &&
               (a->kind == PLAN_SCAN ? source_equal(a->source, b->source) : a->shared_id == b->shared_id);
    }
    return same;
}

bool known_matches(const Caches *caches, const Known *known, const Plan *plan) {
    if (known->entry->request.kind != CACHE_PLAIN) {
        return plan->kind == PLAN_STORED && plan->handle == &known->entry->placeholder;
    }
    if (plan->output.count != known->plan->output.count) {
        return false;
    }
    Arena *scratch = arena_child(caches->arena);
    bool matches = is_same_view(scratch, known, plan) || plan_same_result(scratch, known->plan, plan);
    arena_free(scratch);
    return matches;
}

typedef struct Search {
    const Caches *caches;
    const Known *wanted;
} Search;

static bool is_wanted(const Plan *plan, void *context) {
    const Search *search = context;
    return known_matches(search->caches, search->wanted, plan);
}

bool known_depends_on(const Caches *caches, const Known *known, const Known *other) {
    return known != other && plan_any(known->plan, is_wanted, &(Search){caches, other});
}

/* A path that cannot be examined is taken to overlap. */
bool source_overlaps(Arena *scratch, const Source *source, Str location) {
    Error ignored;
    bool above, below;
    return !location_holds(scratch, source->location, location, &above, &ignored) || above ||
           !location_holds(scratch, location, source->location, &below, &ignored) || below;
}

const Source *known_source_at(Arena *scratch, const Known *known, Str location) {
    for (size_t at = 0; at < known->inputs.count; at++) {
        const Plan *input = known->inputs.items[at];
        if (input->kind == PLAN_SCAN && source_overlaps(scratch, input->source, location)) {
            return input->source;
        }
    }
    return NULL;
}

Str source_name(Arena *arena, const Source *source) {
    return source->table.data ? arena_format(arena, "%.*s.%.*s", STR_ARG(source->database), STR_ARG(source->table))
                              : source->location;
}
