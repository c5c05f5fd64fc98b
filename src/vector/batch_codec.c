/* A vector as bytes: its count, its validity if it has any, its values, then its children. Strings are their sizes and
 * then their bytes. */
#include "vector/batch_codec.h"

static bool put_bytes(Buffer *out, const void *data, size_t size, bool aligned, Error *err) {
    if (!buffer_reserve(out, size + BATCH_ALIGNMENT, err)) {
        return false;
    }
    size_t gap = aligned ? -out->size % BATCH_ALIGNMENT : 0;
    memset(buffer_extend(out, gap), 0, gap);
    buffer_append_bytes(out, data, size);
    return true;
}

static bool put_strings(const Vector *vector, Buffer *out, Error *err) {
    const StringView *views = vector->values;
    size_t total = 0;
    for (size_t row = 0; row < vector->count; row++) {
        total += sizeof(uint32_t) + (vector_is_valid(vector, row) ? views[row].size : 0);
    }
    if (!buffer_reserve(out, total, err)) {
        return false;
    }
    char *sizes = buffer_extend(out, total), *bytes = sizes + vector->count * sizeof(uint32_t);
    for (size_t row = 0; row < vector->count; row++) {
        uint32_t size = vector_is_valid(vector, row) ? views[row].size : 0;
        memcpy(sizes + row * sizeof(size), &size, sizeof(size));
        memcpy(bytes, view_str(&views[row]).data, size);
        bytes += size;
    }
    return true;
}

static bool put_flat(const Vector *vector, Buffer *out, bool aligned, Error *err) {
    const Type *type = vector->type;
    buffer_put_number(out, vector->count);
    buffer_put_number(out, vector->validity != NULL);
    if (vector->validity &&
        !put_bytes(out, vector->validity, bitmap_words(vector->count) * sizeof(uint64_t), aligned, err)) {
        return false;
    }
    bool written = type->storage == STORAGE_STRING
                       ? put_strings(vector, out, err)
                       : put_bytes(out, vector->values, (size_t)vector->count * type->width, aligned, err);
    for (size_t at = 0; written && at < type->fields.count; at++) {
        written = put_flat(vector->children[at], out, aligned, err);
    }
    return written;
}

/* Whether it is FLAT, and has nothing that none of its rows use. */
static bool is_compact(const Vector *vector) {
    bool compact = vector->form == VECTOR_FLAT;
    for (size_t at = 0; compact && at < vector->type->fields.count; at++) {
        compact = vector->type->id == TYPE_STRUCT && !vector->validity &&
                  vector->children[at]->count == vector->count && is_compact(vector->children[at]);
    }
    return compact;
}

static bool put_vector(const Vector *vector, Buffer *out, bool aligned, Error *err) {
    if (is_compact(vector)) {
        return put_flat(vector, out, aligned, err);
    }
    /* The copy of a nested vector drops the items that none of its rows use. */
    Arena *scratch = arena_child(out->arena);
    vector = type_is_nested(vector->type) ? vector_copy(scratch, vector) : vector_flatten(scratch, vector);
    bool written = arena_check(scratch, err) && put_flat(vector, out, aligned, err);
    arena_free(scratch);
    return written;
}

bool vector_encode(const Vector *vector, Buffer *out, Error *err) { return put_vector(vector, out, false, err); }

static void *damaged(Error *err) {
    error_internal(err, "An encoded batch is cut short or damaged");
    return NULL;
}

static void *get_bytes(ByteReader *in, size_t size, bool in_place, Arena *arena, Error *err) {
    const void *bytes = bytes_get_raw(in, size);
    if (!bytes || in_place) {
        return bytes ? (void *)bytes : damaged(err);
    }
    void *copy = arena_try(arena, size, 1, err);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static void *get_values(ByteReader *in, size_t size, bool in_place, Arena *arena, Error *err) {
    (void)bytes_get_raw(in, in_place ? -(uintptr_t)in->next % BATCH_ALIGNMENT : 0);
    return get_bytes(in, size, in_place, arena, err);
}

static uint32_t size_at(const char *sizes, size_t row) {
    uint32_t size;
    memcpy(&size, sizes + row * sizeof(size), sizeof(size));
    return size;
}

static StringView *get_strings(ByteReader *in, size_t count, bool in_place, Arena *arena, Error *err) {
    const char *sizes = bytes_get_raw(in, count * sizeof(uint32_t));
    if (!sizes) {
        return damaged(err);
    }
    size_t total = 0;
    for (size_t row = 0; row < count; row++) {
        total += size_at(sizes, row);
    }
    const char *bytes = get_bytes(in, total, in_place, arena, err);
    StringView *views = bytes ? arena_try(arena, count, sizeof(StringView), err) : NULL;
    for (size_t row = 0; views && row < count; row++) {
        views[row] = view_make_padded(bytes, size_at(sizes, row));
        bytes += views[row].size;
    }
    return views;
}

static bool child_is_long_enough(const Vector *parent, const Vector *child) {
    if (parent->type->id == TYPE_STRUCT) {
        return child->count >= parent->count;
    }
    const ListEntry *entries = parent->values;
    bool fits = true;
    for (size_t row = 0; row < parent->count; row++) {
        fits &= (size_t)entries[row].offset + entries[row].size <= child->count;
    }
    return fits;
}

static const Vector *get_vector(ByteReader *in, const Type *type, bool in_place, Arena *arena, Error *err) {
    uint64_t count = bytes_get_number(in);
    bool has_validity = bytes_get_number(in);
    if (count > UINT32_MAX) {
        return damaged(err);
    }
    Vector *vector = vector_new(arena, type, 0);
    vector->count = (uint32_t)count;
    if (has_validity &&
        !(vector->validity = get_values(in, bitmap_words(count) * sizeof(uint64_t), in_place, arena, err))) {
        return NULL;
    }
    vector->values = type->storage == STORAGE_STRING ? get_strings(in, count, in_place, arena, err)
                                                     : get_values(in, count * type->width, in_place, arena, err);
    if (!vector->values) {
        return NULL;
    }
    for (size_t at = 0; at < type->fields.count; at++) {
        if (!(vector->children[at] = get_vector(in, type_child(type, at), in_place, arena, err))) {
            return NULL;
        }
        if (!child_is_long_enough(vector, vector->children[at])) {
            return damaged(err);
        }
    }
    return vector;
}

const Vector *vector_decode(ByteReader *in, const Type *type, Arena *arena, Error *err) {
    return get_vector(in, type, false, arena, err);
}

static bool put_batch(const Batch *batch, Buffer *out, bool aligned, Error *err) {
    buffer_put_number(out, batch->rows);
    for (size_t at = 0; at < batch->column_count; at++) {
        if (!put_vector(batch->columns[at], out, aligned, err)) {
            return false;
        }
    }
    return true;
}

static bool get_batch(ByteReader *in, const Type *schema, bool in_place, Arena *arena, Batch *batch, Error *err) {
    *batch = batch_new(arena, schema->fields.count, (uint32_t)bytes_get_number(in));
    for (size_t at = 0; at < batch->column_count; at++) {
        if (!(batch->columns[at] = get_vector(in, type_child(schema, at), in_place, arena, err))) {
            return false;
        }
        in->failed |= batch->columns[at]->count != batch->rows;
    }
    return !in->failed || damaged(err);
}

bool batch_encode(const Batch *batch, Buffer *out, Error *err) { return put_batch(batch, out, false, err); }
bool batch_encode_aligned(const Batch *batch, Buffer *out, Error *err) { return put_batch(batch, out, true, err); }

bool batch_decode(ByteReader *in, const Type *schema, Arena *arena, Batch *batch, Error *err) {
    return get_batch(in, schema, false, arena, batch, err);
}

bool batch_decode_in_place(ByteReader *in, const Type *schema, Arena *arena, Batch *batch, Error *err) {
    return get_batch(in, schema, true, arena, batch, err);
}
