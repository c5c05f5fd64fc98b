/* arithmetic.h: the details of a SEARCH_ARITHMETIC: comparisons of arithmetic, as a program over doubles.
 *
 *     (a.x - b.x) * (a.x - b.x) < 9        0 a.x    1 b.x    2 SUBTRACT 0 1    3 SQUARE 2    4 1e150    5 LIMIT 3 4
 *                                          6 9      7 LESS 3 6    8 REQUIRE 7
 *
 * A pair has a *hazard* where the engine may raise an error, wrap around, or get NULL or NaN from numbers: at a value
 * beyond a STEP_LIMIT, a divisor of zero, or an argument outside a function's domain. Its values then mean nothing, and
 * the condition counts as one that may hold.
 *
 * Invariants:
 *   1. Run on intervals, and where there is no hazard or NaN, the steps of an expression enclose the engine's value.
 *   2. They give just that value if none of them is an estimate and no STEP_WHOLE is given 2^53 or more.
 *   3. A condition's steps end with its STEP_REQUIRE. Conditions share only operands and literals.
 *   4. The first operand of each side rejects NULL, so that a filter on that side can be folded into it. */
#pragma once

#include "plan/search/search.h"
#include "value/number/decimal.h"

enum { NO_STEP = -1 };

typedef enum StepKind {
    STEP_OPERAND,
    STEP_LITERAL,
    /* Of two numbers. */
    STEP_ADD,
    STEP_SUBTRACT,
    STEP_MULTIPLY,
    STEP_DIVIDE,
    STEP_GREATEST,
    STEP_LEAST,
    STEP_SQUARED_DIFFERENCE, /* these two come only from the index, which fuses steps */
    STEP_ABSOLUTE_DIFFERENCE,
    /* Of one. */
    STEP_SQUARE,
    STEP_ABSOLUTE,
    STEP_ROOT,
    STEP_TO_FLOAT,
    /* Tests. */
    STEP_LESS,
    STEP_AT_MOST,
    STEP_BOTH,
    STEP_EITHER,
    STEP_REQUIRE,
    /* Guards, which can be left out where all values are small. */
    STEP_LIMIT, /* has no value. The magnitude of `a` must be less than `b` */
    STEP_WHOLE, /* a 64-bit integer, which may have been rounded */
    /* Estimates, which only intervals can follow. */
    STEP_WIDEN,
    STEP_SINE,
    STEP_COSINE,
    STEP_ARC_SINE,
    STEP_ARC_COSINE,
    STEP_ANGLE, /* atan2(a, b) */
    STEP_EXPONENTIAL,
    STEP_LOGARITHM,
} StepKind;

static inline bool step_is_estimate(StepKind kind) { return kind >= STEP_WIDEN; }

/* A double holds every integer up to this. */
#define EXACT_IN_DOUBLE 0x1p53
/* More than a few roundings to a double can move a number, as a share of it. */
#define ROUNDING_ERROR 0x1p-50

/* How far the engine's value may lie from a double: by a share of its magnitude, and then by a fixed amount. */
typedef struct StepError {
    double relative, below, above;
} StepError;

typedef struct ArithmeticStep {
    StepKind kind;
    int a, b;        /* earlier steps. A step of one argument has it twice */
    double number;   /* of a literal */
    StepError error; /* of a STEP_WIDEN */
    bool is_decided; /* of a STEP_REQUIRE: no candidate may have a hazard in this condition */
    /* A NaN from this step reaches only the lesser side of comparisons, and fails them, since NaN is the greatest
     * number. So it is no hazard. Otherwise every search by great-circle distance would visit the antipodes too. */
    bool nan_fails;
} ArithmeticStep;

typedef struct ArithmeticOperand {
    const Expr *expr; /* a number, or of a type that is stored as an integer */
    int step;
    double largest;    /* a row with a greater magnitude, or with NaN, is unsure */
    bool rejects_null; /* if not, a row with NULL is unsure */
    /* The rest tells the index which right operands to split on. Matches of one left row lie within about `tolerance`
     * of each other. That is known only in proportion to the other operands of the same group. */
    double tolerance;
    int group;
    bool is_minor; /* it rules out few pairs, and others rule out many */
} ArithmeticOperand;

typedef LIST_OF(ArithmeticOperand) ArithmeticOperandList;

typedef struct ArithmeticProgram {
    LIST_OF(ArithmeticStep) steps;
    ArithmeticOperandList operands[2]; /* in the order of the search's */
} ArithmeticProgram;

/* An operand or a literal as the program sees it. It keeps the order of the values of one type. */
static inline double arithmetic_number_at(const Vector *vector, size_t row) {
    if (type_is_floating(vector->type)) {
        return vector_double_at(vector, row);
    }
    Int128 whole = vector_integer_at(vector, row);
    double number = whole == (int64_t)whole ? (double)(int64_t)whole : (double)whole;
    return vector->type->id == TYPE_DECIMAL ? number / (double)decimal_powers[vector->type->scale] : number;
}
