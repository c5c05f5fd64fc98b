/* partials_aggregate.c: the states of an aggregate are rows of its keys and its calls' saved states.
 *
 * A call that takes only distinct values saves no states. Its arguments become more keys, and it is computed from those
 * at the end. Calls with the same arguments and filter are one *set*. With several sets, each input row is repeated for
 * each, with NULLs for the others, so that the states are the sum of the sets' values and not their product:
 *
 *     k, count(DISTINCT a), count(DISTINCT b), sum(x)       k   a     counts   b     counts   sum(x)
 *                                                           1   10    true     NULL  NULL     states
 *                                                           1   NULL  NULL     'p'   true     no rows */
#include "incremental/plan/partials_steps.h"

#include "optimize/aggregate/arguments.h"
#include "optimize/aggregate/states.h"
#include "optimize/reductions.h"

typedef struct DistinctSet {
    ExprList arguments; /* columns of Partials.input, and literals */
    const Expr *filter; /* such a column, or NULL */
    ExprList kept;      /* what stands for each argument in the states */
    const Expr *counts; /* the column of the states that says whether a row counts; NULL if all do */
} DistinctSet;

typedef struct AggregateSteps {
    PartialSteps steps;
    /* To reduce. The keys and calls define the columns of the states. */
    size_t copies;
    ExprList copied; /* the columns that differ between the copies of a row */
    ExprList cells;  /* their values, copy by copy */
    ExprList keys;   /* those of the operator, then of the sets, then the caller's */
    ExprList to_states;
    /* Over the columns of the states. */
    ExprList merges; /* one for each of `to_states` */
    ExprList final_keys, final_calls;
} AggregateSteps;

/* ---- The steps ---- */

/* `aggregate` gives keys and then states, where the states have the caller's keys last. */
static const Plan *in_order_of_states(Arena *arena, const Partials *partials, const Plan *aggregate) {
    const AggregateSteps *steps = partials->steps;
    ExprList given = steps->keys;
    list_append(arena, &given, steps->to_states);
    ExprList ordered = partials_rebind(arena, partials->states, given, aggregate->output);
    return memcmp(ordered.items, aggregate->output.items, ordered.count * sizeof(*ordered.items)) == 0
               ? aggregate
               : partials_estimated(arena, plan_project(arena, aggregate, ordered), aggregate->estimated_rows);
}

static Plan reduction_of(Arena *arena, const AggregateSteps *steps, const Plan *input) {
    if (steps->copies > 1) {
        input = partials_estimated(arena, plan_expand(arena, input, steps->copied, steps->copies, steps->cells),
                                   input->estimated_rows * (double)steps->copies);
    }
    Plan aggregate = *plan_aggregate(arena, input, steps->keys, steps->to_states);
    aggregate.estimated_rows = input->estimated_rows;
    return aggregate;
}

static const Plan *reduce_partitions(Arena *arena, const Partials *partials, const Plan *optimized, bool must_reduce) {
    Plan aggregate = reduction_of(arena, partials->steps, optimized);
    aggregate.aggregate.within_partitions = true;
    aggregate.aggregate.must_reduce = must_reduce;
    return in_order_of_states(arena, partials, reductions_optimize(arena, plan_make(arena, aggregate)));
}

static const Plan *reduce_by_keys(Arena *arena, const Partials *partials) {
    return in_order_of_states(arena, partials, plan_make(arena, reduction_of(arena, partials->steps, partials->input)));
}

static const Plan *combine(Arena *arena, const Partials *partials, const Plan *states) {
    const AggregateSteps *steps = partials->steps;
    ExprList keys = {0}, calls = {0};
    for (size_t at = 0; at < steps->keys.count; at++) {
        const Expr *column = states->output.items[expr_find_column(partials->states, steps->keys.items[at]->id)];
        list_push(arena, &keys, expr_alias(arena, column, column->name));
    }
    ExprList merges = partials_rebind(arena, steps->merges, partials->states, states->output);
    for (size_t at = 0; at < merges.count; at++) {
        list_push(arena, &calls, expr_alias(arena, expr_unaliased(merges.items[at]), merges.items[at]->name));
    }
    Plan aggregate = *plan_aggregate(arena, states, keys, calls);
    aggregate.aggregate.within_partitions = true;
    return in_order_of_states(arena, partials, plan_make(arena, aggregate));
}

static const Plan *finish(Arena *arena, const Partials *partials, const Plan *states) {
    const AggregateSteps *steps = partials->steps;
    Plan aggregate =
        *plan_aggregate(arena, states, partials_rebind(arena, steps->final_keys, partials->states, states->output),
                        partials_rebind(arena, steps->final_calls, partials->states, states->output));
    aggregate.output = partials->top->output;
    return plan_make(arena, aggregate);
}

/* ---- Splitting ---- */

typedef struct Splitter {
    Arena *arena;
    AggregateSteps *steps;
    ExprList items; /* of Partials.input */
    LIST_OF(DistinctSet) sets;
    ExprList copied_values;       /* of each of steps->copied, in the one copy where it is not NULL */
    LIST_OF(size_t) copy_numbers; /* that copy */
} Splitter;

static bool takes_distinct_values(Arena *arena, const Expr *call) {
    const Aggregate *aggregate = states_aggregate_of(arena, call);
    return aggregate->takes_distinct || (call->call.is_distinct && !aggregate->ignores_repeats);
}

/* Absent if the call can be split. A set, such as collect_set's, promises no order. */
static Str obstacle_in(Arena *arena, const Expr *alias) {
    const Expr *call = expr_unaliased(alias);
    const Aggregate *aggregate = states_aggregate_of(arena, call);
    SplitCall unused;
    bool keeps_states = takes_distinct_values(arena, call)
                            ? aggregate->takes_distinct || aggregate->order != ORDER_MATTERS
                            : states_split_call(arena, alias, &unused);
    if (!keeps_states) {
        return arena_format(arena, "the aggregate %s", expr_function(call)->name);
    }
    /* Guarding an argument repeats the filter and the arguments before it, and a subquery's plan cannot be repeated. */
    bool may_guard = expr_filter(call) || call->children.count > 1;
    return may_guard && expr_contains_kind(call, EXPR_SUBQUERY) ? STR("a subquery in an aggregate") : (Str){0};
}

/* The same call over columns of the projection, which computes nothing that may fail for a row that the call skips. */
static Expr over_projection(Splitter *splitter, const Expr *written) {
    Arena *arena = splitter->arena;
    const Expr *filter = expr_filter(written);
    Expr call = *arguments_guard_later(arena, written);
    call.children = expr_list(arena, call.children.items, call.children.count);
    for (size_t at = 0; at < call.children.count; at++) {
        const Expr *argument = expr_child(&call, at);
        if (argument->kind == EXPR_LITERAL) {
            continue;
        }
        /* Values that the filter drops would also add to the states of a set. */
        if (filter && (expr_may_fail(argument) || takes_distinct_values(arena, written))) {
            argument = expr_when(arena, filter, argument);
        }
        call.children.items[at] = partials_project(arena, &splitter->items, argument);
    }
    call.call.filter = filter ? partials_project(arena, &splitter->items, filter) : NULL;
    return call;
}

static bool same_operands(ExprList arguments, const Expr *filter, const Expr *call) {
    bool same = arguments.count == call->children.count && !filter == !expr_filter(call) &&
                (!filter || expr_equal(filter, expr_filter(call)));
    for (size_t at = 0; same && at < arguments.count; at++) {
        same = expr_equal(arguments.items[at], expr_child(call, at));
    }
    return same;
}

static DistinctSet *set_of(Splitter *splitter, const Expr *call) {
    for (size_t at = 0; at < splitter->sets.count; at++) {
        if (same_operands(splitter->sets.items[at].arguments, splitter->sets.items[at].filter, call)) {
            return &splitter->sets.items[at];
        }
    }
    list_push(splitter->arena, &splitter->sets,
              (DistinctSet){.arguments = call->children, .filter = expr_filter(call)});
    return &splitter->sets.items[splitter->sets.count - 1];
}

/* What is `value` in one copy of a row, and NULL in any others. */
static const Expr *in_copy(Splitter *splitter, size_t copy, const Expr *value) {
    if (splitter->steps->copies <= 1) {
        return value;
    }
    for (size_t at = 0; at < splitter->copied_values.count; at++) {
        if (splitter->copy_numbers.items[at] == copy && expr_equal(splitter->copied_values.items[at], value)) {
            return splitter->steps->copied.items[at];
        }
    }
    const Expr *column = expr_new_column(splitter->arena, STR("copied"), value->type, true);
    list_push(splitter->arena, &splitter->steps->copied, column);
    list_push(splitter->arena, &splitter->copied_values, value);
    list_push(splitter->arena, &splitter->copy_numbers, copy);
    return column;
}

static void fill_cells(Splitter *splitter) {
    for (size_t copy = 0; copy < splitter->steps->copies; copy++) {
        for (size_t at = 0; at < splitter->copied_values.count; at++) {
            const Expr *value = splitter->copied_values.items[at];
            list_push(splitter->arena, &splitter->steps->cells,
                      splitter->copy_numbers.items[at] == copy ? value : expr_null(splitter->arena, value->type));
        }
    }
}

/* Gives its column in the states. */
static const Expr *add_key(Splitter *splitter, const Expr *value, Str name) {
    const Expr *key = expr_alias(splitter->arena, value, name);
    list_push(splitter->arena, &splitter->steps->keys, key);
    return expr_column_of(splitter->arena, key);
}

/* The filter of a call that takes only one copy of each row. NULL for all rows. */
static const Expr *filter_in_copy(Splitter *splitter, size_t copy, const Expr *filter) {
    if (!filter && splitter->steps->copies <= 1) {
        return NULL;
    }
    return in_copy(splitter, copy, filter ? filter : expr_boolean(splitter->arena, true));
}

static void add_set_keys(Splitter *splitter, size_t copy) {
    DistinctSet *set = &splitter->sets.items[copy];
    for (size_t at = 0; at < set->arguments.count; at++) {
        const Expr *argument = set->arguments.items[at];
        if (argument->kind != EXPR_LITERAL) {
            argument = add_key(splitter, in_copy(splitter, copy, argument), STR("distinct"));
        }
        list_push(splitter->arena, &set->kept, argument);
    }
    const Expr *filter = filter_in_copy(splitter, copy, set->filter);
    set->counts = filter ? add_key(splitter, filter, STR("counts")) : NULL;
}

static const Expr *finish_distinct(Splitter *splitter, Expr call) {
    const DistinctSet *set = set_of(splitter, &call);
    call.children = set->kept;
    call.call.filter = set->counts;
    return expr_make(splitter->arena, call);
}

/* The column of earlier states that serve this call too, as those of sum(x) do for avg(x); else NULL. */
static const Expr *shared_states(Splitter *splitter, const Expr *call) {
    const Aggregate *aggregate = states_aggregate_of(splitter->arena, call);
    for (size_t at = 0; aggregate->shares_states && at < splitter->steps->to_states.count; at++) {
        const Expr *alias = splitter->steps->to_states.items[at], *earlier = expr_unaliased(alias);
        if (states_aggregate_of(splitter->arena, earlier) == aggregate &&
            same_operands(earlier->children, expr_filter(earlier), call)) {
            return expr_column_of(splitter->arena, alias);
        }
    }
    return NULL;
}

static const Expr *finish_from_states(Splitter *splitter, Expr call) {
    Arena *arena = splitter->arena;
    call.call.filter = filter_in_copy(splitter, 0, call.call.filter);
    SplitCall split;
    UNUSED bool is_split = states_split_call(arena, expr_alias(arena, expr_make(arena, call), STR("call")), &split);
    ASSERT(is_split);
    Expr from_states = *expr_unaliased(split.from_states);
    const Expr *shared = shared_states(splitter, &call);
    if (shared) {
        from_states.children = expr_list(arena, from_states.children.items, from_states.children.count);
        from_states.children.items[call.children.count] = shared;
    } else {
        list_push(arena, &splitter->steps->to_states, split.to_states);
        list_push(arena, &splitter->steps->merges, states_merging(arena, split.from_states));
    }
    return expr_make(arena, from_states);
}

static void split_calls(Splitter *splitter, ExprList aliases) {
    Arena *arena = splitter->arena;
    Expr *calls = ARENA_ARRAY(arena, Expr, aliases.count);
    for (size_t at = 0; at < aliases.count; at++) {
        calls[at] = over_projection(splitter, expr_unaliased(aliases.items[at]));
        if (takes_distinct_values(arena, &calls[at])) {
            set_of(splitter, &calls[at]);
        }
    }
    splitter->steps->copies = splitter->sets.count;
    for (size_t at = 0; at < splitter->sets.count; at++) {
        add_set_keys(splitter, at);
    }
    for (size_t at = 0; at < aliases.count; at++) {
        const Expr *call = takes_distinct_values(arena, &calls[at]) ? finish_distinct(splitter, calls[at])
                                                                    : finish_from_states(splitter, calls[at]);
        list_push(arena, &splitter->steps->final_calls, expr_alias_as(arena, call, aliases.items[at]));
    }
    fill_cells(splitter);
}

const Partials *partials_of_aggregate(Arena *arena, const Plan *top, const Plan *input, ExprList keys, Str *obstacle) {
    for (size_t at = 0; at < top->aggregate.calls.count; at++) {
        Str found = obstacle_in(arena, top->aggregate.calls.items[at]);
        if (found.data) {
            *obstacle = found;
            return NULL;
        }
    }
    AggregateSteps *steps = ARENA_NEW(arena, AggregateSteps);
    steps->steps = (PartialSteps){
        .reduce_partitions = reduce_partitions, .reduce_by_keys = reduce_by_keys, .combine = combine, .finish = finish};
    Splitter splitter = {.arena = arena, .steps = steps};
    for (size_t at = 0; at < top->aggregate.keys.count; at++) {
        const Expr *key = top->aggregate.keys.items[at];
        const Expr *kept = add_key(&splitter, partials_project(arena, &splitter.items, expr_unaliased(key)), key->name);
        list_push(arena, &steps->final_keys, expr_alias_as(arena, kept, key));
    }
    split_calls(&splitter, top->aggregate.calls);
    if (!steps->keys.count && !steps->to_states.count) {
        /* Rows need a column, and a constant key adds no groups. */
        add_key(&splitter, expr_boolean(arena, true), STR("any"));
    }
    Partials partials = {
        .top = top, .states = plan_aggregate(arena, input, steps->keys, steps->to_states)->output, .steps = steps};
    for (size_t at = 0; at < keys.count; at++) {
        const Expr *value = partials_project(arena, &splitter.items, keys.items[at]);
        list_push(arena, &partials.states, add_key(&splitter, value, keys.items[at]->name));
    }
    partials.input = plan_project(arena, input, splitter.items);
    return arena_copy(arena, &partials, sizeof(partials));
}
