/* cascades.c: makes each large level of a ROLLUP from the level before it, and not from the finest.
 *
 * It takes what grouping_sets.c has made. While a level has many groups and its keys are those of one set, the level
 * gives that set's results as well as its states. Only the sets that are left go through the Expand:
 *
 *     level (a, b, c) --> level (a, b) --> aggregate(expand: (a), ())
 *            |                 |                     |
 *            +-----------------+------- union -------+                                                              */
#include "optimize/aggregate/rewrites.h"

#include "optimize/aggregate/states.h"
#include "optimize/cost/estimates.h"

enum { MANY_GROUPS = 1 << 15, MOST_LEVELS = 8 };

typedef struct Cascade {
    Optimizer *optimizer;
    const Plan *top, *expand, *finest;
    LIST_OF(size_t) sets; /* the copies of the Expand that are left */
    ExprList keys;        /* those of the finest level that the last level has, as its columns */
    /* From the finest level's columns to those of `source`, which reads the last level. */
    ColumnMap current;
    const Plan *source;
    PlanList branches;
} Cascade;

static const Expr *cell_at(const Cascade *cascade, size_t set, size_t column) {
    return cascade->expand->expand.cells.items[set * cascade->expand->columns.count + column];
}

/* The keys that the sets which are left read, from position `first` up to `end`. */
static ExprList keys_of_sets(const Cascade *cascade, size_t first, size_t end) {
    Arena *arena = cascade->optimizer->arena;
    ColumnMap read = {.arena = arena};
    for (size_t at = 0; at < cascade->top->aggregate.keys.count; at++) {
        column_map_add_read(&read, cascade->top->aggregate.keys.items[at]);
    }
    for (size_t at = first; at < end; at++) {
        for (size_t column = 0; column < cascade->expand->columns.count; column++) {
            column_map_add_read(&read, cell_at(cascade, cascade->sets.items[at], column));
        }
    }
    return expr_list_among(arena, cascade->keys, &read);
}

/* Whether some column, as the grouping id does, has a literal for the set that it has for no other. */
static bool has_own_groups(const Cascade *cascade, size_t set) {
    for (size_t column = 0; column < cascade->expand->columns.count; column++) {
        size_t others = 0;
        for (size_t other = 0; other < (size_t)cascade->expand->expand.copies; other++) {
            const Expr *cell = cell_at(cascade, other, column), *own = cell_at(cascade, set, column);
            others += own->kind == EXPR_LITERAL && cell->kind == EXPR_LITERAL && !expr_equal(cell, own);
        }
        if (others + 1 == (size_t)cascade->expand->expand.copies) {
            return true;
        }
    }
    return false;
}

static double groups_of(const Cascade *cascade, ExprList keys) {
    Arena *arena = cascade->optimizer->arena;
    ColumnMap wanted = column_map_of(arena, keys);
    ExprList values = expr_list_among(arena, cascade->finest->aggregate.keys, &wanted);
    for (size_t at = 0; at < values.count; at++) {
        values.items[at] = expr_unaliased(values.items[at]);
    }
    return estimate_groups(cascade->optimizer, plan_child(cascade->finest, 0), values);
}

/* The position of a set that has all of `keys` and is worth a level, or SIZE_MAX. */
static size_t choose_set(const Cascade *cascade, ExprList keys) {
    if (cascade->sets.count < 2 || cascade->branches.count == MOST_LEVELS || groups_of(cascade, keys) < MANY_GROUPS) {
        return SIZE_MAX;
    }
    for (size_t at = 0; at < cascade->sets.count; at++) {
        if (keys_of_sets(cascade, at, at + 1).count == keys.count) {
            return has_own_groups(cascade, cascade->sets.items[at]) ? at : SIZE_MAX;
        }
    }
    return SIZE_MAX;
}

static const Expr *renewed(Arena *arena, const Expr *column) {
    return expr_new_column(arena, column->name, column->type, true);
}

static const Plan *reader_of(Arena *arena, const Plan *level, uint64_t id) {
    ExprList columns = {0};
    for (size_t at = 0; at < level->output.count; at++) {
        list_push(arena, &columns, renewed(arena, level->output.items[at]));
    }
    return plan_make(arena, (Plan){.kind = PLAN_SHARED,
                                   .children = PLAN_LIST(arena, level),
                                   .output = columns,
                                   .columns = columns,
                                   .shared.id = id,
                                   .estimated_rows = level->estimated_rows});
}

static ExprList under_new_ids(const Cascade *cascade, ExprList named, const ColumnMap *columns) {
    Arena *arena = cascade->optimizer->arena;
    ExprList aliases = {0};
    for (size_t at = 0; at < named.count; at++) {
        const Expr *value = expr_substitute(cascade->optimizer, expr_unaliased(named.items[at]), columns);
        list_push(arena, &aliases, expr_alias(arena, value, named.items[at]->name));
    }
    return aliases;
}

static const Expr *states_read_by(const Expr *call) {
    call = expr_unaliased(call);
    return expr_child(call, call->children.count - 1);
}

/* A level gives its keys, then states for each of the top's calls, and then their results. */
static const Plan *make_level(const Cascade *cascade) {
    Arena *arena = cascade->optimizer->arena;
    const Plan *finest = cascade->finest;
    ExprList calls = cascade->top->aggregate.calls, states = {0}, results = {0};
    ColumnMap finest_calls = column_map_of(arena, finest->aggregate.calls);
    for (size_t at = 0; at < calls.count; at++) {
        const Expr *giving = cascade->source ? states_merging(arena, calls.items[at])
                                             : column_map_get(&finest_calls, states_read_by(calls.items[at])->id);
        list_push(arena, &states, giving);
        list_push(arena, &results, states_finishing(arena, giving, calls.items[at]));
    }
    list_append(arena, &states, results);
    ExprList keys = under_new_ids(cascade, cascade->source ? cascade->keys : finest->aggregate.keys, &cascade->current);
    Plan level = *plan_aggregate(arena, cascade->source ? cascade->source : plan_child(finest, 0), keys,
                                 under_new_ids(cascade, states, &cascade->current));
    level.estimated_rows = groups_of(cascade, cascade->keys);
    return plan_make(arena, level);
}

static ColumnMap columns_of_reader(const Cascade *cascade, const Plan *reader) {
    ColumnMap columns = {.arena = cascade->optimizer->arena};
    const Expr *const *given = reader->output.items;
    for (size_t at = 0; at < cascade->keys.count; at++) {
        column_map_put(&columns, cascade->keys.items[at]->id, *given++);
    }
    for (size_t at = 0; at < cascade->top->aggregate.calls.count; at++) {
        column_map_put(&columns, states_read_by(cascade->top->aggregate.calls.items[at])->id, *given++);
    }
    return columns;
}

static void add_level(Cascade *cascade, size_t position) {
    Optimizer *optimizer = cascade->optimizer;
    Arena *arena = optimizer->arena;
    const Plan *level = make_level(cascade);
    uint64_t id = column_id_new();
    const Plan *reader = reader_of(arena, level, id);
    ColumnMap columns = columns_of_reader(cascade, reader);
    for (size_t at = 0; at < cascade->expand->columns.count; at++) {
        const Expr *cell = expr_substitute(optimizer, cell_at(cascade, cascade->sets.items[position], at), &columns);
        column_map_put(&columns, cascade->expand->columns.items[at]->id, cell);
    }
    ExprList items = under_new_ids(cascade, cascade->top->aggregate.keys, &columns);
    for (size_t at = reader->output.count - cascade->top->aggregate.calls.count; at < reader->output.count; at++) {
        list_push(arena, &items, reader->output.items[at]);
    }
    list_push(arena, &cascade->branches, estimate_node(optimizer, plan_project(arena, reader, items)));
    cascade->source = reader_of(arena, level, id);
    cascade->current = columns_of_reader(cascade, cascade->source);
    cascade->sets.items[position] = cascade->sets.items[--cascade->sets.count];
}

static const Plan *aggregate_of_the_rest(Cascade *cascade) {
    Optimizer *optimizer = cascade->optimizer;
    Arena *arena = optimizer->arena;
    ExprList cells = {0}, columns = {0};
    for (size_t set = 0; set < cascade->sets.count; set++) {
        for (size_t at = 0; at < cascade->expand->columns.count; at++) {
            const Expr *cell = cell_at(cascade, cascade->sets.items[set], at);
            list_push(arena, &cells, expr_substitute(optimizer, cell, &cascade->current));
        }
    }
    for (size_t at = 0; at < cascade->expand->columns.count; at++) {
        list_push(arena, &columns, renewed(arena, cascade->expand->columns.items[at]));
        column_map_put(&cascade->current, cascade->expand->columns.items[at]->id, columns.items[at]);
    }
    const Plan *expand =
        estimate_node(optimizer, plan_expand(arena, cascade->source, columns, cascade->sets.count, cells));
    Plan rest = *plan_aggregate(arena, expand, under_new_ids(cascade, cascade->top->aggregate.keys, &cascade->current),
                                under_new_ids(cascade, cascade->top->aggregate.calls, &cascade->current));
    rest.estimated_rows = cascade->source->estimated_rows;
    return plan_make(arena, rest);
}

/* Whether each column of the Expand is a key, and each call only finishes states of the aggregate below. */
static bool is_rolled_up(Arena *arena, const Plan *top) {
    const Plan *expand = top->kind == PLAN_AGGREGATE ? plan_child(top, 0) : NULL;
    const Plan *finest = expand && expand->kind == PLAN_EXPAND ? plan_child(expand, 0) : NULL;
    if (!finest || finest->kind != PLAN_AGGREGATE || !grouping_sets_only_copy(top)) {
        return false;
    }
    ColumnMap states = column_map_of(arena, finest->aggregate.calls), keys = {.arena = arena};
    for (size_t at = 0; at < top->aggregate.keys.count; at++) {
        column_map_add_read(&keys, top->aggregate.keys.items[at]);
    }
    bool is_so = expr_list_among(arena, expand->columns, &keys).count == expand->columns.count &&
                 !expr_list_among(arena, finest->aggregate.calls, &keys).count;
    for (size_t at = 0; is_so && at < expand->expand.cells.count; at++) {
        is_so = !expr_reads_any(expand->expand.cells.items[at], &states);
    }
    /* Each call is made twice, and a subquery's plan cannot be. */
    for (size_t at = 0; is_so && at < finest->aggregate.calls.count; at++) {
        is_so = !expr_contains_kind(finest->aggregate.calls.items[at], EXPR_SUBQUERY);
    }
    for (size_t at = 0; is_so && at < top->aggregate.calls.count; at++) {
        const Expr *call = expr_unaliased(top->aggregate.calls.items[at]);
        is_so = call->call.phase == PHASE_FROM_STATES && !expr_filter(call) &&
                states_read_by(call)->kind == EXPR_COLUMN && column_map_get(&states, states_read_by(call)->id);
    }
    return is_so;
}

const Plan *rewrite_cascade_grouping_sets(Optimizer *optimizer, const Plan *plan) {
    Arena *arena = optimizer->arena;
    plan = rewrite_children(optimizer, plan, rewrite_cascade_grouping_sets);
    if (!is_rolled_up(arena, plan)) {
        return plan;
    }
    Cascade cascade = {.optimizer = optimizer, .top = plan, .expand = plan_child(plan, 0), .current = {.arena = arena}};
    cascade.finest = plan_child(cascade.expand, 0);
    cascade.keys = (ExprList){.items = cascade.finest->output.items, .count = cascade.finest->aggregate.keys.count};
    for (size_t set = 0; set < (size_t)cascade.expand->expand.copies; set++) {
        list_push(arena, &cascade.sets, set);
    }
    for (size_t position; (position = choose_set(&cascade, cascade.keys)) != SIZE_MAX;) {
        add_level(&cascade, position);
        cascade.keys = keys_of_sets(&cascade, 0, cascade.sets.count);
    }
    if (!cascade.source) {
        return plan;
    }
    list_push(arena, &cascade.branches, aggregate_of_the_rest(&cascade));
    const Plan *all = estimate_node(optimizer, plan_union(arena, cascade.branches));
    return estimate_node(optimizer, build_with_renamed_output(optimizer, all, plan->output));
}
