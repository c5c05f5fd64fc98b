/* pieces.h: one vector from values that were computed for disjoint sets of rows. Private to src/eval. */
#pragma once

#include "vector/vector.h"

typedef struct Piece {
    const Vector *values;
    Selection from;    /* rows of `values` */
    Selection to;      /* where each belongs in the result */
    bool has_no_nulls; /* is known, whatever `values` has in other rows */
} Piece;

typedef LIST_OF(Piece) PieceList;

/* The pieces cover all `rows` rows, and none is empty. The result borrows from them. */
MUST_USE const Vector *pieces_merge(Arena *scratch, const Type *type, PieceList pieces, uint32_t rows, Error *err);
