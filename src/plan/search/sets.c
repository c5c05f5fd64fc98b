/* sets.c: joins on the items that two arrays share. A search has one of two forms:
 *
 *   - Its details are a Formula. The measure is the number of different items in both arrays, and an array's size is
 *     the number of its different items. NULL is an item like any other, as it is for array_intersect.
 *   - It has no details, and finds the rows that share an item other than NULL. Each side has one operand: an array, a
 *     map, whose items are its keys, or a single item. Of two operands that differ in depth, the shallower is that. */
#include "plan/search/formula.h"

#define SHARED_ITEM_SHARE 0.005

static bool read_count(const Expr *expr, Measurement *measurement) {
    bool is_size = expr_calls(expr, "size") || expr_calls(expr, "cardinality");
    if (!is_size && !expr_calls(expr, "array_size")) {
        return false;
    }
    const Expr *set = expr_child(expr, 0);
    bool is_union = expr_calls(set, "array_union");
    if (expr_calls(set, "array_distinct")) {
        set = expr_child(set, 0);
        is_union = expr_calls(set, "array_union") || (expr_calls(set, "concat") && set->children.count == 2);
    }
    bool is_intersection = expr_calls(set, "array_intersect");
    if (!is_union && !is_intersection && !expr_calls(set, "array_except")) {
        return false;
    }
    Semantics semantics = expr->call.semantics;
    *measurement = (Measurement){.subjects = {expr_child(set, 0), expr_child(set, 1)},
                                 .adds_size = {!is_intersection, is_union},
                                 .measure_weight = is_intersection ? 1 : -1,
                                 .null_gives_minus_one = is_size && !semantics.ansi &&
                                                         !semantics_has(semantics, WITH_SIZE_OF_NULL_IS_NULL)};
    return true;
}

/* In `quantifier(array, x -> test(..., x))`, the test's other argument. Else NULL. */
static const Expr *tested_against(const Expr *condition, const char *quantifier, const char *test) {
    if (!expr_calls(condition, quantifier) || expr_child(condition, 1)->kind != EXPR_LAMBDA) {
        return NULL;
    }
    const Expr *body = expr_child(expr_child(condition, 1), 0);
    bool is_equality = expr_calls(body, "=");
    if (!expr_calls(body, test) || (is_equality && !type_equal(expr_child(body, 0)->type, expr_child(body, 1)->type))) {
        return NULL;
    }
    bool is_first = is_equality && expr_child(body, 0)->kind == EXPR_VARIABLE;
    const Expr *other = expr_child(body, is_first);
    return expr_child(body, !is_first)->kind == EXPR_VARIABLE && !expr_contains_kind(other, EXPR_VARIABLE) ? other
                                                                                                           : NULL;
}

/* forall(a, x -> array_contains(b, x)) needs b to lack nothing of a, unless b is NULL and a is empty. Any other
 * condition is returned as it is. */
static const Expr *with_subset_as_count(Arena *arena, const Expr *condition) {
    const Expr *superset = tested_against(condition, "forall", "array_contains");
    if (!superset) {
        return condition;
    }
    const Expr *subset = expr_child(condition, 0);
    ExprList counts = EXPR_LIST(arena, SEARCH_CALL(arena, "size", SEARCH_CALL(arena, "array_except", subset, superset)),
                                SEARCH_CALL(arena, "size", subset));
    const Expr *lacking = expr_make(
        arena, (Expr){.kind = EXPR_COALESCE, .type = type_of(TYPE_INT), .nullable = true, .children = counts});
    return SEARCH_CALL(arena, "=", lacking, expr_literal(arena, value_integer(arena, type_of(TYPE_INT), 0)));
}

static const Expr *without_equals_true(const Expr *condition) {
    const Expr *other = expr_calls(condition, "=") ? expr_child(condition, 1) : NULL;
    bool is_true = other && expr_value(other) && !expr_is_null(other) && other->type->id == TYPE_BOOLEAN &&
                   vector_integer_at(expr_value(other), 0);
    return is_true ? expr_child(condition, 0) : condition;
}

static bool match_shared_item(const SearchRequest *request, const Expr *condition, Search *search) {
    const Expr *test = without_equals_true(condition);
    const Expr *second = tested_against(test, "exists", "array_contains");
    second = second ? second : tested_against(test, "exists", "=");
    if (expr_calls(test, "arrays_overlap") || expr_calls(test, "array_contains") ||
        expr_calls(test, "map_contains_key")) {
        second = expr_child(test, 1);
    }
    if (!second) {
        return false;
    }
    const Expr *first = expr_child(test, 0);
    SidesRead side = search_sides_read(request->sides, first);
    if (side > READS_RIGHT || search_sides_read(request->sides, second) != !side) {
        return false;
    }
    *search = (Search){.decided = EXPR_LIST(request->arena, condition), .share = SHARED_ITEM_SHARE};
    search->operands[side] = EXPR_LIST(request->arena, first);
    search->operands[!side] = EXPR_LIST(request->arena, second);
    return true;
}

bool set_search_match(const SearchRequest *request, Search *search) {
    SearchRequest counts = *request;
    counts.conditions = (ExprList){0};
    for (size_t at = 0; at < request->conditions.count; at++) {
        list_push(request->arena, &counts.conditions,
                  with_subset_as_count(request->arena, request->conditions.items[at]));
    }
    bool has_formula = formula_search_match(&counts, read_count, 0, search);
    if (has_formula && search->share <= SHARED_ITEM_SHARE) {
        return true;
    }
    for (size_t at = 0; at < request->conditions.count; at++) {
        if (match_shared_item(request, request->conditions.items[at], search)) {
            return true;
        }
    }
    return has_formula;
}
