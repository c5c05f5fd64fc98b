/* ORDER BY with a small LIMIT, as a sink that keeps each task's best rows, and an RDD that gives each partition's. */
#include "exec/reduction.h"
#include "exec/scan/bounded_scan.h"
#include "exec/sort/best_rows.h"
#include "exec/sort/sort.h"
#include "rdd/block/block_store.h"

/* ---- Each task's best rows ---- */

typedef struct TopSink {
    Sink sink;
    Task *task;
    BestRows best;
} TopSink;

static bool top_finish(Sink *sink, Error *err) {
    TopSink *top = (TopSink *)sink;
    Batch best;
    if (!best_rows_finish(&top->best, &best, err)) {
        return false;
    }
    Block *block = task_block(top->task, expr_schema(top->task->arena, top->best.columns), 0, err);
    if (!block || !block_append(block, &best, (Selection){.count = best.rows}, err) || !block_seal(block, err)) {
        return false;
    }
    best_rows_hand_over(&top->best);
    return true;
}

/* Rows that outgrow the task's memory go to a block, which can spill. The final sort takes any number of them. */
static bool top_consume(Consumer *self, const Batch *batch, Error *err) {
    TopSink *top = (TopSink *)self;
    uint64_t place = top->best.bound.next_place;
    if (!best_rows_take(&top->best, batch, err)) {
        return false;
    }
    bool has_grown = top->best.bound.next_place != place;
    return !has_grown || best_rows_size(&top->best) <= memory_working_size(arena_budget(top->task->arena)) / 2 ||
           top_finish(&top->sink, err);
}

static bool top_start_partition(Sink *sink, uint32_t partition, Error *err) {
    TopSink *top = (TopSink *)sink;
    row_bound_start_partition(&top->best.bound, partition);
    return best_rows_tighten(&top->best, err);
}

static Sink *top_open(Task *task, const Stage *stage, UNUSED Error *err) {
    TopSink *top = ARENA_NEW(task->arena, TopSink);
    *top = (TopSink){.sink = {.consumer = {.consume = top_consume}},
                     .task = task,
                     .best = best_rows_make(task->arena, stage->parameters, task->cancel)};
    top->best.bound.shared = task->stage_bound;
    task->row_bound = &top->best.bound;
    return &top->sink;
}

const SinkKind top_sink = {.name = "top rows",
                           .codec = &plan_parameters,
                           .open = top_open,
                           .start_partition = top_start_partition,
                           .finish = top_finish};

const Rdd *lower_top(const Lowering *lowering, const Plan *plan, const Rdd *input, uint32_t count) {
    Arena *arena = lowering->arena;
    Plan sort = best_rows_with_place(arena, sort_over_columns(lowering, plan, &input));
    sort.sort.top_rows = count;
    ExprList keys = {.items = sort.sort.keys.items, .count = sort.sort.keys.count - 1};
    input = bounded_scans_attach(lowering, input, plan_child(&sort, 0)->output, keys);
    Stage *stage = stage_new(arena, input, &top_sink, lower_parameters(lowering, &sort), 1);
    return lower_rdd(lowering, &sort_rdd, &sort, 1, dependency_list(arena, dependency_wide(stage)));
}

/* ---- Each partition's best rows ---- */

typedef struct PartitionTop {
    Consumer consumer;
    BestRows best;
    Reduction reduction;
} PartitionTop;

static bool partition_top_consume(Consumer *self, const Batch *batch, Error *err) {
    PartitionTop *top = (PartitionTop *)self;
    top->reduction.rows += batch->rows;
    return best_rows_take(&top->best, batch, err);
}

static bool partition_top_open(Operator *op, UNUSED Error *err) {
    const Plan *plan = op->rdd->parameters;
    const Plan *sort = plan_make(op->arena, best_rows_with_place(op->arena, *plan));
    PartitionTop *top = op->state = ARENA_NEW(op->arena, PartitionTop);
    *top = (PartitionTop){.consumer = {.consume = partition_top_consume},
                          .best = best_rows_make(op->arena, sort, op->task->cancel),
                          .reduction = reduction_make(op, plan->sort.must_reduce, 1)};
    return true;
}

static bool partition_top_compute(Operator *op, uint32_t partition, Consumer *out, Error *err) {
    PartitionTop *top = op->state;
    Batch best;
    best_rows_clear(&top->best);
    if (!operator_compute_parent(op, 0, partition, &top->consumer, err) || !best_rows_finish(&top->best, &best, err) ||
        !reduction_give(&top->reduction, best.rows, err)) {
        return false;
    }
    best.column_count = op->rdd->schema->fields.count;
    return task_push(op->task, top->best.scratch, &best, out, err);
}

const RddKind partition_top_rdd = {.name = "partition's top rows",
                                   .codec = &plan_parameters,
                                   .open = partition_top_open,
                                   .compute = partition_top_compute};
