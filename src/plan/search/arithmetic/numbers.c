/* numbers.c: the steps that follow an expression's value, with the rounding and the limits of its type. */
#include "plan/search/arithmetic/builder.h"

#include <float.h>
#include <math.h>

/* A product of two sums of such numbers is still finite. */
#define LARGEST_DOUBLE 1e150
#define MICROS_IN_DAY 86400e6

static bool is_stored_as_integer(const Type *type) {
    return type_is_integral(type) || type_is_datetime(type) || type_is_interval(type);
}

static const ArithmeticStep *step_at(const ProgramBuilder *builder, int step) {
    return &builder->program.steps.items[step];
}

/* ---- Types ---- */

static int limited(ProgramBuilder *builder, int value, double limit) {
    return builder_binary(builder, STEP_LIMIT, value, builder_literal(builder, limit)) == NO_STEP ? NO_STEP : value;
}

/* A value that a double may hold only roughly. */
static int rounded(ProgramBuilder *builder, int value, const Type *type) {
    if (type->id == TYPE_DECIMAL) {
        return builder_widen(builder, value, (StepError){.relative = ROUNDING_ERROR});
    }
    return type->storage == STORAGE_INT64 ? builder_unary(builder, STEP_WHOLE, value) : value;
}

/* The result of an operation, once it is stored in its type. */
static int stored(ProgramBuilder *builder, int value, const Type *type) {
    if (value == NO_STEP) {
        return NO_STEP;
    }
    if (type->id == TYPE_DOUBLE) {
        StepKind kind = step_at(builder, value)->kind;
        bool may_grow = kind == STEP_MULTIPLY || kind == STEP_SQUARE || kind == STEP_DIVIDE;
        return may_grow ? limited(builder, value, LARGEST_DOUBLE) : value;
    }
    if (type->id == TYPE_FLOAT) {
        return builder_unary(builder, STEP_TO_FLOAT, limited(builder, value, FLT_MAX));
    }
    double limit = type->id == TYPE_DECIMAL ? pow(10, type->precision - type->scale) : ldexp(1, type->width * 8 - 1);
    return limited(builder, rounded(builder, value, type), limit);
}

/* A value that may move down and up by these shares of the last of so many decimal places. */
static int to_places(ProgramBuilder *builder, int value, int places, double down, double up) {
    double unit = pow(10, -places) * (1 + 0x1p-40);
    return builder_widen(builder, value,
                         (StepError){.relative = ROUNDING_ERROR, .below = down * unit, .above = up * unit});
}

/* ---- Values of one side ---- */

static bool keeps_small_integer(const Expr *cast) {
    const Type *from = expr_child(cast, 0)->type, *to = cast->type;
    return type_is_integral(from) && from->id != TYPE_BIGINT &&
           (to->id == TYPE_DOUBLE || (type_is_integral(to) && from->id <= to->id));
}

static int one_sided_number(ProgramBuilder *builder, const Expr *expr) {
    while (expr->kind == EXPR_CAST && keeps_small_integer(expr)) {
        expr = expr_child(expr, 0);
    }
    double number = expr_value(expr) && !expr_is_null(expr) ? arithmetic_number_at(expr_value(expr), 0) : NAN;
    if (!(fabs(number) < LARGEST_DOUBLE)) {
        return rounded(builder, builder_operand(builder, expr), expr->type);
    }
    int literal = builder_literal(builder, number);
    bool is_exact = expr->type->id != TYPE_DECIMAL && fabs(number) < EXACT_IN_DOUBLE;
    return is_exact ? literal : rounded(builder, literal, expr->type);
}

/* ---- Calls ---- */

typedef struct NumberFunction NumberFunction;
struct NumberFunction {
    const char *name;
    size_t arguments; /* 0 for any number of them */
    int (*compile)(ProgramBuilder *builder, const Expr *call, const NumberFunction *function);
    StepKind kind;
    double factor;
    double down, up; /* of a rounding, as shares of its unit */
};

static int argument(ProgramBuilder *builder, const Expr *call, size_t at) {
    return builder_number(builder, expr_child(call, at));
}

static bool is_never_negative(const ProgramBuilder *builder, int value) {
    const ArithmeticStep *step = step_at(builder, value);
    switch (step->kind) {
    case STEP_LITERAL: return step->number >= 0;
    case STEP_SQUARE:
    case STEP_ABSOLUTE:
    case STEP_ROOT: return true;
    case STEP_TO_FLOAT: return is_never_negative(builder, step->a);
    case STEP_ADD:
    case STEP_MULTIPLY:
    case STEP_DIVIDE: return is_never_negative(builder, step->a) && is_never_negative(builder, step->b);
    default: return false;
    }
}

static int root_of(ProgramBuilder *builder, int value) {
    builder->is_open |= value == NO_STEP || !is_never_negative(builder, value);
    return builder_unary(builder, STEP_ROOT, value);
}

static bool drops_decimal_places(const Expr *call, StepKind kind) {
    if (call->type->id != TYPE_DECIMAL) {
        return false;
    }
    int first = expr_child(call, 0)->type->scale, second = expr_child(call, 1)->type->scale;
    return kind == STEP_DIVIDE || call->type->scale < (kind == STEP_MULTIPLY ? first + second : MAX(first, second));
}

static int numeric_operator(ProgramBuilder *builder, const Expr *call, StepKind kind) {
    int a = argument(builder, call, 0);
    int b = argument(builder, call, 1);
    int value = builder_binary(builder, kind, a, b);
    if (value == NO_STEP) {
        return NO_STEP;
    }
    /* The squared distance of two far points may well overflow an INT, where another condition rules the pair out. */
    builder->is_open |= kind == STEP_MULTIPLY && type_is_integral(call->type);
    builder->is_open |= kind == STEP_DIVIDE && step_at(builder, b)->number == 0;
    if (drops_decimal_places(call, kind)) {
        value = to_places(builder, value, call->type->scale, 1, 1);
    }
    return stored(builder, value, call->type);
}

/* An interval of microseconds. Timestamps are subtracted as local times. */
static int time_difference(ProgramBuilder *builder, const Expr *call) {
    int times[2];
    for (size_t at = 0; at < 2; at++) {
        const Expr *time = expr_child(call, at);
        if (time->type->id == TYPE_TIMESTAMP) {
            time =
                expr_cast(builder->request->arena, time, type_of(TYPE_TIMESTAMP_NTZ), CAST_ANSI, call->call.semantics);
        }
        times[at] = builder_number(builder, time);
    }
    int value = builder_binary(builder, STEP_SUBTRACT, times[0], times[1]);
    if (expr_child(call, 0)->type->id == TYPE_DATE) {
        value = builder_binary(builder, STEP_MULTIPLY, value, builder_literal(builder, MICROS_IN_DAY));
    }
    return stored(builder, value, call->type);
}

static int compile_operator(ProgramBuilder *builder, const Expr *call, const NumberFunction *function) {
    const Type *first = expr_child(call, 0)->type, *second = expr_child(call, 1)->type;
    int cosine = builder_law_of_cosines(builder, call);
    if (cosine != NO_STEP) {
        return cosine;
    }
    if (call->type->id == TYPE_DAY_TIME && type_is_datetime(first) && first->id == second->id) {
        return time_difference(builder, call);
    }
    bool is_in_one_unit = (type_is_numeric(first) && type_is_numeric(second)) ||
                          (first->id == TYPE_DATE && (second->id == TYPE_DATE || type_is_integral(second))) ||
                          (first->id == second->id && first->id == call->type->id);
    return is_in_one_unit ? numeric_operator(builder, call, function->kind) : NO_STEP;
}

static int compile_negation(ProgramBuilder *builder, const Expr *call, UNUSED const NumberFunction *function) {
    int zero = builder_literal(builder, 0);
    return stored(builder, builder_binary(builder, STEP_SUBTRACT, zero, argument(builder, call, 0)), call->type);
}

static int compile_absolute(ProgramBuilder *builder, const Expr *call, UNUSED const NumberFunction *function) {
    int value = builder_unary(builder, STEP_ABSOLUTE, argument(builder, call, 0));
    return is_stored_as_integer(call->type) ? stored(builder, value, call->type) : value;
}

/* One step, or for more than two arguments one after another. */
static int compile_steps(ProgramBuilder *builder, const Expr *call, const NumberFunction *function) {
    int value = argument(builder, call, 0);
    for (size_t at = 1; at < call->children.count; at++) {
        value = builder_binary(builder, function->kind, value, argument(builder, call, at));
    }
    return call->children.count == 1 ? builder_unary(builder, function->kind, value) : value;
}

static int compile_root(ProgramBuilder *builder, const Expr *call, UNUSED const NumberFunction *function) {
    return root_of(builder, argument(builder, call, 0));
}

static int compile_power(ProgramBuilder *builder, const Expr *call, UNUSED const NumberFunction *function) {
    const Expr *exponent = expr_child(call, 1);
    double power = expr_value(exponent) && !expr_is_null(exponent) ? vector_double_at(expr_value(exponent), 0) : 0;
    if (power == 0.5) {
        return root_of(builder, argument(builder, call, 0));
    }
    int base = power == 2 ? argument(builder, call, 0) : NO_STEP;
    return stored(builder, builder_unary(builder, STEP_SQUARE, base), call->type);
}

/* The result of a library's function, from steps that give nearly the same. */
static int nearly(ProgramBuilder *builder, int value) {
    return builder_widen(builder, limited(builder, value, LARGEST_DOUBLE),
                         (StepError){.relative = ROUNDING_ERROR, .below = UNDERFLOW_ERROR, .above = UNDERFLOW_ERROR});
}

static int compile_hypotenuse(ProgramBuilder *builder, const Expr *call, UNUSED const NumberFunction *function) {
    int first = builder_unary(builder, STEP_SQUARE, argument(builder, call, 0));
    int second = builder_unary(builder, STEP_SQUARE, argument(builder, call, 1));
    return nearly(builder, root_of(builder, builder_binary(builder, STEP_ADD, first, second)));
}

static int compile_rising(ProgramBuilder *builder, const Expr *call, const NumberFunction *function) {
    return nearly(builder, compile_steps(builder, call, function));
}

static int compile_arc_tangent(ProgramBuilder *builder, const Expr *call, UNUSED const NumberFunction *function) {
    int tangent = argument(builder, call, 0);
    return builder_binary(builder, STEP_ANGLE, tangent, builder_literal(builder, 1));
}

static int compile_scaling(ProgramBuilder *builder, const Expr *call, const NumberFunction *function) {
    int factor = builder_literal(builder, function->factor);
    return stored(builder, builder_binary(builder, STEP_MULTIPLY, factor, argument(builder, call, 0)), call->type);
}

static int compile_rounding(ProgramBuilder *builder, const Expr *call, const NumberFunction *function) {
    Int128 places = 0;
    if (call->children.count > 1) {
        const Expr *given = expr_child(call, 1);
        if (!expr_value(given) || expr_is_null(given) || !type_is_integral(given->type)) {
            return NO_STEP;
        }
        places = vector_integer_at(expr_value(given), 0);
    }
    if (places < -DECIMAL_MAX_PRECISION || places > DECIMAL_MAX_PRECISION) {
        return NO_STEP;
    }
    int value = to_places(builder, argument(builder, call, 0), (int)places, function->down, function->up);
    return stored(builder, value, call->type);
}

static const NumberFunction functions[] = {
    {.name = "+", .arguments = 2, .compile = compile_operator, .kind = STEP_ADD},
    {.name = "-", .arguments = 2, .compile = compile_operator, .kind = STEP_SUBTRACT},
    {.name = "*", .arguments = 2, .compile = compile_operator, .kind = STEP_MULTIPLY},
    {.name = "/", .arguments = 2, .compile = compile_operator, .kind = STEP_DIVIDE},
    {.name = "try_divide", .arguments = 2, .compile = compile_operator, .kind = STEP_DIVIDE},
    {.name = "datediff", .arguments = 2, .compile = compile_operator, .kind = STEP_SUBTRACT},
    {.name = "date_add", .arguments = 2, .compile = compile_operator, .kind = STEP_ADD},
    {.name = "date_sub", .arguments = 2, .compile = compile_operator, .kind = STEP_SUBTRACT},
    {.name = "-", .arguments = 1, .compile = compile_negation},
    {.name = "negative", .arguments = 1, .compile = compile_negation},
    {.name = "abs", .arguments = 1, .compile = compile_absolute},
    {.name = "greatest", .compile = compile_steps, .kind = STEP_GREATEST},
    {.name = "least", .compile = compile_steps, .kind = STEP_LEAST},
    {.name = "sqrt", .arguments = 1, .compile = compile_root},
    {.name = "pow", .arguments = 2, .compile = compile_power},
    {.name = "power", .arguments = 2, .compile = compile_power},
    {.name = "hypot", .arguments = 2, .compile = compile_hypotenuse},
    {.name = "exp", .arguments = 1, .compile = compile_rising, .kind = STEP_EXPONENTIAL},
    {.name = "ln", .arguments = 1, .compile = compile_rising, .kind = STEP_LOGARITHM},
    {.name = "log", .arguments = 1, .compile = compile_rising, .kind = STEP_LOGARITHM},
    {.name = "radians", .arguments = 1, .compile = compile_scaling, .factor = M_PI / 180},
    {.name = "degrees", .arguments = 1, .compile = compile_scaling, .factor = 180 / M_PI},
    {.name = "sin", .arguments = 1, .compile = compile_steps, .kind = STEP_SINE},
    {.name = "cos", .arguments = 1, .compile = compile_steps, .kind = STEP_COSINE},
    {.name = "asin", .arguments = 1, .compile = compile_steps, .kind = STEP_ARC_SINE},
    {.name = "acos", .arguments = 1, .compile = compile_steps, .kind = STEP_ARC_COSINE},
    {.name = "atan", .arguments = 1, .compile = compile_arc_tangent},
    {.name = "atan2", .arguments = 2, .compile = compile_steps, .kind = STEP_ANGLE},
    {.name = "round", .compile = compile_rounding, .down = 0.5, .up = 0.5},
    {.name = "bround", .compile = compile_rounding, .down = 0.5, .up = 0.5},
    {.name = "floor", .compile = compile_rounding, .down = 1},
    {.name = "ceil", .compile = compile_rounding, .up = 1},
    {.name = "ceiling", .compile = compile_rounding, .up = 1},
};

static int cast_number(ProgramBuilder *builder, const Expr *cast) {
    const Type *from = expr_child(cast, 0)->type, *to = cast->type;
    /* A FLOAT becomes a decimal by its printed digits. */
    if (!type_is_numeric(from) || !type_is_numeric(to) || (from->id == TYPE_FLOAT && to->id == TYPE_DECIMAL)) {
        return NO_STEP;
    }
    int value = argument(builder, cast, 0);
    if (to->id == TYPE_DOUBLE || keeps_small_integer(cast)) {
        return value;
    }
    bool keeps_places =
        to->id == TYPE_FLOAT || type_is_integral(from) || (from->id == TYPE_DECIMAL && from->scale <= to->scale);
    return stored(builder, keeps_places ? value : to_places(builder, value, to->scale, 1, 1), to);
}

int builder_number(ProgramBuilder *builder, const Expr *expr) {
    if (!type_is_numeric(expr->type) && !is_stored_as_integer(expr->type)) {
        return NO_STEP;
    }
    if (search_sides_read(builder->request->sides, expr) != READS_BOTH) {
        return one_sided_number(builder, expr);
    }
    builder->converts_nan |= !type_is_floating(expr->type) && type_is_floating(expr_child(expr, 0)->type);
    if (expr->kind == EXPR_CAST) {
        return cast_number(builder, expr);
    }
    for (const NumberFunction *function = functions; function < functions + COUNT_OF(functions); function++) {
        if (expr_calls(expr, function->name) && (!function->arguments || function->arguments == expr->children.count)) {
            return function->compile(builder, expr, function);
        }
    }
    return NO_STEP;
}
