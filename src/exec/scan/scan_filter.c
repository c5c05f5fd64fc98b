/* Adaptive filtering with late fetching of columns. */
#include "exec/scan/scan_filter.h"

#include "exec/join/join.h"
#include "exec/scan/filter/scan_test.h"

#include <math.h>
#include <time.h>

enum {
    REVIEW_BATCHES = 16,
    TIMED_BATCHES = 7 /* one in this many; pages and reviews do not keep step with it */
};

struct ScanFilter {
    Task *task;
    const Plan *leaf;
    LIST_OF(ScanTest) tests; /* the plan's, in its order, and then the joins' and the bound's */
    ScanTest **order;
    Evaluator *all_filters; /* made when a test first fails */
    size_t *output;
    uint32_t *testers; /* for each column, how many tests read it */
    bool *is_output;
    bool may_fail;
    ScanTest *first_key; /* the bound's test of that key alone, or NULL */
    uint64_t batches, pushed;
    Arena *scratch;

    /* The batch in hand: the rows that are left, and the columns fetched so far, narrowed to them. */
    Selection left;
    const Vector **fetched;
    size_t *fetched_list;
    size_t fetched_count;
    const Vector **spare_columns; /* for scan_test_decide */
};

static bool same_columns(const ScanTest *a, const ScanTest *b) {
    return a->columns.count == b->columns.count &&
           (a->columns.count == 0 || !memcmp(a->columns.items, b->columns.items, a->columns.count * sizeof(size_t)));
}

static void add_condition(ScanFilter *scan_filter, Arena *arena, const Expr *condition) {
    ScanTest test = {.leaf_columns = scan_filter->leaf->columns, .may_fail = expr_may_fail(condition)};
    scan_test_add_columns(&test, arena, condition);
    scan_filter->may_fail |= test.may_fail;
    for (size_t at = 0; !test.may_fail && at < scan_filter->tests.count; at++) {
        if (!scan_filter->tests.items[at].may_fail && same_columns(&scan_filter->tests.items[at], &test)) {
            list_push(arena, &scan_filter->tests.items[at].conditions, condition);
            return;
        }
    }
    test.conditions = EXPR_LIST(arena, condition);
    list_push(arena, &scan_filter->tests, test);
}

static void add_join_filters(ScanFilter *scan_filter, Operator *self) {
    size_t first = self->rdd->dependencies.count - scan_filter->leaf->leaf.join_filters.count;
    for (size_t at = 0; at < scan_filter->leaf->leaf.join_filters.count; at++) {
        const Expr *column = scan_filter->leaf->leaf.join_filters.items[at];
        const JoinTable *table = operator_broadcast(self, first + at);
        ScanTest test = {.join_filter = &table->filters[column->join_filter.key],
                         .leaf_columns = scan_filter->leaf->columns,
                         .may_rest = !column->join_filter.drops_whole_groups};
        list_push(self->arena, &test.columns, expr_find_column(scan_filter->leaf->columns, column->id));
        list_push(self->arena, &scan_filter->tests, test);
    }
}

/* The first key mostly decides, so it has a test of its own, and the others need be fetched only for what that leaves.
 */
static void add_bound(ScanFilter *scan_filter, Arena *arena, const Plan *order, size_t key_count) {
    ScanTest test = {.bound = scan_filter->task->row_bound,
                     .keys = {.items = order->sort.keys.items, .count = key_count},
                     .leaf_columns = plan_child(order, 0)->output,
                     .runs_last = scan_filter->may_fail || expr_may_fail(order->sort.keys.items[0])};
    test.rank = test.runs_last ? INFINITY : 0;
    for (size_t at = 0; at < key_count; at++) {
        scan_test_add_columns(&test, arena, test.keys.items[at]);
    }
    list_push(arena, &scan_filter->tests, test);
}

static bool prepare_tests(ScanFilter *scan_filter, Arena *arena, Error *err) {
    scan_filter->order = ARENA_ARRAY(arena, ScanTest *, scan_filter->tests.count);
    for (size_t at = 0; at < scan_filter->tests.count; at++) {
        ScanTest *test = scan_filter->order[at] = &scan_filter->tests.items[at];
        for (size_t column = 0; column < test->columns.count; column++) {
            scan_filter->testers[test->columns.items[column]]++;
        }
        scan_filter->first_key = test->keys.count == 1 ? test : scan_filter->first_key;
        if (!scan_test_prepare(test, arena, err)) {
            return false;
        }
    }
    return true;
}

ScanFilter *scan_filter_open(Operator *self, const Plan *leaf, const Plan *order, Error *err) {
    Arena *arena = self->arena;
    ScanFilter *scan_filter = ARENA_NEW(arena, ScanFilter);
    *scan_filter = (ScanFilter){.task = self->task,
                                .leaf = leaf,
                                .output = ARENA_ARRAY(arena, size_t, leaf->output.count),
                                .testers = ARENA_ARRAY(arena, uint32_t, leaf->columns.count),
                                .is_output = ARENA_ARRAY(arena, bool, leaf->columns.count),
                                .spare_columns = ARENA_ARRAY(arena, const Vector *, leaf->columns.count),
                                .scratch = arena_child(arena),
                                .fetched = ARENA_ARRAY(arena, const Vector *, leaf->columns.count),
                                .fetched_list = ARENA_ARRAY(arena, size_t, leaf->columns.count)};
    for (size_t at = 0, next = 0; at < leaf->output.count; at++) {
        /* The output is mostly in the order of the columns, of which there may be thousands. */
        ColumnId id = leaf->output.items[at]->id;
        size_t later =
            expr_find_column((ExprList){.items = leaf->columns.items + next, .count = leaf->columns.count - next}, id);
        next = scan_filter->output[at] = later == SIZE_MAX ? expr_find_column(leaf->columns, id) : next + later;
        scan_filter->is_output[next] = true;
    }
    for (size_t at = 0; at < leaf->leaf.filters.count; at++) {
        add_condition(scan_filter, arena, leaf->leaf.filters.items[at]);
    }
    add_join_filters(scan_filter, self);
    if (order) {
        add_bound(scan_filter, arena, order, 1);
    }
    if (order && order->sort.keys.count > 1) {
        add_bound(scan_filter, arena, order, order->sort.keys.count);
    }
    return prepare_tests(scan_filter, arena, err) ? scan_filter : NULL;
}

bool scan_filter_tests(const ScanFilter *scan_filter, size_t column) { return scan_filter->testers[column] > 0; }

bool scan_filter_uses(const ScanFilter *scan_filter, size_t column) {
    return scan_filter->is_output[column] || scan_filter_tests(scan_filter, column);
}

Verdict scan_filter_begin(ScanFilter *scan_filter, StatisticsSource statistics) {
    arena_reset(scan_filter->scratch);
    Verdict verdict = PASSES_ALL;
    for (size_t at = 0; at < scan_filter->tests.count && verdict != PASSES_NONE; at++) {
        ScanTest *test = &scan_filter->tests.items[at];
        Verdict own = statistics.get
                          ? scan_test_decide(test, scan_filter->scratch, statistics, scan_filter->spare_columns)
                          : PASSES_UNKNOWN;
        test->is_settled = own == PASSES_ALL;
        verdict = MIN(verdict, own);
    }
    return verdict;
}

bool scan_filter_narrow(ScanFilter *scan_filter, SplitReader reader, const uint32_t *positions, size_t count,
                        Error *err) {
    for (size_t at = 0; reader.narrow && at < scan_filter->tests.count; at++) {
        const ScanTest *test = &scan_filter->tests.items[at];
        if (test->is_settled || test->resting > 0 || test->columns.count != 1 || test->columns.items[0] >= count) {
            continue;
        }
        if (!scan_test_narrow(test, scan_filter->scratch, scan_filter->spare_columns, reader,
                              positions[test->columns.items[0]], err)) {
            return false;
        }
    }
    return true;
}

static void review_order(ScanFilter *scan_filter) {
    for (size_t at = 0; at < scan_filter->tests.count; at++) {
        ScanTest *test = &scan_filter->tests.items[at];
        scan_test_review(test);
        size_t to = at;
        for (; to > 0 && scan_filter->order[to - 1]->rank > test->rank; to--) {
            scan_filter->order[to] = scan_filter->order[to - 1];
        }
        scan_filter->order[to] = test;
    }
}

static bool fetch(ScanFilter *scan_filter, ColumnFetcher fetcher, size_t column, Error *err) {
    if (!scan_filter->fetched[column]) {
        scan_filter->fetched[column] = fetcher.fetch(fetcher.context, column, scan_filter->left, err);
        scan_filter->fetched_list[scan_filter->fetched_count++] = column;
    }
    return scan_filter->fetched[column];
}

static void narrow(ScanFilter *scan_filter, Selection kept) {
    uint32_t *rows = arena_copy(scan_filter->scratch, kept.rows, kept.count * sizeof(uint32_t));
    Batch known = batch_new(scan_filter->scratch, scan_filter->fetched_count, scan_filter->left.count);
    for (size_t at = 0; at < known.column_count; at++) {
        known.columns[at] = scan_filter->fetched[scan_filter->fetched_list[at]];
    }
    known = batch_select(scan_filter->scratch, &known, (Selection){.rows = rows, .count = kept.count});
    for (size_t at = 0; at < known.column_count; at++) {
        scan_filter->fetched[scan_filter->fetched_list[at]] = known.columns[at];
    }
    if (scan_filter->left.rows) {
        rows = arena_allocate(scan_filter->scratch, kept.count * sizeof(uint32_t));
        for (size_t at = 0; at < kept.count; at++) {
            rows[at] = scan_filter->left.rows[kept.rows[at]];
        }
    }
    scan_filter->left = (Selection){.rows = rows, .count = kept.count};
}

static double clock_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static bool fetch_for(ScanFilter *scan_filter, const ScanTest *test, ColumnFetcher fetcher, Error *err) {
    for (size_t at = 0; at < test->columns.count; at++) {
        if (!fetch(scan_filter, fetcher, test->columns.items[at], err)) {
            return false;
        }
    }
    return true;
}

static Batch fetched_columns(const ScanFilter *scan_filter) {
    return (Batch){.rows = scan_filter->left.count,
                   .column_count = scan_filter->leaf->columns.count,
                   .columns = scan_filter->fetched};
}

/* A column that nothing else will read need not be narrowed. After a bad value, all tests are made again. */
static void forget_tested_columns(ScanFilter *scan_filter) {
    size_t count = 0;
    for (size_t at = 0; at < scan_filter->fetched_count; at++) {
        size_t column = scan_filter->fetched_list[at];
        bool is_needed = scan_filter->is_output[column] || scan_filter->testers[column] > 1;
        if (scan_filter->may_fail || scan_filter->first_key || is_needed) {
            scan_filter->fetched_list[count++] = column;
        } else {
            scan_filter->fetched[column] = NULL;
        }
    }
    scan_filter->fetched_count = count;
}

static void keep_rows(ScanFilter *scan_filter, Selection kept) {
    if (kept.count == 0) {
        scan_filter->left.count = 0;
    } else if (kept.count < scan_filter->left.count) {
        narrow(scan_filter, kept);
    }
}

typedef enum TestOutcome {
    TESTED,
    BAD_VALUE, /* a condition raised an error for one of the rows */
    FAILED,
} TestOutcome;

static TestOutcome run_test(ScanFilter *scan_filter, ScanTest *test, ColumnFetcher fetcher, Error *err) {
    bool is_timed = scan_filter->batches % TIMED_BATCHES == 0 || test->timed_rows == 0;
    double started = is_timed ? clock_nanoseconds() : 0;
    if (!fetch_for(scan_filter, test, fetcher, err)) {
        return FAILED;
    }
    uint32_t rows[BATCH_ROWS];
    Selection kept;
    Batch known = fetched_columns(scan_filter);
    if (!scan_test_select(test, scan_filter->scratch, &known, rows, &kept, err)) {
        test->runs_last = true;
        return scan_filter->may_fail && eval_error_is_about_a_value(err) ? BAD_VALUE : FAILED;
    }
    test->rows_in += scan_filter->left.count;
    test->rows_out += kept.count;
    if (is_timed) {
        test->nanoseconds += clock_nanoseconds() - started;
        test->timed_rows += scan_filter->left.count;
    }
    forget_tested_columns(scan_filter);
    keep_rows(scan_filter, kept);
    return TESTED;
}

/* After a bad value: every join's filter, and then the conditions as one, which the evaluator orders so that none
 * fails if it can. If it cannot, the rows that are left are those before the bad one. */
static TestOutcome run_tests_together(ScanFilter *scan_filter, ColumnFetcher fetcher, Error *err) {
    for (size_t at = 0; at < scan_filter->tests.count && scan_filter->left.count > 0; at++) {
        ScanTest *test = &scan_filter->tests.items[at];
        if (test->join_filter ? run_test(scan_filter, test, fetcher, err) != TESTED
                              : !fetch_for(scan_filter, test, fetcher, err)) {
            return FAILED;
        }
    }
    if (scan_filter->left.count == 0) {
        return TESTED;
    }
    if (!scan_filter->all_filters) {
        Arena *arena = scan_filter->task->arena;
        ExprList condition = EXPR_LIST(arena, expr_and(arena, scan_filter->leaf->leaf.filters));
        scan_filter->all_filters = evaluator_new(arena, scan_filter->leaf->columns, condition, err);
        if (!scan_filter->all_filters) {
            return FAILED;
        }
    }
    Selection kept;
    Batch known = fetched_columns(scan_filter);
    bool ok = evaluator_select(scan_filter->all_filters, &known, &kept, err);
    keep_rows(scan_filter, kept);
    return ok ? TESTED : BAD_VALUE;
}

static TestOutcome run_tests(ScanFilter *scan_filter, ColumnFetcher fetcher, Error *err) {
    TestOutcome outcome = TESTED;
    for (size_t at = 0; outcome == TESTED && at < scan_filter->tests.count && scan_filter->left.count > 0; at++) {
        if (scan_filter->order[at]->resting == 0 && !scan_filter->order[at]->is_settled) {
            outcome = run_test(scan_filter, scan_filter->order[at], fetcher, err);
        }
    }
    if (outcome != BAD_VALUE) {
        return outcome;
    }
    review_order(scan_filter);
    return run_tests_together(scan_filter, fetcher, err);
}

static TestOutcome test_batch(ScanFilter *scan_filter, ColumnFetcher fetcher, uint32_t rows, Error *err) {
    arena_reset(scan_filter->scratch);
    while (scan_filter->fetched_count > 0) {
        scan_filter->fetched[scan_filter->fetched_list[--scan_filter->fetched_count]] = NULL;
    }
    if (++scan_filter->batches % REVIEW_BATCHES == 0) {
        review_order(scan_filter);
    }
    scan_filter->left = (Selection){.count = rows};
    return run_tests(scan_filter, fetcher, err);
}

bool scan_filter_push(ScanFilter *scan_filter, ColumnFetcher fetcher, uint32_t rows, Consumer *out, Error *err) {
    TestOutcome outcome = test_batch(scan_filter, fetcher, rows, err);
    if (outcome == FAILED || scan_filter->left.count == 0) {
        return outcome == TESTED && cancel_check(scan_filter->task->cancel, err);
    }
    Batch batch = batch_new(scan_filter->scratch, scan_filter->leaf->output.count, scan_filter->left.count);
    for (size_t at = 0; at < batch.column_count; at++) {
        if (!fetch(scan_filter, fetcher, scan_filter->output[at], err)) {
            return false;
        }
        batch.columns[at] = scan_filter->fetched[scan_filter->output[at]];
    }
    scan_filter->pushed += batch.rows;
    if (outcome == BAD_VALUE) {
        return task_push_before_failure(scan_filter->task, &batch, (Selection){.count = batch.rows}, out, err);
    }
    return task_push(scan_filter->task, scan_filter->scratch, &batch, out, err);
}

uint64_t scan_filter_pushed(const ScanFilter *scan_filter) { return scan_filter->pushed; }

bool scan_filter_rank(ScanFilter *scan_filter, ColumnFetcher fetcher, uint32_t *rows, uint64_t *ranks, Error *err) {
    TestOutcome outcome = test_batch(scan_filter, fetcher, *rows, err);
    Batch known = fetched_columns(scan_filter);
    const OrderKey *key = outcome == TESTED && known.rows > 0
                              ? scan_test_keys(scan_filter->first_key, scan_filter->scratch, &known)
                              : NULL;
    *rows = key ? known.rows : 0;
    if (key) {
        row_order_ranks(key, (Selection){.count = *rows}, ranks);
    }
    return outcome != FAILED && cancel_check(scan_filter->task->cancel, err);
}
