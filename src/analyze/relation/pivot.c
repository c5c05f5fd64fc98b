/* pivot.c: PIVOT, as a SELECT with a filtered copy of its aggregates for each value; and UNPIVOT. */
#include "analyze/call/calls.h"
#include "analyze/expression/casts.h"
#include "analyze/naming/column_names.h"
#include "analyze/naming/messages.h"
#include "analyze/relations.h"
#include "eval/eval.h"
#include "function/coerce.h"
#include "function/registry.h"
#include "plan/external/python_function.h"

static SymbolList symbols_not_in(Arena *arena, SymbolList symbols, ExprList columns) {
    SymbolList others = {0};
    for (size_t at = 0; at < symbols.count; at++) {
        if (!symbols.items[at].hidden && expr_find_column(columns, symbols.items[at].value->id) == SIZE_MAX) {
            list_push(arena, &others, symbols.items[at]);
        }
    }
    return others;
}

typedef struct Pivot {
    const Analyzer *analyzer;
    const Plan *written;
    Scope scope;
    const Expr *column;
    ExprList read;     /* by the column and the aggregates */
    bool only_numbers; /* then Spark gives NULL, even for a count, where no row has the value */
    const Expr *test;  /* for the value at hand */
} Pivot;

static bool is_python_aggregate(const Expr *expr, void *arena) {
    PythonFunction function =
        expr_is_python_call(expr) ? python_function_of(arena, python_call_value(expr)) : (PythonFunction){0};
    return python_function_shape(&function) == PYTHON_AGGREGATE;
}

static bool check_aggregate(Pivot *pivot, const Expr *written) {
    const Analyzer *analyzer = pivot->analyzer;
    Aggregation aggregation = {0};
    Scope scope = pivot->scope;
    scope.aggregation = &aggregation;
    const Expr *value = resolve_expression(&scope, written);
    if (!value) {
        return false;
    }
    if (expr_any(value, is_python_aggregate, analyzer->arena)) {
        return error_set(analyzer->err, ERR_PYTHON_FUNCTION_MISPLACED, param_expr(analyzer, "name", written));
    }
    ExprList outside = {0};
    expr_collect_columns(analyzer->arena, value, &outside);
    if (outside.count > aggregation.aggregates.count) {
        return error_set(analyzer->err, ERR_PIVOT_NEEDS_AGGREGATE, param_expr(analyzer, "sql", written));
    }
    for (size_t at = 0; at < aggregation.aggregates.count; at++) {
        expr_collect_columns(analyzer->arena, aggregation.aggregates.items[at], &pivot->read);
    }
    pivot->only_numbers &= type_is_numeric(value->type) || value->type->id == TYPE_BOOLEAN;
    return true;
}

static const Expr *resolve_value(const Pivot *pivot, const Expr *written) {
    const Analyzer *analyzer = pivot->analyzer;
    const Expr *value = resolve_expression(&pivot->scope, written);
    if (!value) {
        return NULL;
    }
    if (!analyzer_is_constant(value)) {
        error_set(analyzer->err, ERR_NON_LITERAL_PIVOT_VALUES, param_expr(analyzer, "expression", written));
    } else if (!cast_is_allowed(value->type, pivot->column->type, CAST_LEGACY)) {
        error_set(analyzer->err, ERR_PIVOT_VALUE_DATA_TYPE_MISMATCH, param_expr(analyzer, "value", written),
                  param_type("valueType", value->type), param_type("pivotType", pivot->column->type));
    } else {
        return value;
    }
    return NULL;
}

static Str value_name(const Analyzer *analyzer, const Expr *written, const Expr *value) {
    if (written->kind == EXPR_ALIAS) {
        return written->name;
    }
    const Vector *text =
        eval_constant(analyzer->arena, coerce_to(analyzer, value, type_of(TYPE_STRING)), analyzer->err);
    if (!text) {
        return (Str){0};
    }
    return vector_is_valid(text, 0) ? arena_str(analyzer->arena, vector_str_at(text, 0)) : STR("null");
}

static const Expr *add_filter(const Expr *expr, void *context, UNUSED Error *err) {
    const Pivot *pivot = context;
    Arena *arena = pivot->analyzer->arena;
    const Function *function = expr->kind == EXPR_FUNCTION ? function_find(expr->name) : NULL;
    if (!function || !function->aggregate) {
        return expr;
    }
    Expr call = *expr;
    call.call.filter =
        expr_filter(expr)
            ? expr_make(arena, (Expr){.kind = EXPR_AND, .children = EXPR_LIST(arena, pivot->test, expr_filter(expr))})
            : pivot->test;
    return expr_make(arena, call);
}

static bool is_null_without_rows(const Expr *aggregate) {
    const Function *function = built_in_function(aggregate);
    return function && (function->flags & FUNCTION_NULL_WITHOUT_ROWS);
}

static const Expr *cell(Pivot *pivot, const Expr *aggregate) {
    Arena *arena = pivot->analyzer->arena;
    const Expr *filtered = expr_rewrite_up(arena, aggregate, add_filter, pivot, pivot->analyzer->err);
    if (!pivot->only_numbers || is_null_without_rows(aggregate)) {
        return filtered;
    }
    const Expr *occurs = expr_make(
        arena, (Expr){.kind = EXPR_FUNCTION, .name = STR("bool_or"), .children = EXPR_LIST(arena, pivot->test)});
    return expr_make(arena, (Expr){.kind = EXPR_CASE, .children = EXPR_LIST(arena, occurs, filtered)});
}

static bool add_cells(Pivot *pivot, const Expr *written, ExprList *items) {
    const Analyzer *analyzer = pivot->analyzer;
    Arena *arena = analyzer->arena;
    const Expr *value = resolve_value(pivot, written);
    Str name = value ? value_name(analyzer, written, value) : (Str){0};
    pivot->test =
        name.data ? MAKE_CALL(analyzer, "<=>", pivot->column, coerce_to(analyzer, value, pivot->column->type)) : NULL;
    if (!pivot->test) {
        return error_at(analyzer->err, written->origin);
    }
    ExprList aggregates = pivot->written->pivot.aggregates;
    for (size_t at = 0; at < aggregates.count; at++) {
        Str full = aggregates.count == 1 ? name
                                         : arena_format(arena, "%.*s_%.*s", STR_ARG(name),
                                                        STR_ARG(column_name(&pivot->scope, aggregates.items[at])));
        list_push(arena, items, expr_alias(arena, cell(pivot, expr_unaliased(aggregates.items[at])), full));
    }
    return true;
}

bool resolve_pivot(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    Arena *arena = analyzer->arena;
    Relation input;
    if (!resolve_relation(analyzer, plan_child(plan, 0), &input)) {
        return false;
    }
    Pivot pivot = {.analyzer = analyzer,
                   .written = plan,
                   .scope = {.analyzer = analyzer, .input = input.symbols},
                   .only_numbers = true};
    pivot.column = resolve_expression(&pivot.scope, plan->pivot.column);
    if (!pivot.column) {
        return false;
    }
    if (type_contains(pivot.column->type, TYPE_MAP)) {
        return error_set(analyzer->err, ERR_INCOMPARABLE_PIVOT_COLUMN,
                         param_expr(analyzer, "columnName", plan->pivot.column));
    }
    expr_collect_columns(arena, pivot.column, &pivot.read);
    for (size_t at = 0; at < plan->pivot.aggregates.count; at++) {
        if (!check_aggregate(&pivot, plan->pivot.aggregates.items[at])) {
            return false;
        }
    }
    Plan select = {.kind = PLAN_SELECT, .origin = plan->origin};
    select.select.group_by = plan->pivot.groups_by_rest
                                 ? symbol_values(arena, symbols_not_in(arena, input.symbols, pivot.read))
                                 : plan->pivot.group_by;
    select.select.items = select.select.group_by;
    for (size_t at = 0; at < plan->pivot.values.count; at++) {
        if (!add_cells(&pivot, plan->pivot.values.items[at], &select.select.items)) {
            return false;
        }
    }
    return resolve_select_over(analyzer, input, &select, relation);
}

/* ---- UNPIVOT. ---- */

typedef struct Unpivot {
    ExprList labels;
    ExprList values; /* row by row */
    size_t width;
} Unpivot;

static bool add_row(const Scope *scope, const Expr *written, Unpivot *unpivot) {
    const Analyzer *analyzer = scope->analyzer;
    const Expr *row = expr_unaliased(written);
    ExprList columns =
        row->kind == EXPR_FUNCTION && str_is(row->name, "struct") ? row->children : EXPR_LIST(analyzer->arena, row);
    if (columns.count != unpivot->width) {
        return error_set(analyzer->err, ERR_UNPIVOT_VALUE_SIZE_MISMATCH, param_int("names", (int64_t)unpivot->width));
    }
    Buffer label = {.arena = analyzer->arena};
    for (size_t at = 0; at < columns.count; at++) {
        const Expr *value = resolve_expression(scope, columns.items[at]);
        if (!value) {
            return false;
        }
        list_push(analyzer->arena, &unpivot->values, value);
        buffer_format(&label, "%s%.*s", at ? "_" : "", STR_ARG(column_name(scope, columns.items[at])));
    }
    list_push(analyzer->arena, &unpivot->labels,
              make_string(analyzer->arena, written->kind == EXPR_ALIAS ? written->name : buffer_str(&label)));
    return true;
}

/* Casts the values of one new column to their common type, and returns the column. */
static const Expr *unify_values(const Analyzer *analyzer, Unpivot *unpivot, size_t column, Str name) {
    TypeList types = {0};
    bool nullable = false;
    for (size_t at = column; at < unpivot->values.count; at += unpivot->width) {
        list_push(analyzer->arena, &types, unpivot->values.items[at]->type);
    }
    const Type *type =
        coerce_common_without_strings(analyzer->arena, types.items, types.count, analyzer->semantics.ansi);
    if (!type) {
        error_set(analyzer->err, ERR_UNPIVOT_VALUE_DATA_TYPE_MISMATCH, param_types(analyzer, "types", types));
        return NULL;
    }
    for (size_t at = column; at < unpivot->values.count; at += unpivot->width) {
        unpivot->values.items[at] = coerce_to(analyzer, unpivot->values.items[at], type);
        nullable |= unpivot->values.items[at]->nullable;
    }
    return expr_new_column(analyzer->arena, name, type, nullable);
}

static const Plan *expand_rows(const Analyzer *analyzer, const Plan *plan, const Plan *input, Unpivot *unpivot) {
    Arena *arena = analyzer->arena;
    ExprList columns = EXPR_LIST(arena, expr_new_column(arena, plan->unpivot.name_column, type_of(TYPE_STRING), false));
    ExprList present = {0};
    for (size_t at = 0; at < unpivot->width; at++) {
        const Expr *column = unify_values(analyzer, unpivot, at, plan->unpivot.value_columns.items[at]);
        const Expr *test = column ? MAKE_CALL(analyzer, "isnotnull", column) : NULL;
        if (!test) {
            return NULL;
        }
        list_push(arena, &columns, column);
        list_push(arena, &present, test);
    }
    ExprList rows = {0};
    for (size_t at = 0; at < unpivot->labels.count; at++) {
        list_push(arena, &rows, unpivot->labels.items[at]);
        list_append(arena, &rows,
                    ((ExprList){.items = unpivot->values.items + at * unpivot->width, .count = unpivot->width}));
    }
    const Plan *expanded = plan_expand(arena, input, columns, unpivot->labels.count, rows);
    return plan->unpivot.keeps_nulls ? expanded : plan_filter(arena, expanded, expr_or(arena, present));
}

static ExprList columns_read(Arena *arena, ExprList expressions) {
    ExprList columns = {0};
    for (size_t at = 0; at < expressions.count; at++) {
        expr_collect_columns(arena, expressions.items[at], &columns);
    }
    return columns;
}

bool resolve_unpivot(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    Arena *arena = analyzer->arena;
    Relation input;
    ExprList keys;
    if (!resolve_relation(analyzer, plan_child(plan, 0), &input)) {
        return false;
    }
    Scope scope = {.analyzer = analyzer, .input = input.symbols};
    if (!resolve_arguments(&scope, plan->unpivot.ids, &keys)) {
        return false;
    }
    ExprList rows = plan->unpivot.value_sets.count
                        ? plan->unpivot.value_sets
                        : symbol_values(arena, symbols_not_in(arena, input.symbols, columns_read(arena, keys)));
    if (!rows.count) {
        return error_set(analyzer->err, ERR_UNPIVOT_REQUIRES_VALUE_COLUMNS);
    }
    Unpivot unpivot = {.width = plan->unpivot.value_columns.count};
    for (size_t at = 0; at < rows.count; at++) {
        if (!add_row(&scope, rows.items[at], &unpivot)) {
            return false;
        }
    }
    Plan select = {.kind = PLAN_SELECT, .origin = plan->origin, .select.items = plan->unpivot.ids};
    if (plan->unpivot.keeps_rest) {
        select.select.items =
            symbol_values(arena, symbols_not_in(arena, input.symbols, columns_read(arena, unpivot.values)));
    }
    size_t old_count = input.plan->output.count;
    input.plan = expand_rows(analyzer, plan, input.plan, &unpivot);
    if (!input.plan) {
        return false;
    }
    list_append(arena, &select.select.items,
                ((ExprList){.items = input.plan->output.items + old_count, .count = unpivot.width + 1}));
    return resolve_select_over(analyzer, input, &select, relation);
}
