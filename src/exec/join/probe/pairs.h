/* pairs.h: batches made of pairs of a left and a right row, for every kind of join. */
#pragma once

#include "eval/eval.h"
#include "plan/plan.h"

/* Where each of some columns comes from. */
typedef struct PairLayout {
    size_t count;
    uint8_t *sides;      /* 0: left; 1: right; 2: neither, and the caller supplies it */
    uint32_t *positions; /* within that side's batch */
} PairLayout;

PairLayout pair_layout(Arena *arena, const Plan *join, ExprList columns);

/* One side's rows in a list of pairs. */
typedef struct PairSide {
    const Batch *batch;      /* may be NULL if no column comes from it */
    const uint32_t *rows;    /* NULL: all of the batch, in order */
    bool repeated;           /* every pair has rows[0] */
    const uint64_t *present; /* NULL, or a clear bit for each pair that has NULLs on this side */
} PairSide;

/* It borrows from both sides. A column of neither side is left a NULL pointer. */
Batch pair_batch(Arena *scratch, const PairLayout *layout, const PairSide sides[2], uint32_t count);

/* Gives those columns of a pair_batch that select from the right side the id, unless it is 0, of their position there.
 */
void pairs_name_dictionaries(Arena *scratch, const PairLayout *layout, const uint64_t *ids, Batch *pairs);

/* Pairs by their rows' numbers. */
typedef struct PairList {
    const uint32_t *left_rows, *right_rows;
    uint32_t count;
} PairList;

/* Expressions of a join's two sides. */
typedef struct PairEvaluator {
    Evaluator *evaluator; /* NULL if there are none */
    PairLayout layout;    /* of the columns that they read */
} PairEvaluator;

MUST_USE bool pair_evaluator_open(Arena *arena, const Plan *join, ExprList expressions, PairEvaluator *evaluator,
                                  Error *err);
/* `expr` may be NULL. */
MUST_USE bool pair_evaluator_open_one(Arena *arena, const Plan *join, const Expr *expr, PairEvaluator *evaluator,
                                      Error *err);

/* As evaluator_run and evaluator_select, for at least one pair. */
MUST_USE bool pair_evaluator_run(const PairEvaluator *evaluator, Arena *scratch, const PairSide sides[2],
                                 uint32_t count, Batch *values, Error *err);
MUST_USE bool pair_evaluator_select(const PairEvaluator *evaluator, Arena *scratch, const PairSide sides[2],
                                    uint32_t count, Selection *kept, Error *err);
