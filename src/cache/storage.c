/* storage.c: storage levels, on top of the block store, which moves the least recently read blocks to disk when the
 * budget is spent. A cache whose level has no disk gives up what was moved, and computes it again when it is read. */
#include "cache/entry.h"

bool storage_place(Arena *scratch, const Materialization *materialization, StorageLevel level, Error *err) {
    StoredRows blocks = level.memory ? (StoredRows){0} : kept_all_blocks(scratch, materialization->kept);
    bool ok = true;
    for (size_t at = 0; ok && at < blocks.count; at++) {
        ok = block_spill(blocks.items[at]->block, err);
    }
    return ok;
}

static bool is_spilled(Block *block) { return !block_is_in_memory(block); }

static size_t count_blocks(StoredRows blocks, bool (*counts)(Block *block)) {
    size_t count = 0;
    for (size_t at = 0; at < blocks.count; at++) {
        count += counts(blocks.items[at]->block);
    }
    return count;
}

/* The lock is held. It takes over `rest`. */
static void evict(EntryState *state, Materialization *rest, CacheEvent event) {
    counted_release(state->materialization);
    state->materialization = rest;
    state->stale = true;
    state->cause = state->cause.kind ? state->cause : event;
}

void storage_forget_lost(const Caches *caches, const ReadSnapshot *read_snapshot, CacheEntry *entry) {
    Cache *cache = caches->cache;
    EntryState before = entry_state(cache, caches->arena, entry);
    bool can_be_lost = before.materialization && entry->request.kind == CACHE_PLAIN;
    StoredRows blocks = can_be_lost ? kept_all_blocks(caches->arena, before.materialization->kept) : (StoredRows){0};
    size_t lost = count_blocks(blocks, block_is_lost);
    if (!lost) {
        return;
    }
    Materialization *rest = materialization_without_spilled(caches->arena, before.materialization);
    Str detail = arena_format(caches->arena, "%zu of %zu blocks were lost with a node", lost, blocks.count);
    CacheEvent event = event_make(entry, "eviction", detail, read_snapshot->statement, entry->request.name);
    pthread_mutex_lock(&cache->lock);
    if (entry->state.materialization == before.materialization) {
        event_log(cache, event);
        evict(&entry->state, rest, event);
        rest = NULL;
    }
    pthread_mutex_unlock(&cache->lock);
    counted_release(rest);
}

static void review_entry(const Caches *caches, const ReadSnapshot *read_snapshot, CacheEntry *entry) {
    Cache *cache = caches->cache;
    EntryState before = entry_state(cache, caches->arena, entry);
    StoredRows rows =
        before.materialization && entry->request.level.memory ? before.materialization->kept->rows : (StoredRows){0};
    size_t spilled = count_blocks(rows, is_spilled);
    if (!spilled || spilled == before.spilled_blocks) {
        return;
    }
    bool evicts = !entry->request.level.disk && entry->request.kind == CACHE_PLAIN;
    Materialization *rest = evicts ? materialization_without_spilled(caches->arena, before.materialization) : NULL;
    Str detail = arena_format(caches->arena, "%zu of %zu blocks did not fit in memory", spilled, rows.count);
    CacheEvent event =
        event_make(entry, evicts ? "eviction" : "spill", detail, read_snapshot->statement, entry->request.name);
    pthread_mutex_lock(&cache->lock);
    EntryState *state = &entry->state;
    if (state->materialization == before.materialization) {
        event_log(cache, event);
        state->spilled_blocks = evicts ? 0 : spilled;
        if (evicts) {
            evict(state, rest, event);
            rest = NULL;
        }
    }
    pthread_mutex_unlock(&cache->lock);
    counted_release(rest);
}

void cache_review_memory(Cache *cache, const ReadSnapshot *read_snapshot) {
    Caches caches = caches_now(cache, arena_child(read_snapshot->arena));
    for (size_t at = 0; at < caches.all.count; at++) {
        review_entry(&caches, read_snapshot, caches.all.items[at].entry);
    }
    arena_free(caches.arena);
}
