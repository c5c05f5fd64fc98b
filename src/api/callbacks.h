/* callbacks.h: calling the user's functions from a task. */
#pragma once

#include "api/handles.h"
#include "arrow/arrow.h"
#include "rdd/task.h"

/* The parameters of a kind that calls back. */
typedef struct Callback {
    union {
        fst_batch_fn *batch;
        fst_pair_fn *pair;
        fst_filter_fn *filter;
        fst_compute_fn *compute;
    };
    void *data;
    const Type *emitted;       /* the struct type of what it emits, */
    const ArrowSchema *layout; /* and that as Arrow */
    bool keeps_count;
    size_t dependency_count; /* that it may read */
} Callback;

Callback callback_emitting(Arena *arena, const Type *emitted, void *data);

/* One partition of such a kind. As a consumer it takes the rows of a parent. */
struct fst_task {
    Consumer consumer;
    Operator *self;
    const Callback *callback;
    uint32_t partition;
    Consumer *out;
    Error *err;
    bool failed; /* and `err` says why */
    uint64_t emitted_rows;
    Arena *arena;
    Arena *imports;
    bool *reading; /* for each dependency */
};

/* The caller frees its arena. */
fst_task callback_task_begin(Operator *self, const Callback *callback, uint32_t partition, Consumer *out, Error *err);
/* Calls an fst_pair_fn. */
MUST_USE bool callback_task_call_pair(fst_task *task, Arena *scratch, const Batch *left, const Batch *right);
