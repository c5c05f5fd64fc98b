/* mathematics.c: roots, powers, logarithms, trigonometry and other functions of doubles. */
#include "function/cast/kernels.h"
#include "function/coerce.h"
#include "function/math/strict_math.h"
#include "function/registry.h"

#include <float.h>

/* Define the kernel `name` from an expression in x, or in x and y. NULL slots are computed too: nothing can fail. */
#define KERNEL_OF(name, expression)                                                                                    \
    static bool name(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {                          \
        const double *xs = args[0]->values;                                                                            \
        const double *ys = args[call->count - 1]->values;                                                              \
        double *restrict results = out->values;                                                                        \
        for (size_t row = 0, count = out->count; row < count; row++) {                                                 \
            double x = xs[row];                                                                                        \
            UNUSED double y = ys[row];                                                                                 \
            results[row] = (expression);                                                                               \
        }                                                                                                              \
        return true;                                                                                                   \
    }

/* From here on the square of a number overflows, and adding 1 to it changed nothing long before. */
static bool is_huge(double x) { return fabs(x) >= sqrt(DBL_MAX); }

/* Half of e to the power of `size`, which is all that counts of cosh and sinh from 22 on. */
static double half_exponential(double size) {
    if (size < log(DBL_MAX)) {
        return 0.5 * strict_exp(size);
    }
    double root = strict_exp(0.5 * size);
    return 0.5 * root * root;
}

static double hyperbolic_cosine_of(double x) {
    double size = fabs(x);
    if (size >= 22) {
        return half_exponential(size);
    }
    return size > M_LN2 / 2 ? 0.5 * strict_exp(size) + 0.5 / strict_exp(size) : cosh(x);
}

static double area_sine_of(double x) {
    return is_huge(x) ? copysign(strict_log(fabs(x)) + M_LN2, x) : strict_log(x + sqrt(x * x + 1));
}

static double area_cosine_of(double x) {
    if (x < 1) {
        return NAN;
    }
    return is_huge(x) ? strict_log(x) + M_LN2 : strict_log(x + sqrt(x * x - 1));
}

KERNEL_OF(square_root, sqrt(x))
KERNEL_OF(cube_root, strict_cbrt(x))
KERNEL_OF(exponential, strict_exp(x))
KERNEL_OF(exponential_less_one, expm1(x))
KERNEL_OF(power, strict_pow(x, y))
KERNEL_OF(hypotenuse, hypot(x, y))
KERNEL_OF(sine, sin(x))
KERNEL_OF(cosine, cos(x))
KERNEL_OF(tangent, tan(x))
KERNEL_OF(cotangent, 1 / tan(x))
KERNEL_OF(secant, 1 / cos(x))
KERNEL_OF(cosecant, 1 / sin(x))
KERNEL_OF(arc_sine, asin(x))
KERNEL_OF(arc_cosine, acos(x))
KERNEL_OF(arc_tangent, atan(x))
/* Adding zero makes -0.0 positive. */
KERNEL_OF(angle, atan2(x + 0.0, y + 0.0))
KERNEL_OF(hyperbolic_sine, fabs(x) >= 22 ? copysign(half_exponential(fabs(x)), x) : sinh(x))
KERNEL_OF(hyperbolic_cosine, hyperbolic_cosine_of(x))
KERNEL_OF(hyperbolic_tangent, tanh(x))
KERNEL_OF(area_sine, area_sine_of(x))
KERNEL_OF(area_cosine, area_cosine_of(x))
KERNEL_OF(area_tangent, 0.5 * (log1p(x) - log1p(-x)))
KERNEL_OF(to_degrees, (180 / M_PI) * x)
KERNEL_OF(to_radians, (M_PI / 180) * x)
KERNEL_OF(nearest_whole, rint(x))
KERNEL_OF(sign, x > 0 || x < 0 ? copysign(1, x) : x) /* NaN and both zeroes stay as they are */

typedef enum Logarithm { NATURAL, BINARY, COMMON, ONE_PLUS, ANY_BASE } Logarithm;

static inline bool logarithm_row(Row *row) {
    Logarithm kind = (Logarithm)row->call->function->variant;
    double x = ROW_ARGUMENT(double, row, kind == ANY_BASE);
    double base = kind == ANY_BASE ? ROW_ARGUMENT(double, row, 0) : 2;
    if (x <= (kind == ONE_PLUS ? -1 : 0) || base <= 0) {
        return row_return_null(row);
    }
    switch (kind) {
    case NATURAL: return ROW_RETURN(double, row, strict_log(x));
    case COMMON: return ROW_RETURN(double, row, strict_log10(x));
    case ONE_PLUS: return ROW_RETURN(double, row, log1p(x));
    default: return ROW_RETURN(double, row, strict_log(x) / strict_log(base));
    }
}
ROW_KERNEL(logarithm)

static inline bool pi_row(Row *row) { return ROW_RETURN(double, row, M_PI); }
ROW_KERNEL(pi)

static inline bool euler_row(Row *row) { return ROW_RETURN(double, row, M_E); }
ROW_KERNEL(euler)

static inline bool interval_sign_row(Row *row) {
    return ROW_RETURN(double, row, (row_integer(row, 0) > 0) - (row_integer(row, 0) < 0));
}
ROW_KERNEL(interval_sign)

static inline bool factorial_row(Row *row) {
    int32_t count = ROW_ARGUMENT(int32_t, row, 0);
    if (count < 0 || count > 20) {
        return row_return_null(row);
    }
    int64_t product = 1;
    for (; count > 1; count--) {
        product *= count;
    }
    return ROW_RETURN(int64_t, row, product);
}
ROW_KERNEL(factorial)

static double bucket_argument(const Row *row, size_t index) {
    return type_is_interval(row->args[index]->type) ? (double)row_integer(row, index)
                                                    : ROW_ARGUMENT(double, row, index);
}

static inline bool width_bucket_row(Row *row) {
    double value = bucket_argument(row, 0);
    double start = bucket_argument(row, 1);
    double end = bucket_argument(row, 2);
    int64_t buckets = ROW_ARGUMENT(int64_t, row, 3);
    if (buckets <= 0 || buckets == INT64_MAX || isnan(value) || start == end || !isfinite(start) || !isfinite(end)) {
        return row_return_null(row);
    }
    if (start < end ? value < start : value > start) {
        return ROW_RETURN(int64_t, row, 0);
    }
    if (start < end ? value >= end : value <= end) {
        return ROW_RETURN(int64_t, row, buckets + 1);
    }
    int64_t below = cast_saturate((double)buckets * (value - start) / (end - start), INT64_MAX);
    return ROW_RETURN(int64_t, row, (uint64_t)below + 1);
}
ROW_KERNEL(width_bucket)

/* The value and its bounds are all numbers, or all intervals of one kind. */
static bool bind_width_bucket(Binding *binding, Error *err) {
    const Type **types = binding->types;
    for (size_t at = 0; at < 3; at++) {
        if (coerce_is_implicit(types[at], type_of(TYPE_DOUBLE), binding->semantics.ansi)) {
            types[at] = type_of(TYPE_DOUBLE);
        } else if (!type_is_interval(types[at])) {
            return binding_wrong_type(binding, at, "(\"DOUBLE\" or \"INTERVAL\")", err);
        }
    }
    return (types[0]->id == types[1]->id && types[0]->id == types[2]->id) || binding_different_types(binding, err);
}

#define NULLABLE (FUNCTION_NEVER_FAILS | FUNCTION_MAY_BE_NULL)
#define UNARY(sql_name, function, sentence)                                                                            \
    .name = sql_name, .signature = "double -> double", .summary = sentence, .flags = FUNCTION_NEVER_FAILS,             \
    .kernel = function
#define BINARY_OF(sql_name, function, sentence)                                                                        \
    .name = sql_name, .signature = "double, double -> double", .summary = sentence, .flags = FUNCTION_NEVER_FAILS,     \
    .kernel = function
#define LOGARITHM(sql_name, kind, sentence)                                                                            \
    .name = sql_name, .signature = "double -> double", .summary = sentence, .flags = NULLABLE, .variant = kind,        \
    .kernel = logarithm
#define SIGN_OF(sql_name, shown, type, function)                                                                       \
    .name = sql_name, .signature = type " -> double", .summary = "-1, 0 or 1, by the sign of the argument.",           \
    .flags = FUNCTION_NEVER_FAILS, .kernel = function, .column.name = shown
#define SIGN(sql_name, shown)                                                                                          \
    {SIGN_OF(sql_name, shown, "double", sign)}, {SIGN_OF(sql_name, shown, "year_month", interval_sign)}, {             \
        SIGN_OF(sql_name, shown, "day_time", interval_sign)                                                            \
    }

static const Function functions[] = {
    {.name = "pi",
     .signature = "-> double",
     .summary = "The ratio of a circle's circumference to its diameter.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = pi,
     .column.name = "PI"},
    {.name = "e",
     .signature = "-> double",
     .summary = "The base of natural logarithms.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = euler,
     .column.name = "E"},
    {UNARY("sqrt", square_root, "The square root."), .column.name = "SQRT"},
    {UNARY("cbrt", cube_root, "The cube root."), .column.name = "CBRT"},
    {UNARY("exp", exponential, "e to a power."), .column.name = "EXP"},
    {UNARY("expm1", exponential_less_one, "exp(x) - 1, precise near zero."), .column.name = "EXPM1"},
    {BINARY_OF("pow", power, "A number to a power.")},
    {BINARY_OF("power", power, "A number to a power."), .column.name = "POWER"},
    {BINARY_OF("hypot", hypotenuse, "The root of the sum of two squares."), .column.name = "HYPOT"},
    {LOGARITHM("ln", NATURAL, "The natural logarithm, or NULL for zero and below.")},
    {LOGARITHM("log", NATURAL, "The natural logarithm, or NULL for zero and below."),
     .column.patterns = BY_COUNT([1] = "LOG(E(), $1)")},
    {.name = "log",
     .signature = "double, double -> double",
     .summary = "The logarithm to a base, which comes first.",
     .flags = NULLABLE,
     .variant = ANY_BASE,
     .kernel = logarithm,
     .column.name = "LOG"},
    {LOGARITHM("log2", BINARY, "The logarithm to the base 2."), .column.name = "LOG2"},
    {LOGARITHM("log10", COMMON, "The logarithm to the base 10."), .column.name = "LOG10"},
    {LOGARITHM("log1p", ONE_PLUS, "ln(1 + x), precise near zero."), .column.name = "LOG1P"},
    {UNARY("sin", sine, "The sine of an angle in radians."), .column.name = "SIN"},
    {UNARY("cos", cosine, "The cosine of an angle in radians."), .column.name = "COS"},
    {UNARY("tan", tangent, "The tangent of an angle in radians."), .column.name = "TAN"},
    {UNARY("cot", cotangent, "The cotangent of an angle in radians."), .column.name = "COT"},
    {UNARY("sec", secant, "The secant of an angle in radians."), .column.name = "SEC"},
    {UNARY("csc", cosecant, "The cosecant of an angle in radians."), .column.name = "CSC"},
    {UNARY("asin", arc_sine, "The inverse sine, in radians."), .column.name = "ASIN"},
    {UNARY("acos", arc_cosine, "The inverse cosine, in radians."), .column.name = "ACOS"},
    {UNARY("atan", arc_tangent, "The inverse tangent, in radians."), .column.name = "ATAN"},
    {BINARY_OF("atan2", angle, "The angle of a point, given as y and then x, in radians."), .column.name = "ATAN2"},
    {UNARY("sinh", hyperbolic_sine, "The hyperbolic sine."), .column.name = "SINH"},
    {UNARY("cosh", hyperbolic_cosine, "The hyperbolic cosine."), .column.name = "COSH"},
    {UNARY("tanh", hyperbolic_tangent, "The hyperbolic tangent."), .column.name = "TANH"},
    {UNARY("asinh", area_sine, "The inverse hyperbolic sine."), .column.name = "ASINH"},
    {UNARY("acosh", area_cosine, "The inverse hyperbolic cosine."), .column.name = "ACOSH"},
    {UNARY("atanh", area_tangent, "The inverse hyperbolic tangent."), .column.name = "ATANH"},
    {UNARY("degrees", to_degrees, "Radians as degrees."), .column.name = "DEGREES"},
    {UNARY("radians", to_radians, "Degrees as radians."), .column.name = "RADIANS"},
    {UNARY("rint", nearest_whole, "The nearest whole number, half to even.")},
    SIGN("sign", "sign"),
    SIGN("signum", "SIGNUM"),
    {.name = "factorial",
     .signature = "int -> bigint",
     .summary = "The factorial of 0 to 20, else NULL.",
     .flags = NULLABLE,
     .kernel = factorial},
    {.name = "width_bucket",
     .signature = "any, any, any, bigint -> bigint",
     .summary = "Which of a number of equal buckets between two bounds a number or an interval falls in, from 1.",
     .flags = NULLABLE,
     .bind = bind_width_bucket,
     .kernel = width_bucket},
};
FUNCTION_FAMILY(mathematics, functions);
