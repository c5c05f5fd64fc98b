/* layout.h: how a PLAN_AGGREGATE's work is split between its partial and its final step.
 *
 * The rows travel in streams, each partitioned by the hash of the group keys, so that a group's all meet in one bucket:
 *
 * - states: the keys and saved states, one row for each group of a partial table. For aggregates that can save theirs.
 * - distinct: the keys and arguments, with repeats dropped early. For DISTINCT aggregates of the same arguments and
 *   filter.
 * - counted: the same, with the number of repeats. For aggregates that take such counts, as median and mode do.
 * - rows: the keys and arguments. For aggregates that need every row, such as collect_list.
 *
 * A stream whose table reduces nothing sends its input as it is. The schema of a block says which stream it belongs to,
 * and whether it holds the stream's input or its reduced form. */
#pragma once

#include "function/aggregate/accumulator.h"
#include "plan/plan.h"

#define NO_COLUMN SIZE_MAX

typedef LIST_OF(size_t) ColumnList;

/* One set of states, which one or more of the plan's aggregates are finished from. */
typedef struct StateLayout {
    Call call; /* with no arenas */
    const Aggregate *aggregate;
    ColumnList arguments; /* among the stream's columns; NO_COLUMN for a literal */
    size_t filter;        /* the same, or NO_COLUMN */
    bool takes_states;    /* its last argument holds saved states, and the others go unused */
} StateLayout;

typedef enum StreamKind { STREAM_STATES, STREAM_DISTINCT, STREAM_COUNTED, STREAM_ROWS } StreamKind;

typedef struct StreamLayout {
    StreamKind kind;
    size_t filter;      /* among the inputs, or NO_COLUMN; a stream of states leaves filters to each state */
    ColumnList columns; /* among the inputs; the keys come first */
    LIST_OF(StateLayout) states;
    AggregateOrder order; /* the strictest of its aggregates */
    bool prefers_runs;    /* one of them does */
    const Type *input_schema;
    const Type *saved_schema; /* of a stream of states, or a counted one */
    size_t group_size;        /* the bytes that each group's states take at least */
} StreamLayout;

static inline bool stream_groups_by_arguments(const StreamLayout *stream) {
    return stream->kind == STREAM_DISTINCT || stream->kind == STREAM_COUNTED;
}

typedef struct ResultLayout {
    Call call;
    Origin origin;
    size_t stream;
    size_t state;
    bool gives_states;
} ResultLayout;

typedef struct AggregateLayout {
    ExprList inputs; /* what is evaluated for each batch: the keys, then arguments and filters */
    TypeList key_types;
    size_t integer_key; /* the key whose low bits the bucket stands for, or NO_COLUMN */
    LIST_OF(StreamLayout) streams;
    LIST_OF(ResultLayout) results;
    size_t group_size; /* of all streams */
} AggregateLayout;

AggregateLayout aggregate_layout(Arena *arena, const Plan *plan);

/* The stream that a block of this schema belongs to. */
size_t aggregate_block_stream(const AggregateLayout *layout, const Type *schema);
/* Whether such a block has the stream's reduced form. */
bool stream_block_is_saved(const StreamLayout *stream, const Type *schema);

/* The stream's columns among a batch of the layout's inputs. */
Batch stream_columns(const StreamLayout *stream, Arena *scratch, const Batch *inputs);
/* An accumulator for each of the stream's states. */
Accumulator **stream_new_accumulators(const StreamLayout *stream, Arena *arena, Arena *scratch);
/* Gives a batch of the stream's columns to each of them. */
MUST_USE bool stream_update(const StreamLayout *stream, Accumulator *const *accumulators, Arena *scratch,
                            const Batch *batch, Groups groups, Error *err);
/* The arguments of one state among such a batch. */
const Vector **stream_arguments(const StateLayout *state, Arena *scratch, const Batch *batch);
/* The bytes that the accumulators take for that many groups. */
size_t stream_states_size(const StreamLayout *stream, Accumulator *const *accumulators, uint32_t groups);
/* How many rows can each begin a group, and their states still take no more than `bytes`. At least 1. */
uint32_t stream_rows_within(const StreamLayout *stream, size_t bytes);
void stream_clear(const StreamLayout *stream, Accumulator *const *accumulators);
/* The types of the stream's columns. */
TypeList stream_types(const StreamLayout *stream, Arena *arena);

/* The call of an aggregate expression, without its arenas. */
Call aggregate_call_of(Arena *arena, const Expr *expr);
