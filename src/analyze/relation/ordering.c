/* ordering.c: ORDER BY, SORT BY, DISTRIBUTE BY and the hints that repartition. */
#include "analyze/expression/subqueries.h"
#include "analyze/naming/messages.h"
#include "analyze/relation/block.h"

static bool is_unsortable_subquery(const Expr *expr, void *analyzer) {
    Analyzer *own = analyzer;
    if (expr_subquery(expr) && expr->subquery.kind != SUBQUERY_SCALAR) {
        return !error_set(own->err, ERR_IN_EXISTS_SUBQUERY_IN_ORDER);
    }
    return expr_subquery(expr) && subquery_outer_columns(own->arena, expr_subquery(expr)).count &&
           !error_set(own->err, ERR_CORRELATED_SUBQUERY_IN_ORDER);
}

/* A column with the value of `expr`, added to the block if it is not a result. */
static const Expr *resolve_key(QueryBlock *block, const Expr *expr) {
    const Analyzer *analyzer = block->analyzer;
    Arena *arena = analyzer->arena;
    Scope scope = {.analyzer = analyzer, .results = block->results};
    if (!block->is_distinct) {
        scope.input = block->input.symbols;
        scope.aggregation = block->is_aggregated ? &block->aggregation : NULL;
    }
    const Expr *value =
        block->is_distinct ? resolve_expression(&scope, expr) : resolve_after_select(block, &scope, expr);
    if (!value) {
        return NULL;
    }
    for (size_t at = 0; at < block->items.count; at++) {
        const Expr *result = block->results.items[at].value;
        if (expr_equal(value, result) ||
            (expr_same_result(arena, value, block->items.items[at].named) && expr_is_deterministic(value))) {
            return result;
        }
    }
    if (expr_any(value, is_unsortable_subquery, (void *)analyzer)) {
        return NULL;
    }
    const Expr *named = value->kind == EXPR_COLUMN ? value : expr_alias(arena, value, expr_text(arena, value));
    if (expr_find_column(block->extra_columns, named->id) == SIZE_MAX) {
        list_push(arena, &block->extra_columns, named);
    }
    return expr_column_of(arena, named);
}

static bool add_sort_key(const Analyzer *analyzer, const Expr *written, const Expr *column, ExprList *keys) {
    const Expr *key = make_sort_key(analyzer->arena, written, column);
    if (!analyzer_check_sort_key(analyzer, key)) {
        return false;
    }
    list_push(analyzer->arena, keys, key);
    return true;
}

static const Expr *result_at(const QueryBlock *block, int64_t position, Origin origin) {
    if (position < 1 || position > (int64_t)block->results.count) {
        error_set(block->analyzer->err, ERR_ORDER_BY_POS_OUT_OF_RANGE, param_int("index", position),
                  param_int("size", (int64_t)block->results.count));
        error_at(block->analyzer->err, origin);
        return NULL;
    }
    return block->results.items[position - 1].value;
}

static bool resolve_sort(QueryBlock *block, ExprList written, bool within_partitions, PlanList *steps) {
    const Analyzer *analyzer = block->analyzer;
    const Expr *first = written.items[0]->children.items[0];
    bool by_all = written.count == 1 && ordering_is_all(block, first, block->results) &&
                  ordering_is_all(block, first, block->input.symbols);
    Plan sort = {.kind = PLAN_SORT, .sort.within_partitions = within_partitions};
    for (size_t at = 0; at < (by_all ? block->results.count : written.count); at++) {
        const Expr *key = written.items[by_all ? 0 : at];
        int64_t position = (int64_t)at + 1;
        const Expr *column =
            by_all || ordering_is_ordinal(block, key->children.items[0], "spark.sql.orderByOrdinal", &position)
                ? result_at(block, position, key->origin)
                : resolve_key(block, key->children.items[0]);
        if (!column || !add_sort_key(analyzer, key, column, &sort.sort.keys)) {
            return false;
        }
    }
    list_push(analyzer->arena, steps, plan_make(analyzer->arena, sort));
    return true;
}

static bool resolve_repartition(QueryBlock *block, ExprList written, int64_t partitions, PlanList *steps) {
    Plan repartition = {.kind = PLAN_REPARTITION, .repartition.partition_count = partitions};
    for (size_t at = 0; at < written.count; at++) {
        const Expr *column = resolve_key(block, written.items[at]);
        if (!column) {
            return false;
        }
        list_push(block->analyzer->arena, &repartition.repartition.keys, column);
    }
    list_push(block->analyzer->arena, steps, plan_make(block->analyzer->arena, repartition));
    return true;
}

static void add_coalesce(Arena *arena, int64_t partitions, PlanList *steps) {
    Plan coalesce = {
        .kind = PLAN_REPARTITION, .repartition.partition_count = partitions, .repartition.is_coalesce = true};
    list_push(arena, steps, plan_make(arena, coalesce));
}

/* Sorted rows are in ranges. */
static bool resolve_range_partitioning(QueryBlock *block, ExprList columns, int64_t partitions, PlanList *steps) {
    Arena *arena = block->analyzer->arena;
    ExprList keys = {0};
    for (size_t at = 0; at < columns.count; at++) {
        Expr key = {
            .kind = EXPR_SORT_KEY, .children = EXPR_LIST(arena, columns.items[at]), .sort_key.nulls_first = true};
        list_push(arena, &keys, expr_make(arena, key));
    }
    if (!resolve_sort(block, keys, false, steps)) {
        return false;
    }
    Plan sort = *steps->items[steps->count - 1];
    sort.sort.range_count = partitions;
    steps->items[steps->count - 1] = plan_make(arena, sort);
    return true;
}

/* A hint takes a number of partitions, columns, or the one and then the other. */
static bool resolve_hint(QueryBlock *block, const Plan *hint, PlanList *steps) {
    ExprList columns = hint->hint.parameters;
    const Expr *first = columns.count ? columns.items[0] : NULL;
    bool has_count = first && first->kind == EXPR_LITERAL && type_is_integral(first->type);
    int64_t partitions = has_count ? (int64_t)vector_integer_at(expr_value(first), 0) : 0;
    columns = has_count ? (ExprList){.items = columns.items + 1, .count = columns.count - 1} : columns;
    bool coalesces = str_is(hint->hint.name, "coalesce");
    bool by_range = str_is(hint->hint.name, "repartition_by_range");
    bool valid = (!has_count || (partitions > 0 && partitions <= INT32_MAX)) &&
                 (coalesces ? has_count && !columns.count : !by_range || columns.count);
    for (size_t at = 0; at < columns.count; at++) {
        valid &= columns.items[at]->kind == EXPR_NAME;
    }
    if (!valid) {
        return error_set(block->analyzer->err, ERR_INVALID_HINT_PARAMETERS, param_str("hintName", hint->hint.name));
    }
    if (coalesces) {
        add_coalesce(block->analyzer->arena, partitions, steps);
        return true;
    }
    return by_range ? resolve_range_partitioning(block, columns, partitions, steps)
                    : resolve_repartition(block, columns, partitions, steps);
}

bool resolve_ordering(QueryBlock *block, const Plan *node, PlanList *steps) {
    switch (node->kind) {
    case PLAN_SORT: return resolve_sort(block, node->sort.keys, node->sort.within_partitions, steps);
    case PLAN_HINT: return resolve_hint(block, node, steps);
    default: return resolve_repartition(block, node->repartition.keys, node->repartition.partition_count, steps);
    }
}
