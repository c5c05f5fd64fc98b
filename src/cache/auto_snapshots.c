/* auto_snapshots.c: a cache that feeds a write to its own input becomes a snapshot, with those that are built on it.
 *
 * Before the commit, each such cache is brought up to date and its rows are kept. Only if the commit succeeds and has
 * changed the cache's files does a snapshot with those rows take the cache's place. */
#include "cache/entry.h"

typedef bool PartTest(const Plan *part, void *context);

typedef struct PartSearch {
    PartTest *test;
    void *context;
} PartSearch;

static bool test_part(const Plan *part, void *context) {
    const PartSearch *search = context;
    const Plan *query = plan_handle(part) ? plan_handle(part)->query : NULL;
    return search->test(part, search->context) || (query && plan_any(query, test_part, context));
}

/* As plan_any, and through what the statement has computed beforehand, such as the source of a MERGE. */
static bool any_part(const Plan *rows, PartTest *test, void *context) {
    return plan_any(rows, test_part, &(PartSearch){.test = test, .context = context});
}

typedef struct SnapshotSearch {
    const Caches *caches;
    const CachedPlan *cached;
} SnapshotSearch;

static bool names_cache(const Plan *part, void *context) {
    const SnapshotSearch *search = context;
    return cached_plan_is_named(search->caches, search->cached, part);
}

static bool is_auto_snapshot(const CachedPlan *cached) { return cached->entry->request.kind == CACHE_AUTO_SNAPSHOT; }

static bool is_snapshot_in(const Caches *caches, const CachedPlan *cached, const Plan *rows) {
    return is_auto_snapshot(cached) &&
           any_part(rows, names_cache, &(SnapshotSearch){.caches = caches, .cached = cached});
}

static bool reads_location(const Plan *plan, Arena *scratch, Str location) {
    PlanList inputs = cache_plan_inputs(scratch, plan);
    for (size_t at = 0; at < inputs.count; at++) {
        if (plan_source(inputs.items[at]) && source_overlaps(scratch, plan_source(inputs.items[at]), location)) {
            return true;
        }
    }
    return false;
}

/* ---- Writing a snapshot. ---- */

static bool refuse(const CacheEntry *snapshot, ErrorCondition condition, Str location, Error *err) {
    return error_set(err, condition, param_str("cache", snapshot->request.name), param_str("target", location),
                     param_text("write", snapshot->made_by.statement));
}

bool cache_check_write(Cache *cache, ReadSnapshot *read_snapshot, const CacheWrite *write, Error *err) {
    Caches caches = caches_now(cache, read_snapshot->arena);
    for (const CachedPlan *cached = caches.all.items; cached < caches.all.items + caches.all.count; cached++) {
        if (write->only_deletes || !is_snapshot_in(&caches, cached, write->rows)) {
            continue;
        }
        StrList targets = entry_state(cache, read_snapshot->arena, cached->entry).targets;
        for (size_t at = 0; at < targets.count; at++) {
            if (locations_overlap(read_snapshot->arena, targets.items[at], write->location)) {
                return refuse(cached->entry, ERR_SNAPSHOT_WRITTEN_AGAIN, write->location, err);
            }
        }
    }
    return true;
}

/* A snapshot cannot take in files that have appeared, as a plain cache does before they are replaced. */
static bool check_nothing_unseen(const Caches *caches, ReadSnapshot *read_snapshot, const CachedPlan *cached,
                                 Str location, Error *err) {
    const Materialization *materialization =
        entry_state(caches->cache, read_snapshot->arena, cached->entry).materialization;
    bool has_seen;
    return materialization_has_seen_replaced_files(materialization, read_snapshot, cached->entry->plan, &has_seen,
                                                   err) &&
           (has_seen || refuse(cached->entry, ERR_SNAPSHOT_LACKS_ROWS, location, err));
}

/* ---- Before the commit. ---- */

typedef struct SnapshotCandidate {
    const CachedPlan *cached;
    const Materialization *materialization;
    Identities readers; /* the DataFrames and views that fed the write through an equal plan */
    bool feeds;
    bool is_kept;
} SnapshotCandidate;

struct PendingSnapshots {
    Caches caches;
    CacheWrite write;
    bool runs; /* else it is only explained */
    LIST_OF(SnapshotCandidate) candidates;
    LIST_OF(CacheEntry *) written; /* the snapshots that feed a write to another of their inputs */
};

bool cache_write_takes_as_table(const CacheWrite *write, const Plan *plan) {
    return plan_is_table(plan) || (write->is_through_view && plan_frame_below(plan)->kind == PLAN_SCAN);
}

static bool can_become_snapshot(const CacheWrite *write, const CachedPlan *cached) {
    const CacheEntry *entry = cached->entry;
    return cached_plan_is_plain(cached) && !entry->request.always_follows &&
           !cache_write_takes_as_table(write, entry->plan);
}

/* To read a whole table or path is not to build on a cache that happens to hold the same. */
static bool is_equal_query(const Caches *caches, const CachedPlan *cached, const Plan *part) {
    const Plan *body = plan_past_renames(part);
    return body->kind != PLAN_SCAN && !plan_is_table(body) && cached_plan_is_equal(caches, cached, part);
}

static bool builds_on(const Plan *part, void *context) {
    const SnapshotSearch *search = context;
    return cached_plan_is_named(search->caches, search->cached, part) ||
           is_equal_query(search->caches, search->cached, part);
}

static bool cache_is_built_on(const Caches *caches, const CachedPlan *cached, const CachedPlan *other) {
    return plan_any(cached->plan, builds_on, &(SnapshotSearch){.caches = caches, .cached = other});
}

typedef struct Feeding {
    const Caches *caches;
    ReadSnapshot *read_snapshot;
    SnapshotCandidate *candidate;
    bool runs;
} Feeding;

static void note_feeding(const Feeding *feeding, const Plan *part) {
    const Caches *caches = feeding->caches;
    SnapshotCandidate *candidate = feeding->candidate;
    if (cached_plan_is_named(caches, candidate->cached, part)) {
        candidate->feeds = true;
    } else if (is_equal_query(caches, candidate->cached, part) &&
               cached_plan_has_files_of(caches, feeding->read_snapshot, candidate->cached, part, feeding->runs)) {
        candidate->feeds = true;
        if (plan_is_frame(part)) {
            list_push(caches->arena, &candidate->readers, part->identity);
        }
        if (part->kind == PLAN_VIEW && plan_frame_below(part) == part) {
            list_push(caches->arena, &candidate->readers, part->view.id);
        }
    }
}

static bool visit_feeding(const Plan *part, void *context) {
    const Feeding *feeding = context;
    note_feeding(feeding, part);
    if (plan_handle(part) && plan_handle(part)->query) {
        plan_any(caches_hide_snapshots(feeding->caches, plan_handle(part)->query), visit_feeding, context);
    }
    return false;
}

static bool is_built_on_feeder(const PendingSnapshots *pending, const CachedPlan *cached, bool must_be_kept) {
    for (size_t at = 0; at < pending->candidates.count; at++) {
        const SnapshotCandidate *feeder = &pending->candidates.items[at];
        if (feeder->feeds && (feeder->is_kept || !must_be_kept) &&
            cache_is_built_on(&pending->caches, cached, feeder->cached)) {
            return true;
        }
    }
    return false;
}

static bool find_candidates(PendingSnapshots *pending, ReadSnapshot *read_snapshot, Error *err) {
    const Caches *caches = &pending->caches;
    const CacheWrite *write = &pending->write;
    const CachedPlan *first = caches->all.items, *end = first + caches->all.count;
    const Plan *rows = caches_hide_snapshots(caches, write->rows);
    for (const CachedPlan *cached = first; cached < end; cached++) {
        SnapshotCandidate candidate = {.cached = cached};
        if (can_become_snapshot(write, cached) && cached_plan_source_at(caches->arena, cached, write->location)) {
            plan_any(
                rows, visit_feeding,
                &(Feeding){
                    .caches = caches, .read_snapshot = read_snapshot, .candidate = &candidate, .runs = pending->runs});
        }
        if (candidate.feeds && write->partition &&
            !cached_plan_can_read(read_snapshot, cached, write, &candidate.feeds, err)) {
            return false;
        }
        if (candidate.feeds) {
            list_push(caches->arena, &pending->candidates, candidate);
        }
    }
    for (const CachedPlan *cached = first; cached < end; cached++) {
        if (can_become_snapshot(write, cached) && !snapshots_include(pending, cached->entry) &&
            is_built_on_feeder(pending, cached, false)) {
            list_push(caches->arena, &pending->candidates, (SnapshotCandidate){.cached = cached});
        }
    }
    return true;
}

PendingSnapshots *snapshots_foresee(Caches caches, ReadSnapshot *read_snapshot, const CacheWrite *write, bool runs,
                                    Error *err) {
    PendingSnapshots *pending = ARENA_NEW(read_snapshot->arena, PendingSnapshots);
    *pending = (PendingSnapshots){.caches = caches, .write = *write, .runs = runs};
    return !write->makes_snapshots || !write->rows || find_candidates(pending, read_snapshot, err) ? pending : NULL;
}

bool snapshots_include(const PendingSnapshots *pending, const CacheEntry *entry) {
    for (size_t at = 0; at < pending->candidates.count; at++) {
        if (pending->candidates.items[at].cached->entry == entry) {
            return true;
        }
    }
    return false;
}

/* One that the write does not read and that cannot be filled is left as it is, to fail when it is read. */
static bool hold_rows(PendingSnapshots *pending, ReadSnapshot *read_snapshot, Error *err) {
    for (size_t at = 0; at < pending->candidates.count; at++) {
        SnapshotCandidate *candidate = &pending->candidates.items[at];
        candidate->materialization = cached_plan_materialize(&pending->caches, read_snapshot, candidate->cached, err);
        if (!candidate->materialization && (candidate->feeds || read_snapshot->saw_two_commits)) {
            return false;
        }
    }
    return true;
}

PendingSnapshots *cache_prepare_snapshots(Cache *cache, ReadSnapshot *read_snapshot, const CacheWrite *write,
                                          Error *err) {
    PendingSnapshots *pending =
        snapshots_foresee(caches_now(cache, read_snapshot->arena), read_snapshot, write, true, err);
    if (!pending) {
        return NULL;
    }
    const Caches *caches = &pending->caches;
    for (const CachedPlan *cached = caches->all.items; cached < caches->all.items + caches->all.count; cached++) {
        if (!is_snapshot_in(caches, cached, write->rows) ||
            !reads_location(cached->entry->plan, read_snapshot->arena, write->location)) {
            continue;
        }
        if (!check_nothing_unseen(caches, read_snapshot, cached, write->location, err)) {
            return NULL;
        }
        list_push(read_snapshot->arena, &pending->written, cached->entry);
    }
    return hold_rows(pending, read_snapshot, err) ? pending : NULL;
}

/* ---- After the commit. ---- */

static void note_target(Cache *cache, CacheEntry *entry, const CacheWrite *write) {
    Arena *arena = entry->counted.arena;
    pthread_mutex_lock(&cache->lock);
    if (!write->only_deletes) {
        list_push(arena, &entry->state.targets, arena_str(arena, write->location));
    }
    pthread_mutex_unlock(&cache->lock);
}

static bool has_changed(ReadSnapshot *read_snapshot, const SnapshotCandidate *candidate) {
    Error ignored;
    Arena *scratch = arena_child(read_snapshot->arena);
    const Survey *now = survey_plan(read_snapshot, scratch, candidate->cached->plan, SURVEY_ALL_FILES, &ignored);
    bool is_same = now && versions_equal(survey_versions(scratch, now, (Str){0}), candidate->materialization->versions);
    arena_free(scratch);
    return !is_same;
}

/* An earlier write of the same statement may have made it one. */
static CacheEntry *find_successor(const Caches *now, const CacheEntry *entry) {
    for (size_t at = 0; at < now->all.count; at++) {
        if (now->all.items[at].entry->predecessor == entry->id) {
            return now->all.items[at].entry;
        }
    }
    return NULL;
}

static CacheEntry *become_snapshot(const PendingSnapshots *pending, const ReadSnapshot *read_snapshot,
                                   const SnapshotCandidate *candidate) {
    const Caches *caches = &pending->caches;
    CacheEntry *entry = candidate->cached->entry;
    CacheEntry *snapshot = entry_successor(caches->cache, entry, entry->plan, CACHE_AUTO_SNAPSHOT);
    if (!snapshot) {
        return NULL;
    }
    counted_keep(read_snapshot->arena, snapshot);
    snapshot->state.materialization = (Materialization *)candidate->materialization;
    snapshot->state.materialization->counted.references++;
    list_append(snapshot->counted.arena, &snapshot->state.identities, candidate->readers);
    snapshot->session = pending->write.session;
    snapshot->fed_the_write = candidate->feeds;
    Str location = pending->write.location;
    const Source *source = cached_plan_source_at(caches->arena, candidate->cached, location);
    Str chain =
        event_chain(caches, candidate->cached, source ? source_name(caches->arena, source) : location, location);
    Str detail = candidate->feeds ? STR("it fed a write to its own input") : STR("it is built on such a cache");
    snapshot->made_by = event_make(entry, "snapshot", detail, read_snapshot->statement, chain);
    entry_replace_logged(caches->cache, entry, snapshot, snapshot->made_by);
    return snapshot;
}

bool cache_make_snapshots(Cache *cache, ReadSnapshot *read_snapshot, PendingSnapshots *pending) {
    for (size_t at = 0; at < pending->written.count; at++) {
        note_target(cache, pending->written.items[at], &pending->write);
    }
    /* Those that feed the write come first. */
    for (size_t at = 0; at < pending->candidates.count; at++) {
        SnapshotCandidate *candidate = &pending->candidates.items[at];
        candidate->is_kept = (candidate->feeds && has_changed(read_snapshot, candidate)) ||
                             (candidate->materialization && is_built_on_feeder(pending, candidate->cached, true));
    }
    bool has_made = false;
    Caches now = pending->candidates.count ? caches_now(cache, read_snapshot->arena) : (Caches){0};
    for (size_t at = 0; at < pending->candidates.count; at++) {
        const SnapshotCandidate *candidate = &pending->candidates.items[at];
        if (!candidate->is_kept) {
            continue;
        }
        CacheEntry *snapshot = find_successor(&now, candidate->cached->entry);
        snapshot = snapshot ? snapshot : become_snapshot(pending, read_snapshot, candidate);
        if (snapshot) {
            note_target(cache, snapshot, &pending->write);
            has_made = true;
        }
    }
    return has_made;
}

/* ---- Ending them. ---- */

static void become_plain(const Caches *caches, const ReadSnapshot *read_snapshot, CacheEntry *snapshot) {
    CacheEntry *entry = entry_successor(caches->cache, snapshot, snapshot->plan, CACHE_PLAIN);
    CacheEvent event = event_make(snapshot, "invalidation", STR("it is no longer a snapshot"), read_snapshot->statement,
                                  snapshot->request.name);
    if (entry) {
        entry->state.materialization = entry_state(caches->cache, caches->arena, snapshot).materialization;
        entry->state.materialization->counted.references++;
        entry->state.stale = true;
        entry->state.cause = event;
    }
    cache_refresh_pinned_paths(caches->arena, snapshot->plan, (Str){0});
    entry_replace_logged(caches->cache, snapshot, entry, event);
}

static bool is_part_of(const Caches *caches, const CachedPlan *part, const CachedPlan *whole) {
    return plan_any(whole->entry->plan, names_cache, &(SnapshotSearch){.caches = caches, .cached = part});
}

/* To follow its input again, a cache that fed the write also needs the snapshots under it to end. */
static void end_snapshot(const Caches *caches, const ReadSnapshot *read_snapshot, const CachedPlan *cached,
                         bool *ended) {
    ended[cached - caches->all.items] = true;
    become_plain(caches, read_snapshot, cached->entry);
    for (const CachedPlan *other = caches->all.items; other < caches->all.items + caches->all.count; other++) {
        if (!is_auto_snapshot(other) || ended[other - caches->all.items]) {
            continue;
        }
        bool is_below =
            cached->entry->fed_the_write && other->entry->fed_the_write && is_part_of(caches, other, cached);
        if (is_below || is_part_of(caches, cached, other)) {
            end_snapshot(caches, read_snapshot, other, ended);
        }
    }
}

void cache_end_snapshot(Cache *cache, ReadSnapshot *read_snapshot, const Plan *plan) {
    Caches caches = caches_now(cache, read_snapshot->arena);
    bool *ended = ARENA_ARRAY(read_snapshot->arena, bool, caches.all.count);
    const CachedPlan *cached;
    for (size_t at = 0; (cached = caches_find_next(&caches, plan, &at));) {
        if (is_auto_snapshot(cached) && !ended[cached - caches.all.items]) {
            end_snapshot(&caches, read_snapshot, cached, ended);
        }
    }
}

static bool is_private_to(const CacheEntry *entry, const void *session) {
    bool is_shared_view = entry->plan->kind == PLAN_VIEW && entry->plan->view.name.count > 1;
    return entry->session == session && !is_shared_view;
}

void cache_end_session(Cache *cache, const void *session) {
    CacheEntry *entry;
    do {
        pthread_mutex_lock(&cache->lock);
        for (entry = cache->first; entry && !is_private_to(entry, session);) {
            entry = entry->next;
        }
        pthread_mutex_unlock(&cache->lock);
        if (entry) {
            entry_replace(cache, entry, NULL);
        }
    } while (entry);
}
