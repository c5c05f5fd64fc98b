/* vectors.c: finds the sum over a left and a right array under a threshold, and the steps from one to the other. */
#include "plan/search/vectors.h"

#include "function/vector/measures.h"
#include "plan/array_fold.h"
#include "plan/search/matcher.h"

#include <math.h>

/* A search for what is near keeps few pairs. One for what is far may keep many, but still tests them fastest. */
#define NEAR_SHARE 0.01
#define FAR_SHARE 0.09

enum { MAX_PLACES = 300 };

typedef struct VectorMatcher {
    const SearchRequest *request;
    VectorSearch search;
    const Expr *divisors[2];
    ExprList positives; /* the divisors' parts, with no widening cast */
    ExprList guards[2]; /* conditions that must be false, and true, where those are positive */
    const Expr *state;  /* the variable of the fold's finish, once inside it */
    /* A root that must be large lies above. The root of a negative number is NaN, which is larger than any. */
    bool needs_no_negatives;
} VectorMatcher;

static bool as_constant(const Expr *expr, double *number) {
    const Vector *value = expr_value(expr);
    if (!value || !vector_is_valid(value, 0) || !type_is_floating(expr->type)) {
        return false;
    }
    *number = vector_double_at(value, 0);
    return isfinite(*number);
}

static bool is_floating_operator(const Expr *expr, const char *name) {
    return expr_calls(expr, name) && expr->children.count == 2 && type_is_floating(expr->type);
}

static bool is_division(const Expr *expr) {
    return is_floating_operator(expr, "/") || is_floating_operator(expr, "try_divide");
}

static bool is_root(const Expr *expr) {
    double exponent;
    bool is_power = expr_calls(expr, "pow") || expr_calls(expr, "power");
    return expr_calls(expr, "sqrt") || (is_power && as_constant(expr_child(expr, 1), &exponent) && exponent == 0.5);
}

static bool is_cast_to(const Expr *expr, TypeId type) {
    return expr->kind == EXPR_CAST && expr->type->id == type &&
           (type_is_floating(expr_child(expr, 0)->type) || type_is_integral(expr_child(expr, 0)->type));
}

/* ---- Steps ---- */

/* The other operand of an operator with a constant, or NULL. */
static const Expr *read_arithmetic(const Expr *expr, ScoreStep *step) {
    double constant;
    if (expr->kind != EXPR_CALL || expr->children.count != 2) {
        return NULL;
    }
    bool constant_is_first = as_constant(expr_child(expr, 0), &constant);
    if (!constant_is_first && !as_constant(expr_child(expr, 1), &constant)) {
        return NULL;
    }
    if (expr_calls(expr, "+")) {
        step->shift = constant;
    } else if (expr_calls(expr, "-")) {
        step->scale = constant_is_first ? -1 : 1;
        step->shift = constant_is_first ? constant : -constant;
    } else if (expr_calls(expr, "*")) {
        step->scale = constant;
    } else if (is_division(expr) && !constant_is_first && constant != 0) {
        step->scale = 1 / constant;
    } else {
        return NULL;
    }
    return isnormal(step->scale) ? expr_child(expr, constant_is_first) : NULL;
}

static const Expr *read_rounding(const Expr *call, ScoreStep *step) {
    const Vector *places = call->children.count > 1 ? expr_value(expr_child(call, 1)) : NULL;
    if (call->children.count > 1 && (!places || !vector_is_valid(places, 0) || places->type->id != TYPE_INT)) {
        return NULL;
    }
    int32_t count = places ? VECTOR_AT(int32_t, places, 0) : 0;
    step->error = 0.5 * pow(10, -MIN(count, MAX_PLACES));
    return count >= -MAX_PLACES ? expr_child(call, 0) : NULL;
}

/* What `expr` is a step from, or NULL. */
static const Expr *read_step(const Expr *expr, ScoreStep *step) {
    if (!type_is_floating(expr->type)) {
        return NULL;
    }
    *step = (ScoreStep){.is_root = is_root(expr), .is_float = expr->type->id == TYPE_FLOAT, .scale = 1};
    if (step->is_root || is_cast_to(expr, TYPE_FLOAT)) {
        return expr_child(expr, 0);
    }
    if (expr_calls(expr, "negative") || (expr_calls(expr, "-") && expr->children.count == 1)) {
        step->scale = -1;
        return expr_child(expr, 0);
    }
    if (expr_calls(expr, "round") || expr_calls(expr, "bround")) {
        return read_rounding(expr, step);
    }
    return read_arithmetic(expr, step);
}

static bool has_divisor(const VectorMatcher *matcher) { return matcher->divisors[0] || matcher->divisors[1]; }

static bool add_step(VectorMatcher *matcher, ScoreStep step) {
    if (has_divisor(matcher) || (matcher->needs_no_negatives && (step.scale < 0 || step.shift < 0))) {
        return false;
    }
    list_push(matcher->request->arena, &matcher->search.steps, step);
    matcher->needs_no_negatives |= step.is_root && matcher->search.sign < 0;
    matcher->search.sign *= step.scale < 0 ? -1 : 1;
    return true;
}

/* ---- Guards ---- */

/* `x` for coalesce(x, 0), nullif(x, 0), if(norm > 0, x, 0) and the like; anything else itself. */
static const Expr *without_guard(VectorMatcher *matcher, const Expr *expr) {
    bool is_choice = expr->kind == EXPR_CASE && expr->children.count == 3;
    if (!is_choice && (expr->kind != EXPR_COALESCE || expr->children.count != 2)) {
        return expr;
    }
    bool takes_first = expr_value(expr_child(expr, is_choice + 1));
    const Expr *otherwise = expr_child(expr, is_choice + takes_first);
    if (!expr_value(otherwise) || (!is_choice && !takes_first)) {
        return expr;
    }
    if (is_choice) {
        list_push(matcher->request->arena, &matcher->guards[takes_first], expr_child(expr, 0));
    }
    matcher->search.null_array_counts |= !expr_is_null(otherwise);
    matcher->search.other_null_counts |= !expr_is_null(otherwise);
    return expr_child(expr, is_choice + !takes_first);
}

/* Whether the condition only compares positives with zero, and is then `truth`. */
static bool guard_is(const VectorMatcher *matcher, const Expr *condition, bool truth) {
    if (expr_calls(condition, "not")) {
        return guard_is(matcher, expr_child(condition, 0), !truth);
    }
    if (condition->kind == EXPR_AND || condition->kind == EXPR_OR) {
        bool all_are = true;
        for (size_t at = 0; at < condition->children.count; at++) {
            all_are &= guard_is(matcher, expr_child(condition, at), truth);
        }
        return all_are;
    }
    double zero;
    bool compares = truth ? expr_calls(condition, ">") || expr_calls(condition, "!=")
                          : expr_calls(condition, "=") || expr_calls(condition, "<=");
    return compares && as_constant(expr_child(condition, 1), &zero) && zero == 0 &&
           expr_list_contains(matcher->positives, search_without_widening(expr_child(condition, 0)));
}

static bool guards_hold(const VectorMatcher *matcher) {
    for (size_t truth = 0; truth < 2; truth++) {
        for (size_t at = 0; at < matcher->guards[truth].count; at++) {
            if (!guard_is(matcher, matcher->guards[truth].items[at], truth)) {
                return false;
            }
        }
    }
    return true;
}

/* ---- Divisors ---- */

static bool is_state(const Expr *expr, void *context) {
    const Expr *state = ((const VectorMatcher *)context)->state;
    return state && expr->kind == EXPR_VARIABLE && expr->variable.number == state->variable.number;
}

/* A product of at most one factor from each side, or its root. */
static bool read_factors(VectorMatcher *matcher, const Expr *expr, VectorDivisor kind) {
    SidesRead side = search_sides_read(matcher->request->sides, expr);
    expr = side == READS_BOTH ? without_guard(matcher, expr) : expr;
    list_push(matcher->request->arena, &matcher->positives, search_without_widening(expr));
    if (side == READS_LEFT || side == READS_RIGHT) {
        bool is_first = !matcher->divisors[side];
        matcher->divisors[side] = search_as_double(matcher->request->arena, expr);
        matcher->search.divisors[side] = kind;
        return is_first && !expr_any(expr, is_state, matcher);
    }
    if (is_cast_to(expr, TYPE_DOUBLE)) {
        return read_factors(matcher, expr_child(expr, 0), kind);
    }
    if (is_root(expr)) {
        return kind == DIVISOR_OPERAND && read_factors(matcher, expr_child(expr, 0), DIVISOR_ROOT);
    }
    matcher->search.divides_by_floats |= expr->type->id == TYPE_FLOAT;
    return is_floating_operator(expr, "*") && read_factors(matcher, expr_child(expr, 0), kind) &&
           read_factors(matcher, expr_child(expr, 1), kind);
}

/* People add a small number to the product of two norms, so as not to divide by zero. */
static bool read_divisor(VectorMatcher *matcher, const Expr *divisor) {
    double padding;
    if (is_floating_operator(divisor, "+") && as_constant(expr_child(divisor, 1), &padding) && padding >= 0 &&
        search_sides_read(matcher->request->sides, divisor) == READS_BOTH) {
        matcher->search.padding = padding;
        divisor = expr_child(divisor, 0);
    }
    return read_factors(matcher, divisor, DIVISOR_OPERAND);
}

/* What lies under the steps and divisions, or NULL if they cannot be undone. */
static const Expr *peel(VectorMatcher *matcher, const Expr *expr) {
    while (expr) {
        expr = without_guard(matcher, expr);
        ScoreStep step;
        const Expr *inner = read_step(expr, &step);
        if (inner) {
            expr = add_step(matcher, step) ? inner : NULL;
        } else if (is_division(expr)) {
            expr = read_divisor(matcher, expr_child(expr, 1)) ? expr_child(expr, 0) : NULL;
        } else if (is_cast_to(expr, TYPE_DOUBLE)) {
            expr = expr_child(expr, 0);
        } else {
            break;
        }
    }
    return expr;
}

/* ---- The sum ---- */

static bool read_vector_function(VectorMatcher *matcher, const Expr *call, const Expr *arrays[2]) {
    bool is_distance = expr_calls(call, "vector_l2_distance"), is_cosine = expr_calls(call, "vector_cosine_similarity");
    if (!is_distance && !is_cosine && !expr_calls(call, "vector_inner_product")) {
        return false;
    }
    VectorSearch *search = &matcher->search;
    arrays[0] = expr_child(call, 0);
    arrays[1] = expr_child(call, 1);
    search->shape = measures_shape(is_distance ? TERM_SQUARED_DIFFERENCE : TERM_PRODUCT);
    search->other_null_counts = true; /* the sizes may differ */
    if (is_cosine) {
        search->divisors[0] = search->divisors[1] = DIVISOR_NORM;
    } else if (has_divisor(matcher)) {
        search->shape.term_type = TYPE_FLOAT; /* allows for the rounding of the sum, which is no step here */
        return true;
    }
    return add_step(matcher, (ScoreStep){.is_root = is_distance, .is_float = true, .scale = 1});
}

static bool read_fold(VectorMatcher *matcher, const Expr *call, const Expr *arrays[2]) {
    ArrayFold fold;
    if (!array_fold_recognize(call, &fold) || fold.shape.start != 0) {
        return false;
    }
    arrays[0] = fold.arrays[0];
    arrays[1] = fold.arrays[1];
    matcher->search.shape = fold.shape;
    matcher->search.null_array_counts |= fold.indexes_arrays;
    matcher->search.other_null_counts |= !fold.is_null_otherwise;
    if (!fold.finish) {
        return true;
    }
    matcher->state = expr_child(fold.finish, 1);
    const Expr *inner = peel(matcher, expr_child(fold.finish, 0));
    return inner && is_state(inner, matcher);
}

static bool match_threshold(const SearchRequest *request, const Threshold *threshold, Search *search) {
    VectorMatcher matcher = {.request = request,
                             .search = {.is_upper = threshold->is_upper, .sign = threshold->is_upper ? 1 : -1}};
    const Expr *arrays[2];
    const Expr *sum = peel(&matcher, threshold->measure);
    if (!sum || (!read_vector_function(&matcher, sum, arrays) && !read_fold(&matcher, sum, arrays))) {
        return false;
    }
    bool is_product = matcher.search.shape.term == TERM_PRODUCT;
    bool is_swapped = search_sides_read(request->sides, arrays[0]) == READS_RIGHT;
    if ((is_product ? matcher.needs_no_negatives : has_divisor(&matcher)) || !guards_hold(&matcher) ||
        search_sides_read(request->sides, arrays[is_swapped]) != READS_LEFT ||
        search_sides_read(request->sides, arrays[!is_swapped]) != READS_RIGHT) {
        return false;
    }
    *search = (Search){.details = arena_copy(request->arena, &matcher.search, sizeof(matcher.search)),
                       .share = is_product == (matcher.search.sign < 0) ? NEAR_SHARE : FAR_SHARE};
    for (size_t side = 0; side < 2; side++) {
        list_push(request->arena, &search->operands[side], arrays[side != is_swapped]);
        if (matcher.divisors[side]) {
            list_push(request->arena, &search->operands[side], matcher.divisors[side]);
        }
    }
    list_push(request->arena, &search->operands[0], threshold->limit);
    return true;
}

bool vector_search_match(const SearchRequest *request, Search *search) {
    bool is_found = false;
    for (size_t at = 0; at < request->conditions.count; at++) {
        for (int prefers_upper = 0; prefers_upper < 2; prefers_upper++) {
            Threshold threshold;
            Search found;
            if (search_as_threshold(request, request->conditions.items[at], prefers_upper, &threshold) &&
                match_threshold(request, &threshold, &found) && (!is_found || found.share < search->share)) {
                *search = found;
                is_found = true;
            }
        }
    }
    return is_found;
}
