/* per_partition.c: the RDD that reduces each partition by itself, to the saved states of its groups.
 *
 * Its table is bounded, and gives its contents whenever it is full. So it never spills, and a group may come twice. */
#include "eval/slices.h"
#include "exec/aggregate/layout.h"
#include "exec/reduction.h"
#include "function/aggregate/table/group_table.h"
#include "rdd/block/block_store.h"

/* With too small a table, states that are few would seem too many. */
enum { LEAST_TABLE_BYTES = 1 << 19, MOST_TABLE_BYTES = 64 << 20 };

typedef struct PartitionAggregate {
    Consumer consumer;
    Consumer *out;
    Task *task;
    Arena *scratch;
    AggregateLayout layout;
    const StreamLayout *stream; /* the only one, which is of states */
    Evaluator *evaluator;
    GroupTable *table;
    Accumulator **accumulators;
    size_t full_size;
    Reduction reduction;
} PartitionAggregate;

static bool give_groups(PartitionAggregate *self, uint32_t first, uint32_t count, Error *err) {
    Batch keys = group_table_keys(self->table, self->scratch, first, count);
    Batch saved = batch_new(self->scratch, keys.column_count + self->layout.results.count, count);
    for (size_t at = 0; at < keys.column_count; at++) {
        saved.columns[at] = keys.columns[at];
    }
    for (size_t at = 0; at < self->layout.results.count; at++) {
        const ResultLayout *result = &self->layout.results.items[at];
        ASSERT(result->gives_states);
        saved.columns[keys.column_count + at] = accumulator_save(self->accumulators[result->state], first, count, err);
        if (!saved.columns[keys.column_count + at]) {
            return false;
        }
    }
    return task_push(self->task, self->scratch, &saved, self->out, err);
}

static bool empty_table(PartitionAggregate *self, Error *err) {
    uint32_t groups = group_table_count(self->table);
    if (groups == 0) {
        return true;
    }
    if (!reduction_give(&self->reduction, groups, err)) {
        return false;
    }
    for (uint32_t first = 0; first < groups; first += BATCH_ROWS) {
        arena_reset(self->scratch);
        if (!give_groups(self, first, MIN(groups - first, (uint32_t)BATCH_ROWS), err)) {
            return false;
        }
    }
    group_table_clear(self->table);
    stream_clear(self->stream, self->accumulators);
    return true;
}

static bool reduce(PartitionAggregate *self, const Batch *batch, Error *err) {
    Batch keys = {.rows = batch->rows, .column_count = self->layout.key_types.count, .columns = batch->columns};
    Groups groups;
    if (!group_table_find(self->table, &keys, &groups, err) ||
        !stream_update(self->stream, self->accumulators, self->scratch, batch, groups, err)) {
        return false;
    }
    self->reduction.rows += batch->rows;
    size_t size = group_table_size(self->table) + stream_states_size(self->stream, self->accumulators, groups.count);
    if (size >= self->full_size) {
        return empty_table(self, err);
    }
    return reduction_check(&self->reduction, groups.count, err);
}

static bool partition_consume(Consumer *consumer, const Batch *input, Error *err) {
    PartitionAggregate *self = (PartitionAggregate *)consumer;
    Batch inputs;
    if (!evaluator_try(self->evaluator, input, &inputs, err)) {
        return evaluator_recover(self->evaluator, self->task, input, consumer, err);
    }
    uint32_t step = stream_rows_within(self->stream, self->full_size);
    for (uint32_t first = 0; first < inputs.rows; first += step) {
        arena_reset(self->scratch);
        Batch all = stream_columns(self->stream, self->scratch, &inputs);
        Batch batch = batch_slice(self->scratch, &all, first, MIN(all.rows - first, step));
        if (!reduce(self, &batch, err)) {
            return false;
        }
    }
    return true;
}

static size_t size_of(const StateLayout *state) {
    return aggregate_of(state->call.function, state->call.types)->state_size;
}

/* What a group costs to keep and merge, where that of a few numbers and a string is 1. More keys that are strings or
 * nested are hashed, copied and compared at each step, and a sketch is many numbers. */
static size_t weight_of_group(const AggregateLayout *layout) {
    enum { ORDINARY_STATE_SIZE = 128, WEIGHT_OF_KEY = 3 };
    size_t long_keys = 0, largest = 0;
    for (size_t at = 0; at < layout->key_types.count; at++) {
        long_keys += layout->key_types.items[at]->storage >= STORAGE_STRING;
    }
    for (size_t at = 0; at < layout->streams.items[0].states.count; at++) {
        largest = MAX(largest, size_of(&layout->streams.items[0].states.items[at]));
    }
    return 1 + WEIGHT_OF_KEY * (MAX(long_keys, 1) - 1) + largest / ORDINARY_STATE_SIZE;
}

static bool partition_open(Operator *op, Error *err) {
    const Plan *plan = op->rdd->parameters;
    size_t room = memory_working_size(arena_budget(op->arena)) / 2;
    PartitionAggregate *self = op->state = ARENA_NEW(op->arena, PartitionAggregate);
    *self = (PartitionAggregate){.consumer = {.consume = partition_consume},
                                 .task = op->task,
                                 .scratch = arena_child(op->arena),
                                 .layout = aggregate_layout(op->arena, plan),
                                 .full_size = MIN(MAX(room, LEAST_TABLE_BYTES), MOST_TABLE_BYTES)};
    self->stream = self->layout.streams.items;
    ASSERT(self->layout.streams.count == 1 && self->stream->kind == STREAM_STATES);
    self->table = group_table_new(op->arena, self->layout.key_types);
    self->accumulators = stream_new_accumulators(self->stream, op->arena, self->scratch);
    self->reduction = reduction_make(op, plan->aggregate.must_reduce, weight_of_group(&self->layout));
    self->evaluator = evaluator_new(op->arena, plan_child(plan, 0)->output, self->layout.inputs, err);
    return self->evaluator;
}

static bool partition_compute(Operator *op, uint32_t partition, Consumer *out, Error *err) {
    PartitionAggregate *self = op->state;
    self->out = out;
    evaluator_start_partition(self->evaluator, partition);
    return operator_compute_parent(op, 0, partition, &self->consumer, err) && empty_table(self, err);
}

const RddKind partition_aggregate_rdd = {
    .name = "partition's aggregate", .codec = &plan_parameters, .open = partition_open, .compute = partition_compute};
