/* use.c: putting caches in the place of the parts of a plan, and bringing each up to date first. */
#include "cache/entry.h"
#include "rdd/profile/profile.h"

/* Where caches are being used: in a statement's own plan, or in that of a cache that is being filled. */
typedef struct Use Use;
struct Use {
    const Caches *caches;
    ReadSnapshot *read_snapshot;
    bool fills;
    const CachedPlan *filled; /* with `materialization` and `outer`, NULL in the statement's own plan */
    Materialization *materialization;
    const Use *outer;
    PlanMemo memo;
    bool repeats; /* a cache that the statement has read gives the same rows again, whatever has been written since */
};

static const Plan *use_caches(const Plan *plan, void *context, Error *err);

/* ---- Filling. ---- */

static Str describe_work(Arena *arena, const Materialization *materialization) {
    if (materialization->is_whole) {
        return STR("computed all rows");
    }
    return materialization_differs(materialization)
               ? arena_format(arena, "computed the rows of %zu of %zu files, dropped those of %zu",
                              materialization->wanted_files, materialization->files.count,
                              materialization->dropped_files)
               : STR("its files have not changed");
}

static void warn_of_refill(const Use *use, const CacheEntry *entry, const CacheEvent *cause) {
    warnings_report(use->read_snapshot->optimization.warnings,
                    "The cache of %s was computed again, from the new rows, because of the write \"%s\" (%s). To keep "
                    "the rows from before the write, make the cache a snapshot, with OPTIONS ('snapshot' = 'true') or "
                    "spark.firesteel.cache.snapshot=true, or move that write after this read. SHOW CACHE EVENTS tells "
                    "more.",
                    entry->request.name.data, cause->statement, cause->chain);
}

static CacheEvent describe_fill(const Use *use, const CacheEntry *entry, const EntryState *before,
                                const Materialization *materialization) {
    Str detail = describe_work(use->read_snapshot->arena, materialization);
    if (!materialization_differs(materialization) || (!before->materialization && !before->cause.kind)) {
        return event_make(entry, materialization_differs(materialization) ? "fill" : "keep", detail,
                          use->read_snapshot->statement, entry->request.name);
    }
    return before->cause.kind
               ? event_make(entry, "refill", detail, str_from(before->cause.statement), str_from(before->cause.chain))
               : event_make(entry, "refill", detail, STR("a change outside this engine, or to a snapshot"),
                            entry->request.name);
}

/* Where two sessions filled it at once, the first one's rows stay. */
static const Materialization *install(const Use *use, CacheEntry *entry, const EntryState *before,
                                      Materialization *materialization, int64_t start) {
    Cache *cache = use->caches->cache;
    EntryState *state = &entry->state;
    CacheEvent event = describe_fill(use, entry, before, materialization);
    event.nanoseconds = profile_clock() - start;
    bool own_write = before->cause_is_write && materialization_needs_rows(materialization);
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

static const Materialization *refill(const Use *use, const CachedPlan *cached, const EntryState *before, Error *err) {
    CacheEntry *entry = cached->entry;
    int64_t start = profile_clock();
    /* A first fill lists again whatever it does not take from other caches, and meets any loss there. */
    SurveyPurpose purpose = before->materialization ? SURVEY_FOR_ROWS : SURVEY_TO_COMPARE;
    Materialization *materialization = materialization_survey(use->read_snapshot, cached->plan, cached->snapshots,
                                                              before->materialization, purpose, err);
    bool ok = materialization;
    if (ok && materialization_needs_rows(materialization)) {
        const Plan *plan = use_caches(cached->plan,
                                      &(Use){.caches = use->caches,
                                             .read_snapshot = use->read_snapshot,
                                             .fills = true,
                                             .filled = cached,
                                             .materialization = materialization,
                                             .outer = use,
                                             .memo = {.arena = use->read_snapshot->arena},
                                             .repeats = use->repeats},
                                      err);
        ok = plan && materialization_add_rows(materialization, use->read_snapshot, plan, err) &&
             storage_place(materialization, entry->request.level, err);
    }
    if (!ok) {
        err->origin = (Origin){0}; /* it is in the statement that made the cache */
        error_in(err, "filling the cache of %s", entry->request.name.data);
        return NULL;
    }
    return install(use, entry, before, materialization, start);
}

static void count_hit(const Use *use, CacheEntry *entry) {
    Cache *cache = use->caches->cache;
    Str chain = use->filled ? arena_format(use->read_snapshot->arena, "%s -> %s", entry->request.name.data,
                                           use->filled->entry->request.name.data)
                            : entry->request.name;
    pthread_mutex_lock(&cache->lock);
    entry->state.hits++;

    event_log(cache, event_make(entry, "hit", STR(""), use->read_snapshot->statement, chain));
    pthread_mutex_unlock(&cache->lock);
}

bool cached_plan_is_current(ReadSnapshot *read_snapshot, const CachedPlan *cached, const EntryState *state,
                            bool *is_current, Error *err) {
    *is_current = false;
    if (state->materialization && !state->stale && state->materialization->snapshots == cached->snapshots &&
        !materialization_is_current(state->materialization, read_snapshot, is_current, err)) {
        return false;
    }
    bool is_outdated = !*is_current && (state->materialization || state->cause.kind);
    for (size_t at = 0; is_outdated && at < cached->inputs.count; at++) {
        const Source *source = plan_source(cached->inputs.items[at]);
        if (source) {
            source_refresh(source, REFRESH_IF_WRITTEN);
        }
    }
    return true;
}

static const Materialization *find_read(const ReadSnapshot *read_snapshot, const CacheEntry *entry) {
    for (size_t at = read_snapshot->materializations_read->count; at-- > 0;) {
        if (read_snapshot->materializations_read->items[at].entry == entry->id) {
            return read_snapshot->materializations_read->items[at].materialization;
        }
    }
    return NULL;
}

static void note_read(ReadSnapshot *read_snapshot, const CacheEntry *entry, const Materialization *materialization) {
    if (find_read(read_snapshot, entry) != materialization) {
        counted_keep(read_snapshot->statement_arena, (Materialization *)materialization);
        list_push(read_snapshot->statement_arena, read_snapshot->materializations_read,
                  (MaterializationRead){.entry = entry->id, .materialization = materialization});
    }
}

/* `*fill` is NULL only where the use does not fill. `*was_hit` says that the rows were kept as they were. */
static bool get_materialization(const Use *use, const CachedPlan *cached, const Materialization **materialization,
                                bool *was_hit, Error *err) {
    CacheEntry *entry = cached->entry;
    *materialization = use->repeats ? find_read(use->read_snapshot, entry) : NULL;
    if (*materialization) {
        *was_hit = true;
        return true;
    }
    if (use->fills && use->read_snapshot->execution.run.executor->is_remote) {
        storage_forget_lost(use->caches, use->read_snapshot, entry);
    }
    EntryState state = entry_state(use->caches->cache, use->read_snapshot->arena, entry);
    *was_hit = state.materialization;
    if (cached_plan_is_plain(cached) && !cached_plan_is_current(use->read_snapshot, cached, &state, was_hit, err)) {
        return false;
    }
    /* A cache does not follow other programs. But a statement that replaces the cache's input must have seen all of it,
     * or it would delete rows that it never read. */
    if (cached_plan_is_plain(cached) && *was_hit &&
        !materialization_has_seen_replaced_files(state.materialization, use->read_snapshot, cached->plan, was_hit,
                                                 err)) {
        return false;
    }
    if (*was_hit) {
        *materialization = state.materialization;
    } else if (use->fills) {
        *materialization = refill(use, cached, &state, err);
    }
    if (*materialization && use->fills) {
        note_read(use->read_snapshot, entry, *materialization);
    }
    return *materialization || !use->fills;
}

const Materialization *cached_plan_materialize(const Caches *caches, ReadSnapshot *read_snapshot,
                                               const CachedPlan *cached, Error *err) {
    const Materialization *materialization;
    return get_materialization(&(Use){.caches = caches, .read_snapshot = read_snapshot, .fills = true, .repeats = true},
                               cached, &materialization, &(bool){false}, err)
               ? materialization
               : NULL;
}

/* ---- One cache read by the fill of another. ---- */

static bool reads_streamed_files(const Materialization *outer, const CachedPlan *cached) {
    for (size_t at = 0; at < cached->inputs.count; at++) {
        const Plan *input = cached->inputs.items[at];
        if (input->kind == PLAN_SCAN && materialization_streams(outer, input->scan.source->location)) {
            return true;
        }
    }
    return false;
}

static bool streams_alike(const Materialization *outer, const CachedPlan *cached, const Materialization *inner) {
    bool alike = true;
    for (size_t at = 0; at < cached->inputs.count; at++) {
        const Source *source = plan_source(cached->inputs.items[at]);
        alike &= !source ||
                 materialization_streams(outer, source->location) == materialization_streams(inner, source->location);
    }
    return alike;
}

/* The blocks of `inner` that descend from the files that `outer` wants. False if they are mixed with those that it has.
 */
static bool choose_wanted(Arena *arena, const Materialization *outer, const Materialization *inner, StoredRows *rows) {
    enum { HAS_WANTED = 1, HAS_KEPT = 2 };
    uint8_t *groups = ARENA_ARRAY(arena, uint8_t, inner->group_count);
    for (const StreamedFile *file = inner->files.items; file < inner->files.items + inner->files.count; file++) {
        const StreamedFile *same = materialization_find_file(outer, file->path);
        if (same) {
            groups[file->group] |= same->group == GROUP_WANTED ? HAS_WANTED : HAS_KEPT;
        }
    }
    for (const GroupedBlock *next = inner->blocks.items; next < inner->blocks.items + inner->blocks.count; next++) {
        if (groups[next->group] == (HAS_WANTED | HAS_KEPT)) {
            return false;
        }
        if (groups[next->group] == HAS_WANTED) {
            list_push(arena, rows, next->stored);
        }
    }
    return true;
}

/* Every block. They name no file, since what they were traced to means nothing to the reader. */
static StoredRows all_rows(Arena *arena, const Materialization *materialization) {
    StoredRows rows = {0};
    for (size_t at = 0; at < materialization->blocks.count; at++) {
        StoredBlock *untraced = arena_copy(arena, materialization->blocks.items[at].stored, sizeof(StoredBlock));
        untraced->file = (Str){0};
        list_push(arena, &rows, untraced);
    }
    return rows;
}

/* `*usable` is false where the fill must compute this part itself, from the files that it wants. */
static bool rows_for_fill(const Use *use, const CachedPlan *cached, const Materialization *inner, bool was_hit,
                          StoredRows *rows, bool *usable, Error *err) {
    Arena *arena = use->read_snapshot->arena;
    Materialization *outer = use->materialization;
    /* Another program may have changed files that `inner` still shows as they were. */
    const Materialization *now = was_hit ? materialization_survey(use->read_snapshot, cached->plan, cached->snapshots,
                                                                  inner, SURVEY_TO_COMPARE, err)
                                         : NULL;
    if (was_hit && !now) {
        return false;
    }
    bool is_behind = inner->is_behind || (now && materialization_differs(now));
    bool is_divided = reads_streamed_files(outer, cached);
    *usable = true;
    if (is_divided && !is_behind && streams_alike(outer, cached, inner) && choose_wanted(arena, outer, inner, rows)) {
        return true;
    }
    *usable = !is_divided || outer->is_whole;
    *rows = all_rows(arena, inner);
    outer->is_behind |= *usable && is_behind;
    return true;
}

/* ---- Matching. ---- */

static bool is_being_filled(const Use *use, const CachedPlan *cached) {
    return use && (use->filled == cached || is_being_filled(use->outer, cached));
}

/* `*leaf` stays NULL if the cache cannot serve after all. */
static bool read_cache(const Use *use, const CachedPlan *cached, const Plan *plan, const Plan **leaf, Error *err) {
    Arena *arena = use->read_snapshot->arena;
    const CacheEntry *entry = cached->entry;
    const Materialization *materialization;
    bool was_hit, usable = true;
    StoredRows rows = {0};
    if (!get_materialization(use, cached, &materialization, &was_hit, err)) {
        return false;
    }
    if (!materialization) {
        *leaf = plan_make(arena, (Plan){.kind = PLAN_STORED,
                                        .output = plan->output,
                                        .columns = plan->output,
                                        .stored.handle = &entry->placeholder});
        return true;
    }
    if (was_hit && use->fills) {
        count_hit(use, cached->entry);
    }
    if (!use->materialization || entry->request.kind != CACHE_PLAIN) {
        rows = all_rows(arena, materialization);
    } else if (!rows_for_fill(use, cached, materialization, was_hit, &rows, &usable, err)) {
        return false;
    }
    *leaf = usable ? plan_stored(arena, entry->request.name, rows, plan->output) : NULL;
    return true;
}

static bool serves_by_name(const Use *use, const CachedPlan *cached, const Plan *plan) {
    return cached_plan_stands_for(use->caches, cached, plan);
}

/* What only renames is passed over, since its input may name a cache, and else is just as equal. */
static bool serves_equal_plan(const Use *use, const CachedPlan *cached, const Plan *plan) {
    return plan_past_renames(plan) == plan && cached_plan_is_equal(use->caches, cached, plan) &&
           cached_plan_has_files_of(use->caches, use->read_snapshot, cached, plan);
}

typedef bool Serves(const Use *use, const CachedPlan *cached, const Plan *plan);

/* `*leaf` stays NULL if no cache serves. */
static bool try_caches(const Use *use, Serves *serves, const Plan *plan, const Plan **leaf, Error *err) {
    const CachedPlan *end = use->caches->all.items + use->caches->all.count;
    for (const CachedPlan *cached = use->caches->all.items; !*leaf && cached < end; cached++) {
        if (!is_being_filled(use, cached) && serves(use, cached, plan) && !read_cache(use, cached, plan, leaf, err)) {
            return false;
        }
    }
    return true;
}

/* Of the first column in `wider` that `columns` lacks. */
static Str name_of_extra(ExprList wider, ExprList columns) {
    size_t at = 0;
    while (at < columns.count && str_equal(wider.items[at]->name, columns.items[at]->name)) {
        at++;
    }
    return wider.items[at]->name;
}

/* A plain cache is passed over for a column that it lacks, as in Spark. A snapshot's rows cannot be computed again. */
static bool check_no_snapshot_is_passed(const Use *use, const Plan *plan, Error *err) {
    const CachedPlan *end = use->caches->all.items + use->caches->all.count;
    for (const CachedPlan *cached = use->caches->all.items; plan->identity && cached < end; cached++) {
        ExprList kept = cached->entry->plan->output;
        if (!cached_plan_is_plain(cached) && plan->output.count > kept.count &&
            cached_plan_is_named(use->caches, cached, plan)) {
            return error_set(err, ERR_SNAPSHOT_LACKS_COLUMN, param_id("objectName", name_of_extra(plan->output, kept)));
        }
    }
    return true;
}

static const Plan *use_caches(const Plan *plan, void *context, Error *err) {
    Use *use = context;
    const Plan *leaf = NULL;
    if (!try_caches(use, serves_by_name, plan, &leaf, err) || !try_caches(use, serves_equal_plan, plan, &leaf, err)) {
        return NULL;
    }
    if (leaf) {
        return leaf;
    }
    return check_no_snapshot_is_passed(use, plan, err) ? plan_rewrite_inputs(&use->memo, plan, use_caches, context, err)
                                                       : NULL;
}

const Plan *cache_use(Cache *cache, ReadSnapshot *read_snapshot, const Plan *plan, bool fills, Error *err) {
    Caches caches = caches_now(cache, read_snapshot->arena);
    return caches.all.count ? use_caches(caches_hide_snapshots(&caches, plan),
                                         &(Use){.caches = &caches,
                                                .read_snapshot = read_snapshot,
                                                .fills = fills,
                                                .memo = {.arena = read_snapshot->arena}},
                                         err)
                            : plan;
}
