/* narrowing.c: a loop for each pair of widths. */
#include "vector/narrowing.h"

#include "base/os/simd.h"

static bool is_wide_number(const Type *type) { return type->width > 1 && type->storage <= STORAGE_INT128; }

bool type_can_narrow(const Type *type) {
    bool has_only_numbers = type->id == TYPE_STRUCT && type->fields.count;
    for (size_t at = 0; has_only_numbers && at < type->fields.count; at++) {
        has_only_numbers = is_wide_number(type_child(type, at));
    }
    return has_only_numbers || is_wide_number(type);
}

bool type_same_widths(const Type *a, const Type *b) {
    bool same = a->width == b->width;
    for (size_t at = 0; same && a->id == TYPE_STRUCT && at < a->fields.count; at++) {
        same = type_child(a, at)->width == type_child(b, at)->width;
    }
    return same;
}

static ALWAYS_INLINE Int128 load(const void *values, size_t row, size_t width) {
    switch (width) {
    case 1: return ((const int8_t *)values)[row];
    case 2: return ((const int16_t *)values)[row];
    case 4: return ((const int32_t *)values)[row];
    case 8: return ((const int64_t *)values)[row];
    default: return ((const Int128 *)values)[row];
    }
}

static ALWAYS_INLINE void store(void *values, size_t row, size_t width, int64_t value) {
    switch (width) {
    case 1: ((int8_t *)values)[row] = (int8_t)value; break;
    case 2: ((int16_t *)values)[row] = (int16_t)value; break;
    case 4: ((int32_t *)values)[row] = (int32_t)value; break;
    case 8: ((int64_t *)values)[row] = value; break;
    default: /* by halves, which vectorises */
        ((int64_t *)values)[2 * row] = value;
        ((int64_t *)values)[2 * row + 1] = value >> 63;
    }
}

static size_t slot_count(const Vector *vector) { return vector->form == VECTOR_CONSTANT ? 1 : vector->count; }

/* Every bit that differs from its number's sign. The top one stands for all beyond 64. */
static ALWAYS_INLINE uint64_t significant_bits(const Vector *vector, size_t width, bool has_nulls) {
    uint64_t bits = 0;
    for (size_t row = 0; row < slot_count(vector); row++) {
        Int128 wide = load(vector->values, row, width);
        int64_t value = (int64_t)wide;
        uint64_t own = width > sizeof(value) && wide != value ? UINT64_MAX : (uint64_t)(value ^ value >> 63);
        bits |= !has_nulls || bitmap_get(vector->validity, row) ? own : 0;
    }
    return bits;
}

static ALWAYS_INLINE uint64_t bits_used_body(const Vector *vector) {
    if (vector->validity) {
        return significant_bits(vector, vector->type->width, true);
    }
    switch (vector->type->width) {
    case 2: return significant_bits(vector, 2, false);
    case 4: return significant_bits(vector, 4, false);
    case 8: return significant_bits(vector, 8, false);
    default: return significant_bits(vector, sizeof(Int128), false);
    }
}
SIMD_FUNCTION(uint64_t, bits_used, (const Vector *vector), (vector))

static const Type *narrowest_number(const Vector *vector, const Type *least) {
    ASSERT(is_wide_number(vector->type) && vector->form != VECTOR_DICTIONARY);
    if (least && least->width == vector->type->width) {
        return vector->type;
    }
    uint64_t bits = bits_used(vector);
    for (TypeId id = least ? least->id : TYPE_TINYINT; id <= TYPE_BIGINT; id++) {
        const Type *type = type_of(id);
        if (type->width < vector->type->width && bits >> (type->width * 8 - 1) == 0) {
            return type;
        }
    }
    return vector->type;
}

const Type *type_narrowest(Arena *arena, const Vector *vector, const Type *least) {
    if (vector->type->id != TYPE_STRUCT) {
        return narrowest_number(vector, least);
    }
    ASSERT(vector->form == VECTOR_FLAT);
    FieldList fields = {0};
    for (size_t at = 0; at < vector->type->fields.count; at++) {
        Field field = vector->type->fields.items[at];
        field.type = narrowest_number(vector->children[at], least ? type_child(least, at) : NULL);
        list_push(arena, &fields, field);
    }
    return type_struct(arena, fields);
}

static ALWAYS_INLINE void convert_loop(void *restrict to, size_t to_width, const void *from, size_t from_width,
                                       size_t count) {
    for (size_t row = 0; row < count; row++) {
        store(to, row, to_width, (int64_t)load(from, row, from_width));
    }
}

static ALWAYS_INLINE void convert_from(Vector *to, const void *from, size_t from_width, size_t count) {
    switch (to->type->width) {
    case 1: convert_loop(to->values, 1, from, from_width, count); break;
    case 2: convert_loop(to->values, 2, from, from_width, count); break;
    case 4: convert_loop(to->values, 4, from, from_width, count); break;
    case 8: convert_loop(to->values, 8, from, from_width, count); break;
    default: convert_loop(to->values, sizeof(Int128), from, from_width, count);
    }
}

static ALWAYS_INLINE void convert_body(Vector *to, const Vector *from) {
    switch (from->type->width) {
    case 1: convert_from(to, from->values, 1, slot_count(from)); break;
    case 2: convert_from(to, from->values, 2, slot_count(from)); break;
    case 4: convert_from(to, from->values, 4, slot_count(from)); break;
    case 8: convert_from(to, from->values, 8, slot_count(from)); break;
    default: convert_from(to, from->values, sizeof(Int128), slot_count(from));
    }
}
SIMD_WIDE_PROCEDURE(convert, (Vector * to, const Vector *from), (to, from))

const Vector *vector_with_width(Arena *arena, const Vector *vector, const Type *type) {
    if (type_same_widths(vector->type, type)) {
        return vector;
    }
    ASSERT(vector->form != VECTOR_DICTIONARY);
    Vector *result = vector_new_uninitialised(arena, type, (uint32_t)slot_count(vector));
    if (type->id == TYPE_STRUCT) {
        for (size_t at = 0; at < type->fields.count; at++) {
            result->children[at] = vector_with_width(arena, vector->children[at], type_child(type, at));
        }
    } else {
        convert(result, vector);
    }
    result->form = vector->form;
    result->count = vector->count;
    result->validity = vector->validity;
    return result;
}
