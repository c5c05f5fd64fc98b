/* changes.c: following writes, refreshes and new definitions. */
#include "cache/entry.h"

bool cache_fill_snapshots(Cache *cache, ReadSnapshot *read_snapshot, Str location, Error *err) {
    Caches caches = caches_now(cache, read_snapshot->arena);
    for (const CachedPlan *cached = caches.all.items; cached < caches.all.items + caches.all.count; cached++) {
        if (cached->entry->request.kind != CACHE_PLAIN &&
            !entry_state(cache, read_snapshot->arena, cached->entry).materialization &&
            cached_plan_source_at(read_snapshot->arena, cached, location) &&
            !cached_plan_materialize(&caches, read_snapshot, cached, err)) {
            return false;
        }
    }
    return true;
}

/* A plan that can no longer be listed counts as changed, and fails when it is next read. */
static void check_entry(const Caches *caches, ReadSnapshot *read_snapshot, const CachedPlan *cached, Str chain,
                        ChangeKind change) {
    Cache *cache = caches->cache;
    EntryState *state = &cached->entry->state;
    pthread_mutex_lock(&cache->lock);
    state->changes++;
    pthread_mutex_unlock(&cache->lock);
    EntryState before = entry_state(cache, read_snapshot->arena, cached->entry);
    if (!before.materialization || before.stale) {
        return;
    }
    Error ignored;
    Materialization *now = materialization_survey(read_snapshot, cached->plan, cached->snapshots,
                                                  before.materialization, SURVEY_TO_COMPARE, NULL, &ignored);
    bool kept = now && !materialization_differs(now);
    CacheEvent event = event_make(cached->entry, kept ? "keep" : "invalidation",
                                  kept ? STR("its files have not changed") : STR("its files have changed"),
                                  read_snapshot->statement, chain);
    pthread_mutex_lock(&cache->lock);
    event_log(cache, event);
    if (!kept) {
        state->stale = true;
        state->cause = event;
        state->cause_is_write = change == CHANGE_WRITE;
    } else if (state->materialization == before.materialization) {
        counted_release(state->materialization);
        state->materialization = now;
        now->counted.references++;
    }
    pthread_mutex_unlock(&cache->lock);
}

void cache_refresh_pinned_paths(Arena *scratch, const Plan *plan, Str location) {
    PlanList inputs = cache_plan_inputs(scratch, plan);
    for (size_t at = 0; at < inputs.count; at++) {
        const Source *source = plan_source(inputs.items[at]);
        if (source && source->is_pinned && (!location.data || source_overlaps(scratch, source, location))) {
            source_refresh(source, REFRESH_ALWAYS);
        }
    }
}

void cache_check(Cache *cache, ReadSnapshot *read_snapshot, Str location, ChangeKind change) {
    Caches caches = caches_now(cache, read_snapshot->arena);
    for (const CachedPlan *cached = caches.all.items; cached < caches.all.items + caches.all.count; cached++) {
        const Source *source = cached->entry->request.kind == CACHE_PLAIN
                                   ? cached_plan_source_at(read_snapshot->arena, cached, location)
                                   : NULL;
        if (source && !(change == CHANGE_REFRESH_PATH && source->ignores_path_refresh)) {
            read_snapshot->seen = (TableVersions){0};
            cache_refresh_pinned_paths(read_snapshot->arena, cached->plan, location);
            check_entry(&caches, read_snapshot, cached,
                        event_chain(&caches, cached, source_name(read_snapshot->arena, source), location), change);
        }
    }
}

typedef struct Redefinition {
    Arena *arena;
    const Source *source;
    uint64_t identity;
    bool fits;
    PlanMemo memo;
} Redefinition;

static const Plan *redefine_scans(const Plan *plan, void *context, Error *err) {
    Redefinition *change = context;
    Arena *arena = change->arena;
    if (plan->kind != PLAN_SCAN) {
        const Plan *mapped = plan_rewrite_inputs(&change->memo, plan, redefine_scans, context, err);
        return mapped != plan && plan_is_table(plan) ? plan_with_identity(arena, mapped, change->identity) : mapped;
    }
    Source source = *change->source;
    source.semantics = plan_source(plan)->semantics;
    bool is_unchanged =
        plan_is_table(plan) ? plan->identity == change->identity : source_equal(&source, plan_source(plan));
    if (!str_equal(source.catalog, plan_source(plan)->catalog) ||
        !str_equal(source.database, plan_source(plan)->database) ||
        !str_equal(source.table, plan_source(plan)->table) || is_unchanged || plan_source(plan)->past.is_set) {
        return plan;
    }
    change->fits &= type_equal(source.data_schema, plan_source(plan)->data_schema) &&
                    type_equal(source.partition_schema, plan_source(plan)->partition_schema);
    Plan scan = *plan;
    scan.scan.source = arena_copy(arena, &source, sizeof(source));
    return plan_with_identity(arena, plan_make(arena, scan), plan_is_table(plan) ? change->identity : plan->identity);
}

void cache_redefine_table(Cache *cache, ReadSnapshot *read_snapshot, const Source *source, uint64_t identity) {
    Caches caches = caches_now(cache, read_snapshot->arena);
    for (const CachedPlan *cached = caches.all.items; cached < caches.all.items + caches.all.count; cached++) {
        CacheEntry *entry = cached->entry;
        Redefinition change = {.arena = read_snapshot->arena,
                               .source = source,
                               .identity = identity,
                               .fits = true,
                               .memo = {.arena = read_snapshot->arena}};
        Error ignored;
        const Plan *plan = redefine_scans(entry->plan, &change, &ignored);
        if (plan == entry->plan || (entry->request.kind != CACHE_PLAIN && !plan_is_table(entry->plan))) {
            continue;
        }
        Str chain = event_chain(&caches, cached, source_name(read_snapshot->arena, source), (Str){0});
        CacheEntry *replacement =
            change.fits && entry->request.kind == CACHE_PLAIN ? entry_successor(cache, entry, plan, CACHE_PLAIN) : NULL;
        if (!replacement) {
            entry_remove(cache, read_snapshot, entry, chain);
            continue;
        }
        replacement->state.cause =
            event_make(entry, "invalidation", STR("its table has changed"), read_snapshot->statement, chain);
        entry_replace_logged(cache, entry, replacement, replacement->state.cause);
    }
}
