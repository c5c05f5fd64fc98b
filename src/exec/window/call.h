/* call.h: one call of a window operator, computed a span of sorted rows at a time. Private to the operator.
 *
 * Spans come in order, perhaps with gaps, and the bounds of a call's frames never move back. So a call reads through
 * cursors that only advance, and holds little beyond the span in hand, however large a partition is. */
#pragma once

#include "exec/window/rows.h"
#include "vector/compare.h"

/* For each row of a span, the positions from `starts[row]` up to, but not including, `ends[row]`. */
typedef struct Stretches {
    uint32_t starts[BATCH_ROWS];
    uint32_t ends[BATCH_ROWS];
} Stretches;

typedef struct WindowSpan {
    uint32_t first;
    uint32_t count;
    Stretches partitions;
    Stretches peers; /* only if some call needs them */
} WindowSpan;

/* An argument or an offset: a single value, or else a column of the sorted rows. */
typedef struct WindowInput {
    const Vector *constant;
    size_t column;
} WindowInput;

typedef struct WindowCall WindowCall;
typedef struct FrameCursors FrameCursors;

/* A way to compute a call. Its state lives in call->arena, and its results last until it is next called. They are
 * those of the span's rows from call->given on. It may give fewer where they are large, and is then called for more. */
typedef const Vector *WindowMethod(WindowCall *call, const WindowSpan *span, Error *err);

struct WindowCall {
    const Expr *expr;
    const Plan *window;
    WindowRows *rows;
    const Cancel *cancel;
    Arena *arena;
    Arena *scratch; /* reset before each span */
    WindowMethod *method;
    void *state; /* the method's; NULL before the first span */
    FrameCursors *cursors;
    uint32_t given; /* the rows of the span before those of `results` */
    const Vector *results;
};

WindowMethod window_rank;    /* row_number, rank and their like */
WindowMethod window_value;   /* lead, lag, nth_value, first and last */
WindowMethod window_extreme; /* min and max of wide values, min_by and max_by */
WindowMethod window_aggregate;

/* `expr` is one of the call's children, or its filter. */
WindowInput window_input(const WindowCall *call, const Expr *expr);
MUST_USE const Vector *window_take(WindowCall *call, Arena *scratch, WindowInput input, RowSet positions, Error *err);

#define NO_POSITION UINT32_MAX
/* The same for a whole span, with NULL for NO_POSITION. It changes `positions`. */
MUST_USE const Vector *window_take_some(WindowCall *call, const Expr *expr, uint32_t *positions, uint32_t count,
                                        Error *err);

/* The frame of each row of the span, in call->scratch. Call it once for each span. */
MUST_USE Stretches *window_frames(WindowCall *call, const WindowSpan *span, Error *err);

/* Orders two values of FLAT vectors, neither of them NULL. */
static ALWAYS_INLINE int window_compare(const Vector *a, size_t a_row, const Vector *b, size_t b_row) {
#define COMPARE_AS(T)                                                                                                  \
    ((((const T *)a->values)[a_row] > ((const T *)b->values)[b_row]) -                                                 \
     (((const T *)a->values)[a_row] < ((const T *)b->values)[b_row]))
    switch (a->type->storage) {
    case STORAGE_INT32: return COMPARE_AS(int32_t);
    case STORAGE_INT64: return COMPARE_AS(int64_t);
    case STORAGE_INT128: return COMPARE_AS(Int128);
    case STORAGE_STRING:
        return view_compare((const StringView *)a->values + a_row, (const StringView *)b->values + b_row);
    default: return vector_compare_rows(a, a_row, b, b_row);
    }
#undef COMPARE_AS
}
