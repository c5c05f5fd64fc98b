/* cache.c: adding and removing caches. */
#include "cache/entry.h"

/* A view of a DataFrame counts as that DataFrame, and a view of a snapshot as that snapshot. */
const CachedPlan *caches_find_next(const Caches *caches, const Plan *plan, size_t *at) {
    const Plan *hidden = caches_hide_snapshots(caches, plan), *body = plan_frame_below(hidden);
    while (body->kind == PLAN_VIEW) {
        body = plan_frame_below(plan_child(body, 0));
    }
    while (*at < caches->all.count) {
        const CachedPlan *cached = &caches->all.items[(*at)++];
        if (cached_plan_matches(caches, cached, hidden) || cached_plan_matches(caches, cached, body) ||
            cached_plan_stands_for(caches, cached, plan_frame_below(hidden))) {
            return cached;
        }
    }
    return NULL;
}

bool cache_holds(Cache *cache, Arena *scratch, const Plan *plan, StorageLevel *level) {
    Caches caches = caches_now(cache, scratch);
    const CachedPlan *cached;
    for (size_t at = 0;
         (cached = caches_find_next(&caches, plan, &at)) && cached->entry->request.kind == CACHE_CHECKPOINT;) {
    }
    if (cached && level) {
        *level = cached->entry->request.level;
    }
    return cached;
}

bool cache_is_of(Cache *cache, Arena *parent, const Plan *plan) {
    Caches caches = caches_now(cache, arena_child(parent));
    const Plan *hidden = caches_hide_snapshots(&caches, plan);
    bool is_named = false;
    for (size_t at = 0; !is_named && at < caches.all.count; at++) {
        is_named = cached_plan_stands_for(&caches, &caches.all.items[at], hidden);
    }
    arena_free(caches.arena);
    return is_named;
}

const Plan *cache_hide_snapshots(Cache *cache, Arena *arena, const Plan *plan) {
    Caches caches = caches_now(cache, arena);
    return caches_hide_snapshots(&caches, plan);
}

/* An equal DataFrame shares a cache if it has the same files. A table and a view each get their own, because a write
 * treats them differently, and it is filled from the other. */
static bool join_existing(const Caches *caches, ReadSnapshot *read_snapshot, const Plan *plan) {
    const Plan *hidden = caches_hide_snapshots(caches, plan);
    const CachedPlan *cached, *equal = NULL;
    for (size_t at = 0; (cached = caches_find_next(caches, plan, &at));) {
        if (!cached_plan_is_plain(cached) || cached_plan_stands_for(caches, cached, hidden)) {
            return true;
        }
        bool can_share = plan_is_frame(plan) && plan->kind != PLAN_VIEW && !plan_is_table(cached->entry->plan);
        if (!equal && can_share && cached_plan_has_files_of(caches, read_snapshot, cached, hidden, true)) {
            equal = cached;
        }
    }
    if (equal) {
        pthread_mutex_lock(&caches->cache->lock);
        list_push(equal->entry->counted.arena, &equal->entry->state.identities, plan->identity);
        pthread_mutex_unlock(&caches->cache->lock);
    }
    return equal;
}

bool cache_add(Cache *cache, ReadSnapshot *read_snapshot, const Plan *plan, CacheRequest request, Error *err) {
    Caches caches = caches_now(cache, read_snapshot->arena);
    if (request.kind != CACHE_PLAIN && plan->kind != PLAN_VIEW && !plan_is_table(plan)) {
        return error_internal(err, "A snapshot has neither a view nor a table");
    }
    if (!request.level.disk && !request.level.memory) {
        return true;
    }
    plan = request.kind == CACHE_PLAIN ? plan_frame_below(plan) : plan;
    bool exists = request.kind == CACHE_PLAIN ? join_existing(&caches, read_snapshot, plan)
                                              : caches_hide_snapshots(&caches, plan)->kind == PLAN_STORED;
    if (exists) {
        return true;
    }
    CacheEntry *entry = events_start(cache, err) ? entry_new(cache, plan, request, err) : NULL;
    if (entry) {
        entry_replace(cache, NULL, entry);
    }
    return entry;
}

/* The view's own cache, which `arena` keeps; or NULL. */
static CacheEntry *find_view(Cache *cache, Arena *arena, uint64_t view, bool is_plain) {
    pthread_mutex_lock(&cache->lock);
    CacheEntry *entry = cache->first;
    while (entry && ((entry->request.kind == CACHE_PLAIN) != is_plain || entry->plan->kind != PLAN_VIEW ||
                     entry->plan->view.id != view)) {
        entry = entry->next;
    }
    if (entry) {
        counted_keep(arena, entry);
    }
    pthread_mutex_unlock(&cache->lock);
    return entry;
}

/* A copy, or a DataFrame that is made from the view would keep the cache's rows alive. */
const Plan *cache_find_snapshot(Cache *cache, Arena *arena, uint64_t view) {
    Arena *scratch = arena_child(arena);
    const CacheEntry *entry = find_view(cache, scratch, view, false);
    const Plan *rows = entry ? plan_copy(arena, plan_renew_ids(scratch, plan_child(entry->plan, 0))) : NULL;
    arena_free(scratch);
    return rows;
}

static const Source *find_path(Cache *cache, Arena *arena, uint64_t view, const Format *format, Str location) {
    CacheEntry *entry = find_view(cache, arena, view, true);
    if (!entry) {
        return NULL;
    }
    EntryState state = entry_state(cache, arena, entry);
    bool may_have_changed = state.materialization ? state.stale : state.changes > 0;
    PlanList inputs = may_have_changed ? (PlanList){0} : cache_plan_inputs(arena, entry->plan);
    for (size_t at = 0; at < inputs.count; at++) {
        const Source *source = plan_source(inputs.items[at]);
        bool is_named_in_text = source && !source->is_pinned && !inputs.items[at]->identity;
        if (is_named_in_text && source->format == format && str_equal(source->location, location)) {
            return source;
        }
    }
    return NULL;
}

const Source *cache_find_path(Cache *cache, Arena *arena, uint64_t view, const Format *format, Str location) {
    Arena *scratch = arena_child(arena);
    const Source *source = find_path(cache, scratch, view, format, location);
    source = source ? source_copy(arena, source) : NULL;
    arena_free(scratch);
    return source;
}

void cache_remove(Cache *cache, ReadSnapshot *read_snapshot, const Plan *plan, bool spares_auto_snapshot) {
    Caches caches = caches_now(cache, read_snapshot->arena);
    const CachedPlan *cached;
    for (size_t at = 0; (cached = caches_find_next(&caches, plan, &at));) {
        CacheKind kind = cached->entry->request.kind;
        bool is_own = plan->kind == PLAN_VIEW && plan->view.id == cached->entry->plan->view.id;
        if ((kind != CACHE_CHECKPOINT || is_own) && (kind != CACHE_AUTO_SNAPSHOT || !spares_auto_snapshot)) {
            entry_remove(cache, read_snapshot, cached->entry, cached->entry->request.name);
        }
    }
}

typedef bool InputTest(const Plan *input, void *wanted);

typedef struct CacheRemoval {
    InputTest *test;
    void *wanted;
    ViewRemoval reach;
} CacheRemoval;

static bool is_wanted_view(const Plan *input, void *context) {
    const CacheRemoval *removal = context;
    return input->kind == PLAN_VIEW && removal->test(input, removal->wanted);
}

static bool goes(const CacheEntry *entry, CacheRemoval removal) {
    CacheKind kind = entry->request.kind;
    if (kind == CACHE_AUTO_SNAPSHOT && entry->plan->kind == PLAN_VIEW && removal.reach != REMOVE_OWN_CACHE) {
        return plan_any(entry->plan, is_wanted_view, &removal);
    }
    if (kind == CACHE_CHECKPOINT || removal.reach == REMOVE_SNAPSHOT_READERS) {
        return false;
    }
    if (kind == CACHE_PLAIN && removal.reach == REMOVE_READERS) {
        return plan_any(entry->plan, removal.test, removal.wanted);
    }
    return removal.test(entry->plan, removal.wanted);
}

/* `origin` is absent where the cache's own name says enough. */
static void remove_readers(Cache *cache, ReadSnapshot *read_snapshot, CacheRemoval removal, Str origin) {
    Caches caches = caches_now(cache, read_snapshot->arena);
    for (const CachedPlan *cached = caches.all.items; cached < caches.all.items + caches.all.count; cached++) {
        if (goes(cached->entry, removal)) {
            entry_remove(cache, read_snapshot, cached->entry, event_chain(&caches, cached, origin, (Str){0}));
        }
    }
}

typedef struct RemovedObject {
    DatabaseName place;
    Str name; /* absent for all that are there */
} RemovedObject;

static bool is_object(const Plan *input, void *wanted) {
    const RemovedObject *removed = wanted;
    RemovedObject read;
    if (input->kind == PLAN_SCAN) {
        const Source *source = plan_source(input);
        read =
            (RemovedObject){.place = {.catalog = source->catalog, .database = source->database}, .name = source->table};
    } else if (input->kind == PLAN_VIEW && input->view.name.count > 1) {
        /* A view's name has its catalog only if that is not the session's. */
        const Str *last = input->view.name.items + input->view.name.count - 1;
        Str catalog = input->view.name.count > 2 ? last[-2] : STR(SESSION_CATALOG);
        read = (RemovedObject){.place = {.catalog = catalog, .database = last[-1]}, .name = *last};
    } else {
        return false;
    }
    return str_equal(read.place.catalog, removed->place.catalog) &&
           str_equal(read.place.database, removed->place.database) &&
           (!removed->name.data || str_equal(read.name, removed->name));
}

static bool is_view(const Plan *input, void *wanted) {
    return input->kind == PLAN_VIEW && input->view.id == *(const uint64_t *)wanted;
}

static bool is_anything(UNUSED const Plan *input, UNUSED void *wanted) { return true; }

void cache_remove_readers(Cache *cache, ReadSnapshot *read_snapshot, DatabaseName database, Str name) {
    Source named = {.catalog = database.catalog, .database = database.database, .table = name};
    Str origin = name.data ? source_name(read_snapshot->arena, &named) : database.database;
    RemovedObject removed = {.place = database, .name = name};
    remove_readers(cache, read_snapshot, (CacheRemoval){.test = is_object, .wanted = &removed, .reach = REMOVE_READERS},
                   origin);
}

void cache_remove_view(Cache *cache, ReadSnapshot *read_snapshot, uint64_t view, ViewRemoval removal) {
    remove_readers(cache, read_snapshot, (CacheRemoval){.test = is_view, .wanted = &view, .reach = removal}, (Str){0});
}

void cache_clear(Cache *cache, ReadSnapshot *read_snapshot) {
    remove_readers(cache, read_snapshot, (CacheRemoval){.test = is_anything, .reach = REMOVE_OWN_CACHE}, (Str){0});
}
