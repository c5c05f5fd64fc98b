/* product_operands.c: where an operator takes a product's pairs, computes what reads only one side once for each row.
 *
 *     Project dot(a.v, b.v) / norm(a.v)            Project dot(a.v, b.v) / n
 *       Join                                 =>      Join
 *         a                                            Project a.v, norm(a.v) AS n
 *
 * A join does the same for its own condition when it runs. */
#include "optimize/rewrites.h"
#include "plan/search/operands.h"
#include "plan/search/search.h"

/* With fewer pairs for each row of a side, another column to carry costs as much as it saves. */
#define LEAST_PAIRS_FOR_A_ROW 8

static const Expr *hoist(const Expr *expr, void *operands, UNUSED Error *err) { return operands_hoist(operands, expr); }

static bool is_product(const Plan *plan) {
    return plan->kind == PLAN_JOIN && plan->join.type == JOIN_INNER && !plan->join.keys.count && !plan->join.ranking &&
           !join_is_small(plan);
}

/* A row that has no pair must raise nothing, so what may fail stays where it is. */
static Operands operands_worth_hoisting(Arena *arena, const Plan *join, double pairs) {
    Operands operands = operands_new(arena, join);
    operands.leaves_failures = true;
    for (size_t side = 0; side < 2; side++) {
        operands.leaves_side[side] = pairs < LEAST_PAIRS_FOR_A_ROW * plan_child(join, side)->estimated_rows;
    }
    return operands;
}

static const Plan *with_operands(Optimizer *optimizer, Plan join, const Operands *operands) {
    Arena *arena = optimizer->arena;
    PlanList children = {0};
    for (size_t side = 0; side < 2; side++) {
        list_push(arena, &children,
                  build_with_more_columns(optimizer, plan_child(&join, side), operands->computed[side]));
        for (size_t at = 0; !join.join.calls.count && at < operands->computed[side].count; at++) {
            list_push(arena, &join.output, expr_column_of(arena, operands->computed[side].items[at]));
        }
    }
    join.children = children;
    return plan_make(arena, join);
}

/* Only the calls that read both sides take pairs one by one. */
static const Plan *in_group_join(Optimizer *optimizer, const Plan *join) {
    Arena *arena = optimizer->arena;
    double all_pairs = plan_child(join, 0)->estimated_rows * plan_child(join, 1)->estimated_rows;
    Operands operands = operands_worth_hoisting(arena, join, join->join.condition ? 0 : all_pairs);
    Plan node = *join;
    node.join.calls = (ExprList){0};
    for (size_t at = 0; at < join->join.calls.count; at++) {
        const Expr *call = join->join.calls.items[at];
        bool reads_both = expr_reads_any(call, &operands.sides[0]) && expr_reads_any(call, &operands.sides[1]);
        list_push(arena, &node.join.calls, reads_both ? operands_hoist(&operands, call) : call);
    }
    return with_operands(optimizer, node, &operands);
}

const Plan *rewrite_hoist_product_operands(Optimizer *optimizer, const Plan *plan) {
    Arena *arena = optimizer->arena;
    plan = rewrite_children(optimizer, plan, rewrite_hoist_product_operands);
    if (is_product(plan) && plan->join.calls.count) {
        return in_group_join(optimizer, plan);
    }
    const Plan *join = plan->kind == PLAN_PROJECT || plan->kind == PLAN_AGGREGATE ? plan_child(plan, 0) : NULL;
    if (!join || !is_product(join) || join->join.calls.count || !plan_node_is_deterministic(plan)) {
        return plan;
    }
    Operands operands = operands_worth_hoisting(arena, join, join->estimated_rows);
    Plan node = *plan_map_expressions(arena, plan, hoist, &operands, NULL);
    node.children = PLAN_LIST(arena, with_operands(optimizer, *join, &operands));
    return plan_make(arena, node);
}
