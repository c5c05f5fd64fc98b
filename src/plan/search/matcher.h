/* matcher.h: recognising the conditions that one method can search by. Private to src/plan/search. */
#pragma once

#include "plan/search/search.h"

typedef struct SearchRequest {
    Arena *arena;
    const ColumnMap *sides; /* the left side's columns and the right's */
    /* All must be true. Each is deterministic and reads both sides, and none is an AND. A NOT has been moved inside
     * any AND, OR or inequality. */
    ExprList conditions;
    /* For a ranking: the one condition compares the ranked value with a bound, and must be searched in full. */
    bool is_ranking;
} SearchRequest;

/* Fills all of `search` but its method, or returns false. The index needs the right side as it is: the optimizer tries
 * the join the other way round too. */
typedef bool SearchMatcher(const SearchRequest *request, Search *search);

#define METHOD(constant, name, label) SearchMatcher name##_search_match;
#include "plan/search/methods.def"
#undef METHOD

/* The first two are positions in a join's children. */
typedef enum SidesRead { READS_LEFT, READS_RIGHT, READS_BOTH, READS_NEITHER } SidesRead;

/* Only columns count: a part of a lambda's body can be an operand only if it also reads no variable. */
SidesRead search_sides_read(const ColumnMap sides[2], const Expr *expr);

/* Whether it has one value for each left row. */
static inline bool search_is_left_value(const ColumnMap sides[2], const Expr *expr) {
    SidesRead read = search_sides_read(sides, expr);
    return read == READS_LEFT || read == READS_NEITHER;
}

/* A call for an operand, in ANSI mode so that an overflow is noticed. The arguments' types must suit the function. */
const Expr *search_call(Arena *arena, const char *name, ExprList arguments);
#define SEARCH_CALL(arena, name, ...) search_call(arena, name, EXPR_LIST(arena, __VA_ARGS__))
/* The nearest DOUBLE, or NULL if it is no number. */
const Expr *search_as_double(Arena *arena, const Expr *number);

/* `lower < higher`, or `<=`, in Spark's order, where NaN is the greatest number. The two have one type. */
typedef struct Inequality {
    const Expr *lower, *higher;
    bool is_strict;
} Inequality;

/* False unless the condition is a call of <, <=, > or >=. */
bool search_as_inequality(const Expr *condition, Inequality *inequality);

/* What lies under the casts of one number to another type that can hold every such number, exactly or, in a FLOAT or a
 * DOUBLE, rounded. Those casts keep the order of values, and raise nothing. */
const Expr *search_without_widening(const Expr *expr);

/* A number that reads both sides, held against a limit that each left row sets: `levenshtein(a.x, b.x) <= 2`. */
typedef struct Threshold {
    const Expr *measure; /* with no widening cast */
    const Expr *limit;   /* a DOUBLE. Use it as an operand unchanged, because a ranking knows its bound by that */
    bool is_upper;       /* the measure is at most the limit; else it is at least the limit */
    bool is_strict;
    /* Whether comparing the measure, as a DOUBLE, with the limit gives just what the condition gives. If not, it is
     * only necessary, and not strict. */
    bool is_exact;
} Threshold;

/* `measure = limit` is taken as a limit that is not exact, and upper if `prefers_upper`. */
bool search_as_threshold(const SearchRequest *request, const Expr *condition, bool prefers_upper, Threshold *threshold);
