/* pair_states.c: an aggregate's layout and accumulators, fed with pairs. */
#include "exec/join/probe/pair_states.h"

bool pair_states_open(Arena *arena, const Plan *join, ExprList calls, Arena *scratch, PairStates *states, Error *err) {
    *states = (PairStates){.calls = calls, .scratch = scratch};
    if (!calls.count) {
        return true;
    }
    states->layout = aggregate_layout(arena, &(Plan){.kind = PLAN_AGGREGATE, .aggregate.calls = calls});
    ASSERT(states->layout.streams.count == 1 && states->layout.streams.items[0].kind == STREAM_STATES);
    const StreamLayout *stream = states->layout.streams.items;
    ExprList inputs = {0};
    for (size_t at = 0; at < stream->columns.count; at++) {
        list_push(arena, &inputs, states->layout.inputs.items[stream->columns.items[at]]);
    }
    states->count = stream->states.count;
    states->accumulators = stream_new_accumulators(stream, arena, scratch);
    return pair_evaluator_open(arena, join, inputs, &states->inputs, err);
}

PairStates pair_states_twin(const PairStates *states, Arena *arena) {
    PairStates twin = *states;
    twin.accumulators = twin.count ? stream_new_accumulators(twin.layout.streams.items, arena, twin.scratch) : NULL;
    return twin;
}

void pair_states_clear(const PairStates *states) {
    for (size_t at = 0; at < states->count; at++) {
        accumulator_clear(states->accumulators[at]);
    }
}

bool pair_states_update(const PairStates *states, const PairSide sides[2], Groups groups, Error *err) {
    Batch inputs;
    return !states->count || !groups.rows ||
           (pair_evaluator_run(&states->inputs, states->scratch, sides, groups.rows, &inputs, err) &&
            stream_update(states->layout.streams.items, states->accumulators, states->scratch, &inputs, groups, err));
}

bool pair_states_save(const PairStates *states, uint32_t first, uint32_t count, Arena *arena, Batch *saved,
                      Error *err) {
    *saved = batch_new(arena, states->count, count);
    for (size_t at = 0; at < states->count; at++) {
        const Vector *column = accumulator_save(states->accumulators[at], first, count, err);
        if (!column) {
            return false;
        }
        Vector *copy = vector_copy(arena, column);
        copy->type = type_child(states->layout.streams.items[0].saved_schema, at); /* the column's may be in scratch */
        saved->columns[at] = copy;
    }
    return true;
}

void pair_states_place(const PairStates *states, const Batch *saved, ExprList output, Batch *batch) {
    for (size_t at = 0; at < output.count; at++) {
        size_t call = expr_find_column(states->calls, output.items[at]->id);
        if (call != SIZE_MAX) {
            batch->columns[at] = saved->columns[states->layout.results.items[call].state];
        }
    }
}

bool pair_states_merge(const PairStates *states, const Batch *saved, const uint32_t *rows, Groups groups, Error *err) {
    for (size_t at = 0; groups.rows && at < states->count; at++) {
        const Vector *chosen =
            vector_select(states->scratch, saved->columns[at], (Selection){.rows = rows, .count = groups.rows});
        if (!accumulator_merge(states->accumulators[at], chosen, groups, err)) {
            return false;
        }
    }
    return true;
}
