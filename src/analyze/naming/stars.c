/* stars.c: `*`, `table.*` and `struct.*`, with EXCEPT. */
#include "analyze/call/calls.h"
#include "analyze/naming/messages.h"
#include "analyze/naming/names.h"
#include "eval/eval.h"

SymbolList star_struct_fields(Arena *arena, const Expr *value) {
    SymbolList fields = {0};
    for (size_t at = 0; at < value->type->fields.count; at++) {
        list_push(arena, &fields,
                  (Symbol){.name = value->type->fields.items[at].name,
                           .value = make_get_field(arena, value, at),
                           .identity = column_id_new()});
    }
    return fields;
}

/* A table's hidden columns come first, as Spark has them. */
static SymbolList columns_of_table(const Scope *scope, StrList table) {
    SymbolList columns = {0};
    for (int hidden = table.count > 0; hidden >= 0; hidden--) {
        for (size_t at = 0; at < scope->input.count; at++) {
            Symbol symbol = scope->input.items[at];
            if (symbol.hidden == hidden &&
                symbol_is_qualified(scope->analyzer->semantics, &symbol, table, table.count)) {
                symbol.hidden = false;
                list_push(scope->analyzer->arena, &columns, symbol);
            }
        }
    }
    return columns;
}

static bool expand_target(const Scope *scope, const Expr *star, SymbolList *columns) {
    const Analyzer *analyzer = scope->analyzer;
    *columns = columns_of_table(scope, star->star.qualifier);
    if (!columns->count && star->star.qualifier.count && analyzer->outer) {
        *columns = columns_of_table(analyzer->outer, star->star.qualifier);
        for (size_t at = 0; at < columns->count; at++) {
            columns->items[at].value = expr_as_outer(columns->items[at].value, analyzer->arena, analyzer->err);
        }
    }
    if (columns->count || !star->star.qualifier.count) {
        return true;
    }
    Str target = names_quoted(analyzer->arena, star->star.qualifier);
    if (!symbols_match(analyzer, scope->input, star->star.qualifier) &&
        !(analyzer->outer && symbols_match(analyzer, analyzer->outer->input, star->star.qualifier))) {
        return error_set(analyzer->err, ERR_CANNOT_RESOLVE_STAR_EXPAND, param_str("targetString", target),
                         param_columns(analyzer, "columns", symbol_values(analyzer->arena, scope->input)));
    }
    const Expr *value = resolve_name(
        scope, &(Expr){.kind = EXPR_NAME, .origin = star->origin, .reference.parts = star->star.qualifier});
    if (!value) {
        return false;
    }
    if (value->type->id != TYPE_STRUCT) {
        return error_set(analyzer->err, ERR_STAR_OF_NO_STRUCT, param_str("attributes", target));
    }
    *columns = star_struct_fields(analyzer->arena, value);
    return true;
}

/* Removes from `columns` each of `removed`, which are the columns themselves or fields within them. */
static bool remove_values(const Analyzer *analyzer, SymbolList *columns, ExprList removed, size_t *removed_count) {
    SymbolList kept = {0};
    for (size_t at = 0; at < columns->count; at++) {
        Symbol column = columns->items[at];
        bool whole = false;
        bool part = false;
        for (size_t other = 0; other < removed.count; other++) {
            whole |= expr_equal(removed.items[other], column.value);
            for (const Expr *path = removed.items[other]; path->kind == EXPR_GET_FIELD;) {
                path = path->children.items[0];
                part |= expr_equal(path, column.value);
            }
        }
        *removed_count += whole;
        if (part && !whole) {
            SymbolList fields = star_struct_fields(analyzer->arena, column.value);
            bool pruned = remove_values(analyzer, &fields, removed, removed_count);
            column.value = pruned ? make_struct(analyzer, fields) : NULL;
            if (!column.value) {
                return false;
            }
        }
        if (!whole) {
            list_push(analyzer->arena, &kept, column);
        }
    }
    *columns = kept;
    return true;
}

static bool apply_except(const Analyzer *analyzer, const Expr *star, SymbolList *columns) {
    Analyzer alone = *analyzer;
    alone.outer = NULL;
    ExprList removed;
    size_t removed_count = 0;
    if (!resolve_arguments(&(Scope){.analyzer = &alone, .input = *columns}, star->children, &removed) ||
        !remove_values(analyzer, columns, removed, &removed_count)) {
        return false;
    }
    return removed_count >= removed.count || error_set(analyzer->err, ERR_EXCEPT_OVERLAPPING_COLUMNS);
}

/* Puts the value of `alias` in the place of the column with its name. */
static bool replace_column(const Scope *scope, const Expr *alias, SymbolList *columns) {
    Arena *arena = scope->analyzer->arena;
    const Expr *old =
        resolve_name(scope, &(Expr){.kind = EXPR_NAME, .reference.parts = names_of_one(arena, alias->name)});
    const Expr *value = old ? resolve_expression(scope, alias) : NULL;
    for (size_t at = 0; value && at < columns->count; at++) {
        if (expr_equal(columns->items[at].value, old)) {
            columns->items[at] = (Symbol){.name = alias->name, .value = value, .identity = column_id_new()};
        }
    }
    return value;
}

static bool apply_changes(const Scope *scope, const Expr *star, SymbolList *columns) {
    if (star->children.items[0]->kind != EXPR_ALIAS) {
        return apply_except(scope->analyzer, star, columns);
    }
    for (size_t at = 0; at < star->children.count; at++) {
        if (!replace_column(scope, star->children.items[at], columns)) {
            return false;
        }
    }
    return true;
}

static bool keep_matching(const Analyzer *analyzer, Str pattern, SymbolList *columns) {
    Arena *arena = analyzer->arena;
    const Expr *whole =
        make_string(arena, arena_format(arena, "%s\\A(?:%.*s)\\z", analyzer->semantics.case_sensitive ? "" : "(?i)",
                                        STR_ARG(pattern)));
    SymbolList kept = {0};
    for (size_t at = 0; at < columns->count; at++) {
        const Expr *test = MAKE_CALL(analyzer, "rlike", make_string(arena, columns->items[at].name), whole);
        const Vector *matches = test ? eval_constant(arena, test, analyzer->err) : NULL;
        if (!matches) {
            return false;
        }
        if (vector_integer_at(matches, 0)) {
            list_push(arena, &kept, columns->items[at]);
        }
    }
    *columns = kept;
    return true;
}

bool star_expand(const Scope *scope, const Expr *star, SymbolList *symbols) {
    SymbolList columns;
    if (!expand_target(scope, star, &columns) ||
        (star->star.pattern.data && !keep_matching(scope->analyzer, star->star.pattern, &columns)) ||
        (star->children.count && !apply_changes(scope, star, &columns))) {
        return error_at(scope->analyzer->err, star->origin);
    }
    for (size_t at = 0; at < columns.count; at++) {
        if (!str_starts_with(columns.items[at].name, STR(FILE_COLUMN_PREFIX))) {
            list_push(scope->analyzer->arena, symbols, columns.items[at]);
        }
    }
    return true;
}
