/* key_filter.h: the values that one key of a join's build side has, as a test that other rows can be put to early.
 *
 * It never rejects a value that is there, always rejects NULL, and gives one value the same answer every time. Integer
 * keys in a modest range get an exact bitmap, and the others a Bloom filter. It is read-only once built. */
#pragma once

#include "exec/join/key_slices.h"
#include "format/format.h"

/* A bitmap has at least this many words, so that they can be read at once. */
enum { KEY_WINDOW_WORDS = 16 };

typedef struct KeyFilter {
    bool integers; /* the key is stored as an integer of at most 64 bits, and lies from `minimum` to `maximum` */
    bool exact;    /* bit i says whether minimum + i is there; else `bits` is a Bloom filter */
    bool empty;
    bool is_full;   /* it is exact, and has every value of its range */
    bool is_sorted; /* the key is an integer that is never NULL, and never falls from one row to the next */
    int64_t minimum;
    int64_t maximum;
    uint64_t *bits;
    size_t word_count;
    /* Only if it is exact. */
    const uint32_t *ranks; /* the bits that are set before each word */
    uint32_t distinct;
} KeyFilter;

/* The longest bitmap that is worth building of so many rows, if about `tests` rows will be put to it. */
uint64_t key_filter_most_bits(const Budget *budget, uint64_t rows, double tests);

/* Builds the bitmap, if the key can have one. Otherwise only the range is known, and `bits` is NULL. */
MUST_USE bool key_filter_build_exact(Arena *arena, const Vector *key, double tests, ThreadPool *pool, KeyFilter *filter,
                                     Error *err);
/* Completes a filter that is not exact. */
MUST_USE bool key_filter_add_bloom(Arena *arena, const Vector *key, ThreadPool *pool, KeyFilter *filter, Error *err);

/* Writes the rows that may have a match into `rows`, rising, and returns how many. `values` has at most BATCH_ROWS
 * rows, of the key's type or, if that is integral, of any integral type. `rows` has room for BATCH_ROWS. */
uint32_t key_filter_select(const KeyFilter *filter, const Vector *values, Arena *scratch, uint32_t *rows);

/* The same for an exact filter, which also gives each of those rows the number of the filter's values that are below
 * its own. */
uint32_t key_filter_rank(const KeyFilter *filter, const Vector *values, uint32_t *rows, uint32_t *ranks);

/* Whether no value within these statistics passes. */
bool key_filter_excludes(const KeyFilter *filter, const ColumnStatistics *statistics);

/* ---- For building a Bloom filter. All of a value's bits lie in one word, so a test is one load. ---- */

/* Of at most BATCH_ROWS rows. Integers are hashed by value, so that their width does not matter. */
void key_bloom_hashes(const Vector *values, uint64_t *hashes);

static ALWAYS_INLINE uint64_t key_bloom_pattern(uint64_t hash) {
    return (uint64_t)1 << (hash >> 58) | (uint64_t)1 << (hash >> 52 & 63) | (uint64_t)1 << (hash >> 46 & 63);
}

static ALWAYS_INLINE size_t key_bloom_word(const KeyFilter *filter, uint64_t hash) {
    return (hash >> 14 & UINT32_MAX) * filter->word_count >> 32;
}
