/* extended_rows.h: the rows of one side of a join, with their operands computed (plan/search/operands.h).
 *
 * A nested loop would compute an operand only for the pairs that reach it. So here a failure raises nothing: the row is
 * marked, and its pairs are tested by the expressions as written. */
#pragma once

#include "base/os/thread.h"
#include "eval/eval.h"
#include "plan/search/operands.h"

/* Sets `*evaluator` to NULL if the side has nothing to compute. */
MUST_USE bool extended_rows_open(const Operands *operands, size_t side, Arena *arena, Evaluator **evaluator,
                                 Error *err);

typedef struct ExtendedRows {
    Batch batch;
    uint8_t *failed; /* NULL, or a flag for each row. All computed columns of such a row are NULL */
} ExtendedRows;

/* Any number of rows, with their computed columns. The result lives in `arena`, until the evaluator's next use. */
MUST_USE bool extended_rows_compute(const Operands *operands, size_t side, Evaluator *evaluator, const Batch *rows,
                                    Arena *arena, const Cancel *cancel, ExtendedRows *extended, Error *err);
