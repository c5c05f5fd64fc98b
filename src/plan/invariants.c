/* invariants.c: checking one node at a time against its children. */
#include "plan/invariants.h"

#include "plan/column_map.h"

#include <stdio.h>

static bool is_unavailable(const Expr *expr, void *available) {
    return expr->kind == EXPR_COLUMN && !column_map_get(available, expr->id);
}

static bool is_unresolved(const Expr *expr, UNUSED void *context) { return !expr->type; }

static bool has_all(const ColumnMap *available, ExprList columns) {
    for (size_t at = 0; at < columns.count; at++) {
        if (!column_map_get(available, columns.items[at]->id)) {
            return false;
        }
    }
    return true;
}

static bool has_any(const ColumnMap *available, ExprList columns) {
    for (size_t at = 0; at < columns.count; at++) {
        if (column_map_get(available, columns.items[at]->id)) {
            return true;
        }
    }
    return false;
}

static bool children_fit(const Plan *plan, ExprList columns) {
    for (size_t child = 0; child < plan->children.count; child++) {
        ExprList given = plan_child(plan, child)->output;
        bool fits = given.count == columns.count;
        for (size_t at = 0; fits && at < columns.count; at++) {
            fits = given.items[at]->type->id == columns.items[at]->type->id;
        }
        if (!fits) {
            return false;
        }
    }
    return true;
}

/* Whether its output is new ids for its children's, by position. */
static bool combines_by_position(const Plan *plan) {
    return plan->kind == PLAN_UNION || plan->kind == PLAN_INTERSECT || plan->kind == PLAN_EXCEPT ||
           plan->kind == PLAN_RECURSION;
}

/* The rule that the node breaks, or NULL. */
static const char *find_broken_rule(Arena *scratch, const Plan *plan) {
    if (combines_by_position(plan)) {
        return children_fit(plan, plan->output) ? NULL : "a child does not fit its output";
    }
    ColumnMap available = column_map_of(scratch, plan->columns);
    bool hides_children = plan->kind == PLAN_REFERENCE || plan->kind == PLAN_SHARED;
    if (hides_children && !children_fit(plan, plan->columns)) {
        return "its child does not fit its columns";
    }
    for (size_t at = 0; !hides_children && at < plan->children.count; at++) {
        if (at > 0 && has_any(&available, plan_child(plan, at)->output)) {
            return "its children share a column";
        }
        column_map_add(&available, plan_child(plan, at)->output);
    }
    if (plan_any_expression(plan, is_unresolved, NULL)) {
        return "an expression has no type";
    }
    if (plan_any_expression(plan, is_unavailable, &available)) {
        return "it reads a column that no child gives";
    }
    column_map_add(&available, plan_items(plan));
    if (plan->kind == PLAN_AGGREGATE) {
        column_map_add(&available, plan->aggregate.keys);
    }
    bool defines_output = !plan->children.count && !plan->columns.count;
    return defines_output || has_all(&available, plan->output) ? NULL : "it outputs a column that it does not have";
}

static bool is_malformed(const Plan *plan, void *scratch) {
    arena_reset(scratch);
    const char *rule = find_broken_rule(scratch, plan);
    if (rule) {
        (void)fprintf(stderr, "Malformed plan, as %s: %.*s\n", rule, STR_ARG(plan_describe(scratch, plan)));
    }
    return rule;
}

bool plan_is_well_formed(Arena *parent, const Plan *plan) {
    Arena *scratch = arena_child(parent);
    bool is_well_formed = !plan_any(plan, is_malformed, scratch);
    arena_free(scratch);
    return is_well_formed;
}
