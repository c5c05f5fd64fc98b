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

static ALWAYS_INLINE KeyRange range_of_values_body(const int64_t *values, size_t count) {
    int64_t minimum = values[0], maximum = values[0], falls = 0;
    for (size_t row = 1; row < count; row++) {
        minimum = MIN(minimum, values[row]);
        maximum = MAX(maximum, values[row]);
        falls |= values[row] < values[row - 1];
    }
    return (KeyRange){.minimum = minimum, .maximum = maximum, .is_sorted = !falls};
}
SIMD_WIDE_FUNCTION(KeyRange, range_of_values, (const int64_t *values, size_t count), (values, count))

const int64_t *key_valid_integers(const Vector *key, int64_t *room, size_t *count) {
    const int64_t *values = key_integers(key, room);
    *count = key->count;
    if (!key->validity) {
        return values;
    }
    size_t kept = 0;
    for (size_t row = 0; row < key->count; row++) {
        room[kept] = values[row];
        kept += vector_is_valid(key, row);
    }
    *count = kept;
    return room;
}

typedef struct RangeWork {
    const KeySlices *slices;
    size_t key;
    KeyRange *ranges; /* of each slice */
} RangeWork;

static const KeyRange no_values = {.minimum = INT64_MAX, .maximum = INT64_MIN, .is_sorted = true};

static void find_slice_range(void *context, size_t slice) {
    RangeWork *work = context;
    const Vector *key = key_slice_at(work->slices, slice)[work->key];
    int64_t room[BATCH_ROWS];
    size_t count;
    const int64_t *values = key_valid_integers(key, room, &count);
    work->ranges[slice] = count ? range_of_values(values, count) : no_values;
    work->ranges[slice].is_sorted &= count == key->count;
}

KeyRange key_slices_range(Arena *scratch, const KeySlices *slices, size_t key) {
    RangeWork work = {.slices = slices, .key = key, .ranges = ARENA_ARRAY(scratch, KeyRange, slices->count)};
    key_slices_run(slices, find_slice_range, &work);
    KeyRange whole = no_values;
    for (const KeyRange *range = work.ranges; range < work.ranges + slices->count; range++) {
        whole.is_sorted &= range->is_sorted && range->minimum >= whole.maximum;
        whole.minimum = MIN(whole.minimum, range->minimum);
        whole.maximum = MAX(whole.maximum, range->maximum);
    }
    return whole;
}
