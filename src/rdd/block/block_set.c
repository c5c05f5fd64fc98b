/* Counted sets of blocks, and the slots that keep them between jobs. */
#include "rdd/block/block_set.h"

void broadcast_drop(Broadcast *broadcast) {
    arena_free(broadcast->arena);
    broadcast->arena = NULL;
    broadcast->value = NULL;
}

/* A cache has one for each partition, so it is a single allocation and not an arena. */
struct BlockSet {
    atomic_size_t references;
    Budget *budget;
    Arena *notes;
    Broadcast broadcast;
    size_t count;
    Block *blocks[];
};

static size_t set_size(size_t count) { return sizeof(BlockSet) + count * sizeof(Block *); }

BlockSet *block_set_new(Budget *budget, BlockList blocks, Arena *notes, Error *err) {
    BlockSet *set = memory_allocate(budget, set_size(blocks.count), err);
    if (!set) {
        blocks_free(blocks);
        arena_free(notes);
        return NULL;
    }
    *set = (BlockSet){.references = 1,
                      .budget = budget,
                      .notes = notes,
                      .broadcast = {.lock = PTHREAD_MUTEX_INITIALIZER},
                      .count = blocks.count};
    for (size_t at = 0; at < blocks.count; at++) {
        set->blocks[at] = blocks.items[at];
    }
    return set;
}

void block_set_release(BlockSet *set) {
    if (set && --set->references == 0) {
        broadcast_drop(&set->broadcast);
        blocks_free(block_set_blocks(set));
        arena_free(set->notes);
        memory_free(set->budget, set, set_size(set->count));
    }
}

static void release_deferred(void *set) { block_set_release(set); }

void block_set_keep(Arena *arena, BlockSet *set) {
    set->references++;
    arena_defer(arena, release_deferred, set);
}

BlockList block_set_blocks(BlockSet *set) { return (BlockList){.items = set->blocks, .count = set->count}; }

Broadcast *block_set_broadcast(BlockSet *set) { return &set->broadcast; }

/* ---- Slots. ---- */

static KeptOutput *kept_output_new(Arena *arena, uint32_t slot_count) {
    KeptOutput *kept = ARENA_NEW(arena, KeptOutput);
    *kept = (KeptOutput){.budget = arena_budget(arena), .slot_count = slot_count, .lock = PTHREAD_MUTEX_INITIALIZER};
    return kept;
}

KeptOutput *kept_output_for_stage(Arena *arena) {
    KeptOutput *kept = kept_output_new(arena, 1);
    kept->persistence = PERSIST_IN_MEMORY;
    return kept;
}

KeptOutput *kept_output_for_cache(Arena *arena, uint32_t partition_count) {
    KeptOutput *kept = kept_output_new(arena, partition_count);
    kept->by_partition = true;
    return kept;
}

/* The lock is held. */
static void empty_slots(KeptOutput *kept) {
    for (uint32_t slot = 0; kept->slots && slot < kept->slot_count; slot++) {
        block_set_release(kept->slots[slot]);
    }
    memory_free(kept->budget, (void *)kept->slots, kept->slot_count * sizeof(BlockSet *));
    kept->slots = NULL;
    kept->filled_count = 0;
}

Persistence kept_output_persistence(KeptOutput *kept) {
    pthread_mutex_lock(&kept->lock);
    Persistence persistence = kept->persistence;
    pthread_mutex_unlock(&kept->lock);
    return persistence;
}

void kept_output_set_persistence(KeptOutput *kept, Persistence persistence) {
    pthread_mutex_lock(&kept->lock);
    kept->persistence = persistence;
    if (persistence == PERSIST_NONE) {
        empty_slots(kept);
    }
    pthread_mutex_unlock(&kept->lock);
}

void kept_output_clear(KeptOutput *kept) {
    pthread_mutex_lock(&kept->lock);
    empty_slots(kept);
    pthread_mutex_unlock(&kept->lock);
}

bool kept_output_is_full(KeptOutput *kept) {
    pthread_mutex_lock(&kept->lock);
    bool is_full = kept->filled_count == kept->slot_count;
    pthread_mutex_unlock(&kept->lock);
    return is_full;
}

BlockSet *kept_output_get(KeptOutput *kept, uint32_t slot) {
    ASSERT(slot < kept->slot_count);
    pthread_mutex_lock(&kept->lock);
    BlockSet *set = kept->slots ? kept->slots[slot] : NULL;
    if (set) {
        set->references++;
    }
    pthread_mutex_unlock(&kept->lock);
    return set;
}

/* Gives a new reference to the set that the slot then has, or to `set` if nothing is kept. The lock is held. */
static BlockSet *fill_slot(KeptOutput *kept, uint32_t slot, BlockSet *set, Error *err) {
    if (kept->persistence != PERSIST_NONE) {
        if (!kept->slots) {
            kept->slots = memory_allocate_zeroed(kept->budget, kept->slot_count * sizeof(BlockSet *), err);
        }
        if (!kept->slots) {
            return NULL;
        }
        if (!kept->slots[slot]) {
            set->references++;
            kept->slots[slot] = set;
            kept->filled_count++;
        }
        set = kept->slots[slot];
    }
    set->references++;
    return set;
}

BlockSet *kept_output_put(KeptOutput *kept, uint32_t slot, BlockList blocks, Error *err) {
    ASSERT(slot < kept->slot_count);
    BlockSet *own = block_set_new(kept->budget, blocks, NULL, err), *winner = NULL;
    bool ok = own, spills = kept_output_persistence(kept) == PERSIST_ON_DISK;
    for (size_t at = 0; ok && spills && at < blocks.count; at++) {
        ok = block_spill(blocks.items[at], err);
    }
    if (ok) {
        pthread_mutex_lock(&kept->lock);
        winner = fill_slot(kept, slot, own, err);
        pthread_mutex_unlock(&kept->lock);
    }
    block_set_release(own);
    return winner;
}
