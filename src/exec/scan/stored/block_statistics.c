/* The bounds of each column of a stored block, by which scans skip it and the optimizer estimates. */
#include "base/os/simd.h"
#include "exec/scan/leaves.h"
#include "vector/mask.h"

/* A bound of a longer string would cost more than it is likely to save. */
enum { MAX_BOUND_SIZE = 256, FREE_TEXT_SPREAD = 16 };

#define WIDEN_BOUNDS(T, least, most)                                                                                   \
    do {                                                                                                               \
        T low = most;                                                                                                  \
        T high = least;                                                                                                \
        for (size_t row = 0; row < vector->count; row++) {                                                             \
            low = MIN(low, ((const T *)vector->values)[row]);                                                          \
            high = MAX(high, ((const T *)vector->values)[row]);                                                        \
        }                                                                                                              \
        bounds[0] = MIN(bounds[0], low);                                                                               \
        bounds[1] = MAX(bounds[1], high);                                                                              \
    } while (0)

/* The vector is FLAT, in whatever width it is stored. */
static ALWAYS_INLINE void widen_integers_body(const Vector *vector, int64_t bounds[2]) {
    switch (vector->type->width) {
    case 1: WIDEN_BOUNDS(int8_t, INT8_MIN, INT8_MAX); break;
    case 2: WIDEN_BOUNDS(int16_t, INT16_MIN, INT16_MAX); break;
    case 4: WIDEN_BOUNDS(int32_t, INT32_MIN, INT32_MAX); break;
    default: WIDEN_BOUNDS(int64_t, INT64_MIN, INT64_MAX);
    }
}
SIMD_PROCEDURE(widen_integers, (const Vector *vector, int64_t bounds[2]), (vector, bounds))

/* The first 12 bytes as a number, which orders all strings but those that agree on them. */
static ALWAYS_INLINE UInt128 leading_bytes(const StringView *view) {
    uint32_t head;
    uint64_t tail;
    memcpy(&head, view->prefix, sizeof(head));
    memcpy(&tail, view_is_inline(view) ? (const char *)&view->words[1] : view->pointer + sizeof(head), sizeof(tail));
    return (UInt128)__builtin_bswap32(head) << 64 | __builtin_bswap64(tail);
}

/* A column of few values meets its bounds again and again, and short strings need no more than their leading bytes. */
static ALWAYS_INLINE int compare_near(const StringView *view, UInt128 leading, const StringView *bound,
                                      UInt128 bound_leading) {
    bool is_same = leading == bound_leading && view->size == bound->size && view_is_inline(view);
    return is_same ? 0 : view_compare(view, bound);
}

static void widen_strings(const Vector *vector, const StringView *bounds[2]) {
    UInt128 low = bounds[0] ? leading_bytes(bounds[0]) : ~(UInt128)0, high = bounds[1] ? leading_bytes(bounds[1]) : 0;
    for (size_t row = 0; row < vector->count; row++) {
        const StringView *view = (const StringView *)vector->values + row;
        UInt128 leading = leading_bytes(view);
        if (LIKELY(leading > low && leading < high) || !vector_is_valid(vector, row)) {
            continue;
        }
        if (!bounds[0] || (leading <= low && compare_near(view, leading, bounds[0], low) < 0)) {
            bounds[0] = view;
            low = leading;
        }
        if (!bounds[1] || (leading >= high && compare_near(view, leading, bounds[1], high) > 0)) {
            bounds[1] = view;
            high = leading;
        }
    }
}

/* A FLAT vector that holds every value of `vector`, and perhaps more. */
static const Vector *values_of(Arena *scratch, const Vector *vector) {
    if (vector->form == VECTOR_CONSTANT) {
        return vector_flatten(scratch, vector_slice(scratch, vector, 0, 1));
    }
    bool has_few =
        vector->form == VECTOR_DICTIONARY && vector->dictionary->count < vector->count && !vector->dictionary->validity;
    return has_few ? vector->dictionary : vector_flatten(scratch, vector);
}

/* The entries of the largest dictionary, if every batch has one; else -1. */
static int64_t count_distinct(BatchList batches, size_t column) {
    int64_t most = -1;
    for (size_t at = 0; at < batches.count; at++) {
        const Vector *vector = batches.items[at].columns[column];
        if (vector->form == VECTOR_FLAT && vector->count == BATCH_ROWS) {
            return -1;
        }
        most = vector->form == VECTOR_DICTIONARY ? MAX(most, (int64_t)vector->dictionary->count) : most;
    }
    return most;
}

/* Bounds of free text, which differ at once, would exclude nothing. */
static bool is_free_text(const Vector *vector, const StringView *const bounds[2]) {
    return vector->form == VECTOR_FLAT && vector->count == BATCH_ROWS && bounds[0] && bounds[1]->size &&
           (uint8_t)bounds[1]->prefix[0] - (uint8_t)bounds[0]->prefix[0] > FREE_TEXT_SPREAD;
}

static ColumnStatistics bound_column(Arena *arena, Arena *scratch, const Type *type, BatchList batches, size_t column) {
    ColumnStatistics statistics = {.null_count = -1, .distinct_count = count_distinct(batches, column)};
    int64_t integers[2] = {INT64_MAX, INT64_MIN};
    const StringView *strings[2] = {0};
    for (size_t at = 0; at < batches.count; at++) {
        const Vector *vector = batches.items[at].columns[column];
        if (type->storage == STORAGE_STRING) {
            widen_strings(values_of(scratch, vector), strings);
            if (is_free_text(vector, strings)) {
                return statistics;
            }
        } else if (type->storage == STORAGE_INT32 || type->storage == STORAGE_INT64) {
            arena_reset(scratch);
            const Vector *values = values_of(scratch, vector);
            values = values->validity ? vector_gather(scratch, values, vector_valid_rows(scratch, values)) : values;
            if (values->count) {
                widen_integers(values, integers);
            }
        }
    }
    if (integers[0] <= integers[1]) {
        statistics.minimum = value_integer(arena, type, integers[0]);
        statistics.maximum = value_integer(arena, type, integers[1]);
    } else if (strings[0] && MAX(strings[0]->size, strings[1]->size) <= MAX_BOUND_SIZE) {
        statistics.minimum = value_str(arena, type, view_str(strings[0]));
        statistics.maximum = value_str(arena, type, view_str(strings[1]));
    }
    return statistics;
}

ColumnStatistics *block_measure(Arena *arena, Block *block, const Type *schema) {
    ColumnStatistics *statistics = ARENA_ARRAY(arena, ColumnStatistics, schema->fields.count);
    Arena *scratch = arena_child(arena);
    BatchList batches;
    Error ignored;
    if (block_home(block) || !block_read(block, scratch, &batches, &ignored)) {
        batches = (BatchList){0};
    }
    for (size_t column = 0; column < schema->fields.count; column++) {
        Arena *column_scratch = arena_child(scratch);
        statistics[column] =
            bound_column(arena, column_scratch, type_copy(arena, type_child(schema, column)), batches, column);
        arena_free(column_scratch);
    }
    arena_free(scratch);
    return statistics;
}
