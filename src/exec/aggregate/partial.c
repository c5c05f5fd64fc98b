/* partial.c: the sink that reduces one task's rows and sends them to buckets by the hash of their keys.
 *
 * Each stream reduces into a table of bounded size, and sends its contents on when it is full. If the table had hardly
 * fewer groups than it took rows, the stream sends its input unreduced for a while, and then tries again. */
#include "exec/lower.h"

#include "eval/slices.h"
#include "exec/aggregate/layout.h"
#include "function/aggregate/table/group_table.h"
#include "rdd/block/block_store.h"
#include "vector/compare.h"

enum {
    MOST_GROUPS = 1 << 18,
    MOST_TABLE_BYTES = 32 << 20,
    FEW_GROUPS = 1 << 10,
    ROWS_UNREDUCED = 32 * MOST_GROUPS,
    SLICE_ROWS = 4 * BATCH_ROWS, /* long enough to give each bucket a good run */
};

typedef struct PartialStream {
    const StreamLayout *layout;
    GroupTable *table;          /* NULL in a stream of rows */
    Accumulator **accumulators; /* in a stream of states */
    uint64_t rows_taken;        /* since the table was empty */
    int64_t rows_to_pass;
    const Type *open_schema;
    Block **open; /* for each bucket */
} PartialStream;

typedef struct PartialAggregate {
    Sink sink;
    Task *task;
    Arena *scratch;
    AggregateLayout layout;
    Evaluator *evaluator;
    PartialStream *streams;
    uint32_t bucket_count; /* a power of two */
    uint32_t partition;    /* that the rows in the tables came from, or the last of them */
    size_t full_block_size, full_table_size;
} PartialAggregate;

/* ---- Sending rows to buckets ---- */

static bool close_block(Block **block, Error *err) {
    Block *closed = *block;
    *block = NULL;
    return !closed || block_seal(closed, err);
}

static bool close_blocks(PartialAggregate *self, PartialStream *stream, Error *err) {
    for (uint32_t bucket = 0; bucket < self->bucket_count; bucket++) {
        if (!close_block(&stream->open[bucket], err)) {
            return false;
        }
    }
    return true;
}

static bool send_to(PartialAggregate *self, PartialStream *stream, uint32_t bucket, const Batch *batch, Selection rows,
                    Error *err) {
    Block **block = &stream->open[bucket];
    if (!*block) {
        *block = block_create(arena_budget(self->scratch), stream->open_schema,
                              (BlockTag){.bucket = bucket, .partition = self->partition}, err);
        if (!*block) {
            return false;
        }
        list_push(self->task->arena, &self->task->blocks, *block);
    }
    return block_append(*block, batch, rows, err) &&
           (block_size(*block) < self->full_block_size || close_block(block, err));
}

/* A counting sort of the rows by bucket, which the top bits of the hash of their keys choose. */
static bool scatter(PartialAggregate *self, PartialStream *stream, const Batch *batch, Error *err) {
    uint64_t *buckets = arena_allocate(self->scratch, batch->rows * sizeof(uint64_t));
    uint32_t *rows = arena_allocate(self->scratch, batch->rows * sizeof(uint32_t));
    uint32_t *ends = ARENA_ARRAY(self->scratch, uint32_t, self->bucket_count + 1);
    unsigned shift = 64 - (unsigned)__builtin_ctz(self->bucket_count);
    vectors_hash(batch->columns, self->layout.key_types.count, batch->rows, buckets);
    for (uint32_t row = 0; row < batch->rows; row++) {
        ends[(buckets[row] >>= shift) + 1]++;
    }
    for (uint32_t bucket = 1; bucket < self->bucket_count; bucket++) {
        ends[bucket] += ends[bucket - 1];
    }
    for (uint32_t row = 0; row < batch->rows; row++) {
        rows[ends[buckets[row]]++] = row;
    }
    for (uint32_t bucket = 0, start = 0; bucket < self->bucket_count; start = ends[bucket++]) {
        Selection chosen = {.rows = rows + start, .count = ends[bucket] - start};
        if (chosen.count && !send_to(self, stream, bucket, batch, chosen, err)) {
            return false;
        }
    }
    return true;
}

static bool send(PartialAggregate *self, PartialStream *stream, const Type *schema, const Batch *batch, Error *err) {
    if (stream->open_schema != schema && !close_blocks(self, stream, err)) {
        return false;
    }
    stream->open_schema = schema;
    return self->bucket_count == 1
               ? send_to(self, stream, 0, batch, (Selection){.rows = NULL, .count = batch->rows}, err)
               : scatter(self, stream, batch, err);
}

/* ---- Reducing ---- */

static bool send_groups(PartialAggregate *self, PartialStream *stream, uint32_t first, uint32_t count, Error *err) {
    const StreamLayout *layout = stream->layout;
    Batch keys = group_table_keys(stream->table, self->scratch, first, count);
    if (layout->kind == STREAM_DISTINCT) {
        return send(self, stream, layout->input_schema, &keys, err);
    }
    Batch saved = batch_new(self->scratch, keys.column_count + layout->states.count, count);
    for (size_t at = 0; at < saved.column_count; at++) {
        saved.columns[at] = at < keys.column_count
                                ? keys.columns[at]
                                : accumulator_save(stream->accumulators[at - keys.column_count], first, count, err);
        if (!saved.columns[at]) {
            return false;
        }
    }
    return send(self, stream, layout->saved_schema, &saved, err);
}

static uint32_t group_count(const PartialStream *stream) {
    return stream->table ? group_table_count(stream->table) : 0;
}

static bool empty_table(PartialAggregate *self, PartialStream *stream, Error *err) {
    uint32_t groups = group_count(stream);
    if (groups == 0) {
        return true;
    }
    for (uint32_t first = 0; first < groups; first += SLICE_ROWS) {
        arena_reset(self->scratch);
        if (!send_groups(self, stream, first, MIN(groups - first, (uint32_t)SLICE_ROWS), err)) {
            return false;
        }
    }
    group_table_clear(stream->table);
    for (size_t at = 0; stream->accumulators && at < stream->layout->states.count; at++) {
        accumulator_clear(stream->accumulators[at]);
    }
    stream->rows_taken = 0;
    return true;
}

static bool reduce(PartialAggregate *self, PartialStream *stream, const Batch *batch, Error *err) {
    Batch keys = *batch;
    Groups groups;
    if (stream->accumulators) {
        keys.column_count = self->layout.key_types.count;
    }
    if (!group_table_find(stream->table, &keys, &groups, err) ||
        (stream->accumulators &&
         !stream_update(stream->layout, stream->accumulators, self->scratch, batch, groups, err))) {
        return false;
    }
    stream->rows_taken += batch->rows;
    if (groups.count < MOST_GROUPS &&
        (groups.count <= FEW_GROUPS || group_table_size(stream->table) < self->full_table_size)) {
        return true;
    }
    /* Under one and a half rows a group, reducing costs more than it saves. */
    if (stream->rows_taken < groups.count + groups.count / 2) {
        stream->rows_to_pass = ROWS_UNREDUCED;
    }
    return empty_table(self, stream, err);
}

static bool take(PartialAggregate *self, PartialStream *stream, const Batch *inputs, Error *err) {
    const StreamLayout *layout = stream->layout;
    Batch batch = stream_columns(layout, self->scratch, inputs);
    uint32_t rows[BATCH_ROWS];
    if (layout->filter != NO_COLUMN) {
        Selection chosen = {.rows = rows, .count = vector_true_rows(inputs->columns[layout->filter], rows)};
        if (chosen.count == 0) {
            return true;
        }
        batch = batch_select(self->scratch, &batch, chosen);
    }
    if (stream->table && stream->rows_to_pass <= 0) {
        return reduce(self, stream, &batch, err);
    }
    stream->rows_to_pass -= batch.rows;
    return send(self, stream, layout->input_schema, &batch, err);
}

static bool partial_consume(Consumer *consumer, const Batch *batch, Error *err) {
    PartialAggregate *self = (PartialAggregate *)consumer;
    Batch inputs;
    if (!evaluator_try(self->evaluator, batch, &inputs, err)) {
        return evaluator_recover(self->evaluator, self->task, batch, consumer, err);
    }
    for (size_t at = 0; at < self->layout.streams.count; at++) {
        arena_reset(self->scratch);
        if (!take(self, &self->streams[at], &inputs, err)) {
            return false;
        }
    }
    return true;
}

/* ---- The sink ---- */

static PartialStream stream_new(PartialAggregate *self, const StreamLayout *layout) {
    Arena *arena = self->task->arena;
    PartialStream stream = {.layout = layout, .open = ARENA_ARRAY(arena, Block *, self->bucket_count)};
    if (layout->kind == STREAM_STATES) {
        stream.table = group_table_new(arena, self->layout.key_types);
        stream.accumulators = stream_new_accumulators(layout, arena, self->scratch);
    } else if (layout->kind == STREAM_DISTINCT) {
        stream.table = group_table_new(arena, stream_types(layout, arena));
    }
    return stream;
}

static Sink *partial_open(Task *task, const Stage *stage, Error *err) {
    ASSERT(stage->bucket_count == next_power_of_two(stage->bucket_count));
    const Plan *plan = stage->parameters;
    PartialAggregate *self = ARENA_NEW(task->arena, PartialAggregate);
    *self = (PartialAggregate){.sink = {.consumer = {.consume = partial_consume}},
                               .task = task,
                               .scratch = arena_child(task->arena),
                               .layout = aggregate_layout(task->arena, plan),
                               .bucket_count = stage->bucket_count};
    const Budget *budget = arena_budget(task->arena);
    size_t stream_count = MAX(self->layout.streams.count, 1);
    self->full_block_size = block_full_size(budget, stream_count * stage->bucket_count);
    self->full_table_size = MIN(memory_working_size(budget) / 2 / stream_count, MOST_TABLE_BYTES);
    self->streams = ARENA_ARRAY(task->arena, PartialStream, self->layout.streams.count);
    for (size_t at = 0; at < self->layout.streams.count; at++) {
        self->streams[at] = stream_new(self, &self->layout.streams.items[at]);
    }
    self->evaluator = evaluator_new(task->arena, plan_child(plan, 0)->output, self->layout.inputs, err);
    return self->evaluator ? &self->sink : NULL;
}

/* Partitions that are kept apart are merged in order, whichever task took them. That is always done where the result
 * depends on it, and where it is cheap it also makes a floating-point sum round the same way in every run. */
static bool partial_start_partition(Sink *sink, uint32_t partition, Error *err) {
    PartialAggregate *self = (PartialAggregate *)sink;
    for (size_t at = 0; at < self->layout.streams.count; at++) {
        PartialStream *stream = &self->streams[at];
        AggregateOrder order = stream->layout->order;
        bool is_cheap = stream->rows_to_pass <= 0 && group_count(stream) <= FEW_GROUPS;
        if ((order == ORDER_MATTERS || (order == ORDER_ROUNDS && is_cheap)) &&
            !(empty_table(self, stream, err) && close_blocks(self, stream, err))) {
            return false;
        }
    }
    self->partition = partition;
    evaluator_start_partition(self->evaluator, partition);
    return true;
}

static bool partial_finish(Sink *sink, Error *err) {
    PartialAggregate *self = (PartialAggregate *)sink;
    for (size_t at = 0; at < self->layout.streams.count; at++) {
        if (!empty_table(self, &self->streams[at], err)) {
            return false;
        }
    }
    return true;
}

const SinkKind partial_aggregate_sink = {.name = "partial aggregate",
                                         .codec = &plan_parameters,
                                         .open = partial_open,
                                         .start_partition = partial_start_partition,
                                         .finish = partial_finish};
