/* scan_filter.h: the filters of a leaf, applied while its columns are fetched.
 *
 * A column is fetched when a test first needs it, and only for the rows that are left. The tests are reordered by what
 * they are seen to cost and reject, which never changes the rows that pass. A condition raises an error only if it does
 * so in every order.
 *
 * The leaf's plan has `columns`, `filters` and `output`. Its `join_filters` are the columns that joins above it filter:
 * the i-th is tested against a key of the table behind the i-th broadcast dependency. A join's filter that rejects
 * little is rested, unless it drops whole groups. */
#pragma once

#include "exec/lower.h"
#include "exec/scan/statistics_decide.h"
#include "table/scan.h"

typedef struct ScanFilter ScanFilter;

/* The rows in hand. */
typedef struct ColumnFetcher {
    /* Of the leaf's column at this position: the chosen rows, in any form. Called at most once for each column. */
    const Vector *(*fetch)(void *context, size_t column, Selection selection, Error *err);
    void *context;
} ColumnFetcher;

/* `order` may be NULL. Else its keys are the first few of Task.row_bound, and rows beyond that are dropped too. It is a
 * PLAN_SORT whose child has a column for each of the leaf's. */
MUST_USE ScanFilter *scan_filter_open(Operator *self, const Plan *leaf, const Plan *order, Error *err);

/* Whether the column at this position is ever fetched, and whether it is for a test. */
bool scan_filter_uses(const ScanFilter *scan_filter, size_t column);
bool scan_filter_tests(const ScanFilter *scan_filter, size_t column);

/* The rows to come have these statistics. The tests that all of them are sure to pass are not made. */
Verdict scan_filter_begin(ScanFilter *scan_filter, StatisticsSource statistics);
/* Tells a reader of those rows of each other test on one column. `positions` are those of the leaf's first `count`
 * columns in the reader's request. */
MUST_USE bool scan_filter_narrow(ScanFilter *scan_filter, SplitReader reader, const uint32_t *positions, size_t count,
                                 Error *err);

/* Pushes those of `rows` rows, at most BATCH_ROWS, that pass. */
MUST_USE bool scan_filter_push(ScanFilter *scan_filter, ColumnFetcher fetcher, uint32_t rows, Consumer *out,
                               Error *err);
/* How many it has pushed in all. */
uint64_t scan_filter_pushed(const ScanFilter *scan_filter);
/* In place of pushing them, gives their ranks by the order's first key, and sets `*rows` to how many there are. A key
 * that fails for any of them leaves none. */
MUST_USE bool scan_filter_rank(ScanFilter *scan_filter, ColumnFetcher fetcher, uint32_t *rows, uint64_t *ranks,
                               Error *err);
