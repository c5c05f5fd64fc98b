/* repeats.c: compares the bits of neighbouring values, or their places in a dictionary, a column at a time. */
#include "function/aggregate/table/repeats.h"

#include "base/os/simd.h"

#define MARK_CHANGES(T)                                                                                                \
    for (size_t row = 1; row < rows; row++) {                                                                          \
        T before, value;                                                                                               \
        memcpy(&before, values + (row - 1) * sizeof(T), sizeof(T));                                                    \
        memcpy(&value, values + row * sizeof(T), sizeof(T));                                                           \
        is_head[row] |= value != before;                                                                               \
    }

/* Returns how many rows are marked. */
static ALWAYS_INLINE uint32_t mark_changes_body(const char *values, size_t width, size_t rows,
                                                uint8_t *restrict is_head) {
    switch (width) {
    case 1: MARK_CHANGES(uint8_t) break;
    case 2: MARK_CHANGES(uint16_t) break;
    case 4: MARK_CHANGES(uint32_t) break;
    case 8: MARK_CHANGES(uint64_t) break;
    default: MARK_CHANGES(UInt128)
    }
    uint16_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        count += is_head[row];
    }
    return count;
}
SIMD_FUNCTION(uint32_t, mark_changes, (const char *values, size_t width, size_t rows, uint8_t *is_head),
              (values, width, rows, is_head))

static void mark_changes_of_validity(const Vector *column, uint8_t *is_head) {
    uint64_t carry = 0;
    for (size_t word = 0; word < bitmap_words(column->count); word++) {
        uint64_t valid = column->validity[word];
        for (uint64_t changes = valid ^ (valid << 1 | carry); changes; changes &= changes - 1) {
            is_head[word * 64 + (size_t)__builtin_ctzll(changes)] = 1;
        }
        carry = valid >> 63;
    }
}

static bool is_compared(const Batch *keys, size_t column) {
    for (size_t at = 0; at < column; at++) {
        const Vector *earlier = keys->columns[at];
        if (earlier->form == VECTOR_DICTIONARY && earlier->type->storage >= STORAGE_STRING &&
            earlier->indexes == keys->columns[column]->indexes) {
            return true;
        }
    }
    return false;
}

bool key_repeats_find(Arena *scratch, const Batch *keys, KeyRepeats *repeats) {
    uint8_t is_head[BATCH_ROWS] = {1};
    for (size_t at = 0; at < keys->column_count; at++) {
        const Vector *column = keys->columns[at];
        bool is_dictionary = column->form == VECTOR_DICTIONARY;
        if (column->validity && column->form != VECTOR_CONSTANT) {
            mark_changes_of_validity(column, is_head);
        }
        if (column->form == VECTOR_CONSTANT || (is_dictionary && is_compared(keys, at))) {
            continue;
        }
        uint32_t heads = keys->rows;
        if (is_dictionary && column->type->storage >= STORAGE_STRING) {
            heads = mark_changes((const char *)column->indexes, sizeof(uint32_t), keys->rows, is_head);
        } else if (column->type->storage != STORAGE_STRUCT) {
            heads = mark_changes(vector_flatten(scratch, column)->values, column->type->width, keys->rows, is_head);
        }
        if (heads > keys->rows / 3 * 2) {
            return false;
        }
    }
    uint32_t count = 0;
    for (uint32_t row = 0; row < keys->rows; row++) {
        repeats->heads[count] = row;
        count += is_head[row];
        repeats->run_of[row] = count - 1;
    }
    repeats->head_count = count;
    return true;
}
