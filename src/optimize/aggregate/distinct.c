/* distinct.c: lets all threads share the DISTINCT aggregates of a few groups.
 *
 * The aggregate operator sends each group to one task. So each distinct argument is first made a key of an aggregate of
 * its own, which spreads by that argument too, and the few results are then joined. */
#include "optimize/join/sides.h"

enum { FEW_GROUPS = 64, MANY_ROWS = 100000, MAX_PARTS = 16 };

static bool can_spread(const Expr *call) {
    return call->call.is_distinct && !expr_filter(call) && call->children.count == 1 && expr_is_deterministic(call) &&
           (expr_calls(call, "count") || expr_calls(call, "sum") || expr_calls(call, "avg"));
}

/* The aggregates of one distinct argument, or if that is NULL, all the others. */
typedef struct AggregatePart {
    const Expr *argument;
    ExprList calls;
} AggregatePart;

typedef LIST_OF(AggregatePart) Parts;

static Parts parts_of(Arena *arena, ExprList named) {
    Parts parts = {0};
    for (size_t at = 0; at < named.count; at++) {
        const Expr *call = expr_unaliased(named.items[at]), *argument = can_spread(call) ? expr_child(call, 0) : NULL;
        size_t found = 0;
        for (; found < parts.count; found++) {
            const Expr *known = parts.items[found].argument;
            if (known == argument || (known && argument && expr_equal(known, argument))) {
                break;
            }
        }
        if (found == parts.count) {
            list_push(arena, &parts, (AggregatePart){.argument = argument});
        }
        list_push(arena, &parts.items[found].calls, named.items[at]);
    }
    return parts;
}

static ExprList under_new_ids(Arena *arena, ExprList named) {
    ExprList aliases = {0};
    for (size_t at = 0; at < named.count; at++) {
        list_push(arena, &aliases, expr_alias(arena, expr_unaliased(named.items[at]), named.items[at]->name));
    }
    return aliases;
}

static const Plan *aggregate_part(Optimizer *optimizer, const Plan *input, ExprList keys, AggregatePart part) {
    Arena *arena = optimizer->arena;
    keys = under_new_ids(arena, keys);
    if (!part.argument) {
        return estimate_node(optimizer, plan_aggregate(arena, input, keys, part.calls));
    }
    size_t key_count = keys.count;
    list_push(arena, &keys, expr_alias(arena, part.argument, STR("value")));
    const Plan *values = estimate_node(optimizer, plan_aggregate(arena, input, keys, (ExprList){0}));
    ExprList calls = {0};
    for (size_t at = 0; at < part.calls.count; at++) {
        Expr call = *expr_unaliased(part.calls.items[at]);
        call.call.is_distinct = false;
        call.children = EXPR_LIST(arena, values->output.items[key_count]);
        list_push(arena, &calls, expr_alias_as(arena, expr_make(arena, call), part.calls.items[at]));
    }
    return estimate_node(
        optimizer, plan_aggregate(arena, values, (ExprList){.items = values->output.items, .count = key_count}, calls));
}

/* Each part reads other columns, so a plain scan is cheaper to repeat than to materialize. */
static bool is_cheap_to_repeat(const Plan *plan) {
    for (; plan->kind == PLAN_PROJECT; plan = plan_child(plan, 0)) {
        for (size_t at = 0; at < plan->project.items.count; at++) {
            if (expr_unaliased(plan->project.items.items[at])->kind != EXPR_COLUMN) {
                return false;
            }
        }
    }
    return plan->kind == PLAN_RANGE || (plan_is_leaf_with_filters(plan) && !plan->leaf.filters.count);
}

static const Plan *join_parts(Optimizer *optimizer, const Plan *aggregate, Parts parts) {
    Arena *arena = optimizer->arena;
    const Plan *input = plan_child(aggregate, 0);
    input = parts.count == 1 || is_cheap_to_repeat(input) ? input : build_shared(arena, input);
    const Plan *first = aggregate_part(optimizer, input, aggregate->aggregate.keys, parts.items[0]), *all = first;
    for (size_t part = 1; part < parts.count; part++) {
        const Plan *next = aggregate_part(optimizer, input, aggregate->aggregate.keys, parts.items[part]);
        ExprList same = {0};
        for (size_t key = 0; key < aggregate->aggregate.keys.count; key++) {
            list_push(arena, &same, CALL(optimizer, "<=>", first->output.items[key], next->output.items[key]));
        }
        all = join_finish(optimizer, plan_join(arena, JOIN_INNER, all, next, expr_and(arena, same)),
                          aggregate->estimated_rows);
    }
    ExprList output = expr_list(arena, aggregate->output.items, aggregate->output.count);
    for (size_t key = 0; key < aggregate->aggregate.keys.count; key++) {
        output.items[key] = expr_alias_as(arena, first->output.items[key], output.items[key]);
    }
    return plan_project(arena, all, output);
}

const Plan *rewrite_distinct_aggregates(Optimizer *optimizer, const Plan *plan) {
    plan = rewrite_children(optimizer, plan, rewrite_distinct_aggregates);
    if (plan->kind != PLAN_AGGREGATE || plan->estimated_rows > FEW_GROUPS ||
        plan_child(plan, 0)->estimated_rows < MANY_ROWS || !expr_list_is_deterministic(plan->aggregate.keys)) {
        return plan;
    }
    Parts parts = parts_of(optimizer->arena, plan->aggregate.calls);
    bool has_distinct = parts.count > 1 || (parts.count == 1 && parts.items[0].argument);
    return has_distinct && parts.count <= MAX_PARTS ? join_parts(optimizer, plan, parts) : plan;
}
