/* LIMIT and OFFSET. Each partition keeps no more than could be needed; one partition then reads them in order.
 *
 * A partition that meets a bad value ends in a block that holds the error. It is raised only if the rows before it are
 * too few, so the outcome does not depend on which partitions happened to start. */
#include "exec/error_codec.h"
#include "exec/lower.h"
#include "rdd/block/stage_output.h"
#include "rdd/materialize.h"
#include "rdd/scheduler.h"

/* The only field of a block that holds an error. It is not UTF-8, so no column has this name. */
#define FAILURE_FIELD STR("\377failure")

static uint64_t rows_needed(const Plan *plan) {
    return plan->limit.count < 0 ? UINT64_MAX : (uint64_t)plan->limit.count + (uint64_t)plan->limit.offset;
}

typedef struct LimitSink {
    MaterializeSink rows;
    uint64_t needed;
    uint64_t taken; /* from this partition */
} LimitSink;

/* Partitions start in rising order, so once those that have started hold enough, the first rows are among them. */
static bool limit_sink_consume(Consumer *self, const Batch *batch, Error *err) {
    LimitSink *limit = (LimitSink *)self;
    Task *task = limit->rows.writer.task;
    uint32_t count = (uint32_t)MIN(batch->rows, limit->needed - limit->taken);
    limit->taken += count;
    task->partition_satisfied = limit->taken == limit->needed;
    if (atomic_fetch_add(task->stage_rows, count) + count >= limit->needed) {
        atomic_store(task->stage_satisfied, true);
    }
    return bucket_write(&limit->rows.writer, batch, (Selection){.count = count}, err);
}

/* Other failures may pass, or have a cure such as computing a lost block again. */
static bool is_caused_by_the_rows(const Error *err) {
    static const char *const sqlstates[] = {"21", "22", "23", "42", "P0001", "54006", "KD001"};
    for (size_t at = 0; at < COUNT_OF(sqlstates); at++) {
        if (!strncmp(error_sqlstate(err), sqlstates[at], strlen(sqlstates[at]))) {
            return true;
        }
    }
    return err->condition == ERR_PYTHON_EXCEPTION;
}

static bool keep_failure(Task *task, Error *err) {
    if (task->will_retry || !is_caused_by_the_rows(err)) {
        return false;
    }
    Arena *arena = task->arena;
    Buffer bytes = {.arena = arena};
    error_encode(err, &bytes);
    Batch batch = batch_new(arena, 1, 1);
    batch.columns[0] = value_str(arena, type_of(TYPE_BINARY), buffer_str(&bytes));
    FieldList fields = {0};
    list_push(arena, &fields, (Field){.name = FAILURE_FIELD, .type = type_of(TYPE_BINARY)});
    Block *block = task_block(task, type_struct(arena, fields), 0, err);
    return block && block_append(block, &batch, (Selection){.count = 1}, err);
}

static bool holds_failure(const Block *block) {
    FieldList fields = block_schema(block)->fields;
    return fields.count == 1 && str_equal(fields.items[0].name, FAILURE_FIELD);
}

static bool raise_failure(Arena *scratch, Block *block, Error *err) {
    BatchList batches;
    if (block_read(block, scratch, &batches, err)) {
        ByteReader bytes = bytes_reader(vector_str_at(batches.items[0].columns[0], 0));
        error_decode(&bytes, scratch, err);
    }
    return false;
}

static Sink *limit_sink_open(Task *task, const Stage *stage, UNUSED Error *err) {
    task->keep_failure = keep_failure;
    LimitSink *limit = ARENA_NEW(task->arena, LimitSink);
    *limit = (LimitSink){.rows = materialize_sink_make(task, stage), .needed = rows_needed(stage->parameters)};
    limit->rows.sink.consumer.consume = limit_sink_consume;
    return &limit->rows.sink;
}

static bool limit_start_partition(Sink *sink, uint32_t partition, Error *err) {
    ((LimitSink *)sink)->taken = 0;
    return materialize_start_partition(sink, partition, err);
}

const SinkKind limit_sink = {.name = "first rows",
                             .codec = &plan_parameters,
                             .open = limit_sink_open,
                             .start_partition = limit_start_partition,
                             .finish = materialize_finish};

typedef struct RowWindow {
    Consumer consumer;
    Consumer *out;
    Arena *scratch;
    uint64_t first, end, seen;
} RowWindow;

static bool window_consume(Consumer *self, const Batch *batch, Error *err) {
    RowWindow *window = (RowWindow *)self;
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
    RowWindow window = {.consumer = {.consume = window_consume},
                        .out = out,
                        .scratch = arena_child(self->arena),
                        .first = (uint64_t)plan->limit.offset,
                        .end = rows_needed(plan)};
    BlockList blocks = operator_bucket(self, 0, partition);
    for (size_t at = 0; at < blocks.count && window.seen < window.end && !self->task->partition_satisfied; at++) {
        if (holds_failure(blocks.items[at])) {
            return raise_failure(window.scratch, blocks.items[at], err);
        }
        if (!task_push_blocks(self->task, (BlockList){.items = blocks.items + at, .count = 1}, &window.consumer, err)) {
            return false;
        }
    }
    return true;
}

const RddKind limit_rdd = {.name = "limit", .codec = &plan_parameters, .compute = limit_compute};

/* ---- A large offset into a sort, whose first ranges need not be sorted at all. ---- */

/* Its parameters are a limit, whose offset is a number of partitions. */
static bool later_partitions_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    const Plan *plan = self->rdd->parameters;
    return partition < plan->limit.offset || operator_compute_parent(self, 0, partition, out, err);
}

const RddKind later_partitions_rdd = {
    .name = "later partitions", .codec = &plan_parameters, .compute = later_partitions_compute};

static bool is_computed(const Expr *expr, UNUSED void *context) {
    return expr->kind != EXPR_COLUMN && expr->kind != EXPR_ALIAS;
}

/* The stage whose bucket i has as many rows as partition i of `input`, or NULL. */
static Stage *ranges_under(const Rdd *input) {
    while (input->kind == &project_rdd && !plan_any_expression(input->parameters, is_computed, NULL)) {
        input = input->dependencies.items[0].parent;
    }
    const Dependency *ranges = input->kind == &sort_rdd ? &input->dependencies.items[0] : NULL;
    return ranges && ranges->kind == DEPENDENCY_WIDE && input->partition_count > 1 ? ranges->stage : NULL;
}

/* Runs the shuffle now, to count its rows. The offset of `limit` is lessened by those that are left out. */
static const Rdd *skip_ranges(const Lowering *lowering, Plan *limit, const Rdd *input, Stage *ranges, Error *err) {
    if (!scheduler_run(&lowering->execution->run, ranges, err)) {
        return NULL;
    }
    Plan skipped = *limit;
    for (skipped.limit.offset = 0; skipped.limit.offset < input->partition_count; skipped.limit.offset++) {
        int64_t rows = (int64_t)blocks_rows(stage_bucket(ranges, (uint32_t)skipped.limit.offset));
        if (rows > limit->limit.offset) {
            break;
        }
        limit->limit.offset -= rows;
    }
    Rdd later = *lower_map(lowering, &later_partitions_rdd, &skipped, input);
    later.label = (Str){0};
    return rdd_make(lowering->arena, later);
}

const Rdd *lower_limit(const Lowering *lowering, const Plan *plan, const Rdd *input, Error *err) {
    Plan limit = *plan;
    Stage *ranges = plan->limit.offset >= BATCH_ROWS && !lower_only_explains(lowering) ? ranges_under(input) : NULL;
    if (ranges && !(input = skip_ranges(lowering, &limit, input, ranges, err))) {
        return NULL;
    }
    Stage *stage = stage_new(lowering->arena, input, &limit_sink, lower_parameters(lowering, &limit), 1);
    return lower_rdd(lowering, &limit_rdd, &limit, 1, dependency_list(lowering->arena, dependency_wide(stage)));
}
