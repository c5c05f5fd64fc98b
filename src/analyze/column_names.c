/* column_names.c: the names of columns that have no alias. They come from the expression as it was written, so that
 * they show no implicit cast and no rewrite. */
#include "analyze/analyzer.h"

static const Expr *display_call(const Scope *scope, const Expr *call) {
    Arena *arena = scope->analyzer->arena;
    if (is_cast_function(call)) {
        return call->children.items[0];
    }
    Expr expanded = *call;
    expanded.children = (ExprList){0};
    for (size_t at = 0; at < call->children.count; at++) {
        const Expr *argument = call->children.items[at];
        SymbolList columns = {0};
        if (argument->kind != EXPR_STAR) {
            list_push(arena, &expanded.children, argument);
        } else if ((call->distinct || !str_is(call->name, "count")) && expand_star(scope, argument, &columns)) {
            list_append(arena, &expanded.children, symbol_values(arena, columns));
        }
    }
    return spell_call(arena, &expanded);
}

/* A name loses its qualifier, but keeps the path to a field. */
static const Expr *display_name(const Scope *scope, const Expr *name) {
    const Analyzer *analyzer = scope->analyzer;
    bool is_column = symbols_match(analyzer, scope->input, name->names);
    if (!is_column && symbols_match(analyzer, scope->aliases, name->names)) {
        return spell(analyzer->arena, "lateralAliasReference($1)", EXPR_LIST(analyzer->arena, name));
    }
    const Expr *call = is_column ? NULL : bare_function_call(analyzer->arena, name);
    if (call) {
        return call;
    }
    if (!is_column) {
        return spell(analyzer->arena, "outer($1)", EXPR_LIST(analyzer->arena, name));
    }
    const Expr *value = resolve_name(scope, name);
    return value && value->kind != EXPR_CALL ? value : name;
}

static const Expr *display(const Expr *expr, void *scope, UNUSED Error *err) {
    return expr->kind == EXPR_NAME       ? display_name(scope, expr)
           : expr->kind == EXPR_FUNCTION ? display_call(scope, expr)
                                         : expr;
}

Str given_name(const Expr *expr) {
    if (expr->kind == EXPR_NAME) {
        return expr->names.items[expr->names.count - 1];
    }
    return expr->kind == EXPR_ALIAS || expr->kind == EXPR_COLUMN ? expr->name : (Str){0};
}

Str column_name(const Scope *scope, const Expr *expr) {
    const Analyzer *analyzer = scope->analyzer;
    bool is_cast = expr->kind == EXPR_CAST || is_cast_function(expr);
    const Expr *named = is_cast ? expr->children.items[0] : expr;
    bool is_bare_call = named->kind == EXPR_NAME && !symbols_match(analyzer, scope->input, named->names) &&
                        bare_function_call(analyzer->arena, named);
    if (given_name(named).data && !is_bare_call) {
        return given_name(named);
    }
    const Expr *shown = expr_rewrite_up(analyzer->arena, expr, display, (void *)scope, analyzer->err);
    return expr_text(analyzer->arena, shown ? shown : expr);
}
