/* select_plan.c: the plan of a resolved SELECT, up to its sorts. */
#include "analyze/generators.h"
#include "analyze/relation/block.h"
#include "analyze/relations.h"
#include "plan/column_map.h"

const Plan *select_with_aliases(Arena *arena, const Plan *plan, ExprList aliases) {
    ExprList expressions = plan->output;
    list_append(arena, &expressions, aliases);
    return aliases.count ? plan_project(arena, plan, expressions) : plan;
}

static bool needs_step(SelectItem item, const ColumnMap *step) {
    return item.uses_alias && (item.named->subquery_size || expr_reads_any(item.named, step));
}

/* Adds the early or the late items to the plan's columns. One that uses an alias is computed after that alias. */
static const Plan *with_items(const QueryBlock *block, const Plan *plan, bool late) {
    Arena *arena = block->analyzer->arena;
    ExprList step = {0};
    ColumnMap in_step = {.arena = arena};
    for (size_t at = 0; at < block->items.count; at++) {
        SelectItem item = block->items.items[at];
        if (item.is_late != late) {
            continue;
        }
        if (needs_step(item, &in_step)) {
            plan = select_with_aliases(arena, plan, step);
            step = (ExprList){0};
            in_step = (ColumnMap){.arena = arena};
        }
        if (item.named->kind == EXPR_ALIAS) {
            list_push(arena, &step, item.named);
            column_map_put(&in_step, item.named->id, item.named);
        }
    }
    return select_with_aliases(arena, plan, step);
}

/* ---- Windows and generators. ---- */

static bool is_in_map(const Expr *expr, void *columns) {
    return expr->kind == EXPR_COLUMN && column_map_get(columns, expr->id);
}

static bool is_missing(const Expr *expr, void *available) {
    return expr->kind == EXPR_COLUMN && !is_in_map(expr, available);
}

static bool same_keys(ExprList a, ExprList b) {
    bool same = a.count == b.count;
    for (size_t at = 0; same && at < a.count; at++) {
        same = expr_equal(a.items[at], b.items[at]);
    }
    return same;
}

/* Applies every generator that is ready, and leaves the other steps. */
static const Plan *take_generators(Arena *arena, const Plan *plan, PlanList *pending) {
    ColumnMap available = column_map_of(arena, plan->output);
    PlanList rest = {0};
    for (size_t at = 0; at < pending->count; at++) {
        const Plan *step = pending->items[at];
        if (step->kind == PLAN_GENERATE && !plan_any_expression(step, is_missing, &available)) {
            plan = generator_attach(arena, step, plan);
        } else {
            list_push(arena, &rest, step);
        }
    }
    *pending = rest;
    return plan;
}

/* Applies the first step, which is a window, with all others that are ready and have its keys. */
static const Plan *take_window(Arena *arena, const Plan *plan, PlanList *pending) {
    ColumnMap available = column_map_of(arena, plan->output);
    ExprList keys = pending->items[0]->window.keys;
    ExprList calls = {0};
    PlanList rest = {0};
    for (size_t at = 0; at < pending->count; at++) {
        const Plan *step = pending->items[at];
        if (at == 0 || (step->kind == PLAN_WINDOW && same_keys(step->window.keys, keys) &&
                        !plan_any_expression(step, is_missing, &available))) {
            list_append(arena, &calls, step->window.calls);
        } else {
            list_push(arena, &rest, step);
        }
    }
    *pending = rest;
    return plan_window(arena, plan, keys, calls);
}

/* As in Spark, a window sees the rows of the generators that do not need it. */
static const Plan *with_steps(Arena *arena, const Plan *plan, PlanList pending) {
    while (pending.count) {
        plan = take_generators(arena, plan, &pending);
        if (pending.count && pending.items[0]->kind == PLAN_WINDOW) {
            plan = take_window(arena, plan, &pending);
        } else if (pending.count) {
            plan = generator_attach(arena, pending.items[0], plan);
            pending = (PlanList){.items = pending.items + 1, .count = pending.count - 1};
        }
    }
    return plan;
}

/* Only what HAVING may read is early, and computed before the windows and generators. */
static bool mark_late_items(QueryBlock *block) {
    ColumnMap late = {.arena = block->analyzer->arena};
    for (size_t at = 0; at < block->steps.count; at++) {
        const Plan *step = block->steps.items[at];
        column_map_add(&late, step->kind == PLAN_WINDOW ? step->window.calls : step->columns);
    }
    for (size_t at = 0; at < block->items.count; at++) {
        SelectItem *item = &block->items.items[at];
        item->is_late = !block->having || expr_any(item->named, is_in_map, &late) ||
                        (late.count && item->uses_alias && analyzer_contains_kind(item->named, EXPR_SUBQUERY));
        if (item->is_late && block->having) {
            column_map_put(&late, item->named->id, item->named);
        }
    }
    return !block->having || !expr_any(block->having, is_in_map, &late) ||
           error_set(block->analyzer->err, ERR_WINDOW_IN_FILTER, param_text("clauseName", "HAVING"));
}

const Plan *select_build_rows(QueryBlock *block) {
    Arena *arena = block->analyzer->arena;
    if (!mark_late_items(block)) {
        return NULL;
    }
    const Plan *plan = block->input.plan;
    if (block->is_aggregated) {
        plan = block->sets.count ? grouping_sets_aggregate(block)
                                 : plan_aggregate(arena, plan, block->aggregation.keys, block->aggregation.aggregates);
    }
    if (block->having) {
        plan = plan_filter(arena, with_items(block, plan, false), block->having);
    }
    plan = with_steps(arena, plan, block->steps);
    ExprList outputs = {.items = ARENA_ARRAY(arena, const Expr *, block->items.count), .count = block->items.count};
    bool in_steps = block->having || (block->extra_columns.count && !block->is_distinct);
    for (size_t at = 0; at < block->items.count; at++) {
        outputs.items[at] = block->items.items[at].named;
        in_steps |= block->items.items[at].uses_alias;
    }
    if (in_steps) {
        plan = with_items(block, plan, true);
        outputs = symbol_values(arena, block->results);
    }
    if (block->is_distinct) {
        plan = make_distinct(block->analyzer, plan_project(arena, plan, outputs));
        return plan ? select_with_aliases(arena, plan, block->extra_columns) : NULL;
    }
    list_append(arena, &outputs, block->extra_columns);
    return plan_project(arena, plan, outputs);
}
