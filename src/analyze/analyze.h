/* analyze.h: resolving names and types by Spark's rules. Results live in the arena and may borrow from the input. */
#pragma once

#include "plan/plan.h"

typedef struct Analysis {
    Arena *arena;
    Semantics semantics;
    Options settings; /* the session's, for rules that a setting changes */
    Str database;     /* the current one */
    int64_t now;      /* the statement's clock, in microseconds since the epoch */

    /* The resolved plan of a table, a view or format.`path`, with ids that nothing else has. `qualifier` receives the
     * full name by which its columns can be qualified. Fails with TABLE_OR_VIEW_NOT_FOUND. */
    const Plan *(*find_relation)(void *context, StrList name, StrList *qualifier, Error *err);
    void *context;
    uint32_t default_parallelism; /* the slices of range() */
} Analysis;

MUST_USE const Plan *analyze_query(const Analysis *analysis, const Plan *query, Error *err);

/* An expression over the resolved columns `input`, which may be none. */
MUST_USE const Expr *analyze_expression(const Analysis *analysis, const Expr *expr, ExprList input, Error *err);

/* Fits a resolved query, by position, to the struct type `columns` of the table named `table`, as INSERT does: it
 * checks their number, casts by the store assignment policy, and takes the table's names. */
MUST_USE const Plan *analyze_store(const Analysis *analysis, const Plan *query, const Type *columns, Str table,
                                   Error *err);
