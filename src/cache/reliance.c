/* reliance.c: whether the caches that a plan reads give it the rows of its files as they are now. */
#include "cache/entry.h"

typedef struct RelianceSearch {
    const Caches *caches;
    ReadSnapshot *read_snapshot;
    bool runs;
    CacheReliance reliance;
} RelianceSearch;

/* One that is out of date will be filled from the files as they are. */
static bool shows_its_files(const RelianceSearch *search, const CachedPlan *cached, const Plan *plan) {
    Error ignored;
    ReadSnapshot *read_snapshot = search->read_snapshot;
    EntryState state = entry_state(search->caches->cache, read_snapshot->arena, cached->entry);
    bool is_current;
    if (!cached_plan_is_equal(search->caches, cached, plan) ||
        !cached_plan_is_current(read_snapshot, cached, &state, search->runs, &is_current, &ignored)) {
        return false;
    }
    Arena *scratch = arena_child(read_snapshot->arena);
    const Survey *now = is_current ? survey_plan(read_snapshot, scratch, plan, SURVEY_TO_COMPARE, &ignored) : NULL;
    bool has_same_files = now && !state.materialization->is_behind &&
                          versions_equal(state.materialization->versions, survey_versions(scratch, now, (Str){0}));
    arena_free(scratch);
    return !is_current || has_same_files;
}

static bool holds_other_rows(const Plan *plan, void *context) {
    RelianceSearch *search = context;
    const Caches *caches = search->caches;
    for (const CachedPlan *cached = caches->all.items; cached < caches->all.items + caches->all.count; cached++) {
        bool is_named = cached_plan_is_named(caches, cached, plan);
        if (is_named && !shows_its_files(search, cached, plan)) {
            search->reliance = RELIES_ON_OLD_ROWS;
            return true;
        }
        if (is_named || cached_plan_is_equal(caches, cached, plan)) {
            bool has_rows = entry_state(caches->cache, search->read_snapshot->arena, cached->entry).materialization;
            search->reliance = has_rows ? RELIES_ON_CURRENT_ROWS : MAX(search->reliance, RELIES_ON_EMPTY_CACHES);
        }
    }
    return false;
}

CacheReliance cache_reliance(Cache *cache, ReadSnapshot *read_snapshot, const Plan *plan, bool runs) {
    Caches caches = caches_now(cache, read_snapshot->arena);
    RelianceSearch search = {.caches = &caches, .read_snapshot = read_snapshot, .runs = runs};
    if (caches.all.count) {
        plan_any(plan, holds_other_rows, &search);
    }
    return search.reliance;
}
