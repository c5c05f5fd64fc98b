/* array_fold.c: follows what one position of the arrays goes through, from the innermost lambda to the sum. */
#include "plan/array_fold.h"

#include <math.h>

/* How many calls, such as zip_with and transform, may lie between the arrays and `aggregate`. */
enum { MAX_STAGES = 3 };

typedef enum PartForm {
    PART_POSITION,
    PART_ITEM,
    PART_ZIPPED, /* a struct of an item of each array */
    PART_DIFFERENCE,
    PART_TERM,
} PartForm;

/* What an expression is at one position. */
typedef struct Part {
    PartForm form;
    const Expr *arrays[2];  /* those that it reads; the same twice if it reads one */
    int64_t first_position; /* of a position: its value for the first item */
    FoldTerm term;
    TypeId difference_type, term_type; /* 0 if it has no such step */
} Part;

typedef struct Recognizer {
    /* The arrays whose sizes set the number of terms. The term must read each, so that the kernel sees them. */
    const Expr *sized[1 << MAX_STAGES];
    size_t sized_count;
    uint32_t fixed_size; /* or 0 */
    bool indexes_arrays;
} Recognizer;

/* A lambda, with what its variables stand for. An entry is NULL for a state. */
typedef struct LambdaScope {
    const Expr *lambda;
    const Part *variables[2];
} LambdaScope;

static Part item_of(const Expr *array) { return (Part){.form = PART_ITEM, .arrays = {array, array}}; }

static bool is_plain_number(const Type *type) { return type_is_integral(type) || type_is_floating(type); }

/* Whether the kernel, which holds every number as a double, has nothing to do for the cast. */
static bool keeps_value(const Type *from, const Type *to) {
    if (type_is_integral(to)) {
        return type_is_integral(from) && from->id <= to->id;
    }
    return to->id == TYPE_DOUBLE && type_is_numeric(from);
}

static bool as_number(const Expr *expr, double *number) {
    const Vector *value = expr_value(expr);
    if (!value || !vector_is_valid(value, 0) || !is_plain_number(expr->type)) {
        return false;
    }
    *number = type_is_floating(expr->type) ? vector_double_at(value, 0) : (double)vector_integer_at(value, 0);
    return true;
}

static bool is_number(const Expr *expr, double wanted) {
    double number;
    return as_number(expr, &number) && number == wanted;
}

static bool is_operator(const Expr *expr, const char *name) {
    return expr_calls(expr, name) && expr->children.count == 2 && is_plain_number(expr->type);
}

static bool is_variable(const Expr *expr, const Expr *lambda, size_t index) {
    return expr->kind == EXPR_VARIABLE && index + 1 < lambda->children.count &&
           expr->variable.number == expr_child(lambda, index + 1)->variable.number;
}

static bool is_any_variable(const Expr *expr, void *lambda) {
    return is_variable(expr, lambda, 0) || is_variable(expr, lambda, 1);
}

static bool reads_array(const Part *part, const Expr *array) {
    return expr_equal(part->arrays[0], array) || expr_equal(part->arrays[1], array);
}

/* ---- The body of a lambda ---- */

static bool read_part(Recognizer *recognizer, const LambdaScope *scope, const Expr *expr, Part *part);

static bool make_product(const Part *x, const Part *y, const Type *type, Part *part) {
    bool is_square = x->form == PART_DIFFERENCE && y->form == PART_DIFFERENCE &&
                     x->difference_type == y->difference_type && expr_equal(x->arrays[0], y->arrays[0]) &&
                     expr_equal(x->arrays[1], y->arrays[1]);
    *part = (Part){.form = PART_TERM,
                   .arrays = {x->arrays[0], y->arrays[1]},
                   .term = is_square ? TERM_SQUARED_DIFFERENCE : TERM_PRODUCT,
                   .difference_type = x->difference_type,
                   .term_type = type->id};
    return is_square || (x->form == PART_ITEM && y->form == PART_ITEM);
}

/* `b[i]` or the like, where i is the position of the term. */
static bool read_lookup(Recognizer *recognizer, const LambdaScope *scope, const Expr *call, Part *part) {
    bool from_one = expr_calls(call, "element_at") || expr_calls(call, "try_element_at");
    if (!from_one && !expr_calls(call, "array_item") && !expr_calls(call, "get")) {
        return false;
    }
    const Expr *array = expr_child(call, 0);
    Part position;
    *part = item_of(array);
    recognizer->indexes_arrays = true;
    return array->type->id == TYPE_ARRAY && !expr_any(array, is_any_variable, (void *)scope->lambda) &&
           read_part(recognizer, scope, expr_child(call, 1), &position) && position.form == PART_POSITION &&
           position.first_position == from_one;
}

static bool read_call(Recognizer *recognizer, const LambdaScope *scope, const Expr *call, Part *part) {
    Part x, y;
    if (call->children.count == 0 || !is_plain_number(call->type) ||
        !read_part(recognizer, scope, expr_child(call, 0), &x)) {
        return read_lookup(recognizer, scope, call, part);
    }
    *part = x;
    if (expr_calls(call, "abs")) {
        part->form = PART_TERM;
        part->term = x.form == PART_ITEM ? TERM_ABSOLUTE_ITEM : TERM_ABSOLUTE_DIFFERENCE;
        part->term_type = call->type->id;
        return x.form == PART_ITEM || x.form == PART_DIFFERENCE;
    }
    if (is_operator(call, "pow") || is_operator(call, "power")) {
        return is_number(expr_child(call, 1), 2) && make_product(&x, &x, call->type, part); /* as strict_pow does */
    }
    if (x.form == PART_POSITION) {
        part->first_position += is_operator(call, "+") ? 1 : -1;
        return (is_operator(call, "+") || is_operator(call, "-")) && is_number(expr_child(call, 1), 1);
    }
    if ((!is_operator(call, "*") && !is_operator(call, "-")) ||
        !read_part(recognizer, scope, expr_child(call, 1), &y)) {
        return false;
    }
    if (is_operator(call, "*")) {
        return make_product(&x, &y, call->type, part);
    }
    *part = (Part){.form = PART_DIFFERENCE, .arrays = {x.arrays[0], y.arrays[0]}, .difference_type = call->type->id};
    return x.form == PART_ITEM && y.form == PART_ITEM;
}

static bool read_part(Recognizer *recognizer, const LambdaScope *scope, const Expr *expr, Part *part) {
    switch (expr->kind) {
    case EXPR_VARIABLE: {
        const Part *meaning = scope->variables[is_variable(expr, scope->lambda, 1)];
        if (!meaning || !is_any_variable(expr, (void *)scope->lambda)) {
            return false;
        }
        *part = *meaning;
        return true;
    }
    case EXPR_CAST:
        return keeps_value(expr_child(expr, 0)->type, expr->type) &&
               read_part(recognizer, scope, expr_child(expr, 0), part);
    case EXPR_GET_FIELD:
        if (!read_part(recognizer, scope, expr_child(expr, 0), part) || part->form != PART_ZIPPED) {
            return false;
        }
        *part = item_of(part->arrays[expr->field.ordinal]);
        return true;
    case EXPR_CALL: return read_call(recognizer, scope, expr, part);
    default: return false;
    }
}

/* ---- The arrays that a lambda is applied to ---- */

static Part sized_by(Recognizer *recognizer, const Expr *array) {
    recognizer->sized[recognizer->sized_count++] = array;
    return item_of(array);
}

/* sequence(0, size(a) - 1), sequence(1, size(a)), or either with a number for its end. */
static bool read_sequence(Recognizer *recognizer, const Expr *call, Part *part) {
    const Expr *end = expr_child(call, 1);
    bool from_one = is_number(expr_child(call, 0), 1);
    bool is_wide_enough = end->type->id == TYPE_INT || end->type->id == TYPE_BIGINT; /* that i + 1 cannot overflow */
    if (call->children.count != 2 || !is_wide_enough || !(from_one || is_number(expr_child(call, 0), 0))) {
        return false;
    }
    *part = (Part){.form = PART_POSITION, .first_position = from_one};
    double last;
    if (as_number(end, &last)) {
        bool is_usable = last >= 1 && last < INT32_MAX && recognizer->fixed_size == 0;
        recognizer->fixed_size = is_usable ? (uint32_t)last + !from_one : 0;
        return is_usable;
    }
    if (!from_one && !(is_operator(end, "-") && is_number(expr_child(end, 1), 1))) {
        return false;
    }
    const Expr *size = from_one ? end : expr_child(end, 0);
    if (!expr_calls(size, "size") && !expr_calls(size, "cardinality") && !expr_calls(size, "array_size")) {
        return false;
    }
    sized_by(recognizer, expr_child(size, 0));
    return true;
}

/* Whether `part` goes on from what an earlier stage computed. That is computed, and may fail, even if it is not read.
 */
static bool takes_in(const Part *part, const Part *earlier) {
    if (earlier->form < PART_DIFFERENCE) {
        return true;
    }
    return part->arrays[0] == earlier->arrays[0] && part->arrays[1] == earlier->arrays[1] &&
           part->difference_type == earlier->difference_type &&
           (earlier->form == PART_DIFFERENCE || (part->term == earlier->term && part->term_type == earlier->term_type));
}

/* What each item of `array` is, looking through at most `stages` calls. */
static bool read_items(Recognizer *recognizer, const Expr *array, int stages, Part *part) {
    Part x, y = {.form = PART_POSITION};
    if (expr_calls(array, "sequence") && stages > 0) {
        return read_sequence(recognizer, array, part);
    }
    if (expr_calls(array, "arrays_zip") && array->children.count == 4 && stages > 0) { /* two names come first */
        x = sized_by(recognizer, expr_child(array, 2));
        y = sized_by(recognizer, expr_child(array, 3));
        *part = (Part){.form = PART_ZIPPED, .arrays = {x.arrays[0], y.arrays[0]}};
        return true;
    }
    if (array->kind == EXPR_CAST && expr_child(array, 0)->type->id == TYPE_ARRAY && stages > 0 &&
        keeps_value(type_child(expr_child(array, 0)->type, 0), type_child(array->type, 0))) {
        return read_items(recognizer, expr_child(array, 0), stages - 1, part);
    }
    bool zips = expr_calls(array, "zip_with");
    if (stages == 0 || (!zips && !expr_calls(array, "transform"))) {
        *part = sized_by(recognizer, array);
        return true;
    }
    LambdaScope scope = {.lambda = expr_child(array, zips ? 2 : 1), .variables = {&x, &y}};
    return read_items(recognizer, expr_child(array, 0), stages - 1, &x) &&
           (!zips || read_items(recognizer, expr_child(array, 1), stages - 1, &y)) &&
           read_part(recognizer, &scope, expr_child(scope.lambda, 0), part) && takes_in(part, &x) && takes_in(part, &y);
}

/* ---- The sum ---- */

static bool read_term(Recognizer *recognizer, const Expr *call, int stages, Part *term) {
    const Expr *merge = expr_child(call, 2), *sum = expr_child(merge, 0);
    bool state_is_first = is_variable(expr_child(sum, 0), merge, 0);
    Part item;
    LambdaScope scope = {.lambda = merge, .variables = {NULL, &item}};
    if ((!state_is_first && !is_variable(expr_child(sum, 1), merge, 0)) ||
        !read_items(recognizer, expr_child(call, 0), stages, &item) ||
        !read_part(recognizer, &scope, expr_child(sum, state_is_first), term) ||
        (term->form != PART_TERM && term->form != PART_ITEM) || !takes_in(term, &item)) {
        return false;
    }
    for (size_t at = 0; at < recognizer->sized_count; at++) {
        if (!reads_array(term, recognizer->sized[at])) {
            return false;
        }
    }
    return true;
}

static ArrayFold fold_of(const Recognizer *recognizer, const Expr *call, const Part *term, double start) {
    const Expr *finish = call->children.count > 3 ? expr_child(call, 3) : NULL;
    uint32_t fixed_size = recognizer->fixed_size;
    FoldShape shape = {.term = term->form == PART_ITEM ? TERM_ITEM : term->term,
                       .difference_type = term->difference_type ? term->difference_type : TYPE_DOUBLE,
                       .term_type = term->term_type ? term->term_type : TYPE_DOUBLE,
                       .sum_type = expr_child(call, 1)->type->id,
                       .start = start,
                       .least_size = MAX(fixed_size, recognizer->indexes_arrays), /* sequence(1, 0) is not empty */
                       .most_size = fixed_size ? fixed_size : UINT32_MAX};
    return (ArrayFold){.shape = shape,
                       .arrays = {term->arrays[0], term->arrays[1]},
                       .finish = finish && !is_variable(expr_child(finish, 0), finish, 0) ? finish : NULL,
                       .indexes_arrays = recognizer->indexes_arrays,
                       .is_null_otherwise = !recognizer->indexes_arrays && isinf(fold_largest_item(&shape, 1))};
}

bool array_fold_recognize(const Expr *call, ArrayFold *fold) {
    double start;
    if ((!expr_calls(call, "aggregate") && !expr_calls(call, "reduce")) ||
        !is_operator(expr_child(expr_child(call, 2), 0), "+") || !as_number(expr_child(call, 1), &start) ||
        !isfinite(start) || (start == 0 && signbit(start)) || !expr_is_deterministic(call)) {
        return false;
    }
    /* With fewer stages, the calls that are not understood become the fold's arrays. */
    for (int stages = MAX_STAGES; stages >= 0; stages--) {
        Recognizer recognizer = {0};
        Part term;
        if (read_term(&recognizer, call, stages, &term)) {
            *fold = fold_of(&recognizer, call, &term, start);
            return true;
        }
    }
    return false;
}
