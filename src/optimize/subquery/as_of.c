/* as_of.c: a correlated plan that asks for the rows just before or after a value of the outer row, as a ranked join.
 *
 *     SELECT b.v FROM b WHERE b.k = a.k AND b.t <= a.t ORDER BY b.t DESC LIMIT 1
 *
 * An index in the order of b.t answers each outer row by one search. Any other ORDER BY ... LIMIT may have to look at
 * many pairs, and so is better run over the domain, once for each distinct outer value. */
#include "optimize/subquery/correlation.h"

/* Moves down past the correlated projections at `*plan`, and rewrites `values` over what they read. */
static bool pass_projections(Optimizer *optimizer, const Plan **plan, ExprList values) {
    for (; (*plan)->kind == PLAN_PROJECT && plan_is_correlated(*plan, NULL); *plan = plan_child(*plan, 0)) {
        if (!plan_node_is_deterministic(*plan)) {
            return false;
        }
        ColumnMap defined = column_map_of(optimizer->arena, (*plan)->project.items);
        for (size_t at = 0; at < values.count; at++) {
            values.items[at] = expr_substitute(optimizer, values.items[at], &defined);
            if (expr_is_larger_than(values.items[at], MAX_CONDITION_NODES)) {
                return false;
            }
        }
    }
    return true;
}

static bool widens_integer(const Expr *expr) {
    return expr->kind == EXPR_CAST && type_is_integral(expr->type) && type_is_integral(expr_child(expr, 0)->type) &&
           expr_child(expr, 0)->type->id < expr->type->id;
}

/* The operand by which an inequality holds `value` against the outer row, or NULL. It is in the order of `value`, and
 * is not NULL in any pair, as the join's ranking needs. */
static const Expr *find_compared(ExprList conditions, const Expr *value, const ColumnMap *outer) {
    for (size_t at = 0; at < conditions.count; at++) {
        const Expr *condition = conditions.items[at];
        bool is_inequality = expr_calls(condition, "<") || expr_calls(condition, "<=") || expr_calls(condition, ">") ||
                             expr_calls(condition, ">=");
        for (size_t side = 0; is_inequality && side < 2; side++) {
            const Expr *operand = expr_child(condition, side);
            bool is_value =
                expr_equal(operand, value) || (widens_integer(operand) && expr_equal(expr_child(operand, 0), value));
            if (is_value && expr_reads_only(expr_child(condition, !side), outer)) {
                return operand;
            }
        }
    }
    return NULL;
}

/* The `values` under the ids of `output`. Where `present` is given, they are NULL in a row that it does not mark. */
static ExprList name_values(Optimizer *optimizer, ExprList values, ExprList output, const ColumnMap *outer,
                            const Expr *present) {
    Arena *arena = optimizer->arena;
    ExprList named = {0};
    for (size_t at = 0; at < output.count; at++) {
        const Expr *value = correlation_bind_outer_columns(optimizer, values.items[at], outer);
        if (present && values.items[at]->kind != EXPR_COLUMN) {
            ExprList branches = EXPR_LIST(arena, present, value, expr_null(arena, value->type));
            value = expr_make(arena,
                              (Expr){.kind = EXPR_CASE, .type = value->type, .nullable = true, .children = branches});
        }
        list_push(arena, &named, expr_alias_as(arena, value, output.items[at]));
    }
    return named;
}

const Plan *correlation_as_ranked_join(Optimizer *optimizer, JoinType type, const Plan *input, const Plan *plan) {
    Arena *arena = optimizer->arena;
    ExprList values = expr_list(arena, plan->output.items, plan->output.count);
    const Plan *limit = plan;
    if (!pass_projections(optimizer, &limit, values) || limit->kind != PLAN_LIMIT || limit->limit.offset ||
        limit->limit.count < 1 || limit->limit.count > JOIN_MAX_NEAREST) {
        return NULL;
    }
    const Plan *sort = plan_child(limit, 0);
    if (!pass_projections(optimizer, &sort, values) || sort->kind != PLAN_SORT || sort->sort.within_partitions ||
        sort->sort.keys.count != 1) {
        return NULL;
    }
    Expr ranking = *sort->sort.keys.items[0];
    list_push(arena, &values, expr_child(&ranking, 0));
    const Plan *rows = plan_child(sort, 0);
    ColumnMap outer = column_map_of(arena, input->output);
    Decorrelated right;
    if (!pass_projections(optimizer, &rows, values) || plan_is_global_aggregate(rows) ||
        !correlation_pull_up(optimizer, rows, &outer, &right)) {
        return NULL;
    }
    const Expr *compared = find_compared(right.conditions, values.items[values.count - 1], &outer);
    if (!compared) {
        return NULL;
    }
    ranking.type = compared->type;
    ranking.children = EXPR_LIST(arena, compared);

    const Expr *present = expr_alias(arena, expr_boolean(arena, true), STR("present"));
    const Plan *marked = build_with_more_columns(optimizer, right.plan, EXPR_LIST(arena, present));
    const Plan *join = plan_ranked_join(arena, plan_join(arena, type, input, marked, expr_and(arena, right.conditions)),
                                        expr_make(arena, ranking), (uint32_t)limit->limit.count);
    present = type == JOIN_LEFT_OUTER ? join->output.items[join->output.count - 1] : NULL;
    ExprList columns = input->output;
    list_append(arena, &columns, name_values(optimizer, values, plan->output, &outer, present));
    return plan_project(arena, join, columns);
}
