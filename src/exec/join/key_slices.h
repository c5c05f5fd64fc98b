/* key_slices.h: the keys of a build side in slices of a batch, so that threads can work on them with no arena.
 *
 * Work is handed out in chunks of KEY_CHUNK_SLICES slices. */
#pragma once

#include "base/os/thread.h"
#include "vector/vector.h"

enum { KEY_CHUNK_SLICES = 16, KEY_CHUNK_ROWS = KEY_CHUNK_SLICES * BATCH_ROWS };

typedef struct KeySlices {
    const Vector **vectors; /* slice by slice, one for each key */
    size_t key_count;
    size_t count;
    size_t chunk_count;
    ThreadPool *pool; /* NULL where one chunk holds all */
} KeySlices;

KeySlices key_slices_of(Arena *arena, const Vector *const *keys, size_t key_count, ThreadPool *pool);

static inline const Vector *const *key_slice_at(const KeySlices *slices, size_t slice) {
    return slices->vectors + slice * slices->key_count;
}

/* Calls `work(context, slice)` for every slice. Those of a chunk are taken in order, by one thread. */
void key_slices_run(const KeySlices *slices, void (*work)(void *context, size_t slice), void *context);

static inline bool key_is_integer(const Type *type) { return type->storage <= STORAGE_INT64; }

/* The values of at most BATCH_ROWS rows of an integer key, widened: its own, or else `room`, filled. A NULL's value
 * means nothing. */
const int64_t *key_integers(const Vector *key, int64_t *room);
/* The same of just the rows that are not NULL. */
const int64_t *key_valid_integers(const Vector *key, int64_t *room, size_t *count);

typedef struct KeyRange {
    int64_t minimum, maximum; /* they cross if every row is NULL */
    bool is_sorted;           /* no row is NULL, and none is below the one before it */
} KeyRange;

/* Of one of the keys, which is an integer. */
KeyRange key_slices_range(Arena *scratch, const KeySlices *slices, size_t key);
