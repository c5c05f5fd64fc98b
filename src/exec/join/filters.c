/* Which operators a join's filter can pass. */
#include "exec/join/filters.h"

#include "exec/join/join.h"

/* Long chains of joins would otherwise give a leaf a filter from each. */
enum { MAX_FILTERS = 16 };

/* The column that has the same value as `expr`, or NULL. */
static const Expr *same_column(const Expr *expr) {
    for (;;) {
        const Expr *child = expr->children.count == 1 ? expr->children.items[0] : NULL;
        bool widens = expr->kind == EXPR_CAST && type_is_integral(expr->type) && type_is_integral(child->type) &&
                      child->type->id <= expr->type->id;
        if (expr->kind != EXPR_ALIAS && !widens) {
            return expr->kind == EXPR_COLUMN ? expr : NULL;
        }
        expr = child;
    }
}

bool join_sends_filter(const Plan *join, size_t key) {
    const Expr *equality = join->join.keys.items[key];
    return !join_keeps_unmatched_left_rows(join->join.type) && !join_key_is_null_safe(equality) &&
           same_column(expr_child(equality, 0));
}

static const Expr *defined_by(ExprList named, const Expr *column) {
    size_t position = expr_find_column(named, column->id);
    return position == SIZE_MAX ? NULL : same_column(named.items[position]);
}

/* A filter enters a side only where dropping a row there adds no row to the join's result. */
static const Expr *column_in_join_side(const Plan *join, size_t side, const Expr *column) {
    JoinType type = join->join.type;
    bool symmetric = type == JOIN_INNER || type == JOIN_LEFT_SEMI || type == JOIN_RIGHT_SEMI;
    bool preserved = side == 0 ? type == JOIN_LEFT_OUTER || type == JOIN_LEFT_ANTI || type == JOIN_MARK
                               : type == JOIN_RIGHT_OUTER || type == JOIN_RIGHT_ANTI;
    if (expr_find_column(plan_child(join, side)->output, column->id) != SIZE_MAX) {
        bool is_ranked = side == 1 && join->join.ranking; /* another row would take a dropped one's place */
        return (symmetric || preserved) && !is_ranked ? column : NULL;
    }
    for (size_t key = 0; symmetric && key < join->join.keys.count; key++) {
        const Expr *other = same_column(join->join.keys.items[key]->children.items[!side]);
        if (other && other->id == column->id) {
            return same_column(join->join.keys.items[key]->children.items[side]);
        }
    }
    return NULL;
}

static const Expr *column_in_child(const Plan *plan, size_t child, const JoinFilter *filter) {
    if (!plan_node_is_deterministic(plan)) {
        return NULL;
    }
    switch (plan->kind) {
    case PLAN_PROJECT: return defined_by(plan->project.items, filter->column);
    case PLAN_AGGREGATE: return defined_by(plan->aggregate.keys, filter->column);
    case PLAN_FILTER: return filter->column;
    case PLAN_JOIN: return column_in_join_side(plan, child, filter->column);
    case PLAN_UNION:
        /* Another branch might not apply it, and so give part of a group. */
        return filter->whole_groups
                   ? NULL
                   : plan_child(plan, child)->output.items[expr_find_column(plan->output, filter->column->id)];
    default: return NULL;
    }
}

JoinFilters join_filters_for_child(Arena *arena, const Plan *plan, size_t child, JoinFilters filters) {
    JoinFilters passed = {0};
    for (size_t at = 0; at < filters.count; at++) {
        JoinFilter filter = filters.items[at];
        filter.column = column_in_child(plan, child, &filter);
        filter.whole_groups |= plan->kind == PLAN_AGGREGATE;
        if (filter.column) {
            list_push(arena, &passed, filter);
        }
    }
    return passed;
}

JoinFilters join_filters_add(Arena *arena, const Plan *join, Stage *table, JoinFilters filters) {
    for (uint32_t key = 0; key < join->join.keys.count && filters.count < MAX_FILTERS; key++) {
        if (join_sends_filter(join, key)) {
            const Expr *column = same_column(expr_child(join->join.keys.items[key], 0));
            list_push(arena, &filters, (JoinFilter){.column = column, .table = table, .key = key});
        }
    }
    return filters;
}

const Plan *join_filters_attach(Arena *arena, const Plan *leaf, JoinFilters filters, DependencyList *dependencies) {
    Plan filtered = *leaf;
    filtered.children = (PlanList){0};
    *dependencies = (DependencyList){0};
    for (size_t at = 0; at < filters.count; at++) {
        Expr column = *filters.items[at].column;
        column.kind = EXPR_JOIN_FILTER;
        column.join_filter.key = filters.items[at].key;
        column.join_filter.drops_whole_groups = filters.items[at].whole_groups;
        list_push(arena, &filtered.leaf.join_filters, expr_make(arena, column));
        list_push(arena, dependencies, dependency_broadcast(filters.items[at].table));
    }
    return plan_make(arena, filtered);
}
