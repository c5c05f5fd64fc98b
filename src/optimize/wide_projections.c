/* wide_projections.c: merges a chain of wide projections, such as withColumn makes in a loop over all columns.
 *
 *     Project a, g(b) AS y, x          =>     Project a, g(b) AS y, f(c) AS x
 *       Project a, b, f(c) AS x
 *
 * Each link passes on every column, so later rewrites and the operators would take time and memory in proportion to
 * the length of the chain times its width. No expression is put inside another, so each is computed for the same rows.
 */
#include "optimize/rewrites.h"

/* A narrower chain costs too little to matter. */
enum { MIN_WIDTH = 100 };

static bool is_wide_projection(const Plan *plan) {
    return plan->kind == PLAN_PROJECT && plan->project.items.count >= MIN_WIDTH && plan_node_is_deterministic(plan);
}

/* Whether each of the `computed` columns is at most passed on, and only once. A subquery could read one unseen. */
static bool only_passes_on(Arena *scratch, ExprList items, const ColumnMap *computed) {
    ColumnMap passed = {.arena = scratch};
    for (size_t at = 0; at < items.count; at++) {
        const Expr *item = items.items[at];
        if (item->subquery_size) {
            return false;
        }
        if (!expr_reads_any(item, computed)) {
            continue;
        }
        if (item->kind != EXPR_COLUMN || column_map_get(&passed, item->id)) {
            return false;
        }
        column_map_put(&passed, item->id, item);
    }
    return true;
}

/* Edits `items` to stand over the input of the projection `child`. False, with no change, if they cannot. */
static bool absorb(Arena *scratch, ExprList items, const Plan *child) {
    arena_reset(scratch);
    ColumnMap computed = {.arena = scratch};
    for (size_t at = 0; at < child->project.items.count; at++) {
        const Expr *item = child->project.items.items[at];
        if (item->kind == EXPR_ALIAS) {
            column_map_put(&computed, item->id, item);
        }
    }
    if (!only_passes_on(scratch, items, &computed)) {
        return false;
    }
    for (size_t at = 0; at < items.count; at++) {
        const Expr *alias = column_map_get(&computed, items.items[at]->id);
        items.items[at] = alias ? alias : items.items[at];
    }
    return true;
}

const Plan *rewrite_merge_wide_projections(Optimizer *optimizer, const Plan *plan) {
    if (!is_wide_projection(plan) || !is_wide_projection(plan_child(plan, 0))) {
        return rewrite_children(optimizer, plan, rewrite_merge_wide_projections);
    }
    Plan merged = *plan;
    merged.project.items = expr_list(optimizer->arena, plan->project.items.items, plan->project.items.count);
    Arena *scratch = arena_child(optimizer->arena);
    const Plan *input = plan_child(plan, 0);
    while (is_wide_projection(input) && absorb(scratch, merged.project.items, input)) {
        input = plan_child(input, 0);
    }
    arena_free(scratch);
    return build_with_child(optimizer, &merged, rewrite_merge_wide_projections(optimizer, input));
}
