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

const Expr *bounds_interval_as_number(Arena *arena, const Expr *interval) {
    if (expr_calls(interval, "abs")) {
        const Expr *number = bounds_interval_as_number(arena, expr_child(interval, 0));
        return number ? SEARCH_CALL(arena, "abs", number) : NULL;
    }
    if (!expr_calls(interval, "-") || interval->children.count != 2 || interval->type->id != TYPE_DAY_TIME) {
        return NULL;
    }
    return SEARCH_CALL(arena, "-", integer_term(arena, interval, expr_child(interval, 0)),
                       integer_term(arena, interval, expr_child(interval, 1)));
}

static const Expr *double_literal(Arena *arena, double value) {
    return expr_literal(arena, value_double(arena, type_of(TYPE_DOUBLE), value));
}

static bool is_float(const Expr *expr, UNUSED void *context) { return expr->type->id == TYPE_FLOAT; }

/* More than any rounding can move `term` plus or minus the limit, whether here or in the condition. */
static const Expr *rounding_margin(Arena *arena, const Band *band, const Expr *term, const Expr *limit) {
    const Type *type = band->difference->type;
    bool has_floats = expr_any(band->condition, is_float, NULL);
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
        if (is_stored_as_integer(band->difference->type)) {
            terms[at] = integer_term(arena, band->difference, terms[at]);
        }
        terms[at] = is_exact ? terms[at] : search_as_double(arena, terms[at]);
    }
    const Expr *limit =
        is_exact ? SEARCH_CALL(arena, "stored_integer", band->limit) : search_as_double(arena, band->limit);
    const Expr *edge = SEARCH_CALL(arena, moved != band->negates_limit ? "+" : "-", terms[moved], limit);
    if (!is_exact) {
        edge = SEARCH_CALL(arena, moved ? "+" : "-", edge, rounding_margin(arena, band, terms[moved], limit));
    }
    terms[moved] = edge;
    Bound bound = {
        .condition = band->condition, .is_exact = is_exact, .caveat = is_exact ? CAVEAT_NONE : CAVEAT_HUGE_OR_NAN};
    if (is_stored_as_integer(band->difference->type)) {
        add_guard(request, band, &bound);
    }
    add_bound(finder, (Inequality){.lower = terms[0], .higher = terms[1], .is_strict = is_exact && band->is_strict},
              bound);
}

/* The microseconds in the unit of a call of timestampdiff; 0 for any other expression, or a unit of no fixed length. */
static double unit_of_timestamp_difference(const Expr *expr) {
    static const struct {
        const char *name;
        double micros;
    } units[] = {{.name = "microsecond", .micros = 1},
                 {.name = "millisecond", .micros = 1e3},
                 {.name = "second", .micros = 1e6},
                 {.name = "minute", .micros = 60e6},
                 {.name = "hour", .micros = 3600e6},
                 {.name = "day", .micros = MICROS_IN_DAY},
                 {.name = "week", .micros = 7 * MICROS_IN_DAY}};
    const Vector *unit = expr_calls(expr, "timestampdiff") ? expr_value(expr_child(expr, 0)) : NULL;
    for (size_t at = 0; unit && vector_is_valid(unit, 0) && at < COUNT_OF(units); at++) {
        if (str_equal_fold(vector_str_at(unit, 0), str_from(units[at].name))) {
            return units[at].micros;
        }
    }
    return 0;
}

/* Sets the band's terms, if its difference subtracts a value of one side from a like value of the other, and can fail
 * only as a guard foresees. */
static bool find_terms(const ColumnMap *sides, Band *band) {
    const Expr *expr = band->difference;
    if (unit_of_timestamp_difference(expr) > 0) {
        band->minuend = expr_child(expr, 2);
        band->subtrahend = expr_child(expr, 1);
    } else if ((expr_calls(expr, "-") || expr_calls(expr, "datediff")) && expr->children.count == 2) {
        band->minuend = expr_child(expr, 0);
        band->subtrahend = expr_child(expr, 1);
    } else {
        return false;
    }
    SidesRead first = search_sides_read(sides, band->minuend), second = search_sides_read(sides, band->subtrahend);
    return first <= READS_RIGHT && second <= READS_RIGHT && first != second &&
           band->minuend->type->id == band->subtrahend->type->id &&
           (is_stored_as_integer(expr->type) || (type_is_numeric(expr->type) && !expr_node_may_fail(expr)));
}

static bool divides_by_positive_literal(const Expr *expr) {
    const Vector *divisor =
        expr_calls(expr, "/") && expr->type->id == TYPE_DOUBLE ? expr_value(expr_child(expr, 1)) : NULL;
    return divisor && vector_is_valid(divisor, 0) && vector_double_at(divisor, 0) >= 1;
}

/* `order` has a difference at one end, maybe under abs or divided into larger units, and a limit at the other. */
static void add_difference_bounds(BoundFinder *finder, const Expr *condition, Inequality order) {
    Arena *arena = finder->request->arena;
    const ColumnMap *sides = finder->request->sides;
    bool is_upper = search_sides_read(sides, order.lower) == READS_BOTH, is_absolute = false;
    Band band = {.condition = condition,
                 .difference = search_without_widening(is_upper ? order.lower : order.higher),
                 .limit = is_upper ? order.higher : order.lower,
                 .negates_limit = !is_upper,
                 .is_strict = order.is_strict};
    while ((is_upper && expr_calls(band.difference, "abs")) || divides_by_positive_literal(band.difference)) {
        if (expr_calls(band.difference, "/")) {
            band.limit = SEARCH_CALL(arena, "*", search_as_double(arena, band.limit), expr_child(band.difference, 1));
        }
        is_absolute |= expr_calls(band.difference, "abs");
        band.difference = search_without_widening(expr_child(band.difference, 0));
    }
    if (search_sides_read(sides, band.limit) == READS_BOTH || !find_terms(sides, &band)) {
        return;
    }
    double unit = unit_of_timestamp_difference(band.difference);
    if (unit > 0) {
        /* It drops a fraction of a unit. */
        band.limit =
            SEARCH_CALL(arena, "+", search_as_double(arena, band.limit), double_literal(arena, is_upper ? 1 : -1));
        band.limit = SEARCH_CALL(arena, "*", band.limit, double_literal(arena, unit));
    }
    Band reversed = band;
    reversed.minuend = band.subtrahend;
    reversed.subtrahend = band.minuend;
    add_band(finder, is_upper ? &band : &reversed);
    if (is_absolute) {
        add_band(finder, &reversed);
    }
}

/* An equality of two one-sided values is a key, and no bound. */
static void add_equality_bounds(BoundFinder *finder, const Expr *condition) {
    const Expr *first = expr_child(condition, 0), *second = expr_child(condition, 1);
    size_t before = finder->bounds.count;
    if (type_equal(first->type, second->type)) {
        add_difference_bounds(finder, condition, (Inequality){.lower = first, .higher = second});
        size_t between = finder->bounds.count;
        add_difference_bounds(finder, condition, (Inequality){.lower = second, .higher = first});
        bool has_both = between > before && finder->bounds.count > between;
        for (size_t at = before; at < finder->bounds.count; at++) {
            finder->bounds.items[at].is_exact &= has_both;
        }
    }
}

BoundList bounds_of_conditions(const SearchRequest *request) {
    BoundFinder finder = {.request = request};
    for (size_t at = 0; at < request->conditions.count; at++) {
        const Expr *condition = request->conditions.items[at];
        Inequality order;
        if (expr_calls(condition, "=")) {
            add_equality_bounds(&finder, condition);
        }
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
