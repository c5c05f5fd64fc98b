/* filters.c: the clauses that only drop rows: WHERE, LIMIT and OFFSET. */
#include "analyze/naming/messages.h"
#include "analyze/relations.h"
#include "eval/eval.h"

static bool check_condition(const Analyzer *analyzer, const Expr *written, const Expr *condition) {
    if (condition->type->id == TYPE_BOOLEAN) {
        return true;
    }
    error_set(analyzer->err, ERR_FILTER_NOT_BOOLEAN, param_expr(analyzer, "sqlExpr", written),
              param_expr(analyzer, "filter", written), param_type("type", condition->type));
    return error_at(analyzer->err, written->origin);
}

bool resolve_filter(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    if (!resolve_relation(analyzer, plan_child(plan, 0), relation)) {
        return false;
    }
    Scope scope = {.analyzer = analyzer, .clause = CLAUSE_WHERE, .input = relation->symbols};
    const Expr *condition = resolve_expression(&scope, plan->filter.condition);
    if (!condition || !check_condition(analyzer, plan->filter.condition, condition)) {
        return false;
    }
    relation->plan = plan_filter(analyzer->arena, relation->plan, condition);
    return true;
}

/* `written` holds the expression, or is empty to leave `count` as it is. */
static bool resolve_count(const Scope *scope, const char *clause, const Expr *written, int64_t *count) {
    const Analyzer *analyzer = scope->analyzer;
    if (!written) {
        return true;
    }
    const Expr *expr = resolve_expression(scope, written);
    if (!expr) {
        return false;
    }
    ErrorParam name = param_text("name", clause);
    ErrorParam shown = param_expr(analyzer, "expr", expr);
    if (!analyzer_is_constant(expr)) {
        return error_set(analyzer->err, ERR_LIMIT_IS_UNFOLDABLE, name, shown);
    }
    if (expr->type->id != TYPE_INT) {
        return error_set(analyzer->err, ERR_LIMIT_DATA_TYPE, name, shown, param_type("dataType", expr->type));
    }
    const Vector *value = eval_constant(analyzer->arena, expr, analyzer->err);
    if (!value) {
        return false;
    }
    if (!vector_is_valid(value, 0)) {
        return error_set(analyzer->err, ERR_LIMIT_IS_NULL, name, shown);
    }
    *count = (int64_t)vector_integer_at(value, 0);
    return *count >= 0 || error_set(analyzer->err, ERR_LIMIT_IS_NEGATIVE, name, shown, param_int("v", *count));
}

bool resolve_limit(const Analyzer *analyzer, const Plan *plan, Relation *relation) {
    if (!resolve_relation(analyzer, plan_child(plan, 0), relation)) {
        return false;
    }
    Scope scope = {.analyzer = analyzer, .input = relation->symbols};
    int64_t limit = -1;
    int64_t offset = 0;
    if (!resolve_count(&scope, "limit", plan->limit.written_count, &limit) ||
        !resolve_count(&scope, "offset", plan->limit.written_offset, &offset)) {
        return false;
    }
    relation->plan = plan_limit(analyzer->arena, relation->plan, limit, offset);
    return true;
}
