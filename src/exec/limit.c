/* LIMIT and OFFSET. Each partition keeps no more than could be needed; one partition then reads them in order. */
#include "exec/lower.h"
#include "rdd/hold.h"

static uint64_t rows_needed(const Plan *plan) {
    return plan->row_count < 0 ? UINT64_MAX : (uint64_t)plan->row_count + (uint64_t)plan->offset;
}

typedef struct LimitSink {
    HoldSink hold;
    uint64_t needed;
    uint64_t taken; /* from this partition */
} LimitSink;

/* Partitions start in rising order, so once those that have started hold enough, the first rows are among them. */
static bool limit_sink_consume(Consumer *self, const Batch *batch, Error *err) {
    LimitSink *limit = (LimitSink *)self;
    Task *task = limit->hold.writer.task;
    uint32_t count = (uint32_t)MIN(batch->rows, limit->needed - limit->taken);
    limit->taken += count;
    task->partition_satisfied = limit->taken == limit->needed;
    if (atomic_fetch_add(task->stage_rows, count) + count >= limit->needed) {
        atomic_store(task->stage_satisfied, true);
    }
    return bucket_write(&limit->hold.writer, batch, (Selection){.count = count}, err);
}

static Sink *limit_sink_open(Task *task, const Stage *stage, UNUSED Error *err) {
    LimitSink *limit = ARENA_NEW(task->arena, LimitSink);
    *limit = (LimitSink){hold_sink_make(task, stage), rows_needed(stage->parameters)};
    limit->hold.sink.consumer.consume = limit_sink_consume;
    return &limit->hold.sink;
}

static bool limit_start_partition(Sink *sink, uint32_t partition, Error *err) {
    ((LimitSink *)sink)->taken = 0;
    return hold_start_partition(sink, partition, err);
}

const SinkKind limit_sink = {.name = "first rows",
                             .codec = &plan_parameters,
                             .open = limit_sink_open,
                             .start_partition = limit_start_partition,
                             .finish = hold_finish};

typedef struct Window {
    Consumer consumer;
    Consumer *out;
    Arena *scratch;
    uint64_t first, end, seen;
} Window;

static bool window_consume(Consumer *self, const Batch *batch, Error *err) {
    Window *window = (Window *)self;
    uint64_t start = window->seen;
    window->seen += batch->rows;
    uint64_t first = MAX(start, window->first), end = MIN(window->seen, window->end);
    if (first >= end) {
        return true;
    }
    arena_reset(window->scratch);
    Batch slice = batch_slice(window->scratch, batch, (uint32_t)(first - start), (uint32_t)(end - first));
    return window->out->consume(window->out, &slice, err);
}

static bool limit_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    const Plan *plan = self->rdd->parameters;
    Window window = {{window_consume}, out, arena_child(self->arena), (uint64_t)plan->offset, rows_needed(plan)};
    return task_push_blocks(self->task, operator_bucket(self, 0, partition), &window.consumer, err);
}

const RddKind limit_rdd = {.name = "limit", .codec = &plan_parameters, .compute = limit_compute};

const Rdd *lower_limit(const Lowering *lowering, const Plan *plan, const Rdd *input, UNUSED Error *err) {
    Stage *stage = stage_new(lowering->arena, input, &limit_sink, lower_parameters(lowering, plan), 1);
    return lower_rdd(lowering, &limit_rdd, plan, 1, dependency_list(lowering->arena, dependency_wide(stage)));
}
