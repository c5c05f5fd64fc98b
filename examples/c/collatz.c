/* An RDD of one's own, reduced by key and then read by SQL: how many numbers take each number of Collatz steps. */
#include "columns.h"

#include <stdlib.h>

enum { PARTITIONS = 100, NUMBERS_IN_PARTITION = 1000 };

static bool count_steps(fst_task *task, uint32_t partition, void *data) {
    (void)data;
    int64_t steps[NUMBERS_IN_PARTITION] = {0}, ones[NUMBERS_IN_PARTITION];
    for (int row = 0; row < NUMBERS_IN_PARTITION; row++) {
        for (int64_t n = (int64_t)partition * NUMBERS_IN_PARTITION + row + 1; n > 1; n = n % 2 ? 3 * n + 1 : n / 2) {
            steps[row]++;
        }
        ones[row] = 1;
    }
    return emit_columns(task, NUMBERS_IN_PARTITION, 2, (const void *[]){steps, ones});
}

static bool add(fst_task *task, const struct ArrowArray *left, const struct ArrowArray *right, void *data) {
    (void)data;
    const int64_t *a = column_values(left, 0), *b = column_values(right, 0);
    int64_t *sums = malloc((size_t)left->length * sizeof(int64_t));
    if (!sums) {
        return fst_task_fail(task, "no memory");
    }
    for (int64_t row = 0; row < left->length; row++) {
        sums[row] = a[row] + b[row];
    }
    bool emitted = emit_columns(task, left->length, 1, (const void *[]){sums});
    free(sums);
    return emitted;
}

int main(void) {
    fst_error *error = NULL;
    fst_session *session = fst_session_open(NULL, &error);
    fst_rdd *numbers =
        fst_rdd_define(session, "steps BIGINT, numbers BIGINT", PARTITIONS, NULL, 0, count_steps, NULL, &error);
    fst_rdd *counts = fst_rdd_reduce_by_key(numbers, 1, 4, add, NULL, &error);
    struct ArrowArrayStream rows;
    bool printed = fst_rdd_create_view(counts, "counts", &error) &&
                   fst_sql(session, "SELECT * FROM counts ORDER BY steps DESC LIMIT 3", &rows, &error) &&
                   print_rows(&rows);
    fst_rdd_free(counts);
    fst_rdd_free(numbers);
    fst_session_free(session);
    return finish(error) || !printed;
}
