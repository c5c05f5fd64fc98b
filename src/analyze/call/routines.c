/* routines.c: functions that are written in SQL. A call becomes the body, with the arguments put in. */
#include "analyze/call/routines.h"
#include "analyze/call/calls.h"
#include "analyze/call/named_arguments.h"
#include "analyze/call/rewritten_functions.h"
#include "analyze/expression/casts.h"
#include "analyze/naming/call_names.h"
#include "analyze/naming/names.h"
#include "plan/column_map.h"

/* Functions that each call the one before twice double at each step. */
enum { MAX_BODY_NODES = 100000 };

/* A body in terms of a column for each parameter. A query reads them as outer columns. */
typedef struct RoutineBody {
    ExprList parameters;
    const Expr *value;
    const Plan *query;
} RoutineBody;

static bool fit_result(const Analyzer *analyzer, const FoundRoutine *found, RoutineBody *body) {
    Arena *arena = analyzer->arena;
    const Type *result = found->routine.result ? type_without_lengths(arena, found->routine.result) : NULL;
    if (!result || body->value) {
        body->value = result ? make_cast(analyzer, body->value, result, false) : body->value;
        return !result || body->value;
    }
    if (result->fields.count != body->query->output.count) {
        return error_set(analyzer->err, ERR_RETURN_COLUMN_COUNT_MISMATCH, param_str("name", found->name),
                         param_int("outputSize", (int64_t)body->query->output.count),
                         param_int("returnParamSize", (int64_t)result->fields.count));
    }
    ExprList columns = {0};
    for (size_t at = 0; at < result->fields.count; at++) {
        const Expr *value = make_cast(analyzer, body->query->output.items[at], type_child(result, at), false);
        if (!value) {
            return false;
        }
        list_push(arena, &columns, expr_alias(arena, value, result->fields.items[at].name));
    }
    body->query = plan_project(arena, body->query, columns);
    return true;
}

/* The variables of the body's lambdas are numbered on from the `enclosing` ones around the call. */
static bool resolve_body(const FoundRoutine *found, size_t enclosing, RoutineBody *body, Error *err) {
    Analyzer analyzer = analyzer_for(&found->analysis, err);
    Arena *arena = analyzer.arena;
    Aggregation aggregation = {0};
    PlanList steps = {0};
    Scope scope = {.analyzer = &analyzer,
                   .variables = {.items = ARENA_ARRAY(arena, Symbol, enclosing), .count = enclosing}};
    *body = (RoutineBody){0};
    for (size_t at = 0; at < found->routine.parameters.count; at++) {
        Field parameter = found->routine.parameters.items[at];
        list_push(arena, &body->parameters,
                  expr_new_column(arena, parameter.name, type_as_read(arena, parameter.type), true));
        list_push(arena, &scope.input, symbol_of(body->parameters.items[at], names_of_one(arena, found->own_name)));
    }
    if (found->routine.gives_table) {
        Analyzer inner = analyzer;
        inner.outer = &scope;
        body->query = resolve_query(&inner, found->routine.query);
    } else {
        scope.aggregation = &aggregation;
        scope.steps = &steps;
        body->value = resolve_expression(&scope, found->routine.value);
    }
    if (aggregation.aggregates.count || steps.count ||
        (!body->value && !body->query && err->condition == ERR_GENERATOR_OUTSIDE_SELECT &&
         !found->routine.gives_table)) {
        return error_set(err, ERR_ROUTINE_WITH_COMPLEX_FUNCTIONS);
    }
    return (body->value || body->query) && fit_result(&analyzer, found, body);
}

static bool is_table(const Plan *plan, UNUSED void *context) {
    return plan->kind == PLAN_SCAN || plan->kind == PLAN_VIEW;
}

static bool reads_table(const Expr *expr, UNUSED void *context) {
    return expr_subquery(expr) && plan_any(expr_subquery(expr), is_table, NULL);
}

const Type *analyze_routine(const FoundRoutine *found, Error *err) {
    RoutineBody body;
    if (!resolve_body(found, 0, &body, err)) {
        return NULL;
    }
    bool reads = body.value ? expr_any(body.value, reads_table, NULL) : plan_any(body.query, is_table, NULL);
    if (reads && found->routine.reads_no_tables) {
        error_set(err, ERR_ROUTINE_READS_DATA);
        return NULL;
    }
    return body.value ? body.value->type : expr_schema(found->analysis.arena, body.query->output);
}

/* ---- Putting the arguments in. ---- */

typedef struct ParameterUses {
    ColumnId parameter;
    size_t count;
} ParameterUses;

typedef struct RoutineInlining {
    const Analyzer *analyzer;
    ColumnMap arguments;
    ColumnMap used;
    bool in_subquery;
} RoutineInlining;

static const Plan *inline_in_plan(const Plan *plan, void *context, Error *err);

static const Expr *argument_for(RoutineInlining *inlining, const Expr *parameter, const Expr *argument) {
    const Analyzer *analyzer = inlining->analyzer;
    if (!expr_is_deterministic(argument) && (inlining->in_subquery || column_map_get(&inlining->used, parameter->id))) {
        error_unsupported(analyzer->err, "a random argument that a SQL function uses more than once");
        return NULL;
    }
    if (inlining->in_subquery &&
        (analyzer_contains_kind(argument, EXPR_VARIABLE) || analyzer_contains_kind(argument, EXPR_GROUPING))) {
        error_unsupported(analyzer->err,
                          "a lambda or grouping() in an argument that a SQL function uses in a subquery");
        return NULL;
    }
    column_map_put(&inlining->used, parameter->id, parameter);
    argument = rewritten_function_repeat(analyzer, argument);
    return argument && inlining->in_subquery
               ? expr_rewrite_up(analyzer->arena, argument, expr_as_outer, analyzer->arena, analyzer->err)
               : argument;
}

static const Expr *inline_in_expression(const Expr *expr, void *context, Error *err) {
    RoutineInlining *inlining = context;
    Arena *arena = inlining->analyzer->arena;
    const Expr *argument = expr->id ? column_map_get(&inlining->arguments, expr->id) : NULL;
    if (argument) {
        return argument_for(inlining, expr, argument);
    }
    expr = expr_map_children(arena, expr, inline_in_expression, context, err);
    if (!expr || !expr_subquery(expr)) {
        return expr;
    }
    bool was_in_subquery = inlining->in_subquery;
    inlining->in_subquery = true;
    Expr subquery = *expr;
    subquery.subquery.plan = inline_in_plan(expr_subquery(expr), context, err);
    inlining->in_subquery = was_in_subquery;
    return subquery.subquery.plan ? expr_make(arena, subquery) : NULL;
}

static const Plan *inline_in_plan(const Plan *plan, void *context, Error *err) {
    Arena *arena = ((RoutineInlining *)context)->analyzer->arena;
    if (plan->kind == PLAN_REFERENCE) { /* it reads no outer column, and so no parameter */
        return plan;
    }
    plan = plan_map_children(arena, plan, inline_in_plan, context, err);
    return plan ? plan_map_expressions(arena, plan, inline_in_expression, context, err) : NULL;
}

static bool parameters_of(const FoundRoutine *found, ParameterList *parameters, Error *err) {
    for (size_t at = 0; at < found->routine.parameters.count; at++) {
        Field field = found->routine.parameters.items[at];
        Parameter parameter = {.name = field.name,
                               .default_value =
                                   field.default_text.data ? analyze_default(&found->analysis, field, err) : NULL};
        if (field.default_text.data && !parameter.default_value) {
            return false;
        }
        list_push(found->analysis.arena, parameters, parameter);
    }
    return true;
}

static bool start_inlining(const Scope *scope, const Expr *call, const FoundRoutine *found, RoutineBody *body,
                           RoutineInlining *inlining) {
    const Analyzer *analyzer = scope->analyzer;
    ParameterList parameters = {0};
    ExprList written;
    if (!resolve_check_plain_call(analyzer, call) || !parameters_of(found, &parameters, analyzer->err) ||
        !named_arguments_match(analyzer, call, parameters, &written)) {
        return false;
    }
    if (!resolve_body(found, scope->variables.count, body, analyzer->err)) {
        return error_in(analyzer->err, "in the function %.*s", STR_ARG(found->name));
    }
    *inlining = (RoutineInlining){
        .analyzer = analyzer, .arguments = {.arena = analyzer->arena}, .used = {.arena = analyzer->arena}};
    for (size_t at = 0; at < written.count; at++) {
        const Expr *argument = resolve_expression(scope, written.items[at]);
        argument = argument ? make_cast(analyzer, argument, body->parameters.items[at]->type, false) : NULL;
        if (!argument) {
            return false;
        }
        column_map_put(&inlining->arguments, body->parameters.items[at]->id, argument);
    }
    return true;
}

bool routine_find(const Analyzer *analyzer, Str name, FoundRoutine *found) {
    const Analysis *analysis = analyzer->analysis;
    *found = (FoundRoutine){0};
    if (analysis->find_routine && !analysis->find_routine(analysis->definitions, name, found, analyzer->err)) {
        found->name = (Str){0};
        return false;
    }
    return true;
}

static bool count_use(const Expr *expr, void *context) {
    ParameterUses *uses = context;
    uses->count += expr->id == uses->parameter;
    return false;
}

/* The body with its arguments put in, from number `first` on. A large one that it reads twice is computed once. */
static const Expr *inline_body(const RoutineBody *body, size_t first, RoutineInlining *inlining, Expr variable) {
    const Analyzer *analyzer = inlining->analyzer;
    for (size_t at = first; !body->value->subquery_size && at < body->parameters.count; at++) {
        ParameterUses uses = {.parameter = body->parameters.items[at]->id};
        const Expr *argument = column_map_get(&inlining->arguments, uses.parameter);
        if (argument->tree_size <= EXPR_MAX_REPEATED_SIZE || expr_any(body->value, count_use, &uses) ||
            uses.count < 2) {
            continue;
        }
        variable.type = argument->type;
        variable.nullable = argument->nullable;
        const Expr *bound = expr_make(analyzer->arena, variable);
        column_map_put(&inlining->arguments, uses.parameter, bound);
        variable.variable.number++;
        return make_with_value(analyzer, argument, bound, inline_body(body, at + 1, inlining, variable));
    }
    return inline_in_expression(body->value, inlining, analyzer->err);
}

const Expr *routine_call(const Scope *scope, const Expr *call, const FoundRoutine *found) {
    Error *err = scope->analyzer->err;
    RoutineBody body;
    RoutineInlining inlining;
    if (found->routine.gives_table) {
        error_set(err, ERR_NOT_A_SCALAR_FUNCTION, param_str("functionName", found->name));
        return NULL;
    }
    if (!start_inlining(scope, call, found, &body, &inlining)) {
        return NULL;
    }
    if (body.value->tree_size > MAX_BODY_NODES) {
        error_limit(err, "The size of a function's body, with those of the functions that it calls", MAX_BODY_NODES);
        return NULL;
    }
    Expr variable = make_unused_variable(EXPR_LIST(scope->analyzer->arena, body.value));
    variable.variable.number = MAX(variable.variable.number, (uint32_t)scope->variables.count);
    return inline_body(&body, 0, &inlining, variable);
}

const Plan *routine_call_table(const Analyzer *analyzer, const Plan *table, const FoundRoutine *found) {
    Expr call = {
        .kind = EXPR_FUNCTION, .name = table->table_function.name, .children = table->table_function.arguments};
    RoutineBody body;
    RoutineInlining inlining;
    if (!found->routine.gives_table) {
        error_set(analyzer->err, ERR_NOT_A_TABLE_FUNCTION, param_str("functionName", found->name));
        return NULL;
    }
    if (!start_inlining(&(Scope){.analyzer = analyzer}, &call, found, &body, &inlining)) {
        return NULL;
    }
    inlining.in_subquery = true;
    return inline_in_plan(body.query, &inlining, analyzer->err);
}

const Expr *routine_display_call(const Analyzer *analyzer, const Expr *call, const FoundRoutine *found) {
    ParameterList parameters = {0};
    const Expr *omitted = call_name_verbatim(analyzer->arena, STR(""));
    for (size_t at = 0; at < found->routine.parameters.count; at++) {
        list_push(analyzer->arena, &parameters,
                  (Parameter){.name = found->routine.parameters.items[at].name, .default_value = omitted});
    }
    Expr shown = {.kind = EXPR_FUNCTION, .name = found->name};
    if (!named_arguments_match(analyzer, call, parameters, &shown.children)) {
        return call;
    }
    while (shown.children.count && shown.children.items[shown.children.count - 1] == omitted) {
        shown.children.count--;
    }
    return expr_make(analyzer->arena, shown);
}
