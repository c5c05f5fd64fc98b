/* key_filter.h: the values that one key of a join's build side has, as a test that other rows can be put to early.
 *
 * It never rejects a value that is there, always rejects NULL, and gives one value the same answer every time. Integer
 * keys in a modest range get an exact bitmap, and the others a Bloom filter. It is read-only once built. */
#pragma once

#include "format/format.h"

typedef struct KeyFilter {
    bool integers; /* the key is stored as an integer of at most 64 bits, and lies from `minimum` to `maximum` */
    bool exact;    /* bit i says whether minimum + i is there; else `bits` is a Bloom filter */
    bool empty;
    int64_t minimum;
    int64_t maximum;
    uint64_t *bits;
    size_t word_count;
} KeyFilter;

static inline bool key_is_integer(const Type *type) { return type->storage <= STORAGE_INT64; }

/* The values of rows `first` to `first + count` of an integer key, widened. A NULL's value means nothing. */
const int64_t *key_integers(Arena *scratch, const Vector *key, uint32_t first, uint32_t count);

/* Builds the bitmap, if the key can have one. Otherwise only the range is known, and `bits` is NULL. */
MUST_USE bool key_filter_build_exact(Arena *arena, const Vector *key, KeyFilter *filter, Error *err);
/* Completes a filter that is not exact. */
MUST_USE bool key_filter_add_bloom(Arena *arena, const Vector *key, KeyFilter *filter, Error *err);

/* Writes the rows that may have a match into `rows`, rising, and returns how many. `values` has at most BATCH_ROWS
 * rows, of the key's type or, if that is integral, of any integral type. */
uint32_t key_filter_select(const KeyFilter *filter, const Vector *values, Arena *scratch, uint32_t *rows);

/* Whether no value within these statistics passes. */
bool key_filter_excludes(const KeyFilter *filter, const ColumnStatistics *statistics);
