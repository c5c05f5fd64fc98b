/* named_arguments.c: name => value. */
#include "analyze/call/named_arguments.h"
#include "analyze/call/calls.h"
#include "analyze/naming/messages.h"

static const Expr *default_literal(Arena *arena, Str text) {
    return str_is(text, "NULL") ? expr_null(arena, type_of(TYPE_STRING)) : make_string(arena, text);
}

/* None if its parameters have no names. */
static ParameterList parameters_of(Arena *arena, const Function *function) {
    ParameterList parameters = {0};
    size_t count = words_count(function->parameters);
    for (size_t at = 0; at < count; at++) {
        list_push(arena, &parameters, (Parameter){.name = str_from(function->parameters[at])});
    }
    size_t optional = MIN(count, words_count(function->defaults));
    for (size_t at = 0; at < optional; at++) {
        parameters.items[count - optional + at].default_value =
            default_literal(arena, str_from(function->defaults[at]));
    }
    return parameters;
}

static size_t count_positional(ExprList arguments) {
    size_t count = 0;
    while (count < arguments.count && arguments.items[count]->kind != EXPR_NAMED_ARGUMENT) {
        count++;
    }
    return count;
}

static bool place_argument(const Analyzer *analyzer, const Expr *call, ParameterList parameters, const Expr *named,
                           const Expr **placed) {
    ErrorParam routine = param_id("routineName", call->name);
    if (named->kind != EXPR_NAMED_ARGUMENT) {
        return error_set(analyzer->err, ERR_UNEXPECTED_POSITIONAL_ARGUMENT, routine);
    }
    size_t at = 0;
    while (at < parameters.count && !semantics_same_name(analyzer->semantics, parameters.items[at].name, named->name)) {
        at++;
    }
    if (at == parameters.count) {
        return error_set(analyzer->err, ERR_UNRECOGNIZED_PARAMETER_NAME, routine,
                         param_id("argumentName", named->name));
    }
    if (placed[at]) {
        return error_set(analyzer->err,
                         at < count_positional(call->children) ? ERR_PARAMETER_POSITIONAL_AND_NAMED
                                                               : ERR_PARAMETER_NAMED_TWICE,
                         routine, param_id("parameterName", named->name));
    }
    placed[at] = named->children.items[0];
    return true;
}

bool named_arguments_match(const Analyzer *analyzer, const Expr *call, ParameterList parameters, ExprList *arguments) {
    ExprList given = call->children;
    size_t positional = count_positional(given);
    bool too_few =
        positional == given.count && positional < parameters.count && !parameters.items[positional].default_value;
    if (positional > parameters.count || too_few) {
        return analyzer_fail_argument_count(analyzer, call->name,
                                            arena_format(analyzer->arena, "%zu", parameters.count).data, given.count);
    }
    const Expr **placed = ARENA_ARRAY(analyzer->arena, const Expr *, parameters.count);
    for (size_t at = 0; at < given.count; at++) {
        if (at < positional) {
            placed[at] = given.items[at];
        } else if (!place_argument(analyzer, call, parameters, given.items[at], placed)) {
            return false;
        }
    }
    for (size_t at = 0; at < parameters.count; at++) {
        placed[at] = placed[at] ? placed[at] : parameters.items[at].default_value;
        if (!placed[at]) {
            return error_set(analyzer->err, ERR_REQUIRED_PARAMETER_NOT_FOUND, param_id("routineName", call->name),
                             param_id("parameterName", parameters.items[at].name), param_int("index", (int64_t)at));
        }
    }
    *arguments = (ExprList){.items = placed, .count = parameters.count};
    return true;
}

const Expr *named_arguments_place(const Analyzer *analyzer, const Expr *call) {
    if (count_positional(call->children) == call->children.count) {
        return call;
    }
    const Function *function = built_in_function(call);
    ParameterList parameters = function ? parameters_of(analyzer->arena, function) : (ParameterList){0};
    if (!parameters.count) {
        error_set(analyzer->err, ERR_NAMED_PARAMETERS_NOT_SUPPORTED, param_id("functionName", call->name));
        return NULL;
    }
    Expr positional = *call;
    return named_arguments_match(analyzer, call, parameters, &positional.children)
               ? expr_make(analyzer->arena, positional)
               : NULL;
}
