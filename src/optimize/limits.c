/* limits.c: moves a limit under projections, so that they are computed only for the rows that it keeps. */
#include "optimize/rewrites.h"

const Plan *push_limits(Optimizer *optimizer, const Plan *plan) {
    const Plan *child = plan->kind == PLAN_LIMIT ? plan_child(plan, 0) : NULL;
    if (child && child->kind == PLAN_PROJECT && node_is_deterministic(child)) {
        return with_child(optimizer, child, push_limits(optimizer, with_child(optimizer, plan, plan_child(child, 0))));
    }
    return map_children(optimizer, plan, push_limits);
}
