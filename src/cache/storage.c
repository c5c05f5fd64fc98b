/* storage.c: storage levels, on top of the block store, which moves the least recently read blocks to disk when the
 * budget is spent. A cache whose level has no disk gives up what was moved, and computes it again when it is read. */
#include "cache/entry.h"

bool storage_place(const Fill *fill, StorageLevel level, Error *err) {
    bool ok = true;
    for (size_t at = 0; ok && !level.memory && at < fill->pieces.count; at++) {
        ok = block_spill(fill->pieces.items[at].piece->stored->block, err);
    }
    return ok;
}

static size_t count_spilled(const Fill *fill) {
    size_t count = 0;
    for (size_t at = 0; at < fill->pieces.count; at++) {
        count += !block_is_in_memory(fill->pieces.items[at].piece->stored->block);
    }
    return count;
}

static void review_entry(const Caches *caches, const Reading *reading, Entry *entry) {
    Cache *cache = caches->cache;
    EntryState before = entry_state(cache, caches->arena, entry);
    size_t spilled = before.fill && entry->request.level.memory ? count_spilled(before.fill) : 0;
    if (!spilled || spilled == before.spilled_blocks) {
        return;
    }
    bool evicts = !entry->request.level.disk && entry->request.kind == CACHE_PLAIN;
    Fill *rest = evicts ? fill_without_spilled(caches->arena, before.fill) : NULL;
    Str detail =
        arena_format(caches->arena, "%zu of %zu blocks found no room in memory", spilled, before.fill->pieces.count);
    CacheEvent event =
        event_make(entry, evicts ? "eviction" : "spill", detail, reading->statement, entry->request.name);
    pthread_mutex_lock(&cache->lock);
    EntryState *state = &entry->state;
    if (state->fill == before.fill) {
        event_log(cache, event);
        state->spilled_blocks = evicts ? 0 : spilled;
        if (evicts) {
            counted_release(state->fill);
            state->fill = rest;
            state->stale = true;
            state->cause = state->cause.kind ? state->cause : event;
            rest = NULL;
        }
    }
    pthread_mutex_unlock(&cache->lock);
    counted_release(rest);
}

void cache_review_memory(Cache *cache, const Reading *reading) {
    Caches caches = caches_now(cache, arena_child(reading->arena));
    for (size_t at = 0; at < caches.all.count; at++) {
        review_entry(&caches, reading, caches.all.items[at].entry);
    }
    arena_free(caches.arena);
}
