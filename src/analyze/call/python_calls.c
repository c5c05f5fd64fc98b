/* python_calls.c: calls of Python functions, whether a DataFrame brings them along or a session has their names. */
#include "analyze/call/python_calls.h"
#include "analyze/call/calls.h"
#include "analyze/relations.h"
#include "plan/external/python_function.h"

const Vector *python_function_find(const Analyzer *analyzer, const Expr *call) {
    ExprList registered = analyzer->analysis->python_functions;
    for (size_t at = registered.count; call->kind == EXPR_FUNCTION && !call->call.python_function && at-- > 0;) {
        if (str_equal_fold(registered.items[at]->name, call->name)) {
            return registered.items[at]->call.python_function->literal.value;
        }
    }
    return call->kind == EXPR_FUNCTION && call->call.python_function ? call->call.python_function->literal.value : NULL;
}

bool python_split_keywords(const Analyzer *analyzer, const Expr *call, PythonFunction *function, ExprList *values) {
    Arena *arena = analyzer->arena;
    for (size_t at = 0; at < call->children.count; at++) {
        const Expr *argument = call->children.items[at];
        bool is_named = argument->kind == EXPR_NAMED_ARGUMENT;
        for (size_t earlier = 0; earlier < at; earlier++) {
            Str name = function->keywords.items[earlier];
            if (name.size && (!is_named || str_equal(name, argument->name))) {
                return error_set(analyzer->err,
                                 is_named ? ERR_PYTHON_KEYWORD_REPEATED : ERR_PYTHON_POSITION_AFTER_KEYWORD,
                                 param_id("routineName", call->name), param_id("parameterName", name));
            }
        }
        list_push(arena, &function->keywords, is_named ? argument->name : STR(""));
        list_push(arena, values, is_named ? argument->children.items[0] : argument);
    }
    return true;
}

static const Expr *unresolved_call(Arena *arena, const char *name, ExprList arguments) {
    return expr_make(arena, (Expr){.kind = EXPR_FUNCTION, .name = str_from(name), .children = arguments});
}

/* The rows of the group, or of the frame of `over`. */
static const Expr *gathered(Arena *arena, ExprList values, const Expr *over) {
    ExprList fields = {0};
    for (size_t at = 0; at < values.count; at++) {
        list_append(arena, &fields,
                    EXPR_LIST(arena, make_string(arena, arena_format(arena, "_%zu", at)), values.items[at]));
    }
    const Expr *list =
        unresolved_call(arena, "collect_list", EXPR_LIST(arena, unresolved_call(arena, "named_struct", fields)));
    if (!over) {
        return list;
    }
    Expr window = *over;
    window.children = expr_list(arena, over->children.items, over->children.count);
    window.children.items[0] = list;
    return expr_make(arena, window);
}

static bool reads_outer_row(ExprList arguments) {
    bool reads = false;
    for (size_t at = 0; at < arguments.count; at++) {
        reads |= analyzer_contains_kind(arguments.items[at], EXPR_OUTER_COLUMN);
    }
    return reads;
}

const Expr *resolve_python_call(const Scope *scope, const Expr *call, const Expr *over) {
    const Analyzer *analyzer = scope->analyzer;
    Arena *arena = analyzer->arena;
    PythonFunction function = python_function_of(arena, python_function_find(analyzer, call));
    PythonShape shape = python_function_shape(&function);
    ExprList values = {0}, arguments;
    if (shape >= PYTHON_MAP || (shape == PYTHON_TABLE && !scope->in_generator) || (over && shape != PYTHON_AGGREGATE) ||
        scope->variables.count) {
        error_set(analyzer->err, ERR_PYTHON_FUNCTION_MISPLACED, param_id("name", call->name));
        return NULL;
    }
    if (!resolve_check_plain_call(analyzer, call) || !python_split_keywords(analyzer, call, &function, &values) ||
        !resolve_arguments(scope, shape == PYTHON_AGGREGATE ? EXPR_LIST(arena, gathered(arena, values, over)) : values,
                           &arguments)) {
        return NULL;
    }
    while (function.keywords.count < arguments.count) { /* a star stood for several */
        list_push(arena, &function.keywords, STR(""));
    }
    if (function.eval_type == PYTHON_ARROW_TABLE_FUNCTION && (scope->input.count || reads_outer_row(arguments))) {
        error_set(analyzer->err, ERR_ARROW_UDTF_IN_LATERAL_JOIN, param_id("functionName", call->name));
        return NULL;
    }
    if (shape == PYTHON_TABLE && function.type->id != TYPE_STRUCT &&
        !python_table_analyze(analyzer, &function, arguments, &(TableLayout){0})) {
        return NULL;
    }
    return python_function_bind(arena, &function,
                                shape == PYTHON_TABLE ? type_array(arena, function.type, false) : function.type,
                                arguments, analyzer->semantics, analyzer->err);
}

static const Expr *as_generator(const Analyzer *analyzer, const Expr *call) {
    const Vector *value = python_function_find(analyzer, call);
    PythonFunction function = value ? python_function_of(analyzer->arena, value) : (PythonFunction){0};
    return python_function_shape(&function) == PYTHON_TABLE
               ? unresolved_call(analyzer->arena, "inline", EXPR_LIST(analyzer->arena, call))
               : NULL;
}

const Plan *python_rewrite_generators(const Analyzer *analyzer, const Plan *plan) {
    Arena *arena = analyzer->arena;
    if (!analyzer->analysis->python_functions.count) {
        return plan;
    }
    Plan node = *plan;
    const Expr *call = NULL;
    if (plan->kind == PLAN_TABLE_FUNCTION &&
        (call = as_generator(analyzer,
                             unresolved_call(arena, plan->table_function.name.data, plan->table_function.arguments)))) {
        node.table_function.name = call->name;
        node.table_function.arguments = call->children;
    } else if (plan->kind == PLAN_LATERAL_VIEW && (call = as_generator(analyzer, plan->lateral_view.call))) {
        node.lateral_view.call = call;
    } else if (plan->kind == PLAN_ALIAS || (plan->kind == PLAN_JOIN && plan->join.is_lateral)) {
        node.children = plan_list(arena, plan->children.items, plan->children.count);
        const Plan **last = &node.children.items[node.children.count - 1];
        *last = (*last)->output.count ? *last : python_rewrite_generators(analyzer, *last);
    } else {
        return plan;
    }
    return plan_make(arena, node);
}
