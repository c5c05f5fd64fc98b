/* states.c: the two phases of a call. */
#include "optimize/aggregate/states.h"

#include "function/aggregate/accumulator.h"

static TypeList argument_types(Arena *arena, const Expr *call) {
    TypeList types = {0};
    for (size_t at = 0; at < call->children.count; at++) {
        list_push(arena, &types, expr_child(call, at)->type);
    }
    return types;
}

const Aggregate *states_aggregate_of(Arena *arena, const Expr *call) {
    return aggregate_of(expr_function(call), argument_types(arena, call).items);
}

bool states_row_may_fail(Arena *arena, const Expr *call) {
    for (size_t at = 0; at < call->children.count; at++) {
        if (expr_may_fail(expr_child(call, at))) {
            return true;
        }
    }
    return states_aggregate_of(arena, call)->rejects_values;
}

static const Type *state_type(Arena *arena, const Expr *call) {
    const Aggregate *aggregate = states_aggregate_of(arena, call);
    if (phase_takes_states(call->call.phase) || aggregate->order == ORDER_MATTERS || aggregate->takes_distinct ||
        (call->call.is_distinct && !aggregate->ignores_repeats)) {
        return NULL;
    }
    TypeList types = argument_types(arena, call);
    return accumulator_saved_type(arena,
                                  &(Call){.function = expr_function(call), .count = types.count, .types = types.items});
}

static const Expr *from_states(Arena *arena, const Expr *alias, const Expr *states) {
    Expr call = *expr_unaliased(alias);
    ExprList arguments = call.children;
    call.children = (ExprList){0};
    for (size_t at = 0; at < arguments.count; at++) {
        const Expr *argument = arguments.items[at];
        list_push(arena, &call.children, argument->kind == EXPR_LITERAL ? argument : expr_null(arena, argument->type));
    }
    list_push(arena, &call.children, states);
    call.call.filter = NULL;
    call.call.phase = call.call.phase == PHASE_TO_STATES ? PHASE_MERGE_STATES : PHASE_FROM_STATES;
    return expr_alias_as(arena, expr_make(arena, call), alias);
}

bool states_split_call(Arena *arena, const Expr *alias, SplitCall *split) {
    Expr call = *expr_unaliased(alias);
    call.type = state_type(arena, &call);
    if (!call.type) {
        return false;
    }
    call.call.phase = PHASE_TO_STATES;
    split->to_states = expr_alias(arena, expr_make(arena, call), STR("states"));
    split->from_states = from_states(arena, alias, expr_column_of(arena, split->to_states));
    return true;
}

const Expr *states_merging(Arena *arena, const Expr *from_states) {
    Expr call = *expr_unaliased(from_states);
    const Expr *states = expr_child(&call, call.children.count - 1);
    call.call.phase = PHASE_MERGE_STATES;
    call.type = states->type;
    call.nullable = states->nullable;
    return expr_alias(arena, expr_make(arena, call), states->name);
}

const Expr *states_finishing(Arena *arena, const Expr *giving_states, const Expr *from_states) {
    Expr call = *expr_unaliased(from_states);
    const Expr *giving = expr_unaliased(giving_states);
    call.children = giving->children;
    call.call.filter = giving->call.filter;
    call.call.phase = phase_takes_states(giving->call.phase) ? PHASE_FROM_STATES : PHASE_WHOLE;
    return expr_alias(arena, expr_make(arena, call), from_states->name);
}
