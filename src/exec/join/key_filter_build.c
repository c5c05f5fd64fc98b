/* key_filter_build.c: building bitmaps and Bloom filters, on many threads. */
#include "base/os/simd.h"
#include "exec/join/key_filter.h"
#include "rdd/block/block_store.h"

enum {
    FREE_BITMAP_BITS = 1 << 20, /* a range that is cheap whatever the number of rows */
    BITMAP_BITS_PER_ROW = 1024,
    BITMAP_BITS_PER_TEST = 8,
    LEAN_BITMAP_BITS_PER_ROW = 64, /* where memory is short */
    MAX_BITMAP_BITS = 1 << 30,
    BLOOM_ROWS_PER_WORD = 5,
    CHUNK_WORDS = 1 << 14,
    PREFETCH_ROWS = 16,
};

typedef struct FilterBuild {
    KeyFilter *filter;
    KeySlices slices;
    uint32_t *ranks;
    uint32_t *chunk_ranks; /* the bits that each chunk of words has set, and then those before it */
} FilterBuild;

static size_t word_chunk_count(const KeyFilter *filter) {
    return round_up(filter->word_count, CHUNK_WORDS) / CHUNK_WORDS;
}

static size_t chunk_words(const KeyFilter *filter, size_t chunk) {
    return MIN(filter->word_count - chunk * CHUNK_WORDS, CHUNK_WORDS);
}

static void clear_chunk(void *context, size_t chunk) {
    KeyFilter *filter = context;
    memset(filter->bits + chunk * CHUNK_WORDS, 0, chunk_words(filter, chunk) * sizeof(uint64_t));
}

static bool allocate_bits(Arena *arena, FilterBuild *build, size_t word_count, Error *err) {
    KeyFilter *filter = build->filter;
    filter->word_count = word_count;
    filter->bits = arena_try(arena, word_count, sizeof(uint64_t), err);
    if (filter->bits) {
        thread_pool_run(build->slices.pool, word_chunk_count(filter), clear_chunk, filter);
    }
    return filter->bits;
}

/* Where threads share the bits, a word that has them already is only read, which leaves it in the others' caches. */
static ALWAYS_INLINE void add_bits(uint64_t *word, uint64_t bits, bool is_shared) {
    if (!is_shared) {
        *word |= bits;
    } else if (bits & ~__atomic_load_n(word, __ATOMIC_RELAXED)) {
        __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
    }
}

static void add_slice_to_bitmap(void *context, size_t slice) {
    const FilterBuild *build = context;
    uint64_t *bits = build->filter->bits, minimum = (uint64_t)build->filter->minimum;
    int64_t room[BATCH_ROWS];
    size_t count;
    const int64_t *values = key_valid_integers(*key_slice_at(&build->slices, slice), room, &count);
    bool is_shared = build->slices.pool;
    for (size_t row = 0; row < count;) {
        uint64_t word = ((uint64_t)values[row] - minimum) / 64, gathered = 0;
        __builtin_prefetch(&bits[((uint64_t)values[MIN(row + PREFETCH_ROWS, count - 1)] - minimum) / 64], 1);
        do {
            gathered |= (uint64_t)1 << ((uint64_t)values[row++] - minimum) % 64;
        } while (row < count && ((uint64_t)values[row] - minimum) / 64 == word);
        add_bits(&bits[word], gathered, is_shared);
    }
}

/* Writes the ranks from `total` on, unless `ranks` is NULL, and gives the one after the last. */
static ALWAYS_INLINE uint32_t count_bits_body(const uint64_t *bits, size_t words, uint32_t total, uint32_t *ranks) {
    for (size_t word = 0; word < words; word++) {
        if (ranks) {
            ranks[word] = total;
        }
        total += (uint32_t)__builtin_popcountll(bits[word]);
    }
    return total;
}
SIMD_FUNCTION(uint32_t, count_bits, (const uint64_t *bits, size_t words, uint32_t total, uint32_t *ranks),
              (bits, words, total, ranks))

static void count_chunk(void *context, size_t chunk) {
    FilterBuild *build = context;
    uint32_t *ranks = build->ranks ? build->ranks + chunk * CHUNK_WORDS : NULL;
    build->chunk_ranks[chunk] = count_bits(build->filter->bits + chunk * CHUNK_WORDS, chunk_words(build->filter, chunk),
                                           build->chunk_ranks[chunk], ranks);
}

static bool rank_words(Arena *arena, Arena *scratch, FilterBuild *build, Error *err) {
    KeyFilter *filter = build->filter;
    size_t chunk_count = word_chunk_count(filter);
    build->chunk_ranks = ARENA_ARRAY(scratch, uint32_t, chunk_count);
    thread_pool_run(build->slices.pool, chunk_count, count_chunk, build);
    for (size_t chunk = 0; chunk < chunk_count; chunk++) {
        uint32_t own = build->chunk_ranks[chunk];
        build->chunk_ranks[chunk] = filter->distinct;
        filter->distinct += own;
    }
    filter->is_full = filter->distinct - 1 == (uint64_t)filter->maximum - (uint64_t)filter->minimum;
    filter->ranks = build->ranks = arena_try(arena, filter->word_count, sizeof(uint32_t), err);
    if (build->ranks) {
        thread_pool_run(build->slices.pool, chunk_count, count_chunk, build);
    }
    return build->ranks;
}

uint64_t key_filter_most_bits(const Budget *budget, uint64_t rows, double tests) {
    double worthwhile = (double)(rows * BITMAP_BITS_PER_ROW) + tests * BITMAP_BITS_PER_TEST;
    uint64_t fitting = MAX(rows * LEAN_BITMAP_BITS_PER_ROW, (uint64_t)memory_working_size(budget) * 4);
    return MIN(FREE_BITMAP_BITS + (uint64_t)MIN(worthwhile, (double)fitting), MAX_BITMAP_BITS);
}

bool key_filter_build_exact(Arena *arena, const Vector *key, double tests, ThreadPool *pool, KeyFilter *filter,
                            Error *err) {
    *filter = (KeyFilter){.empty = key->count == 0};
    if (!key_is_integer(key->type)) {
        return true;
    }
    Arena *scratch = arena_child(arena);
    FilterBuild build = {.filter = filter, .slices = key_slices_of(scratch, &key, 1, pool)};
    KeyRange range = key_slices_range(scratch, &build.slices, 0);
    *filter = (KeyFilter){.integers = true,
                          .empty = range.minimum > range.maximum,
                          .is_sorted = range.is_sorted,
                          .minimum = range.minimum,
                          .maximum = range.maximum};
    uint64_t span = (uint64_t)filter->maximum - (uint64_t)filter->minimum;
    filter->exact = !filter->empty && span < key_filter_most_bits(arena_budget(arena), key->count, tests);
    /* One spare bit, which is clear, stands for every value outside the range. */
    bool ok = !filter->exact || allocate_bits(arena, &build, MAX(bitmap_words(span + 2), KEY_WINDOW_WORDS), err);
    if (ok && filter->exact) {
        key_slices_run(&build.slices, add_slice_to_bitmap, &build);
        ok = rank_words(arena, scratch, &build, err);
    }
    arena_free(scratch);
    return ok;
}

static void add_slice_to_bloom(void *context, size_t slice) {
    const FilterBuild *build = context;
    const KeyFilter filter = *build->filter;
    const Vector *key = *key_slice_at(&build->slices, slice);
    uint64_t hashes[BATCH_ROWS];
    key_bloom_hashes(key, hashes);
    for (size_t row = 0; row < key->count; row++) {
        __builtin_prefetch(&filter.bits[key_bloom_word(&filter, hashes[MIN(row + PREFETCH_ROWS, key->count - 1)])], 1);
        add_bits(&filter.bits[key_bloom_word(&filter, hashes[row])], key_bloom_pattern(hashes[row]),
                 build->slices.pool);
    }
}

bool key_filter_add_bloom(Arena *arena, const Vector *key, ThreadPool *pool, KeyFilter *filter, Error *err) {
    ASSERT(!filter->exact);
    Arena *scratch = arena_child(arena);
    FilterBuild build = {.filter = filter, .slices = key_slices_of(scratch, &key, 1, pool)};
    bool ok = allocate_bits(arena, &build, key->count / BLOOM_ROWS_PER_WORD + 64, err);
    if (ok) {
        key_slices_run(&build.slices, add_slice_to_bloom, &build);
    }
    arena_free(scratch);
    return ok;
}
