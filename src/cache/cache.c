/* cache.c: adding and removing caches. */
#include "cache/entry.h"

/* The cache of the whole of `plan`, from position `*at` on. A view of a snapshot counts as that snapshot. */
static const Known *find_next(const Caches *caches, const Plan *plan, size_t *at) {
    const Plan *hidden = caches_hide_snapshots(caches, plan), *body = hidden;
    while (body->kind == PLAN_VIEW) {
        body = plan_child(body, 0);
    }
    while (*at < caches->all.count) {
        const Known *known = &caches->all.items[(*at)++];
        if (known_matches(caches, known, known->entry->request.kind == CACHE_PLAIN ? hidden : body)) {
            return known;
        }
    }
    return NULL;
}

bool cache_holds(Cache *cache, Arena *scratch, const Plan *plan, StorageLevel *level) {
    Caches caches = caches_now(cache, scratch);
    const Known *known;
    for (size_t at = 0; (known = find_next(&caches, plan, &at)) && known->entry->request.kind == CACHE_CHECKPOINT;) {
    }
    if (known && level) {
        *level = known->entry->request.level;
    }
    return known;
}

bool cache_add(Cache *cache, Reading *reading, const Plan *plan, CacheRequest request, Error *err) {
    Caches caches = caches_now(cache, reading->arena);
    if (request.kind != CACHE_PLAIN && plan->kind != PLAN_VIEW && plan->kind != PLAN_SCAN) {
        return error_internal(err, "A snapshot has neither a view nor a table");
    }
    bool exists = request.kind == CACHE_PLAIN ? find_next(&caches, plan, &(size_t){0}) != NULL
                                              : caches_hide_snapshots(&caches, plan)->kind == PLAN_STORED;
    if (exists || (!request.level.disk && !request.level.memory)) {
        return true;
    }
    Entry *entry = events_start(cache, err) ? entry_new(cache, plan, request, err) : NULL;
    if (entry) {
        entry_replace(cache, NULL, entry);
    }
    return entry;
}

const Plan *cache_find_snapshot(Cache *cache, Arena *arena, uint64_t view) {
    pthread_mutex_lock(&cache->lock);
    Entry *entry = cache->first;
    while (entry &&
           (entry->request.kind == CACHE_PLAIN || entry->plan->kind != PLAN_VIEW || entry->plan->shared_id != view)) {
        entry = entry->next;
    }
    if (entry) {
        counted_keep(arena, entry);
    }
    pthread_mutex_unlock(&cache->lock);
    return entry ? plan_renew_ids(arena, plan_child(entry->plan, 0)) : NULL;
}

void cache_remove(Cache *cache, Reading *reading, const Plan *plan) {
    Caches caches = caches_now(cache, reading->arena);
    const Known *known;
    for (size_t at = 0; (known = find_next(&caches, plan, &at));) {
        bool is_own = plan->kind == PLAN_VIEW && plan->shared_id == known->entry->plan->shared_id;
        if (known->entry->request.kind != CACHE_CHECKPOINT || is_own) {
            entry_remove(cache, reading, known->entry, known->entry->request.name);
        }
    }
}

typedef bool InputTest(const Plan *input, void *wanted);

/* `origin` is absent where the cache's own name says enough. */
static void remove_readers(Cache *cache, Reading *reading, InputTest *test, void *wanted, bool cascades, Str origin) {
    Caches caches = caches_now(cache, reading->arena);
    for (const Known *known = caches.all.items; known < caches.all.items + caches.all.count; known++) {
        Entry *entry = known->entry;
        bool goes = entry->request.kind == CACHE_PLAIN && cascades
                        ? plan_any(entry->plan, test, wanted)
                        : entry->request.kind != CACHE_CHECKPOINT && test(entry->plan, wanted);
        if (goes) {
            entry_remove(cache, reading, entry, event_chain(&caches, known, origin, (Str){0}));
        }
    }
}

static bool is_object(const Plan *input, void *wanted) {
    const Str *name = wanted;
    if (input->kind != PLAN_SCAN && (input->kind != PLAN_VIEW || input->names.count != 2)) {
        return false;
    }
    Str database = input->kind == PLAN_VIEW ? input->names.items[0] : input->source->database;
    Str table = input->kind == PLAN_VIEW ? input->names.items[1] : input->source->table;
    return str_equal(database, name[0]) && (!name[1].data || str_equal(table, name[1]));
}

static bool is_view(const Plan *input, void *wanted) {
    return input->kind == PLAN_VIEW && input->shared_id == *(const uint64_t *)wanted;
}

static bool is_anything(UNUSED const Plan *input, UNUSED void *wanted) { return true; }

void cache_remove_readers(Cache *cache, Reading *reading, Str database, Str name) {
    Str origin = name.data ? arena_format(reading->arena, "%.*s.%.*s", STR_ARG(database), STR_ARG(name)) : database;
    remove_readers(cache, reading, is_object, (Str[]){database, name}, true, origin);
}

void cache_remove_view(Cache *cache, Reading *reading, uint64_t view, bool cascades) {
    remove_readers(cache, reading, is_view, &view, cascades, (Str){0});
}

void cache_clear(Cache *cache, Reading *reading) { remove_readers(cache, reading, is_anything, NULL, false, (Str){0}); }
