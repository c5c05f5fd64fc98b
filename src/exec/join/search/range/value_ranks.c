/* value_ranks.c: a binary search among the different values, by their first words where those differ. */
#include "exec/join/search/range/value_ranks.h"

#include "vector/compare.h"

struct ValueRanks {
    const Vector *values; /* each once, rising */
    const uint64_t *words;
};

/* A wide decimal's first word is its value, clamped to 64 bits. */
bool values_need_ranks(const Vector *values) {
    if (values->type->storage != STORAGE_INT128) {
        return values->type->storage >= STORAGE_STRING;
    }
    for (uint32_t row = 0; row < values->count; row++) {
        if (VECTOR_AT(Int128, values, row) <= INT64_MIN || VECTOR_AT(Int128, values, row) >= INT64_MAX) {
            return true;
        }
    }
    return false;
}

const ValueRanks *value_ranks_build(Arena *arena, const Vector **values, const Cancel *cancel, Error *err) {
    const Vector *source = *values;
    Arena *scratch = arena_child(arena);
    const uint32_t *order = row_order_sort(scratch, &(OrderKey){.values = source}, 1, source->count, cancel, err);
    uint32_t *different = order ? arena_try(scratch, source->count, sizeof(uint32_t), err) : NULL;
    if (!different) {
        return NULL;
    }
    Vector *numbers = vector_new(arena, type_of(TYPE_BIGINT), source->count);
    uint32_t count = 0;
    for (uint32_t at = 0; at < source->count; at++) {
        if (at == 0 || !vector_rows_equal(source, order[at], source, order[at - 1])) {
            different[count++] = order[at];
        }
        ((int64_t *)numbers->values)[order[at]] = 2 * (int64_t)count - 1;
    }
    uint64_t *words = arena_try(arena, count, sizeof(uint64_t), err);
    if (!words) {
        return NULL;
    }
    ValueRanks *ranks = ARENA_NEW(arena, ValueRanks);
    ranks->values = vector_gather(arena, source, (Selection){.rows = different, .count = count});
    ranks->words = words;
    row_order_ranks(&(OrderKey){.values = ranks->values}, (Selection){.count = count}, words);
    arena_free(scratch);
    *values = numbers;
    return ranks;
}

static int64_t rank_of(const ValueRanks *ranks, const Vector *values, uint32_t row, uint64_t word) {
    uint32_t first = 0, end = ranks->values->count;
    while (first < end) {
        uint32_t middle = first + (end - first) / 2;
        int order = (word > ranks->words[middle]) - (word < ranks->words[middle]);
        order = order ? order : vector_compare_rows(values, row, ranks->values, middle);
        if (order == 0) {
            return 2 * (int64_t)middle + 1;
        }
        first = order > 0 ? middle + 1 : first;
        end = order > 0 ? end : middle;
    }
    return 2 * (int64_t)first;
}

const Vector *value_ranks_find(const ValueRanks *ranks, Arena *scratch, const Vector *values) {
    uint64_t words[BATCH_ROWS];
    row_order_ranks(&(OrderKey){.values = values}, (Selection){.count = values->count}, words);
    Vector *numbers = vector_new(scratch, type_of(TYPE_BIGINT), values->count);
    for (uint32_t row = 0; row < values->count; row++) {
        ((int64_t *)numbers->values)[row] = vector_is_valid(values, row) ? rank_of(ranks, values, row, words[row]) : 0;
    }
    return numbers;
}
