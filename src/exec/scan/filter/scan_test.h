/* scan_test.h: one test of a scan filter, and what statistics say of it. Private to scan_filter.c. */
#pragma once

#include "eval/eval.h"
#include "exec/join/key_filter.h"
#include "exec/scan/filter/code_filter.h"
#include "exec/scan/row_bound.h"
#include "exec/scan/statistics_decide.h"
#include "table/scan.h"

/* It has conditions, a join's filter or a bound. */
typedef struct ScanTest {
    ExprList conditions; /* on the same columns */
    const KeyFilter *join_filter;
    const RowBound *bound;
    ExprList keys;        /* the first few of the bound's, as EXPR_SORT_KEYs */
    Evaluator *evaluator; /* of the conditions or the keys */
    ExprList leaf_columns;
    LIST_OF(size_t) columns; /* those that it reads, by their positions among the leaf's */
    bool may_fail;
    CodeFilter *codes; /* if it reads one column, and cannot fail */

    /* For the filter. */
    bool is_settled; /* all rows in hand are known to pass */
    bool runs_last;  /* the others may drop the rows that it fails for, or it could hide their errors */
    bool may_rest;
    uint32_t resting; /* reviews until it is tried again */
    double rows_in, rows_out;
    double timed_rows, nanoseconds;
    double rank; /* lower runs earlier */
} ScanTest;

/* Adds the columns that `expr` reads. */
void scan_test_add_columns(ScanTest *test, Arena *arena, const Expr *expr);
/* Once it has all that it tests. */
MUST_USE bool scan_test_prepare(ScanTest *test, Arena *arena, Error *err);

/* `batch` has a place for each of the leaf's columns, and those that the test reads. `room` is for BATCH_ROWS rows. */
MUST_USE bool scan_test_select(const ScanTest *test, Arena *scratch, const Batch *batch, uint32_t *room,
                               Selection *kept, Error *err);
/* The keys of a test with a bound. NULL if they cannot be computed for every row, or are too large. */
const OrderKey *scan_test_keys(const ScanTest *test, Arena *scratch, const Batch *batch);

/* `room` has a place for each of the leaf's columns, whose contents are lost. */
Verdict scan_test_decide(const ScanTest *test, Arena *scratch, StatisticsSource statistics, const Vector **room);
/* Gives a reader that can narrow a test of one column, which is `column` of its request. `room` is as above. */
MUST_USE bool scan_test_narrow(const ScanTest *test, Arena *scratch, const Vector **room, SplitReader reader,
                               size_t column, Error *err);

/* Sets its rank, and whether it rests, from what it has lately cost and rejected. */
void scan_test_review(ScanTest *test);
