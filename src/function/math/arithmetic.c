/* arithmetic.c: the binary operators on numbers: their types, and the kernels for all but decimals. */
#include "function/math/arithmetic.h"

#include "base/os/simd.h"
#include "function/operands.h"
#include "function/registry.h"

#include <math.h>

#define ANSI_SETTING param_text("config", "\"spark.sql.ansi.enabled\"")

bool arithmetic_divided_by_zero(const Row *row) {
    if (!arithmetic_raises(row->call)) {
        return row_return_null(row);
    }
    bool is_remainder = operation_of(row->call->function) >= REMAINDER;
    return error_set(row->err, is_remainder ? ERR_REMAINDER_BY_ZERO : ERR_DIVIDE_BY_ZERO, ANSI_SETTING);
}

/* ---- Integers. ---- */

static bool overflowed(const Row *row, Int128 exact) {
    static const char *const symbols[] = {"+", "-", "*"};
    static const char *const alternatives[] = {"try_add", "try_subtract", "try_multiply", NULL, "try_divide"};
    Operation operation = operation_of(row->call->function);
    if (arithmetic_is_try(row->call)) {
        return row_return_null(row);
    }
    if (!row->call->semantics.ansi) {
        return row_return_integer(row, exact);
    }
    size_t width = row->out->type->width;
    if (width < sizeof(int32_t)) {
        return error_set(row->err, ERR_BINARY_ARITHMETIC_OVERFLOW, row_param(row, "value1", 0),
                         param_text("symbol", symbols[operation]), row_param(row, "value2", 1),
                         param_id("functionName", str_from(alternatives[operation])));
    }
    return error_set(row->err, ERR_ARITHMETIC_OVERFLOW,
                     param_text("message", width == sizeof(int32_t) ? "integer overflow" : "long overflow"),
                     param_format("alternative", " For NULL instead, use %s.", alternatives[operation]), ANSI_SETTING);
}

static ALWAYS_INLINE int64_t remainder_of(int64_t a, int64_t b, Operation operation) {
    if (b == -1) { /* INT64_MIN % -1 would trap */
        return 0;
    }
    /* A division of 32 bits is much the faster. */
    int64_t remainder = (uint64_t)(a | b) >> 32 ? a % b : (uint32_t)a % (uint32_t)b;
    return operation == POSITIVE_REMAINDER && remainder < 0 && b > 0 ? remainder + b : remainder;
}

static inline bool exact_integers_row(Row *row) {
    Operation operation = operation_of(row->call->function);
    Int128 a = row_integer(row, 0), b = row_integer(row, 1);
    if (operation >= QUOTIENT && b == 0) {
        return arithmetic_divided_by_zero(row);
    }
    Int128 exact;
    switch (operation) {
    case ADD: exact = a + b; break;
    case SUBTRACT: exact = a - b; break;
    case MULTIPLY: exact = a * b; break;
    case QUOTIENT: exact = b == -1 ? -a : (int64_t)a / (int64_t)b; break;
    default: exact = remainder_of((int64_t)a, (int64_t)b, operation); break;
    }
    return row_result_holds(row, exact) ? row_return_integer(row, exact) : overflowed(row, exact);
}
ROW_KERNEL(exact_integers)

static ALWAYS_INLINE int64_t integer_load(const void *values, size_t row, size_t width) {
    return width == sizeof(int32_t) ? ((const int32_t *)values)[row] : ((const int64_t *)values)[row];
}

/* Computes every slot, those of NULLs too, and says whether any needs the exact path. */
static ALWAYS_INLINE bool integer_loop(void *restrict out, const void *left, const void *right, size_t count,
                                       Operation operation, size_t width) {
    int64_t trouble = 0;
    for (size_t row = 0; row < count; row++) {
        int64_t a = integer_load(left, row, width), b = integer_load(right, row, width), result;
        if (operation == ADD || operation == SUBTRACT) {
            result = (int64_t)(operation == ADD ? (uint64_t)a + (uint64_t)b : (uint64_t)a - (uint64_t)b);
            trouble |= (int64_t)((uint64_t)((a ^ result) & (operation == ADD ? b ^ result : a ^ b)) >> 63);
        } else if (operation == MULTIPLY) {
            result = (int64_t)((uint64_t)a * (uint64_t)b);
            trouble |= width == sizeof(int64_t) && __builtin_mul_overflow(a, b, &result);
        } else if (b <= 0) {
            trouble = true;
            result = 0;
        } else {
            result = operation == QUOTIENT ? a / b : remainder_of(a, b, operation);
        }
        if (width == sizeof(int32_t)) {
            trouble |= result != (int32_t)result;
            ((int32_t *)out)[row] = (int32_t)result;
        } else {
            ((int64_t *)out)[row] = result;
        }
    }
    return trouble;
}

/* SIMD lanes can multiply 32 bits by 32, and such a product cannot overflow. False if some factor is wider. */
static ALWAYS_INLINE bool multiply_narrow(int64_t *restrict out, const int64_t *a, const int64_t *b, size_t count) {
    const uint64_t bias = (uint64_t)1 << 31;
    uint64_t bits = 0;
    for (size_t row = 0; row < count; row++) {
        bits |= ((uint64_t)a[row] + bias) | ((uint64_t)b[row] + bias);
    }
    if (bits >> 32) {
        return false;
    }
    for (size_t row = 0; row < count; row++) {
        out[row] = (int64_t)(int32_t)a[row] * (int32_t)b[row];
    }
    return true;
}

/* From 2^52 up to 2^53, a double's low bits are a whole number. That converts between the two without a conversion. */
#define WHOLE_DOUBLE 0x1p52
#define WHOLE_DOUBLE_BITS 0x4330000000000000

static ALWAYS_INLINE double small_as_double(int64_t number) {
    union {
        int64_t bits;
        double value;
    } both = {.bits = number | WHOLE_DOUBLE_BITS};
    return both.value - WHOLE_DOUBLE;
}

static ALWAYS_INLINE int64_t small_as_integer(double number) {
    union {
        double value;
        int64_t bits;
    } both = {.value = number + WHOLE_DOUBLE};
    return both.bits ^ WHOLE_DOUBLE_BITS;
}

/* SIMD lanes cannot divide integers, but doubles do so exactly for those below 2^50. False if some dividend is negative
 * or larger, or some divisor is, or is zero. */
static ALWAYS_INLINE bool divide_small(void *restrict out, const void *left, const void *right, size_t count,
                                       bool wants_quotient, size_t width) {
    uint64_t bits = 0;
    for (size_t row = 0; row < count; row++) {
        bits |= (uint64_t)integer_load(left, row, width) | ((uint64_t)integer_load(right, row, width) - 1);
    }
    if (bits >> 50) {
        return false;
    }
    for (size_t row = 0; row < count; row++) {
        double a = small_as_double(integer_load(left, row, width)),
               b = small_as_double(integer_load(right, row, width));
        double nearest = (a / b + WHOLE_DOUBLE) - WHOLE_DOUBLE;
        int64_t excess = small_as_integer(a - nearest * b + b) - integer_load(right, row, width);
        int64_t is_over = -(int64_t)((uint64_t)excess >> 63);
        int64_t result =
            wants_quotient ? small_as_integer(nearest) + is_over : excess + (integer_load(right, row, width) & is_over);
        if (width == sizeof(int32_t)) {
            ((int32_t *)out)[row] = (int32_t)result;
        } else {
            ((int64_t *)out)[row] = result;
        }
    }
    return true;
}

static ALWAYS_INLINE bool integer_operation(Vector *out, const void *a, const void *b, Operation operation,
                                            size_t width) {
    if (operation == MULTIPLY && width == sizeof(int64_t) && multiply_narrow(out->values, a, b, out->count)) {
        return false;
    }
    if ((operation == QUOTIENT && divide_small(out->values, a, b, out->count, true, width)) ||
        (operation >= REMAINDER && divide_small(out->values, a, b, out->count, false, width))) {
        return false;
    }
    switch (operation) {
    case ADD: return integer_loop(out->values, a, b, out->count, ADD, width);
    case SUBTRACT: return integer_loop(out->values, a, b, out->count, SUBTRACT, width);
    case MULTIPLY: return integer_loop(out->values, a, b, out->count, MULTIPLY, width);
    case QUOTIENT: return integer_loop(out->values, a, b, out->count, QUOTIENT, width);
    default: return integer_loop(out->values, a, b, out->count, operation, width);
    }
}

static ALWAYS_INLINE bool needs_exact_path_body(Vector *out, const void *a, const void *b, Operation operation) {
    return out->type->width == sizeof(int32_t) ? integer_operation(out, a, b, operation, sizeof(int32_t))
                                               : integer_operation(out, a, b, operation, sizeof(int64_t));
}
SIMD_FUNCTION(bool, needs_exact_path, (Vector * out, const void *a, const void *b, Operation operation),
              (out, a, b, operation))

static bool integer_arithmetic(Call *call, const Vector *const *args, Vector *out, Error *err) {
    bool has_fast_path = out->type->width >= sizeof(int32_t) && args[0]->type->width == out->type->width;
    if (has_fast_path && !needs_exact_path(out, args[0]->values, args[1]->values, operation_of(call->function))) {
        return true;
    }
    return exact_integers(call, args, out, err);
}

/* ---- Floating point. A float's result is exact in a double, or near enough to round to the same float. ---- */

static ALWAYS_INLINE double floating_result(double a, double b, Operation operation) {
    switch (operation) {
    case ADD: return a + b;
    case SUBTRACT: return a - b;
    case MULTIPLY: return a * b;
    default: return a / b;
    }
}

static inline bool any_floating_row(Row *row) {
    Operation operation = operation_of(row->call->function);
    double a = row_floating(row, 0), b = row_floating(row, 1);
    if (operation >= DIVIDE && b == 0) {
        return arithmetic_divided_by_zero(row);
    }
    if (operation < REMAINDER) {
        return row_return_floating(row, floating_result(a, b, operation));
    }
    double remainder = fmod(a, b);
    if (operation == POSITIVE_REMAINDER && remainder < 0) {
        remainder = fmod(row->out->type->id == TYPE_FLOAT ? (float)(remainder + b) : remainder + b, b);
    }
    return row_return_floating(row, remainder);
}
ROW_KERNEL(any_floating)

static ALWAYS_INLINE bool double_loop(double *restrict out, const double *a, const double *b, size_t count,
                                      Operation operation) {
    int64_t zeroes = 0;
    for (size_t row = 0; row < count; row++) {
        zeroes += operation == DIVIDE && b[row] == 0;
        out[row] = floating_result(a[row], b[row], operation);
    }
    return zeroes == 0;
}

static ALWAYS_INLINE bool compute_doubles_body(Vector *out, const double *a, const double *b, Operation operation) {
    switch (operation) {
    case ADD: return double_loop(out->values, a, b, out->count, ADD);
    case SUBTRACT: return double_loop(out->values, a, b, out->count, SUBTRACT);
    case MULTIPLY: return double_loop(out->values, a, b, out->count, MULTIPLY);
    case DIVIDE: return double_loop(out->values, a, b, out->count, DIVIDE);
    default: return false;
    }
}
SIMD_FUNCTION(bool, compute_doubles, (Vector * out, const double *a, const double *b, Operation operation),
              (out, a, b, operation))

static bool arithmetic(Call *call, const Vector *const *args, Vector *out, Error *err) {
    const Type *type = args[0]->type;
    if (!type_is_floating(type)) {
        return (type->id == TYPE_DECIMAL ? decimal_arithmetic : integer_arithmetic)(call, args, out, err);
    }
    return (type->id == TYPE_DOUBLE &&
            compute_doubles(out, args[0]->values, args[1]->values, operation_of(call->function))) ||
           any_floating(call, args, out, err);
}

/* ---- Types. ---- */

static void widen_each(Binding *binding, bool (*is_narrow)(const Type *type), TypeId wide) {
    for (size_t side = 0; side < 2; side++) {
        binding->types[side] = is_narrow(binding->types[side]) ? type_of(wide) : binding->types[side];
    }
}

static bool is_null(const Type *type) { return type->id == TYPE_NULL; }
static bool is_plain_number(const Type *type) { return type_is_integral(type) || type_is_floating(type); }

static bool has_whole_quotient(const Type *type) {
    return type_is_integral(type) || type->id == TYPE_DECIMAL || type_is_interval(type);
}

/* Where no other row can multiply or divide the operands, the error comes from here. */
static bool claims_operands(const Binding *binding) {
    return operands_are_not_temporal(binding) ||
           (!type_is_interval(binding->types[0]) && operation_of(binding->function) >= MULTIPLY);
}

static bool bind_arithmetic(Binding *binding, Error *err) {
    Operation operation = operation_of(binding->function);
    const Type **types = binding->types;
    binding->try_casts = binding->function->variant & ARITHMETIC_TRY;
    if (operation == DIVIDE && is_null(types[0]) && types[1]->id != TYPE_STRING) {
        types[0] = type_of(TYPE_DOUBLE);
    }
    bool (*takes)(const Type *type) = operation == QUOTIENT ? has_whole_quotient : type_is_numeric;
    operands_align_for_arithmetic(binding, takes);
    widen_each(binding, is_null, operation == QUOTIENT ? TYPE_BIGINT : TYPE_DOUBLE);
    if (operation == DIVIDE) {
        widen_each(binding, is_plain_number, TYPE_DOUBLE);
    } else if (operation == QUOTIENT) {
        widen_each(binding, type_is_integral, TYPE_BIGINT);
    }
    if (types[0]->id != types[1]->id || !takes(types[0])) {
        return operands_mismatch(binding, operation == QUOTIENT ? "(\"BIGINT\" or \"DECIMAL\")" : "\"NUMERIC\"", err);
    }
    if (operation == QUOTIENT) {
        binding->result = type_of(TYPE_BIGINT);
    } else if (types[0]->id == TYPE_DECIMAL) {
        binding->result = decimal_result_type(operation, types[0], types[1], binding->semantics);
    } else {
        binding->result = types[0];
    }
    binding->nullable |= operation >= DIVIDE || (types[0]->id == TYPE_DECIMAL && !binding->semantics.ansi);
    return true;
}

#define OPERATOR(sql_name, traits, which, sentence)                                                                    \
    .name = sql_name, .signature = "any, any -> ?", .summary = sentence, .flags = traits, .variant = which,            \
    .claims = claims_operands, .bind = bind_arithmetic, .kernel = arithmetic
#define CHECKED FUNCTION_FAILS_ONLY_IN_ANSI
#define TRIED (FUNCTION_MAY_BE_NULL | FUNCTION_NEVER_FAILS | FUNCTION_TRY_OPERATOR)

static const Function functions[] = {
    {OPERATOR("+", CHECKED | FUNCTION_COMMUTATIVE, ADD, "The sum of two numbers."), .rule = RULE_ADD},
    {OPERATOR("-", CHECKED, SUBTRACT, "The difference of two numbers."), .rule = RULE_SUBTRACT},
    {OPERATOR("*", CHECKED | FUNCTION_COMMUTATIVE, MULTIPLY, "The product of two numbers."), .rule = RULE_MULTIPLY},
    {OPERATOR("/", CHECKED, DIVIDE, "One number divided by another, as a double or a decimal."), .rule = RULE_DIVIDE,
     .evaluation = EVALUATE_DIVISOR_FIRST},
    {OPERATOR("div", CHECKED, QUOTIENT, "The whole part of a division, as a BIGINT."),
     .evaluation = EVALUATE_DIVISOR_FIRST, .syntax = BY_COUNT([2] = "($1 div $2)")},
    {OPERATOR("%", CHECKED, REMAINDER, "The remainder of a division, with the sign of the dividend."),
     .aliases = WORDS("mod"), .evaluation = EVALUATE_DIVISOR_FIRST},
    {OPERATOR("pmod", CHECKED, POSITIVE_REMAINDER, "The remainder of a division, made positive if the divisor is."),
     .evaluation = EVALUATE_DIVISOR_FIRST},
    {OPERATOR("try_add", TRIED, ADD | ARITHMETIC_TRY, "As +, but NULL on overflow."), .rule = RULE_ADD},
    {OPERATOR("try_subtract", TRIED, SUBTRACT | ARITHMETIC_TRY, "As -, but NULL on overflow."), .rule = RULE_SUBTRACT},
    {OPERATOR("try_multiply", TRIED, MULTIPLY | ARITHMETIC_TRY, "As *, but NULL on overflow."), .rule = RULE_MULTIPLY},
    {OPERATOR("try_divide", TRIED, DIVIDE | ARITHMETIC_TRY, "As /, but NULL where that fails."), .rule = RULE_DIVIDE,
     .evaluation = EVALUATE_DIVISOR_FIRST},
    {OPERATOR("try_mod", TRIED, REMAINDER | ARITHMETIC_TRY, "As %, but NULL where the divisor is zero."),
     .evaluation = EVALUATE_DIVISOR_FIRST},
};
FUNCTION_FAMILY(arithmetic, functions);
