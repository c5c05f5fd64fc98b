/* rows.c: filters, sorts and limits. */
#include "dataframe/steps/rows.h"

#include "analyze/call/calls.h"
#include "dataframe/steps/steps.h"
#include "session/query.h"

bool rows_keep_symbols(FrameBuilder *builder) {
    const FrameInput *input = frame_builder_input(builder, 0);
    Relation *relation = &builder->frame->relation;
    ColumnMap output = column_map_of(builder->arena, relation->plan->output);
    relation->symbols = (SymbolList){0};
    for (size_t at = 0; at < input->relation.symbols.count; at++) {
        if (column_map_get(&output, input->relation.symbols.items[at].value->id)) {
            list_push(builder->arena, &relation->symbols, input->relation.symbols.items[at]);
        }
    }
    return true;
}

typedef struct ColumnSearch {
    FrameBuilder *builder;
    ColumnMap available;
} ColumnSearch;

static bool refuses_column(const Expr *expr, void *context) {
    ColumnSearch *search = context;
    if (expr->kind != EXPR_COLUMN || column_map_get(&search->available, expr->id)) {
        return false;
    }
    return !frame_builder_refuse(search->builder, ERR_CANNOT_RESOLVE_DATAFRAME_COLUMN, param_id("name", expr->name));
}

Relation rows_reach(FrameBuilder *builder, ExprList expressions) {
    const FrameInput *input = frame_builder_input(builder, 0);
    Relation relation = frame_reach(&builder->analyzer, input, expressions, true);
    if (input->frame->grouping) {
        ColumnSearch search = {.builder = builder, .available = column_map_of(builder->arena, relation.plan->output)};
        for (size_t at = 0; at < expressions.count; at++) {
            expr_any(expressions.items[at], refuses_column, &search);
        }
    }
    return relation;
}

bool rows_apply(FrameBuilder *builder, Plan node, ExprList expressions) {
    return frame_builder_analyze_over(builder, rows_reach(builder, expressions), node) && rows_keep_symbols(builder);
}

const Expr *rows_add_column(FrameBuilder *builder, Relation rows, const Expr *value) {
    ExprList items = relation_columns(builder->arena, rows);
    list_push(builder->arena, &items, unresolved_alias(builder, value, STR("draw")));
    if (!frame_builder_analyze_select(builder, rows, items)) {
        return NULL;
    }
    return builder->frame->relation.symbols.items[items.count - 1].value;
}

/* ---- Filters and sorts. ---- */

/* A result of the aggregation `context`, which is about to be resolved again, as the expression that gives it. */
static const Expr *as_written(const Expr *expr, void *context, UNUSED Error *err) {
    const Frame *aggregation = context;
    SymbolList results = aggregation->relation.symbols;
    ExprList items = aggregation->grouping->select.items;
    for (size_t at = 0; expr->kind == EXPR_COLUMN && items.count == results.count && at < items.count; at++) {
        if (results.items[at].value->id == expr->id) {
            return expr_unaliased(items.items[at]);
        }
    }
    return expr;
}

/* Whether a step failed as one does that reads the aggregation's own input. */
static bool may_need_groups(const FrameBuilder *builder) {
    switch (builder->err->condition) {
    case ERR_INVALID_WHERE_CONDITION:
    case ERR_UNSUPPORTED_EXPR_FOR_OPERATOR:
    case ERR_UNRESOLVED_COLUMN:
    case ERR_CANNOT_RESOLVE_DATAFRAME_COLUMN: return frame_builder_input(builder, 0)->frame->grouping;
    default: return false;
    }
}

/* A filter or a sort just after an aggregation may call aggregates and repeat keys, as HAVING and ORDER BY do. */
static bool apply_to_groups(FrameBuilder *builder, Plan node) {
    const FrameInput *input = frame_builder_input(builder, 0);
    Arena *arena = builder->arena;
    if (!may_need_groups(builder)) {
        return false;
    }
    builder->failed = false;
    Plan select = *input->frame->grouping;
    if (node.kind == PLAN_FILTER) {
        select.select.having = expr_rewrite_up(arena, node.filter.condition, as_written, input->frame, builder->err);
    }
    for (size_t at = 0; node.kind == PLAN_SORT && at < node.sort.keys.count; at++) {
        node.sort.keys.items[at] =
            expr_rewrite_up(arena, node.sort.keys.items[at], as_written, input->frame, builder->err);
    }
    Relation rows = frame_reach(&builder->analyzer, input->frame->inputs.items, select.select.items, false);
    const Plan *groups = unresolved_over(builder, unresolved_leaf(builder, rows), select);
    if (!frame_builder_analyze(builder, node.kind == PLAN_FILTER ? groups : unresolved_over(builder, groups, node))) {
        return false;
    }
    frame_builder_keep_lineage(builder);
    return true;
}

typedef struct ResultSubstitution {
    Arena *arena;
    const Frame *aggregation;
} ResultSubstitution;

static const Expr *as_results(const Expr *expr, void *context, Error *err) {
    const ResultSubstitution *substitution = context;
    SymbolList results = substitution->aggregation->relation.symbols;
    ExprList items = substitution->aggregation->grouping->select.items;
    for (size_t at = 0; items.count == results.count && at < items.count; at++) {
        if (expr_equal(expr, expr_unaliased(items.items[at]))) {
            return results.items[at].value;
        }
    }
    return expr_map_children(substitution->arena, expr, as_results, context, err);
}

/* What an aggregation has computed already is read from its rows, which may be cached. */
static bool apply_to_results(FrameBuilder *builder, Plan node) {
    Arena *arena = builder->arena;
    if (!may_need_groups(builder)) {
        return false;
    }
    builder->failed = false;
    ResultSubstitution substitution = {.arena = arena, .aggregation = frame_builder_input(builder, 0)->frame};
    if (node.kind == PLAN_FILTER) {
        node.filter.condition = as_results(node.filter.condition, &substitution, builder->err);
        return rows_apply(builder, node, EXPR_LIST(arena, node.filter.condition));
    }
    return expr_map_list(arena, &node.sort.keys, as_results, &substitution, builder->err) &&
           rows_apply(builder, node, node.sort.keys);
}

static bool filter_or_sort(FrameBuilder *builder, Plan node, ExprList expressions) {
    return !builder->failed && (rows_apply(builder, node, expressions) || apply_to_results(builder, node) ||
                                apply_to_groups(builder, node));
}

bool dataframe_filter(FrameBuilder *builder, const Expr *condition) {
    Plan filter = {.kind = PLAN_FILTER, .filter.condition = condition};
    return filter_or_sort(builder, filter, EXPR_LIST(builder->arena, condition));
}

bool dataframe_sort(FrameBuilder *builder, ExprList keys, bool within_partitions) {
    if (!keys.count) {
        return frame_builder_invalid(builder, "a sort needs a key");
    }
    Plan sort = {.kind = PLAN_SORT, .sort.keys = keys, .sort.within_partitions = within_partitions};
    return filter_or_sort(builder, sort, keys);
}

/* ---- Limits. ---- */

bool dataframe_limit(FrameBuilder *builder, int32_t count) {
    Plan limit = {.kind = PLAN_LIMIT, .limit.written_count = make_integer(builder->arena, TYPE_INT, count)};
    return rows_apply(builder, limit, (ExprList){0});
}

bool dataframe_offset(FrameBuilder *builder, int32_t count) {
    Plan offset = {.kind = PLAN_LIMIT, .limit.written_offset = make_integer(builder->arena, TYPE_INT, count)};
    return rows_apply(builder, offset, (ExprList){0});
}

bool dataframe_tail(FrameBuilder *builder, int32_t count) {
    const Plan *input = relation_plan(builder->arena, frame_builder_input(builder, 0)->relation);
    const Plan *rows = query_materialize(builder->request, STR("tail"), input, builder->err);
    if (!rows) {
        return false;
    }
    builder->frame->is_action = true;
    int64_t skipped = (int64_t)plan_handle(rows)->row_count - MAX(count, 0);
    return frame_builder_adopt(builder, plan_limit(builder->arena, rows, -1, MAX(skipped, 0)));
}

bool dataframe_unchanged(FrameBuilder *builder) {
    builder->frame->relation = frame_builder_input(builder, 0)->relation;
    return !builder->failed;
}
