/* aggregate_final.c: the RDD that merges one bucket of the partial step's streams into finished groups. */
#include "exec/lower.h"

#include "exec/aggregate_layout.h"
#include "exec/group_table.h"

typedef struct Stream {
    Accumulator **accumulators;
    GroupTable *seen; /* in a distinct stream: the pairs of a group and arguments that it has taken */
} Stream;

typedef struct FinalAggregate {
    Consumer consumer;
    Arena *scratch;
    AggregateLayout layout;
    GroupTable *table;
    Stream *streams;
    size_t reading; /* the stream of the block being read */
    bool reading_saved;
} FinalAggregate;

/* Leaves the rows whose arguments are new to their group. */
static bool drop_repeats(FinalAggregate *self, GroupTable *seen, Batch *batch, Groups *groups, Error *err) {
    size_t key_count = self->layout.key_types.count;
    Batch pairs = batch_new(self->scratch, 1 + batch->column_count - key_count, batch->rows);
    Vector ids = {.type = type_of(TYPE_INT), .count = batch->rows, .values = (void *)groups->ids};
    for (size_t at = 0; at < pairs.column_count; at++) {
        pairs.columns[at] = at == 0 ? &ids : batch->columns[key_count + at - 1];
    }
    Groups unused;
    if (!group_table_find(seen, &pairs, &unused, err)) {
        return false;
    }
    Selection fresh = group_table_new_rows(seen);
    *batch = batch_select(self->scratch, batch, fresh);
    *groups = (Groups){vector_gather(self->scratch, &ids, fresh)->values, fresh.count, groups->count};
    return true;
}

static bool final_consume(Consumer *consumer, const Batch *input, Error *err) {
    FinalAggregate *self = (FinalAggregate *)consumer;
    const StreamLayout *layout = &self->layout.streams.items[self->reading];
    Stream *stream = &self->streams[self->reading];
    Batch batch = *input;
    Batch keys = {batch.rows, self->layout.key_types.count, batch.columns};
    Groups groups;
    arena_reset(self->scratch);
    if (!group_table_find(self->table, &keys, &groups, err) ||
        (stream->seen && !drop_repeats(self, stream->seen, &batch, &groups, err))) {
        return false;
    }
    if (!self->reading_saved) {
        return stream_update(layout, stream->accumulators, self->scratch, &batch, groups, err);
    }
    for (size_t at = 0; at < layout->states.count; at++) {
        if (!accumulator_merge(stream->accumulators[at], batch.columns[keys.column_count + at], groups, err)) {
            return false;
        }
    }
    return true;
}

static bool final_open(Operator *op, UNUSED Error *err) {
    FinalAggregate *self = op->state = ARENA_NEW(op->arena, FinalAggregate);
    *self = (FinalAggregate){{final_consume}, arena_child(op->arena), aggregate_layout(op->arena, op->rdd->parameters)};
    self->table = group_table_new(op->arena, self->layout.key_types);
    self->streams = ARENA_ARRAY(op->arena, Stream, self->layout.streams.count);
    for (size_t at = 0; at < self->layout.streams.count; at++) {
        const StreamLayout *layout = &self->layout.streams.items[at];
        self->streams[at].accumulators = stream_new_accumulators(layout, op->arena, self->scratch);
        if (layout->kind == STREAM_DISTINCT) {
            TypeList pair = {0};
            list_push(op->arena, &pair, type_of(TYPE_INT));
            for (size_t column = self->layout.key_types.count; column < layout->columns.count; column++) {
                list_push(op->arena, &pair, type_child(layout->input_schema, column));
            }
            self->streams[at].seen = group_table_new(op->arena, pair);
        }
    }
    return true;
}

static void clear(FinalAggregate *self) {
    group_table_clear(self->table);
    for (size_t at = 0; at < self->layout.streams.count; at++) {
        Stream *stream = &self->streams[at];
        if (stream->seen) {
            group_table_clear(stream->seen);
        }
        for (size_t state = 0; state < self->layout.streams.items[at].states.count; state++) {
            accumulator_clear(stream->accumulators[state]);
        }
    }
}

static bool read_bucket(FinalAggregate *self, Task *task, BlockList blocks, Error *err) {
    for (size_t at = 0; at < blocks.count; at++) {
        self->reading = aggregate_block_stream(&self->layout, block_schema(blocks.items[at]), &self->reading_saved);
        if (!task_push_blocks(task, (BlockList){&blocks.items[at], 1}, &self->consumer, err)) {
            return false;
        }
    }
    return true;
}

static bool finish_groups(FinalAggregate *self, uint32_t first, uint32_t count, Batch *batch, Error *err) {
    Batch keys = group_table_keys(self->table, self->scratch, first, count);
    *batch = batch_new(self->scratch, keys.column_count + self->layout.results.count, count);
    for (size_t at = 0; at < keys.column_count; at++) {
        batch->columns[at] = keys.columns[at];
    }
    for (size_t at = 0; at < self->layout.results.count; at++) {
        const ResultLayout *result = &self->layout.results.items[at];
        Accumulator *accumulator = self->streams[result->stream].accumulators[result->state];
        const Vector *column = result->gives_states ? accumulator_save(accumulator, first, count, err)
                                                    : accumulator_finish(accumulator, &result->call, first, count, err);
        if (!column) {
            return error_at(err, result->origin);
        }
        batch->columns[keys.column_count + at] = column;
    }
    return true;
}

static bool final_compute(Operator *op, uint32_t partition, Consumer *out, Error *err) {
    FinalAggregate *self = op->state;
    clear(self);
    if (!read_bucket(self, op->task, operator_bucket(op, 0, partition), err)) {
        return false;
    }
    /* With no keys there is one group, even of no rows. */
    uint32_t groups = self->layout.key_types.count ? group_table_count(self->table) : 1;
    for (uint32_t first = 0; first < groups && !op->task->partition_satisfied; first += BATCH_ROWS) {
        Batch batch;
        arena_reset(self->scratch);
        if (!finish_groups(self, first, MIN(groups - first, (uint32_t)BATCH_ROWS), &batch, err) ||
            !task_push(op->task, self->scratch, &batch, out, err)) {
            return false;
        }
    }
    return true;
}

const RddKind final_aggregate_rdd = {"final aggregate", &plan_parameters, final_open, final_compute};
