/* selectivity.c: the share of rows that conditions keep. Columns are taken to be uniform and independent. */
#include "optimize/cost/estimates.h"
#include "optimize/filter/inference.h"

#include <math.h>

/* Guesses for where nothing is known. */
#define EQUAL_SHARE 0.05
#define NULL_SHARE 0.1
#define PATTERN_SHARE 0.1
#define OTHER_SHARE 0.4

static double equal_share(const Optimizer *optimizer, const Expr *value, double rows) {
    ColumnEstimate estimate = estimate_of(optimizer, value, rows);
    return estimate.counted ? 1 / estimate.distinct : fmax(EQUAL_SHARE, 1 / estimate.distinct);
}

typedef struct ValueInterval {
    ColumnEstimate column;
    double low, high;
} ValueInterval;

/* Narrows the interval if the condition bounds `column` by a literal. */
static bool narrow(const Expr *condition, const Expr *column, ValueInterval *interval) {
    bool below = expr_calls(condition, "<") || expr_calls(condition, "<=");
    bool above = expr_calls(condition, ">") || expr_calls(condition, ">=");
    double bound;
    if ((!below && !above) || !interval->column.has_range || expr_child(condition, 0)->kind != EXPR_COLUMN ||
        expr_child(condition, 0)->id != column->id ||
        !estimate_number(expr_value(expr_child(condition, 1)), 0, &bound)) {
        return false;
    }
    double step = !type_is_floating(column->type) && (expr_calls(condition, "<") || expr_calls(condition, ">"));
    interval->high = below ? fmin(interval->high, bound - step) : interval->high;
    interval->low = above ? fmax(interval->low, bound + step) : interval->low;
    return true;
}

static double condition_share(Optimizer *optimizer, const Expr *condition, double rows) {
    if (infer_is_added_not_null(condition)) {
        return 1;
    }
    if (condition->kind == EXPR_OR) {
        double rejected = 1;
        for (size_t at = 0; at < condition->children.count; at++) {
            rejected *=
                1 - estimate_selectivity(optimizer, expr_conjuncts(optimizer->arena, expr_child(condition, at)), rows);
        }
        return 1 - rejected;
    }
    if (condition->kind == EXPR_IN) {
        double share = (double)(condition->children.count - 1) * equal_share(optimizer, expr_child(condition, 0), rows);
        return fmin(share, 0.8);
    }
    if (expr_calls(condition, "not")) {
        return 1 - fmin(condition_share(optimizer, expr_child(condition, 0), rows), 0.9);
    }
    if (expr_calls(condition, "=") || expr_calls(condition, "<=>")) {
        return equal_share(optimizer, expr_child(condition, 0), rows);
    }
    if (expr_calls(condition, "!=") || expr_calls(condition, "isnotnull")) {
        return 1 - EQUAL_SHARE;
    }
    if (expr_calls(condition, "isnull")) {
        return NULL_SHARE;
    }
    return expr_calls(condition, "like") ? PATTERN_SHARE : OTHER_SHARE;
}

/* Neighbouring bounds on one column make one interval. */
double estimate_selectivity(Optimizer *optimizer, ExprList conditions, double rows) {
    double share = 1;
    for (size_t at = 0; at < conditions.count;) {
        const Expr *condition = conditions.items[at];
        const Expr *column = condition->children.count ? expr_child(condition, 0) : condition;
        ColumnEstimate whole = estimate_of(optimizer, column, rows);
        ValueInterval interval = {.column = whole, .low = whole.low, .high = whole.high};
        size_t first = at;
        while (at < conditions.count && narrow(conditions.items[at], column, &interval)) {
            at++;
        }
        share *= at > first ? fmax(interval.high - interval.low + 1, 1) / (whole.high - whole.low + 1)
                            : condition_share(optimizer, conditions.items[at++], rows);
    }
    return share;
}
