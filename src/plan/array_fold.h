/* array_fold.h: recognising the calls of `aggregate` that sum a term over one or two arrays of numbers.
 *
 * These are all one fold, which the evaluator computes with a kernel and a join can search by:
 *
 *     aggregate(zip_with(a, b, (x, y) -> x * y), 0D, (s, x) -> s + x)
 *     aggregate(transform(a, (x, i) -> x * b[i]), 0D, (s, x) -> s + x)
 *     aggregate(arrays_zip(a, b), 0D, (s, z) -> s + z.a * z.b)
 *     aggregate(sequence(1, size(a)), 0D, (s, i) -> s + element_at(a, i) * element_at(b, i))
 *
 * Wherever fold_arrays gives a sum, the call raises no error and reaches that sum as its last state. */
#pragma once

#include "function/vector/fold.h"
#include "plan/expr.h"

typedef struct ArrayFold {
    FoldShape shape;
    const Expr *arrays[2]; /* deterministic parts of the call; equal if the term reads one array */
    const Expr *finish;    /* the lambda that turns the last state into the result; NULL if it changes nothing */
    bool indexes_arrays;   /* it reads items by position. If not, the call is NULL wherever an array is */
    /* Where neither array is NULL and fold_arrays gives no sum, the last state is NULL and no error is raised. */
    bool is_null_otherwise;
} ArrayFold;

bool array_fold_recognize(const Expr *call, ArrayFold *fold);
