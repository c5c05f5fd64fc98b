/* range_bounds.c: each row has a span of bounds that it may equal, which narrows until it is empty.
 *
 * A table over the first key's ranks settles most rows. The others are searched for a word at a time, all rows
 * together, so that no branch depends on a value. */
#include "exec/sort/range_bounds.h"

#include "base/hash.h"
#include "exec/sort/key_words.h"
#include "exec/sort/word_sort.h"

enum { TABLE_BITS = 11, TABLE_CELLS = 1 << TABLE_BITS, MOST_LEVELS = 48 };

#define NULL_ORDER SIZE_MAX

/* One word of one key. */
typedef struct BoundLevel {
    size_t key;
    size_t depth;    /* or NULL_ORDER */
    uint64_t *words; /* of each bound, and one more that means nothing */
    uint32_t *ends;  /* of the bounds that equal each, in this level and those before */
    bool has_nulls;
} BoundLevel;

struct RangeBounds {
    size_t given_count; /* of keys, before they were unnested */
    OrderKeyList keys;
    Selection rows; /* in the sample, in order */
    LIST_OF(BoundLevel) levels;
    bool is_exact; /* rows that tie in every level are equal */

    uint64_t least_rank;
    unsigned shift;
    uint32_t starts[TABLE_CELLS + 3]; /* the first bound of each cell, with a cell below the others and one above */
};

static void load_level(const BoundLevel *level, const OrderKey *keys, Selection rows, uint64_t *words) {
    if (level->depth == NULL_ORDER) {
        key_words_load_nulls(&keys[level->key], rows, words);
    } else {
        key_words_load(&keys[level->key], rows, level->depth, words);
        key_words_fill_nulls(&keys[level->key], rows, 0, words);
    }
}

static const BoundLevel *add_level(Arena *arena, RangeBounds *bounds, size_t key, size_t depth) {
    uint32_t count = bounds->rows.count;
    BoundLevel level = {.key = key,
                        .depth = depth,
                        .words = ARENA_ARRAY(arena, uint64_t, count + 1),
                        .ends = ARENA_ARRAY(arena, uint32_t, count + 1),
                        .has_nulls = bounds->keys.items[key].values->validity};
    load_level(&level, bounds->keys.items, bounds->rows, level.words);
    const uint32_t *outer = bounds->levels.count ? bounds->levels.items[bounds->levels.count - 1].ends : NULL;
    for (uint32_t at = count; at-- > 0;) {
        bool ties = at + 1 < (outer ? outer[at] : count) && level.words[at] == level.words[at + 1];
        level.ends[at] = ties ? level.ends[at + 1] : at + 1;
    }
    list_push(arena, &bounds->levels, level);
    return &bounds->levels.items[bounds->levels.count - 1];
}

/* Says whether they cover all of the keys. */
static bool add_levels(Arena *arena, RangeBounds *bounds) {
    for (size_t at = 0; at < bounds->keys.count; at++) {
        const OrderKey *key = &bounds->keys.items[at];
        if (type_is_nested(key->values->type)) {
            return false;
        }
        add_level(arena, bounds, at, NULL_ORDER);
        bool goes_on = true;
        for (size_t depth = 0; goes_on; depth++) {
            if (depth == KEY_MAX_WORDS || bounds->levels.count >= MOST_LEVELS) {
                return false;
            }
            uint64_t *words = ARENA_ARRAY(arena, uint64_t, bounds->rows.count);
            key_words_load(key, bounds->rows, depth, words);
            goes_on = key_words_any_partial(key, words, bounds->rows.count, depth);
            add_level(arena, bounds, at, depth);
        }
    }
    return true;
}

static ALWAYS_INLINE size_t cell_of(const RangeBounds *bounds, uint64_t rank) {
    uint64_t cell = (rank - bounds->least_rank) >> bounds->shift;
    return (MIN(cell, TABLE_CELLS) + 1) & -(uint64_t)(rank >= bounds->least_rank);
}

static void fill_table(Arena *arena, RangeBounds *bounds) {
    uint32_t count = bounds->rows.count;
    uint64_t *ranks = ARENA_ARRAY(arena, uint64_t, count);
    row_order_ranks(bounds->keys.items, bounds->rows, ranks);
    unsigned bits = word_bit_width(ranks[count - 1] - ranks[0]);
    bounds->least_rank = ranks[0];
    bounds->shift = bits - MIN(bits, TABLE_BITS);
    for (uint32_t at = 0; at < count; at++) {
        bounds->starts[cell_of(bounds, ranks[at]) + 1]++;
    }
    for (size_t cell = 1; cell < COUNT_OF(bounds->starts); cell++) {
        bounds->starts[cell] += bounds->starts[cell - 1];
    }
}

const RangeBounds *range_bounds_choose(Arena *arena, const OrderKey *keys, size_t key_count, uint32_t sample_rows,
                                       uint32_t range_count, Error *err) {
    ASSERT(key_count > 0 && range_count > 0);
    RangeBounds *bounds = ARENA_NEW(arena, RangeBounds);
    const uint32_t *order = row_order_sort(arena, keys, key_count, sample_rows, NULL, err);
    if (!order || !keys_unnest(arena, keys, key_count, &bounds->keys, err)) {
        return NULL;
    }
    uint32_t count = MIN(range_count - 1, sample_rows);
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, count);
    for (uint32_t at = 0; at < count; at++) {
        rows[at] = order[((uint64_t)(at + 1) * sample_rows - 1) / (count + 1)];
    }
    bounds->given_count = key_count;
    bounds->rows = (Selection){.rows = rows, .count = count};
    if (count > 0) {
        bounds->is_exact = add_levels(arena, bounds);
        fill_table(arena, bounds);
    }
    return bounds;
}

/* The rows whose spans are not empty. */
typedef struct OpenSpans {
    uint32_t count;
    uint32_t widest;
    uint32_t rows[BATCH_ROWS];
    uint32_t starts[BATCH_ROWS];
    uint32_t ends[BATCH_ROWS];
    uint64_t words[BATCH_ROWS];
} OpenSpans;

static void look_up_ranks(const RangeBounds *bounds, const OrderKey *keys, uint32_t rows, OpenSpans *open,
                          uint32_t *numbers) {
    row_order_ranks(keys, (Selection){.count = rows}, open->words);
    uint32_t count = 0, widest = 0;
    for (uint32_t row = 0; row < rows; row++) {
        size_t cell = cell_of(bounds, open->words[row]);
        uint32_t start = bounds->starts[cell], end = bounds->starts[cell + 1];
        numbers[row] = open->starts[count] = start;
        open->ends[count] = end;
        open->rows[count] = row;
        count += start < end;
        widest |= end - start;
    }
    open->count = count;
    open->widest = widest;
}

static void narrow_spans(const BoundLevel *level, const OrderKey *keys, OpenSpans *open, uint32_t *numbers) {
    const uint64_t *words = level->words;
    uint32_t total = open->count, count = 0, widest = 0;
    load_level(level, keys, (Selection){.rows = open->rows, .count = total}, open->words);
    for (uint32_t step = (uint32_t)1 << (word_bit_width(open->widest) - 1); step > 0; step /= 2) {
        for (uint32_t at = 0; at < total; at++) {
            uint32_t next = MIN(open->starts[at] + step, open->ends[at]);
            uint32_t moves = -(uint32_t)(words[next - 1] < open->words[at]);
            open->starts[at] += (next - open->starts[at]) & moves;
        }
    }
    for (uint32_t at = 0; at < total; at++) {
        uint32_t row = open->rows[at], start = open->starts[at], end = MIN(level->ends[start], open->ends[at]);
        uint32_t ties = (start < open->ends[at]) & (words[start] == open->words[at]);
        numbers[row] = open->starts[count] = start;
        open->ends[count] = end;
        open->rows[count] = row;
        count += ties;
        widest |= (end - start) & -ties;
    }
    open->count = count;
    open->widest = widest;
}

/* The first bound of the span that the row does not sort after, or with `is_end`, that it sorts before. */
static uint32_t search_by_comparing(const RangeBounds *bounds, const OrderKey *keys, const OpenSpans *open, size_t at,
                                    bool is_end) {
    uint32_t low = open->starts[at], high = open->ends[at];
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (keys_compare(keys, open->rows[at], bounds->keys.items, bounds->rows.rows[middle], bounds->keys.count) >=
            !is_end) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool range_bounds_find(const RangeBounds *bounds, Arena *scratch, const OrderKey *keys, uint32_t rows, TieShare share,
                       uint32_t *numbers, Error *err) {
    ASSERT(rows <= BATCH_ROWS && share.part < share.whole);
    OrderKeyList unnested;
    if (!keys_unnest(scratch, keys, bounds->given_count, &unnested, err)) {
        return false;
    }
    keys = unnested.items;
    OpenSpans *open = arena_allocate(scratch, sizeof(OpenSpans));
    look_up_ranks(bounds, keys, rows, open, numbers);
    for (size_t at = 0; open->count > 0 && at < bounds->levels.count; at++) {
        const BoundLevel *level = &bounds->levels.items[at];
        if (level->depth != NULL_ORDER || level->has_nulls || keys[level->key].values->validity) {
            narrow_spans(level, keys, open, numbers);
        }
    }
    uint64_t fraction = ((uint64_t)share.part << 32) / share.whole;
    for (size_t at = 0; at < open->count; at++) {
        if (!bounds->is_exact) {
            open->starts[at] = search_by_comparing(bounds, keys, open, at, false);
            open->ends[at] = share.part ? search_by_comparing(bounds, keys, open, at, true) : open->starts[at];
        }
        numbers[open->rows[at]] =
            open->starts[at] + (uint32_t)((open->ends[at] - open->starts[at] + 1) * fraction >> 32);
    }
    return true;
}

Selection range_bounds_sample(uint32_t rows, uint64_t stride, uint64_t *skipped, uint32_t chosen[BATCH_ROWS + 1]) {
    ASSERT(rows <= BATCH_ROWS && stride > 0);
    uint32_t count = 0;
    uint64_t start = *skipped, end = start + rows;
    for (uint64_t run = start / stride; run * stride < end; run++) {
        uint64_t position = run * stride + (run ? (hash_integer(run) >> 20) % stride : 0);
        chosen[count] = (uint32_t)(position - start);
        count += position >= start && position < end;
    }
    *skipped = end;
    return (Selection){.rows = chosen, .count = count};
}
