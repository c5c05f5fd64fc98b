/* mathematics.c: roots, powers, logarithms, trigonometry and other functions of doubles. */
#include "function/cast/kernels.h"
#include "function/coerce.h"
#include "function/lanes/lane_kernel.h"
#include "function/math/elementary/angles.h"
#include "function/math/elementary/logarithms.h"
#include "function/math/elementary/powers.h"
#include "function/math/elementary/trigonometry.h"
#include "function/registry.h"

/* Defines the kernel `name` from expressions in x, or in x and y. Lanes compute `usual` where `condition` holds, and
 * any other row is given its result by the call `otherwise`. */
#define KERNEL_WHERE(name, condition, usual, otherwise)                                                                \
    static ALWAYS_INLINE double name##_lane(double x, UNUSED double y) {                                               \
        return lane_choose(condition, usual, DEFERRED_DOUBLE);                                                         \
    }                                                                                                                  \
    static bool name##_row(Row *row) {                                                                                 \
        double x = ROW_ARGUMENT(double, row, 0);                                                                       \
        UNUSED double y = ROW_ARGUMENT(double, row, row->call->count - 1);                                             \
        return (condition) ? ROW_RETURN(double, row, usual) : (otherwise);                                             \
    }                                                                                                                  \
    static ALWAYS_INLINE bool name##_lanes(Call *call, const Vector *const *args, Vector *out) {                       \
        const double *xs = args[0]->values, *ys = args[call->count - 1]->values;                                       \
        EACH_LANE(double, out, name##_lane(xs[at], ys[at]));                                                           \
        return true;                                                                                                   \
    }                                                                                                                  \
    LANE_KERNEL(name)
#define KERNEL_OF(name, expression) KERNEL_WHERE(name, true, expression, false)
#define ANGLE_KERNEL(name, usual, rare) KERNEL_WHERE(name, angle_is_ordinary(x), usual, ROW_RETURN(double, row, rare))
#define LOGARITHM_KERNEL(name, is_null, usual) KERNEL_WHERE(name, !(is_null), usual, row_return_null(row))

KERNEL_OF(square_root, sqrt(x))
KERNEL_OF(cube_root, strict_cbrt(x))
KERNEL_OF(exponential, strict_exp(x))
KERNEL_OF(exponential_less_one, strict_expm1(x))
KERNEL_OF(hypotenuse, strict_hypot(x, y))
LOGARITHM_KERNEL(natural_logarithm, x <= 0, strict_log(x))
LOGARITHM_KERNEL(binary_logarithm, x <= 0, strict_log(x) / M_LN2)
LOGARITHM_KERNEL(common_logarithm, x <= 0, strict_log10(x))
LOGARITHM_KERNEL(logarithm_of_one_more, x <= -1, strict_log1p(x))
LOGARITHM_KERNEL(logarithm_to_base, (x <= 0) | (y <= 0), strict_log(y) / strict_log(x))
ANGLE_KERNEL(sine, ordinary_sin(x), sin(x))
ANGLE_KERNEL(cosine, ordinary_cos(x), cos(x))
ANGLE_KERNEL(tangent, ordinary_tan(x), tan(x))
ANGLE_KERNEL(cotangent, 1 / ordinary_tan(x), 1 / tan(x))
ANGLE_KERNEL(secant, 1 / ordinary_cos(x), 1 / cos(x))
ANGLE_KERNEL(cosecant, 1 / ordinary_sin(x), 1 / sin(x))
KERNEL_OF(arc_sine, strict_asin(x))
KERNEL_OF(arc_cosine, strict_acos(x))
KERNEL_OF(arc_tangent, strict_atan(x))
KERNEL_OF(angle, strict_atan2(x + 0.0, y + 0.0)) /* adding zero makes -0.0 positive */
KERNEL_OF(hyperbolic_sine, strict_sinh(x))
KERNEL_OF(hyperbolic_cosine, strict_cosh(x))
KERNEL_OF(hyperbolic_tangent, strict_tanh(x))
KERNEL_OF(area_sine, spark_asinh(x))
KERNEL_OF(area_cosine, spark_acosh(x))
KERNEL_OF(area_tangent, spark_atanh(x))
KERNEL_OF(to_degrees, (180 / M_PI) * x)
KERNEL_OF(to_radians, (M_PI / 180) * x)
KERNEL_OF(nearest_whole, rint(x))
KERNEL_OF(sign, lane_choose(fabs(x) > 0, copysign(1, x), x)) /* NaN and both zeroes stay as they are */

static bool power_row(Row *row) {
    return ROW_RETURN(double, row, strict_pow(ROW_ARGUMENT(double, row, 0), ROW_ARGUMENT(double, row, 1)));
}

static ALWAYS_INLINE double power_lane(double base, SplitDouble logarithm, double exponent) {
    double result = lane_choose(exponent == 2, base * base, strict_pow_ordinary(base, logarithm, exponent));
    result = lane_choose(exponent == 1, base, result);
    return lane_choose(pow_is_ordinary(base, exponent) & (exponent != 0.5) & (exponent != -1), result, DEFERRED_DOUBLE);
}

/* The logarithms have a loop of their own, since the processor cannot look ahead past a longer chain of steps. */
static ALWAYS_INLINE bool power_lanes(Call *call, const Vector *const *args, Vector *out) {
    const double *bases = args[0]->values, *exponents = args[1]->values;
    if (lanes_have_literal(call, 1) && exponents[0] == 2) {
        EACH_LANE(double, out, bases[at] * bases[at]);
        return true;
    }
    if (lanes_have_literal(call, 1) && pow_is_simple(exponents[0])) {
        EACH_LANE(double, out,
                  lane_choose(pow_is_ordinary(bases[at], exponents[at]), strict_pow_simple(bases[at], exponents[at]),
                              DEFERRED_DOUBLE));
        return true;
    }
    double *restrict heads = lanes_room(call, out), *restrict tails = lanes_room(call, out);
    for (size_t row = 0, count = out->count; row < count; row++) {
        SplitDouble logarithm = precise_log2(fabs(bases[row]));
        heads[row] = logarithm.head;
        tails[row] = logarithm.tail;
    }
    EACH_LANE(double, out, power_lane(bases[at], (SplitDouble){.head = heads[at], .tail = tails[at]}, exponents[at]));
    return true;
}
LANE_KERNEL(power)

static inline bool pi_row(Row *row) { return ROW_RETURN(double, row, M_PI); }
ROW_KERNEL(pi)

static inline bool euler_row(Row *row) { return ROW_RETURN(double, row, M_E); }
ROW_KERNEL(euler)

static inline bool interval_sign_row(Row *row) {
    return ROW_RETURN(double, row, (row_integer(row, 0) > 0) - (row_integer(row, 0) < 0));
}
ROW_KERNEL(interval_sign)

static bool factorial(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    enum { LARGEST = 20 };
    int64_t products[LARGEST + 1] = {1};
    for (int factor = 1; factor <= LARGEST; factor++) {
        products[factor] = products[factor - 1] * factor;
    }
    const uint32_t *counts = args[0]->values;
    int64_t *results = out->values;
    for (size_t row = 0, rows = out->count; row < rows; row++) {
        results[row] = products[MIN(counts[row], LARGEST)];
        if (counts[row] > LARGEST) {
            vector_set_null(call->scratch, out, row);
        }
    }
    return true;
}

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

static ALWAYS_INLINE int64_t width_bucket_lane(double value, double start, double end, int64_t buckets) {
    double count = lane_to_double(buckets), direction = copysign(1, end - start);
    double bucket = trunc(count * (value - start) / (end - start)) + 1;
    bucket = lane_choose((value - end) * direction >= 0, count + 1, bucket);
    bucket = lane_choose((value - start) * direction < 0, 0, bucket);
    bool is_usual = (count > 0) & lane_is_small(buckets) & (start != end) & (fabs(end - start) < INFINITY) &
                    (bucket < LANE_SMALL_LIMIT);
    return is_usual ? lane_to_integer(bucket) : DEFERRED_64;
}

static ALWAYS_INLINE bool width_bucket_lanes(UNUSED Call *call, const Vector *const *args, Vector *out) {
    if (args[0]->type->id != TYPE_DOUBLE) {
        return false;
    }
    const double *values = args[0]->values, *starts = args[1]->values, *ends = args[2]->values;
    const int64_t *buckets = args[3]->values;
    EACH_LANE(int64_t, out, width_bucket_lane(values[at], starts[at], ends[at], buckets[at]));
    return true;
}
LANE_KERNEL(width_bucket)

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
#define LOGARITHM(sql_name, function, sentence)                                                                        \
    .name = sql_name, .signature = "double -> double", .summary = sentence, .flags = NULLABLE, .kernel = function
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
    {LOGARITHM("ln", natural_logarithm, "The natural logarithm, or NULL for zero and below.")},
    {LOGARITHM("log", natural_logarithm, "The natural logarithm, or NULL for zero and below."),
     .column.patterns = BY_COUNT([1] = "LOG(E(), $1)")},
    {.name = "log",
     .signature = "double, double -> double",
     .summary = "The logarithm to a base, which comes first.",
     .flags = NULLABLE,
     .kernel = logarithm_to_base,
     .column.name = "LOG"},
    {LOGARITHM("log2", binary_logarithm, "The logarithm to the base 2."), .column.name = "LOG2"},
    {LOGARITHM("log10", common_logarithm, "The logarithm to the base 10."), .column.name = "LOG10"},
    {LOGARITHM("log1p", logarithm_of_one_more, "ln(1 + x), precise near zero."), .column.name = "LOG1P"},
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
