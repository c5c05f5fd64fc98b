/* Making vectors, and reading and writing single rows. */
#include "vector/vector.h"

#include "vector/gather.h"
#include "vector/mask.h"

#include <stdatomic.h>

Int128 vector_integer_at(const Vector *vector, size_t row) {
    ASSERT(vector->type->storage <= STORAGE_INT128);
    switch (vector->type->storage) {
    case STORAGE_INT8: return VECTOR_AT(int8_t, vector, row);
    case STORAGE_INT16: return VECTOR_AT(int16_t, vector, row);
    case STORAGE_INT32: return VECTOR_AT(int32_t, vector, row);
    case STORAGE_INT64: return VECTOR_AT(int64_t, vector, row);
    default: return VECTOR_AT(Int128, vector, row);
    }
}

double vector_double_at(const Vector *vector, size_t row) {
    ASSERT(type_is_floating(vector->type));
    return vector->type->storage == STORAGE_FLOAT ? VECTOR_AT(float, vector, row) : VECTOR_AT(double, vector, row);
}

Vector *vector_new_uninitialised(Arena *arena, const Type *type, uint32_t count) {
    Vector *vector = arena_allocate(arena, sizeof(Vector));
    *vector = (Vector){.type = type, .count = count, .values = arena_allocate(arena, (size_t)count * type->width)};
    if (type_is_nested(type)) {
        vector->children = ARENA_ARRAY(arena, const Vector *, type->fields.count);
    }
    return vector;
}

Vector *vector_new(Arena *arena, const Type *type, uint32_t count) {
    Vector *vector = vector_new_uninitialised(arena, type, count);
    if (type->id == TYPE_NULL || type->id == TYPE_BOOLEAN || type_has_trait(type->id, TRAIT_BYTES | TRAIT_NESTED)) {
        memset(vector->values, 0, (size_t)count * type->width);
    }
    return vector;
}

Vector *vector_new_nulls(Arena *arena, const Type *type, uint32_t count) {
    Vector *vector = vector_new_uninitialised(arena, type, count);
    memset(vector->values, 0, (size_t)count * type->width);
    vector->validity = ARENA_ARRAY(arena, uint64_t, bitmap_words(count));
    for (size_t at = 0; at < type->fields.count; at++) {
        vector->children[at] = vector_new_nulls(arena, type_child(type, at), type->id == TYPE_STRUCT ? count : 0);
    }
    return vector;
}

uint64_t *bitmap_new_full(Arena *arena, size_t bits) {
    size_t size = bitmap_words(bits) * sizeof(uint64_t);
    return memset(arena_allocate(arena, size), 0xff, size);
}

void vector_set_null(Arena *arena, Vector *vector, size_t row) {
    ASSERT(vector->form != VECTOR_DICTIONARY && row < vector->count);
    if (!vector->validity) {
        vector->validity = bitmap_new_full(arena, vector->count);
    }
    bitmap_clear(vector->validity, row);
}

void vector_set_integer(Vector *vector, size_t row, Int128 value) {
    ASSERT(vector->type->storage <= STORAGE_INT128);
    switch (vector->type->storage) {
    case STORAGE_INT8: ((int8_t *)vector->values)[row] = (int8_t)value; break;
    case STORAGE_INT16: ((int16_t *)vector->values)[row] = (int16_t)value; break;
    case STORAGE_INT32: ((int32_t *)vector->values)[row] = (int32_t)value; break;
    case STORAGE_INT64: ((int64_t *)vector->values)[row] = (int64_t)value; break;
    default: ((Int128 *)vector->values)[row] = value; break;
    }
}

void vector_set_str(Arena *arena, Vector *vector, size_t row, Str text) {
    ASSERT(vector->type->storage == STORAGE_STRING);
    uint64_t *words = ((StringView *)vector->values)[row].words;
    uint64_t head = text.size | str_load_short(text.data, MIN(text.size, 4)) << 32;
    if (text.size > VIEW_INLINE_SIZE) {
        words[1] = (uintptr_t)arena_copy(arena, text.data, text.size);
    } else {
        words[1] = text.size > 4 ? str_load_short(text.data + 4, text.size - 4) : 0;
    }
    words[0] = head;
}

Vector *value_null(Arena *arena, const Type *type) { return vector_new_nulls(arena, type, 1); }

Vector *value_integer(Arena *arena, const Type *type, Int128 value) {
    Vector *vector = vector_new(arena, type, 1);
    vector_set_integer(vector, 0, value);
    return vector;
}

Vector *value_double(Arena *arena, const Type *type, double value) {
    ASSERT(type_is_floating(type));
    Vector *vector = vector_new(arena, type, 1);
    if (type->storage == STORAGE_FLOAT) {
        *(float *)vector->values = (float)value;
    } else {
        *(double *)vector->values = value;
    }
    return vector;
}

Vector *value_str(Arena *arena, const Type *type, Str text) {
    Vector *vector = vector_new(arena, type, 1);
    vector_set_str(arena, vector, 0, text);
    return vector;
}

uint64_t vector_new_dictionary_id(void) {
    static atomic_uint_fast64_t last_id;
    return atomic_fetch_add_explicit(&last_id, 1, memory_order_relaxed) + 1;
}

uint32_t vector_true_rows(const Vector *booleans, uint32_t *rows) {
    ASSERT(booleans->type->storage == STORAGE_INT8);
    uint32_t found = 0;
    for (size_t at = 0; at < booleans->count; at += GATHER_PIECE_ROWS) {
        RowSet piece = row_set_piece((RowSet){.count = booleans->count}, at);
        uint8_t gathered[GATHER_PIECE_ROWS];
        uint64_t mask[GATHER_PIECE_ROWS / 64];
        if (booleans->form == VECTOR_FLAT) {
            mask_from_bytes(mask, (const uint8_t *)booleans->values + at, piece.count);
        } else {
            gather_values(gathered, booleans, piece);
            mask_from_bytes(mask, gathered, piece.count);
        }
        gather_nulls(mask, 0, booleans, piece);
        found += mask_to_rows(mask, bitmap_words(piece.count), piece.first, rows + found);
    }
    return found;
}
