/* One task: its operators, its sink and its blocks. */
#include "rdd/task.h"

#include "rdd/block/block_store.h"
#include "rdd/block/stage_output.h"
#include "rdd/task_runner.h"
#include "vector/weight.h"

size_t batch_byte_limit(const Budget *budget) {
    enum { LEAST = 256 << 10, MOST = 16 << 20 };
    bool has_store = budget_reclaimer(budget);
    size_t share = has_store ? memory_working_size(budget) / 2 : MOST;
    return MIN(MAX(share, LEAST), MOST);
}

Block *task_block(Task *task, const Type *schema, uint32_t bucket, Error *err) {
    Block *block = block_create(arena_budget(task->arena), schema,
                                (BlockTag){.bucket = bucket, .partition = task->partition}, err);
    if (block) {
        list_push(task->arena, &task->blocks, block);
    }
    return block;
}

bool task_push(Task *task, Arena *scratch, const Batch *batch, Consumer *out, Error *err) {
    uint32_t slice_rows = BATCH_ROWS;
    if (!out->only_borrows) {
        slice_rows = batch_rows_within(batch, batch_byte_limit(arena_budget(task->arena)));
        slice_rows = MIN(slice_rows, (uint32_t)BATCH_ROWS);
    }
    for (uint32_t first = 0; first < batch->rows && !task->partition_satisfied; first += slice_rows) {
        uint32_t count = MIN(batch->rows - first, slice_rows);
        Batch slice = count == batch->rows ? *batch : batch_slice(scratch, batch, first, count);
        if (!cancel_check(task->cancel, err) || !out->consume(out, &slice, err) || !arena_check(task->arena, err)) {
            return false;
        }
    }
    return true;
}

bool task_push_blocks(Task *task, BlockList blocks, Consumer *out, Error *err) {
    Arena *scratch = arena_child(task->arena);
    bool ok = true;
    for (size_t block = 0; ok && block < blocks.count && !task->partition_satisfied; block++) {
        BatchList batches;
        arena_reset(scratch);
        ok = block_read(blocks.items[block], scratch, &batches, err);
        for (size_t at = 0; ok && at < batches.count; at++) {
            ok = task_push(task, scratch, &batches.items[at], out, err);
        }
    }
    arena_free(scratch);
    return ok;
}

bool task_push_before_failure(Task *task, const Batch *batch, Selection before, Consumer *out, Error *err) {
    if (before.count > 0 && !task->partition_satisfied) {
        Arena *scratch = arena_child(task->arena);
        Batch rows = batch_select(scratch, batch, before);
        Error earlier;
        bool ok = task_push(task, scratch, &rows, out, &earlier);
        arena_free(scratch);
        if (!ok) {
            *err = earlier;
            return false;
        }
    }
    return task->partition_satisfied;
}

static Operator *operator_open(Task *task, const Rdd *rdd, Error *err) {
    Operator *self = ARENA_NEW(task->arena, Operator);
    *self = (Operator){.rdd = rdd, .task = task, .arena = task->arena};
    self->parents = ARENA_ARRAY(task->arena, Operator *, rdd->dependencies.count);
    return !rdd->kind->open || rdd->kind->open(self, err) ? self : NULL;
}

bool operator_compute_parent(Operator *self, size_t dependency, uint32_t partition, Consumer *out, Error *err) {
    ASSERT(dependency < self->rdd->dependencies.count);
    const Dependency *edge = &self->rdd->dependencies.items[dependency];
    ASSERT(edge->kind != DEPENDENCY_BROADCAST);
    ASSERT(partition < (edge->stage ? edge->stage->bucket_count : edge->parent->partition_count));
    if (edge->stage) {
        return task_push_blocks(self->task, stage_bucket(edge->stage, partition), out, err);
    }
    if (!self->parents[dependency]) {
        self->parents[dependency] = operator_open(self->task, edge->parent, err);
    }
    Operator *parent = self->parents[dependency];
    return parent && parent->rdd->kind->compute(parent, partition, out, err);
}

BlockList operator_bucket(const Operator *self, size_t dependency, uint32_t bucket) {
    return stage_bucket(self->rdd->dependencies.items[dependency].stage, bucket);
}

const void *operator_broadcast(const Operator *self, size_t dependency) {
    const Dependency *edge = &self->rdd->dependencies.items[dependency];
    ASSERT(edge->kind == DEPENDENCY_BROADCAST && edge->stage->output->broadcast->value);
    return edge->stage->output->broadcast->value;
}

static bool take_partition(const Stage *stage, PartitionQueue *queue, uint32_t *partition) {
    if (atomic_load(&queue->closed)) {
        return false;
    }
    uint64_t next = atomic_fetch_add(&queue->next, 1);
    if (next >= queue->end) {
        return false;
    }
    *partition = stage_partition_at(stage, (uint32_t)next);
    return true;
}

/* Between two partitions is where a thread can be given up: the task ends, and a later one takes the rest. */
static bool take_another_partition(const Stage *stage, PartitionQueue *queue, uint32_t *partition) {
    return !thread_job_should_yield(queue->threads) && take_partition(stage, queue, partition);
}

/* The task's partition, and then any that `queue` gives. */
static bool compute_partitions(Task *task, const Stage *stage, PartitionQueue *queue, PartitionNumbers *begun,
                               Error *err) {
    Sink *sink = stage->sink->open(task, stage, err);
    Operator *root = sink ? operator_open(task, stage->rdd, err) : NULL;
    if (!root) {
        return false;
    }
    do {
        task->partition_satisfied = false;
        task->is_repeat = partitions_contain(queue->repeated, task->partition);
        list_push(task->arena, begun, task->partition);
        if (!cancel_check(task->cancel, err) ||
            (stage->sink->start_partition && !stage->sink->start_partition(sink, task->partition, err))) {
            return false;
        }
        if (!stage->rdd->kind->compute(root, task->partition, &sink->consumer, err)) {
            if (!task->keep_failure || !task->keep_failure(task, err)) {
                return false;
            }
            atomic_store(&queue->closed, true);
        }
        early_release_after(queue->release, task->partition);
    } while (take_another_partition(stage, queue, &task->partition));
    return stage->sink->finish(sink, err) && arena_check(task->arena, err);
}

/* It begins at result->partition. A failed attempt leaves no blocks. */
static bool run_attempt(const Run *run, const Stage *stage, PartitionQueue *queue, uint32_t attempt,
                        TaskResult *result) {
    Task task = {.arena = arena_child(result->arena),
                 .cancel = run->cancel,
                 .warnings = run->warnings,
                 .partition = result->partition,
                 .attempt = attempt,
                 .will_retry = attempt < run->executor->retries,
                 .stage_rows = &queue->rows,
                 .stage_satisfied = &queue->closed};
    PartitionNumbers partitions = {0};
    bool ok = compute_partitions(&task, stage, queue, &partitions, &result->error);
    for (size_t at = 0; ok && at < task.blocks.count; at++) {
        ok = block_seal(task.blocks.items[at], &result->error);
    }
    for (size_t at = 0; at < task.blocks.count; at++) {
        if (ok) {
            list_push(result->arena, &result->blocks, task.blocks.items[at]);
        } else {
            block_free(task.blocks.items[at]);
        }
    }
    if (ok) {
        list_append(result->arena, &result->succeeded, partitions);
    }
    result->partition = task.partition;
    task.succeeded = ok;
    arena_free(task.arena);
    return ok;
}

/* One partition as a task of its own. What an attempt counts reaches the other tasks only if it succeeds. */
static bool run_alone(const Run *run, const Stage *stage, PartitionQueue *queue, TaskResult *result) {
    for (uint32_t attempt = 0; attempt <= run->executor->retries; attempt++) {
        uint64_t rows_before = queue->rows;
        PartitionQueue own = {.rows = rows_before, .repeated = queue->repeated};
        if (run_attempt(run, stage, &own, attempt, result)) {
            early_release_after(queue->release, result->partition);
            queue->rows += own.rows - rows_before;
            if (own.closed) {
                queue->closed = true;
            }
            return true;
        }
        if (result->error.condition == ERR_CANCELLED || result->error.condition == ERR_STATES_TOO_LARGE) {
            break;
        }
    }
    return false;
}

void task_run(const Run *run, const Stage *stage, PartitionQueue *queue, TaskResult *result) {
    *result = (TaskResult){0};
    if (!take_partition(stage, queue, &result->partition)) {
        return;
    }
    result->arena = arena_create(run->budget, &result->error);
    if (!result->arena) {
        result->failed = true;
    } else if (stage->task_per_partition || run->executor->retries > 0) {
        do {
            result->failed = !run_alone(run, stage, queue, result);
        } while (!result->failed && take_another_partition(stage, queue, &result->partition));
    } else {
        result->failed = !run_attempt(run, stage, queue, 0, result);
    }
    if (result->failed) {
        atomic_store(&queue->closed, true);
    }
}
