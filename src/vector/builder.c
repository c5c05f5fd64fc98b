/* A vector that grows. */
#include "vector/builder.h"

#include "base/memory/allowance.h"
#include "vector/gather.h"

enum { FIRST_CAPACITY = 16 };

struct VectorBuilder {
    Vector vector; /* its validity is `bits` once there is a NULL */
    Arena *arena;
    size_t capacity;
    size_t values_size;
    uint64_t *bits; /* set from the last row on; allocated when first needed */
    size_t bits_size;
    Arena *strings;
    size_t strings_size;
    VectorBuilder **children;
};

static void release(void *resource) {
    VectorBuilder *builder = resource;
    memory_free(arena_budget(builder->arena), builder->values_size ? builder->vector.values : NULL,
                builder->values_size);
    memory_free(arena_budget(builder->arena), builder->bits, builder->bits_size);
}

VectorBuilder *builder_new(Arena *arena, const Type *type) {
    VectorBuilder *builder = ARENA_NEW(arena, VectorBuilder);
    builder->vector = *vector_new(arena, type, 0);
    builder->arena = arena;
    builder->children = ARENA_ARRAY(arena, VectorBuilder *, type->fields.count);
    for (size_t at = 0; at < type->fields.count; at++) {
        builder->children[at] = builder_new(arena, type_child(type, at));
        builder->vector.children[at] = &builder->children[at]->vector;
    }
    arena_defer(arena, release, builder);
    return builder;
}

static bool resize_values(VectorBuilder *builder, size_t capacity, Error *err) {
    size_t size = capacity * builder->vector.type->width + ARENA_PADDING;
    if (!allowance_take(builder->arena, size - builder->values_size, err)) {
        return false;
    }
    void *old = builder->values_size ? builder->vector.values : NULL;
    void *values = memory_resize(arena_budget(builder->arena), old, builder->values_size, size, err);
    if (!values) {
        return false;
    }
    builder->vector.values = values;
    builder->values_size = size;
    builder->capacity = capacity;
    return true;
}

static bool cover_capacity_with_bits(VectorBuilder *builder, Error *err) {
    size_t size = bitmap_words(builder->capacity) * sizeof(uint64_t) + ARENA_PADDING;
    if (size <= builder->bits_size) {
        return true;
    }
    uint64_t *bits = memory_resize(arena_budget(builder->arena), builder->bits, builder->bits_size, size, err);
    if (!bits) {
        return false;
    }
    memset((char *)bits + builder->bits_size, 0xff, size - builder->bits_size);
    builder->bits = bits;
    builder->bits_size = size;
    builder->vector.validity = builder->vector.validity ? bits : NULL;
    return true;
}

static ALWAYS_INLINE bool make_room(VectorBuilder *builder, size_t extra, bool for_nulls, Error *err) {
    size_t rows = builder->vector.count + extra;
    if (UNLIKELY(rows > UINT32_MAX)) {
        return error_limit(err, "The number of values in one column", UINT32_MAX);
    }
    if (rows > builder->capacity &&
        !resize_values(builder, MAX(rows, MAX(builder->capacity * 2, FIRST_CAPACITY)), err)) {
        return false;
    }
    return !(for_nulls || builder->vector.validity) || cover_capacity_with_bits(builder, err);
}

bool builder_reserve(VectorBuilder *builder, uint32_t count, Error *err) {
    return make_room(builder, count, false, err);
}

static bool append(VectorBuilder *builder, const Vector *source, RowSet set, Error *err);

static bool append_to_children(VectorBuilder *builder, const Vector *base, RowSet set, Error *err) {
    for (size_t at = 0; at < builder->vector.type->fields.count; at++) {
        if (!append(builder->children[at], base->children[at], set, err)) {
            return false;
        }
    }
    return true;
}

static bool append_fields(VectorBuilder *builder, const Vector *source, RowSet set, Error *err) {
    if (source->form == VECTOR_FLAT) {
        return append_to_children(builder, source, set, err);
    }
    for (size_t at = 0; at < set.count; at += GATHER_PIECE_ROWS) {
        uint32_t room[GATHER_PIECE_ROWS];
        RowSet piece = row_set_piece(set, at);
        RowSet slots = {.rows = gather_slots(room, source, piece), .first = 0, .count = piece.count};
        if (!append_to_children(builder, vector_base(source), slots, err)) {
            return false;
        }
    }
    return true;
}

/* `entries` still point into the source's children. Lists that lie end to end there are copied as one run. */
static bool append_items(VectorBuilder *builder, const Vector *base, ListEntry *entries, size_t count, Error *err) {
    RowSet run = {0};
    for (ListEntry *entry = entries; entry < entries + count; entry++) {
        if (entry->size && entry->offset != run.first + run.count) {
            if (!append_to_children(builder, base, run, err)) {
                return false;
            }
            run = (RowSet){.first = entry->offset};
        }
        entry->offset = builder->children[0]->vector.count + run.count;
        run.count += entry->size;
    }
    return append_to_children(builder, base, run, err);
}

static bool own_strings(VectorBuilder *builder, StringView *views, size_t count, Error *err) {
    size_t size = gather_borrowed_size(views, count);
    if (!size) {
        return true;
    }
    if (!builder->strings) {
        builder->strings = arena_child(builder->arena);
    }
    char *room = arena_try(builder->strings, size, 1, err);
    if (room) {
        gather_borrowed_bytes(views, count, room);
        builder->strings_size += size;
    }
    return room != NULL;
}

static bool append(VectorBuilder *builder, const Vector *source, RowSet set, Error *err) {
    if (!set.count) {
        return true;
    }
    ASSERT(source->type->storage == builder->vector.type->storage);
    if (!make_room(builder, set.count, source->validity != NULL, err)) {
        return false;
    }
    Vector *vector = &builder->vector;
    const Type *type = vector->type;
    size_t first = vector->count;
    void *values = (char *)vector->values + first * type->width;
    vector->count += set.count;
    gather_values(values, source, set);
    if (gather_nulls(builder->bits, first, source, set)) {
        vector->validity = builder->bits;
        if (type->storage == STORAGE_STRING || type->storage == STORAGE_LIST) {
            gather_zero_nulls(values, type->width, set.count, builder->bits, first);
        }
    }
    switch (type->storage) {
    case STORAGE_STRING: return own_strings(builder, values, set.count, err);
    case STORAGE_LIST: return append_items(builder, vector_base(source), values, set.count, err);
    case STORAGE_STRUCT: return append_fields(builder, source, set, err);
    default: return true;
    }
}

bool builder_append(VectorBuilder *builder, const Vector *source, Selection selection, Error *err) {
    return append(builder, source, row_set_of(selection), err);
}

bool builder_append_range(VectorBuilder *builder, const Vector *source, uint32_t first, uint32_t count, Error *err) {
    return append(builder, source, (RowSet){.rows = NULL, .first = first, .count = count}, err);
}

bool builder_append_nulls(VectorBuilder *builder, uint32_t count, Error *err) {
    if (!count) {
        return true;
    }
    if (!make_room(builder, count, true, err)) {
        return false;
    }
    Vector *vector = &builder->vector;
    const Type *type = vector->type;
    memset((char *)vector->values + (size_t)vector->count * type->width, 0, (size_t)count * type->width);
    Vector null = {.form = VECTOR_CONSTANT, .validity = &(uint64_t){0}};
    gather_nulls(builder->bits, vector->count, &null, (RowSet){.count = count});
    vector->validity = builder->bits;
    vector->count += count;
    for (size_t at = 0; type->id == TYPE_STRUCT && at < type->fields.count; at++) {
        if (!builder_append_nulls(builder->children[at], count, err)) {
            return false;
        }
    }
    return true;
}

uint32_t builder_count(const VectorBuilder *builder) { return builder->vector.count; }
const Vector *builder_vector(VectorBuilder *builder) { return &builder->vector; }

size_t builder_size(const VectorBuilder *builder) {
    const Vector *vector = &builder->vector;
    size_t size = (size_t)vector->count * vector->type->width + builder->strings_size;
    size += vector->validity ? bitmap_words(vector->count) * sizeof(uint64_t) : 0;
    for (size_t at = 0; at < vector->type->fields.count; at++) {
        size += builder_size(builder->children[at]);
    }
    return size;
}

void builder_clear(VectorBuilder *builder) {
    Vector *vector = &builder->vector;
    if (vector->validity) {
        memset(builder->bits, 0xff, bitmap_words(vector->count) * sizeof(uint64_t));
    }
    vector->validity = NULL;
    vector->count = 0;
    builder->strings_size = 0;
    if (builder->strings) {
        arena_reset(builder->strings);
    }
    for (size_t at = 0; at < vector->type->fields.count; at++) {
        builder_clear(builder->children[at]);
    }
}
