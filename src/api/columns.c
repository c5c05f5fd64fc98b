/* A vector builder for each column. */
#include "api/columns.h"

#include "vector/compare.h"

Columns columns_new(Arena *arena, const Field *fields, size_t count) {
    Columns columns = {.builders = ARENA_ARRAY(arena, VectorBuilder *, count), .count = count};
    for (size_t at = 0; at < count; at++) {
        columns.builders[at] = builder_new(arena, fields[at].type);
    }
    return columns;
}

bool columns_append(Columns columns, const Vector *const *vectors, uint32_t first, uint32_t count, Error *err) {
    for (size_t at = 0; at < columns.count; at++) {
        if (!builder_append_range(columns.builders[at], vectors[at], first, count, err)) {
            return false;
        }
    }
    return true;
}

Batch columns_batch(Arena *arena, Columns columns) {
    Batch batch = batch_new(arena, columns.count, columns.count ? builder_count(columns.builders[0]) : 0);
    for (size_t at = 0; at < columns.count; at++) {
        batch.columns[at] = builder_vector(columns.builders[at]);
    }
    return batch;
}

Batch columns_copy(Arena *arena, Columns columns, Selection rows) {
    Batch all = columns_batch(arena, columns), chosen = batch_select(arena, &all, rows);
    for (size_t at = 0; at < chosen.column_count; at++) {
        chosen.columns[at] = vector_copy(arena, chosen.columns[at]);
    }
    return chosen;
}

void columns_clear(Columns columns) {
    for (size_t at = 0; at < columns.count; at++) {
        builder_clear(columns.builders[at]);
    }
}

bool columns_append_chosen(Columns columns, const Vector *const *vectors, Selection rows, Error *err) {
    for (size_t at = 0; at < columns.count; at++) {
        if (!builder_append(columns.builders[at], vectors[at], rows, err)) {
            return false;
        }
    }
    return true;
}

size_t columns_size(Columns columns) {
    size_t size = 0;
    for (size_t at = 0; at < columns.count; at++) {
        size += builder_size(columns.builders[at]);
    }
    return size;
}

const uint8_t *columns_find_repeats(Arena *arena, const Batch *keys) {
    uint8_t *repeats = ARENA_ARRAY(arena, uint8_t, keys->rows);
    if (keys->rows < 2) {
        return repeats;
    }
    uint32_t count = keys->rows - 1;
    uint32_t *following = arena_allocate(arena, count * sizeof(uint32_t));
    for (uint32_t row = 0; row < count; row++) {
        following[row] = row + 1;
    }
    memset(repeats + 1, true, count);
    for (size_t at = 0; at < keys->column_count; at++) {
        vector_match(keys->columns[at], NULL, keys->columns[at], following, count, repeats + 1);
    }
    return repeats;
}
