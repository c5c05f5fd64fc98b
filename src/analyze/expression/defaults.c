/* defaults.c: the DEFAULT of a column, a variable or a parameter, and that word in the place of a value. */
#include "analyze/call/calls.h"
#include "analyze/expression/casts.h"
#include "eval/eval.h"

static const Expr *refuse_default(ErrorCondition condition, Field field, Error *err) {
    error_set(err, condition, param_id("colName", field.name), param_str("defaultValue", field.default_text));
    return NULL;
}

static const Expr *parse_default(const Analysis *analysis, Str text, Error *err) {
    Parser parser = parser_start(analysis->arena, text, analysis->semantics, err);
    parser.hides_origins = true;
    const Expr *written = parse_expression(&parser);
    return parser_finish(&parser) ? written : NULL;
}

/* A constant may have a wider type than its column, as long as its value fits. */
static bool fits_type(const Analyzer *analyzer, const Expr *value, const Type *type) {
    if (!cast_is_allowed(value->type, type, CAST_STORE) &&
        !(value->type->id == TYPE_STRING && cast_is_allowed(value->type, type, CAST_ANSI))) {
        return false;
    }
    const Type *common =
        coerce_comparison_type(analyzer, (TypeList){.items = (const Type *[]){value->type, type}, .count = 2});
    const Expr *cast = expr_cast(analyzer->arena, value, type, CAST_ANSI, analyzer->semantics);
    return analyzer_is_constant(value) ? eval_constant(analyzer->arena, cast, analyzer->err) != NULL
                                       : common && type_equal(common, type);
}

const Expr *analyze_default(const Analysis *analysis, Field field, Error *err) {
    Analyzer analyzer = analyzer_for(analysis, err);
    const Type *type = field.type ? type_as_read(analysis->arena, field.type) : NULL;
    if (!field.default_text.data) {
        return expr_null(analysis->arena, type);
    }
    const Expr *written = parse_default(analysis, field.default_text, err);
    if (written && analyzer_contains_kind(written, EXPR_SUBQUERY)) {
        return refuse_default(ERR_DEFAULT_WITH_SUBQUERY, field, err);
    }
    const Expr *value = written ? resolve_expression(&(Scope){.analyzer = &analyzer}, written) : NULL;
    if (!value) {
        return refuse_default(ERR_DEFAULT_UNRESOLVED, field, err);
    }
    if (type && !fits_type(&analyzer, value, type)) {
        return refuse_default(ERR_DEFAULT_DATA_TYPE, field, err);
    }
    return type ? expr_cast(analysis->arena, value, type, CAST_ANSI, analysis->semantics) : value;
}

bool analyze_column_default(const Analysis *analysis, Field column, Error *err) {
    Analysis without_session = *analysis;
    without_session.find_variable = NULL;
    without_session.find_routine = NULL;
    const Expr *value = analyze_default(&without_session, column, err);
    return value && (analyzer_is_constant(value) || refuse_default(ERR_DEFAULT_NOT_CONSTANT, column, err));
}

/* ---- The word DEFAULT. ---- */

static bool is_default(const Expr *expr, UNUSED void *context) {
    return expr->kind == EXPR_NAME && expr->reference.parts.count == 1 &&
           str_is_fold(expr->reference.parts.items[0], "default");
}

static bool is_row(const Expr *expr) { return built_in_has_rule(expr, RULE_STRUCT); }

static bool passes_columns_on(const Plan *plan) {
    return plan->kind == PLAN_WITH || plan->kind == PLAN_ALIAS || plan->kind == PLAN_SORT || plan->kind == PLAN_LIMIT;
}

bool defaults_are_used(const Plan *query) {
    while (passes_columns_on(query) && !query->output.count) {
        query = plan_child(query, query->children.count - 1);
    }
    if (query->kind == PLAN_VALUES) {
        return plan_any_expression(query, is_default, NULL);
    }
    for (size_t at = 0; query->kind == PLAN_SELECT && at < query->select.items.count; at++) {
        if (is_default(query->select.items.items[at], NULL)) {
            return true;
        }
    }
    return false;
}

static bool fill_values(const Analysis *analysis, ExprList *values, FieldList targets, bool strict, Error *err) {
    *values = expr_list(analysis->arena, values->items, values->count);
    for (size_t at = 0; at < MIN(values->count, targets.count); at++) {
        const Expr **value = &values->items[at];
        if (is_default(*value, NULL) && !(*value = analyze_default(analysis, targets.items[at], err))) {
            return false;
        }
        if (strict && expr_any(*value, is_default, NULL)) {
            return error_set(err, ERR_DEFAULT_PLACEMENT_INVALID) || error_at(err, (*value)->origin);
        }
    }
    return true;
}

static bool fill_rows(const Analysis *analysis, ExprList *rows, FieldList targets, Error *err) {
    *rows = expr_list(analysis->arena, rows->items, rows->count);
    for (size_t at = 0; at < rows->count; at++) {
        Expr row = is_row(rows->items[at]) ? *rows->items[at]
                                           : (Expr){.kind = EXPR_FUNCTION,
                                                    .name = STR("struct"),
                                                    .children = {.items = rows->items + at, .count = 1}};
        if (!fill_values(analysis, &row.children, targets, true, err)) {
            return false;
        }
        rows->items[at] = expr_make(analysis->arena, row);
    }
    return true;
}

const Plan *defaults_fill(const Analysis *analysis, const Plan *query, FieldList targets, Error *err) {
    Plan node = *query;
    bool filled = true;
    if (passes_columns_on(query)) {
        node.children = plan_list(analysis->arena, query->children.items, query->children.count);
        const Plan **body = &node.children.items[node.children.count - 1];
        filled = (*body = defaults_fill(analysis, *body, targets, err));
    } else if (query->kind == PLAN_VALUES) {
        filled = fill_rows(analysis, &node.values.written_rows, targets, err);
    } else if (query->kind == PLAN_SELECT) {
        filled = fill_values(analysis, &node.select.items, targets, false, err);
    }
    return filled ? plan_make(analysis->arena, node) : NULL;
}
