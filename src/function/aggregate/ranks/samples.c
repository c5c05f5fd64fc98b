/* samples.c: items are appended as they come, and sorted by group once. */
#include "function/aggregate/ranks/samples.h"

#include "function/aggregate/ranks/order_keys.h"
#include "function/aggregate/table/row_group_list.h"

/* Up to this mean weight, repeated words are no larger than weighted keys, and are searched sooner. */
enum { MOST_REPEATS = 3 };

struct Samples {
    Arena *arena;
    Growable items;
    bool is_weighted;
    RowGroupList groups;
    const uint32_t *starts; /* of each group's items; NULL until they are sorted */
    char *sorted;
};

static size_t item_size(const Samples *samples) {
    return samples->is_weighted ? sizeof(WeightedKey) : sizeof(uint64_t);
}

Samples *samples_new(Arena *arena) {
    Samples *samples = ARENA_NEW(arena, Samples);
    samples->arena = arena;
    growable_init(&samples->items, arena);
    row_group_list_init(&samples->groups, arena);
    return samples;
}

size_t samples_size(const Samples *samples) {
    return samples->items.size * (samples->groups.group_count > 1 ? 2 : 1) + samples->groups.ids.size;
}

void samples_make_items(const Vector *values, const int64_t *weights, WeightedKey *items) {
    uint64_t words[BATCH_ROWS];
    bool fits_word = order_keys_fit_word(values->type);
    if (fits_word) {
        order_keys_of(values, words);
    }
    for (size_t row = 0; row < values->count; row++) {
        UInt128 key = fits_word ? words[row] : order_key_of_wide(((const Int128 *)values->values)[row]);
        items[row] =
            (WeightedKey){.low = (uint64_t)key, .high = (uint64_t)(key >> 64), .weight = weights ? weights[row] : 1};
    }
}

static bool are_light(const int64_t *weights, size_t rows) {
    size_t total = 0, most = rows * MOST_REPEATS;
    for (size_t row = 0; weights && row < rows; row++) {
        total += MIN((size_t)weights[row], most + 1);
    }
    return total <= most;
}

static bool add_words(Samples *samples, const Vector *values, const int64_t *weights, Groups groups, Error *err) {
    uint64_t *words = growable_reserve(&samples->items, sizeof(uint64_t) * groups.rows * MOST_REPEATS, err);
    if (!words) {
        return false;
    }
    uint32_t ids[BATCH_ROWS * MOST_REPEATS];
    uint64_t keys[BATCH_ROWS];
    order_keys_of(values, weights ? keys : words);
    if (weights) {
        uint32_t count = 0;
        for (size_t row = 0; row < groups.rows; row++) {
            for (int64_t left = weights[row]; left > 0; left--) {
                words[count] = keys[row];
                ids[count++] = groups.ids[row];
            }
        }
        groups = (Groups){.ids = ids, .rows = count, .count = groups.count};
    }
    samples->items.size += groups.rows * sizeof(uint64_t);
    return row_group_list_add(&samples->groups, groups, err);
}

/* From the last, so that no word is overwritten before it is read. */
static bool give_weights(Samples *samples, Error *err) {
    size_t count = samples->items.size / sizeof(uint64_t);
    if (!growable_zero_to(&samples->items, count * sizeof(WeightedKey), err)) {
        return false;
    }
    for (size_t at = count; at-- > 0;) {
        WeightedKey item = {.low = ((const uint64_t *)samples->items.data)[at], .weight = 1};
        memcpy((WeightedKey *)samples->items.data + at, &item, sizeof(item));
    }
    samples->is_weighted = true;
    return true;
}

bool samples_add(Samples *samples, const Vector *values, const int64_t *weights, Groups groups, Error *err) {
    ASSERT(!samples->starts);
    if (!samples->is_weighted && order_keys_fit_word(values->type) && are_light(weights, groups.rows)) {
        return add_words(samples, values, weights, groups, err);
    }
    size_t size = groups.rows * sizeof(WeightedKey);
    WeightedKey *items =
        samples->is_weighted || give_weights(samples, err) ? growable_reserve(&samples->items, size, err) : NULL;
    if (!items) {
        return false;
    }
    samples_make_items(values, weights, items);
    samples->items.size += size;
    return row_group_list_add(&samples->groups, groups, err);
}

static bool sort_by_group(Samples *samples, Error *err) {
    samples->starts = row_group_list_sort(&samples->groups, samples->arena, err);
    samples->sorted = samples->items.data;
    if (!samples->starts || samples->groups.group_count <= 1) {
        return samples->starts;
    }
    samples->sorted = arena_try(samples->arena, samples->items.size, 1, err);
    const uint32_t *places = samples->groups.ids.data;
    for (size_t row = 0; samples->sorted && row < samples->groups.row_count; row++) {
        if (samples->is_weighted) {
            ((WeightedKey *)samples->sorted)[places[row]] = ((const WeightedKey *)samples->items.data)[row];
        } else {
            ((uint64_t *)samples->sorted)[places[row]] = ((const uint64_t *)samples->items.data)[row];
        }
    }
    growable_release(&samples->items);
    growable_release(&samples->groups.ids);
    return samples->sorted;
}

bool samples_add_weights(const WeightedKey *items, size_t count, int64_t *total, Error *err) {
    for (size_t at = 0; at < count; at++) {
        if (__builtin_add_overflow(*total, items[at].weight, total)) {
            return error_limit(err, "The sum of a percentile's frequencies", INT64_MAX);
        }
    }
    return true;
}

static size_t item_count(const Samples *samples, uint32_t group) {
    return samples->starts[group + 1] - samples->starts[group];
}

static void *items_of(const Samples *samples, uint32_t group) {
    return samples->sorted + samples->starts[group] * item_size(samples);
}

bool samples_weigh(Samples *samples, uint32_t group, int64_t *total, Error *err) {
    *total = 0;
    if (!samples->starts && !sort_by_group(samples, err)) {
        return false;
    }
    if (group >= samples->groups.group_count) {
        return true;
    }
    if (samples->is_weighted) {
        return samples_add_weights(items_of(samples, group), item_count(samples, group), total, err);
    }
    *total = (int64_t)item_count(samples, group);
    return true;
}

void samples_select(Samples *samples, uint32_t group, WantedRank *wanted, size_t wanted_count) {
    if (samples->is_weighted) {
        selection_of_weighted(items_of(samples, group), item_count(samples, group), wanted, wanted_count);
    } else {
        selection_of_words(items_of(samples, group), item_count(samples, group), wanted, wanted_count);
    }
}
