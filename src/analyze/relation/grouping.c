/* grouping.c: GROUP BY and HAVING, and the rule that what follows them reads only keys and aggregates. */
#include "analyze/call/calls.h"
#include "analyze/expression/casts.h"
#include "analyze/naming/messages.h"
#include "analyze/naming/names.h"
#include "analyze/relation/block.h"
#include "config/settings.h"
#include "plan/column_map.h"

bool ordering_is_ordinal(const QueryBlock *block, const Expr *expr, const char *setting, int64_t *position) {
    if (expr->kind != EXPR_LITERAL || expr->type->id != TYPE_INT || expr->nullable ||
        settings_is(block->analyzer->analysis->settings, setting, "false")) {
        return false;
    }
    *position = (int64_t)vector_integer_at(expr_value(expr), 0);
    return true;
}

bool ordering_is_all(const QueryBlock *block, const Expr *expr, SymbolList columns) {
    return expr->kind == EXPR_NAME && expr->reference.parts.count == 1 &&
           str_is_fold(expr->reference.parts.items[0], "all") &&
           !symbols_match(block->analyzer, columns, expr->reference.parts);
}

static bool is_column_among(const Expr *expr, void *named) {
    return expr->kind == EXPR_COLUMN && expr_find_column(*(const ExprList *)named, expr->id) != SIZE_MAX;
}

static bool reads_any(const Expr *expr, ExprList named) { return expr_any(expr, is_column_among, &named); }

/* ---- Putting expressions in terms of the keys. ---- */

typedef struct Regrouping {
    const QueryBlock *block;
    ColumnMap input;
    const Expr *stray; /* a column of the input that is read outside every key and aggregate */
} Regrouping;

/* Two maps with the same entries in another order are one key, so their entries are sorted. */
static const Expr *as_written(const Expr *key) {
    const Expr *value = expr_unaliased(key);
    return expr_function(value) && !strcmp(expr_function(value)->name, "sort_maps") ? value->children.items[0] : value;
}

/* Like Spark, this takes `1 + a` for the key `a + 1`. */
static bool same_value(Arena *arena, const Expr *a, const Expr *b) {
    return a->kind == b->kind && a->height == b->height && expr_function(a) == expr_function(b) &&
           expr_same_result(arena, a, b);
}

size_t grouping_find_key(const QueryBlock *block, const Expr *expr) {
    ExprList keys = block->aggregation.keys;
    for (size_t at = 0; at < keys.count; at++) {
        if (same_value(block->analyzer->arena, as_written(keys.items[at]), expr)) {
            return at;
        }
    }
    return SIZE_MAX;
}

static bool is_stray_outer_column(const Expr *expr, void *context) {
    Regrouping *regrouping = context;
    bool stray =
        expr->kind == EXPR_OUTER_COLUMN && column_map_get(&regrouping->input, expr->id) &&
        (regrouping->block->sets.count || expr_find_column(regrouping->block->aggregation.keys, expr->id) == SIZE_MAX);
    regrouping->stray = stray ? expr : regrouping->stray;
    return stray;
}

static bool reads_stray_outer_column(const Plan *plan, void *regrouping) {
    return plan_any_expression(plan, is_stray_outer_column, regrouping);
}

static const Expr *as_outer_key(const Expr *expr, void *context, Error *err) {
    const QueryBlock *block = context;
    Arena *arena = block->analyzer->arena;
    for (size_t at = 0; expr->kind == EXPR_OUTER_COLUMN && at < block->aggregation.keys.count; at++) {
        const Expr *key = block->aggregation.keys.items[at];
        if (key->kind == EXPR_ALIAS && as_written(key)->id == expr->id) {
            return expr_as_outer(expr_column_of(arena, key), arena, err);
        }
    }
    return expr_map_children(arena, expr, as_outer_key, context, err);
}

/* A subquery that reads a map which is a key reads its sorted form. */
static const Plan *with_outer_keys(const Plan *plan, void *block, Error *err) {
    Arena *arena = ((const QueryBlock *)block)->analyzer->arena;
    if (plan->kind == PLAN_REFERENCE) { /* it reads no outer column */
        return plan;
    }
    return plan_map_expressions(arena, plan_map_children(arena, plan, with_outer_keys, block, err), as_outer_key, block,
                                err);
}

/* A key that is never NULL may be so in a grouping set, and then so may what is computed from it. */
static const Expr *with_new_nulls(Arena *arena, const Expr *before, const Expr *after) {
    for (size_t at = 0; after && !after->nullable && at < after->children.count; at++) {
        if (after->children.items[at]->nullable && !before->children.items[at]->nullable) {
            Expr nullable = *after;
            nullable.nullable = true;
            return expr_make(arena, nullable);
        }
    }
    return after;
}

/* A column of the select list or of a window, as its definition now has it. */
static const Expr *as_defined(const QueryBlock *block, const Expr *column) {
    for (size_t at = 0; at < block->results.count; at++) {
        if (block->results.items[at].value->id == column->id) {
            return block->results.items[at].value;
        }
    }
    for (size_t at = 0; at < block->steps.count; at++) {
        const Plan *step = block->steps.items[at];
        const Expr *definition = step->kind == PLAN_WINDOW ? step->window.calls.items[0] : step->generate.collection;
        if (definition->id == column->id) {
            return expr_column_of(block->analyzer->arena, definition);
        }
    }
    return column;
}

/* Returns NULL with an error, or with `stray` set. A constant stays as it is, since a function may need it so. */
static const Expr *regroup(const Expr *expr, void *context, Error *err) {
    Regrouping *regrouping = context;
    const QueryBlock *block = regrouping->block;
    Arena *arena = block->analyzer->arena;
    size_t position = grouping_find_key(block, expr);
    if (position != SIZE_MAX && block->sets.count) {
        return block->key_copies.items[position];
    }
    if (position != SIZE_MAX) {
        const Expr *key = block->aggregation.keys.items[position];
        return key->kind == EXPR_COLUMN || analyzer_is_constant(expr) ? expr : expr_column_of(arena, key);
    }
    if (expr->kind == EXPR_GROUPING) {
        return grouping_value(block, expr);
    }
    if (expr->kind == EXPR_COLUMN && column_map_get(&regrouping->input, expr->id)) {
        regrouping->stray = expr;
        return NULL;
    }
    if (expr->kind == EXPR_COLUMN && !expr->nullable && block->sets.count) {
        return as_defined(block, expr);
    }
    if (expr_subquery(expr) && !block->sets.count) {
        Expr subquery = *expr;
        subquery.subquery.plan = with_outer_keys(expr_subquery(expr), (void *)block, err);
        expr = subquery.subquery.plan == expr_subquery(expr) ? expr : expr_make(arena, subquery);
    }
    if (expr_subquery(expr) && plan_any(expr_subquery(expr), reads_stray_outer_column, regrouping)) {
        return NULL;
    }
    return with_new_nulls(arena, expr, expr_map_children(arena, expr, regroup, regrouping, err));
}

static Regrouping regrouping_for(const QueryBlock *block) {
    return (Regrouping){.block = block, .input = column_map_of(block->analyzer->arena, block->input.plan->output)};
}

static ErrorCondition ungrouped_condition(const QueryBlock *block, const Expr *stray, bool by_all) {
    bool has_keys = block->aggregation.keys.count || block->sets.count;
    if (by_all && !has_keys) {
        return ERR_UNRESOLVED_ALL_IN_GROUP_BY;
    }
    if (stray->kind == EXPR_OUTER_COLUMN) {
        return ERR_SUBQUERY_READS_UNGROUPED;
    }
    return has_keys ? ERR_MISSING_AGGREGATION : ERR_MISSING_GROUP_BY;
}

static bool fail_ungrouped(const QueryBlock *block, const Expr *stray, bool by_all) {
    if (!stray) {
        return false;
    }
    error_set(block->analyzer->err, ungrouped_condition(block, stray, by_all),
              param_format("expression", "\"%.*s\"", STR_ARG(stray->name)));
    return error_at(block->analyzer->err, stray->origin);
}

static bool regroup_items(QueryBlock *block, bool by_all) {
    const Analyzer *analyzer = block->analyzer;
    Regrouping regrouping = regrouping_for(block);
    for (size_t at = 0; at < block->steps.count; at++) {
        const Plan **step = &block->steps.items[at];
        if (!(*step = plan_map_expressions(analyzer->arena, *step, regroup, &regrouping, analyzer->err))) {
            return fail_ungrouped(block, regrouping.stray, by_all);
        }
    }
    for (size_t at = 0; at < block->items.count; at++) {
        const Expr **named = &block->items.items[at].named;
        if (!(*named = regroup(*named, &regrouping, analyzer->err))) {
            return fail_ungrouped(block, regrouping.stray, by_all);
        }
        block->results.items[at].value = expr_column_of(analyzer->arena, *named);
    }
    return true;
}

const Expr *resolve_after_select(const QueryBlock *block, const Scope *scope, const Expr *expr) {
    const Analyzer *analyzer = block->analyzer;
    expr = resolve_expression(scope, expr);
    if (!expr || !block->is_aggregated) {
        return expr;
    }
    Regrouping regrouping = regrouping_for(block);
    expr = regroup(expr, &regrouping, analyzer->err);
    if (!expr && regrouping.stray) {
        Str name = regrouping.stray->name;
        analyzer_fail_unresolved_column(analyzer, (StrList){.items = &name, .count = 1}, block->results);
        error_at(analyzer->err, regrouping.stray->origin);
    }
    return expr;
}

/* ---- The keys. ---- */

static size_t add_key(QueryBlock *block, const Expr *key) {
    Arena *arena = block->analyzer->arena;
    size_t position = grouping_find_key(block, key);
    if (position != SIZE_MAX) {
        return position;
    }
    const Expr *sorted = type_contains(key->type, TYPE_MAP) ? MAKE_CALL(block->analyzer, "sort_maps", key) : NULL;
    const Expr *value = sorted ? sorted : key;
    list_push(arena, &block->aggregation.keys,
              value->kind == EXPR_COLUMN ? value : expr_alias(arena, value, expr_text(arena, key)));
    return block->aggregation.keys.count - 1;
}

static bool reads_step(const QueryBlock *block, const Expr *expr) {
    for (size_t at = 0; at < block->steps.count; at++) {
        if (reads_any(expr, plan_items(block->steps.items[at])) || reads_any(expr, block->steps.items[at]->columns)) {
            return true;
        }
    }
    return false;
}

/* The aliases that the select list defines, and the same as symbols that stand for their expressions. */
static ExprList select_aliases(const QueryBlock *block, SymbolList *symbols) {
    ExprList aliases = {0};
    for (size_t at = 0; at < block->items.count; at++) {
        const Expr *named = block->items.items[at].named;
        if (named->kind == EXPR_ALIAS) {
            list_push(block->analyzer->arena, &aliases, named);
            list_push(block->analyzer->arena, symbols,
                      (Symbol){.name = named->name, .value = expr_unaliased(named), .identity = named->id});
        }
    }
    return aliases;
}

static const Expr *key_at(const QueryBlock *block, int64_t position) {
    const Analyzer *analyzer = block->analyzer;
    if (position < 1 || position > (int64_t)block->items.count) {
        error_set(analyzer->err, ERR_GROUP_BY_POS_OUT_OF_RANGE, param_int("index", position),
                  param_int("size", (int64_t)block->items.count));
        return NULL;
    }
    const Expr *key = expr_unaliased(block->items.items[position - 1].named);
    if (reads_any(key, block->aggregation.aggregates)) {
        error_set(analyzer->err, ERR_GROUP_BY_POS_AGGREGATE, param_int("index", position),
                  param_expr(analyzer, "aggExpr", key));
        return NULL;
    }
    return key;
}

static bool has_star(ExprList expressions) {
    for (size_t at = 0; at < expressions.count; at++) {
        if (expressions.items[at]->kind == EXPR_STAR) {
            return true;
        }
    }
    return false;
}

size_t resolve_grouping_key(const KeyResolver *resolver, const Expr *written) {
    QueryBlock *block = resolver->block;
    const Analyzer *analyzer = block->analyzer;
    int64_t position = 0;
    bool by_position = ordering_is_ordinal(block, written, "spark.sql.groupByOrdinal", &position);
    const Expr *key = by_position ? key_at(block, position) : resolve_expression(&resolver->scope, written);
    if (by_position && resolver->has_star) {
        error_set(analyzer->err, ERR_STAR_GROUP_BY_POS);
    } else if (key && reads_any(key, block->aggregation.aggregates)) {
        error_set(analyzer->err, ERR_GROUP_BY_AGGREGATE, param_expr(analyzer, "sqlExpr", key));
    } else if (key && reads_any(key, resolver->aliases)) {
        error_set(analyzer->err, ERR_LATERAL_COLUMN_ALIAS_IN_GROUP_BY);
    } else if (key && (reads_step(block, key) || analyzer_contains_kind(key, EXPR_GROUPING))) {
        error_set(analyzer->err, ERR_UNSUPPORTED_EXPR_FOR_OPERATOR, param_expr(analyzer, "invalidExprSqls", key));
    } else if (key) {
        return add_key(block, key);
    }
    error_at(analyzer->err, written->origin);
    return SIZE_MAX;
}

static bool resolve_keys(QueryBlock *block, const Plan *select) {
    KeyResolver resolver = {
        .block = block,
        .scope = {.analyzer = block->analyzer, .clause = CLAUSE_GROUP_BY, .input = block->input.symbols},
        .has_star = has_star(select->select.items)};
    resolver.aliases = select_aliases(block, &resolver.scope.aliases);
    if (settings_is(block->analyzer->analysis->settings, "spark.sql.groupByAliases", "false")) {
        resolver.scope.aliases = (SymbolList){0};
    }
    if (block->aggregation.has_sets) {
        return resolve_grouping_sets(&resolver, select->select.group_by);
    }
    for (size_t at = 0; at < select->select.group_by.count; at++) {
        if (resolve_grouping_key(&resolver, select->select.group_by.items[at]) == SIZE_MAX) {
            return false;
        }
    }
    return true;
}

/* GROUP BY ALL: every item that needs no aggregate. One that uses an alias can be computed afterwards. */
static void infer_keys(QueryBlock *block) {
    for (size_t at = 0; at < block->items.count; at++) {
        SelectItem item = block->items.items[at];
        if (!item.uses_alias && !reads_any(item.named, block->aggregation.aggregates) &&
            !reads_step(block, item.named)) {
            add_key(block, expr_unaliased(item.named));
        }
    }
}

bool resolve_grouping(QueryBlock *block, const Plan *select) {
    bool by_all = select->select.group_by.count == 1 &&
                  ordering_is_all(block, select->select.group_by.items[0], block->input.symbols) &&
                  ordering_is_all(block, select->select.group_by.items[0], block->results);
    if (by_all) {
        infer_keys(block);
    }
    return (by_all || resolve_keys(block, select)) && regroup_items(block, by_all);
}

/* ---- HAVING. ---- */

/* The results that are not hidden behind one of `columns` with the same name. */
static SymbolList results_apart_from(const QueryBlock *block, ExprList columns) {
    SymbolList results = {0};
    for (size_t at = 0; at < block->results.count; at++) {
        bool hidden = false;
        for (size_t other = 0; other < columns.count; other++) {
            hidden |= columns.items[other]->kind == EXPR_COLUMN &&
                      semantics_same_name(block->analyzer->semantics, columns.items[other]->name,
                                          block->results.items[at].name);
        }
        if (!hidden) {
            list_push(block->analyzer->arena, &results, block->results.items[at]);
        }
    }
    return results;
}

/* Where a name is both a column and an alias, it is the column if the grouping allows that, and else the alias. */
bool resolve_having(QueryBlock *block, const Expr *condition) {
    const Analyzer *analyzer = block->analyzer;
    ExprList keys = block->aggregation.keys;
    ExprList read_by_keys = {0};
    for (size_t at = 0; at < keys.count; at++) {
        expr_collect_columns(analyzer->arena, keys.items[at], &read_by_keys);
    }
    Scope scope = {.analyzer = analyzer,
                   .clause = CLAUSE_HAVING,
                   .results = results_apart_from(block, read_by_keys),
                   .input = block->input.symbols,
                   .aggregation = &block->aggregation};
    const Expr *having = resolve_after_select(block, &scope, condition);
    SymbolList more_results = results_apart_from(block, keys);
    if (!having && more_results.count > scope.results.count) {
        scope.results = more_results;
        having = resolve_after_select(block, &scope, condition);
    }
    block->having = having ? make_cast(analyzer, having, type_of(TYPE_BOOLEAN), false) : NULL;
    return block->having || error_at(analyzer->err, condition->origin);
}
