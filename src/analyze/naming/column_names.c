/* column_names.c: the names of columns that have no alias. They come from the expression as it was written, so that
 * they show no implicit cast and no rewrite. */
#include "analyze/naming/column_names.h"
#include "analyze/call/aggregates.h"
#include "analyze/call/calls.h"
#include "analyze/call/named_arguments.h"
#include "analyze/call/python_calls.h"
#include "analyze/call/rewritten_functions.h"
#include "analyze/call/routines.h"
#include "analyze/expression/subqueries.h"
#include "analyze/naming/call_names.h"
#include "analyze/naming/names.h"
#include "plan/external/python_function.h"

#include "function/registry.h"
#include "function/signature.h"
#include "vector/value_text.h"

/* Spark shows the lambda that it puts around a plain argument, and the one that finishes a fold. */
static const Expr *display_higher_order(Arena *arena, const Expr *call, const Function *function) {
    const Expr *variable = expr_make(arena, (Expr){.kind = EXPR_VARIABLE});
    size_t first_lambda = function_first_lambda(call->name), most = signature_parse(function->signature).most;
    Expr shown = *call;
    shown.children = expr_list(arena, call->children.items, call->children.count);
    while (shown.children.count < most) {
        list_push(arena, &shown.children, variable);
    }
    for (size_t at = first_lambda; at < most; at++) {
        if (shown.children.items[at]->kind == EXPR_LAMBDA) {
            continue;
        }
        Expr lambda = {.kind = EXPR_LAMBDA, .children = EXPR_LIST(arena, shown.children.items[at])};
        for (size_t count = 0; count < function->column.lambda_variables[at - first_lambda]; count++) {
            list_push(arena, &lambda.children, variable);
        }
        shown.children.items[at] = expr_make(arena, lambda);
    }
    return expr_make(arena, shown);
}

/* Such as int(x). */
static bool is_cast_function(const Expr *expr) {
    return built_in_has_rule(expr, RULE_CAST) && expr->children.count == 1;
}

/* Each star among the children is left out, or with `expand` gives way to its columns. */
static const Expr *without_stars(const Scope *scope, const Expr *expr, bool expand) {
    Arena *arena = scope->analyzer->arena;
    Expr expanded = *expr;
    expanded.children = (ExprList){0};
    for (size_t at = 0; at < expr->children.count; at++) {
        const Expr *child = expr->children.items[at];
        SymbolList columns = {0};
        if (child->kind != EXPR_STAR) {
            list_push(arena, &expanded.children, child);
        } else if (expand && star_expand(scope, child, &columns)) {
            list_append(arena, &expanded.children, symbol_values(arena, columns));
        }
    }
    return expr_make(arena, expanded);
}

/* (a, b + 1) is named_struct(a, a, col2, (b + 1)). */
static const Expr *display_row(Arena *arena, const Expr *row) {
    Expr shown = {.kind = EXPR_FUNCTION, .name = STR("named_struct")};
    for (size_t at = 0; at < row->children.count; at++) {
        Str name = column_name_given(row->children.items[at]);
        list_push(arena, &shown.children,
                  call_name_verbatim(arena, name.data ? name : arena_format(arena, "col%zu", at + 1)));
        list_push(arena, &shown.children, expr_unaliased(row->children.items[at]));
    }
    return expr_make(arena, shown);
}

static const Expr *display_call(const Scope *scope, const Expr *call) {
    Arena *arena = scope->analyzer->arena;
    const Vector *python = python_function_find(scope->analyzer, call);
    if (python) {
        Expr as_registered = *call;
        as_registered.name = python_function_of(arena, python).name;
        return expr_make(arena, as_registered);
    }
    const Function *function = built_in_function(call);
    FunctionRule rule = function ? function->rule : RULE_ORDINARY;
    FoundRoutine found;
    if (!function && routine_find(scope->analyzer, call->name, &found) && found.name.data) {
        return routine_display_call(scope->analyzer, call, &found);
    }
    if (within_group_keys(call).count) {
        return call_name_verbatim(arena, within_group_name(arena, call));
    }
    if (rule == RULE_MODE && call->children.count == 2 && str_is(expr_text(arena, call->children.items[1]), "true")) {
        return call_name_from_pattern(arena, "mode() WITHIN GROUP (ORDER BY $1 DESC)", call->children);
    }
    if (function && function->variables) {
        return display_higher_order(arena, call, function);
    }
    if (is_cast_function(call)) {
        return call->children.items[0];
    }
    if (rule == RULE_STRUCT && call->call.is_implicit) {
        return display_row(arena, call);
    }
    bool counts_rows = rule == RULE_COUNT && !call->call.is_distinct && call->children.count == 1 &&
                       call->children.items[0]->kind == EXPR_STAR && !call->children.items[0]->star.qualifier.count;
    return call_name_spell(arena, without_stars(scope, call, !counts_rows));
}

/* A column of the enclosing query, or a variable, in full. */
static const Expr *display_outer_name(const Analyzer *analyzer, const Expr *name) {
    Matches found =
        analyzer->outer ? symbols_find(analyzer, analyzer->outer->input, name->reference.parts) : (Matches){0};
    bool is_variable = !found.parts && (found = symbols_find_variable(analyzer, name->reference.parts)).parts;
    if (!found.parts) {
        return call_name_from_pattern(analyzer->arena, "outer($1)", EXPR_LIST(analyzer->arena, name));
    }
    Symbol symbol = found.symbols.items[0];
    Buffer text = {.arena = analyzer->arena};
    buffer_append_text(&text, is_variable ? "variablereference(" : "outer(");
    for (size_t at = 0; at < symbol.qualifier.count; at++) {
        buffer_format(&text, "%.*s.", STR_ARG(symbol.qualifier.items[at]));
    }
    buffer_append(&text, symbol.name);
    if (is_variable) {
        buffer_append_char(&text, '=');
        if (vector_is_valid(expr_value(symbol.value), 0) || symbol.value->type->id == TYPE_NULL) {
            value_format(&text, expr_value(symbol.value), 0, TEXT_SQL, analyzer->semantics.zone);
        } else {
            buffer_format(&text, "CAST(NULL AS %s)", type_sql(analyzer->arena, symbol.value->type).data);
        }
    }
    buffer_append_char(&text, ')');
    for (size_t at = found.parts; at < name->reference.parts.count; at++) {
        buffer_format(&text, ".%.*s", STR_ARG(name->reference.parts.items[at]));
    }
    return call_name_verbatim(analyzer->arena, buffer_str(&text));
}

/* A name loses its qualifier, but keeps the path to a field. */
static const Expr *display_name(const Scope *scope, const Expr *name) {
    const Analyzer *analyzer = scope->analyzer;
    if (scope_find_lambda_variable(scope, name->reference.parts.items[0])) {
        Expr path = *name;
        path.reference.parts = names_of_one(analyzer->arena, STR("namedlambdavariable()"));
        list_append(analyzer->arena, &path.reference.parts,
                    ((StrList){.items = name->reference.parts.items + 1, .count = name->reference.parts.count - 1}));
        return expr_make(analyzer->arena, path);
    }
    bool is_column = symbols_match(analyzer, scope->input, name->reference.parts);
    if (!is_column && symbols_match(analyzer, scope->aliases, name->reference.parts)) {
        return call_name_from_pattern(analyzer->arena, "lateralAliasReference($1)", EXPR_LIST(analyzer->arena, name));
    }
    const Expr *call = is_column ? NULL : rewritten_function_bare_call(analyzer->arena, name);
    if (call) {
        return call;
    }
    if (!is_column) {
        return display_outer_name(analyzer, name);
    }
    const Expr *value = resolve_name(scope, name);
    return value && value->kind != EXPR_CALL ? value : name;
}

static const Expr *display_lambda(const Scope *scope, const Expr *lambda) {
    Arena *arena = scope->analyzer->arena;
    Scope inside = *scope;
    Expr shown = {.kind = EXPR_LAMBDA, .children = EXPR_LIST(arena, lambda)};
    for (size_t at = 0; at < lambda->lambda.parameters.count; at++) {
        list_push(arena, &inside.variables, (Symbol){.name = lambda->lambda.parameters.items[at]});
        list_push(arena, &shown.children, expr_make(arena, (Expr){.kind = EXPR_VARIABLE}));
    }
    shown.children.items[0] = column_name_display(&inside, lambda->children.items[0]);
    return expr_make(arena, shown);
}

/* A subquery shows the columns of this query that it reads. */
static const Expr *display_subquery(const Scope *scope, const Expr *shown) {
    Arena *arena = scope->analyzer->arena;
    static const char *const names[] = {
        [SUBQUERY_SCALAR] = "scalarsubquery", [SUBQUERY_EXISTS] = "exists", [SUBQUERY_IN] = "listquery"};
    Expr call = {.kind = EXPR_FUNCTION, .name = str_from(names[shown->subquery.kind])};
    ExprList read = {0};
    for (size_t at = 0; scope->subqueries && at < scope->subqueries->count; at += 2) {
        if (expr_subquery(scope->subqueries->items[at]) == expr_subquery(shown)) {
            read = subquery_outer_columns(arena, expr_subquery(scope->subqueries->items[at + 1]));
        }
    }
    for (size_t at = 0; at < read.count; at++) {
        list_push(arena, &call.children, call_name_verbatim(arena, read.items[at]->name));
    }
    if (shown->subquery.kind != SUBQUERY_IN) {
        return expr_make(arena, call);
    }
    Expr row = {.kind = EXPR_FUNCTION, .name = STR("named_struct")};
    for (size_t at = 0; at < shown->children.count; at++) {
        Str name = column_name_given(shown->children.items[at]);
        name = name.data ? arena_format(arena, "'%.*s'", STR_ARG(name)) : arena_format(arena, "'_%zu'", at);
        list_append(arena, &row.children, EXPR_LIST(arena, call_name_verbatim(arena, name), shown->children.items[at]));
    }
    const Expr *value = shown->children.count == 1 ? shown->children.items[0] : expr_make(arena, row);
    return expr_make(arena, (Expr){.kind = EXPR_IN, .children = EXPR_LIST(arena, value, expr_make(arena, call))});
}

/* A timestamp is shown in the session's zone, and a small decimal with an exponent. */
static const Expr *display_literal(const Analyzer *analyzer, const Expr *literal) {
    TypeId type = literal->type->id;
    if (type != TYPE_TIMESTAMP && type != TYPE_DECIMAL) {
        return literal;
    }
    Buffer text = {.arena = analyzer->arena};
    value_format(&text, expr_value(literal), 0, type == TYPE_DECIMAL ? TEXT_LEGACY_CAST : TEXT_SQL,
                 analyzer->semantics.zone);
    return call_name_verbatim(analyzer->arena, buffer_str(&text));
}

static const Expr *display_child(const Expr *expr, void *scope, UNUSED Error *err) {
    return column_name_display(scope, expr);
}

const Expr *column_name_display(const Scope *scope, const Expr *expr) {
    const Analyzer *analyzer = scope->analyzer;
    if (expr->kind == EXPR_OVER) {
        return call_name_verbatim(analyzer->arena, window_name(scope, expr));
    }
    if (expr->kind == EXPR_LAMBDA && !expr->type) {
        return display_lambda(scope, expr);
    }
    const char *pattern = expr->kind == EXPR_FUNCTION ? call_name_noted_pattern(analyzer, expr) : NULL;
    const Expr *positional = expr->kind == EXPR_FUNCTION ? named_arguments_place(analyzer, expr) : NULL;
    expr =
        expr_map_children(analyzer->arena, positional ? positional : expr, display_child, (void *)scope, analyzer->err);
    if (pattern || (expr->kind == EXPR_CAST && expr->type && type_is_nested(expr->type))) {
        return call_name_from_pattern(analyzer->arena, pattern ? pattern : "$1", expr->children);
    }
    switch (expr->kind) {
    case EXPR_NAME: return display_name(scope, expr);
    case EXPR_LITERAL: return display_literal(analyzer, expr);
    case EXPR_FUNCTION: return display_call(scope, expr);
    case EXPR_SUBQUERY: return display_subquery(scope, expr);
    case EXPR_IN: return without_stars(scope, expr, true);
    default: return expr;
    }
}

Str column_name_given(const Expr *expr) {
    if (expr->kind == EXPR_NAME) {
        return expr->reference.parts.items[expr->reference.parts.count - 1];
    }
    return expr->kind == EXPR_ALIAS || expr->kind == EXPR_COLUMN ? expr->name : (Str){0};
}

Str column_name(const Scope *scope, const Expr *expr) {
    const Analyzer *analyzer = scope->analyzer;
    bool is_cast = expr->kind == EXPR_CAST || is_cast_function(expr);
    const Expr *named = is_cast ? expr->children.items[0] : expr;
    bool is_bare_call = named->kind == EXPR_NAME && !symbols_match(analyzer, scope->input, named->reference.parts) &&
                        rewritten_function_bare_call(analyzer->arena, named) &&
                        !str_is_fold(column_name_given(named), "grouping__id");
    if (column_name_given(named).data && !is_bare_call) {
        return column_name_given(named);
    }
    return expr_text(analyzer->arena, column_name_display(scope, expr));
}
