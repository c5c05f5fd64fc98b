/* calls.c: calls of scalar functions and operators, and the choice among the kinds of function. */
#include "analyze/analyzer.h"
#include "eval/eval.h"
#include "function/registry.h"
#include "function/signature.h"

#include <errno.h>
#include <sys/random.h>

const Expr *make_string(Arena *arena, Str text) {
    return expr_literal(arena, value_str(arena, type_of(TYPE_STRING), text));
}

static bool varies(const Expr *expr, UNUSED void *context) {
    return expr->kind == EXPR_COLUMN || expr->kind == EXPR_OUTER_COLUMN || expr->kind == EXPR_SUBQUERY;
}

bool is_constant(const Expr *expr) { return !expr_any(expr, varies, NULL) && expr_is_deterministic(expr); }

/* An argument that cannot be computed is left as it is. */
static const Expr *fold_argument(const Expr *argument, void *arena, UNUSED Error *err) {
    Error ignored;
    bool foldable = argument->kind != EXPR_LITERAL && is_constant(argument);
    const Vector *value = foldable ? eval_constant(arena, argument, &ignored) : NULL;
    return value ? expr_literal(arena, value) : argument;
}

/* Structs are compared by position, whatever their fields are called. */
static ExprList align_structs(const Analyzer *analyzer, Str name, ExprList arguments) {
    if (arguments.count != 2 || !name.size || !strchr("=<>!", name.data[0]) ||
        !type_is_nested(arguments.items[0]->type)) {
        return arguments;
    }
    const Type *type = comparison_type(analyzer, types_of(analyzer->arena, arguments));
    if (!type || !type_contains(type, TYPE_STRUCT)) {
        return arguments;
    }
    return EXPR_LIST(analyzer->arena, coerce_to(analyzer, arguments.items[0], type),
                     coerce_to(analyzer, arguments.items[1], type));
}

/* A function that needs a constant sees only literals. Arguments are folded just where the call fails without that,
 * because a literal also changes the type of some results. */
const Expr *make_call(const Analyzer *analyzer, Str name, ExprList arguments) {
    Arena *arena = analyzer->arena;
    arguments = align_structs(analyzer, name, arguments);
    const Expr *call = expr_call(arena, name, arguments, analyzer->semantics, analyzer->err);
    ExprList folded = arguments;
    if (call || !expr_map_list(arena, &folded, fold_argument, arena, analyzer->err) ||
        folded.items == arguments.items) {
        return call;
    }
    return expr_call(arena, name, folded, analyzer->semantics, analyzer->err);
}

const Expr *make_struct(const Analyzer *analyzer, SymbolList fields) {
    ExprList arguments = {0};
    for (size_t at = 0; at < fields.count; at++) {
        list_push(analyzer->arena, &arguments, make_string(analyzer->arena, fields.items[at].name));
        list_push(analyzer->arena, &arguments, fields.items[at].value);
    }
    return make_call(analyzer, STR("named_struct"), arguments);
}

static const Expr *resolve_struct(const Scope *scope, const Expr *call) {
    Arena *arena = scope->analyzer->arena;
    SymbolList fields = {0};
    for (size_t at = 0; at < call->children.count; at++) {
        const Expr *argument = call->children.items[at];
        if (argument->kind == EXPR_STAR) {
            if (!expand_star(scope, argument, &fields)) {
                return NULL;
            }
            continue;
        }
        Symbol field = {.name = given_name(argument), .value = resolve_expression(scope, argument)};
        if (!field.value) {
            return NULL;
        }
        field.name = field.name.data ? field.name : arena_format(arena, "col%zu", at + 1);
        list_push(arena, &fields, field);
    }
    return make_struct(scope->analyzer, fields);
}

/* The seed is part of the plan, so that a task gives the same rows when it is run again. */
static const Expr *call_with_seed(const Analyzer *analyzer, Str name, ExprList arguments) {
    int64_t seed = 0;
    if (getrandom(&seed, sizeof(seed), 0) != sizeof(seed)) {
        error_internal(analyzer->err, "The system gives no random seed (%s)", strerror(errno));
        return NULL;
    }
    const Expr *literal = expr_literal(analyzer->arena, value_integer(analyzer->arena, type_of(TYPE_BIGINT), seed));
    list_push(analyzer->arena, &arguments, literal);
    return make_call(analyzer, name, arguments);
}

const Expr *resolve_function(const Scope *scope, const Expr *expr) {
    const Analyzer *analyzer = scope->analyzer;
    bool is_struct = str_is(expr->name, "struct");
    const RewrittenFunction *rewritten = rewritten_function_find(expr);
    const Function *function = rewritten || is_struct ? NULL : function_find(expr->name);
    if (!function && !rewritten && !is_struct) {
        function_refuse(expr->name, analyzer->arena, analyzer->err);
        return NULL;
    }
    if (function && function->aggregate) {
        return resolve_aggregate(scope, expr);
    }
    if (expr->distinct || expr->filter) {
        error_set(analyzer->err, ERR_FUNCTION_WITH_UNSUPPORTED_SYNTAX, param_id("prettyName", expr->name),
                  param_text("syntax", expr->distinct ? "DISTINCT" : "FILTER CLAUSE"));
        return NULL;
    }
    if (is_struct) {
        return resolve_struct(scope, expr);
    }
    ExprList arguments;
    if (!resolve_arguments(scope, expr->children, &arguments)) {
        return NULL;
    }
    if (rewritten) {
        return rewritten_function_apply(analyzer, rewritten, expr, arguments);
    }
    bool lacks_seed =
        (function->flags & FUNCTION_TAKES_SEED) && arguments.count + 1 == signature_parse(function->signature).least;
    return lacks_seed ? call_with_seed(analyzer, expr->name, arguments) : make_call(analyzer, expr->name, arguments);
}
