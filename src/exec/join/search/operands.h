/* operands.h: the parts of a join's expressions that read one side, computed once for each row and not for each pair.
 *
 * They become further columns of their side. A nested loop would compute such a part only for the pairs that reach it,
 * so here a failure raises nothing: the row is marked, and its pairs are tested by the expressions as written. */
#pragma once

#include "base/os/thread.h"
#include "eval/eval.h"
#include "plan/column_map.h"
#include "plan/plan.h"

typedef struct Operands {
    Arena *arena;
    ExprList inputs[2]; /* the columns that each side comes with */
    ColumnMap sides[2]; /* the same */
    ExprList computed[2];
} Operands;

Operands operands_new(Arena *arena, const Plan *join);

/* The position of an expression of that side among its inputs, followed by its computed columns. */
uint32_t operands_add(Operands *operands, size_t side, const Expr *expr);
/* `expr`, which is deterministic or NULL, with each largest part that reads one side replaced by its column. */
const Expr *operands_hoist(Operands *operands, const Expr *expr);

/* A join of two empty leaves that have the inputs and the computed columns. */
const Plan *operands_join(const Operands *operands);

/* NULL without an error if the side has nothing to compute. */
MUST_USE bool operands_open(const Operands *operands, size_t side, Arena *arena, Evaluator **evaluator, Error *err);

typedef struct ExtendedRows {
    Batch batch;
    uint8_t *failed; /* NULL, or a flag for each row. All computed columns of such a row are NULL */
} ExtendedRows;

/* Any number of rows, with their computed columns. The result lives in `arena`, until the evaluator's next use. */
MUST_USE bool operands_compute(const Operands *operands, size_t side, Evaluator *evaluator, const Batch *rows,
                               Arena *arena, const Cancel *cancel, ExtendedRows *extended, Error *err);
