/* variables.c: DECLARE, SET VARIABLE, DROP TEMPORARY VARIABLE and EXECUTE IMMEDIATE. */
#include "command/command.h"
#include "eval/eval.h"
#include "session/query.h"
#include "session/relations.h"
#include "session/settings/sql_variables.h"

static bool check_name(StrList name, Error *err) {
    return sql_variable_is_valid_name(name) ||
           error_set(err, ERR_UNRESOLVED_VARIABLE, param_name("variableName", name));
}

bool run_declare(Command *command, const Statement *statement, Error *err) {
    Analysis analysis = command_analysis(command);
    for (size_t at = 0; at < statement->targets.count; at++) {
        StrList name = statement->targets.items[at]->reference.parts;
        Field field = statement->definition.columns.items[0];
        field.name = name.items[name.count - 1];
        const Expr *initial = check_name(name, err) ? analyze_default(&analysis, field, err) : NULL;
        if (initial && !statement->replace && sql_variable_field(command, field.name)) {
            return error_set(err, ERR_VARIABLE_ALREADY_EXISTS, param_id("variableName", field.name));
        }
        const Type *type = initial ? type_as_nullable(command->arena, initial->type) : NULL;
        const Vector *value = initial ? eval_constant(command->arena, initial, err) : NULL;
        value = value ? cast_vector(command->arena, value, type, CAST_ANSI, command->semantics, err) : NULL;
        if (!value) {
            return false;
        }
        sql_variable_put(command, field, value);
    }
    return true;
}

bool run_drop_variable(Command *command, const Statement *statement, Error *err) {
    StrList name = statement->name;
    if (!check_name(name, err)) {
        return false;
    }
    return sql_variable_drop(command, name.items[name.count - 1]) || statement->if_exists ||
           error_set(err, ERR_VARIABLE_NOT_FOUND, param_name("variableName", name));
}

/* ---- Assigning. ---- */

typedef struct SingleRow {
    Arena *arena;
    const Vector **values;
    bool found;
} SingleRow;

static bool keep_row(void *context, const Batch *batch, Error *err) {
    SingleRow *row = context;
    if (batch->rows + row->found > 1) {
        return error_set(err, ERR_ROW_SUBQUERY_TOO_MANY_ROWS);
    }
    for (size_t at = 0; batch->rows && at < batch->column_count; at++) {
        const Vector *flat = vector_gather(row->arena, batch->columns[at], (Selection){.rows = NULL, .count = 1});
        row->values[at] = expr_value(expr_copy(row->arena, expr_literal(row->arena, flat)));
    }
    row->found |= batch->rows > 0;
    return true;
}

/* A value for each column of a query's only row, or NULLs if it has none. */
static const Vector **run_for_row(Command *command, const Plan *plan, Error *err) {
    SingleRow row = {.arena = command->arena,
                     .values = ARENA_ARRAY(command->arena, const Vector *, plan->output.count)};
    for (size_t at = 0; at < plan->output.count; at++) {
        row.values[at] = value_null(command->arena, plan->output.items[at]->type);
    }
    return query_collect(command, plan, keep_row, &row, err) ? row.values : NULL;
}

static bool find_targets(const Command *command, ExprList names, FieldList *targets, Error *err) {
    for (size_t at = 0; at < names.count; at++) {
        StrList name = names.items[at]->reference.parts;
        const Field *field = sql_variable_field(command, name.items[name.count - 1]);
        if (!sql_variable_is_valid_name(name) || !field) {
            return error_set(err, ERR_UNRESOLVED_VARIABLE, param_name("variableName", name));
        }
        list_push(command->arena, targets, *field);
    }
    return command_check_distinct_columns(command, *targets, err) || error_set(err, ERR_DUPLICATE_ASSIGNMENTS);
}

static const Plan *cast_to_targets(Command *command, const Plan *plan, FieldList targets, Error *err) {
    if (plan->output.count != targets.count) {
        error_set(err, ERR_ASSIGNMENT_ARITY_MISMATCH, param_int("numTarget", (int64_t)targets.count),
                  param_int("numExpr", (int64_t)plan->output.count));
        return NULL;
    }
    Plan select = {.kind = PLAN_SELECT, .children = PLAN_LIST(command->arena, plan)};
    for (size_t at = 0; at < targets.count; at++) {
        Expr cast = {.kind = EXPR_CAST,
                     .type = targets.items[at].type,
                     .children = {.items = plan->output.items + at, .count = 1}};
        list_push(command->arena, &select.select.items, expr_make(command->arena, cast));
    }
    return command_resolve(command, plan_make(command->arena, select), err);
}

static bool assign(Command *command, ExprList names, const Plan *query, Error *err) {
    Analysis analysis = command_analysis(command);
    FieldList targets = {0};
    if (!find_targets(command, names, &targets, err)) {
        return false;
    }
    const Plan *plan = command_resolve(command, query, err);
    if (!plan && defaults_are_used(query)) { /* the word is a value only where it is no column */
        query = defaults_fill(&analysis, query, targets, err);
        plan = query ? command_resolve(command, query, err) : NULL;
    }
    plan = plan ? cast_to_targets(command, plan, targets, err) : NULL;
    const Vector **values = plan ? run_for_row(command, plan, err) : NULL;
    for (size_t at = 0; values && at < targets.count; at++) {
        const Vector *value =
            cast_vector(command->arena, values[at], targets.items[at].type, CAST_ANSI, command->semantics, err);
        if (!value) {
            return false;
        }
        sql_variable_put(command, targets.items[at], value);
    }
    return values;
}

bool run_set_variables(Command *command, const Statement *statement, Error *err) {
    return assign(command, statement->targets, statement->query, err);
}

/* ---- EXECUTE IMMEDIATE. ---- */

static const Statement *parse_executed(Command *command, const Statement *statement, Error *err) {
    const Plan *plan = command_resolve(command, statement->query, err);
    const Vector **values = plan ? run_for_row(command, plan, err) : NULL;
    if (!values) {
        return NULL;
    }
    if (values[0]->type->id != TYPE_STRING || !vector_is_valid(values[0], 0)) {
        error_set(err, values[0]->type->id != TYPE_STRING ? ERR_EXECUTED_NOT_STRING : ERR_EXECUTED_NULL,
                  param_type("exprType", values[0]->type));
        return NULL;
    }
    ParseContext context = command_parse_context(command);
    for (size_t at = 1; at < plan->output.count; at++) {
        const Expr *literal = expr_literal(command->arena, values[at]);
        ExprKind written = statement->query->select.items.items[at]->kind;
        list_push(command->arena, &context.arguments,
                  written == EXPR_ALIAS || written == EXPR_NAME
                      ? expr_alias(command->arena, literal, plan->output.items[at]->name)
                      : literal);
    }
    return statement_parse(command->arena, vector_str_at(values[0], 0), command->semantics, &context, err);
}

static bool execute(Command *command, const Statement *statement, const Statement *executed, Error *err) {
    if (executed->kind == STATEMENT_EXECUTE) {
        return error_set(err, ERR_NESTED_EXECUTE_IMMEDIATE);
    }
    if (!statement->targets.count) {
        return command_run(command, executed, err);
    }
    return executed->kind == STATEMENT_QUERY ? assign(command, statement->targets, executed->query, err)
                                             : error_set(err, ERR_INVALID_STATEMENT_FOR_EXECUTE_INTO);
}

bool run_execute(Command *command, const Statement *statement, Error *err) {
    const Statement *executed = parse_executed(command, statement, err);
    if (executed && execute(command, statement, executed, err)) {
        return true;
    }
    err->origin = (Origin){0}; /* it may point into the executed text */
    return false;
}
