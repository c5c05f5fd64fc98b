/* names.c: what a name refers to, and the fields and items of nested values. */
#include "analyze/naming/names.h"
#include "analyze/call/calls.h"
#include "analyze/call/rewritten_functions.h"
#include "analyze/expression/casts.h"
#include "analyze/naming/messages.h"
#include "analyze/naming/symbol_search.h"

/* catalog.database.table */
enum { QUALIFIER_MAX_PARTS = 3 };

bool symbol_is_qualified(Semantics semantics, const Symbol *symbol, StrList parts, size_t count) {
    if (count > symbol->qualifier.count) {
        return false;
    }
    const Str *ending = count ? symbol->qualifier.items + symbol->qualifier.count - count : NULL;
    for (size_t at = 0; at < count; at++) {
        if (!semantics_same_name(semantics, ending[at], parts.items[at])) {
            return false;
        }
    }
    return true;
}

static SymbolList match_qualified(const Analyzer *analyzer, SymbolList symbols, StrList name, size_t qualifier_parts,
                                  bool hidden) {
    SymbolList found = {0};
    PositionList named = symbols_named(analyzer, symbols, name.items[qualifier_parts]);
    for (size_t at = 0; at < named.count; at++) {
        const Symbol *symbol = &symbols.items[named.items[at]];
        if (symbol->hidden == hidden && symbol_is_qualified(analyzer->semantics, symbol, name, qualifier_parts) &&
            (!found.count || found.items[0].identity != symbol->identity)) {
            list_push(analyzer->arena, &found, *symbol);
        }
    }
    return found;
}

/* The longest qualifier wins: `a.b` is the column of a table before it is the field of a column. */
Matches symbols_find(const Analyzer *analyzer, SymbolList symbols, StrList name) {
    for (int hidden = 0; hidden <= 1; hidden++) {
        for (size_t parts = MIN(name.count, QUALIFIER_MAX_PARTS + 1); parts > (size_t)hidden; parts--) {
            SymbolList found = match_qualified(analyzer, symbols, name, parts - 1, hidden);
            if (found.count) {
                return (Matches){.symbols = found, .parts = parts};
            }
        }
    }
    return (Matches){0};
}

Matches symbols_find_variable(const Analyzer *analyzer, StrList name) {
    static Str qualifier[] = {{.data = "system", .size = 6}, {.data = "session", .size = 7}};
    const Analysis *analysis = analyzer->analysis;
    SymbolList variables = {0};
    for (size_t at = 0; analysis->find_variable && at < MIN(name.count, COUNT_OF(qualifier) + 1); at++) {
        const Expr *value = analysis->find_variable(analysis->definitions, name.items[at]);
        if (value) {
            list_push(analyzer->arena, &variables,
                      (Symbol){.name = name.items[at],
                               .qualifier = {.items = qualifier, .count = COUNT_OF(qualifier)},
                               .value = value});
        }
    }
    return symbols_find(analyzer, variables, name);
}

bool symbols_match(const Analyzer *analyzer, SymbolList symbols, StrList name) {
    return symbols_find(analyzer, symbols, name).parts > 0;
}

static bool fail_ambiguous(const Analyzer *analyzer, StrList name, SymbolList symbols) {
    Buffer choices = {.arena = analyzer->arena};
    for (size_t at = 0; at < symbols.count; at++) {
        buffer_format(&choices, "%s%s", at ? ", " : "", symbol_full_name(analyzer->arena, &symbols.items[at]).data);
    }
    return error_set(analyzer->err, ERR_AMBIGUOUS_REFERENCE, param_str("name", names_quoted(analyzer->arena, name)),
                     param_format("referenceNames", "[%s]", buffer_str(&choices).data));
}

/* Looks in the scope's own query. Finding nothing is no failure. */
static bool look_up(const Scope *scope, bool in_aggregate, StrList name, Matches *found) {
    const Analyzer *analyzer = scope->analyzer;
    *found = in_aggregate ? (Matches){0} : symbols_find(analyzer, scope->results, name);
    if (found->symbols.count != 1) { /* a name that several results have may still be one column of the input */
        Matches in_input = symbols_find(analyzer, scope->input, name);
        *found = in_input.parts ? in_input : *found;
    }
    if (found->parts) {
        return found->symbols.count == 1 || fail_ambiguous(analyzer, name, found->symbols);
    }
    *found = scope->clause == CLAUSE_GROUP_BY && name.count > 1 ? (Matches){0}
                                                                : symbols_find(analyzer, scope->aliases, name);
    if (!found->parts) {
        return true;
    }
    if (scope->clause == CLAUSE_GROUP_BY) { /* the first alias of that name will do */
        return true;
    }
    ErrorParam alias = param_id("name", name.items[0]);
    if (found->symbols.count > 1) {
        return error_set(analyzer->err, ERR_AMBIGUOUS_LATERAL_COLUMN_ALIAS, alias,
                         param_int("n", (int64_t)found->symbols.count));
    }
    if (in_aggregate || scope->in_window || scope->in_generator) {
        alias.name = "lca";
        if (in_aggregate) {
            return error_set(analyzer->err, ERR_LATERAL_COLUMN_ALIAS_IN_AGGREGATE, alias);
        }
        return error_set(analyzer->err,
                         scope->in_window ? ERR_LATERAL_COLUMN_ALIAS_IN_WINDOW : ERR_LATERAL_COLUMN_ALIAS_IN_GENERATOR,
                         alias);
    }
    if (scope->used_alias) {
        *scope->used_alias = true;
    }
    return true;
}

const Expr *make_get_field(Arena *arena, const Expr *base, size_t ordinal) {
    const Field *field = &base->type->fields.items[ordinal];
    return expr_make(arena, (Expr){.kind = EXPR_GET_FIELD,
                                   .type = field->type,
                                   .nullable = base->nullable || field->nullable,
                                   .children = EXPR_LIST(arena, base),
                                   .field.ordinal = (uint32_t)ordinal});
}

/* The position of the field `name` in a struct type, or SIZE_MAX with the error set. */
static size_t struct_find_field(const Analyzer *analyzer, const Type *type, Str name) {
    size_t ordinal = SIZE_MAX;
    int64_t count = 0;
    for (size_t at = 0; at < type->fields.count; at++) {
        if (semantics_same_name(analyzer->semantics, type->fields.items[at].name, name)) {
            ordinal = at;
            count++;
        }
    }
    if (count == 0) {
        error_set(analyzer->err, ERR_FIELD_NOT_FOUND, param_id("fieldName", name),
                  param_names(analyzer, "fields", type->fields));
    } else if (count > 1) {
        error_set(analyzer->err, ERR_AMBIGUOUS_REFERENCE_TO_FIELDS, param_id("field", name), param_int("count", count));
    }
    return count == 1 ? ordinal : SIZE_MAX;
}

/* base[key], which `base.name` is too, with the name as a string. */
static const Expr *extract(const Analyzer *analyzer, const Expr *base, const Expr *key) {
    const Type *type = base->type;
    bool by_name = key->kind == EXPR_LITERAL && key->type->id == TYPE_STRING && !key->nullable;
    bool of_structs = type->id == TYPE_ARRAY && type_child(type, 0)->id == TYPE_STRUCT;
    if (by_name && (type->id == TYPE_STRUCT || of_structs)) {
        size_t ordinal =
            struct_find_field(analyzer, of_structs ? type_child(type, 0) : type, vector_str_at(expr_value(key), 0));
        if (ordinal == SIZE_MAX) {
            return NULL;
        }
        const Expr *position =
            expr_literal(analyzer->arena, value_integer(analyzer->arena, type_of(TYPE_INT), ordinal));
        return of_structs ? MAKE_CALL(analyzer, "array_field", base, position)
                          : make_get_field(analyzer->arena, base, ordinal);
    }
    if (type->id == TYPE_ARRAY || type->id == TYPE_MAP) {
        return type->id == TYPE_ARRAY ? MAKE_CALL(analyzer, "array_item", base, key)
                                      : MAKE_CALL(analyzer, "map_item", base, key);
    }
    if (type->id == TYPE_STRUCT) {
        error_set(analyzer->err, ERR_INVALID_EXTRACT_FIELD_TYPE, param_expr(analyzer, "extraction", key));
    } else {
        error_set(analyzer->err, ERR_INVALID_EXTRACT_BASE_FIELD_TYPE, param_expr(analyzer, "base", base),
                  param_type("other", type));
    }
    return NULL;
}

const Expr *resolve_extract(const Scope *scope, const Expr *expr) {
    const Expr *base = resolve_expression(scope, expr->children.items[0]);
    if (!base) {
        return NULL;
    }
    const Expr *key = expr->children.count == 1 ? make_string(scope->analyzer->arena, expr->name)
                                                : resolve_expression(scope, expr->children.items[1]);
    return key ? extract(scope->analyzer, base, key) : NULL;
}

const Expr *expr_as_outer(const Expr *expr, void *arena, UNUSED Error *err) {
    if (expr->kind != EXPR_COLUMN) {
        return expr;
    }
    Expr outer = *expr;
    outer.kind = EXPR_OUTER_COLUMN;
    return expr_make(arena, outer);
}

/* A column keeps the spelling by which it was called. The remaining parts of the name lead into it. */
static const Expr *value_of(const Analyzer *analyzer, Matches found, StrList name, bool is_outer) {
    Expr spelled = *found.symbols.items[0].value;
    Str called = name.items[found.parts - 1];
    spelled.name = semantics_same_name(analyzer->semantics, spelled.name, called) ? called : spelled.name;
    const Expr *value = expr_make(analyzer->arena, spelled);
    if (is_outer) {
        value = expr_rewrite_up(analyzer->arena, value, expr_as_outer, analyzer->arena, analyzer->err);
    }
    for (size_t at = found.parts; value && at < name.count; at++) {
        value = extract(analyzer, value, make_string(analyzer->arena, name.items[at]));
    }
    return value;
}

Symbol *scope_find_lambda_variable(const Scope *scope, Str name) {
    for (size_t at = scope->variables.count; at-- > 0;) {
        Symbol *variable = &scope->variables.items[at];
        if (variable->name.data && semantics_same_name(scope->analyzer->semantics, variable->name, name)) {
            return variable;
        }
    }
    return NULL;
}

/* Where a result has no such field, a column of the same name may. */
static const Expr *path_into_input(const Scope *scope, StrList name) {
    Matches found = symbols_find(scope->analyzer, scope->input, name);
    return found.symbols.count == 1 ? value_of(scope->analyzer, found, name, false) : NULL;
}

const Expr *resolve_name(const Scope *scope, const Expr *expr) {
    const Analyzer *analyzer = scope->analyzer;
    Symbol *variable = scope_find_lambda_variable(scope, expr->reference.parts.items[0]);
    Matches found = {.symbols = {.items = variable, .count = 1}, .parts = 1};
    if (!variable && !look_up(scope, scope->in_aggregate, expr->reference.parts, &found)) {
        return NULL;
    }
    if (found.parts) {
        const Expr *value = value_of(analyzer, found, expr->reference.parts, false);
        return value || variable || !scope->results.count ? value : path_into_input(scope, expr->reference.parts);
    }
    const Expr *call = rewritten_function_bare_call(analyzer->arena, expr);
    if (call) {
        return resolve_function(scope, call);
    }
    /* As in Spark, a subquery sees only the query just around it. */
    const Scope *outer = analyzer->outer;
    if (outer && !look_up(outer, scope->in_aggregate || outer->in_aggregate, expr->reference.parts, &found)) {
        return NULL;
    }
    if (found.parts) {
        return value_of(analyzer, found, expr->reference.parts, true);
    }
    found = symbols_find_variable(analyzer, expr->reference.parts);
    if (found.parts) { /* the cast keeps an integer from being taken for a literal with fewer digits */
        const Expr *value = value_of(analyzer, found, expr->reference.parts, false);
        return value && type_is_integral(value->type) ? make_cast(analyzer, value, value->type, false) : value;
    }
    if (str_is_fold(expr->reference.parts.items[0], "_metadata")) {
        error_unsupported(analyzer->err, "the column _metadata. input_file_name() gives a row's file");
        return NULL;
    }
    analyzer_fail_unresolved_column(analyzer, expr->reference.parts,
                                    scope->results.count ? scope->results : scope->input);
    return NULL;
}
