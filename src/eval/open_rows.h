/* open_rows.h: the rows of a frame that no condition of a CASE, or operand of a coalesce, has taken yet. Private to
 * src/eval.
 *
 * The next operand is evaluated in `narrowed`, which holds the open rows and perhaps others. Narrowing it costs a
 * gather of every column that is read there, so that is put off while the operands are cheap and cannot fail. */
#pragma once

#include "eval/node.h"

typedef struct OpenRows {
    Evaluator *evaluator;
    const EvalFrame *frame;
    EvalFrame narrowed;
    uint64_t *mask; /* of the open ones among the rows of `narrowed` */
    uint32_t count;
} OpenRows;

/* Rows that were open, by their numbers in `narrowed` and in `frame`. */
typedef struct TakenRows {
    Selection narrowed;
    Selection rows;
} TakenRows;

OpenRows open_rows_start(Evaluator *evaluator, const EvalFrame *frame);
/* The frame in which to evaluate `operand`. */
const EvalFrame *open_rows_frame_for(OpenRows *open, const Node *operand);

/* Each closes some of the open rows. The vectors are of that frame. */
TakenRows open_rows_take_true(OpenRows *open, const Vector *condition);
TakenRows open_rows_take_valid(OpenRows *open, const Vector *values);
TakenRows open_rows_take_all(OpenRows *open);
