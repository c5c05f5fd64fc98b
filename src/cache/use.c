/* use.c: putting caches in the place of the parts of a plan, and bringing each up to date first. */
#include "cache/use.h"

#include "value/datetime/clock_readings.h"

/* ---- Bringing a cache up to date. ---- */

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
                            bool follows, bool *is_current, Error *err) {
    *is_current = false;
    if (state->materialization && !state->stale && state->materialization->snapshots == cached->snapshots &&
        !materialization_is_current(state->materialization, read_snapshot, is_current, err)) {
        return false;
    }
    bool is_outdated = follows && !*is_current && entry_was_filled(state);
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
    if (cached_plan_is_plain(cached) &&
        !cached_plan_is_current(use->read_snapshot, cached, &state, use->fills, was_hit, err)) {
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
        *materialization = refill_run(use, cached, &state, err);
    } else {
        refill_explain(use, cached, &state);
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

static bool reads_divided_files(const KeptPart *outer, const CachedPlan *cached) {
    for (size_t at = 0; at < cached->inputs.count; at++) {
        const Source *source = plan_source(cached->inputs.items[at]);
        if (source && names_contain(outer->locations, source->location)) {
            return true;
        }
    }
    return false;
}

static bool is_divided_alike(const KeptPart *outer, const CachedPlan *cached, const KeptPart *inner) {
    bool alike = inner;
    for (size_t at = 0; alike && at < cached->inputs.count; at++) {
        const Source *source = plan_source(cached->inputs.items[at]);
        alike = !source ||
                names_contain(outer->locations, source->location) == names_contain(inner->locations, source->location);
    }
    return alike;
}

/* The blocks of `inner` that descend from the files that `outer` wants. False if they are mixed with those that it has.
 */
static bool choose_wanted(Arena *arena, const KeptPart *outer, const KeptPart *inner, StoredRows *rows) {
    enum { HAS_WANTED = 1, HAS_KEPT = 2 };
    uint8_t *groups = ARENA_ARRAY(arena, uint8_t, inner->spans_of_groups.count);
    for (size_t at = 0; at < inner->units.count; at++) {
        size_t same = kept_part_find(outer, inner->units.items[at].path);
        if (same != SIZE_MAX) {
            groups[inner->groups[at]] |= outer->groups[same] == GROUP_WANTED ? HAS_WANTED : HAS_KEPT;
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
static StoredRows all_rows(Arena *arena, const Kept *kept) {
    StoredRows rows = {0};
    for (size_t at = 0; at < kept->rows.count; at++) {
        StoredBlock *untraced = arena_copy(arena, kept->rows.items[at], sizeof(StoredBlock));
        untraced->file = (Str){0};
        list_push(arena, &rows, untraced);
    }
    return rows;
}

/* `*usable` is false where the fill must compute this part itself, from the files that it wants. */
static bool rows_for_fill(const Use *use, const CachedPlan *cached, const Materialization *inner, bool was_hit,
                          StoredRows *rows, bool *usable, Error *err) {
    Arena *arena = use->read_snapshot->arena;
    /* Another program may have changed files that `inner` still shows as they were. */
    const Materialization *now = was_hit ? materialization_survey(use->read_snapshot, cached->plan, cached->snapshots,
                                                                  inner, SURVEY_TO_COMPARE, NULL, err)
                                         : NULL;
    if (was_hit && !now) {
        return false;
    }
    bool is_behind = inner->is_behind || (now && materialization_differs(now));
    const KeptPart *outer = use->update ? use->update->next : NULL, *by_file = kept_rows_by_file(inner->kept);
    bool is_divided = outer && reads_divided_files(outer, cached);
    bool is_by_key = is_divided && outer->method == PART_BY_KEY; /* so it tests the rows that it is given */
    *usable = true;
    if (is_divided && !is_by_key && !is_behind && is_divided_alike(outer, cached, by_file) &&
        choose_wanted(arena, outer, by_file, rows)) {
        return true;
    }
    *usable = !is_divided || !use->update->old || (is_by_key && !is_behind);
    *rows = all_rows(arena, inner->kept);
    use->materialization->is_behind |= *usable && is_behind;
    return true;
}

/* The blocks may end in columns that only a refill reads. */
static const Plan *read_rows(Arena *arena, Str name, const Kept *kept, StoredRows rows, ExprList output) {
    ExprList columns = output;
    for (size_t at = output.count; kept->row_schema && at < kept->row_schema->fields.count; at++) {
        Field field = kept->row_schema->fields.items[at];
        list_push(arena, &columns, expr_new_column(arena, field.name, field.type, true));
    }
    const Plan *leaf = plan_stored(arena, name, rows, columns);
    return columns.count > output.count ? plan_project(arena, leaf, output) : leaf;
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
    if (materialization->has_read_clock && use->fills) {
        clock_readings_add();
    }
    if (was_hit && use->fills) {
        count_hit(use, cached->entry);
    }
    if (!use->materialization || entry->request.kind != CACHE_PLAIN) {
        rows = all_rows(arena, materialization->kept);
    } else if (!rows_for_fill(use, cached, materialization, was_hit, &rows, &usable, err)) {
        return false;
    }
    *leaf = usable ? read_rows(arena, entry->request.name, materialization->kept, rows, plan->output) : NULL;
    return true;
}

static bool serves_by_name(const Use *use, const CachedPlan *cached, const Plan *plan) {
    return cached_plan_stands_for(use->caches, cached, plan);
}

/* What only renames is passed over, since its input may name a cache, and else is just as equal. */
static bool serves_equal_plan(const Use *use, const CachedPlan *cached, const Plan *plan) {
    return plan_past_renames(plan) == plan && cached_plan_is_equal(use->caches, cached, plan) &&
           cached_plan_has_files_of(use->caches, use->read_snapshot, cached, plan, use->fills);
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

bool use_finds_cache(const Use *use, const Plan *plan) {
    const CachedPlan *end = use->caches->all.items + use->caches->all.count;
    for (const CachedPlan *cached = use->caches->all.items; cached < end; cached++) {
        if (!is_being_filled(use, cached) &&
            (cached_plan_is_named(use->caches, cached, plan) || cached_plan_is_equal(use->caches, cached, plan))) {
            return true;
        }
    }
    return false;
}

const Plan *use_caches(const Plan *plan, void *context, Error *err) {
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
