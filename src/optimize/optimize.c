/* optimize.c: the rewrites, in the order in which they run. */
#include "optimize/aggregate/rewrites.h"
#include "optimize/cost/estimates.h"
#include "optimize/shared_parts.h"
#include "plan/invariants.h"

typedef struct RewriteStep {
    Rewrite *rewrite;
    bool required; /* no plan can run without it */
} RewriteStep;

/* These need no estimates, and tell each leaf which of its columns and rows are wanted. */
static const RewriteStep early_steps[] = {
    {.rewrite = rewrite_normalize, .required = true},
    {.rewrite = rewrite_merge_wide_projections},
    {.rewrite = rewrite_simplify},
    {.rewrite = rewrite_push_subquery_filters},
    {.rewrite = rewrite_flatten_subqueries, .required = true},
    {.rewrite = rewrite_delay_python_calls},
    {.rewrite = rewrite_extract_python_calls, .required = true},
    {.rewrite = rewrite_push_filters},
    {.rewrite = rewrite_remove_failing_sorts},
    {.rewrite = rewrite_aggregate_arguments},
    {.rewrite = rewrite_empty_inputs},
    {.rewrite = rewrite_check_implicit_products, .required = true},
    {.rewrite = rewrite_push_semi_joins},
    {.rewrite = rewrite_push_limits},
    {.rewrite = rewrite_limit_windows},
    {.rewrite = rewrite_prune_columns},
    {.rewrite = rewrite_remove_failing_sorts}, /* again, since an unused window may have stood over one */
};

static const RewriteStep late_steps[] = {
    {.rewrite = rewrite_list_scans, .required = true},
    {.rewrite = rewrite_order_joins, .required = true},
    {.rewrite = rewrite_unmatched_rows},
    {.rewrite = rewrite_defer_failing_columns},
    {.rewrite = rewrite_remove_needless_distincts},
    {.rewrite = rewrite_share_scans},
    {.rewrite = rewrite_distinct_aggregates},
    {.rewrite = rewrite_roll_up_grouping_sets},
    {.rewrite = rewrite_group_by_filtered_columns},
    {.rewrite = rewrite_rank_in_joins},
    {.rewrite = rewrite_group_joins},
    {.rewrite = rewrite_aggregate_early},
    {.rewrite = rewrite_cascade_grouping_sets},
    {.rewrite = rewrite_hoist_product_operands},
    {.rewrite = rewrite_window_partitions},
    {.rewrite = rewrite_prune_columns},
    {.rewrite = rewrite_merge_json_lookups},
    {.rewrite = rewrite_prune_fields},
};

typedef struct Application {
    Optimizer *optimizer;
    Rewrite *rewrite;
} Application;

static const Plan *apply_everywhere(const Plan *plan, void *context, Error *err);

static const Plan *apply_to_subqueries(const Plan *plan, void *context, Error *err) {
    Arena *arena = ((Application *)context)->optimizer->arena;
    plan = plan_map_children(arena, plan, apply_to_subqueries, context, err);
    return plan_map_subqueries(arena, plan, apply_everywhere, context, err);
}

/* Inner subqueries come first. */
static const Plan *apply_everywhere(const Plan *plan, void *context, Error *err) {
    const Application *application = context;
    return application->rewrite(application->optimizer, apply_to_subqueries(plan, context, err));
}

/* Gives NULL if the optimizer has failed. */
static const Plan *apply_step(Optimizer *optimizer, RewriteStep step, const Plan *plan) {
    const Optimization *request = optimizer->request;
    Error *err = optimizer->err;
    if (step.required || !request->only_required) {
        plan = apply_everywhere(plan, &(Application){.optimizer = optimizer, .rewrite = step.rewrite}, err);
    }
    if (optimizer->failed || !arena_check(optimizer->arena, err) || !cancel_check(request->cancel, err)) {
        return NULL;
    }
    ASSERT(plan_is_well_formed(optimizer->arena, plan));
    return plan;
}

static const Plan *apply_early_steps(Optimizer *optimizer, const Plan *plan, size_t first) {
    for (size_t at = first; plan && at < COUNT_OF(early_steps); at++) {
        optimizer->next_step = at + 1;
        plan = apply_step(optimizer, early_steps[at], plan);
    }
    if (plan) {
        shared_parts_note_readers(optimizer, plan);
    }
    return plan;
}

static const Plan *apply_late_steps(Optimizer *optimizer, const Plan *plan) {
    for (size_t at = 0; plan && at < COUNT_OF(late_steps); at++) {
        plan = apply_step(optimizer, late_steps[at], plan);
    }
    ASSERT(!optimizer->new_parts.count);
    if (plan && !optimizer->request->only_required) {
        plan = rewrite_share_subplans(optimizer, rewrite_merge_subqueries(optimizer, plan));
    }
    return plan ? shared_parts_attach(optimizer, plan) : NULL;
}

/* A part needs its readers' filters and columns, and they then need its estimates. */
static bool optimize_parts(Optimizer *optimizer) {
    SharedParts from_the_top = {0};
    while (optimizer->new_parts.count) {
        SharedPart *part = optimizer->new_parts.items[--optimizer->new_parts.count];
        if (!part->readers.count) {
            continue;
        }
        part->plan = apply_early_steps(optimizer, shared_part_narrow(optimizer, part), part->first_step);
        if (!part->plan) {
            return false;
        }
        list_push(optimizer->arena, &from_the_top, part);
    }
    for (size_t at = from_the_top.count; at-- > 0;) {
        SharedPart *part = from_the_top.items[at];
        part->plan = apply_late_steps(optimizer, part->plan);
        if (!part->plan) {
            return false;
        }
    }
    return true;
}

const Plan *optimize_plan(const Optimization *optimization, const Plan *plan, Error *err) {
    Optimizer optimizer = {.arena = optimization->arena,
                           .request = optimization,
                           .estimates = estimates_new(optimization->arena),
                           .parts = {.arena = optimization->arena},
                           .err = err};
    ASSERT(plan_is_well_formed(optimizer.arena, plan));
    plan = apply_early_steps(&optimizer, shared_parts_cut(&optimizer, plan), 0);
    plan = plan && optimize_parts(&optimizer) ? apply_late_steps(&optimizer, plan) : NULL;
    ASSERT(!plan || plan_is_well_formed(optimizer.arena, plan));
    return plan;
}
