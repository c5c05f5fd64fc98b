/* building.c: the small tests and constructors that rewrites share. */
#include "optimize/rewrites.h"

void optimizer_fail(Optimizer *optimizer, const Error *err) {
    if (!optimizer->failed) {
        *optimizer->err = *err;
        optimizer->failed = true;
    }
}

const Expr *build_call(Optimizer *optimizer, const char *name, ExprList arguments) {
    Error err;
    const Expr *call = expr_call(optimizer->arena, str_from(name), arguments, optimizer->request->semantics, &err);
    if (!call) {
        optimizer_fail(optimizer, &err);
        return expr_null(optimizer->arena, type_of(TYPE_BOOLEAN));
    }
    return call;
}

const Expr *build_integer(Optimizer *optimizer, TypeId type, int64_t value) {
    return expr_literal(optimizer->arena, value_integer(optimizer->arena, type_of(type), value));
}

const Expr *build_coalesce(Optimizer *optimizer, const Expr *first, const Expr *second) {
    return expr_make(optimizer->arena, (Expr){.kind = EXPR_COALESCE,
                                              .type = first->type,
                                              .nullable = second->nullable,
                                              .children = EXPR_LIST(optimizer->arena, first, second)});
}

bool expr_is_boolean(const Expr *expr, bool value) {
    return expr_value(expr) && expr->type->id == TYPE_BOOLEAN && !expr_is_null(expr) &&
           vector_integer_at(expr_value(expr), 0) == value;
}

const Expr *expr_as_inferred(Arena *arena, const Expr *condition) {
    Expr node = *condition;
    node.is_inferred |= node.kind == EXPR_CALL || node.kind == EXPR_IN || node.kind == EXPR_OR;
    return expr_make(arena, node);
}

bool expr_list_is_deterministic(ExprList expressions) {
    for (size_t at = 0; at < expressions.count; at++) {
        if (!expr_is_deterministic(expressions.items[at])) {
            return false;
        }
    }
    return true;
}

static bool note_column(const Expr *expr, void *columns) {
    if (expr->kind == EXPR_COLUMN) {
        column_map_put(columns, expr->id, expr);
    }
    return false;
}

void column_map_add_read(ColumnMap *columns, const Expr *expr) {
    if (expr) {
        expr_any(expr, note_column, columns);
    }
}

ExprList expr_list_among(Arena *arena, ExprList named, const ColumnMap *wanted) {
    ExprList chosen = {0};
    for (size_t at = 0; at < named.count; at++) {
        if (column_map_get(wanted, named.items[at]->id)) {
            list_push(arena, &chosen, named.items[at]);
        }
    }
    return chosen;
}

static const Expr *substitute_node(const Expr *expr, void *values, UNUSED Error *err) {
    const Expr *value = expr->kind == EXPR_COLUMN ? column_map_get(values, expr->id) : NULL;
    return value ? expr_unaliased(value) : expr;
}

const Expr *expr_substitute(Optimizer *optimizer, const Expr *expr, const ColumnMap *values) {
    return expr_rewrite_up(optimizer->arena, expr, substitute_node, (void *)values, NULL);
}

const Plan *rewrite_children(Optimizer *optimizer, const Plan *plan, Rewrite *rewrite) {
    PlanList children = {0};
    bool changed = false;
    for (size_t at = 0; at < plan->children.count; at++) {
        list_push(optimizer->arena, &children, rewrite(optimizer, plan_child(plan, at)));
        changed |= children.items[at] != plan_child(plan, at);
    }
    Plan node = *plan;
    node.children = children;
    return changed ? plan_make(optimizer->arena, node) : plan;
}

const Plan *build_with_children(Optimizer *optimizer, const Plan *plan, PlanList children) {
    Plan node = *plan;
    node.children = children;
    if (plan->kind == PLAN_FILTER || plan->kind == PLAN_SORT || plan->kind == PLAN_LIMIT ||
        plan->kind == PLAN_REPARTITION || plan->kind == PLAN_WINDOW) {
        node.output = children.items[0]->output;
        for (size_t at = 0; plan->kind == PLAN_WINDOW && at < plan->window.calls.count; at++) {
            list_push(optimizer->arena, &node.output, expr_column_of(optimizer->arena, plan->window.calls.items[at]));
        }
    }
    return plan_make(optimizer->arena, node);
}

const Plan *build_with_child(Optimizer *optimizer, const Plan *plan, const Plan *child) {
    return build_with_children(optimizer, plan, PLAN_LIST(optimizer->arena, child));
}

const Plan *build_with_conditions(Optimizer *optimizer, const Plan *plan, ExprList conditions) {
    return conditions.count ? plan_filter(optimizer->arena, plan, expr_and(optimizer->arena, conditions)) : plan;
}

const Plan *build_with_output(Optimizer *optimizer, const Plan *plan, ExprList output) {
    bool same = plan->output.count == output.count;
    for (size_t at = 0; same && at < output.count; at++) {
        same = plan->output.items[at]->id == output.items[at]->id;
    }
    if (same || plan->kind != PLAN_PROJECT) {
        return same ? plan : plan_project(optimizer->arena, plan, output);
    }
    ColumnMap defined = column_map_of(optimizer->arena, plan->project.items);
    ExprList expressions = {0};
    for (size_t at = 0; at < output.count; at++) {
        list_push(optimizer->arena, &expressions, column_map_get(&defined, output.items[at]->id));
    }
    return expr_list_is_deterministic(expressions) ? plan_project(optimizer->arena, plan_child(plan, 0), expressions)
                                                   : plan_project(optimizer->arena, plan, output);
}

const Plan *build_with_renamed_output(Optimizer *optimizer, const Plan *plan, ExprList output) {
    ExprList renamed = {0};
    for (size_t at = 0; at < output.count; at++) {
        list_push(optimizer->arena, &renamed,
                  expr_alias_as(optimizer->arena, plan->output.items[at], output.items[at]));
    }
    return plan_project(optimizer->arena, plan, renamed);
}

const Plan *build_with_more_columns(Optimizer *optimizer, const Plan *plan, ExprList named) {
    ExprList expressions = plan->output;
    list_append(optimizer->arena, &expressions, named);
    return plan_project(optimizer->arena, plan, expressions);
}

const Plan *build_limit_of_each_group(Optimizer *optimizer, const Plan *plan, ExprList keys, int64_t offset,
                                      int64_t count) {
    Arena *arena = optimizer->arena;
    const Expr *number = expr_alias(arena, expr_row_number(arena, optimizer->request->semantics), STR("row_number"));
    const Plan *numbered = plan_window(arena, plan, keys, EXPR_LIST(arena, number));
    number = expr_column_of(arena, number);
    int64_t first = MIN(offset, INT32_MAX);
    int64_t last = count < 0 ? INT32_MAX : first + MIN(count, INT32_MAX - first);
    ExprList within = EXPR_LIST(arena, CALL(optimizer, "<=", number, build_integer(optimizer, TYPE_INT, last)));
    if (first) {
        list_push(arena, &within, CALL(optimizer, ">", number, build_integer(optimizer, TYPE_INT, first)));
    }
    return build_with_conditions(optimizer, numbered, within);
}

const Plan *build_shared(Arena *arena, const Plan *plan) {
    return plan_make(arena, (Plan){.kind = PLAN_SHARED,
                                   .children = PLAN_LIST(arena, plan_duplicate(arena, plan)),
                                   .output = plan->output,
                                   .columns = plan->output,
                                   .shared.id = column_id_new(),
                                   .estimated_rows = plan->estimated_rows});
}

static bool fails_for_a_row(const Expr *expr, UNUSED void *context) {
    return (expr->kind == EXPR_CALL || expr->kind == EXPR_CAST) && expr_node_may_fail(expr);
}

static bool node_may_fail(const Plan *plan, UNUSED void *context) {
    return plan_any_expression(plan, fails_for_a_row, NULL);
}

bool plan_may_fail(const Plan *plan) { return plan_any(plan, node_may_fail, NULL); }

ExprList plan_partition_columns(Arena *arena, const Plan *window) {
    ExprList columns = {0};
    for (size_t at = 0; at < plan_partition_key_count(window); at++) {
        if (window->window.keys.items[at]->kind == EXPR_COLUMN) {
            list_push(arena, &columns, window->window.keys.items[at]);
        }
    }
    return columns;
}
