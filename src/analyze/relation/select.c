/* select.c: the select list, and a SELECT with its sorts and repartitions. */
#include "analyze/call/calls.h"
#include "analyze/generators.h"
#include "analyze/naming/column_names.h"
#include "analyze/naming/messages.h"
#include "analyze/naming/names.h"
#include "analyze/relation/block.h"
#include "analyze/relations.h"
#include "function/registry.h"
#include "plan/column_map.h"

/* A column is output as itself the first time. Anything else gets an alias, so that no id is output twice. The
 * block's lists grow in the arena of `taken`. */
static void add_item(QueryBlock *block, ColumnMap *taken, Symbol symbol, bool is_bare_column, bool uses_alias) {
    Arena *arena = block->analyzer->arena;
    const Expr *named = symbol.value;
    if (!is_bare_column || block->aggregation.has_sets || column_map_get(taken, named->id) ||
        !semantics_same_name(block->analyzer->semantics, symbol.name, named->name)) {
        named = expr_alias(arena, named, symbol.name);
    }
    if (!is_bare_column) {
        symbol = (Symbol){.name = symbol.name, .identity = named->id};
    }
    symbol.value = expr_column_of(arena, named);
    column_map_put(taken, named->id, named);
    list_push(taken->arena, &block->items, (SelectItem){.named = named, .uses_alias = uses_alias});
    list_push(taken->arena, &block->results, symbol);
}

static void add_symbols(QueryBlock *block, ColumnMap *taken, SymbolList symbols) {
    for (size_t at = 0; at < symbols.count; at++) {
        add_item(block, taken, symbols.items[at], symbols.items[at].value->kind == EXPR_COLUMN, false);
    }
}

/* The first of the input's symbols with each column's id. */
static NodeMap symbols_by_id(Arena *arena, SymbolList symbols) {
    NodeMap by_id = {.arena = arena};
    for (size_t at = symbols.count; at-- > 0;) {
        node_map_put_by_number(&by_id, symbols.items[at].value->id, &symbols.items[at]);
    }
    return by_id;
}

static bool add_generator(QueryBlock *block, ColumnMap *taken, Scope *scope, const Expr *expr) {
    Arena *arena = block->analyzer->arena;
    StrList names = {0};
    if (expr->kind == EXPR_ALIAS) {
        names = expr->name.data ? names_of_one(arena, expr->name) : expr->alias.names;
    }
    Generator generator;
    if (!resolve_generator(scope, expr_unaliased(expr), false, &generator) ||
        !generator_name_columns(block->analyzer, &generator, names)) {
        return error_at(block->analyzer->err, expr->origin);
    }
    list_push(arena, &block->steps, generator.step);
    for (size_t at = 0; at < generator.columns.count; at++) {
        add_item(block, taken, generator.columns.items[at], false, false);
        list_push(arena, &scope->aliases, block->results.items[block->results.count - 1]);
    }
    return true;
}

static bool add_expression(QueryBlock *block, ColumnMap *taken, const NodeMap *inputs, Scope *scope, const Expr *expr) {
    if (expr_unaliased(expr)->kind == EXPR_FUNCTION && generator_exists(expr_unaliased(expr)->name)) {
        return add_generator(block, taken, scope, expr);
    }
    if (expr->kind == EXPR_ALIAS && !expr->name.data) {
        error_set(block->analyzer->err, ERR_MULTI_ALIAS_WITHOUT_GENERATOR,
                  param_expr(block->analyzer, "expr", expr_unaliased(expr)));
        return error_at(block->analyzer->err, expr->origin);
    }
    *scope->subqueries = (ExprList){0};
    *scope->used_alias = false;
    const Expr *value = resolve_expression(scope, expr);
    if (!value) {
        return false;
    }
    bool is_column = (expr->kind == EXPR_NAME || expr->kind == EXPR_COLUMN) && value->kind == EXPR_COLUMN;
    const Symbol *column = is_column ? node_map_get_by_number(inputs, value->id) : NULL;
    Symbol symbol = column ? *column : (Symbol){0};
    symbol.name = column_name(scope, expr);
    symbol.value = value;
    symbol.hidden = false;
    add_item(block, taken, symbol, column != NULL, *scope->used_alias);
    if (expr->kind == EXPR_ALIAS ||
        (expr->kind == EXPR_NAME && value->kind != EXPR_COLUMN && expr->reference.parts.count > 1)) {
        list_push(block->analyzer->arena, &scope->aliases, block->results.items[block->results.count - 1]);
    }
    return true;
}

static bool add_items(QueryBlock *block, ColumnMap *taken, ExprList expressions) {
    NodeMap inputs = symbols_by_id(taken->arena, block->input.symbols);
    bool used_alias = false;
    Scope scope = {.analyzer = block->analyzer,
                   .clause = CLAUSE_SELECT,
                   .input = block->input.symbols,
                   .used_alias = &used_alias,
                   .aggregation = &block->aggregation,
                   .steps = &block->steps,
                   .subqueries = &(ExprList){0}};
    for (size_t at = 0; at < expressions.count; at++) {
        const Expr *expr = expressions.items[at];
        SymbolList columns = {0};
        if (!(expr->kind == EXPR_STAR ? star_expand(&scope, expr, &columns)
                                      : add_expression(block, taken, &inputs, &scope, expr))) {
            return false;
        }
        add_symbols(block, taken, columns);
    }
    return true;
}

/* A DataFrame keeps all that its analysis allocates, and may be one of thousands with thousands of columns each. So the
 * lists grow in a scratch arena, and only their last state is kept. */
static bool resolve_items(QueryBlock *block, ExprList expressions) {
    Arena *arena = block->analyzer->arena;
    ColumnMap taken = {.arena = arena_child(arena)};
    bool ok = add_items(block, &taken, expressions);
    size_t count = block->items.count;
    block->items =
        (SelectItems){.items = arena_copy(arena, block->items.items, count * sizeof(SelectItem)), .count = count};
    block->results =
        (SymbolList){.items = arena_copy(arena, block->results.items, count * sizeof(Symbol)), .count = count};
    arena_free(taken.arena);
    return ok;
}

/* Any key is NULL in the sets that lack it. */
static SymbolList as_nullable(Arena *arena, SymbolList symbols) {
    SymbolList copies = {0};
    for (size_t at = 0; at < symbols.count; at++) {
        Symbol symbol = symbols.items[at];
        Expr column = *symbol.value;
        column.nullable = true;
        symbol.value = expr_make(arena, column);
        list_push(arena, &copies, symbol);
    }
    return copies;
}

/* As in Spark, a subquery that aggregates reads the enclosing query only in its conditions. */
static bool check_uncorrelated(const QueryBlock *block) {
    ExprList computed = block->aggregation.keys;
    for (size_t at = 0; at < block->items.count; at++) {
        list_push(block->analyzer->arena, &computed, block->items.items[at].named);
    }
    for (size_t at = 0; block->analyzer->outer && at < computed.count; at++) {
        if (analyzer_contains_kind(computed.items[at], EXPR_OUTER_COLUMN)) {
            return error_set(block->analyzer->err, ERR_CORRELATED_REFERENCE,
                             param_expr(block->analyzer, "sqlExprs", expr_unaliased(computed.items[at])));
        }
    }
    return true;
}

static bool resolve_clauses(QueryBlock *block, const Plan *written) {
    Plan *select = arena_copy(block->analyzer->arena, written, sizeof(Plan));
    if (!resolve_time_windows(block, select)) {
        return false;
    }
    block->aggregation.has_sets = grouping_sets_among(select->select.group_by);
    if (block->aggregation.has_sets) {
        block->input.symbols = as_nullable(block->analyzer->arena, block->input.symbols);
    }
    if (!resolve_items(block, select->select.items)) {
        return false;
    }
    block->is_distinct = select->select.is_distinct;
    block->is_aggregated =
        select->select.group_by.count || select->select.having || block->aggregation.aggregates.count;
    if (block->is_aggregated && select->select.pipe_operator.data) {
        return error_set(block->analyzer->err, ERR_PIPE_OPERATOR_CONTAINS_AGGREGATE,
                         param_str("clause", select->select.pipe_operator));
    }
    return !block->is_aggregated || (resolve_grouping(block, select) && check_uncorrelated(block) &&
                                     (!select->select.having || resolve_having(block, select->select.having)));
}

/* Under a sort there may be any relation, which then stands for `SELECT *` of itself. */
static bool resolve_block(QueryBlock *block, const Plan *plan) {
    const Analyzer *analyzer = block->analyzer;
    bool is_select = (plan->kind == PLAN_SELECT || plan->kind == PLAN_PROJECT) && !plan->output.count;
    if (!resolve_relation(analyzer, is_select ? plan_child(plan, 0) : plan, &block->input)) {
        return false;
    }
    if (is_select) {
        return resolve_clauses(block, plan);
    }
    add_symbols(block, &(ColumnMap){.arena = analyzer->arena}, symbols_visible(analyzer->arena, block->input.symbols));
    return true;
}

bool resolve_select_over(const Analyzer *analyzer, Relation input, const Plan *select, Relation *relation) {
    QueryBlock block = {.analyzer = analyzer, .input = input};
    relation->plan = resolve_clauses(&block, select) ? select_build_rows(&block) : NULL;
    relation->symbols = block.results;
    return relation->plan;
}

static bool is_aggregate_call(const Expr *expr, UNUSED void *context) {
    const Function *function = expr->kind == EXPR_FUNCTION ? function_find(expr->name) : NULL;
    return function && function->aggregate;
}

static bool needs_sets_or_window(const Expr *expr, UNUSED void *context) {
    return expr->kind == EXPR_OVER || built_in_has_rule(expr, RULE_GROUPING) ||
           built_in_has_rule(expr, RULE_GROUPING_ID);
}

bool resolve_pipe_aggregate(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    Arena *arena = analyzer->arena;
    Relation input;
    if (!resolve_relation(analyzer, plan_child(plan, 0), &input)) {
        return false;
    }
    SymbolList columns = symbols_visible(arena, input.symbols);
    Plan select = {.kind = PLAN_SELECT};
    for (size_t at = 0; at < plan->aggregate.keys.count; at++) {
        const Expr *key = plan->aggregate.keys.items[at];
        int64_t position = 0;
        if (ordering_is_all(&(QueryBlock){.analyzer = analyzer}, key, columns)) {
            return error_set(analyzer->err, ERR_PIPE_AGGREGATE_UNSUPPORTED, param_text("case", "GROUP BY ALL"));
        }
        if (ordering_is_ordinal(&(QueryBlock){.analyzer = analyzer}, key, "spark.sql.groupByOrdinal", &position)) {
            if (position < 1 || position > (int64_t)columns.count) {
                return error_set(analyzer->err, ERR_GROUP_BY_POS_OUT_OF_RANGE, param_int("index", position),
                                 param_int("size", (int64_t)columns.count));
            }
            key = columns.items[position - 1].value;
        }
        list_push(arena, &select.select.items, key);
        list_push(arena, &select.select.group_by, expr_unaliased(key));
    }
    for (size_t at = 0; at < plan->aggregate.calls.count; at++) {
        if (expr_any(plan->aggregate.calls.items[at], needs_sets_or_window, NULL)) {
            return error_set(analyzer->err, ERR_PIPE_AGGREGATE_UNSUPPORTED,
                             param_text("case", "grouping() or a window"));
        }
        if (!expr_any(plan->aggregate.calls.items[at], is_aggregate_call, NULL)) {
            return error_set(analyzer->err, ERR_PIPE_AGGREGATE_WITHOUT_AGGREGATE,
                             param_expr(analyzer, "expr", plan->aggregate.calls.items[at]));
        }
    }
    list_append(arena, &select.select.items, plan->aggregate.calls);
    return resolve_select_over(analyzer, input, &select, relation);
}

static bool arranges_rows(const Plan *plan) {
    return plan->kind == PLAN_SORT || plan->kind == PLAN_REPARTITION || plan->kind == PLAN_HINT;
}

bool resolve_select(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    Arena *arena = analyzer->arena;
    PlanList orderings = {0};
    for (; arranges_rows(plan) && !plan->output.count; plan = plan_child(plan, 0)) {
        list_push(arena, &orderings, plan);
    }
    QueryBlock block = {.analyzer = analyzer};
    if (!resolve_block(&block, plan)) {
        return error_at(analyzer->err, plan->origin);
    }
    PlanList steps = {0};
    for (size_t at = orderings.count; at-- > 0;) {
        if (!resolve_ordering(&block, orderings.items[at], &steps)) {
            return error_at(analyzer->err, orderings.items[at]->origin);
        }
    }
    const Plan *rows = select_build_rows(&block);
    if (!rows) {
        return false;
    }
    for (size_t at = 0; at < steps.count; at++) {
        Plan step = *steps.items[at];
        step.children = PLAN_LIST(arena, rows);
        step.output = rows->output;
        rows = plan_make(arena, step);
    }
    *relation = (Relation){.plan = rows, .symbols = block.results};
    relation->plan = relation_plan(arena, *relation);
    return true;
}
