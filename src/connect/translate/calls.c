/* calls.c: the calls that a client spells otherwise than SQL does. */
#include "connect/translate/translate.h"

#include "analyze/call/python_calls.h"
#include "function/registry.h"
#include "function/signature.h"

/* What SQL writes with keywords, a client sends as a call. */
static const struct {
    const char *name;
    size_t least_arguments;
    ExprKind kind;
} keywords[] = {
    {.name = "and", .least_arguments = 2, .kind = EXPR_AND},
    {.name = "or", .least_arguments = 2, .kind = EXPR_OR},
    {.name = "in", .least_arguments = 1, .kind = EXPR_IN},
    {.name = "when", .least_arguments = 2, .kind = EXPR_CASE},
};

/* NULL if the call is not one of those. */
static const Expr *translate_syntax(FrameBuilder *builder, Str name, ExprList arguments) {
    if (str_is(name, "==") && arguments.count >= 2) {
        return unresolved_call(builder, "=", arguments);
    }
    if (str_is(name, "in") && arguments.count == 1) { /* an empty list */
        return expr_boolean(builder->arena, false);
    }
    for (size_t at = 0; at < COUNT_OF(keywords); at++) {
        if (str_is(name, keywords[at].name) && arguments.count >= keywords[at].least_arguments) {
            return unresolved_node(builder, keywords[at].kind, arguments);
        }
    }
    return NULL;
}

static bool is_true(const Expr *expr) {
    return expr->kind == EXPR_LITERAL && expr->type->id == TYPE_BOOLEAN && !expr->nullable &&
           vector_integer_at(expr_value(expr), 0);
}

/* A client sends IGNORE NULLS as one more argument than the window function has. */
static void take_null_treatment(const Function *function, Expr *call) {
    size_t most = signature_parse(function->signature).most;
    if (call->children.count == most + 1) {
        call->call.ignore_nulls = is_true(call->children.items[most]);
        call->children = (ExprList){.items = call->children.items, .count = most};
    }
}

const Expr *translate_call(FrameBuilder *builder, const Wire__FunctionCall *message) {
    Arena *arena = builder->arena;
    Expr call = {.kind = EXPR_FUNCTION,
                 .name = arena_lower(arena, str_from(message->name)),
                 .children = translate_expressions(builder, message->arguments, message->n_arguments),
                 .call.is_distinct = message->distinct};
    const Expr *syntax = translate_syntax(builder, call.name, call.children);
    if (syntax) {
        return syntax;
    }
    const Function *function = function_for_call(call.name, call.children.count);
    if (function && function->window && (function->flags & FUNCTION_MAY_IGNORE_NULLS)) {
        take_null_treatment(function, &call);
    }
    call.call.is_implicit = function && (function->flags & FUNCTION_OF_DATAFRAMES) && call.children.count;
    Expr as_written = call;
    as_written.name = wire_str(arena, message->name);
    return expr_make(arena, python_function_find(&builder->analyzer, &as_written) ? as_written : call);
}
