/* partials.h: computing an aggregate, a DISTINCT or a top-N from partial states, which can be kept and merged again.
 *
 *     input ──reduce──► states ──combine──► fewer states ──finish──► the operator's rows
 *
 * States are plain rows. However the input's rows are divided and reduced, and however often some of the states are
 * combined, `finish` over all of them gives what the operator gives over the whole input. */
#pragma once

#include "exec/exec.h"

typedef struct Partials {
    const Plan *top;   /* the operator */
    const Plan *input; /* resolved: a projection of its input, with what `reduce` reads */
    ExprList states;   /* the columns of the states */
    const void *steps; /* private */
} Partials;

/* `top` is a resolved aggregate, or a limit over a sort, perhaps with projections between them. Gives the plan under
 * those, or NULL for any other node. */
const Plan *partials_input_of(const Plan *top);

/* `input` gives at least the columns of partials_input_of(top), and stands in its place. Some of them may be `keys`,
 * which then are the last columns of the states. On NULL, `*obstacle` says what keeps no states, as in "the aggregate
 * collect_list". */
const Partials *partials_split(Arena *arena, const Plan *top, const Plan *input, ExprList keys, Str *obstacle);

/* Over `optimized`, which is `input` once optimized; the result is not optimized again. It reduces each partition by
 * itself and shuffles nothing, so exec_store traces the states to their file or run of files. Running it fails early,
 * with ERR_STATES_TOO_LARGE, if the states are many and not far fewer than the rows, unless `is_costly`. */
const Plan *partials_reduce_partitions(Arena *arena, const Partials *partials, const Plan *optimized, bool is_costly);
/* Resolved: the states of each value of the keys. NULL for a top-N. */
const Plan *partials_reduce_by_keys(Arena *arena, const Partials *partials);

/* It is not optimized again either. Its partition i gives fewer states for those of `sets[i]`, which has some. */
const Plan *partials_combine(Arena *arena, const Partials *partials, const StoredRows *sets, size_t count);
/* Resolved: the very columns of `top`, from a plan whose columns are like `states`. */
const Plan *partials_finish(Arena *arena, const Partials *partials, const Plan *states);
