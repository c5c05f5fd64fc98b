/* value_bounds.c: the least and greatest values of simple arithmetic, from those of its operands. */
#include "optimize/cost/estimates.h"

#include <math.h>

#define MICROS_IN_DAY 86400e6

/* What a stored 1 stands for: a number, or microseconds. 0 for a type that has no such unit. */
static double unit_of(const Type *type) {
    if (type_is_numeric(type)) {
        return type->id == TYPE_DECIMAL ? pow(10, -type->scale) : 1;
    }
    if (type->id == TYPE_DATE) {
        return MICROS_IN_DAY;
    }
    return type_is_datetime(type) || type->id == TYPE_DAY_TIME ? 1 : 0;
}

static ValueBounds scaled(ValueBounds bounds, double factor) {
    return (ValueBounds){.is_known = bounds.is_known && factor != 0,
                         .low = fmin(bounds.low * factor, bounds.high * factor),
                         .high = fmax(bounds.low * factor, bounds.high * factor)};
}

/* In numbers or microseconds. A number that is added to a date counts days. */
static ValueBounds operand_bounds(const Optimizer *optimizer, const Expr *expr, size_t position) {
    const Expr *operand = expr_child(expr, position);
    bool counts_days = expr->type->id == TYPE_DATE && type_is_integral(operand->type);
    return scaled(estimate_bounds(optimizer, operand), counts_days ? MICROS_IN_DAY : unit_of(operand->type));
}

static ValueBounds bounds_of_binary_call(const Optimizer *optimizer, const Expr *call) {
    bool subtracts = expr_calls(call, "-") || expr_calls(call, "date_sub");
    bool adds = expr_calls(call, "+") || expr_calls(call, "date_add");
    if (!adds && !subtracts && !expr_calls(call, "*") && !expr_calls(call, "%")) {
        return (ValueBounds){0};
    }
    ValueBounds a = operand_bounds(optimizer, call, 0), b = operand_bounds(optimizer, call, 1);
    if (!a.is_known || !b.is_known) {
        return (ValueBounds){0};
    }
    if (adds || subtracts) {
        b = scaled(b, subtracts ? -1 : 1);
        return (ValueBounds){.is_known = true, .low = a.low + b.low, .high = a.high + b.high};
    }
    if (expr_calls(call, "%")) {
        return (ValueBounds){.is_known = a.low >= 0 && b.low > 0, .low = 0, .high = fmin(a.high, b.high)};
    }
    ValueBounds by_low = scaled(a, b.low), by_high = scaled(a, b.high);
    return (ValueBounds){
        .is_known = true, .low = fmin(by_low.low, by_high.low), .high = fmax(by_low.high, by_high.high)};
}

/* In numbers or microseconds. */
static ValueBounds bounds_of_computation(const Optimizer *optimizer, const Expr *expr) {
    if (expr->kind == EXPR_CAST) {
        bool keeps_unit = type_is_numeric(expr->type) == type_is_numeric(expr_child(expr, 0)->type);
        return keeps_unit ? operand_bounds(optimizer, expr, 0) : (ValueBounds){0};
    }
    if (expr_calls(expr, "abs")) {
        ValueBounds inner = operand_bounds(optimizer, expr, 0);
        return (ValueBounds){.is_known = inner.is_known,
                             .low = fmax(fmax(inner.low, -inner.high), 0),
                             .high = fmax(-inner.low, inner.high)};
    }
    return expr->kind == EXPR_CALL && expr->children.count == 2 ? bounds_of_binary_call(optimizer, expr)
                                                                : (ValueBounds){0};
}

ValueBounds estimate_bounds(const Optimizer *optimizer, const Expr *expr) {
    double number;
    if (estimate_number(expr_value(expr), 0, &number)) {
        return (ValueBounds){.is_known = true, .low = number, .high = number};
    }
    if (expr->kind == EXPR_COLUMN) {
        ColumnEstimate column = estimate_of(optimizer, expr, 1);
        return column.has_range ? (ValueBounds){.is_known = true, .low = column.low, .high = column.high}
                                : column.computed_bounds;
    }
    if (expr->kind == EXPR_ALIAS || expr_calls(expr, "stored_integer")) {
        return estimate_bounds(optimizer, expr_child(expr, 0));
    }
    double unit = unit_of(expr->type);
    return unit != 0 ? scaled(bounds_of_computation(optimizer, expr), 1 / unit) : (ValueBounds){0};
}
