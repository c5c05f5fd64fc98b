/* use.c: putting caches in the place of the parts of a plan, and bringing each up to date first. */
#include "cache/entry.h"
#include "rdd/profile.h"

/* Where caches are being used: in a statement's own plan, or in that of a cache that is being filled. */
typedef struct Use Use;
struct Use {
    const Caches *caches;
    Reading *reading;
    bool fills;
    const Known *filled; /* with `fill` and `outer`, NULL in the statement's own plan */
    Fill *fill;
    const Use *outer;
};

static const Plan *use_caches(const Plan *plan, void *context, Error *err);

/* ---- Filling. ---- */

static Str describe_work(Arena *arena, const Fill *fill) {
    if (fill->is_whole) {
        return STR("computed all rows");
    }
    return fill_differs(fill) ? arena_format(arena, "computed the rows of %zu of %zu files, dropped those of %zu",
                                             fill->wanted_files, fill->files.count, fill->dropped_files)
                              : STR("its files have not changed");
}

static void warn_of_refill(const Use *use, const Entry *entry, const CacheEvent *cause) {
    warnings_report(use->reading->optimization.warnings,
                    "The cache of %s was computed again, from the new rows, because of the write \"%s\" (%s). To keep "
                    "the rows from before the write, make the cache a snapshot, with OPTIONS ('snapshot' = 'true') or "
                    "spark.firesteel.cache.snapshot=true, or move that write after this read. SHOW CACHE EVENTS tells "
                    "more.",
                    entry->request.name.data, cause->statement, cause->chain);
}

static CacheEvent describe_fill(const Use *use, const Entry *entry, const EntryState *before, const Fill *fill) {
    Str detail = describe_work(use->reading->arena, fill);
    if (!fill_differs(fill) || (!before->fill && !before->cause.kind)) {
        return event_make(entry, fill_differs(fill) ? "fill" : "keep", detail, use->reading->statement,
                          entry->request.name);
    }
    return before->cause.kind
               ? event_make(entry, "refill", detail, str_from(before->cause.statement), str_from(before->cause.chain))
               : event_make(entry, "refill", detail, STR("a change outside this engine, or to a snapshot"),
                            entry->request.name);
}

/* Where two sessions filled it at once, the first one's rows stay. */
static const Fill *install(const Use *use, Entry *entry, const EntryState *before, Fill *fill, int64_t start) {
    Cache *cache = use->caches->cache;
    EntryState *state = &entry->state;
    CacheEvent event = describe_fill(use, entry, before, fill);
    event.nanoseconds = profile_clock() - start;
    bool own_write = before->cause_is_write && fill_needs_rows(fill);
    pthread_mutex_lock(&cache->lock);
    bool warns = own_write && !state->warned && !use->outer;
    state->warned |= own_write;

    event_log(cache, event);
    if (!state->fill || state->fill == before->fill) {
        counted_release(state->fill);
        state->fill = fill;
        fill->counted.references++;
        state->stale = state->changes != before->changes;
        state->cause.kind = state->stale ? state->cause.kind : NULL;
        state->cause_is_write &= state->stale;
    } else if (entry->request.kind != CACHE_PLAIN) {
        fill = state->fill;
        counted_keep(use->reading->arena, fill);
    }
    pthread_mutex_unlock(&cache->lock);
    if (warns) {
        warn_of_refill(use, entry, &before->cause);
    }
    return fill;
}

static const Fill *refill(const Use *use, const Known *known, const EntryState *before, Error *err) {
    Entry *entry = known->entry;
    int64_t start = profile_clock();
    Fill *fill = fill_survey(use->reading, known->plan, known->snapshots, before->fill, err);
    bool ok = fill;
    if (ok && fill_needs_rows(fill)) {
        const Plan *plan = use_caches(known->plan, &(Use){use->caches, use->reading, true, known, fill, use}, err);
        ok = plan && fill_add_rows(fill, use->reading, plan, err) && storage_place(fill, entry->request.level, err);
    }
    if (!ok) {
        err->origin = (Origin){0}; /* it lies in the statement that made the cache */
        error_in(err, "filling the cache of %s", entry->request.name.data);
        return NULL;
    }
    return install(use, entry, before, fill, start);
}

static void count_hit(const Use *use, Entry *entry) {
    Cache *cache = use->caches->cache;
    Str chain = use->filled ? arena_format(use->reading->arena, "%s -> %s", entry->request.name.data,
                                           use->filled->entry->request.name.data)
                            : entry->request.name;
    pthread_mutex_lock(&cache->lock);
    entry->state.hits++;

    event_log(cache, event_make(entry, "hit", STR(""), use->reading->statement, chain));
    pthread_mutex_unlock(&cache->lock);
}

/* A cache does not follow other programs. But a statement that replaces the cache's input must have seen all of it, or
 * it would delete rows that it never read. The survey also puts the files in the statement's read set. */
static bool has_all_replaced_rows(const Use *use, const Known *known, const Fill *fill, bool *has_all, Error *err) {
    *has_all = true;
    if (!fill_reads_replaced_rows(fill, use->reading)) {
        return true;
    }
    const Fill *now = fill_survey(use->reading, known->plan, known->snapshots, fill, err);
    *has_all = now && !fill_needs_rows(now);
    return now;
}

/* `*fill` is NULL only where the use does not fill. `*was_hit` says that the rows were kept as they were. */
static bool get_fill(const Use *use, const Known *known, const Fill **fill, bool *was_hit, Error *err) {
    Entry *entry = known->entry;
    if (use->fills && use->reading->execution.run.executor->is_remote) {
        storage_forget_lost(use->caches, use->reading, entry);
    }
    EntryState state = entry_state(use->caches->cache, use->reading->arena, entry);
    *was_hit = state.fill && entry->request.kind != CACHE_PLAIN;
    if (!*was_hit && state.fill && !state.stale && state.fill->snapshots == known->snapshots &&
        !fill_is_current(state.fill, use->reading, was_hit, err)) {
        return false;
    }
    if (*was_hit && entry->request.kind == CACHE_PLAIN &&
        !has_all_replaced_rows(use, known, state.fill, was_hit, err)) {
        return false;
    }
    if (*was_hit && use->fills) {
        count_hit(use, entry);
    }
    *fill = *was_hit ? state.fill : use->fills ? refill(use, known, &state, err) : NULL;
    return *fill || !use->fills;
}

const Fill *known_fill(const Caches *caches, Reading *reading, const Known *known, Error *err) {
    const Fill *fill;
    return get_fill(&(Use){caches, reading, true}, known, &fill, &(bool){false}, err) ? fill : NULL;
}

/* ---- One cache read by the fill of another. ---- */

static bool reads_streamed_files(const Fill *outer, const Known *known) {
    for (size_t at = 0; at < known->inputs.count; at++) {
        const Plan *input = known->inputs.items[at];
        if (input->kind == PLAN_SCAN && fill_streams(outer, input->source->location)) {
            return true;
        }
    }
    return false;
}

static bool streams_alike(const Fill *outer, const Known *known, const Fill *inner) {
    bool alike = true;
    for (size_t at = 0; at < known->inputs.count; at++) {
        const Source *source = known->inputs.items[at]->source;
        alike &= !source || fill_streams(outer, source->location) == fill_streams(inner, source->location);
    }
    return alike;
}

/* The blocks of `inner` that descend from the files that `outer` wants. False if they are mixed with those that it has.
 */
static bool choose_wanted(Arena *arena, const Fill *outer, const Fill *inner, StoredRows *rows) {
    enum { HAS_WANTED = 1, HAS_KEPT = 2 };
    uint8_t *groups = ARENA_ARRAY(arena, uint8_t, inner->group_count);
    for (const StreamedFile *file = inner->files.items; file < inner->files.items + inner->files.count; file++) {
        const StreamedFile *same = fill_find_file(outer, file->path);
        groups[file->group] |= !same ? 0 : same->group == GROUP_WANTED ? HAS_WANTED : HAS_KEPT;
    }
    for (const GroupedPiece *next = inner->pieces.items; next < inner->pieces.items + inner->pieces.count; next++) {
        if (groups[next->group] == (HAS_WANTED | HAS_KEPT)) {
            return false;
        }
        if (groups[next->group] == HAS_WANTED) {
            list_push(arena, rows, next->piece->stored);
        }
    }
    return true;
}

/* Every block. They name no file, since what they were traced to means nothing to the reader. */
static StoredRows all_rows(Arena *arena, const Fill *fill) {
    StoredRows rows = {0};
    for (size_t at = 0; at < fill->pieces.count; at++) {
        StoredBlock *untraced = arena_copy(arena, fill->pieces.items[at].piece->stored, sizeof(StoredBlock));
        untraced->file = (Str){0};
        list_push(arena, &rows, untraced);
    }
    return rows;
}

/* `*usable` is false where the fill must compute this part itself, from the files that it wants. */
static bool rows_for_fill(const Use *use, const Known *known, const Fill *inner, bool was_hit, StoredRows *rows,
                          bool *usable, Error *err) {
    Arena *arena = use->reading->arena;
    Fill *outer = use->fill;
    /* Another program may have changed files that `inner` still shows as they were. */
    const Fill *now = was_hit ? fill_survey(use->reading, known->plan, known->snapshots, inner, err) : NULL;
    if (was_hit && !now) {
        return false;
    }
    bool is_behind = now && fill_differs(now), is_divided = reads_streamed_files(outer, known);
    *usable = true;
    if (is_divided && !is_behind && streams_alike(outer, known, inner) && choose_wanted(arena, outer, inner, rows)) {
        return true;
    }
    *usable = !is_divided || outer->is_whole;
    *rows = all_rows(arena, inner);
    outer->other_files += *usable && is_behind; /* so that the next look at its files finds them changed */
    return true;
}

/* ---- Matching. ---- */

static bool is_being_filled(const Use *use, const Known *known) {
    return use && (use->filled == known || is_being_filled(use->outer, known));
}

/* `*leaf` stays NULL if the cache cannot serve after all. */
static bool read_cache(const Use *use, const Known *known, const Plan *plan, const Plan **leaf, Error *err) {
    Arena *arena = use->reading->arena;
    const Entry *entry = known->entry;
    const Fill *fill;
    bool was_hit, usable = true;
    StoredRows rows = {0};
    if (!get_fill(use, known, &fill, &was_hit, err)) {
        return false;
    }
    if (!fill) {
        *leaf = plan_make(arena, (Plan){.kind = PLAN_STORED,
                                        .output = plan->output,
                                        .columns = plan->output,
                                        .handle = &entry->placeholder});
        return true;
    }
    if (!use->fill || entry->request.kind != CACHE_PLAIN) {
        rows = all_rows(arena, fill);
    } else if (!rows_for_fill(use, known, fill, was_hit, &rows, &usable, err)) {
        return false;
    }
    *leaf = usable ? plan_stored(arena, entry->request.name, rows, plan->output) : NULL;
    return true;
}

static const Plan *use_caches(const Plan *plan, void *context, Error *err) {
    const Use *use = context;
    Arena *arena = use->reading->arena;
    for (const Known *known = use->caches->all.items; known < use->caches->all.items + use->caches->all.count;
         known++) {
        const Plan *leaf = NULL;
        if (!is_being_filled(use, known) && known_matches(use->caches, known, plan) &&
            (!read_cache(use, known, plan, &leaf, err) || leaf)) {
            return leaf;
        }
    }
    plan = plan_map_children(arena, plan, use_caches, context, err);
    return plan ? plan_map_subqueries(arena, plan, use_caches, context, err) : NULL;
}

const Plan *cache_use(Cache *cache, Reading *reading, const Plan *plan, bool fills, Error *err) {
    Caches caches = caches_now(cache, reading->arena);
    return caches.all.count ? use_caches(caches_hide_snapshots(&caches, plan), &(Use){&caches, reading, fills}, err)
                            : plan;
}
