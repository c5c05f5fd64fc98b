/* pieces.c: scattering values, with a loop for each width. */
#include "eval/pieces.h"

#include "vector/builder.h"
#include "vector/gather.h"
#include "vector/mask.h"

/* `width` is a constant at every call, so each memcpy is one move. */
static ALWAYS_INLINE void scatter_values(char *restrict out, Piece piece, size_t width) {
    const char *source = piece.values->values;
    const uint32_t *from = piece.from.rows, *to = piece.to.rows;
    if (from && piece.values->form != VECTOR_CONSTANT) {
        for (size_t at = 0; at < piece.to.count; at++) {
            memcpy(out + to[at] * width, source + from[at] * width, width);
        }
        return;
    }
    size_t step = piece.values->form == VECTOR_CONSTANT ? 0 : width;
    for (size_t at = 0; at < piece.to.count; at++) {
        memcpy(out + to[at] * width, source + at * step, width);
    }
}

static void scatter(Arena *scratch, Vector *out, Piece piece) {
    if (piece.values->form == VECTOR_DICTIONARY) {
        piece.values = vector_gather(scratch, piece.values, piece.from);
        piece.from.rows = NULL;
    }
    switch (out->type->width) {
    case 1: scatter_values(out->values, piece, 1); break;
    case 2: scatter_values(out->values, piece, 2); break;
    case 4: scatter_values(out->values, piece, 4); break;
    case 8: scatter_values(out->values, piece, 8); break;
    default: scatter_values(out->values, piece, 16); break;
    }
}

static bool may_have_nulls(const Piece *piece) { return piece->values->validity && !piece->has_no_nulls; }

static void scatter_validity(uint8_t *restrict valid, const Piece *piece) {
    const uint32_t *to = piece->to.rows;
    const uint64_t *bits = piece->values->validity;
    if (!may_have_nulls(piece) || piece->values->form == VECTOR_CONSTANT) {
        uint8_t is_valid = !may_have_nulls(piece) || bitmap_get(bits, 0);
        for (size_t at = 0; at < piece->to.count; at++) {
            valid[to[at]] = is_valid;
        }
        return;
    }
    for (size_t at = 0; at < piece->to.count; at++) {
        valid[to[at]] = bitmap_get(bits, selection_at(piece->from, at));
    }
}

/* A byte for each row, since neighbours that set bits of one word would wait for each other. */
static uint64_t *merge_validity(Arena *scratch, PieceList pieces, const Piece *background, uint32_t rows) {
    bool starts_null =
        background && background->values->form == VECTOR_CONSTANT && !vector_is_valid(background->values, 0);
    uint8_t *valid = NULL;
    for (const Piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        if (starts_null ? piece != background : may_have_nulls(piece)) {
            valid = valid ? valid : memset(arena_allocate(scratch, rows), !starts_null, rows);
            scatter_validity(valid, piece);
        }
    }
    if (!valid || !memchr(valid, 0, rows)) {
        return NULL;
    }
    uint64_t *validity = arena_allocate(scratch, bitmap_words(rows) * sizeof(uint64_t));
    mask_from_bytes(validity, valid, rows);
    return validity;
}

/* A constant is copied once, since it may be large. */
static const Vector *merge_nested(Arena *scratch, const Type *type, PieceList pieces, uint32_t rows, Error *err) {
    VectorBuilder *builder = builder_new(scratch, type);
    uint32_t *positions = arena_allocate(scratch, rows * sizeof(uint32_t));
    for (size_t index = 0; index < pieces.count; index++) {
        Piece piece = pieces.items[index];
        uint32_t first = builder_count(builder), step = piece.values->form != VECTOR_CONSTANT;
        for (uint32_t at = 0; at < piece.to.count; at++) {
            positions[piece.to.rows[at]] = first + at * step;
        }
        if (!builder_append(builder, piece.values, step ? piece.from : (Selection){.count = 1}, err)) {
            return NULL;
        }
    }
    return vector_select(scratch, builder_vector(builder), (Selection){.rows = positions, .count = rows});
}

/* A piece whose values are a constant, or lie at their own rows, can be copied whole and then written over. Returns the
 * largest such piece, or NULL. */
static const Piece *find_background(PieceList pieces, uint32_t rows) {
    enum { LEAST_SHARE = 8 };
    const Piece *best = NULL;
    for (const Piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        bool is_whole = piece->values->form == VECTOR_CONSTANT ||
                        (piece->values->form == VECTOR_FLAT && piece->values->count == rows);
        if (is_whole && piece->to.count > (best ? best->to.count : rows / LEAST_SHARE)) {
            best = piece;
        }
    }
    return best;
}

const Vector *pieces_merge(Arena *scratch, const Type *type, PieceList pieces, uint32_t rows, Error *err) {
    if (pieces.count == 1) {
        return vector_select(scratch, pieces.items[0].values, pieces.items[0].from);
    }
    if (type_is_nested(type)) {
        return merge_nested(scratch, type, pieces, rows, err);
    }
    Vector *out = vector_new_uninitialised(scratch, type, rows);
    const Piece *background = find_background(pieces, rows);
    if (background) {
        gather_values(out->values, background->values, (RowSet){.count = rows});
    }
    for (const Piece *piece = pieces.items; piece < pieces.items + pieces.count; piece++) {
        if (piece != background) {
            scatter(scratch, out, *piece);
        }
    }
    out->validity = merge_validity(scratch, pieces, background, rows);
    return out;
}
