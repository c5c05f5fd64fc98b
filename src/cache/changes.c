/* changes.c: following writes, refreshes and new definitions. */
#include "cache/entry.h"
#include "catalog/hive_storage.h"
#include "catalog/listing.h"

bool cache_fill_snapshots(Cache *cache, Reading *reading, Str location, Error *err) {
    Caches caches = caches_now(cache, reading->arena);
    for (const Known *known = caches.all.items; known < caches.all.items + caches.all.count; known++) {
        if (known->entry->request.kind != CACHE_PLAIN && !entry_state(cache, reading->arena, known->entry).fill &&
            known_source_at(reading->arena, known, location) && !known_fill(&caches, reading, known, err)) {
            return false;
        }
    }
    return true;
}

/* A plan that can no longer be listed counts as changed, and fails when it is next read. */
static void check_entry(const Caches *caches, Reading *reading, const Known *known, Str chain, ChangeKind change) {
    Cache *cache = caches->cache;
    EntryState *state = &known->entry->state;
    pthread_mutex_lock(&cache->lock);
    state->changes++;
    pthread_mutex_unlock(&cache->lock);
    EntryState before = entry_state(cache, reading->arena, known->entry);
    if (!before.fill || before.stale) {
        return;
    }
    Error ignored;
    Fill *now = fill_survey(reading, known->plan, known->snapshots, before.fill, &ignored);
    bool kept = now && !fill_differs(now);
    CacheEvent event =
        event_make(known->entry, kept ? "keep" : "invalidation",
                   kept ? STR("its files have not changed") : STR("its files have changed"), reading->statement, chain);
    pthread_mutex_lock(&cache->lock);
    event_log(cache, event);
    if (!kept) {
        state->stale = true;
        state->cause = event;
        state->cause_is_write = change == CHANGE_WRITE;
    } else if (state->fill == before.fill) {
        counted_release(state->fill);
        state->fill = now;
        now->counted.references++;
    }
    pthread_mutex_unlock(&cache->lock);
}

void cache_check(Cache *cache, Reading *reading, Str location, ChangeKind change) {
    Caches caches = caches_now(cache, reading->arena);
    for (const Known *known = caches.all.items; known < caches.all.items + caches.all.count; known++) {
        const Source *source =
            known->entry->request.kind == CACHE_PLAIN ? known_source_at(reading->arena, known, location) : NULL;
        if (source && !(change == CHANGE_REFRESH_PATH && hive_storage_is_text(str_from(source->format->name)))) {
            reading->seen = (SeenCommits){0};
            check_entry(&caches, reading, known,
                        event_chain(&caches, known, source_name(reading->arena, source), location), change);
        }
    }
}

typedef struct Redefinition {
    Arena *arena;
    const Source *source;
    bool fits;
} Redefinition;

static const Plan *redefine_scans(const Plan *plan, void *context, Error *err) {
    Redefinition *change = context;
    Arena *arena = change->arena;
    if (plan->kind != PLAN_SCAN) {
        return plan_map_subqueries(arena, plan_map_children(arena, plan, redefine_scans, context, err), redefine_scans,
                                   context, err);
    }
    Source source = *change->source;
    source.semantics = plan->source->semantics;
    if (!str_equal(source.database, plan->source->database) || !str_equal(source.table, plan->source->table) ||
        source_equal(&source, plan->source)) {
        return plan;
    }
    change->fits &= type_equal(source.data_schema, plan->source->data_schema) &&
                    type_equal(source.partition_schema, plan->source->partition_schema);
    Plan scan = *plan;
    scan.source = arena_copy(arena, &source, sizeof(source));
    return plan_make(arena, scan);
}

void cache_redefine_table(Cache *cache, Reading *reading, const Source *source) {
    Caches caches = caches_now(cache, reading->arena);
    for (const Known *known = caches.all.items; known < caches.all.items + caches.all.count; known++) {
        Entry *entry = known->entry;
        Redefinition change = {reading->arena, source, true};
        Error ignored;
        const Plan *plan = redefine_scans(entry->plan, &change, &ignored);
        if (plan == entry->plan || (entry->request.kind != CACHE_PLAIN && entry->plan->kind != PLAN_SCAN)) {
            continue;
        }
        Str chain = event_chain(&caches, known, source_name(reading->arena, source), (Str){0});
        Entry *replacement =
            change.fits && entry->request.kind == CACHE_PLAIN ? entry_new(cache, plan, entry->request, &ignored) : NULL;
        if (!replacement) {
            entry_remove(cache, reading, entry, chain);
            continue;
        }
        replacement->state.cause =
            event_make(entry, "invalidation", STR("its table has changed"), reading->statement, chain);
        pthread_mutex_lock(&cache->lock);
        event_log(cache, replacement->state.cause);
        pthread_mutex_unlock(&cache->lock);
        entry_replace(cache, entry, replacement);
    }
}
