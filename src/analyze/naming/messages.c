/* messages.c: how errors spell names, types and expressions, and which names they suggest. */
#include "analyze/naming/messages.h"
#include "base/text/edit_distance.h"

enum { SUGGESTION_COUNT = 5 };

ErrorParam param_expr(const Analyzer *analyzer, const char *name, const Expr *expr) {
    return param_format(name, "\"%.*s\"", STR_ARG(expr_text(analyzer->arena, expr)));
}

Str names_quoted(Arena *arena, StrList parts) {
    Buffer text = {.arena = arena};
    for (size_t at = 0; at < parts.count; at++) {
        buffer_format(&text, "%s%s", at ? "." : "", param_id("part", parts.items[at]).value);
    }
    return buffer_str(&text);
}

Str symbol_full_name(Arena *arena, const Symbol *symbol) {
    StrList parts = symbol->qualifier;
    list_push(arena, &parts, symbol->name);
    return names_quoted(arena, parts);
}

ErrorParam param_names(const Analyzer *analyzer, const char *name, FieldList fields) {
    Buffer text = {.arena = analyzer->arena};
    for (size_t at = 0; at < fields.count; at++) {
        buffer_format(&text, "%s%s", at ? ", " : "", param_id("field", fields.items[at].name).value);
    }
    return param_str(name, buffer_str(&text));
}

ErrorParam param_columns(const Analyzer *analyzer, const char *name, ExprList columns) {
    return param_names(analyzer, name, expr_schema(analyzer->arena, columns)->fields);
}

ErrorParam param_types(const Analyzer *analyzer, const char *name, TypeList types) {
    Buffer text = {.arena = analyzer->arena};
    for (size_t at = 0; at < types.count; at++) {
        buffer_format(&text, "%s%s", at ? ", " : "", param_type("type", types.items[at]).value);
    }
    return param_format(name, "[%s]", buffer_str(&text).data);
}

bool analyzer_fail_argument_count(const Analyzer *analyzer, Str function, const char *expected, size_t count) {
    return error_set(analyzer->err, ERR_WRONG_NUM_ARGS, param_id("functionName", function),
                     param_text("expectedNum", expected), param_int("actualNum", (int64_t)count));
}

/* A suggestion has as many parts as the name that was not found. */
static Str suggestion_for(Arena *arena, Symbol symbol, size_t parts) {
    size_t kept = MIN(parts - 1, symbol.qualifier.count);
    symbol.qualifier =
        kept ? (StrList){.items = symbol.qualifier.items + symbol.qualifier.count - kept, .count = kept} : (StrList){0};
    return symbol_full_name(arena, &symbol);
}

bool analyzer_fail_unresolved_column(const Analyzer *analyzer, StrList name, SymbolList candidates) {
    Arena *arena = analyzer->arena;
    Str wanted = names_quoted(arena, name);
    candidates = symbols_visible(arena, candidates);
    if (candidates.count == 0) {
        return error_set(analyzer->err, ERR_UNRESOLVED_COLUMN_ALONE, param_str("objectName", wanted));
    }
    size_t *distances = ARENA_ARRAY(arena, size_t, candidates.count);
    for (size_t at = 0; at < candidates.count; at++) {
        distances[at] = edit_distance(wanted, suggestion_for(arena, candidates.items[at], name.count));
    }
    Buffer proposal = {.arena = arena};
    for (size_t rank = 0; rank < MIN(candidates.count, SUGGESTION_COUNT); rank++) {
        size_t nearest = 0;
        for (size_t at = 1; at < candidates.count; at++) {
            nearest = distances[at] < distances[nearest] ? at : nearest;
        }
        distances[nearest] = SIZE_MAX;
        buffer_format(&proposal, "%s%s", rank ? ", " : "",
                      suggestion_for(arena, candidates.items[nearest], name.count).data);
    }
    return error_set(analyzer->err, ERR_UNRESOLVED_COLUMN, param_str("objectName", wanted),
                     param_str("proposal", buffer_str(&proposal)));
}
