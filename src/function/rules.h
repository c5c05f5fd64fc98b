/* rules.h: the names by which a function's row asks for special treatment from the layers above it. A row that needs
 * none leaves both at zero. */
#pragma once

/* How the analyzer resolves a call. Rows of one name that take the same number of arguments have the same rule. */
typedef enum FunctionRule {
    RULE_ORDINARY,

    /* Operators, whose operands are put in order, padded or cast before a row is chosen. */
    RULE_ADD,
    RULE_SUBTRACT,
    RULE_MULTIPLY,
    RULE_DIVIDE,
    RULE_EQUALITY,
    RULE_ORDERING,

    /* Aggregates. */
    RULE_COUNT,              /* count(*) has no argument */
    RULE_LISTAGG,            /* it may have WITHIN GROUP */
    RULE_MODE,               /* it has an argument or WITHIN GROUP */
    RULE_ORDERED_PERCENTILE, /* WITHIN GROUP gives its first and last arguments */

    /* Calls that become other expressions, in a way that `rewrite` cannot state. */
    RULE_IF,
    RULE_COALESCE,
    RULE_DECODE,
    RULE_NANVL, /* a CASE, where the second argument must be evaluated only for the rows that need it */
    RULE_ASSERTION,
    RULE_CAST, /* to the TypeId in `variant` */
    RULE_STRUCT,
    RULE_GROUPING,
    RULE_GROUPING_ID,

    /* Calls that become literals. */
    RULE_TYPEOF,
    RULE_CLOCK, /* of the TypeId in `variant` */
    RULE_CURRENT_CATALOG,
    RULE_CURRENT_DATABASE,
    RULE_CURRENT_TIMEZONE,
    RULE_CURRENT_USER,

    /* Generators, which give any number of rows. `variant` holds GENERATOR_ flags. */
    RULE_EXPLODE,
    RULE_INLINE,
    RULE_JSON_TUPLE,
    RULE_STACK,

    /* No call resolves to it. The row only describes a keyword, or what a clause takes out of a query. */
    RULE_SYNTAX,
    FUNCTION_RULE_COUNT,
} FunctionRule;

enum {
    GENERATOR_OUTER = 1 << 0,         /* where there is no item, it gives a row of NULLs */
    GENERATOR_WITH_POSITION = 1 << 1, /* its first column is the item's position */
};

/* Which arguments Spark computes for a row, and in what order. That decides which errors a query can raise. */
typedef enum FunctionEvaluation {
    EVALUATE_IN_ORDER,         /* from left to right up to the first NULL; with FUNCTION_SEES_NULLS, all of them */
    EVALUATE_FIRST_DECIDES,    /* all of them, unless the first is NULL */
    EVALUATE_FIRST_TWO_DECIDE, /* all of them, unless one of the first two is NULL */
    EVALUATE_LAST_DECIDES,     /* the last, and then the others unless it is NULL */
    EVALUATE_DIVISOR_FIRST,    /* the same, where a zero that raises no error counts as a NULL */
    EVALUATE_THIRD_FIRST,      /* the third, if there is one, and then from left to right, up to the first NULL */
    EVALUATE_CHOSEN_BY_FIRST,  /* the first, which is the position of the only other that is needed */
    EVALUATE_CATCHING,         /* from left to right up to the first NULL; an argument that fails is NULL */
} FunctionEvaluation;
