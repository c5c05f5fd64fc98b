/* calls.c: calls of scalar functions and operators, and the choice among the kinds of function. */
#include "analyze/call/calls.h"
#include "analyze/call/aggregates.h"
#include "analyze/call/named_arguments.h"
#include "analyze/call/operators.h"
#include "analyze/call/rewritten_functions.h"
#include "analyze/call/routines.h"
#include "analyze/expression/casts.h"
#include "analyze/naming/call_names.h"
#include "analyze/naming/column_names.h"
#include "analyze/naming/messages.h"
#include "analyze/naming/names.h"
#include "analyze/relations.h"
#include "eval/eval.h"

#include "function/registry.h"
#include "function/signature.h"

#include <errno.h>
#include <sys/random.h>

const Expr *make_string(Arena *arena, Str text) {
    return expr_literal(arena, value_str(arena, type_of(TYPE_STRING), text));
}

const Expr *make_integer(Arena *arena, TypeId type, int64_t value) {
    return expr_literal(arena, value_integer(arena, type_of(type), value));
}

/* The variables from number `first_bound` on belong to lambdas within the expression. */
static bool varies(const Expr *expr, uint32_t first_bound) {
    if (expr->kind == EXPR_VARIABLE) {
        return expr->variable.number < first_bound;
    }
    if (expr->kind == EXPR_LAMBDA) {
        first_bound = MIN(first_bound, expr->children.items[1]->variable.number);
    }
    bool found = expr->kind == EXPR_COLUMN || expr->kind == EXPR_OUTER_COLUMN || expr->kind == EXPR_SUBQUERY ||
                 expr->kind == EXPR_GROUPING;
    for (size_t at = 0; !found && at < expr->children.count; at++) {
        found = varies(expr->children.items[at], first_bound);
    }
    return found;
}

bool analyzer_is_constant(const Expr *expr) { return !varies(expr, UINT32_MAX) && expr_is_deterministic(expr); }

/* An argument that cannot be computed is left as it is. */
static const Expr *fold_argument(const Expr *argument, void *arena, UNUSED Error *err) {
    Error ignored;
    bool foldable = argument->kind != EXPR_LITERAL && argument->kind != EXPR_LAMBDA && analyzer_is_constant(argument);
    const Vector *value = foldable ? eval_constant(arena, argument, &ignored) : NULL;
    return value ? expr_literal(arena, value) : argument;
}

/* A function that needs a constant sees only literals. Arguments are folded just where the call fails without that,
 * because a literal also changes the type of some results. */
static const Expr *bind_call(const Analyzer *analyzer, Str name, ExprList arguments) {
    Arena *arena = analyzer->arena;

    const Expr *call = expr_call(arena, name, arguments, analyzer->semantics, analyzer->err);
    ExprList folded = arguments;
    if (call || !expr_map_list(arena, &folded, fold_argument, arena, analyzer->err) ||
        folded.items == arguments.items) {
        return call;
    }
    return expr_call(arena, name, folded, analyzer->semantics, analyzer->err);
}

static const Expr *read_special_word(const Expr *argument, void *analyzer, UNUSED Error *err) {
    const Expr *special = NULL;
    if (argument->kind == EXPR_CAST) {
        special = make_special_datetime(analyzer, argument->children.items[0], argument->type);
    }
    return special ? special : argument;
}

/* A word such as 'today' is a time where the call casts it to one, or is itself such a cast. */
static const Expr *read_special_words(const Analyzer *analyzer, const Expr *call) {
    const Expr *special = NULL;
    if (call->children.count == 1 && (expr_function(call)->flags & FUNCTION_CASTS_ITS_ONLY_ARGUMENT)) {
        special = make_special_datetime(analyzer, call->children.items[0], call->type);
    }
    return special ? special
                   : expr_map_children(analyzer->arena, call, read_special_word, (void *)analyzer, analyzer->err);
}

const Expr *make_call(const Analyzer *analyzer, Str name, ExprList arguments) {
    Operands arranged = operands_arrange(analyzer, function_for_call(name, arguments.count), arguments);
    const Expr *call = bind_call(analyzer, name, arranged.items);
    call = call ? read_special_words(analyzer, call) : NULL;
    return call && arranged.gives_text ? coerce_to(analyzer, call, type_of(TYPE_STRING)) : call;
}

const Expr *make_struct(const Analyzer *analyzer, SymbolList fields) {
    ExprList arguments = {0};
    for (size_t at = 0; at < fields.count; at++) {
        list_push(analyzer->arena, &arguments, make_string(analyzer->arena, fields.items[at].name));
        list_push(analyzer->arena, &arguments, fields.items[at].value);
    }
    return make_call(analyzer, STR("named_struct"), arguments);
}

/* A field is also called after the part that it takes from another value, as in f(x).a or m['a']. */
static Str field_name(const Expr *argument) {
    if (argument->kind != EXPR_EXTRACT) {
        return column_name_given(argument);
    }
    const Vector *key = argument->children.count > 1 ? expr_value(argument->children.items[1]) : NULL;
    return key && key->type->id == TYPE_STRING && vector_is_valid(key, 0) ? vector_str_at(key, 0) : argument->name;
}

static const Expr *resolve_struct(const Scope *scope, const Expr *call) {
    Arena *arena = scope->analyzer->arena;
    SymbolList fields = {0};
    for (size_t at = 0; at < call->children.count; at++) {
        const Expr *argument = call->children.items[at];
        if (argument->kind == EXPR_STAR) {
            if (!star_expand(scope, argument, &fields)) {
                return NULL;
            }
            continue;
        }
        Symbol field = {.name = field_name(argument), .value = resolve_expression(scope, argument)};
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
    if (getentropy(&seed, sizeof(seed)) != 0) {
        error_internal(analyzer->err, "Could not get a random seed from the system (%s)", strerror(errno));
        return NULL;
    }
    list_push(analyzer->arena, &arguments, make_integer(analyzer->arena, TYPE_BIGINT, seed));
    return make_call(analyzer, name, arguments);
}

/* An argument is called after the column or field that it is, or else after its position. */
static const Expr *call_with_names(const Analyzer *analyzer, const Expr *call, ExprList arguments) {
    Arena *arena = analyzer->arena;
    ExprList all = {0};
    for (size_t at = 0; at < arguments.count; at++) {
        Str name = field_name(arguments.count == call->children.count ? call->children.items[at] : arguments.items[at]);
        list_push(arena, &all, make_string(arena, name.data ? name : arena_format(arena, "%zu", at)));
    }
    list_append(arena, &all, arguments);
    return make_call(analyzer, call->name, all);
}

bool resolve_check_plain_call(const Analyzer *analyzer, const Expr *call) {
    const char *syntax = NULL;
    if (within_group_keys(call).count) {
        syntax = "WITHIN GROUP (ORDER BY ...)";
    } else if (call->call.is_distinct) {
        syntax = "DISTINCT";
    } else if (expr_filter(call)) {
        syntax = "FILTER CLAUSE";
    }
    return !syntax || error_set(analyzer->err, ERR_FUNCTION_WITH_UNSUPPORTED_SYNTAX, param_id("prettyName", call->name),
                                param_text("syntax", syntax));
}

static const Expr *resolve_scalar(const Scope *scope, const Expr *call) {
    const Analyzer *analyzer = scope->analyzer;
    size_t first_lambda = function_first_lambda(call->name);
    if (first_lambda < call->children.count) {
        return resolve_higher_order(scope, call, first_lambda);
    }
    ExprList arguments;
    if (!resolve_arguments(scope, call->children, &arguments)) {
        return NULL;
    }
    /* A star among the arguments has been expanded, so their number is known only now. */
    const Function *function = function_for_call(call->name, arguments.count);
    if (rewritten_function_applies(function)) {
        return rewritten_function_apply(analyzer, function, call, arguments);
    }
    if (function->window) {
        error_set(analyzer->err, ERR_WINDOW_FUNCTION_WITHOUT_OVER, param_expr(analyzer, "funcName", call));
        return NULL;
    }
    if ((function->flags & FUNCTION_TAKES_SCHEMA) && arguments.count > 1) {
        const Expr *parsed = make_call_with_schema(analyzer, call->name, arguments);
        if (parsed && parsed->type->id == TYPE_MAP && analyzer->spellings) {
            list_push(analyzer->arena, analyzer->spellings, (TypedSpelling){.call = call, .pattern = "entries"});
        }
        return parsed;
    }
    if ((function->flags & FUNCTION_TAKES_SEED) && arguments.count + 1 == signature_parse(function->signature).least) {
        return call_with_seed(analyzer, call->name, arguments);
    }
    const Expr *resolved = function->flags & FUNCTION_TAKES_NAMES ? call_with_names(analyzer, call, arguments)
                                                                  : make_call(analyzer, call->name, arguments);
    if (resolved) {
        call_name_note_types(analyzer, call, arguments, resolved);
    }
    return resolved;
}

static const Expr *refuse_generator(const Scope *scope, const Expr *call) {
    bool nested = scope->in_generator || scope->clause == CLAUSE_SELECT;
    error_set(scope->analyzer->err, nested ? ERR_GENERATOR_NESTED : ERR_GENERATOR_OUTSIDE_SELECT,
              param_expr(scope->analyzer, "expression", call));
    return NULL;
}

const Function *built_in_function(const Expr *expr) {
    const Function *function = expr->kind == EXPR_FUNCTION ? function_for_call(expr->name, expr->children.count) : NULL;
    if (!function || function->rule == RULE_SYNTAX) {
        return NULL;
    }
    return expr->call.is_implicit || !(function->flags & FUNCTION_INTERNAL) ? function : NULL;
}

bool built_in_has_rule(const Expr *expr, FunctionRule rule) {
    const Function *function = built_in_function(expr);
    return function && function->rule == rule;
}

static const Expr *resolve_defined(const Scope *scope, const Expr *call) {
    const Analyzer *analyzer = scope->analyzer;
    FoundRoutine found;
    if (routine_find(analyzer, call->name, &found) && !found.name.data) {
        function_refuse(call->name, analyzer->arena, analyzer->err);
    }
    return found.name.data ? routine_call(scope, call, &found) : NULL;
}

const Expr *resolve_function(const Scope *scope, const Expr *expr) {
    const Function *function = built_in_function(expr);
    if (!function) {
        return resolve_defined(scope, expr);
    }
    const Expr *call = named_arguments_place(scope->analyzer, expr);
    if (!call) {
        return NULL;
    }
    if (function->aggregate) {
        return resolve_aggregate(scope, call);
    }
    if (!resolve_check_plain_call(scope->analyzer, call)) {
        return NULL;
    }
    if (function_is_generator(function)) {
        return refuse_generator(scope, call);
    }
    switch (function->rule) {
    case RULE_STRUCT: return resolve_struct(scope, call);
    case RULE_GROUPING:
    case RULE_GROUPING_ID: return resolve_grouping_function(scope, call);
    default: return resolve_scalar(scope, call);
    }
}
