/* refill.c: filling a cache from what it has kept, and saying what that took. */
#include "cache/use.h"

#include "rdd/profile/profile.h"
#include "value/datetime/clock_readings.h"

typedef struct Refill {
    Use use; /* by the cache's own plan */
    const EntryState *before;
    Recomputation recomputation;
    ReuseList reuse; /* none if its files have not changed */
    int64_t start;
} Refill;

/* ---- Computing. ---- */

static bool is_cached(void *context, const Plan *plan) { return use_finds_cache(context, plan); }

static const Plan *use_other_caches(void *context, const Plan *plan, const PartUpdate *update, Error *err) {
    Use use = *(const Use *)context;
    use.update = update;
    use.memo = (PlanMemo){.arena = use.read_snapshot->arena};
    return use_caches(plan, &use, err);
}

static Str why_nothing_is_kept(const Refill *refill) {
    const Materialization *old = refill->before->materialization;
    if (!old) {
        return refill->before->cause.kind ? str_from(refill->before->cause.detail) : STR("its first fill");
    }
    if (old->is_behind) {
        return STR("a cache that it reads had not seen all files");
    }
    if (old->has_read_clock) {
        return STR(RECOMPUTE_READ_CLOCK);
    }
    return old->snapshots != refill->use.filled->snapshots ? STR("a snapshot that it reads has changed") : (Str){0};
}

static bool compare(Refill *refill, const Use *use, const CachedPlan *cached, SurveyPurpose purpose, Error *err) {
    ReadSnapshot *read_snapshot = use->read_snapshot;
    const Materialization *old = refill->before->materialization;
    const Survey *survey;
    Materialization *materialization =
        materialization_survey(read_snapshot, cached->plan, cached->snapshots, old, purpose, &survey, err);
    refill->use = (Use){.caches = use->caches,
                        .read_snapshot = read_snapshot,
                        .fills = true,
                        .filled = cached,
                        .materialization = materialization,
                        .outer = use,
                        .repeats = use->repeats};
    if (!materialization || !materialization_differs(materialization)) {
        return materialization;
    }
    Str why_no_old = why_nothing_is_kept(refill);
    bool merges = read_snapshot->is_incremental && cached_plan_is_plain(cached);
    refill->recomputation =
        (Recomputation){.read_snapshot = read_snapshot,
                        .plan = cached->plan,
                        .survey = survey,
                        .lists_again = purpose != SURVEY_FOR_ROWS,
                        .keeps_rows = true,
                        .only_rows_by_file = !merges,
                        .old = old && !why_no_old.data ? old->kept : NULL,
                        .why_no_old = why_no_old,
                        .caches = {.is_cached = is_cached, .use = use_other_caches, .context = &refill->use}};
    return recompute_compare(&refill->recomputation, err);
}

/* ---- Explaining. ---- */

static void log_reuse(Refill *refill) {
    refill->reuse = refill->recomputation.kept ? recompute_reuse(&refill->recomputation) : (ReuseList){0};
    for (size_t at = 0; at < refill->reuse.count; at++) {
        Reuse reuse = refill->reuse.items[at];
        reuse.subject = refill->use.filled->entry->request.name;
        reuse.is_cache = true;
        reuse_log_add(refill->use.read_snapshot->reuse_log, reuse);
    }
}

static Str describe_work(const Refill *refill) {
    Buffer text = {.arena = refill->use.read_snapshot->arena};
    for (size_t at = 0; at < refill->reuse.count; at++) {
        Reuse reuse = refill->reuse.items[at];
        buffer_append_text(&text, at ? "; " : "");
        if (reuse.reason.data) {
            buffer_append(&text, reuse_describe(text.arena, reuse));
        } else {
            buffer_format(&text, "computed the rows of %zu of %zu %s, dropped those of %zu", reuse.computed,
                          reuse.reused + reuse.computed, reuse.unit, refill->recomputation.updates[at].dropped);
        }
    }
    return text.size ? buffer_str(&text) : STR("its files have not changed");
}

static bool has_read_files(const Refill *refill) {
    bool has_read = false;
    for (size_t at = 0; at < refill->reuse.count; at++) {
        has_read |= refill->reuse.items[at].computed || refill->reuse.items[at].reason.data;
    }
    return has_read;
}

static void warn_of_refill(const Use *use, const CacheEntry *entry, const CacheEvent *cause) {
    warnings_report(use->read_snapshot->optimization.warnings,
                    "The cache of %s was computed again, from the new rows, because of the write \"%s\" (%s). To keep "
                    "the rows from before the write, make the cache a snapshot, with OPTIONS ('snapshot' = 'true') or "
                    "spark.firesteel.cache.snapshot=true, or move that write after this read. SHOW CACHE EVENTS tells "
                    "more.",
                    entry->request.name.data, cause->statement, cause->chain);
}

static CacheEvent describe_fill(const Refill *refill) {
    const Use *use = &refill->use;
    const CacheEntry *entry = use->filled->entry;
    const EntryState *before = refill->before;
    Str detail = describe_work(refill);
    if (!refill->reuse.count || !entry_was_filled(before)) {
        return event_make(entry, refill->reuse.count ? "fill" : "keep", detail, use->read_snapshot->statement,
                          entry->request.name);
    }
    return before->cause.kind
               ? event_make(entry, "refill", detail, str_from(before->cause.statement), str_from(before->cause.chain))
               : event_make(entry, "refill", detail, STR("a change outside this engine, or to a snapshot"),
                            entry->request.name);
}

/* ---- Installing. ---- */

/* Where two sessions filled it at once, the first one's rows stay. */
static const Materialization *install(const Refill *refill) {
    const Use *use = refill->use.outer;
    const EntryState *before = refill->before;
    Materialization *materialization = refill->use.materialization;
    Cache *cache = use->caches->cache;
    CacheEntry *entry = refill->use.filled->entry;
    EntryState *state = &entry->state;
    CacheEvent event = describe_fill(refill);
    event.nanoseconds = profile_clock() - refill->start;
    bool own_write = before->cause_is_write && has_read_files(refill);
    pthread_mutex_lock(&cache->lock);
    bool warns = own_write && !state->warned && !use->outer;
    state->warned |= own_write;

    event_log(cache, event);
    if (!state->materialization || state->materialization == before->materialization) {
        counted_release(state->materialization);
        state->materialization = materialization;
        materialization->counted.references++;
        state->stale = state->changes != before->changes;
        state->cause.kind = state->stale ? state->cause.kind : NULL;
        state->cause_is_write &= state->stale;
    } else if (entry->request.kind != CACHE_PLAIN) {
        materialization = state->materialization;
        counted_keep(use->read_snapshot->arena, materialization);
    }
    pthread_mutex_unlock(&cache->lock);
    if (warns) {
        warn_of_refill(use, entry, &before->cause);
    }
    return materialization;
}

/* ---- Entry points. ---- */

const Materialization *refill_run(const Use *use, const CachedPlan *cached, const EntryState *before, Error *err) {
    Refill refill = {.before = before, .start = profile_clock()};
    uint64_t clock_readings = clock_readings_count();
    /* A first fill lists again whatever it does not take from other caches, and meets any loss there. */
    bool ok = compare(&refill, use, cached, before->materialization ? SURVEY_FOR_ROWS : SURVEY_TO_COMPARE, err);
    Materialization *materialization = refill.use.materialization;
    if (ok && materialization_differs(materialization)) {
        ok = materialization_compute(materialization, &refill.recomputation, err) &&
             storage_place(use->read_snapshot->arena, materialization, cached->entry->request.level, err);
        materialization->has_read_clock = clock_readings != clock_readings_count();
    }
    if (!ok) {
        err->origin = (Origin){0}; /* it is in the statement that made the cache */
        error_in(err, "filling the cache of %s", cached->entry->request.name.data);
        return NULL;
    }
    log_reuse(&refill);
    return install(&refill);
}

void refill_explain(const Use *use, const CachedPlan *cached, const EntryState *before) {
    Error ignored;
    Refill refill = {.before = before};
    if (cached_plan_is_plain(cached) && compare(&refill, use, cached, entry_next_files(before), &ignored)) {
        log_reuse(&refill);
    }
}
