/* row_order.c: packing the next few key words of each row into one, above the row's place, and sorting those.
 *
 *     | key 1 - its least | NULL? | key 2 - its least | top bits of key 3 | 0 ... | place |
 *
 * A word takes only the bits in which the rows differ. The place makes the sort stable, and says where each row goes.
 */
#include "exec/sort/row_order.h"

#include "base/os/simd.h"
#include "exec/sort/key_words.h"
#include "exec/sort/word_sort.h"

enum {
    COMPARED_ROWS = 3, /* so few are quicker to compare than to pack */
    SPARE_BITS = 20,   /* with this many more than it takes to number the rows, ties are not expected */
};

OrderKey *order_keys(Arena *arena, ExprList sort_keys, ExprList columns, const Batch *batch) {
    OrderKey *keys = ARENA_ARRAY(arena, OrderKey, sort_keys.count);
    for (size_t at = 0; at < sort_keys.count; at++) {
        const Expr *key = sort_keys.items[at];
        bool is_bare = key->kind == EXPR_COLUMN;
        const Vector *values = batch->columns[expr_find_column(columns, (is_bare ? key : key->children.items[0])->id)];
        keys[at] = (OrderKey){.values = values,
                              .descending = !is_bare && key->sort_key.descending,
                              .nulls_first = is_bare || key->sort_key.nulls_first};
    }
    return keys;
}

/* The arrays are parallel, and a run is the same stretch of each. */
typedef struct Sorter {
    const OrderKey *keys;
    size_t key_count;
    uint32_t *rows;
    uint64_t *packed;
    uint64_t *spare;
    const Cancel *cancel;
} Sorter;

/* The rows of a run are equal up to this word of this key. */
typedef struct KeyPlace {
    size_t key;
    size_t depth;
} KeyPlace;

typedef struct Packing {
    Selection rows;
    uint64_t *packed;
    uint64_t *words; /* the next to be packed */
    unsigned place_bits;
    unsigned used_bits; /* above the place */
} Packing;

typedef struct WordRange {
    uint64_t least;
    uint64_t most;
    uint64_t differences; /* the bits in which some words differ */
} WordRange;

static ALWAYS_INLINE WordRange range_of_body(const uint64_t *words, size_t count) {
    uint64_t least = UINT64_MAX, most = 0, differences = 0, first = words[0];
    for (size_t at = 0; at < count; at++) {
        least = MIN(least, words[at]);
        most = MAX(most, words[at]);
        differences |= words[at] ^ first;
    }
    return (WordRange){.least = least, .most = most, .differences = differences};
}
SIMD_WIDE_FUNCTION(WordRange, range_of, (const uint64_t *words, size_t count), (words, count))

static ALWAYS_INLINE void add_bits_body(const Packing *packing, uint64_t least, unsigned dropped, unsigned shift) {
    uint64_t *restrict packed = packing->packed;
    const uint64_t *restrict words = packing->words;
    size_t count = packing->rows.count;
    if (packing->used_bits == 0) {
        for (size_t at = 0; at < count; at++) {
            packed[at] = (words[at] - least) >> dropped << shift | at;
        }
        return;
    }
    for (size_t at = 0; at < count; at++) {
        packed[at] |= (words[at] - least) >> dropped << shift;
    }
}
SIMD_PROCEDURE(add_bits, (const Packing *packing, uint64_t least, unsigned dropped, unsigned shift),
               (packing, least, dropped, shift))

static unsigned free_bits(const Packing *packing) { return 64 - packing->place_bits - packing->used_bits; }

/* Packs as many of the words' top bits as fit, and says whether that is all of them. */
static bool pack_words(Packing *packing) {
    WordRange range = range_of(packing->words, packing->rows.count);
    if (!range.differences) {
        return true;
    }
    unsigned top = word_bit_width(range.most - range.least);
    unsigned needed = top - (unsigned)__builtin_ctzll(range.differences), taken = MIN(needed, free_bits(packing));
    if (taken > 0) {
        add_bits(packing, range.least, top - taken, 64 - packing->used_bits - taken);
        packing->used_bits += taken;
    }
    return taken == needed;
}

/* A NULL takes the word of some other row, which does not widen the range. */
static void load_words(const OrderKey *key, size_t depth, const Packing *packing) {
    key_words_load(key, packing->rows, depth, packing->words);
    if (key->values->validity) {
        size_t valid = 0;
        while (valid < packing->rows.count && !vector_is_valid(key->values, selection_at(packing->rows, valid))) {
            valid++;
        }
        key_words_fill_nulls(key, packing->rows, valid < packing->rows.count ? packing->words[valid] : 0,
                             packing->words);
    }
}

static bool has_words(const Sorter *sorter, KeyPlace place) {
    return place.key < sorter->key_count && place.depth < KEY_MAX_WORDS &&
           !type_is_nested(sorter->keys[place.key].values->type);
}

/* Returns the first word that is not wholly packed. */
static KeyPlace pack_keys(const Sorter *sorter, KeyPlace place, Packing *packing) {
    while (has_words(sorter, place) && packing->used_bits < packing->place_bits + SPARE_BITS && free_bits(packing)) {
        const OrderKey *key = &sorter->keys[place.key];
        if (place.depth == 0 && key->values->validity) {
            key_words_load_nulls(key, packing->rows, packing->words);
            pack_words(packing);
        }
        load_words(key, place.depth, packing);
        if (!pack_words(packing)) {
            break;
        }
        bool goes_on = key_words_any_partial(key, packing->words, packing->rows.count, place.depth);
        place = goes_on ? (KeyPlace){.key = place.key, .depth = place.depth + 1} : (KeyPlace){.key = place.key + 1};
    }
    return place;
}

static void merge_sort(const Sorter *sorter, size_t key, uint32_t *rows, uint32_t *spare, size_t count) {
    const OrderKey *keys = sorter->keys + key;
    size_t key_count = sorter->key_count - key, half = count / 2, left = 0, right = half, to = 0;
    if (count < 2 || cancel_is_requested(sorter->cancel)) {
        return;
    }
    merge_sort(sorter, key, rows, spare, half);
    merge_sort(sorter, key, rows + half, spare, count - half);
    if (keys_compare(keys, rows[half - 1], keys, rows[half], key_count) <= 0) {
        return;
    }
    memcpy(spare, rows, half * sizeof(*rows));
    while (left < half) {
        bool takes_right = right < count && keys_compare(keys, rows[right], keys, spare[left], key_count) < 0;
        rows[to++] = takes_right ? rows[right++] : spare[left++];
    }
}

static void move_rows(const Packing *packing, uint32_t *rows) {
    uint64_t place_mask = ((uint64_t)1 << packing->place_bits) - 1;
    const uint64_t *packed = packing->packed;
    size_t count = packing->rows.count;
    if (!packing->rows.rows) {
        for (size_t at = 0; at < count; at++) {
            rows[at] = (uint32_t)(packed[at] & place_mask);
        }
        return;
    }
    const uint32_t *before = memcpy(packing->words, rows, count * sizeof(*rows));
    for (size_t at = 0; at < count; at++) {
        rows[at] = before[packed[at] & place_mask];
    }
}

/* `is_untouched`: the run is all the rows, as they came. */
static void sort_run(const Sorter *sorter, KeyPlace place, size_t first, uint32_t count, bool is_untouched) {
    uint32_t *rows = sorter->rows + first;
    Packing packing = {.rows = {.rows = is_untouched ? NULL : rows, .count = count},
                       .packed = sorter->packed + first,
                       .words = sorter->spare + first,
                       .place_bits = word_bit_width(count)};
    if (count > COMPARED_ROWS) {
        place = pack_keys(sorter, place, &packing);
    }
    if (packing.used_bits == 0) {
        if (place.key < sorter->key_count) {
            merge_sort(sorter, place.key, rows, (uint32_t *)packing.words, count);
        }
        return;
    }
    if (word_sort(packing.packed, packing.words, count, 64 - packing.used_bits, sorter->cancel)) {
        move_rows(&packing, rows);
    }
    for (size_t start = 0, end; place.key < sorter->key_count && start < count; start = end) {
        end = word_run_end(packing.packed, start, count, 0, packing.place_bits);
        if (end - start > 1 && !cancel_is_requested(sorter->cancel)) {
            sort_run(sorter, place, first + start, (uint32_t)(end - start), false);
        }
    }
}

const uint32_t *row_order_sort(Arena *arena, const OrderKey *keys, size_t key_count, uint32_t rows,
                               const Cancel *cancel, Error *err) {
    Arena *scratch = arena_child(arena);
    OrderKeyList unnested;
    Sorter sorter = {.cancel = cancel};
    bool ok = (sorter.rows = arena_try(arena, rows, sizeof(uint32_t), err)) &&
              (sorter.packed = arena_try(scratch, rows, 2 * sizeof(uint64_t), err)) &&
              keys_unnest(scratch, keys, key_count, &unnested, err);
    if (ok) {
        sorter.keys = unnested.items;
        sorter.key_count = unnested.count;
        sorter.spare = sorter.packed + rows;
        for (uint32_t row = 0; row < rows; row++) {
            sorter.rows[row] = row;
        }
        sort_run(&sorter, (KeyPlace){0}, 0, rows, true);
    }
    arena_free(scratch);
    return ok && cancel_check(cancel, err) ? sorter.rows : NULL;
}
