/* merger.c: finds the group of each row of a block, and gives the rows to their stream's accumulators. */
#include "exec/aggregate/merger.h"

#include "exec/aggregate/sender.h"

/* Leaves the rows whose arguments are new to their group. */
static bool drop_repeats(Merger *self, GroupTable *seen, Batch *batch, Groups *groups, Error *err) {
    size_t key_count = self->layout->key_types.count;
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

/* But for the states that each group has in any case. */
static size_t size_of_stream(const MergedStream *stream) {
    return stream_states_size(stream->layout, stream->accumulators, 0) +
           (stream->seen ? group_table_size(stream->seen) : 0);
}

/* The states of one group cannot be divided, so those alone are never too large. */
static bool has_outgrown(Merger *self) {
    uint32_t groups = group_table_count(self->table);
    size_t size = self->size_of_others + size_of_stream(self->reading) + group_table_size(self->table) +
                  groups * self->layout->group_size;
    bool is_divisible = groups > 1 || self->reading->layout->kind != STREAM_STATES;
    self->excess_size = is_divisible && size > self->most_size ? size : 0;
    return self->excess_size;
}

static bool take_rows(Merger *self, Batch batch, Groups groups, Error *err) {
    MergedStream *stream = self->reading;
    const StreamLayout *layout = stream->layout;
    if (self->reading_saved && layout->kind == STREAM_STATES) {
        const Vector *const *saved = batch.columns + self->layout->key_types.count;
        for (size_t at = 0; at < layout->states.count; at++) {
            if (!accumulator_merge(stream->accumulators[at], saved[at], groups, err)) {
                return false;
            }
        }
        return true;
    }
    if (stream->seen && !drop_repeats(self, stream->seen, &batch, &groups, err)) {
        return false;
    }
    if (self->diversion) {
        return batch.rows == 0 || self->diversion->consume(self->diversion, &batch, err);
    }
    groups.times = self->reading_saved ? batch.columns[layout->columns.count]->values : NULL;
    return stream_update(layout, stream->accumulators, self->scratch, &batch, groups, err);
}

/* It also returns false, with no error, to stop the reading once the tables are too large. */
static bool merger_consume(Consumer *consumer, const Batch *sent, Error *err) {
    Merger *self = (Merger *)consumer;
    const StreamLayout *layout = self->reading->layout;
    arena_reset(self->scratch);
    Batch batch =
        sender_restore_types(self->scratch, self->reading_saved ? layout->saved_schema : layout->input_schema, sent);
    Batch keys = {.rows = batch.rows, .column_count = self->layout->key_types.count, .columns = batch.columns};
    Groups groups;
    self->rows_read += batch.rows;
    /* The new groups' states are counted before they are made. */
    return group_table_find(self->table, &keys, &groups, err) && !has_outgrown(self) &&
           take_rows(self, batch, groups, err);
}

bool merger_read(Merger *merger, size_t stream, BlockList blocks, Error *err) {
    merger->reading = &merger->streams[stream];
    size_t earlier_size = size_of_stream(merger->reading);
    merger->size_of_others -= MIN(earlier_size, merger->size_of_others);
    for (size_t at = 0; at < blocks.count && !merger->excess_size; at++) {
        merger->reading_saved = stream_block_is_saved(merger->reading->layout, block_schema(blocks.items[at]));
        if (!task_push_blocks(merger->task, (BlockList){.items = &blocks.items[at], .count = 1}, &merger->consumer,
                              err)) {
            return merger->excess_size;
        }
    }
    merger->size_of_others += size_of_stream(merger->reading);
    return true;
}

BlockList *merger_blocks_by_stream(const Merger *merger, Arena *arena, BlockList blocks) {
    BlockList *by_stream = ARENA_ARRAY(arena, BlockList, merger->layout->streams.count);
    for (size_t at = 0; at < blocks.count; at++) {
        size_t stream = aggregate_block_stream(merger->layout, block_schema(blocks.items[at]));
        list_push(arena, &by_stream[stream], blocks.items[at]);
    }
    return by_stream;
}

static MergedStream stream_new(Merger *self, const StreamLayout *layout, bool is_for_large_group) {
    MergedStream stream = {.layout = layout,
                           .accumulators = ARENA_ARRAY(self->arena, Accumulator *, layout->states.count)};
    for (size_t at = 0; at < layout->states.count; at++) {
        Call call = layout->states.items[at].call;
        call.arena = self->arena;
        call.scratch = self->scratch;
        stream.accumulators[at] = is_for_large_group ? accumulator_for_large_group(&call) : accumulator_new(&call);
    }
    if (layout->kind == STREAM_DISTINCT) {
        TypeList pair = {0};
        list_push(self->arena, &pair, type_of(TYPE_INT));
        for (size_t column = self->layout->key_types.count; column < layout->columns.count; column++) {
            list_push(self->arena, &pair, type_child(layout->input_schema, column));
        }
        stream.seen = group_table_new(self->arena, pair);
    }
    return stream;
}

Merger *merger_new(Task *task, Arena *parent, const AggregateLayout *layout, bool is_for_large_group) {
    Arena *arena = arena_child(parent);
    Merger *self = ARENA_NEW(arena, Merger);
    *self = (Merger){.consumer = {.consume = merger_consume},
                     .task = task,
                     .arena = arena,
                     .scratch = arena_child(arena),
                     .layout = layout,
                     .table = group_table_new(arena, layout->key_types),
                     .streams = ARENA_ARRAY(arena, MergedStream, layout->streams.count),
                     .most_size = SIZE_MAX};
    for (size_t at = 0; at < layout->streams.count; at++) {
        self->streams[at] = stream_new(self, &layout->streams.items[at], is_for_large_group);
    }
    return self;
}

void merger_clear(Merger *merger) {
    group_table_clear(merger->table);
    for (size_t at = 0; at < merger->layout->streams.count; at++) {
        MergedStream *stream = &merger->streams[at];
        if (stream->seen) {
            group_table_clear(stream->seen);
        }
        stream_clear(stream->layout, stream->accumulators);
    }
    merger->rows_read = merger->excess_size = merger->size_of_others = 0;
}
