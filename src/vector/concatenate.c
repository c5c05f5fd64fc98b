/* Joins the pieces of a column end to end. */
#include "vector/concatenate.h"

#include "vector/builder.h"

enum { MAX_DICTIONARY_ENTRIES = 4096 };

typedef struct Pieces {
    const Batch *batches;
    size_t count;
    size_t column;
    uint32_t rows;
    bool has_nulls;
} Pieces;

static const Vector *piece_at(const Pieces *pieces, size_t at) { return pieces->batches[at].columns[pieces->column]; }

static bool concatenate_validity(Arena *arena, const Pieces *pieces, Vector *result, Error *err) {
    if (!pieces->has_nulls) {
        return true;
    }
    result->validity = arena_try(arena, bitmap_words(pieces->rows), sizeof(uint64_t), err);
    if (!result->validity) {
        return false;
    }
    memset(result->validity, 0xff, bitmap_words(pieces->rows) * sizeof(uint64_t));
    size_t first = 0;
    for (size_t at = 0; at < pieces->count; at++) {
        const Vector *piece = piece_at(pieces, at);
        for (size_t row = 0; piece->validity && row < piece->count; row++) {
            if (!vector_is_valid(piece, row)) {
                bitmap_clear(result->validity, first + row);
            }
        }
        first += piece->count;
    }
    return true;
}

/* Neighbouring batches of one row group usually share a dictionary, which is then copied only once. */
static bool continues_dictionary(const Pieces *pieces, size_t at) {
    const Vector *piece = piece_at(pieces, at);
    return at > 0 && piece->form == VECTOR_DICTIONARY && piece_at(pieces, at - 1)->form == VECTOR_DICTIONARY &&
           piece_at(pieces, at - 1)->dictionary == piece->dictionary;
}

static uint32_t slot_count(const Vector *piece) {
    return piece->form == VECTOR_CONSTANT ? 1 : vector_base(piece)->count;
}

static uint64_t count_entries(const Pieces *pieces) {
    uint64_t entries = 0;
    for (size_t at = 0; at < pieces->count; at++) {
        entries += continues_dictionary(pieces, at) ? 0 : slot_count(piece_at(pieces, at));
    }
    return entries;
}

/* Lays the pieces' dictionaries end to end. A string that is in two of them gets two entries. */
static bool concatenate_as_dictionary(Arena *arena, const Pieces *pieces, Vector *result, Error *err) {
    Vector *dictionary = vector_new(arena, result->type, (uint32_t)count_entries(pieces));
    uint32_t *indexes = arena_try(arena, pieces->rows, sizeof(uint32_t), err);
    if (!indexes) {
        return false;
    }
    result->form = VECTOR_DICTIONARY;
    result->dictionary = dictionary;
    result->dictionary_id = vector_new_dictionary_id();
    result->indexes = indexes;
    uint32_t first_entry = 0, entries = 0;
    for (size_t at = 0; at < pieces->count; at++) {
        const Vector *piece = piece_at(pieces, at);
        if (!continues_dictionary(pieces, at)) {
            first_entry = entries;
            entries += slot_count(piece);
            memcpy((StringView *)dictionary->values + first_entry, vector_base(piece)->values,
                   slot_count(piece) * sizeof(StringView));
        }
        for (uint32_t row = 0; row < piece->count; row++) {
            *indexes++ = first_entry + (uint32_t)vector_slot(piece, row);
        }
    }
    return true;
}

static bool concatenate_values(Arena *arena, const Pieces *pieces, Vector *result, Error *err) {
    size_t width = result->type->width;
    char *next = result->values = arena_try(arena, pieces->rows, width, err);
    if (!next) {
        return false;
    }
    Arena *scratch = arena_child(arena);
    for (size_t at = 0; at < pieces->count; at++) {
        const Vector *piece = vector_flatten(scratch, piece_at(pieces, at));
        memcpy(next, piece->values, piece->count * width);
        next += piece->count * width;
        arena_reset(scratch);
    }
    arena_free(scratch);
    return true;
}

/* A list's entries point into its own piece's children, so the values cannot just be copied. */
static const Vector *concatenate_nested(Arena *arena, const Type *type, const Pieces *pieces, Error *err) {
    VectorBuilder *builder = builder_new(arena, type);
    for (size_t at = 0; at < pieces->count; at++) {
        if (!builder_append_range(builder, piece_at(pieces, at), 0, piece_at(pieces, at)->count, err)) {
            return NULL;
        }
    }
    return builder_vector(builder);
}

const Vector *vector_concatenate(Arena *arena, const Type *type, const Batch *batches, size_t batch_count,
                                 size_t column, Error *err) {
    Pieces pieces = {.batches = batches, .count = batch_count, .column = column};
    uint64_t rows = 0;
    for (size_t at = 0; at < batch_count; at++) {
        rows += batches[at].rows;
        pieces.has_nulls |= piece_at(&pieces, at)->validity != NULL;
    }
    if (rows >= UINT32_MAX) {
        error_limit(err, "The number of rows that one task holds", UINT32_MAX - 1);
        return NULL;
    }
    pieces.rows = (uint32_t)rows;
    if (type_is_nested(type)) {
        return concatenate_nested(arena, type, &pieces, err);
    }
    Vector *result = ARENA_NEW(arena, Vector);
    *result = (Vector){.type = type, .count = pieces.rows};
    bool few_strings = type->storage == STORAGE_STRING && rows > 0 && count_entries(&pieces) <= MAX_DICTIONARY_ENTRIES;
    bool ok = (few_strings ? concatenate_as_dictionary : concatenate_values)(arena, &pieces, result, err);
    return ok && concatenate_validity(arena, &pieces, result, err) ? result : NULL;
}

bool batches_concatenate(Arena *arena, const Type *schema, const Batch *batches, size_t batch_count, Batch *whole,
                         Error *err) {
    *whole = batch_new(arena, schema->fields.count, 0);
    for (size_t at = 0; at < batch_count; at++) {
        whole->rows += batches[at].rows;
    }
    for (size_t column = 0; column < whole->column_count; column++) {
        whole->columns[column] =
            vector_concatenate(arena, type_child(schema, column), batches, batch_count, column, err);
        if (!whole->columns[column]) {
            return false;
        }
    }
    return true;
}
