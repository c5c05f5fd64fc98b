/* best_rows.h: keeps the first N of a stream of rows in a sort's order, and drops at sight those that rank behind them.
 *
 * Rows carry their place in the input as a last column and key, so ties fall the same way whichever task met them. */
#pragma once

#include "base/os/thread.h"
#include "exec/scan/row_bound.h"
#include "plan/plan.h"
#include "vector/builder.h"

typedef struct BestRows {
    ExprList keys;
    ExprList columns; /* with the place */
    uint32_t wanted;
    const Cancel *cancel;
    Arena *scratch;
    VectorBuilder **kept, **spare;
    Arena *bound_arena;
    RowBound bound; /* the caller may move its `next_place` on, and set its `shared` */
} BestRows;

/* The same sort, whose keys must be columns, with the place added to its keys and to its child's columns. */
Plan best_rows_with_place(Arena *arena, Plan sort);

/* For such a sort, whose `top_rows` is N. */
BestRows best_rows_make(Arena *arena, const Plan *sort, const Cancel *cancel);
void best_rows_clear(BestRows *best);
/* The bytes of the rows that it holds. */
size_t best_rows_size(const BestRows *best);
/* Forgets the rows, which the caller has taken from best_rows_finish, but goes on dropping those behind them. */
void best_rows_hand_over(BestRows *best);

/* Makes the bound tighter, if enough rows have come since it was set. */
MUST_USE bool best_rows_tighten(BestRows *best, Error *err);

/* The batch has no place. */
MUST_USE bool best_rows_take(BestRows *best, const Batch *batch, Error *err);
/* Gives the best rows, valid until the next call. Only those that tie are sure to be in order. */
MUST_USE bool best_rows_finish(BestRows *best, Batch *rows, Error *err);
