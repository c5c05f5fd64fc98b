/* layout.c: sorts a plan's aggregates into streams, and shares what they have in common. */
#include "exec/aggregate/layout.h"

typedef struct LayoutBuilder {
    Arena *arena;
    AggregateLayout layout;
} LayoutBuilder;

static size_t add_input(LayoutBuilder *builder, const Expr *expr) {
    ExprList *inputs = &builder->layout.inputs;
    for (size_t at = 0; at < inputs->count; at++) {
        if (expr_equal(inputs->items[at], expr) && expr_is_deterministic(expr)) {
            return at;
        }
    }
    list_push(builder->arena, inputs, expr);
    return inputs->count - 1;
}

static size_t add_column(Arena *arena, StreamLayout *stream, size_t input) {
    for (size_t at = 0; at < stream->columns.count; at++) {
        if (stream->columns.items[at] == input) {
            return at;
        }
    }
    list_push(arena, &stream->columns, input);
    return stream->columns.count - 1;
}

static bool same_columns(ColumnList a, ColumnList b) {
    return a.count == b.count && (!a.count || !memcmp(a.items, b.items, a.count * sizeof(size_t)));
}

/* An argument must raise nothing in a row that the filter drops. */
static const Expr *guarded(Arena *arena, const Expr *argument, const Expr *filter) {
    if (!filter || !expr_may_fail(argument)) {
        return argument;
    }
    bool is_guarded = argument->kind == EXPR_CASE && argument->children.count == 3 &&
                      expr_equal(expr_child(argument, 0), filter) && expr_is_null(expr_child(argument, 2));
    return is_guarded ? argument : expr_when(arena, filter, argument);
}

Call aggregate_call_of(Arena *arena, const Expr *expr) {
    size_t count = expr->children.count - phase_takes_states(expr->call.phase);
    const Type **types = ARENA_ARRAY(arena, const Type *, count);
    const Vector **constants = ARENA_ARRAY(arena, const Vector *, count);
    for (size_t at = 0; at < count; at++) {
        const Expr *argument = expr->children.items[at];
        types[at] = argument->type;
        constants[at] = argument->kind == EXPR_LITERAL ? expr_value(argument) : NULL;
    }
    return (Call){.function = expr_function(expr),
                  .semantics = expr->call.semantics,
                  .result = expr->type,
                  .count = count,
                  .types = types,
                  .constants = constants};
}

/* The stream that can serve `wanted`, which is added if there is none. */
static size_t find_stream(LayoutBuilder *builder, StreamLayout wanted) {
    AggregateLayout *layout = &builder->layout;
    for (size_t at = 0; at < layout->streams.count; at++) {
        const StreamLayout *stream = &layout->streams.items[at];
        if (stream->kind == wanted.kind && stream->filter == wanted.filter &&
            (wanted.kind != STREAM_DISTINCT || same_columns(stream->columns, wanted.columns))) {
            return at;
        }
    }
    list_push(builder->arena, &layout->streams, wanted);
    return layout->streams.count - 1;
}

static StreamLayout keys_only(LayoutBuilder *builder, StreamKind kind, size_t filter) {
    StreamLayout stream = {.kind = kind, .filter = filter};
    for (size_t key = 0; key < builder->layout.key_types.count; key++) {
        list_push(builder->arena, &stream.columns, key);
    }
    return stream;
}

static size_t find_state(Arena *arena, StreamLayout *stream, StateLayout wanted) {
    const Aggregate *aggregate = aggregate_of(wanted.call.function, wanted.call.types);
    for (size_t at = 0; at < stream->states.count && aggregate->shares_states; at++) {
        const StateLayout *state = &stream->states.items[at];
        if (aggregate_of(state->call.function, state->call.types) == aggregate && state->filter == wanted.filter &&
            same_columns(state->arguments, wanted.arguments)) {
            return at;
        }
    }
    stream->order = MAX(stream->order, aggregate->order);
    list_push(arena, &stream->states, wanted);
    return stream->states.count - 1;
}

static StreamKind kind_of(const Expr *expr, const Aggregate *aggregate) {
    if (aggregate->takes_distinct || (expr->call.is_distinct && !aggregate->ignores_repeats)) {
        return STREAM_DISTINCT;
    }
    return aggregate_saves_states(aggregate) ? STREAM_STATES : STREAM_ROWS;
}

static void add_aggregate(LayoutBuilder *builder, const Expr *expr) {
    Arena *arena = builder->arena;
    StateLayout state = {.call = aggregate_call_of(arena, expr),
                         .filter = NO_COLUMN,
                         .takes_states = phase_takes_states(expr->call.phase)};
    StreamKind kind = kind_of(expr, aggregate_of(expr_function(expr), state.call.types));
    size_t filter = expr_filter(expr) ? add_input(builder, expr_filter(expr)) : NO_COLUMN;
    StreamLayout wanted = keys_only(builder, kind, kind == STREAM_STATES ? NO_COLUMN : filter);
    ColumnList inputs = {0};
    for (size_t at = 0; at < expr->children.count; at++) {
        list_push(arena, &inputs, add_input(builder, guarded(arena, expr->children.items[at], expr_filter(expr))));
        add_column(arena, &wanted, inputs.items[at]);
    }
    ResultLayout result = {.call = state.call,
                           .origin = expr->origin,
                           .stream = find_stream(builder, wanted),
                           .gives_states = phase_gives_states(expr->call.phase)};
    StreamLayout *stream = &builder->layout.streams.items[result.stream];
    for (size_t at = 0; at < inputs.count; at++) {
        list_push(arena, &state.arguments, add_column(arena, stream, inputs.items[at]));
    }
    if (kind == STREAM_STATES && expr_filter(expr)) {
        state.filter = add_column(arena, stream, filter);
    }
    result.state = find_state(arena, stream, state);
    list_push(arena, &builder->layout.results, result);
}

/* Every field bears `name`, which is how a block's schema names its stream. */
static const Type *named_schema(Arena *arena, TypeList types, Str name) {
    FieldList fields = {0};
    for (size_t at = 0; at < types.count; at++) {
        list_push(arena, &fields, (Field){.name = name, .type = types.items[at], .nullable = true});
    }
    return type_struct(arena, fields);
}

static void make_schemas(LayoutBuilder *builder, StreamLayout *stream, size_t number) {
    Arena *arena = builder->arena;
    TypeList types = {0};
    for (size_t at = 0; at < stream->columns.count; at++) {
        list_push(arena, &types, builder->layout.inputs.items[stream->columns.items[at]]->type);
    }
    stream->input_schema = named_schema(arena, types, arena_format(arena, "input %zu", number));
    if (stream->kind == STREAM_STATES) {
        types = builder->layout.key_types;
        for (size_t at = 0; at < stream->states.count; at++) {
            list_push(arena, &types, accumulator_saved_type(arena, &stream->states.items[at].call));
        }
        stream->saved_schema = named_schema(arena, types, STR("states"));
    }
}

AggregateLayout aggregate_layout(Arena *arena, const Plan *plan) {
    LayoutBuilder builder = {.arena = arena};
    AggregateLayout *layout = &builder.layout;
    for (size_t at = 0; at < plan->aggregate.keys.count; at++) {
        list_push(arena, &layout->inputs, expr_unaliased(plan->aggregate.keys.items[at]));
        list_push(arena, &layout->key_types, plan->aggregate.keys.items[at]->type);
    }
    for (size_t at = 0; at < plan->aggregate.calls.count; at++) {
        add_aggregate(&builder, expr_unaliased(plan->aggregate.calls.items[at]));
    }
    /* Some stream must bring every group, even one whose rows pass no filter. */
    bool brings_every_group = plan->aggregate.keys.count == 0;
    for (size_t at = 0; at < layout->streams.count; at++) {
        brings_every_group |= layout->streams.items[at].filter == NO_COLUMN;
    }
    if (!brings_every_group) {
        find_stream(&builder, keys_only(&builder, STREAM_STATES, NO_COLUMN));
    }
    for (size_t at = 0; at < layout->streams.count; at++) {
        make_schemas(&builder, &layout->streams.items[at], at);
    }
    return builder.layout;
}

static bool same_name(const Type *a, const Type *b) {
    return a && a->fields.count && str_equal(a->fields.items[0].name, b->fields.items[0].name);
}

size_t aggregate_block_stream(const AggregateLayout *layout, const Type *schema, bool *is_saved) {
    const StreamLayout *stream = layout->streams.items;
    while (!same_name(stream->input_schema, schema) && !same_name(stream->saved_schema, schema)) {
        stream++;
    }
    *is_saved = same_name(stream->saved_schema, schema);
    return (size_t)(stream - layout->streams.items);
}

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

bool stream_update(const StreamLayout *stream, Accumulator *const *accumulators, Arena *scratch, const Batch *batch,
                   Groups groups, Error *err) {
    for (size_t at = 0; at < stream->states.count; at++) {
        const StateLayout *state = &stream->states.items[at];
        const Vector **args = ARENA_ARRAY(scratch, const Vector *, state->arguments.count);
        for (size_t argument = 0; argument < state->arguments.count; argument++) {
            args[argument] = batch->columns[state->arguments.items[argument]];
        }
        const Vector *filter = state->filter == NO_COLUMN ? NULL : batch->columns[state->filter];
        if (state->takes_states ? !accumulator_merge(accumulators[at], args[state->call.count], groups, err)
                                : !accumulator_update(accumulators[at], args, filter, groups, err)) {
            return false;
        }
    }
    return true;
}

TypeList stream_types(const StreamLayout *stream, Arena *arena) {
    TypeList types = {0};
    for (size_t at = 0; at < stream->columns.count; at++) {
        list_push(arena, &types, type_child(stream->input_schema, at));
    }
    return types;
}
