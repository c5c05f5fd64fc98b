/* column_names.c: the names of columns that have no alias. They come from the expression as it was written, so that
 * they show no implicit cast and no rewrite. */
#include "analyze/analyzer.h"

/* A call that Spark spells in its own way. `$n` stands for argument n. */
static const struct {
    const char *name;
    size_t argument_count;
    const char *pattern;
} spellings[] = {
    {"negative", 1, "(- $1)"},
    {"substr", 2, "substr($1, $2, 2147483647)"},
    {"substring", 2, "substring($1, $2, 2147483647)"},
    {"round", 1, "round($1, 0)"},
    {"bround", 1, "bround($1, 0)"},
    {"lpad", 2, "lpad($1, $2,  )"},
    {"rpad", 2, "rpad($1, $2,  )"},
    {"locate", 2, "locate($1, $2, 1)"},
    {"position", 2, "position($1, $2, 1)"},
    {"split", 2, "split($1, $2, -1)"},
    {"replace", 2, "replace($1, $2, )"},
    {"overlay", 3, "overlay($1, $2, $3, -1)"},
    {"regexp_extract", 2, "regexp_extract($1, $2, 1)"},
    {"regexp_extract_all", 2, "regexp_extract_all($1, $2, 1)"},
    {"regexp_replace", 3, "regexp_replace($1, $2, $3, 1)"},
    {"sort_array", 1, "sort_array($1, true)"},
    {"months_between", 2, "months_between($1, $2, true)"},
    {"from_unixtime", 1, "from_unixtime($1, yyyy-MM-dd HH:mm:ss)"},
    {"unix_timestamp", 0, "unix_timestamp(current_timestamp(), yyyy-MM-dd HH:mm:ss)"},
    {"unix_timestamp", 1, "unix_timestamp($1, yyyy-MM-dd HH:mm:ss)"},
    {"to_unix_timestamp", 1, "to_unix_timestamp($1, yyyy-MM-dd HH:mm:ss)"},
    {"trim", 2, "TRIM(BOTH $1 FROM $2)"},
    {"ltrim", 2, "TRIM(LEADING $1 FROM $2)"},
    {"rtrim", 2, "TRIM(TRAILING $1 FROM $2)"},
    {"extract", 2, "extract($1 FROM $2)"},
    {"shiftleft", 2, "($1 << $2)"},
    {"shiftright", 2, "($1 >> $2)"},
    {"shiftrightunsigned", 2, "($1 >>> $2)"},
    {"first", 2, "first($1)"},
    {"last", 2, "last($1)"},
    {"first_value", 2, "first_value($1)"},
    {"last_value", 2, "last_value($1)"},
    {"any_value", 2, "any_value($1)"},
    {"current_database", 0, "current_schema()"},
};

/* A node that prints as `text`. */
static const Expr *verbatim(Arena *arena, Str text) {
    return expr_make(arena, (Expr){.kind = EXPR_COLUMN, .name = text});
}

static const Expr *spell(Arena *arena, const char *pattern, ExprList arguments) {
    Buffer text = {.arena = arena};
    for (; *pattern; pattern++) {
        if (*pattern == '$') {
            buffer_append(&text, expr_text(arena, arguments.items[*++pattern - '1']));
        } else {
            buffer_append_char(&text, *pattern);
        }
    }
    return verbatim(arena, buffer_str(&text));
}

static const Expr *display_call(const Scope *scope, const Expr *call) {
    Arena *arena = scope->analyzer->arena;
    if (is_cast_function(call)) {
        return call->children.items[0];
    }
    for (size_t at = 0; at < COUNT_OF(spellings) && !call->filter; at++) {
        if (spellings[at].argument_count == call->children.count && str_is(call->name, spellings[at].name)) {
            return spell(arena, spellings[at].pattern, call->children);
        }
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
    return expr_make(arena, expanded);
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
