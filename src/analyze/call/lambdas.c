/* lambdas.c: calls of functions that take lambdas, whose variables get their types from the arguments before them. */
#include "analyze/call/calls.h"
#include "function/registry.h"

static bool check_names(const Analyzer *analyzer, StrList names, size_t least, size_t most) {
    if (names.count < least || names.count > most) {
        return error_set(analyzer->err, ERR_LAMBDA_NUM_ARGS_MISMATCH, param_int("expectedNumArgs", (int64_t)least),
                         param_int("actualNumArgs", (int64_t)names.count));
    }
    for (size_t at = 0; at < names.count; at++) {
        for (size_t other = 0; other < at; other++) {
            if (semantics_same_name(analyzer->semantics, names.items[at], names.items[other])) {
                return error_set(analyzer->err, ERR_LAMBDA_DUPLICATE_ARG_NAMES, param_id("args", names.items[at]));
            }
        }
    }
    return true;
}

/* Any other expression stands for a lambda that does not use its variables. */
static const Expr *resolve_lambda(const Scope *scope, const Expr *written, FieldList variables, size_t least) {
    const Analyzer *analyzer = scope->analyzer;
    Arena *arena = analyzer->arena;
    bool is_lambda = written->kind == EXPR_LAMBDA;
    if (is_lambda && !check_names(analyzer, written->lambda.parameters, least, variables.count)) {
        return NULL;
    }
    Scope inside = *scope;
    ExprList children = EXPR_LIST(arena, written);
    for (size_t at = 0; at < (is_lambda ? written->lambda.parameters.count : least); at++) {
        Str name = is_lambda ? written->lambda.parameters.items[at] : (Str){0};
        const Expr *variable = expr_make(arena, (Expr){.kind = EXPR_VARIABLE,
                                                       .type = variables.items[at].type,
                                                       .nullable = variables.items[at].nullable,
                                                       .name = name,
                                                       .variable.number = (uint32_t)inside.variables.count});
        list_push(arena, &children, variable);
        list_push(arena, &inside.variables, (Symbol){.name = name, .value = variable});
    }
    const Expr *body = children.items[0] =
        resolve_expression(&inside, is_lambda ? written->children.items[0] : written);
    if (!body) {
        return NULL;
    }
    if (analyzer_contains_kind(body, EXPR_SUBQUERY)) {
        error_set(analyzer->err, ERR_SUBQUERY_IN_LAMBDA);
        return NULL;
    }
    return expr_make(arena,
                     (Expr){.kind = EXPR_LAMBDA, .type = body->type, .nullable = body->nullable, .children = children});
}

const Expr *resolve_higher_order(const Scope *scope, const Expr *call, size_t first_lambda) {
    const Analyzer *analyzer = scope->analyzer;
    Arena *arena = analyzer->arena;
    ExprList arguments = {0};
    for (size_t at = 0; at < call->children.count; at++) {
        const Expr *written = call->children.items[at];
        list_push(arena, &arguments,
                  at < first_lambda ? resolve_expression(scope, written) : expr_null(arena, type_of(TYPE_NULL)));
        if (!arguments.items[at]) {
            return NULL;
        }
    }
    for (size_t at = first_lambda; at < arguments.count; at++) {
        Binding binding = expr_binding(arena, call->name, arguments, analyzer->semantics);
        FieldList variables = {0};
        size_t least = 0;
        if (!function_choose(call->name, &binding, analyzer->err) ||
            !binding.function->variables(&binding, at, &variables, &least, analyzer->err) ||
            !(arguments.items[at] = resolve_lambda(scope, call->children.items[at], variables, least))) {
            return NULL;
        }
    }
    return make_call(analyzer, call->name, arguments);
}

const Expr *resolve_misplaced_lambda(const Scope *scope, UNUSED const Expr *lambda) {
    error_set(scope->analyzer->err, ERR_LAMBDA_IN_OTHER_FUNCTION);
    return NULL;
}
