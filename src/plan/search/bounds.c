/* bounds.c: solving inequalities for the right row's value. */
#include "plan/search/bounds.h"

#include <math.h>

#define MICROS_IN_DAY 86400000000

typedef struct BoundFinder {
    const SearchRequest *request;
    BoundList bounds;
} BoundFinder;

/* `bound` has all but what the inequality gives. A constant counts as the left row's. */
static void add_bound(BoundFinder *finder, Inequality order, Bound bound) {
    const ColumnMap *sides = finder->request->sides;
    bound.is_lower = search_sides_read(sides, order.higher) == READS_RIGHT;
    bound.is_strict = order.is_strict;
    bound.operands[0] = bound.is_lower ? order.lower : order.higher;
    bound.operands[1] = bound.is_lower ? order.higher : order.lower;
    if (search_sides_read(sides, bound.operands[0]) == READS_LEFT &&
        search_sides_read(sides, bound.operands[1]) == READS_RIGHT) {
        list_push(finder->request->arena, &finder->bounds, bound);
    }
}

/* ---- greatest and least ---- */

static ExprList arguments_if_calls(Arena *arena, const Expr *expr, const char *name) {
    return expr_calls(expr, name) ? expr->children : EXPR_LIST(arena, expr);
}

/* Both functions skip NULLs, so a NULL argument rules nothing out. */
static void add_extreme_bounds(BoundFinder *finder, const Expr *condition, Inequality order) {
    ExprList lowers = arguments_if_calls(finder->request->arena, order.lower, "greatest");
    ExprList highers = arguments_if_calls(finder->request->arena, order.higher, "least");
    for (size_t lower = 0; lower < lowers.count; lower++) {
        for (size_t higher = 0; higher < highers.count; higher++) {
            add_bound(finder,
                      (Inequality){
                          .lower = lowers.items[lower], .higher = highers.items[higher], .is_strict = order.is_strict},
                      (Bound){.condition = condition, .caveat = CAVEAT_NULL});
        }
    }
}

/* ---- Differences ---- */

/* `difference`, which is `minuend - subtrahend`, is at most the limit, or at most minus the limit. */
typedef struct Band {
    const Expr *condition;
    const Expr *difference, *minuend, *subtrahend;
    const Expr *limit;
    bool negates_limit;
    bool is_strict;
} Band;

static bool is_stored_as_integer(const Type *type) {
    return type->storage <= STORAGE_INT64 && type->id != TYPE_DECIMAL;
}

/* A term of the difference as a BIGINT, in the difference's units. Timestamps are subtracted as local times. */
static const Expr *integer_term(Arena *arena, const Expr *difference, const Expr *term) {
    if (term->type->id == TYPE_TIMESTAMP) {
        term = expr_cast(arena, term, type_of(TYPE_TIMESTAMP_NTZ), CAST_ANSI, difference->call.semantics);
    }
    const Expr *number = SEARCH_CALL(arena, "stored_integer", term);
    if (term->type->id != TYPE_DATE || difference->type->id != TYPE_DAY_TIME) {
        return number;
    }
    return SEARCH_CALL(arena, "*", number,
                       expr_literal(arena, value_integer(arena, type_of(TYPE_BIGINT), MICROS_IN_DAY)));
}

static const Expr *double_literal(Arena *arena, double value) {
    return expr_literal(arena, value_double(arena, type_of(TYPE_DOUBLE), value));
}

/* More than any rounding can move `term` plus or minus the limit, whether here or in the condition. */
static const Expr *rounding_margin(Arena *arena, const Band *band, const Expr *term, const Expr *limit) {
    const Type *type = band->difference->type;
    bool has_floats = type->id == TYPE_FLOAT || band->limit->type->id == TYPE_FLOAT;
    const Expr *size = SEARCH_CALL(arena, "+", SEARCH_CALL(arena, "abs", term), SEARCH_CALL(arena, "abs", limit));
    const Expr *margin = SEARCH_CALL(arena, "*", size, double_literal(arena, has_floats ? 0x1p-20 : 0x1p-45));
    bool may_lose_digits = type->id == TYPE_DECIMAL && type->precision == DECIMAL_MAX_PRECISION;
    return may_lose_digits ? SEARCH_CALL(arena, "+", margin, double_literal(arena, pow(10, -type->scale))) : margin;
}

static void add_guard(const SearchRequest *request, const Band *band, Bound *bound) {
    size_t minuend_side = search_sides_read(request->sides, band->minuend);
    bound->guard_terms[minuend_side] = integer_term(request->arena, band->difference, band->minuend);
    bound->guard_terms[!minuend_side] = integer_term(request->arena, band->difference, band->subtrahend);
    bound->guard = INT64_MAX >> (64 - 8 * band->difference->type->width);
}

/* x - y <= limit is x - limit <= y, or x <= y + limit: the limit joins the term of its own side. */
static void add_band(BoundFinder *finder, const Band *band) {
    const SearchRequest *request = finder->request;
    Arena *arena = request->arena;
    bool is_exact = is_stored_as_integer(band->difference->type) && is_stored_as_integer(band->limit->type);
    const Expr *terms[] = {band->minuend, band->subtrahend};
    size_t moved = search_is_left_value(request->sides, band->limit) == search_is_left_value(request->sides, terms[1]);
    for (size_t at = 0; at < 2; at++) {
        terms[at] = is_exact ? integer_term(arena, band->difference, terms[at]) : search_as_double(arena, terms[at]);
        if (!terms[at]) {
            return;
        }
    }
    const Expr *limit =
        is_exact ? SEARCH_CALL(arena, "stored_integer", band->limit) : search_as_double(arena, band->limit);
    const Expr *edge = SEARCH_CALL(arena, moved != band->negates_limit ? "+" : "-", terms[moved], limit);
    terms[moved] = is_exact
                       ? edge
                       : SEARCH_CALL(arena, moved ? "+" : "-", edge, rounding_margin(arena, band, terms[moved], limit));
    Bound bound = {
        .condition = band->condition, .is_exact = is_exact, .caveat = is_exact ? CAVEAT_NONE : CAVEAT_HUGE_OR_NAN};
    if (is_stored_as_integer(band->difference->type)) {
        add_guard(request, band, &bound);
    }
    add_bound(finder, (Inequality){.lower = terms[0], .higher = terms[1], .is_strict = is_exact && band->is_strict},
              bound);
}

/* Whether it subtracts a value of one side from a like value of the other, and can fail only as a guard foresees. */
static bool is_difference_of_sides(const ColumnMap *sides, const Expr *expr) {
    if ((!expr_calls(expr, "-") && !expr_calls(expr, "datediff")) || expr->children.count != 2) {
        return false;
    }
    const Expr *minuend = expr_child(expr, 0), *subtrahend = expr_child(expr, 1);
    SidesRead first = search_sides_read(sides, minuend), second = search_sides_read(sides, subtrahend);
    return first <= READS_RIGHT && second <= READS_RIGHT && first != second &&
           minuend->type->id == subtrahend->type->id &&
           (is_stored_as_integer(expr->type) || (type_is_numeric(expr->type) && !expr_node_may_fail(expr)));
}

static void add_difference_bounds(BoundFinder *finder, const Expr *condition, Inequality order) {
    const ColumnMap *sides = finder->request->sides;
    bool is_upper = search_sides_read(sides, order.lower) == READS_BOTH;
    const Expr *measure = search_without_widening(is_upper ? order.lower : order.higher);
    const Expr *limit = is_upper ? order.higher : order.lower;
    bool is_absolute = is_upper && expr_calls(measure, "abs");
    const Expr *difference = is_absolute ? search_without_widening(expr_child(measure, 0)) : measure;
    if (search_sides_read(sides, limit) == READS_BOTH || !is_difference_of_sides(sides, difference)) {
        return;
    }
    Band band = {.condition = condition, .difference = difference, .limit = limit, .is_strict = order.is_strict};
    for (size_t swapped = !is_upper; swapped < (is_upper && !is_absolute ? 1U : 2U); swapped++) {
        band.minuend = expr_child(difference, swapped);
        band.subtrahend = expr_child(difference, !swapped);
        band.negates_limit = !is_upper;
        add_band(finder, &band);
    }
}

BoundList bounds_of_conditions(const SearchRequest *request) {
    BoundFinder finder = {.request = request};
    for (size_t at = 0; at < request->conditions.count; at++) {
        const Expr *condition = request->conditions.items[at];
        Inequality order;
        if (!search_as_inequality(condition, &order)) {
            continue;
        }
        if (search_sides_read(request->sides, order.lower) != READS_BOTH &&
            search_sides_read(request->sides, order.higher) != READS_BOTH) {
            add_bound(&finder, order, (Bound){.condition = condition, .is_exact = true});
        } else if (expr_calls(order.lower, "greatest") || expr_calls(order.higher, "least")) {
            add_extreme_bounds(&finder, condition, order);
        } else {
            add_difference_bounds(&finder, condition, order);
        }
    }
    return finder.bounds;
}
