/* frame_store.c: two lists of frames, both searched from their newest end. */
#include "dataframe/frame_store.h"

#include "dataframe/checkpoints.h"

/* The recent frames of one session take at most this share of the budget. */
enum { MAX_RECENT_FRAMES = 20000, BUDGET_DIVISOR = 16 };

/* ---- Retained frames. ---- */

static Frame **find_retained(const FrameStore *store, int64_t plan_id) {
    for (size_t at = store->retained.count; at-- > 0;) {
        if (store->retained.items[at]->plan_id == plan_id) {
            return &store->retained.items[at];
        }
    }
    return NULL;
}

void frame_store_retain(FrameStore *store, Frame *frame) {
    /* list_push would copy the list after every release, into an arena that lasts as long as the session. */
    if (store->retained.count == store->retained_capacity) {
        Frame **old = store->retained.items;
        store->retained_capacity = store->retained_capacity * 2 + 64;
        store->retained.items = ARENA_ARRAY(store->arena, Frame *, store->retained_capacity);
        for (size_t at = 0; at < store->retained.count; at++) {
            store->retained.items[at] = old[at];
        }
    }
    frame->counted.references++;
    store->retained.items[store->retained.count++] = frame;
}

void frame_store_release(FrameStore *store, int64_t plan_id) {
    Frame **slot = find_retained(store, plan_id);
    if (slot) {
        counted_release(*slot);
        Frame **last = store->retained.items + --store->retained.count;
        memmove(slot, slot + 1, (size_t)(last - slot) * sizeof(Frame *));
    }
}

/* ---- Recent frames. ---- */

static Frame *move_to_end(FrameStore *store, size_t position) {
    Frame **frames = store->recent.items, *frame = frames[position];
    memmove(frames + position, frames + position + 1, (store->recent.count - position - 1) * sizeof(Frame *));
    frames[store->recent.count - 1] = frame;
    return frame;
}

static void evict(FrameStore *store, size_t position) {
    Frame *frame = move_to_end(store, position);
    store->recent.count--;
    store->recent_size -= frame->size;
    counted_release(frame);
}

static bool is_cached(const FrameStore *store, Frame *frame) {
    frame->was_cached =
        frame->was_cached && cache_is_of(store->session->engine->cache, frame->counted.arena, frame->relation.plan);
    return frame->was_cached;
}

Frame *frame_store_find(FrameStore *store, int64_t plan_id, uint64_t fingerprint) {
    Frame **retained = fingerprint ? NULL : find_retained(store, plan_id);
    if (retained) {
        return *retained;
    }
    for (size_t at = store->recent.count; at-- > 0;) {
        const Frame *frame = store->recent.items[at];
        if (frame->plan_id == plan_id && (!fingerprint || frame->fingerprint == fingerprint)) {
            return move_to_end(store, at);
        }
    }
    return NULL;
}

void frame_store_add(FrameStore *store, Frame *frame) {
    ASSERT(frame->fingerprint && !frame->is_action);
    size_t limit = budget_limit(arena_budget(store->arena)) / BUDGET_DIVISOR;
    frame->counted.references++;
    frame->size = arena_size(frame->counted.arena);
    store->recent_size += frame->size;
    for (size_t left = store->recent.count;
         left && (store->recent.count == MAX_RECENT_FRAMES || store->recent_size > limit); left--) {
        if (is_cached(store, store->recent.items[0])) {
            move_to_end(store, 0);
        } else {
            evict(store, 0);
        }
    }
    if (store->recent.count == MAX_RECENT_FRAMES) { /* all are cached */
        evict(store, 0);
    }
    if (!store->recent.items) {
        store->recent.items = ARENA_ARRAY(store->arena, Frame *, MAX_RECENT_FRAMES);
    }
    store->recent.items[store->recent.count++] = frame;
}

void frame_store_trim(FrameStore *store) {
    for (size_t at = store->recent.count; at-- > 0;) {
        if (!is_cached(store, store->recent.items[at])) {
            evict(store, at);
        }
    }
}

void frame_store_close(FrameStore *store) {
    checkpoints_release_all(store);
    while (store->recent.count) {
        evict(store, store->recent.count - 1);
    }
    while (store->retained.count) {
        counted_release(store->retained.items[--store->retained.count]);
    }
}
