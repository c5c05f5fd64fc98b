/* columns.c: drops the columns that nothing reads, and the projections that compute nothing. */
#include "optimize/join/unique_rows.h"

/* The result gives at least those of its columns that are in `needed`. */
static const Plan *prune(Optimizer *optimizer, const Plan *plan, const ColumnMap *needed);

static const Plan *prune_to(Optimizer *optimizer, const Plan *plan, ExprList output) {
    ColumnMap needed = column_map_of(optimizer->arena, output);
    return build_with_output(optimizer, prune(optimizer, plan, &needed), output);
}

static ExprList distinct_among(Arena *arena, ExprList named, const ColumnMap *needed) {
    ColumnMap seen = {.arena = arena_child(arena)};
    ExprList kept = {0};
    for (size_t at = 0; at < named.count; at++) {
        const Expr *column = named.items[at];
        if (column_map_get(needed, column->id) && !column_map_get(&seen, column->id)) {
            column_map_put(&seen, column->id, column);
            list_push(arena, &kept, column);
        }
    }
    arena_free(seen.arena);
    return kept.count == named.count ? named : kept;
}

static bool note_column(const Expr *expr, void *columns) {
    if (expr->kind == EXPR_COLUMN) {
        column_map_put(columns, expr->id, expr);
    }
    return false;
}

/* What the node reads itself, and `passed`. */
static ColumnMap inputs_of(Arena *arena, const Plan *node, ExprList passed) {
    ColumnMap inputs = column_map_of(arena, passed);
    plan_any_expression(node, note_column, &inputs);
    return inputs;
}

static bool only_chooses(ExprList expressions) {
    for (size_t at = 0; at < expressions.count; at++) {
        if (expressions.items[at]->kind != EXPR_COLUMN) {
            return false;
        }
    }
    return true;
}

static const Plan *prune_project(Optimizer *optimizer, const Plan *plan, const ColumnMap *needed) {
    Arena *arena = optimizer->arena;
    Plan node = {.kind = PLAN_PROJECT, .project.items = distinct_among(arena, plan->project.items, needed)};
    ColumnMap inputs = inputs_of(arena, &node, (ExprList){0});
    const Plan *child = prune(optimizer, plan_child(plan, 0), &inputs);
    return only_chooses(node.project.items) ? child : plan_project(arena, child, node.project.items);
}

static bool is_unread_outer_join(Arena *arena, const Plan *plan, const ColumnMap *needed) {
    return plan_is_any_join(plan) && plan->join.type == JOIN_LEFT_OUTER &&
           !expr_list_among(arena, plan_child(plan, 1)->output, needed).count;
}

/* For a reader to whom repeats do not matter: a left outer join of which it needs only the left side does nothing. */
static const Plan *without_unread_joins(Optimizer *optimizer, const Plan *plan, const ColumnMap *needed) {
    while (is_unread_outer_join(optimizer->arena, plan, needed)) {
        plan = prune(optimizer, plan_child(plan, 0), needed);
    }
    return plan;
}

static const Plan *prune_aggregate(Optimizer *optimizer, const Plan *plan, const ColumnMap *needed) {
    Arena *arena = optimizer->arena;
    Plan node = {.kind = PLAN_AGGREGATE,
                 .aggregate.keys = plan->aggregate.keys,
                 .aggregate.calls = expr_list_among(arena, plan->aggregate.calls, needed)};
    if (!node.aggregate.keys.count && !node.aggregate.calls.count) {
        return plan_make(arena, (Plan){.kind = PLAN_VALUES, .values.row_count = 1, .estimated_rows = 1});
    }
    ColumnMap inputs = inputs_of(arena, &node, (ExprList){0});
    const Plan *child = prune(optimizer, plan_child(plan, 0), &inputs);
    if (!node.aggregate.calls.count && expr_list_is_deterministic(node.aggregate.keys)) {
        child = without_unread_joins(optimizer, child, &inputs);
    }
    node = *plan_aggregate(arena, child, node.aggregate.keys, node.aggregate.calls);
    node.estimated_rows = plan->estimated_rows;
    return plan_make(arena, node);
}

static const Plan *prune_union(Optimizer *optimizer, const Plan *plan, const ColumnMap *needed) {
    Arena *arena = optimizer->arena;
    Plan node = *plan;
    node.output = expr_list_among(arena, plan->output, needed);
    node.children = (PlanList){0};
    for (size_t branch = 0; branch < plan->children.count; branch++) {
        ExprList output = {0};
        for (size_t at = 0; at < plan->output.count; at++) {
            if (column_map_get(needed, plan->output.items[at]->id)) {
                list_push(arena, &output, plan_child(plan, branch)->output.items[at]);
            }
        }
        list_push(arena, &node.children, prune_to(optimizer, plan_child(plan, branch), output));
    }
    return plan_make(arena, node);
}

/* Of a grid of expressions, row by row, with a cell for each of `columns`. */
static ExprList needed_cells(Arena *arena, ExprList cells, ExprList columns, const ColumnMap *needed) {
    ExprList kept = {0};
    for (size_t at = 0; at < cells.count; at++) {
        if (column_map_get(needed, columns.items[at % columns.count]->id)) {
            list_push(arena, &kept, cells.items[at]);
        }
    }
    return kept;
}

/* These nodes store or copy all that they are given, so each child gives exactly what is needed. */
static const Plan *prune_children(Optimizer *optimizer, const Plan *node) {
    Arena *arena = optimizer->arena;
    ColumnMap inputs = inputs_of(arena, node, node->output);
    PlanList children = {0};
    for (size_t at = 0; at < node->children.count; at++) {
        const Plan *child = plan_child(node, at);
        list_push(arena, &children, prune_to(optimizer, child, distinct_among(arena, child->output, &inputs)));
    }
    return build_with_children(optimizer, node, children);
}

static const Plan *prune(Optimizer *optimizer, const Plan *plan, const ColumnMap *needed) {
    Arena *arena = optimizer->arena;
    if (is_unread_outer_join(arena, plan, needed) && join_gives_left_rows_once(arena, plan)) {
        return prune(optimizer, plan_child(plan, 0), needed);
    }
    Plan node = *plan;
    node.output = plan->kind == PLAN_PROJECT ? plan->output : distinct_among(arena, plan->output, needed);
    switch (plan->kind) {
    case PLAN_PROJECT: return prune_project(optimizer, plan, needed);
    case PLAN_AGGREGATE: return prune_aggregate(optimizer, plan, needed);
    case PLAN_UNION: return prune_union(optimizer, plan, needed);
    case PLAN_SCAN:
    case PLAN_STORED:
    case PLAN_SHARED: return rewrite_children(optimizer, plan_make(arena, node), rewrite_prune_columns);
    case PLAN_VALUES:
        node.values.cells = needed_cells(arena, plan->values.cells, plan->output, needed);
        return plan_make(arena, node);
    case PLAN_EXPAND:
        node.expand.cells = needed_cells(arena, plan->expand.cells, plan->columns, needed);
        node.columns = expr_list_among(arena, plan->columns, needed);
        return prune_children(optimizer, &node);
    case PLAN_PYTHON:
    case PLAN_WINDOW:
        plan_set_items(&node, expr_list_among(arena, plan_items(plan), needed));
        return plan_items(&node).count ? prune_children(optimizer, &node)
                                       : prune(optimizer, plan_child(plan, 0), needed);
    case PLAN_RANKED_JOIN:
    case PLAN_JOIN:
    case PLAN_FILTER:
    case PLAN_SORT:
    case PLAN_LIMIT:
    case PLAN_REPARTITION:
    case PLAN_GENERATE: return prune_children(optimizer, &node);
    default: return rewrite_children(optimizer, plan, rewrite_prune_columns);
    }
}

const Plan *rewrite_prune_columns(Optimizer *optimizer, const Plan *plan) {
    return prune_to(optimizer, plan, plan->output);
}
