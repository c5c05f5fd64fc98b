/* pieces.c: scattering values, with a loop for each width. */
#include "eval/pieces.h"

#include "vector/builder.h"
#include "vector/gather.h"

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

static void scatter_nulls(Arena *scratch, Vector *out, Piece piece) {
    if (!piece.values->validity) {
        return;
    }
    uint64_t *validity = out->validity ? out->validity : bitmap_new_full(scratch, out->count);
    uint64_t any = 0;
    for (size_t at = 0; at < piece.to.count; at++) {
        uint32_t row = piece.to.rows[at];
        uint64_t is_null = !vector_is_valid(piece.values, selection_at(piece.from, at));
        validity[row / 64] &= ~(is_null << row % 64);
        any |= is_null;
    }
    out->validity = any ? validity : out->validity;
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
        scatter_nulls(scratch, out, *piece);
    }
    return out;
}
