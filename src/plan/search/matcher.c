/* matcher.c: the forms of condition that several methods look for. */
#include "plan/search/matcher.h"

SidesRead search_sides_read(const ColumnMap sides[2], const Expr *expr) {
    bool reads_left = expr_reads_any(expr, &sides[0]);
    bool reads_right = expr_reads_any(expr, &sides[1]);
    if (reads_left == reads_right) {
        return reads_left ? READS_BOTH : READS_NEITHER;
    }
    return reads_left ? READS_LEFT : READS_RIGHT;
}

static Semantics operand_semantics(void) { return (Semantics){.ansi = true, .zone = zone_utc()}; }

const Expr *search_call(Arena *arena, const char *name, ExprList arguments) {
    Error err;
    const Expr *call = expr_call(arena, str_from(name), arguments, operand_semantics(), &err);
    ASSERT(call);
    return call;
}

const Expr *search_as_double(Arena *arena, const Expr *number) {
    if (!type_is_numeric(number->type)) {
        return NULL;
    }
    return expr_cast(arena, number, type_of(TYPE_DOUBLE), CAST_ANSI, operand_semantics());
}

bool search_as_inequality(const Expr *condition, Inequality *inequality) {
    bool is_greater = expr_calls(condition, ">") || expr_calls(condition, ">=");
    if (!is_greater && !expr_calls(condition, "<") && !expr_calls(condition, "<=")) {
        return false;
    }
    *inequality = (Inequality){.lower = expr_child(condition, is_greater),
                               .higher = expr_child(condition, !is_greater),
                               .is_strict = expr_calls(condition, "<") || expr_calls(condition, ">")};
    return type_equal(inequality->lower->type, inequality->higher->type);
}

static bool is_widening(const Expr *cast) {
    const Type *from = expr_child(cast, 0)->type, *to = cast->type;
    if (!type_is_numeric(from) || !type_is_numeric(to)) {
        return false;
    }
    if (type_is_floating(to)) {
        return to->id == TYPE_DOUBLE || from->id != TYPE_DOUBLE;
    }
    if (type_is_integral(to)) {
        return type_is_integral(from) && from->id <= to->id;
    }
    bool keeps_fraction = type_is_integral(from) || (from->id == TYPE_DECIMAL && from->scale <= to->scale);
    return keeps_fraction && !cast_may_fail(from, to, CAST_ANSI);
}

const Expr *search_without_widening(const Expr *expr) {
    while (expr->kind == EXPR_CAST && is_widening(expr)) {
        expr = expr_child(expr, 0);
    }
    return expr;
}

/* A FLOAT that was rounded from another number may lie on the other side of the limit from that number. */
static bool is_rounded_to_float(const Expr *number, const Expr *measure) {
    for (; number != measure; number = expr_child(number, 0)) {
        if (number->type->id == TYPE_FLOAT) {
            return true;
        }
    }
    return false;
}

/* Whether rounding both numbers to doubles cannot make two that differ equal. */
static bool compares_as_doubles(const Type *measure, const Type *compared) {
    enum { EXACT_DIGITS = 15 };
    if (compared->id == TYPE_DECIMAL) {
        return compared->precision <= EXACT_DIGITS;
    }
    return compared->id != TYPE_BIGINT || measure->id != TYPE_BIGINT;
}

bool search_as_threshold(const SearchRequest *request, const Expr *condition, bool prefers_upper,
                         Threshold *threshold) {
    Inequality order;
    bool is_equality = expr_calls(condition, "=");
    if (is_equality) {
        order = (Inequality){.lower = expr_child(condition, 0), .higher = expr_child(condition, 1)};
    } else if (!search_as_inequality(condition, &order)) {
        return false;
    }
    bool measure_is_lower = search_is_left_value(request->sides, order.higher);
    const Expr *number = measure_is_lower ? order.lower : order.higher;
    const Expr *limit = measure_is_lower ? order.higher : order.lower;
    const Expr *measure = search_without_widening(number);
    if (!type_is_numeric(limit->type) || !search_is_left_value(request->sides, limit) ||
        search_sides_read(request->sides, measure) != READS_BOTH || is_rounded_to_float(number, measure)) {
        return false;
    }
    bool is_exact = !is_equality && compares_as_doubles(measure->type, limit->type);
    *threshold = (Threshold){.measure = measure,
                             .limit = search_as_double(request->arena, limit),
                             .is_upper = is_equality ? prefers_upper : measure_is_lower,
                             .is_strict = is_exact && order.is_strict,
                             .is_exact = is_exact};
    return true;
}
