/* vectors.h: a search for the pairs of arrays whose product or distance is within a limit.
 *
 * The condition is taken apart into a sum over the two arrays (plan/array_fold.h), what divides that sum if it is a
 * cosine, and steps that keep or reverse the order of values:
 *
 *     round(1 - dot / (a.norm * b.norm), 3) < 0.2      steps: round, 1 - x      divisors: a.norm, b.norm
 *
 * Undoing the steps turns the limit into an upper one on `sign` times the quotient, which is the sum over the divisors.
 * The search speaks only of pairs whose divisors are positive, so it looks through guards against zero and NULL. */
#pragma once

#include "function/vector/fold.h"
#include "plan/search/search.h"

/* The positions of the operands. The limit is the last of the left side's. */
enum { VECTOR_ARRAY_OPERAND, VECTOR_DIVISOR_OPERAND };

typedef enum VectorDivisor {
    DIVISOR_NONE,
    DIVISOR_OPERAND, /* a DOUBLE */
    DIVISOR_ROOT,    /* the square root of that operand */
    DIVISOR_NORM,    /* the array's Euclidean norm, with no operand */
} VectorDivisor;

/* From x to sqrt(x), or else to scale * x + shift, give or take `error`. The result is then rounded to its type. */
typedef struct ScoreStep {
    bool is_root;
    bool is_float;
    double scale, shift, error;
} ScoreStep;

typedef struct VectorSearch {
    FoldShape shape;          /* its term reads both arrays, and it starts at zero */
    LIST_OF(ScoreStep) steps; /* the outermost first */
    bool is_upper;            /* of the condition's own limit */
    int sign;                 /* 1 if the quotient must be small, and -1 if large */
    VectorDivisor divisors[2];
    double padding;         /* what is added to the product of the divisors; 0 or more */
    bool divides_by_floats; /* the divisors are multiplied as FLOATs */
    /* Whether a row may give a value or an error though its array is NULL, or though another operand is. */
    bool null_array_counts, other_null_counts;
} VectorSearch;
