/* columns.h: the little of Arrow that the examples need, for columns of numbers with no NULLs. A real program would use
 * an Arrow library, such as nanoarrow. */
#pragma once

#include <firesteel.h>

#include <stdio.h>

enum { MOST_COLUMNS = 8 };

static inline const void *column_values(const struct ArrowArray *batch, int column) {
    return batch->children[column]->buffers[1];
}

static inline bool emit_columns(fst_task *task, int64_t rows, int column_count, const void *const *values) {
    const void *buffers[MOST_COLUMNS][2], *no_nulls[] = {NULL};
    struct ArrowArray columns[MOST_COLUMNS], *children[MOST_COLUMNS];
    for (int at = 0; at < column_count; at++) {
        buffers[at][0] = NULL;
        buffers[at][1] = values[at];
        columns[at] = (struct ArrowArray){.length = rows, .n_buffers = 2, .buffers = buffers[at]};
        children[at] = &columns[at];
    }
    struct ArrowArray batch = {
        .length = rows, .n_buffers = 1, .n_children = column_count, .buffers = no_nulls, .children = children};
    return fst_task_emit(task, &batch);
}

/* Prints a stream of BIGINT columns, and releases it. */
static inline bool print_rows(struct ArrowArrayStream *rows) {
    struct ArrowArray batch;
    int failure;
    while (!(failure = rows->get_next(rows, &batch)) && batch.release) {
        for (int64_t row = 0; row < batch.length; row++) {
            for (int column = 0; column < batch.n_children; column++) {
                printf("%lld%c", (long long)((const int64_t *)column_values(&batch, column))[row],
                       column + 1 < batch.n_children ? '\t' : '\n');
            }
        }
        batch.release(&batch);
    }
    if (failure) {
        fprintf(stderr, "%s\n", rows->get_last_error(rows));
    }
    rows->release(rows);
    return !failure;
}

/* The exit status of a program that has met `error`, or none. */
static inline int finish(fst_error *error) {
    int status = error != NULL;
    if (error) {
        fprintf(stderr, "%s\n", fst_error_message(error));
    }
    fst_error_free(error);
    return status;
}
