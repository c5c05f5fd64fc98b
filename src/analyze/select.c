/* select.c: the select list, and the plan that a SELECT with its sorts and repartitions becomes. */
#include "analyze/block.h"
#include "plan/column_map.h"

/* A column is output as itself the first time. Anything else gets an alias, so that no id is output twice. */
static void add_item(Block *block, ColumnMap *taken, Symbol symbol, bool is_bare_column, bool uses_alias) {
    Arena *arena = block->analyzer->arena;
    const Expr *named = symbol.value;
    if (!is_bare_column || column_map_get(taken, named->id)) {
        named = expr_alias(arena, named, symbol.name);
    }
    if (!is_bare_column) {
        symbol = (Symbol){.name = symbol.name, .identity = named->id};
    }
    symbol.value = expr_column_of(arena, named);
    column_map_put(taken, named->id, named);
    list_push(arena, &block->items, (SelectItem){named, uses_alias});
    list_push(arena, &block->results, symbol);
}

static void add_symbols(Block *block, ColumnMap *taken, SymbolList symbols) {
    for (size_t at = 0; at < symbols.count; at++) {
        add_item(block, taken, symbols.items[at], symbols.items[at].value->kind == EXPR_COLUMN, false);
    }
}

static const Symbol *input_symbol(const Block *block, const Expr *value) {
    for (size_t at = 0; value->kind == EXPR_COLUMN && at < block->input.symbols.count; at++) {
        if (block->input.symbols.items[at].value->id == value->id) {
            return &block->input.symbols.items[at];
        }
    }
    return NULL;
}

static bool add_expression(Block *block, ColumnMap *taken, Scope *scope, const Expr *expr) {
    *scope->used_alias = false;
    const Expr *value = resolve_expression(scope, expr);
    if (!value) {
        return false;
    }
    const Symbol *column = expr->kind == EXPR_NAME ? input_symbol(block, value) : NULL;
    Symbol symbol = column ? *column : (Symbol){0};
    symbol.name = column_name(scope, expr);
    symbol.value = value;
    symbol.hidden = false;
    add_item(block, taken, symbol, column != NULL, *scope->used_alias);
    if (expr->kind == EXPR_ALIAS) {
        list_push(block->analyzer->arena, &scope->aliases, block->results.items[block->results.count - 1]);
    }
    return true;
}

static bool resolve_items(Block *block, ExprList expressions) {
    ColumnMap taken = {.arena = block->analyzer->arena};
    bool used_alias = false;
    Scope scope = {.analyzer = block->analyzer,
                   .clause = CLAUSE_SELECT,
                   .input = block->input.symbols,
                   .used_alias = &used_alias,
                   .aggregation = &block->aggregation};
    for (size_t at = 0; at < expressions.count; at++) {
        const Expr *expr = expressions.items[at];
        SymbolList columns = {0};
        if (!(expr->kind == EXPR_STAR ? expand_star(&scope, expr, &columns)
                                      : add_expression(block, &taken, &scope, expr))) {
            return false;
        }
        add_symbols(block, &taken, columns);
    }
    return true;
}

/* Under a sort there may be any relation, which then stands for `SELECT *` of itself. */
static bool resolve_block(Block *block, const Plan *plan) {
    const Analyzer *analyzer = block->analyzer;
    bool is_select = (plan->kind == PLAN_SELECT || plan->kind == PLAN_PROJECT) && !plan->output.count;
    if (!resolve_relation(analyzer, is_select ? plan_child(plan, 0) : plan, &block->input)) {
        return false;
    }
    if (!is_select) {
        add_symbols(block, &(ColumnMap){.arena = analyzer->arena},
                    visible_symbols(analyzer->arena, block->input.symbols));
        return true;
    }
    if (!resolve_items(block, plan->expressions)) {
        return false;
    }
    block->is_distinct = plan->distinct;
    block->is_aggregated = plan->keys.count || plan->condition || block->aggregation.aggregates.count;
    return !block->is_aggregated ||
           (resolve_grouping(block, plan) && (!plan->condition || resolve_having(block, plan->condition)));
}

static const Plan *with_more_columns(Arena *arena, const Plan *plan, ExprList aliases) {
    ExprList expressions = plan->output;
    list_append(arena, &expressions, aliases);
    return aliases.count ? plan_project(arena, plan, expressions) : plan;
}

/* Adds the select list to the plan's columns. An item that uses an alias is computed in a step after that alias. */
static const Plan *with_select_list(const Block *block, const Plan *plan) {
    Arena *arena = block->analyzer->arena;
    ExprList step = {0};
    for (size_t at = 0; at < block->items.count; at++) {
        SelectItem item = block->items.items[at];
        if (item.uses_alias) {
            plan = with_more_columns(arena, plan, step);
            step = (ExprList){0};
        }
        if (item.named->kind == EXPR_ALIAS) {
            list_push(arena, &step, item.named);
        }
    }
    return with_more_columns(arena, plan, step);
}

/* Everything up to the sorts. It outputs the results, and then the extra columns. */
static const Plan *build_rows(const Block *block) {
    Arena *arena = block->analyzer->arena;
    const Plan *plan = block->input.plan;
    if (block->is_aggregated) {
        plan = plan_aggregate(arena, plan, block->aggregation.keys, block->aggregation.aggregates);
    }
    ExprList outputs = {0};
    bool in_steps = block->having || (block->extra_columns.count && !block->is_distinct);
    for (size_t at = 0; at < block->items.count; at++) {
        list_push(arena, &outputs, block->items.items[at].named);
        in_steps |= block->items.items[at].uses_alias;
    }
    if (in_steps) {
        plan = with_select_list(block, plan);
        plan = block->having ? plan_filter(arena, plan, block->having) : plan;
        outputs = symbol_values(arena, block->results);
    }
    if (block->is_distinct) {
        plan = distinct_rows(block->analyzer, plan_project(arena, plan, outputs));
        return plan ? with_more_columns(arena, plan, block->extra_columns) : NULL;
    }
    list_append(arena, &outputs, block->extra_columns);
    return plan_project(arena, plan, outputs);
}

bool resolve_select(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    Arena *arena = analyzer->arena;
    PlanList orderings = {0};
    for (; (plan->kind == PLAN_SORT || plan->kind == PLAN_REPARTITION) && !plan->output.count;
         plan = plan_child(plan, 0)) {
        list_push(arena, &orderings, plan);
    }
    Block block = {.analyzer = analyzer};
    if (!resolve_block(&block, plan)) {
        return error_at(analyzer->err, plan->origin);
    }
    PlanList steps = {0};
    for (size_t at = orderings.count; at-- > 0;) {
        if (!resolve_ordering(&block, orderings.items[at], &steps)) {
            return error_at(analyzer->err, orderings.items[at]->origin);
        }
    }
    const Plan *rows = build_rows(&block);
    if (!rows) {
        return false;
    }
    for (size_t at = 0; at < steps.count; at++) {
        Plan step = *steps.items[at];
        step.children = PLAN_LIST(arena, rows);
        step.output = rows->output;
        rows = plan_make(arena, step);
    }
    *relation = (Relation){relation_plan(arena, (Relation){rows, block.results}), block.results};
    return true;
}
