/* Finds an aggregate of counts, minimums and maximums over a scan, grouped by nothing but partition columns, and has
 * the scan give totals (totals.h). The aggregate then sums the counts. */
#include "exec/scan/leaves.h"
#include "exec/scan/scan_plan.h"
#include "exec/scan/through_projections.h"
#include "exec/scan/totals/null_tests.h"

typedef struct TotalsPlan {
    Arena *arena;
    const Plan *scan;
    Totals totals;
    ExprList columns; /* one for each total */
    ExprList calls;   /* over those */
    ExprList results; /* the aggregate's own, from the keys and those calls */
} TotalsPlan;

/* The keys and calls of the aggregate over the scan's output, or none if anything but projections lies between. */
static ExprList restate_over_scan(Arena *arena, const Plan *aggregate, const Rdd **rdd) {
    ExprList items = {0}, columns = plan_child(aggregate, 0)->output;
    list_append(arena, &items, aggregate->aggregate.keys);
    list_append(arena, &items, aggregate->aggregate.calls);
    for (;; *rdd = scan_past_runs((*rdd)->dependencies.items[0].parent)) {
        bool is_scan = (*rdd)->kind == &scan_rdd;
        if (!is_scan && (*rdd)->kind != &project_rdd) {
            return (ExprList){0};
        }
        const Plan *plan = is_scan ? ((const ScanParameters *)(*rdd)->parameters)->plan : (*rdd)->parameters;
        for (size_t at = 0; at < items.count; at++) {
            items.items[at] = expr_in_terms_of(arena, expr_unaliased(items.items[at]), columns,
                                               is_scan ? plan->output : plan->project.items);
            if (!items.items[at]) {
                return (ExprList){0};
            }
        }
        if (is_scan) {
            return items;
        }
        columns = plan_child(plan, 0)->output;
    }
}

static uint32_t output_position(const TotalsPlan *planned, const Expr *column) {
    return (uint32_t)expr_find_column(planned->scan->output, column->id);
}

static bool add_key(TotalsPlan *planned, const Expr *key) {
    ExprList read = {0};
    expr_collect_columns(planned->arena, key, &read);
    for (size_t at = 0; at < read.count; at++) {
        const Expr *column = read.items[at];
        if (expr_find_column(plan_scan_partition_columns(planned->scan), column->id) == SIZE_MAX) {
            return false;
        }
        if (expr_find_column(planned->columns, column->id) == SIZE_MAX) {
            list_push(planned->arena, &planned->totals,
                      (Total){.kind = TOTAL_KEY, .column = output_position(planned, column)});
            list_push(planned->arena, &planned->columns, column);
        }
    }
    return expr_is_deterministic(key);
}

static bool find_total(const TotalsPlan *planned, const Expr *call, Total *total) {
    if (call->call.phase != PHASE_WHOLE || call->call.is_distinct || call->call.filter || call->children.count > 1) {
        return false;
    }
    const Expr *argument = call->children.count ? expr_child(call, 0) : NULL;
    if (!argument || (argument->kind == EXPR_LITERAL && !expr_is_null(argument))) {
        *total = (Total){.kind = TOTAL_ROWS};
        return expr_calls(call, "count");
    }
    if (argument->kind != EXPR_COLUMN) {
        return false;
    }
    *total = (Total){.kind = TOTAL_VALUES, .column = output_position(planned, argument)};
    if (expr_calls(call, "min") || expr_calls(call, "max")) {
        total->kind = expr_calls(call, "min") ? TOTAL_MINIMUM : TOTAL_MAXIMUM;
        return true;
    }
    return expr_calls(call, "count");
}

static bool add_call(TotalsPlan *planned, const Expr *call, const Expr *result) {
    Arena *arena = planned->arena;
    Total total;
    if (!find_total(planned, call, &total)) {
        return false;
    }
    bool counts = total.kind == TOTAL_ROWS || total.kind == TOTAL_VALUES;
    const Expr *column = expr_new_column(arena, STR("total"), call->type, true);
    Error never;
    const Expr *merged = expr_call(arena, counts ? STR("sum") : str_from(call->call.function->name),
                                   EXPR_LIST(arena, column), call->call.semantics, &never);
    if (!merged) {
        return false;
    }
    merged = expr_alias(arena, merged, result->name);
    const Expr *value = expr_column_of(arena, merged);
    if (counts) {
        const Expr *zero = expr_literal(arena, value_integer(arena, call->type, 0));
        value = expr_make(arena,
                          (Expr){.kind = EXPR_COALESCE, .type = call->type, .children = EXPR_LIST(arena, value, zero)});
    }
    list_push(arena, &planned->totals, total);
    list_push(arena, &planned->columns, column);
    list_push(arena, &planned->calls, merged);
    list_push(arena, &planned->results, expr_alias_as(arena, value, result));
    return true;
}

/* Where corrupt files are ignored, the rows of one count only up to its damage, which takes reading them to find. */
static bool may_give_totals(const Plan *scan) {
    DataFileList files = scan->scan.listing->files;
    return files.count > 0 && files.items[0].summary && files.items[0].summary->rows_are_exact &&
           !str_is_fold(options_get(scan->scan.source->options, "ignoreCorruptFiles"), "true");
}

static const Rdd *lower_totals(const Lowering *lowering, const Plan *plan, const TotalsPlan *planned, ExprList keys,
                               const Rdd *scan, Error *err) {
    Arena *arena = lowering->arena;
    ScanParameters *parameters = arena_copy(arena, scan->parameters, sizeof(ScanParameters));
    parameters->totals = planned->totals;
    Rdd totals = *scan;
    totals.parameters = parameters;
    totals.schema = expr_schema(arena, planned->columns);
    totals.label = scan->label.data ? arena_format(arena, "%.*s, as totals", STR_ARG(scan->label)) : scan->label;

    Plan rows = *plan_empty(arena, planned->columns);
    rows.estimated_rows = plan_child(plan, 0)->estimated_rows;
    Plan merge = *plan_aggregate(arena, plan_make(arena, rows), keys, planned->calls);
    merge.estimated_rows = plan->estimated_rows;
    const Rdd *input = scan_join_small_files(lowering, planned->scan->scan.listing, rdd_make(arena, totals));
    const Rdd *merged = lower_aggregate(lowering, plan_make(arena, merge), input, err);
    return merged ? lower_project(lowering, plan_project(arena, plan_make(arena, merge), planned->results), merged, err)
                  : NULL;
}

const Rdd *lower_any_aggregate(const Lowering *lowering, const Plan *plan, const Rdd *input, Error *err) {
    Arena *arena = lowering->arena;
    const Rdd *scan = scan_past_runs(input);
    bool applies = !lowering->execution->takes_no_shortcuts && !plan->aggregate.within_partitions;
    ExprList items = applies ? restate_over_scan(arena, plan, &scan) : (ExprList){0}, keys = {0};
    TotalsPlan planned = {.arena = arena,
                          .scan = items.count ? ((const ScanParameters *)scan->parameters)->plan : NULL};
    bool trusts_statistics = planned.scan && may_give_totals(planned.scan);
    applies = trusts_statistics;
    for (size_t at = 0; applies && at < plan->aggregate.keys.count; at++) {
        applies = add_key(&planned, items.items[at]);
        list_push(arena, &keys, expr_alias(arena, items.items[at], plan->output.items[at]->name));
        list_push(arena, &planned.results,
                  expr_alias_as(arena, expr_column_of(arena, keys.items[at]), plan->output.items[at]));
    }
    for (size_t at = keys.count; applies && at < items.count; at++) {
        applies = add_call(&planned, items.items[at], plan->output.items[at]);
    }
    if (applies && planned.totals.count > 0) {
        return lower_totals(lowering, plan, &planned, keys, scan, err);
    }
    return lower_aggregate(lowering, plan, trusts_statistics ? null_tests_attach(lowering, plan, input) : input, err);
}
