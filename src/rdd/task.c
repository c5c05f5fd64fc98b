/* What operators and sinks ask of their task. */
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
            if (out->look_ahead) {
                out->look_ahead(out, batches.items + at + 1, batches.count - at - 1);
            }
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

void task_wait_begin(Task *task) {
    turn_pause(task->turn);
    thread_wait_begin();
}

void task_wait_end(Task *task) {
    thread_wait_end();
    turn_resume(task->turn);
}

Operator *operator_open(Task *task, const Rdd *rdd, Error *err) {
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
