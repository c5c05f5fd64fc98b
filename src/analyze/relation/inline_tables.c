/* inline_tables.c: relations that the query itself spells out: VALUES and range(). */
#include "analyze/call/routines.h"
#include "analyze/expression/casts.h"
#include "analyze/generators.h"
#include "analyze/naming/messages.h"
#include "analyze/relations.h"
#include "eval/eval.h"
#include "function/coerce.h"

/* The cells of a row as they are written. A struct stands for its fields. */
static ExprList cells_of(Arena *arena, const Expr *row) {
    if (row->kind == EXPR_FUNCTION && str_is(row->name, "struct")) {
        return row->children;
    }
    return EXPR_LIST(arena, row);
}

static bool resolve_cells(const Analyzer *analyzer, ExprList rows, size_t width, ExprList *cells) {
    Aggregation aggregation = {0};
    Scope scope = {.analyzer = analyzer, .aggregation = &aggregation};
    for (size_t row = 0; row < rows.count; row++) {
        ExprList written = cells_of(analyzer->arena, rows.items[row]);
        if (written.count != width) {
            error_set(analyzer->err, ERR_INLINE_TABLE_COLUMN_COUNT, param_int("expectedNumCols", (int64_t)width),
                      param_int("actualNumCols", (int64_t)written.count), param_int("rowIndex", (int64_t)row));
            return error_at(analyzer->err, rows.items[row]->origin);
        }
        for (size_t column = 0; column < width; column++) {
            const Expr *cell = resolve_expression(&scope, written.items[column]);
            if (!cell) {
                return false;
            }
            if (!analyzer_is_constant(cell)) {
                error_set(analyzer->err, ERR_INLINE_TABLE_NOT_CONSTANT,
                          param_expr(analyzer, "expr", written.items[column]));
                return error_at(analyzer->err, cell->origin);
            }
            if (cell->kind != EXPR_LITERAL && !eval_constant(analyzer->arena, cell, analyzer->err)) {
                Error cause = *analyzer->err;
                error_set(analyzer->err, ERR_INLINE_TABLE_FAILED,
                          param_expr(analyzer, "sqlExpr", written.items[column]),
                          param_text("cause", error_message(&cause, (char[ERROR_MESSAGE_SIZE]){0})));
                return error_at(analyzer->err, cell->origin);
            }
            list_push(analyzer->arena, cells, cell);
        }
    }
    return true;
}

/* Casts one column's cells to their common type, and returns the column. */
static const Expr *unify_column(const Analyzer *analyzer, ExprList cells, size_t width, size_t column) {
    Arena *arena = analyzer->arena;
    Str name = arena_format(arena, "col%zu", column + 1);
    TypeList types = {0};
    for (size_t at = column; at < cells.count; at += width) {
        list_push(arena, &types, cells.items[at]->type);
    }
    const Type *type = coerce_common_without_strings(arena, types.items, types.count, analyzer->semantics.ansi);
    if (!type) {
        error_set(analyzer->err, ERR_INLINE_TABLE_TYPES, param_id("colName", name));
        return NULL;
    }
    bool nullable = false;
    for (size_t at = column; at < cells.count; at += width) {
        cells.items[at] = coerce_to(analyzer, cells.items[at], type);
        nullable |= cells.items[at]->nullable;
    }
    return expr_new_column(arena, name, type, nullable);
}

bool resolve_values(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    ExprList rows = plan->values.written_rows;
    if (rows.count == 0) { /* the one row under a SELECT with no FROM */
        *relation = (Relation){.plan = plan};
        return true;
    }
    size_t width = cells_of(analyzer->arena, rows.items[0]).count;
    Plan values = {.kind = PLAN_VALUES, .values.row_count = (int64_t)rows.count};
    if (!resolve_cells(analyzer, rows, width, &values.values.cells)) {
        return false;
    }
    for (size_t at = 0; at < width; at++) {
        const Expr *column = unify_column(analyzer, values.values.cells, width, at);
        if (!column) {
            return false;
        }
        list_push(analyzer->arena, &values.output, column);
    }
    *relation = relation_of(analyzer->arena, plan_make(analyzer->arena, values), (StrList){0});
    return true;
}

static bool range_argument(const Analyzer *analyzer, const Expr *argument, size_t index, int64_t *number) {
    const Type *type = type_of(TYPE_BIGINT);
    const Vector *value = NULL;
    if (!analyzer_is_constant(argument)) {
        return error_set(analyzer->err, ERR_ARGUMENT_NOT_CONSTANT, param_id("funcName", STR("range")),
                         param_ordinal("paramName", index), param_type("paramType", type));
    }
    if (coerce_is_implicit(argument->type, type, analyzer->semantics.ansi)) {
        value = eval_constant(analyzer->arena, coerce_to(analyzer, argument, type), analyzer->err);
        if (!value) {
            return false;
        }
    }
    if (!value || !vector_is_valid(value, 0)) {
        return error_set(analyzer->err, ERR_TABLE_FUNCTION_ARGUMENT, param_ordinal("paramIndex", index),
                         param_id("functionName", STR("range")), param_type("requiredType", type),
                         param_expr(analyzer, "inputSql", argument), param_type("inputType", argument->type));
    }
    *number = (int64_t)vector_integer_at(value, 0);
    return true;
}

/* range(end), or range(start, end[, step[, slices]]) */
static const Plan *make_range(const Analyzer *analyzer, ExprList arguments) {
    int64_t numbers[] = {0, 0, 1, MAX(analyzer->analysis->default_parallelism, 1)};
    if (arguments.count < 1 || arguments.count > COUNT_OF(numbers)) {
        analyzer_fail_argument_count(analyzer, STR("range"), "[1, 2, 3, 4]", arguments.count);
        return NULL;
    }
    for (size_t at = 0; at < arguments.count; at++) {
        if (!range_argument(analyzer, arguments.items[at], at, &numbers[at + (arguments.count == 1)])) {
            return NULL;
        }
    }
    if (numbers[2] == 0 || numbers[3] < 1 || numbers[3] > INT32_MAX) {
        error_set(analyzer->err, ERR_FAILED_FUNCTION_CALL, param_id("funcName", STR("range")),
                  param_text("reason", numbers[2] ? "the number of slices must be a positive INT" : "the step is 0"));
        return NULL;
    }
    const Expr *id = expr_new_column(analyzer->arena, STR("id"), type_of(TYPE_BIGINT), false);
    return plan_make(
        analyzer->arena,
        (Plan){.kind = PLAN_RANGE,
               .output = EXPR_LIST(analyzer->arena, id),
               .range = {.start = numbers[0], .end = numbers[1], .step = numbers[2], .slices = (uint32_t)numbers[3]}});
}

static const Plan *resolve_range(const Analyzer *analyzer, const Plan *plan) {
    ExprList arguments;
    return resolve_arguments(&(Scope){.analyzer = analyzer}, plan->table_function.arguments, &arguments)
               ? make_range(analyzer, arguments)
               : NULL;
}

static const Plan *resolve_defined_table(const Analyzer *analyzer, const Plan *plan) {
    FoundRoutine found;
    if (routine_find(analyzer, plan->table_function.name, &found) && !found.name.data) {
        error_set(analyzer->err, ERR_UNRESOLVED_TABLE_FUNCTION, param_id("name", plan->table_function.name));
    }
    return found.name.data ? routine_call_table(analyzer, plan, &found) : NULL;
}

static const Plan *resolve_rows_of_call(const Analyzer *analyzer, const Plan *call) {
    if (str_is_fold(call->table_function.name, "range")) {
        return resolve_range(analyzer, call);
    }
    if (str_is_fold(call->table_function.name, "sql_keywords")) {
        return resolve_sql_keywords(analyzer, call);
    }
    return resolve_defined_table(analyzer, call);
}

bool resolve_table_function(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    if (python_table_takes_table(analyzer, plan)) {
        return resolve_python_table(analyzer, plan, relation);
    }
    if (generator_exists(plan->table_function.name)) {
        *relation = (Relation){.plan = plan_make(analyzer->arena, (Plan){.kind = PLAN_VALUES, .values.row_count = 1})};
        return generator_join(analyzer, plan, false, relation);
    }
    const Plan *table = resolve_rows_of_call(analyzer, plan);
    Str own_name = str_after_last(plan->table_function.name, '.');
    if (table) {
        *relation = relation_of(analyzer->arena, table, names_of_one(analyzer->arena, own_name));
    }
    return table;
}
