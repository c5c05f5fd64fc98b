/* conditionals.c: the types of AND, OR, CASE, coalesce and IN. */
#include "analyze/expression/conditionals.h"
#include "analyze/expression/casts.h"
#include "analyze/expression/sized_strings.h"
#include "analyze/naming/messages.h"
#include "function/coerce.h"

static ExprList coerce_all(const Analyzer *analyzer, ExprList values, const Type *type) {
    ExprList coerced = {0};
    for (size_t at = 0; at < values.count; at++) {
        list_push(analyzer->arena, &coerced, coerce_to(analyzer, values.items[at], type));
    }
    return coerced;
}

static size_t count_nullable(ExprList values) {
    size_t count = 0;
    for (size_t at = 0; at < values.count; at++) {
        count += values.items[at]->nullable;
    }
    return count;
}

static void fail_different_types(const Analyzer *analyzer, const Expr *shown, const char *function, TypeList types) {
    error_set(analyzer->err, ERR_DATA_DIFF_TYPES, param_expr(analyzer, "sqlExpr", shown),
              param_id("functionName", str_from(function)), param_types(analyzer, "dataType", types));
}

static const Type *common_type(const Analyzer *analyzer, const Expr *shown, const char *function, ExprList values) {
    TypeList types = expr_list_types(analyzer->arena, values);
    const Type *type = coerce_common(analyzer->arena, types.items, types.count, analyzer->semantics.ansi);
    if (!type) {
        fail_different_types(analyzer, shown, function, types);
    }
    return type;
}

/* Spark's AND and OR have two operands, the first of which is boolean from the third operand on. */
static bool check_operands(const Analyzer *analyzer, const Expr *shown, const Type *left, const Type *right) {
    bool has_boolean = left->id == TYPE_BOOLEAN || right->id == TYPE_BOOLEAN;
    const Type *other = left->id == TYPE_BOOLEAN || left->id == TYPE_NULL ? right : left;
    if (other->id == TYPE_BOOLEAN || other->id == TYPE_NULL ||
        (other->id == TYPE_STRING && has_boolean && analyzer->semantics.ansi)) {
        return true;
    }
    if (type_equal(left, right) || (other->id == TYPE_STRING && (left->id == TYPE_NULL || right->id == TYPE_NULL))) {
        return error_set(analyzer->err, ERR_BINARY_OP_WRONG_TYPE, param_expr(analyzer, "sqlExpr", shown),
                         param_type("inputType", type_of(TYPE_BOOLEAN)), param_type("actualDataType", other));
    }
    return error_set(analyzer->err, ERR_BINARY_OP_DIFF_TYPES, param_expr(analyzer, "sqlExpr", shown),
                     param_type("left", left), param_type("right", right));
}

const Expr *make_junction(const Analyzer *analyzer, const Expr *shown, ExprKind kind, ExprList operands) {
    ASSERT(kind == EXPR_AND || kind == EXPR_OR);
    const Type *boolean = type_of(TYPE_BOOLEAN);
    for (size_t at = 1; at < operands.count; at++) {
        if (!check_operands(analyzer, shown, at == 1 ? operands.items[0]->type : boolean, operands.items[at]->type)) {
            return NULL;
        }
    }
    operands = coerce_all(analyzer, operands, boolean);
    return kind == EXPR_AND ? expr_and(analyzer->arena, operands) : expr_or(analyzer->arena, operands);
}

static bool check_tests(const Analyzer *analyzer, const Expr *shown, ExprList parts, bool takes_null) {
    for (size_t at = 0; at + 1 < parts.count; at += 2) {
        const Expr *test = parts.items[at];
        if (test->type->id != TYPE_BOOLEAN && !(takes_null && test->type->id == TYPE_NULL)) {
            return error_set(analyzer->err, ERR_UNEXPECTED_INPUT_TYPE, param_expr(analyzer, "sqlExpr", shown),
                             param_ordinal("paramIndex", at / 2), param_type("requiredType", type_of(TYPE_BOOLEAN)),
                             param_expr(analyzer, "inputSql", test), param_type("inputType", test->type));
        }
    }
    return true;
}

const Expr *make_case(const Analyzer *analyzer, const Expr *shown, ExprList parts) {
    Arena *arena = analyzer->arena;
    bool is_if = shown->kind != EXPR_CASE;
    ExprList results = {0};
    for (size_t at = 1; at < parts.count; at += 2) {
        list_push(arena, &results, parts.items[at]);
    }
    list_push(arena, &results, parts.count % 2 ? parts.items[parts.count - 1] : expr_null(arena, type_of(TYPE_NULL)));
    const Type *type = common_type(analyzer, shown, is_if ? "if" : "casewhen", results);
    /* Where both are wrong, Spark reports the test of an `if` and the results of a CASE. */
    bool tests_fit = (!type && !is_if) || check_tests(analyzer, shown, parts, is_if && type);
    if (!type || !tests_fit) {
        return NULL;
    }
    if (parts.count % 2 == 0) {
        results.items[results.count - 1] = expr_null(arena, type);
    }
    results = coerce_all(analyzer, results, type);
    ExprList children = {0};
    for (size_t at = 0; at < results.count; at++) {
        if (at + 1 < results.count) {
            list_push(arena, &children, coerce_to(analyzer, parts.items[2 * at], type_of(TYPE_BOOLEAN)));
        }
        list_push(arena, &children, results.items[at]);
    }
    return expr_make(
        arena, (Expr){.kind = EXPR_CASE, .type = type, .nullable = count_nullable(results) > 0, .children = children});
}

const Expr *make_coalesce(const Analyzer *analyzer, const Expr *shown, ExprList operands) {
    const Type *type = common_type(analyzer, shown, "coalesce", operands);
    if (!type) {
        return NULL;
    }
    operands = coerce_all(analyzer, operands, type);
    bool nullable = count_nullable(operands) == operands.count;
    return expr_make(analyzer->arena,
                     (Expr){.kind = EXPR_COALESCE, .type = type, .nullable = nullable, .children = operands});
}

const Expr *make_in(const Analyzer *analyzer, const Expr *shown, ExprList operands) {
    operands = sized_strings_pad_for_comparison(analyzer, operands);
    TypeList types = expr_list_types(analyzer->arena, operands);
    const Type *type = coerce_comparison_type(analyzer, types);
    if (!type) {
        fail_different_types(analyzer, shown, "in", types);
        return NULL;
    }
    if (type_contains(type, TYPE_MAP)) {
        error_set(analyzer->err, ERR_INVALID_ORDERING_TYPE, param_expr(analyzer, "sqlExpr", shown),
                  param_id("functionName", STR("in")), param_type("dataType", type));
        return NULL;
    }
    operands = coerce_all(analyzer, operands, type);
    return expr_make(analyzer->arena, (Expr){.kind = EXPR_IN,
                                             .type = type_of(TYPE_BOOLEAN),
                                             .nullable = count_nullable(operands) > 0,
                                             .children = operands});
}
