/* formula.h: conditions on a count that two strings or two arrays give, such as their edit distance.
 *
 * That count is the measure. The conditions may put it through arithmetic with any numbers of either row, as in
 *
 *     1 - levenshtein(a.x, b.x) / greatest(length(a.x), length(b.x)) >= 0.8
 *
 * No such form is known by name. The formula is computed over spans of numbers instead, which tells an index what the
 * measure must be for a left row and a whole group of right rows.
 *
 * Each side's first operand is its string or array, the subject. The others are DOUBLEs, the formula's values. */
#pragma once

#include "plan/search/matcher.h"

#include <math.h>

enum { FORMULA_MAX_VALUES = 8 };

/* The numbers from `low` to `high`, of which there may be none. A boolean is 0 or 1. */
typedef struct Span {
    double low, high;
    bool may_be_null;
} Span;

#define SPAN_OF_NULL ((Span){.low = INFINITY, .high = -INFINITY, .may_be_null = true})
static inline Span span_between(double low, double high) { return (Span){.low = low, .high = high}; }
static inline Span span_of(double value) { return span_between(value, value); }
static inline Span span_join(Span a, Span b) {
    return (Span){.low = MIN(a.low, b.low), .high = MAX(a.high, b.high), .may_be_null = a.may_be_null || b.may_be_null};
}

/* A call whose result is `measure_weight` times the measure, plus the sizes of some subjects. */
typedef struct Measurement {
    const Expr *subjects[2]; /* in a Term, the left one is first */
    bool adds_size[2];
    int measure_weight;
    bool null_gives_minus_one; /* as `size` does outside ANSI mode */
    const Expr *cap;           /* a result above this becomes -1; may be NULL */
} Measurement;

typedef enum TermKind {
    TERM_CONSTANT,
    TERM_VALUE,
    TERM_MEASUREMENT, /* its child, if any, is the cap */
    TERM_CAST,
    TERM_ADD,
    TERM_SUBTRACT,
    TERM_MULTIPLY,
    TERM_DIVIDE,
    TERM_NEGATE,
    TERM_ABS,
    TERM_SQRT,
    TERM_FLOOR,
    TERM_CEIL,
    TERM_GREATEST,
    TERM_LEAST,
    TERM_COALESCE,
    TERM_CASE,
    TERM_LESS,
    TERM_AT_MOST,
    TERM_GREATER,
    TERM_AT_LEAST,
    TERM_EQUAL,
    TERM_UNEQUAL,
    TERM_NOT,
    TERM_AND,
    TERM_OR,
} TermKind;

typedef struct Term Term;
typedef LIST_OF(const Term *) TermList;

struct Term {
    TermKind kind;
    TermList children;
    Span constant;
    size_t side, position; /* of a value */
    Measurement measurement;
    bool truncates, zero_divisor_gives_null;
    /* How far the engine's result can lie from the same step in doubles, and the size at which it might overflow. */
    double absolute_error, relative_error, largest;
};

typedef struct Formula {
    TermList conditions;
    TermList values[2];
    bool reads_right; /* the right subject's size, or a right value */
    bool is_ranking;
} Formula;

/* False unless the expression is a measurement. */
typedef bool MeasurementReader(const Expr *expr, Measurement *measurement);

/* Makes a search of the conditions that are formulas over one pair of subjects. Its details are a Formula. `unlike` is
 * the measure of two subjects of size FORMULA_TRIAL_SIZE that have nothing in common. */
enum { FORMULA_TRIAL_SIZE = 1000 };
bool formula_search_match(const SearchRequest *request, MeasurementReader *read, double unlike, Search *search);
/* The share that it gives a search that rules out unlike subjects. */
#define FORMULA_SHARE 0.002

typedef struct FormulaInput {
    Span measure; /* NULL where a subject is */
    Span sizes[2];
    const Span *values[2]; /* each less in magnitude than its term's `largest` */
} FormulaInput;

/* False only if some condition raises no error and is not true, for any numbers in those spans. */
bool formula_may_hold(const Formula *formula, const FormulaInput *input);
/* The same for a search, which in a ranking must also find the pairs whose score is NULL. */
bool formula_may_pass(const Formula *formula, const FormulaInput *input);
