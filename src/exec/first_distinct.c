/* Counts the different rows among the first of the input, where that costs little beside reading all of it. */
#include "exec/first_distinct.h"

#include "exec/lower_plan.h"
#include "rdd/block/block_store.h"
#include "rdd/block/stage_output.h"
#include "rdd/materialize.h"
#include "rdd/scheduler.h"

enum {
    LEAST_TRIED_ROWS = 4 * BATCH_ROWS,
    TRIED_ROWS_PER_RESULT = 16,
    LEAST_INPUT_RATIO = 32, /* of all rows to those that are tried */
};

static bool may_fail(const Expr *expr, UNUSED void *context) { return expr_node_may_fail(expr); }

static bool is_repeatable_and_safe(const Plan *plan) {
    return plan_node_is_deterministic(plan) && !plan_any_expression(plan, may_fail, NULL);
}

/* Its first rows come at once, and are the same each time. No error can hide in the later ones. */
static bool is_streamed(const Plan *plan) {
    while (plan->kind == PLAN_PROJECT && is_repeatable_and_safe(plan)) {
        plan = plan_child(plan, 0);
    }
    return plan->kind == PLAN_SCAN && is_repeatable_and_safe(plan);
}

const Plan *first_distinct_plan(const Lowering *lowering, const Plan *plan, uint32_t count, Error *err) {
    Arena *arena = lowering->arena;
    if (plan->kind != PLAN_AGGREGATE || plan->aggregate.calls.count || plan->aggregate.within_partitions ||
        lowering->execution->takes_no_shortcuts || lower_only_explains(lowering)) {
        return plan;
    }
    const Plan *input = plan_child(plan, 0);
    int64_t tried = MAX((int64_t)count * TRIED_ROWS_PER_RESULT, LEAST_TRIED_ROWS);
    if (input->estimated_rows < (double)(tried * LEAST_INPUT_RATIO) || plan->estimated_rows < count ||
        !is_repeatable_and_safe(plan) || !is_streamed(input)) {
        return plan;
    }
    Plan first_rows = *plan_limit(arena, input, tried, 0), distinct = *plan;
    first_rows.estimated_rows = (double)tried;
    distinct.children = PLAN_LIST(arena, plan_make(arena, first_rows));
    distinct.estimated_rows = MIN(plan->estimated_rows, (double)tried);
    const Plan *shortened = plan_make(arena, distinct);
    const Rdd *rows = lower_plan(lowering, shortened, err);
    Stage *stage = rows ? dependency_materialized(arena, rows).stage : NULL;
    if (!stage || !scheduler_run(&lowering->execution->run, stage, err)) {
        return NULL;
    }
    return blocks_rows(stage->output->blocks) >= count ? shortened : plan;
}
