/* grouping_sets.c: aggregates the rows once, by every key, and then adds up those groups' states for each grouping set.
 *
 *     aggregate(expand(rows))  =>  aggregate of states(expand(aggregate to states(rows))) */
#include "optimize/aggregate/rewrites.h"
#include "optimize/aggregate/states.h"
#include "optimize/cost/estimates.h"

enum { FEWEST_SETS = 3, FEWEST_ROWS = 2 * BATCH_ROWS };

/* Fills the aggregates of the two steps. False if one of them cannot be split. */
static bool split_aggregates(Optimizer *optimizer, const Plan *plan, ExprList *first, ExprList *second) {
    Arena *arena = optimizer->arena;
    ColumnMap added = column_map_of(arena, plan_child(plan, 0)->columns);
    for (size_t at = 0; at < plan->aggregate.calls.count; at++) {
        SplitCall split;
        if (!states_split_call(arena, plan->aggregate.calls.items[at], &split) ||
            expr_reads_any(split.to_states, &added)) {
            return false;
        }
        list_push(arena, first, split.to_states);
        list_push(arena, second, split.from_states);
    }
    return true;
}

/* The input's columns that the grouping sets, or the keys themselves, read. */
static ExprList finest_keys(Arena *arena, const Plan *plan, const Plan *expand) {
    ColumnMap read = column_map_of(arena, (ExprList){0});
    for (size_t at = 0; at < expand->expand.cells.count; at++) {
        column_map_add_read(&read, expand->expand.cells.items[at]);
    }
    for (size_t at = 0; at < plan->aggregate.keys.count; at++) {
        column_map_add_read(&read, plan->aggregate.keys.items[at]);
    }
    return expr_list_among(arena, plan_child(expand, 0)->output, &read);
}

static bool only_copies(ExprList expressions) {
    for (size_t at = 0; at < expressions.count; at++) {
        ExprKind kind = expr_unaliased(expressions.items[at])->kind;
        if (kind != EXPR_COLUMN && kind != EXPR_LITERAL) {
            return false;
        }
    }
    return true;
}

bool grouping_sets_only_copy(const Plan *aggregate) {
    return only_copies(plan_child(aggregate, 0)->expand.cells) && only_copies(aggregate->aggregate.keys);
}

/* Sets that share few keys may each have few groups, where all of their keys together tell most rows apart. */
static bool finest_groups_are_needless(Optimizer *optimizer, const Plan *plan, ExprList keys) {
    Arena *arena = optimizer->arena;
    const Plan *expand = plan_child(plan, 0), *input = plan_child(expand, 0);
    double groups = 0;
    for (size_t set = 0; set < (size_t)expand->expand.copies; set++) {
        ColumnMap read = {.arena = arena};
        for (size_t at = 0; at < plan->aggregate.keys.count; at++) {
            column_map_add_read(&read, plan->aggregate.keys.items[at]);
        }
        for (size_t at = 0; at < expand->columns.count; at++) {
            column_map_add_read(&read, expand->expand.cells.items[set * expand->columns.count + at]);
        }
        groups += estimate_groups(optimizer, input, expr_list_among(arena, keys, &read));
    }
    double finest = estimate_groups(optimizer, input, keys);
    return finest > input->estimated_rows / 2 && groups < finest / 2;
}

const Plan *roll_up_grouping_sets(Optimizer *optimizer, const Plan *plan) {
    Arena *arena = optimizer->arena;
    const Plan *expand = plan_child(plan, 0);
    ExprList first = {0}, second = {0};
    if (expand->kind != PLAN_EXPAND || expand->expand.copies < FEWEST_SETS ||
        plan_child(expand, 0)->estimated_rows < FEWEST_ROWS || !plan_node_is_deterministic(plan) ||
        !grouping_sets_only_copy(plan) || !split_aggregates(optimizer, plan, &first, &second)) {
        return plan;
    }
    ExprList keys = finest_keys(arena, plan, expand);
    if (keys.count == 0 || finest_groups_are_needless(optimizer, plan, keys)) {
        return plan;
    }
    Plan finest = *plan_aggregate(arena, plan_child(expand, 0), keys, first);
    finest.aggregate.within_partitions = plan->aggregate.within_partitions;
    finest.aggregate.must_reduce = plan->aggregate.must_reduce;
    expand = estimate_node(optimizer, plan_expand(arena, estimate_node(optimizer, &finest), expand->columns,
                                                  (size_t)expand->expand.copies, expand->expand.cells));
    Plan node = *plan;
    node.children = PLAN_LIST(arena, expand);
    node.aggregate.calls = second;
    node.aggregate.must_reduce = false;
    node.estimated_rows = MIN(plan->estimated_rows, expand->estimated_rows);
    return plan_make(arena, node);
}

const Plan *rewrite_roll_up_grouping_sets(Optimizer *optimizer, const Plan *plan) {
    plan = rewrite_children(optimizer, plan, rewrite_roll_up_grouping_sets);
    return plan->kind == PLAN_AGGREGATE ? roll_up_grouping_sets(optimizer, plan) : plan;
}
