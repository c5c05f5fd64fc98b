/* analyze.c: the entry points, and the rule for each kind of plan and expression. */
#include "analyze/call/aggregates.h"
#include "analyze/call/calls.h"
#include "analyze/call/python_calls.h"
#include "analyze/expression/casts.h"
#include "analyze/expression/conditionals.h"
#include "analyze/expression/subqueries.h"
#include "analyze/naming/messages.h"
#include "analyze/naming/names.h"
#include "analyze/relations.h"

StrList names_of_one(Arena *arena, Str name) {
    return (StrList){.items = arena_copy(arena, &name, sizeof(name)), .count = 1};
}

Symbol symbol_of(const Expr *column, StrList qualifier) {
    return (Symbol){.name = column->name, .qualifier = qualifier, .value = column, .identity = column->id};
}

static SymbolList symbols_of(Arena *arena, ExprList columns, StrList qualifier) {
    SymbolList symbols = {0};
    for (size_t at = 0; at < columns.count; at++) {
        list_push(arena, &symbols, symbol_of(columns.items[at], qualifier));
    }
    return symbols;
}

Relation relation_of(Arena *arena, const Plan *plan, StrList qualifier) {
    return (Relation){.plan = plan, .symbols = symbols_of(arena, plan->output, qualifier)};
}

SymbolList symbols_visible(Arena *arena, SymbolList symbols) {
    SymbolList visible = {0};
    for (size_t at = 0; at < symbols.count; at++) {
        if (!symbols.items[at].hidden) {
            list_push(arena, &visible, symbols.items[at]);
        }
    }
    return visible;
}

ExprList symbol_values(Arena *arena, SymbolList symbols) {
    ExprList values = {0};
    for (size_t at = 0; at < symbols.count; at++) {
        list_push(arena, &values, symbols.items[at].value);
    }
    return values;
}

static bool outputs_just_its_symbols(Relation relation) {
    bool same = relation.symbols.count == relation.plan->output.count;
    for (size_t at = 0; same && at < relation.symbols.count; at++) {
        const Symbol *symbol = &relation.symbols.items[at];
        same = !symbol->hidden && symbol->value->id == relation.plan->output.items[at]->id;
    }
    return same;
}

const Plan *relation_plan(Arena *arena, Relation relation) {
    if (outputs_just_its_symbols(relation)) {
        return relation.plan;
    }
    ExprList columns = symbol_values(arena, symbols_visible(arena, relation.symbols));
    bool same = columns.count == relation.plan->output.count;
    for (size_t at = 0; same && at < columns.count; at++) {
        same = columns.items[at]->id == relation.plan->output.items[at]->id;
    }
    return same ? relation.plan : plan_project(arena, relation.plan, columns);
}

static RelationRule *const relation_rules[PLAN_KIND_COUNT] = {
    [PLAN_RELATION] = resolve_table,
    [PLAN_TABLE_FUNCTION] = resolve_table_function,
    [PLAN_WITH] = resolve_with,
    [PLAN_ALIAS] = resolve_alias,
    [PLAN_SELECT] = resolve_select,
    [PLAN_PROJECT] = resolve_select,
    [PLAN_SORT] = resolve_select,
    [PLAN_REPARTITION] = resolve_select,
    [PLAN_HINT] = resolve_select,
    [PLAN_INTERSECT] = resolve_set_operation,
    [PLAN_EXCEPT] = resolve_set_operation,
    [PLAN_UNION] = resolve_set_operation,
    [PLAN_VALUES] = resolve_values,
    [PLAN_FILTER] = resolve_filter,
    [PLAN_JOIN] = resolve_join,
    [PLAN_RANKED_JOIN] = resolve_join,
    [PLAN_LIMIT] = resolve_limit,
    [PLAN_SCRIPT] = resolve_script,
    [PLAN_AGGREGATE] = resolve_pipe_aggregate,
    [PLAN_LATERAL_VIEW] = resolve_lateral_view,
    [PLAN_PIVOT] = resolve_pivot,
    [PLAN_UNPIVOT] = resolve_unpivot,
};

bool resolve_relation(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    RelationRule *rule = relation_rules[plan->kind];
    if (plan->output.count || !rule) { /* resolved already */
        *relation = relation_of(analyzer->arena, plan, (StrList){0});
        return true;
    }
    if (!rule(analyzer, python_rewrite_generators(analyzer, plan), relation) ||
        !arena_check(analyzer->arena, analyzer->err)) {
        return error_at(analyzer->err, plan->origin);
    }
    return relation->plan->height <= TREE_MAX_HEIGHT ||
           error_limit(analyzer->err, "The depth of the query", TREE_MAX_HEIGHT);
}

const Plan *resolve_query(const Analyzer *analyzer, const Plan *plan) {
    Relation relation;
    return resolve_relation(analyzer, plan, &relation) ? relation_plan(analyzer->arena, relation) : NULL;
}

static const Expr *refuse_star(const Scope *scope, UNUSED const Expr *star) {
    error_set(scope->analyzer->err, ERR_INVALID_USAGE_OF_STAR, param_text("elem", "'*'"),
              param_text("prettyName", "this expression"));
    return NULL;
}

/* An alias inside an expression names a field of a struct, which that rule has seen to. */
static const Expr *resolve_aliased(const Scope *scope, const Expr *alias) {
    return resolve_expression(scope, alias->children.items[0]);
}

static bool has_kind(const Expr *expr, void *kind) { return expr->kind == *(const ExprKind *)kind; }

bool analyzer_contains_kind(const Expr *expr, ExprKind kind) { return expr_any(expr, has_kind, &kind); }

const Expr *make_sort_key(Arena *arena, const Expr *model, const Expr *value) {
    Expr key = *model;
    key.type = value->type;
    key.nullable = value->nullable;
    key.children = EXPR_LIST(arena, value);
    return expr_make(arena, key);
}

bool analyzer_check_sort_key(const Analyzer *analyzer, const Expr *key) {
    ASSERT(key->kind == EXPR_SORT_KEY && key->type);
    if (!type_contains(key->type, TYPE_MAP) && !type_contains(key->type, TYPE_CALENDAR)) {
        return true;
    }
    error_set(analyzer->err, ERR_INVALID_ORDERING_TYPE, param_expr(analyzer, "sqlExpr", key),
              param_id("functionName", STR("sortorder")), param_type("dataType", key->type));
    return error_at(analyzer->err, key->origin);
}

static const Expr *resolve_sort_key(const Scope *scope, const Expr *key) {
    const Expr *value = resolve_aliased(scope, key);
    return value ? make_sort_key(scope->analyzer->arena, key, value) : NULL;
}

static const Expr *resolve_operand(const Expr *expr, void *scope, UNUSED Error *err) {
    return resolve_expression(scope, expr);
}

static const Expr *resolve_conditional(const Scope *scope, const Expr *expr) {
    const Analyzer *analyzer = scope->analyzer;
    ExprList operands = expr->children;
    if (expr->kind == EXPR_IN
            ? !resolve_arguments(scope, expr->children, &operands)
            : !expr_map_list(analyzer->arena, &operands, resolve_operand, (void *)scope, analyzer->err)) {
        return NULL;
    }
    switch (expr->kind) {
    case EXPR_CASE: return make_case(analyzer, expr, operands);
    case EXPR_IN: return make_in(analyzer, expr, operands);
    case EXPR_COALESCE: return make_coalesce(analyzer, expr, operands);
    default: return make_junction(analyzer, expr, expr->kind, operands);
    }
}

static ExprRule *const expression_rules[EXPR_KIND_COUNT] = {
    [EXPR_NAME] = resolve_name,
    [EXPR_STAR] = refuse_star,
    [EXPR_FUNCTION] = resolve_function,
    [EXPR_EXTRACT] = resolve_extract,
    [EXPR_ALIAS] = resolve_aliased,
    [EXPR_CAST] = resolve_cast,
    [EXPR_AND] = resolve_conditional,
    [EXPR_OR] = resolve_conditional,
    [EXPR_CASE] = resolve_conditional,
    [EXPR_COALESCE] = resolve_conditional,
    [EXPR_IN] = resolve_conditional,
    [EXPR_SUBQUERY] = resolve_subquery,
    [EXPR_OVER] = resolve_over,
    [EXPR_SORT_KEY] = resolve_sort_key,
    [EXPR_LAMBDA] = resolve_misplaced_lambda,
};

const Expr *resolve_expression(const Scope *scope, const Expr *expr) {
    const Analyzer *analyzer = scope->analyzer;
    ExprRule *rule = expression_rules[expr->kind];
    if (!rule) { /* resolved already */
        return expr;
    }
    const Expr *over = expr->kind == EXPR_OVER ? expr : NULL;
    const Expr *call = over ? over->children.items[0] : expr;
    const Expr *resolved =
        python_function_find(analyzer, call) ? resolve_python_call(scope, call, over) : rule(scope, expr);
    if (!resolved || !arena_check(analyzer->arena, analyzer->err)) {
        error_at(analyzer->err, expr->origin);
        return NULL;
    }
    Expr placed = *resolved;
    placed.origin = expr->origin;
    return arena_copy(analyzer->arena, &placed, sizeof(placed));
}

bool resolve_arguments(const Scope *scope, ExprList list, ExprList *resolved) {
    Arena *arena = scope->analyzer->arena;
    *resolved = (ExprList){0};
    for (size_t at = 0; at < list.count; at++) {
        if (list.items[at]->kind == EXPR_STAR) {
            SymbolList symbols = {0};
            if (!star_expand(scope, list.items[at], &symbols)) {
                return false;
            }
            list_append(arena, resolved, symbol_values(arena, symbols));
            continue;
        }
        const Expr *argument = resolve_expression(scope, list.items[at]);
        if (!argument) {
            return false;
        }
        list_push(arena, resolved, argument);
    }
    return true;
}

Analyzer analyzer_for(const Analysis *analysis, Error *err) {
    NodeMap *searched_lists = ARENA_NEW(analysis->arena, NodeMap);
    searched_lists->arena = analysis->arena;
    return (Analyzer){.analysis = analysis,
                      .searched_lists = searched_lists,
                      .spellings = ARENA_NEW(analysis->arena, TypedSpellings),
                      .arena = analysis->arena,
                      .semantics = analysis->semantics,
                      .err = err};
}

const Plan *analyze_query(const Analysis *analysis, const Plan *query, Error *err) {
    Analyzer analyzer = analyzer_for(analysis, err);
    return resolve_query(&analyzer, query);
}

const Expr *analyze_expression(const Analysis *analysis, const Expr *expr, ExprList input, Error *err) {
    Analyzer analyzer = analyzer_for(analysis, err);
    Scope scope = {.analyzer = &analyzer, .input = symbols_of(analysis->arena, input, (StrList){0})};
    return resolve_expression(&scope, expr);
}
