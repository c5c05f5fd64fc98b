/* layout.c: sorts a plan's aggregates into streams, and shares what they have in common. */
#include "exec/aggregate/layout.h"

#include "base/hash.h"
#include "plan/expr_index.h"
#include "vector/compare.h"

typedef struct StreamIndexes {
    HashIndex columns;
    HashIndex states;
} StreamIndexes;

typedef struct LayoutBuilder {
    Arena *arena;
    Arena *scratch; /* for the indexes */
    AggregateLayout layout;
    ExprIndex input_index;
    LIST_OF(StreamIndexes) indexes; /* of each stream */
} LayoutBuilder;

static size_t add_input(LayoutBuilder *builder, const Expr *expr) {
    ExprList *inputs = &builder->layout.inputs;
    size_t known = expr_is_deterministic(expr) ? expr_index_find(&builder->input_index, *inputs, expr) : SIZE_MAX;
    if (known != SIZE_MAX) {
        return known;
    }
    list_push(builder->arena, inputs, expr);
    return inputs->count - 1;
}

/* For an argument or a filter. The integer key's own column cannot serve as one, since it travels without some bits. */
static size_t add_column(const LayoutBuilder *builder, StreamLayout *stream, HashIndex *index, size_t input) {
    if (input == NO_COLUMN) {
        return NO_COLUMN;
    }
    while (index->count < stream->columns.count) {
        hash_index_add(index, hash_integer(stream->columns.items[index->count]));
    }
    PositionList candidates = hash_index_find(index, hash_integer(input));
    for (size_t at = 0; at < candidates.count; at++) {
        size_t column = candidates.items[at];
        if (stream->columns.items[column] == input && column != builder->layout.integer_key) {
            return column;
        }
    }
    list_push(builder->arena, &stream->columns, input);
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
            (!stream_groups_by_arguments(stream) || same_columns(stream->columns, wanted.columns))) {
            return at;
        }
    }
    list_push(builder->arena, &layout->streams, wanted);
    list_push(builder->arena, &builder->indexes,
              (StreamIndexes){.columns = {.arena = builder->scratch}, .states = {.arena = builder->scratch}});
    return layout->streams.count - 1;
}

static StreamLayout keys_only(LayoutBuilder *builder, StreamKind kind, size_t filter) {
    StreamLayout stream = {.kind = kind, .filter = filter};
    for (size_t key = 0; key < builder->layout.key_types.count; key++) {
        list_push(builder->arena, &stream.columns, key);
    }
    return stream;
}

static bool same_arguments(const StateLayout *a, const StateLayout *b) {
    bool same = a->filter == b->filter && same_columns(a->arguments, b->arguments);
    for (size_t at = 0; same && at < a->call.count; at++) {
        const Vector *literal = a->call.constants[at], *other = b->call.constants[at];
        same = a->arguments.items[at] != NO_COLUMN ||
               (type_equal(literal->type, other->type) && vector_rows_equal(literal, 0, other, 0));
    }
    return same;
}

static size_t find_state(Arena *arena, StreamLayout *stream, HashIndex *index, StateLayout wanted) {
    const Aggregate *aggregate = wanted.aggregate;
    uint64_t hash = hash_integer(wanted.filter);
    for (size_t at = 0; at < wanted.arguments.count; at++) {
        hash = hash_combine(hash, wanted.arguments.items[at]);
    }
    PositionList candidates = hash_index_find(index, hash);
    for (size_t at = 0; at < candidates.count; at++) {
        const StateLayout *state = &stream->states.items[candidates.items[at]];
        bool is_alike =
            state->aggregate == aggregate && (aggregate->shares_states || state->call.function == wanted.call.function);
        if (is_alike && same_arguments(state, &wanted)) {
            return candidates.items[at];
        }
    }
    hash_index_add(index, hash);
    stream->group_size += accumulator_group_size(&wanted.call);
    stream->prefers_runs |= aggregate->prefers_runs && wanted.filter == NO_COLUMN && !wanted.takes_states;
    stream->order = MAX(stream->order, aggregate->order);
    list_push(arena, &stream->states, wanted);
    return stream->states.count - 1;
}

static StreamKind kind_of(const Expr *expr, const Aggregate *aggregate) {
    if (aggregate->takes_distinct || (expr->call.is_distinct && !aggregate->ignores_repeats)) {
        return STREAM_DISTINCT;
    }
    if (aggregate->takes_counts) {
        return STREAM_COUNTED;
    }
    return aggregate_saves_states(aggregate) ? STREAM_STATES : STREAM_ROWS;
}

static void add_aggregate(LayoutBuilder *builder, const Expr *expr) {
    Arena *arena = builder->arena;
    StateLayout state = {.call = aggregate_call_of(arena, expr),
                         .filter = NO_COLUMN,
                         .takes_states = phase_takes_states(expr->call.phase)};
    state.aggregate = aggregate_of(expr_function(expr), state.call.types);
    StreamKind kind = kind_of(expr, state.aggregate);
    size_t filter = expr_filter(expr) ? add_input(builder, expr_filter(expr)) : NO_COLUMN;
    StreamLayout wanted = keys_only(builder, kind, kind == STREAM_STATES ? NO_COLUMN : filter);
    ColumnList inputs = {0};
    HashIndex wanted_columns = {.arena = builder->scratch};
    for (size_t at = 0; at < expr->children.count; at++) {
        /* A literal does not travel, unless the rows would then have no column. */
        bool travels = at >= state.call.count || !state.call.constants[at] || !wanted.columns.count;
        const Expr *argument = guarded(arena, expr->children.items[at], expr_filter(expr));
        list_push(arena, &inputs, travels ? add_input(builder, argument) : NO_COLUMN);
        add_column(builder, &wanted, &wanted_columns, inputs.items[at]);
    }
    ResultLayout result = {.call = state.call,
                           .origin = expr->origin,
                           .stream = find_stream(builder, wanted),
                           .gives_states = phase_gives_states(expr->call.phase)};
    StreamLayout *stream = &builder->layout.streams.items[result.stream];
    StreamIndexes *indexes = &builder->indexes.items[result.stream];
    for (size_t at = 0; at < inputs.count; at++) {
        list_push(arena, &state.arguments, add_column(builder, stream, &indexes->columns, inputs.items[at]));
    }
    if (kind == STREAM_STATES && expr_filter(expr)) {
        state.filter = add_column(builder, stream, &indexes->columns, filter);
    }
    result.state = find_state(arena, stream, &indexes->states, state);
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
    } else if (stream->kind == STREAM_COUNTED) {
        list_push(arena, &types, type_of(TYPE_BIGINT));
        stream->saved_schema = named_schema(arena, types, arena_format(arena, "counts %zu", number));
    }
}

/* Many keys are never dense together, and restoring the bits would mean hashing them all once more. */
static size_t choose_integer_key(TypeList types) {
    enum { MOST_KEYS = 4 };
    for (Storage storage = STORAGE_INT64; types.count <= MOST_KEYS && storage >= STORAGE_INT32; storage--) {
        for (size_t at = 0; at < types.count; at++) {
            if (types.items[at]->storage == storage) {
                return at;
            }
        }
    }
    return NO_COLUMN;
}

AggregateLayout aggregate_layout(Arena *arena, const Plan *plan) {
    Arena *scratch = arena_child(arena);
    LayoutBuilder builder = {.arena = arena, .scratch = scratch, .input_index = {.arena = scratch}};
    AggregateLayout *layout = &builder.layout;
    for (size_t at = 0; at < plan->aggregate.keys.count; at++) {
        list_push(arena, &layout->inputs, expr_unaliased(plan->aggregate.keys.items[at]));
        list_push(arena, &layout->key_types, plan->aggregate.keys.items[at]->type);
    }
    layout->integer_key = choose_integer_key(layout->key_types);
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
        layout->group_size += layout->streams.items[at].group_size;
    }
    arena_free(scratch);
    return builder.layout;
}

static bool same_name(const Type *a, const Type *b) {
    return a && a->fields.count && str_equal(a->fields.items[0].name, b->fields.items[0].name);
}

bool stream_block_is_saved(const StreamLayout *stream, const Type *schema) {
    return same_name(stream->saved_schema, schema);
}

size_t aggregate_block_stream(const AggregateLayout *layout, const Type *schema) {
    const StreamLayout *stream = layout->streams.items;
    while (!same_name(stream->input_schema, schema) && !same_name(stream->saved_schema, schema)) {
        stream++;
    }
    return (size_t)(stream - layout->streams.items);
}
