/* empty_inputs.c: removes the work that an input with no rows makes pointless. */
#include "optimize/rewrites.h"

static bool is_empty(const Plan *plan) { return plan->kind == PLAN_VALUES && plan->values.row_count == 0; }

static bool join_is_empty(const Plan *join) {
    JoinType type = join->join.type;
    bool left = is_empty(plan_child(join, 0)), right = is_empty(plan_child(join, 1));
    bool keeps_left = join_pads_right(type) || type == JOIN_LEFT_ANTI || type == JOIN_MARK;
    return (left && right) || (left && !join_pads_left(type)) || (right && !keeps_left);
}

static const Plan *without_empty_branches(Optimizer *optimizer, const Plan *plan) {
    PlanList branches = {0};
    for (size_t at = 0; at < plan->children.count; at++) {
        const Plan *branch = plan_child(plan, at);
        if (branch->kind == PLAN_UNION) {
            list_append(optimizer->arena, &branches, branch->children);
        } else if (!is_empty(branch)) {
            list_push(optimizer->arena, &branches, branch);
        }
    }
    switch (branches.count) {
    case 0: return plan_empty(optimizer->arena, plan->output);
    case 1: return build_with_renamed_output(optimizer, branches.items[0], plan->output);
    default: return build_with_children(optimizer, plan, branches);
    }
}

static bool gives_nothing(const Plan *plan) {
    switch (plan->kind) {
    case PLAN_RANKED_JOIN:
    case PLAN_JOIN: return join_is_empty(plan);
    case PLAN_LIMIT: return plan->limit.count == 0 || is_empty(plan_child(plan, 0));
    case PLAN_AGGREGATE: return plan->aggregate.keys.count && is_empty(plan_child(plan, 0));
    case PLAN_PROJECT:
    case PLAN_FILTER:
    case PLAN_SORT:
    case PLAN_WINDOW:
    case PLAN_GENERATE:
    case PLAN_EXPAND: return is_empty(plan_child(plan, 0));
    default: return false;
    }
}

const Plan *rewrite_empty_inputs(Optimizer *optimizer, const Plan *plan) {
    plan = rewrite_children(optimizer, plan, rewrite_empty_inputs);
    if (plan->kind == PLAN_UNION) {
        return without_empty_branches(optimizer, plan);
    }
    return gives_nothing(plan) ? plan_empty(optimizer->arena, plan->output) : plan;
}
