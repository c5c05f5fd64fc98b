/* stream.c: feeding the accumulators of one stream. */
#include "exec/aggregate/layout.h"

Batch stream_columns(const StreamLayout *stream, Arena *scratch, const Batch *inputs) {
    Batch batch = batch_new(scratch, stream->columns.count, inputs->rows);
    for (size_t at = 0; at < batch.column_count; at++) {
        batch.columns[at] = inputs->columns[stream->columns.items[at]];
    }
    return batch;
}

Accumulator **stream_new_accumulators(const StreamLayout *stream, Arena *arena, Arena *scratch) {
    Accumulator **accumulators = ARENA_ARRAY(arena, Accumulator *, stream->states.count);
    for (size_t at = 0; at < stream->states.count; at++) {
        Call call = stream->states.items[at].call;
        call.arena = arena;
        call.scratch = scratch;
        accumulators[at] = accumulator_new(&call);
    }
    return accumulators;
}

const Vector **stream_arguments(const StateLayout *state, Arena *scratch, const Batch *batch) {
    const Vector **args = ARENA_ARRAY(scratch, const Vector *, state->arguments.count);
    for (size_t at = 0; at < state->arguments.count; at++) {
        size_t column = state->arguments.items[at];
        args[at] = column == NO_COLUMN ? vector_repeat(scratch, state->call.constants[at], 0, batch->rows)
                                       : batch->columns[column];
    }
    return args;
}

static bool update_state(const StateLayout *state, Accumulator *accumulator, Arena *scratch, const Batch *batch,
                         Groups groups, const GroupRuns *runs, Error *err) {
    const Vector **args = stream_arguments(state, scratch, batch);
    const Vector *filter = state->filter == NO_COLUMN ? NULL : batch->columns[state->filter];
    if (state->takes_states) {
        return accumulator_merge_where(accumulator, args[state->call.count], filter, groups, err);
    }
    return runs && !filter ? accumulator_update_runs(accumulator, args, groups, runs, err)
                           : accumulator_update(accumulator, args, filter, groups, err);
}

bool stream_update(const StreamLayout *stream, Accumulator *const *accumulators, Arena *scratch, const Batch *batch,
                   Groups groups, Error *err) {
    GroupRuns runs;
    bool has_runs = stream->prefers_runs && group_runs_find(groups, &runs);
    for (size_t at = 0; at < stream->states.count; at++) {
        if (!update_state(&stream->states.items[at], accumulators[at], scratch, batch, groups, has_runs ? &runs : NULL,
                          err)) {
            return false;
        }
    }
    return true;
}

size_t stream_states_size(const StreamLayout *stream, Accumulator *const *accumulators, uint32_t groups) {
    size_t size = groups * stream->group_size;
    for (size_t at = 0; at < stream->states.count; at++) {
        size += accumulator_held_size(accumulators[at]);
    }
    return size;
}

uint32_t stream_rows_within(const StreamLayout *stream, size_t bytes) {
    size_t rows = bytes / MAX(stream->group_size, 1);
    return (uint32_t)MAX(MIN(rows, BATCH_ROWS), 1);
}

void stream_clear(const StreamLayout *stream, Accumulator *const *accumulators) {
    for (size_t at = 0; at < stream->states.count; at++) {
        accumulator_clear(accumulators[at]);
    }
}

TypeList stream_types(const StreamLayout *stream, Arena *arena) {
    TypeList types = {0};
    for (size_t at = 0; at < stream->columns.count; at++) {
        list_push(arena, &types, type_child(stream->input_schema, at));
    }
    return types;
}
