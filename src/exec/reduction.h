/* reduction.h: keeping the states of an operator that reduces each partition by itself far fewer than its rows.
 *
 * Where that is required, hundreds of files are reduced in short runs, and the stage stops once the states are tens of
 * thousands more than a small share of the rows so far. The stage's tasks keep one account of both, in Task.stage_rows,
 * so only one operator of a stage may require it. */
#pragma once

#include "exec/lower.h"

/* As lower_map, but a partition may read a run of files. */
const Rdd *lower_reduction(const Lowering *lowering, const RddKind *kind, const Plan *plan, const Rdd *input,
                           bool is_required);

typedef struct Reduction {
    const Operator *op;
    atomic_uint_fast64_t *account; /* NULL if any number of states will do */
    uint64_t rows_per_state;       /* the rows that one state must stand for */
    uint64_t expected_rows;        /* a partition is taken to have these, until it has had more */
    uint64_t rows;                 /* the operator adds those that it takes */
} Reduction;

/* For an operator whose parameters are its plan. One of its states costs as much as `weight` ordinary ones. */
Reduction reduction_make(const Operator *op, bool is_required, size_t weight);

/* Each may fail with ERR_STATES_TOO_LARGE. The first is for the states in hand, and the second for when they are given,
 * after which the rows count from 0 again. */
MUST_USE bool reduction_check(const Reduction *reduction, uint64_t states, Error *err);
MUST_USE bool reduction_give(Reduction *reduction, uint64_t states, Error *err);
