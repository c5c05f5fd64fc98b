/* summary.c: what SHOW CACHES and the EXPLAIN of a write say about the caches. */
#include "cache/entry.h"

static void add_once(Arena *arena, StrList *names, Str name) {
    for (size_t at = 0; at < names->count; at++) {
        if (str_equal(names->items[at], name)) {
            return;
        }
    }
    list_push(arena, names, name);
}

static bool is_stale(ReadSnapshot *read_snapshot, const CachedPlan *cached, const EntryState *state) {
    Error ignored;
    bool current;
    if (cached->entry->request.kind != CACHE_PLAIN) {
        return false;
    }
    read_snapshot->seen = (TableVersions){0};
    if (cached_plan_is_current(read_snapshot, cached, state, true, &current, &ignored) && current) {
        return false;
    }
    const Materialization *now = materialization_survey(read_snapshot, cached->plan, cached->snapshots,
                                                        state->materialization, SURVEY_TO_COMPARE, NULL, &ignored);
    return !now || materialization_differs(now);
}

static CacheSummary summarize(const Caches *caches, ReadSnapshot *read_snapshot, const CachedPlan *cached) {
    Arena *arena = read_snapshot->arena;
    EntryState state = entry_state(caches->cache, arena, cached->entry);
    CacheSummary summary = {.request = cached->entry->request, .hits = state.hits};
    summary.state = "empty";
    if (state.materialization) {
        summary.state = is_stale(read_snapshot, cached, &state) ? "stale" : "filled";
    }
    const Kept *kept = state.materialization ? state.materialization->kept : &(Kept){0};
    StoredRows blocks = kept_all_blocks(arena, kept);
    for (size_t at = 0; at < blocks.count; at++) {
        Block *block = blocks.items[at]->block;
        summary.rows += at < kept->rows.count ? block_rows(block) : 0;
        *(block_is_in_memory(block) ? &summary.memory_size : &summary.disk_size) += block_size(block);
    }
    for (size_t at = 0; at < cached->inputs.count; at++) {
        const Plan *input = cached->inputs.items[at];
        if (input->kind != PLAN_VIEW) {
            add_once(arena, &summary.inputs,
                     plan_source(input) ? source_name(arena, plan_source(input)) : plan_handle(input)->name);
        }
    }
    for (const CachedPlan *other = caches->all.items; other < caches->all.items + caches->all.count; other++) {
        if (cached_plan_depends_on(caches, other, cached)) {
            list_push(arena, &summary.dependents, other->entry->request.name);
        }
    }
    return summary;
}

CacheSummaries cache_summarize(Cache *cache, ReadSnapshot *read_snapshot) {
    Caches caches = caches_now(cache, read_snapshot->arena);
    CacheSummaries summaries = {0};
    for (size_t at = 0; at < caches.all.count; at++) {
        list_push(read_snapshot->arena, &summaries, summarize(&caches, read_snapshot, &caches.all.items[at]));
    }
    return summaries;
}

bool cache_has_name(Cache *cache, Str name) {
    pthread_mutex_lock(&cache->lock);
    const CacheEntry *entry = cache->first;
    while (entry && !str_equal(entry->request.name, name)) {
        entry = entry->next;
    }
    bool is_found = entry;
    pthread_mutex_unlock(&cache->lock);
    return is_found;
}

typedef struct PartitionProbe {
    Arena *arena;
    Str location;
    const Batch *partition;
    bool reads;
} PartitionProbe;

static bool probe_listing(void *context, const Source *source, PartitionChooser chooser, Listing *listing, Error *err) {
    PartitionProbe *probe = context;
    uint32_t rows[BATCH_ROWS], count = source_overlaps(probe->arena, source, probe->location);
    bool can_tell = probe->partition && chooser.choose && !source->paths.count &&
                    str_equal(source->location, probe->location) &&
                    source->partition_schema->fields.count == probe->partition->column_count;
    for (size_t at = 0; can_tell && at < probe->partition->column_count; at++) {
        can_tell = type_equal(type_child(source->partition_schema, at), probe->partition->columns[at]->type);
    }
    if (can_tell && !chooser.choose(chooser.context, probe->partition, rows, &count, err)) {
        return false;
    }
    probe->reads |= count > 0;
    listing->files.count = 0;
    return true;
}

bool cached_plan_can_read(ReadSnapshot *read_snapshot, const CachedPlan *cached, const CacheWrite *write, bool *reads,
                          Error *err) {
    PartitionProbe probe = {.arena = read_snapshot->arena, .location = write->location, .partition = write->partition};
    ListingVisitor visitor = {.visit = probe_listing, .context = &probe, .only_surveys = true, .only_compares = true};
    bool ok = read_snapshot_optimize(read_snapshot, read_snapshot->arena, cached->plan, visitor, err);
    *reads = probe.reads;
    return ok;
}

bool cache_list_affected(Cache *cache, ReadSnapshot *read_snapshot, const CacheWrite *write, AffectedCaches *affected,
                         Error *err) {
    Arena *arena = read_snapshot->arena;
    Caches caches = caches_now(cache, arena);
    const PendingSnapshots *snapshots = snapshots_foresee(caches, read_snapshot, write, false, err);
    *affected = (AffectedCaches){0};
    for (const CachedPlan *cached = caches.all.items; snapshots && cached < caches.all.items + caches.all.count;
         cached++) {
        const Source *source =
            cached_plan_is_plain(cached) ? cached_plan_source_at(arena, cached, write->location) : NULL;
        bool reads = false;
        if (source && !cached_plan_can_read(read_snapshot, cached, write, &reads, err)) {
            return false;
        }
        if (reads) {
            AffectedCache line = {.name = cached->entry->request.name,
                                  .chain = event_chain(&caches, cached, source_name(arena, source), write->location),
                                  .becomes_snapshot = snapshots_include(snapshots, cached->entry)};
            list_push(arena, affected, line);
        }
    }
    return snapshots;
}
