/* final.c: the RDD that merges one bucket of the partial step's streams into finished groups.
 *
 * A bucket that does not fit in memory is split by its keys. Where the groups are too few for that to help, the rows of
 * a distinct stream are split by their arguments too, since repeats then still meet. */
#include "exec/lower.h"

#include "exec/aggregate/layout.h"
#include "exec/exchange/spill_partitions.h"
#include "function/aggregate/table/group_table.h"

typedef struct FinalStream {
    Accumulator **accumulators;
    GroupTable *seen; /* in a distinct stream: the pairs of a group and arguments that it has taken */
} FinalStream;

typedef struct FinalAggregate {
    Consumer consumer;
    Arena *scratch;
    AggregateLayout layout;
    GroupTable *table;
    FinalStream *streams;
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
    *groups =
        (Groups){.ids = vector_gather(self->scratch, &ids, fresh)->values, .rows = fresh.count, .count = groups->count};
    return true;
}

static bool final_consume(Consumer *consumer, const Batch *input, Error *err) {
    FinalAggregate *self = (FinalAggregate *)consumer;
    const StreamLayout *layout = &self->layout.streams.items[self->reading];
    FinalStream *stream = &self->streams[self->reading];
    Batch batch = *input;
    Batch keys = {.rows = batch.rows, .column_count = self->layout.key_types.count, .columns = batch.columns};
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
    *self = (FinalAggregate){.consumer = {.consume = final_consume},
                             .scratch = arena_child(op->arena),
                             .layout = aggregate_layout(op->arena, op->rdd->parameters)};
    self->table = group_table_new(op->arena, self->layout.key_types);
    self->streams = ARENA_ARRAY(op->arena, FinalStream, self->layout.streams.count);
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
        FinalStream *stream = &self->streams[at];
        if (stream->seen) {
            group_table_clear(stream->seen);
        }
        for (size_t state = 0; state < self->layout.streams.items[at].states.count; state++) {
            accumulator_clear(stream->accumulators[state]);
        }
    }
}

static bool read_blocks(FinalAggregate *self, Task *task, BlockList blocks, Error *err) {
    for (size_t at = 0; at < blocks.count; at++) {
        self->reading = aggregate_block_stream(&self->layout, block_schema(blocks.items[at]), &self->reading_saved);
        if (!task_push_blocks(task, (BlockList){.items = &blocks.items[at], .count = 1}, &self->consumer, err)) {
            return false;
        }
    }
    return true;
}

static bool read_distinct_stream(FinalAggregate *self, Task *task, BlockList blocks, size_t stream, int depth,
                                 Error *err) {
    uint32_t count = depth < MAX_SPLIT_DEPTH ? spill_partitions_needed(arena_budget(task->arena), blocks) : 1;
    if (count == 1) {
        group_table_clear(self->streams[stream].seen);
        return read_blocks(self, task, blocks, err);
    }
    Arena *arena = arena_child(task->arena);
    SpillPartitions *spilled = spill_partitions_new(arena, count);
    bool ok = spill_partitions_add_by_hash(spilled, task, blocks, self->layout.streams.items[stream].columns.count,
                                           depth, err);
    for (uint32_t spill_partition = 0; ok && spill_partition < count; spill_partition++) {
        ok = read_distinct_stream(self, task, spill_partitions_at(spilled, spill_partition), stream, depth + 1, err);
        spill_partitions_release(spilled, spill_partition);
    }
    arena_free(arena);
    return ok;
}

static bool read_bucket(FinalAggregate *self, Task *task, Arena *arena, BlockList blocks, Error *err) {
    BlockList *by_stream = ARENA_ARRAY(arena, BlockList, self->layout.streams.count);
    for (size_t at = 0; at < blocks.count; at++) {
        size_t stream = aggregate_block_stream(&self->layout, block_schema(blocks.items[at]), &self->reading_saved);
        list_push(arena, &by_stream[stream], blocks.items[at]);
    }
    for (size_t at = 0; at < self->layout.streams.count; at++) {
        bool may_split = self->streams[at].seen && self->layout.streams.items[at].order == ORDER_IGNORED;
        if (!(may_split ? read_distinct_stream(self, task, by_stream[at], at, 0, err)
                        : read_blocks(self, task, by_stream[at], err))) {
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

static bool merge_in_memory(Operator *op, Arena *arena, BlockList blocks, Consumer *out, Error *err) {
    FinalAggregate *self = op->state;
    clear(self);
    if (!read_bucket(self, op->task, arena, blocks, err)) {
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

static bool merge_blocks(Operator *op, BlockList blocks, int depth, Consumer *out, Error *err) {
    size_t key_count = ((FinalAggregate *)op->state)->layout.key_types.count;
    uint32_t count =
        key_count && depth < MAX_SPLIT_DEPTH ? spill_partitions_needed(arena_budget(op->arena), blocks) : 1;
    Arena *arena = arena_child(op->arena);
    SpillPartitions *spilled = count > 1 ? spill_partitions_new(arena, count) : NULL;
    bool ok = spilled ? spill_partitions_add_by_hash(spilled, op->task, blocks, key_count, depth, err)
                      : merge_in_memory(op, arena, blocks, out, err);
    for (uint32_t at = 0; ok && spilled && at < count && !op->task->partition_satisfied; at++) {
        BlockList part = spill_partitions_at(spilled, at);
        /* If all rows went one way, they almost surely have one key, and splitting again would not help. */
        bool is_one_key = blocks_rows(part) == blocks_rows(blocks);
        ok = merge_blocks(op, part, is_one_key ? MAX_SPLIT_DEPTH : depth + 1, out, err);
        spill_partitions_release(spilled, at);
    }
    arena_free(arena);
    return ok;
}

static bool final_compute(Operator *op, uint32_t partition, Consumer *out, Error *err) {
    return merge_blocks(op, operator_bucket(op, 0, partition), 0, out, err);
}

const RddKind final_aggregate_rdd = {
    .name = "final aggregate", .codec = &plan_parameters, .open = final_open, .compute = final_compute};
