/* Hides the tests for NULL, and sees which columns are still read. */
#include "exec/scan/totals/null_tests.h"

#include "exec/scan/scan_plan.h"
#include "plan/column_map.h"

static const Expr *hide_null_test(const Expr *expr, void *arena, UNUSED Error *err) {
    bool counts = expr->kind == EXPR_AGGREGATE && expr_calls(expr, "count") && expr->call.phase == PHASE_WHOLE &&
                  !expr->call.is_distinct && !expr->call.filter;
    bool tests = counts || expr_calls(expr, "isnull") || expr_calls(expr, "isnotnull");
    if (tests && expr->children.count == 1 && expr_child(expr, 0)->kind == EXPR_COLUMN) {
        return expr_literal(arena, value_null(arena, expr->type));
    }
    return expr;
}

static bool note_column(const Expr *expr, void *columns) {
    if (expr->kind == EXPR_COLUMN) {
        column_map_put(columns, expr->id, expr);
    }
    return false;
}

static void note_values_read(ColumnMap *read, ExprList items) {
    for (size_t at = 0; at < items.count; at++) {
        Error never;
        expr_any(expr_rewrite_up(read->arena, items.items[at], hide_null_test, read->arena, &never), note_column, read);
    }
}

const Rdd *null_tests_attach(const Lowering *lowering, const Plan *aggregate, const Rdd *input) {
    Arena *arena = lowering->arena;
    const Rdd *scan = scan_past_runs(input);
    if (plan_child(aggregate, 0)->kind != PLAN_SCAN || scan->kind != &scan_rdd) {
        return input;
    }
    ColumnMap read = {.arena = arena};
    note_values_read(&read, aggregate->aggregate.keys);
    note_values_read(&read, aggregate->aggregate.calls);
    ScanParameters *parameters = arena_copy(arena, scan->parameters, sizeof(ScanParameters));
    const Plan *plan = parameters->plan;
    for (size_t at = 0; at < plan->output.count; at++) {
        const Expr *column = plan->output.items[at];
        if (!column_map_get(&read, column->id) && !type_is_nested(column->type)) {
            list_push(arena, &parameters->null_tested, (uint32_t)expr_find_column(plan->columns, column->id));
        }
    }
    if (!parameters->null_tested.count) {
        return input;
    }
    Rdd told = *scan;
    told.parameters = parameters;
    return scan_join_small_files(lowering, plan->scan.listing, rdd_make(arena, told));
}
