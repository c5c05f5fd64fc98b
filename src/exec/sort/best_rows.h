/* best_rows.h: keeps the first N of a stream of rows in a sort's order, and drops at sight those that rank behind them.
 *
 * Rows carry their place in the input as a last column and key, so ties fall the same way whichever task met them. */
#pragma once

#include "base/os/thread.h"
#include "plan/plan.h"
#include "vector/builder.h"

typedef struct BestRows {
    ExprList keys;
    ExprList columns; /* with the place */
    uint32_t wanted;
    const Cancel *cancel;
    Arena *scratch;
    VectorBuilder **kept, **spare;
    uint64_t worst_rank;
    uint64_t place; /* of the next row that is kept; the caller may move it on */
} BestRows;

/* The same sort, whose keys must be columns, with the place added to its keys and to its child's columns. */
Plan best_rows_with_place(Arena *arena, Plan sort);

/* For such a sort, whose `top_rows` is N. */
BestRows best_rows_make(Arena *arena, const Plan *sort, const Cancel *cancel);
void best_rows_clear(BestRows *best);

/* The batch has no place. */
MUST_USE bool best_rows_take(BestRows *best, const Batch *batch, Error *err);
/* Gives the best rows, valid until the next call. Only those that tie are sure to be in order. */
MUST_USE bool best_rows_finish(BestRows *best, Batch *rows, Error *err);
