/* Times one of the C library's steps, or the same work in SQL: bench_library JOB rdd|sql THREADS.
 *
 * It prints the number of rows and the sum of their keys, and then the seconds. */
#include <firesteel.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { PARTITIONS = 16, EMITTED_ROWS = 2048 };

#define PAIRS(keys) "SELECT id * 7919 % " #keys " AS k, id AS v FROM range(0, 8000000, 1, 16)"
#define LABELS "SELECT id * 2 AS k, id % 10 AS w FROM range(0, 500000, 1, 16)"

static const int64_t *numbers(const struct ArrowArray *batch, int column) {
    return batch->children[column]->buffers[1];
}

static bool emit_columns(fst_task *task, const int64_t *const *columns, int count, int64_t rows) {
    const void *buffers[2][2] = {0}, *no_validity[1] = {0};
    struct ArrowArray children[2], *pointers[2];
    for (int at = 0; at < count; at++) {
        buffers[at][1] = columns[at];
        children[at] = (struct ArrowArray){.length = rows, .n_buffers = 2, .buffers = buffers[at]};
        pointers[at] = &children[at];
    }
    struct ArrowArray batch = {
        .length = rows, .n_buffers = 1, .buffers = no_validity, .n_children = count, .children = pointers};
    return fst_task_emit(task, &batch);
}

static bool add_values(fst_task *task, const struct ArrowArray *left, const struct ArrowArray *right, void *data) {
    (void)data;
    int64_t sums[EMITTED_ROWS];
    bool ok = true;
    for (int64_t first = 0; ok && first < left->length; first += EMITTED_ROWS) {
        int64_t rows = left->length - first < EMITTED_ROWS ? left->length - first : EMITTED_ROWS;
        for (int64_t row = 0; row < rows; row++) {
            sums[row] = numbers(left, 0)[first + row] + numbers(right, 0)[first + row];
        }
        ok = emit_columns(task, (const int64_t *[]){sums}, 1, rows);
    }
    return ok;
}

static bool add_value_to_key(fst_task *task, const struct ArrowArray *batch, void *data) {
    (void)data;
    int64_t sums[EMITTED_ROWS];
    bool ok = true;
    for (int64_t first = 0; ok && first < batch->length; first += EMITTED_ROWS) {
        int64_t rows = batch->length - first < EMITTED_ROWS ? batch->length - first : EMITTED_ROWS;
        for (int64_t row = 0; row < rows; row++) {
            sums[row] = numbers(batch, 0)[first + row] + numbers(batch, 1)[first + row];
        }
        ok = emit_columns(task, (const int64_t *[]){sums, numbers(batch, 1) + first}, 2, rows);
    }
    return ok;
}

typedef enum Step { STEP_NONE, STEP_MAP, STEP_REDUCE, STEP_GROUP, STEP_JOIN, STEP_SORT } Step;

typedef struct Work {
    const char *name;
    const char *input;
    Step step;
    const char *sql; /* over `input`, which is called t */
} Work;

static const Work works[] = {
    {.name = "collect", .input = PAIRS(1000), .sql = "SELECT * FROM t"},
    {.name = "stream", .input = PAIRS(1000), .sql = "SELECT * FROM t"},
    {.name = "map", .input = PAIRS(1000), .step = STEP_MAP, .sql = "SELECT k + v, v FROM t"},
    {.name = "reduce_few", .input = PAIRS(1000), .step = STEP_REDUCE, .sql = "SELECT k, sum(v) FROM t GROUP BY k"},
    {.name = "reduce_many", .input = PAIRS(1000000), .step = STEP_REDUCE, .sql = "SELECT k, sum(v) FROM t GROUP BY k"},
    {.name = "group",
     .input = PAIRS(1000000),
     .step = STEP_GROUP,
     .sql = "SELECT k, collect_list(v) FROM t GROUP BY k"},
    {.name = "join", .input = PAIRS(1000000), .step = STEP_JOIN, .sql = "SELECT * FROM t JOIN (" LABELS ") USING (k)"},
    {.name = "sort", .input = PAIRS(1000000), .step = STEP_SORT, .sql = "SELECT * FROM t ORDER BY k"},
};

static bool start_rdd(fst_session *session, const Work *work, struct ArrowArrayStream *rows, fst_error **error) {
    fst_rdd *input = fst_rdd_from_sql(session, work->input, error), *labels = fst_rdd_from_sql(session, LABELS, error);
    fst_rdd *result = NULL;
    switch (work->step) {
    case STEP_NONE: break;
    case STEP_MAP: result = fst_rdd_map(input, NULL, add_value_to_key, NULL, error); break;
    case STEP_REDUCE: result = fst_rdd_reduce_by_key(input, 1, PARTITIONS, add_values, NULL, error); break;
    case STEP_GROUP: result = fst_rdd_group_by_key(input, 1, PARTITIONS, error); break;
    case STEP_JOIN: result = fst_rdd_join(input, labels, 1, FST_JOIN_INNER, PARTITIONS, error); break;
    case STEP_SORT: result = fst_rdd_sort_by_key(input, 1, false, PARTITIONS, error); break;
    }
    bool streams = strcmp(work->name, "stream") == 0;
    bool ok = (streams ? fst_rdd_stream : fst_rdd_collect)(work->step == STEP_NONE ? input : result, rows, error);
    fst_rdd_free(result);
    fst_rdd_free(labels);
    fst_rdd_free(input);
    return ok;
}

static bool start_sql(fst_session *session, const Work *work, struct ArrowArrayStream *rows, fst_error **error) {
    char text[512];
    snprintf(text, sizeof(text), "WITH t AS (%s) %s", work->input, work->sql);
    return fst_sql(session, text, rows, error);
}

static bool print_totals(struct ArrowArrayStream *rows) {
    int64_t count = 0, sum = 0;
    struct ArrowArray batch;
    int failure;
    while (!(failure = rows->get_next(rows, &batch)) && batch.release) {
        for (int64_t row = 0; row < batch.length; row++) {
            sum += numbers(&batch, 0)[row];
        }
        count += batch.length;
        batch.release(&batch);
    }
    rows->release(rows);
    printf("%" PRId64 " %" PRId64 "\n", count, sum);
    return !failure;
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int count, char **arguments) {
    const Work *work = NULL;
    for (size_t at = 0; count == 4 && at < sizeof(works) / sizeof(*works); at++) {
        work = strcmp(works[at].name, arguments[1]) == 0 ? &works[at] : work;
    }
    if (!work) {
        fputs("usage: bench_library JOB rdd|sql THREADS\n", stderr);
        return 2;
    }
    char master[64];
    snprintf(master, sizeof(master), "spark.master=local[%s]", arguments[3]);
    double start = seconds();
    fst_error *error = NULL;
    fst_session *session = fst_session_open((const char *[]){master, NULL}, &error);
    struct ArrowArrayStream rows;
    bool ok =
        (strcmp(arguments[2], "sql") == 0 ? start_sql : start_rdd)(session, work, &rows, &error) && print_totals(&rows);
    printf("%f\n", seconds() - start);
    fputs(fst_error_message(error), stderr);
    fst_error_free(error);
    fst_session_free(session);
    return !ok;
}
