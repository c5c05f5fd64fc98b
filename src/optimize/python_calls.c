/* python_calls.c: moves each call of a Python function out of its expression, into a PLAN_PYTHON below the node. As in
 * Spark, the function then sees every row, also those for which a CASE would not have asked it. */
#include "optimize/join/ranked.h"
#include "plan/external/python_function.h"

static bool is_python(const Expr *expr, UNUSED void *context) { return expr_is_python_call(expr); }

bool expr_contains_python(const Expr *expr) { return expr_any(expr, is_python, NULL); }

/* The calls that one operator takes: aliases of those whose arguments are all at hand in one child. */
typedef struct Extraction {
    Arena *arena;
    ColumnMap available;
    ExprList calls;
    bool is_full; /* its call needs a worker to itself */
} Extraction;

static const Expr *take_call(const Expr *expr, void *context, Error *err) {
    Extraction *extraction = context;
    Arena *arena = extraction->arena;
    bool is_ready = expr_is_python_call(expr) && expr_reads_only(expr, &extraction->available);
    for (size_t at = 0; is_ready && at < expr->children.count; at++) {
        is_ready = !expr_contains_python(expr->children.items[at]);
    }
    if (!is_ready) {
        return expr_map_children(arena, expr, take_call, context, err);
    }
    for (size_t at = 0; expr_is_deterministic(expr) && at < extraction->calls.count; at++) {
        if (expr_equal(expr_unaliased(extraction->calls.items[at]), expr)) {
            return expr_column_of(arena, extraction->calls.items[at]);
        }
    }
    PythonFunction function = python_function_of(arena, python_call_value(expr));
    bool shares = python_function_shape(&function) == PYTHON_SCALAR;
    if (extraction->is_full || (!shares && extraction->calls.count)) {
        return expr;
    }
    extraction->is_full = !shares;
    list_push(arena, &extraction->calls, expr_alias(arena, expr, function.name));
    return expr_column_of(arena, extraction->calls.items[extraction->calls.count - 1]);
}

/* The node itself if no call can be taken from over that child. */
static const Plan *extract_over_child(Optimizer *optimizer, const Plan *plan, size_t child) {
    Arena *arena = optimizer->arena;
    const Plan *input = plan_child(plan, child);
    Extraction extraction = {.arena = arena, .available = column_map_of(arena, input->output)};
    const Plan *rewritten = plan_map_expressions(arena, plan, take_call, &extraction, optimizer->err);
    if (!extraction.calls.count) {
        return plan;
    }
    Plan python = {.kind = PLAN_PYTHON,
                   .children = PLAN_LIST(arena, input),
                   .python.calls = extraction.calls,
                   .output = input->output};
    for (size_t at = 0; at < extraction.calls.count; at++) {
        list_push(arena, &python.output, expr_column_of(arena, extraction.calls.items[at]));
    }
    PlanList children = plan_list(arena, plan->children.items, plan->children.count);
    children.items[child] = plan_make(arena, python);
    return build_with_children(optimizer, rewritten, children);
}

static const Plan *extract_all(Optimizer *optimizer, const Plan *plan) {
    for (size_t child = 0; child < plan->children.count; child++) {
        for (const Plan *before = NULL; before != plan;) {
            before = plan;
            plan = extract_over_child(optimizer, plan, child);
        }
    }
    return plan;
}

/* The conditions that need no Python are tested first. Those that need both sides of an inner join follow it. */
static const Plan *split_conditions(Optimizer *optimizer, const Plan *plan) {
    Arena *arena = optimizer->arena;
    ExprList conditions = expr_conjuncts(arena, plan_condition(plan)), early = {0}, late = {0};
    for (size_t at = 0; at < conditions.count; at++) {
        list_push(arena, expr_contains_python(conditions.items[at]) ? &late : &early, conditions.items[at]);
    }
    if (plan->kind == PLAN_FILTER) {
        return build_with_conditions(optimizer, build_with_conditions(optimizer, plan_child(plan, 0), early), late);
    }
    Plan join = *plan;
    join.join.condition = expr_and(arena, early);
    join.output = plan_join_output(arena, &join);
    return build_with_conditions(optimizer, plan_make(arena, join), late);
}

static bool node_calls_python(const Plan *plan, UNUSED void *context) {
    return plan_any_expression(plan, is_python, NULL);
}

/* Spark takes the calls out last, when filters have moved below them and the columns that nothing reads are gone. */
const Plan *rewrite_delay_python_calls(Optimizer *optimizer, const Plan *plan) {
    if (!plan_any(plan, node_calls_python, NULL)) {
        return plan;
    }
    return rewrite_defer_python_columns(optimizer,
                                        rewrite_push_python_filters(optimizer, rewrite_prune_columns(optimizer, plan)));
}

const Plan *rewrite_extract_python_calls(Optimizer *optimizer, const Plan *plan) {
    plan = rewrite_children(optimizer, plan, rewrite_extract_python_calls);
    if (plan->kind == PLAN_PYTHON || plan->kind == PLAN_PYTHON_MAP || !plan_any_expression(plan, is_python, NULL)) {
        return plan;
    }
    const Plan *result = extract_all(optimizer, plan->kind == PLAN_FILTER ? split_conditions(optimizer, plan) : plan);
    if (plan->kind == PLAN_RANKED_JOIN && plan_any_expression(result, is_python, NULL)) {
        result = rewrite_extract_python_calls(optimizer, ranked_join_as_window(optimizer, result));
    } else if (plan->kind == PLAN_JOIN && plan_any_expression(result, is_python, NULL)) {
        Error err;
        if (plan->join.type == JOIN_INNER) {
            result = extract_all(optimizer, split_conditions(optimizer, result));
        } else if (!error_set(&err, ERR_PYTHON_UDF_IN_ON_CLAUSE)) {
            optimizer_fail(optimizer, &err);
        }
    }
    return build_with_output(optimizer, result, plan->output);
}
