/* numbering.c: a key store, behind an array by dictionary entry. */
#include "function/aggregate/table/numbering.h"

#include "base/os/simd.h"
#include "function/aggregate/table/small_map.h"

enum { LARGEST_REMEMBERED = 1 << 17, KEPT_VALUES = 1 << 10, KEPT_BYTES = 1 << 18 };

Numbering *numbering_new(Arena *parent, const Type *type) {
    Arena *arena = arena_child(parent);
    Numbering *numbering = ARENA_NEW(arena, Numbering);
    numbering->arena = arena;
    key_store_init(&numbering->values, arena, (TypeList){.items = &type, .count = 1});
    growable_init(&numbering->numbers, arena);
    return numbering;
}

void numbering_free(Numbering *numbering) { arena_free(numbering->arena); }

void numbering_trim(Numbering *numbering) {
    if (numbering->values.count > KEPT_VALUES || key_store_size(&numbering->values) > KEPT_BYTES) {
        key_store_clear(&numbering->values);
        numbering->dictionary_id = numbering->values_id = 0;
    }
}

uint64_t numbering_values_id(Numbering *numbering) {
    if (!numbering->values_id || numbering->values_id_count != numbering->values.count) {
        numbering->values_id = vector_new_dictionary_id();
        numbering->values_id_count = numbering->values.count;
    }
    return numbering->values_id;
}

static bool number_rows(Numbering *numbering, Arena *scratch, const Vector *column, uint32_t *ids, Error *err) {
    KeyMatches matches;
    Batch keys = {.rows = column->count, .column_count = 1, .columns = &column};
    if (!key_store_find(&numbering->values, scratch, &keys, &matches, err)) {
        return false;
    }
    memcpy(ids, matches.ids, column->count * sizeof(uint32_t));
    return true;
}

/* A NULL row stands for the entry past the dictionary's last. */
static const uint32_t *entries_of(const Vector *column, uint32_t *room) {
    if (!column->validity) {
        return column->indexes;
    }
    uint32_t rows = column->count;
    memcpy(room, column->indexes, rows * sizeof(uint32_t));
    for (uint32_t first = 0; first < rows; first += 64) {
        uint64_t nulls = ~column->validity[first / 64] & UINT64_MAX >> (64 - MIN(rows - first, 64));
        for (; nulls; nulls &= nulls - 1) {
            room[first + (uint32_t)__builtin_ctzll(nulls)] = column->dictionary->count;
        }
    }
    return room;
}

/* Whether every entry had a number already. */
static ALWAYS_INLINE bool recall_body(const Numbering *numbering, const uint32_t *entries, size_t rows,
                                      uint32_t *restrict ids) {
    const uint32_t *numbers = numbering->numbers.data;
    uint32_t all = 0;
    uint64_t map;
    bool is_small = small_map_make(numbers, numbering->numbers.size / sizeof(uint32_t), &map);
    for (size_t row = 0; is_small && row < rows; row++) {
        all |= ids[row] = small_map_at(map, entries[row]) - 1;
    }
#pragma GCC unroll 4
    for (size_t row = is_small ? rows : 0; row < rows; row++) {
        all |= ids[row] = numbers[entries[row]] - 1;
    }
    return all != UINT32_MAX;
}
SIMD_WIDE_FUNCTION(bool, recall, (const Numbering *numbering, const uint32_t *entries, size_t rows, uint32_t *ids),
                   (numbering, entries, rows, ids))

/* Numbers the entries that have no number yet, looking each up only once. */
static bool learn(Numbering *numbering, Arena *scratch, const Vector *column, const uint32_t *entries, uint32_t *ids,
                  Error *err) {
    uint32_t *numbers = numbering->numbers.data;
    uint32_t rows[BATCH_ROWS];
    uint32_t count = 0;
    for (uint32_t row = 0; row < column->count; row++) {
        if (!numbers[entries[row]]) {
            numbers[entries[row]] = UINT32_MAX;
            rows[count++] = row;
        }
    }
    if (!number_rows(numbering, scratch, vector_select(scratch, column, (Selection){.rows = rows, .count = count}), ids,
                     err)) {
        return false;
    }
    for (uint32_t at = 0; at < count; at++) {
        numbers[entries[rows[at]]] = ids[at] + 1;
    }
    return true;
}

/* Going by a dictionary's entries pays if later batches will share it, or if it is much shorter than the batch. */
bool numbering_find(Numbering *numbering, Arena *scratch, const Vector *column, uint32_t *ids, Error *err) {
    if (column->form == VECTOR_CONSTANT && column->count > 1) {
        bool ok = number_rows(numbering, scratch, vector_slice(scratch, column, 0, 1), ids, err);
        for (size_t row = 1; ok && row < column->count; row++) {
            ids[row] = ids[0];
        }
        return ok;
    }
    uint32_t worthwhile = column->dictionary_id ? LARGEST_REMEMBERED : column->count / 2;
    if (column->form != VECTOR_DICTIONARY || column->dictionary->count > worthwhile) {
        return number_rows(numbering, scratch, column, ids, err);
    }
    if (!column->dictionary_id || column->dictionary_id != numbering->dictionary_id) {
        numbering->dictionary_id = column->dictionary_id;
        numbering->numbers.size = 0;
    }
    uint32_t room[BATCH_ROWS];
    const uint32_t *entries = entries_of(column, room);
    return growable_zero_to(&numbering->numbers, (column->dictionary->count + 1) * sizeof(uint32_t), err) &&
           (recall(numbering, entries, column->count, ids) ||
            (learn(numbering, scratch, column, entries, ids, err) && recall(numbering, entries, column->count, ids)));
}
