/* partial.c: the sink that reduces one task's rows and sends them to buckets.
 *
 * Each stream reduces into a table of bounded size, and sends its contents on when it is full. If that saved little,
 * the stream frees the table and sends its input unreduced for a while, and then tries again. */
#include "exec/lower.h"

#include "eval/slices.h"
#include "exec/aggregate/partial_table.h"
#include "rdd/block/block_store.h"

enum {
    FEW_GROUPS = 1 << 10,
    ASCENDING_GROUPS = 1 << 14,
    TRIAL_GROUPS = 1 << 15,
    USUAL_GROUPS = (1 << 18) - BATCH_ROWS, /* one more batch would double the index */
    MOST_GROUPS = 1 << 23,
    SMALL_TABLE_BYTES = 1 << 20,
    ROWS_UNREDUCED = 32 * USUAL_GROUPS,
    WORTHWHILE_ROWS_PER_GROUP = 2,
    SAMPLES = 16,
    BATCHES_PER_SAMPLE = 16,
};

typedef struct PartialStream {
    const StreamLayout *layout;
    Sender *sender;
    PartialTable *table; /* NULL until it is needed, and while rows pass unreduced */
    uint32_t most_groups;
    int64_t rows_to_pass;
    bool has_had_trial;
    uint32_t sampled_batches_left; /* see take_sample */
} PartialStream;

typedef struct PartialAggregate {
    Sink sink;
    Task *task;
    Arena *scratch;
    AggregateLayout layout;
    Evaluator *evaluator;
    PartialStream *streams;
    uint32_t partition; /* that the rows in the tables came from, or the last of them */
    size_t full_table_size;
} PartialAggregate;

static uint32_t group_count(const PartialStream *stream) {
    return stream->table ? group_table_count(stream->table->groups) : 0;
}

static bool empty_table(PartialAggregate *self, PartialStream *stream, Error *err) {
    return !stream->table || partial_table_send(stream->table, stream->sender, self->partition, err);
}

/* ---- When to reduce ---- */

/* Whether the table's groups stand for enough rows. A group whose states are larger than a row must stand for more. */
static bool has_reduced(const PartialStream *stream) {
    const StreamLayout *layout = stream->layout;
    size_t rows_per_group = WORTHWHILE_ROWS_PER_GROUP;
    if (layout->kind == STREAM_STATES) {
        rows_per_group =
            MAX(rows_per_group, layout->group_size / (MAX(layout->columns.count, 1) * 4 * sizeof(uint64_t)));
    }
    return stream->table->rows >= group_count(stream) * rows_per_group;
}

/* Whether new keys have become much rarer than they were, as they do when most have been seen. */
static bool is_saturating(const PartialStream *stream) {
    return stream->table->recent_novelty < 0.6 * group_count(stream) / (double)stream->table->rows;
}

static bool is_full(const PartialAggregate *self, PartialStream *stream) {
    uint32_t groups = group_count(stream);
    size_t size = partial_table_size(stream->table);
    if (size >= self->full_table_size && (groups > FEW_GROUPS || size >= SMALL_TABLE_BYTES)) {
        return true;
    }
    if (group_table_is_ascending(stream->table->groups) && groups >= ASCENDING_GROUPS && has_reduced(stream)) {
        return true;
    }
    if (groups >= stream->most_groups && stream->most_groups < MOST_GROUPS && is_saturating(stream)) {
        stream->most_groups *= 2;
    }
    return groups >= stream->most_groups;
}

/* Keys that are nearly all new show early that a table is unlikely to pay. */
static bool fails_trial(PartialStream *stream) {
    if (stream->has_had_trial || group_count(stream) < TRIAL_GROUPS) {
        return false;
    }
    stream->has_had_trial = true;
    return stream->table->recent_novelty > 0.95 && !has_reduced(stream) &&
           !group_table_is_ascending(stream->table->groups);
}

/* Sends the groups on, and stops reducing for a while if that has not paid. */
static bool end_table(PartialAggregate *self, PartialStream *stream, Error *err) {
    stream->sampled_batches_left = 0;
    if (has_reduced(stream)) {
        return empty_table(self, stream, err);
    }
    /* If keys come at random, this is how many there are. The next trial has room for them, unless none could. */
    double all_groups = group_count(stream) / MAX(1 - stream->table->recent_novelty, 1e-9);
    stream->most_groups = 2 * all_groups < MOST_GROUPS ? MAX((uint32_t)(2 * all_groups), USUAL_GROUPS) : USUAL_GROUPS;
    stream->rows_to_pass = MIN(ROWS_UNREDUCED, 256 * (int64_t)stream->table->rows);
    bool ok = empty_table(self, stream, err);
    arena_free(stream->table->arena);
    stream->table = NULL;
    return ok;
}

/* Keys that fail the trial may come in a cycle. So for a while the table still takes a few batches, and if it knows
 * most keys of one, it takes them all again. */
static bool take_sample(PartialAggregate *self, PartialStream *stream, const Batch *batch, Error *err) {
    if (--stream->sampled_batches_left % BATCHES_PER_SAMPLE) {
        return sender_send(stream->sender, stream->layout->input_schema, batch, self->partition, err);
    }
    if (!partial_table_take(stream->table, batch, err)) {
        return false;
    }
    if (group_table_new_rows(stream->table->groups).count < batch->rows / 2) {
        stream->sampled_batches_left = 0;
        return true;
    }
    return (stream->sampled_batches_left && !is_full(self, stream)) || end_table(self, stream, err);
}

static bool reduce(PartialAggregate *self, PartialStream *stream, const Batch *batch, Error *err) {
    if (!stream->table) {
        stream->table = partial_table_new(self->task->arena, self->scratch, &self->layout, stream->layout);
    }
    if (!partial_table_take(stream->table, batch, err)) {
        return false;
    }
    bool must_end = is_full(self, stream);
    if (!must_end && fails_trial(stream)) {
        must_end = stream->layout->order == ORDER_MATTERS;
        stream->sampled_batches_left = must_end ? 0 : SAMPLES * BATCHES_PER_SAMPLE;
    }
    return !must_end || end_table(self, stream, err);
}

/* ---- The sink ---- */

static bool take_rows(PartialAggregate *self, PartialStream *stream, const Batch *inputs, Error *err) {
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
    if (layout->kind == STREAM_ROWS || stream->rows_to_pass > 0) {
        stream->rows_to_pass -= batch.rows;
        return sender_send(stream->sender, layout->input_schema, &batch, self->partition, err);
    }
    return (stream->sampled_batches_left ? take_sample : reduce)(self, stream, &batch, err);
}

/* Takes so few rows at once that their states fit, even if each begins a group. */
static bool take(PartialAggregate *self, PartialStream *stream, const Batch *inputs, Error *err) {
    bool has_states =
        stream->layout->kind == STREAM_STATES && self->layout.key_types.count && stream->rows_to_pass <= 0;
    size_t room = MAX(self->full_table_size, SMALL_TABLE_BYTES);
    uint32_t step = has_states ? stream_rows_within(stream->layout, room) : BATCH_ROWS;
    for (uint32_t first = 0; first < inputs->rows; first += step) {
        arena_reset(self->scratch);
        uint32_t rows = MIN(inputs->rows - first, step);
        Batch slice = rows == inputs->rows ? *inputs : batch_slice(self->scratch, inputs, first, rows);
        if (!take_rows(self, stream, &slice, err)) {
            return false;
        }
    }
    return true;
}

static bool partial_consume(Consumer *consumer, const Batch *batch, Error *err) {
    PartialAggregate *self = (PartialAggregate *)consumer;
    Batch inputs;
    if (!evaluator_try(self->evaluator, batch, &inputs, err)) {
        return evaluator_recover(self->evaluator, self->task, batch, consumer, err);
    }
    for (size_t at = 0; at < self->layout.streams.count; at++) {
        if (!take(self, &self->streams[at], &inputs, err)) {
            return false;
        }
    }
    return true;
}

static Sink *partial_open(Task *task, const Stage *stage, Error *err) {
    const Plan *plan = stage->parameters;
    PartialAggregate *self = ARENA_NEW(task->arena, PartialAggregate);
    *self = (PartialAggregate){.sink = {.consumer = {.consume = partial_consume}},
                               .task = task,
                               .scratch = arena_child(task->arena),
                               .layout = aggregate_layout(task->arena, plan)};
    size_t stream_count = self->layout.streams.count;
    self->full_table_size = memory_working_size(arena_budget(task->arena)) / 2 / MAX(stream_count, 1);
    self->streams = ARENA_ARRAY(task->arena, PartialStream, stream_count);
    for (size_t at = 0; at < stream_count; at++) {
        self->streams[at] = (PartialStream){.layout = &self->layout.streams.items[at],
                                            .sender = sender_new(task, &self->layout, stage->bucket_count),
                                            .most_groups = USUAL_GROUPS};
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
        bool has_few_groups = group_count(stream) <= FEW_GROUPS;
        bool keeps_apart =
            order == ORDER_MATTERS || (order == ORDER_ROUNDS && has_few_groups && stream->rows_to_pass <= 0);
        if (keeps_apart &&
            !((has_few_groups ? empty_table : end_table)(self, stream, err) && sender_flush(stream->sender, err))) {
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
        PartialStream *stream = &self->streams[at];
        if (!empty_table(self, stream, err) || !sender_flush(stream->sender, err)) {
            return false;
        }
        arena_free(stream->table ? stream->table->arena : NULL);
        stream->table = NULL;
    }
    return true;
}

const SinkKind partial_aggregate_sink = {.name = "partial aggregate",
                                         .codec = &plan_parameters,
                                         .open = partial_open,
                                         .start_partition = partial_start_partition,
                                         .finish = partial_finish};
