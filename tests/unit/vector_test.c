/* Random vectors of every type and form keep their rows through the codec, a builder, a copy and a hash. */
#include "property.h"
#include "vector/batch_codec.h"
#include "vector/builder.h"
#include "vector/compare.h"

enum { TRIALS = 600 };

static const Type *draw_type(Arena *arena, int depth) {
    TypeId id = (TypeId)draw_between(TYPE_BOOLEAN, depth ? TYPE_STRUCT : TYPE_CALENDAR);
    if (id < TYPE_ARRAY) {
        return id == TYPE_DECIMAL ? type_decimal((int)draw_between(2, 38), 2) : type_of(id);
    }
    FieldList fields = {0};
    int64_t count = id == TYPE_ARRAY ? 1 : 2;
    if (id == TYPE_STRUCT) {
        count = draw_between(0, 3);
    }
    for (; count > 0; count--) {
        list_push(arena, &fields, (Field){.name = STR("part"), .type = draw_type(arena, depth - 1), .nullable = true});
    }
    return type_nested(arena, id, fields);
}

/* Lists overlap and leave gaps. */
static const Vector *draw_flat(Arena *arena, const Type *type, uint32_t count) {
    enum { ITEMS = 20 };
    Vector *vector = vector_new(arena, type, count);
    for (size_t at = 0; at < type->fields.count; at++) {
        vector->children[at] = draw_flat(arena, type_child(type, at), type->id == TYPE_STRUCT ? count : ITEMS);
    }
    bool has_nulls = draw() % 2;
    for (size_t row = 0; row < count; row++) {
        uint64_t bytes[] = {draw(), draw(), draw(), draw()};
        if (type->storage == STORAGE_STRING) {
            vector_set_str(arena, vector, row, (Str){.data = (const char *)bytes, .size = draw() % sizeof(bytes)});
        } else if (type->storage == STORAGE_LIST) {
            ((ListEntry *)vector->values)[row] = (ListEntry){.offset = bytes[0] % (ITEMS - 4), .size = bytes[1] % 5};
        } else if (type->width) {
            bytes[0] &= type->id == TYPE_BOOLEAN ? 1 : UINT64_MAX;
            memcpy((char *)vector->values + row * type->width, bytes, type->width);
        }
        if (has_nulls && draw() % 3 == 0) {
            vector_set_null(arena, vector, row);
        }
    }
    return vector;
}

static const Vector *draw_vector(Arena *arena) {
    uint32_t count = (uint32_t)draw_between(1, 150), first = (uint32_t)draw_between(0, count - 1);
    const Vector *flat = draw_flat(arena, draw_type(arena, 2), count);
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t at = 0; at < count; at++) {
        rows[at] = (uint32_t)(draw() % count);
    }
    switch (draw() % 4) {
    case 0: return vector_repeat(arena, flat, first, count);
    case 1: return vector_select(arena, flat, (Selection){.rows = rows, .count = count});
    case 2: return vector_slice(arena, flat, first, count - first);
    default: return flat;
    }
}

static void assert_same_rows(Arena *arena, const Vector *a, const Vector *b) {
    assert_int_equal(a->count, b->count);
    uint64_t *a_hashes = ARENA_ARRAY(arena, uint64_t, a->count), *b_hashes = ARENA_ARRAY(arena, uint64_t, a->count);
    vectors_hash(&a, 1, a->count, a_hashes);
    vectors_hash(&b, 1, b->count, b_hashes);
    for (size_t row = 0; row < a->count; row++) {
        assert_true(vector_rows_equal(a, row, b, row));
        assert_int_equal(vector_compare_rows(a, row, b, row), 0);
        assert_int_equal(a_hashes[row], b_hashes[row]);
    }
}

static void copies_keep_rows(void **state) {
    for (int trial = 0; trial < TRIALS; trial++) {
        arena_reset(*state);
        Error err;
        const Vector *vector = draw_vector(*state);
        assert_same_rows(*state, vector, vector_copy(*state, vector));
        assert_same_rows(*state, vector, vector_flatten(*state, vector));
        VectorBuilder *builder = builder_new(*state, vector->type);
        uint32_t half = vector->count / 2;
        assert_true(builder_append_nulls(builder, 3, &err) && builder_append_range(builder, vector, 0, half, &err) &&
                    builder_append_range(builder, vector, half, vector->count - half, &err));
        assert_same_rows(*state, vector, vector_slice(*state, builder_vector(builder), 3, vector->count));
    }
}

static void codec_keeps_rows_and_refuses_cut_bytes(void **state) {
    for (int trial = 0; trial < TRIALS; trial++) {
        arena_reset(*state);
        Error err;
        const Vector *vector = draw_vector(*state);
        Buffer bytes = {.arena = *state};
        type_encode(vector->type, &bytes);
        assert_true(vector_encode(vector, &bytes, &err));
        ByteReader in = bytes_reader(buffer_str(&bytes));
        const Type *type = type_decode(&in, *state);
        assert_true(type_equal(type, vector->type));
        ByteReader cut = {.next = in.next, .end = in.next + draw() % (size_t)(in.end - in.next)};
        const Vector *back = vector_decode(&in, type, *state, &err);
        assert_non_null(back);
        assert_same_rows(*state, vector, back);
        assert_null(vector_decode(&cut, type, *state, &err));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {PROPERTY(copies_keep_rows), PROPERTY(codec_keeps_rows_and_refuses_cut_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
