/* key_slices.c: slicing keys, and reading them as integers. */
#include "exec/join/key_slices.h"

#include "base/os/simd.h"
#include "vector/gather.h"

KeySlices key_slices_of(Arena *arena, const Vector *const *keys, size_t key_count, ThreadPool *pool) {
    size_t rows = keys[0]->count;
    KeySlices slices = {.key_count = key_count,
                        .count = round_up(rows, BATCH_ROWS) / BATCH_ROWS,
                        .chunk_count = round_up(rows, KEY_CHUNK_ROWS) / KEY_CHUNK_ROWS,
                        .pool = rows > KEY_CHUNK_ROWS ? pool : NULL};
    const Vector **next = slices.vectors = ARENA_ARRAY(arena, const Vector *, slices.count *key_count);
    for (size_t first = 0; first < rows; first += BATCH_ROWS) {
        for (size_t key = 0; key < key_count; key++) {
            *next++ = vector_slice(arena, keys[key], (uint32_t)first, (uint32_t)MIN(rows - first, BATCH_ROWS));
        }
    }
    return slices;
}

typedef struct SliceWork {
    size_t slice_count;
    void (*work)(void *context, size_t slice);
    void *context;
} SliceWork;

static void run_chunk(void *context, size_t chunk) {
    const SliceWork *job = context;
    size_t end = MIN((chunk + 1) * KEY_CHUNK_SLICES, job->slice_count);
    for (size_t slice = chunk * KEY_CHUNK_SLICES; slice < end; slice++) {
        job->work(job->context, slice);
    }
}

void key_slices_run(const KeySlices *slices, void (*work)(void *context, size_t slice), void *context) {
    thread_pool_run(slices->pool, slices->chunk_count, run_chunk,
                    &(SliceWork){.slice_count = slices->count, .work = work, .context = context});
}

static ALWAYS_INLINE void widen_body(const void *restrict values, Storage storage, size_t count,
                                     int64_t *restrict wide) {
    for (size_t row = 0; storage == STORAGE_INT32 && row < count; row++) {
        wide[row] = ((const int32_t *)values)[row];
    }
    for (size_t row = 0; storage == STORAGE_INT16 && row < count; row++) {
        wide[row] = ((const int16_t *)values)[row];
    }
    for (size_t row = 0; storage == STORAGE_INT8 && row < count; row++) {
        wide[row] = (int64_t)((const int8_t *)values)[row];
    }
}
SIMD_PROCEDURE(widen, (const void *values, Storage storage, size_t count, int64_t *wide),
               (values, storage, count, wide))

const int64_t *key_integers(const Vector *key, int64_t *room) {
    ASSERT(key_is_integer(key->type) && key->count <= BATCH_ROWS);
    bool is_flat = key->form == VECTOR_FLAT;
    if (key->type->storage == STORAGE_INT64) {
        gather_values(room, key, (RowSet){.count = is_flat ? 0 : key->count});
        return is_flat ? key->values : room;
    }
    int32_t narrow[BATCH_ROWS];
    gather_values(narrow, key, (RowSet){.count = is_flat ? 0 : key->count});
    widen(is_flat ? key->values : narrow, key->type->storage, key->count, room);
    return room;
}
