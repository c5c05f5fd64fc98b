/* Bitmaps and Bloom filters over join keys. */
#include "exec/join/key_filter.h"

#include "base/hash.h"
#include "vector/compare.h"

enum {
    FREE_BITMAP_BITS = 1 << 20, /* a range that is cheap whatever the number of rows */
    BITMAP_BITS_PER_ROW = 1024,
    MAX_BITMAP_BITS = 1 << 30,
    BLOOM_ROWS_PER_WORD = 5,
};

const int64_t *key_integers(Arena *scratch, const Vector *key, uint32_t first, uint32_t count) {
    ASSERT(key_is_integer(key->type));
    const Vector *flat = vector_flatten(scratch, count == key->count ? key : vector_slice(scratch, key, first, count));
    if (key->type->storage == STORAGE_INT64) {
        return flat->values;
    }
    int64_t *restrict wide = arena_allocate(scratch, count * sizeof(int64_t));
    if (key->type->storage == STORAGE_INT32) {
        const int32_t *narrow = flat->values;
        for (size_t row = 0; row < count; row++) {
            wide[row] = narrow[row];
        }
        return wide;
    }
    for (size_t row = 0; row < count; row++) {
        wide[row] = key->type->storage == STORAGE_INT16 ? ((const int16_t *)flat->values)[row]
                                                        : ((const int8_t *)flat->values)[row];
    }
    return wide;
}

static uint32_t chunk_rows(const Vector *key, size_t first) { return (uint32_t)MIN(key->count - first, BATCH_ROWS); }

static void find_range(Arena *scratch, const Vector *key, KeyFilter *filter) {
    int64_t minimum = INT64_MAX, maximum = INT64_MIN;
    for (size_t first = 0; first < key->count; first += BATCH_ROWS) {
        uint32_t count = chunk_rows(key, first);
        const int64_t *values = key_integers(scratch, key, (uint32_t)first, count);
        for (size_t row = 0; row < count; row++) {
            if (vector_is_valid(key, first + row)) {
                minimum = MIN(minimum, values[row]);
                maximum = MAX(maximum, values[row]);
            }
        }
        arena_reset(scratch);
    }
    *filter = (KeyFilter){.integers = true, .empty = minimum > maximum, .minimum = minimum, .maximum = maximum};
}

static bool allocate_bits(Arena *arena, KeyFilter *filter, size_t word_count, Error *err) {
    filter->word_count = word_count;
    filter->bits = arena_try(arena, word_count, sizeof(uint64_t), err);
    return filter->bits && memset(filter->bits, 0, word_count * sizeof(uint64_t));
}

static void fill_bitmap(Arena *scratch, const Vector *key, KeyFilter *filter) {
    uint64_t *bits = filter->bits, minimum = (uint64_t)filter->minimum;
    for (size_t first = 0; first < key->count; first += BATCH_ROWS) {
        uint32_t count = chunk_rows(key, first);
        const int64_t *values = key_integers(scratch, key, (uint32_t)first, count);
        for (size_t row = 0; row < count; row++) {
            if (vector_is_valid(key, first + row)) {
                bitmap_set(bits, (uint64_t)values[row] - minimum);
            }
        }
        arena_reset(scratch);
    }
}

bool key_filter_build_exact(Arena *arena, const Vector *key, KeyFilter *filter, Error *err) {
    *filter = (KeyFilter){.empty = key->count == 0};
    if (!key_is_integer(key->type)) {
        return true;
    }
    Arena *scratch = arena_child(arena);
    find_range(scratch, key, filter);
    uint64_t span = (uint64_t)filter->maximum - (uint64_t)filter->minimum;
    uint64_t affordable = MIN(FREE_BITMAP_BITS + (uint64_t)key->count * BITMAP_BITS_PER_ROW, MAX_BITMAP_BITS);
    filter->exact = !filter->empty && span < affordable;
    /* One spare bit, which is clear, stands for every value outside the range. */
    bool ok = !filter->exact || allocate_bits(arena, filter, bitmap_words(span + 2), err);
    if (ok && filter->exact) {
        fill_bitmap(scratch, key, filter);
    }
    arena_free(scratch);
    return ok;
}

/* Integers are hashed by value, so that their width does not matter. */
static const uint64_t *bloom_hashes(Arena *scratch, const Vector *key, uint32_t first, uint32_t count) {
    uint64_t *hashes = arena_allocate(scratch, count * sizeof(uint64_t));
    if (key_is_integer(key->type)) {
        const int64_t *values = key_integers(scratch, key, first, count);
        for (size_t row = 0; row < count; row++) {
            hashes[row] = hash_integer((uint64_t)values[row]);
        }
    } else {
        vectors_hash((const Vector *[]){vector_slice(scratch, key, first, count)}, 1, count, hashes);
    }
    return hashes;
}

/* All of a value's bits lie in one word, so a test is one load. */
static ALWAYS_INLINE uint64_t bloom_pattern(uint64_t hash) {
    return (uint64_t)1 << (hash >> 58) | (uint64_t)1 << (hash >> 52 & 63) | (uint64_t)1 << (hash >> 46 & 63);
}

static ALWAYS_INLINE size_t bloom_word(const KeyFilter *filter, uint64_t hash) {
    return (hash >> 14 & UINT32_MAX) * filter->word_count >> 32;
}

bool key_filter_add_bloom(Arena *arena, const Vector *key, KeyFilter *filter, Error *err) {
    ASSERT(!filter->exact);
    if (!allocate_bits(arena, filter, key->count / BLOOM_ROWS_PER_WORD + 64, err)) {
        return false;
    }
    Arena *scratch = arena_child(arena);
    for (size_t first = 0; first < key->count; first += BATCH_ROWS) {
        uint32_t count = chunk_rows(key, first);
        const uint64_t *hashes = bloom_hashes(scratch, key, (uint32_t)first, count);
        for (size_t row = 0; row < count; row++) {
            filter->bits[bloom_word(filter, hashes[row])] |= bloom_pattern(hashes[row]);
        }
        arena_reset(scratch);
    }
    arena_free(scratch);
    return true;
}

static uint32_t select_by_bitmap(const KeyFilter *filter, const int64_t *values, uint32_t count, uint32_t *rows) {
    const uint64_t *bits = filter->bits;
    uint64_t minimum = (uint64_t)filter->minimum, outside = (uint64_t)filter->maximum - minimum + 1;
    size_t kept = 0;
    for (uint32_t row = 0; row < count; row++) {
        uint64_t offset = (uint64_t)values[row] - minimum;
        rows[kept] = row;
        kept += bitmap_get(bits, MIN(offset, outside));
    }
    return (uint32_t)kept;
}

static uint32_t select_by_bloom(const KeyFilter *filter, const Vector *values, Arena *scratch, uint32_t *rows) {
    const uint64_t *hashes = bloom_hashes(scratch, values, 0, values->count);
    uint32_t passed = 0, kept = 0;
    for (uint32_t row = 0; row < values->count; row++) {
        uint64_t pattern = bloom_pattern(hashes[row]);
        rows[passed] = row;
        passed += (filter->bits[bloom_word(filter, hashes[row])] & pattern) == pattern;
    }
    if (!filter->integers || passed == 0) {
        return passed;
    }
    /* What statistics would have ruled out must not slip through here. */
    const int64_t *integers = key_integers(scratch, values, 0, values->count);
    for (uint32_t at = 0; at < passed; at++) {
        int64_t value = integers[rows[at]];
        rows[kept] = rows[at];
        kept += value >= filter->minimum && value <= filter->maximum;
    }
    return kept;
}

uint32_t key_filter_select(const KeyFilter *filter, const Vector *values, Arena *scratch, uint32_t *rows) {
    ASSERT(values->count <= BATCH_ROWS);
    if (filter->empty) {
        return 0;
    }
    uint32_t count =
        filter->exact ? select_by_bitmap(filter, key_integers(scratch, values, 0, values->count), values->count, rows)
                      : select_by_bloom(filter, values, scratch, rows);
    if (!values->validity) {
        return count;
    }
    uint32_t kept = 0;
    for (uint32_t at = 0; at < count; at++) {
        uint32_t row = rows[at];
        rows[kept] = row;
        kept += vector_is_valid(values, row);
    }
    return kept;
}

bool key_filter_excludes(const KeyFilter *filter, const ColumnStatistics *statistics) {
    if (filter->empty || !filter->integers || !statistics->minimum || !statistics->maximum) {
        return filter->empty;
    }
    int64_t low = (int64_t)MAX(vector_integer_at(statistics->minimum, 0), filter->minimum);
    int64_t high = (int64_t)MIN(vector_integer_at(statistics->maximum, 0), filter->maximum);
    if (low > high || !filter->exact) {
        return low > high;
    }
    uint64_t last = ((uint64_t)high - (uint64_t)filter->minimum) / 64;
    for (uint64_t word = ((uint64_t)low - (uint64_t)filter->minimum) / 64; word <= last; word++) {
        if (filter->bits[word]) {
            return false;
        }
    }
    return true;
}
