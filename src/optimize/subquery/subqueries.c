/* subqueries.c: turns lateral joins, and every subquery but an uncorrelated scalar one, into joins. */
#include "optimize/subquery/correlation.h"

/* The input of a node whose subqueries are being replaced. Each replacement joins more to it. */
typedef struct Flattening {
    Optimizer *optimizer;
    const Plan *input;
} Flattening;

static Decorrelated decorrelate(Flattening *flattening, const Plan *plan) {
    ColumnMap outer = column_map_of(flattening->optimizer->arena, flattening->input->output);
    Decorrelated result;
    return !plan_is_global_aggregate(plan) && correlation_pull_up(flattening->optimizer, plan, &outer, &result)
               ? result
               : correlation_over_domain(flattening->optimizer, plan, &flattening->input);
}

static void join_to_input(Flattening *flattening, JoinType type, Decorrelated right) {
    Arena *arena = flattening->optimizer->arena;
    flattening->input = plan_join(arena, type, flattening->input, right.plan, expr_and(arena, right.conditions));
}

static void join_correlated(Flattening *flattening, JoinType type, const Plan *plan) {
    const Plan *ranked = correlation_as_ranked_join(flattening->optimizer, type, flattening->input, plan);
    if (ranked) {
        flattening->input = ranked;
    } else {
        join_to_input(flattening, type, decorrelate(flattening, plan));
    }
}

/* Whether a row exists does not depend on what is selected, on order, or on a limit that keeps some. */
static const Plan *without_selection(const Plan *plan) {
    while (plan->kind == PLAN_PROJECT || plan->kind == PLAN_SORT ||
           (plan->kind == PLAN_LIMIT && plan->limit.count != 0 && plan->limit.offset == 0)) {
        plan = plan_child(plan, 0);
    }
    return plan;
}

/* A join would compute a random value again for each pair. */
static const Expr *computed_once_a_row(Flattening *flattening, const Expr *value) {
    Arena *arena = flattening->optimizer->arena;
    if (expr_is_deterministic(value)) {
        return value;
    }
    const Expr *alias = expr_alias(arena, value, STR("value"));
    flattening->input = build_with_more_columns(flattening->optimizer, flattening->input, EXPR_LIST(arena, alias));
    return expr_column_of(arena, alias);
}

/* For NOT IN, a row whose comparison is unknown counts as a match. */
static void join_by_existence(Flattening *flattening, JoinType type, const Expr *subquery, bool negated) {
    Optimizer *optimizer = flattening->optimizer;
    Arena *arena = optimizer->arena;
    const Plan *plan = plan_duplicate(arena, expr_subquery(subquery));
    Decorrelated right = decorrelate(flattening, subquery->children.count ? plan : without_selection(plan));
    for (size_t at = 0; at < subquery->children.count; at++) {
        const Expr *value = computed_once_a_row(flattening, expr_child(subquery, at));
        const Expr *equal = CALL(optimizer, "=", value, plan->output.items[at]);
        bool may_be_unknown = negated && subquery->nullable;
        list_push(arena, &right.conditions,
                  may_be_unknown ? expr_or(arena, EXPR_LIST(arena, equal, CALL(optimizer, "isnull", equal))) : equal);
    }
    if (!right.conditions.count) {
        right.plan = plan_limit(arena, right.plan, 1, 0);
    }
    join_to_input(flattening, type, right);
}

/* For projections over a global aggregate: joins the aggregate alone, and computes the projections after the join,
 * where an outer row with no group gets the aggregates of no rows. NULL if the plan has another shape. */
static const Expr *scalar_by_grouping(Flattening *flattening, const Plan *plan) {
    Optimizer *optimizer = flattening->optimizer;
    Arena *arena = optimizer->arena;
    const Expr *value = plan->output.items[0];
    for (; plan->kind == PLAN_PROJECT && plan_node_is_deterministic(plan); plan = plan_child(plan, 0)) {
        ColumnMap defined = column_map_of(arena, plan->project.items);
        size_t size_before = value->tree_size;
        value = expr_substitute(optimizer, value, &defined);
        if (size_before > 1 && expr_is_larger_than(value, MAX_CONDITION_NODES)) {
            return NULL; /* a chain of projections can double it at each step */
        }
    }
    ColumnMap outer = column_map_of(arena, flattening->input->output), padded = {.arena = arena};
    if (!plan_is_global_aggregate(plan) || !plan_is_correlated(plan, &outer)) {
        return NULL;
    }
    for (size_t at = 0; at < plan->output.count; at++) {
        const Expr *result = correlation_pad_aggregate(optimizer, plan->output.items[at]);
        if (!result) {
            return NULL;
        }
        column_map_put(&padded, plan->output.items[at]->id, result);
    }
    Decorrelated right;
    if (!correlation_pull_up(optimizer, plan, &outer, &right) || plan_is_global_aggregate(right.plan)) {
        right = correlation_groups_over_domain(optimizer, plan, &flattening->input);
    }
    join_to_input(flattening, JOIN_LEFT_OUTER, right);
    return correlation_bind_outer_columns(optimizer, expr_substitute(optimizer, value, &padded), &outer);
}

static bool gives_at_most_one_row(const Plan *plan) {
    while (plan->kind == PLAN_PROJECT || plan->kind == PLAN_FILTER) {
        plan = plan_child(plan, 0);
    }
    return plan_is_global_aggregate(plan) || plan_row_bound(plan) == 0 || plan_row_bound(plan) == 1;
}

/* Rows are counted before the join and checked after it, so a group that no outer row asks for raises nothing. */
static const Plan *checked_for_one_row(Optimizer *optimizer, const Plan *plan, Origin origin) {
    Arena *arena = optimizer->arena;
    const Expr *value = plan->output.items[0];
    const Plan *counted = plan_aggregate(
        arena, plan, (ExprList){0},
        EXPR_LIST(arena, expr_alias(arena, CALL(optimizer, "first", value), value->name),
                  expr_alias(arena, CALL(optimizer, "count", build_integer(optimizer, TYPE_INT, 1)), STR("rows"))));
    Expr only = *build_call(optimizer, "only_row", counted->output);
    only.origin = origin;
    return plan_project(arena, counted, EXPR_LIST(arena, expr_alias(arena, expr_make(arena, only), value->name)));
}

static const Expr *flatten_scalar(Flattening *flattening, const Expr *subquery) {
    const Plan *plan = plan_duplicate(flattening->optimizer->arena, expr_subquery(subquery));
    if (!gives_at_most_one_row(plan)) {
        plan = checked_for_one_row(flattening->optimizer, plan, subquery->origin);
    }
    const Expr *value = scalar_by_grouping(flattening, plan);
    if (value) {
        return value;
    }
    join_correlated(flattening, JOIN_LEFT_OUTER, plan);
    return plan->output.items[0];
}

static bool is_predicate_subquery(const Expr *expr) {
    return expr_subquery(expr) && expr->subquery.kind != SUBQUERY_SCALAR;
}

bool subquery_needs_join(const Expr *expr, UNUSED void *context) {
    return is_predicate_subquery(expr) || (expr_subquery(expr) && plan_is_correlated(expr_subquery(expr), NULL));
}

static const Expr *without_negation(const Expr *expr) { return expr_calls(expr, "not") ? expr_child(expr, 0) : expr; }

/* Moves a NOT through ANDs, ORs and other NOTs, so that IN knows whether it is negated. */
static const Expr *with_negation_inside(Optimizer *optimizer, const Expr *expr) {
    const Expr *test = without_negation(expr);
    if (test == expr || !expr_any(test, subquery_needs_join, NULL)) {
        return expr;
    }
    if (expr_calls(test, "not")) {
        return with_negation_inside(optimizer, expr_child(test, 0));
    }
    if (test->kind != EXPR_AND && test->kind != EXPR_OR) {
        return expr;
    }
    ExprList negated = {0};
    for (size_t at = 0; at < test->children.count; at++) {
        list_push(optimizer->arena, &negated, CALL(optimizer, "not", expr_child(test, at)));
    }
    return test->kind == EXPR_AND ? expr_or(optimizer->arena, negated) : expr_and(optimizer->arena, negated);
}

/* As in Spark, IN and NOT IN give false where the answer is unknown. */
static const Expr *flatten_expression(const Expr *expr, void *context, Error *err) {
    Flattening *flattening = context;
    expr = with_negation_inside(flattening->optimizer, expr);
    const Expr *test = without_negation(expr);
    bool negated = test != expr && is_predicate_subquery(test);
    expr = expr_map_children(flattening->optimizer->arena, negated ? test : expr, flatten_expression, context, err);
    if (!is_predicate_subquery(expr)) {
        return subquery_needs_join(expr, NULL) ? flatten_scalar(flattening, expr) : expr;
    }
    join_by_existence(flattening, JOIN_MARK, expr, negated);
    const Expr *mark = flattening->input->columns.items[0];
    return negated ? CALL(flattening->optimizer, "not", mark) : mark;
}

/* The plain conditions go first, so that subqueries are run for fewer rows. */
static const Plan *flatten_filter(Optimizer *optimizer, const Plan *input, const Expr *condition) {
    Arena *arena = optimizer->arena;
    ExprList conjuncts = expr_conjuncts(arena, condition), plain = {0}, nested = {0};
    for (size_t at = 0; at < conjuncts.count; at++) {
        ExprList *list = expr_any(conjuncts.items[at], subquery_needs_join, NULL) ? &nested : &plain;
        list_push(arena, list, conjuncts.items[at]);
    }
    Flattening flattening = {.optimizer = optimizer, .input = build_with_conditions(optimizer, input, plain)};
    for (size_t at = 0; at < nested.count; at++) {
        const Expr *test = without_negation(nested.items[at]);
        bool negated = test != nested.items[at];
        if (is_predicate_subquery(test)) {
            test = expr_map_children(arena, test, flatten_expression, &flattening, NULL);
            join_by_existence(&flattening, negated ? JOIN_LEFT_ANTI : JOIN_LEFT_SEMI, test, negated);
        } else {
            test = flatten_expression(nested.items[at], &flattening, NULL);
            flattening.input = plan_filter(arena, flattening.input, test);
        }
    }
    return flattening.input;
}

/* Whether `value` is a literal, or a column that a projection in `plan` sets to one. */
static bool is_literal_in(const Plan *plan, const Expr *value) {
    for (; value->kind == EXPR_COLUMN; plan = plan_child(plan, 0)) {
        if (plan->kind != PLAN_PROJECT && plan->kind != PLAN_FILTER &&
            !(plan->kind == PLAN_JOIN && plan->join.type == JOIN_MARK)) {
            return false;
        }
        size_t position = expr_find_column(plan_items(plan), value->id);
        value = position == SIZE_MAX ? value : expr_unaliased(plan_items(plan).items[position]);
    }
    return value->kind == EXPR_LITERAL;
}

static bool tests_constants(const Plan *input, const Expr *subquery) {
    bool all = subquery->children.count;
    for (size_t at = 0; at < subquery->children.count; at++) {
        all &= is_literal_in(input, expr_child(subquery, at));
    }
    return all;
}

/* Spark makes no join of an IN that reads neither side, and so that one can be NULL. */
static const Expr *with_unknown_as_null(Flattening *side, const Expr *subquery, const Expr *matches) {
    Arena *arena = side->optimizer->arena;
    join_by_existence(side, JOIN_MARK, subquery, true);
    const Expr *may_match = side->input->columns.items[0], *unknown = expr_null(arena, type_of(TYPE_BOOLEAN));
    return expr_or(arena, EXPR_LIST(arena, matches, expr_and(arena, EXPR_LIST(arena, may_match, unknown))));
}

/* In an outer, semi, anti or ranked join, a subquery is joined to the one side that it reads. */
static const Expr *flatten_on_one_side(const Expr *expr, void *context, Error *err) {
    Flattening *sides = context;
    Optimizer *optimizer = sides->optimizer;
    expr = with_negation_inside(optimizer, expr);
    const Expr *test = without_negation(expr);
    if (!subquery_needs_join(test, NULL)) {
        return expr_map_children(optimizer->arena, expr, flatten_on_one_side, context, err);
    }
    for (size_t side = 0; side < 2; side++) {
        ColumnMap other = column_map_of(optimizer->arena, sides[!side].input->output);
        if (!expr_reads_any(test, &other) && !plan_is_correlated(expr_subquery(test), &other)) {
            if (plan_is_correlated(expr_subquery(test), NULL)) {
                return flatten_expression(expr, &sides[side], err);
            }
            /* Here Spark's NOT IN is simply the opposite of its IN, so it is true where the answer is unknown. */
            const Expr *value = flatten_expression(test, &sides[side], err);
            if (test->nullable && tests_constants(sides[side].input, test)) {
                value = with_unknown_as_null(&sides[side], test, value);
            }
            return test == expr ? value : CALL(optimizer, "not", value);
        }
    }
    Error refusal;
    error_set(&refusal, ERR_SUBQUERY_READS_BOTH_SIDES,
              param_str("subqueryExpression", expr_text(optimizer->arena, test)));
    error_at(&refusal, test->origin);
    optimizer_fail(optimizer, &refusal);
    return expr;
}

static const Plan *flatten_join(Optimizer *optimizer, const Plan *join) {
    Arena *arena = optimizer->arena;
    if (join->kind == PLAN_JOIN && join->join.type == JOIN_INNER) {
        return flatten_filter(optimizer, plan_join(arena, JOIN_INNER, plan_child(join, 0), plan_child(join, 1), NULL),
                              join->join.condition);
    }
    Flattening sides[] = {{.optimizer = optimizer, .input = plan_child(join, 0)},
                          {.optimizer = optimizer, .input = plan_child(join, 1)}};
    join = plan_map_expressions(arena, join, flatten_on_one_side, sides, NULL);
    return build_with_children(optimizer, join, PLAN_LIST(arena, sides[0].input, sides[1].input));
}

static const Plan *flatten_lateral(Optimizer *optimizer, const Plan *join) {
    Arena *arena = optimizer->arena;
    Flattening flattening = {.optimizer = optimizer, .input = plan_child(join, 0)};
    const Expr *on = join->join.condition;
    if (!on || expr_is_boolean(on, true)) {
        join_correlated(&flattening, join->join.type, plan_child(join, 1));
        return flattening.input;
    }
    Decorrelated right = decorrelate(&flattening, plan_child(join, 1));
    list_append(arena, &right.conditions, expr_conjuncts(arena, on));
    join_to_input(&flattening, join->join.type, right);
    return flattening.input;
}

static const Plan *flatten_node(Optimizer *optimizer, const Plan *plan) {
    Arena *arena = optimizer->arena;
    if (plan->kind == PLAN_JOIN && plan->join.is_lateral) {
        plan = flatten_lateral(optimizer, plan);
    }
    if (!plan_any_expression(plan, subquery_needs_join, NULL)) {
        return plan;
    }
    if (plan->kind == PLAN_VALUES) {
        const Plan *one_row = plan_make(arena, (Plan){.kind = PLAN_VALUES, .values.row_count = 1});
        plan = plan_expand(arena, one_row, plan->output, (size_t)plan->values.row_count, plan->values.cells);
    }
    if (plan->kind == PLAN_FILTER || plan_is_any_join(plan)) {
        return plan_is_any_join(plan) ? flatten_join(optimizer, plan)
                                      : flatten_filter(optimizer, plan_child(plan, 0), plan->filter.condition);
    }
    Flattening flattening = {.optimizer = optimizer, .input = plan_child(plan, 0)};
    plan = plan_map_expressions(arena, plan, flatten_expression, &flattening, NULL);
    return build_with_child(optimizer, plan, flattening.input);
}

const Plan *rewrite_flatten_subqueries(Optimizer *optimizer, const Plan *plan) {
    return build_with_output(optimizer,
                             flatten_node(optimizer, rewrite_children(optimizer, plan, rewrite_flatten_subqueries)),
                             plan->output);
}
