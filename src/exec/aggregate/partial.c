/* partial.c: the sink that reduces one task's rows and sends them to buckets.
 *
 * Each stream reduces into a table of bounded size, and sends its contents on when it is full. If that saved little,
 * the stream frees the table and sends its input unreduced for a while, and then tries again. */
#include "exec/lower.h"

#include "base/memory/growable.h"
#include "eval/slices.h"
#include "exec/aggregate/sender.h"
#include "function/aggregate/table/group_table.h"
#include "rdd/block/block_store.h"

enum {
    FEW_GROUPS = 1 << 10,
    ASCENDING_GROUPS = 1 << 14,
    USUAL_GROUPS = 1 << 18,
    MOST_GROUPS = 1 << 23,
    SMALL_TABLE_BYTES = 1 << 20,
    TRIAL_TABLE_BYTES = 8 << 20,
    ROWS_UNREDUCED = 32 * USUAL_GROUPS,
    WORTHWHILE_ROWS_PER_GROUP = 2,
    RECENT_ROWS = 4 * BATCH_ROWS,
};

/* What a stream reduces into. */
typedef struct PartialTable {
    Arena *arena;
    GroupTable *groups;
    Accumulator **accumulators; /* in a stream of states */
    Growable counts;            /* in a counted one */
    uint64_t rows;              /* since it was empty */
    double recent_novelty;      /* the share of the last few thousand rows that began a group */
} PartialTable;

typedef struct PartialStream {
    const StreamLayout *layout;
    Sender *sender;
    PartialTable *table; /* NULL until it is needed, and while rows pass unreduced */
    uint32_t most_groups;
    int64_t rows_to_pass;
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

/* ---- Tables ---- */

/* A counted stream keeps 0.0 and -0.0 apart, so its table takes floating-point arguments as their bits. */
static const Type *type_in_table(const PartialAggregate *self, const StreamLayout *layout, size_t column) {
    const Type *type = type_child(layout->input_schema, column);
    if (layout->kind != STREAM_COUNTED || column < self->layout.key_types.count || !type_is_floating(type)) {
        return type;
    }
    return type_of(type->id == TYPE_FLOAT ? TYPE_INT : TYPE_BIGINT);
}

static const Vector *with_type(Arena *scratch, const Vector *vector, const Type *type) {
    if (vector->type->storage == type->storage) {
        return vector;
    }
    Vector *copy = arena_copy(scratch, vector_flatten(scratch, vector), sizeof(Vector));
    copy->type = type;
    return copy;
}

static size_t key_count(const PartialAggregate *self, const StreamLayout *layout) {
    return layout->kind == STREAM_STATES ? self->layout.key_types.count : layout->columns.count;
}

static PartialTable *table_new(PartialAggregate *self, const StreamLayout *layout) {
    Arena *arena = arena_child(self->task->arena);
    TypeList types = {0};
    for (size_t at = 0; at < key_count(self, layout); at++) {
        list_push(arena, &types, type_in_table(self, layout, at));
    }
    PartialTable *table = ARENA_NEW(arena, PartialTable);
    *table = (PartialTable){.arena = arena, .groups = group_table_new(arena, types)};
    table->accumulators = layout->kind == STREAM_STATES ? stream_new_accumulators(layout, arena, self->scratch) : NULL;
    growable_init(&table->counts, arena);
    return table;
}

static uint32_t group_count(const PartialStream *stream) {
    return stream->table ? group_table_count(stream->table->groups) : 0;
}

static size_t table_size(const PartialStream *stream) {
    const PartialTable *table = stream->table;
    size_t size = group_table_size(table->groups) + table->counts.size;
    return size +
           (table->accumulators ? stream_states_size(stream->layout, table->accumulators, group_count(stream)) : 0);
}

static bool table_take(PartialAggregate *self, PartialStream *stream, const Batch *batch, Error *err) {
    const StreamLayout *layout = stream->layout;
    PartialTable *table = stream->table;
    Batch keys = batch_new(self->scratch, key_count(self, layout), batch->rows);
    for (size_t at = 0; at < keys.column_count; at++) {
        keys.columns[at] = with_type(self->scratch, batch->columns[at], type_in_table(self, layout, at));
    }
    Groups groups;
    if (!group_table_find(table->groups, &keys, &groups, err)) {
        return false;
    }
    table->rows += batch->rows;
    double weight = (double)batch->rows / (double)MIN(table->rows, RECENT_ROWS);
    double novelty = (double)group_table_new_rows(table->groups).count / batch->rows;
    table->recent_novelty += weight * (novelty - table->recent_novelty);
    if (layout->kind != STREAM_COUNTED) {
        return !table->accumulators || stream_update(layout, table->accumulators, self->scratch, batch, groups, err);
    }
    if (!growable_zero_to(&table->counts, groups.count * sizeof(int64_t), err)) {
        return false;
    }
    for (size_t row = 0; row < groups.rows; row++) {
        ((int64_t *)table->counts.data)[groups.ids[row]]++;
    }
    return true;
}

static bool send_groups(PartialAggregate *self, PartialStream *stream, uint32_t first, uint32_t count, Error *err) {
    const StreamLayout *layout = stream->layout;
    PartialTable *table = stream->table;
    const Type *schema = layout->saved_schema ? layout->saved_schema : layout->input_schema;
    Batch keys = (layout->kind == STREAM_COUNTED ? group_table_first_keys
                                                 : group_table_keys)(table->groups, self->scratch, first, count);
    Batch saved = batch_new(self->scratch, schema->fields.count, count);
    Vector counts = {.type = type_of(TYPE_BIGINT), .count = count};
    for (size_t at = 0; at < saved.column_count; at++) {
        if (at < keys.column_count) {
            saved.columns[at] = with_type(self->scratch, keys.columns[at], type_child(schema, at));
        } else if (table->accumulators) {
            saved.columns[at] = accumulator_save(table->accumulators[at - keys.column_count], first, count, err);
        } else {
            counts.values = (int64_t *)table->counts.data + first;
            saved.columns[at] = &counts;
        }
        if (!saved.columns[at]) {
            return false;
        }
    }
    return sender_send(stream->sender, schema, &saved, self->partition, err);
}

static bool empty_table(PartialAggregate *self, PartialStream *stream, Error *err) {
    uint32_t groups = group_count(stream);
    if (groups == 0) {
        return true;
    }
    /* Saving and sending each copy the groups of a step. */
    size_t within = MAX((size_t)groups * SMALL_TABLE_BYTES / MAX(table_size(stream), 1), 1);
    uint32_t step = (uint32_t)MIN(within, BATCH_ROWS);
    for (uint32_t first = 0; first < groups; first += step) {
        arena_reset(self->scratch);
        if (!send_groups(self, stream, first, MIN(groups - first, step), err)) {
            return false;
        }
    }
    PartialTable *table = stream->table;
    group_table_clear(table->groups);
    if (table->accumulators) {
        stream_clear(stream->layout, table->accumulators);
    }
    table->counts.size = table->rows = 0;
    return true;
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
    size_t size = table_size(stream);
    if (size >= self->full_table_size && (groups > FEW_GROUPS || size >= SMALL_TABLE_BYTES)) {
        return true;
    }
    if (group_table_is_ascending(stream->table->groups) && groups >= ASCENDING_GROUPS && has_reduced(stream)) {
        return true;
    }
    if (groups >= stream->most_groups && stream->most_groups < MOST_GROUPS && is_saturating(stream)) {
        stream->most_groups *= 2;
    }
    /* Wide keys that are nearly all new show early that the table will not pay. */
    bool is_hopeless = stream->most_groups == USUAL_GROUPS && size >= TRIAL_TABLE_BYTES && groups < USUAL_GROUPS / 4 &&
                       stream->table->recent_novelty > 0.95;
    return groups >= stream->most_groups || is_hopeless;
}

/* Sends the groups on, and stops reducing for a while if that has not paid. */
static bool end_table(PartialAggregate *self, PartialStream *stream, Error *err) {
    if (has_reduced(stream)) {
        return empty_table(self, stream, err);
    }
    /* If keys come at random, this is how many there are. The next trial has room for them, unless none could. */
    double all_groups = group_count(stream) / MAX(1 - stream->table->recent_novelty, 1e-9);
    stream->most_groups =
        2 * all_groups < MOST_GROUPS ? MAX((uint32_t)(2 * all_groups), USUAL_GROUPS + 1) : USUAL_GROUPS + 1;
    stream->rows_to_pass = MIN(ROWS_UNREDUCED, 256 * (int64_t)stream->table->rows);
    bool ok = empty_table(self, stream, err);
    arena_free(stream->table->arena);
    stream->table = NULL;
    return ok;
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
    stream->table = stream->table ? stream->table : table_new(self, layout);
    return table_take(self, stream, &batch, err) && (!is_full(self, stream) || end_table(self, stream, err));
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
