/* The public header, used as a program would use it. Each RDD is compared with SQL that gives the same rows. */
#include "../../examples/c/columns.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#define UNUSED __attribute__((unused))

static fst_session *session;
static fst_error *error;
static fst_rdd *made[64];
static size_t made_count;

static int open_with(const char *setting) {
    session = fst_session_open((const char *[]){"spark.master=local[2,2]", setting, NULL}, &error);
    return !session;
}

static int set_up(UNUSED void **state) { return open_with(NULL); }
static int set_up_spilling(UNUSED void **state) { return open_with("spark.firesteel.spill=always"); }

/* The session goes first, to show that the order is free. */
static int tear_down(UNUSED void **state) {
    fst_session_free(session);
    while (made_count) {
        fst_rdd_free(made[--made_count]);
    }
    fst_error_free(error);
    error = NULL;
    return 0;
}

static fst_rdd *own(fst_rdd *rdd) {
    assert_string_equal(fst_error_message(error), "");
    return made[made_count++] = rdd;
}

static fst_rdd *query(const char *text) { return own(fst_rdd_from_sql(session, text, &error)); }

static void assert_failed(bool succeeded, const char *condition, const char *words) {
    assert_false(succeeded);
    assert_string_equal(fst_error_condition(error), condition);
    assert_non_null(strstr(fst_error_message(error), words));
    fst_error_free(error);
    error = NULL;
}

/* The first column of a stream, between spaces. */
static const char *numbers_of(bool succeeded, struct ArrowArrayStream *rows) {
    static char text[1024];
    assert_string_equal(fst_error_message(error), "");
    assert_true(succeeded);
    size_t size = 0;
    text[0] = 0;
    for (struct ArrowArray batch; rows->get_next(rows, &batch) == 0 && batch.release; batch.release(&batch)) {
        for (int64_t row = 0; row < batch.length && size < sizeof(text) - 32; row++) {
            size += (size_t)snprintf(text + size, 32, "%s%lld", size ? " " : "",
                                     (long long)((const int64_t *)column_values(&batch, 0))[row]);
        }
    }
    rows->release(rows);
    return text;
}

static struct ArrowArrayStream stream;
#define assert_gives(call, expected) assert_string_equal(numbers_of(call, &stream), expected)

static void assert_same_rows(fst_rdd *rdd, const char *expected) {
    char text[1024];
    const char *digest = "SELECT struct(count(*), sum(crc32(string(struct(*))))) FROM";
    snprintf(text, sizeof(text), "SELECT bigint((%s t) != (%s (%s)))", digest, digest, expected);
    assert_true(fst_rdd_create_view(rdd, "t", &error));
    assert_gives(fst_sql(session, text, &stream, &error), "0");
}

static bool doubled(fst_task *task, const struct ArrowArray *batch, void *calls) {
    int64_t *values = malloc((size_t)batch->length * sizeof(int64_t));
    for (int64_t row = 0; row < batch->length; row++) {
        values[row] = 2 * ((const int64_t *)column_values(batch, 0))[row];
    }
    if (calls) {
        ++*(atomic_int *)calls;
    }
    bool emitted = emit_columns(task, batch->length, 1, (const void *[]){values});
    free(values);
    return emitted;
}

static bool twice(fst_task *task, const struct ArrowArray *batch, UNUSED void *data) {
    bool emitted = fst_task_emit(task, batch);
    return emitted && fst_task_emit(task, batch);
}

static bool odd(UNUSED fst_task *task, const struct ArrowArray *batch, bool *keep, UNUSED void *data) {
    for (int64_t row = 0; row < batch->length; row++) {
        keep[row] = ((const int64_t *)column_values(batch, 0))[row] % 2;
    }
    return true;
}

static bool add(fst_task *task, const struct ArrowArray *left, const struct ArrowArray *right, UNUSED void *data) {
    int64_t *sums = malloc((size_t)left->length * sizeof(int64_t));
    for (int64_t row = 0; row < left->length; row++) {
        sums[row] = ((const int64_t *)column_values(left, 0))[row] + ((const int64_t *)column_values(right, 0))[row];
    }
    bool emitted = emit_columns(task, left->length, 1, (const void *[]){sums});
    free(sums);
    return emitted;
}

static void results_outlive_their_stream_and_parent(UNUSED void **state) {
    struct ArrowSchema schema;
    struct ArrowArray batch;
    assert_true(fst_sql(session, "SELECT 7L AS n, repeat('long text ', 3) AS s", &stream, &error));
    assert_int_equal(stream.get_schema(&stream, &schema), 0);
    assert_int_equal(stream.get_next(&stream, &batch), 0);
    stream.release(&stream);
    struct ArrowArray moved = *batch.children[1];
    batch.children[1]->release = NULL;
    batch.release(&batch);
    assert_memory_equal(moved.buffers[2], "long text long", 14);
    assert_string_equal(schema.children[1]->format, "u");
    assert_string_equal(schema.children[1]->name, "s");
    moved.release(&moved);
    schema.release(&schema);
    assert_gives(fst_sql(session, "CREATE TEMPORARY VIEW v AS SELECT 1", &stream, &error), "");
    assert_failed(fst_sql(session, "SELECT 1 / id FROM range(1)", NULL, &error), "DIVIDE_BY_ZERO", "22012");
}

static void narrow_steps_keep_rows_in_order(UNUSED void **state) {
    fst_rdd *six = query("SELECT id FROM range(0, 6, 1, 3)");
    fst_rdd *odds = own(fst_rdd_filter(six, odd, NULL, &error));
    fst_rdd *both = own(fst_rdd_union(odds, own(fst_rdd_map(six, "n BIGINT", doubled, NULL, &error)), &error));
    assert_gives(fst_rdd_collect(both, &stream, &error), "1 3 5 0 2 4 6 8 10");
    assert_gives(fst_rdd_collect_partition(own(fst_rdd_coalesce(both, 2, &error)), 0, &stream, &error), "1 3 5");
    assert_gives(fst_rdd_take(own(fst_rdd_flat_map(odds, NULL, twice, NULL, &error)), 3, &stream, &error), "1 1 3");
    assert_gives(fst_rdd_reduce(both, add, NULL, &stream, &error), "39");
    assert_gives(fst_rdd_reduce(query("SELECT id FROM range(0)"), add, NULL, &stream, &error), "");
    assert_failed(fst_rdd_collect(own(fst_rdd_zip(six, odds, &error)), &stream, &error), "CANNOT_ZIP_RDDS", "rows");
    assert_failed(fst_rdd_zip(six, both, &error), "CANNOT_ZIP_RDDS", "partitions");
    fst_rdd *thirds = query("SELECT id, string(id) AS s FROM range(0, 30000, 1, 2) WHERE id % 3 = 0");
    assert_same_rows(own(fst_rdd_zip(query("SELECT id AS n FROM range(0, 10000, 1, 2)"), thirds, &error)),
                     "SELECT id, id * 3, string(id * 3) FROM range(10000)");
}

static void a_stream_becomes_equal_partitions(UNUSED void **state) {
    struct ArrowArrayStream rows;
    assert_true(fst_sql(session, "SELECT id, array(string(id)) AS a FROM range(10)", &rows, &error));
    fst_rdd *copy = own(fst_rdd_from_arrow(session, &rows, 4, &error));
    rows.release(&rows);
    assert_gives(fst_rdd_collect_partition(copy, 1, &stream, &error), "2 3 4");
    assert_same_rows(copy, "SELECT id, array(string(id)) FROM range(10)");
}

static void a_product_computes_each_parent_partition_once(UNUSED void **state) {
    atomic_int left_calls = 0, right_calls = 0;
    fst_rdd *left =
        own(fst_rdd_map(query("SELECT id FROM range(0, 100, 1, 2)"), "a BIGINT", doubled, &left_calls, &error));
    fst_rdd *right =
        own(fst_rdd_map(query("SELECT id FROM range(0, 150, 1, 3)"), "b BIGINT", doubled, &right_calls, &error));
    fst_rdd *product = own(fst_rdd_cartesian(left, right, &error));
    uint64_t count;
    uint32_t read[2];
    assert_true(fst_rdd_count(product, &count, &error));
    assert_int_equal(count, 15000);
    assert_int_equal(left_calls * 10 + right_calls, 23);
    assert_gives(fst_rdd_take(product, 2, &stream, &error), "0 0");
    assert_int_equal(left_calls * 10 + right_calls, 34);
    assert_int_equal(fst_rdd_partition_count(product), 6);
    assert_int_equal(fst_rdd_dependency_count(product), 2);
    assert_false(fst_rdd_dependency_is_wide(product, 0));
    assert_int_equal(fst_rdd_dependency_partitions(product, 0, 5, read, 1) +
                         fst_rdd_dependency_partitions(product, 1, 5, read + 1, 1),
                     2);
    assert_int_equal(read[0] * 10 + read[1], 12);
    assert_same_rows(product, "SELECT a.id * 2, b.id * 2 FROM range(100) a, range(150) b");
}

#define KEYED                                                                                                          \
    "SELECT nullif(concat('a long key, ', id * id % 3001), 'a long key, 1') AS k, id AS v FROM range(0, 20000, 1, 3)"
#define OTHER                                                                                                          \
    "SELECT nullif(concat('a long key, ', id % 4000), 'a long key, 1') AS k, -id AS w FROM range(0, 9000, 2, 2)"

static void wide_steps_give_the_rows_that_sql_gives(UNUSED void **state) {
    fst_rdd *keyed = query(KEYED);
    fst_rdd *sums = own(fst_rdd_reduce_by_key(keyed, 1, 2, add, NULL, &error));
    assert_same_rows(sums, "SELECT k, sum(v) FROM (" KEYED ") GROUP BY k");
    assert_true(fst_rdd_dependency_is_wide(sums, 0));
    assert_int_equal(fst_rdd_dependency_partitions(sums, 0, 1, NULL, 0), 3);
    assert_same_rows(own(fst_rdd_partition_by(keyed, 2, 5, &error)), KEYED);
    assert_same_rows(own(fst_rdd_group_by_key(keyed, 1, 2, &error)),
                     "SELECT k, sort_array(collect_list(struct(v))) FROM (" KEYED ") GROUP BY k");
    static const char *const kinds[] = {"INNER", "LEFT", "RIGHT", "FULL"};
    for (fst_join_kind kind = FST_JOIN_INNER; kind <= FST_JOIN_FULL; kind++) {
        char expected[500];
        snprintf(expected, sizeof(expected), "SELECT nvl(a.k, b.k), v, w FROM (%s) a %s JOIN (%s) b ON a.k <=> b.k",
                 KEYED, kinds[kind], OTHER);
        assert_same_rows(own(fst_rdd_join(keyed, query(OTHER), 1, kind, 1 + kind % 2, &error)), expected);
    }
}

/* Associative, but not commutative. */
static bool take_right(fst_task *task, UNUSED const struct ArrowArray *left, const struct ArrowArray *right,
                       UNUSED void *data) {
    return fst_task_emit(task, right);
}

static void a_reduction_keeps_the_order_of_values_with_few_keys_or_many(UNUSED void **state) {
#define MIXED "SELECT id % if(id < 140000, 1000000, 7) AS k, id AS v FROM range(0, 300000, 1, 2)"
    assert_same_rows(own(fst_rdd_reduce_by_key(query(MIXED), 1, 2, take_right, NULL, &error)),
                     "SELECT k, max(v) FROM (" MIXED ") GROUP BY k");
}

/* Both sides give the rows of `keys`, and the join must find what SQL's null-safe one finds. */
static void assert_full_join_on(const char *keys) {
    char left[200], right[200], expected[600];
    snprintf(left, sizeof(left), "SELECT %s AS k, id AS v FROM range(0, 30, 1, 2)", keys);
    snprintf(right, sizeof(right), "SELECT %s AS k, id AS w FROM range(20, 45, 1, 3)", keys);
    snprintf(expected, sizeof(expected), "SELECT nvl(a.k, b.k), v, w FROM (%s) a FULL JOIN (%s) b ON a.k <=> b.k", left,
             right);
    assert_same_rows(own(fst_rdd_join(query(left), query(right), 1, FST_JOIN_FULL, 3, &error)), expected);
}

static void a_join_takes_keys_of_any_type(UNUSED void **state) {
    assert_full_join_on("nullif(id div 2, 12)");
    assert_full_join_on("if(id % 4 = 0, double('NaN'), id div 2)");
    assert_full_join_on("decimal(id div 3)");
    assert_full_join_on("array(nullif(id div 2, 12), 1)");
    assert_full_join_on("if(id % 5 = 0, NULL, struct(id div 2, 'text'))");
    assert_full_join_on("NULL");

    uint64_t count;
    fst_rdd *intervals = query("SELECT make_interval(0, id % 3) FROM range(6)");
    assert_true(fst_rdd_count(own(fst_rdd_join(intervals, intervals, 1, FST_JOIN_INNER, 2, &error)), &count, &error));
    assert_int_equal(count, 12);
}

static void a_join_matches_keys_by_position_and_not_by_name(UNUSED void **state) {
    fst_rdd *left = query("SELECT id AS a, named_struct('x', id % 2) AS b FROM range(3)");
    fst_rdd *right = query("SELECT id AS b, named_struct('y', 0L) AS a, -id AS a FROM range(1, 4)");
    assert_same_rows(own(fst_rdd_join(left, right, 2, FST_JOIN_RIGHT, 2, &error)),
                     "SELECT id, struct(0), -id FROM range(1, 4)");
    fst_rdd *none = query("SELECT id, id AS w FROM range(0)");
    assert_same_rows(own(fst_rdd_join(left, none, 1, FST_JOIN_LEFT, 2, &error)),
                     "SELECT id, struct(id % 2), NULL FROM range(3)");
    assert_failed(fst_rdd_join(left, none, 2, FST_JOIN_LEFT, 2, &error), "INVALID_API_CALL", "same types");
}

typedef fst_rdd *WideStep(fst_rdd *parent, uint32_t partitions);

static fst_rdd *partitioned(fst_rdd *parent, uint32_t count) { return fst_rdd_partition_by(parent, 1, count, &error); }
static fst_rdd *grouped(fst_rdd *parent, uint32_t count) { return fst_rdd_group_by_key(parent, 1, count, &error); }
static fst_rdd *sorted_up(fst_rdd *parent, uint32_t count) {
    return fst_rdd_sort_by_key(parent, 1, false, count, &error);
}
static fst_rdd *reduced(fst_rdd *parent, uint32_t count) {
    return fst_rdd_reduce_by_key(parent, 1, count, add, NULL, &error);
}
static fst_rdd *joined(fst_rdd *parent, uint32_t count) {
    return fst_rdd_join(parent, query("SELECT id FROM range(9)"), 1, FST_JOIN_INNER, count, &error);
}

static bool counted(fst_task *task, const struct ArrowArray *batch, void *calls) {
    ++*(atomic_int *)calls;
    return fst_task_emit(task, batch);
}

/* 600 partitions are reached in two shuffles. */
static void a_wide_step_is_one_wide_dependency_whose_output_is_kept(UNUSED void **state) {
    WideStep *const steps[] = {partitioned, grouped, sorted_up, reduced, joined};
    static const uint32_t partition_counts[] = {1, 4, 600};
    atomic_int calls;
    fst_rdd *parent =
        own(fst_rdd_map(query("SELECT id, id AS v FROM range(0, 9, 1, 3)"), NULL, counted, &calls, &error));
    for (size_t step = 0; step < sizeof(steps) / sizeof(*steps); step++) {
        for (size_t at = 0; at < sizeof(partition_counts) / sizeof(*partition_counts); at++) {
            fst_rdd *wide = own(steps[step](parent, partition_counts[at]));
            uint64_t first, second;
            calls = 0;
            assert_true(fst_rdd_count(wide, &first, &error));
            assert_true(fst_rdd_count(wide, &second, &error));
            assert_int_equal(first * 10 + second, 99);
            assert_int_equal(calls, 3);
            assert_int_equal(fst_rdd_partition_count(wide), partition_counts[at]);
            assert_int_equal(fst_rdd_dependency_count(wide), steps[step] == joined ? 2 : 1);
            assert_true(fst_rdd_dependency_is_wide(wide, 0));
            assert_int_equal(fst_rdd_dependency_partitions(wide, 0, 0, NULL, 0), 3);
        }
    }
}

static void a_key_goes_to_the_same_partition_in_every_rdd(UNUSED void **state) {
    fst_rdd *rising = own(sorted_up(query("SELECT id, id AS v FROM range(0, 40, 1, 2)"), 1));
    fst_rdd *other = query("SELECT 39 - id, 'text' AS s FROM range(0, 40, 1, 5)");
    char expected[1024];
    for (uint32_t partition = 0; partition < 3; partition++) {
        bool collected = fst_rdd_collect_partition(own(partitioned(rising, 3)), partition, &stream, &error);
        snprintf(expected, sizeof(expected), "%s", numbers_of(collected, &stream));
        assert_string_not_equal(expected, "");
        assert_gives(fst_rdd_collect_partition(own(grouped(other, 3)), partition, &stream, &error), expected);
    }
}

/* Its parent is freed by then, with the types of its columns. */
static void a_checkpoint_of_a_wide_step_outlives_its_parent(UNUSED void **state) {
    WideStep *const steps[] = {partitioned, sorted_up, reduced};
    for (size_t step = 0; step < sizeof(steps) / sizeof(*steps); step++) {
        fst_rdd *parent = fst_rdd_from_sql(session, "SELECT array(id), id FROM range(0, 9, 1, 3)", &error);
        fst_rdd *wide = own(steps[step](parent, 1));
        fst_rdd_free(parent);
        assert_true(fst_rdd_checkpoint(wide, &error));
        assert_same_rows(wide, "SELECT array(id), id FROM range(9)");
    }
}

static void a_sort_orders_rows_across_partitions(UNUSED void **state) {
    fst_rdd *shuffled = query("SELECT id * 7919 % 10007 AS n FROM range(0, 10007, 1, 3)");
    for (uint32_t partitions = 1; partitions <= 4; partitions += 3) {
        fst_rdd *sorted =
            own(fst_rdd_coalesce(own(fst_rdd_sort_by_key(shuffled, 1, true, partitions, &error)), 1, &error));
        assert_same_rows(own(fst_rdd_zip(sorted, query("SELECT id FROM range(0, 10007, 1, 1)"), &error)),
                         "SELECT 10006 - id, id FROM range(10007)");
    }
    assert_gives(fst_rdd_collect(own(fst_rdd_sort_by_key(query("SELECT id FROM range(0)"), 1, false, 3, &error)),
                                 &stream, &error),
                 "");
}

static bool pass_on(fst_task *task, const struct ArrowArray *batch, UNUSED void *data) {
    return fst_task_emit(task, batch);
}

/* Its own partition of the parent, and then the one that lies `*step` further on. */
static bool with_neighbour(fst_task *task, uint32_t partition, void *step) {
    return fst_task_read(task, 0, partition, pass_on, NULL) &&
           fst_task_read(task, 0, (partition + *(uint32_t *)step) % 3, pass_on, NULL);
}

static void a_users_rdd_reads_what_it_declares(UNUSED void **state) {
    atomic_int calls = 0;
    uint32_t step = 1;
    fst_rdd *parent = own(fst_rdd_map(query("SELECT id FROM range(0, 3, 1, 3)"), NULL, doubled, &calls, &error));
    fst_dependency ring = {
        .parent = parent, .offsets = (uint32_t[]){0, 2, 4, 6}, .partitions = (uint32_t[]){0, 1, 1, 2, 2, 0}};
    fst_rdd *rdd = own(fst_rdd_define(session, "n BIGINT", 3, &ring, 1, with_neighbour, &step, &error));
    assert_gives(fst_rdd_collect(rdd, &stream, &error), "0 2 2 4 4 0");
    assert_int_equal(calls, 3);
    fst_rdd_cache(parent, true);
    assert_gives(fst_rdd_collect_partition(rdd, 2, &stream, &error), "4 0");
    assert_true(fst_rdd_checkpoint(parent, &error));
    assert_int_equal(calls, 6);
    assert_int_equal(fst_rdd_dependency_count(parent), 0);
    step = 2;
    assert_failed(fst_rdd_collect(rdd, &stream, &error), "INVALID_API_CALL", "dependencies name");
    ring.partitions = (uint32_t[]){0, 1, 1, 2, 2, 3};
    assert_failed(fst_rdd_define(session, "n BIGINT", 3, &ring, 1, with_neighbour, &step, &error), "INVALID_API_CALL",
                  "does not have");
}

static bool flaky(fst_task *task, const struct ArrowArray *batch, void *failures) {
    return fst_task_emit(task, batch) &&
           (fst_task_partition(task) != 1 || fst_task_attempt(task) >= *(uint32_t *)failures ||
            fst_task_fail(task, "out of order"));
}

static void a_retried_task_counts_once_in_sql_too(UNUSED void **state) {
    uint32_t failures = 1;
    fst_rdd *rdd = own(fst_rdd_map(query("SELECT id FROM range(0, 6, 1, 3)"), NULL, flaky, &failures, &error));
    assert_true(fst_rdd_create_view(rdd, "flaky", &error));
    assert_gives(fst_sql(session, "SELECT sum(id) FROM flaky", &stream, &error), "15");
    assert_gives(fst_sql(session, "SELECT id FROM flaky LIMIT 5", &stream, &error), "0 1 2 3 4");
    failures = 2;
    assert_failed(fst_rdd_collect(rdd, &stream, &error), "CALLBACK_FAILED", "out of order");
}

static bool cancelling(fst_task *task, UNUSED uint32_t partition, UNUSED void *data) {
    fst_session_cancel(session);
    return emit_columns(task, 1, 1, (const void *[]){&(int64_t){1}});
}

static void bad_calls_fail_by_name(UNUSED void **state) {
    fst_rdd *six = query("SELECT id FROM range(0, 6, 1, 3)");
    fst_rdd *unparsed = fst_rdd_map(six, "n BIGINT,", doubled, NULL, &error);
    assert_failed(fst_rdd_collect(fst_rdd_coalesce(unparsed, 1, &error), &stream, &error), "PARSE_SYNTAX_ERROR", "");
    assert_failed(fst_rdd_from_sql(session, "DROP VIEW v", &error), "INVALID_API_CALL", "not a query");
    assert_failed(fst_rdd_union(six, query("SELECT 'text'"), &error), "INVALID_API_CALL", "types");
    assert_failed(fst_rdd_group_by_key(six, 2, 1, &error), "INVALID_API_CALL", "key");
    assert_failed(fst_rdd_collect_partition(six, 3, &stream, &error), "NO_SUCH_RDD_PARTITION", "3");
    assert_failed(fst_rdd_collect(own(fst_rdd_map(six, NULL, twice, NULL, &error)), &stream, &error),
                  "INVALID_API_CALL", "one row");
    assert_failed(fst_rdd_collect(own(fst_rdd_map(six, "a BIGINT, b BIGINT", doubled, NULL, &error)), &stream, &error),
                  "INVALID_API_CALL", "columns");
    assert_failed(fst_session_open((const char *[]){"spark.master", NULL}, &error), "INVALID_API_CALL", "key=value");
    assert_false(
        fst_rdd_collect(own(fst_rdd_define(session, "n BIGINT", 1, NULL, 0, cancelling, NULL, &error)), &stream, NULL));
    assert_gives(fst_rdd_take(six, 1, &stream, &error), "0");
}

static void errors_hold_no_secret(UNUSED void **state) {
    assert_true(fst_sql(session, "SET db.password=hunter2", NULL, &error));
    assert_failed(fst_sql(session, "SELECT int('hunter2')", NULL, &error), "CAST_INVALID_INPUT", "(redacted)");
    assert_failed(fst_session_open((const char *[]){"spark.sql.catalog.pg.password=hunter2", NULL}, &error),
                  "NOT_IMPLEMENTED", "password=*********(redacted)");
}

static void the_sites_defaults_count_below_the_programs_settings(UNUSED void **state) {
    char folder[] = "/tmp/firesteel-site-XXXXXX", path[64];
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof(path), "%s/spark-defaults.conf", folder);
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fputs("spark.sql.ansi.enabled perhaps\n", file);
    fclose(file);

    setenv("SPARK_CONF_DIR", folder, true);
    fst_session *overridden = fst_session_open((const char *[]){"spark.sql.ansi.enabled=true", NULL}, NULL);
    fst_session *plain = fst_session_open(NULL, &error);
    unsetenv("SPARK_CONF_DIR");
    unlink(path);
    rmdir(folder);

    assert_non_null(overridden);
    fst_session_free(overridden);
    assert_failed(plain, "INVALID_CONF_VALUE.TYPE_MISMATCH", "perhaps");
}

static void count_warning(const char *message, void *data) {
    size_t *count = data;
    *count += strstr(message, "no JVM") || strstr(message, "master yarn");
}

static void each_statement_gives_its_warnings_to_the_callback(UNUSED void **state) {
    size_t count = 0;
    fst_session_on_warning(session, count_warning, &count);
    assert_true(fst_sql(session, "ADD JAR a.jar", NULL, &error));
    assert_true(fst_sql(session, "ADD JAR a.jar", NULL, &error));
    assert_int_equal(count, 2);
    fst_session_on_warning(session, NULL, NULL);
}

static void count_reuse(const fst_reuse *reuse, void *count) {
    *(size_t *)count +=
        reuse->is_cache && !strcmp(reuse->subject, "kept") && strstr(reuse->message, "Cache kept: ") == reuse->message;
}

static void a_statement_that_fills_a_cache_tells_the_callback(UNUSED void **state) {
    size_t count = 0;
    fst_session_on_reuse(session, count_reuse, &count);
    assert_true(fst_sql(session, "CACHE LAZY TABLE kept AS SELECT * FROM range(3)", NULL, &error));
    assert_int_equal(count, 0);
    assert_true(fst_sql(session, "TABLE kept", NULL, &error));
    assert_true(fst_sql(session, "TABLE kept", NULL, &error));
    assert_int_equal(count, 1);
    fst_session_on_reuse(session, NULL, NULL);
}

static void the_first_callback_gets_the_warnings_of_opening(UNUSED void **state) {
    size_t count = 0;
    fst_session *other = fst_session_open((const char *[]){"spark.master=yarn", NULL}, &error);
    fst_session_on_warning(other, count_warning, &count);
    fst_session_on_warning(other, count_warning, &count);
    fst_session_free(other);
    assert_int_equal(count, 1);
}

static void count_report_warning(const char *message, void *count) {
    *(size_t *)count += strstr(message, "The report was not written") != NULL;
}

static void a_report_that_cannot_be_written_is_a_warning(UNUSED void **state) {
    char folder[] = "/tmp/firesteel-report-XXXXXX", setting[100];
    assert_non_null(mkdtemp(folder));
    snprintf(setting, sizeof(setting), "spark.firesteel.report=%s/run.html", folder);
    fst_session *other = fst_session_open((const char *[]){setting, NULL}, &error);
    assert_non_null(other);
    size_t count = 0;
    fst_session_on_warning(other, count_report_warning, &count);
    const char *page = strchr(setting, '=') + 1;
    unlink(page);
    assert_int_equal(mkdir(page, 0700), 0);
    fst_session_free(other);
    rmdir(page);
    rmdir(folder);
    assert_int_equal(count, 1);
}

/* The fixture's session has retries, with which all rows are computed first. */
static void a_stream_gives_rows_while_they_are_computed(UNUSED void **state) {
    assert_gives(fst_rdd_stream(query("SELECT id FROM range(0, 5, 1, 3)"), &stream, &error), "0 1 2 3 4");
    fst_session_free(session);
    open_with("spark.master=local[2]");
    struct ArrowArrayStream rows;
    struct ArrowArray first, next;
    assert_true(fst_rdd_stream(query("SELECT id FROM range(0, 1000000000000000, 1, 2)"), &rows, &error));
    assert_int_equal(rows.get_next(&rows, &first), 0);
    assert_same_rows(query("SELECT 1"), "SELECT 1");
    rows.release(&rows);
    assert_int_equal(((const int64_t *)column_values(&first, 0))[1], 1);
    first.release(&first);

    assert_true(fst_rdd_stream(query("SELECT 6 div (3 - id) FROM range(0, 6, 1, 2)"), &rows, &error));
    assert_int_equal(rows.get_next(&rows, &first), 0);
    assert_int_equal(first.length, 3);
    first.release(&first);
    for (int again = 0; again < 2; again++) {
        assert_int_not_equal(rows.get_next(&rows, &next), 0);
        assert_non_null(strstr(rows.get_last_error(&rows), "DIVIDE_BY_ZERO"));
    }
    rows.release(&rows);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
#define SPILLING(test)                                                                                                 \
    { .name = #test " when spilling", .test_func = test, .setup_func = set_up_spilling, .teardown_func = tear_down }
    const struct CMUnitTest tests[] = {
        TEST(results_outlive_their_stream_and_parent),
        TEST(a_stream_gives_rows_while_they_are_computed),
        TEST(narrow_steps_keep_rows_in_order),
        SPILLING(narrow_steps_keep_rows_in_order),
        TEST(a_stream_becomes_equal_partitions),
        TEST(a_product_computes_each_parent_partition_once),
        TEST(wide_steps_give_the_rows_that_sql_gives),
        SPILLING(wide_steps_give_the_rows_that_sql_gives),
        TEST(a_reduction_keeps_the_order_of_values_with_few_keys_or_many),
        TEST(a_join_takes_keys_of_any_type),
        TEST(a_join_matches_keys_by_position_and_not_by_name),
        TEST(a_wide_step_is_one_wide_dependency_whose_output_is_kept),
        TEST(a_key_goes_to_the_same_partition_in_every_rdd),
        TEST(a_checkpoint_of_a_wide_step_outlives_its_parent),
        TEST(a_sort_orders_rows_across_partitions),
        SPILLING(a_sort_orders_rows_across_partitions),
        TEST(a_users_rdd_reads_what_it_declares),
        TEST(a_retried_task_counts_once_in_sql_too),
        TEST(bad_calls_fail_by_name),
        TEST(errors_hold_no_secret),
        TEST(a_report_that_cannot_be_written_is_a_warning),
        TEST(each_statement_gives_its_warnings_to_the_callback),
        TEST(a_statement_that_fills_a_cache_tells_the_callback),
        TEST(the_first_callback_gets_the_warnings_of_opening),
        TEST(the_sites_defaults_count_below_the_programs_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
