/* Applies each kind of test to rows and to statistics. */
#include "exec/scan/filter/scan_test.h"

#include "eval/slices.h"

#include <float.h>
#include <math.h>

enum { REST_REVIEWS = 32 };
#define TIME_DECAY 0.875
#define USELESS_PASS_RATE 0.75

/* A bound moves often, and each time all entries of a dictionary are compared with it again. */
enum { MOST_BOUND_ENTRIES = 2 * BATCH_ROWS };

void scan_test_add_columns(ScanTest *test, Arena *arena, const Expr *expr) {
    ExprList columns = {0};
    expr_collect_columns(arena, expr, &columns);
    for (size_t at = 0; at < columns.count; at++) {
        list_push(arena, &test->columns, expr_find_column(test->leaf_columns, columns.items[at]->id));
    }
}

bool scan_test_prepare(ScanTest *test, Arena *arena, Error *err) {
    if (test->columns.count == 1 && !test->may_fail && !test->runs_last) {
        test->codes = ARENA_NEW(arena, CodeFilter);
        code_filter_init(test->codes, arena);
    }
    if (test->join_filter) {
        return true;
    }
    ExprList expressions = test->bound ? test->keys : EXPR_LIST(arena, expr_and(arena, test->conditions));
    test->evaluator = evaluator_new(arena, test->leaf_columns, expressions, err);
    return test->evaluator;
}

static OrderKey order_key_of(const Expr *key, const Vector *values) {
    return (OrderKey){
        .values = values, .descending = key->sort_key.descending, .nulls_first = key->sort_key.nulls_first};
}

const OrderKey *scan_test_keys(const ScanTest *test, Arena *scratch, const Batch *batch) {
    Batch values;
    Error left_to_the_sort;
    if (!evaluator_try(test->evaluator, batch, &values, &left_to_the_sort)) {
        return NULL;
    }
    OrderKey *keys = ARENA_ARRAY(scratch, OrderKey, test->keys.count);
    for (size_t at = 0; at < test->keys.count; at++) {
        keys[at] = order_key_of(test->keys.items[at], values.columns[at]);
    }
    return keys;
}

static bool select_rows(const ScanTest *test, Arena *scratch, const Batch *batch, uint32_t *room, Selection *kept,
                        Error *err) {
    if (test->join_filter) {
        const Vector *values = batch->columns[test->columns.items[0]];
        *kept = (Selection){.rows = room, .count = key_filter_select(test->join_filter, values, scratch, room)};
        return true;
    }
    if (!test->bound) {
        return evaluator_select(test->evaluator, batch, kept, err);
    }
    const OrderKey *keys = scan_test_keys(test, scratch, batch);
    *kept = (Selection){.count = batch->rows};
    if (keys) {
        *kept = (Selection){.rows = room,
                            .count = row_bound_select(test->bound, keys, test->keys.count, batch->rows, room)};
    }
    return true;
}

typedef struct OneColumn {
    const ScanTest *test;
    Arena *scratch;
    Batch batch;
} OneColumn;

static bool select_values(void *context, const Vector *values, uint32_t *room, Selection *kept, Error *err) {
    OneColumn *one = context;
    const Vector **place = &one->batch.columns[one->test->columns.items[0]], *own = *place;
    *place = values;
    one->batch.rows = values->count;
    bool ok = select_rows(one->test, one->scratch, &one->batch, room, kept, err);
    *place = own;
    return ok;
}

bool scan_test_select(const ScanTest *test, Arena *scratch, const Batch *batch, uint32_t *room, Selection *kept,
                      Error *err) {
    if (test->codes && test->bound) {
        code_filter_expire(test->codes, row_bound_rank(test->bound) ^ test->bound->last_place);
    }
    if (!test->codes ||
        (test->bound && vector_base(batch->columns[test->columns.items[0]])->count > MOST_BOUND_ENTRIES)) {
        return select_rows(test, scratch, batch, room, kept, err);
    }
    return code_filter_select(test->codes, scratch, select_values,
                              &(OneColumn){.test = test, .scratch = scratch, .batch = *batch},
                              batch->columns[test->columns.items[0]], room, kept, err);
}

/* No row sorts before one that has the first value of each key. */
static Verdict decide_bound(const ScanTest *test, Arena *scratch, StatisticsSource statistics) {
    OrderKey *keys = ARENA_ARRAY(scratch, OrderKey, test->keys.count);
    size_t known = 0;
    for (; known < test->keys.count && expr_child(test->keys.items[known], 0)->kind == EXPR_COLUMN; known++) {
        const Expr *key = test->keys.items[known];
        ColumnStatistics column =
            statistics.get(statistics.context, expr_find_column(test->leaf_columns, expr_child(key, 0)->id));
        keys[known] = order_key_of(key, statistics_first_value(scratch, key, &column, statistics.rows));
        if (!keys[known].values) {
            break;
        }
    }
    uint32_t rows[BATCH_ROWS];
    return known > 0 && row_bound_select(test->bound, keys, known, 1, rows) == 0 ? PASSES_NONE : PASSES_UNKNOWN;
}

/* Any condition can be tried where each of its columns has just one value, as a partition's columns have. */
static Verdict decide_by_only_row(const ScanTest *test, Arena *scratch, StatisticsSource statistics,
                                  const Vector **room) {
    for (size_t at = 0; at < test->columns.count; at++) {
        size_t position = test->columns.items[at];
        ColumnStatistics column = statistics.get(statistics.context, position);
        room[position] =
            statistics_only_value(scratch, test->leaf_columns.items[position]->type, &column, statistics.rows);
        if (!room[position]) {
            return PASSES_UNKNOWN;
        }
    }
    uint32_t rows[BATCH_ROWS];
    Selection kept;
    Error left_to_the_rows;
    if (!select_rows(test, scratch, &(Batch){.rows = 1, .column_count = test->leaf_columns.count, .columns = room},
                     rows, &kept, &left_to_the_rows)) {
        return PASSES_UNKNOWN;
    }
    return kept.count ? PASSES_ALL : PASSES_NONE;
}

Verdict scan_test_decide(const ScanTest *test, Arena *scratch, StatisticsSource statistics, const Vector **room) {
    if (test->bound) {
        return test->runs_last ? PASSES_UNKNOWN : decide_bound(test, scratch, statistics);
    }
    Verdict verdict = test->may_fail || test->join_filter ? PASSES_UNKNOWN : PASSES_ALL;
    for (size_t at = 0; at < test->conditions.count; at++) {
        Verdict own = statistics_decide(test->conditions.items[at], test->leaf_columns, statistics);
        verdict = MIN(verdict, own);
    }
    if (test->join_filter) {
        ColumnStatistics column = statistics.get(statistics.context, test->columns.items[0]);
        verdict = key_filter_excludes(test->join_filter, &column) ? PASSES_NONE : verdict;
    }
    return verdict == PASSES_UNKNOWN ? decide_by_only_row(test, scratch, statistics, room) : verdict;
}

/* The values that the test's one column must be among, if it lists any. */
static void list_values(const ScanTest *test, Arena *arena, ColumnCondition *condition) {
    for (size_t at = 0; at < test->conditions.count && condition->value_count == 0; at++) {
        const Expr *listing = test->conditions.items[at];
        if (listing->kind != EXPR_IN && !expr_calls(listing, "=")) {
            continue;
        }
        size_t side = listing->kind != EXPR_IN && expr_child(listing, 0)->kind == EXPR_LITERAL;
        const Expr *column = expr_child(listing, side);
        LIST_OF(const Vector *) values = {0};
        for (size_t child = 0; column->kind == EXPR_COLUMN && child < listing->children.count; child++) {
            const Vector *value = expr_value(expr_child(listing, child));
            if (value && vector_is_valid(value, 0) && type_equal(value->type, column->type)) {
                list_push(arena, &values, value);
            }
        }
        condition->values = values.items;
        condition->value_count = values.count + 1 == listing->children.count ? values.count : 0;
    }
}

typedef struct PageTest {
    const ScanTest *test;
    Arena *scratch;
    const Vector **room;
} PageTest;

static ColumnStatistics given_statistics(void *statistics, UNUSED size_t column) {
    return *(const ColumnStatistics *)statistics;
}

static bool excludes_page(void *context, const ColumnStatistics *statistics, int64_t rows) {
    const PageTest *page = context;
    StatisticsSource source = {.get = given_statistics, .context = (void *)statistics, .rows = rows};
    return scan_test_decide(page->test, page->scratch, source, page->room) == PASSES_NONE;
}

bool scan_test_narrow(const ScanTest *test, Arena *scratch, const Vector **room, SplitReader reader, size_t column,
                      Error *err) {
    ColumnCondition condition = {.excludes = excludes_page,
                                 .context = &(PageTest){.test = test, .scratch = scratch, .room = room}};
    list_values(test, scratch, &condition);
    return reader.narrow(reader.reader, column, &condition, err);
}

/* The cost of rejecting one row. A test that has seen no rows goes first, to be measured. */
void scan_test_review(ScanTest *test) {
    double rejected = test->rows_in - test->rows_out;
    double nanoseconds = test->timed_rows > 0 ? test->nanoseconds * test->rows_in / test->timed_rows : 0;
    double last_rank = test->bound ? INFINITY : DBL_MAX;
    test->rank = test->runs_last ? last_rank : nanoseconds / (rejected + 1);
    if (test->resting > 0) {
        test->resting--;
    } else if (test->may_rest && test->rows_in > 0 && test->rows_out > USELESS_PASS_RATE * test->rows_in) {
        test->resting = REST_REVIEWS;
    }
    test->rows_in /= 2;
    test->rows_out /= 2;
    /* Few batches are timed, and those that load a page take far longer, so times are forgotten more slowly. */
    test->nanoseconds *= TIME_DECAY;
    test->timed_rows *= TIME_DECAY;
}
